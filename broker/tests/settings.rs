//! The broker's URL and the pool's name.

use panga_broker::{Broker, BrokerError, PoolName, Tls};

fn broker(url: &str, tls: Tls) -> Result<Broker, BrokerError> {
    Broker::new(url, tls, "default".parse().unwrap())
}

#[test]
fn a_broker_prints_without_its_credentials() {
    let broker = broker("amqps://ada:se%2Fcret@host/lab\r\n", Tls::default()).unwrap();
    assert_eq!(format!("{broker:?}"), "pool default at amqps://host:5671/lab");
}

#[test]
fn a_password_is_never_taken_for_another_part_of_a_url() {
    for url in
        ["amqp://ada:12/secret@host", "amqp://ada:1?secret@host", "ada:secret@host", "secret://"]
    {
        let error = broker(url, Tls::default()).unwrap_err();
        assert!(!format!("{error} {error:?}").contains("secret"));
    }
}

#[test]
fn certificates_without_tls_are_refused() {
    let tls = Tls { authorities: Some(String::new()), identity: None };
    assert!(matches!(broker("amqp://host", tls), Err(BrokerError::NotEncrypted)));
}

#[test]
fn a_pool_cannot_be_named_like_part_of_another() {
    assert_eq!("lab-1".parse::<PoolName>().unwrap().backlog_queue(), "panga.lab-1.jobs");
    assert_eq!("ada.l@lab".parse::<PoolName>().unwrap().backlog_queue(), "panga.ada:l@lab.jobs");
    for name in ["", "ada:l", "a b", &"x".repeat(65)] {
        assert!(name.parse::<PoolName>().is_err(), "{name}");
    }
}

#[test]
fn a_url_may_name_several_nodes() {
    let nodes =
        broker("amqp://ada:a,b@one,two:5673,[::1]/lab?heartbeat=9", Tls::default()).unwrap();
    assert_eq!(nodes.to_string(), "amqp://one:5672,two:5673,::1:5672/lab");
    assert!(broker("amqp://one,,two", Tls::default()).is_err());
}

#[test]
fn a_parameter_that_would_be_ignored_is_refused_with_its_remedy() {
    for (query, remedy) in [
        ("cacertfile=ca.pem", "--tls-ca"),
        ("heartbeat=9&certfile=me.pem", "--tls-cert"),
        ("keyfile=me.key", "--tls-key"),
        ("verify=verify_none", "always checked"),
        ("hartbeat=9", "`hartbeat`"),
    ] {
        let error = broker(&format!("amqps://host?{query}"), Tls::default()).unwrap_err();
        assert!(error.to_string().contains(remedy), "{error}");
    }
}

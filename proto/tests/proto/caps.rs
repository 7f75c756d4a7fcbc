use std::time::Duration;

use panga_proto::{Caps, Limits};

use crate::LIMITS;

#[test]
fn limits_above_a_cap_are_refused_by_name_and_fitted_ones_admitted() {
    let none = Caps::default();
    let endless = Limits { wall_time: None, ..LIMITS };
    assert_eq!(none.admit(&endless), Ok(()));
    for (caps, remedy) in [
        (Caps { time: Some(Duration::from_secs(60)), ..none }, "--max-time 1m: lower --timeout"),
        (Caps { memory: Some(1 << 20), ..none }, "--max-memory 1.0 MiB: lower --memory"),
        (Caps { processes: Some(2), ..none }, "--max-processes 2: lower --processes"),
        (Caps { disk: Some(1 << 20), ..none }, "--max-disk 1.0 MiB: lower --disk"),
    ] {
        let cause = caps.admit(&endless).unwrap_err().cause;
        assert!(cause.ends_with(remedy), "{cause}");
        assert_eq!(caps.admit(&caps.fit(endless)), Ok(()));
        assert!(caps.admits(&caps.fit(endless)) && !caps.admits(&endless));
    }
}

#[test]
fn a_default_time_limit_within_the_cap_needs_no_timeout() {
    let caps = Caps { time: Some(Duration::from_secs(60)), ..Caps::default() };
    let limits = |seconds| Limits {
        wall_time: None,
        unloaded_time: Some(Duration::from_secs(seconds)),
        ..LIMITS
    };
    assert!(caps.admits(&limits(60)) && !caps.admits(&limits(61)));
}

#[test]
fn one_tight_cap_makes_a_worker_less_generous_than_several_loose_ones() {
    let none = Caps::default();
    let loose = Caps { time: Some(Duration::from_secs(600)), memory: Some(4 << 30), ..none };
    let tight = Caps { time: Some(Duration::from_secs(1)), ..none };
    assert!(tight.generosity() < loose.generosity() && loose.generosity() < none.generosity());
}

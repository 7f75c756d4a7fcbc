//! A private RabbitMQ from `scripts/broker`, with a password, TLS and strict limits.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

use crate::process::{Process, eventually};

pub const PASSWORD: &str = "correct-horse";
/// The broker closes a channel that leaves a delivery unacknowledged for this long.
pub const ACKNOWLEDGEMENT_TIMEOUT: Duration = Duration::from_secs(5);

/// Its script ends it when the tests exit, as that closes the script's input.
pub static SHARED: LazyLock<Broker> = LazyLock::new(|| Broker::start("shared"));

/// The client's certificate names the broker's user.
const CERTIFICATES: &str = "
    key='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'
    openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem
    for name in server client; do
        openssl req -x509 $key -subj /CN=panga -CA ca.pem -CAkey ca.key \
            -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1 \
            -keyout $name.key -out $name.pem
    done";

pub struct Broker {
    pub folder: PathBuf,
    pub port: u16,
    /// The port of the cluster's port mapper, if this is a node of a cluster.
    mapper: Option<u16>,
    script: Option<Child>,
}

impl Broker {
    pub fn start(name: &str) -> Self {
        let mut broker = Self::prepare(name, free_ports(4), "");
        broker.resume();
        broker
    }

    /// Writes the settings of a broker that takes four ports from `port` on.
    fn prepare(name: &str, port: u16, more_settings: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("broker-{name}"));
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let made = Command::new("sh").args(["-ec", CERTIFICATES]).current_dir(&folder).output();
        assert!(made.as_ref().unwrap().status.success(), "run scripts/test: {made:?}");

        let broker = Self { folder, port, mapper: None, script: None };
        let settings = format!(
            "default_user = panga\n\
             default_pass = {PASSWORD}\n\
             default_permissions.configure = ^panga[.]\n\
             default_permissions.read = ^panga[.]\n\
             default_permissions.write = ^panga[.]\n\
             auth_mechanisms.1 = PLAIN\n\
             auth_mechanisms.2 = EXTERNAL\n\
             ssl_cert_login_from = common_name\n\
             max_message_size = 16777216\n\
             consumer_timeout = {}\n\
             listeners.ssl.default = 127.0.0.1:{}\n\
             ssl_options.cacertfile = {folder}/ca.pem\n\
             ssl_options.certfile = {folder}/server.pem\n\
             ssl_options.keyfile = {folder}/server.key\n\
             ssl_options.verify = verify_peer\n\
             ssl_options.fail_if_no_peer_cert = true\n\
             {more_settings}",
            ACKNOWLEDGEMENT_TIMEOUT.as_millis(),
            broker.tls_port(),
            folder = broker.folder.display(),
        );
        fs::write(broker.folder.join("extra.conf"), settings).unwrap();
        let often = "[{rabbit, [{channel_tick_interval, 500}]}].";
        fs::write(broker.folder.join("advanced.config"), often).unwrap();
        fs::write(broker.folder.join("enabled-plugins"), "[rabbitmq_auth_mechanism_ssl].").unwrap();
        let cookie = broker.folder.join(".erlang.cookie");
        fs::write(&cookie, PASSWORD).unwrap();
        fs::set_permissions(cookie, fs::Permissions::from_mode(0o600)).unwrap();
        broker
    }

    pub fn tls_port(&self) -> u16 {
        self.port + 3
    }

    /// Runs `rabbitmqctl` with these arguments, split as a shell would, and returns its output.
    pub fn control(&self, arguments: &str) -> String {
        let server = env::var("RABBITMQ_SERVER");
        let server =
            Path::new(server.as_deref().unwrap_or("/usr/lib/rabbitmq/bin/rabbitmq-server"));
        // A conda installation has its own Erlang.
        let erlang = server.with_file_name("../../../bin");
        let mut command = Command::new(server.with_file_name("rabbitmqctl"));
        command.env("PATH", format!("{}:{}", erlang.display(), env::var("PATH").unwrap()));
        command.env("HOME", &self.folder).env("LC_ALL", "C.UTF-8");
        command.env("ERL_EPMD_PORT", self.mapper.unwrap_or(self.port + 2).to_string());
        command.args(["-n", &node_name(self.port)]).args(shlex::split(arguments).unwrap());
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Sends a signal to the server's process.
    pub fn signal(&self, signal: Signal) {
        let id = fs::read_to_string(self.folder.join("server.pid")).unwrap();
        kill_process(Pid::from_raw(id.trim().parse().unwrap()).unwrap(), signal).unwrap();
    }

    /// Kills it, without a goodbye to its clients.
    pub fn halt(&mut self) {
        if let Some(mut script) = self.script.take() {
            drop(script.stdin.take());
            script.wait().unwrap();
        }
    }

    pub fn resume(&mut self) {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/broker"));
        command.arg(&self.folder).arg(self.port.to_string());
        command.envs(self.mapper.map(|port| ("ERL_EPMD_PORT", port.to_string())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let script = self.script.insert(command.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(script.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "the broker did not start");
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.halt();
    }
}

/// Three brokers that form one RabbitMQ cluster.
pub struct Cluster {
    pub nodes: [Broker; 3],
    _mapper: Process,
}

impl Cluster {
    /// The nodes take a silent one for lost as soon as the manual advises.
    pub fn start() -> Self {
        let first = free_ports(12);
        let ports = [0, 4, 8].map(|offset| first + offset);
        let mut settings = "cluster_formation.peer_discovery_backend = classic_config\n\
                            net_ticktime = 8\n"
            .to_owned();
        for (index, port) in (1..).zip(ports) {
            let name = node_name(port);
            settings += &format!("cluster_formation.classic_config.nodes.{index} = {name}\n");
        }
        let mut nodes =
            ports.map(|port| Broker::prepare(&format!("node-{}", port - first), port, &settings));
        let mut mapper = Command::new("epmd");
        mapper.args(["-address", "127.0.0.1", "-port", &(first + 2).to_string()]);
        let _mapper = Process::start(&mut mapper, &nodes[0].folder.join("epmd.log"));
        std::thread::scope(|scope| {
            for node in &mut nodes {
                node.mapper = Some(first + 2);
                scope.spawn(|| node.resume());
            }
        });
        let members = nodes[0].control("eval 'length(rabbit_nodes:all_running()).'");
        assert_eq!(members.trim(), "3");
        Self { nodes, _mapper }
    }

    /// A URL that names every node, beginning with this one.
    pub fn url(&self, first: usize) -> String {
        let port = |offset: usize| self.nodes[(first + offset) % 3].port;
        format!("{},127.0.0.1:{},127.0.0.1:{}", url(port(0)), port(1), port(2))
    }
}

fn node_name(port: u16) -> String {
    format!("panga{port}@localhost")
}

/// The first of so many ports. They are below those that the kernel hands out, so that none is
/// taken during a restart.
fn free_ports(count: u16) -> u16 {
    eventually("free ports", || {
        let port = 20_000 + 4 * rand::random_range(0..3000);
        (port..port + count).all(|it| TcpListener::bind(("127.0.0.1", it)).is_ok()).then_some(port)
    })
}

pub fn url(port: u16) -> String {
    format!("amqp://panga:{PASSWORD}@127.0.0.1:{port}")
}

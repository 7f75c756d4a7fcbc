//! A link to the broker that a test can cut, freeze, heal and meter.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Condition {
    #[default]
    Healthy,
    /// Connections are closed, so both ends know.
    Cut,
    /// Bytes are held back, so neither end knows.
    Frozen,
}

#[derive(Default)]
struct State {
    condition: Condition,
    streams: Vec<TcpStream>,
    /// The bytes that have passed, in both directions.
    bytes: usize,
    /// A connection that has carried more than this is frozen.
    quota: Option<usize>,
}

type Shared = Arc<(Mutex<State>, Condvar)>;

pub struct Proxy {
    pub port: u16,
    shared: Shared,
}

impl Proxy {
    pub fn to(broker: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), shared: Shared::default() };
        let shared = Arc::clone(&proxy.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.0.lock().unwrap();
                if state.condition != Condition::Cut
                    && let Ok(server) = TcpStream::connect(("127.0.0.1", broker))
                {
                    for ends in [[&client, &server], [&server, &client]] {
                        let [from, to] = ends.map(|stream| stream.try_clone().unwrap());
                        let shared = Arc::clone(&shared);
                        thread::spawn(move || pass_on(from, to, &shared));
                    }
                    state.streams.extend([client, server]);
                }
            }
        });
        proxy
    }

    pub fn bytes(&self) -> usize {
        self.shared.0.lock().unwrap().bytes
    }

    /// Holds up every connection that has carried this many bytes one way, as if it were very slow.
    pub fn set_quota(&self, quota: Option<usize>) {
        self.shared.0.lock().unwrap().quota = quota;
        self.shared.1.notify_all();
    }

    pub fn set(&self, condition: Condition) {
        let mut state = self.shared.0.lock().unwrap();
        state.condition = condition;
        if condition == Condition::Cut {
            state.streams.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
        self.shared.1.notify_all();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.set(Condition::Cut);
        self.set_quota(None);
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, (state, changed): &(Mutex<State>, Condvar)) {
    let _ = to.set_nodelay(true);
    let (mut buffer, mut carried) = (vec![0; 1 << 16], 0);
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        let is_held = |state: &mut State| {
            state.condition == Condition::Frozen || state.quota.is_some_and(|quota| carried > quota)
        };
        changed.wait_while(state.lock().unwrap(), is_held).unwrap().bytes += length;
        carried += length;
        if length == 0 || to.write_all(&buffer[..length]).is_err() {
            let _ = to.shutdown(Shutdown::Both);
            return;
        }
    }
}

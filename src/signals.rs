//! Ctrl-C, SIGTERM and the SIGHUP of a closed terminal, each of which stops a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub const INTERRUPTED_EXIT: u8 = 130;

/// How long a signal may go unnoticed, as it does amid one step on a huge input.
const GRACE: Duration = Duration::from_millis(700);

pub struct Signals {
    handled: Vec<i32>,
    has_arrived: Arc<AtomicBool>,
    /// Whether the work has seen that, and is winding down.
    is_noticed: Arc<AtomicBool>,
}

impl Signals {
    pub fn install() -> io::Result<Self> {
        let [has_arrived, is_second, is_noticed] = <[Arc<AtomicBool>; 3]>::default();
        for signal in [SIGINT, SIGTERM] {
            // A second signal does not wait for the first to be noticed.
            signal_hook::flag::register_conditional_default(signal, is_second.clone())?;
        }
        // A closing terminal and its shell may each send a SIGHUP, so a second one means nothing.
        let handled = Vec::from_iter(
            [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)),
        );
        for &signal in &handled {
            signal_hook::flag::register(signal, is_second.clone())?;
            signal_hook::flag::register(signal, has_arrived.clone())?;
        }
        Ok(Self { handled, has_arrived, is_noticed })
    }

    /// It is set once a signal has arrived. Setting it stops the run as a first signal does.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.has_arrived.clone()
    }

    /// Whether a signal has arrived. The caller then has to stop.
    pub fn notice(&self) -> bool {
        let has_arrived = self.has_arrived.load(Ordering::Relaxed);
        self.is_noticed.store(has_arrived, Ordering::Relaxed);
        has_arrived
    }

    /// From now on, Panga exits with `message` within a second of a signal, even in the middle of a
    /// long step. The output folder is made to survive that at any moment.
    pub fn exit_if_unnoticed(&self, message: String) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new(&self.handled)?;
        let is_noticed = self.is_noticed.clone();
        let wait = move || {
            signals.forever().next();
            thread::sleep(GRACE);
            if !is_noticed.load(Ordering::Relaxed) {
                warn!("{message}");
                std::process::exit(INTERRUPTED_EXIT.into());
            }
        };
        thread::Builder::new().spawn(wait).map(drop)
    }
}

/// `nohup` has set SIGHUP to be ignored, so that the run outlives its terminal. Where the system
/// does not tell, Panga leaves SIGHUP as it is.
fn is_under_nohup() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    ignored.is_none_or(|ignored| ignored >> (SIGHUP - 1) & 1 == 1)
}

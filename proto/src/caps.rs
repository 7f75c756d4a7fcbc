//! The highest limits that a worker's operator lets a job have.

use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::{Limits, Refusal};

/// Upper bounds on [`Limits`]. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caps {
    /// On [`Limits::wall_time`].
    pub time: Option<Duration>,
    /// On [`Limits::memory`].
    pub memory: Option<u64>,
    /// On [`Limits::processes`].
    pub processes: Option<u32>,
    /// On [`Limits::disk`].
    pub disk: Option<u64>,
}

fn lower<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).min()
}

impl Caps {
    /// How generous these caps are, for sorting. The cap that is tightest for a usual job counts
    /// first, since one tight cap makes a worker small whatever the others are.
    pub fn generosity(&self) -> [u64; 5] {
        let time = self.time.map(|time| time.as_millis() as u64);
        let caps = [self.memory, time, self.disk, self.processes.map(u64::from)];
        let [memory, time, disk, processes] = caps.map(|cap| cap.unwrap_or(u64::MAX));
        // In millionths of 16 GiB, an hour, 8 GiB and 256 processes.
        let scaled = [memory >> 14, time / 4, disk >> 13, processes.saturating_mul(1 << 12)];
        [scaled.into_iter().min().unwrap_or(0), memory, time, disk, processes]
    }

    /// `limits`, each lowered to its cap.
    pub fn fit(&self, limits: Limits) -> Limits {
        Limits {
            wall_time: lower(self.time, limits.wall_time),
            memory: limits.memory.min(self.memory.unwrap_or(u64::MAX)),
            processes: limits.processes.min(self.processes.unwrap_or(u32::MAX)),
            disk: limits.disk.min(self.disk.unwrap_or(u64::MAX)),
            ..limits
        }
    }

    /// Whether a worker with these caps takes a job with these limits.
    pub fn admits(&self, limits: &Limits) -> bool {
        self.admits_time(limits)
            && self.fit(*limits)
                == Limits { wall_time: lower(self.time, limits.wall_time), ..*limits }
    }

    /// A job whose limit on unloaded time is within the cap only reaches the cap on a very busy
    /// machine. The worker then refuses it with [`Caps::time_refusal`].
    fn admits_time(&self, limits: &Limits) -> bool {
        let needed = lower(limits.wall_time, limits.unloaded_time);
        lower(self.time, needed) == needed
    }

    /// Why a job may not run for longer than the cap on time.
    pub fn time_refusal(&self) -> Refusal {
        let cap = humantime::format_duration(self.time.unwrap_or_default());
        refusal("time", &cap.to_string(), "timeout")
    }

    /// Refuses limits that are above a cap, and names the options on both sides.
    pub fn admit(&self, limits: &Limits) -> Result<(), Refusal> {
        let fitted = self.fit(*limits);
        let (what, cap, option) = if !self.admits_time(limits) {
            return Err(self.time_refusal());
        } else if fitted.memory != limits.memory {
            ("memory", ByteSize(fitted.memory).to_string(), "memory")
        } else if fitted.processes != limits.processes {
            ("processes", fitted.processes.to_string(), "processes")
        } else if fitted.disk != limits.disk {
            ("disk", ByteSize(fitted.disk).to_string(), "disk")
        } else {
            return Ok(());
        };
        Err(refusal(what, &cap, option))
    }
}

fn refusal(what: &str, cap: &str, option: &str) -> Refusal {
    let cause = format!(
        "the job's limit on {what} is above the worker's --max-{what} {cap}: lower --{option}"
    );
    Refusal { cause }
}

//! A job's processor time, and its unloaded time: about what it would take on an idle machine.
//! Where the job wanted a processor, only the time that it got counts. Where it slept, all does.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use super::processes::{Snapshot, run_delay};

pub static PROCESSORS: LazyLock<u32> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get() as u32));

#[derive(Default)]
pub struct Clock {
    pub wall: Duration,
    pub unloaded: Duration,
    pub cpu: Duration,
    /// How many threads wanted a processor at the last sample.
    pub runnable: u32,
    cpu_by_process: HashMap<i32, Duration>,
    delay_by_thread: HashMap<i32, Duration>,
}

impl Clock {
    /// `reaped` is the processor time of the processes that the supervisor has waited for.
    pub fn advance(&mut self, wall: Duration, job: &Snapshot, reaped: Duration) {
        let (mut total, mut gained) = (reaped, Duration::ZERO);
        for process in &job.processes {
            total += process.own_cpu + process.children_cpu;
            let before = self.cpu_by_process.get(&process.id).copied().unwrap_or(process.own_cpu);
            gained += process.own_cpu.saturating_sub(before);
        }
        self.cpu_by_process = job.processes.iter().map(|p| (p.id, p.own_cpu)).collect();
        self.runnable = job.runnable;
        let waited = (job.runnable == 0).then(|| self.waited(&job.threads));
        // The total loses the children of a process that never waits for them.
        self.charge(wall, total.max(self.cpu + gained), waited);
    }

    /// How long the main process, which has just ended, waited since the last sample. This must be
    /// read before it is reaped. There is no answer if the job was busy at that sample.
    pub fn last_wait(&mut self, main: i32) -> Option<Duration> {
        (self.runnable == 0).then(|| self.waited(&[(main, main)]))
    }

    /// Moves on to these totals. `waited` is given if the job may have slept meanwhile.
    pub fn charge(&mut self, wall: Duration, cpu: Duration, waited: Option<Duration>) {
        let worked = cpu.saturating_sub(self.cpu) / self.runnable.clamp(1, *PROCESSORS);
        let passed = wall.saturating_sub(self.wall);
        let charged = match waited {
            Some(waited) => passed.saturating_sub(waited).max(worked.min(passed)),
            None => worked,
        };
        self.unloaded = (self.unloaded + charged).min(wall);
        self.cpu = self.cpu.max(cpu);
        self.wall = wall;
    }

    /// The longest that one of these threads has waited for a processor since it was last asked.
    fn waited(&mut self, threads: &[(i32, i32)]) -> Duration {
        let before = std::mem::take(&mut self.delay_by_thread);
        let waits = threads.iter().filter_map(|&(process, thread)| {
            let delay = run_delay(process, thread)?;
            self.delay_by_thread.insert(thread, delay);
            Some(delay.saturating_sub(before.get(&thread).copied().unwrap_or_default()))
        });
        waits.max().unwrap_or_default()
    }
}

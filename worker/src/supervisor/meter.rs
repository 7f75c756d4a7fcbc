//! Checks a running job against its limits by sampling. Samples are rare while the job sleeps or is
//! far from its limits, and a job that ends within 10 ms is never sampled.

use std::path::Path;
use std::time::{Duration, Instant};

use panga_proto::{Limits, Resource, Usage};
use rustix::time::{ClockId, clock_gettime};

use super::clock::{Clock, PROCESSORS};
use super::processes::{Process, Snapshot};
use crate::folder;
use crate::os::{Guard, Reaped};

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE_WHILE_BUSY: Duration = Duration::from_millis(100);
const LONGEST_PAUSE_WHILE_ASLEEP: Duration = Duration::from_millis(300);
/// About as fast as a process can fill memory.
const BYTES_A_SECOND: f64 = 2e9;
/// A pause lasts at least this many times as long as the sample before it took.
const PAUSE_TO_COST_RATIO: u32 = 20;

pub struct Meter<'a> {
    limits: &'a Limits,
    folder: &'a Path,
    /// The room that the candidate takes, which the command did not write.
    candidate_bytes: u64,
    began: Instant,
    clock: Clock,
    threads: Vec<(i32, i32)>,
    peak_memory: u64,
    peak_disk: u64,
    /// When to take the next sample, and the next one of the disk, counted from `began`.
    next_sample: Duration,
    next_disk_sample: Duration,
}

impl<'a> Meter<'a> {
    pub fn start(limits: &'a Limits, folder: &'a Path, candidate_bytes: u64) -> Self {
        Self {
            limits,
            folder,
            candidate_bytes,
            began: Instant::now(),
            clock: Clock::default(),
            threads: Vec::new(),
            peak_memory: 0,
            peak_disk: 0,
            next_sample: SHORTEST_PAUSE.min(limits.wall_time.unwrap_or(Duration::MAX)),
            next_disk_sample: 4 * SHORTEST_PAUSE,
        }
    }

    pub fn until_next_sample(&self) -> Duration {
        self.next_sample.saturating_sub(self.began.elapsed())
    }

    /// Samples the job, and names a limit that it has passed.
    pub fn sample(&mut self, reaped: &Reaped, guard: Option<&Guard>) -> Option<Resource> {
        let before = own_cpu_time();
        let mut job = Snapshot::take();
        let was_at_work = self.clock.runnable > 0 || job.threads != self.threads;
        if job.runnable == 0 && was_at_work && !self.threads.is_empty() {
            // Work that passes from one process to another can slip between the reads.
            job = Snapshot::take();
        }
        let now = self.began.elapsed();
        self.clock.advance(now, &job, reaped.cpu_time);
        let memory = self.memory(&job.processes);
        self.peak_memory = self.peak_memory.max(memory);
        self.next_sample = now + self.pause(memory, own_cpu_time() - before);

        let passed = |limit: Option<Duration>, used| limit.is_some_and(|limit| used >= limit);
        let exceeded = [
            (Resource::Processes, job.processes.len() > self.limits.processes as usize),
            (Resource::Memory, memory > self.limits.memory),
            (Resource::Disk, now >= self.next_disk_sample && self.exceeds_disk(&job, guard, now)),
            (Resource::CpuTime, passed(self.limits.cpu_time, self.clock.cpu)),
            (Resource::WallTime, passed(self.limits.wall_time, now)),
            (Resource::UnloadedTime, passed(self.limits.unloaded_time, self.clock.unloaded)),
        ];
        self.threads = job.threads;
        exceeded.into_iter().find_map(|(resource, exceeded)| exceeded.then_some(resource))
    }

    /// Stops the clock, while the main process is not yet reaped. The function that it returns
    /// gives the usage once all processes are, and their output has been counted.
    pub fn stop(mut self, main: i32) -> impl FnOnce(&Reaped, u64) -> Usage + use<> {
        let wall_time = self.began.elapsed();
        let waited = self.clock.last_wait(main);
        let Self { mut clock, peak_memory, peak_disk: disk, .. } = self;
        move |reaped, output| {
            clock.charge(wall_time, reaped.cpu_time, waited);
            let memory = peak_memory.max(reaped.peak_memory);
            let Clock { unloaded: unloaded_time, cpu: cpu_time, .. } = clock;
            Usage { wall_time, unloaded_time, cpu_time, memory, disk, output }
        }
    }

    /// The job's resident bytes. Shared pages are told apart only where that matters, as it is slow.
    fn memory(&self, processes: &[Process]) -> u64 {
        let sizes = || processes.iter().map(|process| process.resident);
        let (sum, largest) = (sizes().sum::<u64>(), sizes().max().unwrap_or(0));
        let is_close = sum - largest <= (sum / 8).max(32 << 20) && sum <= self.limits.memory;
        if is_close || sum <= self.peak_memory || largest > self.limits.memory {
            return sum;
        }
        let shares = || processes.iter().map(Process::proportional_memory).sum::<u64>();
        match shares() {
            // Shares grow as other sharers end, so one count alone can come out too high.
            first if first > self.limits.memory => first.min(shares()),
            first => first.max(largest),
        }
    }

    fn exceeds_disk(&mut self, job: &Snapshot, guard: Option<&Guard>, now: Duration) -> bool {
        let before = own_cpu_time();
        let bytes = folder::measure(self.folder)
            + job.unlinked_bytes()
            + guard.map_or(0, Guard::discarded_bytes);
        let written = bytes.saturating_sub(self.candidate_bytes);
        self.peak_disk = self.peak_disk.max(written);
        // Even the original, far from its limit, is sampled: its usage sets the candidates' limit.
        let pause = time_to_fill(self.limits.disk.saturating_sub(written));
        let pause = pause
            .min(LONGEST_PAUSE_WHILE_BUSY)
            .max((own_cpu_time() - before) * PAUSE_TO_COST_RATIO);
        self.next_disk_sample = now + pause;
        written > self.limits.disk
    }

    fn pause(&self, memory: u64, cost: Duration) -> Duration {
        let Clock { wall, unloaded, cpu, runnable, .. } = self.clock;
        let usual = match runnable {
            0 => (wall * 3).min(LONGEST_PAUSE_WHILE_ASLEEP),
            _ => wall.min(LONGEST_PAUSE_WHILE_BUSY),
        };
        let left = |limit: Option<Duration>, used| {
            limit.map_or(Duration::MAX, |limit| limit.saturating_sub(used))
        };
        usual
            .min(time_to_fill(self.limits.memory.saturating_sub(memory)) / runnable.max(1))
            .min(left(self.limits.cpu_time, cpu) / runnable.clamp(1, *PROCESSORS))
            .min(left(self.limits.unloaded_time, unloaded))
            .max(SHORTEST_PAUSE)
            .max((cost * PAUSE_TO_COST_RATIO).min(LONGEST_PAUSE_WHILE_ASLEEP))
            .min(left(self.limits.wall_time, wall))
    }
}

fn time_to_fill(bytes: u64) -> Duration {
    Duration::from_secs_f64((bytes as f64 / BYTES_A_SECOND).min(1.0))
}

fn own_cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

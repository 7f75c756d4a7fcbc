//! Looks at the supervisor's descendants through `/proc`. As the supervisor adopts orphans, these
//! are exactly the processes of its job. Without `/proc`, none is seen.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::fs::FileType;

use crate::folder;

/// One process or thread, as its `stat` file shows it.
pub struct Process {
    pub id: i32,
    pub parent: i32,
    pub group: i32,
    state: u8,
    /// It was forked, and has started no program since.
    is_fork: bool,
    thread_count: u64,
    pub own_cpu: Duration,
    /// The processor time of the children that it has waited for.
    pub children_cpu: Duration,
    pub resident: u64,
}

/// The job's processes at about one moment. They are read one after another.
#[derive(Default)]
pub struct Snapshot {
    pub processes: Vec<Process>,
    /// Each thread, as the ids of its process and of itself.
    pub threads: Vec<(i32, i32)>,
    /// How many threads run or wait for a processor.
    pub runnable: u32,
}

/// Reads a file of `/proc`. These report no size, so this does not ask for one.
pub fn read(path: impl AsRef<Path>) -> Option<String> {
    let mut bytes = Vec::with_capacity(1024);
    File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The entries of a folder whose names are numbers.
pub fn numbered(folder: impl AsRef<Path>) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The fields of a `stat` file from the third on. The second is a name that may hold anything.
pub fn stat_fields(stat: &str) -> Option<Vec<&str>> {
    Some(stat.rsplit_once(") ")?.1.split_ascii_whitespace().collect())
}

impl Process {
    pub fn read(id: i32) -> Option<Self> {
        Self::parse(id, &read(format!("/proc/{id}/stat"))?)
    }

    fn parse(id: i32, stat: &str) -> Option<Self> {
        const FORKED_WITHOUT_EXEC: u64 = 0x40;
        let fields = stat_fields(stat)?;
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let time = |ticks: u64| {
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
        };
        Some(Self {
            id,
            state: fields.first()?.bytes().next()?,
            parent: field(4)? as i32,
            group: field(5)? as i32,
            is_fork: field(9)? & FORKED_WITHOUT_EXEC != 0,
            own_cpu: time(field(14)? + field(15)?),
            children_cpu: time(field(16)? + field(17)?),
            thread_count: field(20)?,
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// Whether nothing is left of it but its exit status.
    #[cfg(target_os = "linux")]
    pub fn has_ended(&self) -> bool {
        matches!(self.state, b'Z' | b'X') && self.thread_count <= 1
    }

    /// Its resident bytes, with each shared page divided among those that share it. The kernel
    /// walks the page tables for this.
    pub fn proportional_memory(&self) -> u64 {
        if self.resident == 0 {
            return 0;
        }
        let kilobytes = read(format!("/proc/{}/smaps_rollup", self.id)).and_then(|text| {
            text.split_once("\nPss:")?.1.split_ascii_whitespace().next()?.parse::<u64>().ok()
        });
        kilobytes.map_or_else(|| Self::read(self.id).map_or(0, |now| now.resident), |k| k << 10)
    }
}

impl Snapshot {
    pub fn take() -> Self {
        static LISTS_CHILDREN: LazyLock<bool> =
            LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
        let everyone: Option<Vec<Process>> = (!*LISTS_CHILDREN)
            .then(|| numbered("/proc").into_iter().filter_map(Process::read).collect());
        let children = |process: i32, thread: i32| -> Vec<i32> {
            if let Some(everyone) = &everyone {
                return everyone.iter().filter(|p| p.parent == thread).map(|p| p.id).collect();
            }
            let list = read(format!("/proc/{process}/task/{thread}/children")).unwrap_or_default();
            list.split_ascii_whitespace().filter_map(|id| id.parse().ok()).collect()
        };

        let own = std::process::id() as i32;
        let mut snapshot = Self::default();
        let mut pending: Vec<_> = children(own, own).into_iter().map(|id| (id, b'S')).collect();
        while let Some((id, parent_state)) = pending.pop() {
            let Some(mut process) = Process::read(id) else { continue };
            if process.is_fork && parent_state == b'D' {
                // After `vfork` the parent waits in this state, and the memory is the parent's.
                process.resident = 0;
            }
            let is_single = process.thread_count <= 1;
            let threads = if is_single { vec![id] } else { numbered(format!("/proc/{id}/task")) };
            for thread in threads {
                let mut state = process.state;
                if thread != id {
                    let stat = read(format!("/proc/{id}/task/{thread}/stat"));
                    let Some(seen) = stat.and_then(|stat| Process::parse(thread, &stat)) else {
                        continue;
                    };
                    state = seen.state;
                    if process.state == b'Z' {
                        // A first thread that has ended shows no memory.
                        process.resident = seen.resident;
                    }
                }
                snapshot.runnable += u32::from(state == b'R');
                snapshot.threads.push((id, thread));
                pending.extend(children(id, thread).into_iter().map(|child| (child, state)));
            }
            snapshot.processes.push(process);
        }
        snapshot
    }

    /// The room taken by files that the processes hold open and that have no name any more.
    pub fn unlinked_bytes(&self) -> u64 {
        let mut files = HashMap::new();
        for Process { id, .. } in &self.processes {
            for descriptor in numbered(format!("/proc/{id}/fd")) {
                if let Ok(file) = rustix::fs::stat(format!("/proc/{id}/fd/{descriptor}"))
                    && file.st_nlink == 0
                    && FileType::from_raw_mode(file.st_mode).is_file()
                {
                    files.insert((file.st_dev, file.st_ino), folder::footprint(&file));
                }
            }
        }
        files.values().sum()
    }
}

/// How long a thread has waited for a processor in all, not counting a wait that still lasts.
pub fn run_delay(process: i32, thread: i32) -> Option<Duration> {
    let path = match process == thread {
        true => format!("/proc/{process}/schedstat"),
        false => format!("/proc/{process}/task/{thread}/schedstat"),
    };
    Some(Duration::from_nanos(read(path)?.split(' ').nth(1)?.parse().ok()?))
}

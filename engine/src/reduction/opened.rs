//! Tells which of some files any process on this machine has opened. Only Linux says so.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

#[derive(Default)]
pub struct OpenedFiles {
    queue: Option<OwnedFd>,
    /// The kernel's number for each file, unless it cannot be watched.
    watches: Vec<Option<i32>>,
}

#[cfg(target_os = "linux")]
impl OpenedFiles {
    pub fn watch(paths: impl Iterator<Item = PathBuf>) -> Self {
        use rustix::fs::inotify::{CreateFlags, WatchFlags, add_watch, init};
        let queue = init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok();
        let watches = paths.map(|path| add_watch(queue.as_ref()?, path, WatchFlags::OPEN).ok());
        Self { watches: watches.collect(), queue }
    }

    /// The positions of the files that were opened since the last call.
    pub fn take(&self) -> Vec<usize> {
        let Some(queue) = &self.queue else { return Vec::new() };
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let mut events = rustix::fs::inotify::Reader::new(queue, &mut buffer);
        let opened = Vec::from_iter(std::iter::from_fn(|| Some(events.next().ok()?.wd())));
        let is_opened = |at: &usize| self.watches[*at].is_some_and(|it| opened.contains(&it));
        (0..self.watches.len()).filter(is_opened).collect()
    }
}

#[cfg(not(target_os = "linux"))]
impl OpenedFiles {
    pub fn watch(_: impl Iterator<Item = PathBuf>) -> Self {
        Self::default()
    }

    pub fn take(&self) -> Vec<usize> {
        Vec::new()
    }
}

//! The latest committed states, to fall back on where the result does not hold.

use std::collections::VecDeque;
use std::io;

use bytes::Bytes;
use panga_coordinator::{Commit, Observer};

const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct RecentStates {
    states: VecDeque<Vec<Bytes>>,
    bytes: usize,
}

impl RecentStates {
    pub fn push(&mut self, files: Vec<Bytes>) {
        self.bytes += length(&files);
        self.states.push_back(files);
        while self.bytes > MOST_BYTES && self.states.len() > 1 {
            self.bytes -= self.states.pop_front().map_or(0, |oldest| length(&oldest));
        }
    }

    pub fn undo(&mut self, commits: usize) {
        let undone = self.states.drain(self.states.len().saturating_sub(commits)..);
        self.bytes -= undone.map(|files| length(&files)).sum::<usize>();
    }

    pub fn latest_first(self) -> impl Iterator<Item = Vec<Bytes>> {
        self.states.into_iter().rev()
    }
}

impl Observer for RecentStates {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.push(commit.files.clone());
        Ok(())
    }
}

fn length(files: &[Bytes]) -> usize {
    files.iter().map(Bytes::len).sum()
}

//! Which worker gave which verdict, in the order of their arrival.

use foldhash::HashMap;
use panga_proto::names::PeerId;

use super::signature::Signature;
use crate::ContentId;

#[derive(Clone, Copy)]
pub struct Entry {
    /// Its place in the log.
    pub position: usize,
    pub worker: PeerId,
    pub id: ContentId,
    pub signature: Signature,
    /// Whether the search has reached it. Only then can it change the result.
    pub is_used: bool,
    pub is_void: bool,
}

/// The verdicts of this process. Those recalled from a journal are not in it.
#[derive(Default)]
pub struct VerdictLog {
    entries: Vec<Entry>,
    latest: HashMap<ContentId, usize>,
}

impl VerdictLog {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn push(&mut self, worker: PeerId, id: ContentId, signature: Signature) {
        let position = self.len();
        self.entries.push(Entry {
            position,
            worker,
            id,
            signature,
            is_used: false,
            is_void: false,
        });
        self.latest.insert(id, position);
    }

    /// The verdict on this candidate that counts.
    pub fn latest(&self, id: ContentId) -> Option<Entry> {
        self.latest.get(&id).map(|&position| self.entries[position])
    }

    pub fn mark_used(&mut self, position: usize) {
        self.entries[position].is_used = true;
    }

    /// Those that count, from `position` on.
    pub fn since(&self, position: usize) -> impl Iterator<Item = &Entry> {
        self.entries[position..].iter().filter(|entry| !entry.is_void)
    }

    /// Voids the chosen entries, and returns them.
    pub fn void(&mut self, chosen: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let mut voided = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| !entry.is_void && chosen(entry)) {
            entry.is_void = true;
            self.latest.remove(&entry.id);
            voided.push(*entry);
        }
        voided
    }
}

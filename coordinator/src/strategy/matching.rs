//! Finds the edits of an earlier state again among those of a later one.

use panga_formats::Key;

/// For each of `keys`, the number of the same edit on the earlier state. `left` has the edits that
/// were not applied there, as positions in `old_keys` with any number. Equal keys are matched up in
/// order.
pub fn matched(
    old_keys: &[Key],
    left: impl Iterator<Item = (usize, usize)> + Clone,
    keys: &[Key],
) -> impl Iterator<Item = Option<usize>> {
    // Keys that are mere positions shift when edits go. If just the applied edits are missing, the
    // others have moved up.
    let has_moved_up = old_keys.starts_with(keys) && keys.len() == left.clone().count();
    let key = move |new, old| old_keys[if has_moved_up { new } else { old }];
    let known = left.enumerate().map(move |(new, (old, number))| (key(new, old), number));
    let (mut rest, mut sorted) = (known.peekable(), None);
    keys.iter().map(move |key| {
        // Until the lists part, which they seldom do between passes, nothing needs sorting.
        match rest.next_if(|(next, _)| next == key) {
            Some((_, number)) => Some(number),
            None => sorted.get_or_insert_with(|| Lookup::new(rest.by_ref().collect())).take(key),
        }
    })
}

/// Keys with their numbers, each of which is handed out once.
struct Lookup {
    known: Vec<(Key, usize)>,
    /// At each key's first entry, how many of its entries are taken.
    taken: Vec<u32>,
}

impl Lookup {
    fn new(mut known: Vec<(Key, usize)>) -> Self {
        known.sort_unstable();
        Self { taken: vec![0; known.len()], known }
    }

    fn take(&mut self, key: &Key) -> Option<usize> {
        let first = self.known.partition_point(|(other, _)| other < key);
        let entry = self.known.get(first + *self.taken.get(first)? as usize);
        let (_, number) = entry.filter(|(other, _)| other == key)?;
        self.taken[first] += 1;
        Some(*number)
    }
}

//! What has to hold of every format, on any bytes.

use std::sync::Arc;

use panga_formats::{Bytes, Format, Key};

/// How many edits of a generator are looked at.
const MOST_EDITS: usize = 64;
/// How many successors lead away from the input, one after another.
const STEPS: usize = 3;

/// Cuts the fuzzer's bytes into so many files, at the first form feeds.
pub fn files(data: &[u8], count: usize) -> Vec<Bytes> {
    let parts = data.splitn(count, |&byte| byte == b'\x0C').map(Bytes::copy_from_slice);
    parts.chain(std::iter::repeat(Bytes::new())).take(count).collect()
}

/// The files are refused, or else kept byte for byte and [shrunk](shrink).
pub fn read_and_shrink<S: Format>(files: Vec<Bytes>) {
    if let Ok(state) = S::read(files.clone()) {
        assert_eq!(state.write(), files);
        shrink(state);
    }
}

/// No generator panics, and each successor is a state that can be read from its own files.
pub fn shrink<S: Format>(state: S) {
    let mut state = Arc::new(state);
    state.summary();
    state.with_files(state.smallest()).expect("the smallest input is valid");
    for step in 0..STEPS {
        let files = state.write();
        let mut successors = Vec::new();
        for generator in S::generators() {
            let (name, edits) = (&generator.about().name, generator.list(&state));
            let stride = edits.count().div_ceil(MOST_EDITS).max(1);
            let is_chosen = |&edit: &usize| Key::of((&files, edit)) < Key::of((name, &files));
            let chosen = Vec::from_iter((0..edits.count()).step_by(stride).filter(is_chosen));
            let Some(&first) = chosen.first() else { continue };
            edits.key(first);
            let Some(successor) = edits.apply(&chosen) else { continue };
            edits.message(&chosen, &state, &successor);
            let again = state.with_files(successor.write());
            let again = again.unwrap_or_else(|error| panic!("{name} made a fault at {error}"));
            assert_eq!(again.write(), successor.write(), "{name}");
            assert_eq!(again.measure(), successor.measure(), "{name}");
            successors.push(successor);
        }
        let Some(next) = (files.concat().len() + step).checked_rem(successors.len()) else { break };
        state = Arc::new(successors.swap_remove(next));
    }
}

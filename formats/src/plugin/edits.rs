//! A plug-in's generator that lists edits, any set of which the search may apply.
//!
//! The search makes a successor once to evaluate it and again to commit it, and relies on getting
//! the same one. So recent answers are kept, and an older one that is asked for again is compared
//! with its hash.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::protocol::Request;
use super::session::{List, Plugin};
use crate::{
    About, AnyGenerator, AnyState, Bytes, EditList, Entry, Fault, FaultLog, Key, Stage, State,
    Successor,
};

/// The file bytes of the answers that are kept.
const KEPT_BYTES: usize = 128 << 20;

pub fn generator(plugin: Arc<Plugin>, name: String) -> AnyGenerator<AnyState> {
    let (faults, memory) = <(Arc<FaultLog<_>>, Arc<_>)>::default();
    let (about, log) = (About::new(name.clone(), Stage::Coarse, ""), faults.clone());
    let generator = AnyGenerator::from_lists(about, move |state: &Arc<AnyState>| {
        let mut edits = Edits {
            // An answer cut short would pass for an invalid successor.
            list: List::new(&plugin, &name, state.clone()).uninterrupted(),
            state: Key::of(state.write()),
            keys: Vec::new(),
            has_failed: false.into(),
            faults: faults.clone(),
            memory: Arc::clone(&memory),
        };
        edits.keys = edits.ask_for_keys().unwrap_or_default();
        Box::new(edits)
    });
    generator.with_fault_log(Some(log))
}

/// What one generator has answered, on all states.
#[derive(Default)]
struct Memory {
    listed: HashSet<Key>,
    /// The hash of the files that each question has given.
    hashes: HashMap<Key, Key>,
    kept: HashMap<Key, Successor<Vec<Bytes>>>,
    /// The questions in `kept` with the sizes of their answers, the oldest first.
    ages: VecDeque<(Key, usize)>,
    bytes: usize,
}

impl Memory {
    /// Notes an answer, and returns whether it agrees with any earlier one.
    fn add(&mut self, question: Key, answer: Successor<Vec<Bytes>>) -> bool {
        let (hash, bytes) = (Key::of(&answer.state), answer.state.iter().map(Bytes::len).sum());
        if *self.hashes.entry(question).or_insert(hash) != hash {
            return false;
        }
        while self.bytes + bytes > KEPT_BYTES
            && let Some((oldest, freed)) = self.ages.pop_front()
        {
            self.kept.remove(&oldest);
            self.bytes -= freed;
        }
        self.kept.insert(question, answer);
        self.ages.push_back((question, bytes));
        self.bytes += bytes;
        true
    }
}

struct Edits {
    list: List,
    /// The hash of the list's state.
    state: Key,
    keys: Vec<Key>,
    has_failed: AtomicBool,
    faults: Arc<FaultLog<AnyState>>,
    memory: Arc<Mutex<Memory>>,
}

impl Edits {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// After a fault, the plug-in is asked only what it has answered before.
    fn takes_new_questions(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && !self.faults.is_given_up()
    }

    fn noting_fault<T>(&self, answer: Result<T, Fault>) -> Option<T> {
        let note = |fault| {
            self.has_failed.store(true, Ordering::Relaxed);
            self.faults.add(self.list.state.clone(), fault);
        };
        answer.map_err(note).ok()
    }

    fn ask_for_keys(&self) -> Option<Vec<Key>> {
        let list = &self.list;
        if !self.takes_new_questions() && !self.memory().listed.contains(&self.state) {
            return None;
        }
        let request = Request::Edits { list: list.id };
        let keys =
            self.noting_fault(list.converse(|process, _| list.ask(process, &request)?.edits()))?;
        self.memory().listed.insert(self.state);
        Some(keys.iter().map(|key| Key::of(key.to_string())).collect())
    }

    fn successor(&self, edits: &[usize]) -> Option<Successor<AnyState>> {
        let (list, question) = (&self.list, Key::of((self.state, edits)));
        // Held throughout, so that two threads do not get two answers to one question.
        let mut memory = self.memory();
        if let Some(Successor { state, message }) = memory.kept.get(&question).cloned() {
            drop(memory);
            return Some(Successor { state: list.state.with_files(state).ok()?, message });
        }
        if !self.takes_new_questions() && !memory.hashes.contains_key(&question) {
            return None;
        }
        let answer = list.converse(|process, is_new| {
            if is_new {
                list.ask(process, &Request::Edits { list: list.id })?.edits()?;
            }
            let offer = list.ask(process, &Request::Apply { list: list.id, edits })?.next()?;
            let Some(Entry::Successor(new)) = offer.map(|it| list.entry(it)).transpose()? else {
                return Ok(None);
            };
            match memory.add(question, Successor::new(new.state.write(), &new.message)) {
                true => Ok(Some(new)),
                false => Err(Fault::Nonsense("the same edits gave two different states".into())),
            }
        });
        self.noting_fault(answer)?
    }
}

impl EditList<AnyState> for Edits {
    fn count(&self) -> usize {
        self.keys.len()
    }

    fn apply(&self, positions: &[usize]) -> Option<AnyState> {
        Some(self.successor(positions)?.state)
    }

    fn key(&self, position: usize) -> Key {
        self.keys[position]
    }

    fn message(&self, positions: &[usize], _: &AnyState, _: &AnyState) -> String {
        self.successor(positions).map_or_else(|| self.list.usual_message(), |it| it.message)
    }
}

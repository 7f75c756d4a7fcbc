//! Candidates of several steps, such as a cut and the clean-up after it. Each later step is listed
//! afresh on what the earlier ones have made, and no state in between is kept.

use std::sync::Arc;

use foldhash::HashSet;
use panga_formats::{AnyGenerator, EditList, Key, State};

use crate::candidate::Candidate;

/// Which edits of a list a step applies.
#[derive(Clone)]
pub enum Pick {
    /// All but those with these keys. Clean-ups are applied like this.
    Except(Arc<HashSet<Key>>),
    /// The one at this position, counted round the list as often as it takes.
    At(usize),
    /// Those that are still there of some edits of another state.
    Keys(Arc<HashSet<Key>>),
}

pub struct Step<S> {
    pub generator: AnyGenerator<S>,
    pub pick: Pick,
}

impl<S: State> Step<S> {
    fn positions(&self, edits: &dyn EditList<S>) -> Vec<usize> {
        let all = 0..edits.count();
        match &self.pick {
            Pick::Except(keys) => all.filter(|&at| !keys.contains(&edits.key(at))).collect(),
            Pick::At(position) => Vec::from_iter(position.checked_rem(all.len())),
            Pick::Keys(keys) => all.filter(|&at| keys.contains(&edits.key(at))).collect(),
        }
    }

    /// The next state, with the step's message added to any `messages`. A step that would not give a
    /// valid, smaller state is left out.
    fn apply(&self, state: &Arc<S>, messages: Option<&mut Vec<String>>) -> Option<Arc<S>> {
        let edits = self.generator.list(state);
        let positions = Some(self.positions(&*edits)).filter(|positions| !positions.is_empty())?;
        let next = edits.apply(&positions)?;
        if next.measure().is_some_and(|measure| Some(measure) >= state.measure()) {
            return None;
        }
        if let Some(messages) = messages {
            messages.push(edits.message(&positions, state, &next));
        }
        Some(Arc::new(next))
    }
}

impl<S> Clone for Step<S> {
    fn clone(&self) -> Self {
        Self { generator: self.generator.clone(), pick: self.pick.clone() }
    }
}

pub struct Chain<S> {
    pub first: Candidate<S>,
    pub steps: Vec<Step<S>>,
}

impl<S: State> Chain<S> {
    pub fn build(&self) -> Option<Arc<S>> {
        let next = |state, step: &Step<S>| step.apply(&state, None).unwrap_or(state);
        Some(self.steps.iter().fold(self.first.build()?, next))
    }

    /// The messages of the steps that changed something.
    pub fn message(&self, before: &S) -> String {
        let Some(mut state) = self.first.build() else { return String::new() };
        let mut messages = vec![self.first.message(before, &state)];
        for step in &self.steps {
            state = step.apply(&state, Some(&mut messages)).unwrap_or(state);
        }
        messages.join(" ")
    }

    /// Clean-ups seldom change a verdict, so they do not change the key.
    pub fn key(&self) -> Key {
        self.steps.iter().fold(self.first.key(), |key, step| {
            let name = &step.generator.about().name;
            match &step.pick {
                Pick::Except(_) => key,
                Pick::At(position) => Key::of((key, name, position)),
                Pick::Keys(keys) => Key::of((key, name, keys.iter().min(), keys.len())),
            }
        })
    }
}

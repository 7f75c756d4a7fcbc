//! `tidy-layout`: one edit for each file that is not yet laid out tidily.

use std::sync::Arc;

use super::prelude::*;
use crate::pddl::layout::{is_tidy, tidy};
use crate::pddl::task::PARTS;
use crate::{Edits, Generator, Key};

pub struct TidyLayout;

impl Generator for TidyLayout {
    type State = Task;
    type Edit = Part;

    fn about(&self) -> About {
        About::new("tidy-layout", Stage::Polish, "Lays out a file afresh, changing only blanks")
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Part> {
        let editable = PARTS.into_iter().filter(|&part| task.is_editable(part));
        editable.filter(|&part| !is_tidy(task.text(part), part)).collect()
    }

    fn apply(&self, task: &Task, edits: &[Part]) -> Option<Task> {
        task.with(PARTS.map(|part| edits.contains(&part).then(|| tidy(task.text(part), part))))
    }

    fn key(&self, _: &Task, part: &Part) -> Key {
        Key::of(part)
    }

    fn message(&self, edits: &[Part], _: &Task, _: &Task) -> String {
        let parts: Vec<_> = edits.iter().map(Part::to_string).collect();
        format!("Tidied the layout of the {}.", parts.join(" and the "))
    }
}

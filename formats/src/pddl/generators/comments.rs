//! `remove-comments`. It works on tokens, since the tree leaves comments out.

use std::ops::Range;
use std::sync::Arc;

use super::prelude::*;
use crate::pddl::rewrite::{Patches, patched};
use crate::pddl::syntax::{Lexer, TokenKind};
use crate::pddl::task::PARTS;
use crate::{Edits, Generator, Key, removal};

pub struct RemoveComments;

pub type Comment = (Part, Range<usize>);

impl Generator for RemoveComments {
    type State = Task;
    type Edit = Comment;

    fn about(&self) -> About {
        About::new("remove-comments", Stage::Polish, "Removes comments")
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Comment> {
        comments(task).collect()
    }

    fn apply(&self, task: &Task, edits: &[Comment]) -> Option<Task> {
        patched(task, removing(edits.iter().cloned()))
    }

    fn key(&self, task: &Task, (part, span): &Comment) -> Key {
        Key::of((part, &task.text(*part)[span.clone()]))
    }

    fn message(&self, _: &[Comment], before: &Task, after: &Task) -> String {
        removal("comment", comments(before).count(), comments(after).count())
    }
}

pub fn comments(task: &Task) -> impl Iterator<Item = Comment> {
    PARTS.into_iter().filter(|&part| task.is_editable(part)).flat_map(|part| {
        let tokens = Lexer::new(task.text(part));
        tokens
            .filter(|token| token.kind == TokenKind::Comment)
            .map(move |token| (part, token.span()))
    })
}

pub fn removing<'t>(comments: impl Iterator<Item = Comment>) -> [Patches<'t>; 3] {
    let mut patches = <[Patches; 3]>::default();
    for (part, span) in comments {
        patches[part as usize].remove(span);
    }
    patches
}

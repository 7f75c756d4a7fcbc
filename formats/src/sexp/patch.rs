//! Changes to any number of nodes, which are written out together. They compose: a node that is
//! copied or moved takes the changes inside it along.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::tree::{NodeId, ROOT, Tree};
use crate::text::{Span, Text};

/// Copies of copies can grow without bound, so writing stops at this multiple of the file's size.
const MOST_GROWTH: usize = 8;

pub enum Action {
    Remove,
    /// Drops the brackets of a list.
    Unwrap,
    Replace(Vec<Piece>),
    /// Replaces a call by a copy of the function's body.
    Call {
        body: NodeId,
        arguments: Vec<NodeId>,
    },
    /// Within such a body, replaces a parameter by the argument at this position.
    Argument(usize),
}

pub enum Piece {
    Text(Vec<u8>),
    Node(NodeId),
}

pub struct Patch<'t> {
    pub tree: &'t Tree,
    actions: BTreeMap<NodeId, Action>,
    /// For the lists that have lost children, how many are left.
    remaining: HashMap<NodeId, usize>,
}

/// What is still to be written.
enum Task<'p> {
    Node(NodeId, Context),
    Span(Span, Context),
    Text(&'p [u8]),
}

#[derive(Clone, Copy, Default)]
struct Context {
    is_copy: bool,
    /// The call whose body this is in, as a position among all calls so far.
    call: Option<usize>,
}

impl<'t> Patch<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, actions: BTreeMap::new(), remaining: HashMap::default() }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.actions.contains_key(&node)
    }

    /// Has no effect on a node that already has an action, so the earlier edit wins.
    pub fn set(&mut self, node: NodeId, action: Action) {
        if matches!(action, Action::Remove) && !self.has(node) {
            let list = self.tree.parent(node);
            self.remaining.insert(list, self.remaining(list) - 1);
        }
        self.actions.entry(node).or_insert(action);
    }

    pub fn remove(&mut self, node: NodeId) {
        self.set(node, Action::Remove);
    }

    pub fn write(&mut self, node: NodeId, text: impl Into<Vec<u8>>) {
        self.set(node, Action::Replace(vec![Piece::Text(text.into())]));
    }

    pub fn replace(&mut self, node: NodeId, by: NodeId) {
        self.set(node, Action::Replace(vec![Piece::Node(by)]));
    }

    /// How many children of `list` are not removed.
    pub fn remaining(&self, list: NodeId) -> usize {
        self.remaining.get(&list).copied().unwrap_or_else(|| self.tree.children(list).count())
    }

    /// `text`, from which the tree was parsed, with all changes made. `None` if it grows too much.
    pub fn apply(&self, text: &Text) -> Option<Text> {
        let tree = self.tree;
        let mut output = Output::new(tree);
        let mut calls: Vec<(&[NodeId], Context)> = Vec::new();
        let mut tasks = vec![Task::Node(ROOT, Context::default())];
        let mut budget = MOST_GROWTH * (text.size() + 128);
        while let Some(task) = tasks.pop() {
            let (earlier_tasks, earlier_bytes) = (tasks.len(), output.new_bytes);
            match task {
                Task::Text(text) => output.insert(text),
                Task::Span(span, context) => output.keep(span, context.is_copy),
                Task::Node(node, context) => match self.actions.get(&node) {
                    // The parent skips a removed node, so this is a copy of one.
                    None | Some(Action::Remove) => self.expand(node, context, true, &mut tasks),
                    Some(Action::Unwrap) => self.expand(node, context, false, &mut tasks),
                    Some(Action::Replace(pieces)) => {
                        tasks.extend(pieces.iter().map(|piece| match *piece {
                            Piece::Text(ref text) => Task::Text(text),
                            Piece::Node(other) => {
                                let is_copy =
                                    context.is_copy || !tree.subtree(node).contains(&other);
                                Task::Node(other, Context { is_copy, ..context })
                            }
                        }))
                    }
                    Some(Action::Call { body, arguments }) => {
                        calls.push((arguments, Context { is_copy: true, ..context }));
                        let call = Some(calls.len() - 1);
                        tasks.push(Task::Node(*body, Context { is_copy: true, call }));
                    }
                    Some(Action::Argument(position)) => {
                        let (arguments, caller) = calls[context.call?];
                        tasks.push(Task::Node(*arguments.get(*position)?, caller));
                    }
                },
            }
            tasks[earlier_tasks..].reverse();
            budget = budget
                .checked_sub(tasks.len() - earlier_tasks + output.new_bytes - earlier_bytes)?;
        }
        Some(text.replacing(output.finish()))
    }

    /// Adds the parts of `node` in order. A removed child takes the white space before it along.
    fn expand(&self, node: NodeId, context: Context, has_brackets: bool, tasks: &mut Vec<Task>) {
        let (tree, whole) = (self.tree, self.tree.span(node));
        let part = |start, end| Task::Span(Span { start, end }, context);
        if has_brackets && self.actions.range(node + 1..tree.subtree(node).end).next().is_none() {
            return tasks.push(part(whole.start, whole.end));
        }
        let has_comment = |start, end| !tree.slice(Span { start, end }).trim_ascii().is_empty();
        let inside = tree.inside(node);
        tasks.extend(has_brackets.then(|| part(whole.start, inside.start)));
        let (mut end, mut is_first) = (inside.start, true);
        for child in tree.children(node) {
            let span = tree.span(child);
            let is_kept = !matches!(self.actions.get(&child), Some(Action::Remove));
            let was_first = has_brackets && end == inside.start;
            if is_kept && (was_first || !is_first) || has_comment(end, span.start) {
                tasks.push(part(end, span.start));
            }
            tasks.extend(is_kept.then_some(Task::Node(child, context)));
            (end, is_first) = (span.end, is_first && !is_kept);
        }
        if has_brackets {
            tasks.push(part(end, whole.end));
        } else if has_comment(end, inside.end) {
            tasks.push(part(end, inside.end));
        }
    }
}

/// The new text as replacements in the old, so that what stays in place keeps its keys.
struct Output<'t> {
    tree: &'t Tree,
    replacements: Vec<(Span, Vec<u8>)>,
    /// The end of what has last stayed in place, and the new bytes since.
    kept_until: u32,
    pending: Vec<u8>,
    /// The last byte written, and where it ended in the old text if it came from there.
    last: (u8, Option<u32>),
    new_bytes: usize,
}

impl<'t> Output<'t> {
    fn new(tree: &'t Tree) -> Self {
        let (kept_until, replacements, pending) = (tree.span(ROOT).start, Vec::new(), Vec::new());
        Self { tree, replacements, kept_until, pending, last: (b' ', None), new_bytes: 0 }
    }

    fn insert(&mut self, text: &[u8]) {
        self.separate(text, None);
        self.pending.extend(text);
        self.new_bytes += text.len();
    }

    fn keep(&mut self, span: Span, is_copy: bool) {
        let text = self.tree.slice(span);
        self.separate(text, Some(span));
        if is_copy || span.start < self.kept_until {
            self.pending.extend(text);
            self.new_bytes += text.len();
        } else {
            self.replace_until(span.start);
            self.kept_until = span.end;
        }
    }

    /// Keeps `text` apart from an atom before it that was not its neighbour.
    fn separate(&mut self, text: &[u8], source: Option<Span>) {
        let (Some(first), Some(&last)) = (text.first(), text.last()) else { return };
        let (previous, end) = std::mem::replace(&mut self.last, (last, source.map(|it| it.end)));
        let were_neighbours = source.is_some_and(|span| Some(span.start) == end);
        if !were_neighbours && !b" \t\r\n(".contains(&previous) && !b" \t\r\n)".contains(first) {
            self.pending.push(b' ');
        }
    }

    fn replace_until(&mut self, end: u32) {
        if end > self.kept_until || !self.pending.is_empty() {
            let span = Span { start: self.kept_until, end };
            self.replacements.push((span, std::mem::take(&mut self.pending)));
        }
    }

    fn finish(mut self) -> Vec<(Span, Vec<u8>)> {
        self.replace_until(self.tree.span(ROOT).end);
        self.replacements
    }
}

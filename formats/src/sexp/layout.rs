//! The standard layout: each outer list begins a line, and is broken only if it does not fit.

use super::tree::{NodeId, ROOT, Tree};
use crate::text::{Gap, Span};

const WIDTH: usize = 100;
const STEP: usize = 2;
/// Deeper lists are indented no further, which keeps the layout's size linear.
const MOST_INDENTATION: usize = 40;
/// The heads whose first argument belongs on their own line.
const BINDERS: [&[u8]; 6] = [b"let", b"let*", b"forall", b"exists", b"lambda", b"define"];

/// A list whose closing bracket is still to come.
struct Open {
    list: NodeId,
    /// The indentation of its children, if it is broken into lines.
    indentation: Option<usize>,
}

pub fn words(tree: &Tree) -> Vec<(Gap, Span)> {
    let widths = widths(tree);
    let mut page = Page { comments: &tree.comments, words: Vec::new(), column: 0, indentation: 0 };
    let mut open = vec![Open { list: ROOT, indentation: Some(0) }];
    for node in tree.nodes() {
        while let Some(ended) = open.pop_if(|open| open.list != tree.parent(node)) {
            page.close(tree, ended.list);
        }
        let (list, width) = (tree.parent(node), widths[node]);
        let indentation = open.last().and_then(|open| open.indentation);
        // The operator, a name and a list of parameters may share the line of the opening bracket.
        let follows_atom = list != ROOT && tree.parent(node - 1) == list && !tree.is_list(node - 1);
        let is_last = tree.subtree(node).end == tree.subtree(list).end;
        let binds = node == list + 3 || node == list + 2 && BINDERS.contains(&tree.head(list));
        let may_stay = follows_atom && (!tree.is_list(node) || binds && !is_last);
        let gap = match indentation {
            _ if tree.is_head(node) => Gap::None,
            Some(indentation) if !may_stay || page.column + 1 + width > WIDTH => {
                Gap::Line(indentation)
            }
            _ => Gap::Space,
        };
        let span = tree.span(node);
        if tree.is_list(node) {
            page.push(gap, Span { end: tree.inside(node).start, ..span });
            let is_broken = indentation.is_some() && page.column + width > WIDTH + 1;
            // A chain of `let`s is a sequence to the reader, and so is not indented.
            let step = if binds_for_let(tree, node) { 0 } else { STEP };
            let own = (page.indentation + step).min(MOST_INDENTATION);
            open.push(Open { list: node, indentation: is_broken.then_some(own) });
        } else {
            page.push(gap, span);
        }
    }
    for Open { list, .. } in open.into_iter().rev() {
        page.close(tree, list);
    }
    page.push_comments(u32::MAX);
    page.words
}

fn binds_for_let(tree: &Tree, list: NodeId) -> bool {
    let has_let_as_body = tree.exactly(list).is_some_and(|[_, _, body]| tree.head(body) == b"let");
    tree.head(list) == b"let" && has_let_as_body
}

/// The length of each node on one line.
fn widths(tree: &Tree) -> Vec<usize> {
    let mut widths = vec![0; tree.nodes().end];
    for node in tree.nodes().rev() {
        let inside = if tree.is_list(node) { tree.inside(node).range().len() } else { 0 };
        widths[node] += tree.text(node).len() - inside;
        widths[tree.parent(node)] += widths[node] + usize::from(!tree.is_head(node));
    }
    widths
}

struct Page<'t> {
    /// Those that are not yet among the words.
    comments: &'t [Span],
    words: Vec<(Gap, Span)>,
    column: usize,
    /// That of the current line.
    indentation: usize,
}

impl Page<'_> {
    fn push(&mut self, mut gap: Gap, word: Span) {
        if let Gap::Line(indentation) = gap {
            self.indentation = indentation;
        }
        if self.push_comments(word.start) {
            gap = Gap::Line(self.indentation);
        }
        self.column = word.range().len()
            + match gap {
                Gap::None => self.column,
                Gap::Space => self.column + 1,
                Gap::Line(indentation) => indentation,
            };
        self.words.push((gap, word));
    }

    /// Gives each comment before `offset` a line of its own. Returns whether there was one.
    fn push_comments(&mut self, offset: u32) -> bool {
        let count = self.comments.iter().take_while(|comment| comment.start < offset).count();
        let (due, later) = self.comments.split_at(count);
        self.words.extend(due.iter().map(|&comment| (Gap::Line(self.indentation), comment)));
        self.comments = later;
        count > 0
    }

    fn close(&mut self, tree: &Tree, list: NodeId) {
        if tree.is_closed(list) {
            self.push(Gap::None, Span { start: tree.inside(list).end, ..tree.span(list) });
        }
    }
}

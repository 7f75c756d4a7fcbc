//! `hoist-terms`: a term takes the place of the nearest term of its sort around it.
//!
//! So each term has at most one edit, and a run of edits carries a term up through many levels.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::pair_key;
use crate::sexp::{Editable, NodeId, ROOT};
use crate::smt::Script;
use crate::smt::sorts::Sort;
use crate::{About, AnyGenerator, Stage};

pub fn hoist_terms() -> AnyGenerator<Script> {
    FnGenerator {
        about: About::new("hoist-terms", Stage::Fine, "Replace a term by a subterm of its sort"),
        message: ("Hoisted", "term"),
        edits: hoists,
        apply: |script, pairs| {
            script.edit_and_prune(|patch| {
                pairs.iter().for_each(|&(outer, inner)| patch.replace(outer, inner))
            })
        },
        key: pair_key,
    }
    .into_any()
}

/// Each term that can be hoisted, after the term whose place it takes.
pub fn hoists(script: &Script) -> Vec<(NodeId, NodeId)> {
    let (tree, analysis) = (script.tree(), script.analysis());
    let latest_binders = latest_binders(script);
    let mut around = HashMap::<Sort, Vec<NodeId>>::default();
    let mut pairs = Vec::new();
    for term in analysis.terms() {
        let around = around.entry(analysis.sort_of[term]).or_default();
        while around.pop_if(|&mut outer| tree.subtree(outer).end <= term).is_some() {}
        let keeps_its_variables = |&&outer: &&NodeId| latest_binders[term] < outer;
        pairs.extend(around.last().filter(keeps_its_variables).map(|&outer| (outer, term)));
        around.push(term);
    }
    pairs
}

/// For each node, the last name that is introduced before it and used inside it.
fn latest_binders(script: &Script) -> Vec<NodeId> {
    let (tree, analysis) = (script.tree(), script.analysis());
    let mut latest = vec![ROOT; tree.nodes().end];
    // The lists of which some children have been seen, each with the names that those use.
    let mut open: Vec<(NodeId, BinaryHeap<NodeId>)> = Vec::new();
    for node in tree.nodes().rev() {
        let mut names = open.pop_if(|(list, _)| *list == node).unwrap_or_default().1;
        names.extend(analysis.binder_of(node).map(|binder| binder.name));
        while names.peek().is_some_and(|&name| name >= node) {
            names.pop();
        }
        latest[node] = names.peek().copied().unwrap_or(ROOT);
        match open.last_mut() {
            Some((list, siblings)) if *list == tree.parent(node) => siblings.append(&mut names),
            _ => open.push((tree.parent(node), names)),
        }
    }
    latest
}

//! `remove-last-uses`: for a behaviour that lies in a declaration.
//!
//! The other generators remove a declaration along with its last use, so they cannot take that use
//! away. This one repeats their main edits, and leaves the declaration.

use super::commands::is_assertion;
use super::hoist::hoists;
use super::terms::constant_for;
use crate::fn_generator::FnGenerator;
use crate::sexp::generators::pair_key;
use crate::sexp::{Editable, NodeId, ROOT};
use crate::smt::Script;
use crate::{About, AnyGenerator, Stage};

/// An edit is a term and the subterm that replaces it. A node that stands twice is an assertion to
/// remove, or a term to replace by a constant.
pub fn remove_last_uses() -> AnyGenerator<Script> {
    let description = "Remove the last use of a name, and keep its declaration";
    FnGenerator {
        about: About::new("remove-last-uses", Stage::Quadratic, description),
        message: ("Removed", "last use"),
        edits,
        apply: |script, edits| {
            script.edit(|patch| {
                for &(node, by) in edits {
                    match constant_for(script, (node, 0)) {
                        _ if node != by => patch.replace(node, by),
                        Some(constant) => patch.write(node, constant),
                        None => patch.remove(node),
                    }
                }
            })
        },
        key: pair_key,
    }
    .into_any()
}

fn edits(script: &Script) -> Vec<(NodeId, NodeId)> {
    let (tree, analysis) = (script.tree(), script.analysis());
    // An edit that leaves all of these alone is one that another generator has tried.
    let mut last_uses = Vec::from_iter(analysis.binders.iter().filter_map(|it| it.uses.last()));
    last_uses.sort_unstable();
    let count = |node| {
        let before = |end| last_uses.partition_point(|&&atom| atom < end);
        before(tree.subtree(node).end) - before(node)
    };
    let assertions = tree.children(ROOT).filter(|&command| is_assertion(tree, command));
    let terms = analysis.terms().filter(|&term| constant_for(script, (term, 0)).is_some());
    let whole = assertions.chain(terms).filter(|&node| count(node) > 0).map(|node| (node, node));
    let hoists = hoists(script).into_iter().filter(|&(outer, inner)| count(outer) > count(inner));
    whole.chain(hoists).collect()
}

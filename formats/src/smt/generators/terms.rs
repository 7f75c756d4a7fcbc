//! The generators that replace a term by a constant or a variable of its sort.
//!
//! Where a term has several choices, all first choices are listed before all second ones.

use std::collections::BTreeMap;

use super::variables::Variables;
use crate::fn_generator::FnGenerator;
use crate::sexp::generators::names::unused_names;
use crate::sexp::generators::{choice_key, node_key, pair_key};
use crate::sexp::{Action, Document, Editable, NodeId, Piece, ROOT};
use crate::smt::Script;
use crate::smt::constants::{MOST_CONSTANTS, constant};
use crate::smt::sorts::Sort;
use crate::{About, AnyGenerator, Stage};

pub fn replace_by_constants() -> AnyGenerator<Script> {
    let description = "Replace a term by a constant of its sort, such as true, 0 or \"\"";
    FnGenerator {
        about: About::new("replace-by-constants", Stage::Fine, description),
        message: ("Replaced", "term"),
        edits: |script: &Script| {
            let terms = script.analysis().terms();
            let edits =
                (0..MOST_CONSTANTS).flat_map(|rank| terms.clone().map(move |term| (term, rank)));
            edits.filter(|&edit| constant_for(script, edit).is_some()).collect()
        },
        apply: |script, edits| {
            script.edit_and_prune(|patch| {
                edits.iter().for_each(|&edit| {
                    patch.write(edit.0, constant_for(script, edit).unwrap_or_default())
                });
            })
        },
        key: choice_key,
    }
    .into_any()
}

/// The constant, if it is simpler than the term or lets a declaration go.
pub fn constant_for(script: &Script, (term, rank): (NodeId, usize)) -> Option<Vec<u8>> {
    let (tree, analysis) = (script.tree(), script.analysis());
    let (old, sort) = (tree.text(term), analysis.sort_of[term]);
    // `true` would swallow the other operands of `or`.
    let is_reversed = sort == Sort::BOOL && matches!(tree.head(tree.parent(term)), b"or" | b"not");
    let new = constant(analysis, sort, if is_reversed { 1 - rank } else { rank })?;
    let is_simpler = new.len() < old.len()
        || new.len() == old.len() && Document::weight(&new) < Document::weight(old);
    let is_last_use = analysis.binder_of(term).is_some_and(|binder| binder.uses.len() == 1);
    (is_simpler || is_last_use).then_some(new)
}

/// An edit is a term and the name of a variable.
pub fn replace_by_variables() -> AnyGenerator<Script> {
    let description = "Replace a term by a declared constant of its sort";
    FnGenerator {
        about: About::new("replace-by-variables", Stage::Fine, description),
        message: ("Replaced", "term"),
        edits: |script: &Script| {
            let (tree, variables) = (script.tree(), Variables::of(script));
            let mut edits = Vec::new();
            for term in script.analysis().terms() {
                let is_shorter = |&name: &NodeId| tree.text(name).len() < tree.text(term).len();
                let names = variables.visible_at(term, script.analysis().sort_of[term]);
                edits.extend(
                    names.filter(is_shorter).enumerate().map(|(rank, name)| (rank, term, name)),
                );
            }
            edits.sort_unstable();
            edits.into_iter().map(|(_, term, name)| (term, name)).collect()
        },
        apply: |script, pairs| {
            script.edit_and_prune(|patch| {
                pairs.iter().for_each(|&(term, name)| patch.write(term, script.tree().text(name)));
            })
        },
        key: pair_key,
    }
    .into_any()
}

pub fn abstract_terms() -> AnyGenerator<Script> {
    let description = "Replace a term by a new declared constant";
    FnGenerator {
        about: About::new("abstract-terms", Stage::Fine, description),
        message: ("Abstracted", "term"),
        edits: |script: &Script| {
            let (tree, analysis) = (script.tree(), script.analysis());
            let fits = |&term: &NodeId| {
                tree.is_list(term)
                    && ![Sort::UNKNOWN, Sort::REG_LAN].contains(&analysis.sort_of[term])
            };
            analysis.terms().filter(fits).collect()
        },
        apply: abstracted,
        key: node_key,
    }
    .into_any()
}

fn abstracted(script: &Script, terms: &[NodeId]) -> Option<Script> {
    let (tree, analysis) = (script.tree(), script.analysis());
    let commands = Vec::from_iter(tree.children(ROOT));
    let mut replaced_until = 0;
    let outermost = terms.iter().filter(|&&term| {
        let is_outermost = term >= replaced_until;
        replaced_until = replaced_until.max(tree.subtree(term).end);
        is_outermost
    });
    script.edit_and_prune(|patch| {
        let mut declarations = BTreeMap::<NodeId, Vec<u8>>::new();
        for (&term, name) in outermost.zip(unused_names(tree)) {
            let command = commands[commands.partition_point(|&command| command <= term) - 1];
            let sort = &analysis.sorts.shape(analysis.sort_of[term]).spelling;
            let declaration = [b"(declare-const ", &name[..], b" ", sort, b")\n"].concat();
            declarations.entry(command).or_default().extend(declaration);
            patch.write(term, name);
        }
        for (command, mut start) in declarations {
            start.push(b'(');
            let parts = tree.children(command).map(Piece::Node);
            let pieces =
                [Piece::Text(start)].into_iter().chain(parts).chain([Piece::Text(")".into())]);
            patch.set(command, Action::Replace(pieces.collect()));
        }
    })
}

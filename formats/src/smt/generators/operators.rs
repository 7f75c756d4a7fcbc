//! The generators that edit applications of built-in operators.

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::{choice_key, node_key};
use crate::sexp::{Action, Editable, NodeId};
use crate::smt::Script;
use crate::smt::analysis::Role;
use crate::smt::sorts::{Sort, Sorts};
use crate::smt::theories::signature;
use crate::{About, AnyGenerator, Stage};

/// Operators that may stand in for longer ones.
const SHORT_OPERATORS: [&str; 7] = ["=", "<", ">", "+", "or", "bvor", "str.replace"];

/// The built-in operator that `term` applies, if it applies one.
fn operator(script: &Script, term: NodeId) -> Option<&[u8]> {
    let (analysis, head) = (script.analysis(), script.tree().head(term));
    let is_read =
        analysis.roles[term] == Role::Term && analysis.roles.get(term + 2) == Some(&Role::Term);
    (is_read && signature(head).is_some() && analysis.binder_of(term + 1).is_none()).then_some(head)
}

fn fewest_operands(script: &Script, term: NodeId) -> Option<usize> {
    signature(operator(script, term)?)?.fewest_operands()
}

pub fn remove_operands() -> AnyGenerator<Script> {
    let description = "Remove operands of and, or, + and other operators that take any number";
    FnGenerator {
        about: About::new("remove-operands", Stage::Coarse, description),
        message: ("Removed", "operand"),
        edits: |script: &Script| {
            let tree = script.tree();
            let can_go = |&operand: &NodeId| {
                let term = tree.parent(operand);
                fewest_operands(script, term)
                    .is_some_and(|fewest| tree.children(term).nth(fewest + 1).is_some())
            };
            script.analysis().terms().filter(can_go).collect()
        },
        apply: |script, operands| {
            script.edit_and_prune(|patch| {
                for &operand in operands {
                    let term = patch.tree.parent(operand);
                    if !patch.has(term)
                        && Some(patch.remaining(term) - 1) > fewest_operands(script, term)
                    {
                        patch.remove(operand);
                        if patch.remaining(term) == 2 {
                            patch.remove(term + 1);
                            patch.set(term, Action::Unwrap);
                        }
                    }
                }
            })
        },
        key: node_key,
    }
    .into_any()
}

pub fn flatten_terms() -> AnyGenerator<Script> {
    FnGenerator {
        about: About::new(
            "flatten-terms",
            Stage::Polish,
            "Turn (and a (and b c)) into (and a b c)",
        ),
        message: ("Flattened", "term"),
        edits: |script: &Script| {
            let is_nested = |&term: &NodeId| {
                fewest_operands(script, term) == Some(1)
                    && operator(script, term) == operator(script, script.tree().parent(term))
            };
            script.analysis().terms().filter(is_nested).collect()
        },
        apply: |script, terms| {
            script.edit(|patch| {
                for &term in terms {
                    patch.remove(term + 1);
                    patch.set(term, Action::Unwrap);
                }
            })
        },
        key: node_key,
    }
    .into_any()
}

/// An edit is a term and a position in [`SHORT_OPERATORS`].
pub fn replace_operators() -> AnyGenerator<Script> {
    let description = "Replace an operator by a shorter one that fits its operands, such as = or +";
    FnGenerator {
        about: About::new("replace-operators", Stage::Polish, description),
        message: ("Replaced", "operator"),
        edits: |script: &Script| {
            let mut sorts = script.analysis().sorts.clone();
            let terms = script.analysis().terms();
            let edits = (0..SHORT_OPERATORS.len())
                .flat_map(|new| terms.clone().map(move |term| (term, new)));
            edits
                .filter(|&(term, new)| may_apply(script, &mut sorts, term, SHORT_OPERATORS[new]))
                .collect()
        },
        apply: |script, edits| {
            script.edit(|patch| {
                edits.iter().for_each(|&(term, new)| patch.write(term + 1, SHORT_OPERATORS[new]))
            })
        },
        key: choice_key,
    }
    .into_any()
}

fn may_apply(script: &Script, sorts: &mut Sorts, term: NodeId, new: &str) -> bool {
    let sort_of = &script.analysis().sort_of;
    if operator(script, term).is_none_or(|old| old.len() <= new.len()) {
        return false;
    }
    let mut operands = Vec::from_iter(script.tree().children(term).skip(1).map(|it| sort_of[it]));
    operands.len() > 1
        && !operands.contains(&Sort::UNKNOWN)
        && signature(new.as_bytes()).and_then(|it| it.check(sorts, &[], &mut operands))
            == Some(sort_of[term])
}

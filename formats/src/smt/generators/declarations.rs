//! The generators that remove, trim or rename what a script declares.

use std::collections::BTreeMap;

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::names::{shorter_names, without_bars};
use crate::sexp::generators::node_key;
use crate::sexp::{Action, Editable, NodeId, Patch, Tree};
use crate::smt::Script;
use crate::smt::analysis::{Binder, Kind};
use crate::smt::unused::{remove_declaration, unused};
use crate::{About, AnyGenerator, Stage};

pub fn remove_unused() -> AnyGenerator<Script> {
    let description = "Remove declarations, definitions and bound variables that nothing uses";
    FnGenerator {
        about: About::new("remove-unused", Stage::Shortcut, description).cleanup(),
        message: ("Removed", "unused declaration"),
        edits: |script: &Script| unused(script.tree(), script.analysis(), |_| false),
        apply: |script, declarations| {
            script.edit(|patch| declarations.iter().for_each(|&it| remove_declaration(patch, it)))
        },
        key: node_key,
    }
    .into_any()
}

/// An edit is a binder and the position of a parameter.
pub fn remove_parameters() -> AnyGenerator<Script> {
    let description =
        "Remove a parameter of a function or a field of a constructor, with its arguments";
    FnGenerator {
        about: About::new("remove-parameters", Stage::Fine, description),
        message: ("Removed", "parameter"),
        edits: |script: &Script| {
            let binders = &script.analysis().binders;
            let mut edits = Vec::new();
            for (function, binder) in binders.iter().enumerate() {
                for (position, parameter) in binder.parameters.iter().enumerate() {
                    let is_used = parameter.binder.is_some_and(|own| !binders[own].uses.is_empty());
                    if !is_used && !binder.is_sort && binder.kind != Kind::Selector {
                        edits.push((function, position));
                    }
                }
            }
            edits
        },
        apply: |script, edits| {
            let mut positions = BTreeMap::<usize, Vec<usize>>::new();
            edits
                .iter()
                .for_each(|&(function, at)| positions.entry(function).or_default().push(at));
            script.edit_and_prune(|patch| {
                for (function, positions) in positions {
                    remove_arguments(patch, &script.analysis().binders[function], &positions);
                }
            })
        },
        key: |script, &(function, position)| {
            node_key(script, &script.analysis().binders[function].parameters[position].node)
        },
    }
    .into_any()
}

fn remove_arguments(patch: &mut Patch, function: &Binder, positions: &[usize]) {
    let tree = patch.tree;
    positions.iter().for_each(|&position| patch.remove(function.parameters[position].node));
    for &head in
        function.uses.iter().filter(|&&it| tree.is_head(it) && !is_tester(tree, function, it))
    {
        let call = tree.parent(head);
        let arguments = Vec::from_iter(tree.children(call).skip(1));
        positions.iter().filter_map(|&at| arguments.get(at)).for_each(|&it| patch.remove(it));
        if patch.remaining(call) == 1 {
            patch.set(call, Action::Unwrap);
        }
    }
}

/// Whether a use of a constructor `c` is spelt `is-c`.
fn is_tester(tree: &Tree, binder: &Binder, atom: NodeId) -> bool {
    without_bars(tree.text(atom)) != without_bars(tree.text(binder.name))
}

/// An edit is a binder and its new name. No two get the same, so no name can hide another.
pub fn rename() -> AnyGenerator<Script> {
    FnGenerator {
        about: About::new(
            "rename",
            Stage::Fine,
            "Give short names to all that the script declares",
        ),
        message: ("Shortened", "name"),
        edits: |script: &Script| {
            let binders = script.analysis().binders.iter().enumerate();
            let names = binders.filter_map(|(position, binder)| {
                Some((position, script.tree().atom(binder.name)?, binder.uses.len()))
            });
            shorter_names(script.tree(), names.collect())
        },
        apply: |script, renamed| {
            script.edit(|patch| {
                for (binder, new) in renamed {
                    let binder = &script.analysis().binders[*binder];
                    for &atom in binder.uses.iter().chain([&binder.name]) {
                        let prefix: &[u8] =
                            if is_tester(script.tree(), binder, atom) { b"is-" } else { b"" };
                        patch.write(atom, [prefix, new].concat());
                    }
                }
            })
        },
        key: |script, &(binder, _)| node_key(script, &script.analysis().binders[binder].name),
    }
    .into_any()
}

//! Inlining: each use of a `let` variable, defined function or defined sort becomes its value.

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::node_key;
use crate::sexp::{Action, Editable};
use crate::smt::Script;
use crate::smt::analysis::{Binder, Kind};
use crate::smt::unused::remove_declaration;
use crate::{About, AnyGenerator, Key, Stage};

pub fn inline_definitions() -> AnyGenerator<Script> {
    let description = "Inline let variables and definitions where that is shorter";
    FnGenerator {
        about: About::new("inline-definitions", Stage::Coarse, description),
        message: ("Inlined", "definition"),
        edits: |script| definitions(script, true),
        apply: inline,
        key,
    }
    .into_any()
}

pub fn expand_definitions() -> AnyGenerator<Script> {
    let description = "Inline the other let variables and definitions";
    FnGenerator {
        about: About::new("expand-definitions", Stage::Detour, description),
        message: ("Inlined", "definition"),
        edits: |script| definitions(script, false),
        apply: inline,
        key,
    }
    .into_any()
}

fn key(script: &Script, &binder: &usize) -> Key {
    node_key(script, &script.analysis().binders[binder].name)
}

/// The binders that can be inlined, and whose inlining `shrinks` the script or does not.
fn definitions(script: &Script, shrinks: bool) -> Vec<usize> {
    let (tree, binders) = (script.tree(), &script.analysis().binders);
    let is_listed = |&position: &usize| {
        let Binder { kind: Kind::Defined(value), owner, ref uses, ref parameters, .. } =
            binders[position]
        else {
            return false;
        };
        let is_only_called = parameters.is_empty() || uses.iter().all(|&atom| tree.is_head(atom));
        let copies_argument =
            parameters.iter().filter_map(|it| it.binder).any(|it| binders[it].uses.len() > 1);
        let is_short = uses.len() * tree.text(value).len() < tree.text(owner).len();
        !uses.is_empty() && is_only_called && (is_short && !copies_argument) == shrinks
    };
    (0..binders.len()).filter(is_listed).collect()
}

fn inline(script: &Script, chosen: &[usize]) -> Option<Script> {
    let (tree, binders) = (script.tree(), &script.analysis().binders);
    script.edit_and_prune(|patch| {
        for binder in chosen.iter().map(|&position| &binders[position]) {
            let Kind::Defined(body) = binder.kind else { continue };
            for (position, parameter) in binder.parameters.iter().enumerate() {
                let uses = parameter.binder.iter().flat_map(|&own| &binders[own].uses);
                uses.for_each(|&atom| patch.set(atom, Action::Argument(position)));
            }
            for &atom in &binder.uses {
                if binder.parameters.is_empty() {
                    patch.replace(atom, body);
                } else {
                    let arguments = tree.children(tree.parent(atom)).skip(1).collect();
                    patch.set(tree.parent(atom), Action::Call { body, arguments });
                }
            }
            remove_declaration(patch, binder.owner);
        }
    })
}

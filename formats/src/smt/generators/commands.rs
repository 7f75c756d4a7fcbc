//! The generators that remove or rewrite whole commands.

use foldhash::HashMap;

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::{node_key, pair_key};
use crate::sexp::{Action, Editable, NodeId, Patch, Piece, ROOT, Tree};
use crate::smt::Script;
use crate::smt::analysis::Role;
use crate::{About, AnyGenerator, Stage};

pub fn is_assertion(tree: &Tree, command: NodeId) -> bool {
    tree.head(command).starts_with(b"assert")
}

pub fn remove_assertions() -> AnyGenerator<Script> {
    FnGenerator {
        about: About::new("remove-assertions", Stage::Coarse, "Remove assertions"),
        message: ("Removed", "assertion"),
        edits: |script: &Script| {
            let tree = script.tree();
            tree.children(ROOT).filter(|&command| is_assertion(tree, command)).collect()
        },
        apply: |script, commands| {
            script
                .edit_and_prune(|patch| commands.iter().for_each(|&command| patch.remove(command)))
        },
        key: node_key,
    }
    .into_any()
}

/// The edit of a `push` removes its whole scope. That of its `pop` removes only the two.
pub fn remove_commands() -> AnyGenerator<Script> {
    let description = "Remove commands that neither assert nor declare, and scopes of push and pop";
    FnGenerator {
        about: About::new("remove-commands", Stage::Coarse, description),
        message: ("Removed", "command"),
        edits: |script: &Script| {
            let tree = script.tree();
            let declares = |command: NodeId| script.analysis().roles[command] == Role::Declaration;
            tree.children(ROOT).filter(|&it| !is_assertion(tree, it) && !declares(it)).collect()
        },
        apply: |script, commands| {
            script.edit_and_prune(|patch| remove_with_scopes(script, patch, commands))
        },
        key: node_key,
    }
    .into_any()
}

fn remove_with_scopes(script: &Script, patch: &mut Patch, commands: &[NodeId]) {
    let scopes = script.analysis().scopes.iter().filter_map(|&(push, pop)| Some((push, pop?)));
    let partners = HashMap::from_iter(scopes.flat_map(|(push, pop)| [(push, pop), (pop, push)]));
    let mut removed_until = 0;
    for &command in commands {
        let partner = partners.get(&command).copied().unwrap_or(command);
        patch.remove(partner);
        let mut next = command.max(removed_until);
        while next <= command.max(partner) {
            patch.remove(next);
            next = script.tree().subtree(next).end;
        }
        removed_until = next;
    }
}

pub fn remove_parts() -> AnyGenerator<Script> {
    let description =
        "Remove attributes, assumptions, terms of get-value, constructors and datatypes";
    FnGenerator {
        about: About::new("remove-parts", Stage::Fine, description),
        message: ("Removed", "part"),
        edits: |script: &Script| script.analysis().optional.clone(),
        apply: |script, parts| {
            script.edit_and_prune(|patch| {
                for &(part, companion) in parts {
                    patch.remove(part);
                    patch.remove(companion);
                    let list = patch.tree.parent(part);
                    if patch.tree.head(list) == b"!" && patch.remaining(list) == 2 {
                        patch.replace(list, list + 2);
                    }
                }
            })
        },
        key: pair_key,
    }
    .into_any()
}

pub fn simplify_commands() -> AnyGenerator<Script> {
    let description =
        "Use a plain check-sat or the logic ALL, or turn a definition into a declaration";
    FnGenerator {
        about: About::new("simplify-commands", Stage::Fine, description),
        message: ("Simplified", "command"),
        edits: |script: &Script| {
            let tree = script.tree();
            tree.children(ROOT).filter(|&command| simpler(tree, command).is_some()).collect()
        },
        apply: |script, commands| {
            script.edit_and_prune(|patch| {
                for &command in commands {
                    patch.set(
                        command,
                        Action::Replace(simpler(script.tree(), command).unwrap_or_default()),
                    );
                }
            })
        },
        key: node_key,
    }
    .into_any()
}

fn simpler(tree: &Tree, command: NodeId) -> Option<Vec<Piece>> {
    let text = |text: &str| Piece::Text(text.into());
    Some(match tree.head(command) {
        b"set-logic" => vec![text("(set-logic ALL)")],
        b"check-sat-using" => vec![text("(check-sat)")],
        b"check-sat-assuming" => {
            let [_, assumptions] = tree.exactly(command)?;
            let assertions = tree
                .children(assumptions)
                .map(|it| [text("(assert"), Piece::Node(it), text(")\n")]);
            assertions.flatten().chain([text("(check-sat)")]).collect()
        }
        b"define-fun" | b"define-fun-rec" => {
            let [_, name, parameters, sort, _] = tree.exactly(command)?;
            let sorts = tree.children(parameters).filter_map(|it| tree.children(it).nth(1));
            let start = [text("(declare-fun"), Piece::Node(name), text("(")];
            let end = [text(")"), Piece::Node(sort), text(")")];
            start.into_iter().chain(sorts.map(Piece::Node)).chain(end).collect()
        }
        _ => return None,
    })
}

/// An edit is an assertion and the one before it.
pub fn merge_assertions() -> AnyGenerator<Script> {
    FnGenerator {
        about: About::new("merge-assertions", Stage::Polish, "Join neighbouring assertions by and"),
        message: ("Merged", "assertion"),
        edits: |script: &Script| {
            let tree = script.tree();
            let asserts = |it| {
                tree.head(it) == b"assert"
                    && script.analysis().roles.get(it + 2) == Some(&Role::Term)
            };
            let neighbours = tree.children(ROOT).zip(tree.children(ROOT).skip(1));
            neighbours.filter(|&(first, second)| asserts(first) && asserts(second)).collect()
        },
        apply: |script, pairs| {
            script.edit(|patch| {
                for run in pairs.chunk_by(|earlier, later| earlier.1 == later.0) {
                    let mut pieces =
                        vec![Piece::Text("(assert (and".into()), Piece::Node(run[0].0 + 2)];
                    for &(_, assertion) in run {
                        pieces.push(Piece::Node(assertion + 2));
                        patch.remove(assertion);
                    }
                    pieces.push(Piece::Text("))".into()));
                    patch.set(run[0].0, Action::Replace(pieces));
                }
            })
        },
        key: pair_key,
    }
    .into_any()
}

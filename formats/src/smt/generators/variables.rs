//! `eliminate-variables`: all uses of a name get another value, and its declaration goes.

use foldhash::{HashMap, HashSet};

use crate::fn_generator::FnGenerator;
use crate::sexp::generators::node_key;
use crate::sexp::{Editable, NodeId, Patch, ROOT};
use crate::smt::Script;
use crate::smt::analysis::{Binder, Kind, Role};
use crate::smt::constants::{MOST_CONSTANTS, constant};
use crate::smt::sorts::Sort;
use crate::smt::unused::remove_declaration;
use crate::{About, AnyGenerator, Key, Stage};

/// How many variables are tried in one place.
const MOST_VARIABLES: usize = 3;
/// How many declarations are searched for them, from either end.
const MOST_SEARCHED: usize = 8;

/// The declared constants, and the constructors without fields, of each sort in order.
pub struct Variables<'s>(HashMap<Sort, Vec<&'s Binder>>);

impl<'s> Variables<'s> {
    pub fn of(script: &'s Script) -> Self {
        let mut by_sort = HashMap::<_, Vec<_>>::default();
        for binder in &script.analysis().binders {
            let is_constant =
                binder.parameters.is_empty() && !binder.is_sort && binder.sort != Sort::UNKNOWN;
            if is_constant && matches!(binder.kind, Kind::Declared | Kind::Constructor) {
                by_sort.entry(binder.sort).or_default().push(binder);
            }
        }
        Self(by_sort)
    }

    /// The names of a few that are in scope at `node`.
    pub fn visible_at(&self, node: NodeId, sort: Sort) -> impl Iterator<Item = NodeId> {
        let all = self.0.get(&sort).map_or(&[][..], Vec::as_slice);
        let earlier = &all[..all.partition_point(|binder| binder.name < node)];
        let (first, rest) = earlier.split_at(earlier.len().min(MOST_SEARCHED));
        let searched = first.iter().chain(rest.iter().rev().take(MOST_SEARCHED));
        let visible = searched.filter(move |binder| binder.dropped_at.is_none_or(|end| end > node));
        visible.map(|binder| binder.name).take(MOST_VARIABLES)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    /// The other side of an equation with the variable. The equation itself then holds.
    EqualTerm(NodeId),
    Constant(usize),
    /// The name of a variable that is declared earlier, with its rank.
    Variable(usize, NodeId),
    /// For a declared sort.
    Bool,
}

pub fn eliminate_variables() -> AnyGenerator<Script> {
    let description =
        "Replace all uses of a variable by a term that equals it, a constant or another variable";
    FnGenerator {
        about: About::new("eliminate-variables", Stage::Fine, description),
        message: ("Eliminated", "variable"),
        edits,
        apply: |script, edits| {
            let mut needed = HashSet::default();
            script.edit_and_prune(|patch| {
                for &(value, binder) in edits {
                    eliminate(
                        script,
                        patch,
                        &script.analysis().binders[binder],
                        value,
                        &mut needed,
                    );
                }
            })
        },
        key: |script, &(value, binder)| {
            let choice = match value {
                Value::EqualTerm(node) | Value::Variable(_, node) => node_key(script, &node),
                Value::Constant(rank) => Key::of(rank),
                Value::Bool => Key::of(()),
            };
            Key::of((node_key(script, &script.analysis().binders[binder].name), choice))
        },
    }
    .into_any()
}

fn edits(script: &Script) -> Vec<(Value, usize)> {
    let (analysis, variables) = (script.analysis(), Variables::of(script));
    let mut edits = Vec::new();
    for (position, binder) in analysis.binders.iter().enumerate() {
        if !matches!(binder.kind, Kind::Declared | Kind::Quantified) || binder.uses.is_empty() {
            continue;
        }
        if binder.is_sort {
            let arity =
                script.tree().children(binder.owner).nth(2).and_then(|it| script.tree().number(it));
            edits.extend((arity.unwrap_or(0) == 0).then_some((Value::Bool, position)));
        } else if binder.parameters.is_empty() {
            let ranks =
                (0..MOST_CONSTANTS).filter(|&rank| constant(analysis, binder.sort, rank).is_some());
            let others = variables.visible_at(binder.name, binder.sort).enumerate();
            let values = (equal_term(script, binder).map(Value::EqualTerm).into_iter())
                .chain(ranks.map(Value::Constant))
                .chain(others.map(|(rank, name)| Value::Variable(rank, name)));
            edits.extend(values.map(|value| (value, position)));
        }
    }
    edits.sort_unstable();
    edits
}

/// The other side of the first equation that has the variable on one side only.
fn equal_term(script: &Script, variable: &Binder) -> Option<NodeId> {
    let tree = script.tree();
    variable.uses.iter().find_map(|&atom| {
        let [equals, left, right] = tree.exactly(tree.parent(atom))?;
        let other = tree.subtree(if left == atom { right } else { left });
        let inner_use = variable.uses.get(variable.uses.partition_point(|&it| it < other.start));
        let is_equation = tree.text(equals) == b"=" && script.analysis().roles[atom] == Role::Term;
        (is_equation && inner_use.is_none_or(|it| !other.contains(it))).then_some(other.start)
    })
}

/// `needed` holds the names that earlier edits have put in, which must therefore stay declared.
fn eliminate(
    script: &Script,
    patch: &mut Patch,
    variable: &Binder,
    value: Value,
    needed: &mut HashSet<NodeId>,
) {
    let (tree, analysis) = (script.tree(), script.analysis());
    if patch.has(variable.owner) || needed.contains(&variable.name) {
        return;
    }
    let text = match value {
        Value::EqualTerm(term) => {
            let equation = tree.parent(term);
            if patch.has(equation) {
                return;
            }
            patch.write(equation, "true");
            let command = tree.parent(equation);
            if tree.parent(command) == ROOT && tree.head(command) == b"assert" {
                patch.remove(command);
            }
            variable.uses.iter().for_each(|&atom| patch.replace(atom, term));
            return remove_declaration(patch, variable.owner);
        }
        Value::Constant(rank) => constant(analysis, variable.sort, rank).unwrap_or_default(),
        Value::Variable(_, name) if patch.has(tree.parent(name)) => return,
        Value::Variable(_, name) => {
            needed.insert(name);
            tree.text(name).to_vec()
        }
        Value::Bool => b"Bool".to_vec(),
    };
    variable.uses.iter().for_each(|&atom| patch.write(atom, &text[..]));
    remove_declaration(patch, variable.owner);
}

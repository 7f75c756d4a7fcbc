//! `remove-parameters`: a parameter goes from every declaration of a function or template, with
//! its uses and with its argument in every call.

use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::Arc;

use foldhash::HashMap;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::names::is_declaring;
use crate::source::rewrite::{DanglingUses, Rewrite};
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId, Tree};
use crate::text::Span;
use crate::{About, Key, Stage};

/// How many nodes are looked at to find whose list one is.
const MOST_VISITS: usize = 64;
/// A longer argument is not copied to the uses of its parameter.
const MOST_COPIED: usize = 64;

pub struct RemoveParameters;

/// Parameters and arguments that go together.
#[derive(Clone)]
pub struct Column {
    nodes: Arc<[NodeId]>,
    /// The argument that all calls agree on, which takes the place of the parameter's uses.
    value: Option<NodeId>,
}

impl TreeRule for RemoveParameters {
    type Edit = Column;

    fn about(&self) -> About {
        About::new("remove-parameters", Stage::Fine, "Remove parameters with their arguments")
    }

    fn edits(&self, source: &Source) -> Vec<Column> {
        let mut groups: Vec<Vec<Node>> = Vec::new();
        let mut by_owner = HashMap::default();
        for list in source.tree().nodes().filter(|&node| is_list(node)) {
            let group = owner(list).map_or(groups.len(), |name| {
                *by_owner.entry((name.text(), is_generic(list))).or_insert(groups.len())
            });
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(list);
        }
        groups.retain(|lists| lists.iter().any(|list| list.is(Role::Parameters)));
        let all = groups.iter().rev().flat_map(|lists| columns(lists).into_iter().rev());
        let plain: Vec<_> = all.map(|nodes| Column { nodes: nodes.into(), value: None }).collect();
        let filled = plain.iter().filter_map(|Column { nodes, .. }| {
            let value = common_argument(source.tree(), nodes)?;
            Some(Column { nodes: nodes.clone(), value: Some(value.id) })
        });
        filled.chain(plain.iter().cloned()).collect()
    }

    fn apply(&self, columns: &[Column], rewrite: &mut Rewrite) {
        let tree = rewrite.tree;
        rewrite.dangling_uses = DanglingUses::Remove;
        let (mut gone, mut values) = (BTreeSet::new(), HashMap::default());
        for Column { nodes, value } in columns {
            for &id in nodes.iter().filter(|&&id| gone.insert(id)) {
                values.extend(declared_name(tree.node(id)).map(|name| name.id).zip(*value));
            }
        }
        for symbol in rewrite.source.symbols() {
            if let Some(&value) = symbol.declarations.first().and_then(|name| values.get(name)) {
                for &used in &symbol.uses {
                    rewrite.replace(tree.node(used).span(), tree.node(value).text());
                }
            }
        }
        for item in gone.iter().map(|&id| tree.node(id)) {
            let is_emptied = |list: &Node| list.operands().all(|it| gone.contains(&it.id));
            // Empty angle brackets mean something else, or nothing.
            match item.parent().filter(|&list| is_generic(list)).filter(is_emptied) {
                Some(list) => {
                    let first = list.previous().filter(|it| it.is_token(&["template", "::"]));
                    rewrite.replace(
                        Span { start: first.unwrap_or(list).span().start, ..list.span() },
                        "",
                    );
                }
                None => rewrite.remove(item.id),
            }
        }
    }

    fn key(&self, source: &Source, column: &Column) -> Key {
        Key::of((identity(source, source.tree().node(column.nodes[0])), column.value.is_some()))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "parameter")
    }
}

fn is_generic(list: Node) -> bool {
    list.text().starts_with(b"<")
}

fn declared_name(parameter: Node) -> Option<Node> {
    let name = parameter.subtree().take(MOST_VISITS).find(|&node| is_declaring(node));
    name.filter(|_| parameter.parent_is(Role::Parameters))
}

/// The argument of all calls in a column, if it is more than what a use would be replaced by anyway.
fn common_argument<'t>(tree: &'t Tree, column: &[NodeId]) -> Option<Node<'t>> {
    let mut arguments =
        column.iter().map(|&id| tree.node(id)).filter(|it| it.parent_is(Role::Arguments));
    let first = arguments.next()?;
    let is_default =
        first.language().smallest.iter().take(2).any(|(_, text)| text.as_bytes() == first.text());
    (!is_default
        && first.text().len() <= MOST_COPIED
        && arguments.all(|it| it.text() == first.text()))
    .then_some(first)
}

fn is_list(node: Node) -> bool {
    node.is(Role::Parameters) || node.is(Role::Arguments)
}

/// The name of what is declared or called with a list.
fn owner(list: Node) -> Option<Node> {
    let is_head = |node: &Node| node.is(Role::Named) && !is_list(*node) && !node.is(Role::Comment);
    let head = successors(list.previous(), |node| node.previous()).take(MOST_VISITS).find(is_head);
    let name = successors(head, |node| node.operands().take(MOST_VISITS).filter(is_head).last())
        .take(MOST_VISITS)
        .last();
    name.filter(|name| name.is(Role::Name)).or_else(|| {
        // The name follows the parameters of a template, and precedes a function that is a value.
        let element = list.ancestry().take(4).find(|node| node.is(Role::Element))?;
        let before = element.subtree().take_while(|node| node.id < list.id);
        let after = list.next().into_iter().flat_map(|next| next.subtree());
        let name = before.chain(after).take(MOST_VISITS).find(|&node| is_declaring(node));
        name.filter(|_| list.is(Role::Parameters))
    })
}

/// For each position, what the lists of one function have there.
fn columns(lists: &[Node]) -> Vec<Vec<NodeId>> {
    let mut columns: Vec<Vec<NodeId>> = Vec::new();
    let mut positions: HashMap<&[u8], usize> = HashMap::default();
    let (declared, called): (Vec<&Node>, _) = lists.iter().partition(|it| it.is(Role::Parameters));
    for list in declared.into_iter().chain(called) {
        // A method's receiver has no argument in the list.
        let is_receiver = |it: &Node| list.is(Role::Parameters) && it.text().ends_with(b"self");
        for (position, item) in list.operands().skip_while(is_receiver).enumerate() {
            if let Some(name) = declared_name(item) {
                positions.insert(name.text(), position);
            }
            let keyword = item.children().next().filter(|first| first.is(Role::Member));
            let position =
                keyword.and_then(|it| positions.get(it.text()).copied()).unwrap_or(position);
            columns.resize_with(columns.len().max(position + 1), Vec::new);
            columns[position].push(item.id);
        }
    }
    columns.retain(|column| !column.is_empty());
    columns
}

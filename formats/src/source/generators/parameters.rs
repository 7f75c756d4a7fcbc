//! `remove-parameters`: a parameter goes from every declaration of a function or template, with
//! its uses and with its argument in every call.

use std::iter::successors;
use std::sync::Arc;

use foldhash::HashMap;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::names::is_declaring;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

/// How many nodes are looked at to find whose list one is.
const MOST_VISITS: usize = 64;

pub struct RemoveParameters;

impl TreeRule for RemoveParameters {
    /// The parameters and arguments that go together.
    type Edit = Arc<[NodeId]>;

    fn about(&self) -> About {
        About::new("remove-parameters", Stage::Fine, "Remove parameters with their arguments")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let mut groups: Vec<Vec<Node>> = Vec::new();
        let mut by_owner = HashMap::default();
        for list in source.tree().nodes().filter(|&node| is_list(node)) {
            let is_template = list.text().starts_with(b"<");
            let group = owner(list).map_or(groups.len(), |name| {
                *by_owner.entry((name.text(), is_template)).or_insert(groups.len())
            });
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(list);
        }
        groups.retain(|lists| lists.iter().any(|list| list.is(Role::Parameters)));
        groups
            .iter()
            .rev()
            .flat_map(|lists| columns(lists).into_iter().rev())
            .map(Arc::from)
            .collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        rewrite.removes_uses = true;
        edits.iter().flat_map(|nodes| nodes.iter()).for_each(|&node| rewrite.remove(node));
    }

    fn key(&self, source: &Source, nodes: &Self::Edit) -> Key {
        Key::of(identity(source, source.tree().node(nodes[0])))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "parameter")
    }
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
            let name = item.subtree().take(MOST_VISITS).find(|&node| is_declaring(node));
            if let Some(name) = name.filter(|_| list.is(Role::Parameters)) {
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

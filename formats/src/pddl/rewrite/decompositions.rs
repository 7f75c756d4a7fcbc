//! Mends a hierarchical plan. A line goes with its method, with its subtask in the method above it,
//! and with its parent. Its number then goes from its parent's children.

use foldhash::{HashMap, HashSet};

use super::splice::Patches;
use crate::pddl::syntax::{Node, Part, Role};
use crate::pddl::task::Task;

/// `patches` already remove all else that goes.
pub(super) fn mend_decompositions(task: &Task, patches: &mut [Patches; 3]) {
    if !task.has_hierarchical_plan() {
        return;
    }
    let numbers = task.tree(Part::Plan).nodes().filter(|node| node.role() == Role::LineNumber);
    let lines: Lines = numbers.map(|number| (number.name(), number.section())).collect();
    let mut pending = lost_lines(task, &lines, patches);
    let (plan, mut gone) = (&mut patches[Part::Plan as usize], HashSet::default());
    while let Some(line) = pending.pop() {
        if gone.insert(line.index()) {
            plan.remove(line.span());
            pending.extend(children(line, &lines));
        }
    }
    for child in task.within(&[Role::Decomposition]).filter(|it| it.role() == Role::ChildNumber) {
        if lines.get(child.name()).is_some_and(|line| gone.contains(&line.index())) {
            plan.remove(child.span());
        }
    }
}

/// By their numbers.
type Lines<'t> = HashMap<&'t [u8], Node<'t>>;

/// The lines that have gone already, or whose method or subtask has.
fn lost_lines<'t>(task: &'t Task, lines: &Lines<'t>, patches: &mut [Patches; 3]) -> Vec<Node<'t>> {
    let survivors = patches.each_mut().map(Patches::survivors);
    let is_gone = |node: Node| !survivors[node.part() as usize](node.span().start);
    let named = task.sections(Role::Method).chain(task.sections(Role::Network));
    let networks: HashMap<_, _> = named.map(|it| (it.label().map(Node::name), it)).collect();

    let mut lost = Vec::from_iter(task.tree(Part::Plan).sections().filter(|&line| is_gone(line)));
    for line in task.sections(Role::Decomposition) {
        let Some(&network) = networks.get(&line.child(Role::MethodUse).map(Node::name)) else {
            continue;
        };
        if is_gone(network) {
            lost.push(line);
        }
        let mut unmatched = Vec::from_iter(children(line, lines));
        for subtask in network.subtasks().filter_map(Node::invocation) {
            if let Some(position) = unmatched.iter().position(|&it| carries_out(it, subtask)) {
                let child = unmatched.remove(position);
                lost.extend(is_gone(subtask).then_some(child));
            }
        }
    }
    lost
}

fn children<'t>(line: Node<'t>, lines: &Lines<'t>) -> impl Iterator<Item = Node<'t>> {
    let numbers = line.children().filter(|node| node.role() == Role::ChildNumber);
    numbers.filter_map(|number| lines.get(number.name()).copied())
}

/// Whether `line` has the name and the objects of `subtask`.
fn carries_out(line: Node, subtask: Node) -> bool {
    let symbols = line.invocation().into_iter().flat_map(Node::children);
    symbols
        .zip(subtask.children())
        .all(|(own, wanted)| wanted.role() == Role::VariableUse || own.name() == wanted.name())
}

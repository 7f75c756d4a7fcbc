//! `remove-requirements`. A requirement goes if the others allow all that it allows and is used.

use foldhash::HashSet;

use super::features::{Feature, allowed_by, used_features};
use super::prelude::*;
use crate::naming::named_removal;

pub struct RemoveRequirements;

impl Cut for RemoveRequirements {
    const NOUN: &'static str = "requirement";

    fn about(&self) -> About {
        let description = "Removes requirements that the task does not need";
        About::new("remove-requirements", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let (used, declared) = (used_features(task), declared(task));
        declared.clone().into_iter().filter(move |&node| is_spare(node, &declared, &used))
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let (used, mut declared) = (used_features(task), declared(task));
        // Two requirements may each be spare only as long as the other stays.
        let spare = nodes.filter(|&node| {
            let goes = is_spare(node, &declared, &used);
            declared.retain(|&other| !goes || other != node);
            goes
        });
        without(task, spare, Truth::Dynamic)
    }

    fn message(&self, nodes: &[Node], before: &Task, after: &Task) -> String {
        named_removal(Self::NOUN, &named(nodes), declared(before).len(), declared(after).len())
    }
}

fn declared(task: &Task) -> Vec<Node<'_>> {
    task.within(&[Role::Requirements]).filter(|node| node.role() == Role::Requirement).collect()
}

fn is_spare(requirement: Node, declared: &[Node], used: &HashSet<Feature>) -> bool {
    // The problem's requirements do not hold for the domain.
    let others = declared.iter().filter(|&&o| o != requirement && o.part() <= requirement.part());
    allowed_by(requirement).iter().filter(|&feature| used.contains(feature)).all(|feature| {
        *feature != Feature::Unknown && others.clone().any(|&o| allowed_by(o).contains(feature))
    })
}

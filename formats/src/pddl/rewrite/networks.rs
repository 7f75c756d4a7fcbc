//! Rewrites the subtasks and orderings of a method or of `:htn`.

use foldhash::{HashMap, HashSet};

use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role};

type Label<'t> = &'t [u8];

impl<'t> Rewriter<'_, 't> {
    pub(super) fn network(&mut self, section: Node<'t>) {
        let mut lost = HashSet::default();
        for (key, list) in section.fields() {
            let stays = |this: &mut Self, subtask: Node<'t>| {
                let stays = !this.is_removed(subtask) && this.subtask(subtask);
                lost.extend(subtask.child(Role::LabelName).filter(|_| !stays).map(Node::name));
                stays
            };
            if key.word().is_some_and(|key| key.lists_subtasks()) && !self.members(list, stays) {
                self.patches.replace(list.span(), b"()");
            }
        }
        let mut bridges = Bridges::new(section, lost);
        for (key, list) in section.fields() {
            let stays = |this: &mut Self, ordering: Node<'t>| {
                !this.is_removed(ordering) && this.ordering(ordering, &mut bridges)
            };
            if matches!(list.role(), Role::Ordering | Role::Orderings) && !self.members(list, stays)
            {
                self.remove_field(key, list);
            }
        }
    }

    /// Rewrites a conjunction or a single member. Returns false if that leaves nothing.
    fn members(
        &mut self,
        list: Node<'t>,
        mut stays: impl FnMut(&mut Self, Node<'t>) -> bool,
    ) -> bool {
        if !list.role().is_conjunction() {
            return stays(self, list);
        }
        if let Some(only) = self.change.hoisted_from(list) {
            self.unwrap(list, only);
        }
        self.retain(list.arguments(), stays)
    }

    fn subtask(&mut self, subtask: Node<'t>) -> bool {
        if let Some(unlabelled) = self.change.hoisted_from(subtask) {
            self.unwrap(subtask, unlabelled);
        }
        subtask.invocation().is_none_or(|invocation| self.application(invocation))
    }

    /// What came before a subtask that goes still comes before what came after it. So a total
    /// order stays total, which many planners insist on.
    fn ordering(&mut self, ordering: Node<'t>, bridges: &mut Bridges<'t>) -> bool {
        let Some([earlier, later]) = labels(ordering) else { return true };
        if bridges.lost.contains(earlier.name()) {
            return false;
        }
        if !bridges.lost.contains(later.name()) {
            return true;
        }
        let start = &ordering.text()[..later.span().start - ordering.span().start];
        let texts = bridges.across(earlier, later).map(|end| [start, end.text(), b")"].concat());
        let text = Vec::from_iter(texts).join(&b' ');
        let stays = !text.is_empty();
        if stays {
            self.patches.replace(ordering.span(), text);
        }
        stays
    }
}

fn labels(ordering: Node<'_>) -> Option<[Node<'_>; 2]> {
    let mut labels = ordering.children().filter(|node| node.role() == Role::LabelUse);
    Some([labels.next()?, labels.next()?])
}

/// Finds the orderings that have to take the place of those through lost subtasks.
struct Bridges<'t> {
    lost: HashSet<Label<'t>>,
    successors: HashMap<Label<'t>, Vec<Node<'t>>>,
    /// The pairs that are ordered already, or have been followed.
    known: HashSet<[Label<'t>; 2]>,
}

impl<'t> Bridges<'t> {
    fn new(section: Node<'t>, lost: HashSet<Label<'t>>) -> Self {
        let mut bridges = Self { lost, successors: HashMap::default(), known: HashSet::default() };
        for [earlier, later] in section.orderings().filter_map(labels) {
            bridges.successors.entry(earlier.name()).or_default().push(later);
            bridges.known.insert([earlier.name(), later.name()]);
        }
        bridges
    }

    /// The subtasks that stay and that follow `earlier` only by way of `lost`.
    fn across(
        &mut self,
        earlier: Node<'t>,
        lost: Node<'t>,
    ) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let (mut ends, mut pending) = (Vec::new(), vec![lost]);
        while let Some(next) = pending.pop() {
            for &later in self.successors.get(next.name()).into_iter().flatten() {
                if self.known.insert([earlier.name(), later.name()]) {
                    let is_lost = self.lost.contains(later.name());
                    if is_lost { &mut pending } else { &mut ends }.push(later);
                }
            }
        }
        ends.into_iter()
    }
}

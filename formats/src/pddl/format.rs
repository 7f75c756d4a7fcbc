//! What the command line knows of PDDL: its generators, its placeholders and its summaries.

use super::syntax::{Kind, Node, Part, Role};
use super::task::Task;
use super::{generators, plain};
use crate::{AnyGenerator, Bytes, Format, counted};

impl Format for Task {
    const NAME: &'static str = "pddl";
    const UNIT: &'static str = "symbol";
    const ROLES: &'static [&'static str] = &["domain", "problem", "plan"];

    fn generators() -> Vec<AnyGenerator<Self>> {
        generators::all().into_iter().map(|(generator, _)| generator).collect()
    }

    fn own_generators(&self) -> Vec<AnyGenerator<Self>> {
        let own = generators::all().into_iter().filter(|(_, applies)| applies(self));
        own.map(|(generator, _)| generator).collect()
    }

    fn to_plain(&self) -> Option<serde_json::Value> {
        Some(plain::of(self))
    }

    fn files_of_plain(&self, edited: serde_json::Value) -> Result<Vec<Bytes>, String> {
        plain::files(self, edited)
    }

    fn summary(&self) -> String {
        let count = |role| self.sections(role).count();
        let (is_hierarchical, has_problem) = (self.is_hierarchical(), self.has(Part::Problem));
        let parts = [
            (is_hierarchical, count(Role::CompoundTask), "task"),
            (is_hierarchical, count(Role::Method), "method"),
            (true, count(Role::Action), "action"),
            (true, self.predicates().count(), "predicate"),
            (has_problem, self.objects().count(), "object"),
            (has_problem, self.facts().count(), "initial fact"),
            (self.has(Part::Plan), count(Role::Step), "step"),
        ];
        let shown = parts.into_iter().filter(|&(is_shown, ..)| is_shown);
        Vec::from_iter(shown.map(|(_, count, noun)| counted(count, noun))).join(", ")
    }

    /// One each for an action or task, a method, an object, predicate, function and type, in either case.
    fn count_named(&self, name: &str) -> usize {
        let name = name.trim().to_ascii_lowercase();
        let actions = self.all_sections().filter_map(Node::label);
        let others = self.within(&[Role::Objects, Role::Predicates, Role::Functions, Role::Types]);
        let named = actions.chain(others).filter(|node| node.name() == name.as_bytes());
        let kinds = named.filter_map(|node| node.role().declares());
        let kinds = kinds.filter(|&kind| kind != Kind::Variable);
        kinds.fold(0, |all, kind| all | kind.bit()).count_ones() as usize
    }

    fn smallest(&self) -> Vec<Bytes> {
        if !self.has(Part::Problem) {
            return vec!["(define (domain d)\n  (:predicates (p)))\n".into()];
        }
        // Some planners refuse a domain without predicates or actions, and an empty goal.
        let domain = "(define (domain d)\n  (:predicates (p))\n  \
            (:action a :parameters () :precondition (and) :effect (p)))\n";
        let problem = "(define (problem t)\n  (:domain d)\n  (:init)\n  (:goal (p)))\n";
        self.files_with([domain, problem, "(a)\n"].map(Bytes::from))
    }
}

//! What the command line knows of PDDL: its generators, its placeholders and its summaries.

use super::syntax::{Kind, Node, Role};
use super::task::Task;
use super::{generators, plain};
use crate::{AnyGenerator, Bytes, Format, counted};

impl Format for Task {
    const NAME: &'static str = "pddl";
    const UNIT: &'static str = "symbol";
    const ROLES: &'static [&'static str] = &["domain", "problem"];

    fn generators() -> Vec<AnyGenerator<Self>> {
        generators::all()
    }

    fn to_plain(&self) -> Option<serde_json::Value> {
        Some(plain::of(self))
    }

    fn files_of_plain(&self, edited: serde_json::Value) -> Result<Vec<Bytes>, String> {
        plain::files(self, edited)
    }

    fn summary(&self) -> String {
        [
            counted(self.sections(Role::Action).count(), "action"),
            counted(self.predicates().count(), "predicate"),
            counted(self.objects().count(), "object"),
            counted(self.sections(Role::Init).flat_map(Node::arguments).count(), "initial fact"),
        ]
        .join(", ")
    }

    /// One each for an action, object, predicate, function and type, in either case.
    fn count_named(&self, name: &str) -> usize {
        let name = name.trim().to_ascii_lowercase();
        let actions = self.sections(Role::Action).filter_map(Node::label);
        let others = self.within(&[Role::Objects, Role::Predicates, Role::Functions, Role::Types]);
        let named = actions.chain(others).filter(|node| node.name() == name.as_bytes());
        let kinds = named.filter_map(|node| node.role().declares());
        let kinds = kinds.filter(|&kind| kind != Kind::Variable);
        kinds.fold(0, |all, kind| all | kind.bit()).count_ones() as usize
    }

    fn smallest(&self) -> Vec<Bytes> {
        // Some planners refuse a domain without predicates or actions, and an empty goal.
        let domain = "(define (domain d)\n  (:predicates (p))\n  \
            (:action a :parameters () :precondition (and) :effect (p)))\n";
        let problem = "(define (problem t)\n  (:domain d)\n  (:init)\n  (:goal (p)))\n";
        vec![domain.into(), problem.into()]
    }
}

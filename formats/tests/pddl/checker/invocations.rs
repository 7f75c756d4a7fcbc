//! The checks on HDDL's methods and on plans, which both invoke actions.

use std::collections::BTreeSet;

use super::{Checker, Expr};

impl Checker {
    /// The fields of a method or of `:htn`.
    pub(super) fn network(&mut self, fields: &[Expr]) {
        self.require(&[":hierarchy"]);
        let mut labels = BTreeSet::new();
        for field in fields.chunks(2) {
            match (field[0].text(), field.get(1)) {
                (":parameters", Some(variables)) => self.bind(variables.items()),
                (":task", Some(task)) => self.invocation(task),
                (":constraints", Some(condition)) => self.condition(condition, true),
                (":precondition", Some(condition)) => {
                    self.require(&[":method-preconditions"]);
                    self.condition(condition, true);
                }
                (":subtasks" | ":ordered-subtasks", Some(subtasks)) => {
                    for subtask in self.members(subtasks) {
                        match subtask.tail() {
                            [task @ Expr::List(_)] => {
                                self.check(
                                    labels.insert(subtask.head()),
                                    "repeated label",
                                    subtask,
                                );
                                self.invocation(task);
                            }
                            _ => self.invocation(subtask),
                        }
                    }
                }
                (":ordering", Some(orderings)) => {
                    for ordering in self.members(orderings) {
                        let known = ordering.tail().iter().filter(|it| labels.contains(it.text()));
                        self.check(known.count() == 2, "undeclared label", ordering);
                    }
                }
                _ => self.check(false, "malformed field", field),
            }
        }
    }

    /// Each line is a comment or `[TIME:] (ACTION OBJECT...) [[DURATION]]`.
    pub(super) fn plan(&mut self, plan: &str) {
        self.scope.clear();
        for line in plan.lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
            let (step, duration) = line.split_once('[').unwrap_or((line, ""));
            let step = Expr::read(step.as_bytes());
            self.invocation(&step);
            let is_durative = self.actions.get(step.head()).is_some_and(|action| action.1);
            self.check(is_durative != duration.is_empty(), "step's duration", line);
        }
    }

    fn members<'e>(&mut self, list: &'e Expr) -> &'e [Expr] {
        self.check(list.items().len() != 1 || list.head() != "and", "empty conjunction", list);
        if matches!(list.head(), "" | "and") { list.tail() } else { std::slice::from_ref(list) }
    }

    fn invocation(&mut self, invocation: &Expr) {
        match self.actions.get(invocation.head()).cloned() {
            Some((parameters, _)) => self.arguments(invocation, &parameters),
            None => self.check(false, "undeclared action", invocation),
        }
    }
}

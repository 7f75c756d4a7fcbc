//! One plan that ignores deletes, as a guess at what a behaviour needs. It takes linear time.

use super::reach::Reached;
use super::{Fact, Marks, Operator, Task};

/// What first reaches each goal that can be reached, and in turn each condition of that.
#[derive(Default)]
pub(super) struct RelaxedPlan {
    pub operators: Marks,
    pub axioms: Marks,
}

impl RelaxedPlan {
    pub fn of(task: &Task) -> Self {
        let (reached, effects) = (Reached::new(task), task.operators.effects.len());
        let (mut plan, mut seen, mut open) = (Self::default(), Marks::default(), task.goal.clone());
        while let Some(fact) = open.pop() {
            let is_new = seen.insert(task.variables.id(fact));
            let Some(achiever) = reached.achiever(fact).filter(|_| is_new) else { continue };
            open.extend(reached.effect(achiever).conditions);
            if let Some(axiom) = achiever.checked_sub(effects) {
                plan.axioms.insert(axiom);
            } else if let operator = task.operators.effect_bounds.owner(achiever)
                && plan.operators.insert(operator)
            {
                open.extend(task.operator(operator).preconditions());
            }
        }
        plan
    }

    /// The other operators: those that stray from the facts of the plan and the initial state, and
    /// those that keep to them. A real plan may need the second kind, to go back.
    pub fn detours(&self, task: &Task) -> [Vec<usize>; 2] {
        let steps = self.operators.positions();
        let visited =
            steps.flat_map(|index| facts(task.operator(index))).chain(task.initial_facts());
        let visited: Marks = visited.map(|fact| task.variables.id(fact)).collect();
        let strays = |&index: &usize| {
            facts(task.operator(index)).any(|fact| !visited.contains(task.variables.id(fact)))
        };
        self.operators.others(task.operators.len()).partition(strays).into()
    }
}

fn facts(operator: Operator) -> impl Iterator<Item = Fact> {
    operator.preconditions().chain(operator.effects().map(|effect| effect.change.after))
}

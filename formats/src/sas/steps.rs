//! Relates the steps of a task's plan to its operators, and mends the plan when those change.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::plan::{Line, canonical};
use super::simulation::Simulation;
use super::task::Task;

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its position among the lines of the plan.
    pub line: usize,
    /// Of several operators with its name, the first that applies.
    pub operator: Option<usize>,
    /// Whether it applies, and so do all steps before it.
    pub applies: bool,
}

impl Task {
    /// The lines of the plan. A task without a plan has none.
    pub(super) fn plan_lines(&self) -> &[Line] {
        self.plan.as_ref().map_or(&[], |plan| plan.lines())
    }

    pub(super) fn step_count(&self) -> usize {
        self.plan_lines().iter().filter(|line| line.is_step()).count()
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        if self.plan.is_none() {
            return Vec::new();
        }
        let mut named: HashMap<_, Vec<_>> = HashMap::default();
        for (index, operator) in self.operators().enumerate() {
            named.entry(canonical(operator.name)).or_default().push(index);
        }
        let (mut walk, mut applies) = (Simulation::new(self), true);
        let steps = self.plan_lines().iter().enumerate().filter_map(|(line, text)| {
            let mut namesakes = named.get(&text.operator()?).into_iter().flatten().copied();
            let applied = namesakes.clone().find(|&index| walk.apply(&self.operator(index)));
            applies &= applied.is_some();
            Some(Step { line, operator: applied.or(namesakes.next()), applies })
        });
        steps.collect()
    }

    /// The task with what `rewrite` makes of each line of its plan and its position.
    pub(super) fn with_plan_lines(
        self,
        mut rewrite: impl FnMut(usize, &Line) -> Option<Line>,
    ) -> Self {
        let lines = self.plan_lines().iter().enumerate().filter_map(|(at, line)| rewrite(at, line));
        let plan = self.plan.is_some().then(|| Arc::new(lines.collect()));
        Self { plan, ..self }
    }

    /// The task without the steps whose operators `before` had and it lacks.
    pub(super) fn without_lost_steps(self, before: &Self) -> Self {
        if self.plan.is_none() || Arc::ptr_eq(&self.operators, &before.operators) {
            return self;
        }
        let names = |task: &Self| HashSet::from_iter(task.operators().map(|it| canonical(it.name)));
        let lost = &names(before) - &names(&self);
        let stays = |line: &Line| line.operator().is_none_or(|name| !lost.contains(&name));
        self.with_plan_lines(|_, line| stays(line).then(|| line.clone()))
    }
}

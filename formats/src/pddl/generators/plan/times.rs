//! `shift-steps`. An edit is a step before which nothing happens for a while. It and all later steps
//! move up by a whole number, so their decimals stay, and steps that are only numbered close ranks.

use foldhash::HashSet;

use crate::pddl::generators::prelude::*;
use crate::pddl::simulation::written_like;

pub struct ShiftSteps;

impl Cut for ShiftSteps {
    const NOUN: &'static str = "step";

    fn about(&self) -> About {
        About::new("shift-steps", Stage::Polish, "Closes idle times before the steps of the plan")
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        timeline(task).into_iter().filter(|timed| timed.idle > 0.0).map(|timed| timed.step)
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let chosen: HashSet<_> = nodes.map(Node::index).collect();
        let (mut change, mut shift) = (Change::new(task, Truth::Dynamic), 0.0);
        for Timed { step, start, idle } in timeline(task) {
            shift += if chosen.contains(&step.index()) { idle } else { 0.0 };
            if shift > 0.0 {
                // The colon is replaced too, since a patch would put a blank before it.
                let (time, end) = (step.child(Role::StartTime)?, step.invocation()?.span().start);
                let colon = &task.text(Part::Plan)[time.span().end..end];
                let text = [written_like(start - shift, time).as_bytes(), colon].concat();
                change.patches(Part::Plan).replace(time.span().start..end, text);
            }
        }
        if_smaller(task, change.apply())
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Closed the idle time before {}.", named(nodes))
    }
}

struct Timed<'t> {
    step: Node<'t>,
    start: f64,
    /// By how much it can move up, and still start after all earlier steps have ended.
    idle: f64,
}

/// The steps that have a time, in that order.
fn timeline(task: &Task) -> Vec<Timed<'_>> {
    /// More than the error of a sum of decimals.
    const NOISE: f64 = 1e-9;
    let timed = task.sections(Role::Step).filter_map(|step| {
        Some(Timed { step, start: step.child(Role::StartTime)?.number()?, idle: 0.0 })
    });
    let (mut steps, mut busy_until) = (Vec::from_iter(timed), -2.0 * NOISE);
    steps.sort_by(|a, b| a.start.total_cmp(&b.start));
    for Timed { step, start, idle } in &mut steps {
        *idle = (*start - busy_until - NOISE).floor();
        let duration = step.child(Role::StepDuration).and_then(Node::number);
        busy_until = busy_until.max(*start + duration.unwrap_or_default());
    }
    steps
}

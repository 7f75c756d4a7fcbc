//! A task with its plan: how edits mend the plan, and the edits of the plan itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use panga_formats::sas::Task;
use panga_formats::{Format, State};

use crate::edits;
use crate::model::{Model, Values};
use crate::notation::sas;
use crate::random::Random;

const TRIP: &str = "var x: a* b c; var y: a* b; goal: x=c y=b; \
    op go b: x:a>b; op go c: x:b>c; op flip: y:a>b; op back: x:b>a";

fn planned(task: &str, plan: &str) -> Arc<Task> {
    Arc::new(Task::read([task, plan].map(|file| file.to_owned().into()).into()).unwrap())
}

fn texts(task: &Task) -> [String; 2] {
    [0, 1].map(|file| String::from_utf8(task.write()[file].to_vec()).unwrap())
}

fn after(generator: &str, positions: &[usize], plan: &str) -> [String; 2] {
    texts(&edits(&planned(&sas(TRIP), plan), generator).apply(positions).unwrap())
}

/// The state after the plan, if all its steps apply.
fn run(task: &Task) -> Option<Values> {
    let model = Model::of(task);
    texts(task)[1].lines().try_fold(model.initial.clone(), |state, step| {
        let operator = model.operators.iter().find(|op| step == format!("({})", op.name));
        model.apply(operator.expect("each step has its operator"), &state)
    })
}

#[test]
fn steps_go_with_their_operator_and_the_other_lines_stay_as_they_are() {
    let plan = "\u{FEFF}(GO  B )\r\n(flip)\r\n(unknown)\r\n; cost = 3 (unit cost)";
    assert_eq!(texts(&planned(&sas(TRIP), plan))[1], plan);
    assert_eq!(after("remove-variables", &[0], plan)[1], plan.replace("(GO  B )\r\n", ""));
}

#[test]
fn steps_follow_merged_and_renamed_operators() {
    let plan = "(flip)\n(go b)\n(back)\n(go b)\n(go c)\n";
    assert_eq!(after("merge-operators", &[0], plan)[1], "(flip)\n(back)\n(go b then go c)\n");
    assert_eq!(after("rename", &[7, 9], plan)[1], "(op2)\n(op0)\n(back)\n(op0)\n(go c)\n");
}

#[test]
fn the_plan_is_cut_at_either_end_and_the_task_to_fit() {
    let plan = "(flip)\n(go b)\n(go c)\n";
    let task = |old, new| sas(&TRIP.replace(old, new));
    assert_eq!(after("cut-plan", &[0], plan), [task("x=c ", ""), "(flip)\n(go b)\n".into()]);
    assert_eq!(after("cut-plan", &[2], plan), [task("x=c y=b", "x=a"), String::new()]);
    assert_eq!(after("apply-steps", &[1], plan), [task("a* b", "a b*"), "(go c)\n".into()]);
    assert_eq!(after("remove-steps", &[1], plan), [sas(TRIP), "(flip)\n(go c)\n".into()]);
    assert_eq!(after("remove-unplanned", &[0], plan), [task("; op back: x:b>a", ""), plan.into()]);
}

#[test]
fn on_random_walks_every_step_keeps_its_operator_and_cuts_keep_the_plan_applicable() {
    let (generators, mut productive) = (Task::generators(), BTreeSet::new());
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let model = random.task();
        let (mut state, mut plan) = (model.initial.clone(), String::new());
        for _ in 0..3 * model.operators.len() {
            let operator = &model.operators[random.below(model.operators.len())];
            if let Some(next) = model.apply(operator, &state) {
                (state, plan) = (next, format!("{plan}({})\n", operator.name));
            }
        }
        let mut task = planned(&model.to_string(), &plan);
        for _ in 0..20 {
            let generator = &generators[random.below(generators.len())];
            let Some(successor) = random.successor(&task, generator) else { continue };
            let (name, [text, plan]) = (&*generator.about().name, texts(&successor));
            assert!(successor.measure() < task.measure(), "{name} on {task:?}");
            assert_eq!(planned(&text, &plan).measure(), successor.measure());
            let (model, end) = (Model::of(&successor), run(&successor));
            model.assert_valid();
            for step in plan.lines() {
                assert!(
                    model.operators.iter().any(|op| step == format!("({})", op.name)),
                    "{name}"
                );
            }
            match name {
                "apply-steps" | "remove-unplanned" | "rename" => assert_eq!(end, run(&task)),
                "cut-plan" => assert!(end.is_some() || run(&task).is_none()),
                _ => {}
            }
            productive.insert(name);
            task = Arc::new(successor);
        }
    }
    assert_eq!(productive.len(), generators.len());
}

//! Builds tasks for the tests, and applies generators to them.
//!
//! A small task is one string: the domain's sections, ` | `, and the problem's sections.

use std::sync::Arc;

use panga_formats::pddl::Task;
use panga_formats::{Bytes, EditList, Format, State};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

const DOMAIN_HEAD: &str = "(define (domain d)";
const PROBLEM_HEAD: &str = "(define (problem t) (:domain d)";

pub fn read(domain: impl AsRef<[u8]>, problem: impl AsRef<[u8]>) -> Arc<Task> {
    let files = [domain.as_ref(), problem.as_ref()].map(Bytes::copy_from_slice);
    Arc::new(Task::read(files.into()).unwrap())
}

/// One of the tasks in the folder `tasks`.
pub fn sample(name: &str) -> Arc<Task> {
    let folder = format!("{}/tests/pddl/tasks/{name}", env!("CARGO_MANIFEST_DIR"));
    let file = |name| std::fs::read(format!("{folder}/{name}")).ok().map(Bytes::from);
    let files = ["domain.pddl", "problem.pddl", "plan.txt"].into_iter().filter_map(file);
    Arc::new(Task::read(files.collect()).unwrap())
}

pub fn samples() -> [Arc<Task>; 9] {
    ["greenhouse", "bakery", "canal", "workshop", "crew", "dice", "cellar", "ferry", "kiln"]
        .map(sample)
}

pub fn small(task: &str) -> Arc<Task> {
    let (domain, problem) = task.split_once('|').unwrap_or((task, ""));
    let file = |head, sections: &str| format!("{})", format!("{head} {}", sections.trim()).trim());
    read(file(DOMAIN_HEAD, domain), file(PROBLEM_HEAD, problem))
}

pub fn with_plan(task: &Task, plan: &str) -> Arc<Task> {
    Arc::new(Task::read([task.write(), vec![plan.to_owned().into()]].concat()).unwrap())
}

pub fn plan_of(task: &Task) -> String {
    String::from_utf8_lossy(&task.write()[2]).into()
}

pub fn texts(task: &Task) -> [String; 2] {
    [0, 1].map(|file| String::from_utf8_lossy(&task.write()[file]).into())
}

/// The inverse of [`small`].
pub fn shown(task: &Task) -> String {
    let [domain, problem] = texts(task);
    let [domain, problem] = [(&domain, DOMAIN_HEAD), (&problem, PROBLEM_HEAD)]
        .map(|(text, head)| text.strip_prefix(head).unwrap().strip_suffix(')').unwrap().trim());
    if problem.is_empty() { domain.into() } else { format!("{domain} | {problem}").trim().into() }
}

pub fn edits(generator: &str, task: &Arc<Task>) -> Box<dyn EditList<Task>> {
    let generators = Task::generators();
    generators.iter().find(|known| known.about().name == generator).unwrap().list(task)
}

pub fn applied(generator: &str, task: &Arc<Task>, positions: &[usize]) -> Arc<Task> {
    let successor = edits(generator, task).apply(positions).unwrap();
    assert!(successor.measure() < task.measure(), "{successor:?} is no smaller");
    Arc::new(successor)
}

pub fn all_applied(generator: &str, task: &Arc<Task>) -> Arc<Task> {
    applied(generator, task, &Vec::from_iter(0..edits(generator, task).count()))
}

/// A small task after the edits at `positions`.
pub fn after(generator: &str, positions: &[usize], task: &str) -> String {
    shown(&applied(generator, &small(task), positions))
}

/// A small task after each single edit.
pub fn each(generator: &str, task: &str) -> Vec<String> {
    let count = edits(generator, &small(task)).count();
    (0..count).map(|position| after(generator, &[position], task)).collect()
}

/// Applies random sets of edits of random generators, and shows `visit` each step.
pub fn walk(start: &Arc<Task>, random: &mut ChaCha8Rng, mut visit: impl FnMut(&str, &Task, &Task)) {
    let generators = Task::generators();
    let mut task = start.clone();
    for _ in 0..70 {
        let generator = &generators[random.random_range(0..generators.len())];
        let edits = generator.list(&task);
        let share = [0.1, 0.2, 0.6][random.random_range(0..3)];
        let chosen: Vec<_> = (0..edits.count()).filter(|_| random.random_bool(share)).collect();
        if let Some(successor) = edits.apply(&chosen) {
            visit(&generator.about().name, &task, &successor);
            task = Arc::new(successor);
        }
    }
}

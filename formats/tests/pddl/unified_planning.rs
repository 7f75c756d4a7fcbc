//! unified-planning reads the successors of tasks that it reads, and validates their plans.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use panga_formats::pddl::Task;
use panga_formats::{Bytes, Format, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// What `judge_all.py` says of each task, if asked to `read` or to `validate`.
fn judged(question: &str, tasks: &[Vec<Bytes>]) -> Vec<String> {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/test-tools");
    let package = tools.join("unified-planning");
    assert!(package.exists(), "unified-planning is missing: run scripts/test");
    let folder = tempfile::tempdir().unwrap();
    for (number, files) in tasks.iter().enumerate() {
        for (file, content) in files.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{number}-{file}")), content).unwrap();
        }
    }
    let output = Command::new(tools.join("venv/bin/python"))
        .args(["-c", include_str!("judge_all.py"), &tasks.len().to_string(), question])
        .env("PYTHONPATH", package)
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

/// The files after each single edit of the generator, and after all of them.
fn successors(generator: &str, task: &Arc<Task>) -> Vec<Vec<Bytes>> {
    let edits = edits(generator, task);
    let all = Vec::from_iter(0..edits.count());
    let sets = all.chunks(1).chain([&all[..]].into_iter().filter(|all| all.len() > 1));
    sets.filter_map(|chosen| Some(edits.apply(chosen)?.write())).collect()
}

fn assert_reads_successors(name: &str) {
    let task = sample(name);
    let mut tasks = vec![task.write()];
    for generator in Task::generators() {
        let all = successors(&generator.about().name, &task);
        tasks.extend(all.iter().rev().step_by(all.len().div_ceil(4).max(1)).cloned());
    }
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..2 {
        walk(&task, &mut random, |_, _, successor| tasks.push(successor.write()));
    }
    // An empty `:predicates` is left for Fast Downward's sake.
    tasks.retain(|files| !String::from_utf8_lossy(&files[0]).contains("(:predicates)"));
    let read = judged("read", &tasks).iter().filter(|verdict| *verdict == "read").count();
    assert!(read > 60 && read * 10 > tasks.len() * 8, "{read} of {} were read", tasks.len());
}

#[test]
fn the_reader_accepts_the_successors_of_an_hddl_task() {
    assert_reads_successors("workshop");
}

#[test]
fn the_reader_accepts_the_successors_of_a_task_and_its_plan() {
    assert_reads_successors("ferry");
}

#[test]
fn a_valid_plan_stays_valid_when_it_is_cut_at_either_end_or_its_task_is_cut_to_fit() {
    let mut tasks = Vec::new();
    for task in ["ferry", "kiln"].map(sample) {
        for generator in ["remove-unplanned", "cut-plan", "apply-steps"] {
            let found = successors(generator, &task);
            assert!(!found.is_empty(), "{generator} on {task:?}");
            tasks.extend(found);
        }
    }
    tasks.extend(successors("remove-steps", &sample("ferry")).into_iter().take(1));
    let verdicts = judged("validate", &tasks);
    let (broken, others) = verdicts.split_last().unwrap();
    assert_eq!(broken, "invalid");
    for (verdict, files) in others.iter().zip(tasks) {
        assert_eq!(verdict, "valid", "{files:?}");
    }
}

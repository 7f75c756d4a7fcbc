//! Fast Downward 26.6, whose reader is strict, takes what the generators make.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use panga_formats::Format;

use crate::model::Model;
use crate::notation::sas;
use crate::random::Random;
use crate::{read, written};

const PLANNER: &str =
    "../target/test-tools/fd-26.6/up_fast_downward/downward/builds/release/bin/downward";
const SOLVED: i32 = 0;
const UNSOLVABLE: i32 = 11;
const REFUSED: i32 = 33;

fn plan(task: &str) -> Output {
    let planner = Path::new(env!("CARGO_MANIFEST_DIR")).join(PLANNER);
    assert!(planner.exists(), "Fast Downward is missing: run scripts/test");
    let folder = tempfile::tempdir().unwrap();
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(task.as_bytes()).unwrap();
    input.rewind().unwrap();
    let mut command = Command::new(planner);
    command.args(["--search", "astar(blind())"]).current_dir(&folder).stdin(input).output().unwrap()
}

#[test]
fn the_planner_reads_successors_of_every_generator_and_agrees_on_their_meaning() {
    let mut random = Random::new(0);
    for generator in read(&random.task().to_string()).own_generators() {
        let mut left = 6;
        while left > 0 {
            let task = read(&random.task().to_string());
            let Some(successor) = random.successor(&task, &generator) else { continue };
            let (name, text) = (&generator.about().name, written(&successor));
            let expected = Model::of(&successor).solve().map_or(UNSOLVABLE, |_| SOLVED);
            let output = plan(&text);
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(expected), "{name}: {errors}\n{text}");
            left -= 1;
        }
    }
}

#[test]
fn the_planner_refuses_an_operator_without_effects() {
    assert_eq!(plan(&sas("var x: a* b; goal: x=b; op idle: x=a")).status.code(), Some(REFUSED));
}

#[test]
fn the_planner_solves_the_smallest_task() {
    let task = read(&Random::new(0).task().to_string());
    let smallest = String::from_utf8(task.smallest().concat()).unwrap();
    assert_eq!(written(&read(&smallest)), smallest);
    assert_eq!(plan(&smallest).status.code(), Some(SOLVED));
}

//! Fast Downward's translator takes the successors of a task that it takes.

use std::path::Path;
use std::process::Command;

use panga_formats::pddl::Task;
use panga_formats::{Bytes, Format, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::*;

#[test]
fn the_translator_accepts_successors() {
    let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/test-tools/venv/bin/python");
    assert!(python.exists(), "the translator is missing: run scripts/test");

    let task = sample("greenhouse");
    let mut tasks = vec![task.write(), task.smallest()];
    for generator in Task::generators() {
        let edits = generator.list(&task);
        let all = Vec::from_iter(0..edits.count());
        let sets = all.chunks(1).chain([&all[..]]);
        tasks.extend(sets.filter_map(|chosen| Some(edits.apply(chosen)?.write())));
    }
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..10 {
        walk(&task, &mut random, |_, _, successor| tasks.push(successor.write()));
    }

    // `remove-empty` tries even a task with `=` without `:predicates`, for the sake of other programs.
    let has =
        |files: &[Bytes], text: &str| files[0].windows(text.len()).any(|it| it == text.as_bytes());
    tasks.retain(|files| has(files, ":predicates") || !has(files, "(= "));

    let folder = tempfile::tempdir().unwrap();
    for (number, files) in tasks.iter().enumerate() {
        for (role, content) in Task::ROLES.iter().zip(files) {
            std::fs::write(folder.path().join(format!("{number}-{role}.pddl")), content).unwrap();
        }
    }
    let output = Command::new(python)
        .args(["-c", include_str!("translate_all.py"), &tasks.len().to_string()])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(folder.path().join(format!("{}.sas", tasks.len() - 1)).exists());
}

//! What the library shares with the command: several commands, the final check, the output folder
//! and resuming.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, Mutex};
use std::{fs, thread};

use panga::formats::text::Text;
use panga::{
    Command, Condition, Ending, Environment, Error, Evaluator, Event, FolderError, Format, Operand,
    Options, Progress, Reduction, Relation, RunConfig, Source, State, Stream,
};
use tempfile::TempDir;

use crate::numbers::{Numbers, drop_one};

#[test]
fn a_command_is_compared_with_a_reference_and_followed_by_another() {
    let count = Condition::Gives("n".into(), Source::Output(Stream::Stdout, r"\d+".into()));
    let [own, other] = ["n", "reference.n"].map(|name| Operand::Value(name.into()));
    let command = Command::new(["grep", "-c", "."])
        .when(count)
        .when(Condition::Compares(own, Relation::Greater, other))
        .reference(Command::new(["grep", "-cv", "b"]))
        .then(Command::new(["grep", "-qx", "d"]));
    let text = Text::read(vec!["a\nb\nc\nd\n".into()]).unwrap();
    let text =
        panga::search(text, Text::generators(), command, Environment::local(), Options::new());
    assert_eq!(text.unwrap().write()[0].trim_ascii(), b"b\nd");
}

#[test]
fn a_verdict_that_does_not_repeat_is_never_the_result() {
    for options in [Options::new(), Options::new().repeat(2)] {
        // Each state without a 3 shows the behaviour the first time only.
        let seen = Mutex::new(Vec::new());
        let flaky = Evaluator::closure(|it: &Numbers| {
            let mut seen = seen.lock().unwrap();
            let is_first = !seen.contains(&it.0);
            seen.push(it.0.clone());
            it.has(&[3]) || is_first
        });
        let options = options.jobs(1).on_progress(|_| {});
        let result =
            panga::search(Numbers::below(5), [drop_one()], flaky, Environment::local(), options);
        assert!(result.unwrap().has(&[3]));
    }
}

#[test]
fn a_search_with_an_output_folder_is_resumed_from_it_and_repeats_no_evaluation() {
    let (folder, calls) = (TempDir::new().unwrap(), AtomicUsize::new(0));
    let search = |initial, name: &str, most| {
        let behaviour = Evaluator::closure(|it: &Numbers| {
            calls.fetch_add(1, Ordering::Relaxed);
            it.has(&[2, 7])
        });
        let mut evaluations = 0;
        let options = Options::new().jobs(1).output(folder.path().join(name)).max_evaluations(most);
        let options = options.on_progress(|it| {
            if let Progress::Ended(tally) = it {
                evaluations = tally.evaluations;
            }
        });
        let result = panga::search(initial, [drop_one()], behaviour, Environment::local(), options);
        result.map(|result| (result.0, evaluations))
    };
    let whole = search(Numbers::below(20), "whole", 0).unwrap();
    assert!(matches!(search(Numbers::below(20), "out", 10), Err(Error::Unfinished { .. })));
    let before = calls.load(Ordering::Relaxed);
    assert_eq!(search(Numbers::below(20), "out", 0).unwrap(), whole);
    assert!(calls.load(Ordering::Relaxed) - before < whole.1 as usize);
    assert_eq!(fs::read(folder.path().join("out/input-1")).unwrap(), [2, 7]);
    assert!(folder.path().join("out/report.html").exists());
    let other = search(Numbers::below(9), "out", 0);
    assert!(matches!(other, Err(Error::Folder(FolderError::OtherRun(_)))));
}

#[test]
fn two_reductions_run_side_by_side_in_one_process_each_in_its_own_folder() {
    let both_under_way = Barrier::new(2);
    let reduce = |needle: &str| {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("in.txt"), "a\nb\nc\n").unwrap();
        fs::write(folder.path().join("check.sh"), format!("grep -q {needle} \"$1\"")).unwrap();
        let mut config =
            RunConfig { directory: Some(folder.path().into()), ..RunConfig::default() };
        config.input.inputs = vec![folder.path().join("in.txt").into()];
        config.behaviour.command = vec!["sh".into(), "check.sh".into()];
        let outcome = Reduction::new(config).run(&mut |event: &Event| {
            if let Event::Started { .. } = event {
                both_under_way.wait();
            }
        });
        assert_eq!(outcome.unwrap().ending, Ending::Complete);
        assert_eq!(fs::read_to_string(folder.path().join("panga-out/in.txt")).unwrap(), needle);
    };
    thread::scope(|scope| {
        scope.spawn(|| reduce("a"));
        scope.spawn(|| reduce("c"));
    });
}

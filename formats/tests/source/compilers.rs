//! What the languages' own tools say of the candidates.

use std::fs;
use std::process::Command;

use panga_formats::Format;
use panga_formats::source::Source;

use crate::singles;

/// How many candidates of a sample are tried.
const TRIED: usize = 100;

/// How many of them a command names in its errors, if it gets them all as arguments.
fn rejected(language: &str, sample: &str, command: &[&str]) -> usize {
    let generators = Source::generators().into_iter().filter(|it| !it.about().is_fallback);
    let all = Vec::from_iter(generators.flat_map(|it| singles(language, &it.about().name, sample)));
    let folder = tempfile::tempdir().unwrap();
    let names = Vec::from_iter((0..TRIED).map(|number| format!("candidate{number}")));
    for (number, name) in names.iter().enumerate() {
        fs::write(folder.path().join(name), &all[number * all.len() / TRIED]).unwrap();
    }
    let mut tool = Command::new(command[0]);
    let output = tool.args(&command[1..]).args(&names).current_dir(&folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let rejected = names.iter().filter(|name| errors.contains(&format!("{name}:"))).count();
    println!("{errors}");
    assert_eq!(output.status.success(), rejected == 0);
    rejected
}

#[test]
fn gcc_rejects_under_a_tenth_of_the_candidates() {
    let command = ["gcc", "-std=gnu17", "-w", "-fsyntax-only", "-x", "c"];
    assert!(rejected("c", include_str!("samples/queue.c"), &command) < TRIED / 10);
}

#[test]
fn python_rejects_under_a_tenth_of_the_candidates() {
    let script = "import sys\nerrors = []\nfor name in sys.argv[1:]:\n \
        try: compile(open(name).read(), name, 'exec')\n \
        except SyntaxError as error: errors.append(f'{name}: {error}')\n\
        sys.exit('\\n'.join(errors) or 0)";
    let command = ["python3", "-W", "ignore", "-c", script];
    assert!(rejected("python", include_str!("samples/stock.py"), &command) < TRIED / 10);
}

//! Behaviours, evaluations and sizes in the user's words.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use panga_formats::input::Input;
use panga_proto::{
    Behaviour, Condition, Ending, Evaluation, Evaluator, Excerpt, Limits, Number, Operand,
    Resource, Source, Step, StepResult, Stream, Verdict, machetli,
};

use crate::command::shell_words;

/// How much of each output stream a diagnosis shows.
pub const SHOWN_OUTPUT: u32 = 4096;

/// Completes "the command ...".
pub fn behaviour(evaluator: &Evaluator) -> String {
    let all = |conditions: &[Condition]| {
        conditions.iter().map(|each| condition(each, &[])).collect::<Vec<_>>().join(" and ")
    };
    let of_step = |(index, step): (usize, &Step)| {
        let own = match &step.behaviour {
            Behaviour::MachetliCodes => {
                format!("exits with code {} (Machetli's codes)", machetli::PRESENT)
            }
            Behaviour::Conditions(conditions) => all(conditions),
        };
        if index == 0 { own } else { format!("; then command {} {own}", index + 1) }
    };
    evaluator.steps.iter().enumerate().map(of_step).collect()
}

/// With the `values` that were found, if any.
fn condition(condition: &Condition, values: &[(String, Number)]) -> String {
    match condition {
        Condition::ExitCode(code) => format!("exits with code {code}"),
        Condition::Signal(number) => format!("dies of {}", signal(*number)),
        Condition::Prints(own, pattern) => format!("prints /{pattern}/ on {}", stream(*own)),
        Condition::Hangs => "runs into its time limit".into(),
        Condition::Gives(name, source) => {
            let found = Operand::Value(name.clone()).among(values);
            let found = found.map_or(String::new(), |number| format!(" = {number}"));
            match source {
                Source::Output(own, pattern) => {
                    format!("gives {name}{found} by /{pattern}/ on {}", stream(*own))
                }
                Source::File(path, pattern) => {
                    format!("gives {name}{found} by /{pattern}/ in {}", path.display())
                }
                Source::ExitCode => format!("gives {name}{found}"),
            }
        }
        Condition::Compares(left, relation, right) => {
            let side = |operand: &Operand| match (operand, operand.among(values)) {
                (Operand::Constant(number), _) => number.to_string(),
                (Operand::Value(name), Some(number)) => format!("{name} ({number})"),
                (Operand::Value(name), None) => name.clone(),
            };
            format!("has {} {} {}", side(left), relation.symbol(), side(right))
        }
    }
}

fn stream(stream: Stream) -> &'static str {
    match stream {
        Stream::Stdout => "standard output",
        Stream::Stderr => "standard error",
    }
}

/// Such as "signal 11 (SIGSEGV)".
pub fn signal(number: i32) -> String {
    match signal_hook::low_level::signal_name(number) {
        Some(name) => format!("signal {number} ({name})"),
        None => format!("signal {number}"),
    }
}

/// The option that sets the limit on `resource`.
pub fn option_for(resource: Resource) -> &'static str {
    match resource {
        Resource::WallTime | Resource::UnloadedTime => "--timeout",
        Resource::CpuTime => "--cpu-time",
        Resource::Memory => "--memory",
        Resource::Processes => "--processes",
        Resource::Disk | Resource::Output => "--disk",
    }
}

fn limit(resource: Resource, limits: &Limits) -> String {
    let time = |limit: Option<_>| humantime::format_duration(limit.unwrap_or_default());
    match resource {
        Resource::WallTime => time(limits.wall_time).to_string(),
        Resource::UnloadedTime => time(limits.unloaded_time).to_string(),
        Resource::CpuTime => format!("{} of processor time", time(limits.cpu_time)),
        Resource::Memory => format!("{} of memory", ByteSize(limits.memory)),
        Resource::Processes => format!("{} processes", limits.processes),
        Resource::Disk => format!("{} of disk", ByteSize(limits.disk)),
        Resource::Output => format!("{} of output", ByteSize(limits.output)),
    }
}

/// How each command ended, which of its conditions held, and what it printed.
pub fn evaluation(evaluation: &Evaluation, evaluator: &Evaluator, limits: &Limits) -> String {
    let all = evaluator.steps.iter().map(|step| step.behaviour.conditions());
    let each = all.enumerate().map(|(index, conditions)| {
        let name = match evaluator.steps.len() == 1 {
            true => "The command".into(),
            false => format!("Command {}", index + 1),
        };
        match evaluation.steps.get(index) {
            Some(own) => format!("{name} {}", run(own, conditions, &evaluation.values, limits)),
            None => format!("{name} was not run."),
        }
    });
    each.collect::<Vec<_>>().join("\n")
}

fn run(
    run: &StepResult,
    conditions: &[Condition],
    values: &[(String, Number)],
    limits: &Limits,
) -> String {
    let ending = match run.ending {
        Ending::Exited(code) => format!("exited with code {code}"),
        Ending::Signalled(number) => format!("died of {}", signal(number)),
        Ending::Exceeded(resource) => {
            format!("was stopped at its limit of {}", limit(resource, limits))
        }
    };
    let usage = run.usage;
    let mut text = format!(
        "{ending} after {:.2} s, with {:.2} s of processor time and {} of memory.",
        usage.wall_time.as_secs_f64(),
        usage.cpu_time.as_secs_f64(),
        ByteSize(usage.memory),
    );
    for (each, &held) in conditions.iter().zip(&run.held) {
        let outcome = if held { "holds" } else { "fails" };
        let _ = write!(text, "\n  {outcome}: {}", condition(each, values));
    }
    for (name, stream) in [("output", &run.stdout), ("error", &run.stderr)] {
        let printed = excerpt(stream);
        if !printed.is_empty() {
            let _ = write!(text, "\nStandard {name}:");
            text.extend(printed.lines().flat_map(|line| ["\n  | ", line]));
        }
    }
    text
}

/// The start and the end of a stream as text.
pub fn excerpt(excerpt: &Excerpt) -> String {
    let gap = match excerpt.omitted {
        0 => String::new(),
        omitted => format!("\n[{} left out]\n", ByteSize(omitted)),
    };
    String::from_utf8_lossy(&[&excerpt.head, gap.as_bytes(), &excerpt.tail].concat()).into()
}

/// The names of an input's first files, for lists of runs.
pub fn input(input: &Input) -> String {
    const MOST_NAMES: usize = 3;
    let arguments = input.arguments();
    let name = |&file: &usize| input.files[file].name.display().to_string();
    let names = Vec::from_iter(arguments.iter().take(MOST_NAMES).map(name)).join(" ");
    match arguments.len().saturating_sub(MOST_NAMES) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

/// The words as a shell would need them typed.
pub fn command(words: &[OsString]) -> String {
    String::from_utf8_lossy(&shell_words(words)).into()
}

/// A shell command that runs the evaluator in a fresh folder `"$d"`, which `copying` fills.
pub fn repetition(evaluator: &Evaluator, copying: &str) -> String {
    let variables = evaluator.env.iter().map(|(name, value)| [&**name, value].join("=".as_ref()));
    let mut env: Vec<_> = variables.collect();
    if !env.is_empty() {
        env.insert(0, "env".into());
    }
    let up: PathBuf = evaluator.directory.iter().map(|_| "..").collect();
    let stdin =
        evaluator.stdin.map_or("/dev/null".into(), |file| up.join(&evaluator.files[file].name));
    let stdin = command(&[stdin.into()]);
    let each =
        evaluator.commands().map(|words| format!("{} < {stdin}", command(&[&env, words].concat())));
    let runs = match each.collect::<Vec<_>>().join("; ") {
        one if evaluator.steps.len() == 1 => one,
        several => format!("{{ {several}; }}"),
    };
    format!(
        "(d=$(mktemp -d) && {copying} && cd {} && {runs})",
        in_fresh_folder(&evaluator.directory)
    )
}

/// A path below the folder that [`repetition`] makes, as a word for the shell.
pub fn in_fresh_folder(path: &Path) -> String {
    match path.as_os_str().is_empty() {
        true => r#""$d""#.into(),
        false => format!(r#""$d"/{}"#, command(&[path.into()])),
    }
}

/// Such as "out of resources".
pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Present => "present",
        Verdict::Absent => "absent",
        Verdict::OutOfResources => "out of resources",
        Verdict::Failed => "failed",
    }
}

/// `text` with its control characters spelt out, but for line ends and tabs.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

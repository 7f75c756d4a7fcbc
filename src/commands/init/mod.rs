//! `panga init`: an interview that runs the command, proposes conditions from what it saw, and
//! writes `panga.toml`. Every run goes by the text of that file, as `panga check` later will.

mod draft;
mod prompt;
mod proposals;
mod shell;

use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use panga_engine::config::{FILE_NAME, RunConfig, SearchConfig, Size, Time, ValueError};
use panga_engine::{Checked, Event, describe, input};
use panga_formats::input::Input;
use panga_proto::{Ending, Excerpt, Number, Relation, Resource, StepResult};

use self::draft::{Draft, Table};
use self::prompt::{NONE, ask, confirm};
use self::proposals::{as_value, pick, pick_number};
use self::shell::{command, in_shell, words};
use super::print_notices;
use crate::config_file::ConfigFile;
use crate::display::print_commands;

const SHOWN_LINES: usize = 10;
/// The answer that leaves a limit to Panga.
const AUTO: &str = "auto";
/// Where the user sets no time limit, a trial run that lasts this long is taken for a hang.
const TRIAL_TIMEOUT: &str = "60s";

pub fn init() -> Result<()> {
    if Path::new(FILE_NAME).exists() && !confirm(&format!("Replace {FILE_NAME}?"), false)? {
        bail!("{FILE_NAME} stays as it is");
    }
    let mut interview = Interview { draft: Draft::default() };
    let input = interview.ask_for_input()?;
    interview.ask_for_limits()?;
    let run = interview.ask_for_command(&input)?;
    let needs_reference = interview.ask_what_goes_wrong(&run)?;
    if !needs_reference {
        interview.ask_for_control()?;
    }
    interview.propose_width();

    say!("\nTrying it all together.");
    let mut checked = interview.try_out(&interview.draft)?;
    show(&mut checked, 0);
    std::fs::write(FILE_NAME, interview.draft.to_string())
        .with_context(|| format!("cannot write {FILE_NAME}"))?;
    if checked.behaviour.is_err() {
        bail!(
            "{FILE_NAME} is written, but the input does not show that behaviour. \
             Edit the file, and try it with `panga check`."
        );
    }
    say!("\nThe behaviour is present. Wrote {FILE_NAME}. Now run: panga reduce");
    Ok(())
}

struct Interview {
    draft: Draft,
}

impl Interview {
    fn ask_for_input(&mut self) -> Result<Input> {
        ask("Input files", "", |answer| {
            let whole = Path::new(answer).exists().then(|| vec![answer.into()]);
            let paths = whole.map_or_else(|| words(answer), Ok)?;
            let mut config = RunConfig::default();
            config.input.inputs = paths.iter().map(Into::into).collect();
            let input = input::read(&config, &mut print_notices)?;
            self.draft.main.set("inputs", paths);
            Ok(input)
        })
    }

    fn ask_for_limits(&mut self) -> Result<()> {
        self.ask_for_limit("timeout", "How long may one run take, such as 30s?", Time::from_str)?;
        self.ask_for_limit("memory", "How much memory, such as 2G?", Size::from_str)
    }

    fn ask_for_limit<T>(
        &mut self,
        key: &'static str,
        question: &str,
        parse: fn(&str) -> Result<T, ValueError>,
    ) -> Result<()> {
        ask(question, AUTO, |answer| {
            if answer != AUTO {
                parse(answer)?;
                self.draft.main.set(key, answer);
            }
            Ok(())
        })
    }

    /// This is no question, so that piped answers fit the interview on every machine.
    fn propose_width(&mut self) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if let Some(width) = SearchConfig::default().suggested_width(cores) {
            say!("\nThis machine has {cores} cores, so the file sets width = {width} to use them.");
            self.draft.main.set("width", width);
        }
    }

    fn ask_for_command(&mut self, input: &Input) -> Result<StepResult> {
        say!("\nIn the command, {{}} stands for the input's files, which are otherwise appended.");
        if let Some(hint) = input.format().and_then(|format| format.command_hint()) {
            say!("{hint}");
        }
        ask("Planner, or other command", "", |answer| {
            let mut draft = self.draft.clone();
            let (command, reads_stdin) = command(answer)?;
            draft.main.set("command", command);
            if reads_stdin {
                draft.main.set("stdin", true);
            }
            let run = self.run(&draft, SHOWN_LINES)?;
            self.draft = draft;
            Ok(run)
        })
    }

    /// Returns whether that took a reference.
    fn ask_what_goes_wrong(&mut self, run: &StepResult) -> Result<bool> {
        say!("");
        let ending = match run.ending {
            Ending::Exited(code) => format!("It exits with code {code}"),
            Ending::Signalled(number) => format!("It dies of {}", describe::signal(number)),
            Ending::Exceeded(_) => "It hangs".into(),
        };
        prompt::list([&ending, "It prints a certain message", "A number that it prints is wrong"]);
        let likeliest = if run.ending == Ending::Exited(0) { "2" } else { "1" };
        let choice = ask("What goes wrong?", likeliest, |answer| prompt::position(answer, 3))?;
        let messages = proposals::messages(run);
        let is_hang = matches!(run.ending, Ending::Exceeded(_));
        if choice == 0 || is_hang {
            set_ending(&mut self.draft.main, run.ending);
        }
        if is_hang {
            self.draft = self.draft.with_timeout(TRIAL_TIMEOUT);
        }
        if choice == 2 {
            return self.ask_for_number(run);
        }
        if choice == 1 || !is_hang && !messages.is_empty() {
            let is_wanted = choice == 1 || messages.first().is_some_and(proposals::is_alarming);
            let question = "Which message must stay? A number, a pattern, or none";
            if let Some((stream, pattern)) = pick(question, run, &messages, is_wanted, choice == 0)?
            {
                self.draft.main.set(stream, pattern);
            }
        }
        Ok(false)
    }

    fn ask_for_number(&mut self, run: &StepResult) -> Result<bool> {
        let runs = [run.clone(), self.run_again(&self.draft)?];
        let number = pick_number("Which number? One of these, or a pattern with a group", &runs)?;
        self.draft.main.set("value", as_value(&number));
        let question = "When is it wrong? Such as > 30, or != reference";
        let (relation, bound) = ask(question, "> reference", |answer| {
            let bound = answer.trim_start_matches(['<', '>', '=', '!']);
            let (symbol, bound) = (&answer[..answer.len() - bound.len()], bound.trim());
            let relation = Relation::ALL.into_iter().find(|it| it.symbol() == symbol);
            ensure!(
                bound == "reference" || Number::parse(bound).is_some(),
                "end with a number or `reference`"
            );
            Ok((relation.context("start with <, <=, ==, !=, >= or >")?, bound.to_owned()))
        })?;
        let needs_reference = bound == "reference";
        let suffix = if needs_reference { ".number" } else { "" };
        self.draft.main.set("compare", format!("number {} {bound}{suffix}", relation.symbol()));
        if needs_reference {
            let (mut reference, run) = ask("Reference command", "", |it| self.try_reference(it))?;
            if let Some(found) = proposals::number(&run, number.0, &number.1) {
                say!("Read by the same pattern, the reference gives {found}.");
            } else {
                let runs = [run, self.run_again(&self.draft.with_reference(&reference))?];
                let number = pick_number("Which of its numbers is the right one?", &runs)?;
                reference.set("value", as_value(&number));
            }
            self.draft.reference = Some(reference);
        }
        Ok(needs_reference)
    }

    /// A reference that has to go on ending as it does now.
    fn ask_for_control(&mut self) -> Result<()> {
        say!(
            "\nA reference, such as a planner that must still solve the task, keeps the result sound."
        );
        let found = ask("Reference command", NONE, |answer| {
            (answer != NONE).then(|| self.try_reference(answer)).transpose()
        })?;
        self.draft.reference = found.map(|(mut reference, run)| {
            set_ending(&mut reference, run.ending);
            reference
        });
        Ok(())
    }

    /// Runs it after the first command, whose files it may need, however that ends.
    fn try_reference(&self, answer: &str) -> Result<(Table, StepResult)> {
        let (mut command, reads_stdin) = command(answer)?;
        if reads_stdin && !self.draft.main.has("stdin") {
            command = in_shell(answer);
        }
        let mut reference = Table::default();
        reference.set("command", command);
        let run = self.run(&self.draft.with_reference(&reference), SHOWN_LINES)?;
        ensure!(!matches!(run.ending, Ending::Exceeded(_)), "a reference has to finish in time");
        Ok((reference, run))
    }

    fn run_again(&self, draft: &Draft) -> Result<StepResult> {
        say!("Running it again, to leave out the numbers that change from run to run.");
        self.run(draft, 0)
    }

    /// How the draft's last command runs. The last `lines` of its output are shown.
    fn run(&self, draft: &Draft, lines: usize) -> Result<StepResult> {
        let mut checked = self.try_out(draft)?;
        let run = checked.evaluation.steps.get(checked.evaluator.steps.len() - 1).cloned();
        show(&mut checked, lines);
        let run = run.context("the first command did not show the behaviour this time")?;
        match run.ending {
            Ending::Exceeded(resource) if resource != Resource::WallTime => {
                bail!("it ran out of resources. Start again with higher limits")
            }
            _ => Ok(run),
        }
    }

    fn try_out(&self, draft: &Draft) -> Result<Checked> {
        let text = draft.with_timeout(TRIAL_TIMEOUT).to_string();
        let file = ConfigFile::parse(FILE_NAME.as_ref(), &text)?;
        // No signal is handled, so Ctrl-C ends the interview in a run as it does at a question.
        let mut listener = |event: &Event| match event {
            Event::CommandsResolved(evaluator) => print_commands(evaluator),
            other => print_notices(other),
        };
        Ok(panga_engine::check(&file.config, &mut listener)?)
    }
}

/// Shows the runs, with the last so many lines of what the last one printed.
fn show(checked: &mut Checked, mut lines: usize) {
    for run in checked.evaluation.steps.iter_mut().rev() {
        for stream in [&mut run.stdout, &mut run.stderr] {
            let text = describe::excerpt(stream);
            let all: Vec<_> = text.lines().collect();
            let head = all[all.len().saturating_sub(lines)..].join("\n").into();
            *stream = Excerpt { head, ..Excerpt::default() };
        }
        lines = 0;
    }
    say!("{}", describe::evaluation(&checked.evaluation, &checked.evaluator, &checked.limits));
}

fn set_ending(table: &mut Table, ending: Ending) {
    match ending {
        Ending::Exited(code) => table.set("exit-code", code),
        Ending::Signalled(number) => match signal_hook::low_level::signal_name(number) {
            Some(name) => table.set("signal", name),
            None => table.set("signal", number),
        },
        Ending::Exceeded(_) => table.set("hang", true),
    }
}

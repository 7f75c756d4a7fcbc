//! The lines at the foot of a terminal that show a run as it goes.

use std::collections::VecDeque;
use std::time::Duration;

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use panga_engine::describe::printable;
use panga_engine::report::percent_gone;
use panga_formats::counted;

const COMMITS_SHOWN: usize = 5;
const FRAMES_A_SECOND: u8 = 10;

pub struct Status<'a> {
    pub size: u64,
    pub size_before: u64,
    pub unit: &'a str,
    pub doing: &'a str,
    pub seconds: f64,
    pub evaluations: u64,
    pub busy: usize,
    pub slots: usize,
}

pub struct Panel {
    lines: MultiProgress,
    commits: VecDeque<ProgressBar>,
    /// How much of the input has gone.
    size: ProgressBar,
    /// Counts the evaluations of this process, which gives their rate.
    work: ProgressBar,
    earlier_evaluations: Option<u64>,
}

impl Panel {
    pub fn on_terminal() -> Option<Self> {
        let target = ProgressDrawTarget::stdout_with_hz(FRAMES_A_SECOND);
        let lines = Some(MultiProgress::with_draw_target(target)).filter(|it| !it.is_hidden())?;
        let size = lines.add(line("{bar:20.green} {wide_msg}"));
        let work = lines.add(line("{wide_msg}"));
        Some(Self { lines, commits: VecDeque::new(), size, work, earlier_evaluations: None })
    }

    pub fn add_commit(&mut self, text: &str) {
        if self.commits.len() == COMMITS_SHOWN {
            self.commits.pop_front().inspect(|oldest| self.lines.remove(oldest));
        }
        let commit = self.lines.insert_before(&self.size, line("{wide_msg:.dim}"));
        commit.set_message(one_line(text));
        self.commits.push_back(commit);
    }

    pub fn show(&mut self, status: &Status) {
        let Status { size, size_before, unit, doing, seconds, evaluations, busy, slots } = *status;
        self.size.set_length(size_before.max(1));
        self.size.set_position(size_before.saturating_sub(size));
        self.size.set_message(format!(
            "{} of {size_before}, {:.1}% gone",
            style(counted(size as usize, unit)).bold(),
            percent_gone(size_before, size),
        ));
        self.work.set_position(evaluations - *self.earlier_evaluations.get_or_insert(evaluations));
        self.work.set_message(format!(
            "{} · {}, {:.1}/s · {busy} of {} busy · {}",
            humantime::format_duration(Duration::from_secs(seconds as u64)),
            counted(evaluations as usize, "evaluation"),
            self.work.per_sec(),
            counted(slots, "slot"),
            style(one_line(doing)).cyan(),
        ));
    }

    /// Shows a further bar below the others.
    pub fn add(&self, bar: ProgressBar) -> ProgressBar {
        self.lines.add(bar)
    }

    /// Takes the panel, if there is one, off the screen while `print` runs.
    pub fn above(panel: &Option<Self>, print: impl FnOnce()) {
        match panel {
            Some(panel) => panel.lines.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        let _ = self.lines.clear();
        self.lines.set_draw_target(ProgressDrawTarget::hidden());
    }
}

fn line(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::no_length().with_style(style)
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

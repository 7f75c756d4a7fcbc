//! Keeps a write that the sandbox denies from falsifying a verdict.
//!
//! A job that writes to a temporary folder starts again with a private one, which the slot's later
//! jobs get at once. A job that was denied a write elsewhere runs a second time, in which the write
//! succeeds and is thrown away. If that changes the verdict, the job is refused.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use panga_proto::{Evaluation, Evaluator, Refusal, Verdict};

use crate::{Outcome, refusal};

/// The write has to change the verdict in the same way this often, as a behaviour may be flaky.
const COMPARISONS: usize = 4;
const RECENT_EVALUATORS: usize = 32;

/// Which writes outside its own places succeed for a job, and are thrown away.
#[derive(Clone, Default)]
pub struct Discard {
    /// Those in the temporary folders that hold these paths.
    pub temporary: Vec<PathBuf>,
    pub everywhere: bool,
}

/// What one attempt at a job did outside its own places.
#[derive(Default)]
pub struct Findings {
    /// Where it wrote or tried to write without permission, outside the temporary folders.
    pub denied: Vec<PathBuf>,
    /// A path that it tried to write to in a temporary folder that was not private.
    pub temporary: Option<PathBuf>,
    /// A discarded file that it used in a way that the sandbox cannot imitate.
    pub unsupported: Option<PathBuf>,
    /// Whether it looked at a discarded file again.
    pub was_read_back: bool,
    pub discarded_bytes: u64,
}

impl Findings {
    pub fn ends_attempt(&self) -> bool {
        self.temporary.is_some() || self.unsupported.is_some()
    }
}

/// What a slot has learned about the writes of one evaluator.
#[derive(Default)]
pub struct Denials {
    temporary: Vec<PathBuf>,
    /// The [`pattern`]s of the paths where a denial has proved harmless.
    harmless: HashSet<String>,
}

/// The [`Denials`] of the evaluators that a slot has run last. On a pool, runs take turns.
#[derive(Default)]
pub struct History {
    recent: VecDeque<(Evaluator, Denials)>,
}

impl History {
    /// Makes `evaluator` the current one.
    pub fn select(&mut self, evaluator: &Evaluator) {
        let known = self.recent.iter().position(|(known, _)| known == evaluator);
        let known = known.and_then(|index| self.recent.remove(index));
        self.recent.push_front(known.unwrap_or_else(|| (evaluator.clone(), Denials::default())));
        self.recent.truncate(RECENT_EVALUATORS);
    }

    pub fn current(&mut self) -> &mut Denials {
        &mut self.recent.front_mut().expect("an evaluator is selected before its jobs").1
    }
}

impl Denials {
    /// The outcome of a job, which `attempt` runs once each time that it is called.
    pub fn settle(
        &mut self,
        mut attempt: impl FnMut(&Discard) -> io::Result<(Outcome, Findings)>,
    ) -> io::Result<Outcome> {
        let (mut denied, mut first_difference) = (Vec::new(), None);
        for _ in 0..COMPARISONS {
            let (evaluation, findings) = match self.evaluate(false, &mut attempt)? {
                Ok(evaluated) => evaluated,
                Err(outcome) => return Ok(outcome),
            };
            denied = findings.denied;
            denied.retain(|path| !self.harmless.contains(&pattern(path)));
            if denied.is_empty() {
                return Ok(Outcome::Evaluated(evaluation));
            }
            let (allowed, findings) = match self.evaluate(true, &mut attempt)? {
                Ok(evaluated) => evaluated,
                Err(outcome) => return Ok(outcome),
            };
            let shown = [&evaluation, &allowed].map(|it| it.verdict == Verdict::Present);
            // Agreeing on "absent" proves nothing about other candidates, since a command that
            // fails for want of the write says "absent" too.
            if shown == [true, true] && !findings.was_read_back {
                self.harmless.extend(denied.iter().map(|path| pattern(path)));
            }
            // The second run is the slower one, so it may pass a limit that the first did not.
            let differs = shown[0] != shown[1] && allowed.verdict != Verdict::OutOfResources;
            if !differs || *first_difference.get_or_insert(shown) != shown {
                return Ok(Outcome::Evaluated(evaluation));
            }
            // A command often gives up at its first denial, and the remedy has to cover them all.
            denied.extend(findings.denied);
        }
        Ok(Outcome::Refused(needs_writable(&denied)))
    }

    /// Runs the job to its end, with the private temporary folders that it turns out to need.
    fn evaluate(
        &mut self,
        everywhere: bool,
        attempt: &mut impl FnMut(&Discard) -> io::Result<(Outcome, Findings)>,
    ) -> io::Result<Result<(Evaluation, Findings), Outcome>> {
        loop {
            let discard = Discard { temporary: self.temporary.clone(), everywhere };
            let (outcome, mut findings) = attempt(&discard)?;
            match (findings.temporary.take(), findings.unsupported.take(), outcome) {
                (Some(path), ..) => self.temporary.push(path),
                (_, Some(path), _) => return Ok(Err(Outcome::Refused(needs_writable(&[path])))),
                (.., Outcome::Evaluated(evaluation)) => return Ok(Ok((evaluation, findings))),
                (.., other) => return Ok(Err(other)),
            }
        }
    }
}

/// A path less the digits in its last part, which are often a process's number or the time.
fn pattern(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(name.replace(char::is_numeric, "")).to_string_lossy().into_owned()
}

/// Whether a folder holds too much to suggest opening it, as a home folder or `/var/tmp` does.
fn is_broad(folder: &Path) -> bool {
    folder.components().count() <= if folder.starts_with("/root") { 2 } else { 3 }
}

fn needs_writable(denied: &[PathBuf]) -> Refusal {
    let mut folders: Vec<&Path> =
        denied.iter().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir())).collect();
    folders.sort();
    // A cache has many subfolders, which no user wants to be told about one by one.
    folders.dedup_by(|next, kept| {
        let common = kept.ancestors().find(|outer| next.starts_with(outer));
        let common = common.filter(|common| common == kept || !is_broad(common));
        common.map(|common| *kept = common).is_some()
    });
    let options = folders.iter().map(|folder| format!(" --writable {}", folder.display()));
    refusal!(
        "the command needs to write to {}, which the sandbox does not allow: \
         have it write to its own folder, which is $TMPDIR, or add{} \
         (and --jobs 1 if evaluations would overwrite each other's files there)",
        denied[0].display(),
        options.collect::<String>()
    )
}

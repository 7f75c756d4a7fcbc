//! `--keep-failed`: saves the folders of the first evaluations that fail or run out of resources.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use bytes::Bytes;
use panga_coordinator::{Environment, Event, Worker};
use panga_proto::names::PeerId;
use panga_proto::{Caps, Evaluation, Job, KeptFile, Sequence, Verdict};

use crate::describe;
use crate::output::write_new;

/// Each kind has its own room, so that a run of timeouts does not crowd out a real failure.
pub const KINDS: [(Verdict, &str); 2] =
    [(Verdict::Failed, "failed"), (Verdict::OutOfResources, "out-of-resources")];
const KEPT_OUTPUT: u32 = 64 << 10;
/// Candidates are held until their verdict comes. Beyond this, further ones are not.
const MOST_HELD_BYTES: usize = 256 << 20;

pub struct KeepingFailures<'a> {
    environment: Box<dyn Environment + 'a>,
    /// For each verdict, the folders that are still free, the first last.
    free: HashMap<Verdict, Vec<PathBuf>>,
    under_way: HashMap<Sequence, Job>,
    notice: Option<String>,
}

impl<'a> KeepingFailures<'a> {
    /// Keeps up to `most` of each kind in `output`, counting those of an earlier process.
    pub fn new(environment: Box<dyn Environment + 'a>, output: &Path, most: u16) -> Self {
        let free = KINDS.map(|(verdict, name)| {
            let folders = (1..=most).rev().map(|number| output.join(name).join(number.to_string()));
            (verdict, folders.filter(|folder| !folder.exists()).collect())
        });
        Self { environment, free: free.into(), under_way: HashMap::new(), notice: None }
    }

    fn has_room(&self) -> bool {
        let held = self.under_way.values().flat_map(|job| &job.files).map(Bytes::len);
        self.free.values().any(|free| !free.is_empty()) && held.sum::<usize>() < MOST_HELD_BYTES
    }

    fn keep(&mut self, job: &Job, evaluation: &Evaluation) {
        if let Some(folder) = self.free.get_mut(&evaluation.verdict).and_then(Vec::pop) {
            self.notice = Some(match save(&folder, job, evaluation) {
                Ok(()) => format!("Kept the folder of an evaluation as {}.", folder.display()),
                Err(error) => format!("Cannot write {}: {error}", folder.display()),
            });
        }
    }
}

impl Environment for KeepingFailures<'_> {
    fn window(&self) -> usize {
        self.environment.window()
    }

    fn caps(&self) -> Vec<Caps> {
        self.environment.caps()
    }

    fn start(&mut self, sequence: Sequence, mut job: Job) {
        if job.evaluator.keep_failed && self.has_room() {
            job.kept_output = job.kept_output.max(KEPT_OUTPUT);
            self.under_way.insert(sequence, job.clone());
        }
        self.environment.start(sequence, job);
    }

    fn workers(&self) -> Vec<Worker> {
        self.environment.workers()
    }

    fn start_on(&mut self, worker: PeerId, sequence: Sequence, job: Job) {
        self.environment.start_on(worker, sequence, job);
    }

    fn exclude(&mut self, worker: PeerId) {
        self.environment.exclude(worker);
    }

    fn cancel(&mut self, sequence: Sequence) {
        self.environment.cancel(sequence);
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        let notice = self.notice.take().map(Event::Notice);
        let event = notice.or_else(|| self.environment.next_event(patience))?;
        if let Some(job) = event.ended().and_then(|sequence| self.under_way.remove(&sequence))
            && let Event::Evaluated(.., evaluation) = &event
        {
            self.keep(&job, evaluation);
        }
        Some(event)
    }
}

/// The candidate and what the commands wrote go into `folder`, and how they ran beside it.
fn save(folder: &Path, job: &Job, evaluation: &Evaluation) -> io::Result<()> {
    let mut specs = job.evaluator.files.clone();
    let mut files = job.files.clone();
    let mut account = describe::evaluation(evaluation, &job.evaluator, &job.limits) + "\n";
    for KeptFile { name, content } in &evaluation.folder {
        // The names come from a worker.
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
        match content {
            Some(content) if stays_inside => {
                specs.push(name.into());
                files.push(content.clone());
            }
            _ => account += &format!("Too large to keep: {}\n", name.display()),
        }
    }
    write_new(folder, &specs, &files)?;
    fs::write(folder.with_extension("txt"), account)
}

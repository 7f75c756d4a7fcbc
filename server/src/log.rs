//! What a hosted run would have printed, kept for `panga follow`.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use panga_coordinator::{Journal, JournalError};
use serde::{Deserialize, Serialize};

/// A longer text is cut.
const MOST_TEXT_BYTES: usize = 128 << 10;
/// A reply has about this much of a log at most.
const PAGE_BYTES: u64 = 128 << 10;

/// A text of one or more lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// For standard output. `--quiet` leaves it out.
    Progress(String),
    /// For standard error.
    Warning(String),
}

/// A run's log, open for appending.
pub struct RunLog(RefCell<Journal<Line>>);

impl RunLog {
    pub(crate) fn open(path: &Path) -> Result<Self, JournalError> {
        Ok(Self(Journal::open(path)?.0.into()))
    }

    /// Adds a line. A full disk is left for the run to notice, when it saves its result.
    pub fn add(&self, mut line: Line) {
        let (Line::Progress(text) | Line::Warning(text)) = &mut line;
        text.truncate(text.floor_char_boundary(MOST_TEXT_BYTES));
        let _ = self.0.borrow_mut().append(&line);
    }
}

/// Some whole lines from the byte `from` on, and the byte after them.
pub(crate) fn read(path: &Path, from: u64) -> io::Result<(Vec<Line>, u64)> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((Vec::new(), from)),
        file => BufReader::new(file?),
    };
    file.seek(SeekFrom::Start(from))?;
    let (mut lines, mut next, mut text) = (Vec::new(), from, Vec::new());
    while next - from < PAGE_BYTES
        && file.read_until(b'\n', &mut text)? > 0
        && text.ends_with(b"\n")
    {
        next += text.len() as u64;
        lines.extend(serde_json::from_slice::<Line>(&text));
        text.clear();
    }
    Ok((lines, next))
}

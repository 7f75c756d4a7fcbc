//! An append-only file of records, one line of JSON each, that survives a kill at any moment.
//! Appending is one write and no sync: a power cut costs the latest records and nothing else.

use std::fs::File;
use std::io::{self, Read, Write};
use std::marker::PhantomData;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Raised when a record changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u32,
}

/// Why a journal cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another version of Panga wrote it.
    #[error("it has format version {0}, and this Panga reads version {FORMAT_VERSION}")]
    Version(u32),
}

/// A journal of records of type `R`, open for appending.
pub struct Journal<R> {
    file: File,
    record: PhantomData<R>,
}

impl<R: Serialize + DeserializeOwned> Journal<R> {
    /// Opens or creates the journal and returns its records. A torn last line is cut off, and any
    /// other damaged line is passed over.
    pub fn open(path: &Path) -> Result<(Self, Vec<R>), JournalError> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        let (whole, records) = Self::parse(&text)?;
        file.set_len(whole as u64)?;
        if whole == 0 {
            write_line(&mut file, &Header { format_version: FORMAT_VERSION })?;
        }
        Ok((Self { file, record: PhantomData }, records))
    }

    /// The records so far, of a journal that another process may be writing or has yet to create.
    pub fn read(path: &Path) -> Result<Vec<R>, JournalError> {
        match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            text => Ok(Self::parse(&text?)?.1),
        }
    }

    /// The length of the whole lines, and their records.
    fn parse(text: &[u8]) -> Result<(usize, Vec<R>), JournalError> {
        let whole = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let mut lines = text[..whole].split_inclusive(|&byte| byte == b'\n');
        if let Some(Ok(Header { format_version })) = lines.next().map(serde_json::from_slice)
            && format_version != FORMAT_VERSION
        {
            return Err(JournalError::Version(format_version));
        }
        Ok((whole, lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()))
    }

    /// Adds a record.
    pub fn append(&mut self, record: &R) -> io::Result<()> {
        write_line(&mut self.file, record)
    }
}

fn write_line(file: &mut File, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    file.write_all(&line)
}

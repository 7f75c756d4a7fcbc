//! The bytes of all files as one sequence, from which spans are cut.

use std::ops::Index;

use bstr::ByteSlice;

use super::Span;
use crate::{BYTE_ORDER_MARK, Bytes, Measure, ReadError, State};

/// Any number of files, whatever they hold. Offsets count through all of them.
#[derive(Clone, Debug)]
pub struct Text {
    bytes: Bytes,
    files: Vec<Span>,
    /// The stretches that no cut has broken, in order.
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    start: u32,
    /// Where it started in the text as it was read.
    origin: u32,
}

impl Text {
    /// The text of a format whose states are one file each.
    pub(crate) fn read_one(files: Vec<Bytes>) -> Result<Self, ReadError> {
        match files.len() {
            1 => Self::read(files),
            count => Err(ReadError::at(0, b"", 0, format!("expected one file, found {count}"))),
        }
    }

    /// The number of bytes in all files.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// All files, one after the other.
    pub fn joined(&self) -> &Bytes {
        &self.bytes
    }

    /// Where each file lies.
    pub fn files(&self) -> impl Iterator<Item = Span> {
        self.files.iter().copied()
    }

    /// Where each file lies, less its byte-order mark.
    pub fn bodies(&self) -> impl Iterator<Item = Span> {
        self.files().map(|file| match self[file].starts_with(BYTE_ORDER_MARK) {
            true => Span { start: file.start + BYTE_ORDER_MARK.len() as u32, ..file },
            false => file,
        })
    }

    /// The number of lines in all files. The last one of a file needs no line end.
    pub fn line_count(&self) -> usize {
        let lines = |body: &[u8]| {
            memchr::memchr_iter(b'\n', body).count()
                + usize::from(body.last_byte().is_some_and(|last| last != b'\n'))
        };
        self.bodies().map(|body| lines(&self[body])).sum()
    }

    /// The text without the bytes of `spans`, which may overlap and come in any order.
    pub fn without(&self, spans: impl IntoIterator<Item = Span>) -> Self {
        let cuts = sorted(spans);
        let mut cuts = cuts.iter().peekable();
        let mut successor = Successor::default();
        let mut files = Vec::with_capacity(self.files.len());
        let mut position = 0;
        for file in self.files() {
            let start = successor.bytes.len();
            while let Some(cut) = cuts.next_if(|cut| cut.start < file.end) {
                successor.keep(self, Span { start: position, end: cut.start });
                position = position.max(cut.end);
            }
            successor.keep(self, Span { start: position, end: file.end });
            position = position.max(file.end);
            files.push(Span::from(start..successor.bytes.len()));
        }
        successor.into_text(files)
    }

    /// The text with new bytes in the place of spans, which ascend and do not overlap or cross
    /// from one file into the next. An empty span between two files belongs to the first.
    pub fn replacing(&self, parts: impl IntoIterator<Item = (Span, Vec<u8>)>) -> Self {
        let mut parts = parts.into_iter().peekable();
        let mut successor = Successor::default();
        let mut files = Vec::with_capacity(self.files.len());
        for mut rest in self.files() {
            let start = successor.bytes.len();
            while let Some((span, new)) = parts.next_if(|(span, _)| span.end <= rest.end) {
                successor.keep(self, Span { end: span.start, ..rest });
                successor.bytes.extend(new);
                rest.start = span.end;
            }
            successor.keep(self, rest);
            files.push(Span::from(start..successor.bytes.len()));
        }
        successor.into_text(files)
    }

    /// Where the byte at `offset` stood when the text was read. No cut changes that.
    pub(crate) fn origin(&self, offset: u32) -> u32 {
        let earlier =
            &self.stretches[..self.stretches.partition_point(|stretch| stretch.start <= offset)];
        earlier.last().map_or(offset, |stretch| stretch.origin + (offset - stretch.start))
    }

    /// The rest of the file in which `offset` lies.
    pub(super) fn rest_of_file(&self, offset: u32) -> &[u8] {
        let file = self.files[self.files.partition_point(|file| file.end <= offset)];
        &self[Span { start: offset, ..file }]
    }
}

/// Sorts spans. Those that touch are joined on the way, since most sets are runs of neighbours.
fn sorted(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last) if span.start <= last.end && last.start <= span.end => {
                *last = Span { start: last.start.min(span.start), end: last.end.max(span.end) };
            }
            _ => joined.push(span),
        }
    }
    joined.sort_unstable();
    joined
}

#[derive(Default)]
struct Successor {
    bytes: Vec<u8>,
    stretches: Vec<Stretch>,
    /// How many stretches of the source lie wholly before what is kept next.
    passed: usize,
}

impl Successor {
    fn into_text(self, files: Vec<Span>) -> Text {
        Text { bytes: self.bytes.into_boxed_slice().into(), files, stretches: self.stretches }
    }

    fn keep(&mut self, source: &Text, span: Span) {
        if span.start >= span.end {
            return;
        }
        while source.stretches.get(self.passed + 1).is_some_and(|next| next.start <= span.start) {
            self.passed += 1;
        }
        let base = self.bytes.len() as u32;
        for stretch in
            source.stretches[self.passed..].iter().take_while(|stretch| stretch.start < span.end)
        {
            let from = stretch.start.max(span.start);
            let origin = stretch.origin + (from - stretch.start);
            self.stretches.push(Stretch { start: base + (from - span.start), origin });
        }
        self.bytes.extend_from_slice(&source[span]);
    }
}

impl Index<Span> for Text {
    type Output = [u8];

    fn index(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }
}

impl State for Text {
    fn read(mut contents: Vec<Bytes>) -> Result<Self, ReadError> {
        let mut files = Vec::with_capacity(contents.len());
        let mut size = 0;
        for (file, content) in contents.iter().enumerate() {
            Span::check_size(file, size + content.len())?;
            files.push(Span::from(size..size + content.len()));
            size += content.len();
        }
        let bytes = if contents.len() == 1 { contents.remove(0) } else { contents.concat().into() };
        Ok(Self { bytes, files, stretches: vec![Stretch { start: 0, origin: 0 }] })
    }

    fn write(&self) -> Vec<Bytes> {
        self.files().map(|file| self.bytes.slice(file.range())).collect()
    }

    fn measure(&self) -> Option<Measure> {
        Some(Measure::new(self.size() as u64, []))
    }
}

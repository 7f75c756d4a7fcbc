//! Reads what a command prints, feeds it to the conditions, and keeps its start and end.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter};
use std::mem::MaybeUninit;

use panga_proto::{Evaluator, Excerpt, Stream, codec};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;

use super::conditions::Conditions;

/// One output stream of a running command.
pub struct Capture {
    stream: Stream,
    /// This is `None` once the stream has ended.
    pub pipe: Option<PipeReader>,
    pub printed: u64,
    kept: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Capture {
    /// The capture, and the end of its pipe that the command gets.
    pub fn new(stream: Stream, kept: u32, evaluator: &Evaluator) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        fcntl_setfl(&reader, OFlags::NONBLOCK)?;
        // The excerpts of all streams share half of one message.
        let kept = (kept as usize).min(codec::MAX_MESSAGE_BYTES / 4 / evaluator.commands().count());
        let (head, tail) = Default::default();
        Ok((Self { stream, pipe: Some(reader), printed: 0, kept, head, tail }, writer))
    }

    /// The bytes printed on all of them.
    pub fn total(captures: &[Self]) -> u64 {
        captures.iter().map(|capture| capture.printed).sum()
    }

    /// Reads once without waiting, and tells whether there may be more.
    pub fn read(&mut self, conditions: &mut Conditions) -> bool {
        let Some(pipe) = &self.pipe else { return false };
        let mut buffer = [MaybeUninit::uninit(); 64 << 10];
        match rustix::io::read(pipe, &mut buffer) {
            Ok((bytes, _)) if !bytes.is_empty() => {
                conditions.feed(self.stream, bytes);
                self.keep(bytes);
                true
            }
            Err(Errno::AGAIN) => false,
            _ => {
                self.pipe = None;
                false
            }
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.printed += bytes.len() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min(self.kept / 2 - self.head.len()));
        self.head.extend(first);
        let room = self.kept.div_ceil(2);
        self.tail.extend(&rest[rest.len().saturating_sub(room)..]);
        self.tail.drain(..self.tail.len().saturating_sub(room));
    }

    /// The whole output is in the head unless something was left out.
    pub fn into_excerpt(self) -> Excerpt {
        let (mut head, mut tail) = (self.head, Vec::from(self.tail));
        let omitted = self.printed - (head.len() + tail.len()) as u64;
        if omitted == 0 {
            head.append(&mut tail);
        }
        Excerpt { head, omitted, tail }
    }
}

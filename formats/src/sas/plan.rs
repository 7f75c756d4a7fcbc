//! The plan beside a task: lines, of which those like `(board p1 plane)` are steps. A step knows
//! its operator by name, whatever the case and the blanks.

use std::ops::Range;

use bstr::ByteSlice;

use crate::{BYTE_ORDER_MARK, Bytes};

#[derive(Clone, Debug)]
pub(super) struct Plan {
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// With its line end.
    pub text: Bytes,
    /// Where the operator's name is, if the line is a step.
    name: Option<Range<usize>>,
}

impl Line {
    fn new(text: Bytes) -> Self {
        let code = text.split_str(";").next().unwrap_or_default();
        let name =
            code.find_byte(b'(').zip(code.rfind_byte(b')')).filter(|(open, close)| open < close);
        Self { name: name.map(|(open, close)| open + 1..close), text }
    }

    /// The operator's name in [canonical] form, if the line is a step.
    pub fn operator(&self) -> Option<Vec<u8>> {
        self.name.clone().map(|name| canonical(&self.text[name]))
    }

    pub fn is_step(&self) -> bool {
        self.name.is_some()
    }

    pub fn is_blank(&self) -> bool {
        self.text == BYTE_ORDER_MARK || self.text.trim_ascii().is_empty()
    }

    /// The step with another operator.
    pub fn renamed(&self, operator: &[u8]) -> Self {
        let Some(name) = &self.name else { return self.clone() };
        let parts = [&self.text[..name.start], operator.trim_ascii(), &self.text[name.end..]];
        Self::new(parts.concat().into())
    }
}

impl Plan {
    pub fn read(file: &Bytes) -> Self {
        let (mark, rest) = file.split_at(if file.starts_with(BYTE_ORDER_MARK) { 3 } else { 0 });
        let lines = [mark].into_iter().chain(rest.lines_with_terminator());
        lines.map(|line| Line::new(file.slice_ref(line))).collect()
    }

    pub fn write(&self) -> Bytes {
        self.lines.iter().flat_map(|line| line.text.iter().copied()).collect()
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines
    }
}

impl FromIterator<Line> for Plan {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        Self { lines: lines.into_iter().collect() }
    }
}

/// A name in lower case and with single blanks.
pub(super) fn canonical(name: &[u8]) -> Vec<u8> {
    let words = name.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(&b' ').to_ascii_lowercase()
}

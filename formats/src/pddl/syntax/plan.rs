//! Reads a plan into a tree whose sections are its steps. Any bytes are a plan.
//!
//! A step is `(go inn mill)`, or `2.5: (go inn mill) [1.0]` with a time and a duration, or
//! `step 0: GO INN MILL` as FF prints it. A hierarchical plan has the lines of the HTN competitions:
//! `3 go inn mill`, `root 7` and `7 visit mill -> on-foot 3`. The rest of a line that has no step is
//! not understood.

use std::ops::Range;

use bytes::Bytes;

use super::head::Part;
use super::lexer::{Lexer, is_blank, is_line_end, is_number, is_symbolic};
use super::role::Role;
use super::tree::{Entry, Tree};
use super::words::Words;

const INVOCATION: [Role; 2] = [Role::ActionUse, Role::ObjectUse];

pub(super) fn parse(text: &Bytes) -> Tree {
    let mut builder = Builder { text, words: Words::new(), entries: Vec::new(), roles: Vec::new() };
    let mut start = Lexer::new(text).position();
    let lines = text[start..].split(|&byte| is_line_end(byte));
    let is_hierarchical = lines.clone().any(|line| line.trim_ascii() == b"==>");
    for line in lines {
        let code = line.split(|&byte| byte == b';').next().unwrap_or_default().trim_ascii_end();
        let scanner = Scanner { text: &text[..start + code.len()], position: start };
        if !is_hierarchical || builder.hierarchical_line(scanner).is_none() {
            builder.line(scanner);
        }
        start += line.len() + 1;
    }
    let Builder { words, entries, roles, .. } = builder;
    Tree::new(text.clone(), Part::Plan, words, entries, None).with_roles(roles)
}

struct Step {
    time: Option<Range<usize>>,
    invocation: Range<usize>,
    /// The action and its arguments.
    symbols: Vec<Range<usize>>,
    duration: Option<Range<usize>>,
}

/// Reads the line that ends where `text` does.
#[derive(Clone, Copy)]
struct Scanner<'t> {
    text: &'t [u8],
    position: usize,
}

impl Scanner<'_> {
    fn take(&mut self, fits: impl Fn(u8) -> bool) -> Option<Range<usize>> {
        let start = self.next_start();
        let length = self.text[start..].iter().take_while(|&&byte| fits(byte)).count();
        (length > 0).then(|| {
            self.position = start + length;
            start..self.position
        })
    }

    fn next_start(&self) -> usize {
        self.position + self.text[self.position..].iter().take_while(|&&it| is_blank(it)).count()
    }

    fn skip(&mut self, expected: &str) -> bool {
        let span = self.next_start()..self.next_start() + expected.len();
        let found = self.text.get(span.clone());
        let is_there = found.is_some_and(|found| found.eq_ignore_ascii_case(expected.as_bytes()));
        if is_there {
            self.position = span.end;
        }
        is_there
    }

    /// A number between `open` and `close`. Nothing is taken unless all three are there.
    fn number(&mut self, open: &str, close: &str) -> Option<Range<usize>> {
        let mut ahead = *self;
        let is_open = open.is_empty() || ahead.skip(open);
        let number = ahead.take(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte))?;
        (is_open && is_number(&self.text[number.clone()]) && ahead.skip(close)).then(|| {
            *self = ahead;
            number
        })
    }

    fn step(&mut self) -> Option<Step> {
        let time = self.number("step", ":").or_else(|| self.number("", ":"));
        let start = self.next_start();
        let is_list = self.skip("(");
        let symbol = || self.take(|byte| is_symbolic(byte) && byte != b'[');
        let symbols = Vec::from_iter(std::iter::from_fn(symbol));
        let is_closed = is_list && self.skip(")");
        let invocation = start..self.position;
        let duration = self.number("[", "]");
        if duration.is_some() {
            // LPG writes one `)` too many.
            self.skip(")");
        }
        let is_bare = !is_list && time.is_some() && self.next_start() == self.text.len();
        let first = self.text[symbols.first()?.start];
        let is_name = first.is_ascii_alphabetic() || first == b'_' || !first.is_ascii();
        (is_name && (is_closed || is_bare)).then_some(Step { time, invocation, symbols, duration })
    }
}

struct Builder<'t> {
    text: &'t [u8],
    words: Words,
    entries: Vec<Entry>,
    roles: Vec<Role>,
}

impl Builder<'_> {
    fn line(&mut self, mut scanner: Scanner) {
        while let start = scanner.next_start()
            && start < scanner.text.len()
        {
            let Some(step) = scanner.step() else {
                return self.list(start..scanner.text.len(), Role::Opaque, |builder| {
                    for token in Lexer::new(&scanner.text[start..]) {
                        builder.symbol(start + token.start..start + token.span().end, Role::Opaque);
                    }
                });
            };
            self.list(start..scanner.position, Role::Step, |builder| builder.step(step));
        }
    }

    fn step(&mut self, Step { time, invocation, symbols, duration }: Step) {
        time.into_iter().for_each(|time| self.symbol(time, Role::StartTime));
        self.list(invocation, Role::Invocation, |builder| builder.symbols(&symbols, INVOCATION));
        duration.into_iter().for_each(|duration| self.symbol(duration, Role::StepDuration));
    }

    /// Adds the line, if it has one of the forms of a hierarchical plan.
    fn hierarchical_line(&mut self, mut scanner: Scanner) -> Option<()> {
        let (text, line) = (scanner.text, scanner.next_start()..scanner.text.len());
        // Some planners put the task in parentheses.
        let symbols = Vec::from_iter(std::iter::from_fn(|| {
            while scanner.skip("(") || scanner.skip(")") {}
            scanner.take(is_symbolic)
        }));
        let (first, rest) = symbols.split_first()?;
        match &text[first.clone()] {
            b"==>" | b"<==" => self.list(line, Role::Syntax, |_| {}),
            word if word.eq_ignore_ascii_case(b"root") => {
                let roles = [Role::Syntax, Role::ChildNumber];
                self.list(line, Role::Decomposition, |builder| builder.symbols(&symbols, roles));
            }
            word if word.iter().all(u8::is_ascii_digit) => {
                let mut sides = rest.splitn(2, |symbol| text[symbol.clone()] == *b"->");
                let (task, method) = (sides.next()?, sides.next());
                let invocation = task.first()?.start..task.last()?.end;
                let role = if method.is_some() { Role::Decomposition } else { Role::Step };
                self.list(line, role, |builder| {
                    builder.symbol(first.clone(), Role::LineNumber);
                    builder.list(invocation, Role::Invocation, |it| it.symbols(task, INVOCATION));
                    builder
                        .symbols(method.unwrap_or_default(), [Role::MethodUse, Role::ChildNumber]);
                });
            }
            _ => return None,
        }
        Some(())
    }

    /// The first symbol has a role of its own.
    fn symbols(&mut self, spans: &[Range<usize>], [first, others]: [Role; 2]) {
        for (position, span) in spans.iter().enumerate() {
            self.symbol(span.clone(), if position == 0 { first } else { others });
        }
    }

    fn list(&mut self, span: Range<usize>, role: Role, fill: impl FnOnce(&mut Self)) {
        let list = self.entries.len();
        self.entries.push(Entry::open(span.start));
        self.roles.push(role);
        fill(self);
        let next = self.entries.len();
        self.entries[list].close(span.end, next);
    }

    fn symbol(&mut self, span: Range<usize>, role: Role) {
        self.entries.push(Entry::symbol(span.clone(), self.words.intern(&self.text[span])));
        self.roles.push(role);
    }
}

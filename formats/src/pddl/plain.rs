//! A task as plain JSON for plug-ins, and the way back: lists are arrays, and symbols are strings
//! in lower case.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::{Value, json};

use super::layout;
use super::rewrite::{Change, Truth};
use super::syntax::{Lexer, Node, Part, Role, TokenKind};
use super::task::Task;
use crate::plugin::Encoding;
use crate::{Bytes, State};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plain {
    domain: Value,
    /// Null for a domain alone.
    #[serde(default)]
    problem: Value,
}

pub(super) fn of(task: &Task) -> Value {
    json!({"domain": tree(task.text(Part::Domain)), "problem": tree(task.text(Part::Problem))})
}

pub(super) fn files(base: &Task, edited: Value) -> Result<Vec<Bytes>, String> {
    let Plain { domain, problem } =
        serde_json::from_value(edited).map_err(|error| format!("in the task: {error}"))?;
    if base.has(Part::Problem) == problem.is_null() {
        let fault = if problem.is_null() { "missing field" } else { "unknown field" };
        return Err(format!("in the task: {fault} `problem`"));
    }
    let files = base.files_with([
        file(base, Part::Domain, &domain)?,
        file(base, Part::Problem, &problem)?,
        Bytes::copy_from_slice(base.text(Part::Plan)),
    ]);
    let edited = base.has(Part::Plan).then(|| Task::read(files.clone()).ok()).flatten();
    Ok(edited.and_then(|edited| without_lost_steps(base, &edited)).map_or(files, |it| it.write()))
}

/// Plug-ins do not see the plan, so the steps of the actions and objects that they remove go here.
fn without_lost_steps(base: &Task, edited: &Task) -> Option<Task> {
    let declared = |task: &Task| -> HashSet<_> {
        let names = task.sections(Role::Action).filter_map(Node::label).chain(task.objects());
        names.map(|name| (name.role().kind(), name.name().to_vec())).collect()
    };
    let lost = &declared(base) - &declared(edited);
    let is_lost = |name: Node| lost.contains(&(name.role().kind(), name.name().to_vec()));
    let mut change = Change::new(edited, Truth::Dynamic);
    let steps = edited.sections(Role::Step).filter(|step| step.subtree().any(is_lost));
    steps.for_each(|step| change.remove(step));
    change.apply()
}

/// The first list of a text whose parentheses match.
fn tree(text: &[u8]) -> Value {
    let encoding = Encoding::of(text);
    let (mut around, mut list) = (Vec::new(), Vec::new());
    for token in Lexer::new(text) {
        match token.kind {
            TokenKind::Open => around.push(std::mem::take(&mut list)),
            TokenKind::Close => {
                let closed = std::mem::replace(&mut list, around.pop().unwrap_or_default());
                list.push(Value::Array(closed));
            }
            TokenKind::Symbol => list.push(encoding.decode(token.text).to_ascii_lowercase().into()),
            TokenKind::Comment => {}
        }
    }
    list.into_iter().find(Value::is_array).unwrap_or_default()
}

/// An unchanged file stays as it is. A changed one gets the tidy layout, and keeps the spelling of
/// its symbols and its line ends.
fn file(base: &Task, part: Part, edited: &Value) -> Result<Bytes, String> {
    let base = base.text(part);
    if tree(base) == *edited {
        return Ok(Bytes::copy_from_slice(base));
    }
    let mut spellings = HashMap::default();
    for token in Lexer::new(base).filter(|token| token.kind == TokenKind::Symbol) {
        spellings.entry(token.text.to_ascii_lowercase()).or_insert(token.text);
    }
    let mut writer = Writer { text: Vec::new(), encoding: Encoding::of(base), spellings };
    writer.write(edited)?;
    // The layout takes its line ends from the first one.
    writer.text.extend(if base.contains_str("\r\n") { "\r\n" } else { "\n" }.bytes());
    Ok(layout::tidy(&writer.text, part).into())
}

struct Writer<'a> {
    text: Vec<u8>,
    encoding: Encoding,
    spellings: HashMap<Vec<u8>, &'a [u8]>,
}

impl Writer<'_> {
    fn write(&mut self, value: &Value) -> Result<(), String> {
        match value {
            Value::Array(items) => {
                self.text.push(b'(');
                items.iter().try_for_each(|item| self.write(item))?;
                self.text.push(b')');
            }
            Value::String(symbol) => {
                let symbol = self.encoding.encode(symbol.clone())?;
                self.text.extend(self.spellings.get(&symbol).copied().unwrap_or(&symbol));
            }
            Value::Number(number) => self.text.extend(number.to_string().bytes()),
            other => return Err(format!("in the task: expected a list or a symbol, not {other}")),
        }
        self.text.push(b' ');
        Ok(())
    }
}

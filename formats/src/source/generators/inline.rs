//! Inlines a name that is defined once: a variable, a type's alias, a macro or a function.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::names::{Symbol, is_declaring};
use crate::source::rewrite::{DanglingUses, Patch, Rewrite};
use crate::source::role::Role;
use crate::source::tree::{Node, Tree};
use crate::text::Span;
use crate::{About, Key, Stage};

/// A definition that would be copied to more bytes than this is left until it has shrunk.
const MOST_COPIED: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inline {
    Shrinking,
    /// These pay off only when the copies can be reduced further than the definition could.
    Growing,
}

impl TreeRule for Inline {
    /// The position of a symbol.
    type Edit = usize;

    fn about(&self) -> About {
        match self {
            Self::Shrinking => About::new(
                "inline-names",
                Stage::Fine,
                "Inline variables, aliases, macros and functions where that saves bytes",
            ),
            Self::Growing => {
                About::new("expand-names", Stage::Detour, "Inline them where that adds bytes")
            }
        }
    }

    fn edits(&self, source: &Source) -> Vec<usize> {
        let tree = source.tree();
        let is_mine = |symbol: &Symbol| {
            patches(source, symbol).is_some_and(|patches| {
                let length =
                    |text: &[u8]| text.iter().filter(|it| !it.is_ascii_whitespace()).count();
                let added: usize = patches.iter().map(|(_, text)| length(text)).sum();
                let spans = patches
                    .iter()
                    .map(|(span, _)| *span)
                    .chain([tree.node(symbol.elements[0]).span()]);
                let removed: usize = spans.map(|span| length(&tree.bytes[span.range()])).sum();
                (added < removed) == (*self == Self::Shrinking)
            })
        };
        (0..source.symbols().len()).rev().filter(|&it| is_mine(&source.symbols()[it])).collect()
    }

    fn apply(&self, symbols: &[usize], rewrite: &mut Rewrite) {
        // What a definition declares inside itself, such as a member, lives on in its copies.
        rewrite.dangling_uses = DanglingUses::Keep;
        // The ends of what earlier edits have changed or copied, by their starts.
        let mut taken = BTreeMap::new();
        for symbol in symbols.iter().map(|&it| &rewrite.source.symbols()[it]) {
            let Some(patches) = patches(rewrite.source, symbol) else { continue };
            let definition = rewrite.tree.node(symbol.elements[0]);
            let spans = || patches.iter().map(|(span, _)| *span).chain([definition.span()]);
            let overlaps = |span: Span| {
                taken.range(..span.end).next_back().is_some_and(|(_, &end)| end > span.start)
            };
            if !spans().any(overlaps) {
                taken.extend(spans().map(|span| (span.start, span.end)));
                rewrite.remove(definition.id);
                patches.into_iter().for_each(|(span, text)| rewrite.replace(span, text));
            }
        }
    }

    fn key(&self, source: &Source, &symbol: &usize) -> Key {
        Key::of(identity(source, source.tree().node(source.symbols()[symbol].declarations[0])))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Inlined", "name")
    }
}

/// What takes the place of each use of a symbol, if it can be inlined.
fn patches(source: &Source, symbol: &Symbol) -> Option<Vec<Patch>> {
    let tree = source.tree();
    let (&[name], &[element]) = (&symbol.declarations[..], &symbol.elements[..]) else {
        return None;
    };
    let (name, element) = (tree.node(name), tree.node(element));
    let copied = element.span().range().len() * symbol.uses.len();
    if copied == 0 || copied > MOST_COPIED || symbol.uses.iter().any(|&it| element.contains(it)) {
        return None;
    }
    let definition = name
        .ancestry()
        .take_while(|it| it.id >= element.id)
        .find(|it| it.is(Role::Function) || it.child(Role::Value).is_some())?;
    let value = definition.child(Role::Value);
    let patch = |used: Node| match (name.next().filter(|it| it.is(Role::Parameters)), value) {
        (Some(parameters), _) => call(source, definition, parameters, used),
        (None, Some(value)) if value.id < name.id => Some((used.span(), alias(tree, value, name)?)),
        (None, Some(value)) if !is_assigned(used) => {
            Some((used.span(), operand(value, value.text(), used)))
        }
        _ => None,
    };
    symbol.uses.iter().map(|&used| patch(tree.node(used))).collect()
}

fn is_assigned(name: Node) -> bool {
    name.is(Role::Member) || name.is(Role::Place) && name.parent_is(Role::Operator)
}

/// The type of a `typedef`, whose name stands amid it, as in `char *name[2]`.
fn alias(tree: &Tree, value: Node, name: Node) -> Option<Vec<u8>> {
    let definition = value.parent()?;
    let declarator =
        name.ancestry().find(|it| it.parent().is_some_and(|up| up.id == definition.id))?;
    let parts = [
        Span { start: definition.operands().next()?.span().start, end: value.span().end },
        Span { end: name.span().start, ..declarator.span() },
        Span { start: name.span().end, ..declarator.span() },
    ];
    Some(parts.map(|part| tree.bytes.get(part.range()).unwrap_or_default()).concat())
}

/// The text of an expression in the place of another node, in parentheses where it needs them.
fn operand(expression: Node, text: &[u8], place: Node) -> Vec<u8> {
    let is_loose = expression.is(Role::Operator) || expression.is(Role::Function);
    let binds = place.is(Role::Place) || place.parent_is(Role::Operator);
    if is_loose && binds { [b"(", text, b")"].concat() } else { text.to_vec() }
}

/// Replaces a call by the body of its macro or function, with the arguments filled in.
fn call(source: &Source, definition: Node, parameters: Node, name: Node) -> Option<Patch> {
    let tree = source.tree();
    let (call, arguments) = (name.parent()?, name.next().filter(|it| it.is(Role::Arguments))?);
    let filled = |body: Node, span: Span| {
        let names = parameters.operands().map(|it| it.subtree().find(|&name| is_declaring(name)));
        let pairs: Vec<_> = names.zip(arguments.operands()).collect();
        let (mut text, mut at) = (Vec::new(), span.start);
        for used in body.subtree().filter(|it| it.is(Role::Name) && !it.is(Role::Member)) {
            let is_used = |name: &Option<Node>| name.is_some_and(|it| it.text() == used.text());
            if let Some(&(_, argument)) = pairs.iter().find(|(name, _)| is_used(name)) {
                text.extend(tree.bytes.get(at as usize..used.span().start as usize)?);
                text.extend(operand(argument, argument.text(), used));
                at = used.span().end;
            }
        }
        text.extend(tree.bytes.get(at as usize..span.end as usize)?);
        Some(text)
    };
    let body = definition.child(Role::Value).or(definition.child(Role::Block))?;
    if let Some(result) = result(body) {
        return Some((call.span(), operand(result, &filled(result, result.span())?, call)));
    }
    let (statement, contents) = (call.as_statement()?, body.contents()?);
    let mut text = filled(body, contents)?;
    if call.language().indentation_matters {
        let margin =
            |at| [b"\n", &tree.bytes[(at - source.column(at)) as usize..at as usize]].concat();
        text = text.replace(margin(contents.start), margin(statement.span().start));
    }
    Some((statement.span(), text))
}

/// The expression that a body consists of.
fn result(body: Node) -> Option<Node> {
    if !body.is(Role::Block) {
        return Some(body);
    }
    let only = body.only_operand()?;
    let slot = only.grammar().slot(only.grammar().expression_statement, 0)?;
    if only.is(Role::Return) {
        only.only_operand()
    } else {
        slot.accepts(only.kind()).then_some(only)
    }
}

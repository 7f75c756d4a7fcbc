//! `flatten-structs`: a struct or union with one member gives way to that member's type.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::names::Symbol;
use crate::source::rewrite::{DanglingUses, Patch, Rewrite};
use crate::source::role::Role;
use crate::source::tree::Node;
use crate::text::Span;
use crate::{About, Key, Stage};

pub struct FlattenStructs;

impl TreeRule for FlattenStructs {
    /// The position of the member's symbol.
    type Edit = usize;

    fn about(&self) -> About {
        About::new("flatten-structs", Stage::Blind, "Replace structs of one member by its type")
    }

    fn edits(&self, source: &Source) -> Vec<usize> {
        let is_edit = |&symbol: &usize| parts(source, &source.symbols()[symbol]).is_some();
        (0..source.symbols().len()).filter(is_edit).collect()
    }

    fn apply(&self, symbols: &[usize], rewrite: &mut Rewrite) {
        let source = rewrite.source;
        rewrite.dangling_uses = DanglingUses::Keep;
        for patches in symbols.iter().filter_map(|&it| patches(source, &source.symbols()[it])) {
            patches.into_iter().for_each(|(span, text)| rewrite.replace(span, text));
        }
    }

    fn key(&self, source: &Source, &symbol: &usize) -> Key {
        Key::of(identity(source, source.tree().node(source.symbols()[symbol].declarations[0])))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Flattened", "struct")
    }
}

/// If a symbol is the only member of a struct: its name, its declarator, and the struct.
fn parts<'s>(source: &'s Source, member: &Symbol) -> Option<[Node<'s>; 3]> {
    let &[name] = &member.declarations[..] else { return None };
    let name = Some(source.tree().node(name)).filter(|name| name.is(Role::Member))?;
    let declarator = name.ancestry().take_while(|it| it.is(Role::Binding)).last()?;
    let body = declarator.parent()?.parent()?;
    let record = body.parent().filter(|it| it.kind_name().ends_with("_specifier"))?;
    let is_method = name.next().is_some_and(|next| next.is(Role::Parameters));
    (!is_method && body.only_operand().is_some()).then_some([name, declarator, record])
}

fn patches(source: &Source, member: &Symbol) -> Option<Vec<Patch>> {
    let (tree, [name, declarator, record]) = (source.tree(), parts(source, member)?);
    let declared_as = |new: Node| {
        let before = Span { end: name.span().start, ..declarator.parent()?.span() };
        let after = Span { start: name.span().end, ..declarator.span() };
        Some([&tree.bytes[before.range()], new.text(), &tree.bytes[after.range()]].concat())
    };
    let mut patches = Vec::new();
    match record.next().filter(|next| next.is(Role::Binding)) {
        Some(outer) => {
            patches.push((Span { end: outer.span().end, ..record.span() }, declared_as(outer)?));
        }
        None => {
            let tag = record.child(Role::Tag)?;
            patches.push((record.span(), [b"typedef ", &*declared_as(tag)?].concat()));
            let own = source.symbols().iter().find(|it| it.declarations.contains(&tag.id))?;
            let uses = own.uses.iter().map(|&id| tree.node(id));
            for mention in uses.filter(|it| it.is(Role::Tag)) {
                patches.push((mention.parent()?.span(), tag.text().into()));
            }
        }
    }
    for used in member.uses.iter().map(|&id| tree.node(id)) {
        let sign = used.previous().filter(|sign| sign.is_token(&[".", "->"]))?;
        let text = if sign.is_token(&["->"]) { "[0]" } else { "" };
        patches.push((Span { start: sign.span().start, ..used.span() }, text.into()));
    }
    Some(patches)
}

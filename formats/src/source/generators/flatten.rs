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
        let is_edit = |&symbol: &usize| {
            let names = &source.symbols()[symbol].declarations;
            !names.is_empty() && names.iter().all(|&id| parts(source.tree().node(id)).is_some())
        };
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

/// If a name declares the only member of a struct: its declarator, and the struct.
fn parts(name: Node<'_>) -> Option<[Node<'_>; 2]> {
    let declarator = name.ancestry().take_while(|it| it.is(Role::Binding)).last()?;
    let body = declarator.parent()?.parent()?;
    let record = body.parent().filter(|it| it.kind_name().ends_with("_specifier"))?;
    let is_method = name.next().is_some_and(|next| next.is(Role::Parameters));
    let is_alone = body.only_operand().is_some() && !declarator.is(Role::Element);
    (name.is(Role::Member) && is_alone && !is_method).then_some([declarator, record])
}

/// Members of one spelling cannot be told apart, so their structs are all flattened together.
fn patches(source: &Source, member: &Symbol) -> Option<Vec<Patch>> {
    let (tree, mut patches) = (source.tree(), Vec::new());
    for &name in &member.declarations {
        patches.extend(redeclared(source, tree.node(name))?);
    }
    for used in member.uses.iter().map(|&id| tree.node(id)) {
        let sign = used.previous().filter(|sign| sign.is_token(&[".", "->"]))?;
        let text = if sign.is_token(&["->"]) { "[0]" } else { "" };
        patches.push((Span { start: sign.span().start, ..used.span() }, text.into()));
    }
    Some(patches)
}

/// Gives the type of a member to what its struct declares, or else to the struct's tag.
fn redeclared(source: &Source, name: Node) -> Option<Vec<Patch>> {
    let (tree, [declarator, record]) = (source.tree(), parts(name)?);
    let before = Span { end: name.span().start, ..declarator.parent()?.span() };
    let after = Span { start: name.span().end, ..declarator.span() };
    let declared_as =
        |new: Node| [&tree.bytes[before.range()], new.text(), &tree.bytes[after.range()]].concat();
    if let Some(outer) = record.next().filter(|next| next.is(Role::Binding)) {
        return Some(vec![(Span { end: outer.span().end, ..record.span() }, declared_as(outer))]);
    }
    let tag = record.child(Role::Tag)?;
    let mut patches = vec![(record.span(), [b"typedef ", &*declared_as(tag)].concat())];
    let own = source.symbols().iter().find(|it| it.declarations.contains(&tag.id))?;
    for mention in own.uses.iter().map(|&id| tree.node(id)).filter(|it| it.is(Role::Tag)) {
        patches.push((mention.parent()?.span(), tag.text().into()));
    }
    Some(patches)
}

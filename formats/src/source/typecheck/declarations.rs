//! The types that declarations give to names.

use super::Type::{self, *};
use super::{Checker, Entity, INT, is_c};
use crate::source::names::is_declaring;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};

impl<'t> Checker<'t> {
    /// The type of a node that is a part of a declaration. Its names are declared on the way.
    pub(super) fn declaration(&mut self, node: Node<'t>) -> Option<Type<'t>> {
        if let Some(owner) = owner_of_declarator(node) {
            return Some(self.declare(owner, node));
        }
        Some(match node.kind_name() {
            "struct_specifier" | "union_specifier" | "class_specifier" => {
                if let Record(record) = self.type_of(node)
                    && node.field("body").is_some()
                {
                    self.complete_records.insert(record);
                }
                self.type_of(node)
            }
            "primitive_type" if node.text() == b"void" => Void,
            "primitive_type" if node.is(Role::Name) => {
                self.look_up(node).map_or(Number(node.text()), |entity| entity.r#type)
            }
            "primitive_type" | "sized_type_specifier" => Number(node.text()),
            "enum_specifier" if is_c(node) => INT,
            "parameter_declaration" | "type_descriptor" => {
                self.type_of(node.field("declarator").or(node.field("type"))?)
            }
            "init_declarator" => {
                let (own, value) = (self.type_of_field(node, "declarator"), node.field("value")?);
                self.initialize(own, value);
                Unknown
            }
            _ if node.is(Role::Tag) => Unknown,
            _ if is_declaring(node) => {
                if node.slot().is_some_and(|slot| slot.field != "declarator")
                    && !node.parent()?.kind_name().ends_with("declarator")
                {
                    let is_constant = node.parent()?.kind_name() == "enumerator" && is_c(node);
                    self.bind(node, node, if is_constant { INT } else { Unknown }, false);
                }
                Unknown
            }
            _ => return None,
        })
    }

    /// The record that a specifier names or defines. One without a name that is a member without a
    /// name counts as the record around it, as that gets its members.
    pub(super) fn record(&mut self, specifier: Node<'t>) -> NodeId {
        let Some(name) = specifier.field("name") else {
            let is_merged = specifier.parent().is_some_and(|it| it.field("declarator").is_none());
            return self.context(specifier).record.filter(|_| is_merged).unwrap_or(specifier.id);
        };
        let record = self.tags.entry(name.text()).or_insert(specifier.id);
        if specifier.field("body").is_some() && self.complete_records.contains(record) {
            *record = specifier.id;
        }
        let record = *record;
        if !is_c(name) {
            self.bind(name, specifier, Record(record), true);
        }
        record
    }

    /// Declares the name in a declarator, if it has one, and returns its type.
    fn declare(&mut self, owner: Node<'t>, declarator: Node<'t>) -> Type<'t> {
        let (mut own, mut name) = (self.type_of_field(owner, "type"), declarator);
        loop {
            own = match name.kind_name().trim_start_matches("abstract_") {
                "pointer_declarator" | "pointer_type_declarator" => Pointer(self.store(own)),
                "array_declarator" => Array(self.store(own)),
                "function_declarator" => {
                    Function(self.store(own), name.field("parameters").unwrap_or(name).id)
                }
                "parenthesized_declarator" if name.child(Role::Binding).is_none() => Unknown,
                "reference_declarator" => Unknown,
                _ => own,
            };
            let Some(inner) = name.child(Role::Binding) else { break };
            name = inner;
        }
        let is_parameter = owner.parent_is(Role::Parameters);
        if let Some(array) = name.parent().filter(|it| it.kind_name() == "array_declarator") {
            let is_wrong = match array.field("size") {
                Some(size) => !matches!(self.type_of(size), Number(_) | Unknown) && is_c(size),
                None => !is_parameter && !declarator.next().is_some_and(|it| it.is_token(&["="])),
            };
            self.reject_if(is_wrong, "size", name.text());
        }
        if let (Array(element), true) = (own, is_parameter) {
            own = Pointer(element);
        }
        if !name.is(Role::Name) || declarator.kind_name() == "qualified_identifier" {
            return own;
        }
        let is_type = owner.kind_name() == "type_definition";
        let is_defined = !is_type && !is_parameter && !owner.text().starts_with(b"extern");
        self.reject_if(is_defined && self.is_incomplete(own), "incomplete", name.text());
        match self.context(owner).record.filter(|_| is_c(name) && name.is(Role::Member)) {
            Some(record) => _ = self.members.insert((record, name.text()), own),
            None => {
                self.check_redeclaration(name, owner, own);
                self.bind(name, owner, own, is_type);
            }
        }
        own
    }

    /// Makes a name visible in the scope that `place` stands in.
    fn bind(&mut self, name: Node<'t>, place: Node, r#type: Type<'t>, is_type: bool) {
        let entity = Entity { r#type, is_type, scope_end: self.context(place).scope_end };
        self.names.entry(name.text()).or_default().push(entity);
    }

    fn is_incomplete(&self, own: Type) -> bool {
        match if let Array(element) = own { self.inner[element] } else { own } {
            Record(record) => !self.complete_records.contains(&record),
            other => other == Void,
        }
    }

    fn check_redeclaration(&mut self, name: Node<'t>, owner: Node, own: Type<'t>) {
        let scope_end = self.context(owner).scope_end;
        let Some(earlier) = self.look_up(name).filter(|it| it.scope_end == scope_end) else {
            return;
        };
        let is_wrong = match (earlier.r#type, own) {
            (Function(..), Function(..)) if !is_c(name) => false,
            (Function(_, first), Function(_, second)) => {
                let lists = self.parameters(first).zip(self.parameters(second));
                !self.agree(earlier.r#type, own)
                    || lists.is_some_and(|(first, second)| {
                        first.len() != second.len()
                            || first.iter().zip(second).any(|(&a, b)| !self.agree(a, b))
                    })
            }
            (Unknown, _) | (_, Unknown) => false,
            _ => owner.is(Role::InFunction) || !self.agree(earlier.r#type, own),
        };
        self.reject_if(is_wrong, "redeclared", name.text());
    }

    /// The types in a list of parameters, unless it is empty and so allows any arguments. An
    /// ellipsis has an unknown type.
    pub(super) fn parameters(&self, list: NodeId) -> Option<Vec<Type<'t>>> {
        let types = Vec::from_iter(self.tree.node(list).operands().map(|it| self.type_of(it)));
        match types[..] {
            [] => None,
            [Void] => Some(Vec::new()),
            _ => Some(types),
        }
    }

    /// Whether two declarations may be of one type.
    fn agree(&self, mut first: Type<'t>, mut second: Type<'t>) -> bool {
        loop {
            match (first, second) {
                (Unknown, _) | (_, Unknown) => return true,
                (Pointer(a), Pointer(b))
                | (Array(a), Array(b))
                | (Function(a, _), Function(b, _)) => {
                    (first, second) = (self.inner[a], self.inner[b]);
                }
                _ => return first == second,
            }
        }
    }
}

/// The declaration of which a node is a whole declarator, without any initial value.
fn owner_of_declarator(node: Node<'_>) -> Option<Node<'_>> {
    node.slot().filter(|slot| slot.field == "declarator")?;
    match (node.kind_name(), node.parent()?) {
        ("init_declarator", _) => None,
        (_, parent) if parent.kind_name() == "init_declarator" => parent.parent(),
        (_, parent) => (!parent.kind_name().ends_with("declarator")).then_some(parent),
    }
}

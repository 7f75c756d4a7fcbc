//! The types of expressions, and what may be done with each.

use super::Type::{self, *};
use super::{Checker, INT, is_c};
use crate::source::role::Role;
use crate::source::tree::Node;

impl<'t> Checker<'t> {
    /// The type of a node whose children have theirs.
    pub(super) fn expression(&mut self, node: Node<'t>) -> Type<'t> {
        let own = self.checked_type(node);
        let field = node.slot().map_or("", |slot| &slot.field);
        let is_tested = field == "condition" && !own.is_some_and(|own| is_scalar(own, node));
        self.reject_if(own.is_none() || is_tested, node.kind_name(), b"");
        own.unwrap_or(Unknown)
    }

    /// The same, or `None` if the node cannot have these children.
    fn checked_type(&mut self, node: Node<'t>) -> Option<Type<'t>> {
        let [argument, left, right] =
            ["argument", "left", "right"].map(|field| self.operand(node, field));
        let operator = || node.field("operator").map_or(&b""[..], Node::text);
        match node.kind_name() {
            "identifier" | "type_identifier" => Some(self.name(node)),
            "number_literal" | "char_literal" | "sizeof_expression" => Some(INT),
            "string_literal" => Some(Array(self.store(Number(b"char")))),
            "new_expression" => Some(Pointer(self.store(Unknown))),
            "delete_expression" => {
                let deleted = node.only_operand().map(|it| self.type_of(it));
                (!matches!(deleted, Some(Number(_)))).then_some(Void)
            }
            "parenthesized_expression" => {
                Some(node.only_operand().map_or(Unknown, |it| self.type_of(it)))
            }
            "comma_expression" => Some(right),
            "field_expression" => self.member(node, argument, operator() == b"->"),
            "pointer_expression" if operator() == b"&" => {
                is_place(node.field("argument")).then(|| Pointer(self.store(argument)))
            }
            "pointer_expression" => self.target(argument, node),
            "subscript_expression" => match self.operand(node, "index") {
                index @ (Pointer(_) | Array(_)) if matches!(argument, Number(_)) => {
                    self.target(index, node)
                }
                Number(_) | Unknown => self.target(argument, node),
                _ => None,
            },
            "unary_expression" if is_c(node) => match argument {
                Number(_) | Unknown => Some(INT),
                _ => (is_scalar(argument, node) && operator() == b"!").then_some(INT),
            },
            "update_expression" => {
                let is_changeable = is_place(node.field("argument")) && is_scalar(argument, node);
                (is_changeable && !matches!(argument, Array(_))).then_some(argument)
            }
            "binary_expression" => binary(left, operator(), right, node),
            "assignment_expression" => {
                let fits = match operator().strip_suffix(b"=") {
                    Some([]) | None => node.field("right").is_none_or(|it| self.converts(it, left)),
                    Some(operator) => binary(left, operator, right, node).is_some(),
                };
                let is_changeable = !matches!(left, Array(_) | Function(..));
                (fits && is_changeable && is_place(node.field("left"))).then_some(left)
            }
            "conditional_expression" if is_c(node) => {
                match ["consequence", "alternative"].map(|field| self.operand(node, field)) {
                    [Unknown | Void, _] | [_, Unknown | Void] => Some(Unknown),
                    [a @ Record(_), b] | [a, b @ Record(_)] => (a == b).then_some(a),
                    [Number(_), other] | [other, _] => Some(other),
                }
            }
            "cast_expression" => {
                let [to, from] = ["type", "value"].map(|field| self.operand(node, field));
                (to == Void || matches!(to, Record(_)) || is_scalar(from, node)).then_some(to)
            }
            "compound_literal_expression" => {
                let own = self.operand(node, "type");
                node.field("value").into_iter().for_each(|value| self.initialize(own, value));
                Some(own)
            }
            "call_expression" => self.call(node),
            "return_statement" => self.result_fits(node).then_some(Unknown),
            _ => Some(Unknown),
        }
    }

    /// The type of a child. Lists are passed over, as they may be long and have no such child.
    fn operand(&self, node: Node, field: &str) -> Type<'t> {
        if node.is(Role::Block) { Unknown } else { self.type_of_field(node, field) }
    }

    fn name(&mut self, name: Node<'t>) -> Type<'t> {
        if name.is(Role::Member) {
            return Unknown;
        }
        let Some(entity) = self.look_up(name) else {
            let is_called = name.next().is_some_and(|next| next.is(Role::Arguments));
            self.reject_if(is_c(name) && !is_called, "undeclared", name.text());
            return Unknown;
        };
        if entity.is_type == name.is(Role::TypeName) {
            return entity.r#type;
        }
        // The grammar reads a type as an expression where it is the argument of a macro.
        let may_be_type = name.ancestry().take(3).any(|it| {
            it.is(Role::Arguments)
                || matches!(it.kind_name(), "sizeof_expression" | "type_descriptor")
        });
        let is_wrong = is_c(name) && entity.r#type != Unknown && !may_be_type;
        self.reject_if(is_wrong, "misread", name.text());
        Unknown
    }

    /// What a pointer points to.
    fn target(&self, pointer: Type<'t>, node: Node) -> Option<Type<'t>> {
        match pointer {
            Pointer(inner) | Array(inner) => Some(self.inner[inner]),
            Number(_) | Void => None,
            Record(_) if is_c(node) => None,
            _ => Some(Unknown),
        }
    }

    fn member(&self, node: Node<'t>, object: Type<'t>, has_arrow: bool) -> Option<Type<'t>> {
        match if has_arrow { self.target(object, node)? } else { object } {
            Record(record) if is_c(node) => {
                self.members.get(&(record, node.field("field")?.text())).copied()
            }
            Record(_) | Unknown => Some(Unknown),
            _ => None,
        }
    }

    fn call(&mut self, node: Node<'t>) -> Option<Type<'t>> {
        let (callee, list) = node.field("function").zip(node.field("arguments"))?;
        let arguments = Vec::from_iter(list.operands());
        let function = match self.type_of(callee) {
            Pointer(inner) => self.inner[inner],
            other => other,
        };
        match function {
            Unknown if callee.text().ends_with(b"va_arg") => {
                let [list, wanted] = arguments[..] else { return None };
                (!matches!(self.type_of(list), Number(_)) && self.starts_with_type(wanted))
                    .then_some(Unknown)
            }
            Unknown => Some(Unknown),
            // The callee may be a type, or one of several overloads.
            _ if !is_c(node) => Some(Unknown),
            Function(result, list) => {
                let is_variadic = self.tree.node(list).children().any(|it| it.text() == b"...");
                let fits = self.parameters(list).is_none_or(|types| {
                    let needed = types.len().saturating_sub(is_variadic.into());
                    (arguments.len() == needed || is_variadic && arguments.len() > needed)
                        && arguments.iter().zip(types).all(|(&it, to)| self.converts(it, to))
                });
                fits.then_some(self.inner[result])
            }
            _ => None,
        }
    }

    fn starts_with_type(&mut self, argument: Node<'t>) -> bool {
        let first = argument.subtree().find(|it| it.count() == 1).unwrap_or(argument);
        let is_value = |entity: super::Entity| !entity.is_type && entity.r#type != Unknown;
        !first.is(Role::Number) && !self.look_up(first).is_some_and(is_value)
    }

    fn result_fits(&self, statement: Node<'t>) -> bool {
        let function = self.context(statement).function.map(|id| self.tree.node(id));
        let Some(Function(result, _)) = function.map(|it| self.operand(it, "declarator")) else {
            return true;
        };
        match (self.inner[result], statement.only_operand()) {
            (Unknown, _) | (Void, None) => true,
            (_, None) => is_c(statement),
            (Void, Some(value)) => is_c(value) || matches!(self.type_of(value), Void | Unknown),
            (result, Some(value)) => self.converts(value, result),
        }
    }

    pub(super) fn initialize(&mut self, own: Type<'t>, value: Node<'t>) {
        let is_list = value.is(Role::Arguments) || value.kind_name() == "initializer_list";
        let fits = match own {
            Array(_) => is_list || matches!(self.type_of(value), Array(_) | Unknown),
            Number(_) | Pointer(_) if is_list => match value.operands().next() {
                Some(first) => first.kind_name() != "initializer_pair" && self.converts(first, own),
                None => !is_c(value),
            },
            Record(record) if is_list && is_c(value) => {
                let designated = value.operands().filter_map(|it| it.field("designator"));
                let mut names = designated.filter_map(|it| it.child(Role::Member));
                names.all(|name| self.members.contains_key(&(record, name.text())))
            }
            _ => self.converts(value, own),
        };
        self.reject_if(!fits, "initializer", b"");
    }

    /// Whether a value can be assigned to something of a type.
    fn converts(&self, value: Node, to: Type<'t>) -> bool {
        match (self.type_of(value), to) {
            (Unknown, _) | (_, Unknown) => true,
            (Void, _) => false,
            (from @ Record(_), _) | (from, Record(_)) => from == to || !is_c(value),
            _ if is_c(value) => true,
            (Pointer(_) | Array(_), Number(spelling)) => spelling == b"bool",
            (Number(_), Pointer(_)) => value.text() == b"0",
            _ => true,
        }
    }
}

/// Whether a value of this type can be tested or compared in the language of `node`.
fn is_scalar(own: Type, node: Node) -> bool {
    own != Void && !(matches!(own, Record(_)) && is_c(node))
}

/// Whether an expression may stand for something that has an address.
fn is_place(node: Option<Node>) -> bool {
    node.is_none_or(|node| match node.kind_name() {
        "number_literal" | "char_literal" => false,
        "binary_expression" | "call_expression" | "cast_expression" => !is_c(node),
        "parenthesized_expression" => !node.only_operand().is_some_and(|it| it.is(Role::Number)),
        _ => true,
    })
}

fn binary<'t>(left: Type<'t>, operator: &[u8], right: Type<'t>, node: Node) -> Option<Type<'t>> {
    if !is_scalar(left, node) || !is_scalar(right, node) {
        return None;
    }
    match (left, operator, right) {
        (Unknown | Record(_), ..) | (.., Unknown | Record(_)) => Some(Unknown),
        (Number(_), _, Number(_)) => Some(INT),
        (_, b"==" | b"!=" | b"<" | b"<=" | b">" | b">=" | b"&&" | b"||", _) => Some(INT),
        (Pointer(inner) | Array(inner), b"+" | b"-", Number(_))
        | (Number(_), b"+", Pointer(inner) | Array(inner)) => Some(Pointer(inner)),
        (Pointer(_) | Array(_), b"-", Pointer(_) | Array(_)) => Some(INT),
        _ => None,
    }
}

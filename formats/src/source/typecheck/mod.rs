//! Finds the type errors that edits commonly make in C, and the plainest of them in C++.
//!
//! It is no compiler. Whatever it does not understand has an unknown type, which suits every use.
//! Only errors that a candidate has and its parent lacks count, so a false one does little harm.

mod declarations;
mod expressions;

use foldhash::{HashMap, HashSet};

use super::role::Role;
use super::tree::{Node, NodeId, Tree};
use crate::Key;

/// The type of an expression or a declaration. A `usize` is a position in [`Checker::inner`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Type<'t> {
    Unknown,
    Void,
    /// With the way it is spelt.
    Number(&'t [u8]),
    Pointer(usize),
    Array(usize),
    /// With its result and its list of parameters.
    Function(usize, NodeId),
    /// A struct, union or class, known by the node that first names it.
    Record(NodeId),
}

const INT: Type = Type::Number(b"int");

/// What a name stands for.
#[derive(Clone, Copy)]
struct Entity<'t> {
    r#type: Type<'t>,
    is_type: bool,
    /// The first node after its scope.
    scope_end: NodeId,
}

/// What lies around a node.
#[derive(Clone, Copy)]
struct Context {
    scope_end: NodeId,
    function: Option<NodeId>,
    record: Option<NodeId>,
    switch: Option<NodeId>,
}

const FILE_SCOPE: Context =
    Context { scope_end: NodeId::MAX, function: None, record: None, switch: None };

struct Checker<'t> {
    tree: &'t Tree,
    /// By node, once it has been left.
    types: Vec<Type<'t>>,
    /// By node, once it has been entered.
    contexts: Vec<Context>,
    /// The types that others point to, hold or return.
    inner: Vec<Type<'t>>,
    /// For each spelling, the innermost entity last.
    names: HashMap<&'t [u8], Vec<Entity<'t>>>,
    tags: HashMap<&'t [u8], NodeId>,
    complete_records: HashSet<NodeId>,
    members: HashMap<(NodeId, &'t [u8]), Type<'t>>,
    cases: HashSet<(Option<NodeId>, &'t [u8])>,
    errors: Vec<Key>,
}

/// The errors in a tree, each known by its rule and the name that it is about.
pub fn errors(tree: &Tree) -> Vec<Key> {
    let mut checker = Checker {
        tree,
        types: vec![Type::Unknown; tree.entries.len()],
        contexts: vec![FILE_SCOPE; tree.entries.len()],
        inner: Vec::new(),
        names: HashMap::default(),
        tags: HashMap::default(),
        complete_records: HashSet::default(),
        members: HashMap::default(),
        cases: HashSet::default(),
        errors: Vec::new(),
    };
    let mut open: Vec<Node> = Vec::new();
    for node in tree.walk(is_opaque).filter(|node| node.is(Role::Named)) {
        while let Some(done) = open.pop_if(|open| !open.contains(node.id)) {
            checker.leave(done);
        }
        checker.enter(node);
        open.push(node);
    }
    open.into_iter().rev().for_each(|node| checker.leave(node));
    checker.errors
}

/// Whether the names in a node follow other rules than those of expressions.
fn is_opaque(node: Node) -> bool {
    node.is(Role::Words)
        || node.is(Role::Error)
        || matches!(node.kind_name(), "attribute_specifier" | "preproc_params" | "preproc_defined")
}

/// In C++, overloading and conversions allow nearly anything to be done with a class.
fn is_c(node: Node) -> bool {
    node.language().name == "c"
}

impl<'t> Checker<'t> {
    fn enter(&mut self, node: Node<'t>) {
        let Some(parent) = node.parent() else { return };
        let mut context = self.context(parent);
        let is_scope = match parent.kind_name() {
            "parameter_list" => !parent.ancestry().take(4).any(|it| it.is(Role::Function)),
            "field_declaration_list" | "declaration_list" | "template_declaration" => !is_c(node),
            _ => parent.is(Role::Scope) || parent.is(Role::Function),
        };
        if is_scope {
            context.scope_end = parent.end();
        }
        match (parent.kind_name(), self.type_of(parent)) {
            ("switch_statement", _) => context.switch = Some(parent.id),
            (_, Type::Record(record)) => context.record = Some(record),
            _ if parent.is(Role::Function) => context.function = Some(parent.id),
            _ => {}
        }
        self.contexts[node.id as usize] = context;
        if matches!(node.kind_name(), "struct_specifier" | "union_specifier" | "class_specifier") {
            self.types[node.id as usize] = Type::Record(self.record(node));
        }
    }

    fn leave(&mut self, node: Node<'t>) {
        let own = self.declaration(node).unwrap_or_else(|| self.expression(node));
        self.types[node.id as usize] = own;
        self.check_form(node);
    }

    /// The rules that need no types, and that the grammars do not hold.
    fn check_form(&mut self, node: Node<'t>) {
        let is_wrong = match node.kind_name() {
            "case_statement" => node
                .field("value")
                .is_some_and(|value| !self.cases.insert((self.context(node).switch, value.text()))),
            "parameter_list" => node.only_operand().is_some_and(|it| it.text() == b"..."),
            "attribute_specifier" => {
                node.operands().flat_map(Node::operands).any(|it| it.is(Role::Number))
            }
            "field_declaration" => {
                node.field("declarator").is_none()
                    && node.field("bitfield_clause").is_none()
                    && node.field("type").is_some_and(|it| !it.kind_name().ends_with("specifier"))
                    && node.only_operand().is_some()
            }
            "primitive_type" | "sized_type_specifier" | "type_identifier" => {
                node.next().is_some_and(|next| next.is_token(&[";"]))
                    && !node.is(Role::Binding)
                    && node.parent().is_some_and(|it| {
                        it.is(Role::Block) || it.kind_name() == "template_declaration"
                    })
            }
            _ => false,
        };
        self.reject_if(is_wrong, node.kind_name(), b"");
    }

    fn context(&self, node: Node) -> Context {
        self.contexts[node.id as usize]
    }

    fn type_of(&self, node: Node) -> Type<'t> {
        self.types[node.id as usize]
    }

    fn type_of_field(&self, node: Node, field: &str) -> Type<'t> {
        node.field(field).map_or(Type::Unknown, |child| self.type_of(child))
    }

    fn store(&mut self, inner: Type<'t>) -> usize {
        self.inner.push(inner);
        self.inner.len() - 1
    }

    fn look_up(&mut self, name: Node<'t>) -> Option<Entity<'t>> {
        let entities = self.names.get_mut(name.text())?;
        while entities.pop_if(|entity| entity.scope_end <= name.id).is_some() {}
        entities.last().copied()
    }

    fn reject_if(&mut self, is_wrong: bool, rule: &str, name: &[u8]) {
        self.errors.extend(is_wrong.then(|| Key::of((rule, name))));
    }
}

//! Which declarations each name refers to, as far as scopes and spelling tell.
//!
//! There are no types here. Members, and whatever a class or a namespace declares, count as one
//! symbol for each spelling. That may keep a declaration that could go, but loses none.

use foldhash::{HashMap, HashSet};

use super::role::Role;
use super::tree::{Node, NodeId, Tree};

/// A name in a scope.
#[derive(Default)]
pub struct Symbol {
    /// The names that declare it. There are none if the files only use it.
    pub declarations: Vec<NodeId>,
    /// The elements that can be removed to take those declarations away.
    pub elements: Vec<NodeId>,
    /// Its other occurrences, in order.
    pub uses: Vec<NodeId>,
}

impl Symbol {
    pub fn is_used_outside(&self, node: Node) -> bool {
        self.uses.first().into_iter().chain(self.uses.last()).any(|&name| !node.contains(name))
    }
}

/// A name's text, and whether it is a tag that has to be told from an alias.
type Spelling<'t> = (&'t [u8], bool);

/// The symbols of a tree, those that it declares first and in order.
pub fn symbols<'t>(tree: &'t Tree) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = Vec::new();
    // In `typedef struct a a`, the tag and the alias are two names.
    let is_alias = |name: &Node| name.is(Role::TypeName) && name.is(Role::Binding);
    let aliases: HashSet<_> = tree.nodes().filter(is_alias).map(Node::text).collect();
    let spelling =
        |name: Node<'t>| (name.text(), name.is(Role::Tag) && aliases.contains(name.text()));
    let mut by_scope: HashMap<(Option<NodeId>, Spelling), usize> = HashMap::default();
    let mut locals: HashMap<NodeId, Vec<(Spelling, usize)>> = HashMap::default();
    let mut open = Open::default();
    for node in tree.nodes() {
        open.enter(node);
        if !is_declaring(node) {
            continue;
        }
        let (scope, element) = open.home_of(node);
        let symbol = *by_scope.entry((scope, spelling(node))).or_insert_with(|| {
            if let Some(scope) = scope {
                locals.entry(scope).or_default().push((spelling(node), symbols.len()));
            }
            symbols.push(Symbol::default());
            symbols.len() - 1
        });
        symbols[symbol].declarations.push(node.id);
        symbols[symbol].elements.extend(element);
    }

    // For each spelling, the local symbols that have been entered, each with the end of its scope.
    let mut visible: HashMap<Spelling, Vec<(NodeId, usize)>> = HashMap::default();
    for node in tree.nodes() {
        for &(name, symbol) in locals.get(&node.id).into_iter().flatten() {
            visible.entry(name).or_default().push((node.end(), symbol));
        }
        if !node.is(Role::Name) || is_declaring(node) {
            continue;
        }
        let local =
            visible.get_mut(&spelling(node)).filter(|_| !node.is(Role::Member)).and_then(|all| {
                while all.pop_if(|(end, _)| *end <= node.id).is_some() {}
                all.last().map(|&(_, symbol)| symbol)
            });
        let symbol = local.unwrap_or_else(|| {
            *by_scope.entry((None, spelling(node))).or_insert_with(|| {
                symbols.push(Symbol::default());
                symbols.len() - 1
            })
        });
        symbols[symbol].uses.push(node.id);
    }
    symbols
}

/// Whether the node is a name that is declared where it stands.
pub fn is_declaring(node: Node) -> bool {
    let has_body = || {
        let tag = node.ancestry().take_while(|it| it.is(Role::Tag)).last().unwrap_or(node);
        let Some(specifier) = tag.parent() else { return false };
        specifier.text().ends_with(b"}")
            || specifier.next().is_some_and(|next| next.is_token(&[";"]))
    };
    node.is(Role::Name)
        && (node.is(Role::Binding) || node.is(Role::Variable) || node.is(Role::Tag) && has_body())
}

/// Whether a declared name has a type that a literal suits, or is itself a type, as far as its
/// declaration shows.
pub fn is_scalar(name: Node) -> bool {
    let is_own = |node: &Node| !node.is(Role::Block) && !node.is(Role::Parameters);
    let hint = name.ancestry().take(4).take_while(is_own).find_map(|node| {
        let declared = node.child(Role::Type).filter(|it| !it.contains(name.id));
        node.is(Role::Scalar).then_some(true).or(declared.map(|it| it.is(Role::Scalar)))
    });
    name.is(Role::TypeName) || hint.unwrap_or(true)
}

/// The ancestors of the current node that matter to declarations, innermost last.
#[derive(Default)]
struct Open<'t> {
    scopes: Vec<Node<'t>>,
    elements: Vec<Node<'t>>,
    /// Lists of parameters, each with the scope of its names.
    parameters: Vec<(Node<'t>, NodeId)>,
    functions: Vec<Node<'t>>,
}

impl<'t> Open<'t> {
    fn enter(&mut self, node: Node<'t>) {
        for stack in [&mut self.scopes, &mut self.elements, &mut self.functions] {
            while stack.pop_if(|open| !open.contains(node.id)).is_some() {}
        }
        while self.parameters.pop_if(|(open, _)| !open.contains(node.id)).is_some() {}
        if node.is(Role::Parameters) {
            let owners = self.elements.last().into_iter().chain(self.functions.last());
            self.parameters.push((node, owners.map(|owner| owner.id).max().unwrap_or(node.id)));
        }
        if node.is(Role::Scope) {
            self.scopes.push(node);
        }
        if node.is(Role::Element) {
            self.elements.push(node);
        }
        if node.is(Role::Function) {
            self.functions.push(node);
        }
    }

    /// The scope of a name that is declared here, and the element that declares it.
    fn home_of(&self, name: Node) -> (Option<NodeId>, Option<NodeId>) {
        let scope = self.scopes.last();
        if let Some(&(list, owner)) = self.parameters.last()
            && scope.is_none_or(|scope| scope.id < list.id)
        {
            return (Some(owner), None);
        }
        let element = self.elements.last().map(|element| element.id).filter(|&element| {
            !name.is(Role::Variable) && scope.is_none_or(|scope| scope.id < element)
        });
        // A function's body is one scope with its parameters.
        let scope = scope.map(|it| it.parent().filter(|up| up.is(Role::Function)).unwrap_or(*it));
        (scope.filter(|_| !name.is(Role::Member)).map(|scope| scope.id), element)
    }
}

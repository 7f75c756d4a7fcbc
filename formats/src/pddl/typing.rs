//! The types of a task's objects and signatures, and whether its arguments fit them.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::syntax::{Annotation, Kind, Node, Role, Word};
use super::task::Task;
use super::types::Hierarchy;

/// A name in lower case.
pub type Name<'t> = &'t [u8];
/// The members of an `either`, or one type. `None` is `object`.
pub type Type<'t> = Option<Annotation<'t>>;

pub struct Typing<'t> {
    task: &'t Task,
    hierarchy: Hierarchy<'t>,
    /// Each type that has been asked about, with those above it.
    ancestors: RefCell<HashMap<Name<'t>, HashSet<Name<'t>>>>,
    /// In the order of their first declarations.
    objects: Vec<Node<'t>>,
    /// An object has all the types with which it is declared.
    object_types: HashMap<Name<'t>, Vec<Name<'t>>>,
}

impl<'t> Typing<'t> {
    pub fn of(task: &'t Task) -> Self {
        let mut object_types: HashMap<_, Vec<_>> = HashMap::default();
        for group in task.groups(Role::Objects) {
            for object in group.items.filter(|item| item.role() == Role::ObjectName) {
                object_types.entry(object.name()).or_default().extend(members(group.annotation));
            }
        }
        let (hierarchy, objects) = (Hierarchy::of(task), task.objects().collect());
        Self { task, hierarchy, ancestors: RefCell::default(), objects, object_types }
    }

    /// Whether `name` is `ancestor` or lies below it.
    fn is_subtype(&self, name: Name<'t>, ancestor: Name) -> bool {
        let mut known = self.ancestors.borrow_mut();
        let above = || self.hierarchy.with_ancestors(HashSet::from_iter([name]));
        ancestor == b"object" || known.entry(name).or_insert_with(above).contains(ancestor)
    }

    /// Whether one of two types lies below the other.
    pub fn are_related(&self, one: Name<'t>, other: Name<'t>) -> bool {
        self.is_subtype(one, other) || self.is_subtype(other, one)
    }

    /// The type of an object that has just one.
    pub fn type_of(&self, object: Name) -> Option<Name<'t>> {
        match self.object_types.get(object)?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn objects_of(&self, of_type: Type<'t>) -> impl Iterator<Item = Node<'t>> {
        self.objects.iter().copied().filter(move |it| self.object_fits(it.name(), of_type))
    }

    /// Whether `object` can stand wherever `other` can.
    pub fn can_replace(&self, object: Name, other: Name) -> bool {
        let types = |name| self.object_types.get(name).into_iter().flatten();
        types(other).all(|needed| types(object).any(|own| self.is_subtype(own, needed)))
    }

    /// How many arguments and assigned objects do not have the type that their place asks for.
    pub fn misfits(&self) -> usize {
        let mut signatures = HashMap::default();
        for role in [Role::Predicates, Role::Functions] {
            for group in self.task.groups(role) {
                for item in group.items.filter(|item| item.role() == Role::Signature) {
                    signatures
                        .extend(item.head().map(|name| (key(name), (item, group.annotation))));
                }
            }
        }
        for section in self.task.all_sections().filter(|section| section.role().has_fields()) {
            signatures.extend(section.label().map(|name| (key(name), (section, None))));
        }
        let signature = |list: Node<'t>| signatures.get(&key(list.head()?)).copied();

        let mut misfits = 0;
        // Each variable in scope, with its type and where its scope ends.
        let mut scope: Vec<(Name, Type, usize)> = Vec::new();
        for node in self.task.nodes() {
            while scope.pop_if(|(.., end)| node.index() == 0 || *end <= node.span().start).is_some()
            {
            }
            scope.extend(bound_by(node).map(|(it, of_type)| (it.name(), of_type, node.span().end)));
            let fits = |term: Node<'t>, expected: Type<'t>| {
                let found = match term.role() {
                    Role::ObjectUse | Role::Operand => {
                        return self.object_fits(term.name(), expected);
                    }
                    Role::Call => signature(term).map(|(_, result)| result),
                    _ => scope.iter().rfind(|(name, ..)| *name == term.name()).map(|it| it.1),
                };
                found.is_none_or(|found| members(found).all(|name| self.type_fits(name, expected)))
            };
            if let Some((declaration, _)) = signature(node).filter(|_| takes_arguments(node)) {
                let arguments = node.arguments().typed().zip(declaration.parameters());
                misfits +=
                    arguments.filter(|&((term, _), (_, needed))| !fits(term, needed)).count();
            } else if node.role() == Role::Assignment
                && let Some([target, value]) = node.arguments().exactly()
                && let Some((_, result @ Some(annotation))) = signature(target)
                && annotation.of_type.word() != Some(Word::NUMBER)
            {
                misfits += usize::from(!fits(value, result));
            }
        }
        misfits
    }

    fn object_fits(&self, object: Name, expected: Type<'t>) -> bool {
        let types = self.object_types.get(object);
        types.is_none_or(|types| types.iter().any(|name| self.type_fits(name, expected)))
    }

    fn type_fits(&self, name: Name<'t>, expected: Type<'t>) -> bool {
        members(expected).any(|ancestor| self.is_subtype(name, ancestor))
    }
}

fn members(of_type: Type<'_>) -> impl Iterator<Item = Name<'_>> {
    let object = of_type.is_none().then_some(b"object".as_slice());
    of_type.into_iter().flat_map(Annotation::types).map(Node::name).chain(object)
}

fn key(name: Node<'_>) -> (Option<Kind>, Name<'_>) {
    (name.role().kind(), name.name())
}

/// The head of a rule counts, since its variables are the arguments of a declared predicate.
fn takes_arguments(list: Node) -> bool {
    list.head().is_some_and(|name| !name.role().uses().is_empty())
}

/// The variables that a section or a quantifier brings into scope.
fn bound_by(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, Type<'_>)> {
    let role = node.role();
    let binds =
        role.has_fields() || matches!(role, Role::Derived | Role::Quantifier | Role::ForEach);
    let lists = binds.then(|| {
        let own = node.arguments().filter_map(|child| match child.role() {
            Role::Variables => Some(child.children()),
            Role::Signature => Some(child.arguments()),
            _ => None,
        });
        own.chain(node.agent().map(|(_, agent)| agent))
    });
    lists.into_iter().flatten().flat_map(|list| list.typed())
}

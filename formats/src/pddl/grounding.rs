//! Estimates the size of a task's grounding without grounding it, as a database estimates a join.
//!
//! Of each predicate it keeps only how many atoms may hold, and which objects may stand at each of
//! its arguments. An action's preconditions are taken to be independent of each other.

use foldhash::{HashMap, HashSet};

use super::syntax::{Annotation, Node, Nodes, Role, Word};
use super::task::Task;
use super::types::Hierarchy;

/// What any call of a planner costs, in ground literals. Below this, growth does not matter.
const START_UP: f64 = 10_000.0;
/// Atoms that take more layers of actions to reach are left out.
const MOST_LAYERS: usize = 32;
/// Bounds the bits in all sets of objects, for tasks with very many objects and atoms.
const MOST_BITS: usize = 1 << 28;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    /// The literals of all ground actions and rules, and the work of reading the task.
    pub size: u64,
    /// Whether the goal holds at once or is plainly out of reach.
    pub is_decided: bool,
}

pub(super) fn estimate(task: &Task) -> Estimate {
    let objects = Objects::of(task);
    let mut relations = Relations::default();
    for atom in task.within(&[Role::Init]).filter(|node| node.role() == Role::Add) {
        let relation = relations.of(atom, &objects);
        relation.initial += 1.0;
        for (column, argument) in relation.columns.iter_mut().zip(atom.arguments()) {
            objects.numbers.get(argument.name()).inspect(|&&number| column.insert(number));
        }
    }
    relations.all.iter_mut().for_each(|relation| relation.count = relation.initial);
    let operators = task.sections(Role::Action).chain(task.sections(Role::Derived));
    let schemas = Vec::from_iter(operators.map(|node| Schema::of(node, &objects, &mut relations)));

    let goals = task.sections(Role::Goal).map(|node| Schema::of(node, &objects, &mut relations));
    let goals = Vec::from_iter(goals);

    let (mut literals, mut extent) = (0.0, 0.0);
    for _ in 0..MOST_LAYERS {
        relations.all.iter_mut().for_each(|relation| relation.added = 0.0);
        let sizes = schemas.iter().filter_map(|schema| schema.apply(&mut relations.all));
        let before = std::mem::replace(&mut literals, sizes.sum::<f64>());
        let old_extent =
            std::mem::replace(&mut extent, relations.all.iter().map(Relation::extent).sum());
        if literals <= before * 1.01 && extent == old_extent {
            break;
        }
    }
    let is_unreachable = goals.iter().any(|goal| goal.apply(&mut relations.all).is_none());
    Estimate {
        size: (START_UP + task.nodes().count() as f64 / 2.0 + literals) as u64,
        is_decided: is_unreachable || holds_initially(task),
    }
}

/// Whether the goal is a conjunction of initial facts.
fn holds_initially(task: &Task) -> bool {
    fn names(atom: Node<'_>) -> Vec<&[u8]> {
        atom.children().map(Node::name).collect()
    }
    let conditions = || task.within(&[Role::Goal]).filter(|node| node.role().is_condition());
    let mut open: HashSet<_> =
        conditions().filter(|it| it.role() != Role::And).map(names).collect();
    for fact in task.sections(Role::Init).flat_map(Node::arguments) {
        open.remove(&names(fact));
    }
    open.is_empty()
}

#[derive(Clone)]
struct ObjectSet(Vec<u64>);

impl ObjectSet {
    /// Objects share a bit if the sets are too short for all of them.
    fn insert(&mut self, number: usize) {
        let words = self.0.len();
        self.0[number / 64 % words] |= 1 << (number % 64);
    }

    fn combine(&mut self, other: &Self, operation: fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = operation(*own, other));
    }

    fn len(&self) -> f64 {
        self.0.iter().map(|word| word.count_ones()).sum::<u32>().into()
    }
}

struct Objects<'t> {
    numbers: HashMap<&'t [u8], usize>,
    by_type: HashMap<&'t [u8], ObjectSet>,
    none: ObjectSet,
    all: ObjectSet,
}

impl<'t> Objects<'t> {
    fn of(task: &'t Task) -> Self {
        let numbers: HashMap<_, _> = task.objects().map(Node::name).zip(0..).collect();
        let sets = task.all_sections().filter(|it| it.role() != Role::Init).flat_map(Node::subtree);
        let bits = numbers.len().min(MOST_BITS / (sets.count() + 1));
        let none = ObjectSet(vec![0; bits / 64 + 1]);
        let (mut all, mut by_type) = (none.clone(), HashMap::default());
        let (hierarchy, mut ancestors) = (Hierarchy::of(task), HashMap::default());
        for group in task.sections(Role::Objects).flat_map(|section| section.arguments().groups()) {
            let members = Vec::from_iter(group.items.filter_map(|it| numbers.get(it.name())));
            members.iter().for_each(|&&number| all.insert(number));
            for direct in group.annotation.into_iter().flat_map(Annotation::types).map(Node::name) {
                let above = || hierarchy.with_ancestors([direct].into_iter().collect());
                for &name in &*ancestors.entry(direct).or_insert_with(above) {
                    let set = by_type.entry(name).or_insert_with(|| none.clone());
                    members.iter().for_each(|&&number| set.insert(number));
                }
            }
        }
        by_type.insert(b"object", all.clone());
        Self { numbers, by_type, none, all }
    }

    /// The variables of a typed list, each with the objects of its type.
    fn variables(&self, list: Nodes<'t>) -> Vec<(&'t [u8], ObjectSet)> {
        let mut variables = Vec::new();
        for group in list.groups() {
            let mut set = if group.annotation.is_some() { &self.none } else { &self.all }.clone();
            let types = group.annotation.into_iter().flat_map(Annotation::types);
            for members in types.filter_map(|name| self.by_type.get(name.name())) {
                set.combine(members, |own, other| own | other);
            }
            variables.extend(group.items.map(|item| (item.name(), set.clone())));
        }
        variables
    }
}

/// The atoms of one predicate that may hold.
struct Relation {
    columns: Vec<ObjectSet>,
    count: f64,
    initial: f64,
    /// By the actions of the layer at hand.
    added: f64,
}

impl Relation {
    /// Grows whenever a new kind of atom is reached.
    fn extent(&self) -> f64 {
        self.count.min(1.0) + self.columns.iter().map(ObjectSet::len).sum::<f64>()
    }

    fn capacity(&self) -> f64 {
        self.columns.iter().map(ObjectSet::len).product()
    }
}

#[derive(Default)]
struct Relations<'t> {
    numbers: HashMap<&'t [u8], usize>,
    all: Vec<Relation>,
}

impl<'t> Relations<'t> {
    fn number(&mut self, atom: Node<'t>, objects: &Objects) -> usize {
        *self.numbers.entry(atom.head().unwrap_or(atom).name()).or_insert_with(|| {
            let columns = terms(atom).map(|_| objects.none.clone()).collect();
            self.all.push(Relation { columns, count: 0.0, initial: 0.0, added: 0.0 });
            self.all.len() - 1
        })
    }

    fn of(&mut self, atom: Node<'t>, objects: &Objects) -> &mut Relation {
        let number = self.number(atom, objects);
        &mut self.all[number]
    }
}

fn terms(atom: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    atom.arguments().filter(|node| !matches!(node.role(), Role::Dash | Role::TypeUse))
}

struct Atom {
    relation: usize,
    /// Positions among the schema's terms.
    terms: Vec<usize>,
    /// How many instances it has for each of its action, because of quantifiers.
    copies: f64,
}

/// An action, a rule or the goal.
#[derive(Default)]
struct Schema {
    /// What each parameter may be, and then each constant and quantified variable.
    terms: Vec<ObjectSet>,
    parameters: usize,
    /// The atoms that have to hold, and those that it makes true.
    required: Vec<Atom>,
    added: Vec<Atom>,
    /// In one instance.
    literals: f64,
}

impl Schema {
    fn of<'t>(operator: Node<'t>, objects: &Objects<'t>, relations: &mut Relations<'t>) -> Self {
        let (mut schema, mut names) = (Self::default(), HashMap::default());
        let declare = |schema: &mut Self, names: &mut HashMap<_, _>, list| -> f64 {
            let first = schema.terms.len();
            for (name, set) in objects.variables(list) {
                names.insert(name, schema.terms.len());
                schema.terms.push(set);
            }
            schema.terms[first..].iter().map(ObjectSet::len).product()
        };
        for field in operator.arguments() {
            match field.role() {
                Role::Variables => _ = declare(&mut schema, &mut names, field.children()),
                Role::Signature => _ = declare(&mut schema, &mut names, field.arguments()),
                _ => {}
            }
        }
        schema.parameters = schema.terms.len();

        let mut open = Vec::from_iter(operator.arguments().map(|field| (field, 1.0, true)));
        while let Some((node, mut copies, is_required)) = open.pop() {
            let role = node.role();
            if !matches!(role, Role::Atom | Role::Add | Role::Signature) {
                let variables = node.arguments().next().filter(|it| it.role() == Role::Variables);
                copies *=
                    variables.map_or(1.0, |it| declare(&mut schema, &mut names, it.children()));
                let is_at_start =
                    || node.arguments().next().and_then(Node::word) == Some(Word::START);
                let passes = role == Role::And || role == Role::Timed && is_at_start();
                schema.literals +=
                    copies * f64::from(matches!(role, Role::Delete | Role::Comparison));
                let parts = node.arguments().filter(|_| role != Role::Delete);
                open.extend(parts.map(|part| (part, copies, is_required && passes)));
                continue;
            }
            schema.literals += copies;
            let mut position = |term: Node<'t>| {
                *names.entry(term.name()).or_insert_with(|| {
                    let mut set = objects.none.clone();
                    objects.numbers.get(term.name()).inspect(|&&number| set.insert(number));
                    schema.terms.push(set);
                    schema.terms.len() - 1
                })
            };
            let terms = terms(node).map(&mut position).collect();
            let atom = Atom { relation: relations.number(node, objects), terms, copies };
            match role {
                Role::Atom if is_required => schema.required.push(atom),
                Role::Atom => {}
                _ => schema.added.push(atom),
            }
        }
        schema
    }

    /// Adds its effects to `relations`, and returns the literals of all its instances, if it has any.
    fn apply(&self, relations: &mut [Relation]) -> Option<f64> {
        let (mut terms, mut share) = (self.terms.clone(), 1.0);
        for atom in &self.required {
            let relation = &relations[atom.relation];
            share *= (relation.count / relation.capacity().max(1.0)).min(1.0);
            for (&term, column) in atom.terms.iter().zip(&relation.columns) {
                terms[term].combine(column, |own, other| own & other);
            }
        }
        let is_empty = |atom: &Atom| atom.terms.iter().any(|&term| terms[term].len() == 0.0);
        let bindings: f64 = terms[..self.parameters].iter().map(ObjectSet::len).product();
        let is_unreached = |atom: &Atom| relations[atom.relation].count == 0.0;
        if bindings == 0.0
            || self.required.iter().any(is_unreached)
            || self.required.iter().any(is_empty)
        {
            return None;
        }
        // Preconditions are written to fit each other, so there is mostly an instance for each
        // value of a parameter, however unlikely that would be by chance.
        let widest = terms[..self.parameters].iter().map(ObjectSet::len).fold(1.0, f64::max);
        let instances = (bindings * share).max(widest);
        for atom in &self.added {
            let relation = &mut relations[atom.relation];
            for (&term, column) in atom.terms.iter().zip(&mut relation.columns) {
                column.combine(&terms[term], |own, other| own | other);
            }
            let distinct: f64 = atom.terms.iter().map(|&term| terms[term].len()).product();
            relation.added += distinct.min(instances * atom.copies);
            let count = (relation.initial + relation.added).min(relation.capacity());
            relation.count = relation.count.max(count);
        }
        Some(instances * self.literals)
    }
}

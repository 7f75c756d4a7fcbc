//! A state of the world: the atoms that hold, and the values of functions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::pddl::syntax::{Node, Role, is_number};
use crate::pddl::task::Task;
use crate::pddl::typing::{Name, Typing};

/// How many formulas and terms one world evaluates before it gives up.
const BUDGET: usize = 1 << 22;

/// A predicate or a function, and then its arguments.
pub type Ground<'t> = Vec<Name<'t>>;
/// The values of variables, the innermost last.
pub type Binding<'t> = Vec<(Name<'t>, Value<'t>)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'t> {
    Number(f64),
    Object(Name<'t>),
}

impl Value<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            // Some tasks have numbers for objects.
            Self::Object(name) => {
                str::from_utf8(name).ok().filter(|_| is_number(name))?.parse().ok()
            }
        }
    }

    pub fn text(self) -> Vec<u8> {
        match self {
            Self::Number(number) => written(number).into(),
            Self::Object(name) => name.into(),
        }
    }
}

/// A number as PDDL writes it, without the noise of binary fractions.
pub fn written(number: f64) -> String {
    match format!("{number:.9}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}

/// A number with as many decimals as `model`, if that has any.
pub fn written_like(number: f64, model: Node) -> String {
    match model.name().iter().rev().position(|&byte| byte == b'.') {
        Some(decimals) => format!("{number:.0$}", decimals.min(17)),
        None => written(number),
    }
}

pub struct World<'t> {
    pub(super) task: &'t Task,
    pub typing: Typing<'t>,
    /// The rules of each derived predicate.
    pub(super) rules: HashMap<Name<'t>, Vec<Node<'t>>>,
    pub atoms: HashSet<Ground<'t>>,
    pub values: HashMap<Ground<'t>, Value<'t>>,
    /// The atoms, and the function terms, that effects have set.
    pub changed_atoms: BTreeSet<Ground<'t>>,
    pub changed_values: BTreeSet<Ground<'t>>,
    /// The atoms and function terms that have been looked up.
    pub read: RefCell<HashSet<Ground<'t>>>,
    /// The derived atoms that are being evaluated.
    pub(super) deriving: RefCell<Vec<Ground<'t>>>,
    depth: Cell<usize>,
    budget: Cell<usize>,
}

impl<'t> World<'t> {
    /// The initial state, unless it is uncertain or not understood.
    pub fn initial(task: &'t Task) -> Option<Self> {
        let mut rules: HashMap<_, Vec<_>> = HashMap::default();
        for rule in task.sections(Role::Derived) {
            rules.entry(rule.label()?.name()).or_default().push(rule);
        }
        let mut world = Self {
            task,
            typing: Typing::of(task),
            rules,
            atoms: HashSet::default(),
            values: HashMap::default(),
            changed_atoms: BTreeSet::new(),
            changed_values: BTreeSet::new(),
            read: RefCell::default(),
            deriving: RefCell::default(),
            depth: Cell::new(0),
            budget: Cell::new(BUDGET),
        };
        for fact in task.facts() {
            match fact.role() {
                Role::Add => _ = world.atoms.insert(Self::subject(fact)?),
                Role::Assignment => {
                    let value = fact.arguments().last().filter(|value| !value.is_list())?;
                    let value = value.number().map_or(Value::Object(value.name()), Value::Number);
                    world.values.insert(Self::subject(fact)?, value);
                }
                Role::Delete | Role::TimedEffect => {}
                _ => return None,
            }
        }
        Some(world)
    }

    /// The atom or the function term that an initial fact speaks of.
    pub fn subject(fact: Node<'t>) -> Option<Ground<'t>> {
        let subject = match fact.role() {
            Role::Add => fact,
            Role::Delete | Role::Assignment => fact.arguments().next()?,
            _ => return None,
        };
        Some(subject.subtree().skip(usize::from(subject.is_list())).map(Node::name).collect())
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget.get() == 0
    }

    /// Runs one level of an evaluation, unless the budget is spent or the stack could overflow.
    pub(super) fn nested<T>(&self, evaluate: impl FnOnce() -> Option<T>) -> Option<T> {
        const DEEPEST: usize = 200;
        self.budget.set(self.budget.get().checked_sub(1)?);
        if self.depth.get() == DEEPEST {
            return None;
        }
        self.depth.update(|depth| depth + 1);
        let result = evaluate();
        self.depth.update(|depth| depth - 1);
        result
    }
}

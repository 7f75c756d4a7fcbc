//! Applies actions and plans, and finds objects for an action's parameters.

use foldhash::HashMap;

use super::formulas::calculate;
use super::world::{Binding, Ground, Value, World};
use crate::pddl::syntax::{Node, Role, Word};
use crate::pddl::typing::Name;

/// An action with objects for its parameters.
#[derive(Clone)]
pub struct Instance<'t> {
    pub action: Node<'t>,
    pub binding: Binding<'t>,
}

impl<'t> Instance<'t> {
    /// There is none if the number of objects is wrong.
    pub fn new(action: Node<'t>, objects: impl Iterator<Item = Name<'t>>) -> Option<Self> {
        let variables = Vec::from_iter(action.parameters().map(|(variable, _)| variable.name()));
        let objects = Vec::from_iter(objects.map(Value::Object));
        let fits = variables.len() == objects.len();
        fits.then(|| Self { action, binding: variables.into_iter().zip(objects).collect() })
    }
}

/// When an effect takes place. An action without a duration has only a start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    End,
    Start,
}

/// What one moment of an action does. All of it is worked out before any of it is done.
#[derive(Default)]
struct Updates<'t> {
    atoms: Vec<(bool, Ground<'t>)>,
    values: Vec<(Word, Ground<'t>, Value<'t>)>,
}

impl<'t> World<'t> {
    /// Each of `steps` as an instance, with its duration as the value of `?duration`.
    pub fn instances(&self, steps: &[Node<'t>]) -> Vec<Option<Instance<'t>>> {
        let named =
            self.task.sections(Role::Action).filter_map(|it| Some((it.label()?.name(), it)));
        let actions: HashMap<_, _> = named.collect();
        let instance = |step: &Node<'t>| {
            let invocation = step.invocation()?;
            let action = *actions.get(invocation.head()?.name())?;
            let mut instance = Instance::new(action, invocation.arguments().map(Node::name))?;
            let duration = step.child(Role::StepDuration).and_then(Node::number);
            instance
                .binding
                .extend(duration.map(|it| (b"?duration".as_slice(), Value::Number(it))));
            Some(instance)
        };
        steps.iter().map(instance).collect()
    }

    /// Applies steps of a plan in the order of their times, whether or not their conditions hold.
    pub fn run(&mut self, steps: &[Node<'t>]) -> Option<()> {
        let instances: Vec<_> = self.instances(steps).into_iter().collect::<Option<_>>()?;
        let (mut moments, mut start) = (Vec::new(), 0.0);
        for (step, instance) in steps.iter().zip(&instances) {
            let number = |role| step.child(role).and_then(Node::number);
            start = number(Role::StartTime).unwrap_or(start + 1.0);
            moments.push((start, Moment::Start, instance));
            if is_durative(instance.action) {
                let end = start + number(Role::StepDuration).unwrap_or_default();
                moments.push((end.max(start.next_up()), Moment::End, instance));
            }
        }
        moments.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        moments.into_iter().try_for_each(|(_, moment, instance)| self.happen(instance, moment))
    }

    /// Applies a whole action, whether or not its condition holds.
    pub fn apply(&mut self, instance: &Instance<'t>) -> Option<()> {
        let mut instance = instance.clone();
        let duration = self.duration(&instance).map(Value::Number);
        instance.binding.extend(duration.map(|duration| (b"?duration".as_slice(), duration)));
        self.happen(&instance, Moment::Start)?;
        if is_durative(instance.action) { self.happen(&instance, Moment::End) } else { Some(()) }
    }

    /// The duration that the action has to have, if it has just one.
    pub fn duration(&self, Instance { action, binding }: &Instance<'t>) -> Option<f64> {
        let fixed = action.field(Word::DURATION).filter(|it| it.keyword() == Some(Word::EQUAL))?;
        self.value(fixed.arguments().last()?, binding)?.number()
    }

    /// Whether the condition for starting holds. An action may itself bring about the others.
    pub fn is_applicable(&self, Instance { action, binding }: &Instance<'t>) -> Option<bool> {
        let conditions = action.precondition().into_iter().flat_map(Node::conjuncts);
        let at_start = conditions.filter(|&it| moment_of(it) != Some(Moment::End));
        let values = Vec::from_iter(at_start.map(|condition| self.holds(condition, binding)));
        if values.contains(&Some(false)) {
            Some(false)
        } else {
            values.into_iter().try_fold(true, |_, it| it)
        }
    }

    /// Up to `most` instances of `action` that `accepts` says `Some(true)` of. It also sees those
    /// that lack objects for their last parameters, and says `Some(false)` to give one up. The search
    /// ends once it has been asked `tries` times.
    pub fn find_instances(
        &self,
        action: Node<'t>,
        most: usize,
        tries: usize,
        accepts: impl Fn(&Instance<'t>) -> Option<bool>,
    ) -> Vec<Instance<'t>> {
        let parameters = Vec::from_iter(action.parameters());
        let mut found = Vec::new();
        let mut pending = vec![Instance { action, binding: Binding::new() }];
        for _ in 0..tries {
            let Some(instance) =
                pending.pop().filter(|_| found.len() < most && !self.is_exhausted())
            else {
                break;
            };
            match (accepts(&instance), parameters.get(instance.binding.len())) {
                (Some(true), None) => found.push(instance),
                (Some(false), _) | (None, None) => {}
                (_, Some(&parameter)) => {
                    let cases = self.extensions(&instance.binding, [parameter].into_iter());
                    let cases = cases.into_iter().flatten().rev();
                    pending.extend(cases.map(|binding| Instance { action, binding }));
                }
            }
        }
        found
    }

    fn happen(&mut self, instance: &Instance<'t>, moment: Moment) -> Option<()> {
        let Instance { action, binding } = instance;
        // These are evaluated only so that what they look up counts as read.
        for condition in action.precondition().into_iter().flat_map(Node::conjuncts) {
            self.holds(condition, binding);
        }
        let bounds = action.field(Word::DURATION).into_iter().flat_map(Node::subtree);
        bounds
            .filter(|it| it.role() != Role::Arithmetic)
            .for_each(|it| _ = self.value(it, binding));

        let mut updates = Updates::default();
        if let Some(effect) = action.field(Word::EFFECT) {
            // A durative action's effects without a time are continuous, and complete at its end.
            let is_due = !is_durative(*action) || moment == Moment::End;
            self.collect(effect, binding, (moment, is_due), &mut updates)?;
        }
        // An atom that is both deleted and added holds.
        updates.atoms.sort_by_key(|&(is_added, _)| is_added);
        for (is_added, atom) in updates.atoms {
            self.changed_atoms.insert(atom.clone());
            _ = if is_added { self.atoms.insert(atom) } else { self.atoms.remove(&atom) };
        }
        for (operator, target, mut value) in updates.values {
            if !matches!(operator, Word::ASSIGN | Word::EQUAL) {
                self.read.get_mut().insert(target.clone());
                // The cost so far is no part of the state, and planners expect it to start at 0.
                if target == [b"total-cost"] {
                    continue;
                }
                let operands = [self.values.get(&target)?.number()?, value.number()?];
                value = Value::Number(calculate(operator, &operands)?);
            }
            self.changed_values.insert(target.clone());
            self.values.insert(target, value);
        }
        Some(())
    }

    /// `is_due` says whether a literal or an assignment in this place happens at `moment`.
    fn collect(
        &self,
        effect: Node<'t>,
        binding: &Binding<'t>,
        (moment, is_due): (Moment, bool),
        updates: &mut Updates<'t>,
    ) -> Option<()> {
        let (first, last) = (effect.arguments().next(), effect.arguments().last());
        let timing = (moment, moment_of(effect).map_or(is_due, |own| own == moment));
        self.nested(|| {
            match effect.role() {
                Role::Add | Role::Delete | Role::Assignment if !is_due => {}
                Role::Add => updates.atoms.push((true, self.ground(effect, binding)?)),
                Role::Delete => updates.atoms.push((false, self.ground(last?, binding)?)),
                Role::Assignment => {
                    let (target, value) =
                        (self.ground(first?, binding)?, self.value(last?, binding)?);
                    updates.values.push((effect.keyword()?, target, value));
                }
                Role::When if !self.holds(first?, binding)? => {}
                Role::When | Role::TimedEffect => self.collect(last?, binding, timing, updates)?,
                Role::Effects => {
                    effect
                        .arguments()
                        .try_for_each(|it| self.collect(it, binding, timing, updates))?;
                }
                Role::ForEach => {
                    for case in self.extensions(binding, first?.children().typed())? {
                        self.collect(last?, &case, timing, updates)?;
                    }
                }
                _ => return None,
            }
            Some(())
        })
    }
}

fn is_durative(action: Node) -> bool {
    action.keyword() == Some(Word::DURATIVE_ACTION)
}

/// `over all` counts as the end.
fn moment_of(node: Node) -> Option<Moment> {
    let is_timed = matches!(node.role(), Role::Timed | Role::TimedEffect);
    let time = node.arguments().next().filter(|_| is_timed)?;
    Some(if time.word() == Some(Word::START) { Moment::Start } else { Moment::End })
}

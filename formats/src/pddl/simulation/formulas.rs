//! Evaluates conditions and terms. `None` means that the answer is not known, as when a variable
//! has no value yet.

use super::world::{Binding, Ground, Value, World};
use crate::pddl::syntax::{Node, Role, Word};
use crate::pddl::typing::Type;

impl<'t> World<'t> {
    pub fn holds(&self, condition: Node<'t>, binding: &Binding<'t>) -> Option<bool> {
        let mut parts = condition.arguments().map(|part| self.holds(part, binding));
        self.nested(|| match condition.role() {
            Role::Atom => self.atom(self.ground(condition, binding)?),
            Role::And => decide(parts, false),
            Role::Or => decide(parts, true),
            Role::Not => parts.next()?.map(|holds| !holds),
            Role::Imply => {
                let is_vacuous = parts.next()?.map(|premise| !premise);
                decide(std::iter::once(is_vacuous).chain(parts), true)
            }
            Role::Timed => self.holds(condition.arguments().last()?, binding),
            Role::Preference => {
                self.holds(condition.arguments().last()?, binding);
                Some(true)
            }
            Role::Quantifier => {
                let [variables, body] = condition.arguments().exactly()?;
                let cases = self.extensions(binding, variables.children().typed())?;
                let exists = condition.keyword() == Some(Word::EXISTS);
                decide(cases.iter().map(|case| self.holds(body, case)), exists)
            }
            Role::Comparison => {
                let [left, right] = condition.arguments().exactly()?;
                compare(
                    condition.keyword()?,
                    self.value(left, binding)?,
                    self.value(right, binding)?,
                )
            }
            _ => None,
        })
    }

    pub fn value(&self, term: Node<'t>, binding: &Binding<'t>) -> Option<Value<'t>> {
        let bound = |name: &[u8]| binding.iter().rfind(|(own, _)| *own == name).map(|it| it.1);
        let stored = |ground: Ground<'t>| {
            let value = self.values.get(&ground).copied();
            self.read.borrow_mut().insert(ground);
            value
        };
        self.nested(|| match term.role() {
            Role::Number => term.number().map(Value::Number),
            Role::VariableUse => bound(term.name()),
            Role::Syntax if term.word() == Some(Word::ELAPSED) => bound(b"?duration"),
            Role::ObjectUse => Some(Value::Object(term.name())),
            Role::Operand => stored(vec![term.name()]).or(Some(Value::Object(term.name()))),
            Role::Call => stored(self.ground(term, binding)?),
            Role::Arithmetic => {
                let operands = term.arguments().map(|it| self.value(it, binding)?.number());
                calculate(term.keyword()?, &operands.collect::<Option<Vec<_>>>()?)
                    .map(Value::Number)
            }
            _ => None,
        })
    }

    /// An atom or a function term with objects for its arguments.
    pub fn ground(&self, node: Node<'t>, binding: &Binding<'t>) -> Option<Ground<'t>> {
        let arguments = node.arguments().map(|argument| match self.value(argument, binding)? {
            Value::Object(name) => Some(name),
            Value::Number(_) => None,
        });
        std::iter::once(Some(node.head().unwrap_or(node).name())).chain(arguments).collect()
    }

    /// The binding with each combination of objects for `variables`.
    pub(super) fn extensions(
        &self,
        binding: &Binding<'t>,
        variables: impl Iterator<Item = (Node<'t>, Type<'t>)>,
    ) -> Option<Vec<Binding<'t>>> {
        const MOST: usize = 1 << 16;
        let mut cases = vec![binding.clone()];
        for (variable, of_type) in variables {
            let objects = Vec::from_iter(self.typing.objects_of(of_type));
            if cases.len() * objects.len() > MOST {
                return None;
            }
            let pairs =
                cases.iter().flat_map(|case| objects.iter().map(move |it| (case, it.name())));
            let extended = pairs.map(|(case, object)| {
                self.nested(|| {
                    Some([&case[..], &[(variable.name(), Value::Object(object))]].concat())
                })
            });
            cases = extended.collect::<Option<_>>()?;
        }
        Some(cases)
    }

    fn atom(&self, atom: Ground<'t>) -> Option<bool> {
        let Some(rules) = self.rules.get(atom[0]) else {
            let holds = self.atoms.contains(&atom);
            self.read.borrow_mut().insert(atom);
            return Some(holds);
        };
        // A derivation that needs its own result is none.
        if self.deriving.borrow().contains(&atom) {
            return Some(false);
        }
        self.deriving.borrow_mut().push(atom.clone());
        let derives = |rule: &Node<'t>| {
            let [head, body] = rule.arguments().exactly()?;
            let variables = head.parameters().map(|(variable, _)| variable.name());
            self.holds(body, &variables.zip(atom[1..].iter().map(|it| Value::Object(it))).collect())
        };
        let holds = decide(rules.iter().map(derives), true);
        self.deriving.borrow_mut().pop();
        holds
    }
}

/// A conjunction or a disjunction, which one part with the value `decisive` decides.
fn decide(parts: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut otherwise = Some(!decisive);
    for part in parts {
        if part == Some(decisive) {
            return part;
        }
        otherwise = otherwise.and(part);
    }
    otherwise
}

fn compare(operator: Word, left: Value, right: Value) -> Option<bool> {
    if let (Word::EQUAL, Value::Object(_), Value::Object(_)) = (operator, left, right) {
        return Some(left == right);
    }
    let order = left.number()?.partial_cmp(&right.number()?)?;
    Some(match operator {
        Word::LESS => order.is_lt(),
        Word::AT_MOST => order.is_le(),
        Word::GREATER => order.is_gt(),
        Word::AT_LEAST => order.is_ge(),
        _ => order.is_eq(),
    })
}

/// The result of arithmetic, or of an assignment such as `increase`, if it is a finite number.
pub fn calculate(operator: Word, operands: &[f64]) -> Option<f64> {
    let result = match (operator, operands) {
        (Word::PLUS | Word::INCREASE, _) => operands.iter().sum(),
        (Word::TIMES | Word::SCALE_UP, _) => operands.iter().product(),
        (Word::MINUS, [only]) => -only,
        (Word::MINUS | Word::DECREASE, [left, right]) => left - right,
        (Word::DIVIDE | Word::SCALE_DOWN, [left, right]) => left / right,
        _ => return None,
    };
    Some(result).filter(|result: &f64| result.is_finite())
}

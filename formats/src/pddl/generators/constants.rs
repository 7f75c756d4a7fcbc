//! `fold-constants`. An edit is arithmetic whose operands are all numbers, or a comparison of a
//! number with arithmetic that has another: `(> 5 (- 7 (f)))` becomes `(> (f) 2)`.

use super::prelude::*;
use crate::pddl::simulation::{calculate, written};

pub struct FoldConstants;

impl Cut for FoldConstants {
    const NOUN: &'static str = "term";

    fn about(&self) -> About {
        let description = "Works out arithmetic on numbers, also across a comparison";
        About::new("fold-constants", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        use Role::*;
        let nodes = task.within(&[Derived, Action, Method, Goal, Constraints, Metric]);
        nodes.filter(|&node| folded(node).is_some())
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for node in nodes {
            change.replace(node, folded(node)?);
        }
        change.apply()
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Worked out {}.", named(nodes))
    }
}

fn folded(node: Node) -> Option<Vec<u8>> {
    match node.role() {
        Role::Arithmetic => {
            let operands: Vec<_> = node.arguments().map(constant).collect::<Option<_>>()?;
            exact(node.keyword()?, &operands)
        }
        Role::Comparison => solved(node),
        _ => None,
    }
}

/// The comparison with its two numbers on one side.
fn solved(comparison: Node) -> Option<Vec<u8>> {
    let (bound, arithmetic, is_bound_first) = number_and_term(comparison)?;
    let (operand, term, is_operand_first) = number_and_term(arithmetic)?;
    let operator = arithmetic.keyword().filter(|_| arithmetic.role() == Role::Arithmetic)?;
    let (bound, turns) = match (operator, is_operand_first) {
        (Word::PLUS, _) => (exact(Word::MINUS, &[bound, operand])?, false),
        (Word::MINUS, false) => (exact(Word::PLUS, &[bound, operand])?, false),
        (Word::MINUS, true) => (exact(Word::MINUS, &[operand, bound])?, true),
        (Word::TIMES, _) => (exact(Word::DIVIDE, &[bound, operand])?, operand < 0.0),
        (Word::DIVIDE, false) => (exact(Word::TIMES, &[bound, operand])?, operand < 0.0),
        _ => return None,
    };
    let mut parts = [comparison.head()?.text(), term.text(), &bound];
    if is_bound_first != turns {
        parts.swap(1, 2);
    }
    Some(shown(&parts))
}

/// The two arguments of `list` if just one is a number, and whether that comes first.
fn number_and_term(list: Node<'_>) -> Option<(f64, Node<'_>, bool)> {
    let [left, right] = list.arguments().exactly()?;
    match (constant(left), constant(right)) {
        (Some(number), None) => Some((number, right, true)),
        (None, Some(number)) => Some((number, left, false)),
        _ => None,
    }
}

fn constant(node: Node) -> Option<f64> {
    node.number().filter(|_| node.role() == Role::Number)
}

/// A result that cannot be written exactly, such as a third, is none.
fn exact(operator: Word, operands: &[f64]) -> Option<Vec<u8>> {
    let result = calculate(operator, operands)?;
    let text = written(result);
    ((text.parse::<f64>().ok()? - result).abs() <= 1e-14 * result.abs()).then(|| text.into())
}

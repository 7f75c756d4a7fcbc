//! `keep-core`: if a small SAT solver soon refutes the formula, only the clauses that it used stay.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use foldhash::HashMap;

use crate::cnf::Formula;
use crate::cnf::draft::Draft;
use crate::cnf::reader::Syntax;
use crate::fn_generator::FnGenerator;
use crate::{About, AnyGenerator, Key, Stage};

/// A larger formula would keep the search waiting, and is cut down by other means first.
const MOST_LITERALS: usize = 300_000;
/// The solver's budget is counted in decisions and learnt literals, so that it is the same on every
/// machine, and grows no faster than the formula.
const STEPS_PER_LITERAL: usize = 20;
const LEAST_STEPS: usize = 100_000;
/// A core is seldom minimal, and solving it again often gives a smaller one.
const MOST_ROUNDS: usize = 4;

pub fn keep_core() -> AnyGenerator<Formula> {
    let description = "Keep only an unsatisfiable core, if one is found quickly";
    FnGenerator {
        about: About::new("keep-core", Stage::Shortcut, description),
        message: ("Kept", "unsatisfiable core"),
        edits: |formula: &Formula| {
            vec![(); usize::from(formula.syntax().literals.len() <= MOST_LITERALS)]
        },
        apply: |formula, _| {
            let syntax = formula.syntax();
            let mut core = refute(syntax, &Vec::from_iter(0..syntax.clauses.len()))?;
            for _ in 1..MOST_ROUNDS {
                match refute(syntax, &core) {
                    Some(smaller) if smaller.len() < core.len() => core = smaller,
                    _ => break,
                }
            }
            let mut draft = Draft::of(formula);
            draft.is_removed.fill(true);
            for clause in core {
                draft.is_removed[clause] = false;
            }
            draft.finish()
        },
        key: |_, _| Key::of(()),
    }
    .into_any()
}

/// Those of `clauses` that a refutation uses. Each clause holds only under an assumption of its
/// own, and the solver names the assumptions that it needed.
fn refute(syntax: &Syntax, clauses: &[usize]) -> Option<Vec<usize>> {
    let budget = Budget(Cell::new(LEAST_STEPS + STEPS_PER_LITERAL * syntax.literals.len()));
    let mut solver = Solver::new(SolverOpts::default(), budget);
    let (mut variables, mut assumptions) = (HashMap::default(), Vec::new());
    for &clause in clauses {
        let assumption = Lit::new(solver.new_var_default(), true);
        let mut literals = vec![!assumption];
        for &literal in syntax.literals_of(&syntax.clauses[clause]) {
            let variable =
                variables.entry(literal.abs()).or_insert_with(|| solver.new_var_default());
            literals.push(Lit::new(*variable, literal > 0));
        }
        solver.add_clause_reuse(&mut literals);
        assumptions.push(assumption);
    }
    (solver.solve_limited(&assumptions) == lbool::FALSE).then(|| {
        let used = clauses.iter().zip(assumptions);
        used.filter(|(_, it)| solver.unsat_core_contains_var(it.var())).map(|(&it, _)| it).collect()
    })
}

/// The steps that the solver has left.
struct Budget(Cell<usize>);

impl Budget {
    fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps));
    }
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.spend(clause.len());
    }

    fn stop(&self) -> bool {
        self.spend(1);
        self.0.get() == 0
    }
}

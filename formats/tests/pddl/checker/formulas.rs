//! The checks on conditions, effects and terms.

use super::{Checker, Expr, Type};

const NUMBERS: &[&str] = &[":numeric-fluents", ":fluents"];
const DISJUNCTION: &[&str] = &[":disjunctive-preconditions", ":adl"];
const CONDITIONAL_EFFECTS: &[&str] = &[":conditional-effects", ":adl"];

impl Checker {
    pub(super) fn condition(&mut self, condition: &Expr, positive: bool) {
        self.check(condition.is_list(), "not a condition", condition);
        match (condition.head(), condition.tail()) {
            ("" | "and", parts) => parts.iter().for_each(|part| self.condition(part, positive)),
            ("or", parts) => {
                self.require(DISJUNCTION);
                parts.iter().for_each(|part| self.condition(part, positive));
            }
            ("not", [part]) => {
                if part.head() != "=" {
                    self.require(&[":negative-preconditions", DISJUNCTION[0], ":adl"]);
                }
                self.condition(part, !positive);
            }
            ("imply", [premise, conclusion]) => {
                self.require(DISJUNCTION);
                self.condition(premise, !positive);
                self.condition(conclusion, positive);
            }
            (quantifier @ ("exists" | "forall"), [variables, body]) => {
                let own = match quantifier {
                    "exists" => ":existential-preconditions",
                    _ => ":universal-preconditions",
                };
                self.require(&[own, ":quantified-preconditions", ":adl"]);
                self.quantified(variables, |checker| checker.condition(body, positive));
            }
            ("preference", [name @ .., body]) => {
                self.require(&[":preferences", ":goal-utilities"]);
                self.preferences.extend(name.iter().map(|name| name.text().into()));
                self.condition(body, positive);
            }
            ("at" | "over" | "within" | "hold-after", [Expr::Symbol(_), body @ Expr::List(_)])
                if !self.functions.contains_key(body.head()) =>
            {
                self.condition(body, positive);
            }
            ("always" | "sometime" | "at-most-once", [body]) | ("hold-during", [_, _, body]) => {
                self.condition(body, positive);
            }
            ("sometime-after" | "sometime-before", [first, second])
            | ("always-within", [_, first, second]) => {
                self.condition(first, positive);
                self.condition(second, positive);
            }
            ("=" | "<" | "<=" | ">" | ">=", [left, right]) => {
                let are_numbers = [left, right].map(|term| self.term(term) == ["number"]);
                self.check(are_numbers[0] == are_numbers[1], "mixed comparison", condition);
                if are_numbers[0] {
                    self.require(NUMBERS);
                } else if !left.is_list() && !right.is_list() {
                    self.require(&[":equality", ":adl"]);
                }
            }
            (predicate, _) => {
                let head = self.deriving.clone();
                self.dependencies.extend(head.map(|head| (head, predicate.into(), positive)));
                self.atom(condition);
            }
        }
    }

    pub(super) fn effect(&mut self, effect: &Expr) {
        self.check(effect.is_list(), "not an effect", effect);
        match (effect.head(), effect.tail()) {
            ("" | "and", parts) | ("oneof", parts @ [_, ..]) => {
                parts.iter().for_each(|part| self.effect(part));
            }
            ("probabilistic", outcomes @ [_, ..]) => {
                self.require(&[":probabilistic-effects", ":mdp"]);
                for pair in outcomes.chunks(2) {
                    let is_weighted = pair.len() == 2 && pair[0].text().parse::<f64>().is_ok();
                    self.check(is_weighted, "probability", pair);
                    self.effect(&pair[pair.len() - 1]);
                }
            }
            ("not", [atom]) => self.atom(atom),
            ("forall", [variables, body]) => {
                self.require(CONDITIONAL_EFFECTS);
                self.quantified(variables, |checker| checker.effect(body));
            }
            ("when", [condition, body]) => {
                self.require(CONDITIONAL_EFFECTS);
                self.condition(condition, true);
                self.effect(body);
            }
            ("at", [Expr::Symbol(_), body @ Expr::List(_)])
                if !self.functions.contains_key(body.head()) =>
            {
                self.effect(body);
            }
            ("increase" | "decrease", [to, value]) if to.head() == "reward" => {
                self.term(to);
                self.term(value);
            }
            ("=" | "assign" | "increase" | "decrease" | "scale-up" | "scale-down", [to, value]) => {
                let name = if to.is_list() { to.head() } else { to.text() };
                self.check(self.functions.contains_key(name), "assignment's target", to);
                let (expected, found) = (self.term(to), self.term(value));
                self.check(self.fits(&found, &expected), "ill-typed value", effect);
                if expected == ["number"] && effect.head() != "=" && name != "total-cost" {
                    self.require(NUMBERS);
                }
            }
            _ => self.atom(effect),
        }
    }

    pub(super) fn duration(&mut self, duration: &Expr) {
        match (duration.head(), duration.tail()) {
            ("and", parts) => parts.iter().for_each(|part| self.duration(part)),
            ("=" | "<=" | ">=", [variable, value]) if variable.text() == "?duration" => {
                self.term(value);
            }
            _ => self.check(false, "malformed duration", duration),
        }
    }

    pub(super) fn term(&mut self, term: &Expr) -> Type {
        let name = if term.is_list() { term.head() } else { term.text() };
        if let Some((_, of_type)) = self.scope.iter().rfind(|(variable, _)| variable == name) {
            return of_type.clone();
        }
        if let Some(of_type) = self.objects.get(name).filter(|_| !term.is_list()) {
            return of_type.clone();
        }
        if let Some((parameters, result)) = self.functions.get(name).cloned() {
            self.arguments(term, &parameters);
            return result;
        }
        match (name, term.tail()) {
            ("+" | "*" | "/" | "-", operands @ [_, _, ..]) | ("-", operands @ [_]) => {
                for operand in operands {
                    let is_number = self.term(operand) == ["number"];
                    self.check(is_number, "ill-typed operand", operand);
                }
            }
            ("is-violated", [name]) => {
                self.check(self.preferences.contains(name.text()), "undeclared preference", name);
            }
            ("reward", []) => self.require(&[":rewards", ":mdp"]),
            ("total-time" | "#t", []) => {}
            _ => self.check(name.parse::<f64>().is_ok(), "undeclared term", term),
        }
        vec!["number".into()]
    }

    fn quantified(&mut self, variables: &Expr, check_body: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.bind(variables.items());
        self.check(self.scope.len() > outer, "quantifier without variables", "");
        check_body(self);
        self.scope.truncate(outer);
    }

    pub(super) fn atom(&mut self, atom: &Expr) {
        match self.predicates.get(atom.head()).cloned() {
            Some(parameters) => self.arguments(atom, &parameters),
            None => self.check(false, "undeclared predicate", atom),
        }
    }

    pub(super) fn arguments(&mut self, call: &Expr, parameters: &[Type]) {
        self.check(call.tail().len() == parameters.len(), "arity", call);
        for (argument, expected) in call.tail().iter().zip(parameters) {
            let found = self.term(argument);
            self.check(self.fits(&found, expected), "ill-typed argument", call);
        }
    }

    fn fits(&self, found: &Type, expected: &Type) -> bool {
        let mut above = found.clone();
        for _ in 0..self.parents.len() {
            let parents = above.iter().filter_map(|name| self.parents.get(name)).flatten();
            let new: Vec<_> = parents.filter(|name| !above.contains(name)).cloned().collect();
            if new.is_empty() {
                break;
            }
            above.extend(new);
        }
        expected.iter().any(|name| name == "object" || above.contains(name))
    }
}

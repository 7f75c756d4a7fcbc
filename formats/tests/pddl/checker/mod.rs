//! Checks that a task is valid PDDL: every name declared, arities and types in agreement, rules
//! stratified, requirements stated. It is written apart from the code that it checks.

mod formulas;
mod invocations;
mod sexpr;

use std::collections::{BTreeMap, BTreeSet};

use panga_formats::Bytes;
pub use sexpr::Expr;

/// The members of an `either`, or one type.
type Type = Vec<String>;
type Typed<'e> = Vec<(&'e Expr, Type)>;

/// What is wrong with the task. Each fault starts with its kind and a colon.
pub fn faults(files: &[Bytes]) -> BTreeSet<String> {
    let [domain, problem] = [0, 1].map(|file| Expr::read(&files[file]));
    let sections = || domain.tail().iter().chain(problem.tail());
    let mut checker = Checker::default();
    let named = |file: &Expr, head: &str| {
        file.tail().iter().find(|section| section.head() == head).map(|s| s.tail().to_vec())
    };
    checker.check(named(&domain, "domain") == named(&problem, ":domain"), "domain name", "");
    let aim = if named(&problem, ":htn").is_some() { ":htn" } else { ":goal" };
    for head in [":init", aim] {
        checker.check(named(&problem, head).is_some(), "missing section", head);
    }
    sections().for_each(|section| checker.declare(section));
    sections().for_each(|section| checker.section(section));
    checker.check_strata();
    files[2..].iter().for_each(|plan| checker.plan(&String::from_utf8_lossy(plan)));
    checker.faults
}

#[derive(Default)]
struct Checker {
    faults: BTreeSet<String>,
    requirements: BTreeSet<String>,
    parents: BTreeMap<String, Type>,
    objects: BTreeMap<String, Type>,
    predicates: BTreeMap<String, Vec<Type>>,
    functions: BTreeMap<String, (Vec<Type>, Type)>,
    /// Actions and compound tasks, with their parameters and whether they take time.
    actions: BTreeMap<String, (Vec<Type>, bool)>,
    preferences: BTreeSet<String>,
    scope: Vec<(String, Type)>,
    /// The predicate whose rule is being checked.
    deriving: Option<String>,
    /// A derived predicate, one in its body, and whether that occurs positively.
    dependencies: Vec<(String, String, bool)>,
}

impl Checker {
    fn check(&mut self, holds: bool, kind: &str, detail: impl std::fmt::Debug) {
        if !holds {
            self.faults.insert(format!("{kind}: {detail:?}"));
        }
    }

    fn require(&mut self, any_of: &[&str]) {
        let stated = any_of.iter().any(|name| self.requirements.contains(*name));
        self.check(stated, &format!("missing requirement {}", &any_of[0][1..]), "");
    }

    fn typed<'e>(&mut self, list: &'e [Expr], default: &str) -> Typed<'e> {
        let (mut typed, mut pending) = (Vec::new(), Vec::new());
        let mut items = list.iter();
        while let Some(item) = items.next() {
            let of_type = match item.text().strip_prefix('-') {
                None => {
                    pending.push(item);
                    continue;
                }
                Some("") => match items.next() {
                    Some(Expr::Symbol(name)) => vec![name.clone()],
                    Some(either) => either.tail().iter().map(|name| name.text().into()).collect(),
                    None => Vec::new(),
                },
                Some(glued) => vec![glued.into()],
            };
            self.check(!pending.is_empty() && !of_type.is_empty(), "dangling type", &of_type);
            for name in of_type.iter().filter(|&name| name != "number") {
                self.require(&[":typing", ":adl"]);
                let is_known = name == "object" || self.parents.contains_key(name);
                self.check(is_known, "undeclared type", name);
            }
            typed.extend(pending.drain(..).map(|item| (item, of_type.clone())));
        }
        typed.extend(pending.into_iter().map(|item| (item, vec![default.into()])));
        typed
    }

    fn parameter_types(&mut self, signature: &Expr) -> Vec<Type> {
        self.typed(signature.tail(), "object").into_iter().map(|(_, of_type)| of_type).collect()
    }

    fn bind(&mut self, variables: &[Expr]) {
        for (variable, of_type) in self.typed(variables, "object") {
            self.check(variable.text().starts_with('?'), "not a variable", variable);
            self.scope.push((variable.text().into(), of_type));
        }
    }

    fn declare(&mut self, section: &Expr) {
        let body = section.tail();
        match section.head() {
            ":requirements" => self.requirements.extend(body.iter().map(|name| name.text().into())),
            ":types" => {
                self.require(&[":typing", ":adl"]);
                self.parents.extend(body.iter().map(|name| (name.text().into(), Vec::new())));
                for (name, parents) in self.typed(body, "object") {
                    let known = self.parents.entry(name.text().into()).or_default();
                    let is_object = |names: &Type| names == &["object"];
                    let is_new = known.is_empty()
                        || !(is_object(known)
                            || is_object(&parents)
                            || known.contains(&parents[0]));
                    known.extend(parents);
                    self.check(is_new, "repeated type", name);
                }
            }
            ":constants" | ":objects" => {
                let (blocks, public): (Vec<_>, Vec<_>) =
                    body.iter().cloned().partition(Expr::is_list);
                for list in blocks.iter().map(|block| &block.tail()[1..]).chain([&public[..]]) {
                    for (name, of_type) in self.typed(list, "object") {
                        self.objects.entry(name.text().into()).or_default().extend(of_type);
                    }
                }
                for block in &blocks {
                    self.require(&[":unfactored-privacy"]);
                    self.check(block.tail().len() > 1, "empty block", block);
                    self.term(&block.tail()[0]);
                }
                return;
            }
            ":predicates" => {
                let mut signatures = Vec::new();
                for item in body {
                    if item.head() != ":private" {
                        signatures.push(item);
                        continue;
                    }
                    self.require(&[":unfactored-privacy"]);
                    let (owner, members) = item
                        .tail()
                        .split_at(item.tail().iter().take_while(|it| !it.is_list()).count());
                    self.typed(owner, "object");
                    let is_owned = |member: &Expr| member.tail().contains(&owner[0]);
                    self.check(
                        !members.is_empty() && members.iter().all(is_owned),
                        "private block",
                        item,
                    );
                    signatures.extend(members);
                }
                for signature in signatures {
                    let types = self.parameter_types(signature);
                    self.predicates.insert(signature.head().into(), types);
                }
                return;
            }
            ":functions" => {
                for (signature, result) in self.typed(body, "number") {
                    match result == ["number"] {
                        true => self.require(&[":numeric-fluents", ":fluents", ":action-costs"]),
                        false => self.require(&[":object-fluents", ":fluents"]),
                    }
                    let types = self.parameter_types(signature);
                    self.functions.insert(signature.head().into(), (types, result));
                }
            }
            head @ (":action" | ":durative-action" | ":task") => {
                let (agent, fields) = split_agent(&body[1..]);
                let own = fields.chunks(2).find(|field| field[0].text() == ":parameters");
                let lists = [agent, own.map_or(&[][..], |field| field[1].items())];
                let types =
                    lists.into_iter().flat_map(|list| self.typed(list, "object")).map(|it| it.1);
                let action = (types.collect(), head == ":durative-action");
                self.actions.insert(body[0].text().into(), action);
            }
            _ => return,
        }
        self.check(!body.is_empty(), "empty section", section.head());
    }

    fn section(&mut self, section: &Expr) {
        self.scope.clear();
        self.deriving = None;
        match (section.head(), section.tail()) {
            (":action", [_, fields @ ..]) => {
                let (agent, fields) = split_agent(fields);
                if !agent.is_empty() {
                    self.require(&[":multi-agent"]);
                    self.bind(agent);
                }
                let is_sensing = fields.iter().any(|field| field.text() == ":observe");
                self.action(
                    fields,
                    &[":parameters", if is_sensing { ":observe" } else { ":effect" }],
                );
            }
            (":task", _) => self.require(&[":hierarchy"]),
            (":method", [_, fields @ ..]) | (":htn", fields) => self.network(fields),
            (":process" | ":event", [_, fields @ ..]) => {
                self.require(&[":time"]);
                self.action(fields, &[":parameters", ":effect"]);
            }
            (":durative-action", [_, fields @ ..]) => {
                self.require(&[":durative-actions"]);
                self.scope.push(("?duration".into(), vec!["number".into()]));
                self.action(fields, &[":parameters", ":duration", ":condition", ":effect"]);
            }
            (":derived", [head, body]) => {
                self.require(&[":derived-predicates"]);
                self.bind(head.tail());
                let arity = self.predicates.get(head.head()).map(Vec::len);
                self.check(arity == Some(self.scope.len()), "rule's head", head);
                self.deriving = Some(head.head().into());
                self.condition(body, true);
            }
            (":init", facts) => self.initial_state(facts),
            (":goal", [goal]) => self.condition(goal, true),
            (":constraints", [constraint]) => {
                self.require(&[":constraints"]);
                self.condition(constraint, true);
            }
            (":metric", [_, term]) => drop(self.term(term)),
            (head @ (":derived" | ":goal" | ":constraints" | ":metric"), _) => {
                self.check(false, "malformed section", head);
            }
            _ => {}
        }
    }

    fn action(&mut self, fields: &[Expr], needed: &[&str]) {
        for key in needed {
            self.check(fields.iter().any(|field| field.text() == *key), "missing field", key);
        }
        for field in fields.chunks(2) {
            match (field[0].text(), field.get(1)) {
                (":parameters" | ":vars", Some(variables)) => self.bind(variables.items()),
                (":precondition" | ":condition", Some(condition)) => {
                    self.condition(condition, true)
                }
                (":observe", Some(atom)) => {
                    self.require(&[":contingent"]);
                    self.atom(atom);
                }
                (":effect", Some(effect)) => self.effect(effect),
                (":duration", Some(duration)) => self.duration(duration),
                _ => self.check(false, "malformed field", field),
            }
        }
    }

    fn initial_state(&mut self, facts: &[Expr]) {
        let mut values = BTreeMap::new();
        for fact in facts
            .iter()
            .flat_map(|it| if it.head() == "and" { it.tail() } else { std::slice::from_ref(it) })
        {
            if let "oneof" | "or" | "unknown" = fact.head() {
                self.require(&[":contingent"]);
                self.check(!fact.tail().is_empty(), "empty choice", fact);
                fact.tail().iter().for_each(|member| self.effect(member));
                continue;
            }
            let (subject, value) = match (fact.head(), fact.tail()) {
                ("=", [term, value]) => (term, value.text()),
                ("not", [atom]) => (atom, "false"),
                ("at", [_, Expr::List(_)]) => {
                    self.require(&[":timed-initial-literals"]);
                    (fact, "true")
                }
                _ => (fact, "true"),
            };
            let earlier = values.insert(format!("{subject:?}"), value);
            self.check(earlier.is_none(), "repeated fact", subject);
            self.effect(fact);
        }
    }

    /// No predicate may depend on its own negation.
    fn check_strata(&mut self) {
        for (head, negated, _) in
            self.dependencies.clone().iter().filter(|(.., positive)| !positive)
        {
            let mut reached = BTreeSet::from([negated]);
            let mut pending = vec![negated];
            while let Some(next) = pending.pop() {
                let bodies = self.dependencies.iter().filter(|(from, ..)| from == next);
                pending.extend(bodies.map(|(_, to, _)| to).filter(|to| reached.insert(to)));
            }
            self.check(!reached.contains(head), "unstratified", head);
        }
    }
}

/// An action's `:agent` without its key, and the fields after it.
fn split_agent(fields: &[Expr]) -> (&[Expr], &[Expr]) {
    match fields {
        [key, rest @ ..] if key.text() == ":agent" => {
            rest.split_at(rest.iter().take_while(|it| !it.text().starts_with(':')).count())
        }
        _ => (&[], fields),
    }
}

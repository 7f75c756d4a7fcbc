//! Grounds PDDL tasks in typed STRIPS with negative preconditions and equality.

use foldhash::{HashMap, HashSet};

use crate::strips::{Operator, Task};

#[derive(Default)]
struct Expression<'a> {
    /// A symbol, or the first symbol of a list.
    head: &'a str,
    rest: Vec<Self>,
}

type Atom<'a> = Vec<&'a str>;

fn parse<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Expression<'a>> {
    let mut items = match tokens.next()? {
        ")" => return None,
        "(" => Vec::from_iter(std::iter::from_fn(|| parse(tokens))),
        head => return Some(Expression { head, rest: Vec::new() }),
    };
    let head = if items.is_empty() { "and" } else { items.remove(0).head };
    Some(Expression { head, rest: items })
}

impl<'a> Expression<'a> {
    fn words(&self) -> Atom<'a> {
        std::iter::once(self.head).chain(self.rest.iter().map(|it| it.head)).collect()
    }

    /// Sorts its atoms into the negative and the positive ones.
    fn literals(&self, is_positive: bool, into: &mut [Vec<Atom<'a>>; 2]) {
        match self.head {
            "and" | ":goal" | ":init" | "not" => {
                let is_positive = is_positive != (self.head == "not");
                self.rest.iter().for_each(|part| part.literals(is_positive, into));
            }
            "increase" => {}
            _ => into[usize::from(is_positive)].push(self.words()),
        }
    }

    fn field(&self, name: &str) -> [Vec<Atom<'a>>; 2] {
        let mut literals = Default::default();
        let value = self.rest.iter().skip_while(|it| it.head != name).nth(1);
        value.inspect(|value| value.literals(true, &mut literals));
        literals
    }
}

/// The names of a typed list with their types.
fn typed<'a>(words: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let of_type = |at: usize| words[at..].iter().skip_while(|&&word| word != "-").nth(1);
    let is_name = |&at: &usize| words[at] != "-" && (at == 0 || words[at - 1] != "-");
    (0..words.len())
        .filter(is_name)
        .map(|at| (words[at], *of_type(at).unwrap_or(&"object")))
        .collect()
}

type Binding<'a> = Vec<(&'a str, &'a str)>;

fn bind<'a>(atom: &Atom<'a>, binding: &Binding<'a>) -> Atom<'a> {
    let value = |word| binding.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1);
    atom.iter().copied().map(value).collect()
}

/// The task, and the partial bindings that it took, unless those were more than `most_work`.
pub fn ground(text: &str, most_work: usize) -> Option<(Task, usize)> {
    let code = text.lines().map(|line| line.split(';').next().unwrap_or_default());
    let text =
        Vec::from_iter(code).join(" ").to_lowercase().replace('(', " ( ").replace(')', " ) ");
    let mut tokens = text.split_whitespace();
    let files = Vec::from_iter(std::iter::from_fn(|| parse(&mut tokens)));
    let sections =
        |name: &'static str| files.iter().flat_map(|it| &it.rest).filter(move |it| it.head == name);
    let declared = |name| sections(name).flat_map(|section| typed(&section.words()[1..]));
    let parents: HashMap<_, _> = declared(":types").collect();

    let mut known: HashSet<Atom> = HashSet::default();
    let mut facts: HashMap<&str, Vec<Atom>> = HashMap::default();
    let [mut initial, mut goal]: [[Vec<Atom>; 2]; 2] = Default::default();
    sections(":init").for_each(|section| section.literals(true, &mut initial));
    sections(":goal").for_each(|section| section.literals(true, &mut goal));
    let mut members: HashMap<&str, Vec<&str>> = HashMap::default();
    for (object, of_type) in declared(":constants").chain(declared(":objects")) {
        let above = std::iter::successors(Some(of_type), |name| parents.get(name).copied());
        for name in above.take_while(|&name| name != "object").take(20).chain(["object"]) {
            members.entry(name).or_default().push(object);
        }
        initial[1].push(vec!["=", object, object]);
    }

    let (mut new, mut work) = (initial[1].clone(), 0);
    let mut instances = Vec::new();
    for pass in 0.. {
        new.retain(|fact| known.insert(fact.clone()));
        if new.is_empty() && pass > 0 {
            break;
        }
        new.drain(..).for_each(|fact| facts.entry(fact[0]).or_default().push(fact));
        (instances, work) = (Vec::new(), 0);
        for action in sections(":action") {
            let list = action.rest.iter().skip_while(|it| it.head != ":parameters").nth(1);
            let list = list.filter(|list| list.head != "and").map(Expression::words);
            let parameters = typed(&list.unwrap_or_default());
            let (conditions, effects) = (action.field(":precondition"), action.field(":effect"));
            let left = most_work.checked_sub(work)?;
            let (bindings, tried) = join(&parameters, &conditions[1], &facts, &members, left)?;
            work += tried;
            for binding in bindings {
                let lists = [&conditions[1], &conditions[0], &effects[1], &effects[0]];
                let ground =
                    lists.map(|atoms| Vec::from_iter(atoms.iter().map(|it| bind(it, &binding))));
                new.extend(ground[2].iter().filter(|&fact| !known.contains(fact)).cloned());
                instances.push(ground);
            }
        }
    }

    let mut ids = HashMap::default();
    let mut number = |atoms| numbered(atoms, &mut ids);
    let operators = Vec::from_iter(instances.into_iter().map(|lists| {
        let [needs, forbids, adds, deletes] = lists.map(&mut number);
        Operator { needs, forbids, adds, deletes }
    }));
    let ([_, holding], [_, goal]) = (initial.map(&mut number), goal.map(&mut number));
    let mut initial = vec![false; ids.len()];
    holding.into_iter().for_each(|fact| initial[fact] = true);
    Some((Task { initial, goal, operators }, work))
}

fn numbered<'a>(atoms: Vec<Atom<'a>>, ids: &mut HashMap<Atom<'a>, usize>) -> Vec<usize> {
    let mut numbers = Vec::new();
    for atom in atoms {
        let next = ids.len();
        numbers.push(*ids.entry(atom).or_insert(next));
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The bindings of `parameters` under which all `conditions` are among the `facts`, and how many
/// partial ones there were on the way.
fn join<'a>(
    parameters: &[(&'a str, &'a str)],
    conditions: &[Atom<'a>],
    facts: &HashMap<&'a str, Vec<Atom<'a>>>,
    members: &HashMap<&'a str, Vec<&'a str>>,
    most_work: usize,
) -> Option<(Vec<Binding<'a>>, usize)> {
    let values = |variable: &str| {
        let of_type = parameters.iter().find(|pair| pair.0 == variable).map(|pair| pair.1);
        of_type.and_then(|name| members.get(name)).map_or(&[][..], Vec::as_slice)
    };
    let (mut bindings, mut work) = (vec![Binding::new()], 0);
    let mut open = conditions.to_vec();
    while let Some(first) = bindings.first() {
        let unbound =
            |atom: &Atom<'a>| bind(atom, first).iter().filter(|it| it.starts_with('?')).count();
        let next = (0..open.len()).min_by_key(|&at| {
            let count = unbound(&open[at]);
            (count > 0, count + 1 == open[at].len(), count)
        });
        let free = parameters.iter().find(|pair| first.iter().all(|bound| bound.0 != pair.0));
        let (atom, options) = match (next, free) {
            (Some(at), _) => {
                (open[at].clone(), facts.get(open.remove(at)[0]).cloned().unwrap_or_default())
            }
            (None, Some(&(name, _))) => {
                (vec![name], values(name).iter().map(|&it| vec![it]).collect())
            }
            (None, None) => break,
        };
        let mut extended = Vec::new();
        for binding in &bindings {
            let pattern = bind(&atom, binding);
            let pairs = |fact: &Atom<'a>| Vec::from_iter(pattern.iter().copied().zip(fact.clone()));
            let fits = |fact: &&Atom<'a>| {
                let fits = |(word, value): (&&str, &&str)| {
                    word == value || word.starts_with('?') && values(word).contains(value)
                };
                pattern.iter().zip(*fact).all(fits)
            };
            for fact in options.iter().filter(fits) {
                let added = pairs(fact).into_iter().filter(|pair| pair.0.starts_with('?'));
                let longer = Vec::from_iter(binding.iter().copied().chain(added));
                if bind(&atom, &longer) == *fact {
                    extended.push(longer);
                }
            }
            if work + extended.len() > most_work {
                return None;
            }
        }
        work += extended.len();
        bindings = extended;
    }
    Some((bindings, work))
}

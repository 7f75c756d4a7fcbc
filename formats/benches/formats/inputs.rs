//! Inputs of any size, at about 100 bytes an element, with something for most generators to edit.

/// The text of `count` elements, each made from its number.
fn each(count: usize, element: impl Fn(usize) -> String) -> String {
    (0..count).map(element).collect()
}

/// A task whose operators turn dials of eight positions, with a lamp derived from the dials.
pub fn sas(operators: usize) -> Vec<String> {
    let dials = operators / 50 + 3;
    let variables = each(dials, |dial| {
        let values = each(8, |position| format!("Atom shows(dial{dial}, p{position})\n"));
        format!("begin_variable\nvar{dial}\n-1\n8\n{values}end_variable\n")
    });
    let lamp = "begin_variable\nlamp\n0\n2\nAtom lit()\nNegatedAtom lit()\nend_variable\n";
    let mutexes = each(dials - 1, |dial| {
        format!("begin_mutex_group\n2\n{dial} 7\n{} 7\nend_mutex_group\n", dial + 1)
    });
    let turns = each(operators, |number| {
        let [dial, next, last] = [0, 1, 2].map(|step| (number + step) % dials);
        let (from, cost) = (number / dials % 7, number % 5 + 1);
        format!(
            "begin_operator\nturn dial{dial} way{number}\n1\n{next} {}\n\
             2\n0 {dial} {from} {}\n1 {dials} 0 {last} -1 0\n{cost}\nend_operator\n",
            from / 2,
            from + 1,
        )
    });
    let rules = each(dials, |dial| format!("begin_rule\n1\n{dial} 6\n{dials} 1 0\nend_rule\n"));
    vec![format!(
        "begin_version\n3\nend_version\nbegin_metric\n1\nend_metric\n\
         {}\n{variables}{lamp}{}\n{mutexes}begin_state\n{}1\nend_state\n\
         begin_goal\n{dials}\n{}end_goal\n{operators}\n{turns}{dials}\n{rules}",
        dials + 1,
        dials - 1,
        "0\n".repeat(dials),
        each(dials, |dial| format!("{dial} 3\n")),
    )]
}

/// A domain of lamps in rooms, and a problem with a corridor of them.
pub fn pddl(rooms: usize) -> Vec<String> {
    let kinds = 20;
    let predicates = each(kinds, |kind| format!("\n    (seen{kind} ?room - room)"));
    let actions = each(kinds, |kind| {
        format!(
            "  ; One of several ways to walk.
  (:action walk{kind}
    :parameters (?from ?to - room)
    :precondition (and (in ?from) (door ?from ?to) (or (bright ?to) (not (seen{kind} ?to))))
    :effect (and (not (in ?from)) (in ?to) (seen{kind} ?to)
                 (forall (?lamp - lamp) (when (hangs ?lamp ?to) (on ?lamp)))
                 (increase (total-cost) (length ?to))))\n"
        )
    });
    let domain = format!(
        "(define (domain lamps)
  (:requirements :adl :derived-predicates :action-costs :constraints :preferences)
  (:types room lamp spare)
  (:predicates (in ?room - room) (door ?from ?to - room) (bright ?room - room)
    (hangs ?lamp - lamp ?room - room) (on ?lamp - lamp){predicates})
  (:functions (total-cost) (length ?room - room))
  (:derived (bright ?room - room)
    (exists (?lamp - lamp) (and (hangs ?lamp ?room) (on ?lamp))))\n{actions})\n"
    );
    let objects = each(rooms, |room| format!("\n    r{room} - room l{room} - lamp"));
    let facts = each(rooms, |room| {
        let (next, length) = ((room + 1) % rooms, room % 9 + 1);
        format!(
            "\n    (door r{room} r{next}) (hangs l{room} r{room}) (= (length r{room}) {length})"
        )
    });
    let goals = each(rooms / 2, |room| format!("\n    (on l{room})"));
    let problem = format!(
        "(define (problem corridor) (:domain lamps)
  (:objects{objects})
  (:init (in r0) (= (total-cost) 0){facts})
  (:goal (and (preference home (in r0)){goals}))
  (:constraints (and (sometime (in r1)) (at-most-once (in r2))))
  (:metric minimize (total-cost)))\n"
    );
    vec![domain, problem]
}

/// Functions in the style of C.
pub fn text(functions: usize) -> Vec<String> {
    vec![each(functions, |number| {
        let (earlier, bound) = (number / 2, number % 97);
        format!(
            "int step{number}(int *a) {{\n    if (a[0] > {bound}) {{\n        \
             return step{earlier}(a + 1);\n    }}\n    return a[1];\n}}\n"
        )
    })]
}

/// An article of short sections.
pub fn latex(sections: usize) -> Vec<String> {
    let body = each(sections, |number| {
        format!(
            "\\section{{Part {number}}} % draft\nLet $x_{{{number}}}$ be \\term{{small}}.\n\
             \\begin{{itemize}}\n\\item One\n\\end{{itemize}}\n\n"
        )
    });
    vec![format!(
        "\\documentclass[a4paper]{{article}}\n\\usepackage{{amsmath}}\n\
         \\newcommand{{\\term}}[1]{{\\emph{{#1}}}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    )]
}

/// A graph with some of its nodes for a solution, in the five files of a state.
pub fn records(nodes: usize) -> Vec<String> {
    let records = each(nodes, |index| {
        let node = index + 1;
        let edges = each(8, |step| format!("e {node} {}\n", (node + step * step) % nodes + 1));
        if node % 2 == 0 { format!("{edges}s {node}\n") } else { edges }
    });
    vec![records, nodes.to_string(), String::new(), String::new()]
}

/// A script in which each assertion bounds a new constant by the one before it.
pub fn smt(assertions: usize) -> Vec<String> {
    let body = each(assertions, |last| {
        let next = last + 1;
        format!(
            "(declare-const n{next} Int)\n\
             (assert (let ((sum (+ n{last} {next}))) (or (< sum n{next}) (= (twice sum) n{next} 12))))\n"
        )
    });
    let start = "(declare-const n0 Int)\n(define-fun twice ((n Int)) Int (* 2 n))\n";
    vec![format!("{start}{body}(check-sat)\n")]
}

/// A formula with five clauses for each variable.
pub fn cnf(variables: usize) -> Vec<String> {
    let clauses = each(5 * variables, |clause| {
        let [first, second, third] = [1, 7, 31].map(|step| clause * step / 5 % variables + 1);
        format!("{first} -{second} {}{third} 0\n", ["", "-"][clause % 2])
    });
    vec![format!("p cnf {variables} {}\n{clauses}", 5 * variables)]
}

//! Formulas for real SAT and SMT solvers, and other S-expressions, from the file to the result.

use super::Workdir;
use crate::workdir::assert_mentions;

/// Three pigeons in two holes, among clauses that do not matter. `missing` makes the header false.
fn pigeons(missing: usize) -> String {
    let core = [
        "11 12", "21 22", "31 32", "-11 -21", "-11 -31", "-21 -31", "-12 -22", "-12 -32", "-22 -32",
    ];
    let mut source = format!("p cnf 242 {}\n", 209 + missing);
    for variable in 41..241 {
        source += &format!("{variable} -{} {} 0\n", variable + 1, variable + 2);
        if variable % 23 == 0 {
            source += &format!("{} 0\n", core[variable / 23 - 2]);
        }
    }
    source
}

#[test]
fn a_solver_that_insists_on_a_true_header_gets_no_other_from_the_generators_of_cnf() {
    let dir = Workdir::with(&[("in.cnf", &pigeons(0)), ("log/codes", "")]);
    let log = dir.path("log/codes").display().to_string();
    // Each clause has to keep two variables, or the empty clause would do.
    let unit = "'^(-?[0-9]+ )?0$'";
    dir.script(
        "check",
        &format!(
            "cadical -q $1; code=$?; echo $code >>{log}; [ $code = 20 ] && ! grep -Eq {unit} $1"
        ),
    );
    let generators =
        "probe-header,keep-core,remove-clauses,set-variables,merge-variables,renumber-variables";
    dir.panga(&format!(
        "reduce in.cnf --out out --generators {generators} --writable log -- ./check"
    ))
    .unwrap();
    assert!(dir.read("out/in.cnf").starts_with("p cnf 2 4\n"), "{}", dir.read("out/in.cnf"));
    assert!(dir.read("log/codes").lines().all(|code| ["10", "20"].contains(&code)));
}

#[test]
fn a_behaviour_that_needs_the_original_header_is_found_out_at_once() {
    let dir = Workdir::with(&[("in.cnf", &pigeons(0))]);
    dir.script("check", "grep -qx 'p cnf 242 209' $1 && { cadical -q -f $1; [ $? = 20 ]; }");
    dir.panga("reduce in.cnf --out out --jobs 1 --max-evaluations 10 -- ./check").ok();
    assert!(dir.read("out/in.cnf").lines().count() <= 10, "{}", dir.read("out/in.cnf"));
}

#[test]
fn a_false_header_may_be_the_test_case() {
    let dir = Workdir::with(&[("in.cnf", &pigeons(30))]);
    dir.panga("reduce in.cnf --out out --stderr 'clauses? missing' -- cadical -q").unwrap();
    assert!(
        ["p cnf 0 1\n", "p cnf 0 2\n"].contains(&&*dir.read("out/in.cnf")),
        "{}",
        dir.read("out/in.cnf")
    );
}

#[test]
fn a_script_ends_small_and_readable_however_it_was_saved() {
    let script = "(set-logic QF_LIA)\n(declare-const apples Int) (declare-const pears Int)\n\
        (define-fun is_few ((count Int)) Bool (< count 12))\n(assert (is_few pears))\n\
        (assert (let ((total (+ apples pears))) (and (> total 3) (is_few (* total apples)))))\n(check-sat)\n";
    let results = [script.into(), format!("\u{feff}{}", script.replace('\n', "\r\n"))].map(
        |script: String| {
            let dir = Workdir::with(&[("in.smt2", &script)]);
            dir.panga("reduce in.smt2 --out out --stdout 'not support nonlinear' -- z3").unwrap();
            assert_eq!(dir.report("out")["format"], "smt");
            dir.read("out/in.smt2")
        },
    );
    assert_eq!(results[0], results[1]);
    assert!(results[0].len() < 70 && results[0].lines().count() == 3, "{}", results[0]);
}

#[test]
fn a_script_that_does_not_parse_may_be_the_test_case() {
    let dir =
        Workdir::with(&[("in.smt2", "(declare-const p Bool)\n(assert (not p)))\n(check-sat)\n")]);
    dir.panga("reduce in.smt2 --out out --stdout \"'\\(' expected\" -- z3").unwrap();
    assert_eq!(dir.read("out/in.smt2").trim().len(), 1);
}

#[test]
fn formulas_are_told_from_other_files_of_their_extension() {
    let files = [
        ("my.cnf", "[mysqld]\nport = 3306\n", "text"),
        ("bare.cnf", "1 -2 0\n", "cnf"),
        ("instance", "c made by hand\np cnf 1 1\n1 0\n", "cnf"),
        ("main.scm", "(display 1)\n", "sexp"),
    ];
    for (name, content, format) in files {
        let printed = Workdir::with(&[(name, content)]).panga(&format!("inspect {name}")).unwrap();
        assert_mentions(&printed, &[&format!("Format: {format}\n")]);
    }
}

#[test]
fn naming_only_text_generators_reduces_a_formula_as_text() {
    for (generators, format, result) in [
        ("remove-lines", "text", "2  0\n"),
        ("remove-clauses,remove-lines", "cnf", "2  0\n"),
        ("remove-lines --format cnf", "cnf", "2  0\n"),
        ("remove-clauses", "cnf", "p cnf 2 1\n\n\n2  0\n"),
    ] {
        let dir = Workdir::with(&[("in.cnf", "p cnf 2 2\n\n1 0\n\n2  0\n")]);
        let command =
            format!("reduce in.cnf --out out --generators {generators} -- grep -q '2  0'");
        dir.panga(&command).unwrap();
        assert_eq!(dir.report("out")["format"], format, "{generators}");
        assert_eq!(dir.read("out/in.cnf"), result, "{generators}");
    }
}

#[test]
fn a_schema_makes_line_records_of_a_formula() {
    let schema = "[instance]\nx = ['node', 'node']\n[solution]\nv = ['node']\n";
    let dir = Workdir::with(&[("in.cnf", "p cnf 2 1\nx 1 2\nv 1\n"), ("schema.toml", schema)]);
    let printed = dir.panga("inspect in.cnf --schema schema.toml --instance-size 2").unwrap();
    assert_mentions(&printed, &["Format: records\n"]);
}

//! Programs that people reduce inputs for run in the default sandbox, locally and on a pool.

use std::path::Path;

use panga_proto::Job;
use panga_worker::{Policy, Sandbox, Site};

use crate::fixture::*;

#[track_caller]
fn assert_prints(job: Job, shipped: Option<&Path>, expected: &str) {
    for (site, abi) in [(Site::Local, u32::MAX), (pool(), u32::MAX), (pool(), 2)] {
        let mut fixture = Fixture::new(Policy { site, sandbox: Sandbox::Auto }, abi);
        fixture.shipped.extend(shipped.map(Into::into));
        let output = fixture.output(job.clone());
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn fast_downward_runs_with_and_without_its_own_limits() {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/test-tools/fd-26.6");
    let tools = tools.canonicalize().expect("run scripts/test");
    let driver = tools.join("up_fast_downward/downward/fast-downward.py");
    let domain = "(define (domain lamp) (:predicates (lit))
                    (:action switch :parameters () :precondition (and) :effect (lit)))";
    let problem = "(define (problem dark) (:domain lamp) (:init) (:goal (lit)))";
    for limits in [&[][..], &["--overall-time-limit", "5m", "--overall-memory-limit", "2G"]] {
        let task = ["domain.pddl", "problem.pddl", "--search", "astar(lmcut())"];
        let job = command(&[&["python3", driver.to_str().unwrap()], limits, &task].concat())
            .with(|evaluator| evaluator.files = vec![task[0].into(), task[1].into()]);
        let files = vec![domain.into(), problem.into()];
        assert_prints(Job { files, ..job }, Some(&tools), "Solution found");
    }
}

#[test]
fn python_runs_a_pool_of_processes() {
    let script = "
from multiprocessing import get_context
for method in 'fork', 'spawn':
    with get_context(method).Pool(2) as pool:
        print(pool.map(abs, [-1, -2]), end='')";
    assert_prints(python(script), None, "[1, 2][1, 2]");
}

#[test]
fn pythons_manager_reaches_its_own_socket_in_a_local_run() {
    let script = "import multiprocessing; print(multiprocessing.Manager().list([7]))";
    for abi in [4, u32::MAX] {
        let fixture = Fixture::new(Policy { site: Site::Local, sandbox: Sandbox::Auto }, abi);
        assert_eq!(fixture.output(python(script)), "[7]\n");
    }
}

#[test]
fn gcc_builds_a_program_whose_sanitizer_reports_a_leak() {
    let source = "void *malloc(unsigned long); int main() { for (int i = 9; i--;) malloc(7); }";
    let job = shell("gcc -w -x c -fsanitize=address input && ! ./a.out 2>&1");
    assert_prints(Job { files: vec![source.into()], ..job }, None, "detected memory leaks");
}

#[test]
fn a_jvm_compiles_and_runs_a_program_within_the_least_default_memory() {
    let source = r#"class A { public static void main(String[] a) { System.out.print(6 * 7); } }"#;
    let job = command(&["java", "--source", "11", "input"]).within(|it| it.memory = 512 << 20);
    assert_prints(Job { files: vec![source.into()], ..job }, None, "42");
}

#[test]
fn pdflatex_typesets_a_page() {
    let source = r"\documentclass{article}\begin{document}$x^2$\end{document}";
    let job = command(&["pdflatex", "-interaction=nonstopmode", "input"]);
    assert_prints(Job { files: vec![source.into()], ..job }, None, "Output written on input.pdf");
}

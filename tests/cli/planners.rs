//! Reductions with the real Fast Downward, and with evaluators written for Machetli.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::workdir::{Workdir, assert_mentions, tool};

/// The example, translated to `output.sas`.
fn translated_example() -> Workdir {
    let dir = Workdir::with_example();
    let translate =
        format!("{} -m fast_downward.translate domain.pddl problem.pddl", tool("venv/bin/python"));
    let run =
        Command::new("sh").args(["-c", &translate]).current_dir(dir.path(".")).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    dir
}

#[test]
fn a_task_that_lm_cut_refuses_shrinks_to_one_conditional_effect() {
    let dir = translated_example();
    let planner = tool("fd-26.6/up_fast_downward/downward/builds/release/bin/downward");
    let behaviour = "--stdin --stderr 'does not support conditional effects'";
    dir.panga(&format!("reduce output.sas {behaviour} -- {planner} --search 'astar(lmcut())'"))
        .unwrap();
    let printed = dir.panga("inspect panga-out/output.sas").unwrap();
    assert_mentions(&printed, &["2 variables, 1 operator, 1 goal"]);
}

#[test]
fn evaluators_written_for_machetli_work_unchanged() {
    let dir = translated_example();
    for (format, input, generator, files, word) in [
        ("pddl", "problem.pddl", "remove-actions", "domain, problem", "sprinkle"),
        ("sas", "output.sas", "remove-operators", "task", "fill rover middle"),
    ] {
        let first = files.split(',').next().unwrap();
        let script = format!(
            "from machetli import {format}\n\
             def evaluate({files}):\n    return '{word}' in open({first}).read()\n\
             {format}.run_evaluator(evaluate)\n"
        );
        fs::write(dir.path("evaluator.py"), script).unwrap();
        let options = format!("--generators {generator} --out {format} --jobs 1");
        let python = tool("venv/bin/python");
        let printed =
            dir.panga(&format!("reduce {input} {options} -- {python} evaluator.py")).unwrap();
        assert_mentions(&printed, &["Machetli's codes", "1 remains."]);
        assert_eq!(dir.report(format)["failed"], 0);
    }
}

#[test]
fn evaluators_written_for_machetli_get_its_file_names_as_strings() {
    let dir = translated_example();
    fs::rename(dir.path("domain.pddl"), dir.path("garden.pddl")).unwrap();
    fs::rename(dir.path("problem.pddl"), dir.path("p01.pddl")).unwrap();
    fs::write(dir.path("beside.py"), "").unwrap();
    let python = tool("venv/bin/python");
    for (format, inputs, names) in [
        ("sas", "output.sas", "('task.sas',)"),
        ("pddl", "garden.pddl p01.pddl", "('domain.pddl', 'problem.pddl')"),
    ] {
        let script = format!(
            "#!{python}\nimport beside\nfrom machetli.{format} import run_evaluator\n\
             def evaluate(*files):\n    \
                 return files == {names} and 'rover' in ''.join(open(it).read() for it in {names})\n\
             if __name__ == '__main__':\n    run_evaluator(evaluate)\n"
        );
        dir.script("evaluator.py", "");
        fs::write(dir.path("evaluator.py"), script).unwrap();
        for command in [&format!("{python} -u evaluator.py"), "./evaluator.py"] {
            let printed = dir.panga(&format!("check {inputs} -- {command}")).unwrap();
            assert_mentions(&printed, &["Verdict: present"]);
        }
    }
}

#[test]
fn the_tutorial_runs_as_it_is_written() {
    let blocks = include_str!("../../docs/guide/tutorial.md").split("```sh\n").skip(1);
    let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let installed = format!("ln -s {} planner", tool("fd-26.6"));
    let lines = lines.map(|line| if line.contains("pip install") { &installed } else { line });
    let (dir, panga) = (Workdir::with(&[]), Path::new(env!("CARGO_BIN_EXE_panga")));
    for folder in ["bench", "examples"] {
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), dir.path(folder)).unwrap();
    }
    let path = format!("{}:/usr/bin:/bin", panga.parent().unwrap().display());
    let mut shell = Command::new("sh");
    shell.args(["-ec", &Vec::from_iter(lines).join("\n")]).current_dir(dir.path("."));
    let output = shell.env_clear().env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_mentions(&printed, &["Verdict: present", "2 actions", "To go on: panga resume costly"]);
    assert_eq!(dir.report("target/tutorial/costly")["complete"], true);
}

#[test]
fn a_plan_of_lpg_that_unified_planning_refuses_shrinks_to_its_rounded_step() {
    let dir = Workdir::with(&[]);
    for file in ["domain.pddl", "problem.pddl", "validate.py"] {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/courier");
        fs::copy(examples.join(file), dir.path(file)).unwrap();
    }
    let mut planner = Command::new(tool("unified-planning/up_lpg/lpg"));
    planner.args("-o domain.pddl -f problem.pddl -n 1 -seed 1 -out plan".split(' '));
    assert!(planner.current_dir(dir.path(".")).output().unwrap().status.success());

    let (packages, python) = (tool("unified-planning"), tool("venv/bin/python"));
    let conditions = "--stdout 'as written: INVALID' --stdout 'unrounded: VALID'";
    let options = format!("--generators cut-plan,apply-steps --env PYTHONPATH={packages}");
    dir.panga(&format!(
        "reduce problem.pddl plan_1.SOL {options} {conditions} -- {python} validate.py"
    ))
    .unwrap();
    let plan = dir.read("panga-out/plan_1.SOL");
    assert_eq!((plan.matches('[').count(), plan.contains("[3.3333]")), (1, true), "{plan}");
}

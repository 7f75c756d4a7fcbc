//! Line records, from the schema to the result and its instance size.

use super::Workdir;

const OPTIONS: &str = "graph.txt --schema schema.toml --instance-size 30";

fn workdir_with(graph: &str) -> Workdir {
    let schema = include_str!("../../../examples/graph/schema.toml");
    Workdir::with(&[("graph.txt", graph), ("schema.toml", schema)])
}

#[test]
fn the_graph_example_ends_at_a_path_of_four_nodes() {
    let dir = workdir_with(include_str!("../../../examples/graph/graph.txt"));
    let check = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/graph/check.py");
    let command = format!("python3 '{check}' {{instance}} {{solution}} {{instance-size}}");
    let printed = dir.panga(&format!("reduce {OPTIONS} --out out -- {command}")).unwrap();
    let summary = "3 records in the instance and 4 in the solution, instance size 4.";
    assert!(printed.contains(summary), "{printed}");
    assert_eq!(dir.read("out/graph.txt.size"), "4\n");
    assert!(!dir.path("out/graph.txt.instance").exists());
    let again = "check out/graph.txt --schema schema.toml --instance-size 4";
    assert!(!dir.panga(&format!("{again} -- {command}")).unwrap().contains("Discarded"));
}

#[test]
fn the_command_gets_the_parts_the_whole_or_standard_input() {
    let dir = workdir_with("s set1 2\ne 1  2");
    for (arguments, output) in [
        ("-- cat {solution}", "  | s set1 2\nVerdict"),
        ("-- cat", "  | e 1 2\n  | s set1 2\nVerdict"),
        ("--stdin -- cat", "  | e 1 2\nVerdict"),
        ("--stdin -- echo \"n='{instance-size}'\" '$1 *'", "  | n='30' $1 *\nVerdict"),
        ("--stdin -- sh -c 'echo $(({instance-size} + 1))'", "  | 31\nVerdict"),
    ] {
        let printed = dir.panga(&format!("check {OPTIONS} {arguments}")).unwrap();
        assert!(printed.contains(&format!("Standard output:\n{output}")), "{printed}");
    }
}

#[test]
fn candidates_that_differ_only_in_their_size_get_their_own_verdicts() {
    let dir = workdir_with("e 1 2\n");
    let command = "sh -c 'test {instance-size} -ge 17 && test -s {instance}'";
    dir.panga(&format!("reduce {OPTIONS} --out out -- {command}")).unwrap();
    assert_eq!(dir.read("out/graph.txt.size"), "17\n");
}

#[test]
fn discards_are_counted_and_placed_and_text_is_suggested_if_they_mattered() {
    let dir = workdir_with(&format!("e 1 31\n{}", "e 1 2\n".repeat(14)));
    let printed = dir.panga(&format!("reduce {OPTIONS} -- grep 31")).unwrap_err();
    for expected in [
        "Discarded 14 lines of graph.txt:\n",
        "  beyond the instance size (1)\n    line 1: `31` is more than 30\n",
        "  duplicate (13)\n    line 3: the same as line 2\n",
        "and 3 more in lines 13 to 15\n",
        "--format text",
    ] {
        assert!(printed.contains(expected), "{expected} is not in {printed}");
    }
}

#[test]
fn a_bad_or_missing_schema_is_named() {
    let dir = Workdir::with(&[("graph.txt", ""), ("schema.toml", "[instance]\ne = ['nod']")]);
    for (arguments, expected) in [
        (OPTIONS, "schema.toml:2:6: unknown type `nod`"),
        ("graph.txt --format records", "needs --schema"),
        ("graph.txt --schema schema.toml", "--instance-size"),
    ] {
        let printed = dir.panga(&format!("inspect {arguments}")).unwrap_err();
        assert!(printed.contains(expected), "{printed}");
    }
}

//! Each generator's exact result on small tasks.

use std::sync::Arc;

use panga_formats::sas::{Cuts, Task};
use panga_formats::{About, Format, Stage};

use crate::notation::sas;
use crate::{edits, read, written};

const XYZ: &str = "var x: a* b; var y: a* b; var z: a* b; goal: x=b";
const DERIVED: &str = "var x: a* b; var y: a* b; layer0 d: no* yes; goal: d=yes";

/// Checks the successor, and returns the message.
#[track_caller]
fn check(generator: &str, positions: &[usize], before: &str, after: &str) -> String {
    let task = read(&sas(before));
    let edits = edits(&task, generator);
    let successor = edits.apply(positions).unwrap();
    assert_eq!(written(&successor), sas(after));
    edits.message(positions, &task, &successor)
}

/// As [`check`], for tasks that begin alike.
#[track_caller]
fn check_on(
    start: &str,
    generator: &str,
    positions: &[usize],
    [before, after]: [&str; 2],
) -> String {
    check(generator, positions, &format!("{start}; {before}"), &format!("{start}; {after}"))
}

fn count(generator: &str, task: &str) -> usize {
    edits(&read(&sas(task)), generator).count()
}

#[test]
fn operators_goals_mutex_groups_and_axioms_go_on_their_own() {
    let operators = ["op p: x:a>b; op q: y:a>b; op r: z:a>b", "op q: y:a>b"];
    assert_eq!(
        check_on(XYZ, "remove-operators", &[1, 2], operators),
        "Removed 2 operators: r, p. 1 remains."
    );
    check_on(XYZ, "remove-goals", &[1], ["goal: x=b y=b z=a", "goal: x=b z=a"]);
    check_on(
        XYZ,
        "remove-mutex-groups",
        &[0],
        ["mutex: x=a y=b; mutex: y=a z=b", "mutex: y=a z=b"],
    );
    let axioms = ["rule: x=b?d:no>yes; rule: y=b?d:no>yes", "rule: x=b?d:no>yes"];
    check_on(DERIVED, "remove-axioms", &[1], axioms);
}

#[test]
fn what_one_way_to_the_goal_does_without_goes_first() {
    let map = "var at: home* near far goal; layer0 d: no* yes; goal: d=yes";
    let rules = "rule: at=goal?d:no>yes; rule: at=goal&at=far?d:no>yes";
    let (out, on) = ("op out: at:home>near", "op on: at:near>goal");
    let (back, astray) = ("op back: at:near>home", "op astray: at:near>far");
    let task = |operators: &[&str]| format!("{map}; {}; {rules}", operators.join("; "));
    let whole = task(&[out, back, on, astray]);
    for generator in ["remove-detours", "remove-operators"] {
        check(generator, &[0], &whole, &task(&[out, back, on]));
        check(generator, &[0, 1], &whole, &task(&[out, on]));
    }
    assert_eq!(count("remove-detours", &task(&[out, on])), 0);
    check("remove-axioms", &[0], &whole, whole.rsplit_once(';').unwrap().0);
}

#[test]
fn merging_can_turn_the_metric_on_so_that_plans_keep_their_cost() {
    let before = "op p: x:a>b $0; op q: x=b y:a>b $0; op r: z:b>a $9";
    let after = "metric:; op p then q: x:a>b y:a>b $2; op r: z:b>a";
    check_on(XYZ, "merge-operators:costs", &[0], [before, after]);
    assert_eq!(count("merge-operators:costs", &format!("{XYZ}; metric:; {before}")), 0);
}

#[test]
fn conditions_go_on_their_own() {
    let prevail = ["op p: y=a z=a x:a>b; op q: z=b x:b>a", "op p: y=a x:a>b; op q: x:b>a"];
    check_on(XYZ, "remove-prevail-conditions", &[1, 2], prevail);
    check_on(XYZ, "remove-effect-conditions", &[0], ["op p: y=a&z=b?x:>b", "op p: z=b?x:>b"]);
    let axioms = ["rule: x=b&y=b?d:no>yes", "rule: x=b?d:no>yes"];
    check_on(DERIVED, "remove-axiom-conditions", &[1], axioms);
}

#[test]
fn a_variable_is_projected_away_everywhere() {
    check(
        "remove-variables",
        &[0, 2],
        "var x: a* b; var y: a b*; layer0 d: no* yes; layer1 e: no* yes; goal: x=b e=yes;
         mutex: x=a y=a; mutex: x=b y=b e=yes; op p: y=a x:a>b; op q: d=no x:b>a x=b&e=no?y:>a;
         rule: y=a?d:no>yes; rule: y=b&d=no?e:no>yes",
        "var y: a b*; layer1 e: no* yes; goal: e=yes; mutex: y=b e=yes; op q: e=no?y:>a;
         rule: y=b?e:no>yes",
    );
}

#[test]
fn the_last_goal_stays() {
    let task = read(&sas(XYZ));
    assert!(edits(&task, "remove-goals").apply(&[0]).is_none());
    assert!(edits(&task, "remove-variables").apply(&[0]).is_none());
}

#[test]
fn an_effect_takes_its_precondition_along_and_the_last_one_its_operator() {
    let operators = ["op p: x:a>b y:a>b; op q: x=b z:a>b", "op p: x:a>b"];
    check_on(XYZ, "remove-pre-posts", &[1, 2], operators);
}

#[test]
fn a_value_takes_along_what_needs_or_sets_it() {
    let before = "var x: a b* c; var y: a* b; layer0 d: no* yes; goal: x=c; mutex: x=a y=b;
        op needs: x=a y:>b; op leaves: x:a>c; op sets: x:>a y:>b; op may: x:b>c x=a?y:a>b;
        rule: x=a?d:no>yes; rule: x=c?d:no>yes";
    assert_eq!(count("remove-values", before), 2);
    let after = "var x: b* c; var y: a* b; layer0 d: no* yes; goal: x=c; op may: y=a x:b>c;
        rule: x=c?d:no>yes";
    check("remove-values", &[0], before, after);
}

#[test]
fn initial_goal_and_derived_values_cannot_be_cut() {
    let task = read(&sas("var x: a* b c; layer0 d: no* yes; goal: x=b"));
    let without =
        |id| task.without(&Cuts { values: [id].into_iter().collect(), ..Cuts::default() });
    assert_eq!([0, 1, 2, 3, 4].map(|id| without(id).is_some()), [false, false, true, false, false]);
}

#[test]
fn an_unspecified_precondition_gets_each_value_and_the_earlier_wins() {
    let name = "set-unspecified-preconditions";
    let before = "op p: z=a?x:>b z=b?x:>a y:a>b; op q: y:>a";
    assert_eq!(count(name, &format!("{XYZ}; {before}")), 4);
    check_on(XYZ, name, &[1], [before, "op p: z=a?x:b>b z=b?x:b>a y:a>b; op q: y:>a"]);
    let after = "op p: z=a?x:a>b z=b?x:a>a y:a>b; op q: y:b>a";
    let message = check_on(XYZ, name, &[0, 1, 3], [before, after]);
    assert_eq!(message, "Set 3 preconditions, leaving 0 unspecified.");
}

#[test]
fn costs_become_one_and_the_metric_goes() {
    let before = "metric:; op p: x:>b $0; op q: y:>b; op r: z:>b $7";
    let one = "metric:; op p: x:>b $0; op q: y:>b; op r: z:>b";
    assert_eq!(check_on(XYZ, "unit-costs", &[2], [before, one]), "Made 1 operator cost 1.");
    check_on(XYZ, "unit-costs", &[0, 1, 2], [before, "op p: x:>b; op q: y:>b; op r: z:>b"]);
}

#[test]
fn merging_chains_conditions_and_adds_costs() {
    for operators in [
        ["op p: x:a>b $2; op q: x=b z=a y:>b $3", "op p then q: z=a x:a>b y:>b $5"],
        ["op p: x:a>b y:a>b; op q: y=b x:b>a", "op p then q: x=a y:a>b $2"],
        ["op p: x:a>b; op q: x=b x=b&z=a?y:>b x=a?z:>b", "op p then q: x:a>b z=a?y:>b $2"],
    ] {
        let message = check_on(XYZ, "merge-operators", &[0], operators);
        assert_eq!(message, "Merged 1 pair of operators: p then q. That leaves 1 operator.");
    }
}

#[test]
fn impossible_and_interfering_pairs_are_not_listed() {
    for operators in [
        "op p: x:a>b; op q: x:a>b y:>b",
        "op p: z=a x:a>b; op q: z=b y:a>b",
        "op p: x:a>b; op undo: x:b>a",
        "op p: y=a?x:>b; op q: x=a?y:>b",
        "op p: y=a?x:>b; op q: z=a?x:>a",
    ] {
        assert_eq!(count("merge-operators", &format!("{XYZ}; {operators}")), 0, "{operators}");
    }
    // Only `q` can go first, since `p` changes what the condition of `q` is derived from.
    let task = format!("{DERIVED}; rule: x=b?d:no>yes");
    let operators = ["op p: x:>b; op q: d=yes y:>b", "op q then p: d=yes x:>b y:>b $2"];
    assert_eq!(count("merge-operators", &format!("{task}; {}", operators[0])), 1);
    check_on(&task, "merge-operators", &[0], operators);
}

#[test]
fn of_two_merges_that_share_an_operator_the_earlier_wins() {
    let before = "op p: x:a>b; op q: x=b y:a>b; op r: y=b z:a>b";
    check_on(
        XYZ,
        "merge-operators",
        &[0, 1],
        [before, "op p then q: x:a>b y:a>b $2; op r: y=b z:a>b"],
    );
}

#[test]
fn a_large_task_lists_all_ordered_pairs() {
    let crowd = "; op other: y:a>b".repeat(198);
    let task = format!("{XYZ}; op p: x=b z:a>b{crowd}; op q: x:a>b");
    let pairs = edits(&read(&sas(&task)), "merge-operators");
    assert_eq!(pairs.count(), 200 * 199);
    assert!(pairs.apply(&[198]).is_none());
    check(
        "merge-operators",
        &[199 * 199],
        &task,
        &format!("{XYZ}{crowd}; op q then p: x:a>b z:a>b $2"),
    );
}

#[test]
fn advancing_follows_a_walk_through_axioms_and_conditional_effects() {
    let task = |values: &str, operators: &str| {
        format!(
            "{values}; layer0 d: no* yes; layer1 e: no* yes; goal: z=b; {operators}
             rule: d=no?e:no>yes; rule: x=b?d:no>yes"
        )
    };
    let second = "op second: d=yes e=no?y:>b e=yes?z:>b;";
    let before =
        task("var x: a* b; var y: a* b; var z: a* b", &format!("{second} op first: e=yes x:>b;"));
    check(
        "advance-initial-state",
        &[0],
        &before,
        &task("var x: a b*; var y: a* b; var z: a* b", second),
    );
    let after = task("var x: a b*; var y: a b*; var z: a* b", "");
    let message = check("advance-initial-state", &[0, 1], &before, &after);
    assert_eq!(message, "Advanced the initial state by 2 operators: first, second. That leaves 0.");
    assert!(edits(&read(&sas(&before)), "advance-initial-state").apply(&[1]).is_none());
}

#[test]
fn advancing_ignores_the_axioms_that_older_translators_write_for_defaults() {
    let rest = "layer0 d: no* yes; goal: x=b; rule: x=a?d:no>yes; rule: x=a?d:yes>no";
    let before = format!("var x: a* b; {rest}; op p: d=yes x:>b");
    check("advance-initial-state", &[0], &before, &format!("var x: a b*; {rest}"));
}

#[test]
fn what_nothing_refers_to_goes_in_one_edit() {
    let after = "var x: a* c; layer0 d: no* yes; goal: x=c; op p: d=no x:>c";
    let before = "var x: a* b c; var y: a* b; layer0 d: no* yes; goal: x=c; op p: d=no x:>c;
        mutex: x=a y=a; mutex: x=c";
    let message = check("remove-unused", &[0], before, after);
    assert_eq!(message, "Removed 18 unused lines, with y.");
    assert_eq!(count("remove-unused", after), 0);
}

#[test]
fn what_is_unreachable_constant_or_irrelevant_goes_in_one_edit() {
    let after = "var x: a* b; var y: a* b; layer0 d: no* yes; goal: d=yes;
        op start: x:a>b; op finish: x=b y:>b; rule: y=b?d:no>yes";
    let before = "var x: a* b astray never; var y: a* b; var fixed: a* b; var noise: a* b;
        layer0 d: no* yes; goal: fixed=a d=yes;
        op start: fixed=a x:a>b noise:>b; op stray: x:a>astray; op stuck: x=never fixed:>b;
        op finish: x=b y:>b fixed=b?y:>a; op hum: noise:b>a;
        rule: y=b?d:no>yes; rule: x=never?d:no>yes";
    check("remove-irrelevant", &[0], before, after);
    assert_eq!(count("remove-irrelevant", after), 0);
}

#[test]
fn an_unreachable_or_trivial_goal_stays() {
    let unreachable = "var x: a* b; var y: a* b; goal: x=b; op p: y=b x:>b";
    check("remove-irrelevant", &[0], unreachable, "var x: a* b; goal: x=b");
    check(
        "remove-irrelevant",
        &[0],
        "var x: a* b; var y: a* b; goal: x=a y=a",
        "var x: a*; goal: x=a",
    );
}

#[test]
fn renaming_leaves_no_name_behind_however_short() {
    let task = read(&sas("var x: a* b; goal: x=b; op p: x:a>b"));
    let names = edits(&task, "rename");
    let renamed = Arc::new(names.apply(&Vec::from_iter(0..names.count())).unwrap());
    let neutral = sas("var v0: a* b; goal: v0=b; op op0: v0:a>b");
    assert_eq!(written(&renamed), neutral.replace("\na\nb\n", "\nAtom v0(x0)\nAtom v0(x1)\n"));
    assert_eq!(edits(&renamed, "rename").count(), 0);
}

#[test]
fn only_rename_waits_to_be_asked_for() {
    let generators = Task::generators();
    let on_request = generators.iter().map(|any| any.about()).filter(|about| about.on_request);
    assert!(on_request.map(|about| &about.name).eq(["rename"]));
    assert!(generators.is_sorted_by_key(|any| any.about().stage));
}

#[test]
fn keys_survive_renumbering_and_tell_edits_apart() {
    let rest = "var y: a* b c; var z: a* b; layer0 d: no* yes; goal: y=b z=b; mutex: y=b z=b;
        op p: d=no y:a>b $2; op q: y=b?z:>b; rule: y=b&z=b?d:no>yes";
    let smaller = read(&sas(&format!("var x: a* b; {rest}")));
    let larger = read(&sas(&format!("var w: a* b; var x: a* b; op first: w:>b $3; {rest}")));
    // `move-goal` has no edits on a task with two goals.
    let has_edits = |about: &About| about.stage != Stage::Shortcut && about.name != "move-goal";
    for generator in smaller.own_generators().iter().filter(|it| has_edits(it.about())) {
        let [before, after] = [&larger, &smaller].map(|task| {
            let edits = generator.list(task);
            Vec::from_iter((0..edits.count()).map(|position| edits.key(position)))
        });
        let name = &generator.about().name;
        let found = |key| before.iter().filter(|&other| other == key).count();
        assert!(!after.is_empty() && after.iter().all(|key| found(key) == 1), "{name}");
    }
}

#[test]
fn regressing_puts_an_operators_preconditions_in_the_goal() {
    let chain = "op p: y:a>b; op q: z=a y=b x:a>b; op r: x:b>a";
    assert_eq!(count("regress-goal", &format!("{XYZ}; {chain}")), 1);
    let after = "goal: x=a y=b z=a; op p: y:a>b; op r: x:b>a";
    let message = check_on(XYZ, "regress-goal", &[0], [chain, after]);
    assert_eq!(message, "Moved the goal back by 1 operator: q. That leaves 2.");
}

#[test]
fn the_variable_of_the_last_goal_goes_if_an_effect_can_be_the_goal() {
    let (before, after) = (format!("{XYZ}; op p: z=a y:a>b"), "goal: y=b; op p: z=a y:a>b");
    assert_eq!(count("move-goal", &before), 1);
    check("move-goal", &[0], &before, &format!("var y: a* b; var z: a* b; {after}"));
}

#[test]
fn merged_values_turn_moves_between_them_into_conditions() {
    let before =
        "var x: a b* c; var y: a* b; goal: x=c; op p: x:a>b; op q: x:b>a y:a>b; op r: x:b>c";
    let after = "var x: a* c; var y: a* b; goal: x=c; op q: x=a y:a>b; op r: x:a>c";
    assert_eq!(count("merge-values", before), 3);
    assert_eq!(
        check("merge-values", &[0], before, after),
        "Merged 1 pair of values: b into a. That leaves 4 values."
    );
}

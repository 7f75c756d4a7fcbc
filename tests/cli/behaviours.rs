//! Behaviours without a script: signals, hangs, numbers, references and commands in turn.

use crate::workdir::{Workdir, assert_mentions};

/// Reduces the numbers from 1 to 12 by lines, and returns those that stay.
#[track_caller]
fn reduced(arguments: &str) -> String {
    let dir = Workdir::with_lines(12);
    dir.panga(&format!("reduce in.txt --generators remove-lines -o out {arguments}")).unwrap();
    dir.read("out/in.txt").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn check(arguments: &str) -> Result<String, String> {
    Workdir::with_lines(12).panga(&format!("check in.txt {arguments}"))
}

#[test]
fn a_signal_is_given_by_name_or_number() {
    let script = "sh -c 'grep -qx 7 {} && kill -SEGV $$; kill -ABRT $$'";
    assert_eq!(reduced(&format!("--signal segv -- {script}")), "7");
    for signal in ["11", "SIGSEGV"] {
        check(&format!("--signal {signal} -- {script}")).unwrap();
    }
    let printed = check(&format!("--signal ABRT -- {script}")).unwrap_err();
    assert_mentions(&printed, &["fails: dies of signal 6"]);
}

#[test]
fn a_hang_is_kept_while_a_reference_still_finishes() {
    let commands = "sh -c 'grep -qx 7 {} && sleep 600' --reference grep -qx 3";
    assert_eq!(reduced(&format!("--hang --timeout 1s -j 4 -- {commands}")), "3 7");
}

#[test]
fn a_busy_loop_hangs_at_the_limit_on_processor_time() {
    let busy = "--timeout 10m --cpu-time 0.2 -- sh -c 'while :; do :; done'";
    assert_mentions(&check(&format!("--hang {busy}")).unwrap(), &["200ms of processor time"]);
    assert_mentions(&check(busy).unwrap_err(), &["out of resources", "raise --cpu-time"]);
}

#[test]
fn running_out_of_anything_but_time_is_no_hang() {
    let printed = check("--hang --timeout 10m --disk 1M -- sh -c 'yes | head -c 9000000 > big'");
    assert_mentions(&printed.unwrap_err(), &["out of resources"]);
}

#[test]
fn a_number_is_read_from_a_stream_or_a_file() {
    for (place, redirection) in [("", ""), ("@stderr", ">&2"), ("@logs/count", "> logs/count")] {
        let command = format!("sh -c 'mkdir logs; grep -c . {{}} {redirection}'");
        let kept = reduced(&format!(r"--value 'n{place}=(\d+)' --compare 'n > 2' -- {command}"));
        assert_eq!(kept.split(' ').count(), 3, "{place}");
    }
}

#[test]
fn the_last_matching_line_counts_however_it_ends() {
    for (text, number) in [
        (r"cost 9\ncost 4\nother\n", "4"),
        (r"\377 cost -2.5\r\n", "-2.5"),
        ("cost 1e3", "1000"),
        (r"cost infinity\n", "inf"),
    ] {
        let printed = check(&format!(r"--value 'c=cost (\S+)$' --stdin -- printf '{text}'"));
        assert_mentions(&printed.unwrap(), &[&format!("holds: gives c = {number} by")]);
    }
}

#[test]
fn a_missing_value_is_never_present() {
    for script in ["true", "echo cost nan", "echo cost 3; echo cost unknown"] {
        let arguments = format!(r"--value 'c=cost (\S+)' --compare 'c != 1' -- sh -c '{script}'");
        assert_mentions(
            &check(&arguments).unwrap_err(),
            &["fails: gives c by", "fails: has c != 1"],
        );
    }
    for script in ["ln -s in.txt f", "mkfifo f", "mkdir f"] {
        let printed = check(&format!(r"--value 'c@f=\d+' -- sh -c '{script}'")).unwrap_err();
        assert_mentions(&printed, &["Verdict: absent"]);
    }
}

#[test]
fn a_reference_gives_its_value_by_the_same_pattern_or_its_own() {
    let first = r"--value 'n=^(\d+)$' --compare 'n > reference.n' -- grep -c .";
    assert_eq!(reduced(&format!("{first} --reference grep -cvx 5")), "5");
    let printed = check(&format!(r"{first} --reference --value 'n=is (\d+)' -- echo it is 11"));
    assert_mentions(&printed.unwrap(), &["holds: has n (12) > reference.n (11)"]);
}

#[test]
fn exit_codes_are_compared_with_a_reference_that_kept_to_its_limits() {
    let differ = "--compare 'exit-code != reference.exit-code'";
    assert_eq!(reduced(&format!("{differ} -- grep -qx 4 --reference false")), "4");
    let printed =
        check(&format!("{differ} --cpu-time 0.2 -- true --reference sh -c 'while :; do :; done'"));
    assert_mentions(&printed.unwrap_err(), &["Verdict: out of resources"]);
    let printed = check(&format!("{differ} -- true --reference sh -c 'kill -XCPU $$'"));
    assert_mentions(&printed.unwrap_err(), &["Verdict: out of resources"]);
}

#[test]
fn commands_share_a_folder_and_each_has_the_whole_standard_input() {
    let commands = "sh -c 'cat > plan' --then --stdout 2 -- grep -x 2 plan --then grep -qx 9";
    assert_eq!(reduced(&format!("--stdin -- {commands}")), "2 9");
}

#[test]
fn a_later_command_reads_the_candidate_whatever_an_earlier_one_put_in_its_place() {
    let first = "sh -c 'echo other > other; ln -sf other {}'";
    check(&format!("--stdin -- {first} --then grep -qx 12")).unwrap();
}

#[test]
fn no_command_runs_after_one_whose_conditions_fail() {
    let dir = Workdir::with_lines(1);
    let mark = shlex::try_quote(dir.path("mark").to_str().unwrap()).unwrap().into_owned();
    let run =
        |first| dir.panga(&format!("check in.txt --writable . -- {first} --then touch {mark}"));
    assert_mentions(
        &run("false").unwrap_err(),
        &["fails: exits with code 0", "Command 2 was not run"],
    );
    assert!(!dir.path("mark").exists());
    run("true").unwrap();
    assert!(dir.path("mark").exists());
}

#[test]
fn a_description_that_makes_no_sense_is_refused_with_the_cause() {
    for (arguments, cause) in [
        ("--hang -- true", "--hang needs --timeout"),
        ("-- true --then --hang -- true", "--hang needs --timeout"),
        ("--signal 139 -- true", "no signal has that name"),
        ("--signal 11 --exit-code 1 -- true", "cannot be used with"),
        ("--value 'Plan cost: (.)' -- true", "expected a name"),
        ("--value 'a@../x=.' -- true", "must lie in the command's folder"),
        ("--value a=. --value a=. -- true", "two values have the name `a`"),
        ("--compare 'a => 1' -- true", "expected two names or numbers"),
        ("--compare 'a > 1' -- true", "no value is called `a`"),
        ("--value a=. --compare 'a > reference.a' -- true", "needs --reference"),
        ("-- true --reference true --reference true", "only one --reference"),
        ("-- true --then --timeout 1 -- true", "Only conditions belong there"),
        ("-- true --then", "after --then"),
        ("-- --then true", "the first command is missing"),
    ] {
        assert_mentions(&check(arguments).unwrap_err(), &[cause]);
    }
}

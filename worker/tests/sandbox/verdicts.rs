//! How an ending and the output become a verdict.

use panga_proto::Condition::{ExitCode, Prints, Signal};
use panga_proto::Stream::{Stderr, Stdout};
use panga_proto::{Behaviour, Condition, Ending, Excerpt, Job, Verdict};

use crate::fixture::*;

fn expecting(script: &str, conditions: Vec<Condition>) -> Job {
    shell(script).with(|evaluator| evaluator.steps[0].behaviour = Behaviour::Conditions(conditions))
}

#[test]
fn the_behaviour_is_present_only_if_all_conditions_hold() {
    let fixture = Fixture::local();
    let conditions = vec![ExitCode(3), Prints(Stdout, "out".into()), Prints(Stderr, "err".into())];
    for (script, verdict, held) in [
        ("echo out; echo err >&2; exit 3", Verdict::Present, [true, true, true]),
        ("echo out err; exit 3", Verdict::Absent, [true, true, false]),
        ("echo out; echo err >&2", Verdict::Absent, [false, true, true]),
    ] {
        let run = fixture.run(expecting(script, conditions.clone()));
        assert_eq!((run.verdict, &run.steps[0].held[..]), (verdict, &held[..]), "{script}");
    }
    let run = fixture.run(expecting("kill -SEGV $$", vec![Signal(11)]));
    assert_eq!((run.verdict, run.steps[0].ending), (Verdict::Present, Ending::Signalled(11)));
}

#[test]
fn machetlis_codes_give_all_four_verdicts() {
    let fixture = Fixture::local();
    for (script, verdict) in [
        ("exit 42", Verdict::Present),
        ("exit 33", Verdict::Absent),
        ("exit 34", Verdict::OutOfResources),
        ("exit 0", Verdict::Failed),
        ("kill -9 $$", Verdict::Failed),
    ] {
        let job =
            shell(script).with(|evaluator| evaluator.steps[0].behaviour = Behaviour::MachetliCodes);
        assert_eq!(fixture.run(job).verdict, verdict, "{script}");
    }
}

#[test]
fn patterns_match_bytes_line_by_line() {
    let fixture = Fixture::local();
    let cases: [(&str, &[u8], bool); 13] = [
        ("^two$", b"one\r\ntwo\r\nthree", true),
        ("^three$", b"one\ntwo\nthree", true),
        ("one.*two", b"one\ntwo\n", false),
        (r"one\ntwo", b"one\ntwo\n", true),
        ("object .* is unknown", b"object caf\xE9 is unknown", true),
        (r"(?-u:\xFF\x00)", b"a\xFF\0b", true),
        ("^caf.$", "café".as_bytes(), true),
        ("(?i)CAFÉ", "café".as_bytes(), true),
        (r"\berror\b", "é: error.".as_bytes(), true),
        (r"\berror\b", b"errors terror", false),
        (r"\bÜberlauf\b", "ein Überlauf!".as_bytes(), true),
        (r"\A\z", b"", true),
        (r"\A\z", b"a", false),
    ];
    for (pattern, printed, is_found) in cases {
        let mut job = expecting("cat input", vec![Prints(Stdout, pattern.into())]);
        job.files = vec![printed.into()];
        assert_eq!(fixture.run(job).steps[0].held, [is_found], "{pattern}");
    }
}

#[test]
fn a_match_does_not_carry_over_to_the_next_job() {
    let fixture = Fixture::local();
    let job = expecting("cat input", vec![Prints(Stdout, "ab".into())]);
    let held = ["ab", "a", "b", "ab"].map(|input| {
        fixture.run(Job { files: vec![input.into()], ..job.clone() }).steps[0].held[0]
    });
    assert_eq!(held, [true, false, false, true]);
}

#[test]
fn patterns_see_the_whole_output_of_which_only_the_ends_are_kept() {
    let script = "printf begin; head -c 1000000 /dev/zero; printf middle; \
                  head -c 1000000 /dev/zero; printf 'ended'; printf short >&2";
    let job = expecting(script, vec![Prints(Stdout, "begin.*middle.*ended".into())]);
    let run = Fixture::local().run(Job { kept_output: 10, ..job });
    assert_eq!(run.verdict, Verdict::Present);
    let (head, tail) = (b"begin".into(), b"ended".into());
    assert_eq!(run.steps[0].stdout, Excerpt { head, omitted: 2_000_006, tail });
    assert_eq!(run.steps[0].stderr, Excerpt { head: b"short".into(), ..Excerpt::default() });
}

#[test]
fn a_bad_pattern_is_refused() {
    let job = expecting("true", vec![Prints(Stdout, "(open".into())]);
    Fixture::local().assert_refused(job, &["(open", "regular expression", "unclosed"]);
}

#[test]
fn jobs_side_by_side_each_get_their_own_outcome() {
    let fixture = Fixture::local();
    let job = command(&["cat", "input"]);
    for round in 0..3 {
        for ticket in round * 20..(round + 1) * 20 {
            let files = vec![ticket.to_string().repeat(5000).into()];
            fixture.start(ticket, Job { files, ..job.clone() });
        }
        for _ in 0..20 {
            let (ticket, outcome) = fixture.next();
            assert_eq!(
                text(&evaluation(outcome).steps[0].stdout.head),
                ticket.to_string().repeat(5000)
            );
        }
    }
}

use std::time::Duration;

use panga_proto::blob::{Blob, BlobId};
use panga_proto::codec::{self, MAX_MESSAGE_BYTES, PROTOCOL_VERSION};
use panga_proto::delta::Delta;
use panga_proto::message::*;
use panga_proto::names::PeerId;
use panga_proto::*;
use proptest::prelude::*;

use crate::LIMITS;

const SENDER: PeerId = PeerId(9);
const ATTEMPT: Attempt = Attempt { sequence: Sequence(300), number: 2 };
const BLOB: Blob = Blob { id: BlobId([0xbb; 32]), size: 70_000 };

fn job() -> PackedJob {
    let conditions = vec![
        Condition::ExitCode(1),
        Condition::Signal(11),
        Condition::Prints(Stream::Stderr, "x".into()),
    ];
    let later = vec![
        Condition::Hangs,
        Condition::Gives("a".into(), Source::Output(Stream::Stdout, "p".into())),
        Condition::Gives("b".into(), Source::File("f".into(), "p".into())),
        Condition::Gives("c".into(), Source::ExitCode),
        Condition::Compares(
            Operand::Value("a".into()),
            Relation::Greater,
            Operand::Constant(3.into()),
        ),
    ];
    let evaluator = Evaluator {
        steps: vec![
            Step::new(vec!["\0/run".into(), "in".into()], conditions),
            Step::new(vec!["next".into()], later),
            Step { command: vec!["last".into()], behaviour: Behaviour::MachetliCodes },
        ],
        files: [FileKind::Plain, FileKind::Executable, FileKind::Folder]
            .map(|kind| FileSpec { name: "in".into(), kind })
            .into(),
        stdin: Some(0),
        env: vec![("A".into(), "b".into())],
        writable: vec!["/w".into()],
        network: true,
        directory: "sub".into(),
        outputs: vec!["out".into()],
        keep_failed: true,
    };
    let delta = Delta { result: BLOB, head: 1, tail: 2 };
    let files = vec![
        File::Whole("all".into()),
        File::Derived { base: BLOB, delta, patch: Payload::Inline("p".into()) },
        File::Derived { base: BLOB, delta, patch: Payload::Blob(BLOB) },
    ];
    PackedJob {
        evaluator: evaluator.into(),
        shipments: vec![BLOB],
        files,
        limits: LIMITS,
        kept_output: 6,
    }
}

fn messages() -> Vec<Message> {
    let [wall_time, unloaded_time, cpu_time] = [3, 2, 1].map(Duration::from_secs);
    let run = StepResult {
        ending: Ending::Exceeded(Resource::Output),
        held: vec![true, false],
        usage: Usage { wall_time, unloaded_time, cpu_time, memory: 4, disk: 8, output: 9 },
        stdout: Excerpt { head: b"a".into(), omitted: 5, tail: b"z".into() },
        stderr: Excerpt::default(),
    };
    let evaluation = Evaluation {
        verdict: Verdict::OutOfResources,
        usage: run.usage,
        steps: vec![run],
        outputs: vec![KeptFile { name: "out".into(), content: None }],
        values: vec![("a".into(), 7.into())],
        folder: vec![KeptFile { name: "log".into(), content: Some("l".into()) }],
    };
    let finished = |report| Message::Finished { attempt: ATTEMPT, report, repeats: true };
    let caps = Caps { time: Some(cpu_time), memory: Some(2), processes: Some(3), disk: None };
    vec![
        Message::Job { attempt: ATTEMPT, job: job().into(), may_wait: true },
        Message::Running(vec![ATTEMPT]),
        finished(Report::Evaluated(evaluation.into())),
        finished(Report::Refused(Refusal { cause: "no".into() })),
        finished(Report::Returned),
        finished(Report::Stored(BLOB)),
        Message::Cancel(vec![ATTEMPT]),
        Message::Transfer(Transfer::Fetch { blob: BLOB.id, offset: 1 }),
        Message::Transfer(Transfer::Upload { blob: BLOB.id }),
        Message::Transfer(Transfer::Available { blob: BLOB.id }),
        Message::Transfer(Transfer::Unreadable { blob: BLOB.id, is_lasting: true }),
        Message::Transfer(Transfer::Chunk { blob: BLOB.id, offset: 1, bytes: Some("c".into()) }),
        Message::Worker(WorkerPresence {
            name: "w".into(),
            slots: 2,
            runs: [(SENDER, RunOnWorker { jobs: 1, files: 2 })].into(),
            draining: true,
            caps,
            done: JobCounts { by_outcome: [1, 2, 3, 4, 5, 6], time: wall_time },
        }),
        Message::Run(RunPresence {
            name: "r".into(),
            demand: Demand { slots: 4, is_starved: true, lead: -6 },
            manifest: Manifest { version: 5, shipments: vec![BLOB], bases: vec![BLOB] },
            running: 3,
            waiting: 2,
            evaluated: 1,
            share: 7,
            distrusted: vec![SENDER],
            info: Box::new(RunInfo {
                owner: "o".into(),
                input: "i".into(),
                submission: Some("s".into()),
                age: wall_time,
                unit: "line".into(),
                size_before: 9,
                size: 8,
                is_stopping: true,
            }),
        }),
        Message::Discover,
        Message::Backlog,
        Message::WrongVersion,
        Message::Goodbye,
        Message::Stop { by: "u".into() },
        Message::Drain { by: "u".into() },
        Message::Service("{}".into()),
    ]
}

/// If this fails, raise `PROTOCOL_VERSION` and put the new bytes into a file of the new name.
#[test]
fn the_bytes_of_this_protocol_version_never_change() {
    assert_eq!(PROTOCOL_VERSION, 4);
    let mut lines = String::new();
    for message in messages() {
        let bytes = codec::seal(SENDER, &message).unwrap();
        assert_eq!(codec::open(&bytes).unwrap(), Envelope::Message { sender: SENDER, message });
        lines.extend(bytes.iter().map(|byte| format!("{byte:02x}")).chain(["\n".into()]));
    }
    assert_eq!(lines, include_str!("version-4.hex"));
}

#[test]
fn the_header_of_any_version_tells_the_sender_and_the_job() {
    let envelope = codec::open(b"panga\x63\x09\x01\xfb\x2c\x01\x02anything at all").unwrap();
    assert_eq!(
        envelope,
        Envelope::OtherVersion { sender: SENDER, version: 99, subject: Some(ATTEMPT) }
    );
}

#[test]
fn an_oversized_message_or_length_is_refused() {
    let bytes = Some(vec![0; MAX_MESSAGE_BYTES].into());
    assert!(
        codec::seal(
            SENDER,
            &Message::Transfer(Transfer::Chunk { blob: BLOB.id, offset: 0, bytes })
        )
        .is_err()
    );
    let mut padded = codec::seal(SENDER, &Message::Goodbye).unwrap();
    padded.resize(MAX_MESSAGE_BYTES + 1, 0);
    assert!(codec::open(&padded).is_err());
    for variant in [1, 3] {
        let endless = [&b"panga\x04\x09\x00"[..], &[variant, 0xfd], &[0x7f; 8]].concat();
        assert!(codec::open(&endless).is_err());
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_cut_message_is_an_error_and_a_damaged_one_never_a_panic(
        message in prop::sample::select(messages()),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = codec::seal(SENDER, &message).unwrap();
        let place = place.index(bytes.len());
        prop_assert!(codec::open(&bytes[..place]).is_err());
        let changed = std::mem::replace(&mut bytes[place], byte) != byte;
        prop_assert!(codec::open(&bytes).is_err() || !changed || place >= b"panga".len());
    }
}

//! The five steps, each on the value that the one before it gives.

use panga_formats::records::{Discard, Parser, Reason, Record, Records, Schema};
use panga_formats::{Format, ReadError, State};

use crate::{GRAPH, clean};

const RAW: &[u8] = b"e 1 2\ne 3 2\ns set1 1\ns set1 3\ns set2 2\na set 2\ns foo bar\ne foo bar";

fn graph() -> Schema {
    Schema::from_schema(GRAPH.as_bytes()).unwrap()
}

fn entries<'a>(records: &'a [Record]) -> Vec<Vec<&'a str>> {
    let texts =
        |record: &'a Record| record.entries.iter().map(|e| str::from_utf8(e).unwrap()).collect();
    records.iter().map(texts).collect()
}

fn parts() -> (Vec<Record<'static>>, Vec<Record<'static>>) {
    graph().split_into_instance_and_solution(graph().decode(RAW), &mut Vec::new())
}

#[test]
fn decoding_splits_lines_into_entries() {
    assert_eq!(
        entries(&graph().decode(RAW)),
        [
            ["e", "1", "2"],
            ["e", "3", "2"],
            ["s", "set1", "1"],
            ["s", "set1", "3"],
            ["s", "set2", "2"],
            ["a", "set", "2"],
            ["s", "foo", "bar"],
            ["e", "foo", "bar"],
        ]
    );
}

#[test]
fn splitting_drops_what_is_neither_instance_nor_solution() {
    let (instance, solution) = parts();
    assert_eq!(entries(&instance), [["e", "1", "2"], ["e", "3", "2"], ["e", "foo", "bar"]]);
    assert_eq!(
        entries(&solution),
        [["s", "set1", "1"], ["s", "set1", "3"], ["s", "set2", "2"], ["s", "foo", "bar"]]
    );
}

#[test]
fn parsing_the_instance_drops_malformed_lines() {
    let instance = graph().parse_instance(parts().0, 3, &mut Vec::new());
    assert_eq!(entries(&instance), [["e", "1", "2"], ["e", "3", "2"]]);
}

#[test]
fn parsing_the_solution_drops_malformed_lines() {
    let solution = graph().parse_solution(parts().1, 3, &mut Vec::new());
    assert_eq!(entries(&solution), [["s", "set1", "1"], ["s", "set1", "3"], ["s", "set2", "2"]]);
}

#[test]
fn encoding_writes_a_line_a_record() {
    let instance = graph().parse_instance(parts().0, 3, &mut Vec::new());
    assert_eq!(graph().encode(&instance), b"e 1 2\ne 3 2");
}

#[test]
fn each_discard_has_its_line_and_reason() {
    let raw = b"e 1 2\n\n\xe9\x1b 1\ne 1\ne 1 2 3\ne 1 x\ns set1 4\ne 01 +2\ne 0 1\ns set3 1\n";
    let discards = clean(GRAPH, raw, 3).1;
    let found: Vec<_> = discards.iter().map(|d| (d.line, d.reason, d.detail.as_str())).collect();
    assert_eq!(
        found,
        [
            (3, Reason::UnknownTag, "the schema has no tag `\u{fffd}\\u{1b}`"),
            (4, Reason::TooFewEntries, "expected 2 after the tag, found 1"),
            (5, Reason::TooManyEntries, "expected 2 after the tag, found 3"),
            (6, Reason::WrongType, "`x` is not an integer"),
            (7, Reason::BeyondSize, "`4` is more than 3"),
            (8, Reason::Duplicate, "the same as line 1"),
            (9, Reason::WrongType, "`0` is less than 1"),
            (10, Reason::WrongType, "`set3` is none of set1, set2"),
        ]
    );
}

#[test]
fn the_files_are_all_records_the_size_and_the_two_parts() {
    let state = clean(GRAPH, "s set1 1\ne 1 2", 3).0;
    let files = state.write();
    assert_eq!(files, ["e 1 2\ns set1 1\n", "3\n", "e 1 2\n", "s set1 1\n"]);
    assert_eq!(state.with_files(files.clone()).unwrap().write(), files);
    assert_eq!(clean(GRAPH, RAW, 3).0.smallest(), ["", "3\n", "", ""]);
}

#[test]
fn how_a_file_was_saved_does_not_matter() {
    let (state, discards) = clean(GRAPH, "\u{feff}e 1 2 \r\n\r\n\te\t3  2\rs set1 1", 3);
    assert_eq!(
        (state.write(), discards),
        (clean(GRAPH, "e 1 2\ne 3 2\ns set1 1\n", 3).0.write(), vec![])
    );
}

/// Lines of one entry are the instance, and all others the solution.
struct ByLength;

impl Parser for ByLength {
    fn from_schema(_: &[u8]) -> Result<Self, ReadError> {
        Ok(Self)
    }

    fn split_into_instance_and_solution<'a>(
        &self,
        records: Vec<Record<'a>>,
        _: &mut Vec<Discard>,
    ) -> (Vec<Record<'a>>, Vec<Record<'a>>) {
        records.into_iter().partition(|record| record.entries.len() == 1)
    }

    fn parse_instance<'a>(
        &self,
        all: Vec<Record<'a>>,
        _: u64,
        _: &mut Vec<Discard>,
    ) -> Vec<Record<'a>> {
        all
    }

    fn parse_solution<'a>(
        &self,
        all: Vec<Record<'a>>,
        _: u64,
        _: &mut Vec<Discard>,
    ) -> Vec<Record<'a>> {
        all
    }
}

#[test]
fn a_parser_of_ones_own_gets_the_generators() {
    let state = Records::<ByLength>::clean(b"a b\nc\n", "".into(), 9).unwrap().0.into();
    let lists: Vec<_> = Records::generators().iter().map(|each| each.list(&state)).collect();
    assert_eq!(Vec::from_iter(lists.iter().map(|list| list.count())), [0, 2, 0]);
    assert_eq!(lists[1].apply(&[1]).unwrap().write()[2..4], ["", "a b\n"]);
}

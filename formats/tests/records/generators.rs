//! Each generator on small instances, and on random ones against a plain model.

use std::collections::BTreeSet;
use std::sync::Arc;

use panga_formats::records::Records;
use panga_formats::{EditList, Format, State};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{GRAPH, clean};

const COLOURING: &str = r#"
entities = { node = { first = 1 }, colour = { first = 0 } }
instance = { k = [{ max = "size" }] }
solution = { c = ["node", "colour"] }
"#;

fn edits(state: &Arc<Records>, generator: &str) -> Box<dyn EditList<Records>> {
    Records::generators().iter().find(|any| any.about().name == generator).unwrap().list(state)
}

/// The size, the instance and the solution.
fn shown(state: &Records) -> String {
    String::from_utf8(state.write()[1..4].join(&b'|')).unwrap().replace("\n|", "|").trim().into()
}

fn singles(generator: &str, schema: &'static str, raw: &str, size: u64) -> Vec<String> {
    let edits = edits(&clean(schema, raw, size).0, generator);
    (0..edits.count()).filter_map(|at| edits.apply(&[at])).map(|state| shown(&state)).collect()
}

#[test]
fn records_go_from_either_part() {
    assert_eq!(singles("remove-records", GRAPH, "s set1 1\ne 1 2", 2), ["2|e 1 2|", "2||s set1 1"]);
}

#[test]
fn an_entity_takes_its_records_in_both_parts_along() {
    assert_eq!(
        singles("remove-entities", GRAPH, "e 1 2\ne 3 2\ns set1 1\ns set2 3", 3),
        ["3|e 1 2|s set1 1", "3||s set1 1\ns set2 3", "3|e 3 2|s set2 3"]
    );
}

#[test]
fn kinds_of_entity_are_kept_apart() {
    assert_eq!(
        singles("remove-entities", COLOURING, "c 1 0\nc 2 1", 2),
        ["2||c 1 0", "2||c 2 1", "2||c 1 0", "2||c 2 1"]
    );
    assert_eq!(singles("renumber", COLOURING, "c 1 2\nc 3 2", 3), ["2||c 1 1\nc 2 1"]);
}

#[test]
fn renumbering_drops_one_unused_number_an_edit() {
    assert_eq!(
        singles("renumber", GRAPH, "e 4 2\ns set1 4", 5),
        ["4|e 4 2|s set1 4", "4|e 3 2|s set1 3", "4|e 3 1|s set1 3"]
    );
}

#[test]
fn renumbering_keeps_other_values_within_the_size() {
    assert_eq!(singles("renumber", COLOURING, "k 3\nc 1 0", 3), [""; 0]);
}

#[test]
fn any_instance_size_can_be_lowered_at_once() {
    let edits = edits(&clean(GRAPH, format!("e {} 7", u64::MAX), u64::MAX).0, "renumber");
    assert_eq!(shown(&edits.apply(&Vec::from_iter(0..edits.count())).unwrap()), "2|e 2 1|");
}

#[test]
fn random_sets_of_edits_do_what_a_plain_model_does() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let size = random.random_range(1..30);
        let mut node = || random.random_range(1..=size);
        let edges = BTreeSet::from_iter((0..node()).map(|_| [node(), node()]));
        let written = |edges: &mut dyn Iterator<Item = [u64; 2]>| -> String {
            edges.map(|[from, to]| format!("e {from} {to}\n")).collect()
        };
        let state = clean(GRAPH, written(&mut edges.iter().copied()), size).0;
        let (used, unused): (Vec<_>, Vec<_>) =
            (1..=size).rev().partition(|node| edges.iter().flatten().any(|end| end == node));
        // Applies some edits, and gives the entries of `listed` that stand for them.
        let mut apply = |generator, listed: &[u64]| {
            let edits = edits(&state, generator);
            assert_eq!(edits.count(), listed.len());
            let chosen: Vec<_> = (0..listed.len()).filter(|_| random.random()).collect();
            let after = edits.apply(&chosen).unwrap();
            assert_eq!(after.measure() < state.measure(), !chosen.is_empty());
            assert_eq!(after.with_files(after.write()).unwrap().write(), after.write());
            (Vec::from_iter(chosen.iter().map(|&at| listed[at])), after)
        };

        let (gone, after) = apply("remove-records", &Vec::from_iter((0..edges.len() as u64).rev()));
        let kept = (0..).zip(&edges).filter(|(index, _)| !gone.contains(index));
        assert_eq!(after.write()[0], written(&mut kept.map(|(_, edge)| *edge)));

        let (gone, after) = apply("remove-entities", &used);
        let mut kept =
            edges.iter().copied().filter(|edge| !edge.iter().any(|end| gone.contains(end)));
        assert_eq!(after.write()[0], written(&mut kept));

        let (gone, after) = apply("renumber", &unused);
        let lowered = |node| node - gone.iter().filter(|&&other| other < node).count() as u64;
        assert_eq!(after.write()[0], written(&mut edges.iter().map(|edge| edge.map(lowered))));
        assert_eq!(after.instance_size(), size - gone.len() as u64);
    }
}

//! What holds for every generator, along random walks with random sets of edits.

use std::process::Command;
use std::sync::Arc;

use panga_formats::Format;
use panga_formats::cnf::Formula;
use panga_formats::sexp::Document;
use panga_formats::smt::Script;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{shown, state, structural};

const SCRIPTS: [&str; 2] =
    [include_str!("samples/theories.smt2"), include_str!("samples/incremental.smt2")];

/// The successors of each generator, with its name, on the states of a walk of so many steps.
fn walk<S: Format>(source: &str, steps: usize, random: &mut ChaCha8Rng) -> Vec<(String, Arc<S>)> {
    let (mut state, mut found) = (state::<S>(source), Vec::new());
    for _ in 0..steps {
        let earlier = found.len();
        for generator in structural::<S>() {
            let edits = generator.list(&state);
            let share = 1.0 / random.random_range(1..=edits.count().max(1)) as f64;
            let chosen = Vec::from_iter((0..edits.count()).filter(|_| random.random_bool(share)));
            if let Some(successor) = chosen.first().and_then(|_| edits.apply(&chosen)) {
                edits.key(chosen[0]);
                found.push((generator.about().name.to_string(), Arc::new(successor)));
            }
        }
        let Some((_, next)) = found[earlier..].choose(random) else { break };
        state = next.clone();
    }
    found
}

fn noise(pieces: &str, random: &mut ChaCha8Rng) -> String {
    let pieces = Vec::from_iter(pieces.split('~'));
    (0..random.random_range(0..40)).map(|_| *pieces.choose(random).unwrap()).collect()
}

fn any_text_is_kept_and_can_be_edited<S: Format>(pieces: &str) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let source = noise(pieces, &mut random);
        assert_eq!(shown(&*state::<S>(&source)), source);
        for (generator, successor) in walk::<S>(&source, 2, &mut random) {
            let again = state::<S>(&successor.write()[0]);
            assert_eq!(again.measure(), successor.measure(), "{generator} on {source:?}");
        }
    }
}

#[test]
fn no_file_is_refused_or_changed_by_reading() {
    any_text_is_kept_and_can_be_edited::<Formula>(
        "p cnf 3 2\n~p ~c~%~e ~1 ~-2 ~3 ~0 ~0\n~\n~\r\n~-2147483648 ~2147483647 ~\u{feff}",
    );
    any_text_is_kept_and_can_be_edited::<Document>(
        "(~(~)~)~[~]~'~#~|~\\~\"~;~\n~ ~ ~define ~name~12.5~$é~\u{feff}",
    );
    any_text_is_kept_and_can_be_edited::<Script>(
        "(~(~)~)~)~(assert ~(let ((~(forall (~(and ~(= ~(! ~(_ ~(match ~(declare-fun ~(define-fun ~\
         (declare-datatypes ~(push)~(pop)~() ~xy ~xy ~Int ~12 ~#x1 ~:named ~\"~|~;~\n",
    );
}

#[test]
fn z3_accepts_every_successor_of_a_valid_script() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let walks = SCRIPTS.iter().cycle().take(8).map(|source| walk::<Script>(source, 3, &mut random));
    let successors = Vec::from_iter(walks.flatten());
    let file = tempfile::NamedTempFile::new().unwrap();
    for (generator, script) in &successors {
        // Only the sorts and names are of interest, so nothing is solved.
        let commands = shown(&**script).replace("(check-sat)", "");
        std::fs::write(&file, commands.split("(check-sat-assuming").next().unwrap()).unwrap();
        let output = Command::new("z3").arg("-smt2").arg(file.path()).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{generator} made {printed}\n{commands}");
    }
    for generator in structural::<Script>() {
        let name = &generator.about().name;
        let is_for_unknown_lists = name.ends_with("-items");
        assert!(
            is_for_unknown_lists || successors.iter().any(|(made_by, _)| made_by == name),
            "{name}"
        );
    }
}

#[test]
fn brackets_match_in_every_successor_of_a_document() {
    let source = "(define (scale factor . items) ; why\n  (map (lambda (x) `(,(* x 12.5) #(1 2)))\n [list 'a {b \"text\"}]))";
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for (generator, document) in (0..50).flat_map(|_| walk::<Document>(source, 4, &mut random)) {
        let (text, mut open) = (shown(&*document), Vec::new());
        for byte in text.lines().flat_map(|line| line.split(';').next().unwrap().chars()) {
            open.extend("([{".find(byte));
            if let Some(kind) = ")]}".find(byte) {
                assert_eq!(open.pop(), Some(kind), "{generator}: {text}");
            }
        }
        assert!(open.is_empty() && text.matches('"').count() % 2 == 0, "{generator}: {text}");
    }
}

/// The clauses of a file, which must have a true header.
fn clauses_of(text: &str) -> Vec<Vec<i32>> {
    let lines = text.lines().filter(|line| !line.starts_with('c'));
    let numbers = lines.flat_map(str::split_whitespace).skip(2).map(|word| word.parse().unwrap());
    let numbers: Vec<i32> = numbers.collect();
    let clauses = numbers[2..].split_inclusive(|&number| number == 0);
    let clauses = Vec::from_iter(clauses.map(|clause| clause.strip_suffix(&[0]).unwrap().to_vec()));
    let highest = clauses.iter().flatten().map(|literal| literal.abs()).max().unwrap_or(0);
    assert_eq!(numbers[..2], [highest, clauses.len() as i32], "{text}");
    clauses
}

fn is_satisfiable(clauses: &[Vec<i32>]) -> bool {
    let holds = |values: u32, literal: i32| (values >> literal.abs() & 1 == 1) == (literal > 0);
    (0..1 << 7)
        .any(|values| clauses.iter().all(|clause| clause.iter().any(|&it| holds(values, it))))
}

#[test]
fn headers_stay_true_and_substitutions_keep_a_formula_unsatisfiable() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let mut refuted = 0;
    for _ in 0..100 {
        let mut source = String::from("p cnf 6 21\nc random\n6 0\n");
        for _ in 0..20 {
            for _ in 0..random.random_range(2..4) {
                source +=
                    &format!("{} ", [-6, -5, -3, -2, 2, 3, 5, 6].choose(&mut random).unwrap());
            }
            source += ["0\n", "0 ", "\n0\r\n"].choose(&mut random).unwrap();
        }
        let is_refuted = !is_satisfiable(&clauses_of(&source));
        refuted += usize::from(is_refuted);
        let successors = walk::<Formula>(&source, 1, &mut random);
        for (generator, formula) in successors.iter().filter(|(name, _)| name != "probe-header") {
            let clauses = clauses_of(&shown(&**formula));
            let may_weaken = ["remove-clauses", "remove-variables"].contains(&&**generator);
            assert!(
                may_weaken || !is_refuted || !is_satisfiable(&clauses),
                "{generator} on {source}"
            );
        }
    }
    assert!(refuted > 30);
}

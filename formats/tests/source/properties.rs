//! Seeded walks from a sample in each language.

use std::sync::Arc;

use panga_formats::source::{Language, Source};
use panga_formats::{Format, Stage, State};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{all, shown, singles, source};

/// Each sample with the name of its language.
fn samples() -> Vec<(&'static str, String)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/source/samples"));
    let mut samples = Vec::from_iter(folder.unwrap().map(|entry| {
        let path = entry.unwrap().path();
        (Language::of_file(&path).unwrap().name, std::fs::read_to_string(path).unwrap())
    }));
    samples.sort();
    assert_eq!(samples.len(), Language::all().len());
    samples
}

/// A successor by a random run of the edits of a random generator, with that generator's name.
fn step(state: &Arc<Source>, with_text: bool, random: &mut ChaCha8Rng) -> Option<(String, Source)> {
    let mut generators = Source::generators();
    generators.retain(|generator| with_text || !generator.about().is_fallback);
    let generator = &generators[random.random_range(0..generators.len())];
    let edits = Some(generator.list(state)).filter(|edits| edits.count() > 0)?;
    let start = random.random_range(0..edits.count());
    let end = edits.count().min(start + random.random_range(1..=6));
    edits.key(start);
    Some((generator.about().name.to_string(), edits.apply(&Vec::from_iter(start..end))?))
}

#[test]
fn an_unedited_file_is_written_back_byte_for_byte() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (language, sample) in samples() {
        let mut bytes = sample.replace('\n', "\r\n").into_bytes();
        for _ in 0..20 {
            let at = random.random_range(0..bytes.len());
            bytes[at] = random.random();
            assert_eq!(source(language, &bytes).write().join(&b'\x0C'), bytes);
        }
    }
}

#[test]
fn a_successor_of_a_file_that_parses_also_parses() {
    for (language, sample) in samples() {
        for seed in 0..6 {
            let (mut state, mut random) =
                (source(language, &sample), ChaCha8Rng::seed_from_u64(seed));
            assert_eq!(state.syntax_errors(), 0, "{language}");
            for _ in 0..60 {
                let Some((name, successor)) = step(&state, false, &mut random) else { continue };
                let text = shown(&successor);
                // Readers that share nothing with the grammars, where the project has one.
                let is_valid = match language {
                    "json" => serde_json::from_str::<serde_json::Value>(&text).is_ok(),
                    "toml" => !toml::from_str::<toml::Table>(&text)
                        .is_err_and(|error| !error.message().contains("duplicate key")),
                    _ => source(language, &text).syntax_errors() == 0,
                };
                assert!(is_valid, "{name} made\n{text}\nof\n{}", shown(&state));
                state = Arc::new(successor);
            }
        }
    }
}

#[test]
fn few_edits_are_lost_to_syntax_errors() {
    for (language, sample) in samples() {
        let (state, mut listed) = (source(language, &sample), 0);
        let mut valid = singles(language, "force-edits", &sample).len();
        for generator in Source::generators()
            .iter()
            .filter(|it| it.about().stage < Stage::Quadratic && !it.about().is_fallback)
        {
            let edits = generator.list(&state);
            listed += edits.count();
            valid += (0..edits.count()).filter(|&at| edits.apply(&[at]).is_some()).count();
        }
        assert!(valid * 10 >= listed * 9, "{language}: {valid} of {listed}");
    }
}

#[test]
fn no_generator_panics_on_a_file_that_the_text_generators_have_broken() {
    for (language, sample) in samples() {
        for seed in 0..6 {
            let (mut state, mut random) =
                (source(language, &sample), ChaCha8Rng::seed_from_u64(seed));
            for _ in 0..60 {
                let Some((_, successor)) = step(&state, true, &mut random) else { continue };
                assert_eq!(successor.measure(), source(language, shown(&successor)).measure());
                state = Arc::new(successor);
            }
        }
    }
}

#[test]
fn laying_out_keeps_every_token_and_needs_doing_once() {
    for (language, sample) in samples() {
        let tidy = all(language, "lay-out", &format!("\n\n{sample}"));
        assert_eq!(tidy.replace(char::is_whitespace, ""), sample.replace(char::is_whitespace, ""));
        assert_eq!(singles(language, "lay-out", &tidy), [""; 0], "{tidy}");
    }
}

#[test]
fn a_file_saved_on_windows_has_the_same_successors() {
    let dense = |texts: Vec<String>| {
        Vec::from_iter(texts.iter().map(|it| it.replace(['\r', '\u{feff}'], "")))
    };
    for (language, sample) in samples() {
        let saved = format!("\u{feff}{}", sample.replace('\n', "\r\n"));
        for generator in ["remove-nodes", "remove-unused", "hoist-nodes", "lay-out"] {
            let [clean, windows] =
                [&sample, &saved].map(|it| dense(singles(language, generator, it)));
            for (clean, windows) in clean.iter().zip(&windows) {
                assert_eq!(clean, windows, "{generator}");
            }
            assert!(
                generator == "lay-out" || clean.len() == windows.len(),
                "{language} {generator}"
            );
        }
    }
}

//! Source code and structured data: each generator's exact successors, random edits of a sample in
//! every language, and files that are large or deep.
#![cfg(all(
    feature = "lang-c",
    feature = "lang-cpp",
    feature = "lang-javascript",
    feature = "lang-json",
    feature = "lang-python",
    feature = "lang-rust",
    feature = "lang-toml",
    feature = "lang-xml",
    feature = "lang-yaml",
))]

mod compilers;
mod layout;
mod limits;
mod names;
mod nodes;
mod properties;
mod types;

use std::sync::Arc;

use panga_formats::source::{Language, Source};
use panga_formats::{Bytes, EditList, Format, State};

/// A state in one language. Form feeds in `text` separate files.
fn source(language: &str, text: impl AsRef<[u8]>) -> Arc<Source> {
    let language = Some(Language::named(language).unwrap());
    let files = text.as_ref().split(|&byte| byte == b'\x0C').map(Bytes::copy_from_slice);
    Arc::new(Source::new(files.map(|file| (language, file)).collect()).unwrap())
}

fn edits(source: &Arc<Source>, generator: &str) -> Box<dyn EditList<Source>> {
    Source::generators().iter().find(|any| any.about().name == generator).unwrap().list(source)
}

fn shown(source: &Source) -> String {
    String::from_utf8_lossy(&source.write().join(&b'\x0C')).into_owned()
}

/// What each edit gives alone, unless it is skipped.
fn singles(language: &str, generator: &str, text: &str) -> Vec<String> {
    let edits = edits(&source(language, text), generator);
    (0..edits.count()).filter_map(|at| edits.apply(&[at])).map(|it| shown(&it)).collect()
}

/// What all edits give together.
fn all(language: &str, generator: &str, text: &str) -> String {
    let edits = edits(&source(language, text), generator);
    shown(&edits.apply(&Vec::from_iter(0..edits.count())).unwrap())
}

#[track_caller]
fn assert_offers(language: &str, generator: &str, text: &str, successor: &str) {
    let successors = singles(language, generator, text);
    assert!(successors.iter().any(|it| it == successor), "{successor:?} is not in {successors:#?}");
}

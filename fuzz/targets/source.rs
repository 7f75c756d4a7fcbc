#![no_main]

use panga_formats::State;
use panga_formats::source::{Language, Source};
use panga_fuzz::{files, shrink};

// The first file is the name that gives the others their language.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut files = files(data, 3);
    let name = String::from_utf8_lossy(&files.remove(0)).into_owned();
    let language = Language::of_file(name.as_ref());
    let source = Source::new(files.iter().map(|file| (language, file.clone())).collect()).unwrap();
    assert_eq!(source.write(), files);
    shrink(source);
});

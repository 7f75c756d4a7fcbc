#![no_main]

use panga_formats::smt::Script;
use panga_fuzz::{files, read_and_shrink};

libfuzzer_sys::fuzz_target!(|data: &[u8]| read_and_shrink::<Script>(files(data, 1)));

#![no_main]

use panga_formats::cnf::Formula;
use panga_fuzz::{files, read_and_shrink};

libfuzzer_sys::fuzz_target!(|data: &[u8]| read_and_shrink::<Formula>(files(data, 1)));

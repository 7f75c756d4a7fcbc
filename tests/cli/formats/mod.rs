//! What is special to single formats.

mod latex;
mod logic;
mod planning;
mod records;
mod source;

use crate::workdir::Workdir;

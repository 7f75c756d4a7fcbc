//! What is special to single formats.

mod latex;
mod records;
mod source;

use crate::workdir::Workdir;

//! The formats whose files are not simply those that the user gave.

mod latex;
mod records;

use crate::workdir::Workdir;

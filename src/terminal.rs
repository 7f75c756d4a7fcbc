//! All printing goes through here. Control characters in users' text are shown, never obeyed, and
//! a reader that has gone away does not end a run.

use std::io::Write;

use panga_engine::describe::printable;

/// Prints a line on standard output.
macro_rules! say {
    ($($argument:tt)*) => { $crate::terminal::print(std::io::stdout(), &format!($($argument)*)) };
}

/// Prints a line on standard error.
macro_rules! warn {
    ($($argument:tt)*) => { $crate::terminal::print(std::io::stderr(), &format!($($argument)*)) };
}

pub fn print(mut stream: impl Write, text: &str) {
    let _ = stream.write_all((printable(text) + "\n").as_bytes());
}

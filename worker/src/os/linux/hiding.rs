//! Hides a process's secrets from others of its user. This protects a worker from its jobs even
//! where the sandbox is off, or cannot keep them out of `/proc`.

use std::ffi::c_char;
use std::sync::LazyLock;
use std::{ptr, slice};

use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use crate::supervisor::processes::{read, stat_fields};

/// Closes this process's memory and environment to others, and blanks the arguments that `/proc`
/// and `ps` show after its subcommand. [`std::env::args`] is unaffected. Tells whether it worked.
pub fn hide_process() -> bool {
    static HIDDEN: LazyLock<bool> = LazyLock::new(|| {
        let is_blank = blank_arguments().is_some();
        set_dumpable_behavior(DumpableBehavior::NotDumpable).is_ok() && is_blank
    });
    *HIDDEN
}

fn blank_arguments() -> Option<()> {
    let stat = read("/proc/self/stat")?;
    let fields = stat_fields(&stat)?;
    // Numbered as in proc_pid_stat(5).
    let address = |number: usize| fields.get(number - 3)?.parse::<usize>().ok().filter(|&a| a > 0);
    let (stack, start, end) = (address(28)?, address(48)?, address(49)?);

    // SAFETY: the kernel says that the arguments' text lies from `start` to `end`, and that the
    // first stack begins with their number and then their addresses. Both stay mapped and
    // writable. The list is pointed at a lasting copy before the text is touched.
    unsafe {
        let text = slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(start), end - start);
        let stack = ptr::with_exposed_provenance_mut::<usize>(stack);
        if stack.read() > text.len() {
            return None;
        }
        let copy: &[u8] = text.to_vec().leak();
        for argument in slice::from_raw_parts_mut(stack.add(1).cast::<*const c_char>(), *stack) {
            if (start..end).contains(&argument.addr()) {
                *argument = copy[argument.addr() - start..].as_ptr().cast();
            }
        }
        let mut words = copy.split(|&byte| byte == 0);
        let program = words.next()?;
        let subcommand = words.next().filter(|word| word.iter().all(u8::is_ascii_lowercase));
        let shown = program.len() + subcommand.map_or(0, |word| 1 + word.len());
        text.get_mut(shown..)?.fill(0);
    }
    Some(())
}

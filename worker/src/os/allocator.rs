//! How the process gets and returns large buffers. It is here because it takes `unsafe`.

use std::alloc::{GlobalAlloc, Layout, System};

/// From this size on, each buffer is a mapping of its own.
const LARGE_BYTES: usize = 4 << 20;

/// The system's allocator, which asks for huge pages for large buffers. Otherwise each candidate
/// of a large input takes thousands of page faults, which cost more than writing it does.
pub struct HugePages;

// SAFETY: Every call goes to `System` unchanged, and advice changes no buffer's content.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller keeps the same contract.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller keeps the same contract.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, buffer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller keeps the same contract, and `System` has made the buffer.
        advised(unsafe { System.realloc(buffer, layout, size) }, size)
    }

    unsafe fn dealloc(&self, buffer: *mut u8, layout: Layout) {
        // SAFETY: The caller keeps the same contract, and `System` has made the buffer.
        unsafe { System.dealloc(buffer, layout) }
    }
}

#[inline]
fn advised(buffer: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE_BYTES && !buffer.is_null() {
        #[cfg(target_os = "linux")]
        // SAFETY: The range is the pages of the buffer, and the advice only changes their size.
        unsafe {
            let offset = buffer.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(buffer.wrapping_sub(offset).cast(), size + offset, libc::MADV_HUGEPAGE);
        }
    }
    buffer
}

/// Makes this process hand large buffers back to the system as soon as they are freed. By default
/// glibc keeps those of up to 32 MiB, which with candidates of that size adds two or three inputs
/// to the peak memory.
pub fn release_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and locks the allocator while it changes a setting.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES as libc::c_int);
        // The first setting stops this one from adapting, and its default is only 128 KiB.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

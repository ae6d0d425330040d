//! An allocator that puts every buffer flush against a page that can be neither read nor written.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

/// Freed blocks of fewer pages than this are kept for reuse, which spares most system calls.
const POOLED: usize = 64;

thread_local! {
    static GUARDS_THE_END: Cell<bool> = const { Cell::new(true) };
    /// For each number of pages, a list of free blocks, linked through their first words.
    static FREE: [Cell<*mut u8>; POOLED] = const { [const { Cell::new(null_mut()) }; POOLED] };
}

/// Runs `test` with a guard page after each buffer, and again with one before.
pub fn at_both_ends(test: impl Fn()) {
    for at_end in [true, false] {
        GUARDS_THE_END.set(at_end);
        test();
    }
}

fn page() -> usize {
    // SAFETY: `sysconf` has no conditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub struct Guarded;

// SAFETY: each block is whole pages of a mapping of its own. A size is a multiple of its
// alignment once padded, so either end of the block is aligned for it.
unsafe impl GlobalAlloc for Guarded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, page) = (layout.pad_to_align().size(), page());
        let pages = size.div_ceil(page);
        // SAFETY: a free block starts with the address of the next, and a new one lies between
        // the first and the last page of its mapping.
        unsafe {
            let reused = FREE.with(|lists| {
                let list = lists.get(pages).filter(|list| !list.get().is_null())?;
                Some(list.replace(list.get().cast::<*mut u8>().read()))
            });
            let block = reused.unwrap_or_else(|| {
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
                let mapping =
                    libc::mmap(null_mut(), (pages + 2) * page, libc::PROT_NONE, flags, -1, 0);
                let block = mapping.wrapping_byte_add(page);
                if libc::mprotect(block, pages * page, libc::PROT_READ | libc::PROT_WRITE) != 0 {
                    libc::abort();
                }
                block.cast()
            });
            block.add(if GUARDS_THE_END.get() { pages * page - size } else { 0 })
        }
    }

    unsafe fn dealloc(&self, buffer: *mut u8, layout: Layout) {
        let page = page();
        let pages = layout.pad_to_align().size().div_ceil(page);
        let block = buffer.map_addr(|address| address / page * page);
        // SAFETY: `alloc` made this block, with a guard page at each side.
        FREE.with(|lists| unsafe {
            match lists.get(pages) {
                Some(list) => block.cast::<*mut u8>().write(list.replace(block)),
                None => _ = libc::munmap(block.sub(page).cast(), (pages + 2) * page),
            }
        });
    }
}

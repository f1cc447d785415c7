//! Thread-local variables of a loaded program, in the general dynamic model.
//!
//! Compiled code passes `__tls_get_addr` a pair of words that the loader fills in, so the loader may choose both
//! what they mean and the function that reads them.

use std::alloc::{self, Layout};
use std::ffi::{CStr, c_char};

use palisade_ir::{Error, Result};

/// The first contents of each thread's block of variables.
pub struct Template {
    start: usize,
    layout: Layout,
    /// Has no destructor: those of the program's own keys may run later, and use the block.
    key: libc::pthread_key_t,
}

impl Template {
    /// The memory at `start` must stay mapped for ever.
    pub fn leak(start: u64, size: u64, align: u64) -> Result<&'static Self> {
        let layout = Layout::from_size_align(size.max(1) as usize, align as usize);
        let mut key = 0;
        // SAFETY: `key` is a valid place for the result.
        match (layout, unsafe { libc::pthread_key_create(&mut key, None) }) {
            (Ok(layout), 0) => Ok(Box::leak(Box::new(Self { start: start as usize, layout, key }))),
            _ => Err(Error::unsupported("there is no room for more thread-local variables")),
        }
    }

    /// The words for the variable at this offset of the block.
    pub fn index(&'static self, offset: u64) -> [u64; 2] {
        [std::ptr::from_ref(self) as u64, offset]
    }
}

/// The words for a variable of a shared library.
pub fn library_index(name: &CStr) -> [u64; 2] {
    [0, name.to_owned().into_raw() as u64]
}

#[repr(C)]
pub struct Index {
    template: Option<&'static Template>,
    offset_or_name: usize,
}

/// Stands in for `__tls_get_addr`.
///
/// # Safety
/// `index` must come from [`Template::index`] or [`library_index`].
pub unsafe extern "C" fn address(index: &Index) -> *mut u8 {
    // SAFETY: without a template the second word is a leaked C string. With one it is an offset within the block,
    // which is as large as the template and belongs to this thread. The program sees no call here, so `errno` is kept.
    unsafe {
        let errno = *libc::__errno_location();
        let address = match index.template {
            Some(template) => block(template).add(index.offset_or_name),
            None => {
                crate::libraries::find_loaded(CStr::from_ptr(index.offset_or_name as *const c_char)).unwrap_or(0) as _
            }
        };
        *libc::__errno_location() = errno;
        address
    }
}

fn block(template: &Template) -> *mut u8 {
    // SAFETY: the key is never deleted, the layout is not empty, and the template stays mapped.
    unsafe {
        let mut block = libc::pthread_getspecific(template.key).cast::<u8>();
        if block.is_null() {
            block = alloc::alloc(template.layout);
            if block.is_null() {
                alloc::handle_alloc_error(template.layout);
            }
            block.copy_from_nonoverlapping(template.start as *const u8, template.layout.size());
            libc::pthread_setspecific(template.key, block.cast());
        }
        block
    }
}

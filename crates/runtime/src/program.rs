//! The start-up sequence that leads to `main`, for a program in this process.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr;

use palisade_ir::{Error, Result};

use crate::link::Resolver;
use crate::memory::protect;
use crate::{Loaded, WORD_BYTES, machine};

unsafe extern "C" {
    static environ: *const *const c_char;
    fn __cxa_atexit(handler: *const c_void, argument: *mut c_void, module: *mut c_void) -> c_int;
}

/// Loaded and linked. None of its code has run. All numbers are addresses.
pub struct Program {
    main: u64,
    read_only: Range<u64>,
    resolvers: Vec<Resolver>,
    /// The words that point to these functions, in the order of their priority.
    constructors: Vec<u64>,
    destructors: Vec<u64>,
}

impl Program {
    /// `first` must be the first object of an [`OwnMemory`](crate::OwnMemory).
    pub fn new(first: &Loaded) -> Result<Self> {
        let main = first.symbol(b"main").filter(|&main| first.is_code(main));
        let list = |name| function_list(first, name);
        Ok(Self {
            main: main.ok_or_else(|| Error::invalid("the program does not define @main"))?,
            read_only: first.read_only(),
            resolvers: first.resolvers.clone(),
            constructors: list(".preinit_array").chain(list(".init_array")).collect(),
            destructors: list(".fini_array").collect(),
        })
    }

    /// Runs the constructors and `main`, and returns its result. The destructors run when the process exits.
    ///
    /// # Safety
    /// The program can do anything that this process can.
    pub unsafe fn run(self, arguments: Vec<CString>) -> Result<i32> {
        let count = arguments.len() as c_int;
        // The program may keep its arguments, and write to them.
        let arguments = arguments.into_iter().map(|argument| argument.into_raw().cast_const());
        let arguments = Vec::from_iter(arguments.chain([ptr::null()])).leak().as_ptr();
        // SAFETY: the loader put the tables at these addresses and never unmaps them. The caller answers for all that
        // the program's functions do.
        unsafe {
            let call = |function| machine::enter(count, arguments, environ, function);
            for resolver in &self.resolvers {
                *(resolver.slot as *mut usize) = call(resolver.function as usize);
            }
            protect(self.read_only, libc::PROT_READ)
                .map_err(|error| Error::unsupported(format!("cannot protect the program's constants: {error}")))?;
            // Exit handlers run last first, so these run in reverse and after any that the program adds.
            for &word in &self.destructors {
                __cxa_atexit((word as *const *const c_void).read_unaligned(), ptr::null_mut(), ptr::null_mut());
            }
            *libc::__errno_location() = 0;
            for &word in &self.constructors {
                call((word as *const usize).read_unaligned());
            }
            Ok(call(self.main as usize) as i32)
        }
    }
}

/// The address of each word in the sections `stem.PRIORITY`, lowest priority first, and then in `stem` itself.
fn function_list(loaded: &Loaded, stem: &str) -> impl Iterator<Item = u64> + use<> {
    let priority = |name: &[u8]| match str::from_utf8(name).ok()?.strip_prefix(stem)? {
        "" => Some(u64::MAX),
        suffix => suffix.strip_prefix('.')?.parse().ok(),
    };
    let lists = loaded.sections().filter_map(|(name, words)| Some((priority(name)?, words.start, words.end)));
    let mut lists: Vec<_> = lists.collect();
    lists.sort_unstable();
    lists.into_iter().flat_map(|(_, start, end)| (start..end).step_by(WORD_BYTES as usize))
}

//! A program in memory: mapping it, and the start-up sequence that leads to `main`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ops::Range;
use std::{io, ptr};

use memmap2::MmapOptions;
use object::read::elf::FileHeader;
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind};
use palisade_ir::{Error, Result};

use crate::layout::{Layout, WORD_BYTES};
use crate::link::{Linker, Resolver};
use crate::{Elf, Libraries, malformed, x86};

type Strings = *const *const c_char;
type EntryThunk = unsafe extern "C" fn(c_int, Strings, Strings, u64) -> u64;

unsafe extern "C" {
    static environ: Strings;
    fn __register_frame(eh_frame: *const c_void);
    fn __cxa_atexit(handler: *const c_void, argument: *mut c_void, module: *mut c_void) -> c_int;
}

/// Loaded and linked. None of its code has run. All numbers are addresses.
pub struct Program {
    entry_thunk: u64,
    main: u64,
    read_only: Range<u64>,
    unwind_table: Option<u64>,
    resolvers: Vec<Resolver>,
    /// The words that point to these functions, in the order of their priority.
    constructors: Vec<u64>,
    destructors: Vec<u64>,
}

impl Program {
    pub fn load(object: &[u8], libraries: &mut Libraries) -> Result<Self> {
        let elf = Elf::parse(object).map_err(malformed)?;
        if !x86::IS_HOST || elf.elf_header().e_machine(LittleEndian) != x86::MACHINE {
            return Err(Error::unsupported("running code for another processor is not supported"));
        }
        let layout = Layout::new(&elf)?;
        let main = elf.symbol_by_name("main").filter(|main| main.kind() == SymbolKind::Text);
        let main = main.and_then(|main| Some(layout.section(main.section_index()?)? + main.address()));
        let main = main.ok_or_else(|| Error::invalid("the program does not define @main"))?;

        let cannot_map = |error| Error::unsupported(format!("cannot map the program's {} bytes: {error}", layout.size));
        let length = layout.size.saturating_add(layout.align) as usize;
        let mut mapping = MmapOptions::new().len(length).no_reserve_swap().map_anon().map_err(cannot_map)?;
        let padding = mapping.as_ptr().align_offset(layout.align as usize);
        let base = mapping[padding..].as_ptr() as u64;
        let resolvers = Linker::new(&elf, &layout, libraries, &mut mapping[padding..]).run()?;
        let absolute = |range: &Range<u64>| base + range.start..base + range.end;
        // SAFETY: the pages belong to `mapping`, and nothing writes to them from here on.
        unsafe { protect(absolute(&layout.code), libc::PROT_READ | libc::PROT_EXEC) }.map_err(cannot_map)?;
        std::mem::forget(mapping);

        let list = |name| function_list(&layout, name).map(move |offset| base + offset);
        Ok(Self {
            entry_thunk: base + layout.entry_thunk,
            main: base + main,
            read_only: absolute(&layout.read_only),
            unwind_table: layout.named.get(&b".eh_frame"[..]).map(|section| base + section.start),
            resolvers,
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
        // SAFETY: `load` put the thunk and the tables at these addresses and never unmaps them. The caller answers
        // for all that the program's functions do.
        unsafe {
            let thunk = std::mem::transmute::<*const (), EntryThunk>(self.entry_thunk as *const ());
            let call = |function| thunk(count, arguments, environ, function);
            if let Some(table) = self.unwind_table {
                __register_frame(table as *const c_void);
            }
            for resolver in &self.resolvers {
                *(resolver.slot as *mut u64) = call(resolver.function);
            }
            protect(self.read_only, libc::PROT_READ)
                .map_err(|error| Error::unsupported(format!("cannot protect the program's constants: {error}")))?;
            // Exit handlers run last first, so these run in reverse and after any that the program adds.
            for &word in &self.destructors {
                __cxa_atexit((word as *const *const c_void).read_unaligned(), ptr::null_mut(), ptr::null_mut());
            }
            *libc::__errno_location() = 0;
            for &word in &self.constructors {
                call((word as *const u64).read_unaligned());
            }
            Ok(call(self.main) as i32)
        }
    }
}

/// The offset of each word in the sections `stem.PRIORITY`, lowest priority first, and then in `stem` itself.
fn function_list(layout: &Layout, stem: &str) -> impl Iterator<Item = u64> + use<> {
    let priority = |name: &[u8]| match str::from_utf8(name).ok()?.strip_prefix(stem)? {
        "" => Some(u64::MAX),
        suffix => suffix.strip_prefix('.')?.parse().ok(),
    };
    let lists = layout.named.iter().filter_map(|(name, words)| Some((priority(name)?, words.start, words.end)));
    let mut lists: Vec<_> = lists.collect();
    lists.sort_unstable();
    lists.into_iter().flat_map(|(_, start, end)| (start..end).step_by(WORD_BYTES as usize))
}

/// # Safety
/// `pages` must be whole pages that no Rust code will use in a way that `access` forbids.
unsafe fn protect(pages: Range<u64>, access: c_int) -> io::Result<()> {
    // SAFETY: as the caller promises.
    let status = unsafe { libc::mprotect(pages.start as *mut c_void, (pages.end - pages.start) as usize, access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

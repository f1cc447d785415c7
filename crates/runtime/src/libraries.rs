//! Finds what a program does not define: in this process, or in a system library that is loaded on demand.

use std::ffi::{CStr, CString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use palisade_ir::{Error, Result};

/// What a C++ compiler would link by default, in the order of search.
const SYSTEM_LIBRARIES: &[&CStr] = &[c"libm.so.6", c"libgcc_s.so.1", c"libstdc++.so.6", c"libatomic.so.1"];

unsafe extern "C" {
    fn at_quick_exit(handler: extern "C" fn()) -> c_int;
    fn __stack_chk_fail() -> !;
}

// What `__builtin_cpu_supports` and `__builtin_cpu_is` use. Only the addresses are taken here.
#[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
#[link(name = "gcc")]
unsafe extern "C" {
    static __cpu_model: u8;
    static __cpu_features2: u8;
    fn __cpu_indicator_init() -> c_int;
}

/// The shared libraries that a program's undefined symbols are looked up in.
#[derive(Default)]
pub struct Libraries {
    system_libraries_tried: usize,
}

impl Libraries {
    /// Loads a library, by path or by a name that the dynamic loader knows.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn load(&mut self, library: &Path) -> Result<()> {
        let name = CString::new(library.as_os_str().as_bytes()).map_err(|error| Error::invalid(error.to_string()))?;
        // SAFETY: the caller answers for the library's code. After a failure `dlerror` gives a C string.
        unsafe {
            if libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
                return Err(Error::invalid(CStr::from_ptr(libc::dlerror()).to_string_lossy()));
            }
        }
        Ok(())
    }

    pub(crate) fn find(&mut self, name: &CStr) -> Option<u64> {
        loop {
            if let Some(address) = built_in(name.to_bytes()).or_else(|| find_loaded(name)) {
                return Some(address);
            }
            let library = SYSTEM_LIBRARIES.get(self.system_libraries_tried)?;
            self.system_libraries_tried += 1;
            // SAFETY: these libraries are made to be loaded into any process. One that is missing defines nothing.
            unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
        }
    }
}

/// For a thread-local variable, this is the address of the calling thread's copy.
pub fn find_loaded(name: &CStr) -> Option<u64> {
    // SAFETY: `name` is a C string, and the result is not dereferenced here.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address as u64)
}

/// The system keeps a few symbols in static archives, where `dlsym` cannot see them. This program has copies.
fn built_in(name: &[u8]) -> Option<u64> {
    let address = match name {
        b"atexit" => libc::atexit as *const (),
        b"at_quick_exit" => at_quick_exit as *const (),
        b"pthread_atfork" => libc::pthread_atfork as *const (),
        b"__stack_chk_fail_local" => __stack_chk_fail as *const (),
        #[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
        b"__cpu_model" => (&raw const __cpu_model).cast(),
        #[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
        b"__cpu_features2" => (&raw const __cpu_features2).cast(),
        #[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
        b"__cpu_indicator_init" => __cpu_indicator_init as *const (),
        b"__tls_get_addr" => crate::thread_local::address as *const (),
        name if name == palisade_elf::lazy::FIRST_CALL.as_bytes() => crate::machine::first_call_entry(),
        _ => return None,
    };
    Some(address as u64)
}

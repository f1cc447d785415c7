//! `cc --sandbox`: compiles against the guest library's headers, and links a module.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use palisade_driver::cc::{self, Language, Platform};
use palisade_driver::process::Scratch;
use palisade_driver::words::{self, Word};
use palisade_driver::{Host, Result};

use crate::library::Library;
use crate::progress::Progress;
use crate::target::Target;
use crate::{Backend, filler, imports, sysroot};

/// The code has a segment of its own, and the image starts above the trampolines.
const MODULE_OPTIONS: &str = "-static -Ttext-segment=0x20000 -z separate-code -z max-page-size=4096 -z norelro \
                              -z noexecstack";
/// Each entry is a member of the C library, and brings the note that says which kind of module this is.
const PROGRAM_OPTIONS: &str = "--entry=__palisade_start_program --undefined=main --gc-sections";
/// The host allocates the guest's memory, and flushes its streams, through the guest's own functions.
const LIBRARY_OPTIONS: &str = "--entry=__palisade_start_library --undefined=malloc --undefined=free \
                               --undefined=fflush --gc-sections --gc-keep-exported";

/// Ways of linking that a module has no choice about.
const OVERRULED: &[&str] = &["-pie", "-no-pie", "-static", "-shared", "--no-dynamic-linker", "-Bdynamic"];

/// Does what `clang` or `clang++` would do with these arguments, if the sandbox were its platform.
pub fn run(host: &dyn Host, backend: &dyn Backend, language: Language, arguments: &[OsString]) -> Result<u8> {
    let library = Library::open(Target::chosen_by(arguments)?, Progress::new(host))?;
    cc::run_for(host, &Sandbox { library, backend, language }, language, arguments)
}

struct Sandbox<'a> {
    library: Library<'a>,
    backend: &'a dyn Backend,
    language: Language,
}

type Linker<'a> = &'a dyn Fn(&[OsString]) -> Result<u8>;

impl Platform for Sandbox<'_> {
    fn options(&self) -> Vec<OsString> {
        vec![words::joined("--config=", self.library.root.join(sysroot::OPTIONS_FILE))]
    }

    fn link(&self, arguments: &[OsString], run: Linker) -> Result<u8> {
        let has = |names: &[&str]| arguments.iter().any(|word| word.is_any(names));
        if has(&["-r", "--relocatable"]) {
            return run(arguments);
        }
        let output = Path::new(words::values(arguments, "-o", "=").last().copied().unwrap_or("a.out".as_ref()));
        let is_library = has(&["-shared"]);
        let has_imports = is_library && !has(&["--no-undefined", "defs", "-zdefs"]);
        let command = self.link_command(arguments, if is_library { LIBRARY_OPTIONS } else { PROGRAM_OPTIONS })?;
        let status = if has_imports { self.link_with_imports(&command, run)? } else { run(&command)? };
        if status == 0 && output.is_file() {
            // An object that was not compiled for the sandbox shows here, and not only when the module is loaded.
            let checked = filler::replace(output, self.library.target).and_then(|()| self.backend.validate(output));
            checked.inspect_err(|_| _ = fs::remove_file(output))?;
        }
        Ok(status)
    }
}

impl Sandbox<'_> {
    /// Our options come first, so that the user's can undo them.
    fn link_command(&self, arguments: &[OsString], kind: &str) -> Result<Vec<OsString>> {
        let options = MODULE_OPTIONS.split_whitespace().chain(kind.split_whitespace());
        let mut command: Vec<_> =
            options.chain(self.library.target.link_options.to_vec()).map(OsString::from).collect();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if word == "-dynamic-linker" {
                words.next();
            } else if !word.is_any(OVERRULED) {
                command.push(word.clone());
            }
        }
        let names_cxx = |name: &&OsStr| name.is_any(sysroot::CXX_LIBRARIES);
        if self.language == Language::Cxx || words::values(arguments, "-l", "").iter().any(names_cxx) {
            command.push(self.library.archive(Language::Cxx, self.backend)?.into());
        }
        command.push(self.library.archive(Language::C, self.backend)?.into());
        Ok(command)
    }

    /// A first link shows what is undefined.
    fn link_with_imports(&self, command: &[OsString], run: Linker) -> Result<u8> {
        let scratch = Scratch::new()?;
        let trial = scratch.path().join("trial");
        let kept = command.iter().filter(|word| !word.is_any(&["-s", "--strip-all"])).cloned();
        let options = ["--unresolved-symbols=ignore-all", "--emit-relocs", "-o"].map(OsString::from);
        match run(&Vec::from_iter(kept.chain(options).chain([trial.clone().into()])))? {
            0 => run(&[command, &[imports::stubs(&self.library, &trial, scratch.path())?.into()]].concat()),
            status => Ok(status),
        }
    }
}

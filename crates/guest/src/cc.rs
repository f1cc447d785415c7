//! `cc --sandbox`: compiles against the guest library's headers, and links a module.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use object::Object;
use palisade_driver::cc::{self, Language, Platform};
use palisade_driver::process::Scratch;
use palisade_driver::progress::Progress;
use palisade_driver::words::{self, Word};
use palisade_driver::{Error, Host, Result, link};
use palisade_validate::image::EXPORT_PREFIX;

use crate::library::Library;
use crate::target::Target;
use crate::{Backend, cache, filler, imports, sysroot};

/// The code has a segment of its own, and the image starts above the trampolines.
const MODULE_OPTIONS: &str = "-static -Ttext-segment=0x20000 -z separate-code -z max-page-size=4096 -z norelro \
                              -z noexecstack";
/// Each entry is a member of the C library, and brings the note that says which kind of module this is.
const PROGRAM_OPTIONS: &str = "--entry=__palisade_start_program --undefined=main --gc-sections";
const LIBRARY_OPTIONS: &str = "--entry=__palisade_start_library --gc-sections --gc-keep-exported --export-dynamic";
/// The host allocates the guest's memory, and flushes its streams, through the guest's own functions.
const ALWAYS_EXPORTED: &[&str] = &["malloc", "free", "fflush"];

const STRIPS_ALL: &[&str] = &["-s", "--strip-all", "-strip-all"];
/// As much as a library can lose, since the loader finds its exports and imports by their symbols.
const STRIPS_LIBRARY: &[&str] = &["--strip-debug", "--discard-all"];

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
        let output = &link::output(arguments);
        let is_library = has(&["-shared"]);
        let has_imports = is_library && !has(&["--no-undefined", "defs", "-zdefs"]);
        let scratch = Scratch::begin();
        let link = Link { sandbox: self, run, scratch: scratch.path()?, output };
        let mut command = self.link_command(arguments, is_library)?;
        if has_imports {
            match link.find_imports(&command)? {
                Ok(stubs) => command.push(stubs.into()),
                Err(status) => return Ok(status),
            }
        }
        let stripping = match (has(STRIPS_ALL), is_library) {
            (false, _) => &[],
            (true, false) => &STRIPS_ALL[..1],
            (true, true) => STRIPS_LIBRARY,
        };
        let module = match link.module(&command, stripping) {
            // With its symbols, the same failure can name the function.
            Err(error) if !stripping.is_empty() => return link.module(&command, &[]).and(Err(error)),
            outcome => outcome?,
        };
        module.map_or_else(Ok, |module| link.deliver(&module, is_library).map(|()| 0))
    }
}

impl Sandbox<'_> {
    /// Our options come first, so that the user's can undo them. It strips nothing.
    fn link_command(&self, arguments: &[OsString], is_library: bool) -> Result<Vec<OsString>> {
        let kind = if is_library { LIBRARY_OPTIONS } else { PROGRAM_OPTIONS };
        let options = MODULE_OPTIONS.split_whitespace().chain(kind.split_whitespace());
        let mut command: Vec<_> =
            options.chain(self.library.target.link_options.to_vec()).map(OsString::from).collect();
        for name in ALWAYS_EXPORTED.iter().filter(|_| is_library) {
            command.extend(
                [format!("--undefined={name}"), format!("--defsym={EXPORT_PREFIX}{name}={name}")].map(OsString::from),
            );
        }
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            if word == "-dynamic-linker" {
                words.next();
            } else if !word.is_any(OVERRULED) && !word.is_any(STRIPS_ALL) {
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
}

/// The runs of the linker for one module. They write only to the scratch folder, so the output is never a file that has
/// not been validated.
struct Link<'a> {
    sandbox: &'a Sandbox<'a>,
    run: Linker<'a>,
    scratch: &'a Path,
    output: &'a Path,
}

/// What the linker made, or else its status.
type Linked<T> = Result<std::result::Result<T, u8>>;

impl Link<'_> {
    fn run(&self, command: &[OsString], options: &[&str], name: &str) -> Linked<PathBuf> {
        let file = self.scratch.join(name);
        let options = options.iter().chain(&["-o"]).map(OsString::from).chain([file.clone().into()]);
        let status = (self.run)(&Vec::from_iter(command.iter().cloned().chain(options)))?;
        // With `--version` it succeeds and makes nothing.
        Ok(if status == 0 && file.is_file() { Ok(file) } else { Err(status) })
    }

    /// A first link shows what is undefined. Gives an object that defines it.
    fn find_imports(&self, command: &[OsString]) -> Linked<PathBuf> {
        match self.run(command, &["--unresolved-symbols=ignore-all", "--emit-relocs"], "trial")? {
            Ok(trial) => imports::stubs(&self.sandbox.library, &trial, self.scratch).map(Ok),
            failed => Ok(failed),
        }
    }

    /// An object that was not compiled for the sandbox shows here, and not only when the module is loaded.
    fn module(&self, command: &[OsString], options: &[&str]) -> Linked<Vec<u8>> {
        let mut module = match self.run(command, options, "module")? {
            Ok(file) => cache::read(&file)?,
            Err(status) => return Ok(Err(status)),
        };
        filler::replace(&mut module, self.output, self.sandbox.library.target)?;
        self.sandbox.backend.validate(&module, self.output)?;
        Ok(Ok(module))
    }

    fn deliver(&self, module: &[u8], is_library: bool) -> Result<()> {
        let file = object::File::parse(module).map_err(Error::cannot("read", self.output))?;
        if is_library && file.symbol_by_name(&format!("{EXPORT_PREFIX}{}", ALWAYS_EXPORTED[0])).is_none() {
            return Err(Error::Usage("an option of the linker removes symbols that a library module needs".into()));
        }
        self.sandbox.backend.write(self.output, module)?;
        // Build systems expect what a linker makes to be executable.
        let Some(written) = fs::metadata(self.output).ok().filter(fs::Metadata::is_file) else { return Ok(()) };
        let mode = written.permissions().mode();
        fs::set_permissions(self.output, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
            .map_err(Error::cannot("write", self.output))
    }
}

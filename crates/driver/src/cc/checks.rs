//! Has clang write a type test before each indirect call, without link-time optimisation.
//!
//! Clang leaves out the tests of a class unless it takes the class to be hidden. For virtual calls, its mode for checks
//! across libraries brings them back. For pointers to members, only hiding every class does, and that also hides
//! symbols. So a second run, which stops before the optimiser, shows what their visibility should have been.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_ir::{Global, Module, Visibility};

use super::{Driver, read_input};
use crate::words::{self, Word};
use crate::{Error, Result};

/// Integers are named by their width, as Rust names them, so that the two languages can call each other.
const FOR_ALL: &[&str] = &[
    "-fsanitize=cfi-icall,cfi-vcall,cfi-mfcall",
    "-fsanitize-trap=cfi-icall,cfi-vcall,cfi-mfcall",
    "-fsanitize-cfi-icall-experimental-normalize-integers",
    "-flto-unit",
];

const HIDE_TYPES: &str = "-ftype-visibility=hidden";

impl Driver<'_> {
    /// Like [`Self::run_front_end`], with the tests.
    pub(super) fn instrument(&self, command: &[OsString], source: &Path) -> Result<Result<Vec<u8>, u8>> {
        let mut options: Vec<_> = FOR_ALL.iter().map(OsString::from).collect();
        for list in self.host.protections().ignore_lists {
            if fs::read(&list).is_ok_and(|text| text.starts_with("\u{feff}".as_bytes())) {
                return Err(Error::Usage(format!("clang cannot read {}, which has a byte order mark", list.display())));
            }
            options.push(words::joined("-fsanitize-ignorelist=", list));
        }
        let is_cxx = is_cxx(command, source);
        options.extend(is_cxx.then(|| "-fsanitize-cfi-cross-dso".into()));
        let visibility = command.iter().rfind(|word| word.begins("-fvisibility="));
        if !is_cxx || visibility.is_some_and(|word| word == "-fvisibility=hidden") {
            return self.run_front_end(&with_options(command, &options), None);
        }

        let input = self.readable_twice(source)?;
        let hiding = with_options(command, &[&options[..], &[HIDE_TYPES.into()]].concat());
        let bytes = match self.run_front_end(&hiding, input.as_deref())? {
            Ok(bytes) => Arc::new(bytes),
            failure => return Ok(failure),
        };
        let mut module = palisade_bitcode::read(bytes.clone())?;
        if !module.globals.iter().any(|global| may_be_wrongly_hidden(&module, global)) {
            return Ok(Ok(bytes.to_vec()));
        }
        options.extend(["-w", "-disable-llvm-passes"].map(OsString::from));
        match self.run_front_end(&with_options(command, &options), input.as_deref())? {
            Ok(plain) => restore_visibility(&mut module, &palisade_bitcode::read(Arc::new(plain))?),
            failure => return Ok(failure),
        }
        Ok(Ok(palisade_bitcode::write(&module)?))
    }

    /// A copy of standard input, if that is the source.
    fn readable_twice(&self, source: &Path) -> Result<Option<PathBuf>> {
        if source == "-" {
            return self.scratch.add("input", &read_input(source.as_ref())?).map(Some);
        }
        if source.exists() && !source.is_file() && source != "/dev/null" {
            return Err(Error::Unsupported(format!("--cfi reads C++ twice, so {} must be a file", source.display())));
        }
        Ok(None)
    }
}

fn is_front_end(command: &[OsString]) -> bool {
    command.get(1).is_some_and(|mode| mode == "-cc1")
}

fn is_cxx(command: &[OsString], source: &Path) -> bool {
    if is_front_end(command) {
        return words::values(command, "-x", "=")
            .last()
            .is_some_and(|language| language.begins_any(&["c++", "objective-c++"]));
    }
    command.iter().any(|word| word == "--driver-mode=g++")
        || !source.extension().is_some_and(|end| end.is_any(&["c", "i"]))
}

/// `command` is that of clang's driver or of its front end.
fn with_options(command: &[OsString], options: &[OsString]) -> Vec<OsString> {
    let escape = (!is_front_end(command)).then(|| OsString::from("-Xclang"));
    let options = options.iter().flat_map(|option| escape.iter().chain([option]));
    command.iter().chain(options).cloned().collect()
}

fn may_be_wrongly_hidden(module: &Module, global: &Global) -> bool {
    global.visibility == Visibility::Hidden && module.names[global.name].starts_with(b"_Z")
}

fn restore_visibility(module: &mut Module, plain: &Module) {
    for global in module.globals.iter_mut().filter(|global| global.visibility == Visibility::Hidden) {
        if let Some(twin) = plain.find_global(&module.names[global.name]).map(|id| &plain.globals[id]) {
            (global.visibility, global.dso_local) = (twin.visibility, twin.dso_local);
        }
    }
}

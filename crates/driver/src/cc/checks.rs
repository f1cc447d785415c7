//! Has clang write a type test before each indirect call, without link-time optimisation.
//!
//! Clang leaves out the tests of a class unless it takes the class to be hidden. For virtual calls, its mode for checks
//! across libraries brings them back. For pointers to members, only hiding every class does, and that spoils the
//! visibility of symbols. So C++ is parsed twice: as it stands, for the messages and the visibility, and then with its
//! classes hidden, for the code.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_ir::{Constant, ConstantKind, Module};

use super::{Driver, is_front_end, read_input};
use crate::words::{self, Word};
use crate::{Error, Result};

/// Integers are named by their width, as Rust names them, so that the two languages can call each other.
const FOR_ALL: &[&str] = &[
    "-fsanitize=cfi-icall,cfi-vcall,cfi-mfcall",
    "-fsanitize-trap=cfi-icall,cfi-vcall,cfi-mfcall",
    "-fsanitize-cfi-icall-experimental-normalize-integers",
    "-flto-unit",
];

/// Macros turn each into [`NO_ATTRIBUTE`] and a comma, which clang ignores in a list of attributes and rejects elsewhere.
const VISIBILITY_ATTRIBUTES: [&str; 4] = ["visibility", "__visibility__", "type_visibility", "__type_visibility__"];
const NO_ATTRIBUTE: &str = "__palisade_no_attribute";

impl Driver<'_> {
    /// Like [`Self::run_front_end`], with the tests.
    pub(super) fn instrument(&self, command: &[OsString], source: &Path) -> Result<Result<Vec<u8>, u8>> {
        let mut options: Vec<_> = FOR_ALL.iter().map(OsString::from).collect();
        for list in self.host.protections().ignore_lists {
            options.push(words::joined("-fsanitize-ignorelist=", self.for_checks_alone(&list)?));
            options.push(words::joined("-fdepfile-entry=", list));
        }
        if !is_cxx(command, source) {
            return self.run_front_end(&with_options(command, &options), None, None);
        }
        options.push("-fsanitize-cfi-cross-dso".into());
        let (command, input) = (with_options(command, &options), self.readable_twice(source)?);
        let plain = match self.run_front_end(
            &with_options(&command, &["-disable-llvm-passes".into()]),
            input.as_deref(),
            None,
        )? {
            Ok(bytes) => palisade_bitcode::read(Arc::new(bytes))?,
            failure => return Ok(failure),
        };
        let mut module = match self.with_hidden_classes(&command, input.as_deref())? {
            Ok(module) => module,
            Err(status) => return Ok(Err(status)),
        };
        restore_visibility(&mut module, &plain);
        Ok(Ok(palisade_bitcode::write(&module)?))
    }

    /// A copy of an ignore list under a heading, without which clang would apply it to every sanitizer.
    fn for_checks_alone(&self, list: &Path) -> Result<PathBuf> {
        let text = fs::read_to_string(list).map_err(Error::cannot("read", list))?;
        // Clang leaves a list out of the dependencies if its name has this sign.
        self.scratch.add("ignored=", format!("[cfi-*]\n{}", text.trim_start_matches('\u{feff}')).as_bytes())
    }

    /// A source that has other uses for the names of the attributes keeps the attributes.
    fn with_hidden_classes(&self, command: &[OsString], input: Option<&Path>) -> Result<Result<Module, u8>> {
        let command = with_options(command, &["-ftype-visibility=hidden", "-w"].map(OsString::from));
        // With this option, the optimiser must know which functions are exported.
        if !command.iter().any(|word| word == "-fsemantic-interposition") {
            let macros = VISIBILITY_ATTRIBUTES.map(|name| format!("-D{name}(...)={NO_ATTRIBUTE},").into());
            let log = self.scratch.add("messages", &[])?;
            if let Ok(bytes) = self.run_front_end(&with_options(&command, &macros), input, Some(&log))? {
                let module = palisade_bitcode::read(Arc::new(bytes))?;
                if !has_text(&module, NO_ATTRIBUTE) {
                    self.host.report(&String::from_utf8_lossy(&fs::read(&log).map_err(Error::cannot("read", &log))?));
                    return Ok(Ok(module));
                }
            }
        }
        Ok(match self.run_front_end(&command, input, None)? {
            Ok(bytes) => Ok(palisade_bitcode::read(Arc::new(bytes))?),
            Err(status) => Err(status),
        })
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

/// Whether a string has the text, as it would if a macro had made one of an attribute.
fn has_text(module: &Module, text: &str) -> bool {
    let mut constants = (0..module.constants.len() as u32).map(|index| &module.constants[Constant(index)].kind);
    constants.any(|kind| matches!(kind, ConstantKind::Bytes(bytes) if bytes.windows(text.len()).any(|part| part == text.as_bytes())))
}

fn restore_visibility(module: &mut Module, plain: &Module) {
    for global in module.globals.iter_mut().filter(|global| !global.linkage.is_local()) {
        if let Some(twin) = plain.find_global(&module.names[global.name]).map(|id| &plain.globals[id]) {
            (global.visibility, global.dso_local) = (twin.visibility, twin.dso_local);
        }
    }
}

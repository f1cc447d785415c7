//! Runs the validator on what was just built, so that a fault is reported where it can be mended, and by name.

use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionIndex, SectionKind, SymbolKind};
use palisade_validate::image::{Error, Image};
use palisade_validate::{Machine, Rejection};

use crate::target::{ARM, X86_64};

const CODE_START: u32 = 0x20000;
/// A branch that the linker has yet to fill in may lead just past its section.
const PADDING_BYTES: usize = 16;

/// Finds what the compiler could not confine, such as a system call in inline assembly.
pub fn object(bytes: &[u8]) -> Result<(), String> {
    let file = object::File::parse(bytes).map_err(|error| error.to_string())?;
    let (machine, fill) = match file.architecture() {
        Architecture::Arm => (Machine::Armv7, ARM.fill),
        _ => (Machine::X86_64, X86_64.fill),
    };
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        let mut code = section.data().map_err(|error| error.to_string())?.to_vec();
        code.resize(code.len().next_multiple_of(PADDING_BYTES) + PADDING_BYTES, fill);
        if let Err(rejection) = machine.validate(&code, CODE_START) {
            let function = function_at(&file, Some(section.index()), rejection.address - CODE_START);
            return Err(format!("{function}{}, so it is not supported with --sandbox", describe(&rejection)));
        }
    }
    Ok(())
}

/// Finds code that was not compiled for the sandbox.
pub fn module(bytes: &[u8]) -> Result<(), String> {
    match Image::read(bytes) {
        Ok(_) => Ok(()),
        Err(Error::Rejected(rejection)) => {
            let function = object::File::parse(bytes).map(|file| function_at(&file, None, rejection.address));
            let (function, fault) = (function.unwrap_or_default(), describe(&rejection));
            Err(format!("{function}{fault}; was all of the code compiled with --sandbox?"))
        }
        Err(Error::Malformed(reason)) => Err(format!("the linker's output is not a sandbox module: {reason}")),
        Err(Error::Version(version)) => Err(format!("an input makes this a module of version {version}")),
    }
}

fn describe(Rejection { mnemonic, encoding, violation, .. }: &Rejection) -> String {
    let name = mnemonic.map_or("an instruction".into(), |mnemonic| format!("`{mnemonic}`"));
    format!("{name} ({encoding}) breaks rule {} of the sandbox: {}", violation.rule, violation.reason)
}

/// The start of a message.
fn function_at(file: &object::File, section: Option<SectionIndex>, address: u32) -> String {
    let candidates = file.symbols().filter(|symbol| {
        let is_here = section.is_none_or(|section| symbol.section_index() == Some(section));
        is_here && symbol.kind() == SymbolKind::Text && symbol.address() <= address.into()
    });
    let name = candidates.max_by_key(|symbol| symbol.address()).and_then(|symbol| symbol.name_bytes().ok());
    name.map_or(String::new(), |name| format!("in @{}: ", String::from_utf8_lossy(name)))
}

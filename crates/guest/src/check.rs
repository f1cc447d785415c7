//! Runs the validator on what was just built, so that a fault is reported where it can be mended, and by name.

use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionIndex, SectionKind, Symbol, SymbolKind};
use palisade_validate::image::{Error, Image};
use palisade_validate::layout::FIRST_CODE;
use palisade_validate::{Machine, Rejection};

use crate::target::{ARM, X86_64};

/// A branch that the linker has yet to fill in may lead just past its section.
const PADDING_BYTES: usize = 16;
/// `-fsanitize=function` puts this and a hash of the type in the eight bytes before each function.
const SANITIZER_SIGNATURE: [u8; 4] = 0xc105_cafe_u32.to_le_bytes();

/// Finds what the compiler could not confine, such as a system call in inline assembly.
pub fn object(bytes: &[u8]) -> Result<(), String> {
    let file = object::File::parse(bytes).map_err(|error| error.to_string())?;
    let (machine, fill) = match file.architecture() {
        Architecture::Arm => (Machine::Armv7, ARM.fill),
        _ => (Machine::X86_64, X86_64.fill),
    };
    if let Some(function) = sanitized_function(&file) {
        return Err(format!(
            "in @{}: -fsanitize=function, which is part of -fsanitize=undefined, puts data among the code, so it is \
             not supported with --sandbox; add -fno-sanitize=function",
            name_of(&function)
        ));
    }
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
        let mut code = section.data().map_err(|error| error.to_string())?.to_vec();
        code.resize(code.len().next_multiple_of(PADDING_BYTES) + PADDING_BYTES, fill);
        if let Err(rejection) = machine.validate(&code, FIRST_CODE) {
            let function = function_at(&file, Some(section.index()), rejection.address - FIRST_CODE);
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

/// Its data may happen to pass for instructions, and would then hide the function's start from the validator.
fn sanitized_function<'data, 'file>(file: &'file object::File<'data>) -> Option<Symbol<'data, 'file>> {
    let is_marked = |function: &Symbol| {
        let section = file.section_by_index(function.section_index()?).ok()?;
        let start = function.address().checked_sub(8)?;
        let has_signature = section.data_range(start, 4).ok()?? == SANITIZER_SIGNATURE;
        Some(has_signature && !functions(file, Some(section.index())).any(|other| holds(&other, start)))
    };
    functions(file, None).find(|function| is_marked(function) == Some(true))
}

fn functions<'data, 'file>(
    file: &'file object::File<'data>,
    section: Option<SectionIndex>,
) -> impl Iterator<Item = Symbol<'data, 'file>> {
    file.symbols().filter(move |symbol| {
        symbol.kind() == SymbolKind::Text && section.is_none_or(|section| symbol.section_index() == Some(section))
    })
}

fn holds(function: &Symbol, address: u64) -> bool {
    address.checked_sub(function.address()).is_some_and(|offset| offset < function.size())
}

fn name_of(symbol: &Symbol) -> String {
    String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default()).into_owned()
}

/// The start of a message. A function in assembly may have no size, and then reaches to the next.
fn function_at(file: &object::File, section: Option<SectionIndex>, address: u32) -> String {
    let (before, after): (Vec<_>, Vec<_>) =
        functions(file, section).partition(|symbol| symbol.address() <= address.into());
    let last = before.iter().max_by_key(|symbol| (symbol.address(), symbol.size()));
    match (last, after.iter().min_by_key(|symbol| symbol.address())) {
        (Some(last), next) if next.is_none() || last.size() == 0 || holds(last, address.into()) => {
            format!("in @{}: ", name_of(last))
        }
        (_, Some(next)) => format!("in the data or code before @{}: ", name_of(next)),
        _ => String::new(),
    }
}

//! Assembly that Palisade does not encode itself goes to the system's assembler, once for the whole module.
//!
//! The assembler gets the module's own assembly, and each function that has such text, with empty space in place of
//! the compiled code around it. So it settles all lengths, and text may refer to any other text. Then the compiled
//! code is moved into that space (`splice`), and the assembler's object becomes part of ours (`import`).

mod import;
mod source;
mod splice;

use std::process::Command;

use object::{File, Object, ObjectSection, ObjectSymbol, SectionIndex};
use palisade_codegen::fragment::Fragment;
use palisade_ir::{Error, GlobalId, Module, Result};
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::{Options, Target};

/// With a global's number: the section of a function that does not go in `.text`.
const FUNCTION_SECTION: &str = ".palisade.function.";
/// With a global's number: a section that stands for a global which the text names and the IR defines.
const STAND_IN_SECTION: &str = ".palisade.global.";
/// With a global's number: a reference to a global that the IR only declares, which shows what the text made of it.
const REFERENCE_SECTION: &str = ".palisade.reference.";
/// With a running number: a symbol at the start of each stretch of compiled code.
const MARK: &str = "__palisade_mark_";

/// What the system's assembler made of a module. The default is right for one that needs no assembler.
#[derive(Default)]
pub struct Assembled {
    file: Vec<u8>,
    /// Where each function with text has its first instruction.
    starts: FxHashMap<GlobalId, (SectionIndex, u64)>,
}

/// Runs the assembler if there is anything for it to do, and completes the fragments that have text.
pub fn assemble(
    target: &'static Target,
    module: &Module,
    functions: &mut [(GlobalId, Fragment)],
    options: Options,
) -> Result<Assembled> {
    let mut functions: Vec<_> = functions.iter_mut().filter(|entry| !entry.1.assembly.is_empty()).collect();
    if functions.is_empty() && module.assembly.trim_ascii().is_empty() {
        return Ok(Assembled::default());
    }
    let mut builder = Builder::new(target, module, options);
    builder.declare_symbols()?;
    builder.find_retained();
    let file = run_assembler(target.assembler.command, &builder.assembler_source(&functions)?)?;

    let parsed = File::parse(&*file).map_err(unreadable)?;
    let marks: FxHashMap<u32, _> = parsed
        .symbols()
        .filter_map(|symbol| {
            Some((numbered(symbol.name_bytes().ok()?, MARK)?, (symbol.section_index()?, symbol.address())))
        })
        .collect();
    let (mut starts, mut numbers) = (FxHashMap::default(), 0..);
    for (function, fragment) in functions.iter_mut().map(|entry| (entry.0, &mut entry.1)) {
        let own = numbers.by_ref().take(fragment.assembly.len() + 1).map(|number| marks.get(&number).copied());
        let own = own.collect::<Option<Vec<_>>>().unwrap_or_default();
        builder.within(function, |_| {
            let astray = || Error::invalid("inline assembly must end in the section in which it starts");
            let &(section, start) = own.first().ok_or_else(astray)?;
            let bytes = parsed.section_by_index(section).and_then(|section| section.data()).map_err(unreadable)?;
            let offset =
                |&(other, at): &(_, u64)| u32::try_from(at.checked_sub(start)?).ok().filter(|_| other == section);
            let offsets = own.iter().map(offset).collect::<Option<Vec<_>>>().ok_or_else(astray)?;
            starts.insert(function, (section, start));
            splice::run(target, fragment, bytes.get(start as usize..).unwrap_or_default(), &offsets).ok_or_else(astray)
        })?;
    }
    Ok(Assembled { file, starts })
}

fn run_assembler(command: &[&str], source: &[u8]) -> Result<Vec<u8>> {
    let cannot = |error| {
        Error::unsupported(format!(
            "this assembly needs the system's assembler, `{}`, which cannot be run: {error}",
            command[0]
        ))
    };
    let folder = tempfile::tempdir().map_err(cannot)?;
    let [input, output] = ["module.s", "module.o"].map(|name| folder.path().join(name));
    std::fs::write(&input, source).map_err(cannot)?;
    // It stays in our folder, since `.include` and `.incbin` name files from there.
    let run = Command::new(command[0])
        .args(&command[1..])
        .arg(&input)
        .arg("-o")
        .arg(&output)
        .env("LC_ALL", "C")
        .output()
        .map_err(cannot)?;
    if !run.status.success() {
        let messages = String::from_utf8_lossy(&run.stderr);
        let lines = messages.lines().filter(|line| !line.ends_with("Assembler messages:"));
        let lines: String = lines.map(|line| format!("\n  {line}")).collect();
        return Err(Error::invalid(format!("the assembler rejects this module:{lines}")));
    }
    std::fs::read(output).map_err(cannot)
}

fn unreadable(error: object::Error) -> Error {
    Error::unsupported(format!("the assembler's object cannot be read: {error}"))
}

/// The number that follows `prefix` in a name.
fn numbered(name: &[u8], prefix: &str) -> Option<u32> {
    str::from_utf8(name.strip_prefix(prefix.as_bytes())?).ok()?.parse().ok()
}

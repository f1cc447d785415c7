//! Makes each function that a library module leaves undefined an import, for the host to provide.
//!
//! The loader stores the address of the host's function in a word with a known name. A stub jumps through that word.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSymbol, SymbolFlags, elf};
use palisade_driver::words;
use palisade_driver::{Error, Result};
use palisade_validate::image::IMPORT_PREFIX;

use crate::library::Library;
use crate::{cache, front_end, sysroot};

/// An object, in the folder `work`, that defines what the linked file `module` lacks.
pub fn stubs(library: &Library, module: &Path, work: &Path) -> Result<PathBuf> {
    let bytes = cache::read(module)?;
    let file = object::File::parse(&*bytes).map_err(Error::cannot("read", module))?;
    let mut text = format!(
        ".include \"assembly.h\"\n\
         .macro import name, slot\n\
         .text; .globl \"\\name\"; .hidden \"\\name\"; .type \"\\name\", %function; .balign 16; \"\\name\": {}\n\
         .bss; .globl \"\\slot\"; .type \"\\slot\", %object; .size \"\\slot\", {word}; .balign 8; \"\\slot\": .zero {word}\n\
         .endm\n",
        library.target.import_jump,
        word = if file.is_64() { 8 } else { 4 },
    );
    for symbol in file.symbols().filter(|symbol| symbol.is_undefined() && symbol.is_global() && !symbol.is_weak()) {
        let name = String::from_utf8_lossy(symbol.name_bytes().map_err(Error::cannot("read", module))?);
        if matches!(symbol.flags(), SymbolFlags::Elf { st_info, .. } if [elf::STT_OBJECT, elf::STT_TLS].contains(&st_info.st_type()))
        {
            return Err(Error::Unsupported(format!(
                "the variable {name:?} is undefined, and only a function can be imported"
            )));
        }
        if name.contains(|letter: char| letter.is_ascii() && !letter.is_alphanumeric() && !"_.$".contains(letter)) {
            return Err(Error::Unsupported(format!("an import named {name:?} is not supported")));
        }
        text += &format!("import \"{name}\", \"{IMPORT_PREFIX}{name}\"\n");
    }
    cache::write(&work.join("imports.s"), text)?;
    let headers = library.root.join(sysroot::PORT_FOLDER).join(library.target.name);
    let target = words::joined("--target=", library.target.triple);
    let command = [library.clang.clone().into(), "-c".into(), target, words::joined("-I", headers)];
    front_end::run_clang(&command, &["imports.s".into()], work)?;
    Ok(work.join("imports.o"))
}

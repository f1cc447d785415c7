//! Settles which target a module is compiled for, and what its code may assume about linking.

use palisade_ir::{DataLayout, Error, Module, Result, TlsModel, Visibility};

/// An instruction set that Palisade generates code for. It displays as the first part of its triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Architecture {
    /// With the System V ABI.
    X86_64,
    /// A32 instructions and VFPv3-D16, with the hard-float ABI.
    Armv7,
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::X86_64 => "x86_64",
            Self::Armv7 => "armv7",
        })
    }
}

const X86_64_TRIPLE: &str = "x86_64-unknown-linux-gnu";
const X86_64_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// Gives the module a supported triple and a data layout that suits it. Call it before any body is read.
pub fn choose(module: &mut Module, wanted: Option<&str>) -> Result<()> {
    let triple = match wanted {
        Some(triple) => triple.to_owned(),
        None if module.triple.is_empty() => X86_64_TRIPLE.replace("x86_64", std::env::consts::ARCH),
        None => module.names.lossy(module.triple).into_owned(),
    };
    if !is_x86_64_linux(&triple) {
        return Err(Error::unsupported(format!("the target {triple} is not supported; x86_64-linux is")));
    }
    module.triple = module.names.intern(&triple);
    if module.data_layout().as_str().is_empty() {
        module.set_data_layout(DataLayout::parse(X86_64_LAYOUT)?);
    }
    let layout = module.data_layout();
    let address_spaces = [layout.program_address_space, layout.alloca_address_space, layout.globals_address_space];
    let pointer = layout.pointer(0);
    if layout.big_endian || (pointer.size_bits, pointer.index_bits) != (64, 64) || address_spaces != [0; 3] {
        return Err(Error::unsupported(format!(
            "the data layout \"{}\" is not supported on {triple}",
            layout.as_str()
        )));
    }
    Ok(())
}

/// The x32 ABI has the same processor and system, but 32-bit pointers.
fn is_x86_64_linux(triple: &str) -> bool {
    let mut parts = triple.split('-');
    matches!(parts.next(), Some("x86_64" | "amd64"))
        && parts.any(|part| part.starts_with("linux"))
        && !triple.ends_with("x32")
}

/// Code for an executable counts on the linker to bring a library's variables near, and on thread-local variables at
/// fixed offsets. Code that joins a running process can have neither.
pub fn assume_nothing_of_the_linker(module: &mut Module) {
    for global in module.globals.iter_mut() {
        global.thread_local = global.thread_local.map(|_| TlsModel::GeneralDynamic);
        if !global.is_emitted() {
            (global.dso_local, global.visibility) = (false, Visibility::Default);
        }
    }
    let mut named_metadata = std::mem::take(&mut module.named_metadata);
    let is_for_executable = |node| module.module_flag(node).is_some_and(|flag| &module.names[flag.key] == b"PIE Level");
    for flags in named_metadata.iter_mut().filter(|named| &module.names[named.name] == b"llvm.module.flags") {
        flags.operands.retain(|&node| !is_for_executable(node));
    }
    module.named_metadata = named_metadata;
}

#[cfg(test)]
mod tests {
    use super::is_x86_64_linux;

    #[test]
    fn only_64_bit_linux_on_x86_is_accepted() {
        for triple in ["x86_64-pc-linux-gnu", "x86_64-linux-gnu", "x86_64-unknown-linux-musl", "amd64-pc-linux"] {
            assert!(is_x86_64_linux(triple), "{triple}");
        }
        for triple in ["x86_64-apple-darwin", "x86_64-pc-linux-gnux32", "i686-pc-linux-gnu", "x86_64", ""] {
            assert!(!is_x86_64_linux(triple), "{triple}");
        }
    }
}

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

impl Architecture {
    /// The one that Palisade itself runs on, if it is one.
    pub const HOST: Option<Self> = if cfg!(target_arch = "x86_64") {
        Some(Self::X86_64)
    } else if cfg!(target_arch = "arm") {
        Some(Self::Armv7)
    } else {
        None
    };

    /// That of a triple which Palisade supports.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let (first, rest) = triple.split_once('-')?;
        let is_linux = rest.split('-').any(|part| part.starts_with("linux"));
        match first {
            // The x32 ABI has the same processor and system, but 32-bit pointers.
            "x86_64" | "amd64" if is_linux && !triple.ends_with("x32") => Some(Self::X86_64),
            "armv7" | "armv7a" | "armv7l" if is_linux && triple.ends_with("eabihf") => Some(Self::Armv7),
            _ => None,
        }
    }

    fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::Armv7 => "armv7-unknown-linux-gnueabihf",
        }
    }

    fn data_layout(self) -> &'static str {
        match self {
            Self::X86_64 => "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
            Self::Armv7 => "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        }
    }

    pub(crate) fn object_format(self) -> &'static palisade_elf::Target {
        match self {
            Self::X86_64 => &palisade_elf::X86_64,
            Self::Armv7 => &palisade_elf::ARMV7,
        }
    }
}

/// Gives the module a supported triple and a data layout that suits it. Call it before any body is read.
pub fn choose(module: &mut Module, wanted: Option<&str>) -> Result<Architecture> {
    let triple = match wanted {
        Some(triple) => triple.to_owned(),
        None if module.triple.is_empty() => {
            Architecture::HOST.map_or(std::env::consts::ARCH, Architecture::triple).to_owned()
        }
        None => module.names.lossy(module.triple).into_owned(),
    };
    let architecture = Architecture::of_triple(&triple).ok_or_else(|| {
        Error::unsupported(format!("the target {triple} is not supported; x86_64-linux and armv7-linux-gnueabihf are"))
    })?;
    module.triple = module.names.intern(&triple);
    let usual = DataLayout::parse(architecture.data_layout())?;
    if module.data_layout().as_str().is_empty() {
        module.set_data_layout(usual.clone());
    }
    let layout = module.data_layout();
    let address_spaces = [layout.program_address_space, layout.alloca_address_space, layout.globals_address_space];
    let widths = |layout: &DataLayout| (layout.pointer(0).size_bits, layout.pointer(0).index_bits);
    if layout.big_endian || widths(layout) != widths(&usual) || address_spaces != [0; 3] {
        return Err(Error::unsupported(format!(
            "the data layout \"{}\" is not supported on {triple}",
            layout.as_str()
        )));
    }
    Ok(architecture)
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
    use super::Architecture;

    #[test]
    fn only_linux_with_the_right_abi_is_accepted() {
        for triple in ["x86_64-pc-linux-gnu", "x86_64-linux-gnu", "x86_64-unknown-linux-musl", "amd64-pc-linux"] {
            assert_eq!(Architecture::of_triple(triple), Some(Architecture::X86_64), "{triple}");
        }
        for triple in ["armv7-linux-gnueabihf", "armv7a-unknown-linux-musleabihf"] {
            assert_eq!(Architecture::of_triple(triple), Some(Architecture::Armv7), "{triple}");
        }
        let others = ["x86_64-apple-darwin", "x86_64-pc-linux-gnux32", "i686-pc-linux-gnu", "x86_64", ""];
        for triple in
            others.into_iter().chain(["armv7-linux-gnueabi", "armv6-linux-gnueabihf", "armv7eb-linux-gnueabihf"])
        {
            assert_eq!(Architecture::of_triple(triple), None, "{triple}");
        }
    }
}

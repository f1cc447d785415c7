//! What differs between the targets of the sandbox.

use std::ffi::OsString;

use palisade_driver::words::{self, Word};
use palisade_driver::{Error, Result};

pub struct Target {
    /// Of its folders, in musl and in the port.
    pub name: &'static str,
    pub triple: &'static str,
    /// For clang.
    pub options: &'static [&'static str],
    pub linker: &'static str,
    pub link_options: &'static [&'static str],
    /// Any whole number of instructions may be filled with this byte.
    pub fill: u8,
    /// Assembly that jumps through the word at `\slot` and leaves the arguments alone.
    pub import_jump: &'static str,
}

pub const X86_64: Target = Target {
    name: "x86_64",
    triple: "x86_64-linux-gnu",
    options: &[],
    linker: "ld.bfd",
    link_options: &["-pie", "--no-dynamic-linker", "-z", "text"],
    fill: 0xcc,
    import_jump: "mov \"\\slot\"(%rip), %r11d; check_target; jmp *%r11; 9: ud2",
};

pub const ARM: Target = Target {
    name: "arm",
    triple: "armv7-linux-gnueabihf",
    options: &["-marm", "-mfpu=vfpv3-d16"],
    linker: "arm-linux-gnueabihf-ld.bfd",
    link_options: &[],
    fill: 0,
    import_jump: "movw ip, #:lower16:\"\\slot\"; movt ip, #:upper16:\"\\slot\"; masked ip, ldr ip, [ip]; jump ip",
};

impl Target {
    /// The one that clang's arguments ask for.
    pub fn chosen_by(arguments: &[OsString]) -> Result<&'static Self> {
        let spell = |word: &OsString| if word == "-target" { "--target".into() } else { word.clone() };
        match words::values(&Vec::from_iter(arguments.iter().map(spell)), "--target", "=").last() {
            None => Ok(&X86_64),
            Some(triple) if triple.begins("x86_64-") => Ok(&X86_64),
            Some(triple) if triple.begins("armv7") && triple.as_encoded_bytes().ends_with(b"hf") => Ok(&ARM),
            Some(triple) => Err(Error::Unsupported(format!(
                "--sandbox is not supported for {}; the targets are {} and {}",
                triple.display(),
                X86_64.triple,
                ARM.triple
            ))),
        }
    }
}

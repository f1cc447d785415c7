//! `palisade doctor`: finds the outside programs as the commands that run them do.

use std::path::{Path, PathBuf};

use palisade_driver::{bisect, cc};

use super::run::emulator;
use super::streams;
use crate::Result;

/// Say which outside programs were found, and how to get the others
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade doctor")]
pub struct Arguments {}

struct Need {
    name: &'static str,
    purpose: &'static str,
    /// A path, or a name to look for on `PATH`.
    place: Option<PathBuf>,
    remedy: &'static str,
}

fn needs() -> [Need; 11] {
    let need = |name, purpose, place, remedy| Need { name, purpose, place, remedy };
    let on_path = |name, purpose, remedy| need(name, purpose, Some(name.into()), remedy);
    [
        need("clang", "cc, c++", cc::find_clang().ok(), "apt install clang, or set PALISADE_CLANG"),
        on_path("ld", "linking", "apt install binutils"),
        on_path("as", "inline assembly", "apt install binutils"),
        on_path("palisade-c++", "make and CMake", "palisade install-links, and put their folder on PATH"),
        on_path("cargo", "cargo", "install Rust"),
        on_path("z3", "refine", "apt install z3"),
        need("llc", "bisect", bisect::find_llc().ok(), "apt install llvm, or set PALISADE_LLC"),
        on_path("pip3", "the first cc --sandbox", "apt install python3-pip, or set PALISADE_GUEST_SOURCE"),
        on_path("arm-linux-gnueabihf-ld", "linking for ARM", "apt install g++-arm-linux-gnueabihf"),
        on_path(emulator::EMULATOR, "run, for ARM", "apt install qemu-user"),
        need(emulator::PROGRAM, "run, for ARM", Some(emulator::program()), "scripts/build-arm, in Palisade's source"),
    ]
}

pub fn run(_: &Arguments) -> Result<()> {
    let rows = needs().map(|Need { name, purpose, place, remedy }| {
        let found = place.and_then(|place| which::which(place).ok());
        let finding = found.as_deref().map(Path::display).map_or(format!("missing: {remedy}"), |path| path.to_string());
        format!("{name:24}{purpose:24}{finding}\n")
    });
    streams::print(&format!("{:24}{:24}found at\n{}", "program", "needed for", rows.concat()))
}

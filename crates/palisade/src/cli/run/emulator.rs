//! Hands ARM code to Palisade's own ARM build, under `qemu-arm`.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use rustix::fs::{MemfdFlags, memfd_create};

use crate::sandbox::Target;
use crate::{Error, ErrorKind, Result};

pub const EMULATOR: &str = "qemu-arm";
pub const PROGRAM: &str = "palisade-armv7";
const PROGRAM_VARIABLE: &str = "PALISADE_ARMV7";
/// Holds the descriptor of a linked module, which spares the emulated program the building of the guest library.
const MODULE_VARIABLE: &str = "PALISADE_LINKED_MODULE";
/// Where Debian puts the ARM C library. `QEMU_LD_PREFIX` names another place.
const LIBRARIES: &str = "/usr/arm-linux-gnueabihf";

/// Where that program should be.
pub fn program() -> PathBuf {
    let beside = || env::current_exe().unwrap_or_default().with_file_name(PROGRAM);
    env::var_os(PROGRAM_VARIABLE).map_or_else(beside, PathBuf::from)
}

/// Becomes that program, with this one's arguments. It returns only to say what is missing.
pub fn become_arm_palisade(module: Option<&[u8]>) -> Error {
    let missing = |what: String| Error::new(ErrorKind::Unsupported, format!("ARM code needs {what}"));
    let program = program();
    if !program.is_file() {
        let place = program.display();
        return missing(format!("{place}: build it with scripts/build-arm, or name it in {PROGRAM_VARIABLE}"));
    }
    let mut command = Command::new(EMULATOR);
    if env::var_os("QEMU_LD_PREFIX").is_none() {
        if !Path::new(LIBRARIES).is_dir() {
            return missing(format!("the libraries in {LIBRARIES}: install Debian's g++-arm-linux-gnueabihf"));
        }
        command.args(["-L", LIBRARIES]);
    }
    let file = match module.map(inheritable_file).transpose() {
        Ok(file) => file,
        Err(error) => return Error::new(ErrorKind::Io, format!("cannot pass the module on: {error}")),
    };
    command.env_remove(MODULE_VARIABLE).envs(file.iter().map(|file| (MODULE_VARIABLE, file.as_raw_fd().to_string())));
    match command.arg("--").arg(program).args(env::args_os().skip(1)).exec() {
        error if error.kind() == io::ErrorKind::NotFound => missing("qemu-arm: install Debian's qemu-user".to_owned()),
        error => Error::new(ErrorKind::Io, format!("cannot start qemu-arm: {error}")),
    }
}

fn inheritable_file(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("module", MemfdFlags::empty())?);
    file.write_all(bytes).map(|()| file)
}

/// In the ARM build, the module that [`become_arm_palisade`] was given.
pub fn handed_module() -> Result<Option<Vec<u8>>> {
    let descriptor = env::var_os(MODULE_VARIABLE).filter(|_| Target::HOST == Some(Target::Armv7));
    let module = descriptor.map(|descriptor| fs::read(Path::new("/proc/self/fd").join(descriptor))).transpose();
    module.map_err(|error| Error::new(ErrorKind::Io, format!("cannot read the linked module: {error}")))
}

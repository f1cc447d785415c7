//! Hands ARM code to Palisade's own ARM build, under `qemu-arm`.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::{Error, ErrorKind};

const PROGRAM: &str = "palisade-armv7";
const PROGRAM_VARIABLE: &str = "PALISADE_ARMV7";
/// Where Debian puts the ARM C library. `QEMU_LD_PREFIX` names another place.
const LIBRARIES: &str = "/usr/arm-linux-gnueabihf";

/// Becomes that program, with this one's arguments. It returns only to say what is missing.
pub fn become_arm_palisade() -> Error {
    let missing = |what: String| Error::new(ErrorKind::Unsupported, format!("ARM code needs {what}"));
    let beside = || env::current_exe().unwrap_or_default().with_file_name(PROGRAM);
    let program = env::var_os(PROGRAM_VARIABLE).map_or_else(beside, PathBuf::from);
    if !program.is_file() {
        let place = program.display();
        return missing(format!("{place}: build it with scripts/build-arm, or name it in {PROGRAM_VARIABLE}"));
    }
    let mut command = Command::new("qemu-arm");
    if env::var_os("QEMU_LD_PREFIX").is_none() {
        if !Path::new(LIBRARIES).is_dir() {
            return missing(format!("the libraries in {LIBRARIES}: install Debian's g++-arm-linux-gnueabihf"));
        }
        command.args(["-L", LIBRARIES]);
    }
    match command.arg("--").arg(program).args(env::args_os().skip(1)).exec() {
        error if error.kind() == io::ErrorKind::NotFound => missing("qemu-arm: install Debian's qemu-user".to_owned()),
        error => Error::new(ErrorKind::Io, format!("cannot start qemu-arm: {error}")),
    }
}

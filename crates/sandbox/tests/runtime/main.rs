//! Tests of the runtime, on guests written in assembly. They run on either target: see `scripts/build-arm`.

mod calls;
mod canaries;
mod faults;
mod modules;
#[cfg(target_arch = "x86_64")]
mod signals;
mod system;
mod trampolines;

use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use palisade_sandbox::{ErrorKind, Instance, Module, Options, Result};

const IS_ARM: bool = cfg!(target_arch = "arm");
const SOURCE: &str = if IS_ARM { include_str!("../guests/arm.s") } else { include_str!("../guests/x86_64.s") };

static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| link(SOURCE, &[]));
static MODULE: LazyLock<Module> = LazyLock::new(|| Module::new(&FILE).unwrap());

fn link(source: &str, options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("guest.s"), source).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(&folder).output().expect("LLVM is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    let (triple, kind) = if IS_ARM { ("armv7a-linux-gnueabihf", "-static") } else { ("x86_64-linux-gnu", "-pie") };
    run("llvm-mc-22", &["-triple", triple, "-filetype=obj", "guest.s", "-o", "guest.o"]);
    let layout = ["--no-dynamic-linker", "--image-base=0x20000", "-z", "separate-code", "-z", "max-page-size=4096"];
    run("ld.lld-22", &[&[kind, "guest.o", "-o", "guest"], &layout[..], options].concat());
    std::fs::read(folder.path().join("guest")).unwrap()
}

/// On ARM a process has room for one instance, so tests take turns.
fn turn() -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    IS_ARM.then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

fn options() -> Options {
    Options::new().import("host", |_, (): ()| Ok(()))
}

fn instance(options: &Options) -> Instance {
    Instance::new(&MODULE, options).unwrap()
}

#[track_caller]
fn kind<T: std::fmt::Debug>(outcome: Result<T>) -> ErrorKind {
    outcome.unwrap_err().kind()
}

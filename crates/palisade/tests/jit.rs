//! Replaces a function while its program runs, in this process and in a sandbox.

#![cfg(target_arch = "x86_64")]
#![expect(unsafe_code, reason = "enters compiled code")]

use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fs, thread};

use palisade::jit::{Lazy, SandboxedJit};
use palisade::{Compiler, ErrorKind, Module, Source, sandbox};

/// `main` spins until both a direct and an indirect call of `version` give something new, and returns their sum.
const PROGRAM: &str = "
@secret = internal global i32 20
@local = thread_local global i32 1
@pointer = global ptr @version
@__palisade_import_pause = global ptr @nothing
define void @nothing() { ret void }
define i32 @version() { ret i32 0 }
define i32 @main() {
  br label %again
again:
  %direct = call i32 @version()
  %address = load volatile ptr, ptr @pointer
  %indirect = call i32 %address()
  %pause = load ptr, ptr @__palisade_import_pause
  call void %pause()
  %is_old = icmp eq i32 %direct, 0
  br i1 %is_old, label %again, label %done
done:
  %sum = add i32 %direct, %indirect
  %is_same = icmp eq ptr %address, @version
  %status = select i1 %is_same, i32 %sum, i32 1
  ret i32 %status
}";

const REPLACEMENT: &str = "
@secret = external global i32
@local = external thread_local global i32
define i32 @version() {
  %secret = load i32, ptr @secret
  %local = load i32, ptr @local
  %sum = add i32 %secret, %local
  ret i32 %sum
}";

fn read(text: &'static str) -> Module {
    Module::read(&Source::new("test.ll", text)).unwrap()
}

#[test]
fn a_running_thread_sees_the_replacement() {
    let lazy = Lazy::new(Compiler::new(), read(PROGRAM)).unwrap();
    // SAFETY: the program touches only its own variables.
    unsafe {
        let (program, jit) = lazy.load(&[], |error| panic!("{error}")).unwrap();
        let running = thread::spawn(|| program.run(["test"]).unwrap());
        while jit.statistics().compiled < 3 {
            thread::yield_now();
        }
        let refusal = |name, text| jit.replace(name, read(text)).unwrap_err().kind();
        assert_eq!(refusal("version", "define i64 @version() { ret i64 1 }"), ErrorKind::Usage);
        assert_eq!(refusal("secret", "define i32 @secret() { ret i32 1 }"), ErrorKind::Usage);
        assert_eq!(
            refusal("version", "declare i32 @no() define i32 @version() { call i32 @no() ret i32 1 }"),
            ErrorKind::Invalid
        );
        assert!(!running.is_finished());
        jit.replace("version", read(REPLACEMENT)).unwrap();
        assert_eq!(running.join().unwrap(), 42);
    }
}

#[test]
fn a_callback_replaces_a_function_in_the_sandbox() {
    let lazy = Lazy::new(Compiler::new().sandbox(true), read(PROGRAM)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("base.o"), lazy.object()).unwrap();
    let kept = lazy.needed_symbols().into_iter().map(|name| format!("-Wl,-u,{}", String::from_utf8(name).unwrap()));
    let mut link = Command::new(env!("CARGO_BIN_EXE_palisade"));
    link.args(["cc", "--sandbox", "base.o", "-o", "module"]).args(kept).current_dir(&folder);
    assert!(link.status().unwrap().success());

    let handle = Arc::new(OnceLock::<SandboxedJit>::new());
    let jit = handle.clone();
    let options = sandbox::Options::new().time_limit(Duration::from_secs(100)).import("pause", move |instance, ()| {
        jit.get().unwrap().replace(instance, "version", read(REPLACEMENT)).map_err(sandbox::Error::host)
    });
    let module = sandbox::Module::open(folder.path().join("module")).unwrap();
    let (mut instance, jit) = lazy.instantiate(&module, options).unwrap();
    let jit = handle.get_or_init(|| jit);
    for _ in 0..2 {
        assert_eq!((instance.run().unwrap(), jit.statistics().compiled), (42, 2));
        instance.reset().unwrap();
    }
}

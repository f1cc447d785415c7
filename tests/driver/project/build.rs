//! Builds a C library in the way of the `cc` crate, and looks at its own machine code.

use std::process::Command;
use std::{env, fs};

fn main() {
    let folder = env::var("OUT_DIR").unwrap();
    fs::write(format!("{folder}/native.c"), "int native(void) { return 7; }").unwrap();
    for (program, arguments) in [(&*env::var("CC").unwrap(), "-fPIC -c native.c"), ("ar", "rcs libnative.a native.o")] {
        assert!(Command::new(program).args(arguments.split(' ')).current_dir(&folder).status().unwrap().success());
    }
    let first = unsafe { (main as *const u8).read_volatile() };
    println!("cargo::rustc-env=BUILD_SCRIPT_HAS_NOP={}", first == 0x90);
    println!("cargo::rustc-link-search={folder}\ncargo::rustc-link-lib=static=native\ncargo::rerun-if-changed=build.rs");
}

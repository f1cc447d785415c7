//! Puts `palisade-c++` and the other links beside the built program, as `palisade install-links` does for an installed
//! one. They cannot be binaries of this package, because the name of a crate may not have a `+`.

use std::os::unix::fs::symlink;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let output = std::env::var_os("OUT_DIR").expect("cargo sets it");
    let build = Path::new(&output).ancestors().find(|folder| folder.ends_with("build"));
    let Some(programs) = build.and_then(Path::parent) else { return };
    for name in ["palisade-cc", "palisade-c++", "palisade-llvm-ar", "palisade-llvm-ranlib"] {
        // The link may be there already, and the build does not need it.
        _ = symlink("palisade", programs.join(name));
    }
}

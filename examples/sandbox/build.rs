//! Compiles zlib into a sandbox module, and a second time with a bug. It runs `$PALISADE`, or else `palisade`.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: &str = "adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=src/bug.h");
    println!("cargo::rerun-if-env-changed=PALISADE");
    let zlib = folder_of_crate("libz-sys")?.join("src/zlib");
    build(&zlib, "zlib.sandbox", &[])?;
    build(&zlib, "broken.sandbox", &["-include", "src/bug.h"])
}

/// `-shared` makes a library module, whose functions the host can call.
fn build(zlib: &Path, name: &str, options: &[&str]) -> Result<()> {
    let mut command = Command::new(env::var_os("PALISADE").unwrap_or("palisade".into()));
    command.args(["cc", "--sandbox", "-shared", "-O2"]).args(options);
    command.args(SOURCES.split(' ').map(|source| zlib.join(source).with_extension("c")));
    command.arg("-o").arg(Path::new(&env::var_os("OUT_DIR").ok_or("no OUT_DIR")?).join(name));
    let status = command.status().map_err(|error| format!("cannot run palisade: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("palisade cc failed on {name}").into()) }
}

fn folder_of_crate(name: &str) -> Result<PathBuf> {
    let output = Command::new(env::var("CARGO")?).args(["metadata", "--format-version=1"]).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or("no such dependency")?;
    Ok(Path::new(manifest).with_file_name(""))
}

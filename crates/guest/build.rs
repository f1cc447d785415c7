//! Lists the files under `port/`, so that `src/port.rs` can embed them.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=port");
    let mut names = Vec::new();
    list(Path::new("port"), &mut names)?;
    names.sort();
    let row =
        |name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/port/\", {name:?}))),\n");
    let output = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("port.rs");
    fs::write(output, format!("[{}]", names.iter().map(row).collect::<String>()))
}

fn list(path: &Path, names: &mut Vec<String>) -> io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| list(&entry?.path(), names));
    }
    names.extend(path.strip_prefix("port").ok().and_then(Path::to_str).map(String::from));
    Ok(())
}

//! Finds where plain cargo would put its files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::process::setting;
use crate::words::{self, Word};

const SETTINGS: [&str; 3] = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

pub fn take_target(arguments: &[OsString]) -> (Vec<OsString>, Option<PathBuf>) {
    let (mut rest, mut target, mut words) = (Vec::new(), None, arguments.iter());
    while let Some(word) = words.next() {
        match word.after("--target-dir=").or_else(|| (word == "--target-dir").then(|| words.next())?.map(AsRef::as_ref))
        {
            Some(value) => target = Some(value.into()),
            None => rest.push(word.clone()),
        }
    }
    (rest, target)
}

/// Plain cargo's target directory, and its build directory if that is another. Nothing, if there is no workspace.
pub fn configured(arguments: &[OsString]) -> Option<(PathBuf, Option<PathBuf>)> {
    if let Some(target) = default_target(arguments) {
        return Some((target, None));
    }
    let mut cargo = Command::new("cargo");
    cargo.args(arguments.first().filter(|toolchain| toolchain.begins("+")));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]);
    for option in ["--manifest-path", "--config"] {
        cargo.args(words::values(arguments, option, "=").into_iter().flat_map(|value| [option.as_ref(), value]));
    }
    let metadata: serde_json::Value = serde_json::from_slice(&cargo.output().ok()?.stdout).ok()?;
    let target = metadata["target_directory"].as_str()?;
    Some((target.into(), metadata["build_directory"].as_str().filter(|&build| build != target).map(PathBuf::from)))
}

/// The answer, if nothing can have changed the default. Asking cargo takes longer than compiling a small edit.
fn default_target(arguments: &[OsString]) -> Option<PathBuf> {
    let has_option = arguments.iter().any(|word| word.begins_any(&["--manifest-path", "--config", "-C", "-Z"]));
    if has_option || SETTINGS.iter().any(|name| env::var_os(name).is_some()) {
        return None;
    }
    let home = setting("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))?;
    plain_root(&env::current_dir().ok()?, home).map(|root| root.join("target"))
}

/// The workspace's root, unless it takes a parser to tell, or a configuration may name a directory.
fn plain_root(start: &Path, home: PathBuf) -> Option<&Path> {
    let folders = start.ancestors().map(|folder| folder.join(".cargo")).chain([home]);
    let files = folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name)));
    if files.flat_map(fs::read_to_string).any(|text| text.contains("-dir") || text.contains("include")) {
        return None;
    }
    let mut manifests =
        start.ancestors().filter_map(|folder| Some((folder, fs::read_to_string(folder.join("Cargo.toml")).ok()?)));
    let (folder, text) = manifests.next()?;
    let is_root = text.lines().any(|line| line == "[workspace]");
    (is_root || (!text.contains("workspace") && manifests.next().is_none())).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_layout_is_settled_without_cargo() {
        let top = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            fs::create_dir_all(top.path().join(name).parent().unwrap()).unwrap();
            fs::write(top.path().join(name), text).unwrap();
        };
        let root = |start: &str| {
            let start = top.path().join(start);
            plain_root(&start, top.path().join("home")).map(|root| root.strip_prefix(&top).unwrap().to_owned())
        };
        assert_eq!(root("a/b/src"), None);
        write("a/b/Cargo.toml", "[package]\n");
        assert_eq!(root("a/b/src"), Some("a/b".into()));
        write("a/Cargo.toml", "[workspace]\r\nmembers = ['b']\r\n");
        assert_eq!((root("a/b/src"), root("a")), (None, Some("a".into())));
        write("c/Cargo.toml", "[package]\nworkspace = '../a'\n");
        assert_eq!(root("c"), None);
        for file in ["home/config.toml", ".cargo/config", "a/.cargo/config.toml"] {
            write(file, "build.target-dir = 'elsewhere'\n");
            assert_eq!(root("a"), None, "{file}");
            write(file, "build.jobs = 1\n");
            assert_eq!(root("a"), Some("a".into()), "{file}");
        }
    }
}

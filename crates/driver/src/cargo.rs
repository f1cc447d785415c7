//! Runs cargo with Palisade as the code generator.
//!
//! Cargo and rustc can be told only the name of a program to run, so each [`Tool`] is a symbolic link to Palisade, and
//! what else it needs to know comes in the environment.

mod directories;
mod incremental;
mod rustc;

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use self::incremental::Store;
use crate::cc::{self, Language};
use crate::process::{self, Scratch, setting};
use crate::words::{self, Word};
use crate::{Error, Host, Result, link};

/// Within cargo's target directory, this is Palisade's.
const FOLDER: &str = "palisade";

/// The code generator's options, each followed by [`SEPARATOR`].
const OPTIONS: &str = "PALISADE_CARGO_OPTIONS";
const SEPARATOR: u8 = 0x1f;

/// Changes whenever the code generator or its options do. Every crate is made to depend on it.
const IDENTITY: &str = "PALISADE_CARGO_IDENTITY";

/// Tells the linker the folder of the crate's [`Store`].
const STORE: &str = "PALISADE_CARGO_STORE";

/// The programs that the user had chosen, which the tools go on to run.
const NEXT_WRAPPER: &str = "PALISADE_CARGO_RUSTC_WRAPPER";
const NEXT_RUSTDOC: &str = "PALISADE_CARGO_RUSTDOC";
const NEXT_LINKER: &str = "PALISADE_CARGO_LINKER";

/// How the triples of Palisade's targets start.
const PROCESSORS: &[&str] = &["x86_64", "arm", "thumb"];

/// Cargo marks a target directory as not worth a backup only if it was the one to make it.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// A part that Palisade plays for cargo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Rustc,
    Rustdoc,
    Linker,
    Cc,
    Cxx,
}

impl Tool {
    const ALL: [Self; 5] = [Self::Rustc, Self::Rustdoc, Self::Linker, Self::Cc, Self::Cxx];

    fn file_name(self) -> &'static str {
        match self {
            Self::Rustc => "palisade-cargo-rustc",
            Self::Rustdoc => "palisade-cargo-rustdoc",
            Self::Linker => "palisade-cargo-linker",
            Self::Cc => "palisade-cargo-cc",
            Self::Cxx => "palisade-cargo-c++",
        }
    }

    /// The tool that a program was started as.
    pub fn named(program: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| program.ends_with(tool.file_name()))
    }

    /// The options that [`run`] was given.
    pub fn options() -> Vec<OsString> {
        let packed = env::var_os(OPTIONS).unwrap_or_default();
        let words = packed.as_bytes().split_inclusive(|&byte| byte == SEPARATOR);
        words.map(|word| OsStr::from_bytes(&word[..word.len() - 1]).to_owned()).collect()
    }

    /// `program` is the link that was started.
    pub fn run(self, host: &dyn Host, program: &Path, arguments: &[OsString]) -> Result<u8> {
        let linker = program.with_file_name(Self::Linker.file_name());
        match self {
            Self::Rustc => rustc::compile(host, &linker, arguments),
            Self::Rustdoc => rustc::document(host, &linker, arguments),
            Self::Linker => {
                let store = Store { host, folder: setting(STORE).map(PathBuf::from) };
                link::run(&store, &Scratch::begin(), &setting(NEXT_LINKER).unwrap_or("cc".into()), arguments)
            }
            Self::Cc => cc::run(host, Language::C, &words::expand_response_files(arguments)?),
            Self::Cxx => cc::run(host, Language::Cxx, &words::expand_response_files(arguments)?),
        }
    }
}

/// Runs `cargo ARGUMENTS`. `palisade` is a program that acts as each [`Tool`], with `options` for its code generator.
pub fn run(host: &dyn Host, palisade: &Path, options: &[OsString], arguments: &[OsString]) -> Result<u8> {
    let (own, passed_on) =
        arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    let (own, named_target) = directories::take_target(own);
    let (configured_target, build) = directories::configured(&own).unzip();
    // Outside a workspace, as for `cargo install NAME`, nothing that is built is kept.
    let scratch;
    let target = match named_target.or(configured_target) {
        Some(target) => path::absolute(&target).map_err(Error::cannot("find", &target))?,
        None => {
            scratch = Scratch::begin();
            scratch.path()?.to_owned()
        }
    };
    let tools = install_tools(palisade, &target)?;
    let tool = |tool: Tool| tools.join(tool.file_name());

    let mut cargo = Command::new("cargo");
    cargo.args(own).args(passed_on).env("CARGO_TARGET_DIR", target.join(FOLDER));
    cargo.envs(build.flatten().map(|build| ("CARGO_BUILD_BUILD_DIR", build.join(FOLDER))));
    for (name, next, ours) in [("RUSTC_WRAPPER", NEXT_WRAPPER, Tool::Rustc), ("RUSTDOC", NEXT_RUSTDOC, Tool::Rustdoc)] {
        let chosen = setting(name).filter(|program| Tool::named(program.as_ref()).is_none());
        cargo.envs(chosen.map(|program| (next, program))).env(name, tool(ours));
    }
    for (name, ours) in [("CC", Tool::Cc), ("CXX", Tool::Cxx)] {
        // The `cc` crate prefers the more particular names.
        let is_variant = |key: &OsString| {
            let triple = key.after(name).and_then(|rest| rest.after("_"));
            triple.is_some_and(|triple| triple.begins_any(PROCESSORS))
        };
        let variants = env::vars_os().map(|variable| variable.0).filter(is_variant);
        let general = ["", "HOST_", "TARGET_"].map(|prefix| words::joined(prefix, name));
        cargo.envs(variants.chain(general).map(|key| (key, tool(ours))));
    }
    let packed: Vec<u8> = options.iter().flat_map(|word| word.as_bytes().iter().copied().chain([SEPARATOR])).collect();
    process::run(cargo.env(OPTIONS, OsStr::from_bytes(&packed)).env(IDENTITY, identity(host, palisade, options)?))
}

/// The links keep their paths from build to build, since build scripts run again when `CC` changes.
fn install_tools(palisade: &Path, target: &Path) -> Result<PathBuf> {
    let folder = target.join(FOLDER).join("tools");
    let untagged: Vec<_> = [target.to_owned(), target.join(FOLDER)].into_iter().filter(|path| !path.exists()).collect();
    let install = || {
        fs::create_dir_all(&folder)?;
        untagged.iter().try_for_each(|path| fs::write(path.join("CACHEDIR.TAG"), CACHE_TAG))?;
        for link in Tool::ALL.map(|tool| folder.join(tool.file_name())) {
            if !fs::read_link(&link).is_ok_and(|current| current == palisade) {
                // Another build may be using the link, so it must not be missing for a moment.
                let new = tempfile::Builder::new().make_in(&folder, |new| std::os::unix::fs::symlink(palisade, new))?;
                new.persist(&link)?;
            }
        }
        std::io::Result::Ok(())
    };
    install().map_err(Error::cannot("write to", &folder))?;
    Ok(folder)
}

fn identity(host: &dyn Host, palisade: &Path, options: &[OsString]) -> Result<String> {
    let file = fs::metadata(palisade).map_err(Error::cannot("read", palisade))?;
    let mut hasher = DefaultHasher::new();
    (file.len(), file.modified().ok(), setting("PALISADE_CLANG")).hash(&mut hasher);
    options.iter().filter(|option| !option.begins("--jobs=")).for_each(|option| option.hash(&mut hasher));
    host.protections().ignore_lists.iter().for_each(|list| fs::read(list).ok().hash(&mut hasher));
    Ok(format!("{:016x}", hasher.finish()))
}

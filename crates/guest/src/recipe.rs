//! Which files make up the library, and the options with which clang compiles them.

use std::fs;
use std::path::Path;

use palisade_driver::cc::Language;
use palisade_driver::{Error, Result};

use crate::port;
use crate::target::Target;

/// Files that are compiled alike.
pub struct Part {
    pub name: &'static str,
    /// Paths in the port or the sources.
    pub files: Vec<String>,
    pub options: Vec<&'static str>,
    /// The folders of the port that it reads. They are searched for headers first.
    pub port_folders: Vec<&'static str>,
    /// The folders of the sources that are searched for headers.
    pub source_folders: Vec<String>,
    /// How many files one run of clang gets. Starting it takes as long as three small C files.
    pub batch: usize,
}

const COMMON_OPTIONS: &str = "-O2 -w -fPIE -fno-stack-protector -funwind-tables -nostdlibinc -DNDEBUG";
const MUSL_OPTIONS: &str = "-std=c11 -ffreestanding -fno-strict-aliasing -ffp-contract=off -fno-math-errno \
                            -D_XOPEN_SOURCE=700";
const UNWINDER_OPTIONS: &str = "-D_LIBUNWIND_IS_NATIVE_ONLY -D_LIBUNWIND_HAS_NO_THREADS";
const CXX_OPTIONS: &str = "-std=c++23 -fvisibility-inlines-hidden -D_LIBCPP_BUILDING_LIBRARY \
                           -DLIBCXX_BUILDING_LIBCXXABI -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES";

const MUSL_SOURCES: &str = "libc/musl/src";
/// All else in musl's folder `malloc` is its own allocator.
const KEPT_OF_MALLOC: &[&str] = &["memalign.c", "posix_memalign.c", "reallocarray.c"];

/// `source` is the folder of the sources.
pub fn parts(language: Language, target: &Target, source: &Path) -> Result<Vec<Part>> {
    let part = |name, files: Vec<String>, options: &[&'static str], port_folders: &[_], folders: &[&str], batch| {
        let options = [COMMON_OPTIONS].iter().chain(options).flat_map(|line| line.split_whitespace());
        let folders = folders.iter().chain(&["libc/include/*-linux-musl", "libc/include/generic-musl"]);
        Part {
            name,
            files,
            options: options.chain(target.options.iter().copied()).collect(),
            port_folders: port_folders.to_vec(),
            source_folders: folders.map(|folder| folder.replace('*', target.name)).collect(),
            batch,
        }
    };
    if language == Language::Cxx {
        let folders = ["libcxx/include", "libcxx/src", "libcxxabi/include", "libunwind/include"];
        return Ok(vec![part("libc++", own(&["cxx"], ".cpp"), &[CXX_OPTIONS], &["include", "cxx"], &folders, 1)]);
    }
    let musl = ["libc/musl/arch/*", "libc/musl/arch/generic", "libc/musl/src/include", "libc/musl/src/internal"];
    let (own_c, machine) = (own(&["c", target.name], ".c"), [target.name]);
    let unwinder = |name, files: &[&str], options| {
        let files = files.iter().map(|file| format!("libunwind/src/{file}")).collect();
        // The port finds the tables, since a host may add to them.
        let hook = if target.name == "arm" { "-D_LIBUNWIND_USE_DL_UNWIND_FIND_EXIDX" } else { "" };
        part(
            name,
            files,
            &[UNWINDER_OPTIONS, options, hook, "-include unwind_index.h"],
            &machine,
            &["libunwind/include"],
            4,
        )
    };
    Ok(vec![
        part("musl", musl_files(source, &own_c)?, &[MUSL_OPTIONS], &["musl"], &musl, 64),
        part("port", own_c, &[MUSL_OPTIONS], &["musl", "internal", "c", target.name], &musl, 16),
        part("assembly", own(&machine, ".S"), &[], &machine, &[], 4),
        unwinder("unwinder", &["libunwind.cpp", "Unwind-EHABI.cpp"], "-fno-exceptions -fno-rtti"),
        unwinder("personality", &["UnwindLevel1.c", "UnwindLevel1-gcc-ext.c", "gcc_personality_v0.c"], "-fexceptions"),
    ])
}

fn own(folders: &[&str], extension: &str) -> Vec<String> {
    port::files_in(folders).map(|(path, _)| path.to_owned()).filter(|path| path.ends_with(extension)).collect()
}

/// The portable ones that the port does not replace.
fn musl_files(source: &Path, own: &[String]) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for folder in names_in(&source.join(MUSL_SOURCES))? {
        let is_wanted = |name: &String| {
            let is_replaced = own.iter().any(|path| path.rsplit('/').next() == Some(name));
            name.ends_with(".c") && !is_replaced && (folder != "malloc" || KEPT_OF_MALLOC.contains(&name.as_str()))
        };
        let names = names_in(&source.join(MUSL_SOURCES).join(&folder))?.into_iter().filter(is_wanted);
        files.extend(names.map(|name| format!("{MUSL_SOURCES}/{folder}/{name}")));
    }
    files.sort();
    Ok(files)
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect());
    names.map_err(Error::cannot("read", folder))
}

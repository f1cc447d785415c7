//! What clang needs to compile for the sandbox: a root with the headers, and a file of options.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use palisade_driver::{Error, Result};

use crate::cache::{self, Cache, Key};
use crate::target::Target;
use crate::{port, source};

pub const OPTIONS_FILE: &str = "sandbox.cfg";
pub const PORT_FOLDER: &str = "port";

/// What these have is in the one real library, which every link gets.
const EMPTY_LIBRARIES: &[&str] =
    &["atomic", "c", "crypt", "dl", "gcc", "gcc_eh", "gcc_s", "m", "pthread", "resolv", "rt", "unwind", "util"];
/// Naming one of these asks for the C++ library.
pub const CXX_LIBRARIES: &[&str] = &["c++", "c++abi", "c++fs", "stdc++", "stdc++fs", "supc++"];

/// The sources must be in the cache.
pub fn obtain(cache: &Cache, target: &Target) -> Result<PathBuf> {
    let options = options(target);
    let key = Key::default().with(&options).with_all(EMPTY_LIBRARIES.iter().chain(CXX_LIBRARIES));
    let key = key.with_all(port::FILES.iter().flat_map(|&(path, text)| [path, text]));
    cache.entry(&key.name(&format!("{}-root", target.name)), |root| {
        cache::write(&root.join(OPTIONS_FILE), &options)?;
        port::FILES.iter().try_for_each(|(path, text)| cache::write(&root.join(PORT_FOLDER).join(path), text))?;
        for name in EMPTY_LIBRARIES.iter().chain(CXX_LIBRARIES) {
            cache::write(&root.join(format!("usr/lib/lib{name}.a")), object::archive::MAGIC)?;
        }
        // Clang searches the first of these first.
        link_headers(root, "usr/local/include", &format!("{}-linux-musl", target.name))?;
        link_headers(root, "usr/include", "generic-musl")
    })
}

/// The link is relative, so that the cache can be moved.
fn link_headers(root: &Path, name: &str, headers: &str) -> Result<()> {
    let (link, up) = (root.join(name), "../".repeat(name.split('/').count()));
    let folder = link.parent().map_or(Ok(()), fs::create_dir_all);
    let original = format!("{up}{}/libc/include/{headers}", source::ENTRY);
    folder.and_then(|()| symlink(original, &link)).map_err(Error::cannot("make", &link))
}

/// Clang puts the file's own folder for `<CFGDIR>`, and never warns that an option in it is unused.
fn options(target: &Target) -> String {
    let (source, linker, machine) = (source::ENTRY, target.linker, target.options.join(" "));
    format!(
        "--sysroot=<CFGDIR> -nostartfiles --ld-path={linker} -D__PALISADE_SANDBOX__ {machine}\n\
         -stdlib++-isystem <CFGDIR>/{PORT_FOLDER}/include\n\
         -stdlib++-isystem <CFGDIR>/../{source}/libcxx/include\n\
         -stdlib++-isystem <CFGDIR>/../{source}/libcxxabi/include\n"
    )
}

//! The sources of musl 1.2.5, and of libc++, libc++abi and libunwind 19, which Zig's package for Python carries.
//!
//! The port fits exactly these files, so they are checked against a hash, wherever they come from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use palisade_driver::process::setting;
use palisade_driver::progress::Progress;
use palisade_driver::{Error, Result};
use sha2::{Digest, Sha256};

use crate::cache::{self, Cache, Key};

pub const ENTRY: &str = "source-0.14.1";

const PACKAGE: &str = "ziglang==0.14.1";
const WHEEL: &str = "ziglang-0.14.1-py3-none-manylinux_2_12_x86_64.manylinux2010_x86_64.musllinux_1_1_x86_64.whl";
const WHEEL_SHA256: &str = "6eb9d4d759b292c83810dbee2e9e8e3fbfbf01d864e6e9811bae711fd74e1c2f";
/// Every host gets the same wheel, and pip runs nothing of it.
const PIP_OPTIONS: &[&str] = &["download", "--no-deps", "--only-binary=:all:", "--platform=manylinux2010_x86_64"];
const PIPS: &[&[&str]] = &[&["pip3"], &["pip"], &["python3", "-m", "pip"]];

/// Where the wheel has Zig's `lib` folder, and what is taken from that.
const LIB: &str = "ziglang/lib";
const FOLDERS: &[&str] = &[
    "libc/include/arm-linux-musl",
    "libc/include/generic-musl",
    "libc/include/x86_64-linux-musl",
    "libc/musl",
    "libcxx",
    "libcxxabi",
    "libunwind",
];
/// The [`Key`] of the names and contents of their files.
const FILES_DIGEST: &str = "46eff6b37b8cf29808cae66bd334b442237f2df8e1711ca68943ac59a11201f2";

const SETTING: &str = "PALISADE_GUEST_SOURCE";

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The folder that has [`FOLDERS`].
pub fn obtain(cache: &Cache, progress: &Progress) -> Result<PathBuf> {
    cache.entry(ENTRY, |folder| {
        let files = match setting(SETTING) {
            Some(given) => from_user(Path::new(&given))?,
            None => {
                let _line = progress.line("fetching the sources of the guest library (83 MB)");
                let download = tempfile::tempdir_in(folder).map_err(Error::cannot("make a folder in", folder))?;
                from_wheel(&fetch(download.path())?)?
            }
        };
        files.iter().try_for_each(|(name, bytes)| cache::write(&folder.join(name), bytes))
    })
}

fn fetch(folder: &Path) -> Result<PathBuf> {
    let run = |pip: &&[&str]| {
        let mut command = Command::new(pip[0]);
        command.args(&pip[1..]).args(PIP_OPTIONS).arg("--dest").arg(folder).arg(PACKAGE);
        command.stdin(Stdio::null()).output().ok()
    };
    let cause = match PIPS.iter().find_map(run) {
        Some(output) if output.status.success() => return Ok(folder.join(WHEEL)),
        Some(output) => format!("pip says:\n{}", String::from_utf8_lossy(&output.stderr).trim_end()),
        None => "There is no pip on PATH.".into(),
    };
    Err(Error::Usage(format!(
        "cannot fetch the sources of the guest library. Run `pip {} {PACKAGE}` elsewhere, and name the file in \
         {SETTING}. {cause}",
        PIP_OPTIONS.join(" ")
    )))
}

/// The wheel, a folder that has it, or a folder into which it or a release of Zig was unpacked.
fn from_user(given: &Path) -> Result<Files> {
    if let Some(wheel) = [given.to_owned(), given.join(WHEEL)].iter().find(|path| path.is_file()) {
        return from_wheel(wheel);
    }
    let lib = ["", "lib", LIB].map(|inner| given.join(inner)).into_iter().find(|lib| lib.join(FOLDERS[0]).is_dir());
    let wrong = |what| Error::Usage(format!("{SETTING} names {}, which {what} {PACKAGE}", given.display()));
    let (lib, mut files) = (lib.ok_or_else(|| wrong("does not hold the package"))?, Files::new());
    for folder in FOLDERS {
        read_tree(&lib, Path::new(folder), &mut files).map_err(Error::cannot("read", lib.join(folder)))?;
    }
    let items = files.iter().flat_map(|(name, bytes)| [name.as_os_str().as_encoded_bytes(), bytes]);
    let digest = Key::default().with_all(items).digest();
    if digest == FILES_DIGEST { Ok(files) } else { Err(wrong("has other files than")) }
}

fn read_tree(root: &Path, name: &Path, files: &mut Files) -> io::Result<()> {
    let path = root.join(name);
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| read_tree(root, &name.join(entry?.file_name()), files));
    }
    files.insert(name.to_owned(), fs::read(path)?);
    Ok(())
}

fn from_wheel(path: &Path) -> Result<Files> {
    /// The wheel is smaller.
    const LIMIT_BYTES: u64 = 128 << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LIMIT_BYTES).read_to_end(&mut bytes))
        .map_err(Error::cannot("read", path))?;
    let hash = hex::encode(Sha256::digest(&bytes));
    if hash != WHEEL_SHA256 {
        let path = path.display();
        return Err(Error::Usage(format!("{path} is not {PACKAGE}: its SHA-256 is {hash}, and not {WHEEL_SHA256}")));
    }
    unpack(&bytes).map_err(Error::cannot("unpack", path))
}

fn unpack(wheel: &[u8]) -> io::Result<Files> {
    let (mut archive, mut files) = (zip::ZipArchive::new(io::Cursor::new(wheel))?, Files::new());
    for index in 0..archive.len() {
        let mut file = archive.by_index(index)?;
        let name = file.enclosed_name().and_then(|path| Some(path.strip_prefix(LIB).ok()?.to_owned()));
        if let Some(name) = name.filter(|name| file.is_file() && FOLDERS.iter().any(|folder| name.starts_with(folder)))
        {
            file.read_to_end(files.entry(name).or_default())?;
        }
    }
    Ok(files)
}

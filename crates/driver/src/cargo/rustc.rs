//! Makes rustc and rustdoc stop at bitcode.
//!
//! With `-Clinker-plugin-lto`, what rustc takes for objects is bitcode. That of a library is replaced by machine code
//! as soon as rustc has ended, so the library itself is the cache of its objects, which cargo keeps fresh. That of a
//! program is compiled on its way to the linker.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{IDENTITY, NEXT_LINKER, NEXT_RUSTDOC, NEXT_WRAPPER, STORE, Store};
use crate::process::{self, setting};
use crate::words::{self, Word};
use crate::{Error, Host, Result, archive};

/// Integers are named by their width, as clang is told to name them. The standard library comes built without tests.
const TYPE_TESTS: [&str; 4] = [
    "-Zsanitizer=cfi",
    "-Zsanitizer-cfi-normalize-integers",
    "-Cunsafe-allow-abi-mismatch=sanitizer,sanitizer-cfi-normalize-integers",
    // Functions with the same code may have different types.
    "-Zmerge-functions=disabled",
];

/// Acts as `RUSTC_WRAPPER`, whose first argument is the compiler.
pub fn compile(host: &dyn Host, linker: &Path, arguments: &[OsString]) -> Result<u8> {
    let mut words = setting(NEXT_WRAPPER).into_iter().chain(arguments.iter().cloned());
    let mut rustc = Command::new(words.next().ok_or_else(|| Error::Usage("name the compiler to run".into()))?);
    rustc.args(words);
    let call = Call::new(arguments, host.protections().checks_calls);
    if !call.generates_code()? {
        return process::run(&mut rustc);
    }
    let store = Store { host, folder: call.store_folder() };
    rustc.env(STORE, store.folder.clone().unwrap_or_default());
    let status = process::run(call.redirect(&mut rustc, linker))?;
    if status != 0 {
        return Ok(status);
    }
    for library in call.native_libraries() {
        archive::convert_in_place(&store, &library).inspect_err(|_| _ = fs::remove_file(&library))?;
    }
    store.drop_unused();
    if let (Some(path), Some(identity)) = (call.output("", "d").filter(|path| path.is_file()), setting(IDENTITY)) {
        let append = |mut file: File| writeln!(file, "# env-dep:{IDENTITY}={}", identity.display());
        File::options().append(true).open(&path).and_then(append).map_err(Error::cannot("write", &path))?;
    }
    Ok(0)
}

/// Acts as `RUSTDOC`, which passes its `-C` options on when it compiles the examples.
pub fn document(host: &dyn Host, linker: &Path, arguments: &[OsString]) -> Result<u8> {
    let mut rustdoc = Command::new(setting(NEXT_RUSTDOC).unwrap_or("rustdoc".into()));
    rustdoc.args(arguments);
    let call = Call::new(arguments, host.protections().checks_calls);
    if call.words.iter().any(|word| word == "--test") {
        call.redirect(&mut rustdoc, linker);
    }
    process::run(&mut rustdoc)
}

/// The arguments of rustc or rustdoc.
struct Call {
    words: Vec<OsString>,
    is_checked: bool,
}

impl Call {
    fn new(arguments: &[OsString], is_checked: bool) -> Self {
        // These response files have a word on each line, and no quoting.
        let expand = |word: &OsString| match word.after("@").and_then(|path| fs::read_to_string(path).ok()) {
            Some(text) => text.lines().map(OsString::from).collect(),
            None => vec![word.clone()],
        };
        Self { words: arguments.iter().flat_map(expand).collect(), is_checked }
    }

    /// The last value of a `-C` option, which is empty if it was given none.
    fn codegen(&self, name: &str) -> Option<&OsStr> {
        let options = [words::values(&self.words, "-C", ""), words::values(&self.words, "--codegen", "=")].concat();
        let mut rests = options.into_iter().rev().filter_map(|option| option.after(name));
        rests.find_map(|rest| if rest.is_empty() { Some(rest) } else { rest.after("=") })
    }

    fn is_on(&self, name: &str) -> bool {
        self.codegen(name).is_some_and(|value| !value.is_any(&["n", "no", "off", "false"]))
    }

    fn list(&self, option: &str) -> Vec<&str> {
        let lists = words::values(&self.words, option, "=").into_iter().filter_map(OsStr::to_str);
        lists.flat_map(|list| list.split(',')).filter_map(|item| item.split('=').next()).collect()
    }

    fn generates_code(&self) -> Result<bool> {
        let kinds = self.list("--emit");
        if let Some(kind) = kinds.iter().find(|kind| ["asm", "obj"].contains(kind)) {
            return Err(Error::Unsupported(format!("rustc's --emit={kind} is not supported")));
        }
        let is_query = self.words.iter().any(|word| word.is_any(&["-vV", "-V", "--version"]));
        Ok(!is_query && (kinds.is_empty() || kinds.contains(&"link")))
    }

    fn redirect<'a>(&self, command: &'a mut Command, linker: &Path) -> &'a mut Command {
        command.envs(self.codegen("linker").map(|chosen| (NEXT_LINKER, chosen)));
        if self.is_checked {
            // This lets a stable rustc take the options. Its own link-time optimisation would lower the tests itself.
            command.env("RUSTC_BOOTSTRAP", "1").args(TYPE_TESTS).args(self.is_on("lto").then_some("-Clto=off"));
        }
        command.args(self.optimisation()).arg("-Clinker-plugin-lto").arg(words::joined("-Clinker=", linker))
    }

    /// Rustc leaves the second half of optimisation to the linker's plugin, unless it is told otherwise.
    fn optimisation(&self) -> Vec<String> {
        if self.is_on("lto") && !self.is_checked {
            // This is the one kind that rustc still does itself.
            let is_thin = self.codegen("lto").is_some_and(|kind| kind == "thin");
            return Vec::from_iter(is_thin.then(|| "-Clto=fat".to_owned()));
        }
        let level = self.codegen("opt-level").and_then(OsStr::to_str).unwrap_or("0");
        let is_finished_later = self.is_on("linker-plugin-lto") && !self.is_checked;
        if level == "0" {
            // Each unit repeats the types and inline functions that it uses. A few still let rustc write one while it
            // makes the next.
            return Vec::from_iter(self.default_units(4));
        }
        if is_finished_later || self.is_on("no-prepopulate-passes") {
            return Vec::new();
        }
        let passes = ["-Cno-prepopulate-passes".to_owned(), format!("-Cpasses=default<O{level}>")];
        // Nothing is inlined from one unit into another.
        passes.into_iter().chain(self.default_units(1)).collect()
    }

    fn default_units(&self, count: u32) -> Option<String> {
        let is_open = self.codegen("codegen-units").is_none() && self.codegen("incremental").is_none();
        // For a file of IR, rustc chooses one unit by itself.
        let shows_ir = self.list("--emit").iter().any(|kind| kind.starts_with("llvm-"));
        (is_open && !shows_ir).then(|| format!("-Ccodegen-units={count}"))
    }

    /// The archives among the outputs, but for one whose bitcode cargo means to use in link-time optimisation.
    fn native_libraries(&self) -> Vec<PathBuf> {
        let keeps_bitcode = self.codegen("embed-bitcode").is_none() || self.is_on("embed-bitcode");
        let extension = |kind| match kind {
            "lib" | "rlib" if !keeps_bitcode => Some("rlib"),
            "staticlib" => Some("a"),
            _ => None,
        };
        self.list("--crate-type").into_iter().filter_map(|kind| self.output("lib", extension(kind)?)).collect()
    }

    /// Beside rustc's own, and named so that `cargo clean -p` removes it too.
    fn store_folder(&self) -> Option<PathBuf> {
        let name = words::values(&self.words, "--crate-name", "=").pop()?.display();
        let suffix = self.codegen("extra-filename").unwrap_or_default().display();
        Some(Path::new(self.codegen("incremental")?).join(format!("{name}-palisade{suffix}")))
    }

    fn output(&self, prefix: &str, extension: &str) -> Option<PathBuf> {
        let folder = words::values(&self.words, "--out-dir", "=").pop()?;
        let name = words::values(&self.words, "--crate-name", "=").pop()?.display();
        let suffix = self.codegen("extra-filename").unwrap_or_default().display();
        Some(Path::new(folder).join(format!("{prefix}{name}{suffix}.{extension}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(line: &str) -> Call {
        Call::new(&words::of(line), false)
    }

    #[test]
    fn optimisation_is_finished_exactly_once() {
        let whole = ["-Cno-prepopulate-passes", "-Cpasses=default<Os>", "-Ccodegen-units=1"];
        assert_eq!(call("-C opt-level=3 -Copt-level=s -C lto=off").optimisation(), whole);
        assert_eq!(call("-C opt-level=s -C incremental=x").optimisation(), whole[..2]);
        assert_eq!(call("-C opt-level=3 -C lto=thin").optimisation(), ["-Clto=fat"]);
        assert_eq!(call("-C debuginfo=2").optimisation(), ["-Ccodegen-units=4"]);
        for line in [
            "-C incremental=x",
            "--emit=link,llvm-ir",
            "-C codegen-units=9",
            "-C opt-level=3 -C lto",
            "-C opt-level=3 -C linker-plugin-lto",
        ] {
            assert!(call(line).optimisation().is_empty(), "{line}");
        }
    }

    #[test]
    fn a_library_for_link_time_optimisation_stays_bitcode() {
        let line = "--crate-name a --crate-type lib --crate-type staticlib --out-dir out -C extra-filename=-1";
        assert_eq!(call(line).native_libraries(), [Path::new("out/liba-1.a")]);
        assert_eq!(call(&format!("{line} -C embed-bitcode=no")).native_libraries()[0], Path::new("out/liba-1.rlib"));
    }
}

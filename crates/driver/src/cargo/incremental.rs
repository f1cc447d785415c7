//! Keeps the objects of a crate that rustc builds incrementally.
//!
//! After a small edit, rustc hands over the same bitcode for most of its units. An object is stored under the hash of its
//! bitcode and of the code generator's identity. A build moves those that it uses from `kept` to `used`; once it has
//! succeeded, `used` takes the place of `kept`, so the store holds one build's worth.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::IDENTITY;
use crate::process::setting;
use crate::{Bitcode, Host, Protections, Result, Sections};

/// A host that compiles only what the store lacks. A store that cannot be read or written only costs time.
pub struct Store<'a> {
    pub host: &'a dyn Host,
    /// None, if the build is not incremental.
    pub folder: Option<PathBuf>,
}

impl Store<'_> {
    pub fn drop_unused(&self) {
        if let Some(folder) = &self.folder {
            _ = fs::remove_dir_all(folder.join("kept"));
            _ = fs::rename(folder.join("used"), folder.join("kept"));
        }
    }
}

fn key(module: &Bitcode, sections: Sections) -> String {
    let hash = Sha256::new()
        .chain_update(setting(IDENTITY).unwrap_or_default().as_encoded_bytes())
        .chain_update([sections.per_function, sections.per_variable].map(u8::from))
        .chain_update(&module.bytes);
    hex::encode(hash.finalize())
}

impl Host for Store<'_> {
    fn compile_found(&self, modules: Vec<Bitcode>, sections: Sections) -> Result<Vec<Vec<u8>>> {
        let Some(folder) = &self.folder else { return self.host.compile_found(modules, sections) };
        let (kept, used) = (folder.join("kept"), folder.join("used"));
        _ = fs::create_dir_all(&used);
        let (mut objects, mut missing, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for module in modules {
            let key = key(&module, sections);
            let path = used.join(&key);
            _ = fs::rename(kept.join(&key), &path);
            let object = fs::read(&path).unwrap_or_default();
            if object.is_empty() {
                missing.push(module);
                places.push((objects.len(), path));
            }
            objects.push(object);
        }
        for ((index, path), object) in places.into_iter().zip(self.host.compile_found(missing, sections)?) {
            _ = self.host.write(&path, &object);
            objects[index] = object;
        }
        Ok(objects)
    }

    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> Result<Vec<Vec<u8>>> {
        self.host.compile(modules, sections)
    }

    fn protections(&self) -> Protections {
        self.host.protections()
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.host.write(path, bytes)
    }

    fn report(&self, text: &str) {
        self.host.report(text);
    }
}

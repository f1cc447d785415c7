//! Our own part of the library, which is embedded in the program.
//!
//! | folder | holds |
//! | --- | --- |
//! | `include` | headers that programs see |
//! | `musl` | headers that take the place of musl's for the machine |
//! | `internal` | headers of the port's own sources |
//! | `c`, `x86_64`, `arm` | sources; a C file takes the place of musl's file of the same name |
//! | `cxx` | libc++ in a few large units, since most of the time for a small one goes into its headers |

/// Each is a path and a text, in the order of the paths.
pub const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/port.rs"));

pub fn files_in<'a>(folders: &'a [&str]) -> impl Iterator<Item = (&'static str, &'static str)> + 'a {
    FILES.iter().copied().filter(|(path, _)| path.split('/').next().is_some_and(|first| folders.contains(&first)))
}

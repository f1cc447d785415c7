//! Compresses with a sandboxed zlib, and survives a broken build of it.
//!
//! ```sh
//! cargo run --manifest-path examples/sandbox/Cargo.toml
//! ```

#![forbid(unsafe_code)]

mod zlib;

use palisade::sandbox::{Module, Result};

use crate::zlib::Zlib;

const SOUND: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/zlib.sandbox"));
const BROKEN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/broken.sandbox"));
const TEXT: &[u8] = include_bytes!("zlib.rs");

fn main() -> Result<()> {
    let mut sound = Zlib::new(&Module::new(SOUND)?)?;
    let packed = sound.compress(TEXT)?;
    println!("{} bytes became {}", TEXT.len(), packed.len());

    if let Err(error) = Zlib::new(&Module::new(BROKEN)?)?.compress(TEXT) {
        println!("the broken build failed: {error:#}");
    }

    println!("the sound one gave back {} bytes", sound.decompress(&packed, 1 << 20)?.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use palisade::sandbox::ErrorKind;

    use super::*;

    #[test]
    fn data_comes_back_and_bad_data_is_an_error() -> Result<()> {
        let mut zlib = Zlib::new(&Module::new(SOUND)?)?;
        let packed = zlib.compress(TEXT)?;
        assert!(packed.len() < TEXT.len() / 2);
        assert!(zlib.decompress(&packed[1..], TEXT.len()).is_err());
        assert!(zlib.decompress(&packed, TEXT.len() - 1).is_err());
        assert_eq!(zlib.decompress(&packed, TEXT.len())?, TEXT);
        Ok(())
    }

    #[test]
    fn the_broken_build_faults_each_time_and_says_where() -> Result<()> {
        let mut zlib = Zlib::new(&Module::new(BROKEN)?)?;
        for _ in 0..3 {
            let error = zlib.compress(TEXT).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Fault);
            assert!(format!("{error:#}").contains("deflate"), "{error:#}");
        }
        Ok(())
    }
}

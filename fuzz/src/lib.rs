//! What the fuzz targets of the two readers do with their input.
#![cfg(feature = "readers")]

use std::sync::{Arc, Once};

use palisade_bitcode::Input;
use palisade_ir::{ErrorKind, Module, Result};

/// Reads, verifies and prints. Any error is fine; but what the verifier accepts must also survive bitcode.
pub fn exercise(read: fn(Input) -> Result<Module>, bytes: &[u8]) {
    // With no other thread, the same input always takes the same path.
    static POOL: Once = Once::new();
    POOL.call_once(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());

    let Ok(module) = read(Arc::new(bytes.to_vec())) else { return };
    if palisade_verify::verify(&module).is_err() {
        return;
    }
    _ = palisade_verify::check_debug_info(&module);
    _ = palisade_text::write(&module);
    let outcome = palisade_bitcode::write(&module)
        .and_then(|bitcode| palisade_bitcode::read(Arc::new(bitcode)))
        .and_then(|again| palisade_verify::verify(&again));
    if let Err(error) = outcome {
        assert_eq!(error.kind(), ErrorKind::Unsupported, "a valid module does not survive bitcode: {error}");
    }
}

//! Files that are not quite modules.

use palisade_sandbox::validate;

use super::*;

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let error = validate(file).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_module_of_the_wrong_shape_is_refused() {
    assert_refused(b"#!/bin/sh", "not an ELF file");
    assert_refused(&link(&SOURCE.replace("\"Palisade\"", "\"Palisado\""), &[]), "not a sandbox module");
    assert_refused(&link(&SOURCE.replace(".long 1, 1", ".long 2, 1"), &[]), "version 2");
    assert_refused(&link(SOURCE, &["--image-base=0x10000"]), "below 0x20000");
    assert_refused(&link(SOURCE, &["--image-base=0x70000000"]), "too high");
    assert_refused(&link(SOURCE, &["--omagic"]), "both writable and executable");
    assert_refused(&link(SOURCE, &["-z", "max-page-size=16"]), "share a page");
    assert_refused(&link(SOURCE, &["--entry=scratch"]), "entry point");
    assert_refused(
        &link(&format!("{SOURCE}\n.section .far, \"ax\"\nnop"), &["--section-start=.far=0x900000"]),
        "one segment",
    );
    if !IS_ARM {
        let in_code = format!("{SOURCE}\n.byte 0x48, 0xb8\n.quad scratch");
        assert_refused(&link(&in_code, &["-z", "notext"]), "does not lie in writable data");
        // Each instance would get a copy of the page that no limit counts.
        let in_constants = format!("{SOURCE}\n.section .rodata\n.quad scratch");
        assert_refused(&link(&in_constants, &["-z", "notext"]), "does not lie in writable data");
    }
}

#[test]
fn a_library_without_symbols_is_refused() {
    let error = Module::new(&link(SOURCE, &["--strip-all"])).unwrap_err();
    assert!(error.to_string().contains("stripped"), "{error}");
}

#[test]
fn a_local_symbol_with_the_prefix_is_an_export() {
    let module = Module::new(&link(&format!("{SOURCE}\n.set __palisade_export_add, sum"), &[])).unwrap();
    let (_turn, mut guest) = (turn(), Instance::new(&module, &options()).unwrap());
    assert_eq!(guest.call::<_, i32>("add", (1, 2)).unwrap(), 3);
}

#[test]
fn a_damaged_file_gives_an_error_or_a_module() {
    let (_turn, mut random, mut loaded) = (turn(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let mut file = FILE.clone();
        for _ in 0..3 {
            // The headers are at the start; symbols and sections are at the end.
            let place = if random.bool() { random.usize(..1024) } else { file.len() - random.usize(1..2048) };
            file[place] = [0, 0xff, random.u8(..)][random.usize(..3)];
        }
        let options = options().time_limit(std::time::Duration::from_millis(20));
        if let Ok(mut guest) = Module::new(&file).and_then(|module| Instance::new(&module, &options)) {
            assert!(guest.call::<_, ()>("apply", (0, 0)).is_err());
            loaded += 1;
        }
    }
    assert!((30..300).contains(&loaded), "{loaded}");
}

/// Every later version must go on reading these.
#[test]
fn modules_of_version_1_are_read() {
    let samples: [&[u8]; 2] = [include_bytes!("../guests/x86_64.v1"), include_bytes!("../guests/arm.v1")];
    samples.iter().for_each(|sample| validate(sample).unwrap());
    assert_eq!(kind(Module::new(samples[usize::from(!IS_ARM)])), ErrorKind::Unsupported);
    let (_turn, module) = (turn(), Module::new(samples[usize::from(IS_ARM)]).unwrap());
    assert_eq!(Vec::from_iter(module.imports()), ["host"]);
    assert_eq!(Instance::new(&module, &options()).unwrap().call::<_, i32>("sum", (1, 2)).unwrap(), 3);
}

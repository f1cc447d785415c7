//! Links a function of fixed machine code with C++ that throws through it, so that the system's unwinder and
//! personality routine judge the tables.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use palisade_codegen::fragment::{CallSite, Clause, Fragment, LandingPad, UnwindStep};
use palisade_ir::Module;

const MODULE: &str = "
    $guard = comdat any
    @_ZTIi = external constant ptr
    @_ZTId = external constant ptr
    @_ZTIc = external constant ptr
    declare i32 @__gxx_personality_v0(...)
    define linkonce_odr i32 @guard(ptr %thrower) comdat personality ptr @__gxx_personality_v0 {
      unreachable
    }
";

/// Prints the selector that the landing pad gets for an `int`, a `double` and a `char`, or `-` if it is skipped.
const DRIVER: &str = r#"
    #include <cstdio>
    extern "C" int guard(void (*)());
    template <class T> void attempt() {
      try { std::printf("%d ", guard([] { throw T(); })); } catch (T) { std::printf("- "); }
    }
    int main() { attempt<int>(); attempt<double>(); attempt<char>(); }
"#;

/// `push rax; call rdi; ud2`, and then the landing pad: `mov eax, edx; pop rcx; ret`.
const CODE: &[u8] = &[0x50, 0xff, 0xd7, 0x0f, 0x0b, 0x89, 0xd0, 0x59, 0xc3];

fn selectors(landing_pad: impl FnOnce(&Module) -> Option<LandingPad>) -> String {
    let module = palisade_text::read(Arc::new(MODULE)).unwrap();
    let fragment = Fragment {
        code: CODE.to_vec(),
        unwind: vec![(1, UnwindStep::Cfa { register: 7, offset: 16 }), (8, UnwindStep::Cfa { register: 7, offset: 8 })],
        call_sites: vec![CallSite { start: 1, end: 3, landing_pad: landing_pad(&module) }],
        ..Fragment::default()
    };
    let functions = [(module.find_global("guard").unwrap(), fragment)];
    let assembled = palisade_elf::Assembled::default();
    let object =
        palisade_elf::build(&palisade_elf::X86_64, &module, &functions, &assembled, Default::default()).unwrap();

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("guard.o"), object.to_bytes().unwrap()).unwrap();
    fs::write(folder.path().join("driver.cc"), DRIVER).unwrap();
    // With the object given twice, the linker must drop one copy of the group and all its tables.
    let arguments = ["driver.cc", "guard.o", "guard.o", "-Wl,--fatal-warnings"];
    assert!(Command::new("clang++-22").args(arguments).current_dir(&folder).status().unwrap().success());
    let output = Command::new(folder.path().join("a.out")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

fn pad(cleanup: bool, clauses: Vec<Clause>) -> Option<LandingPad> {
    Some(LandingPad { offset: 5, cleanup, clauses })
}

fn catch(module: &Module, selector: u32, type_info: &str) -> Clause {
    Clause::Catch { selector, type_info: module.find_global(type_info) }
}

#[test]
fn a_call_without_a_landing_pad_lets_exceptions_through() {
    assert_eq!(selectors(|_| None), "- - -");
}

#[test]
fn a_cleanup_sees_every_exception() {
    assert_eq!(selectors(|_| pad(true, vec![])), "0 0 0");
}

#[test]
fn each_caught_type_gives_its_selector() {
    let clauses = |module: &Module| vec![catch(module, 70, "_ZTIi"), catch(module, 2, "_ZTId")];
    assert_eq!(selectors(|module| pad(false, clauses(module))), "70 2 -");
    assert_eq!(selectors(|module| pad(true, clauses(module))), "70 2 0");
}

#[test]
fn the_first_clause_that_matches_wins() {
    let anything = Clause::Catch { selector: 1, type_info: None };
    assert_eq!(
        selectors(|module| pad(false, vec![catch(module, 2, "_ZTId"), anything, catch(module, 3, "_ZTIc")])),
        "1 2 1"
    );
}

#[test]
fn a_filter_stops_the_types_that_it_does_not_list() {
    let filter = |module: &Module| Clause::Filter(vec![module.find_global("_ZTIc")]);
    assert_eq!(selectors(|module| pad(false, vec![catch(module, 1, "_ZTIi"), filter(module)])), "1 -1 -");
}

//! Faults and time limits.

use std::time::Duration;

use palisade_sandbox::Pointer;

use super::*;

#[test]
fn a_fault_says_what_and_where() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    for (function, cause, names) in [
        ("load", "null pointer, at 0xc", &["load", "apply"][..]),
        ("trap", "a trap", &["trap", "apply"]),
        ("recurse", "a stack overflow", &["recurse"; 32]),
    ] {
        let error = guest.call::<_, ()>("apply", (guest.symbol(function).unwrap(), Pointer::at(12))).unwrap_err();
        assert!(error.kind() == ErrorKind::Fault && error.to_string().contains(cause), "{error:#}");
        let found = Vec::from_iter(error.backtrace().iter().map(|frame| frame.function.as_deref().unwrap_or("?")));
        // On ARM the first frame is stopped before it has saved anything, which its table cannot say.
        assert!(found == names || IS_ARM && function == "recurse" && found[0] == function, "{error:#}");
        assert_eq!(kind(guest.call::<_, i32>("sum", (1, 2))), ErrorKind::Stopped);
        guest.reset().unwrap();
        assert_eq!(guest.call::<_, i32>("sum", (1, 2)).unwrap(), 3);
    }
}

#[test]
fn only_code_runs() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    for address in [0, guest.symbol("scratch").unwrap().address(), 0x10040, 0x1ffe0, 0x3ffe_f000, 0xfffe_f000] {
        assert_eq!(kind(guest.call::<_, ()>("apply", (Pointer::at(address), 0))), ErrorKind::Fault, "{address:#x}");
        guest.reset().unwrap();
    }
}

#[test]
fn an_offset_past_either_end_meets_a_guard() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    // A masked load through the argument, at the most negative offset and at the most positive.
    let loads: [&[u8]; 2] = match IS_ARM {
        true => [b"\x03\x01\xc0\xe3\xff\x0f\x10\xe5", b"\x03\x01\xc0\xe3\xff\x0f\x90\xe5"],
        false => [b"\x89\xff\x41\x8b\x84\x3e\0\0\0\x80", b"\x89\xff\x41\x8b\x84\xfe\xff\xff\xff\x7f"],
    };
    for (load, pointer) in loads.into_iter().zip([0, usize::MAX]) {
        let load = guest.add_code(load).unwrap();
        let error = guest.call_pointer::<_, ()>(load, (pointer,)).unwrap_err();
        assert!(error.to_string().contains("access"), "{error}");
        assert_eq!(error.backtrace()[0].address, load.address() + if IS_ARM { 4 } else { 2 });
        guest.reset().unwrap();
    }
}

#[test]
fn a_wild_stack_pointer_harms_only_the_guest() {
    let _turn = turn();
    let mut guest = instance(&Options::new().import("host", |guest, (): ()| guest.call::<_, ()>("recurse", ())));
    assert_eq!(kind(guest.call::<_, ()>("lose_stack", ())), ErrorKind::Fault);
}

#[test]
fn the_time_limit_ends_loops_in_and_around_callbacks() {
    let _turn = turn();
    let nested = Options::new().import("host", |guest, (): ()| guest.call::<_, ()>("spin", ()));
    let mut guest = instance(&nested);
    for function in ["spin", "to_import"] {
        guest.set_time_limit(Some(Duration::from_millis(10)));
        let error = guest.call::<_, ()>(function, ()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit);
        assert!(function != "spin" || error.backtrace()[0].function.as_deref() == Some("spin"));
        guest.set_time_limit(Some(Duration::MAX));
        guest.reset().unwrap();
        assert_eq!(guest.call::<_, i32>("sum", (1, 2)).unwrap(), 3);
    }
    guest.set_time_limit(Some(Duration::ZERO));
    assert_eq!(kind(guest.call::<_, ()>("spin", ())), ErrorKind::TimeLimit);
}

/// Reading the long common record again for each of the others would take hours.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_hostile_table_cannot_prolong_a_backtrace() {
    let table = ".section .slow_frm, \"a\"; 0: .long 2f - 1f; 1: .long 0; .byte 1, 'z'; .fill 1000000, 1, 'S'
        .byte 0, 1, 0x78, 16, 0; .balign 4; 2: .rept 50000; .long 24; .long . - 0b; .quad 1, 1; .long 0; .endr";
    let mut file = link(&format!("{SOURCE}\n{table}"), &[]);
    for (old, new) in [(b".eh_frame\0", b".no_frame\0"), (b".slow_frm\0", b".eh_frame\0")] {
        let place = file.windows(old.len()).rposition(|name| name == old).unwrap();
        file[place..][..new.len()].copy_from_slice(new);
    }
    let mut guest = Instance::new(&Module::new(&file).unwrap(), &options()).unwrap();
    let error = guest.call::<_, ()>("apply", (guest.symbol("trap").unwrap(), 0)).unwrap_err();
    assert_eq!(Vec::from_iter(error.backtrace().iter().map(|frame| frame.function.as_deref())), [Some("trap")]);
}

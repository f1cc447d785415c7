//! Calls in both directions, guest memory, and added code.

use std::error::Error as _;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

use palisade_sandbox::{Error, Pointer};

use super::*;

type Mixed = (i32, f32, i64, f64, f32, i64, i64, i64, i32, i64);
const MIXED: Mixed = (-1, 2.5, 3 << 40, 4.5, 5.5, 6, 7, 8, 9, -10 << 40);

#[test]
fn arguments_go_where_the_c_convention_puts_them() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    assert_eq!(MODULE.function::<(i32, i32), i32>("sum").unwrap().call(&mut guest, (-5, 2)).unwrap(), -3);
    assert_eq!(guest.call::<_, i64>("last_integer", MIXED).unwrap(), MIXED.9);
    assert_eq!(guest.call::<_, f32>("fifth_float", MIXED).unwrap(), MIXED.4);
    assert_eq!(kind(guest.call::<_, ()>("absent", ())), ErrorKind::Usage);
    assert_eq!(kind(guest.call::<_, ()>("scratch", ())), ErrorKind::Usage);
    assert_eq!(kind(guest.call_pointer::<_, ()>(guest.symbol("sum").unwrap().plus(1), ())), ErrorKind::BadPointer);
    let stranger = Module::new(&FILE).unwrap().function::<(), ()>("free").unwrap();
    assert_eq!(kind(stranger.call(&mut guest, ())), ErrorKind::Usage);
}

#[test]
fn an_import_gets_its_arguments() {
    let _turn = turn();
    let mut guest = instance(&Options::new().import("host", |_, all: Mixed| Ok(if all == MIXED { 0.5 } else { 0.0 })));
    assert_eq!(guest.call::<_, f64>("to_import", MIXED).unwrap(), 0.5);
    drop(guest);
    assert!(Instance::new(&MODULE, &Options::new()).unwrap_err().to_string().contains("imports \"host\""));
}

#[test]
fn a_callback_may_call_the_guest_again_but_not_for_ever() {
    let _turn = turn();
    let descend = |guest: &mut Instance, (depth,): (u32,)| match depth {
        0 => Ok(0),
        _ => guest.call::<_, u32>("apply", (guest.symbol("to_import")?, depth - 1)),
    };
    let mut guest = instance(&Options::new().import("host", descend));
    assert_eq!(guest.call::<_, u32>("to_import", (10,)).unwrap(), 45);
    assert!(guest.call::<_, u32>("to_import", (1000,)).unwrap_err().to_string().contains("nest more than 64"));
}

#[test]
fn a_callback_that_fails_panics_or_resets_stops_the_guest() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    let failing = guest.callback(|_, (): ()| Err::<(), _>(Error::host("no"))).unwrap();
    let error = guest.call::<_, ()>("apply", (failing, 0)).unwrap_err();
    assert_eq!((error.kind(), error.source().unwrap().to_string()), (ErrorKind::Host, "no".to_owned()));
    assert_eq!(error.backtrace()[0].function.as_deref(), Some("apply"));
    assert_eq!(kind(guest.call::<_, ()>("free", ())), ErrorKind::Stopped);

    guest.reset().unwrap();
    let panicking = guest.callback::<(), ()>(|_, ()| panic!("on purpose")).unwrap();
    assert!(panic::catch_unwind(AssertUnwindSafe(|| guest.call::<_, ()>("apply", (panicking, 0)))).is_err());
    assert!(guest.is_stopped());

    guest.reset().unwrap();
    let resetting = guest.callback(|guest, (): ()| guest.reset()).unwrap();
    assert_eq!(kind(guest.call::<_, ()>("apply", (resetting, 0))), ErrorKind::Usage);
}

#[test]
fn every_use_of_memory_is_checked() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    let text = guest.copy_in(b"text\0").unwrap();
    assert_eq!(guest.call::<_, u32>("load", (text.pointer(),)).unwrap().to_le_bytes(), *b"text");
    assert_eq!(guest.c_string(text.pointer().plus(1)).unwrap(), b"ext");
    assert_eq!(kind(guest.allocate(5000)), ErrorKind::OutOfMemory);
    assert_eq!(kind(guest.read::<u8>(Pointer::NULL)), ErrorKind::BadPointer);
    assert_eq!(kind(guest.bytes(text.pointer(), usize::MAX)), ErrorKind::BadPointer);
    assert_eq!(kind(guest.bytes(text.pointer().plus(usize::MAX), 1)), ErrorKind::BadPointer);
    assert_eq!(kind(guest.write(guest.symbol("sum").unwrap(), 0u8)), ErrorKind::BadPointer);

    let page = guest.map(4096).unwrap();
    guest.bytes_mut(page, 4096).unwrap().fill(1);
    assert_eq!(kind(guest.c_string(page)), ErrorKind::BadPointer);
    assert_eq!(kind(guest.read::<u32>(page.plus(4093))), ErrorKind::BadPointer);

    guest.reset().unwrap();
    assert_eq!(kind(guest.buffer(&text)), ErrorKind::Usage);
    assert_eq!(guest.read::<u32>(text.pointer()).unwrap(), 0);
    assert_eq!(guest.read::<u32>(guest.symbol("starts").unwrap()).unwrap(), 1);
}

#[test]
fn no_register_holds_anything_of_the_hosts() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    let scratch = guest.symbol("scratch").unwrap();
    guest.write(scratch, scratch).unwrap();
    let base = guest.read::<usize>(scratch).unwrap() - scratch.address() as usize;
    let (dump, nothing) = (guest.symbol("dump").unwrap(), guest.callback(|_, (): ()| Ok(())).unwrap());
    for function in [dump, nothing] {
        guest.bytes_mut(scratch, 176).unwrap().fill(0xff);
        guest.call::<_, ()>("apply", (function, 0)).unwrap();
        if function == nothing {
            guest.call::<_, ()>("dump", ()).unwrap();
        }
        for offset in (0..640).step_by(size_of::<usize>()) {
            let word = guest.read::<usize>(scratch.plus(offset)).unwrap();
            let is_inside = word.wrapping_sub(base) as u64 >> if IS_ARM { 30 } else { 32 } == 0;
            assert!(word == 0 || is_inside, "{word:#x} at {offset}");
        }
    }
}

#[test]
fn floating_point_modes_stay_in_the_guest() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    let third = || black_box(1.0f64) / black_box(3.0);
    let before = third();
    guest.call::<_, ()>("upset_floats", ()).unwrap();
    assert_eq!(third(), before);
    let divide = guest.callback(move |_, (): ()| Ok(third() == before)).unwrap();
    assert!(guest.call::<_, bool>("apply", (divide, 0)).unwrap());
    #[cfg(target_arch = "x86_64")]
    assert_eq!(super::signals::x87_one_third(), before);
}

#[test]
fn code_is_added_and_patched_only_through_the_validator() {
    let (_turn, mut guest) = (turn(), instance(&options()));
    let (sum, constant) = (guest.symbol("sum").unwrap(), guest.symbol("constant").unwrap());
    let jump = |from: Pointer, to: Pointer| {
        let distance = to.address().wrapping_sub(from.address());
        match IS_ARM {
            true => (0xea00_0000 | (distance.wrapping_sub(8) >> 2 & 0xff_ffff)).to_le_bytes().to_vec(),
            false => [&[0xe9][..], &distance.wrapping_sub(5).to_le_bytes()].concat(),
        }
    };
    // Each leads to the one before, across several pages.
    let mut last = sum;
    for _ in 0..600 {
        last = guest.add_code(&jump(guest.next_code_address(), last)).unwrap();
    }
    assert_eq!(guest.call_pointer::<_, i32>(last, (1, 2)).unwrap(), 3);
    let astray = jump(guest.next_code_address(), sum.plus(if IS_ARM { 4 } else { 1 }));
    assert_eq!(kind(guest.add_code(&astray)), ErrorKind::Invalid);
    assert_eq!(kind(guest.patch_code(last, &jump(last, constant))), ErrorKind::Invalid);
    assert_eq!(kind(guest.patch_code(Pointer::at(0x10020), &[0; 4])), ErrorKind::BadPointer);

    let nine: &[u8] = if IS_ARM { &[9, 0, 0xa0, 0xe3] } else { &[0xb8, 9, 0, 0, 0] };
    assert_eq!(guest.call::<_, i32>("constant", ()).unwrap(), 7);
    guest.patch_code(constant, nine).unwrap();
    assert_eq!(guest.call::<_, i32>("constant", ()).unwrap(), 9);
    assert_eq!(kind(guest.call::<_, ()>("store", (last, 0))), ErrorKind::Fault);

    guest.reset().unwrap();
    assert_eq!(guest.call::<_, i32>("constant", ()).unwrap(), 7);
    assert_eq!(kind(guest.call::<_, ()>("apply", (last, 0))), ErrorKind::Fault);

    // It runs off its end, into the fill.
    guest.reset().unwrap();
    let unfinished = guest.add_code(nine).unwrap();
    assert_eq!(kind(guest.call_pointer::<_, ()>(unfinished, ())), ErrorKind::Fault);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn instances_are_apart_on_any_thread() {
    let scratch = instance(&options()).symbol("scratch").unwrap();
    let mut guests = Vec::from_iter((0..16).map(|_| instance(&options())));
    std::thread::scope(|scope| {
        for (first, some) in (0..).step_by(4).zip(guests.chunks_mut(4)) {
            scope.spawn(move || {
                for (value, guest) in (first..).zip(some) {
                    assert_eq!(kind(guest.call::<_, ()>("recurse", ())), ErrorKind::Fault);
                    guest.reset().unwrap();
                    guest.call::<_, ()>("store", (scratch, value)).unwrap();
                }
            });
        }
    });
    let values = guests.iter_mut().map(|guest| guest.call::<_, i32>("load", (scratch,)).unwrap());
    assert_eq!(Vec::from_iter(values), Vec::from_iter(0..16));

    // Each finds its own memory again after the other has run.
    let other = Mutex::new(guests.remove(3));
    let ask = guests[5].callback(move |_, (): ()| other.lock().unwrap().call::<_, i32>("load", (scratch,))).unwrap();
    assert_eq!(guests[5].call::<_, i32>("apply", (ask, 0)).unwrap(), 3);
    assert_eq!(guests[5].call::<_, i32>("load", (scratch,)).unwrap(), 6);
}

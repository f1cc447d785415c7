//! Makes correct calls within Rust and to and from C, and then the wrong call that its argument names.

use std::ffi::{c_int, c_long, c_void};
use std::hint::black_box;
use std::mem::transmute;

#[repr(C)]
#[allow(non_camel_case_types)]
struct pair(c_int, c_long);

type Callback = extern "C" fn(&mut i32, c_int) -> c_int;

unsafe extern "C" {
    safe fn visit(callback: Callback, state: &mut i32) -> c_int;
    safe fn summer() -> extern "C" fn(pair) -> c_long;
}

extern "C" fn add(state: &mut i32, step: c_int) -> c_int {
    *state + step
}

extern "C" fn scale(_: *mut c_void, factor: f64) -> f64 {
    factor
}

fn negate(number: i32) -> i32 {
    -number
}

fn main() {
    assert_eq!(visit(add, &mut 1), 3);
    assert_eq!(summer()(pair(4, 5)), 9);
    let closure: Box<dyn FnOnce(i32) -> i32 + Send> = black_box(Box::new(negate));
    assert_eq!(std::thread::spawn(|| closure(1)).join().unwrap(), -1);
    let step = black_box(2);
    let mut unchanging = |text: std::str::Chars<'_>, rows: &[[u8; 2]]| text.count() + rows.len() + step;
    let as_mutable: &mut dyn FnMut(std::str::Chars<'_>, &[[u8; 2]]) -> usize = black_box(&mut unchanging);
    assert_eq!(as_mutable("a".chars(), &[]), 3);
    // SAFETY: the string is not used again.
    unsafe { black_box(std::ptr::drop_in_place::<String> as unsafe fn(*mut _))(Box::leak(Box::default())) };
    let error: Box<dyn std::error::Error> = black_box("x".parse::<u8>().unwrap_err().into());
    assert!(!error.to_string().is_empty());

    // SAFETY: none; each call is stopped before it is made.
    match std::env::args().nth(1).as_deref() {
        Some("rust") => _ = black_box(unsafe { transmute::<fn(i32) -> i32, fn(&str) -> i32>(negate) })(""),
        Some("from-c") => _ = visit(unsafe { transmute::<*const (), Callback>(scale as _) }, &mut 0),
        Some("to-c") => _ = unsafe { transmute::<*const (), Callback>(summer() as _) }(&mut 0, 0),
        _ => {}
    }
}

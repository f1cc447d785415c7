; Rust's own backtraces, and its enums in gdb.
; RUN: cp $ROOT/tests/debug/rust.rs . && rustc -g -Awarnings --crate-type=lib --emit=llvm-bc rust.rs && palisade compile rust.bc && ar rc libpart.a rust.o && echo 'extern "C" { fn start(); } fn main() { unsafe { start() } }' | rustc - -L. -lstatic=part -o program && gdb -nx -batch -ex 'break rust.rs:12' -ex run -ex 'print line' -ex 'print frame' -ex 'print some' -ex 'print none' ./program 2>&1
; CHECK: rust::show
; CHECK-NEXT: rust.rs:11:20
; CHECK-NEXT: rust::inlined
; CHECK-NEXT: rust.rs:17:5
; CHECK-NEXT: start
; CHECK-NEXT: rust.rs:22:5
; CHECK: $1 = rust::Shape::Line(200)
; CHECK-NEXT: $2 = rust::Shape::Frame{width: -1, height: 2}
; CHECK-NEXT: core::option::Option<&u8>::Some(
; CHECK-NEXT: core::option::Option<&u8>::None

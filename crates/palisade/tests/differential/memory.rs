//! Cases that work on memory. They use the result buffer, so that every byte they touch is compared.

use crate::builder::{Builder, Value, number};
use crate::types::*;

const AREA_BYTES: u32 = 320;

/// An area full of varied bytes.
pub fn filled_area(b: &mut Builder) -> String {
    let area = b.reserve(AREA_BYTES);
    let seed = b.input(int(64));
    b.line(format_args!("call void @fill(ptr {area}, i64 {AREA_BYTES}, {seed})"));
    area
}

/// An address in the first half of an area, by any mixture of base, scaled index and displacement.
fn address_in(b: &mut Builder, area: &str) -> String {
    let (element, index, displacement) =
        (b.pick_word("i8 i16 i32 i64 {i8,i8,i8}"), b.pick(&PLAIN[1..5]), b.rng.u32(..8));
    let index = b.below(index, 8);
    let index = if b.one_in(3) { b.binary("add", &index, &number(index.ty, -3)) } else { index };
    let middle = b.untyped(format_args!("getelementptr i64, ptr {area}, i64 {}", 3 + displacement));
    b.untyped(format_args!("getelementptr {element}, ptr {middle}, {index}"))
}

/// A load, a store or an update of an area. Loads that are merged into their users must not pass a store.
pub fn access(b: &mut Builder, area: &str, ty: Type) {
    let (ty, address) = (ty.container(), address_in(b, area));
    let volatile = if b.one_in(8) { "volatile " } else { "" };
    if b.one_in(3) || ty == FP80 {
        let value = b.operand(ty);
        return b.line(format_args!("store {volatile}{value}, ptr {address}, align 1"));
    }
    let old = b.emit(ty, format_args!("load {volatile}{ty}, ptr {address}, align 1"));
    let old = b.without_nan(old);
    if ty.is_int() && b.rng.bool() {
        let (op, other) = (b.pick_word("add sub and or xor"), b.operand(ty));
        let new = if b.one_in(4) { b.binary(op, &other, &old) } else { b.binary(op, &old, &other) };
        b.line(format_args!("store {new}, ptr {address}, align 1"));
    }
    if !b.one_in(3) {
        b.available.push(old);
    }
}

/// A value of any type is stored in its own size, and comes back.
pub fn round_trip(b: &mut Builder, ty: Type) {
    let (value, slot) = (b.operand(ty), b.untyped(format_args!("alloca {ty}")));
    b.line(format_args!("store volatile {value}, ptr {slot}"));
    let loaded = b.emit(ty, format_args!("load volatile {ty}, ptr {slot}"));
    b.observe(&loaded);
    if ty.total_bits().is_multiple_of(8) {
        let area = filled_area(b);
        b.line(format_args!("store {value}, ptr {area}, align 1"));
    }
}

pub fn block(b: &mut Builder, name: &str, len: u32) {
    let (area, other) = (filled_area(b), filled_area(b));
    let (target, source) = (address_in(b, &area), address_in(b, if name == "memmove" { &area } else { &other }));
    let len = if b.one_in(8) { b.below(int(32), len + 1) } else { number(int(64), len.into()) };
    let source = if name.starts_with("memset") { b.operand(int(8)).to_string() } else { format!("ptr {source}") };
    b.line(format_args!("call void @llvm.{name}(ptr {target}, {source}, {len}, i1 false)"));
}

/// Compares two blocks that differ in at most one byte.
pub fn compare_blocks(b: &mut Builder, len: u32) {
    let (area, copy, index) = (filled_area(b), b.reserve(64), b.below(int(64), 64));
    b.line(format_args!("call void @llvm.memcpy(ptr {copy}, ptr {area}, i64 64, i1 false)"));
    let changed = b.untyped(format_args!("getelementptr i8, ptr {copy}, {index}"));
    b.line(format_args!("store i8 0, ptr {changed}"));
    let order = b.emit(int(32), format_args!("call i32 @bcmp(ptr {area}, ptr {copy}, i64 {len})"));
    let differs = b.compare("ne", &order, &number(int(32), 0));
    b.observe(&differs);
}

pub fn masked(b: &mut Builder, name: &str, ty: Type) {
    let (area, data, mask) = (filled_area(b), b.operand(ty), b.operand(ty.with_lane(int(1))));
    let mut pointer = format!("ptr align 1 {area}");
    if let "gather" | "scatter" = name {
        let index = ty.with_lane(b.pick(&PLAIN[1..5]));
        let indices = b.below(index, 16);
        let pointers = b.untyped(format_args!("getelementptr {}, ptr {area}, {indices}", ty.lane()));
        pointer = format!("<{} x ptr> align 1 {pointers}", ty.count());
    }
    if name.ends_with("store") || name == "scatter" {
        return b.line(format_args!("call void @llvm.masked.{name}({data}, {pointer}, {mask})"));
    }
    let loaded = b.emit(ty, format_args!("call {ty} @llvm.masked.{name}({pointer}, {mask}, {data})"));
    b.observe(&loaded);
}

pub const INT_ATOMICS: &str =
    "cmpxchg load store xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
pub const FLOAT_ATOMICS: &str = "load store xchg fadd fsub fmax fmin fmaximum fminimum";

pub fn atomic(b: &mut Builder, name: &str, ty: Type) {
    let (cell, initial, value) = (b.reserve(16), b.input(ty), b.operand(ty));
    let ordering = b.pick_word("monotonic seq_cst");
    b.line(format_args!("store {initial}, ptr {cell}"));
    let old = match name {
        "store" => return b.line(format_args!("store atomic {value}, ptr {cell} {ordering}, align 16")),
        "load" => b.emit(ty, format_args!("load atomic {ty}, ptr {cell} {ordering}, align 16")),
        "cmpxchg" => {
            let new = b.operand(ty);
            let pair = b.untyped(format_args!("cmpxchg ptr {cell}, {value}, {new} {ordering} monotonic"));
            let succeeded = b.emit(int(1), format_args!("extractvalue {{{ty}, i1}} {pair}, 1"));
            b.observe(&succeeded);
            b.emit(ty, format_args!("extractvalue {{{ty}, i1}} {pair}, 0"))
        }
        _ => b.emit(ty, format_args!("atomicrmw {name} ptr {cell}, {value} {ordering}")),
    };
    if !b.one_in(3) {
        b.observe(&old);
    }
    if ty.is_float() {
        let stored = b.emit(ty, format_args!("load {ty}, ptr {cell}"));
        let unsigned_zero = b.binary("fadd", &stored, &Value { ty, name: "zeroinitializer".into() });
        let settled = b.without_nan(unsigned_zero);
        b.line(format_args!("store {settled}, ptr {cell}"));
    }
}

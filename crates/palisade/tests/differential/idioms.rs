//! Sequences that the compiler recognises as a whole, and near misses of each.

use crate::builder::{Builder, Value, number};
use crate::memory::filled_area;
use crate::types::*;

/// Vector arithmetic on lanes wider than those of `ty`, which is then cut back.
pub fn widened(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (bits, cast) = (ty.bits(), b.pick_word("zext sext"));
    let wide = ty.with_lane(int((bits * b.pick(&[2, 2, 4])).min(64)));
    let mut term = || {
        let source = if b.one_in(4) { ty.with_lane(int(8)) } else { ty };
        let narrow = b.input(source);
        match b.rng.u32(..8) {
            0 => number(wide, b.rng.i64(-3..3) + b.pick(&[0, 1 << (bits - 1), 1 << bits, -1 << (bits - 1)])),
            1 => b.resize(&narrow, wide),
            _ => b.cast(cast, &narrow, wide),
        }
    };
    let (x, y, shift) = (term(), term(), b.pick_word("lshr ashr"));
    let result = match name {
        "average" => {
            let mut terms = [x, y, number(wide, b.pick(&[1, 1, 1, 2]))];
            b.rng.shuffle(&mut terms);
            let first = b.binary("add", &terms[0], &terms[1]);
            let sum = b.binary("add", &first, &terms[2]);
            b.binary(shift, &sum, &number(wide, 1))
        }
        "high" => {
            let (product, count) = (b.binary("mul", &x, &y), bits - u32::from(b.one_in(6)));
            b.binary(shift, &product, &number(wide, count.into()))
        }
        "product" => {
            let (value, op, by) = (b.input(wide), b.pick_word("and lshr"), b.rng.u32(..2));
            let half = i64::from(wide.bits() / 2);
            let masked = b.binary(
                op,
                &value,
                &number(wide, if op == "and" { (1 << half << by) - 1 } else { half - i64::from(by) }),
            );
            let y = b.pick(&[y, masked]);
            return b.binary("mul", &x, &y);
        }
        _ => {
            let (low, value) = (b.pick(&[0, -1 << (bits - 1)]), b.input(wide));
            let high = low + (1 << bits) - 1 - i64::from(b.one_in(6));
            let mut steps = [("smax", low), (b.pick_word("smin umin"), high)];
            b.rng.shuffle(&mut steps);
            steps
                .into_iter()
                .fold(value, |value, (name, bound)| b.intrinsic(wide, name, &[&value, &number(wide, bound)]))
        }
    };
    b.cast("trunc", &result, ty)
}

/// A number that is read from memory piece by piece, and one that is written so.
pub fn pieces(b: &mut Builder) {
    let (area, bytes) = (filled_area(b), b.pick(&[2, 4, 8]));
    let (ty, step) = (int((8 * bytes * b.pick(&[1, 2])).min(64)), b.pick(&[1, 1, 2]).min(bytes / 2));
    let (piece, is_reversed, is_constant) = (int(8 * step), b.rng.bool(), b.one_in(3));
    let mut offsets = Vec::from_iter((0..bytes).step_by(step as usize));
    b.rng.shuffle(&mut offsets);
    let place = |b: &mut Builder, offset: u32| {
        let shift = number(ty, i64::from(8 * if is_reversed { bytes - step - offset } else { offset }));
        let stray = u32::from(b.one_in(12));
        (b.untyped(format_args!("getelementptr i8, ptr {area}, i64 {}", 1 + offset + stray)), shift)
    };
    let mut number_read = number(ty, 0);
    for &offset in &offsets {
        let (address, shift) = place(b, offset);
        let loaded = b.emit(piece, format_args!("load {piece}, ptr {address}, align 1"));
        if b.one_in(12) {
            b.line(format_args!("store i8 7, ptr {address}"));
        }
        let extended = b.cast("zext", &loaded, ty);
        let raised = b.binary("shl", &extended, &shift);
        number_read = b.binary("or", &number_read, &raised);
    }
    b.observe(&number_read);
    let (source, mut seen) = (if is_constant { b.constant(ty) } else { b.input(ty) }, Vec::new());
    for &offset in &offsets {
        let ((address, shift), op) = (place(b, offset), b.pick_word("lshr lshr lshr ashr"));
        let lowered = b.binary(op, &source, &shift);
        let cut = b.cast("trunc", &lowered, piece);
        b.line(format_args!("store {cut}, ptr {address}, align 1"));
        seen.extend(b.one_in(12).then(|| b.emit(piece, format_args!("load {piece}, ptr {address}, align 1"))));
    }
    seen.iter().for_each(|value| b.observe(value));
}

/// Both halves of a product of two words.
pub fn whole_product(b: &mut Builder, bits: u32) -> Value {
    let [x, y] = [(); 2].map(|()| {
        let (word, cast) = (b.operand(int(bits)), b.pick_word("zext sext"));
        b.cast(cast, &word, int(2 * bits))
    });
    b.binary("mul", &x, &y)
}

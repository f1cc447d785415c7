//! Calls with random signatures. The callee is in another module, so either side can be LLVM's.

use std::fmt::Write;

use crate::builder::{Builder, Value, list};
use crate::memory;
use crate::types::*;

/// Vectors of the rarer floats are left out: no front end passes them.
fn passed_type(b: &mut Builder) -> Type {
    loop {
        let ty = match b.rng.u32(..7) {
            0 => Type::any_vector(&mut b.rng),
            1 | 2 => Type::any_scalar(&mut b.rng),
            3 => b.pick(&[int(128), REGISTERS[2], FLOAT.times(8), FP80, DOUBLE]),
            4 => int(b.pick(&[3, 7, 12, 24, 48])).times(b.pick(&[2, 3, 4, 8, 16])),
            _ => b.pick(&PLAIN),
        };
        if !ty.is_vector() || ty.is_int() || PLAIN.contains(&ty.lane()) || ty.lane() == HALF {
            return ty;
        }
    }
}

fn extension(b: &mut Builder, ty: Type) -> &'static str {
    if ty.is_int() && !ty.is_vector() && ty.bits() <= 32 { b.pick(&["", "signext ", "zeroext "]) } else { "" }
}

/// The callee's instructions that copy a value to `address`, in the caller's buffer.
fn record(b: &mut Builder, callee: &mut String, value: &Value) {
    let (stored, offset) = (value.ty.container(), b.reserve_offset(value.ty.container().total_bits() / 8));
    let op = if stored == value.ty { "bitcast" } else { b.pick_word("zext sext") };
    writeln!(callee, "  %wide{offset} = {op} {value} to {stored}").unwrap();
    writeln!(callee, "  %at{offset} = getelementptr i8, ptr %out, i64 {offset}").unwrap();
    writeln!(callee, "  store {stored} %wide{offset}, ptr %at{offset}, align 1").unwrap();
}

/// The callee records all its arguments, and returns some of them.
pub fn call(b: &mut Builder) {
    let (name, mut body) = (format!("@callee{}", b.cases.len()), String::new());
    let (mut params, mut args, mut plain) = (vec!["ptr %out".to_owned()], vec!["ptr %out".to_owned()], Vec::new());
    let area = memory::filled_area(b);
    for index in 0..b.pick(&[2, 5, 9, 14, 24]) {
        if b.one_in(12) {
            let (len, align) = (b.pick(&[1, 7, 16, 24, 100, 200]), b.pick(&[1, 8, 16]));
            let (ty, offset) = (format!("ptr byval([{len} x i8]) align {align}"), b.reserve_offset(len));
            writeln!(body, "  %at{offset} = getelementptr i8, ptr %out, i64 {offset}").unwrap();
            writeln!(body, "  call void @llvm.memcpy(ptr %at{offset}, ptr %p{index}, i64 {len}, i1 false)").unwrap();
            params.push(format!("{ty} %p{index}"));
            args.push(format!("{ty} {area}"));
            continue;
        }
        if b.one_in(12) {
            let members = [(); 2].map(|()| passed_type(b)).map(|ty| b.operand(ty));
            let ty = format!("{{{}, {}}}", members[0].ty, members[1].ty);
            let mut whole = "poison".to_owned();
            for (position, member) in members.iter().enumerate() {
                whole = b.untyped(format_args!("insertvalue {ty} {whole}, {member}, {position}"));
                let name = format!("%p{index}.{position}");
                writeln!(body, "  {name} = extractvalue {ty} %p{index}, {position}").unwrap();
                record(b, &mut body, &Value { ty: member.ty, name });
            }
            params.push(format!("{ty} %p{index}"));
            args.push(format!("{ty} {whole}"));
            continue;
        }
        let ty = passed_type(b);
        let (param, extension, arg) = (Value { ty, name: format!("%p{index}") }, extension(b, ty), b.operand(ty));
        params.push(format!("{ty} {extension}{}", param.name));
        args.push(format!("{ty} {extension}{}", arg.name));
        record(b, &mut body, &param);
        plain.push(param);
    }
    b.rng.shuffle(&mut plain);
    plain.truncate(b.pick(&[0, 1, 1, 1, 2, 2, 3, 4, 5]));
    let result = match &plain[..] {
        [] => "void".to_owned(),
        [only] => format!("{}{}", extension(b, only.ty), only.ty),
        members => format!("{{{}}}", list(members.iter().map(|member| member.ty))),
    };
    let returned = match &plain[..] {
        [] => "void".to_owned(),
        [only] => only.to_string(),
        members => (0..).zip(members).fold(format!("{result} poison"), |whole, (index, member)| {
            writeln!(body, "  %r{index} = insertvalue {whole}, {member}, {index}").unwrap();
            format!("{result} %r{index}")
        }),
    };
    let signature = format!("{result} {name}({})", list(params));
    writeln!(b.globals, "declare {signature}").unwrap();
    writeln!(b.callees, "define {signature} #0 {{\n{body}  ret {returned}\n}}").unwrap();

    let call = format!("call {result} {name}({})", list(args));
    if plain.is_empty() {
        return b.line(call);
    }
    let whole = b.untyped(call);
    for (index, member) in plain.iter().enumerate() {
        let value = match plain.len() {
            1 => Value { ty: member.ty, name: whole.clone() },
            _ => b.emit(member.ty, format_args!("extractvalue {result} {whole}, {index}")),
        };
        b.observe(&value);
    }
}

/// The callee takes some arguments by name, and the rest with `va_arg`.
pub fn variadic_call(b: &mut Builder) {
    let (name, named) = (format!("@callee{}", b.cases.len()), b.rng.usize(..10));
    let mut body = "  %list = alloca [3 x i64]\n  call void @llvm.va_start(ptr %list)\n".to_owned();
    let (mut params, mut args) = (Vec::new(), Vec::new());
    for index in 0..named + b.rng.usize(..20) {
        let ty = b.pick(&[int(32), int(64), DOUBLE, DOUBLE]);
        let param = Value { ty, name: format!("%p{index}") };
        args.push(b.operand(ty));
        if index < named {
            params.push(param.clone());
        } else {
            writeln!(body, "  {} = va_arg ptr %list, {ty}", param.name).unwrap();
        }
        record(b, &mut body, &param);
    }
    let types: String = params.iter().map(|param| format!("{}, ", param.ty)).collect();
    let params: String = params.iter().map(|param| format!("{param}, ")).collect();
    let args: String = args.iter().map(|arg| format!(", {arg}")).collect();
    writeln!(b.globals, "declare void {name}(ptr, {types}...)").unwrap();
    writeln!(b.callees, "define void {name}(ptr %out, {params}...) #0 {{\n{body}  ret void\n}}").unwrap();
    b.line(format_args!("call void (ptr, {types}...) {name}(ptr %out{args})"));
}

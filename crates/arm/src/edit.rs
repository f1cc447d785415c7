//! The code that machine passes insert, and the points at which they must not.

use std::ops::Range;

use palisade_codegen::edit::{Argument, Snippet};
use palisade_codegen::fragment::{Indirection, Symbol};
use palisade_codegen::mir::{self, FrameState, Operand, Role};
use palisade_codegen::{Reg, RegClass, RegSet};
use palisade_ir::{Error, Result};

use crate::abi::{PRESERVED, STACK_ALIGN};
use crate::op::{Base, Cond, Flow, Op};
use crate::regs::*;
use crate::rows::Opcode::*;
use crate::{Armv7, Inst, frame};

type Code<'a> = palisade_codegen::edit::Code<'a, Armv7>;

/// A range that takes more stores than this gets a loop.
const UNROLLED_STORES: i32 = 12;
const ROUND_BYTES: i32 = 64;

pub fn write(target: &Armv7, code: &mut Code<'_>, snippet: &Snippet<'_>) -> Result<()> {
    match *snippet {
        Snippet::NoOp => code.push(Nop.into(), &[]),
        Snippet::Trap => code.push(Trap.into(), &[]),
        Snippet::Call(callee, arguments) => call(target, code, callee, arguments),
        Snippet::Count(counter) => count(target, code, counter),
        Snippet::ZeroStack(ranges) => return keeping_ip(code, |code| zero_stack(code, ranges)),
        Snippet::ZeroRegisters(regs) => zero_registers(code, regs),
        Snippet::ZeroExtendedUnit(_) => unreachable!("this target has no such unit"),
        Snippet::Statement(number) => {
            let clobbers = code.function.tables.statements[number as usize].clobbers;
            preserving(code, clobbers, false, |code| {
                code.push(Op::new(Statement).with_imm(number.into()), &[]);
                code.clobber(clobbers);
            });
        }
    }
    Ok(())
}

fn no_register() -> Error {
    Error::unsupported("no register is free for the code that clears the stack")
}

/// On the way to a tail call `ip` holds its target, which a free register must then keep.
fn keeping_ip(code: &mut Code<'_>, body: impl FnOnce(&mut Code<'_>) -> Result<()>) -> Result<()> {
    if !code.site.live.contains(IP) {
        return body(code);
    }
    let keeper = code.free_reg(RegClass::Float).ok_or_else(no_register)?;
    code.site.free -= keeper;
    code.push(VmovIntsToD.into(), &[result(keeper), used(IP), used(IP)]);
    body(code)?;
    code.push(VmovLowToInt.into(), &[result(IP), used(keeper)]);
    Ok(())
}

fn zero_registers(code: &mut Code<'_>, regs: RegSet) {
    let (cores, doubles) = (regs & RegClass::Int.regs(), regs & RegClass::Float.regs());
    cores.for_each(|reg| code.push(Mov.into(), &[result(reg)]));
    let zero_doubles = |code: &mut Code<'_>, zero: Reg| {
        doubles.for_each(|reg| code.push(VmovIntsToD.into(), &[result(reg), used(zero), used(zero)]))
    };
    match cores.first() {
        Some(zero) => zero_doubles(code, zero),
        None if doubles.is_empty() => {}
        None => preserving(code, IP.into(), false, |code| {
            code.push(Mov.into(), &[result(IP)]);
            zero_doubles(code, IP);
        }),
    }
}

fn load_address(target: &Armv7, code: &mut Code<'_>, reg: Reg, symbol: Symbol) {
    let symbol = code.symbol(symbol);
    let op = match target.is_sandboxed {
        true => Op::new(Address).with_base(Base::Symbol(symbol)),
        false => Op::new(Ldr).with_base(Base::Word(symbol, Indirection::Address)),
    };
    code.push(op, &[result(reg)]);
}

fn call(target: &Armv7, code: &mut Code<'_>, callee: Symbol, arguments: &[Argument]) {
    let clobbers = (RegSet::ALL - PRESERVED) | LR;
    preserving(code, clobbers, true, |code| {
        let mut operands = Vec::new();
        for (&argument, reg) in arguments.iter().zip((0..).map(r)) {
            match argument {
                Argument::Number(number) => code.push(Op::constant(number as u32), &[result(reg)]),
                Argument::Address(symbol) => load_address(target, code, reg, symbol),
            }
            operands.push(used(reg).in_reg(reg));
        }
        let (call, callee) = (code.new_call(callee, clobbers), code.symbol(callee));
        code.push(Op::new(Bl).with_base(Base::Symbol(callee)).with_flow(Flow::Call(call)), &operands);
        code.clobber(clobbers);
    });
}

fn count(target: &Armv7, code: &mut Code<'_>, counter: Symbol) {
    let [low, high, address, status] = [0, 1, 2, 3].map(r);
    let implicit = |operand: Operand| Operand { role: operand.role | Role::IMPLICIT, ..operand };
    preserving(code, RegSet::of(&[low, high, address, status, IP]), false, |code| {
        load_address(target, code, address, counter);
        code.push(LoopStart.into(), &[]);
        code.push(Ldrexd.into(), &[result(low), implicit(result(high)), base(address)]);
        code.push(Op::new(Add).with_imm(1).setting_flags(), &[result(low), used(low)]);
        code.push(Adc.into(), &[result(high), used(high)]);
        code.push(Strexd.into(), &[result(status), used(low), implicit(used(high)), base(address)]);
        code.push(Cmp.into(), &[used(status)]);
        code.push(Op::new(LoopEnd).with_cond(Cond::NE), &[]);
    });
}

/// Keeps the live ones of `clobbers` on the stack around `body`.
fn preserving(code: &mut Code<'_>, clobbers: RegSet, is_call: bool, body: impl FnOnce(&mut Code<'_>)) {
    let (saved, has_frame) = (clobbers & code.site.live, code.site.frame == FrameState::Open);
    if saved.is_empty() && !is_call {
        return body(code);
    }
    let (depth, mut end) = (if has_frame { code.function.frame.depth_bytes } else { 0 }, 0);
    let place = |reg: Reg| {
        let (opcodes, bytes) = if reg.class() == RegClass::Int { ([Str, Ldr], 4) } else { ([VstrD, VldrD], 8) };
        end += bytes;
        (reg, opcodes.map(|opcode| Op::new(opcode).with_imm((end - bytes).into())))
    };
    let places: Vec<_> = saved.map(place).collect();
    let lowered = (depth + end).next_multiple_of(STACK_ALIGN.bytes() as u32) - depth;
    let follows_stack_pointer = !has_frame || !code.function.tables.traits.needs_frame_pointer;
    let adjust = |code: &mut Code<'_>, opcode, depth| {
        if lowered > 0 {
            code.push(Op::new(opcode).with_imm(lowered.into()), &[result(SP), used(SP)]);
            follows_stack_pointer.then(|| code.describe(frame::rule(SP, depth)));
        }
    };
    adjust(code, Sub, depth + lowered);
    places.iter().for_each(|&(reg, [store, _])| code.push(store, &[used(reg), base(SP)]));
    body(code);
    places.iter().for_each(|&(reg, [_, load])| code.push(load, &[result(reg), base(SP)]));
    adjust(code, Add, depth);
}

/// Zeros come from a float register, so that the argument registers can stay where they are.
fn zero_stack(code: &mut Code<'_>, ranges: &[Range<i32>]) -> Result<()> {
    if ranges.is_empty() {
        return Ok(());
    }
    let (anchor, distance) = frame::anchor(code.function, code.site.frame == FrameState::Open);
    let zeros = code.free_reg(RegClass::Float).ok_or_else(no_register)?;
    code.push(ConstantD.into(), &[result(zeros)]);
    let at = |opcode, offset: i32| Op::new(opcode).with_imm(distance + i64::from(offset));
    for range in ranges.iter().rev() {
        let (start, mut end) = ((range.start + 3) & !3, range.end & !3);
        for byte in range.clone().rev().take(3).chain(range.clone().take(3)).filter(|byte| !(start..end).contains(byte))
        {
            let zero = code.free_reg(RegClass::Int).ok_or_else(no_register)?;
            code.push(Mov.into(), &[result(zero)]);
            code.push(at(Strb, byte), &[used(zero), base(anchor)]);
        }
        if end - start > 8 * UNROLLED_STORES {
            let looped = (end - start) / ROUND_BYTES * ROUND_BYTES;
            end -= looped;
            zero_in_loop(code, zeros, anchor, distance + i64::from(end), looped)?;
        }
        while end > start {
            let (opcode, bytes) = if end - start >= 8 { (VstrD, 8) } else { (VstrS, 4) };
            end -= bytes;
            code.push(at(opcode, end), &[used(zeros), base(anchor)]);
        }
    }
    Ok(())
}

/// The counter is the distance from `anchor` to the end of what is left. The frame has a register saved for it.
fn zero_in_loop(code: &mut Code<'_>, zeros: Reg, anchor: Reg, start: i64, bytes: i32) -> Result<()> {
    let counter = code.free_reg(RegClass::Int).ok_or_else(no_register)?;
    code.push(Op::constant((start + i64::from(bytes)) as u32), &[result(counter)]);
    code.repeat_while(Cond::NE.0, |code| {
        code.push(Op::new(Sub).with_imm(ROUND_BYTES.into()), &[result(counter), used(counter)]);
        code.push(Add.into(), &[result(IP), used(anchor), used(counter)]);
        for offset in (0..ROUND_BYTES).step_by(8).rev() {
            code.push(Op::new(VstrD).with_imm(offset.into()), &[used(zeros), base(IP)]);
        }
        code.push(Op::constant(start as u32), &[result(IP)]);
        code.push(Cmp.into(), &[used(counter), used(IP)]);
    });
    code.push(Mov.into(), &[result(counter)]);
    Ok(())
}

/// Whether the flags hold something before each instruction and after the last, or an expansion's loop is open.
pub fn fragile_points(insts: &[Inst]) -> Vec<bool> {
    let mut points = vec![false; insts.len() + 1];
    let (mut wants_flags, mut wants_float_flags, mut is_in_loop) = (false, false, false);
    for (index, inst) in insts.iter().enumerate().rev() {
        match inst.op {
            mir::Op::Branch(_) => wants_flags = true,
            mir::Op::Target(op) => {
                wants_flags = op.reads_flags() || (wants_flags && !op.writes_flags());
                wants_float_flags = op.opcode == FloatFlags;
                is_in_loop = op.opcode == LoopEnd || (is_in_loop && op.opcode != LoopStart);
            }
            _ => {}
        }
        points[index] = wants_flags || wants_float_flags || is_in_loop;
    }
    points
}

/// The bytes of its slot that a plain store writes.
pub fn stored_range(op: &Op) -> Option<Range<i32>> {
    let bytes = match op.opcode {
        Str | VstrS => 4,
        VstrD => 8,
        _ => return None,
    };
    Some(op.imm as i32..op.imm as i32 + bytes).filter(|range| range.start % 4 == 0 && op.cond == Cond::AL)
}

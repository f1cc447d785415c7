//! The code that machine passes insert, and the points at which they must not.

use std::ops::Range;

use palisade_codegen::edit::{Argument, Snippet};
use palisade_codegen::fragment::Symbol;
use palisade_codegen::frame::kind_of;
use palisade_codegen::lir::Ty;
use palisade_codegen::mir::{self, FrameState, Operand, Role};
use palisade_codegen::{Kind, Reg, RegClass, RegSet};
use palisade_ir::{Error, Result};

use crate::abi::{INT_ARGUMENTS, PRESERVED, STACK_ALIGN};
use crate::features::Features;
use crate::op::{Base, Cond, Memory, Op, Size};
use crate::regs::{RAX, RSP};
use crate::rows::{Opcode, Traits};
use crate::select::load_immediate;
use crate::{Function, Inst, X86_64, frame};

type Code<'a> = palisade_codegen::edit::Code<'a, X86_64>;

/// A range that takes more stores than this gets a loop.
const UNROLLED_STORES: i32 = 16;
const STORES_PER_ROUND: i32 = 4;
const X87_REGISTERS: u8 = 8;

pub fn write(code: &mut Code<'_>, snippet: &Snippet<'_>, features: Features) -> Result<()> {
    match *snippet {
        Snippet::NoOp => code.push(Op::new(Opcode::Nop), &[]),
        Snippet::Trap => code.push(Op::new(Opcode::Ud2), &[]),
        Snippet::Call(callee, arguments) => call(code, callee, arguments),
        Snippet::Count(counter) => count(code, counter),
        Snippet::ZeroStack(ranges) => return zero_stack(code, ranges, features),
        Snippet::ZeroRegisters(regs) => regs.for_each(|reg| zero(code, reg)),
        Snippet::ZeroExtendedUnit(kept) => {
            for opcode in [Opcode::Fldz, Opcode::Fpop] {
                (kept..X87_REGISTERS).for_each(|_| code.push(Op::new(opcode), &[]));
            }
        }
        Snippet::Statement(number) => {
            let clobbers = code.function.tables.statements[number as usize].clobbers;
            preserving(code, clobbers, false, |code| {
                code.push(Op::new(Opcode::Statement).with_imm(number.into()), &[]);
                code.clobber(clobbers);
            });
        }
    }
    Ok(())
}

fn result(reg: Reg) -> Operand {
    Operand::physical(reg, Role::RESULT)
}

fn used(reg: Reg) -> Operand {
    Operand::physical(reg, Role::empty())
}

fn base(reg: Reg) -> Operand {
    Operand::physical(reg, Role::BASE)
}

fn at(offset: i32) -> Memory {
    Memory::at(Base::Reg).plus(offset)
}

fn zero(code: &mut Code<'_>, reg: Reg) {
    match reg.class() {
        RegClass::Int => code.push(Op::new(Opcode::Xor), &[result(reg), used(reg), used(reg)]),
        RegClass::Float => code.push(Op::new(Opcode::Xorps), &[result(reg)]),
    }
}

fn load_address(code: &mut Code<'_>, reg: Reg, symbol: Symbol) {
    let entry = Memory::at(Base::Got(code.symbol(symbol)));
    code.push(Op::sized(Opcode::Mov, Size::Qword).with_memory(entry), &[result(reg)]);
}

fn call(code: &mut Code<'_>, callee: Symbol, arguments: &[Argument]) {
    let clobbers = RegSet::ALL - PRESERVED;
    preserving(code, clobbers, true, |code| {
        let mut operands = Vec::new();
        for (&argument, reg) in arguments.iter().zip(INT_ARGUMENTS) {
            match argument {
                Argument::Number(number) => code.push(load_immediate(number as u64), &[result(reg)]),
                Argument::Address(symbol) => load_address(code, reg, symbol),
            }
            operands.push(used(reg).in_reg(reg));
        }
        let (call, callee) = (code.new_call(callee, clobbers), Memory::at(Base::Symbol(code.symbol(callee))));
        code.push(Op::new(Opcode::Call).with_imm(call.0.into()).with_memory(callee), &operands);
        code.clobber(clobbers);
    });
}

fn count(code: &mut Code<'_>, counter: Symbol) {
    let address = code.free_reg(RegClass::Int).unwrap_or(RAX);
    preserving(code, address.into(), false, |code| {
        load_address(code, address, counter);
        code.push(Op::sized(Opcode::LockInc, Size::Qword).with_memory(at(0)), &[base(address)]);
    });
}

/// Keeps the live ones of `clobbers` on the stack around `body`, below anything that is in the red zone.
fn preserving(code: &mut Code<'_>, clobbers: RegSet, is_call: bool, body: impl FnOnce(&mut Code<'_>)) {
    let (saved, has_frame) = (clobbers & code.site.live, code.site.frame == FrameState::Open);
    if saved.is_empty() && !is_call {
        return body(code);
    }
    let frame = &code.function.frame;
    let [depth, in_use] =
        if has_frame { [frame.stack_pointer_depth_bytes, frame.depth_bytes] } else { [frame::RETURN_ADDRESS_DEPTH; 2] };
    let float_bytes = if code.function.tables.traits.has_wide_values { 32 } else { 16 };
    let mut end = 0;
    let places = saved.map(|reg| {
        let (ty, bytes) = if reg.class() == RegClass::Int { (Ty::I64, 8) } else { (Ty::F64, float_bytes) };
        end += i32::from(bytes);
        (reg, ty, bytes, at(end - i32::from(bytes)))
    });
    let places: Vec<_> = places.collect();
    let lowered = (in_use + end as u32).next_multiple_of(STACK_ALIGN.bytes() as u32) - depth;
    let follows_stack_pointer = !has_frame || !code.function.tables.traits.needs_frame_pointer;
    let adjust = |code: &mut Code<'_>, opcode, depth| {
        if lowered > 0 {
            code.push(Op::sized(opcode, Size::Qword).with_imm(lowered.into()), &[result(RSP), used(RSP)]);
            follows_stack_pointer.then(|| code.describe(frame::rule(RSP, depth)));
        }
    };
    adjust(code, Opcode::SubImm, depth + lowered);
    for &(reg, ty, bytes, place) in &places {
        code.push(Op::store(ty, bytes).with_memory(place), &[used(reg), base(RSP)]);
    }
    body(code);
    for &(reg, ty, bytes, place) in &places {
        code.push(Op::load(ty, bytes).with_memory(place), &[result(reg), base(RSP)]);
    }
    adjust(code, Opcode::AddImm, depth);
}

fn zero_stack(code: &mut Code<'_>, ranges: &[Range<i32>], features: Features) -> Result<()> {
    let (anchor, distance) = frame::anchor(code.function, code.site.frame == FrameState::Open);
    let zeros = code.free_reg(RegClass::Float).filter(|_| ranges.iter().any(|range| range.len() >= 16));
    zeros.into_iter().for_each(|reg| zero(code, reg));
    let widest = if zeros.is_none() {
        8
    } else if features.contains(Features::AVX) {
        32
    } else {
        16
    };
    let store = |code: &mut Code<'_>, offset: i32, bytes: i32, index: Option<Reg>| {
        let source = zeros.filter(|_| bytes >= 16);
        let op = match source {
            Some(_) => Op::store(Ty::F64, bytes as u8),
            None => Op::sized(Opcode::MovImmTo, Size::of_bytes(bytes as u8)),
        };
        let index = index.map(|reg| Operand::physical(reg, Role::INDEX));
        let operands: Vec<_> = source.map(used).into_iter().chain([base(anchor)]).chain(index).collect();
        code.push(op.with_memory(at(distance + offset)), &operands);
    };
    for &Range { start, mut end } in ranges.iter().rev() {
        let (width, step) = (widest.min(1 << (end - start).ilog2()), STORES_PER_ROUND * widest);

        if end - start > UNROLLED_STORES * widest {
            let counter = code.free_reg(RegClass::Int);
            let counter =
                counter.ok_or_else(|| Error::unsupported("no register is free for a loop that zeroes the stack"))?;
            let looped = (end - start) / step * step;
            end -= looped;
            code.push(load_immediate(looped as u64), &[result(counter)]);
            code.repeat_while(Cond::NE.0, |code| {
                (1..=STORES_PER_ROUND).for_each(|count| store(code, end - count * widest, widest, Some(counter)));
                code.push(Op::new(Opcode::SubImm).with_imm(step.into()), &[result(counter), used(counter)]);
            });
        }
        // The last store may overlap the one before.
        while end > start {
            end = (end - width).max(start);
            store(code, end, width, None);
        }
    }
    Ok(())
}

/// Whether the flags or the x87 stack hold something before each instruction, and after the last.
pub fn fragile_points(function: &Function, insts: &[Inst]) -> Vec<bool> {
    use Opcode::*;
    let mut points = vec![false; insts.len() + 1];
    let (mut wants_flags, mut on_stack) = (false, 0u8);
    for (index, inst) in insts.iter().enumerate().rev() {
        match inst.op {
            mir::Op::Branch(_) => wants_flags = true,
            mir::Op::Target(Op { opcode, .. }) => {
                let traits = opcode.row().traits;
                wants_flags =
                    traits.contains(Traits::READS_FLAGS) || (wants_flags && !traits.contains(Traits::WRITES_FLAGS));
                on_stack = match opcode {
                    _ if kind_of::<X86_64>(inst) == Kind::Call => 0,
                    Ret => function.tables.traits.extended_results,
                    Fld32 | Fld64 | Fld80 | Fild32 | Fild64 | Fldz => on_stack.saturating_sub(1),
                    Fstp32 | Fstp64 | Fstp80 | Fistp64 | Fpop | Faddp | Fmulp | Fsubp | Fdivp | Fucomip => {
                        on_stack.saturating_add(1)
                    }
                    _ => on_stack,
                };
            }
            _ => {}
        }
        points[index] = wants_flags || on_stack > 0;
    }
    points
}

/// The bytes of its slot that a plain store writes.
pub fn stored_range(op: &Op, operands: &[Operand]) -> Option<Range<i32>> {
    let bytes = match op.opcode {
        _ if operands.iter().any(|operand| operand.role.intersects(Role::INDEX | Role::FOLDED)) => return None,
        Opcode::MovTo | Opcode::MovImmTo => op.size as i32,
        Opcode::MovssTo => 4,
        Opcode::MovsdTo => 8,
        Opcode::MovupsTo => (op.size as i32).max(16),
        _ => return None,
    };
    let start = op.memory?.displacement;
    Some(start..start.checked_add(bytes)?)
}

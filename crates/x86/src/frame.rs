//! The prologue and the epilogue, and where slots are while the frame stands.
//!
//! Below the incoming arguments come the return address, the frame pointer if there is one, the other saved
//! registers, and the slots. Depths count down from the arguments, as the unwinder's offsets do.

use palisade_codegen::fragment::UnwindStep;
use palisade_codegen::lir::SlotId;
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::record::FrameRules;
use palisade_codegen::{PAGE_BYTES, Reg};

use crate::abi::STACK_ALIGN;
use crate::op::{Base, Memory, Op, Size};
use crate::regs::{R11, RBP, RSP, dwarf_number};
use crate::rows::Opcode;
use crate::{Function, Inst};

/// A function that makes no calls may use this much below the stack pointer (psABI, "The Stack Frame").
const RED_ZONE_BYTES: u32 = 128;
pub const RETURN_ADDRESS_DEPTH: u32 = 8;
const FRAME_POINTER_DEPTH: u32 = 16;

pub fn rule(reg: Reg, depth: u32) -> UnwindStep {
    UnwindStep::Cfa { register: dwarf_number(reg), offset: depth as i32 }
}

pub fn rules(function: &Function) -> FrameRules {
    let body = match function.tables.traits.needs_frame_pointer {
        true => rule(RBP, FRAME_POINTER_DEPTH),
        false => rule(RSP, function.frame.stack_pointer_depth_bytes),
    };
    let saved = pushes(function).map(|(reg, offset)| (dwarf_number(reg), offset)).collect();
    FrameRules { entry: rule(RSP, RETURN_ADDRESS_DEPTH), body, saved }
}

/// The saved registers in the order of their pushes, each with its offset from the incoming arguments.
pub fn pushes(function: &Function) -> impl Iterator<Item = (Reg, i32)> + use<> {
    let frame_pointer = function.tables.traits.needs_frame_pointer.then_some(RBP);
    frame_pointer.into_iter().chain(function.frame.saved - frame_pointer - RSP).zip((2..).map(|words| -8 * words))
}

/// A base register, and the slot's offset from it.
pub fn slot_address(function: &Function, slot: SlotId) -> (Reg, i32) {
    let frame = &function.frame;
    let depth = if matches!(slot, SlotId::INCOMING | SlotId::OUTGOING) {
        0
    } else {
        frame.depth_bytes as i32 - frame.offsets[slot] as i32
    };
    let (base, distance) = anchor(function, true);
    if slot == SlotId::OUTGOING { (RSP, 0) } else { (base, distance - depth) }
}

/// The same place in the frame from the frame pointer, if there is one and that is shorter.
pub fn shortest_address(function: &Function, (base, offset): (Reg, i32)) -> (Reg, i32) {
    let traits = function.tables.traits;
    if !traits.needs_frame_pointer || traits.moves_stack_pointer {
        return (base, offset);
    }
    let other = offset.wrapping_sub((function.frame.stack_pointer_depth_bytes - FRAME_POINTER_DEPTH) as i32);
    // An address from `rsp` takes a byte more.
    if i8::try_from(other).is_ok() || i8::try_from(offset).is_err() { (RBP, other) } else { (base, offset) }
}

/// A register, and how far above it the incoming arguments are.
pub fn anchor(function: &Function, has_frame: bool) -> (Reg, i32) {
    match function.tables.traits.moves_stack_pointer {
        _ if !has_frame => (RSP, RETURN_ADDRESS_DEPTH as i32),
        true => (RBP, FRAME_POINTER_DEPTH as i32),
        false => (RSP, function.frame.stack_pointer_depth_bytes as i32),
    }
}

pub fn code(function: &mut Function) -> [Vec<Inst>; 2] {
    let traits = function.tables.traits;
    let pushed = RETURN_ADDRESS_DEPTH + 8 * pushes(function).count() as u32;
    let frame = &mut function.frame;
    let is_leaf = !frame.has_calls && !traits.moves_stack_pointer;
    let align = if is_leaf { frame.slot_align.max(8) } else { STACK_ALIGN.bytes() };
    frame.depth_bytes = (u64::from(pushed) + frame.slot_bytes).next_multiple_of(align) as u32;
    frame.saved_depth_bytes = pushed;
    let fits_red_zone = is_leaf && !traits.no_red_zone && frame.depth_bytes - pushed <= RED_ZONE_BYTES;
    frame.stack_pointer_depth_bytes = if fits_red_zone { pushed } else { frame.depth_bytes };
    [Writer::prologue, Writer::epilogue].map(|write| {
        let mut writer = Writer { function, insts: Vec::new(), pushed };
        write(&mut writer);
        writer.insts
    })
}

struct Writer<'a> {
    function: &'a mut Function,
    insts: Vec<Inst>,
    /// The depth after the last push.
    pushed: u32,
}

impl Writer<'_> {
    fn prologue(writer: &mut Writer<'_>) {
        let (traits, depth) = (writer.function.tables.traits, writer.function.frame.stack_pointer_depth_bytes);
        for (reg, offset) in pushes(writer.function) {
            writer.push(Op::new(Opcode::Push), &[Operand::physical(reg, Role::empty())]);
            let sets_frame_pointer = traits.needs_frame_pointer && reg == RBP;
            if sets_frame_pointer || !traits.needs_frame_pointer {
                writer.describe(rule(RSP, offset.unsigned_abs()));
            }
            writer.describe(UnwindStep::Saved { register: dwarf_number(reg), offset });
            if sets_frame_pointer {
                writer.push(
                    Op::sized(Opcode::Mov, Size::Qword),
                    &[Operand::physical(RBP, Role::RESULT), Operand::physical(RSP, Role::empty())],
                );
                writer.describe(rule(RBP, FRAME_POINTER_DEPTH));
            }
        }
        let mut reached = writer.pushed;
        if traits.probes_stack && depth - reached >= PAGE_BYTES {
            let probed = (depth - reached) / PAGE_BYTES * PAGE_BYTES;
            reached += probed;
            writer.address(R11, RSP, -(probed as i32));
            writer.follow(R11, reached);
            writer.push(Op::new(Opcode::ProbeLoop), &[]);
            writer.follow(RSP, reached);
        }
        if depth > reached {
            writer.adjust_stack_pointer(Opcode::SubImm, depth - reached);
            writer.follow(RSP, depth);
        }
    }

    fn epilogue(writer: &mut Writer<'_>) {
        let (traits, depth) = (writer.function.tables.traits, writer.function.frame.stack_pointer_depth_bytes);
        if traits.moves_stack_pointer {
            writer.address(RSP, RBP, FRAME_POINTER_DEPTH as i32 - writer.pushed as i32);
        } else if depth > writer.pushed {
            writer.adjust_stack_pointer(Opcode::AddImm, depth - writer.pushed);
            writer.follow(RSP, writer.pushed);
        }
        for (reg, offset) in pushes(writer.function).collect::<Vec<_>>().into_iter().rev() {
            writer.push(Op::new(Opcode::Pop), &[Operand::physical(reg, Role::RESULT)]);
            if reg == RBP || !traits.needs_frame_pointer {
                writer.describe(rule(RSP, offset.unsigned_abs() - 8));
            }
        }
    }

    fn push(&mut self, op: Op, operands: &[Operand]) {
        self.insts.push(self.function.inst(mir::Op::Target(op), operands));
    }

    fn describe(&mut self, step: UnwindStep) {
        self.insts.push(self.function.inst(mir::Op::Unwind(step), &[]));
    }

    /// Says that `reg` is now at `depth`, unless the unwinder goes by the frame pointer.
    fn follow(&mut self, reg: Reg, depth: u32) {
        if !self.function.tables.traits.needs_frame_pointer {
            self.describe(rule(reg, depth));
        }
    }

    fn address(&mut self, result: Reg, base: Reg, offset: i32) {
        let op = Op::sized(Opcode::Lea, Size::Qword).with_memory(Memory::at(Base::Reg).plus(offset));
        self.push(op, &[Operand::physical(result, Role::RESULT), Operand::physical(base, Role::BASE)]);
    }

    fn adjust_stack_pointer(&mut self, opcode: Opcode, bytes: u32) {
        let operands = [Operand::physical(RSP, Role::RESULT | Role::TIED), Operand::physical(RSP, Role::empty())];
        self.push(Op::sized(opcode, Size::Qword).with_imm(bytes.into()), &operands);
    }
}

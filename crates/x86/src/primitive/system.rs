//! Segments, the floating-point environment, and trampolines.

use palisade_codegen::assembly::{Assembler, Chunk, Statement};
use palisade_codegen::isa::Environment;
use palisade_codegen::lir::{self, Ty, Val};
use palisade_codegen::{Reg, RegSet};

use super::Expander;
use crate::X86_64;
use crate::encode::{Address, encode};
use crate::op::{Op, Size};
use crate::regs::{RAX, RDI};
use crate::rows::Opcode;

/// The address spaces of `gs`, `fs` and `ss`, in order. The last starts at 0.
const FIRST_SEGMENT: u32 = 256;
const SEGMENT_PREFIXES: [u8; 3] = [0x65, 0x64, 0x36];
/// `rdgsbase rax` and `rdfsbase rax`
const READ_BASE: [[u8; 5]; 2] = [[0xf3, 0x48, 0x0f, 0xae, 0xc8], [0xf3, 0x48, 0x0f, 0xae, 0xc0]];

/// `fnstenv [rdi]` and `fldenv [rdi]`
const SAVE_X87: [u8; 2] = [0xd9, 0x37];
const LOAD_X87: [u8; 2] = [0xd9, 0x27];
/// As in `fenv_t`, MXCSR follows the x87 unit's state.
const MXCSR_OFFSET: i64 = 28;
const ENVIRONMENT_BITS: u32 = 256;
/// The words of a new process's environment: exceptions are masked, and the x87 stack is empty.
const DEFAULT_ENVIRONMENT: [i64; 8] = [0x37f, 0, 0xffff, 0, 0, 0, 0, 0x1f80];

impl Expander<'_> {
    fn run(&mut self, code: Vec<u8>, inputs: &[(Reg, Val)], clobbers: RegSet) -> Val {
        let (op, chunks) = (X86_64 { features: self.features }.statement_op(false), vec![Chunk::Bytes(code)]);
        self.b.statement(op, inputs, Statement { chunks, clobbers, passed: 0 });
        Val::NONE
    }

    pub(super) fn segment_base(&mut self, segment: u32) -> Val {
        let Some(code) = READ_BASE.get((segment - FIRST_SEGMENT) as usize) else { return self.b.zero(Ty::I64) };
        self.run(code.into(), &[], RAX.into());
        self.b.receive(RAX, Ty::I64)
    }

    /// `[address]` for a load of a `ty`, and `[address, value]` for a store.
    pub(super) fn segment_access(&mut self, segment: u32, bytes: u8, ty: Ty, args: &[Val]) -> Val {
        let op = if ty == Ty::Void { Op::sized(Opcode::MovTo, Size::of_bytes(bytes)) } else { Op::load(ty, bytes) };
        let mut code = vec![SEGMENT_PREFIXES[(segment - FIRST_SEGMENT) as usize]];
        let address = Address { base: Some(RDI.number()), ..Address::default() };
        encode(&mut code, &op, &[RAX.number()], Some(&address), false);
        if let &[address, value] = args {
            return self.run(code, &[(RDI, address), (RAX, value)], RegSet::EMPTY);
        }
        self.run(code, &[(RDI, args[0])], RAX.into());
        self.b.receive(RAX, ty)
    }

    /// Both units number the modes nearest, down, up, zero. A constant serves as a table of 2-bit entries.
    pub(super) fn set_rounding_mode(&mut self, mode: Val) -> Val {
        let (table, position) = (self.b.int(Ty::I32, 0b01_10_00_11), self.b.binary_imm(lir::Op::Shl, mode, 1));
        let entry = self.b.binary(lir::Op::LShr, table, position);
        let (number, scratch) = (self.b.binary_imm(lir::Op::And, entry, 3), self.b.scratch_slot());
        for (save, load, bytes, shift) in
            [(Opcode::Fnstcw, Opcode::Fldcw, 2, 10), (Opcode::Stmxcsr, Opcode::Ldmxcsr, 4, 13)]
        {
            self.effect(save, Ty::Void, [scratch], 0);
            let (old, field) = (self.b.load(Ty::I32, bytes, scratch), self.b.binary_imm(lir::Op::Shl, number, shift));
            let others = self.b.binary_imm(lir::Op::And, old, !(3 << shift));
            let new = self.b.binary(lir::Op::Or, others, field);
            self.b.store(bytes, scratch, new);
            self.effect(load, Ty::Void, [scratch], 0);
        }
        Val::NONE
    }

    pub(super) fn environment(&mut self, action: Environment, args: &[Val]) -> Option<Val> {
        let (code, opcode, state) = match action {
            // Saving masks the exceptions, so the state is loaded again.
            Environment::Save(ENVIRONMENT_BITS) => ([SAVE_X87, LOAD_X87].concat(), Opcode::Stmxcsr, args[0]),
            Environment::Load(ENVIRONMENT_BITS) => (LOAD_X87.into(), Opcode::Ldmxcsr, args[0]),
            Environment::Reset => {
                let state = self.b.new_slot(ENVIRONMENT_BITS / 8, crate::abi::STACK_ALIGN);
                for (offset, word) in (0..).step_by(4).zip(DEFAULT_ENVIRONMENT) {
                    let word = self.b.int(Ty::I32, word);
                    self.store_at(state, offset, 4, word);
                }
                (LOAD_X87.into(), Opcode::Ldmxcsr, state)
            }
            _ => return None,
        };
        self.run(code, &[(RDI, state)], RegSet::EMPTY);
        let control = self.b.offset(state, MXCSR_OFFSET);
        Some(self.effect(opcode, Ty::Void, [control], 0))
    }

    /// Writes `mov r11, function; mov r10, chain; jmp r11`, in the 23 bytes that front ends leave for it.
    pub(super) fn trampoline(&mut self, [place, function, chain]: [Val; 3]) -> Val {
        for (offset, bytes, opcode) in [(0, 2, 0xbb49), (10, 2, 0xba49), (20, 2, 0xff49), (22, 1, 0xe3)] {
            let opcode = self.b.int(Ty::I32, opcode);
            self.store_at(place, offset, bytes, opcode);
        }
        self.store_at(place, 2, 8, function);
        self.store_at(place, 12, 8, chain);
        Val::NONE
    }

    fn store_at(&mut self, base: Val, offset: i64, bytes: u32, value: Val) {
        let address = self.b.offset(base, offset);
        self.b.store(bytes, address, value);
    }
}

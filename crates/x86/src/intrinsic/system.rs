//! The intrinsics that reach the processor's state, or whose instructions imply their registers.
//!
//! Each becomes a statement, just as if it had been written in inline assembly.

use palisade_codegen::assembly::{Assembler, Chunk, Statement};
use palisade_codegen::lir::{self, Ty, Val};
use palisade_codegen::{Reg, RegClass, RegSet};

use super::Call;
use crate::encode::{Address, encode};
use crate::features::Features;
use crate::op::{Cond, Op, Size};
use crate::regs::{RAX, RCX, RDI, RDX, xmm};
use crate::rows::Opcode;

#[derive(Clone, Copy)]
pub enum System {
    /// It has no result, and at most an address.
    Effect(Opcode),
    /// It reads 64 bits into `edx:eax`. Any argument, and any second result, is in `ecx`.
    ReadPair(Opcode),
    /// `[address]`, and perhaps a mask for `edx:eax`.
    State(Opcode, Size),
    Random(Opcode),
    /// It gives the instruction's index or mask, or else one of its flags.
    CompareStrings(Opcode, Option<Cond>),
    MaskedBytes,
    ZeroUpper,
    ZeroAll,
}

/// `vzeroupper`, with the bit that makes an instruction 256 bits wide.
const VZEROALL: [u8; 3] = [0xc5, 0xfc, 0x77];

impl Call<'_> {
    pub(super) fn system(&mut self, system: System) -> Vec<Val> {
        match system {
            System::Effect(opcode) => _ = self.effect(opcode, Ty::Void, &self.args.concat()),
            System::ReadPair(opcode) => return self.read_pair(opcode),
            System::State(opcode, size) => {
                let (mut code, area) = (Vec::new(), Address { base: Some(RDI.number()), ..Address::default() });
                encode(&mut code, &Op::sized(opcode, size), &[], Some(&area), false);
                self.run(code, &[RDI, RDX, RAX], restored_by(opcode));
            }
            System::Random(opcode) => {
                self.run(self.code(Op::sized(opcode, Size::of(self.result[0])), &[RAX]), &[], RAX.into());
                return vec![self.b.receive(RAX, self.result[0]), self.target.read_flag(self.b, Cond::B.0)];
            }
            System::CompareStrings(opcode, flag) => {
                let inputs: &[Reg] = if self.args.len() == 2 { &[xmm(1), xmm(2)] } else { &[xmm(1), RAX, xmm(2), RDX] };
                let output = if self.result[0].is_int() { RCX } else { xmm(0) };
                self.run(self.code(Op::new(opcode).with_imm(self.imm), &[xmm(1), xmm(2)]), inputs, output.into());
                return vec![match flag {
                    Some(cond) => self.target.read_flag(self.b, cond.0),
                    None => self.b.receive(output, self.result[0]),
                }];
            }
            System::MaskedBytes => {
                let code = self.code(Op::new(Opcode::Maskmovdqu), &[xmm(0), xmm(1)]);
                self.run(code, &[xmm(0), xmm(1), RDI], RegSet::EMPTY);
            }
            System::ZeroUpper => self.run(self.code(Op::new(Opcode::Vzeroupper), &[]), &[], RegClass::Float.regs()),
            System::ZeroAll => self.run(VZEROALL.into(), &[], RegClass::Float.regs()),
        }
        Vec::new()
    }

    fn read_pair(&mut self, opcode: Opcode) -> Vec<Val> {
        self.run(self.code(Op::new(opcode), &[]), &[RCX], RegSet::of(&[RAX, RCX, RDX]));
        let [low, high] = [RAX, RDX].map(|reg| self.b.receive(reg, Ty::I64));
        let second = self.result.get(1).map(|&ty| self.b.receive(RCX, ty));
        let raised = self.b.binary_imm(lir::Op::Shl, high, 32);
        [self.b.binary(lir::Op::Or, raised, low)].into_iter().chain(second).collect()
    }

    fn code(&self, op: Op, regs: &[Reg]) -> Vec<u8> {
        let (mut code, numbers) = (Vec::new(), Vec::from_iter(regs.iter().map(|reg| reg.number())));
        encode(&mut code, &op, &numbers, None, self.target.features.contains(Features::AVX));
        code
    }

    /// The arguments take as many of `regs` as they need.
    fn run(&mut self, code: Vec<u8>, regs: &[Reg], clobbers: RegSet) {
        let inputs: Vec<_> = regs.iter().copied().zip(self.args.concat()).collect();
        let statement = Statement { chunks: vec![Chunk::Bytes(code)], clobbers, passed: 0 };
        self.b.statement(self.target.statement_op(false), &inputs, statement);
    }
}

fn restored_by(opcode: Opcode) -> RegSet {
    if matches!(opcode, Opcode::Fxrstor | Opcode::Xrstor) { RegClass::Float.regs() } else { RegSet::EMPTY }
}

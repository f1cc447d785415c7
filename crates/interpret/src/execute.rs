//! Executes any instruction in full, whatever its types and whatever its operands hold.

mod address;
mod assembly;
mod intrinsic;
mod lanes;
mod memory;
mod scalar;

use palisade_ir::{CastOp, InstId, Op, Type};
use smallvec::SmallVec;

pub use address::{Stride, strides};
pub use scalar::{Scalar, tracked, untracked};

use crate::code::{Code, Step};
use crate::machine::Machine;
use crate::origin::Site;
use crate::shape::{lane_bits, lane_count, repack, size_of_type};
use crate::stop::{Result, Stop, defined, undefined_behaviour, unsupported};
use crate::word::{Word, Words};

/// The value of an operand.
#[derive(Clone, Copy)]
pub struct Input<'w> {
    pub ty: Type,
    pub words: &'w [Word],
}

impl Machine<'_> {
    /// Does the work of the instruction that `step` belongs to, which neither jumps nor calls.
    pub fn execute(&mut self, code: &Code, step: Step, inst: Option<InstId>) -> Result<()> {
        let mut registers = std::mem::take(&mut self.frame().registers);
        let depth = self.frames.len() - 1;
        let outcome = match (step, inst) {
            (Step::Promise { index, .. }, _) => self.enforce(&code.promises[index as usize], &mut registers),
            (_, Some(inst)) => self.result_of(code, step, inst, &registers).map(|words| {
                let result = &mut registers[code.signatures[inst].result.range()];
                result.iter_mut().zip(&words).for_each(|(register, word)| *register = *word);
            }),
            (_, None) => unreachable!("only promises come before the first instruction"),
        };
        self.frames[depth].registers = registers;
        outcome
    }

    fn result_of(&mut self, code: &Code, step: Step, inst: InstId, registers: &[Word]) -> Result<Words> {
        let (signature, site) = (&code.signatures[inst], Site { global: code.function, inst: Some(inst) });
        let inputs =
            code.inputs(signature).iter().map(|operand| Input { ty: operand.ty, words: &registers[operand.range()] });
        let (inputs, ty) = (&SmallVec::<[Input; 4]>::from_iter(inputs)[..], signature.result.ty);
        if let Some(meaning) = signature.meaning {
            return self.evaluate(meaning, ty, inputs, site);
        }
        if let Step::Intrinsic(intrinsic) = step {
            return self.intrinsic(intrinsic, ty, inputs, site);
        }
        let address = |index: usize| defined(inputs[index].words, "the address").map(Word::pointer);
        match code.body.insts[inst].op {
            Op::Load(access) => self.load(address(0)?, ty, access.align.bytes()),
            Op::Store(access) => self.store_traced(address(1)?, inputs[0], access.align.bytes(), site),
            Op::AtomicRmw(op, access) => self.modify(op, address(0)?, inputs[1], access.align.bytes(), site),
            Op::CmpXchg { access, .. } => self.exchange(address(0)?, inputs[1], inputs[2], access.align.bytes(), site),
            Op::VaArg => self.next_argument(address(0)?, ty),
            Op::Alloca { allocated, align, .. } => {
                let count = defined(inputs[0].words, "the size of an `alloca`")?.bits;
                let size = size_of_type(self.module, allocated).saturating_mul(count);
                Ok(Words::from_elem(self.allocate_on_stack(size, align.bytes())?.into(), 1))
            }
            // The unwinder has set the result.
            Op::LandingPad { .. } => Ok(Words::new()),
            Op::Resume => {
                let exception = defined(inputs[0].words.get(..1).unwrap_or_default(), "the exception")?;
                Err(Box::new(Stop::Unwind(exception.pointer())))
            }
            Op::Unreachable => Err(undefined_behaviour("`unreachable` is reached")),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                self.machine_code(code.body.as_call(inst).expect("a call"), ty, inputs, site)
            }
            op => self.compute(op, ty, inputs, site),
        }
    }

    /// An operation that has no effect, and whose meaning involves pointers or whole vectors.
    pub fn compute(&mut self, op: Op, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let module = self.module;
        match op {
            Op::GetElementPtr { source, flags } => Ok(self.element_addresses(source, flags, ty, inputs, site)),
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr, _) => {
                self.cast_pointers(op, ty, inputs[0], site)
            }
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, _)
                if module.types.is_pointer(module.types.scalar(ty)) =>
            {
                Ok(inputs[0].words.into())
            }
            Op::Cast(CastOp::BitCast, _) => {
                let bits = lane_bits(module, ty);
                let words = repack(inputs[0].words, lane_bits(module, inputs[0].ty), bits, lane_count(module, ty));
                Ok(self.settled(words, bits))
            }
            Op::ExtractElement => Ok(self.extract_lane(inputs[0], inputs[1], site)),
            Op::InsertElement => Ok(self.insert_lane(inputs[0], inputs[1], inputs[2], site)),
            _ => Err(unsupported(format_args!("this use of `{}`", op.keyword()))),
        }
    }
}

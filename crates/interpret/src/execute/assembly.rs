//! Calls that stand for machine code: inline assembly without instructions, and the intrinsics of x86.

use palisade_ir::{AttrKind, Call, CastOp, ConstantKind, Flags, InlineAsm, Op, Type};
use palisade_semantics::{Kind, x86};

use super::Input;
use crate::machine::Machine;
use crate::origin::{Cause, Site};
use crate::stop::{Result, defined, unsupported};
use crate::word::Words;

/// These mean nothing to a program that has one thread.
const IDLE_STATEMENTS: [&str; 6] = ["", "nop", "pause", "mfence", "lfence", "sfence"];
const IDLE_INTRINSICS: [&str; 4] =
    ["llvm.x86.sse2.pause", "llvm.x86.sse2.mfence", "llvm.x86.sse2.lfence", "llvm.x86.sse.sfence"];

impl Machine<'_> {
    pub(super) fn machine_code(&mut self, call: Call, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let module = self.module;
        let callee = match &module.constants[call.callee.as_constant().expect("the callee is known")].kind {
            ConstantKind::InlineAsm(assembly) => return self.assembly(assembly, call, ty, inputs, site),
            kind => {
                if let ConstantKind::Global(callee) = *kind {
                    callee
                } else {
                    unreachable!("it is an intrinsic")
                }
            }
        };
        let name = module.global_name(callee);
        if IDLE_INTRINSICS.iter().any(|idle| idle.as_bytes() == name) {
            return Ok(Words::new());
        }
        let result =
            x86::Intrinsic::from_name(name).and_then(|intrinsic| self.x86_intrinsic(intrinsic, ty, inputs, site));
        result.ok_or_else(|| unsupported(format_args!("the intrinsic {}", module.display_global(callee))))
    }

    /// Each output is the input that is tied to it, or else undef.
    fn assembly(&mut self, assembly: &InlineAsm, call: Call, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let module = self.module;
        let (template, constraints) = (module.names.lossy(assembly.template), module.names.lossy(assembly.constraints));
        let is_idle =
            |line: &str| IDLE_STATEMENTS.contains(&line) || line.starts_with('#') || line.starts_with(".p2align");
        if let Some(statement) = template.split(['\n', ';']).map(str::trim).find(|line| !is_idle(line)) {
            return Err(unsupported(format_args!("the inline assembly `{}`", statement.escape_debug())));
        }
        let (mut result, mut arguments) = (self.undefined_value(ty, site, Cause::UndefConstant)?, 0..inputs.len());
        let (mut outputs, mut fields) = (Vec::new(), 0..);
        for constraint in constraints.split(',').filter(|constraint| !constraint.starts_with(['~', '!'])) {
            if constraint.starts_with("=*") {
                outputs.extend(arguments.next().map(Output::Memory));
            } else if constraint.starts_with('=') {
                outputs.extend(fields.next().map(Output::Field));
            } else if let Some(input) = arguments.next().map(|argument| inputs[argument]) {
                match constraint.parse().ok().and_then(|tied: usize| outputs.get(tied)) {
                    Some(&Output::Memory(argument)) => {
                        let attributes = &module.attributes[module.attributes[call.site.attributes].param(argument)];
                        let own = attributes.ty(AttrKind::ElementType).unwrap_or(input.ty);
                        let words = self.tied(input, own, site)?;
                        self.store(defined(inputs[argument].words, "the address")?.pointer(), own, 1, &words)?;
                    }
                    Some(&Output::Field(field)) => {
                        let (own, start) =
                            self.shapes.member(ty, module.types.is_aggregate(ty).then_some(field).into_iter())?;
                        let words = self.tied(input, own, site)?;
                        result[start as usize..][..words.len()].copy_from_slice(&words);
                    }
                    None => {}
                }
            }
        }
        Ok(result)
    }

    /// What an output of type `ty` finds in the register of an input.
    fn tied(&mut self, input: Input, ty: Type, site: Site) -> Result<Words> {
        match (input.ty, ty.int_bits()) {
            _ if input.ty == ty => Ok(input.words.into()),
            (Type::PTR, Some(..=64)) => self.cast_pointers(Op::Cast(CastOp::PtrToInt, Flags::empty()), ty, input, site),
            (wide, Some(bits)) if wide.int_bits() > Some(bits) => {
                self.lanewise(Kind::Trunc(bits).into(), ty, &[input], site)
            }
            _ => Err(unsupported("inline assembly that ties operands of these types")),
        }
    }
}

enum Output {
    /// Of the result.
    Field(u32),
    /// Behind this argument.
    Memory(usize),
}

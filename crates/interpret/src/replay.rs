//! Calls one function with given values, cut off from the world.

use std::io;

use palisade_ir::{GlobalId, Module};
use palisade_semantics::{Model, Tracked, Wide, WideArena};

use crate::code::Operand;
use crate::execute::{self, tracked, untracked};
use crate::library::{Arguments, Host};
use crate::machine::{Machine, Patience};
use crate::origin::{Cause, Site};
use crate::program::Ending;
use crate::stop::{Result, unsupported};
use crate::word::Words;

#[cfg(test)]
mod agreement;

const MEMORY_LIMIT_BYTES: u64 = 64 << 20;

/// An integer, the bits of a floating-point number, or the address of a pointer. Each part is in limbs, lowest first.
pub type Scalar = Tracked<Vec<u64>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Called {
    /// The scalars of the result. Bits that are poison or undef are 0.
    Returned(Vec<Scalar>),
    Undefined(String),
    /// The function needs what the interpreter lacks, calls one that is only declared, or takes too long.
    Undecided(String),
}

/// `arguments` has the scalars of all parameters in order, lane by lane and field by field.
///
/// Global variables have their initial values. `freeze` picks zeros. `step_limit` counts jumps and calls.
pub fn call(module: &Module, function: GlobalId, arguments: &[Scalar], model: Model, step_limit: u64) -> Called {
    Machine::isolated(module, function, model).replay(function, arguments, step_limit)
}

impl<'m> Machine<'m> {
    fn isolated(module: &'m Module, function: GlobalId, model: Model) -> Self {
        let host = Host {
            input: Box::new(io::empty()),
            output: Box::new(io::sink()),
            errors: Box::new(io::sink()),
            environment: Vec::new(),
        };
        let mut machine = Self::new(module, function, model, MEMORY_LIMIT_BYTES, host);
        machine.has_library = false;
        machine
    }

    fn replay(&mut self, function: GlobalId, arguments: &[Scalar], step_limit: u64) -> Called {
        self.patience = Patience::Steps(step_limit);
        let result = self.load_globals().and_then(|()| self.call_with(function, arguments));
        match result.map_err(|stop| self.ending(*stop)) {
            Ok(scalars) => Called::Returned(scalars),
            Err(Ending::Undefined(report)) => Called::Undefined(report.message),
            Err(Ending::Exited(_)) => Called::Undecided("the function exits".into()),
            Err(
                Ending::Signalled(_, report)
                | Ending::Unsupported(report)
                | Ending::OutOfStack(report)
                | Ending::OutOfTime(report),
            ) => Called::Undecided(report.message),
        }
    }

    fn call_with(&mut self, function: GlobalId, arguments: &[Scalar]) -> Result<Vec<Scalar>> {
        let (module, arena) = (self.module, WideArena::default());
        let global = &module.globals[function];
        let ty = module.types.as_function(global.value_type).filter(|_| !global.is_declaration());
        let ty = ty.ok_or_else(|| unsupported("a call of a function without a body"))?;
        let (mut operands, mut words, mut scalars) = (Vec::new(), Words::new(), arguments.iter());
        for &parameter in &ty.params {
            let shape = self.shapes.of(parameter)?;
            operands.push(Operand { ty: parameter, len: shape.words, ..Operand::NONE });
            for (scalar, bits) in shape.scalars() {
                let given = scalars.next().ok_or_else(|| unsupported("a call with too few arguments"))?;
                let [value, poison, undef] =
                    [&given.bits, &given.poison, &given.undef].map(|limbs| arena.number(bits, limbs));
                let cause = |is_poison| if is_poison { Cause::PoisonConstant } else { Cause::UndefConstant };
                let origin = |is_poison| self.memory.origins.start(Site::of(function), cause(is_poison));
                let limbs = untracked(Tracked { bits: value, poison, undef }, Wide::limbs, origin);
                if module.types.is_pointer(scalar) && limbs[0].bits != 0 {
                    return Err(unsupported("an argument that points to memory of the caller"));
                }
                words.extend(self.settled(limbs, bits));
            }
        }
        let result = self.run_function(function, Arguments { operands: &operands, words: &words })?;
        let (shape, mut rest) = (self.shapes.of(ty.result)?, &result[..]);
        let scalars = shape.scalars().filter_map(|(_, bits)| {
            let scalar = execute::Scalar { bits, words: rest.split_off(..bits.div_ceil(64) as usize)? };
            let value = tracked(self.model, scalar, |bits, limbs| arena.number(bits, limbs));
            Some(Tracked { bits: value.bits.limbs(), poison: value.poison.limbs(), undef: value.undef.limbs() })
        });
        Ok(scalars.collect())
    }
}

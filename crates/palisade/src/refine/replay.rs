//! Runs a counterexample in the interpreter, which shares only the meaning of operations with the checker.

use palisade_interpret::{Called, Scalar, call};
use palisade_refine::{Function, Replay};
use palisade_semantics::Model;

const STEP_LIMIT: u64 = 1 << 20;

/// Whether the interpreter sees the two differ. `None` if it cannot tell.
pub fn confirms(source: &Function<'_>, target: &Function<'_>, replay: &Replay, model: Model) -> Option<bool> {
    let run = |function: &Function<'_>| call(function.module, function.id, &replay.arguments, model, STEP_LIMIT);
    let differ = match (run(source), run(target)) {
        (Called::Undecided(_), _) | (_, Called::Undecided(_)) => return None,
        (Called::Undefined(_), _) => false,
        (_, Called::Undefined(_)) => true,
        (Called::Returned(own), Called::Returned(other)) => {
            !own.iter().zip(&other).all(|(own, other)| refines(other, own))
        }
    };
    (differ || replay.is_whole).then_some(differ)
}

fn refines(target: &Scalar, source: &Scalar) -> bool {
    (0..source.bits.len()).all(|limb| {
        let differs = (target.bits[limb] ^ source.bits[limb]) | target.undef[limb];
        (target.poison[limb] | (differs & !source.undef[limb])) & !source.poison[limb] == 0
    })
}

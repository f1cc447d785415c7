//! Random numbers. The generators are those of GNU systems, so that a program prints what it does there.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use crate::machine::Machine;
use crate::stop::Result;
use crate::word::Pointer;

#[derive(Default)]
pub struct Generators {
    /// The last 31 terms of the additive sequence behind `rand`.
    terms: VecDeque<u32>,
    /// The state of `drand48`.
    congruential: u64,
}

shims! { SHIMS, "":
    "srand" | "srandom" ":i" |m, a| m.library.random.seed(a.int(0));
    "rand" "i:" |m, _| m.library.random.next_random();
    "random" "l:" |m, _| m.library.random.next_random();
    "rand_r" "i:p" |m, a| next_reentrant(m, a.pointer(0))?;

    "srand48" ":l" |m, a| m.library.random.congruential = u64::from(a.int(0) as u32) << 16 | 0x330e;
    "drand48" "d:" |m, _| fraction(step(&mut m.library.random.congruential));
    "lrand48" "l:" |m, _| step(&mut m.library.random.congruential) >> 17;
    "mrand48" "l:" |m, _| signed(step(&mut m.library.random.congruential));
    "erand48" "d:p" |m, a| fraction(step_at(m, a.pointer(0))?);
    "nrand48" "l:p" |m, a| step_at(m, a.pointer(0))? >> 17;
    "jrand48" "l:p" |m, a| signed(step_at(m, a.pointer(0))?);

    "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE" ":pp" |_, _| ();
    "_ZNSt13random_device7_M_finiEv" ":p" |_, _| ();
    "_ZNSt13random_device9_M_getvalEv" "i:p" |_, _| RandomState::new().hash_one(()) as i32;
    "_ZNKSt13random_device13_M_getentropyEv" "d:p" |_, _| 0.0f64;
}

impl Generators {
    fn seed(&mut self, seed: i32) {
        let next = |term: &i64| Some((term * 16807).rem_euclid(i32::MAX.into()));
        let terms = std::iter::successors(Some(if seed == 0 { 1 } else { seed.into() }), next);
        self.terms = terms.take(31).map(|term| term as u32).collect();
        self.terms.rotate_left(3);
        (0..310).for_each(|_| _ = self.next_random());
    }

    fn next_random(&mut self) -> u64 {
        if self.terms.is_empty() {
            self.seed(1);
        }
        let term = self.terms[0].wrapping_add(self.terms[28]);
        self.terms.pop_front();
        self.terms.push_back(term);
        (term >> 1).into()
    }
}

fn next_reentrant(machine: &mut Machine, seed: Pointer) -> Result<u64> {
    let (mut state, mut result) = (machine.memory.integer(seed, 4)? as u32, 0);
    for bits in [11, 10, 10] {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result = (result << bits) | ((state >> 16) % (1 << bits));
    }
    machine.memory.set_integer(seed, 4, state.into()).map(|()| result.into())
}

/// The recurrence that POSIX gives for `drand48`.
fn step(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) % (1 << 48);
    *state
}

fn step_at(machine: &mut Machine, state: Pointer) -> Result<u64> {
    let next = step(&mut machine.memory.integer(state, 6)?);
    machine.memory.set_integer(state, 6, next).map(|()| next)
}

fn fraction(state: u64) -> f64 {
    state as f64 / (1u64 << 48) as f64
}

fn signed(state: u64) -> i64 {
    ((state >> 16) as i32).into()
}

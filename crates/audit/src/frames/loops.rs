//! Runs a counted loop in one step. Such loops zero large frames and probe their pages.
//!
//! The loop is one block that only adds, copies and stores, so a round is an affine map of the registers. If two rounds
//! in a row move every register alike, all later rounds do.

use std::ops::Range;

use super::effect::{Code, Effect, Transfer};
use super::state::{Access, State, Value};

const MOST_INSTS: usize = 16;
/// Neither end of the count may be so large that 32-bit arithmetic would wrap.
const LARGEST_COUNT: u64 = 1 << 31;

struct Round {
    after: State,
    /// Between the two sides of the closing comparison. The loop ends at 0.
    distance: i64,
    /// From the lowest to the highest byte that it stored.
    stored: Option<Range<i64>>,
    /// Whether it set all of those bytes to zero.
    is_wipe: bool,
}

/// If a counted loop starts at this instruction: the index after it, and the state there.
pub fn run(code: &Code, start: usize, state: &State) -> Option<(usize, State)> {
    let insts = &code.insts[start..];
    let length =
        1 + insts.iter().take(MOST_INSTS).position(|it| it.transfer != Transfer::Next || it.skips_to.is_some())?;
    if insts[length - 1].transfer != (Transfer::Branch { target: insts[0].address, if_not_equal: true }) {
        return None;
    }
    let effects: Vec<Effect> = insts[..length].iter().flat_map(|inst| code.effects(inst)).copied().collect();
    let mut rounds: Vec<Round> = Vec::new();
    for _ in 0..3 {
        let round = round(&effects, rounds.last().map_or(state, |last| &last.after))?;
        if round.distance == 0 {
            return Some((start + length, round.after));
        }
        rounds.push(round);
    }
    let last = round(&effects, &before_last_round(&rounds)?)?;
    (last.distance == 0).then_some((start + length, last.after))
}

fn round(effects: &[Effect], before: &State) -> Option<Round> {
    let (&Effect::Compare(lhs, rhs), body) = effects.split_last()? else { return None };
    let (mut after, mut stores, mut is_wipe) = (before.clone(), Vec::new(), true);
    for &effect in body {
        match (effect, after.apply(effect)) {
            (_, Some(Access::Store { offset, bytes, is_zero })) => {
                stores.push(offset..offset + bytes);
                is_wipe &= is_zero;
            }
            (Effect::Use(_) | Effect::Lose(_) | Effect::Load(..) | Effect::Store(..), _) => return None,
            _ => {}
        }
    }
    stores.sort_by_key(|store| store.start);
    is_wipe &= stores.windows(2).all(|pair| pair[0].end == pair[1].start);
    let stored = stores.into_iter().reduce(|all, store| all.start..all.end.max(store.end));
    let distance = difference(after.read(lhs), after.read(rhs)).filter(|it| it.unsigned_abs() < LARGEST_COUNT)?;
    Some(Round { after, distance, stored, is_wipe })
}

fn difference(lhs: Value, rhs: Value) -> Option<i64> {
    match (lhs, rhs) {
        (Value::Number(lhs), Value::Number(rhs)) | (Value::Stack(lhs), Value::Stack(rhs)) => Some(lhs - rhs),
        _ => None,
    }
}

fn before_last_round(rounds: &[Round]) -> Option<State> {
    let [first, second, third] = rounds else { return None };
    let step = second.distance - third.distance;
    let skipped = third.distance.checked_div(step).filter(|&left| left > 0 && left * step == third.distance)? - 1;
    let mut state = third.after.clone();
    for (reg, value) in state.values.iter_mut().enumerate() {
        let [earliest, earlier] = [first, second].map(|round| round.after.values[reg]);
        if (earliest, earlier) != (*value, *value) {
            let moved = difference(*value, earlier).filter(|&it| Some(it) == difference(earlier, earliest))?;
            *value = value.plus(moved.checked_mul(skipped)?);
        }
    }
    if let (Some(earlier), Some(later)) = (&second.stored, &third.stored) {
        let stride = later.start - earlier.start;
        // Otherwise the stores move at different speeds.
        (stride == later.end - earlier.end).then_some(())?;
        let far = stride.checked_mul(skipped).filter(|far| far.unsigned_abs() < LARGEST_COUNT)?;
        let all = later.start + far.min(0)..later.end + far.max(0);
        match rounds.iter().all(|round| round.is_wipe) && stride.abs() <= later.end - later.start {
            true => state.write(all, true),
            false => state.dirty.insert(all),
        }
    }
    Some(state)
}

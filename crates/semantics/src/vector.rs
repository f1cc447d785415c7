//! Operations that move lanes about.

use crate::{Bits, Lane, Model};

/// Whether the index is, or in the bitwise model can be, out of range or poison.
fn is_bad_index<B: Bits>(model: Model, index: Lane<B>, lanes: usize) -> B {
    let beyond = |index: B| {
        let index = index.zext(index.width().max(64));
        !index.ult(index.like(lanes as u128))
    };
    match model {
        Model::Llvm => index.is_poison() | beyond(index.bits),
        Model::Bitwise => beyond(index.most()),
    }
}

/// Whether the index is `position` in some completion.
fn may_select<B: Bits>(model: Model, index: Lane<B>, position: usize) -> B {
    let index = index.map(|bits| bits.zext(bits.width().max(64)));
    let position = index.bits.like(position as u128);
    if model == Model::Llvm { index.bits.equals(position) } else { index.may_be(position) }
}

/// `extractelement`.
pub fn extract<B: Bits>(model: Model, lanes: &[Lane<B>], index: Lane<B>) -> Lane<B> {
    let mut found = lanes[0];
    let mut seen = may_select(model, index, 0);
    for (position, &lane) in lanes.iter().enumerate().skip(1) {
        let selected = may_select(model, index, position);
        let lane = if model == Model::Llvm { lane } else { Lane::pick(seen, found.shared_with(lane), lane) };
        found = Lane::pick(selected, lane, found);
        seen = seen | selected;
    }
    found.poison_if(is_bad_index(model, index, lanes.len()))
}

/// `insertelement`.
pub fn insert<B: Bits>(model: Model, lanes: &mut [Lane<B>], new: Lane<B>, index: Lane<B>) {
    let bad = is_bad_index(model, index, lanes.len());
    for (position, lane) in lanes.iter_mut().enumerate() {
        let new = if model == Model::Llvm { new } else { Lane::pick(index.is_poison(), new.shared_with(*lane), new) };
        *lane = Lane::pick(may_select(model, index, position), new, *lane).poison_if(bad);
    }
}

/// `bitcast` on a little-endian target: the same bits in lanes of `width` bits. For a big-endian one, reverse the
/// order of the lanes before and after.
pub fn regroup<B: Bits>(model: Model, lanes: &[Lane<B>], width: u32) -> Vec<Lane<B>> {
    let mut result = Vec::new();
    let mut partial: Option<Lane<B>> = None;
    for lane in lanes {
        let mut low = 0;
        while low < lane.bits.width() {
            let taken = (width - partial.map_or(0, |lane| lane.bits.width())).min(lane.bits.width() - low);
            let piece = lane.map(|bits| bits.extract(low, taken));
            let joined = partial.take().map_or(piece, |below| piece.concat(below));
            if joined.bits.width() == width {
                result.push(joined.settled(model));
            } else {
                partial = Some(joined);
            }
            low += taken;
        }
    }
    result
}

//! Joins narrow loads and stores of neighbouring bytes into one, in either byte order.
//!
//! Portable code reads and writes numbers a byte at a time, and front ends leave much of that to the back end.

use palisade_ir::Intrinsic;
use smallvec::SmallVec;

use super::Unit;
use crate::Isa;
use crate::isa::Primitive;
use crate::lir::*;

const MOST_BYTES: usize = 8;
/// How many narrow accesses are kept in view.
const WINDOW: usize = 32;

/// An address as a value, or a slot, and an offset from that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Value(Val),
    Slot(SlotId),
}

fn split_address(b: &Builder, address: Val) -> (Base, i64) {
    match (b.nodes[address], b.with_constant(address, Op::Add)) {
        (Node { op: Op::Slot(slot), imm, .. }, _) => (Base::Slot(slot), imm),
        (_, Some((base, offset))) => (Base::Value(base), offset),
        _ => (Base::Value(address), 0),
    }
}

pub fn run(isa: &dyn Isa, unit: &mut Unit) {
    let Unit { b, flow, pending, .. } = unit;
    if b.tables.traits.is_for_debugging {
        return;
    }
    let word_bytes = b.word.bytes() as u8;
    let is_narrow = |op| matches!(op, Op::Load(access, bytes) | Op::Store(access, bytes) if bytes < word_bytes && access.is_plain());
    let mut joiner = Joiner { b, isa, loads: Vec::new(), stores: Vec::new(), replaced: Vec::new() };
    for &block in flow.order() {
        if joiner.b.blocks[block].nodes.iter().filter(|&&value| is_narrow(joiner.b.op(value))).nth(1).is_none() {
            continue;
        }
        std::mem::swap(pending, &mut joiner.b.blocks[block].nodes);
        joiner.b.switch_to(block);
        for value in pending.drain(..) {
            joiner.visit(value, is_narrow(joiner.b.op(value)));
            joiner.b.blocks[block].nodes.push(value);
        }
        joiner.join_stores();
        joiner.loads.clear();
    }
    for (value, by) in joiner.replaced {
        b.nodes[value] = Node::new(Op::Copy, b.ty(value), [by]);
    }
}

struct Joiner<'a> {
    b: &'a mut Builder,
    isa: &'a dyn Isa,
    /// The narrow loads since memory last changed.
    loads: Vec<Val>,
    /// The latest narrow stores. They have one base, do not overlap, and nothing has touched memory between them.
    stores: Vec<Store>,
    /// These change only at the end, so that a tree which has been joined can still be part of a larger one.
    replaced: Vec<(Val, Val)>,
}

#[derive(Clone, Copy)]
struct Store {
    node: Val,
    base: Base,
    offset: i64,
    bytes: i64,
}

/// For each byte of a number, a load and a byte of that. `None` stands for zero.
type Origins = [Option<(Val, u8)>; MOST_BYTES];

impl Joiner<'_> {
    fn visit(&mut self, value: Val, is_narrow: bool) {
        let Node { op, ty, args: [address, stored, _], .. } = self.b.nodes[value];
        if op.has_effect() {
            self.loads.clear();
        }
        match op {
            Op::Store(_, bytes) if is_narrow && self.b.ty(stored).is_int() => {
                let (base, offset) = split_address(self.b, address);
                let clashes = |other: &Store| {
                    other.base != base
                        || (1 - i64::from(bytes)..other.bytes).contains(&offset.wrapping_sub(other.offset))
                };
                if self.stores.len() == WINDOW || self.stores.iter().any(clashes) {
                    self.join_stores();
                }
                self.stores.push(Store { node: value, base, offset, bytes: bytes.into() });
            }
            Op::Or if self.loads.len() > 1 && ty.is_int() => {
                let joined = self.join_loads(value);
                self.replaced.extend(joined.map(|joined| (value, joined)));
            }
            _ if op.is_pure() => {}
            _ => {
                self.join_stores();
                self.loads.drain(..self.loads.len().saturating_sub(WINDOW));
                self.loads.extend((is_narrow && ty.is_int()).then_some(value));
            }
        }
    }

    fn join_loads(&mut self, value: Val) -> Option<Val> {
        let origins = self.origins(value, &mut (5 * MOST_BYTES as u32))?;
        let len = origins.iter().take_while(|origin| origin.is_some()).count();
        if !matches!(len, 2 | 4 | 8) || origins[len..].iter().any(Option::is_some) {
            return None;
        }
        let place = |&(load, byte): &(Val, u8)| {
            let (base, offset) = split_address(self.b, self.b.nodes[load].args[0]);
            (base, offset.wrapping_add(byte.into()))
        };
        let places: SmallVec<[_; MOST_BYTES]> = origins.iter().flatten().map(place).collect();
        let steps_by = |step| places.windows(2).all(|pair| pair[1] == (pair[0].0, pair[0].1.wrapping_add(step)));
        let is_reversed = [false, true].into_iter().find(|&reversed| steps_by(if reversed { -1 } else { 1 }))?;
        let (load, byte) = origins[if is_reversed { len - 1 } else { 0 }]?;
        self.b.location = self.b.locations[load];
        let address = self.b.nodes[load].args[0];
        let address = self.b.offset(address, byte.into());
        let loaded = self.b.load(Ty::holding(8 * len as u32), len as u32, address);
        let ordered = if is_reversed { self.reversed(loaded, len as i64)? } else { loaded };
        let ty = self.b.ty(value);
        Some(self.b.resize(ty, ordered, false))
    }

    /// `budget` counts the nodes that may still be looked at.
    fn origins(&self, value: Val, budget: &mut u32) -> Option<Origins> {
        *budget = budget.checked_sub(1)?;
        let Node { op, ty, args: [first, second, _], .. } = self.b.nodes[value];
        let mut origins = match op {
            Op::Load(_, bytes) if self.loads.contains(&value) => {
                std::array::from_fn(|byte| (byte < bytes.into()).then_some((value, byte as u8)))
            }
            Op::ZExt | Op::Trunc => self.origins(first, budget)?,
            Op::Shl => {
                let by = self.b.unsigned_constant(second).filter(|by| by % 8 == 0)? as usize / 8;
                let inner = self.origins(first, budget)?;
                std::array::from_fn(|byte| inner[byte.checked_sub(by)?])
            }
            Op::Or => {
                let (a, b) = (self.origins(first, budget)?, self.origins(second, budget)?);
                let is_disjoint = a.iter().zip(&b).all(|(a, b)| a.and(*b).is_none());
                is_disjoint.then(|| std::array::from_fn(|byte| a[byte].or(b[byte])))?
            }
            _ => return None,
        };
        origins[ty.bytes() as usize..].fill(None);
        Some(origins)
    }

    /// The low `bytes` of a value, in the other order.
    fn reversed(&mut self, value: Val, bytes: i64) -> Option<Val> {
        let ty = Ty::holding(8 * bytes as u32);
        let value = self.b.resize(ty, value, false);
        let swapped = self.isa.primitive(self.b, Primitive::Intrinsic(Intrinsic::Bswap), ty, &[value])?;
        Some(self.b.binary_imm(Op::LShr, swapped, i64::from(ty.bits()) - 8 * bytes))
    }

    #[inline]
    fn join_stores(&mut self) {
        if self.stores.len() > 1 {
            let mut stores = std::mem::take(&mut self.stores);
            stores.sort_unstable_by_key(|store| store.offset);
            let mut start = 0;
            while start < stores.len() {
                let longest = (2..=MOST_BYTES.min(stores.len() - start)).rev();
                start += { longest }.find(|&len| self.join_run(&stores[start..][..len]).is_some()).unwrap_or(1);
            }
            self.stores = stores;
        }
        self.stores.clear();
    }

    /// Puts one store at the end of the block in place of these, if it can.
    fn join_run(&mut self, run: &[Store]) -> Option<()> {
        let bytes: i64 = run.iter().map(|store| store.bytes).sum();
        let is_dense = run[run.len() - 1].offset.wrapping_sub(run[0].offset) == bytes - run[run.len() - 1].bytes;
        if !is_dense || !matches!(bytes, 2 | 4 | 8) || bytes > self.b.word.bytes().into() {
            return None;
        }
        self.b.location = self.b.locations[run[0].node];
        let value = self.joined_constant(run, bytes).or_else(|| self.joined_source(run, bytes))?;
        let address = self.b.nodes[run[0].node].args[0];
        self.b.store(bytes as u32, address, value);
        self.replaced.extend(run.iter().map(|store| (store.node, address)));
        Some(())
    }

    fn joined_constant(&mut self, run: &[Store], bytes: i64) -> Option<Val> {
        let bits = run.iter().rev().try_fold(0, |bits, store| {
            let part = self.b.unsigned_constant(self.b.nodes[store.node].args[1])? & low_mask(8 * store.bytes as u32);
            Some(bits << (8 * store.bytes) | part as i64)
        })?;
        // A longer constant would need a register.
        (bytes < 8 || i32::try_from(bits).is_ok()).then(|| self.b.int(Ty::holding(8 * bytes as u32), bits))
    }

    /// What the stores write together, if it is all cut from one value.
    fn joined_source(&mut self, run: &[Store], bytes: i64) -> Option<Val> {
        let (source, first) = self.source(&run[0]);
        let steps_by = |step: i64| {
            run.iter()
                .all(|store| self.source(store) == (source, first + step * store.offset.wrapping_sub(run[0].offset)))
        };
        let is_reversed = !steps_by(1);
        if is_reversed && (run.len() as i64 != bytes || !steps_by(-1)) {
            return None;
        }
        let lowered = self.b.binary_imm(Op::LShr, source, 8 * if is_reversed { first + 1 - bytes } else { first });
        if is_reversed { self.reversed(lowered, bytes) } else { Some(lowered) }
    }

    /// A value, and the byte of it from which the store takes its own.
    fn source(&self, store: &Store) -> (Val, i64) {
        let (mut value, mut first) = (self.b.nodes[store.node].args[1], 0);
        for _ in 0..MOST_BYTES {
            let Node { op, args: [inner, operand, _], .. } = self.b.nodes[value];
            let wanted = low_mask(8 * store.bytes as u32) << (8 * first);
            let start = match op {
                Op::Trunc | Op::ZExt => Some(first),
                Op::LShr => {
                    self.b.constant(operand).filter(|by| (0..64).contains(by) && by % 8 == 0).map(|by| first + by / 8)
                }
                Op::And => self.b.constant(operand).filter(|&mask| !mask as u64 & wanted == 0).map(|_| first),
                _ => None,
            };
            let Some(start) = start.filter(|start| start + store.bytes <= self.b.ty(inner).bytes().into()) else {
                break;
            };
            (value, first) = (inner, start);
        }
        (value, first)
    }
}

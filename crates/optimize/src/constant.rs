//! Reads constants as numbers and lanes, and makes them again.

use palisade_ir::{Constant, ConstantKind, Module, Type, Value};
use palisade_semantics::{Bits, Lane, Wide, WideArena};

use crate::function::Function;

/// Larger values are left alone, so that the work for one instruction has a bound.
const MOST_BITS: u32 = 1024;
const MOST_LANES: u32 = 256;

impl Function<'_> {
    /// The constant itself, or the one in every lane of a vector.
    pub fn uniform(&self, value: Value) -> Option<&ConstantKind> {
        let constants = &self.module.constants;
        let data = &constants[value.as_constant()?];
        let lane = match (&data.kind, self.module.types.as_vector(data.ty)) {
            (&ConstantKind::Splat(lane), _) => lane,
            (ConstantKind::Zero, Some(vector)) => constants.zero(vector.element),
            (kind, _) => return Some(kind),
        };
        Some(&constants[lane].kind)
    }

    /// The signed value of an integer, or of every lane of a vector. So `true` is -1, and never 1.
    pub fn int(&self, value: Value) -> Option<i64> {
        if let ConstantKind::Int(number) = *self.uniform(value)? { Some(number) } else { None }
    }

    /// An integer, or a vector with it in every lane.
    pub fn make_int(&self, ty: Type, number: i64) -> Value {
        splat(self.module, ty, self.module.constants.int(self.module.types.scalar(ty), number)).into()
    }
}

/// The width of each lane and their number, for integers, floating-point numbers and fixed vectors of them.
pub fn shape(module: &Module, ty: Type) -> Option<(u32, u32)> {
    let scalar = module.types.scalar(ty);
    let width = scalar.int_bits().or(scalar.float_kind().map(|kind| kind.bits()))?;
    let count = module.types.as_vector(ty).map_or(Some(1), |vector| (!vector.scalable).then_some(vector.lanes))?;
    (width <= MOST_BITS && count <= MOST_LANES).then_some((width, count))
}

/// `None` if the constant holds undef, an address or an expression.
pub fn to_lanes<'a>(module: &Module, arena: &'a WideArena, constant: Constant) -> Option<Vec<Lane<Wide<'a>>>> {
    let (width, count) = shape(module, module.constants[constant].ty)?;
    let lane = |index: u32| {
        let is_vector = module.types.as_vector(module.constants[constant].ty).is_some();
        let data = &module.constants[if is_vector { member(module, constant, index.into())? } else { constant }];
        let zeros = arena.number(width, &[]);
        let limbs = match data.kind {
            ConstantKind::Poison => return Some(Lane { bits: zeros, poison: zeros.ones() }),
            ConstantKind::Float(halves) => halves.to_vec(),
            _ => (0..width.div_ceil(64) as usize).map(|limb| data.limb(limb)).collect::<Option<_>>()?,
        };
        Some(Lane::defined(arena.number(width, &limbs)))
    };
    (0..count).map(lane).collect()
}

/// A constant that refines the lanes. No constant is poison in part, so such bits become zeros.
pub fn from_lanes(module: &Module, ty: Type, lanes: &[Lane<Wide<'_>>]) -> Constant {
    let scalar = module.types.scalar(ty);
    let make = |lane: &Lane<Wide<'_>>| match (!lane.poison).is_zero().holds() {
        true => module.constants.poison(scalar),
        false => from_limbs(module, scalar, &lane.least().limbs()),
    };
    let members: Box<[Constant]> = lanes.iter().map(make).collect();
    match members.iter().all(|&member| member == members[0]) {
        true => splat(module, ty, members[0]),
        false => module.constants.intern(ty, ConstantKind::Aggregate(members)),
    }
}

fn from_limbs(module: &Module, scalar: Type, limbs: &[u64]) -> Constant {
    match scalar.is_int() {
        true => module.constants.wide_int(scalar, limbs),
        false => module.constants.float(scalar, limbs.iter().rfold(0, |high, &limb| high << 64 | u128::from(limb))),
    }
}

fn splat(module: &Module, ty: Type, lane: Constant) -> Constant {
    let (constants, data) = (&module.constants, &module.constants[lane]);
    match data.kind {
        _ if data.ty == ty => lane,
        ConstantKind::Poison => constants.poison(ty),
        _ if lane == constants.zero(data.ty) => constants.zero(ty),
        _ => constants.intern(ty, ConstantKind::Splat(lane)),
    }
}

/// A field, element or lane of a constant.
pub fn member(module: &Module, whole: Constant, index: u64) -> Option<Constant> {
    let data = &module.constants[whole];
    let ty = module.types.member(data.ty, index)?;
    Some(match &data.kind {
        ConstantKind::Zero => module.constants.zero(ty),
        ConstantKind::Undef => module.constants.undef(ty),
        ConstantKind::Poison => module.constants.poison(ty),
        ConstantKind::Splat(lane) => *lane,
        ConstantKind::Aggregate(members) => members[index as usize],
        ConstantKind::Bytes(bytes) => {
            let own = bytes.chunks(shape(module, ty)?.0 as usize / 8).nth(index as usize)?;
            from_limbs(module, ty, &[own.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))])
        }
        _ => return None,
    })
}

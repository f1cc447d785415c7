//! How a value of each type is spread over words and over memory.

use std::rc::Rc;

use palisade_ir::{Module, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::stop::{Result, Stop, unsupported};
use crate::word::{Word, Words, limb_widths, low_bits, origin_of};

/// The most words that one value may take.
const WORD_LIMIT: u64 = 1 << 20;

#[derive(Default)]
pub struct Shape {
    pub words: u32,
    pub store_bytes: u64,
    pub parts: Vec<Part>,
}

/// A scalar, or else a whole vector whose lanes are not made of bytes and so lie bit to bit.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub scalar: Type,
    pub bits: u32,
    pub lanes: u32,
    pub is_pointer: bool,
}

impl Part {
    pub fn words(self) -> usize {
        (self.bits.div_ceil(64) * self.lanes) as usize
    }
}

impl Shape {
    /// The type and width of each scalar.
    pub fn scalars(&self) -> impl Iterator<Item = (Type, u32)> {
        self.parts.iter().flat_map(|part| std::iter::repeat_n((part.scalar, part.bits), part.lanes as usize))
    }
}

pub struct Shapes<'m> {
    module: &'m Module,
    known: FxHashMap<Type, Rc<Shape>>,
}

impl<'m> Shapes<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, known: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: Type) -> Result<Rc<Shape>> {
        if let Some(shape) = self.known.get(&ty) {
            return Ok(shape.clone());
        }
        let shape = Rc::new(self.build(ty)?);
        self.known.insert(ty, shape.clone());
        Ok(shape)
    }

    /// The type of the member that `indices` lead to, and how many words come before it.
    pub fn member(&mut self, mut ty: Type, indices: impl Iterator<Item = u32>) -> Result<(Type, u32)> {
        let (types, mut before) = (&self.module.types, 0);
        for index in indices {
            let member = types.member(ty, index.into()).expect("the verifier checks indices");
            match types.as_struct(ty) {
                Some(body) => {
                    for &field in &body.fields[..index as usize] {
                        before += self.of(field)?.words;
                    }
                }
                None => before += index * self.of(member)?.words,
            }
            ty = member;
        }
        Ok((ty, before))
    }

    fn build(&mut self, ty: Type) -> Result<Shape> {
        let module = self.module;
        let mut shape =
            Shape { store_bytes: module.layout(ty).map_or(0, |layout| layout.store_bytes), ..Shape::default() };
        match *module.types.kind(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => {}
            TypeKind::Int | TypeKind::Float(_) | TypeKind::Ptr { .. } => self.add_part(&mut shape, ty, 1)?,
            TypeKind::Vector(vector) if !vector.scalable => match lane_bits(module, ty) {
                bits if bits % 8 == 0 => {
                    self.repeat(&mut shape, vector.element, vector.lanes.into(), (bits / 8).into())?
                }
                _ => self.add_part(&mut shape, vector.element, vector.lanes)?,
            },
            TypeKind::Array { element, len } => self.repeat(&mut shape, element, len, size_of_type(module, element))?,
            _ => {
                let body = module.types.as_struct(ty);
                let body = body.ok_or_else(|| unsupported(format_args!("the type {}", module.display_type(ty))))?;
                for (index, &field) in body.fields.iter().enumerate() {
                    let offset = module.field_offsets(ty).get(index).copied().unwrap_or(0);
                    append(&mut shape, &*self.of(field)?, offset)?;
                }
            }
        }
        Ok(shape)
    }

    fn add_part(&self, shape: &mut Shape, scalar: Type, lanes: u32) -> Result<()> {
        let (bits, is_pointer) = (lane_bits(self.module, scalar), self.module.types.is_pointer(scalar));
        if is_pointer && bits != 64 {
            return Err(unsupported(format_args!("pointers of {bits} bits")));
        }
        shape.words = within_limit(u64::from(bits.div_ceil(64)) * u64::from(lanes))?;
        shape.parts.push(Part { offset: 0, scalar, bits, lanes, is_pointer });
        Ok(())
    }

    fn repeat(&mut self, shape: &mut Shape, element: Type, count: u64, stride: u64) -> Result<()> {
        let element = self.of(element)?;
        if within_limit(count.saturating_mul(element.words.into()))? == 0 {
            return Ok(());
        }
        (0..count).try_for_each(|index| append(shape, &element, index * stride))
    }
}

fn append(shape: &mut Shape, member: &Shape, offset: u64) -> Result<()> {
    shape.words = within_limit(u64::from(shape.words + member.words))?;
    shape.parts.extend(member.parts.iter().map(|part| Part { offset: offset + part.offset, ..*part }));
    Ok(())
}

fn within_limit(words: u64) -> Result<u32> {
    let too_large = || Box::new(Stop::Unsupported(format!("a value may have at most {WORD_LIMIT} scalars or limbs")));
    (words <= WORD_LIMIT).then_some(words as u32).ok_or_else(too_large)
}

/// The width of a scalar, or of a lane of a vector; 0 for any other type.
#[inline]
pub fn lane_bits(module: &Module, ty: Type) -> u32 {
    ty.int_bits().unwrap_or_else(|| module.bit_width(module.types.scalar(ty)).unwrap_or(0) as u32)
}

pub fn lane_count(module: &Module, ty: Type) -> usize {
    module.types.as_vector(ty).map_or(1, |vector| vector.lanes as usize)
}

pub fn size_of_type(module: &Module, ty: Type) -> u64 {
    module.layout(ty).map_or(0, |layout| layout.size_bytes)
}

/// Reads scalars of `from_bits` each as one string of bits, and cuts `count` scalars of `to_bits` from its start.
pub fn repack(words: &[Word], from_bits: u32, to_bits: u32, count: usize) -> Words {
    let widths = std::iter::repeat_with(|| limb_widths(from_bits)).flatten();
    let mut source = words.iter().copied().zip(widths);
    let (mut rest, mut rest_bits) = (Word::ZERO, 0);
    let mut take = |width: u32| {
        let (mut result, mut filled) = (Word::ZERO, 0);
        while filled < width {
            if rest_bits == 0 {
                (rest, rest_bits) = source.next().unwrap_or((Word::ZERO, 64));
            }
            let len = rest_bits.min(width - filled);
            let piece = Word { bits: rest.bits & low_bits(len), mask: rest.mask & low_bits(len), tag: rest.tag };
            let tag = origin_of([&result, &piece]).map_or(0, |origin| origin.tag());
            result = Word { bits: result.bits | piece.bits << filled, mask: result.mask | piece.mask << filled, tag };
            (rest.bits, rest.mask) = (rest.bits.unbounded_shr(len), rest.mask.unbounded_shr(len));
            (filled, rest_bits) = (filled + len, rest_bits - len);
        }
        result
    };
    (0..count).flat_map(|_| limb_widths(to_bits)).map(&mut take).collect()
}

//! Variables: their class and alignment, and the bytes of their initialisers.

use object::elf;
use palisade_ir::{
    Align, BinaryOp, Constant, ConstantData, ConstantKind, Error, Global, GlobalId, Layout, Linkage, Op, Result, Type,
    TypeKind, UnnamedAddr,
};

use crate::builder::Builder;
use crate::expression::Sum;
use crate::model::{Definition, Fixup, Position, check_zeros};
use crate::sections::Class;

/// What it takes to produce a constant. An aggregate has the greatest value among its members.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    Zeros,
    Bytes,
    /// Distances between symbols, which the linker can work out.
    Distances,
    /// Addresses, which only the loader knows.
    Addresses,
}

/// A variable larger than this gets this alignment unless it states one, so that vector code can use it.
const LARGE_ALIGN: Align = Align::from_bytes(16).unwrap();

impl Builder<'_> {
    /// Reserves room for a global, if it is a variable that the object holds.
    pub fn place_variable(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let Some(initializer) = global.as_variable().and_then(|variable| variable.initializer) else { return Ok(()) };
        if !global.is_emitted() || self.is_directive(global)? {
            return Ok(());
        }
        let Some(layout) = self.module.layout(global.value_type) else {
            return Err(Error::unsupported("a variable of a type without a size is not supported"));
        };
        let (mut size, align) = (layout.size_bytes, variable_align(global, layout));
        let definition = if global.linkage == Linkage::Common && global.thread_local.is_none() {
            check_zeros(size)?;
            size = size.max(1);
            Definition::Common(align)
        } else {
            let contents = self.contents_of(initializer);
            let section = self.section_of(id, self.classify(global, initializer, contents, align))?;
            let position = self.object.reserve(section, size, align, 0)?;
            if contents != Contents::Zeros {
                if self.object.sections[section].key.kind == elf::SHT_NOBITS {
                    return Err(Error::invalid("a variable in a section of zeros has an initialiser that is not zero"));
                }
                self.pending.push((id, initializer, position));
            }
            Definition::At(position)
        };
        let symbol = self.symbol_mut(id);
        (symbol.definition, symbol.size) = (definition, size);
        Ok(())
    }

    fn classify(&self, global: &Global, initializer: Constant, contents: Contents, align: Align) -> Class {
        let is_constant = global.as_variable().is_some_and(|variable| variable.is_constant);
        let is_blank = contents == Contents::Zeros && global.section.is_empty();
        let is_shareable = global.unnamed_addr == Some(UnnamedAddr::Global) && contents <= Contents::Bytes;
        match (global.thread_local.is_some(), is_constant) {
            (true, _) if is_blank => Class::ThreadZeros,
            (true, _) => Class::ThreadData,
            (false, false) if is_blank => Class::Zeros,
            (false, false) => Class::Data,
            (false, true) if contents == Contents::Addresses => Class::RelocatedReadOnly,
            (false, true) if !is_shareable => Class::ReadOnly,
            (false, true) => match self.string_char_bytes(initializer) {
                Some(char_bytes) if align.bytes() >= char_bytes.into() => Class::Strings { char_bytes, align },
                _ => Class::of_literal(self.size_of(initializer), align),
            },
        }
    }

    /// The size of a character, if the constant is a string whose only zero is its last character.
    fn string_char_bytes(&self, constant: Constant) -> Option<u8> {
        let data = &self.module.constants[constant];
        let TypeKind::Array { element, len } = *self.module.types.kind(data.ty) else { return None };
        let char_bytes = element.int_bits().filter(|bits| matches!(bits, 8 | 16 | 32))? as usize / 8;
        let first_zero = match &data.kind {
            ConstantKind::Zero => 0,
            ConstantKind::Bytes(bytes) => {
                bytes.chunks(char_bytes).position(|char| char.iter().all(|&byte| byte == 0))?
            }
            _ => return None,
        };
        (first_zero as u64 + 1 == len).then_some(char_bytes as u8)
    }

    pub fn size_of(&self, constant: Constant) -> u64 {
        self.module.layout(self.module.constants[constant].ty).map_or(0, |layout| layout.size_bytes)
    }

    fn contents_of(&mut self, constant: Constant) -> Contents {
        let data = &self.module.constants[constant];
        match &data.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Contents::Zeros,
            ConstantKind::Int(0) | ConstantKind::Float([0, 0]) => Contents::Zeros,
            ConstantKind::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => Contents::Zeros,
            ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) | ConstantKind::Bytes(_) => {
                Contents::Bytes
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) | ConstantKind::Expr(_) => {
                if let Some(&known) = self.contents.get(&constant) {
                    return known;
                }
                let contents = self.contents_of_compound(data);
                self.contents.insert(constant, contents);
                contents
            }
            _ => Contents::Addresses,
        }
    }

    fn contents_of_compound(&mut self, data: &ConstantData) -> Contents {
        let least = match &data.kind {
            ConstantKind::Expr(expr) => match (expr.op, &expr.operands[..]) {
                (Op::Binary(BinaryOp::Sub, _), &[to, from]) if self.is_nearby(to) && self.is_nearby(from) => {
                    return Contents::Distances;
                }
                _ => Contents::Bytes,
            },
            _ => Contents::Zeros,
        };
        data.operands().iter().fold(least, |most, &operand| most.max(self.contents_of(operand)))
    }

    /// Whether a constant is an address within the same program or shared library.
    fn is_nearby(&self, constant: Constant) -> bool {
        match &self.module.constants[constant].kind {
            ConstantKind::BlockAddress { .. } | ConstantKind::DsoLocalEquivalent(_) => true,
            ConstantKind::Global(global) | ConstantKind::NoCfi(global) => self.module.globals[*global].is_dso_local(),
            ConstantKind::Expr(expr) if matches!(expr.op, Op::Cast(..) | Op::GetElementPtr { .. }) => {
                self.is_nearby(expr.operands[0])
            }
            _ => false,
        }
    }

    /// Writes a constant over zeros.
    pub fn write_constant(&mut self, constant: Constant, at: Position) -> Result<()> {
        let module = self.module;
        let data = &module.constants[constant];
        match (&data.kind, module.types.kind(data.ty)) {
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => {}
            (ConstantKind::Bytes(bytes), &TypeKind::Array { element, len }) => {
                let stride = module.layout(element).map_or(0, |layout| layout.size_bytes);
                self.write_packed_array(bytes, len, stride, at);
            }
            (ConstantKind::Bytes(bytes), _) => self.object.put(at, bytes),
            (_, TypeKind::Vector(vector)) if vector.scalable => {
                return Err(Error::unsupported("a scalable vector in an initialiser is not supported"));
            }
            (_, TypeKind::Vector(vector)) => {
                let bits = self.bits_of(vector.element);
                for lane in 0..vector.lanes {
                    self.write_scalar(constant, lane, at, u64::from(lane) * bits)?;
                }
            }
            (ConstantKind::Aggregate(_), _) if self.contents_of(constant) == Contents::Zeros => {}
            (ConstantKind::Aggregate(members), TypeKind::Array { .. }) => {
                let stride = members.first().map_or(0, |&first| self.size_of(first));
                for (index, &member) in (0..).zip(members) {
                    self.write_constant(member, at.plus(index * stride))?;
                }
            }
            (ConstantKind::Aggregate(members), _) => {
                for (&offset, &member) in module.field_offsets(data.ty).iter().zip(members) {
                    self.write_constant(member, at.plus(offset))?;
                }
            }
            _ => self.write_scalar(constant, 0, at, 0)?,
        }
        Ok(())
    }

    /// A data layout may align an element to more than its size.
    fn write_packed_array(&mut self, bytes: &[u8], len: u64, stride: u64, at: Position) {
        if len * stride == bytes.len() as u64 {
            return self.object.put(at, bytes);
        }
        for (index, element) in (0..).zip(bytes.chunks(bytes.len() / len as usize)) {
            self.object.put(at.plus(index * stride), element);
        }
    }

    /// The width of a scalar, or of one lane of a vector.
    pub fn bits_of(&self, ty: Type) -> u64 {
        self.module.bit_width(self.module.types.scalar(ty)).unwrap_or(0)
    }

    /// Writes a scalar or one lane of a vector. Lanes have no padding, so one may start inside a byte.
    fn write_scalar(&mut self, constant: Constant, lane: u32, base: Position, offset_bits: u64) -> Result<()> {
        let constants = &self.module.constants;
        let bits = self.bits_of(constants[constant].ty);
        let scalar = match &constants[constant].kind {
            ConstantKind::Aggregate(lanes) => &constants[lanes[lane as usize]],
            ConstantKind::Splat(every) => &constants[*every],
            _ => &constants[constant],
        };
        if scalar.limb(0).is_some() {
            let limb = |index| scalar.limb(index).unwrap_or(0);
            put_bits(self.object.bytes_from(base), offset_bits, bits, limb);
            return Ok(());
        }
        let sum = self.evaluate(constant, lane)?;
        if sum.is_number() {
            let limb = |index| sum.number.unbounded_shr(index as u32 * 64) as u64;
            put_bits(self.object.bytes_from(base), offset_bits, bits, limb);
            return Ok(());
        }
        if !matches!(bits, 8 | 16 | 32 | 64) {
            return Err(Error::unsupported(format!("no relocation can put an address in {bits} bits")));
        }
        self.write_address(sum, base.plus(offset_bits / 8), (bits / 8) as u8)
    }

    fn write_address(&mut self, sum: Sum, field: Position, bytes: u8) -> Result<()> {
        let symbols = &self.object.symbols;
        let Some(symbol) = sum.plus else {
            return Err(Error::unsupported("no relocation can negate an address"));
        };
        if symbols[symbol].kind == elf::STT_TLS {
            return Err(Error::unsupported("the address of a thread-local variable is not a constant"));
        }
        let addend = crate::expression::signed(sum.number, u64::from(bytes) * 8) as i64;
        let (fixup, addend) = match sum.minus.map(|origin| symbols[origin].position()) {
            None => (Fixup::Absolute { bytes }, addend),
            Some(Some(origin)) if origin.section == field.section => {
                let fixup = if sum.allows_stub && bytes == 4 { Fixup::RelativeStub } else { Fixup::Relative { bytes } };
                (fixup, addend.wrapping_add(field.offset.wrapping_sub(origin.offset) as i64))
            }
            Some(_) => return Err(Error::unsupported("no relocation can subtract an address in another section")),
        };
        self.object.relocate(field, fixup, symbol, addend);
        Ok(())
    }
}

fn variable_align(global: &Global, layout: Layout) -> Align {
    match global.align {
        // Padding in a named section would break a program that reads it as an array.
        Some(stated) if !global.section.is_empty() => stated,
        Some(stated) => stated.max(layout.align),
        None if layout.size_bytes > LARGE_ALIGN.bytes() => layout.preferred_align.max(LARGE_ALIGN),
        None => layout.preferred_align,
    }
}

/// Sets `count` bits of `bytes`, which are zero, to the low bits of a number that is given in 64-bit limbs.
fn put_bits(bytes: &mut [u8], offset_bits: u64, count: u64, limb: impl Fn(usize) -> u64) {
    for (index, done) in (0..count).step_by(64).enumerate() {
        let (start, width) = (offset_bits + done, (count - done).min(64));
        let shifted = u128::from(limb(index) & (u64::MAX >> (64 - width))) << (start % 8);
        let touched = &mut bytes[(start / 8) as usize..(start + width).div_ceil(8) as usize];
        touched.iter_mut().zip(shifted.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }
}

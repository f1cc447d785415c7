//! A block of constants, of the module or of one function.

use palisade_ir::*;

use super::Context;
use super::numbering::Numbered;
use crate::codes::{block, constant as code};
use crate::encoding::*;
use crate::stream::Sink;

/// A constant that has a record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub constant: Constant,
    /// In bitcode, inline assembly has the function type that it is called with. For the rest this is `void`.
    pub called_as: Type,
}

impl From<Constant> for Item {
    fn from(constant: Constant) -> Self {
        Self { constant, called_as: Type::VOID }
    }
}

impl Item {
    /// Adds the item and all that it is made of, apart from what has a number elsewhere.
    pub fn add_to(self, items: &mut Numbered<Self>, module: &Module, is_numbered: &impl Fn(Self) -> bool) {
        if module.constants[self.constant].as_global().is_some() || is_numbered(self) || !items.add(self) {
            return;
        }
        let data = spelt(module, self.constant);
        if !matches!(data.kind, ConstantKind::Splat(_)) {
            for &operand in data.operands() {
                Self::from(operand).add_to(items, module, is_numbered);
            }
        }
    }
}

/// Puts the constants of one type together, since each change of type takes a record.
pub fn arrange(module: &Module, types: &Numbered<Type>, items: &mut Numbered<Item>) {
    items.sort_by_key(|item| types.id(module.constants[item.constant].ty));
}

/// The constant as bitcode has to spell it: only a number can be a splat there, and the rest are shuffled.
pub fn spelt(module: &Module, constant: Constant) -> &ConstantData {
    let (constants, data) = (&module.constants, &module.constants[constant]);
    let lane = match data.kind {
        ConstantKind::Splat(lane) if !is_number(&constants[lane]) => lane,
        _ => return data,
    };
    let expr = |op, operands: [Constant; 3]| {
        constants.intern(data.ty, ConstantKind::Expr(Box::new(Expr { op, operands: operands.into(), in_range: None })))
    };
    let (poison, mask) = (constants.poison(data.ty), constants.zero(module.types.with_scalar(data.ty, Type::I32)));
    &constants
        [expr(Op::ShuffleVector, [expr(Op::InsertElement, [poison, lane, constants.zero(Type::I64)]), poison, mask])]
}

/// Adds the words of an integer, less any zeros at the top, and returns how many there are.
pub fn push_words(int: &ConstantData, fields: &mut Vec<u64>) -> u64 {
    let all = int.ty.int_bits().unwrap_or(0).div_ceil(64) as usize;
    let count = match &int.kind {
        _ if int.limb(all) != Some(0) => all,
        ConstantKind::WideInt(limbs) => limbs.len(),
        _ => 1,
    };
    fields.extend((0..count).map(|index| encode_signed(int.limb(index).unwrap_or(0) as i64)));
    count as u64
}

/// `id` gives the value id of an operand.
pub fn write(cx: &Context, items: &[Item], id: &dyn Fn(Constant) -> u64, sink: &mut Sink) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    sink.block(block::CONSTANTS, |sink| {
        let (mut writer, mut current) = (ConstantWriter { cx, id, fields: Vec::new() }, None);
        for item in items {
            let data = spelt(cx.module, item.constant);
            if current.replace(data.ty) != Some(data.ty) {
                sink.record(code::SET_TYPE, &[cx.numbering.types.id(data.ty)]);
            }
            writer.fields.clear();
            let code = writer.constant(data, item.called_as)?;
            sink.record(code, &writer.fields);
        }
        Ok(())
    })
}

/// Each method fills in the fields of a record, and returns its code.
struct ConstantWriter<'a> {
    cx: &'a Context<'a>,
    id: &'a dyn Fn(Constant) -> u64,
    fields: Vec<u64>,
}

impl ConstantWriter<'_> {
    fn with(&mut self, code: u32, fields: impl IntoIterator<Item = u64>) -> u32 {
        self.fields.extend(fields);
        code
    }

    fn constant(&mut self, data: &ConstantData, called_as: Type) -> Result<u32> {
        let (module, types) = (self.cx.module, &self.cx.numbering.types);
        let global = |id: GlobalId| [types.id(module.types.pointer(module.globals[id].address_space)), id.0.into()];
        let operands = data.operands().iter().copied().map(self.id);
        Ok(match &data.kind {
            ConstantKind::Zero | ConstantKind::Int(0) => code::NULL,
            ConstantKind::Undef => code::UNDEF,
            ConstantKind::Poison => code::POISON,
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                push_words(data, &mut self.fields);
                if data.ty.int_bits() > Some(64) { code::WIDE_INTEGER } else { code::INTEGER }
            }
            &ConstantKind::Float([low, high]) => match data.ty.float_kind().map(FloatKind::bits) {
                Some(80) => self.with(code::FLOAT, [high << 48 | low >> 16, low & 0xffff]),
                Some(128) => self.with(code::FLOAT, [low, high]),
                _ => self.with(code::FLOAT, [low]),
            },
            ConstantKind::Splat(lane) => self.constant(&module.constants[*lane], Type::VOID)?,
            ConstantKind::Aggregate(members) if members.is_empty() => code::NULL,
            ConstantKind::Aggregate(_) => self.with(code::AGGREGATE, operands),
            ConstantKind::Bytes(bytes) => self.packed(data.ty, bytes),
            ConstantKind::Expr(expr) => self.expr(data.ty, expr)?,
            ConstantKind::PtrAuth(_) => self.with(code::PTR_AUTH, operands),
            ConstantKind::DsoLocalEquivalent(id) => self.with(code::DSO_LOCAL_EQUIVALENT, global(*id)),
            ConstantKind::NoCfi(id) => self.with(code::NO_CFI, global(*id)),
            &ConstantKind::BlockAddress { function, block } => {
                let index = self.cx.definitions.binary_search_by_key(&function, |definition| definition.function);
                let index = index.map_err(|_| Error::invalid("a `blockaddress` names a function without a body"))?;
                let block = self.cx.definitions[index].block(block)?;
                self.with(code::BLOCK_ADDRESS, global(function).into_iter().chain([block]))
            }
            ConstantKind::InlineAsm(asm) => self.inline_asm(asm, called_as)?,
            ConstantKind::Global(_) => unreachable!("a global is not an item"),
        })
    }

    fn packed(&mut self, ty: Type, bytes: &[u8]) -> u32 {
        let types = &self.cx.module.types;
        let size = types.member(ty, 0).and_then(packed_bytes).unwrap_or(1);
        let (code, bytes) = match bytes {
            [] => (code::NULL, bytes),
            _ if size > 1 || types.as_vector(ty).is_some() => (code::DATA, bytes),
            [text @ .., 0] if !text.is_empty() => (code::C_STRING, text),
            _ => (code::STRING, bytes),
        };
        let number = |element: &[u8]| element.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        self.with(code, bytes.chunks(size).map(number))
    }

    fn inline_asm(&mut self, asm: &InlineAsm, called_as: Type) -> Result<u32> {
        if called_as == Type::VOID {
            return Err(Error::invalid("inline assembly can only be called"));
        }
        let flags = [asm.unwinds, asm.intel_dialect, asm.align_stack, asm.side_effects];
        self.fields.push(self.cx.numbering.types.id(called_as));
        self.fields.push(flags.into_iter().fold(0, |flags, flag| flags << 1 | u64::from(flag)));
        for text in [asm.template, asm.constraints].map(|name| &self.cx.module.names[name]) {
            self.fields.push(text.len() as u64);
            self.fields.extend(text.iter().map(|&byte| u64::from(byte)));
        }
        Ok(code::INLINE_ASM)
    }

    fn expr(&mut self, result: Type, expr: &Expr) -> Result<u32> {
        let (constants, types, id) = (&self.cx.module.constants, &self.cx.numbering.types, self.id);
        let ty = |operand: Constant| types.id(constants[operand].ty);
        Ok(match (expr.op, &*expr.operands) {
            (Op::GetElementPtr { source, flags }, operands) => {
                self.fields.extend([types.id(source), GEP_FLAGS.encode(flags)]);
                let mut code = code::GEP;
                if let Some((start, end)) = expr.in_range {
                    code = self
                        .with(code::IN_RANGE_GEP, [self.index_bits(result), encode_signed(start), encode_signed(end)]);
                }
                self.with(code, operands.iter().flat_map(|&operand| [ty(operand), id(operand)]))
            }
            (Op::Cast(op, _), &[value]) => self.with(code::CAST, [op.encode(), ty(value), id(value)]),
            (Op::Binary(op, flags), &[lhs, rhs]) => {
                self.with(code::BINARY, [encode_binary(op), id(lhs), id(rhs), FlagBits::of_binary(op).encode(flags)])
            }
            (Op::ExtractElement, &[vector, index]) => {
                self.with(code::EXTRACT_ELEMENT, [ty(vector), id(vector), ty(index), id(index)])
            }
            (Op::InsertElement, &[vector, lane, index]) => {
                self.with(code::INSERT_ELEMENT, [id(vector), id(lane), ty(index), id(index)])
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                let code = if constants[first].ty == result {
                    code::SHUFFLE
                } else {
                    self.with(code::RESIZING_SHUFFLE, [ty(first)])
                };
                self.with(code, [first, second, mask].map(id))
            }
            (op, _) => {
                return Err(Error::unsupported(format!("LLVM 22 has no constant expression `{}`", op.keyword())));
            }
        })
    }

    /// The width of the ends of an `inrange` on a pointer of this type.
    fn index_bits(&self, pointer: Type) -> u64 {
        let module = self.cx.module;
        let space = module.types.address_space(module.types.scalar(pointer)).unwrap_or(0);
        module.data_layout().pointer(space).index_bits.min(64).into()
    }
}

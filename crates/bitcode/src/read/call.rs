//! The records of `call`, `invoke`, `callbr` and `ext`, and of the operand bundles that precede them.

use palisade_ir::upgrade::DebugIntrinsic;
use palisade_ir::*;

use super::body::FunctionReader;
use super::data::{DataReader, References};
use super::fields::{Fields, entry};
use super::instruction::Decoded;
use super::metadata::MetadataSlot;
use crate::codes::{call, inst::METADATA_MARK};
use crate::encoding::{FAST_MATH, corrupt, unknown};

impl FunctionReader<'_> {
    pub fn call(&mut self, mut fields: Fields) -> Decoded {
        let mut site = self.site(&mut fields)?;
        site.function_type = self.tables.ty(fields.next()?)?;
        let callee = fields.0.first().and_then(|&distance| self.slot(self.absolute(distance)));
        match callee.and_then(|slot| slot.value.as_literal()) {
            Some(intrinsic) => {
                self.debug_calls.push((self.body.insts.next_id(), DebugIntrinsic::ALL[intrinsic as usize]));
                fields.next()?;
                // The call will become a record, and lose its callee; until then any operand will do.
                self.operands.push(BlockId(0).into());
                if self.module.types.as_function(site.function_type).is_some_and(|ty| ty.result != Type::VOID) {
                    return Err(corrupt("a debug intrinsic has a result"));
                }
            }
            None => _ = self.typed_operand(&mut fields)?,
        }
        let ty = self.arguments(&mut site, fields)?;
        Ok((Op::Call(self.body.calls.push(site)), ty))
    }

    pub fn invoke(&mut self, mut fields: Fields) -> Decoded {
        let (attributes, markers) = (self.tables.attributes(fields.next()?)?, fields.next()?);
        if markers & call::INVOKE_EXPLICIT_TYPE == 0 {
            return Err(corrupt("an `invoke` does not state its type"));
        }
        let targets = fields.take(2)?;
        let convention = CallingConvention((markers & call::CONVENTION_MASK) as u16);
        let mut site = CallSite { attributes, convention, ..CallSite::plain(self.tables.ty(fields.next()?)?, 0) };
        self.typed_operand(&mut fields)?;
        let ty = self.arguments(&mut site, fields)?;
        self.block_operands(targets)?;
        Ok((Op::Invoke(self.body.calls.push(site)), ty))
    }

    pub fn call_br(&mut self, mut fields: Fields) -> Decoded {
        let mut site = self.site(&mut fields)?;
        let (fallthrough, targets) = (fields.next()?, fields.counted()?);
        site.function_type = self.tables.ty(fields.next()?)?;
        self.typed_operand(&mut fields)?;
        let ty = self.arguments(&mut site, fields)?;
        self.upgrade_label_arguments(&mut site, targets.0.len());
        self.block_operand(fallthrough)?;
        self.block_operands(targets)?;
        Ok((Op::CallBr(self.body.calls.push(site)), ty))
    }

    pub fn ext(&mut self, mut fields: Fields) -> Decoded {
        let mut site = self.site(&mut fields)?;
        site.function_type = self.tables.ty(fields.next()?)?;
        let (module, tables, name) = (self.module, self.tables, self.string(fields.next()?)?);
        let constants = DataReader { module, tables, references: self, fields: &mut fields }.record(0)?;
        site.ext = Some(Box::new(ExtSite { name, constants }));
        let ty = self.arguments(&mut site, fields)?;
        Ok((Op::Ext(self.body.calls.push(site)), ty))
    }

    pub fn bundle(&mut self, mut fields: Fields) -> Result<()> {
        let tag = entry(&self.tables.bundle_tags, fields.next()?, "tag of a bundle")?;
        self.operands.clear();
        while let Some(&first) = fields.0.first() {
            if first == METADATA_MARK {
                fields.next()?;
                self.metadata_operand(self.absolute(fields.next()?))?;
            } else {
                self.typed_operand(&mut fields)?;
            }
        }
        self.bundles.push(Bundle { tag, operand_count: self.operands.len() as u32 });
        self.bundle_operands.append(&mut self.operands);
        Ok(())
    }

    /// The attributes, the convention with its markers, and the flags.
    #[inline(always)]
    fn site(&self, fields: &mut Fields) -> Result<CallSite> {
        let (attributes, markers) = (self.tables.attributes(fields.next()?)?, fields.next()?);
        if markers & call::EXPLICIT_TYPE == 0 {
            return Err(corrupt("a call does not state its type"));
        }
        let tail = match markers {
            _ if markers & call::NO_TAIL != 0 => Some(TailKind::NoTail),
            _ if markers & call::MUST_TAIL != 0 => Some(TailKind::MustTail),
            _ => (markers & call::TAIL != 0).then_some(TailKind::Tail),
        };
        let flags = FAST_MATH.decode(if markers & call::HAS_FLAGS != 0 { fields.next()? } else { 0 });
        let convention = CallingConvention((markers >> 1 & call::CONVENTION_MASK) as u16);
        Ok(CallSite { attributes, convention, flags, tail, ..CallSite::plain(Type::VOID, 0) })
    }

    /// Takes the arguments and the waiting bundles, and returns the type of the result.
    #[inline(always)]
    fn arguments(&mut self, site: &mut CallSite, mut fields: Fields) -> Result<Type> {
        let ty = self.module.types.as_function(site.function_type);
        let ty = ty.ok_or_else(|| corrupt("the type of a call is not a function type"))?;
        let start = self.operands.len();
        for &param in &ty.params {
            match param {
                Type::LABEL => self.block_operand(fields.next()?)?,
                Type::METADATA => self.metadata_operand(self.absolute(fields.next()?))?,
                _ => self.operand(&mut fields)?,
            }
        }
        if !ty.variadic && !fields.is_empty() {
            return Err(corrupt("a call has more arguments than its type"));
        }
        while !fields.is_empty() {
            self.typed_operand(&mut fields)?;
        }
        site.argument_count = (self.operands.len() - start) as u32;
        if !self.bundles.is_empty() {
            site.bundles = std::mem::take(&mut self.bundles).into();
            self.operands.append(&mut self.bundle_operands);
        }
        Ok(ty.result)
    }

    /// LLVM 14 passes the targets of `asm goto` as its last arguments too. Today their constraints start with `!`,
    /// and have no arguments.
    fn upgrade_label_arguments(&mut self, site: &mut CallSite, target_count: usize) -> Option<()> {
        let Module { constants, names, types, attributes, .. } = self.module;
        let callee = &constants[self.operands[0].as_constant()?];
        let ConstantKind::InlineAsm(asm) = &callee.kind else { return None };
        let ty = types.as_function(site.function_type).filter(|ty| !ty.variadic)?;
        let kept = ty.params.len().checked_sub(target_count)?;
        let is_label = |value: &Value| {
            value.as_constant().is_some_and(|label| matches!(constants[label].kind, ConstantKind::BlockAddress { .. }))
        };
        let labels = 1 + kept..1 + ty.params.len();
        if labels.is_empty()
            || names[asm.constraints].contains(&b'!')
            || !self.operands[labels.clone()].iter().all(is_label)
        {
            return None;
        }
        let (mut constraints, mut argument) = (Vec::new(), 0);
        for constraint in names[asm.constraints].split(|&byte| byte == b',') {
            let has_argument = !matches!(constraint, [b'~' | b'=', ..]) || constraint.starts_with(b"=*");
            let mark: &[u8] = if has_argument && argument >= kept { b"!" } else { b"" };
            argument += usize::from(has_argument);
            constraints.push([mark, constraint].concat());
        }
        let asm = InlineAsm { constraints: names.intern(constraints.join(&b',')), ..(**asm).clone() };
        self.operands[0] = constants.intern(callee.ty, ConstantKind::InlineAsm(Box::new(asm))).into();
        self.operands.drain(labels);
        let list = &attributes[site.attributes];
        site.attributes = attributes.list(list.function, list.result, &list.params[..kept.min(list.params.len())]);
        site.function_type = types.function(ty.result, &ty.params[..kept], false);
        site.argument_count = kept as u32;
        Some(())
    }
}

impl References for FunctionReader<'_> {
    fn string(&self, id: u64) -> Result<Name> {
        if let MetadataSlot::String(name) = self.metadata(id)? { Ok(name) } else { Err(unknown("string", id)) }
    }

    fn reference(&mut self, id: u64) -> Result<MetadataId> {
        self.metadata(id)?.materialize(self.module, self.place)
    }
}

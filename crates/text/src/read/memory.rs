//! The instructions that address or touch memory. A missing alignment comes from the data layout.

use palisade_ir::{Access, Align, Layout, Op, Ordering, Place, Result, RmwOp, SyncScope, Type};

use super::body::BodyParser;
use super::expression::GEP_FLAGS;
use super::instruction::Shape;
use super::parser::invalid;

impl BodyParser<'_> {
    pub fn alloca(&mut self) -> Shape {
        let (inalloca, swifterror) = (self.parser.eat_word("inalloca"), self.parser.eat_word("swifterror"));
        let place = self.parser.place();
        let allocated = self.parser.ty()?;
        let start = self.parser.pos;
        if self.parser.eat_operand_comma() && !self.parser.at_word("align") && !self.parser.at_word("addrspace") {
            self.typed_value()?;
        } else {
            self.parser.pos = start;
            let one = self.parser.int(Type::I32, 1);
            self.push(one.into());
        }
        let align = self.alignment_or(allocated, place, |layout| Some(layout.preferred_align))?;
        let space = if self.parser.eat_comma_word("addrspace") { self.parser.address_space_operand()? } else { 0 };
        Ok((Op::Alloca { allocated, align, inalloca, swifterror }, self.parser.module.types.pointer(space)))
    }

    /// Reads the pointer that is the first operand. Returns what it points to, and its own type.
    #[inline(always)]
    fn pointer_operand(&mut self) -> Result<(Type, Type)> {
        let (pointee, pointer, is_old) = self.parser.pointee_and_pointer_types()?;
        self.has_old_syntax |= is_old;
        self.operand(pointer).map(|()| (pointee, pointer))
    }

    pub fn get_element_ptr(&mut self) -> Shape {
        let flags = self.parser.flags(GEP_FLAGS);
        let (source, mut ty) = self.pointer_operand()?;
        while self.parser.eat_operand_comma() {
            let index = self.typed_value()?;
            ty = self.parser.indexed_address(ty, index);
        }
        Ok((Op::GetElementPtr { source, flags }, ty))
    }

    pub fn load(&mut self) -> Shape {
        let (atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let place = self.parser.place();
        let (ty, _) = self.pointer_operand()?;
        Ok((Op::Load(self.access(ty, place, atomic, volatile)?), ty))
    }

    pub fn store(&mut self) -> Shape {
        let (atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let place = self.parser.place();
        let ty = self.typed_value()?;
        self.next_typed_value()?;
        Ok((Op::Store(self.access(ty, place, atomic, volatile)?), Type::VOID))
    }

    /// What follows the operands of a `load` or a `store`.
    #[inline(always)]
    fn access(&mut self, ty: Type, place: Place, atomic: bool, volatile: bool) -> Result<Access> {
        if !atomic {
            let align = self.alignment_or(ty, place, |layout| Some(layout.align))?;
            return Ok(Access { volatile, ..Access::plain(align) });
        }
        let (scope, ordering) = (self.scope()?, Some(self.ordering()?));
        if !self.parser.eat_comma_word("align") {
            return Err(invalid(place, "an atomic load or store must give its alignment"));
        }
        Ok(Access { align: self.parser.alignment()?, volatile, ordering, scope })
    }

    pub fn fence(&mut self) -> Shape {
        let scope = self.scope()?;
        Ok((Op::Fence(self.ordering()?, scope), Type::VOID))
    }

    pub fn compare_exchange(&mut self) -> Shape {
        let (weak, volatile) = (self.parser.eat_word("weak"), self.parser.eat_word("volatile"));
        let place = self.parser.place();
        self.typed_value()?;
        let ty = self.next_typed_value()?;
        self.next_typed_value()?;
        let (scope, ordering, failure) = (self.scope()?, Some(self.ordering()?), self.ordering()?);
        let access = Access { align: self.alignment_or(ty, place, whole_size)?, volatile, ordering, scope };
        Ok((Op::CmpXchg { access, failure, weak }, self.parser.intern_struct(&[ty, Type::I1], false)))
    }

    pub fn read_modify_write(&mut self) -> Shape {
        let volatile = self.parser.eat_word("volatile");
        let op = self.parser.keyword("an atomic operation, such as `add`", RmwOp::from_keyword)?;
        let place = self.parser.place();
        self.typed_value()?;
        let ty = self.next_typed_value()?;
        let (scope, ordering) = (self.scope()?, Some(self.ordering()?));
        let access = Access { align: self.alignment_or(ty, place, whole_size)?, volatile, ordering, scope };
        Ok((Op::AtomicRmw(op, access), ty))
    }

    fn scope(&mut self) -> Result<SyncScope> {
        let place = self.parser.place();
        if self.parser.eat_word("syncscope") {
            let name = self.parser.parenthesized(|parser| parser.interned_string())?;
            return self.parser.module.sync_scope(name).map_err(|error| error.at(place));
        }
        // The old spelling.
        Ok(if self.parser.eat_word("singlethread") { SyncScope::SINGLE_THREAD } else { SyncScope::SYSTEM })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.parser.keyword("an ordering, such as `seq_cst`", Ordering::from_keyword)
    }

    /// `, align N`, or else what `default` takes from the layout of `ty`.
    #[inline(always)]
    fn alignment_or(&mut self, ty: Type, place: Place, default: fn(Layout) -> Option<Align>) -> Result<Align> {
        if self.parser.eat_comma_word("align") {
            self.parser.alignment()
        } else {
            self.implied_alignment(ty, place, default)
        }
    }

    fn implied_alignment(&self, ty: Type, place: Place, default: fn(Layout) -> Option<Align>) -> Result<Align> {
        let shown = self.parser.show(ty);
        let layout =
            self.parser.module.layout(ty).ok_or_else(|| invalid(place, format_args!("{shown} has no size")))?;
        default(layout).ok_or_else(|| invalid(place, format_args!("the size of {shown} is not a power of two")))
    }
}

fn whole_size(layout: Layout) -> Option<Align> {
    Align::from_bytes(layout.store_bytes)
}

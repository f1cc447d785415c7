//! `call`, `invoke`, `callbr` and `ext`.

use palisade_ir::upgrade::DebugIntrinsic;
use palisade_ir::{
    AttrPositions, AttrSet, Bundle, CallSite, ConstantKind, ExtSite, Flags, InlineAsm, Name, Op, Place, Record, Result,
    TailKind, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use super::body::BodyParser;
use super::constant::undefined_global;
use super::instruction::Shape;
use super::maps::Ident;
use super::parser::{Pass, invalid};
use super::types::Types;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallForm {
    Call(Option<TailKind>),
    Invoke,
    CallBr,
}

/// The types and attributes of a call so far.
struct Signature {
    /// The result, then the arguments.
    types: Types,
    /// The function's, the result's, then the arguments'.
    sets: SmallVec<[AttrSet; 10]>,
    /// Whether the arguments end in `...`, which passes on those of the caller.
    forwards: bool,
}

impl BodyParser<'_> {
    pub fn tail_call(&mut self, kind: TailKind) -> Shape {
        self.parser.expect_word("call")?;
        self.call(CallForm::Call(Some(kind)))
    }

    pub fn call(&mut self, form: CallForm) -> Shape {
        let flags = if let CallForm::Call(_) = form { self.parser.flags(Flags::FAST) } else { Flags::empty() };
        let convention = self.parser.convention()?;
        let result_attributes = self.result_attributes()?;
        let space = self.parser.address_space(self.parser.module.data_layout().program_address_space)?;
        let place = self.parser.place();
        let mut written = self.parser.result_type()?;
        let pointee = self.parser.pointee;
        let undeclared = self.callee(self.parser.module.types.pointer(space))?;
        if let Some(function) = pointee.filter(|&pointee| self.is_old_function_pointer(pointee)) {
            written = function;
        }
        let mut signature = self.arguments(written, result_attributes)?;
        let (function_type, result) = match self.parser.module.types.as_function(written) {
            Some(function) => (written, function.result),
            None => {
                self.parser.check_result_type(written, place)?;
                (self.parser.intern_function(&signature.types, false), written)
            }
        };
        let tail = if let CallForm::Call(tail) = form { tail } else { None };
        if signature.forwards || tail == Some(TailKind::MustTail) {
            self.check_forwarding(signature.forwards, tail, place)?;
        }
        if let Some((name, place)) = undeclared {
            self.undeclared_intrinsic(name, function_type, form, place)?;
        }
        let site = self.call_site(function_type, &mut signature)?;
        let id = self.body.calls.push(CallSite { convention, flags, tail, ..site });
        match form {
            CallForm::Call(_) => Ok((Op::Call(id), result)),
            CallForm::Invoke => {
                self.keyword_target("to")?;
                self.keyword_target("unwind").map(|()| (Op::Invoke(id), result))
            }
            CallForm::CallBr => {
                self.keyword_target("to")?;
                self.targets().map(|()| (Op::CallBr(id), result))
            }
        }
    }

    /// `ext i32 @name(arguments) { constants } attributes`.
    pub fn extended(&mut self) -> Shape {
        let result_attributes = self.result_attributes()?;
        let place = self.parser.place();
        let result = self.parser.result_type()?;
        self.parser.check_result_type(result, place)?;
        let name_place = self.parser.place();
        let name = self.parser.expect_ident(b'@', "`@` and the name of the instruction")?;
        if name.name().is_empty() {
            return Err(invalid(name_place, "an extended instruction needs a name"));
        }
        let name = self.parser.common_name(name.name());
        let mut signature = self.arguments(result, result_attributes)?;
        if signature.forwards {
            self.check_forwarding(true, None, place)?;
        }
        let constants = if self.parser.peek() == b'{' { self.parser.record()? } else { Record::default() };
        let function_type = self.parser.intern_function(&signature.types, false);
        let site = self.call_site(function_type, &mut signature)?;
        if !site.bundles.is_empty() {
            return Err(invalid(place, "an extended instruction takes no operand bundles"));
        }
        let ext = Some(Box::new(ExtSite { name, constants }));
        Ok((Op::Ext(self.body.calls.push(CallSite { ext, ..site })), result))
    }

    fn result_attributes(&mut self) -> Result<AttrSet> {
        if self.parser.at_word("void") {
            Ok(AttrSet::EMPTY)
        } else {
            self.parser.value_attributes(AttrPositions::RESULT)
        }
    }

    fn keyword_target(&mut self, word: &str) -> Result<()> {
        self.parser.expect_word(word)?;
        self.target()
    }

    /// Reads the callee as the first operand. For an undeclared intrinsic, which depends on the types of the
    /// arguments, it puts a stand-in there and returns the name.
    fn callee(&mut self, ty: Type) -> Result<Option<(Name, Place)>> {
        let (start, place) = (self.parser.pos, self.parser.place());
        self.parser.pointee = None;
        if self.parser.eat_word("asm") {
            return self.inline_assembly(ty).map(|()| None);
        }
        if self.parser.peek() == b'@' {
            let ident = self.parser.ident()?;
            match self.parser.symbols.globals.get(&ident) {
                Some(symbol) if symbol.ty == ty => {
                    self.push(symbol.address.into());
                    return Ok(None);
                }
                None if ident.name().starts_with(b"llvm.") => {
                    let stand_in = self.parser.filler(ty, b'p');
                    self.push(stand_in.into());
                    return Ok(Some((self.parser.common_name(ident.name()), place)));
                }
                _ => self.parser.pos = start,
            }
        }
        self.operand(ty).map(|()| None)
    }

    fn undeclared_intrinsic(&mut self, name: Name, ty: Type, form: CallForm, place: Place) -> Result<()> {
        let parser = &mut self.parser;
        let written = &parser.module.names[name];
        let is_void = parser.module.types.as_function(ty).is_some_and(|function| function.result == Type::VOID);
        if let Some(intrinsic) = DebugIntrinsic::from_keyword(written) {
            if !matches!(form, CallForm::Call(_)) || !is_void {
                return Err(invalid(place, format_args!("@{intrinsic} needs a plain call without a result")));
            }
            self.debug_call = Some(intrinsic);
        } else if let Some(&address) = parser.symbols.implied_intrinsics.get(&(name, ty)) {
            parser.caches.locals.operands[0] = address.into();
        } else if parser.pass == Pass::Survey {
            parser.caches.undeclared_intrinsics.push((name, ty, place));
        } else {
            return Err(undefined_global(&Ident::Name(written.into()), place));
        }
        Ok(())
    }

    /// Until LLVM 3.7, `call i32 (ptr, ...)* @f(...)` gave the type of the callee; since then it gives a result that
    /// is a pointer to a function. The old reading needs evidence: that the callee has this very type, or other old
    /// syntax in the body.
    fn is_old_function_pointer(&self, pointee: Type) -> bool {
        let module = self.parser.module;
        let callee: Value = self.parser.caches.locals.operands[0];
        let function = module.as_global(callee).map(|id| &module.globals[id]).filter(|g| g.as_function().is_some());
        // If the callee was a cast, the type that was read last is the one that it is cast to.
        let callee_type = self.parser.pointee.or(function.map(|function| function.value_type));
        module.types.as_function(pointee).is_some() && callee_type.map_or(self.has_old_syntax, |ty| ty == pointee)
    }

    fn inline_assembly(&mut self, ty: Type) -> Result<()> {
        let parser = &mut self.parser;
        let [side_effects, align_stack, intel_dialect, unwinds] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| parser.eat_word(word));
        let template = parser.interned_string()?;
        parser.expect(b',')?;
        let constraints = parser.interned_string()?;
        let assembly = InlineAsm { template, constraints, side_effects, align_stack, intel_dialect, unwinds };
        let constant = parser.module.constants.intern(ty, ConstantKind::InlineAsm(Box::new(assembly)));
        self.push(constant.into());
        Ok(())
    }

    fn arguments(&mut self, result: Type, result_attributes: AttrSet) -> Result<Signature> {
        let mut signature =
            Signature { types: smallvec![result], sets: smallvec![AttrSet::EMPTY, result_attributes], forwards: false };
        self.parser.expect(b'(')?;
        self.list(b')', |this| {
            signature.forwards = this.parser.eat_ellipsis()?;
            if signature.forwards {
                return Ok(());
            }
            let ty = this.parser.ty()?;
            signature.types.push(ty);
            signature.sets.push(match ty {
                Type::METADATA => AttrSet::EMPTY,
                _ => this.parser.value_attributes(AttrPositions::PARAM)?,
            });
            this.argument(ty).map(|argument| this.push(argument))
        })?;
        Ok(signature)
    }

    #[cold]
    fn check_forwarding(&self, forwards: bool, tail: Option<TailKind>, place: Place) -> Result<()> {
        if forwards != (tail == Some(TailKind::MustTail) && self.is_variadic) {
            return Err(invalid(place, "the arguments end in `...` exactly in a musttail call of a variadic function"));
        }
        Ok(())
    }

    /// Reads the function attributes and the operand bundles.
    fn call_site(&mut self, function_type: Type, signature: &mut Signature) -> Result<CallSite> {
        let written = self.parser.function_attributes()?;
        signature.sets[0] = self.parser.merge_groups(written);
        let attributes = self.parser.attribute_list(&signature.sets);
        let bundles = if self.parser.eat(b'[') { self.bundles()? } else { Box::default() };
        Ok(CallSite { attributes, bundles, ..CallSite::plain(function_type, signature.types.len() as u32 - 1) })
    }

    fn bundles(&mut self) -> Result<Box<[Bundle]>> {
        let mut bundles = Vec::new();
        while bundles.is_empty() || self.parser.list_goes_on(b']')? {
            let tag = self.parser.string()?;
            let mut bundle = Bundle { tag: self.parser.common_name(&tag), operand_count: 0 };
            self.parser.expect(b'(')?;
            self.list(b')', |this| this.plain_argument().map(|()| bundle.operand_count += 1))?;
            bundles.push(bundle);
        }
        Ok(bundles.into())
    }

    /// Reads a type and then a value or metadata, without attributes, as the next operand.
    pub fn plain_argument(&mut self) -> Result<()> {
        let ty = self.parser.ty()?;
        self.argument(ty).map(|argument| self.push(argument))
    }
}

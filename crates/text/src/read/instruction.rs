//! Instructions, other than calls and those that touch memory.
//!
//! Each function here leaves its operands in the parser's list, and returns the operation and the result's type.

use palisade_ir::{BinaryOp, CastOp, Flags, Op, Result, TailKind, Type};

use super::body::BodyParser;
use super::call::CallForm;
use super::parser::invalid;

pub type Shape = Result<(Op, Type)>;

impl BodyParser<'_> {
    #[inline]
    pub fn instruction(&mut self) -> Shape {
        let (start, word) = (self.parser.pos, self.parser.peek_word());
        self.parser.finish(start + word.len());
        match word {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.get_element_ptr(),
            b"br" => self.branch(),
            b"call" => self.call(CallForm::Call(None)),
            b"tail" => self.tail_call(TailKind::Tail),
            b"musttail" => self.tail_call(TailKind::MustTail),
            b"notail" => self.tail_call(TailKind::NoTail),
            b"invoke" => self.call(CallForm::Invoke),
            b"callbr" => self.call(CallForm::CallBr),
            b"ext" => self.extended(),
            b"icmp" => self.parser.int_comparison().and_then(|op| self.comparison(op)),
            b"fcmp" => self.parser.float_comparison().and_then(|op| self.comparison(op)),
            b"phi" => self.phi(),
            b"select" => self.select(),
            b"alloca" => self.alloca(),
            b"fence" => self.fence(),
            b"cmpxchg" => self.compare_exchange(),
            b"atomicrmw" => self.read_modify_write(),
            b"ret" => self.ret(),
            b"switch" => self.switch(),
            b"indirectbr" => self.indirect_branch(),
            b"unreachable" => Ok((Op::Unreachable, Type::VOID)),
            b"resume" => self.typed_value().map(|_| (Op::Resume, Type::VOID)),
            b"freeze" => Ok((Op::Freeze, self.typed_value()?)),
            b"fneg" => Ok((Op::FNeg(self.parser.flags(Flags::FAST)), self.typed_value()?)),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"extractelement" | b"insertelement" | b"shufflevector" => self.vector_instruction(word[0]),
            b"va_arg" => self.va_arg(),
            b"landingpad" => self.landing_pad(),
            b"catchswitch" => self.catch_switch(),
            b"catchpad" => self.pad(Op::CatchPad),
            b"cleanuppad" => self.pad(Op::CleanupPad),
            b"catchret" => self.catch_return(),
            b"cleanupret" => self.cleanup_return(),
            _ if let Some(op) = BinaryOp::from_keyword(word) => self.binary(op),
            _ if let Some(op) = CastOp::from_keyword(word) => self.cast(op),
            _ => Err(self.no_instruction(start)),
        }
    }

    #[cold]
    fn no_instruction(&mut self, start: usize) -> palisade_ir::Error {
        self.parser.pos = start;
        if self.parser.peek() == b'}' || self.parser.eat_label().is_some() {
            self.parser.pos = start;
            return self.parser.expected("an instruction that ends the block, such as `br` or `ret`");
        }
        self.parser.expected("an instruction")
    }

    /// `type a, b`.
    #[inline]
    fn pair(&mut self) -> Result<Type> {
        let ty = self.typed_value()?;
        self.parser.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    fn binary(&mut self, op: BinaryOp) -> Shape {
        Ok((Op::Binary(op, self.parser.binary_flags(op)), self.pair()?))
    }

    fn comparison(&mut self, op: Op) -> Shape {
        self.pair().map(|ty| (op, self.parser.shaped_like(ty, Type::I1)))
    }

    fn cast(&mut self, op: CastOp) -> Shape {
        let flags = self.parser.cast_flags(op);
        self.typed_value()?;
        self.parser.expect_word("to")?;
        Ok((Op::Cast(op, flags), self.parser.ty()?))
    }

    fn select(&mut self) -> Shape {
        let flags = self.parser.flags(Flags::FAST);
        self.typed_value()?;
        self.next_typed_value()?;
        Ok((Op::Select(flags), self.next_typed_value()?))
    }

    fn phi(&mut self) -> Shape {
        let (flags, ty) = (self.parser.flags(Flags::FAST), self.parser.ty()?);
        let mut more = self.parser.peek() == b'[';
        while more {
            self.parser.expect(b'[')?;
            self.operand(ty)?;
            self.parser.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.parser.expect(b']')?;
            more = self.parser.eat_operand_comma();
        }
        Ok((Op::Phi(flags), ty))
    }

    fn ret(&mut self) -> Shape {
        let ty = self.parser.result_type()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        Ok((Op::Ret, Type::VOID))
    }

    fn branch(&mut self) -> Shape {
        if self.parser.at_word("label") {
            return self.target().map(|()| (Op::Br, Type::VOID));
        }
        self.typed_value()?;
        for _ in 0..2 {
            self.parser.expect(b',')?;
            self.target()?;
        }
        Ok((Op::CondBr, Type::VOID))
    }

    fn switch(&mut self) -> Shape {
        self.typed_value()?;
        self.parser.expect(b',')?;
        self.target()?;
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            self.typed_value()?;
            self.parser.expect(b',')?;
            self.target()?;
        }
        Ok((Op::Switch, Type::VOID))
    }

    fn indirect_branch(&mut self) -> Shape {
        self.typed_value()?;
        self.parser.expect(b',')?;
        self.targets().map(|()| (Op::IndirectBr, Type::VOID))
    }

    /// `[label %a, label %b]`.
    pub fn targets(&mut self) -> Result<()> {
        self.parser.expect(b'[')?;
        self.list(b']', Self::target)
    }

    fn member_indices(&mut self, aggregate: Type) -> Result<Type> {
        let mut operands = std::mem::take(&mut self.parser.caches.locals.operands);
        let member = self.parser.member_indices(aggregate, &mut operands);
        self.parser.caches.locals.operands = operands;
        member
    }

    fn extract_value(&mut self) -> Shape {
        let aggregate = self.typed_value()?;
        Ok((Op::ExtractValue, self.member_indices(aggregate)?))
    }

    fn insert_value(&mut self) -> Shape {
        let aggregate = self.typed_value()?;
        self.next_typed_value()?;
        self.member_indices(aggregate).map(|_| (Op::InsertValue, aggregate))
    }

    /// `extractelement`, `insertelement` or `shufflevector`, by its first letter.
    fn vector_instruction(&mut self, letter: u8) -> Shape {
        let place = self.parser.place();
        let vector = self.typed_value()?;
        self.next_typed_value()?;
        if letter == b'e' {
            return Ok((Op::ExtractElement, self.parser.vector_operand(vector, place)?.element));
        }
        let last = self.next_typed_value()?;
        Ok(match letter {
            b'i' => (Op::InsertElement, vector),
            _ => (Op::ShuffleVector, self.parser.shuffle_type(vector, last, place)?),
        })
    }

    fn va_arg(&mut self) -> Shape {
        self.typed_value()?;
        self.parser.expect(b',')?;
        Ok((Op::VaArg, self.parser.ty()?))
    }

    fn landing_pad(&mut self) -> Shape {
        let ty = self.parser.ty()?;
        if self.parser.at_word("personality") {
            let message = "a personality on a landingpad is not supported; name it on the function, as LLVM 3.7 does";
            return Err(palisade_ir::Error::unsupported(message).at(self.parser.place()));
        }
        let cleanup = self.parser.eat_word("cleanup");
        loop {
            let place = self.parser.place();
            let is_filter = self.parser.eat_word("filter");
            if !is_filter && !self.parser.eat_word("catch") {
                return Ok((Op::LandingPad { cleanup }, ty));
            }
            let clause = self.typed_value()?;
            if is_filter != matches!(self.parser.module.types.kind(clause), palisade_ir::TypeKind::Array { .. }) {
                return Err(invalid(place, "a filter must be an array, and a catch must not"));
            }
        }
    }

    fn catch_switch(&mut self) -> Shape {
        self.parser.expect_word("within")?;
        self.operand(Type::TOKEN)?;
        self.targets()?;
        Ok((Op::CatchSwitch { has_unwind: self.unwind_target()? }, Type::TOKEN))
    }

    /// `unwind label %name` or `unwind to caller`. Says whether it was the former.
    fn unwind_target(&mut self) -> Result<bool> {
        self.parser.expect_word("unwind")?;
        if self.parser.eat_word("to") {
            self.parser.expect_word("caller").map(|()| false)
        } else {
            self.target().map(|()| true)
        }
    }

    fn pad(&mut self, op: Op) -> Shape {
        self.parser.expect_word("within")?;
        self.operand(Type::TOKEN)?;
        self.parser.expect(b'[')?;
        self.list(b']', Self::plain_argument)?;
        Ok((op, Type::TOKEN))
    }

    fn catch_return(&mut self) -> Shape {
        self.parser.expect_word("from")?;
        self.operand(Type::TOKEN)?;
        self.parser.expect_word("to")?;
        self.target().map(|()| (Op::CatchRet, Type::VOID))
    }

    fn cleanup_return(&mut self) -> Shape {
        self.parser.expect_word("from")?;
        self.operand(Type::TOKEN)?;
        self.unwind_target().map(|_| (Op::CleanupRet, Type::VOID))
    }
}

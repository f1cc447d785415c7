//! The body of a function: its blocks, its statements and their operands.

use palisade_ir::upgrade::{self, DebugIntrinsic};
use palisade_ir::{
    BlockId, Body, DebugRecord, InstId, Location, MetadataId, MetadataOperand, Op, Place, Result, Type, Value,
};

use super::maps::{Ident, Scope};
use super::parser::{BodySpan, Parser, invalid};

/// Text of today has somewhat more for each instruction; reserving too much is cheaper than growing.
const BYTES_PER_INSTRUCTION: usize = 40;

pub struct BodyParser<'a> {
    pub parser: Parser<'a>,
    pub body: Body,
    /// Set by a call that is to become a debug record once its location is known.
    pub debug_call: Option<DebugIntrinsic>,
    /// Set by a `load` or `getelementptr` with one type, which shows that calls are spelt in the old way too.
    pub has_old_syntax: bool,
    pub is_variadic: bool,
    labels: Option<Scope<BlockId>>,
}

pub fn read(parser: Parser<'_>, span: &BodySpan) -> Result<Body> {
    let mut reader = BodyParser::new(parser, span, None);
    reader.blocks(span)?;
    let BodyParser { parser, mut body, .. } = reader;
    if parser.saw_dropped_expression {
        upgrade::expand_constants(parser.module, &mut body);
    }
    if parser.symbols.has_old_intrinsic_signatures {
        upgrade::intrinsic_calls(parser.module, &mut body);
    }
    Ok(body)
}

/// The block that each label of a body stands for.
pub fn labels(parser: Parser<'_>, span: &BodySpan) -> Result<Scope<BlockId>> {
    let mut labels = Scope::default();
    labels.reset(span.bytes.len());
    let mut reader = BodyParser::new(parser, span, Some(labels));
    reader.blocks(span)?;
    Ok(reader.labels.unwrap_or_default())
}

impl<'a> BodyParser<'a> {
    fn new(parser: Parser<'a>, span: &BodySpan, labels: Option<Scope<BlockId>>) -> Self {
        let function = parser.module.types.as_function(span.function_type).expect("a function's type");
        let params = &function.params;
        let mut body = Body::new(params);
        body.reserve(span.bytes.len() / BYTES_PER_INSTRUCTION);
        parser.caches.locals.reset(span.bytes.len(), params.len());
        Self { parser, body, debug_call: None, has_old_syntax: false, is_variadic: function.variadic, labels }
    }

    fn blocks(&mut self, span: &BodySpan) -> Result<()> {
        for index in 0..self.body.param_types.len() {
            let place = self.parser.symbols.param_names[span.first_param + index];
            let ident = place.offset().map(|start| {
                self.parser.pos = start;
                self.parser.ident()
            });
            self.define(ident.transpose()?, Value::param(index as u32), self.body.param_types[index], place)?;
        }
        self.parser.finish(span.bytes.start + 1);
        while self.body.layout.is_empty() || self.parser.peek() != b'}' && !self.parser.at_word("uselistorder") {
            let block = self.block_label()?;
            while !self.statement(block)? {}
        }
        while self.parser.eat_word("uselistorder") {
            self.typed_value()?;
            self.parser.use_list_indices()?;
        }
        if self.parser.pos + 1 != span.bytes.end {
            return Err(self.parser.expected("`}`"));
        }
        self.resolve_early_uses()
    }

    fn block_label(&mut self) -> Result<BlockId> {
        let (place, parser) = (self.parser.place(), &mut self.parser);
        let ident = match parser.digits_at(parser.pos) {
            Some((number, end)) if parser.byte(end) == b':' && number < u32::MAX.into() => {
                parser.finish(end + 1);
                Some(Ident::Number(number as u32))
            }
            _ => parser.eat_label().map(Ident::Name),
        };
        if ident.as_ref().is_some_and(|ident| ident.name().contains(&0)) {
            return Err(invalid(place, "a name cannot contain a zero byte"));
        }
        let block = self.body.append_block();
        let ident = self.define(ident, block.into(), Type::LABEL, place)?;
        if let Some(labels) = &mut self.labels {
            labels.insert(&ident, block);
        }
        Ok(block)
    }

    /// Reads an instruction or a debug record, and says whether it ends the block.
    #[inline]
    fn statement(&mut self, block: BlockId) -> Result<bool> {
        let place = self.parser.place();
        self.parser.caches.locals.operands.clear();
        let ident = match self.parser.peek() {
            b'#' => return self.debug_record(block, place).map(|()| false),
            b'%' => {
                let ident = self.parser.ident()?;
                self.parser.expect(b'=')?;
                Some(ident)
            }
            _ => None,
        };
        let (op, ty) = self.instruction()?;
        let inst = self.body.create(op, ty, &self.parser.caches.locals.operands, place);
        if ty != Type::VOID {
            self.define(ident, inst.into(), ty, place)?;
        } else if ident.is_some() {
            return Err(invalid(place, "this instruction has no result to name"));
        }
        while self.parser.eat(b',') {
            self.attachment(inst)?;
        }
        if self.debug_call.take().is_none_or(|intrinsic| intrinsic.convert(self.parser.module, &mut self.body, inst)) {
            self.body.blocks[block].insts.push(inst);
        }
        Ok(op.is_terminator())
    }

    #[inline]
    fn attachment(&mut self, inst: InstId) -> Result<()> {
        if self.parser.looking_at("!dbg ") {
            self.parser.finish(self.parser.pos + 4);
            let node = self.parser.node()?;
            self.locate(inst, node);
            return Ok(());
        }
        let attachment = self.parser.attachment()?;
        match &self.parser.module.names[attachment.kind] {
            b"dbg" => self.locate(inst, attachment.node),
            _ => self.body.attach(inst, attachment),
        }
        Ok(())
    }

    #[inline]
    fn locate(&mut self, inst: InstId, node: MetadataId) {
        let locations = &mut self.body.locations;
        if locations.last() != Some(&Location::Node(node)) {
            locations.push(Location::Node(node));
        }
        let last = locations.ids().next_back();
        self.body.set_location(inst, last);
    }

    fn debug_record(&mut self, block: BlockId, place: Place) -> Result<()> {
        let parser = &mut self.parser;
        let end = parser.pos + 1 + parser.run_at(parser.pos + 1).len();
        let record = DebugRecord::from_keyword(&parser.text[parser.pos..end]);
        let record = record.ok_or_else(|| parser.expected("a debug record, such as `#dbg_value`"))?;
        parser.finish(end);
        parser.expect(b'(')?;
        // For each operand, whether it may be a value, and not only a node.
        let shape: &[bool] = match record {
            DebugRecord::Label => &[false],
            DebugRecord::Assign => &[true, false, false, false, true, false],
            DebugRecord::Value | DebugRecord::Declare | DebugRecord::DeclareValue => &[true, false, false],
        };
        for &may_be_value in shape {
            let operand =
                if may_be_value { self.metadata_operand()? } else { MetadataOperand::Module(self.parser.node()?) };
            let operand = self.body.metadata_operands.push(operand);
            self.push(operand.into());
            self.parser.expect(b',')?;
        }
        let location = self.parser.node()?;
        self.parser.expect(b')')?;
        let inst = self.body.append(block, Op::Debug(record), Type::VOID, &self.parser.caches.locals.operands, place);
        self.locate(inst, location);
        Ok(())
    }

    fn metadata_operand(&mut self) -> Result<MetadataOperand> {
        if self.parser.eat_word("!DIArgList") {
            let mut values = Vec::new();
            self.parser.expect(b'(')?;
            self.list(b')', |this| this.wrapped_value().map(|value| values.push(value)))?;
            Ok(MetadataOperand::ArgList(values.into()))
        } else if self.parser.peek() == b'!' {
            self.parser.metadata().map(MetadataOperand::Module)
        } else {
            self.wrapped_value().map(MetadataOperand::Value)
        }
    }

    fn wrapped_value(&mut self) -> Result<Value> {
        let place = self.parser.place();
        match self.parser.ty()? {
            Type::METADATA => Err(invalid(place, "metadata cannot wrap a value of type metadata")),
            ty => self.value(ty),
        }
    }

    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.parser.peek() == b'%' { self.local(ty) } else { self.parser.constant(ty).map(Value::from) }
    }

    /// A value where metadata may stand too.
    #[inline]
    pub fn argument(&mut self, ty: Type) -> Result<Value> {
        if ty != Type::METADATA {
            return self.value(ty);
        }
        let operand = self.metadata_operand()?;
        Ok(self.body.metadata_operands.push(operand).into())
    }

    #[inline(always)]
    pub fn push(&mut self, operand: Value) {
        self.parser.caches.locals.operands.push(operand);
    }

    /// Reads the next operand, whose type is not written again.
    #[inline]
    pub fn operand(&mut self, ty: Type) -> Result<()> {
        self.value(ty).map(|value| self.push(value))
    }

    /// Reads the next operand after its type, which it returns.
    #[inline]
    pub fn typed_value(&mut self) -> Result<Type> {
        let ty = self.parser.ty()?;
        self.operand(ty).map(|()| ty)
    }

    /// Reads a comma, and then the next operand after its type, which it returns.
    #[inline]
    pub fn next_typed_value(&mut self) -> Result<Type> {
        self.parser.expect(b',')?;
        self.typed_value()
    }

    /// Reads `label %name` as the next operand.
    #[inline]
    pub fn target(&mut self) -> Result<()> {
        self.parser.expect_word("label")?;
        self.operand(Type::LABEL)
    }

    /// Reads items with commas between them, and then `close`. The opening bracket is already taken.
    #[inline]
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = !self.parser.eat(close);
        while more {
            item(self)?;
            more = self.parser.list_goes_on(close)?;
        }
        Ok(())
    }
}

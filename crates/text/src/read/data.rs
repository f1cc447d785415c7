//! Structured data: `{ key: value, ... }`, the payload of extended metadata, target types and `ext`.

use palisade_ir::{ConstantKind, Data, Field, Record, Result, display_string};
use rustc_hash::FxHashSet;

use super::parser::{Parser, invalid};

impl Parser<'_> {
    pub fn record(&mut self) -> Result<Record> {
        let (mut fields, mut keys) = (Vec::new(), FxHashSet::default());
        self.expect(b'{')?;
        self.data_list(b'}', |parser| {
            let key = parser.record_key(&mut keys)?;
            parser.data().map(|value| fields.push(Field { key, value }))
        })?;
        Ok(Record(fields.into()))
    }

    #[inline(never)]
    fn record_key(&mut self, keys: &mut FxHashSet<palisade_ir::Name>) -> Result<palisade_ir::Name> {
        let place = self.place();
        let key = match self.run_at(self.pos) {
            [] if self.peek() == b'"' => self.string()?,
            [] => return Err(self.expected("a key")),
            word => {
                self.finish(self.pos + word.len());
                word.into()
            }
        };
        self.expect(b':')?;
        let name = self.common_name(&key);
        if !keys.insert(name) {
            return Err(invalid(place, format_args!("the key {} is repeated", display_string(&key))));
        }
        Ok(name)
    }

    fn data(&mut self) -> Result<Data> {
        match self.peek() {
            b'{' => Ok(Data::Record(Box::new(self.nested(Self::record)?))),
            b'[' => {
                let mut items = Vec::new();
                self.bump();
                self.nested(|parser| parser.data_list(b']', |parser| parser.data().map(|item| items.push(item))))?;
                Ok(Data::list(items))
            }
            _ if self.eat_word("metadata") => Ok(self.metadata_or_null()?.map_or(Data::Null, Data::Metadata)),
            _ => self.plain_data(),
        }
    }

    #[inline(never)]
    fn plain_data(&mut self) -> Result<Data> {
        if self.peek() == b'"' {
            return Ok(Data::String(self.interned_string()?));
        }
        if self.eat_word("type") {
            return Ok(Data::Type(self.result_type()?));
        }
        let start = self.pos;
        let Some(ty) = self.ty().ok().filter(|ty| ty.is_int() || ty.float_kind().is_some()) else {
            self.pos = start;
            return Err(self.expected("a number after its type, a string, `type`, `metadata`, `[` or `{`"));
        };
        let place = self.place();
        let constant = self.constant(ty)?;
        match self.module.constants[constant].kind {
            ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) => Ok(Data::Scalar(constant)),
            _ => Err(invalid(place, "structured data holds plain numbers; other constants go after `metadata`")),
        }
    }

    /// Like [`Self::list`], but a comma may follow the last item.
    fn data_list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.list_goes_on(close)? {
                break;
            }
        }
        Ok(())
    }
}

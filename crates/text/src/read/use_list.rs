//! What is checked only for its form: the order of use lists, and summaries for link-time optimisation.

use palisade_ir::Result;

use super::constant::undefined_global;
use super::parser::{Parser, Pass, invalid};

impl Parser<'_> {
    /// A `uselistorder` or `uselistorder_bb` outside functions. The names in it are checked in the final pass.
    pub fn global_use_list_order(&mut self) -> Result<()> {
        if self.eat_word("uselistorder") {
            self.typed_constant()?;
            return self.use_list_indices();
        }
        self.expect_word("uselistorder_bb")?;
        let place = self.place();
        let function = self.expect_ident(b'@', "the name of a function")?;
        self.expect(b',')?;
        let label_place = self.place();
        let label = self.expect_ident(b'%', "the label of a block")?;
        if label.name().is_empty() {
            return Err(invalid(label_place, "`uselistorder_bb` needs a block with a name"));
        }
        if self.pass == Pass::Final {
            let symbol = self.symbols.globals.get(&function).ok_or_else(|| undefined_global(&function, place))?;
            self.block_of(symbol, place, &label, label_place)?;
        }
        self.use_list_indices()
    }

    /// `, { 1, 0 }`.
    pub fn use_list_indices(&mut self) -> Result<()> {
        self.expect(b',')?;
        let (place, mut indices) = (self.place(), Vec::new());
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.unsigned32().map(|index| indices.push(index)))?;
        let changes_nothing = indices.is_sorted();
        indices.sort_unstable();
        if changes_nothing || !indices.iter().copied().eq(0..indices.len() as u32) {
            return Err(invalid(place, "the indices must be those from 0 on, each once, in a new order"));
        }
        Ok(())
    }

    /// The tokens from here to `end`, on one line and without comments.
    pub fn tokens_until(&mut self, end: usize) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        while self.pos < end {
            let (start, first) = (self.pos, self.peek());
            if first == b'"' {
                line.extend_from_slice(palisade_ir::display_string(&self.string()?).to_string().as_bytes());
            } else {
                self.bump();
                line.push(first);
                line.extend((self.pos > start + 1 && self.pos < end).then_some(b' '));
            }
        }
        Ok(line)
    }

    /// `^0 = kind: (...)`, or `^0 = kind: 7`.
    pub fn skip_summary(&mut self) -> Result<()> {
        self.sigil_number()?;
        self.expect(b'=')?;
        let kind = self.run_at(self.pos);
        if !matches!(kind, b"module" | b"gv" | b"typeid" | b"typeidCompatibleVTable" | b"flags" | b"blockcount") {
            return Err(self.expected("the kind of a summary entry"));
        }
        self.finish(self.pos + kind.len());
        self.expect(b':')?;
        if !self.eat(b'(') {
            return self.unsigned(u64::MAX).map(drop);
        }
        let mut depth = 1usize;
        while depth > 0 {
            match self.peek() {
                _ if self.at_end() => return Err(self.expected("`)`")),
                b'"' => _ = self.string()?,
                byte => {
                    depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                    self.bump();
                }
            }
        }
        Ok(())
    }
}

//! Where variables are: one expression for a variable that stays put, and a list for one that moves.

use std::ops::Range;

use palisade_ir::MetadataId;
use palisade_ir::debug_info::{Key, Node};
use smallvec::SmallVec;

use crate::describer::Describer;
use crate::expression::{Operand, Piece, Translator};
use crate::scopes::{Function, Variable};
use crate::section::{Part, Section, Target};

/// How many pieces of a variable are stated at one address. Each change repeats them all.
const PIECE_LIMIT: usize = 64;

type Pieces<'a> = SmallVec<[Piece<'a>; 4]>;

impl<'a> Describer<'a> {
    fn translator(&self, ty: Option<MetadataId>) -> Translator {
        Translator { address_bytes: self.address_bytes, variable_bits: self.size_bits(ty) }
    }

    pub fn global_location(&mut self, variable: MetadataId, ty: Option<MetadataId>) {
        let module = self.module;
        let piece = |(global, expression): (Option<_>, Option<_>)| {
            let operand = global.map_or(Operand::None, |id| match module.globals[id].thread_local {
                Some(_) => Operand::ThreadLocal(id),
                None => Operand::Global(id),
            });
            let piece = Piece::new(module, operand, expression, true);
            (global.is_some() || piece.constant().is_some()).then_some(piece)
        };
        let mut pieces: Pieces = self.holders.remove(&variable).into_iter().flatten().filter_map(piece).collect();
        // Globals that hold the same piece are equally good, and better than a constant.
        pieces.sort_by_key(|piece| piece.bits().start);
        pieces.dedup_by_key(|piece| piece.bits());

        if let [piece] = pieces[..]
            && let Some(value) = piece.constant().filter(|_| piece.is_whole())
        {
            return match self.is_unsigned(ty) {
                true => self.tree.number(gimli::DW_AT_const_value, value),
                false => self.tree.signed(gimli::DW_AT_const_value, value as i64),
            };
        }
        if self.translator(ty).describe(&mut pieces, &mut self.scratch) {
            self.tree.expression(gimli::DW_AT_location, &self.scratch);
        }
    }

    pub fn local_location(&mut self, function: &Function, variable: &Variable, node: Node) {
        let size = function.size();
        let ranges = variable.pieces.iter().flat_map(|&index| &function.fragment.variables[index as usize].ranges);
        let spans = ranges.map(|range| {
            let code = if range.end == u32::MAX { 0..size } else { range.start..range.end.min(size) };
            (code, Piece::new(self.module, Operand::Local(range.operand), Some(range.expression), range.is_address))
        });
        let mut spans: SmallVec<[_; 8]> = spans.filter(|(code, _)| !code.is_empty()).collect();
        if spans.is_empty() {
            return;
        }
        let translator = self.translator(node.reference(Key::Type));
        let scope = &function.scopes[variable.scope].code;
        let covers_scope = |code: &Range<u32>| code.start <= scope[0].start && code.end >= scope[scope.len() - 1].end;
        if spans.iter().all(|(code, _)| covers_scope(code)) {
            let mut pieces: Pieces = spans.into_iter().map(|(_, piece)| piece).collect();
            if translator.describe(&mut pieces, &mut self.scratch) {
                self.tree.expression(gimli::DW_AT_location, &self.scratch);
            }
        } else {
            spans.sort_by_key(|(code, _)| code.start);
            self.location_list(Target::Code(function.index), &spans, translator);
        }
    }

    /// Cuts the code wherever a span starts or ends, and describes each stretch by the pieces that hold in it.
    fn location_list(&mut self, function: Target, spans: &[(Range<u32>, Piece)], translator: Translator) {
        let mut list = List { function, address_bytes: self.address_bytes, offset: None, last: None };
        let mut spans = spans.iter().peekable();
        let mut holding = SmallVec::<[&(Range<u32>, Piece); 4]>::new();
        let mut previous = Section::default();
        let mut start = 0;
        loop {
            holding.retain(|(code, _)| code.end > start);
            while let Some(span) = spans.next_if(|(code, _)| code.start == start) {
                holding.extend((holding.len() < PIECE_LIMIT).then_some(span));
            }
            let next_start = spans.peek().map(|(code, _)| code.start);
            let Some(end) = holding.iter().map(|(code, _)| code.end).chain(next_start).min() else { break };
            let mut pieces: Pieces = holding.iter().map(|(_, piece)| *piece).collect();
            if translator.describe(&mut pieces, &mut self.scratch) {
                match &mut list.last {
                    Some(last) if last.end == start && previous.bytes == self.scratch.bytes => last.end = end,
                    _ => {
                        list.flush(&previous, &mut self.location_lists);
                        list.last = Some(start..end);
                        std::mem::swap(&mut previous, &mut self.scratch);
                    }
                }
            }
            start = end;
        }
        list.flush(&previous, &mut self.location_lists);
        if let Some(offset) = list.offset {
            self.location_lists.byte(gimli::DW_LLE_end_of_list.0);
            self.tree.section_offset(gimli::DW_AT_location, Part::LocationLists, offset);
        }
    }
}

/// A location list, which is started only once it has an entry.
struct List {
    function: Target,
    address_bytes: u8,
    offset: Option<u32>,
    /// The code of an entry that is not yet written, since it may still grow.
    last: Option<Range<u32>>,
}

impl List {
    fn flush(&mut self, expression: &Section, lists: &mut Section) {
        let Some(code) = self.last.take() else { return };
        if self.offset.is_none() {
            self.offset = Some(lists.start_list(self.address_bytes));
            lists.byte(gimli::DW_LLE_base_address.0);
            lists.address(self.function, 0, self.address_bytes);
        }
        lists.byte(gimli::DW_LLE_offset_pair.0);
        lists.unsigned(code.start.into());
        lists.unsigned(code.end.into());
        lists.counted(expression);
    }
}

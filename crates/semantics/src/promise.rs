//! Reads what attributes and metadata promise of a value, and of a function's arithmetic.

use palisade_ir::{Align, Attachment, AttrKind, AttrSetData, Attribute, Constant, Metadata, Module};

#[derive(Default)]
pub struct Promises {
    /// The value is in one range of each list.
    pub ranges: Vec<Vec<[Constant; 2]>>,
    pub excluded_classes: u16,
    pub align: Align,
    pub is_non_null: bool,
    /// Whether poison and undef are undefined behaviour.
    pub is_defined: bool,
    pub dereferenceable_bytes: u64,
    pub dereferenceable_or_null_bytes: u64,
}

impl Promises {
    pub fn of_attributes<'a>(sets: impl IntoIterator<Item = &'a AttrSetData>) -> Self {
        let mut promises = Self::default();
        for attribute in sets.into_iter().flat_map(AttrSetData::attributes) {
            match *attribute {
                Attribute::Flag(kind) => _ = promises.add(kind, 0),
                Attribute::Int(kind, number) => _ = promises.add(kind, number),
                Attribute::Range(low, high) => promises.add_ranges(vec![[low, high]]),
                _ => {}
            }
        }
        promises
    }

    /// Returns whether the metadata is of a kind that is understood.
    pub fn add_metadata(&mut self, module: &Module, attachment: Attachment) -> bool {
        let constant = |operand: &Option<_>| match module.metadata[(*operand)?] {
            Metadata::Constant(constant) => Some(constant),
            _ => None,
        };
        let mut constants = module.metadata[attachment.node].operands().iter().filter_map(constant);
        // Metadata is named after the attribute that means the same.
        match AttrKind::from_keyword(&module.names[attachment.kind]) {
            Some(AttrKind::Range) => {
                self.add_ranges(Vec::from_iter(constants).as_chunks().0.to_vec());
                true
            }
            Some(kind) => {
                self.add(kind, constants.next().and_then(|first| module.constants[first].as_unsigned()).unwrap_or(0))
            }
            None => false,
        }
    }

    fn add_ranges(&mut self, ranges: Vec<[Constant; 2]>) {
        if !self.ranges.contains(&ranges) {
            self.ranges.push(ranges);
        }
    }

    fn add(&mut self, kind: AttrKind, number: u64) -> bool {
        use AttrKind::*;
        match kind {
            NoUndef => {}
            Dereferenceable => self.dereferenceable_bytes = self.dereferenceable_bytes.max(number),
            DereferenceableOrNull => {
                self.dereferenceable_or_null_bytes = self.dereferenceable_or_null_bytes.max(number)
            }
            NonNull => self.is_non_null = true,
            Alignment => self.align = self.align.max(Align::from_bytes(number).unwrap_or_default()),
            NoFpClass => self.excluded_classes |= number as u16,
            _ => return false,
        }
        self.is_defined |= matches!(kind, NoUndef | Dereferenceable | DereferenceableOrNull);
        true
    }
}

/// Whether a function with these attributes may take subnormal numbers for zero, as operands or as results.
pub fn flushes_subnormals(module: &Module, attributes: &AttrSetData) -> bool {
    let modes = ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| attributes.string(&module.names, key));
    modes
        .into_iter()
        .flatten()
        .flat_map(|pair| pair.split(|&byte| byte == b','))
        .any(|mode| !matches!(mode, b"" | b"ieee"))
}

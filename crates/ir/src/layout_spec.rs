//! The `target datalayout` string (LangRef, "Data Layout").

use crate::{Align, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    pub big_endian: bool,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    pub(crate) aggregate: Alignments,
    /// These three are sorted by width in bits.
    pub(crate) ints: Vec<(u32, Alignments)>,
    pub(crate) floats: Vec<(u32, Alignments)>,
    pub(crate) vectors: Vec<(u32, Alignments)>,
    /// Sorted by address space; the first is always space 0.
    pointers: Vec<(u32, PointerSpec)>,
    non_integral_spaces: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignments {
    pub abi: Align,
    pub preferred: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerSpec {
    pub size_bits: u32,
    pub index_bits: u32,
    pub align: Alignments,
}

impl Default for DataLayout {
    fn default() -> Self {
        let bytes = |abi, preferred| {
            let align = |bytes| Align::from_bytes(bytes).expect("a power of two");
            Alignments { abi: align(abi), preferred: align(preferred) }
        };
        Self {
            text: String::new(),
            big_endian: false,
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            aggregate: bytes(1, 8),
            ints: vec![(8, bytes(1, 1)), (16, bytes(2, 2)), (32, bytes(4, 4)), (64, bytes(4, 8))],
            floats: vec![(16, bytes(2, 2)), (32, bytes(4, 4)), (64, bytes(8, 8)), (128, bytes(16, 16))],
            vectors: vec![(64, bytes(8, 8)), (128, bytes(16, 16))],
            pointers: vec![(0, PointerSpec { size_bits: 64, index_bits: 64, align: bytes(8, 8) })],
            non_integral_spaces: Vec::new(),
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).map_err(|cause| Error::invalid(format!("in the data layout, `{part}`: {cause}")))?;
        }
        Ok(layout)
    }

    /// The string as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn pointer(&self, address_space: u32) -> PointerSpec {
        self.pointers.iter().find(|entry| entry.0 == address_space).unwrap_or(&self.pointers[0]).1
    }

    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral_spaces.contains(&address_space)
    }

    fn apply(&mut self, part: &str) -> Parsed<()> {
        let (letter, rest) = part.split_at_checked(1).ok_or("expected a specification")?;
        let fields: Vec<&str> = rest.split(':').collect();
        match (letter, &fields[..]) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("P", [space]) => self.program_address_space = number(space)?,
            ("A", [space]) => self.alloca_address_space = number(space)?,
            ("G", [space]) => self.globals_address_space = number(space)?,
            ("S", [bits]) => _ = alignment(bits)?,
            ("F", [spec]) => _ = alignment(spec.strip_prefix(['i', 'n']).ok_or("expected `Fi` or `Fn`")?)?,
            ("m", ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) => {}
            ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
                self.non_integral_spaces
                    .extend(spaces.iter().map(|space| positive(space)).collect::<Parsed<Vec<_>>>()?);
            }
            ("n", widths) => widths.iter().try_for_each(|width| positive(width).map(drop))?,
            ("a", ["" | "0", "0"]) => self.aggregate = Alignments { abi: Align::ONE, preferred: Align::ONE },
            ("a", ["" | "0", "0", preferred]) => self.aggregate = alignments(&["8", preferred])?,
            ("a", ["" | "0", aligns @ ..]) => self.aggregate = alignments(aligns)?,
            ("i", ["8", abi, ..]) if *abi != "8" => return Err("i8 must be aligned to 8 bits"),
            ("i", [bits, aligns @ ..]) => put(&mut self.ints, positive(bits)?, alignments(aligns)?),
            ("f", [bits, aligns @ ..]) => put(&mut self.floats, positive(bits)?, alignments(aligns)?),
            ("v", [bits, aligns @ ..]) => put(&mut self.vectors, positive(bits)?, alignments(aligns)?),
            ("p", [space, size, rest @ ..]) if rest.len() <= 3 => self.apply_pointer(space, size, rest)?,
            // Old modules describe stack objects, which LLVM has long ignored.
            ("s", _) => {}
            _ => return Err("unknown or malformed specification"),
        }
        Ok(())
    }

    fn apply_pointer(&mut self, space: &str, size: &str, rest: &[&str]) -> Parsed<()> {
        // Letters before the number mark unstable or external pointers, and a name may follow in brackets.
        let space = space.trim_start_matches(['u', 'e']).split('(').next().unwrap_or_default();
        let space = if space.is_empty() { 0 } else { number(space)? };
        let size_bits = positive(size)?;
        let index_bits = rest.get(2).map_or(Ok(size_bits), |bits| positive(bits))?;
        if index_bits > size_bits {
            return Err("an index cannot be wider than its pointer");
        }
        let align = alignments(&rest[..rest.len().min(2)])?;
        put(&mut self.pointers, space, PointerSpec { size_bits, index_bits, align });
        Ok(())
    }
}

type Parsed<T> = Result<T, &'static str>;

fn put<T>(table: &mut Vec<(u32, T)>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}

fn number(text: &str) -> Parsed<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24).ok_or("expected a number below 2^24")
}

fn positive(text: &str) -> Parsed<u32> {
    Some(number(text)?).filter(|&number| number != 0).ok_or("zero is not allowed here")
}

/// An alignment in bits; zero means that none is given.
fn alignment(text: &str) -> Parsed<Option<Align>> {
    match number(text)? {
        0 => Ok(None),
        bits => Align::from_bytes(u64::from(bits / 8))
            .filter(|_| bits % 8 == 0 && bits < 1 << 16)
            .map(Some)
            .ok_or("an alignment must be a power of two of bytes, below 2^16 bits"),
    }
}

fn alignments(fields: &[&str]) -> Parsed<Alignments> {
    let given = |text| alignment(text)?.ok_or("an alignment cannot be zero");
    let (abi, preferred) = match *fields {
        [both] => (given(both)?, given(both)?),
        [abi, preferred] => (given(abi)?, given(preferred)?),
        _ => return Err("expected one or two alignments"),
    };
    if preferred < abi {
        Err("the preferred alignment is below the required one")
    } else {
        Ok(Alignments { abi, preferred })
    }
}

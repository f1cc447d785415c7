//! Cuts the code into functions, by the symbols and, where those are stripped, by the unwind table.

use std::collections::BTreeMap;

use object::{Object, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Function, Image, Machine};

/// The version and the encodings that linkers use in `.eh_frame_hdr`.
const USUAL_INDEX: u64 = 0x3b03_1b01;

#[derive(Default)]
struct Start {
    symbol: Vec<u8>,
    /// 0 if it is not known.
    size: u64,
    is_thumb: bool,
}

pub fn find(image: &Image, file: &object::File, sections: &FxHashMap<usize, u64>) -> Vec<Function> {
    let mut starts = BTreeMap::<u64, Start>::new();
    for symbol in file.symbols().chain(file.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let Some(section) = symbol.section_index().and_then(|index| sections.get(&index.0)) else { continue };
        let address = if image.is_linked { symbol.address() } else { section.wrapping_add(symbol.address()) };
        let is_thumb = image.machine == Machine::Arm && address & 1 == 1;
        let start = starts.entry(address - u64::from(is_thumb)).or_default();
        if start.symbol.is_empty() || symbol.size() > start.size {
            *start = Start { symbol: symbol.name_bytes().unwrap_or_default().to_vec(), size: symbol.size(), is_thumb };
        }
    }
    for (address, size) in unwound_ranges(image) {
        let start = starts.entry(address).or_default();
        start.size = if start.size == 0 { size } else { start.size };
    }

    let mut functions = Vec::new();
    for region in image.regions.iter().filter(|region| region.is_code) {
        let (mut address, end) = (region.address, region.address + region.bytes.len() as u64);
        while address < end {
            let next = starts.range(address + 1..end).next().map_or(end, |next| *next.0);
            let Start { symbol, size, is_thumb } = starts.remove(&address).unwrap_or_default();
            let size = if size == 0 { next - address } else { size.min(end - address) };
            let shown_address = if image.is_linked { address } else { address - region.address };
            functions.push(Function { symbol, section: region.name.clone(), address, size, shown_address, is_thumb });
            address += size;
        }
    }
    functions
}

fn unwound_ranges(image: &Image) -> impl Iterator<Item = (u64, u64)> {
    let index = image.regions.iter().find(|region| region.name == ".eh_frame_hdr");
    let index = index.filter(|index| image.constant(index.address, 4) == Some(USUAL_INDEX));
    index.into_iter().flat_map(move |index| {
        let rows = index.bytes.get(12..).unwrap_or_default().as_chunks::<4>().0.chunks_exact(2);
        let address = |field: [u8; 4]| index.address.wrapping_add_signed(i32::from_le_bytes(field).into());
        rows.filter_map(move |row| Some((address(row[0]), image.constant(address(row[1]).wrapping_add(12), 4)?)))
    })
}

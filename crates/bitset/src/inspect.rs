//! Reads, from a built file, the tables that the run-time support would consult.

use object::Object;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::directory::{self, HEADER_BYTES, MEMBER_BYTES, RANGE_BYTES, RANGES_SECTION, UNSEALED_SIZE, integer};
use crate::names::UNTYPED;
use crate::sets::Kind;

/// More alternatives than a check can have, which ends a cycle in a damaged file.
const ALTERNATIVES_LIMIT: usize = 64;

/// The bytes from an address to the end of its section, if they are read-only.
pub type Memory<'a> = &'a dyn Fn(u64) -> Option<&'a [u8]>;

#[derive(Default)]
pub struct Directory {
    /// The addresses of [`CHECK`](crate::runtime::CHECK) and [`ASK`](crate::runtime::ASK).
    pub entries: Option<[u64; 2]>,
    /// The address and the name of each member, by key. Nothing, in an object.
    members: Option<FxHashMap<u64, Vec<(i32, i32)>>>,
    /// Sorted.
    ranges: Vec<(u64, u64)>,
    is_checked_object: bool,
}

/// What the support is told by one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub expected: String,
    pub reports: bool,
    pub is_strict: bool,
    /// How many members of this file it accepts. Nothing, in an object.
    pub member_count: Option<u64>,
}

impl Directory {
    pub fn read(file: &object::File, memory: Memory) -> Self {
        let is_checked_object =
            file.kind() == object::ObjectKind::Relocatable && file.section_by_name(RANGES_SECTION).is_some();
        Self::read_linked(file, memory).unwrap_or(Self { is_checked_object, ..Self::default() })
    }

    fn read_linked(file: &object::File, memory: Memory) -> Option<Self> {
        let start = directory::find(file)?;
        let (header, rest) = memory(start)?.split_at_checked(HEADER_BYTES)?;
        let (rows, rest) = rest.split_at_checked(integer(header, 0)? as u32 as usize * MEMBER_BYTES)?;
        let address = |distance: i32| start.wrapping_add_signed(distance.into());
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for row in rows.chunks(MEMBER_BYTES) {
            members.entry(key(row, 8)?).or_default().push((integer(row, 0)?, integer(row, 4)?));
        }
        let ranges = rest.chunks_exact(RANGE_BYTES).take(integer(header, 4)? as usize);
        let ranges = ranges.map(|row| Some((address(integer(row, 0)?), little_endian(&row[4..]))));
        let is_sealed = |ranges: &Vec<(u64, u64)>| {
            !ranges.is_empty()
                && ranges.is_sorted()
                && ranges.iter().all(|range| (1..UNSEALED_SIZE.into()).contains(&range.1))
        };
        let ranges = ranges.collect::<Option<_>>().filter(is_sealed)?;
        let entries = [integer(header, 8)?, integer(header, 12)?];
        Some(Self {
            entries: (entries[0] != 0).then(|| entries.map(address)),
            members: Some(members),
            ranges,
            is_checked_object: false,
        })
    }

    /// Whether the code at this address says that it was compiled for control-flow integrity.
    pub fn claims(&self, address: u64) -> bool {
        let before = &self.ranges[..self.ranges.partition_point(|range| range.0 <= address)];
        self.is_checked_object || before.last().is_some_and(|&(start, size)| address.wrapping_sub(start) < size)
    }

    /// Nothing in a linked file without a sound directory, where the support could take any code to have no checks.
    pub fn site(&self, address: u64, memory: Memory) -> Option<Site> {
        (self.members.is_some() || self.is_checked_object).then_some(())?;
        let follow = |record: u64, offset: usize| {
            let distance = integer(memory(record)?, offset).filter(|&distance| distance != 0)?;
            Some(record.wrapping_add(offset as u64).wrapping_add_signed(distance.into()))
        };
        let (mut names, mut accepted, mut is_strict) = (Vec::new(), FxHashSet::default(), true);
        for expectation in std::iter::successors(follow(address, 0), |&last| follow(last, 32)).take(ALTERNATIVES_LIMIT)
        {
            let bytes = memory(expectation)?;
            let name = memory(follow(expectation, 24)?)?.split(|&byte| byte == 0).next()?;
            names.push(String::from_utf8_lossy(name));
            let last = integer(bytes, 36)?;
            let is_function = last & 0xffff <= Kind::Method as i32;
            is_strict &= last >> 16 != 0;
            let keys =
                [key(bytes, 0)?, key(bytes, 8)?, key(bytes, 16)?].into_iter().chain(is_function.then_some(UNTYPED));
            let members = keys.filter_map(|key| self.members.as_ref()?.get(&key)).flatten();
            accepted.extend(members.map(|&(address, name)| if is_function { name } else { address }));
        }
        let member_count = self.members.as_ref().map(|_| accepted.len() as u64);
        (!names.is_empty()).then(|| Site {
            expected: names.join(" or "),
            reports: follow(address, 12).is_some(),
            is_strict,
            member_count,
        })
    }
}

fn key(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..offset + 8).map(little_endian)
}

/// A number of at most eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

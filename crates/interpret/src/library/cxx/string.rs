//! The members of `std::string`, which GNU's headers leave to the library before C++20.
//!
//! A string is a pointer, a length, and then either its characters or the capacity of the block that has them.

use super::super::Arguments;
use super::super::string::{Wanted, compare_memory};
use crate::machine::Machine;
use crate::memory::{Kind, Request};
use crate::stop::{Result, undefined_behaviour};
use crate::word::{Pointer, Word};

const LENGTH: u64 = 8;
const LOCAL: u64 = 16;
const LOCAL_CAPACITY: u64 = 15;
const MAX_SIZE: u64 = i64::MAX as u64 / 2;
const NPOS: u64 = u64::MAX;

shims! { ALLOCATOR, "_ZNSaIcE":
    "C1Ev" | "C2Ev" | "D1Ev" | "D2Ev" ":p" |_, _| ();
    "C1ERKS_" | "C2ERKS_" ":pp" |_, _| ();
}

shims! { CHANGING, "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE":
    "C1Ev" | "C2Ev" ":p" |m, a| this(m, a).construct(Text::NOTHING)?;
    "C1ERKS3_" | "C2ERKS3_" ":pp" |m, a| this(m, a).construct(Text::NOTHING)?;
    "C1ERKS4_" | "C2ERKS4_" ":pp" |m, a| whole(m, a, 1).and_then(|text| this(m, a).construct(text))?;
    "C1EPKcRKS3_" | "C2EPKcRKS3_" ":ppp" |m, a| c_text(m, a, 1).and_then(|text| this(m, a).construct(text))?;
    "C1EPKcmRKS3_" | "C2EPKcmRKS3_" ":pplp" |m, a| this(m, a).construct(counted(a, 1))?;
    "C1EmcRKS3_" | "C2EmcRKS3_" ":plcp" |m, a| this(m, a).construct(repeated(a, 1))?;
    "C1ERKS4_mm" | "C2ERKS4_mm" ":ppll" |m, a| part(m, a, 1).and_then(|text| this(m, a).construct(text))?;
    "C1EOS4_" | "C2EOS4_" ":pp" |m, a| {
        this(m, a).construct(Text::NOTHING).and_then(|()| this(m, a).swap(a.pointer(1)))?
    };
    "C1ESt16initializer_listIcERKS3_" ":pplp" |m, a| this(m, a).construct(counted(a, 1))?;
    "C2ENS4_12__sv_wrapperERKS3_" ":plpp" |m, a| this(m, a).construct(Text::At(a.pointer(2), a.size(1)))?;
    "17_S_to_string_viewESt17basic_string_viewIcS2_E" "lp:lp" |_, a| (a.word(0), a.word(1));
    "12__sv_wrapperC1ESt17basic_string_viewIcS2_E" ":plp" |m, a| {
        m.memory.set_integer(a.pointer(0), 8, a.size(1))?;
        m.memory.set_pointer(a.pointer(0).plus(8), a.pointer(2))?
    };
    "D1Ev" | "D2Ev" | "10_M_disposeEv" ":p" |m, a| this(m, a).dispose()?;
    "12_M_constructEmc" ":plc" |m, a| this(m, a).construct(repeated(a, 1))?;
    "12_Alloc_hiderC1EPcRKS3_" | "12_Alloc_hiderC2EPcRKS3_"
        | "12_Alloc_hiderC1EPcOS3_" | "12_Alloc_hiderC2EPcOS3_" ":ppp" |m, a| {
        m.memory.set_pointer(a.pointer(0), a.pointer(1))?
    };
    "7_M_dataEPc" ":pp" |m, a| m.memory.set_pointer(a.pointer(0), a.pointer(1))?;
    "9_M_lengthEm" ":pl" |m, a| m.memory.set_integer(a.pointer(0).plus(LENGTH), 8, a.size(1))?;
    "13_M_set_lengthEm" ":pl" |m, a| this(m, a).set_length(a.size(1))?;
    "11_M_capacityEm" ":pl" |m, a| m.memory.set_integer(a.pointer(0).plus(LOCAL), 8, a.size(1))?;
    "13_M_local_dataEv" "p:p" |_, a| a.pointer(0).plus(LOCAL);
    "16_M_get_allocatorEv" "p:p" |_, a| a.pointer(0);
    "10_M_destroyEm" ":pl" |m, a| this(m, a).data().and_then(|data| m.operator_delete(data))?;
    "9_M_createERmm" "p:ppl" |m, a| {
        let (block, capacity) = m.memory.integer(a.pointer(1), 8).and_then(|wanted| create(m, wanted, a.size(2)))?;
        m.memory.set_integer(a.pointer(1), 8, capacity).map(|()| block)?
    };
    "9_M_mutateEmmPKcm" ":pllpl" |m, a| this(m, a).move_to_new_block(a.size(1), a.size(2), counted(a, 3), 0)?;
    "7_S_copyEPcPKcm" ":ppl" |m, a| m.memory.copy(a.pointer(0), a.pointer(1), a.size(2))?;
    "13_S_copy_charsEPcPKcS7_" | "13_S_copy_charsEPcS5_S5_"
        | "13_S_copy_charsEPcN9__gnu_cxx17__normal_iteratorIS5_S4_EES8_"
        | "13_S_copy_charsEPcN9__gnu_cxx17__normal_iteratorIPKcS4_EESA_" ":ppp" |m, a| {
        m.memory.copy(a.pointer(0), a.pointer(1), distance(a, 1))?
    };

    "aSERKS4_" | "6assignERKS4_" | "9_M_assignERKS4_" "p:pp" |m, a| {
        whole(m, a, 1).and_then(|text| this(m, a).assign(text))?
    };
    "aSEOS4_" | "6assignEOS4_" "p:pp" |m, a| {
        this(m, a).swap(a.pointer(1))?;
        String(m, a.pointer(1)).set_length(0).map(|()| a.pointer(0))?
    };
    "aSEPKc" | "6assignEPKc" "p:pp" |m, a| c_text(m, a, 1).and_then(|text| this(m, a).assign(text))?;
    "aSEc" "p:pc" |m, a| this(m, a).assign(Text::Repeated(a.word(1), 1))?;
    "6assignEPKcm" "p:ppl" |m, a| this(m, a).assign(counted(a, 1))?;
    "6assignERKS4_mm" "p:ppll" |m, a| part(m, a, 1).and_then(|text| this(m, a).assign(text))?;
    "6assignEmc" "p:plc" |m, a| this(m, a).assign(repeated(a, 1))?;
    "pLERKS4_" | "6appendERKS4_" "p:pp" |m, a| whole(m, a, 1).and_then(|text| this(m, a).append(text))?;
    "pLEPKc" | "6appendEPKc" "p:pp" |m, a| c_text(m, a, 1).and_then(|text| this(m, a).append(text))?;
    "pLEc" | "9push_backEc" "p:pc" |m, a| this(m, a).append(Text::Repeated(a.word(1), 1))?;
    "6appendEPKcm" | "9_M_appendEPKcm" "p:ppl" |m, a| this(m, a).append(counted(a, 1))?;
    "6appendEmc" "p:plc" |m, a| this(m, a).append(repeated(a, 1))?;
    "6appendERKS4_mm" "p:ppll" |m, a| part(m, a, 1).and_then(|text| this(m, a).append(text))?;
    "6insertEmRKS4_" "p:plp" |m, a| whole(m, a, 2).and_then(|text| this(m, a).replace(a.size(1), 0, text))?;
    "6insertEmPKc" "p:plp" |m, a| c_text(m, a, 2).and_then(|text| this(m, a).replace(a.size(1), 0, text))?;
    "6insertEmPKcm" "p:plpl" |m, a| this(m, a).replace(a.size(1), 0, counted(a, 2))?;
    "6insertEmRKS4_mm" "p:plpll" |m, a| part(m, a, 2).and_then(|text| this(m, a).replace(a.size(1), 0, text))?;
    "6insertEmmc" "p:pllc" |m, a| this(m, a).replace(a.size(1), 0, repeated(a, 2))?;
    "7replaceEmmRKS4_" "p:pllp" |m, a| whole(m, a, 3).and_then(|text| this(m, a).replace(a.size(1), a.size(2), text))?;
    "7replaceEmmPKc" "p:pllp" |m, a| c_text(m, a, 3).and_then(|text| this(m, a).replace(a.size(1), a.size(2), text))?;
    "7replaceEmmPKcm" | "10_M_replaceEmmPKcm" "p:pllpl" |m, a| this(m, a).replace(a.size(1), a.size(2), counted(a, 3))?;
    "7replaceEmmmc" | "14_M_replace_auxEmmmc" "p:plllc" |m, a| {
        this(m, a).replace(a.size(1), a.size(2), repeated(a, 3))?
    };
    "5eraseEmm" | "8_M_eraseEmm" "p:pll" |m, a| this(m, a).replace(a.size(1), a.size(2), Text::NOTHING)?;
    "5eraseEN9__gnu_cxx17__normal_iteratorIPKcS4_EE" "p:pp" |m, a| this(m, a).splice(a.pointer(1), 1, Text::NOTHING)?;
    "5eraseEN9__gnu_cxx17__normal_iteratorIPKcS4_EES9_" "p:ppp" |m, a| {
        this(m, a).splice(a.pointer(1), distance(a, 1), Text::NOTHING)?
    };
    "6insertEN9__gnu_cxx17__normal_iteratorIPKcS4_EEc" "p:ppc" |m, a| {
        this(m, a).splice(a.pointer(1), 0, Text::Repeated(a.word(2), 1))?
    };
    "7replaceEN9__gnu_cxx17__normal_iteratorIPKcS4_EES9_NS6_IPcS4_EESB_"
        | "7replaceEN9__gnu_cxx17__normal_iteratorIPKcS4_EES9_S9_S9_"
        | "7replaceEN9__gnu_cxx17__normal_iteratorIPKcS4_EES9_S8_S8_" "p:ppppp" |m, a| {
        this(m, a).splice(a.pointer(1), distance(a, 1), Text::At(a.pointer(3), distance(a, 3))).map(|_| a.pointer(0))?
    };
    "8pop_backEv" ":p" |m, a| this(m, a).last().and_then(|last| this(m, a).set_length(last))?;
    "5clearEv" ":p" |m, a| this(m, a).set_length(0)?;
    "6resizeEm" ":pl" |m, a| this(m, a).resize(a.size(1), Word::ZERO)?;
    "6resizeEmc" ":plc" |m, a| this(m, a).resize(a.size(1), a.word(2))?;
    "7reserveEm" ":pl" |m, a| this(m, a).reserve(a.size(1))?;
    "7reserveEv" | "13shrink_to_fitEv" ":p" |m, a| this(m, a).reserve(0)?;
    "4swapERS4_" ":pp" |m, a| this(m, a).swap(a.pointer(1))?;

    "6rbeginEv" ":pp" |m, a| reverse_iterator(m, a, NPOS)?;
    "4rendEv" ":pp" |m, a| reverse_iterator(m, a, 0)?;
    "4dataEv" | "5beginEv" | "5frontEv" "p:p" |m, a| this(m, a).data()?;
    "3endEv" "p:p" |m, a| this(m, a).length().and_then(|length| this(m, a).element(length))?;
    "4backEv" "p:p" |m, a| this(m, a).last().and_then(|last| this(m, a).element(last))?;
    "ixEm" "p:pl" |m, a| this(m, a).element(a.size(1))?;
    "2atEm" "p:pl" |m, a| this(m, a).at(a.size(1))?;
}

shims! { READING, "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE":
    "4dataEv" | "5c_strEv" | "7_M_dataEv" | "5beginEv" | "6cbeginEv" | "5frontEv" "p:p" |m, a| this(m, a).data()?;
    "3endEv" | "4cendEv" "p:p" |m, a| this(m, a).length().and_then(|length| this(m, a).element(length))?;
    "4backEv" "p:p" |m, a| this(m, a).last().and_then(|last| this(m, a).element(last))?;
    "ixEm" "p:pl" |m, a| this(m, a).element(a.size(1))?;
    "2atEm" "p:pl" |m, a| this(m, a).at(a.size(1))?;
    "6rbeginEv" ":pp" |m, a| reverse_iterator(m, a, NPOS)?;
    "4rendEv" ":pp" |m, a| reverse_iterator(m, a, 0)?;
    "4copyEPcmm" "l:ppll" |m, a| {
        let (data, len) = this(m, a).range(a.size(3), a.size(2))?;
        m.memory.copy(a.pointer(1), data, len).map(|()| len)?
    };
    "4sizeEv" | "6lengthEv" "l:p" |m, a| this(m, a).length()?;
    "8capacityEv" "l:p" |m, a| this(m, a).capacity()?;
    "8max_sizeEv" "l:p" |_, _| MAX_SIZE;
    "5emptyEv" "b:p" |m, a| this(m, a).length()? == 0;
    "11_M_is_localEv" "b:p" |m, a| this(m, a).is_local()?;
    "13_M_local_dataEv" "p:p" |_, a| a.pointer(0).plus(LOCAL);
    "16_M_get_allocatorEv" "p:p" |_, a| a.pointer(0);
    "13get_allocatorEv" ":pp" |_, _| ();
    "cvSt17basic_string_viewIcS2_EEv" "lp:p" |m, a| (this(m, a).length()?, this(m, a).data()?);
    "6substrEmm" ":ppll" |m, a| part(m, a, 1).and_then(|text| this(m, a).construct(text))?;

    "7compareERKS4_" "i:pp" |m, a| compare(whole(m, a, 0)?, whole(m, a, 1)?, m)?;
    "7compareEPKc" "i:pp" |m, a| compare(whole(m, a, 0)?, c_text(m, a, 1)?, m)?;
    "7compareEmmRKS4_" "i:pllp" |m, a| compare(part(m, a, 0)?, whole(m, a, 3)?, m)?;
    "7compareEmmPKc" "i:pllp" |m, a| compare(part(m, a, 0)?, c_text(m, a, 3)?, m)?;
    "4findEPKcmm" "l:ppll" |m, a| search(Text::At(a.pointer(1), a.size(3)), m, a, Search::First)?;
    "4findEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::First)?;
    "4findERKS4_m" "l:ppl" |m, a| search(whole(m, a, 1)?, m, a, Search::First)?;
    "4findEcm" | "13find_first_ofEcm" "l:pcl" |m, a| search(Text::Repeated(a.word(1), 1), m, a, Search::First)?;
    "5rfindEPKcmm" "l:ppll" |m, a| search(Text::At(a.pointer(1), a.size(3)), m, a, Search::Last)?;
    "5rfindEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::Last)?;
    "5rfindERKS4_m" "l:ppl" |m, a| search(whole(m, a, 1)?, m, a, Search::Last)?;
    "5rfindEcm" | "12find_last_ofEcm" "l:pcl" |m, a| search(Text::Repeated(a.word(1), 1), m, a, Search::Last)?;
    "13find_first_ofEPKcmm" "l:ppll" |m, a| search(Text::At(a.pointer(1), a.size(3)), m, a, Search::FirstOf(true))?;
    "13find_first_ofEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::FirstOf(true))?;
    "17find_first_not_ofEPKcmm" "l:ppll" |m, a| {
        search(Text::At(a.pointer(1), a.size(3)), m, a, Search::FirstOf(false))?
    };
    "17find_first_not_ofEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::FirstOf(false))?;
    "17find_first_not_ofEcm" "l:pcl" |m, a| search(Text::Repeated(a.word(1), 1), m, a, Search::FirstOf(false))?;
    "12find_last_ofEPKcmm" "l:ppll" |m, a| search(Text::At(a.pointer(1), a.size(3)), m, a, Search::LastOf(true))?;
    "12find_last_ofEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::LastOf(true))?;
    "16find_last_not_ofEPKcmm" "l:ppll" |m, a| search(Text::At(a.pointer(1), a.size(3)), m, a, Search::LastOf(false))?;
    "16find_last_not_ofEPKcm" "l:ppl" |m, a| search(c_text(m, a, 1)?, m, a, Search::LastOf(false))?;
    "16find_last_not_ofEcm" "l:pcl" |m, a| search(Text::Repeated(a.word(1), 1), m, a, Search::LastOf(false))?;
}

pub fn bytes(machine: &mut Machine, string: Pointer) -> Result<Vec<u8>> {
    let (data, length) = String(machine, string).range(0, NPOS)?;
    machine.memory.read_bytes(data, length)
}

pub fn byte(machine: &mut Machine, string: Pointer, index: u64) -> Result<Option<u8>> {
    let (data, length) = String(machine, string).range(0, NPOS)?;
    (index < length).then(|| machine.memory.byte(data.plus(index))).transpose()
}

/// Constructs a string that is like `from`, or else empty.
pub fn copy(machine: &mut Machine, string: Pointer, from: Option<Pointer>) -> Result<()> {
    let range = from.map(|from| String(machine, from).range(0, NPOS)).transpose()?;
    String(machine, string).construct(range.map_or(Text::NOTHING, |(data, len)| Text::At(data, len)))
}

pub fn destroy(machine: &mut Machine, string: Pointer) -> Result<()> {
    String(machine, string).dispose()
}

/// Puts the text in place of at most `count` characters.
pub fn overwrite(machine: &mut Machine, string: Pointer, position: u64, count: u64, text: &[u8]) -> Result<()> {
    String(machine, string).replace(position, count, Text::Repeated(Word::ZERO, text.len() as u64))?;
    String(machine, string).element(position).and_then(|start| machine.memory.write_bytes(start, text))
}

/// So many characters.
#[derive(Clone, Copy)]
enum Text {
    At(Pointer, u64),
    Repeated(Word, u64),
}

impl Text {
    const NOTHING: Self = Self::Repeated(Word::ZERO, 0);

    const fn len(self) -> u64 {
        let (Self::At(_, len) | Self::Repeated(_, len)) = self;
        len
    }

    fn write(self, machine: &mut Machine, to: Pointer) -> Result<()> {
        match self {
            // The caller fills the gap.
            Self::At(from, _) if from.is_null() => Ok(()),
            Self::At(from, len) => machine.memory.copy_overlapping(to, from, len),
            Self::Repeated(byte, len) => machine.memory.fill(to, byte, len),
        }
    }
}

fn counted(arguments: Arguments, index: usize) -> Text {
    Text::At(arguments.pointer(index), arguments.size(index + 1))
}

/// From one iterator to the next argument.
fn distance(arguments: Arguments, index: usize) -> u64 {
    arguments.size(index + 1).wrapping_sub(arguments.size(index))
}

/// Writes, through the first argument, an iterator that has at most so many characters before it.
fn reverse_iterator(machine: &mut Machine, arguments: Arguments, count: u64) -> Result<()> {
    let (data, len) = String(machine, arguments.pointer(1)).range(0, count)?;
    machine.memory.set_pointer(arguments.pointer(0), data.plus(len))
}

fn repeated(arguments: Arguments, index: usize) -> Text {
    Text::Repeated(arguments.word(index + 1), arguments.size(index))
}

fn c_text(machine: &mut Machine, arguments: Arguments, index: usize) -> Result<Text> {
    Ok(Text::At(arguments.pointer(index), machine.memory.string(arguments.pointer(index))?.len() as u64))
}

fn whole(machine: &mut Machine, arguments: Arguments, index: usize) -> Result<Text> {
    String(machine, arguments.pointer(index)).range(0, NPOS).map(|(data, len)| Text::At(data, len))
}

/// A string, a position and a count.
fn part(machine: &mut Machine, arguments: Arguments, index: usize) -> Result<Text> {
    let range = String(machine, arguments.pointer(index)).range(arguments.size(index + 1), arguments.size(index + 2));
    range.map(|(data, len)| Text::At(data, len))
}

/// A block for at least `wanted` characters, and its capacity.
fn create(machine: &mut Machine, wanted: u64, old_capacity: u64) -> Result<(Pointer, u64)> {
    if wanted > MAX_SIZE {
        machine.throw_standard("St12length_error", Some(b"a string is too long"))?;
    }
    let capacity = if wanted > old_capacity { wanted.max(old_capacity * 2).min(MAX_SIZE) } else { wanted };
    Ok((machine.operator_new(capacity + 1)?, capacity))
}

fn compare(left: Text, right: Text, machine: &mut Machine) -> Result<Word> {
    let (Text::At(left, left_len), Text::At(right, right_len)) = (left, right) else {
        unreachable!("both are in memory")
    };
    let order = compare_memory(machine, left, right, left_len.min(right_len), Wanted::Order)?;
    let excess = (left_len.wrapping_sub(right_len) as i64).clamp(i32::MIN.into(), i32::MAX.into());
    Ok(if order == Word::ZERO { Word::plain((excess as u32).into()) } else { order })
}

#[derive(Clone, Copy)]
enum Search {
    First,
    Last,
    /// A character that is in the set, or one that is not.
    FirstOf(bool),
    LastOf(bool),
}

/// Starts at the position that is the third argument.
fn search(needle: Text, machine: &mut Machine, arguments: Arguments, search: Search) -> Result<u64> {
    let needle = match needle {
        Text::At(data, len) => machine.memory.read_bytes(data, len)?,
        Text::Repeated(byte, _) => vec![byte.bits as u8],
    };
    let ((data, length), start) = (this(machine, arguments).range(0, NPOS)?, arguments.size(2));
    let width = if let Search::First | Search::Last = search { needle.len() as u64 } else { 1 };
    let Some(last) = length.checked_sub(width) else { return Ok(NPOS) };
    let is_forward = matches!(search, Search::First | Search::FirstOf(_));
    let mut positions = if is_forward { start..=last } else { 0..=start.min(last) };
    while let Some(position) = if is_forward { positions.next() } else { positions.next_back() } {
        let found = machine.memory.read_bytes(data.plus(position), width)?;
        let matches = match search {
            Search::First | Search::Last => found == needle,
            Search::FirstOf(is_member) | Search::LastOf(is_member) => needle.contains(&found[0]) == is_member,
        };
        if matches {
            return Ok(position);
        }
    }
    Ok(NPOS)
}

struct String<'a, 'm>(&'a mut Machine<'m>, Pointer);

fn this<'a, 'm>(machine: &'a mut Machine<'m>, arguments: Arguments) -> String<'a, 'm> {
    String(machine, arguments.pointer(0))
}

impl String<'_, '_> {
    fn data(&mut self) -> Result<Pointer> {
        self.0.memory.pointer(self.1)
    }

    fn length(&mut self) -> Result<u64> {
        self.0.memory.integer(self.1.plus(LENGTH), 8)
    }

    fn is_local(&mut self) -> Result<bool> {
        Ok(self.data()?.address == self.1.plus(LOCAL).address)
    }

    fn capacity(&mut self) -> Result<u64> {
        if self.is_local()? { Ok(LOCAL_CAPACITY) } else { self.0.memory.integer(self.1.plus(LOCAL), 8) }
    }

    fn last(&mut self) -> Result<u64> {
        self.length()?.checked_sub(1).ok_or_else(|| undefined_behaviour("an empty string has no last character"))
    }

    fn element(&mut self, index: u64) -> Result<Pointer> {
        match self.length()? {
            length if index > length => {
                Err(undefined_behaviour(format!("the index {index} is past a string of length {length}")))
            }
            _ => Ok(self.data()?.plus(index)),
        }
    }

    fn at(&mut self, index: u64) -> Result<Pointer> {
        self.range(index.saturating_add(1), 0).map(|(after, _)| after.minus(1))
    }

    /// At most `count` characters from a position, which must be in the string or at its end.
    fn range(&mut self, position: u64, count: u64) -> Result<(Pointer, u64)> {
        let length = self.length()?;
        if position > length {
            self.0.throw_standard("St12out_of_range", Some(b"a position is past the end of a string"))?;
        }
        Ok((self.data()?.plus(position), count.min(length - position)))
    }

    fn set_length(&mut self, length: u64) -> Result<()> {
        let end = self.data()?.plus(length);
        self.0.memory.set_integer(self.1.plus(LENGTH), 8, length).and_then(|()| self.0.memory.write_bytes(end, &[0]))
    }

    fn construct(&mut self, text: Text) -> Result<()> {
        let mut data = self.1.plus(LOCAL);
        if text.len() > LOCAL_CAPACITY {
            data = create(self.0, text.len(), 0)?.0;
            self.0.memory.set_integer(self.1.plus(LOCAL), 8, text.len())?;
        }
        self.0.memory.set_pointer(self.1, data)?;
        text.write(self.0, data).and_then(|()| self.set_length(text.len()))
    }

    fn dispose(&mut self) -> Result<()> {
        if self.is_local()? { Ok(()) } else { self.data().and_then(|data| self.0.operator_delete(data)) }
    }

    fn assign(&mut self, text: Text) -> Result<Pointer> {
        self.replace(0, NPOS, text)
    }

    fn append(&mut self, text: Text) -> Result<Pointer> {
        self.length().and_then(|length| self.replace(length, 0, text))
    }

    fn resize(&mut self, wanted: u64, filler: Word) -> Result<()> {
        match wanted.checked_sub(self.length()?) {
            Some(missing) => self.append(Text::Repeated(filler, missing)).map(drop),
            None => self.set_length(wanted),
        }
    }

    fn reserve(&mut self, wanted: u64) -> Result<()> {
        let length = self.length()?;
        if wanted <= self.capacity()? {
            return Ok(());
        }
        self.move_to_new_block(length, 0, Text::NOTHING, wanted).and_then(|()| self.set_length(length))
    }

    fn replace(&mut self, position: u64, count: u64, mut text: Text) -> Result<Pointer> {
        let ((gap, count), length) = (self.range(position, count)?, self.length()?);
        let (new_length, tail) = ((length - count).saturating_add(text.len()), length - position - count);
        if new_length > self.capacity()? {
            self.move_to_new_block(position, count, text, 0)?;
            return self.set_length(new_length).map(|()| self.1);
        }
        // Text from the string itself is saved before the tail moves over it.
        let mut saved = Pointer::NULL;
        if let Text::At(from, len) = text
            && from.identity == gap.identity
        {
            saved = self.0.memory.require(Request::anonymous(Kind::Library, len))?;
            text = text.write(self.0, saved).map(|()| Text::At(saved, len))?;
        }
        self.0.memory.copy_overlapping(gap.plus(text.len()), gap.plus(count), tail)?;
        text.write(self.0, gap)?;
        if !saved.is_null() {
            self.0.memory.release(saved.identity, None);
        }
        self.set_length(new_length).map(|()| self.1)
    }

    /// Replaces characters from an iterator on, and returns a new one for that place.
    fn splice(&mut self, at: Pointer, count: u64, text: Text) -> Result<Pointer> {
        let (data, length) = self.range(0, NPOS)?;
        let position = at.address.wrapping_sub(data.address);
        if position.saturating_add(count) > length {
            return Err(undefined_behaviour("a string is given an iterator that is not into it"));
        }
        self.replace(position, count, text).and_then(|_| self.element(position))
    }

    /// Replaces characters on the way, but leaves the length as it was.
    fn move_to_new_block(&mut self, position: u64, count: u64, text: Text, least_capacity: u64) -> Result<()> {
        let ((gap, count), length, old_capacity) = (self.range(position, count)?, self.length()?, self.capacity()?);
        let (block, capacity) =
            create(self.0, (length - count).saturating_add(text.len()).max(least_capacity), old_capacity)?;
        self.0.memory.copy(block, gap.minus(position), position)?;
        text.write(self.0, block.plus(position))?;
        self.0.memory.copy(block.plus(position + text.len()), gap.plus(count), length - position - count)?;
        self.dispose()?;
        self.0.memory.set_pointer(self.1, block)?;
        self.0.memory.set_integer(self.1.plus(LOCAL), 8, capacity)
    }

    fn swap(&mut self, other: Pointer) -> Result<()> {
        const BYTES: u64 = LOCAL + LOCAL_CAPACITY + 1;
        let (this, saved) = (self.1, self.0.own_object("a string in transit", BYTES, |_, _| Ok(()))?);
        for (to, from) in [(saved, this), (this, other), (other, saved)] {
            let is_local = String(self.0, from).is_local()?;
            self.0.memory.copy(to, from, BYTES)?;
            if is_local {
                self.0.memory.set_pointer(to, to.plus(LOCAL))?;
            }
        }
        Ok(())
    }
}

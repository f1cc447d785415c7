//! Spreads the rows out, so that an instruction is found in two steps.

use std::sync::LazyLock;

use super::rows::{Role, Row, TABLES, Traits};

pub static TABLE: LazyLock<Table> = LazyLock::new(Table::new);

/// All that selects an instruction before its ModRM byte. Prefixes and maps have the numbers that VEX gives them.
#[derive(Clone, Copy)]
pub struct Key {
    pub is_vex: bool,
    pub prefix: u8,
    pub map: u8,
    pub opcode: u8,
}

impl Key {
    const COUNT: usize = 1 << 13;

    fn index(self) -> usize {
        usize::from(self.is_vex) << 12 | usize::from(self.prefix << 2 | self.map) << 8 | usize::from(self.opcode)
    }

    fn first_of(row: &Row) -> Self {
        let (prefix, map) = match row.bytes.to_be_bytes() {
            [prefix, 0x0f, 0x38, _] => (prefix, 2),
            [prefix, 0x0f, 0x3a, _] => (prefix, 3),
            [_, prefix, 0x0f, _] => (prefix, 1),
            [.., prefix, _] => (prefix, 0),
        };
        let prefix = [0, 0x66, 0xf3, 0xf2].iter().position(|&known| known == prefix).expect("a mandatory prefix");
        Self { is_vex: false, prefix: prefix as u8, map, opcode: row.bytes as u8 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub traits: Traits,
    pub role: Role,
    pub rm_values: u8,
}

/// An opcode's entries: for each digit with a memory operand, and then for each with a register.
type Choices = [u16; 16];

/// Index 0 of `choices` and of `entries` stands for no instruction.
pub struct Table {
    opcodes: Box<[u16; Key::COUNT]>,
    choices: Vec<Choices>,
    entries: Vec<Option<Entry>>,
}

impl Table {
    /// `mod_rm` is the byte after the opcode. It does not matter to an instruction that has none.
    #[inline]
    pub fn find(&self, key: Key, mod_rm: u8) -> Option<&Entry> {
        let choices = &self.choices[usize::from(self.opcodes[key.index() % Key::COUNT])];
        let choice = usize::from(mod_rm >= 0xc0) << 3 | usize::from(mod_rm >> 3 & 7);
        self.entries[usize::from(choices[choice])].as_ref()
    }

    fn new() -> Self {
        let mut table = Self { opcodes: Box::new([0; Key::COUNT]), choices: vec![[0; 16]], entries: vec![None] };
        for row in TABLES.into_iter().flatten() {
            let first = Key::first_of(row);
            for (position, name) in (0..).zip(row.names.split(' ')).filter(|&(_, name)| name != "-") {
                let Row { traits, role, rm_values, .. } = *row;
                table.entries.push(Some(Entry { name, traits, role, rm_values }));
                let opcode = first.opcode + if row.digit.is_some() { 0 } else { position };
                for opcode in (0..row.opcodes).map(|step| opcode + step) {
                    table.add_encodings(Key { opcode, ..first }, row.digit.map(|digit| digit + position), traits);
                }
            }
        }
        table
    }

    fn add_encodings(&mut self, key: Key, digit: Option<u8>, traits: Traits) {
        if traits.intersects(Traits::ALSO_VEX | Traits::ONLY_VEX) {
            self.add_last_entry(Key { is_vex: true, ..key }, digit, traits);
        }
        if !traits.contains(Traits::ONLY_VEX) {
            self.add_last_entry(key, digit, traits);
        }
        if traits.contains(Traits::SIZED) && key.prefix == 0 {
            self.add_last_entry(Key { prefix: 1, ..key }, digit, traits);
        }
    }

    fn add_last_entry(&mut self, key: Key, digit: Option<u8>, traits: Traits) {
        let slot = &mut self.opcodes[key.index()];
        if *slot == 0 {
            *slot = self.choices.len() as u16;
            self.choices.push([0; 16]);
        }
        for (choice, entry) in (0..).zip(&mut self.choices[usize::from(*slot)]) {
            let excluded_by = if choice < 8 { Traits::ONLY_REGISTER } else { Traits::ONLY_MEMORY };
            if digit.is_none_or(|digit| digit == choice & 7) && !traits.contains(excluded_by) {
                *entry = self.entries.len() as u16 - 1;
            }
        }
    }
}

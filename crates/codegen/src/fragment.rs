//! A compiled function, ready to be joined with others into an object or mapped into memory.
//!
//! A fragment is position-independent and self-contained. Every offset in it counts bytes from its first instruction.

use palisade_ir::{Align, BlockId, GlobalId, Location, MetadataId};

/// Too long for a short branch to cross, so that the code that replaces it may have any length.
pub const PLACEHOLDER_BYTES: u32 = 128;

#[derive(Clone, Debug, Default)]
pub struct Fragment {
    pub code: Vec<u8>,
    /// What the code's own padding assumes about its start.
    pub align: Align,
    /// In ascending order of offset.
    pub relocations: Vec<Relocation>,
    /// Read-only constants. Equal ones may be shared between fragments.
    pub literals: Vec<Literal>,
    /// Read-only tables of code offsets. Each entry is stored as 32 bits: its target's distance from the table.
    pub jump_tables: Vec<Vec<u32>>,
    /// Under `--jump-tables`: the addresses in the function's table, each a symbol and an offset from it.
    pub table: Vec<(Symbol, i64)>,
    /// The entries of `table` that are only called. The program never sees them, so they may be redirected.
    pub call_slots: Vec<u32>,
    /// The offset of each IR block that an indirect branch can reach, for `blockaddress`. A block that is not
    /// listed is never jumped to, so any non-null address will do for it.
    pub block_offsets: Vec<(BlockId, u32)>,
    /// How the frame changes; each step takes effect at its offset. In ascending order.
    pub unwind: Vec<(u32, UnwindStep)>,
    /// On ARM, what exceptions use in their place.
    pub unwind_instructions: Vec<u8>,
    /// Every call that may unwind, in ascending order. Empty if the function has no landing pad.
    pub call_sites: Vec<CallSite>,
    /// The source location of the code from each offset on. In ascending order.
    pub locations: Vec<(u32, Option<Location>)>,
    /// The offset of the first instruction after the prologue.
    pub prologue_end: u32,
    /// Text for the system's assembler, each with its offset. Its code is to replace [`PLACEHOLDER_BYTES`] there.
    pub assembly: Vec<(u32, Vec<u8>)>,
    /// If there is such text: the end and the target of each branch whose last 32 bits hold its distance.
    pub long_branches: Vec<(u32, u32)>,
    /// Each source variable that a debug record names, or each piece of one, in the order of first mention.
    pub variables: Vec<Variable>,
}

impl Fragment {
    /// Visits the offsets in all that describes the code.
    pub fn for_each_offset(&mut self, mut visit: impl FnMut(&mut u32)) {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            relocations,
            jump_tables,
            block_offsets,
            unwind,
            call_sites,
            locations,
            prologue_end,
            variables,
            code: _,
            align: _,
            literals: _,
            table: _,
            call_slots: _,
            unwind_instructions: _,
            assembly: _,
            long_branches: _,
        } = self;
        relocations.iter_mut().for_each(|relocation| visit(&mut relocation.offset));
        jump_tables.iter_mut().flatten().chain([prologue_end]).for_each(&mut visit);
        block_offsets.iter_mut().for_each(|(_, offset)| visit(offset));
        unwind.iter_mut().for_each(|(offset, _)| visit(offset));
        locations.iter_mut().for_each(|(offset, _)| visit(offset));
        for CallSite { start, end, landing_pad } in call_sites {
            [start, end].into_iter().chain(landing_pad.as_mut().map(|pad| &mut pad.offset)).for_each(&mut visit);
        }
        for VariableRange { start, end, .. } in variables.iter_mut().flat_map(|variable| &mut variable.ranges) {
            [start, end].into_iter().filter(|offset| **offset != u32::MAX).for_each(&mut visit);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub bytes: Box<[u8]>,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub kind: RelocationKind,
    pub symbol: Symbol,
    pub addend: i64,
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// A routine or variable of the platform's run-time libraries, which the module may also declare or define.
    Runtime(&'static str),
    /// An entry of [`Fragment::literals`].
    Literal(u32),
    /// An entry of [`Fragment::jump_tables`].
    JumpTable(u32),
    /// [`Fragment::table`]
    Table,
    /// A block of this function or another.
    Block(GlobalId, BlockId),
}

/// Each kind that x86-64 has is given with its name in the psABI, after `R_X86_64_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// `PC32`
    Relative,
    /// `PLT32`
    Call,
    /// `GOTPCREL`
    Got,
    /// `GOTPCRELX`: the linker may rewrite the instruction.
    GotRelaxable,
    /// `REX_GOTPCRELX`
    GotRelaxableRex,
    /// `TLSGD`
    TlsGeneralDynamic,
    /// `GOTTPOFF`
    TlsInitialExec,
    /// `TPOFF32`
    TlsLocalExec,
    /// Like `Call`, in a branch that does not link.
    Jump,
    /// Sixteen bits of an address, or of its distance. With `via`, that is the address of a word which stands for the
    /// symbol, and which the object provides.
    Half { is_high: bool, is_relative: bool, via: Option<Indirection> },
}

/// What the linker puts in a word for a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indirection {
    Address,
    /// The distance from the word to the argument for `__tls_get_addr`.
    TlsGeneralDynamic,
    /// The distance from the word to one that holds the offset from the thread pointer.
    TlsInitialExec,
    /// That offset itself.
    TlsLocalExec,
}

/// A call frame instruction (DWARF 5, 6.4.2). Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnwindStep {
    /// The canonical frame address is now this register plus this offset.
    Cfa {
        register: u16,
        offset: i32,
    },
    /// The caller's value of the register is now at this offset from the canonical frame address.
    Saved {
        register: u16,
        offset: i32,
    },
    /// The register holds the caller's value again.
    Restored {
        register: u16,
    },
    RememberState,
    RestoreState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub start: u32,
    pub end: u32,
    /// `None` if an exception just passes through.
    pub landing_pad: Option<LandingPad>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LandingPad {
    pub offset: u32,
    pub cleanup: bool,
    pub clauses: Vec<Clause>,
}

/// A type that a handler names. `None` matches every exception.
pub type TypeInfo = Option<GlobalId>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    /// The landing pad expects `selector` for this type. Within a function, selectors count from 1 and stand for
    /// one type each, so they index its type table; numbers that no clause uses may be left out.
    Catch { selector: u32, type_info: TypeInfo },
    /// The landing pad expects any negative selector.
    Filter(Vec<TypeInfo>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// A `!DILocalVariable`.
    pub variable: MetadataId,
    /// The location of its first record, which says in which inlined call it is.
    pub location: Location,
    /// In ascending order, and not overlapping. Empty if the variable is nowhere.
    pub ranges: Vec<VariableRange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableRange {
    pub start: u32,
    /// `u32::MAX` if the range is the whole function.
    pub end: u32,
    /// A `!DIExpression`, which is applied to the operand. It may name a piece of the variable.
    pub expression: MetadataId,
    /// The expression gives the variable's address, as in `#dbg_declare`, and not its value.
    pub is_address: bool,
    pub operand: DebugOperand,
}

/// The operand of a debug record. Frame offsets count from the canonical frame address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugOperand {
    /// What the register with this DWARF number holds.
    Register(u16),
    /// What the frame holds at this offset.
    InFrame(i32),
    /// The address of this offset in the frame.
    FrameAddress(i32),
    /// These bits, sign-extended.
    Constant(i64),
}

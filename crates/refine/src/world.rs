//! What the source and the target share: the blocks of memory that exist outside them, and where blocks lie.
//!
//! A pointer is a block and an offset. Block 0 is null's, the next are the globals that either function names, and the
//! rest of the lower half are unknown blocks. The upper half are locals. A term for a block is a tree of selects whose
//! leaves are constants or lie in the lower half.

use std::cell::{Cell, RefCell};

use palisade_ir::{Error, GlobalId, GlobalKind, Linkage, Module, Result};
use palisade_semantics::{Bits, Model};
use rustc_hash::FxHashMap;

use crate::describe::describe;
use crate::logic::{Op, Side, Term, Terms, Traits};

pub const BLOCK_BITS: u32 = 16;
pub const FIRST_LOCAL: u32 = 1 << (BLOCK_BITS - 1);
/// With more blocks than this, it is not said that they do not overlap.
const DISJOINT_LIMIT: usize = 16;

/// A condition, and what it means in words.
#[derive(Clone)]
pub struct Finding<'t> {
    pub condition: Term<'t>,
    pub reason: String,
}

/// Findings with one entry for each reason.
#[derive(Clone, Default)]
pub struct Findings<'t> {
    pub list: Vec<Finding<'t>>,
    positions: FxHashMap<String, usize>,
}

impl<'t> Findings<'t> {
    pub fn add(&mut self, condition: Term<'t>, reason: &str) {
        match self.positions.get(reason) {
            _ if condition.never() => {}
            Some(&position) => self.list[position].condition = self.list[position].condition | condition,
            None => {
                self.positions.insert(reason.into(), self.list.len());
                self.list.push(Finding { condition, reason: reason.into() });
            }
        }
    }

    pub fn any(&self, terms: &'t Terms) -> Term<'t> {
        terms.any(self.list.iter().map(|finding| finding.condition))
    }
}

pub struct Global<'t> {
    pub name: String,
    description: String,
    /// What each side calls it, if it names it.
    pub ids: [Option<GlobalId>; 2],
    size: Term<'t>,
    base: Term<'t>,
    is_writable: bool,
    pub is_function: bool,
    /// Whether it is a constant whose initializer is the one that counts.
    pub is_known: bool,
    /// Whether it may share its address with an equal constant.
    may_merge: bool,
}

/// The addresses that a block takes up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region<'t> {
    pub block: Term<'t>,
    pub base: Term<'t>,
    pub size: Term<'t>,
}

pub struct World<'t> {
    pub terms: &'t Terms,
    pub model: Model,
    pub pointer_bits: u32,
    pub big_endian: bool,
    pub null_is_valid: bool,
    /// A block and an offset at which the two memories are compared.
    pub witness: [Term<'t>; 2],
    pub globals: RefCell<Vec<Global<'t>>>,
    /// Each with whether its address is compared or becomes an integer.
    regions: RefCell<Vec<(Region<'t>, bool)>>,
    facts: RefCell<Vec<Term<'t>>>,
    /// Where the model is looser than the truth, so that an example may not be real.
    pub doubts: RefCell<Findings<'t>>,
    /// The same, for what an example may well have without needing it.
    pub minor_doubts: RefCell<Findings<'t>>,
    has_unknown_blocks: Cell<bool>,
    /// Unknown blocks that were read, each with whether a call may have written it first.
    pub unknown_reads: RefCell<Vec<(Term<'t>, bool)>>,
    /// The addresses that are called through pointers, each with the condition for it.
    pub callees: RefCell<Vec<[Term<'t>; 2]>>,
}

impl<'t> World<'t> {
    pub fn new(terms: &'t Terms, model: Model, module: &Module, null_is_valid: bool) -> Self {
        let pointer_bits = module.data_layout().pointer(0).size_bits;
        let witness = |name: &str, width: u32| terms.marked(name, width, &[], Traits::WITNESS);
        Self {
            terms,
            model,
            pointer_bits,
            big_endian: module.data_layout().big_endian,
            null_is_valid,
            witness: [witness("block", BLOCK_BITS - 1).zext(BLOCK_BITS), witness("offset", pointer_bits)],
            globals: RefCell::default(),
            regions: RefCell::default(),
            facts: RefCell::default(),
            doubts: RefCell::default(),
            minor_doubts: RefCell::default(),
            has_unknown_blocks: Cell::new(false),
            unknown_reads: RefCell::default(),
            callees: RefCell::default(),
        }
    }

    pub fn block(&self, number: u32) -> Term<'t> {
        self.terms.number(BLOCK_BITS, number.into())
    }

    pub fn offset(&self, bytes: u64) -> Term<'t> {
        self.terms.number(self.pointer_bits, bytes.into())
    }

    pub fn fact(&self, condition: Term<'t>) {
        self.facts.borrow_mut().push(condition);
    }

    pub fn doubt(&self, condition: Term<'t>, reason: &str) {
        self.doubts.borrow_mut().add(condition, reason);
    }

    pub fn minor_doubt(&self, condition: Term<'t>, reason: &str) {
        self.minor_doubts.borrow_mut().add(condition, reason);
    }

    /// An unknown address with so many low bits clear.
    pub fn aligned(&self, name: &str, log2: u8, traits: Traits) -> Term<'t> {
        let clear = u32::from(log2).min(self.pointer_bits - 1);
        let high = self.terms.marked(name, self.pointer_bits - clear, &[], traits);
        if clear == 0 { high } else { high.concat(self.terms.number(clear, 0)) }
    }

    /// The block of a variable or a function. The two sides' are matched by name.
    pub fn global(&self, side: Side, module: &Module, id: GlobalId) -> Result<Term<'t>> {
        let (global, name) = (&module.globals[id], module.display_global(id).to_string());
        let position = self.globals.borrow().iter().position(|known| known.name == name);
        if let Some(position) =
            position.filter(|&position| self.globals.borrow()[position].ids[side as usize].is_some())
        {
            return Ok(self.block(position as u32 + 1));
        }
        let variable = global.as_variable();
        let description = describe(module, |text| variable.into_iter().for_each(|_| text.variable(id)));
        let mut globals = self.globals.borrow_mut();
        let position = position.unwrap_or(globals.len());
        if position == globals.len() {
            let is_exact = !global.is_declaration()
                && !matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::Common);
            let layout = variable.and_then(|_| module.layout(global.value_type));
            let mut size = self.offset(layout.map_or(u64::from(variable.is_none()), |layout| layout.size_bytes));
            if variable.is_some() && !is_exact {
                let actual = self.terms.input(&format!("size {name}"), self.pointer_bits - 1).zext(self.pointer_bits);
                self.minor_doubt(!actual.equals(size), &format!("{name} may be larger than its type"));
                size = actual.ult(size).select(size, actual);
            }
            let align = global.align.or(layout.map(|layout| layout.align)).unwrap_or_default();
            let is_constant = variable.is_none_or(|variable| variable.is_constant);
            globals.push(Global {
                base: self.aligned(&format!("base {name}"), align.log2(), Traits::ANY),
                name,
                description: description.clone(),
                ids: [None; 2],
                size,
                is_writable: !is_constant,
                is_function: !matches!(global.kind, GlobalKind::Variable(_)),
                is_known: is_exact && is_constant && variable.is_some_and(|variable| !variable.externally_initialized),
                may_merge: is_constant && global.unnamed_addr.is_some(),
            });
        }
        if globals[position].description != description || position >= 1 << 12 {
            let name = &globals[position].name;
            let fault =
                if position >= 1 << 12 { "is one global too many" } else { "is not the same in the two modules" };
            return Err(Error::unsupported(format!("{name} {fault}")));
        }
        globals[position].ids[side as usize] = Some(id);
        Ok(self.block(position as u32 + 1))
    }

    /// A property of a block that is not local: known for a global, and else up to the solver.
    fn property(&self, block: Term<'t>, name: &str, width: u32, known: impl Fn(&Global<'t>) -> Term<'t>) -> Term<'t> {
        let globals = self.globals.borrow();
        match block.known() {
            Some(0) if name == "base" || !self.null_is_valid => self.terms.number(width, 0),
            Some(number) if (1..=globals.len() as u128).contains(&number) => known(&globals[number as usize - 1]),
            _ => {
                self.has_unknown_blocks.set(true);
                self.terms.apply(name, width, &[block])
            }
        }
    }

    pub fn size(&self, block: Term<'t>) -> Term<'t> {
        let bits = self.pointer_bits - 1;
        self.property(block, "size", bits, |global| global.size.extract(0, bits)).zext(self.pointer_bits)
    }

    pub fn is_writable(&self, block: Term<'t>) -> Term<'t> {
        self.property(block, "writable", 1, |global| self.terms.truth(global.is_writable))
    }

    pub fn is_heap(&self, block: Term<'t>) -> Term<'t> {
        self.property(block, "heap", 1, |_| self.terms.truth(false))
    }

    pub fn base(&self, block: Term<'t>, is_observed: bool) -> Term<'t> {
        let base = self.property(block, "base", self.pointer_bits, |global| global.base);
        if !block.never() {
            self.place(Region { block, base, size: self.size(block) }, is_observed);
        }
        base
    }

    /// Says of a pointer from outside that it is null if its address is.
    pub fn is_null_if_zero(&self, block: Term<'t>, offset: Term<'t>) {
        if !self.null_is_valid {
            self.fact(block.is_zero() | (self.base(block, false) + offset).any());
        }
    }

    pub fn place(&self, region: Region<'t>, is_observed: bool) {
        let mut regions = self.regions.borrow_mut();
        match regions.iter_mut().find(|known| known.0 == region) {
            Some(known) => known.1 |= is_observed,
            None => regions.push((region, is_observed)),
        }
    }

    /// Everything that holds of the blocks that were met, and the last doubts. `may_share` picks out blocks whose
    /// addresses another local may use after them.
    pub fn finish(&self, may_share: impl Fn(Term<'t>) -> bool) -> Term<'t> {
        self.add_doubts();
        let regions = self.regions.borrow().clone();
        if self.has_unknown_blocks.get() {
            self.tie_properties();
        }
        for &(Region { block, base, size }, _) in &regions {
            self.fact(
                block.is_zero() | ((base.any() | self.terms.truth(self.null_is_valid)) & !(base + size).ult(base)),
            );
        }
        let observed: Vec<_> = regions.iter().filter(|region| region.1).map(|region| region.0).collect();
        self.doubt(self.terms.truth(observed.len() > DISJOINT_LIMIT), "the addresses of too many objects matter");
        let merges = |block: Term<'t>| {
            let index = block.known().and_then(|number| (number as usize).checked_sub(1));
            index.is_some_and(|index| self.globals.borrow().get(index).is_some_and(|global| global.may_merge))
        };
        for (position, a) in observed.iter().enumerate().take(DISJOINT_LIMIT) {
            for b in &observed[..position] {
                let is_apart = !b.base.ult(a.base + a.size) | !a.base.ult(b.base + b.size) | a.block.equals(b.block);
                let are_local = (a.block.sign() & b.block.sign()).holds();
                if merges(a.block) || merges(b.block) || (are_local && (may_share(a.block) || may_share(b.block))) {
                    self.minor_doubt(!is_apart, "two objects may have the same address");
                } else {
                    self.fact(is_apart);
                }
            }
        }
        self.terms.all(self.facts.take())
    }

    /// An unknown block may turn out to be null's or a global.
    fn tie_properties(&self) {
        for block in (0..=self.globals.borrow().len() as u32).map(|number| self.block(number)) {
            let base = self.property(block, "base", self.pointer_bits, |global| global.base);
            let size = self.size(block).extract(0, self.pointer_bits - 1);
            let known =
                [("base", base), ("size", size), ("writable", self.is_writable(block)), ("heap", self.is_heap(block))];
            for (name, value) in known {
                self.fact(self.terms.apply(name, value.width(), &[block]).equals(value));
            }
        }
    }

    fn add_doubts(&self) {
        let reads = self.unknown_reads.take();
        for &(block, _) in reads.iter().filter(|read| read.1) {
            self.minor_doubt(!self.is_writable(block), "a call may not change constant memory");
        }
        let callees = self.callees.take();
        for (global, number) in self.globals.borrow().iter().zip(1..) {
            let (name, block) = (&global.name, self.block(number));
            if global.is_known {
                let is_read = self.terms.any(reads.iter().map(|read| read.0.equals(block)));
                self.minor_doubt(is_read, &format!("a pointer from outside may point to {name}"));
            }
            if global.is_function {
                let is_called =
                    self.terms.any(callees.iter().map(|&[guard, callee]| guard & callee.equals(global.base)));
                self.doubt(is_called, &format!("an indirect call may reach {name}"));
            }
            if global.may_merge && !global.is_function && global.ids[Side::Source as usize].is_none() {
                self.doubt(self.terms.truth(true), &format!("{name} may stand for an equal constant"));
            }
        }
    }
}

pub fn same_block<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    match (a.is_constant(), b.is_constant()) {
        (false, true) => a.by_cases(|leaf| leaf.equals(b)),
        (true, false) => b.by_cases(|leaf| leaf.equals(a)),
        _ => a.equals(b),
    }
}

pub fn is_local(block: Term<'_>) -> Term<'_> {
    block.by_cases(Bits::sign)
}

/// A term that is the same for two blocks only if their pointers are derived from the same argument, load or call.
/// Promises such as `noalias` tell apart pointers that are otherwise equal.
pub fn origin(block: Term<'_>) -> Term<'_> {
    block.by_cases(|mut part| {
        while let (Op::Concat | Op::Extract(_), Some(&low)) = (part.op(), part.args().last()) {
            part = low;
        }
        match part.op() {
            Op::Apply(name) => part.terms.apply(&format!("origin {name}"), BLOCK_BITS, &part.args()),
            _ => block.zeros(),
        }
    })
}

//! The program's objects: their birth and death, and which of them an integer may become a pointer to.
//!
//! Addresses are handed out in order with gaps between, so that one past the end of an object is in no other. Only the
//! variables of a frame use an address again, under a new identity.

mod access;
mod bulk;
mod fault;

use std::collections::{BTreeMap, VecDeque};

use palisade_ir::GlobalId;

pub use access::{Cursor, Use};

use crate::call::Callee;
use crate::origin::{Cause, Origins, Site};
use crate::stop::{Result, Stop};
use crate::word::{Identity, Pointer, Word};

/// Like a real address, it is not 0 in either half.
const FIRST_ADDRESS: u64 = 0x5555_1000_0000;
const GAP_BYTES: u64 = 16;
/// What each object costs under the memory limit, besides its size.
const OVERHEAD_BYTES: u64 = 32;
/// How many dead objects are remembered, for reports.
const QUARANTINE: usize = 1 << 16;
/// A larger object gets its words as the program reaches them.
const EAGER_WORDS: u64 = 64;

#[derive(Clone, Copy)]
pub enum Kind {
    Global,
    Stack,
    Heap(Allocator),
    /// Belongs to the C library or the C++ runtime.
    Library,
    Function(Callee),
    /// The addresses of a function's blocks.
    Labels,
    /// A variable that nothing defines.
    Missing(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    Malloc,
    New,
    NewArray,
    Mapping,
    Exception,
    Stream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live,
    /// A variable of a running function, outside its lifetime.
    Dormant,
    Dead,
}

pub struct Object {
    /// The identity while the bytes may be read, else one that no pointer has.
    key: Identity,
    pub identity: Identity,
    pub base: u64,
    pub size: u64,
    is_writable: bool,
    /// The first words of the object. The rest are `fresh`.
    words: Vec<Word>,
    fresh: Word,
    state: State,
    is_exposed: bool,
    /// Whether `Memory::by_address` has it.
    is_listed: bool,
    pub kind: Kind,
    born: Option<Site>,
    died: Option<Site>,
}

impl Object {
    const LOCKED: Identity = Identity(u64::MAX);

    /// Whether the address is in the object, or just past it.
    #[inline]
    pub fn spans(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) <= self.size
    }

    fn set_state(&mut self, state: State) {
        let has_bytes = matches!(self.kind, Kind::Global | Kind::Stack | Kind::Heap(_) | Kind::Library);
        self.state = state;
        self.key = if has_bytes && state == State::Live { self.identity } else { Self::LOCKED };
    }

    fn refresh(&mut self) {
        self.words.clear();
        self.words.resize(self.size.div_ceil(8).min(EAGER_WORDS) as usize, self.fresh);
    }
}

/// What a new object is to be.
#[derive(Clone, Copy)]
pub struct Request {
    pub kind: Kind,
    pub size: u64,
    pub align: u64,
    /// Where the program asked for it. Without that, or with `is_zeroed`, its bytes are 0.
    pub site: Option<Site>,
    pub is_zeroed: bool,
}

impl Request {
    /// Zeroed bytes that no instruction asked for.
    pub const fn anonymous(kind: Kind, size: u64) -> Self {
        Self { kind, size, align: 16, site: None, is_zeroed: true }
    }

    pub const fn uninitialised(kind: Kind, size: u64, align: u64, site: Site) -> Self {
        Self { kind, size, align, site: Some(site), is_zeroed: false }
    }
}

pub struct Memory {
    /// The first is the empty object at null.
    objects: Vec<Object>,
    dead: VecDeque<usize>,
    /// The entries of objects that were exposed.
    by_address: BTreeMap<u64, usize>,
    next_address: u64,
    spare_bytes: u64,
    pub origins: Origins,
    mixtures: access::Mixtures,
}

impl Memory {
    pub fn new(limit_bytes: u64) -> Self {
        let null = Self::object_for(Request::anonymous(Kind::Labels, 0), Identity::NONE, 0, Word::ZERO);
        Self {
            objects: vec![null],
            dead: VecDeque::new(),
            by_address: BTreeMap::new(),
            next_address: FIRST_ADDRESS,
            spare_bytes: limit_bytes,
            origins: Origins::default(),
            mixtures: access::Mixtures::default(),
        }
    }

    /// `None` past the memory limit. The stack has a limit of its own, which the caller keeps.
    pub fn allocate(&mut self, request: Request) -> Option<Pointer> {
        let spare_bytes = self.spare_bytes.checked_sub(Self::cost(request.kind, request.size))?;
        let base = self.next_address.checked_next_multiple_of(request.align.max(8))?;
        let end = base.checked_add(request.size)?.checked_add(GAP_BYTES).filter(|&end| end < 1 << 63)?;
        let identity = match self.dead.len() > QUARANTINE {
            true => self.objects[self.dead.pop_front()?].identity.successor(),
            false if self.objects.len() < Identity::ENTRY_LIMIT - 1 => Identity(self.objects.len() as u64),
            false => return None,
        };
        (self.spare_bytes, self.next_address) = (spare_bytes, end);
        let fresh = match request.site.filter(|_| !request.is_zeroed) {
            Some(site) => Word::partly(0, u64::MAX, self.origins.start(site, Cause::Uninitialised)),
            None => Word::ZERO,
        };
        let object = Self::object_for(request, identity, base, fresh);
        match self.objects.get_mut(identity.entry()) {
            Some(entry) => *entry = object,
            None => self.objects.push(object),
        }
        Some(Pointer { address: base, identity })
    }

    /// For an object that the program cannot do without.
    pub fn require(&mut self, request: Request) -> Result<Pointer> {
        self.allocate(request).ok_or_else(|| {
            Box::new(Stop::Unsupported(format!("an object of {} bytes does not fit the memory limit", request.size)))
        })
    }

    fn object_for(request: Request, identity: Identity, base: u64, fresh: Word) -> Object {
        let mut object = Object {
            key: identity,
            identity,
            base,
            size: request.size,
            is_writable: true,
            words: Vec::new(),
            fresh,
            state: State::Live,
            is_exposed: false,
            is_listed: false,
            kind: request.kind,
            born: request.site,
            died: None,
        };
        object.set_state(State::Live);
        if object.key == identity {
            object.refresh();
        }
        object
    }

    fn cost(kind: Kind, size: u64) -> u64 {
        match kind {
            // There must be room for `bad_alloc`.
            Kind::Heap(Allocator::Exception) if size <= OVERHEAD_BYTES => 0,
            Kind::Global | Kind::Heap(_) => size.saturating_add(OVERHEAD_BYTES),
            _ => 0,
        }
    }

    /// The object of a pointer, live or dead, unless it has been forgotten.
    #[inline]
    pub fn object(&self, identity: Identity) -> Option<&Object> {
        self.objects.get(identity.entry()).filter(|object| object.identity == identity)
    }

    /// Ends an object for good.
    pub fn release(&mut self, identity: Identity, site: Option<Site>) {
        let object = &mut self.objects[identity.entry()];
        object.set_state(State::Dead);
        (object.words, object.died) = (Vec::new(), site);
        if std::mem::take(&mut object.is_listed) {
            self.by_address.remove(&object.base);
        }
        self.spare_bytes += Self::cost(object.kind, object.size);
        self.dead.push_back(identity.entry());
    }

    /// Checks that `pointer` is what `allocator` returned, and is still live.
    pub fn heap_block(&self, pointer: Pointer, allocator: Allocator) -> Result<&Object> {
        let pointer = self.resolved(pointer);
        let fits = |object: &&Object| {
            matches!(object.kind, Kind::Heap(own) if own == allocator)
                && object.state == State::Live
                && object.base == pointer.address
        };
        self.object(pointer.identity).filter(fits).ok_or_else(|| self.bad_release(pointer, allocator))
    }

    pub fn free(&mut self, pointer: Pointer, allocator: Allocator, site: Site) -> Result<()> {
        let identity = self.heap_block(pointer, allocator)?.identity;
        self.release(identity, Some(site));
        Ok(())
    }

    /// Makes a variable of a frame that is used again into a new object.
    #[inline]
    pub fn renew(&mut self, old: Identity, is_live: bool) -> Identity {
        let object = &mut self.objects[old.entry()];
        (object.identity, object.is_exposed, object.died) = (old.successor(), false, None);
        object.set_state(if is_live { State::Live } else { State::Dormant });
        if is_live {
            object.refresh();
        }
        object.identity
    }

    /// Ends a variable whose function returns.
    #[inline]
    pub fn retire(&mut self, identity: Identity) {
        let object = &mut self.objects[identity.entry()];
        (object.state, object.key) = (State::Dead, Object::LOCKED);
    }

    pub fn start_lifetime(&mut self, identity: Identity) {
        if let Some(object) = self.variable(identity) {
            object.set_state(State::Live);
            object.refresh();
        }
    }

    pub fn end_lifetime(&mut self, identity: Identity, site: Option<Site>) {
        if let Some(object) = self.variable(identity) {
            object.set_state(State::Dormant);
            object.died = site;
        }
    }

    fn variable(&mut self, identity: Identity) -> Option<&mut Object> {
        let object = &mut self.objects[identity.entry()];
        (object.identity == identity && matches!(object.kind, Kind::Stack) && object.state != State::Dead)
            .then_some(object)
    }

    pub fn make_constant(&mut self, identity: Identity) {
        self.objects[identity.entry()].is_writable = false;
    }

    /// Lets integers become pointers to the object.
    #[inline]
    pub fn expose(&mut self, identity: Identity) {
        let object = &mut self.objects[identity.entry()];
        if !object.is_exposed && object.identity == identity && identity != Identity::NONE {
            object.is_exposed = true;
            if object.state != State::Dead && !std::mem::replace(&mut object.is_listed, true) {
                self.by_address.insert(object.base, identity.entry());
            }
        }
    }

    /// The pointer that an integer becomes.
    pub fn pointer_at(&self, address: u64) -> Pointer {
        let nearest = self.by_address.range(..=address).next_back().map(|(_, &entry)| &self.objects[entry]);
        let found = nearest.filter(|object| object.is_exposed && object.state != State::Dead && object.spans(address));
        Pointer { address, identity: found.map_or(Identity::NONE, |object| object.identity) }
    }

    /// A pointer that had no object when it was made may have been moved into one since.
    pub fn resolved(&self, pointer: Pointer) -> Pointer {
        if pointer.identity == Identity::NONE { self.pointer_at(pointer.address) } else { pointer }
    }
}

//! Where undef and poison come from. Every undefined bit carries an [`Origin`], the end of a short trail of events.

use palisade_ir::{GlobalId, InstId};
use rustc_hash::FxHashMap;

/// How many events a trail records. It keeps the first ones.
const TRAIL_LIMIT: u8 = 6;
/// Past this many events in all, trails start but no longer grow.
const EVENT_LIMIT: usize = 1 << 20;

/// An instruction, or a global as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub global: GlobalId,
    pub inst: Option<InstId>,
}

impl Site {
    pub const fn of(global: GlobalId) -> Self {
        Self { global, inst: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Uninitialised,
    UndefConstant,
    PoisonConstant,
    /// The rules of the instruction gave poison.
    Operation,
    OutOfBounds,
    AddressWrapped,
    OutsideLifetime,
    NoResult,
    /// The value breaks the attribute or metadata of this name.
    Broken(&'static str),
    /// The value passed through memory.
    Stored,
}

/// An index into [`Origins`], never 0. Its lowest bit says whether LLVM's rules call the value poison or undef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin(u32);

impl Origin {
    pub const fn is_poison(self) -> bool {
        self.0 & 1 != 0
    }

    /// This origin, unless only the other is of poison.
    #[must_use]
    pub const fn or_worse(self, other: Self) -> Self {
        if other.is_poison() && !self.is_poison() { other } else { self }
    }

    pub const fn tag(self) -> u64 {
        self.0 as u64
    }

    pub const fn from_tag(tag: u64) -> Self {
        Self(tag as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub site: Site,
    pub cause: Cause,
    previous: Option<Origin>,
    length: u8,
}

#[derive(Default)]
pub struct Origins {
    events: Vec<Event>,
    known: FxHashMap<Event, Origin>,
}

impl Origins {
    /// Starts a trail.
    pub fn start(&mut self, site: Site, cause: Cause) -> Origin {
        let is_poison = !matches!(cause, Cause::Uninitialised | Cause::UndefConstant);
        self.intern(Event { site, cause, previous: None, length: 1 }, is_poison)
    }

    /// The origin of poison that `site` makes, perhaps out of the undef that `previous` explains.
    pub fn poison(&mut self, site: Site, cause: Cause, previous: Option<Origin>) -> Origin {
        let length = previous.map_or(1, |previous| self.event(previous).length + 1);
        self.intern(Event { site, cause, previous, length }, true)
    }

    /// Notes that `site` stored the value.
    pub fn stored(&mut self, previous: Origin, site: Site) -> Origin {
        let last = self.event(previous);
        if last.length >= TRAIL_LIMIT || last.site == site || self.events.len() >= EVENT_LIMIT {
            return previous;
        }
        let event = Event { site, cause: Cause::Stored, previous: Some(previous), length: last.length + 1 };
        self.intern(event, previous.is_poison())
    }

    /// The events that led to `origin`, earliest first.
    pub fn trail(&self, origin: Origin) -> Vec<Event> {
        let earlier = |event: &Event| event.previous.map(|previous| self.event(previous));
        let mut trail = Vec::from_iter(std::iter::successors(Some(self.event(origin)), earlier));
        trail.reverse();
        trail
    }

    fn event(&self, origin: Origin) -> Event {
        self.events[(origin.0 >> 1) as usize - 1]
    }

    fn intern(&mut self, event: Event, is_poison: bool) -> Origin {
        *self.known.entry(event).or_insert_with(|| {
            self.events.push(event);
            Origin((self.events.len() as u32) << 1 | u32::from(is_poison))
        })
    }
}

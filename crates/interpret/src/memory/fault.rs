//! Says why an access or a release is not allowed.

use super::{Allocator, Kind, Memory, Object, State, Use};
use crate::stop::{Fault, Stop};
use crate::word::{Identity, Pointer};

/// Below this, an address is taken to be null plus an offset.
const NULL_PAGE_BYTES: u64 = 1 << 16;

impl Memory {
    #[cold]
    pub(super) fn bad_access(&self, pointer: Pointer, bytes: u64, align: u64, usage: Use) -> Box<Stop> {
        let object = &self.objects[pointer.identity.entry()];
        if let Kind::Missing(global) = object.kind {
            return Box::new(Stop::Missing(global));
        }
        let verb = if usage == Use::Read { "read" } else { "write" };
        let access = format!("a {verb} of {}", count_bytes(bytes));
        let problem = match self.unusable(pointer) {
            Some(problem) => format!("through {problem}"),
            None if object.key != pointer.identity => format!("at the address of {}", object.noun()),
            None if !object.holds(pointer.address, bytes) => format!("out of bounds: {}", object.position(pointer)),
            None if usage == Use::Write && !object.is_writable => "to a constant".to_owned(),
            None => format!("that needs an alignment of {align} is misaligned: {}", object.position(pointer)),
        };
        self.fault(format!("{access} {problem}"), pointer)
    }

    #[cold]
    pub(super) fn bad_release(&self, pointer: Pointer, allocator: Allocator) -> Box<Stop> {
        let object = &self.objects[pointer.identity.entry()];
        let problem = self.unusable(pointer).unwrap_or_else(|| match object.kind {
            Kind::Heap(own) if own != allocator => format!("memory that came from {}", own.names().0),
            Kind::Heap(_) => format!("a pointer {}", object.position(pointer)),
            _ => format!("a pointer to {}", object.noun()),
        });
        self.fault(format!("{} is given {problem}", allocator.names().1), pointer)
    }

    /// `subject` promises `bytes` that are not there.
    #[cold]
    pub fn not_dereferenceable(&self, subject: &str, pointer: Pointer, bytes: u64) -> Box<Stop> {
        let object = &self.objects[pointer.identity.entry()];
        let problem = self.unusable(pointer).unwrap_or_else(|| object.position(pointer));
        self.fault(format!("{subject} must be dereferenceable for {}, but is {problem}", count_bytes(bytes)), pointer)
    }

    /// What is wrong with the pointer, whatever it is used for.
    pub fn unusable(&self, pointer: Pointer) -> Option<String> {
        let object = &self.objects[pointer.identity.entry()];
        let is_forgotten = object.identity != pointer.identity;
        Some(match (object.kind, object.state) {
            _ if pointer == Pointer::NULL => "a null pointer".to_owned(),
            _ if pointer.identity == Identity::NONE && pointer.address < NULL_PAGE_BYTES => {
                format!("a null pointer plus {}", pointer.address)
            }
            _ if pointer.identity == Identity::NONE => {
                format!("the address {:#x}, which is in no live object that was exposed", pointer.address)
            }
            _ if is_forgotten && !object.spans(pointer.address) => {
                "a pointer to an object that ended long ago".to_owned()
            }
            (Kind::Stack, State::Dormant) if !is_forgotten => "a pointer to a variable outside its lifetime".to_owned(),
            (Kind::Stack, state) if is_forgotten || state == State::Dead => {
                "a pointer to a variable that no longer exists".to_owned()
            }
            (_, State::Dead) => "a pointer to memory that was freed".to_owned(),
            _ => return None,
        })
    }

    /// A fault with the history of the pointer's object.
    pub fn fault(&self, message: String, pointer: Pointer) -> Box<Stop> {
        let object = &self.objects[pointer.identity.entry()];
        let is_same = object.identity == pointer.identity;
        let (birth, death) = match object.kind {
            Kind::Heap(_) => ("it was allocated here", "it was freed here"),
            _ => ("it is declared here", "its lifetime ended here"),
        };
        // An entry keeps its address only if it is used again for the same variable.
        let born = object.born.filter(|_| is_same || object.spans(pointer.address));
        let died = object.died.filter(|_| is_same && object.state != State::Live);
        let notes = born.map(|site| (birth, site)).into_iter().chain(died.map(|site| (death, site))).collect();
        Box::new(Stop::Undefined(Fault { message, notes, origin: None }))
    }
}

impl Object {
    fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Global | Kind::Missing(_) => "a global variable",
            Kind::Stack => "a local variable",
            Kind::Heap(_) => "a heap block",
            Kind::Library => "an object of the library",
            Kind::Function(_) => "a function",
            Kind::Labels => "a label",
        }
    }

    fn position(&self, pointer: Pointer) -> String {
        let offset = pointer.address.wrapping_sub(self.base) as i64;
        format!("at offset {offset} in {} of {}", self.noun(), count_bytes(self.size))
    }
}

impl Allocator {
    /// What makes such an object, and what takes it back.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Malloc => ("`malloc`", "`free` or `realloc`"),
            Self::New => ("`new`", "`delete`"),
            Self::NewArray => ("`new[]`", "`delete[]`"),
            Self::Mapping => ("`mmap`", "`munmap`"),
            Self::Exception => ("`throw`", "the C++ runtime"),
            Self::Stream => ("`fopen`", "a function on streams"),
        }
    }
}

fn count_bytes(bytes: u64) -> String {
    format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" })
}

//! Runs IR and stops at undefined behaviour. Internal to Palisade: use the `palisade` crate.
//!
//! [`run`] takes a whole program, and [`call`] one function. Both assume that the module has been verified.
//!
//! Registers and memory are made of the same words (`word`), each with its undefined bits and either their origin
//! (`origin`) or the identity of a pointer (`memory`). At its first call a function is decoded (`decode`) into steps
//! (`code`). The inner loop (`fast`) runs those for as long as all is plain. Whatever it declines is done in full by
//! `execute`, which takes the meaning of each operation from [`palisade_semantics`] and alone makes poison or finds
//! fault with a value. Declared functions are looked up in the tables of `library`.

mod call;
mod code;
mod constant;
mod decode;
mod execute;
mod fast;
mod frame;
mod globals;
mod jump;
mod library;
mod machine;
mod memory;
mod origin;
mod program;
mod promise;
mod replay;
mod report;
mod shape;
mod stop;
mod unwind;
mod varargs;
mod word;

pub use library::Host;
pub use program::{Ending, Options, run};
pub use replay::{Called, Scalar, call};
pub use report::{Report, Spot};

//! The passes on low-level IR. They do what a front end's optimiser leaves to the back end.

pub mod branches;
pub mod bytes;
pub mod dead;
pub mod hoist;
mod offsets;
pub mod promote;
pub mod simplify;
pub mod sink;

use palisade_ir::Table;

use crate::flow::Flow;
use crate::lir::{BlockId, Builder, Node, Ty, Val};

/// A function in low-level IR, with the analyses that its passes share.
pub struct Unit {
    pub b: Builder,
    pub flow: Flow,
    /// How often each value is used. Set by `dead`, and kept by the passes after it.
    pub uses: Table<Val, u32>,
    /// The block of each node and parameter, likewise. A leaf counts as being in the entry.
    pub homes: Table<Val, BlockId>,
    /// A value for each value, for any pass to use.
    scratch: Table<Val, Val>,
    pending: Vec<Val>,
}

impl Unit {
    pub fn new(word: Ty) -> Self {
        let (flow, uses, homes, scratch, pending) = Default::default();
        Self { b: Builder::new(word), flow, uses, homes, scratch, pending }
    }

    /// Adds a node that has no uses yet at the end of `block`.
    fn append(&mut self, block: BlockId, node: Node) -> Val {
        let value = self.b.create(node, None);
        self.uses.resize(self.b.nodes.len(), 0);
        self.homes.resize(self.b.nodes.len(), crate::lir::ENTRY);
        self.homes[value] = block;
        self.b.blocks[block].nodes.push(value);
        node.args().for_each(|arg| self.uses[arg] += 1);
        value
    }
}

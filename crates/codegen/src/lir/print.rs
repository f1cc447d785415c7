//! The listing of low-level IR that `--print-after` shows.

use std::fmt;

use super::*;

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (id, block) in self.blocks.entries() {
            if block.nodes.is_empty() && block.edges.is_empty() && id != ENTRY {
                continue;
            }
            writeln!(f, "{id:?}({}):", self.list(block.params.iter().copied()))?;
            for &value in &block.nodes {
                let node = &self.nodes[value];
                let result = if node.ty == Ty::Void { String::new() } else { format!("{value:?}: {:?} = ", node.ty) };
                let op = match node.op {
                    Op::Load(_, bytes) => format!("Load({bytes})"),
                    Op::Store(_, bytes) => format!("Store({bytes})"),
                    op => format!("{op:?}"),
                };
                let imm = if node.imm == 0 { String::new() } else { format!(" #{}", node.imm) };
                writeln!(f, "  {result}{op} {}{imm}", self.list(node.args()))?;
            }
            write!(f, "  {:?}", block.end)?;
            for edge in &block.edges {
                write!(f, " {:?}({})", edge.target, self.list(edge.args.iter().copied()))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Function {
    fn list(&self, values: impl Iterator<Item = Val>) -> String {
        let spell = |value| match self.nodes[value] {
            Node { op: Op::Const, imm, .. } => imm.to_string(),
            Node { op: Op::Undef, .. } => "undef".to_owned(),
            Node { op: Op::Literal(index), .. } => {
                format!("{:#x}", u128::from_le_bytes(self.tables.literals[index as usize]))
            }
            Node { op: Op::Symbol(id), imm, .. } => format!("{id:?}{imm:+}"),
            Node { op: Op::Slot(id), imm, .. } => format!("{id:?}{imm:+}"),
            _ => format!("{value:?}"),
        };
        values.map(spell).collect::<Vec<_>>().join(", ")
    }
}

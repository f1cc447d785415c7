//! Type-based alias analysis: an access tag must lead from its base type, by its offset, to its access type.
//!
//! In the old format a type is `name, (field, offset)...`, and a scalar's one field is its parent. In the new one it
//! is `parent, size, name, (field, offset, size)...`. A node with fewer than two operands is a root.

use palisade_ir::{ConstantData, MetadataId, Result};
use rustc_hash::FxHashSet;

use super::role;
use crate::Verifier;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Old,
    New,
}

impl Verifier<'_> {
    #[inline]
    pub(super) fn tbaa(&self, tag: MetadataId) -> Result<()> {
        self.in_role(tag, role::TBAA_TAG, || self.access_tag(tag))
    }

    fn access_tag(&self, tag: MetadataId) -> Result<()> {
        let (base, access, offset, rest) = match *self.operands(Some(tag)) {
            [] => bail!("a tag cannot be empty"),
            [base, access, offset, ref rest @ ..] if self.is_node(base) => (base, access, offset, rest),
            // The oldest form of a tag is the scalar type itself, perhaps with a flag.
            [name, parent, flag] if self.string(name).is_some() => {
                return self.scalar_type(parent).and(self.immutable_flag(&[flag]));
            }
            [_] => bail!("a root cannot be accessed"),
            _ => return self.scalar_type(Some(tag)),
        };
        let Some((mut base, access)) = base.zip(access.filter(|_| self.is_node(access))) else {
            bail!("the access type must be a node")
        };
        let format = if matches!(*self.operands(Some(access)), [parent, _, _, ..] if self.is_node(parent)) {
            Format::New
        } else {
            Format::Old
        };
        match (format, rest) {
            (Format::Old, flag) => {
                ensure!(self.operands(Some(access)).len() >= 2, "a root cannot be accessed");
                self.scalar_type(Some(access)).and(self.immutable_flag(flag))?;
            }
            (Format::New, [size, flag @ ..]) if self.integer(*size).is_some() => self.immutable_flag(flag)?,
            _ => bail!("the fourth operand of a tag must be the size"),
        }
        let Some(offset) = self.integer(offset) else { bail!("the offset must be an integer") };
        let (mut left, mut found, mut path) = (offset.as_unsigned().unwrap_or(u64::MAX), false, FxHashSet::default());
        while self.operands(Some(base)).len() >= 2 {
            ensure!(path.insert(base), "the types form a cycle");
            self.base_type(base, format)?;
            let is_access = self.module.same_metadata(base, access);
            found |= is_access;
            let is_scalar =
                || format == Format::Old && self.is_scalar_node(base) && self.scalar_type(Some(base)).is_ok();
            ensure!(left == 0 || !(is_access || is_scalar()), "the offset points into the middle of a scalar");
            if found {
                break;
            }
            (base, left) = self.field_at(base, format, offset, left)?;
        }
        ensure!(found, "the access type is not at that offset of the base type");
        Ok(())
    }

    fn immutable_flag(&self, flag: &[Option<MetadataId>]) -> Result<()> {
        ensure!(flag.len() <= 1, "the tag has too many operands");
        ensure!(
            flag.iter().all(|&flag| matches!(self.unsigned(flag), Some(0 | 1))),
            "the last operand of the tag must be 0 or 1"
        );
        Ok(())
    }

    fn is_scalar_node(&self, id: MetadataId) -> bool {
        match *self.operands(Some(id)) {
            [name, _, ref offset @ ..] => {
                self.string(name).is_some()
                    && offset.len() <= 1
                    && offset.iter().all(|&offset| self.unsigned(offset) == Some(0))
            }
            _ => false,
        }
    }

    /// A chain of scalar types in the old format, up to a root.
    fn scalar_type(&self, mut node: Option<MetadataId>) -> Result<()> {
        let mut chain = FxHashSet::default();
        loop {
            let Some(id) = node.filter(|_| self.is_node(node)) else { bail!("the parent of a type must be a node") };
            if self.has_role(id, role::TBAA_SCALAR) || self.operands(node).len() < 2 {
                chain.into_iter().for_each(|id: MetadataId| self.metadata_roles.add(id.0, role::TBAA_SCALAR));
                return Ok(());
            }
            ensure!(self.is_scalar_node(id), "the access type and its parents must be a name, a parent and perhaps 0");
            ensure!(chain.insert(id), "the types form a cycle");
            node = self.operands(node)[1];
        }
    }

    /// The fields of a type, each as its operands.
    fn fields(&self, id: MetadataId, format: Format) -> std::slice::ChunksExact<'_, Option<MetadataId>> {
        let (header, stride) = if format == Format::Old { (1, 2) } else { (3, 3) };
        self.operands(Some(id)).get(header..).unwrap_or_default().chunks_exact(stride)
    }

    fn base_type(&self, id: MetadataId, format: Format) -> Result<()> {
        self.in_role(id, if format == Format::Old { role::TBAA_OLD_BASE } else { role::TBAA_NEW_BASE }, || {
            let fields = self.fields(id, format);
            match (format, self.operands(Some(id))) {
                (_, [_, _]) => return self.scalar_type(Some(id)),
                (Format::Old, operands) => {
                    ensure!(self.string(operands[0]).is_some(), "a type must start with its name")
                }
                (Format::New, operands) => {
                    ensure!(self.integer(operands[1]).is_some(), "the second operand of a type must be its size")
                }
            }
            ensure!(fields.remainder().is_empty(), "the last field of a type is incomplete");
            let mut previous = None::<&ConstantData>;
            for field in fields {
                ensure!(self.is_node(field[0]), "the type of a field must be a node");
                let offset =
                    self.integer(field[1]).filter(|_| field[2..].iter().all(|&size| self.integer(size).is_some()));
                let Some(offset) = offset else { bail!("the offset and size of a field must be integers") };
                let previous = previous.replace(offset).unwrap_or(offset);
                ensure!(previous.ty == offset.ty, "the offsets of a type's fields must have one width");
                ensure!(previous.as_unsigned() <= offset.as_unsigned(), "the offsets of a type's fields must ascend");
            }
            Ok(())
        })
    }

    /// The field of a checked type that holds byte `left`, and the offset within it. A type without fields leads to
    /// its parent.
    fn field_at(&self, id: MetadataId, format: Format, stated: &ConstantData, left: u64) -> Result<(MetadataId, u64)> {
        let (fields, operands) = (self.fields(id, format), self.operands(Some(id)));
        let field = |index| fields.clone().nth(index).unwrap_or_default();
        let offset = |index| self.unsigned(field(index)[1]).unwrap_or(u64::MAX);
        let (next, start) = if fields.len() == 0 {
            (operands[usize::from(operands.len() == 2)], 0)
        } else {
            ensure!(
                self.integer(field(0)[1]).is_some_and(|offset| offset.ty == stated.ty),
                "the offsets of a tag and its types must have one width"
            );
            ensure!(offset(0) <= left, "no field is at the offset of the tag");
            let (mut low, mut high) = (0, fields.len());
            while high - low > 1 {
                let middle = low.midpoint(high);
                if offset(middle) <= left { low = middle } else { high = middle }
            }
            (field(low)[0], offset(low))
        };
        let Some(next) = next else { bail!("the parent of a type must be a node") };
        Ok((next, left - start))
    }
}

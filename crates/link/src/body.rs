//! Moves a body to the output. Its own tables stay as they are; only what refers to the module changes.

use palisade_ir::{Access, Body, Location, MetadataOperand, Op, Result};

use crate::Copier;

impl Copier<'_> {
    pub(crate) fn body(&mut self, mut body: Body) -> Result<Body> {
        body.shift_places(self.input.first_place);
        body.map_values(|value| value.as_constant().map_or(value, |constant| self.constant(constant).into()));
        body.param_types.iter_mut().for_each(|ty| *ty = self.ty(*ty));
        body.attachments_mut().for_each(|attachment| *attachment = self.attachment(*attachment));
        for inst in body.insts.iter_mut() {
            (inst.op, inst.ty) = (self.op_types(inst.op), self.ty(inst.ty));
            if let Op::Load(Access { scope, .. })
            | Op::Store(Access { scope, .. })
            | Op::AtomicRmw(_, Access { scope, .. })
            | Op::CmpXchg { access: Access { scope, .. }, .. }
            | Op::Fence(_, scope) = &mut inst.op
            {
                *scope = self.sync_scope(*scope)?;
            }
        }
        for site in body.calls.iter_mut() {
            (site.function_type, site.attributes) = (self.ty(site.function_type), self.attribute_list(site.attributes));
            site.bundles.iter_mut().for_each(|bundle| bundle.tag = self.name(bundle.tag));
            if let Some(ext) = &mut site.ext {
                (ext.name, ext.constants) = (self.name(ext.name), self.record(&ext.constants));
            }
        }
        for operand in body.metadata_operands.iter_mut() {
            if let MetadataOperand::Module(id) = operand {
                *id = self.node(*id);
            }
        }
        for location in body.locations.iter_mut() {
            match location {
                Location::Node(id) => *id = self.node(*id),
                Location::Inline(fields) => {
                    (fields.scope, fields.inlined_at) =
                        (self.node(fields.scope), fields.inlined_at.map(|id| self.node(id)))
                }
            }
        }
        Ok(body)
    }
}

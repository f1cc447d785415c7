//! Operand bundles (LangRef, "Operand Bundles"). A tag that LLVM does not know has no rules.

use palisade_ir::{AttrKind, AttrShape, BlockId, CallSite, InstId, Intrinsic, Op, Result, Type, Value, display_string};
use smallvec::SmallVec;

use super::call::{CheckedCall, Target};
use super::{Checker, Rare};

impl<'a> Checker<'a> {
    /// The tag and operands of each bundle, given the operands of them all.
    fn split_bundles<'b>(
        &self,
        site: &'b CallSite,
        mut operands: &'b [Value],
    ) -> impl Iterator<Item = (&'a [u8], &'b [Value])> {
        let names = &self.module.names;
        site.bundles
            .iter()
            .map_while(move |bundle| Some((&names[bundle.tag], operands.split_off(..bundle.operand_count as usize)?)))
    }

    /// The operands of a call's bundle.
    pub(super) fn bundle(&self, inst: InstId, tag: &str) -> Option<&'a [Value]> {
        let call = self.body.as_call(inst)?;
        let operands = &self.body.operands(inst)[1 + call.arguments.len()..];
        self.split_bundles(call.site, operands).find(|bundle| bundle.0 == tag.as_bytes()).map(|bundle| bundle.1)
    }

    pub(super) fn bundles(&self, call: &CheckedCall, block: BlockId) -> Result<()> {
        let mut seen = SmallVec::<[&[u8]; 4]>::new();
        for (tag, operands) in self.split_bundles(call.site, call.bundle_operands) {
            let mut types = SmallVec::<[Type; 4]>::new();
            if tag != b"clang.arc.attachedcall" {
                for &value in operands {
                    types.push(match value.as_metadata() {
                        Some(id) => self.metadata_argument(id)?,
                        None => self.operand(value, block, call.inst)?,
                    });
                }
            }
            if call.intrinsic() == Some(Intrinsic::Assume) {
                self.assumption(call, tag, operands, &types)?;
            } else if let Some((fits, needs)) = self.known_bundle(call, tag, operands, &types) {
                ensure!(!seen.contains(&tag), "a call can have only one {} bundle", display_string(tag));
                ensure!(fits, "a {} bundle needs {needs}", display_string(tag));
                seen.push(tag);
            }
        }
        Ok(())
    }

    /// Whether the bundle is as it must be, and what that is.
    fn known_bundle(
        &self,
        call: &CheckedCall,
        tag: &[u8],
        operands: &[Value],
        types: &[Type],
    ) -> Option<(bool, &'static str)> {
        let only = if let [only] = *operands { Some(only) } else { None };
        let is_number = |index: usize| self.number(operands[index]).is_some();
        Some(match tag {
            b"deopt" | b"gc-transition" | b"gc-live" => (true, ""),
            b"funclet" => {
                let pad = only.and_then(|pad| self.defining_op(pad));
                (matches!(pad, Some(Op::CatchPad | Op::CleanupPad)), "one catchpad or cleanuppad")
            }
            b"cfguardtarget" => (only.is_some(), "one operand"),
            b"ptrauth" => {
                let indirect = matches!(call.target, Target::Indirect | Target::Assembly(_));
                (
                    indirect && types == [Type::I32, Type::I64] && is_number(0),
                    "an indirect call, an i32 constant and an i64",
                )
            }
            b"kcfi" => (types == [Type::I32] && is_number(0), "one i32 constant"),
            b"preallocated" => {
                let setup = only.and_then(|token| self.intrinsic_call(token));
                (
                    matches!(setup, Some((Intrinsic::CallPreallocatedSetup, _))),
                    "the token of llvm.call.preallocated.setup",
                )
            }
            b"convergencectrl" => {
                self.note(Rare::CONVERGENCE);
                let source = only.and_then(|token| self.intrinsic_call(token));
                (
                    source.is_some_and(|source| super::protocol::controls_convergence(source.0)),
                    "the token of a convergence intrinsic",
                )
            }
            b"clang.arc.attachedcall" => (
                self.has_attached_call(call, only),
                "a call that returns a pointer, and an Objective-C function that claims it",
            ),
            _ => return None,
        })
    }

    fn has_attached_call(&self, call: &CheckedCall, function: Option<Value>) -> bool {
        let global = |value| self.module.globals.get(self.module.as_global(value)?);
        let Some(function) = function.and_then(global).filter(|global| global.as_function().is_some()) else {
            return false;
        };
        let name = &self.module.names[function.name];
        let claims = matches!(
            name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_")),
            Some(
                b"retainAutoreleasedReturnValue"
                    | b"claimAutoreleasedReturnValue"
                    | b"unsafeClaimAutoreleasedReturnValue"
            )
        );
        let callee = global(self.body.operands(call.inst)[0]).and_then(|callee| callee.as_function());
        let mut lists = callee.map(|callee| callee.attributes).into_iter().chain([call.site.attributes]);
        let never_returns = lists.any(|list| self.module.attributes.of_function(list).has(AttrKind::NoReturn));
        let result = call.signature.result;
        claims && (self.module.types.is_pointer(result) || (result == Type::VOID && never_returns))
    }

    /// A bundle of `llvm.assume`, whose tag is an attribute.
    fn assumption(&self, call: &CheckedCall, tag: &[u8], operands: &[Value], types: &[Type]) -> Result<()> {
        let holds = call.arguments.first().and_then(|&condition| self.number(condition)) == Some(1);
        ensure!(holds, "an llvm.assume with bundles must have the condition `i1 true`");
        let is_pointer = |ty: &Type| self.module.types.is_pointer(*ty);
        let pointer_then_ints = |counts: std::ops::RangeInclusive<usize>| {
            types.split_first().is_some_and(|(first, rest)| {
                is_pointer(first) && counts.contains(&rest.len()) && rest.iter().all(|ty| ty.is_int())
            })
        };
        let (fits, needs) = match AttrKind::from_keyword(tag) {
            Some(AttrKind::Alignment) => (pointer_then_ints(1..=2), "a pointer, an alignment and perhaps an offset"),
            Some(AttrKind::Dereferenceable) => (pointer_then_ints(1..=1), "a pointer and a size"),
            Some(kind) if kind.shape() == AttrShape::Int => {
                (matches!(*operands, [_, number] if self.number(number).is_some()), "a value and a literal integer")
            }
            Some(kind) if kind.positions().contains(palisade_ir::AttrPositions::PARAM) => {
                (types.len() == 1, "one operand")
            }
            Some(_) => (types.is_empty(), "no operands"),
            None if tag == b"separate_storage" => (types.len() == 2 && types.iter().all(is_pointer), "two pointers"),
            None if tag == b"ignore" => (types.len() <= 2, "at most two operands"),
            None => bail!("the bundles of llvm.assume are named for attributes, and {} is none", display_string(tag)),
        };
        ensure!(fits, "the assumption {} needs {needs}", display_string(tag));
        Ok(())
    }
}

//! Instructions that allocate or touch memory, atomic ones included.

use palisade_ir::{Access, Op, Ordering, Result, RmwOp, SyncScope, Type, TypeKind};

use super::{Checker, Rare};
use crate::types::Facts;

impl Checker<'_> {
    #[inline]
    pub(super) fn memory(&self, op: Op, result: Type, operands: &[Type]) -> Result<()> {
        let verifier = self.verifier;
        let actual = match (op, operands) {
            (Op::Load(access), &[pointer]) => {
                self.transfer(op, access, pointer, result, Ordering::Release)?;
                result
            }
            (Op::Store(access), &[value, pointer]) => {
                self.transfer(op, access, pointer, value, Ordering::Acquire)?;
                Type::VOID
            }
            (Op::Alloca { allocated, swifterror, .. }, &[count]) => {
                self.alloca(allocated, count, result)?;
                if swifterror {
                    self.note(Rare::SWIFT_ERROR);
                }
                result
            }
            (Op::Fence(ordering, _), []) => {
                ensure!(ordering > Ordering::Monotonic, "a fence cannot be {ordering}");
                Type::VOID
            }
            (Op::CmpXchg { access, failure, .. }, &[pointer, expected, new]) => {
                ensure!(
                    expected == new,
                    "cmpxchg compares {}, but stores {}",
                    verifier.show(expected),
                    verifier.show(new)
                );
                let allowed = matches!(failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
                ensure!(allowed, "the failure of a cmpxchg cannot be {failure}");
                self.update(op, access, pointer, new, new.is_int() || self.module.types.is_pointer(new))?;
                match self.module.types.kind(result) {
                    TypeKind::Struct(body) if !body.packed && body.fields[..] == [new, Type::I1] => result,
                    _ => self.module.types.structure(&[new, Type::I1]),
                }
            }
            (Op::AtomicRmw(operation, access), &[pointer, value]) => {
                self.update(op, access, pointer, value, self.can_modify(operation, value))?;
                value
            }
            (Op::VaArg, [_]) => {
                verifier.facts(result)?;
                ensure!(
                    verifier.is_first_class(result) && verifier.is_data(result),
                    "va_arg cannot give {}",
                    verifier.show(result)
                );
                result
            }
            _ => bail!("{} cannot have {} operands", op.keyword(), operands.len()),
        };
        verifier.gives(op, result, actual)
    }

    #[inline]
    pub(super) fn pointer(&self, op: Op, ty: Type) -> Result<()> {
        ensure!(self.module.types.is_pointer(ty), "{} needs a pointer, not {}", op.keyword(), self.verifier.show(ty));
        Ok(())
    }

    fn alloca(&self, allocated: Type, count: Type, result: Type) -> Result<()> {
        let verifier = self.verifier;
        verifier.sized(allocated, "alloca")?;
        let allowed = allocated != Type::X86_AMX && !verifier.facts(allocated)?.contains(Facts::NOT_LOCAL);
        ensure!(allowed, "{} cannot be on the stack", verifier.show(allocated));
        ensure!(count.is_int(), "the count of an alloca must be an integer, not {}", verifier.show(count));
        let Some(address_space) = self.module.types.address_space(result) else { bail!("an alloca gives a pointer") };
        let triple = &self.module.names[self.module.triple];
        let on_amdgpu = triple.starts_with(b"amdgcn") || triple.starts_with(b"r600");
        ensure!(!on_amdgpu || address_space == 5, "on AMDGPU, an alloca must be in address space 5");
        Ok(())
    }

    /// A load or a store. `opposite` is the ordering that only the other one can have.
    #[inline]
    fn transfer(&self, op: Op, access: Access, pointer: Type, value: Type, opposite: Ordering) -> Result<()> {
        self.pointer(op, pointer)?;
        self.verifier.sized(value, op.keyword())?;
        let Some(ordering) = access.ordering else {
            ensure!(access.scope == SyncScope::SYSTEM, "only an atomic {} can have a syncscope", op.keyword());
            return Ok(());
        };
        ensure!(ordering != opposite && ordering != Ordering::AcqRel, "a {} cannot be {ordering}", op.keyword());
        self.atomic_type(op, value, true)
    }

    /// A `cmpxchg` or an `atomicrmw`.
    fn update(&self, op: Op, access: Access, pointer: Type, value: Type, applies: bool) -> Result<()> {
        self.pointer(op, pointer)?;
        ensure!(access.ordering > Some(Ordering::Unordered), "{} must be at least monotonic", op.keyword());
        self.atomic_type(op, value, applies)
    }

    fn atomic_type(&self, op: Op, ty: Type, applies: bool) -> Result<()> {
        let applies = applies && ty != Type::X86_AMX && !self.verifier.facts(ty)?.contains(Facts::SCALABLE);
        let (name, shown) = (op.keyword(), self.verifier.show(ty));
        let Some(bits) = self.module.bit_width(ty).filter(|_| applies) else {
            bail!("this {name} cannot be atomic on {shown}")
        };
        ensure!(
            bits >= 8 && bits.is_power_of_two(),
            "an atomic {name} needs a power of two of bytes, but {shown} has {bits} bits"
        );
        Ok(())
    }

    fn can_modify(&self, operation: RmwOp, ty: Type) -> bool {
        use RmwOp::*;
        match operation {
            Xchg => self.verifier.shape(ty).is_none(),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => self.verifier.is_floats(ty),
            _ => ty.is_int(),
        }
    }
}

//! The attributes of results and parameters, against their types and each other.

use palisade_ir::AttrKind::{self, *};
use palisade_ir::{AttrList, AttrPositions, AttrSet, AttrSetData, AttrShape, Attribute, FunctionType, Result, Type};

use crate::Verifier;
use crate::types::Facts;

/// What a signature belongs to. Intrinsics and assembly may have what ordinary functions may not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callee {
    Ordinary = 1,
    Intrinsic = 2,
    Assembly = 3,
}

const EXCLUSIVE: &[(AttrKind, AttrKind)] = &[
    (InAlloca, ReadOnly),
    (StructRet, Returned),
    (ZeroExt, SignExt),
    (ReadNone, ReadOnly),
    (ReadNone, WriteOnly),
    (ReadOnly, WriteOnly),
    (Writable, ReadNone),
    (Writable, ReadOnly),
    (NoInline, AlwaysInline),
    (OptNone, OptSize),
    (OptNone, MinSize),
    (OptNone, OptDebug),
    (OptDebug, OptSize),
    (OptDebug, MinSize),
    (SanitizeRealtime, SanitizeRealtimeBlocking),
];

/// The ways to pass an argument. Only the last two go together.
const PASSING: [AttrKind; 7] = [ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet, InReg];

const ONCE_IN_A_SIGNATURE: [AttrKind; 6] = [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

impl<'m> Verifier<'m> {
    /// Checks a function type, alone and against the attributes of a function or a call that has it.
    #[inline]
    pub(crate) fn signature(&self, ty: Type, list: AttrList, callee: Callee) -> Result<&'m FunctionType> {
        let (Some(function), Some(index)) = (self.module.types.as_function(ty), ty.table_index()) else {
            bail!("{} is not a function type", self.show(ty));
        };
        let key = u64::from(list.0) << 33 | (index as u64) << 2 | callee as u64;
        if !self.checked_signatures.has(key) {
            self.facts(ty)?;
            self.new_signature(function, list, callee)?;
            self.checked_signatures.add(key);
        }
        Ok(function)
    }

    fn new_signature(&self, function: &FunctionType, list: AttrList, callee: Callee) -> Result<()> {
        let attributes = &self.module.attributes;
        ensure!((list.0 as usize) < attributes.list_count(), "the attributes belong to another module");
        let list = &attributes[list];
        self.value_attributes(list.result, function.result, AttrPositions::RESULT)
            .map_err(|error| error.within("on the result"))?;
        let mut seen = 0;
        for (index, &ty) in function.params.iter().enumerate() {
            if callee != Callee::Intrinsic {
                let reserved = ty == Type::METADATA || self.facts(ty)?.contains(Facts::TOKEN_LIKE);
                ensure!(!reserved, "only an intrinsic can take {}", self.show(ty));
            }
            self.parameter(function, index, ty, list.param(index), callee, &mut seen)?;
            let last = index + 1 == function.params.len();
            ensure!(last || !attributes[list.param(index)].has(InAlloca), "only the last parameter can be inalloca");
        }
        self.function_attributes(list, function)
    }

    /// Checks the attributes of the arguments of a call that lie beyond the parameters.
    pub(crate) fn variadic_attributes(
        &self,
        function: &FunctionType,
        list: AttrList,
        arguments: &[Type],
    ) -> Result<()> {
        let attributes = &self.module.attributes;
        let mut seen = 0;
        for (index, (&ty, &set)) in arguments.iter().zip(&attributes[list].params).enumerate() {
            if index >= function.params.len() {
                self.value_attributes(set, ty, AttrPositions::PARAM)
                    .map_err(|error| error.within(format_args!("on argument {index}")))?;
                ensure!(
                    index + 1 == arguments.len() || !attributes[set].has(InAlloca),
                    "only the last argument can be inalloca"
                );
            }
            self.once(&attributes[set], &[Nest, Returned], &mut seen)?;
            self.returned(function, ty, &attributes[set])?;
        }
        Ok(())
    }

    fn parameter(
        &self,
        function: &FunctionType,
        index: usize,
        ty: Type,
        set: AttrSet,
        callee: Callee,
        seen: &mut u128,
    ) -> Result<()> {
        if set == AttrSet::EMPTY {
            return Ok(());
        }
        self.value_attributes(set, ty, AttrPositions::PARAM)
            .map_err(|error| error.within(format_args!("on parameter {index}")))?;
        let set = &self.module.attributes[set];
        ensure!(callee == Callee::Intrinsic || !set.has(ImmArg), "immarg is only for intrinsics");
        ensure!(
            callee != Callee::Ordinary || !set.has(ElementType),
            "elementtype is only for intrinsics and inline assembly"
        );
        ensure!(index < 2 || !set.has(StructRet), "sret must be on the first or second parameter");
        self.once(set, &ONCE_IN_A_SIGNATURE, seen)?;
        self.returned(function, ty, set)
    }

    fn once(&self, set: &AttrSetData, kinds: &[AttrKind], seen: &mut u128) -> Result<()> {
        for &kind in kinds.iter().filter(|&&kind| set.has(kind)) {
            ensure!(*seen >> kind as u32 & 1 == 0, "only one parameter can be {kind}");
            *seen |= 1 << kind as u32;
        }
        Ok(())
    }

    fn returned(&self, function: &FunctionType, ty: Type, set: &AttrSetData) -> Result<()> {
        let result = function.result;
        let alike = |a: Type, b: Type| {
            let is_bits = |ty| ty == Type::X86_AMX || (self.shape(ty).is_some() && !self.is_pointers(ty));
            is_bits(a) && is_bits(b) && self.can_cast(palisade_ir::CastOp::BitCast, a, b)
        };
        let fits = !set.has(Returned) || ty == result || alike(ty, result);
        ensure!(fits, "a parameter of type {} cannot be returned as {}", self.show(ty), self.show(result));
        Ok(())
    }

    fn value_attributes(&self, set: AttrSet, ty: Type, position: AttrPositions) -> Result<()> {
        if set == AttrSet::EMPTY {
            return Ok(());
        }
        let set = &self.module.attributes[set];
        self.attribute_set(set, position)?;
        for attribute in set.attributes() {
            let Some(kind) = attribute.kind() else { continue };
            ensure!(self.applies_to(kind, ty), "{kind} does not apply to {}", self.show(ty));
            self.attribute_value(attribute, ty)?;
        }
        let alone = set.attributes().len() == 1 + usize::from(set.has(Range));
        ensure!(alone || !set.has(ImmArg), "immarg goes with no other attribute but range");
        let mut ways = PASSING.into_iter().filter(|&kind| set.has(kind));
        if let (Some(first), Some(second)) = (ways.next(), ways.next()) {
            ensure!(first == StructRet, "{first} and {second} exclude each other");
        }
        Ok(())
    }

    /// The rules that hold for a set in any position.
    pub(crate) fn attribute_set(&self, set: &AttrSetData, position: AttrPositions) -> Result<()> {
        for attribute in set.attributes() {
            let (kind, shape) = match *attribute {
                Attribute::Flag(kind) => (kind, AttrShape::Flag),
                Attribute::Int(kind, _) => (kind, AttrShape::Int),
                Attribute::Type(kind, ty) => (self.facts(ty).map(|_| kind)?, AttrShape::Type),
                Attribute::Range(..) => (Range, AttrShape::Range),
                Attribute::Initializes(_) => (Initializes, AttrShape::Ranges),
                Attribute::String(key, value) => {
                    crate::function_attribute::truth_value(&self.module.names[key], &self.module.names[value])?;
                    continue;
                }
            };
            ensure!(kind.shape() == shape, "{kind} has the wrong kind of argument");
            let place = match position {
                AttrPositions::FUNCTION => "a function",
                AttrPositions::RESULT => "a result",
                _ => "a parameter",
            };
            ensure!(kind.positions().contains(position), "{kind} does not apply to {place}");
            if let Attribute::Int(Alignment | StackAlignment, bytes) = *attribute {
                ensure!(palisade_ir::Align::from_bytes(bytes).is_some(), "{kind} must be a power of two, at most 2^32");
            }
        }
        match EXCLUSIVE.iter().find(|pair| set.has(pair.0) && set.has(pair.1)) {
            Some((first, second)) => bail!("{first} and {second} exclude each other"),
            None => Ok(()),
        }
    }

    fn applies_to(&self, kind: AttrKind, ty: Type) -> bool {
        match kind {
            AllocAlign | SignExt | ZeroExt => ty.is_int(),
            Range => self.is_ints(ty),
            Alignment => self.is_pointers(ty),
            NoFpClass => self.is_float_like(ty),
            NoUndef => ty != Type::VOID,
            AllocPtr
            | ByRef
            | ByVal
            | Captures
            | DeadOnReturn
            | DeadOnUnwind
            | Dereferenceable
            | DereferenceableOrNull
            | ElementType
            | InAlloca
            | Initializes
            | Nest
            | NoAlias
            | NonNull
            | Preallocated
            | ReadNone
            | ReadOnly
            | StructRet
            | SwiftError
            | Writable => self.module.types.is_pointer(ty),
            _ => true,
        }
    }

    fn attribute_value(&self, attribute: &Attribute, ty: Type) -> Result<()> {
        match *attribute {
            Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
                self.sized(pointee, kind.keyword())?;
                let on_stack = kind != ByVal || !self.facts(pointee)?.contains(Facts::NOT_LOCAL);
                ensure!(
                    on_stack,
                    "byval cannot copy {}, which holds a target type that cannot be on the stack",
                    self.show(pointee)
                );
                let huge = self.module.layout(pointee).is_some_and(|layout| layout.size_bytes >= 1 << 32);
                ensure!(!huge, "the type of {kind} must be smaller than 4 GiB");
            }
            Attribute::Int(NoFpClass, mask) => {
                ensure!((1..1 << 10).contains(&mask), "{mask} is not a mask for nofpclass")
            }
            Attribute::Int(kind @ (Dereferenceable | DereferenceableOrNull), 0) => {
                bail!("{kind} needs at least one byte")
            }
            Attribute::Range(low, high) => {
                let lane = self.module.types.scalar(ty);
                for bound in [low, high] {
                    let fits = self.constant(bound)? == lane && self.module.constants[bound].limb(0).is_some();
                    ensure!(fits, "the bounds of a range on {} must be {} numbers", self.show(ty), self.show(lane));
                }
                ensure!(low != high || self.is_null(low), "the bounds of a range can be equal only if they are zero");
            }
            Attribute::Initializes(ref ranges) => {
                let ordered = ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b);
                ensure!(ordered && !ranges.is_empty(), "initializes needs ranges that ascend and do not touch");
            }
            _ => {}
        }
        Ok(())
    }
}

//! The attachments that LLVM gives a meaning: where each may stand, and what it must hold.

use palisade_ir::{
    Attachment, Body, ConstantData, ConstantKind, GlobalId, GlobalKind, InstId, MetadataId, Name, Names, Op, Result,
    Type,
};
use rustc_hash::FxHashMap;

use super::{Locations, role};
use crate::Verifier;

type Operands<'a> = &'a [Option<MetadataId>];

palisade_ir::keyword_enum! {
    pub enum AttachmentKind {
        AbsoluteSymbol = "absolute_symbol", AccessGroup = "llvm.access.group", AliasScope = "alias.scope",
        Align = "align", AllocToken = "alloc_token", Annotation = "annotation", AssignId = "DIAssignID",
        Associated = "associated", CalleeType = "callee_type", Callsite = "callsite", Captures = "captures",
        Dbg = "dbg", Dereferenceable = "dereferenceable", DereferenceableOrNull = "dereferenceable_or_null",
        FpMath = "fpmath", HeapAllocSite = "heapallocsite", InvariantGroup = "invariant.group",
        KcfiType = "kcfi_type", Loop = "llvm.loop", MemProf = "memprof", Mmra = "mmra", NoAlias = "noalias",
        NoAliasAddrSpace = "noalias.addrspace", NoFree = "nofree", NonNull = "nonnull",
        ParallelLoopAccess = "llvm.mem.parallel_loop_access", Prof = "prof", Range = "range", Tbaa = "tbaa",
    }
}

use AttachmentKind as Kind;

impl Kind {
    pub(crate) fn by_name(names: &Names) -> FxHashMap<Name, Self> {
        Self::ALL.iter().map(|&kind| (names.intern(kind.keyword()), kind)).collect()
    }

    pub(crate) fn is_debug_info(self) -> bool {
        matches!(self, Self::Dbg | Self::AssignId | Self::HeapAllocSite)
    }

    fn stands_on(self, op: Op) -> bool {
        let is_call = op.call_id().is_some();
        let is_load = matches!(op, Op::Load(_));
        let is_access = matches!(op, Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. });
        match self {
            Self::Range => is_load || matches!(op, Op::Call(_) | Op::Invoke(_)),
            Self::NonNull | Self::Align => is_load,
            Self::Dereferenceable | Self::DereferenceableOrNull => {
                is_load || matches!(op, Op::Cast(palisade_ir::CastOp::IntToPtr, _))
            }
            Self::NoFree => matches!(op, Op::Cast(palisade_ir::CastOp::IntToPtr, _)),
            Self::InvariantGroup => matches!(op, Op::Load(_) | Op::Store(_)),
            Self::Captures => matches!(op, Op::Store(_)),
            Self::Tbaa => is_access || matches!(op, Op::Call(_) | Op::VaArg),
            Self::NoAliasAddrSpace => is_access || matches!(op, Op::Call(_)),
            Self::Mmra => is_access || is_call || matches!(op, Op::Fence(..)),
            Self::MemProf | Self::Callsite | Self::CalleeType | Self::AllocToken => is_call,
            _ => true,
        }
    }
}

impl Verifier<'_> {
    /// Checks what an attachment reaches, and returns its kind if that has rules.
    fn attached_graph(&self, kind: Option<Kind>, node: MetadataId) -> Result<Option<Kind>> {
        let locations = match kind {
            Some(kind) if kind.is_debug_info() => return Ok(None),
            Some(Kind::Loop | Kind::ParallelLoopAccess) => Locations::Skipped,
            // These are many and long, and their own rules leave nothing out.
            Some(Kind::AliasScope | Kind::NoAlias)
                if !self.operands(Some(node)).is_empty() && self.scope_list(node).is_ok() =>
            {
                return Ok(None);
            }
            _ => Locations::Refused,
        };
        self.metadata_graph(node, locations)?;
        ensure!(self.is_node(Some(node)), "only a node can be attached");
        Ok(kind)
    }

    #[inline]
    pub(crate) fn instruction_attachment(&self, body: &Body, inst: InstId, attachment: Attachment) -> Result<()> {
        let (kind, node, op) =
            (self.attachment_kinds.get(&attachment.kind).copied(), attachment.node, body.insts[inst].op);
        match kind {
            Some(Kind::Tbaa) if self.has_role(node, role::TBAA_TAG) && Kind::Tbaa.stands_on(op) => return Ok(()),
            Some(Kind::AliasScope | Kind::NoAlias) if self.has_role(node, role::SCOPE_LIST) => return Ok(()),
            _ => {}
        }
        let Some(kind) = self.attached_graph(kind, node)? else { return Ok(()) };
        ensure!(kind.stands_on(op), "{} cannot have !{kind}", op.keyword());
        self.instruction_content(body, inst, kind, node).map_err(|error| error.within(format_args!("in !{kind}")))
    }

    fn instruction_content(&self, body: &Body, inst: InstId, kind: Kind, node: MetadataId) -> Result<()> {
        let (ty, operands) = (body.insts[inst].ty, self.operands(Some(node)));
        let all = |fits: &dyn Fn(Option<MetadataId>) -> bool| operands.iter().all(|&operand| fits(operand));
        let is_string = |operand| self.string(operand).is_some();
        match kind {
            Kind::Tbaa => self.tbaa(node)?,
            Kind::AliasScope | Kind::NoAlias => self.scope_list(node)?,
            Kind::Range => self.ranges(operands, self.module.types.scalar(ty), kind)?,
            Kind::NoAliasAddrSpace => self.ranges(operands, Type::I32, kind)?,
            Kind::NonNull | Kind::NoFree | Kind::Align | Kind::Dereferenceable | Kind::DereferenceableOrNull => {
                self.pointer_fact(kind, ty, operands)?
            }
            Kind::FpMath => {
                ensure!(self.is_floats(ty), "the result must be floating-point");
                let accuracy = if let [only] = *operands {
                    self.wrapped(only).map(|only| &self.module.constants[only])
                } else {
                    None
                };
                let positive = matches!(
                    accuracy,
                    Some(ConstantData { ty: Type::FLOAT, kind: ConstantKind::Float([1..0x7f80_0000, _]) })
                );
                ensure!(positive, "there must be one operand, a positive and finite float");
            }
            Kind::Prof => self.profile(body, inst, operands)?,
            Kind::AccessGroup => {
                let is_group = |id: Option<MetadataId>| {
                    self.get(id).is_some_and(|group| group.is_distinct() && group.operands().is_empty())
                };
                ensure!(is_group(Some(node)) || all(&is_group), "an access group must be `distinct !{{}}`");
            }
            Kind::Annotation => {
                let is_strings =
                    |operand| self.is_node(operand) && self.operands(operand).iter().all(|&part| is_string(part));
                ensure!(
                    !operands.is_empty() && all(&|operand| is_string(operand) || is_strings(operand)),
                    "there must be strings, or tuples of strings"
                );
            }
            Kind::Callsite => self.call_stack(Some(node))?,
            Kind::MemProf => self.memory_profile(operands)?,
            Kind::CalleeType => {
                let is_type = |id| matches!(*self.operands(id), [offset, name] if self.unsigned(offset) == Some(0) && self.string(name).is_some_and(|name| name.ends_with(b".generalized")));
                ensure!(all(&is_type), "each operand must be a generalised type identifier");
            }
            Kind::Mmra => {
                let is_tag =
                    |id| matches!(*self.operands(id), [prefix, suffix] if is_string(prefix) && is_string(suffix));
                ensure!(is_tag(Some(node)) || all(&is_tag), "a tag must be a pair of strings");
            }
            Kind::Captures => {
                ensure!(
                    self.module.types.is_pointer(body.type_of(self.module, body.operands(inst)[0])),
                    "the stored value must be a pointer"
                );
                let is_part = |id| {
                    matches!(
                        self.string(id),
                        Some(b"address_is_null" | b"address" | b"read_provenance" | b"provenance")
                    )
                };
                ensure!(
                    !operands.is_empty() && all(&is_part),
                    "the operands must name parts of a pointer, such as \"address\""
                );
            }
            Kind::AllocToken => {
                ensure!(
                    matches!(*operands, [name, flag] if is_string(name) && self.integer(flag).is_some()),
                    "there must be a string and an integer"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn pointer_fact(&self, kind: Kind, ty: Type, operands: Operands) -> Result<()> {
        ensure!(self.module.types.is_pointer(ty), "the result must be a pointer");
        if matches!(kind, Kind::NonNull | Kind::NoFree) {
            ensure!(operands.is_empty(), "the node must be empty");
            return Ok(());
        }
        let number = if let [only] = *operands { self.integer(only).filter(|only| only.ty == Type::I64) } else { None };
        let Some(bytes) = number.and_then(ConstantData::as_unsigned) else {
            bail!("there must be one operand, an i64")
        };
        ensure!(
            kind != Kind::Align || palisade_ir::Align::from_bytes(bytes).is_some(),
            "an alignment must be a power of two, at most 2^32"
        );
        Ok(())
    }

    /// Pairs of bounds, each of a range that includes the first and may wrap.
    fn ranges(&self, operands: Operands, ty: Type, kind: Kind) -> Result<()> {
        let (pairs @ [_, ..], []) = operands.as_chunks() else { bail!("the bounds must come in one or more pairs") };
        let bound = |id| match self.integer(id) {
            Some(bound) if bound.ty == ty => Ok(bound),
            _ => bail!("each bound must be a number of type {}", self.show(ty)),
        };
        let (mut first_low, mut last) = (None, None::<(&ConstantData, &ConstantData)>);
        for &[low, high] in pairs {
            let (low, high) = (bound(low)?, bound(high)?);
            let whole = kind == Kind::AbsoluteSymbol && low.as_signed() == Some(-1) && pairs.len() == 1;
            ensure!(low != high || whole, "the bounds of a range must differ");
            let follows =
                last.is_none_or(|(last_low, last_high)| is_less(last_low, last_high) && is_less(last_high, low));
            ensure!(follows, "the ranges must ascend, and neither overlap nor touch");
            ensure!(
                is_less(low, high) || first_low.is_none_or(|first| is_less(high, first)),
                "the last range wraps into the first"
            );
            first_low = first_low.or(Some(low));
            last = Some((low, high));
        }
        Ok(())
    }

    fn profile(&self, body: &Body, inst: InstId, operands: Operands) -> Result<()> {
        let Some(name) = operands.first().and_then(|&name| self.string(name)) else {
            bail!("the first operand must be a string")
        };
        let (op, rest) = (body.insts[inst].op, &operands[1..]);
        let edges = || body.operands(inst).iter().filter(|value| value.as_block().is_some()).count();
        let counts = match op {
            Op::Call(_) => Some(1..=1),
            Op::Select(_) => Some(2..=2),
            Op::Invoke(_) => Some(1..=2),
            Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::CallBr(_) => Some(edges()..=edges()),
            _ => None,
        };
        ensure!(!rest.is_empty(), "there must be at least two operands");
        match name {
            b"unknown" => ensure!(
                counts.is_some() && matches!(*rest, [pass] if self.string(pass).is_some()),
                "unknown weights need a branch, and the name of a pass"
            ),
            b"branch_weights" => {
                let Some(counts) = counts else { bail!("{} cannot have branch weights", op.keyword()) };
                let weights = &rest[usize::from(self.string(rest[0]).is_some())..];
                ensure!(
                    counts.contains(&weights.len()),
                    "this {} needs {} weights, not {}",
                    op.keyword(),
                    counts.end(),
                    weights.len()
                );
                ensure!(weights.iter().all(|&weight| self.integer(weight).is_some()), "each weight must be an integer");
            }
            b"VP" => {
                let kind = self.unsigned(rest[0]);
                ensure!(
                    rest.len() >= 4 && rest.len().is_multiple_of(2) && matches!(kind, Some(0..=2)),
                    "a value profile needs a kind, a total, and pairs of value and count"
                );
                ensure!(kind == Some(2) || op.call_id().is_some(), "only a call can have this kind of value profile");
            }
            _ => bail!("the first operand must be \"branch_weights\", \"VP\" or \"unknown\""),
        }
        Ok(())
    }

    fn call_stack(&self, node: Option<MetadataId>) -> Result<()> {
        let frames = self.operands(node);
        ensure!(
            !frames.is_empty() && frames.iter().all(|&frame| self.integer(frame).is_some()),
            "a call stack must be one or more integers"
        );
        Ok(())
    }

    fn memory_profile(&self, blocks: Operands) -> Result<()> {
        ensure!(!blocks.is_empty(), "there must be at least one block");
        for &block in blocks {
            let &[stack, kind, ref sizes @ ..] = self.operands(block) else {
                bail!("each block needs a call stack and a kind")
            };
            self.call_stack(stack)?;
            ensure!(self.string(kind).is_some(), "the kind of a block must be a string");
            let is_pair = |&id: &_| matches!(*self.operands(id), [a, b] if self.integer(a).is_some() && self.integer(b).is_some());
            ensure!(sizes.iter().all(is_pair), "only pairs of integers can follow the kind of a block");
        }
        Ok(())
    }

    /// A list of alias scopes, each in a domain.
    pub(crate) fn scope_list(&self, list: MetadataId) -> Result<()> {
        let is_identity = |node, first| first == node || self.string(first).is_some();
        let is_name = |rest: Operands| rest.len() <= 1 && rest.iter().all(|&name| self.string(name).is_some());
        self.in_role(list, role::SCOPE_LIST, || {
            for &scope in self.operands(Some(list)).iter().filter(|scope| !scope.is_some_and(|scope| self.has_role(scope, role::SCOPE))) {
                let domain = match *self.operands(scope) {
                    [first, domain, ref rest @ ..] if is_identity(scope, first) && is_name(rest) => domain,
                    _ => bail!("a scope must be itself or a string, then a domain, and perhaps a name"),
                };
                let fits = matches!(*self.operands(domain), [first, ref rest @ ..] if is_identity(domain, first) && is_name(rest));
                ensure!(fits, "a domain must be itself or a string, and perhaps a name");
                scope.into_iter().for_each(|scope| self.metadata_roles.add(scope.0, role::SCOPE));
            }
            Ok(())
        })
    }

    pub(crate) fn global_attachments(&self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let mut seen = 0u64;
        for &attachment in &global.attachments {
            let Some(kind) =
                self.attached_graph(self.attachment_kinds.get(&attachment.kind).copied(), attachment.node)?
            else {
                continue;
            };
            let repeated = seen >> kind as u32 & 1 != 0;
            seen |= 1 << kind as u32;
            let single = matches!(kind, Kind::Prof | Kind::KcfiType) && global.as_function().is_some();
            ensure!(!(single && repeated), "a function can have only one !{kind}");
            self.global_content(id, kind, self.operands(Some(attachment.node)))
                .map_err(|error| error.within(format_args!("in !{kind}")))?;
        }
        Ok(())
    }

    fn global_content(&self, id: GlobalId, kind: Kind, operands: Operands) -> Result<()> {
        let global = &self.module.globals[id];
        match (kind, &global.kind) {
            (Kind::Associated, _) => {
                let other = if let [only] = *operands { self.wrapped(only) } else { None };
                let Some(other) = other.filter(|&other| self.module.types.is_pointer(self.module.constants[other].ty))
                else {
                    bail!("there must be one operand, a pointer")
                };
                ensure!(self.strip_casts(other).as_global() != Some(id), "a global cannot be associated with itself");
            }
            (Kind::AbsoluteSymbol, _) => self.ranges(
                operands,
                Type::int(self.module.data_layout().pointer(global.address_space).size_bits),
                kind,
            )?,
            (Kind::Prof, GlobalKind::Function(_) | GlobalKind::IFunc { .. }) => {
                ensure!(
                    global.as_function().is_some() && !global.is_declaration(),
                    "only a function with a body can have a profile"
                );
                let &[name, count, ..] = operands else { bail!("there must be at least two operands") };
                let fits = match self.string(name) {
                    Some(b"function_entry_count" | b"synthetic_function_entry_count") => self.wrapped(count).is_some(),
                    Some(b"unknown") => self.string(count).is_some(),
                    _ => false,
                };
                ensure!(fits, "there must be \"function_entry_count\" and a count");
            }
            (Kind::KcfiType, GlobalKind::Function(_)) => {
                let fits = matches!(*operands, [only] if self.integer(only).is_some_and(|only| only.ty == Type::I32));
                ensure!(fits, "there must be one operand, an i32");
            }
            _ => {}
        }
        Ok(())
    }
}

/// Compares two integers as signed.
fn is_less(a: &ConstantData, b: &ConstantData) -> bool {
    let length = |number: &ConstantData| if let ConstantKind::WideInt(limbs) = &number.kind { limbs.len() } else { 1 };
    let top = length(a).max(length(b)) - 1;
    let key = |number: &ConstantData, index| number.limb(index).unwrap_or(0) ^ u64::from(index == top) << 63;
    (0..=top).rev().map(|index| key(a, index)).lt((0..=top).rev().map(|index| key(b, index)))
}

//! Copies names, constants, attributes and structured data from one input to the output, each once.

use std::fmt::Display;

use palisade_ir::{
    AttrList, AttrSet, Attribute, CastOp, Constant, ConstantKind, Data, Error, Expr, Field, Flags, GlobalId, InlineAsm,
    MetadataId, Module, Name, Op, Place, Record, Result, SyncScope, Type,
};
use rustc_hash::FxHashMap;

use crate::comdat::Choices;
use crate::symbols::Fates;
use crate::{Input, Output};

pub(crate) struct Copier<'a> {
    inputs: &'a [Input<'a>],
    pub index: usize,
    pub input: &'a Input<'a>,
    pub from: &'a Module,
    pub fates: Fates,
    pub comdats: &'a Choices,
    pub output: &'a mut Output,
    names: Map<Name>,
    pub types: Map<Type>,
    constants: Map<Constant>,
    lists: Map<AttrList>,
    pub metadata: Map<MetadataId>,
    /// Private copies of definitions that were not chosen, for what cannot do without them.
    pub own_copies: FxHashMap<GlobalId, GlobalId>,
    /// What has its place in the output, but is not filled in yet. The queues break cycles, and bound the recursion.
    pub unfilled_globals: Vec<(GlobalId, GlobalId)>,
    pub unfilled_nodes: Vec<(MetadataId, MetadataId)>,
}

/// From the input's indices to the output's. It grows, since the input's tables do while bodies are read.
pub(crate) struct Map<T>(Vec<Option<T>>);

impl<T: Copy> Map<T> {
    pub fn get(&self, index: u32) -> Option<T> {
        *self.0.get(index as usize)?
    }

    pub fn set(&mut self, index: u32, copy: T) -> T {
        if index as usize >= self.0.len() {
            self.0.resize(index as usize + 1, None);
        }
        *self.0[index as usize].insert(copy)
    }
}

impl<'a> Copier<'a> {
    pub fn new(
        inputs: &'a [Input<'a>],
        index: usize,
        fates: Fates,
        comdats: &'a Choices,
        output: &'a mut Output,
    ) -> Self {
        Self {
            inputs,
            index,
            input: &inputs[index],
            from: inputs[index].module,
            fates,
            comdats,
            output,
            names: Map(Vec::new()),
            types: Map(Vec::new()),
            constants: Map(Vec::new()),
            lists: Map(Vec::new()),
            metadata: Map(Vec::new()),
            own_copies: FxHashMap::default(),
            unfilled_globals: Vec::new(),
            unfilled_nodes: Vec::new(),
        }
    }

    /// Fills in all that has been referred to.
    pub fn finish(&mut self) -> Result<()> {
        loop {
            if let Some((node, copy)) = self.unfilled_nodes.pop() {
                self.fill_node(node, copy);
            } else if let Some((global, copy)) = self.unfilled_globals.pop() {
                let body = self.read_body(global)?;
                self.fill_global(global, copy, body)?;
            } else {
                return Ok(());
            }
        }
    }

    pub fn conflict(&self, earlier: usize, place: Place, fault: impl Display) -> Error {
        self.input.conflict(&self.inputs[earlier], place, fault)
    }

    pub fn name(&mut self, name: Name) -> Name {
        self.names
            .get(name.0)
            .unwrap_or_else(|| self.names.set(name.0, self.output.module.names.intern(&self.from.names[name])))
    }

    pub fn constant(&mut self, constant: Constant) -> Constant {
        self.constants.get(constant.0).unwrap_or_else(|| {
            let copy = self.constant_with(constant, Self::constant, Self::symbol);
            self.constants.set(constant.0, copy)
        })
    }

    /// Copies one constant, given the way to copy its parts and the way to find a global.
    pub fn constant_with(
        &mut self,
        constant: Constant,
        part: fn(&mut Self, Constant) -> Constant,
        global: fn(&mut Self, GlobalId) -> GlobalId,
    ) -> Constant {
        let data = &self.from.constants[constant];
        let ty = self.ty(data.ty);
        let kind = match &data.kind {
            ConstantKind::Global(id) => ConstantKind::Global(global(self, *id)),
            ConstantKind::DsoLocalEquivalent(id) => ConstantKind::DsoLocalEquivalent(global(self, *id)),
            ConstantKind::NoCfi(id) => ConstantKind::NoCfi(global(self, *id)),
            &ConstantKind::BlockAddress { function, block } => {
                ConstantKind::BlockAddress { function: self.definition(function), block }
            }
            ConstantKind::Aggregate(members) => {
                ConstantKind::Aggregate(members.iter().map(|&member| part(self, member)).collect())
            }
            ConstantKind::Splat(lane) => ConstantKind::Splat(part(self, *lane)),
            ConstantKind::PtrAuth(parts) => ConstantKind::PtrAuth(Box::new(parts.map(|one| part(self, one)))),
            ConstantKind::Expr(expr) => {
                let operands = expr.operands.iter().map(|&operand| part(self, operand)).collect();
                ConstantKind::Expr(Box::new(Expr { op: self.op_types(expr.op), operands, in_range: expr.in_range }))
            }
            ConstantKind::InlineAsm(asm) => ConstantKind::InlineAsm(Box::new(InlineAsm {
                template: self.name(asm.template),
                constraints: self.name(asm.constraints),
                ..**asm
            })),
            ConstantKind::Int(_)
            | ConstantKind::WideInt(_)
            | ConstantKind::Float(_)
            | ConstantKind::Bytes(_)
            | ConstantKind::Zero
            | ConstantKind::Undef
            | ConstantKind::Poison => data.kind.clone(),
        };
        in_address_space(&self.output.module, ty, kind)
    }

    pub fn op_types(&mut self, mut op: Op) -> Op {
        if let Op::Alloca { allocated: ty, .. } | Op::GetElementPtr { source: ty, .. } = &mut op {
            *ty = self.ty(*ty);
        }
        op
    }

    pub fn sync_scope(&mut self, scope: SyncScope) -> Result<SyncScope> {
        if scope == SyncScope::SYSTEM {
            return Ok(scope);
        }
        let module = &self.output.module;
        module.sync_scope(module.names.intern(self.from.sync_scope_name(scope)))
    }

    pub fn attribute_list(&mut self, list: AttrList) -> AttrList {
        self.lists.get(list.0).unwrap_or_else(|| {
            let sets = &self.from.attributes[list];
            let (function, result) = (self.attribute_set(sets.function), self.attribute_set(sets.result));
            let params: Vec<_> = sets.params.iter().map(|&set| self.attribute_set(set)).collect();
            self.lists.set(list.0, self.output.module.attributes.list(function, result, &params))
        })
    }

    pub fn attribute_set(&mut self, set: AttrSet) -> AttrSet {
        let copies = self.from.attributes[set].attributes().iter().map(|attribute| match *attribute {
            Attribute::Type(kind, ty) => Attribute::Type(kind, self.ty(ty)),
            Attribute::Range(low, high) => Attribute::Range(self.constant(low), self.constant(high)),
            Attribute::String(key, value) => Attribute::String(self.name(key), self.name(value)),
            Attribute::Flag(_) | Attribute::Int(..) | Attribute::Initializes(_) => attribute.clone(),
        });
        let copies = copies.collect();
        self.output.module.attributes.set(&self.output.module.names, copies)
    }

    pub fn record(&mut self, record: &Record) -> Record {
        Record(
            record.0.iter().map(|field| Field { key: self.name(field.key), value: self.data(&field.value) }).collect(),
        )
    }

    fn data(&mut self, data: &Data) -> Data {
        match data {
            Data::Scalar(constant) => Data::Scalar(self.constant(*constant)),
            Data::Type(ty) => Data::Type(self.ty(*ty)),
            Data::Metadata(id) => Data::Metadata(self.node(*id)),
            Data::String(name) => Data::String(self.name(*name)),
            Data::List(list) => Data::list(list.0.iter().map(|item| self.data(item)).collect::<Box<[_]>>()),
            Data::Record(record) => Data::Record(Box::new(self.record(record))),
            Data::Number(_) | Data::Null => data.clone(),
        }
    }
}

/// Interns a constant, with a cast if it is the address of a symbol that another input put in another address space.
fn in_address_space(module: &Module, ty: Type, kind: ConstantKind) -> Constant {
    let actual = match kind {
        ConstantKind::Global(id) | ConstantKind::DsoLocalEquivalent(id) | ConstantKind::NoCfi(id) => {
            module.types.pointer(module.globals[id].address_space)
        }
        _ => ty,
    };
    let constant = module.constants.intern(actual, kind);
    if actual == ty {
        return constant;
    }
    let cast =
        Expr { op: Op::Cast(CastOp::AddrSpaceCast, Flags::empty()), operands: [constant].into(), in_range: None };
    module.constants.intern(ty, ConstantKind::Expr(Box::new(cast)))
}

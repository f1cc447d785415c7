//! Spells out parts of a module so that they can be compared with parts of another: equal text means equal meaning.

use std::fmt::Write;

use palisade_ir::{
    AttrList, AttrSet, Attribute, Body, Constant, ConstantKind, Function, GlobalId, GlobalKind, InstId, Metadata,
    MetadataId, MetadataOperand, Module, Op, Type, TypeKind, Value, ValueKind,
};
use rustc_hash::FxHashMap;

pub struct Description<'a> {
    module: &'a Module,
    text: String,
    /// Each of these is spelt out once, and then goes by its number.
    types: FxHashMap<Type, usize>,
    constants: FxHashMap<Constant, usize>,
    nodes: FxHashMap<MetadataId, usize>,
    /// The globals that were named, in order.
    globals: Vec<GlobalId>,
}

macro_rules! put {
    ($self:ident, $($format:tt)*) => {{
        let _ = write!($self.text, $($format)*);
        $self.text.push(' ');
    }};
}

/// The number of something that was met before. Otherwise it gets one.
fn met<K: std::hash::Hash + Eq>(table: &mut FxHashMap<K, usize>, key: K) -> Option<usize> {
    let next = table.len();
    Some(*table.entry(key).or_insert(next)).filter(|&number| number < next)
}

/// The text that `fill` writes.
pub fn describe<'a>(module: &'a Module, fill: impl FnOnce(&mut Description<'a>)) -> String {
    let (types, constants, nodes) = Default::default();
    let mut description = Description { module, text: String::new(), types, constants, nodes, globals: Vec::new() };
    fill(&mut description);
    description.text
}

impl Description<'_> {
    /// A function, with the declarations of all that it names.
    pub fn function(&mut self, function: GlobalId, body: &Body) {
        self.global(function);
        let is_real = |inst: &InstId| !matches!(body.insts[*inst].op, Op::Debug(_));
        let locals =
            body.all_insts().filter(is_real).map(Value::from).chain(body.layout.iter().map(|&block| block.into()));
        let numbers: FxHashMap<Value, usize> = locals.zip(0..).collect();
        for inst in body.all_insts().filter(is_real) {
            self.operation(body, inst);
            for &operand in body.operands(inst) {
                self.operand(body, operand, &numbers);
            }
            for attachment in body.attachments(inst) {
                put!(self, "{:?}", &self.module.names[attachment.kind]);
                self.metadata(attachment.node);
            }
            put!(self, ";");
        }
        let named = self.globals.len();
        for global in self.globals.clone() {
            self.global(global);
        }
        self.data_behind(named);
    }

    /// A variable, with the constants that can be reached from it.
    pub fn variable(&mut self, id: GlobalId) {
        self.global(id);
        self.data_behind(0);
    }

    /// Follows the globals that were named, from this one on, through constants and aliases to any depth.
    fn data_behind(&mut self, mut next: usize) {
        while let Some(&global) = self.globals.get(next) {
            if self.module.globals[global].as_function().is_none() {
                self.global(global);
            }
            next += 1;
        }
    }

    /// How a function is entered, less its attributes.
    pub fn entry(&mut self, function: &Function) {
        put!(self, "{:?}", (function.convention, &self.module.names[function.gc]));
        for data in [function.prefix, function.prologue] {
            put!(self, "{}", data.is_some());
            data.into_iter().for_each(|value| self.constant(value));
        }
    }

    /// An instruction without its operands.
    pub fn operation(&mut self, body: &Body, inst: InstId) {
        self.op(body.insts[inst].op);
        self.ty(body.insts[inst].ty);
        if let Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) | Op::Ext(id) = body.insts[inst].op {
            let site = &body.calls[id];
            put!(self, "{:?}", (site.convention, site.flags, site.tail));
            self.ty(site.function_type);
            self.attribute_list(site.attributes);
            for bundle in &site.bundles {
                put!(self, "{:?}", (&self.module.names[bundle.tag], bundle.operand_count));
            }
            if site.ext.is_some() {
                self.incomparable(inst.0);
            }
        }
    }

    /// Text that nothing but the same thing in the same module has.
    fn incomparable(&mut self, index: u32) {
        put!(self, "{:p} {index}", self.module);
    }

    fn op(&mut self, op: Op) {
        match op {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) | Op::Ext(_) => put!(self, "{}", op.keyword()),
            Op::Alloca { allocated, align, inalloca, swifterror } => {
                put!(self, "alloca {:?}", (align, inalloca, swifterror));
                self.ty(allocated);
            }
            Op::GetElementPtr { source, flags } => {
                put!(self, "getelementptr {flags:?}");
                self.ty(source);
            }
            _ => put!(self, "{op:?}"),
        }
    }

    pub fn operand(&mut self, body: &Body, operand: Value, numbers: &FxHashMap<Value, usize>) {
        match operand.kind() {
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Inst(_) | ValueKind::Block(_) => put!(self, "%{:?}", numbers.get(&operand)),
            ValueKind::Param(_) | ValueKind::Literal(_) => put!(self, "{operand:?}"),
            ValueKind::Metadata(id) => match &body.metadata_operands[id] {
                MetadataOperand::Module(node) => self.metadata(*node),
                MetadataOperand::Value(value) => self.operand(body, *value, numbers),
                MetadataOperand::ArgList(_) => put!(self, "list"),
            },
        }
    }

    /// What a function that names a global may rely on.
    fn global(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        put!(self, "{:?}", (global.align, global.linkage, global.thread_local, global.address_space));
        self.ty(global.value_type);
        match &global.kind {
            GlobalKind::Variable(variable) => {
                put!(self, "{:?}", (variable.is_constant, variable.externally_initialized, global.is_declaration()));
                variable
                    .initializer
                    .filter(|_| variable.is_constant)
                    .into_iter()
                    .for_each(|value| self.constant(value));
            }
            GlobalKind::Function(function) => {
                self.entry(function);
                self.attribute_list(function.attributes);
                function.personality.into_iter().for_each(|value| self.constant(value));
            }
            GlobalKind::Alias { aliasee: value } | GlobalKind::IFunc { resolver: value } => self.constant(*value),
        }
    }

    pub fn ty(&mut self, ty: Type) {
        if let Some(number) = met(&mut self.types, ty) {
            return put!(self, "type{number}");
        }
        let types = &self.module.types;
        match (types.kind(ty), types.as_struct(ty)) {
            (_, Some(body)) => {
                put!(self, "struct {} {}", body.packed, body.fields.len());
                body.fields.iter().for_each(|&field| self.ty(field));
            }
            (&TypeKind::Array { element, len }, _) => {
                put!(self, "array {len}");
                self.ty(element);
            }
            (TypeKind::Function(function), _) => {
                put!(self, "function {} {}", function.variadic, function.params.len());
                function.params.iter().chain([&function.result]).for_each(|&part| self.ty(part));
            }
            _ => put!(self, "{}", self.module.display_type(ty)),
        }
    }

    pub fn constant(&mut self, constant: Constant) {
        if let Some(number) = met(&mut self.constants, constant) {
            return put!(self, "constant{number}");
        }
        let (module, data) = (self.module, &self.module.constants[constant]);
        self.ty(data.ty);
        match &data.kind {
            &ConstantKind::Global(global) => {
                put!(self, "{}", module.display_global(global));
                self.globals.push(global);
            }
            ConstantKind::Aggregate(_) => put!(self, "aggregate"),
            ConstantKind::Splat(_) => put!(self, "splat"),
            ConstantKind::Expr(expr) => {
                put!(self, "{:?}", (expr.in_range, expr.operands.len()));
                self.op(expr.op);
            }
            ConstantKind::InlineAsm(asm) => {
                let flags = (asm.side_effects, asm.align_stack, asm.intel_dialect, asm.unwinds);
                put!(self, "{:?}", (&module.names[asm.template], &module.names[asm.constraints], flags));
            }
            ConstantKind::BlockAddress { .. }
            | ConstantKind::DsoLocalEquivalent(_)
            | ConstantKind::NoCfi(_)
            | ConstantKind::PtrAuth(_) => self.incomparable(constant.0),
            plain => put!(self, "{plain:?}"),
        }
        data.operands().iter().for_each(|&operand| self.constant(operand));
    }

    /// Debug information has no meaning here, and is left out.
    pub fn metadata(&mut self, node: MetadataId) {
        match &self.module.metadata[node] {
            Metadata::String(text) => put!(self, "{:?}", &self.module.names[*text]),
            Metadata::Constant(constant) => self.constant(*constant),
            Metadata::Node { .. } => put!(self, "node"),
            Metadata::Tuple { distinct, operands } => match met(&mut self.nodes, node) {
                Some(number) => put!(self, "node{number}"),
                None => {
                    put!(self, "tuple {distinct} {}", operands.len());
                    for operand in operands {
                        match operand {
                            Some(operand) => self.metadata(*operand),
                            None => put!(self, "null"),
                        }
                    }
                }
            },
        }
    }

    fn attribute_list(&mut self, list: AttrList) {
        let list = &self.module.attributes[list];
        [list.function, list.result].iter().chain(&list.params).for_each(|&set| self.attribute_set(set));
    }

    fn attribute_set(&mut self, set: AttrSet) {
        self.module.attributes[set].attributes().iter().for_each(|attribute| self.attribute(attribute));
        put!(self, ",");
    }

    pub fn attribute(&mut self, attribute: &Attribute) {
        match *attribute {
            Attribute::Type(kind, ty) => {
                put!(self, "{kind}");
                self.ty(ty);
            }
            Attribute::Range(low, high) => [low, high].into_iter().for_each(|bound| self.constant(bound)),
            Attribute::String(key, value) => put!(self, "{:?}", (&self.module.names[key], &self.module.names[value])),
            _ => put!(self, "{attribute:?}"),
        }
    }
}

//! Short ways to make the constants and globals that the passes add.

use palisade_ir::*;

pub trait Build {
    /// The integer that is as wide as a pointer.
    fn word(&self) -> Type;
    fn word_bytes(&self) -> u64;
    fn number(&self, ty: Type, value: u64) -> Constant;
    fn bytes(&self, bytes: &[u8]) -> Constant;
    fn zeros(&self, count: u64) -> Constant;
    /// A structure without padding.
    fn packed(&self, fields: Vec<Constant>) -> Constant;
    fn displaced(&self, address: Constant, bytes: u64) -> Constant;
    fn as_word(&self, address: Constant) -> Constant;
    /// An `i32`.
    fn distance(&self, from: Constant, to: Constant) -> Constant;
    fn flags(&self, kinds: &[AttrKind]) -> AttrList;
    /// A name that no global has yet.
    fn fresh_name(&self, stem: &[u8]) -> Name;
    /// A private constant with no name.
    fn add_constant(&mut self, contents: Constant, align_bytes: u64) -> GlobalId;
    fn set_contents(&mut self, variable: GlobalId, contents: Constant);
    fn add_alias(&mut self, name: &[u8], ty: Type, aliasee: Constant) -> Result<GlobalId>;
    /// The global of this name, which is declared as a function if there is none.
    fn declare(&mut self, name: &str, ty: Type) -> Result<GlobalId>;
    fn add_to_used(&mut self, global: GlobalId) -> Result<()>;
}

impl Build for Module {
    fn word(&self) -> Type {
        Type::int(self.data_layout().pointer(0).size_bits)
    }

    fn word_bytes(&self) -> u64 {
        u64::from(self.data_layout().pointer(0).size_bits / 8)
    }

    fn number(&self, ty: Type, value: u64) -> Constant {
        self.constants.int(ty, value as i64)
    }

    fn bytes(&self, bytes: &[u8]) -> Constant {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zeros(bytes.len() as u64);
        }
        self.constants.intern(self.types.array(Type::I8, bytes.len() as u64), ConstantKind::Bytes(bytes.into()))
    }

    fn zeros(&self, count: u64) -> Constant {
        self.constants.zero(self.types.array(Type::I8, count))
    }

    fn packed(&self, fields: Vec<Constant>) -> Constant {
        let body = StructBody { fields: fields.iter().map(|&field| self.constants[field].ty).collect(), packed: true };
        self.constants.intern(self.types.intern(TypeKind::Struct(body)), ConstantKind::Aggregate(fields.into()))
    }

    fn displaced(&self, address: Constant, bytes: u64) -> Constant {
        let op = Op::GetElementPtr { source: Type::I8, flags: Flags::empty() };
        if bytes == 0 { address } else { expression(self, op, Type::PTR, &[address, self.number(self.word(), bytes)]) }
    }

    fn as_word(&self, address: Constant) -> Constant {
        expression(self, Op::Cast(CastOp::PtrToInt, Flags::empty()), self.word(), &[address])
    }

    fn distance(&self, from: Constant, to: Constant) -> Constant {
        let ends = [self.as_word(to), self.as_word(from)];
        let distance = expression(self, Op::Binary(BinaryOp::Sub, Flags::empty()), self.word(), &ends);
        match self.word() {
            Type::I32 => distance,
            _ => expression(self, Op::Cast(CastOp::Trunc, Flags::empty()), Type::I32, &[distance]),
        }
    }

    fn flags(&self, kinds: &[AttrKind]) -> AttrList {
        let set = self.attributes.set(&self.names, kinds.iter().map(|&kind| Attribute::Flag(kind)).collect());
        self.attributes.list(set, AttrSet::EMPTY, &[])
    }

    fn fresh_name(&self, stem: &[u8]) -> Name {
        let mut name = stem.to_vec();
        while self.find_global(&name).is_some() {
            name.push(b'_');
        }
        self.names.intern(name)
    }

    fn add_constant(&mut self, contents: Constant, align_bytes: u64) -> GlobalId {
        let variable = Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
        let global = Global::new(Name::EMPTY, self.constants[contents].ty, GlobalKind::Variable(variable));
        let global = Global { linkage: Linkage::Private, align: Align::from_bytes(align_bytes), ..global };
        self.add_global(global).expect("it has no name to clash")
    }

    fn set_contents(&mut self, variable: GlobalId, contents: Constant) {
        let global = &mut self.globals[variable];
        global.value_type = self.constants[contents].ty;
        variable_mut(global).initializer = Some(contents);
    }

    fn add_alias(&mut self, name: &[u8], ty: Type, aliasee: Constant) -> Result<GlobalId> {
        self.add_global(Global::new(self.names.intern(name), ty, GlobalKind::Alias { aliasee }))
    }

    fn declare(&mut self, name: &str, ty: Type) -> Result<GlobalId> {
        let declaration = Global::new(self.names.intern(name), ty, GlobalKind::Function(Function::default()));
        self.find_global(name).map_or_else(|| self.add_global(declaration), Ok)
    }

    fn add_to_used(&mut self, global: GlobalId) -> Result<()> {
        let list = self.find_global("llvm.used").unwrap_or_else(|| self.add_constant(self.zeros(0), 0));
        let old = self.globals[list].as_variable().and_then(|variable| variable.initializer);
        let mut entries = old.map_or(Vec::new(), |old| self.constants[old].operands().to_vec());
        entries.push(self.address_of(global));
        let ty = self.types.array(Type::PTR, entries.len() as u64);
        self.set_contents(list, self.constants.intern(ty, ConstantKind::Aggregate(entries.into())));
        self.globals[list].linkage = Linkage::Appending;
        self.rename_global(list, self.names.intern("llvm.used"))
    }
}

fn expression(module: &Module, op: Op, ty: Type, operands: &[Constant]) -> Constant {
    module.constants.intern(ty, ConstantKind::Expr(Box::new(Expr { op, operands: operands.into(), in_range: None })))
}

pub fn variable_mut(global: &mut Global) -> &mut Variable {
    let GlobalKind::Variable(variable) = &mut global.kind else { unreachable!("the global is a variable") };
    variable
}

/// Makes a symbol that the objects of one program or library share, and that nothing else sees.
pub fn hide(global: &mut Global, linkage: Linkage) {
    (global.linkage, global.visibility) = (linkage, Visibility::Hidden);
}

/// Leaves a declaration, which takes no room in an object. Removing the global would renumber the others.
pub fn forget(global: &mut Global) {
    let kind = match global.kind {
        GlobalKind::Function(_) => GlobalKind::Function(Function::default()),
        _ => GlobalKind::Variable(Variable::default()),
    };
    *global = Global::new(global.name, global.value_type, kind);
}

/// Asks the object writer for the list of the module's code and tables.
pub fn mark_as_checked(module: &mut Module) {
    let name = module.names.intern("palisade.checked");
    module.named_metadata.push(NamedMetadata { name, operands: Vec::new(), place: Place::NOWHERE });
}

/// The global that an address is in, and the offset there. It sees through aliases.
pub fn locate(module: &Module, mut address: Constant) -> Option<(GlobalId, u64)> {
    let mut offset = 0u64;
    loop {
        match &module.constants[address].kind {
            &ConstantKind::Global(id) => match module.globals[id].kind {
                GlobalKind::Alias { aliasee } => address = aliasee,
                _ => return Some((id, offset)),
            },
            ConstantKind::Expr(expr) if let Op::GetElementPtr { source, .. } = expr.op => {
                offset = offset.wrapping_add(element_offset(module, source, &expr.operands[1..])?);
                address = expr.operands[0];
            }
            _ => return None,
        }
    }
}

fn element_offset(module: &Module, mut ty: Type, indices: &[Constant]) -> Option<u64> {
    let mut offset = 0u64;
    for (depth, &index) in indices.iter().enumerate() {
        let index = module.constants[index].as_signed()? as u64;
        let step = if depth > 0 && module.types.as_struct(ty).is_some() {
            let field = *module.field_offsets(ty).get(index as usize)?;
            ty = module.types.member(ty, index)?;
            field
        } else {
            ty = if depth > 0 { module.types.member(ty, 0)? } else { ty };
            index.wrapping_mul(module.layout(ty)?.size_bytes)
        };
        offset = offset.wrapping_add(step);
    }
    Some(offset)
}

/// The name of a global in an object.
pub fn symbol_name(module: &Module, global: GlobalId) -> &[u8] {
    let name = module.global_name(global);
    name.strip_prefix(b"\x01").unwrap_or(name)
}

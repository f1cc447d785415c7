//! Copies the contents of variables from one module to another, where globals are known by name.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use crate::redirect::with_operands;
use crate::tables::align_of;

pub struct Copier<'a> {
    from: &'a Module,
    /// The name of a global in the other module.
    name: &'a dyn Fn(GlobalId) -> Vec<u8>,
    constants: FxHashMap<Constant, Constant>,
    types: FxHashMap<Type, Type>,
    /// The local globals that the copies refer to.
    pub locals: Vec<GlobalId>,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Module, name: &'a dyn Fn(GlobalId) -> Vec<u8>) -> Self {
        Self { from, name, constants: FxHashMap::default(), types: FxHashMap::default(), locals: Vec::new() }
    }

    /// Defines the variable in `to`, with external linkage.
    pub fn variable(&mut self, to: &mut Module, id: GlobalId) -> Result<GlobalId> {
        let variable = self.from.globals[id].as_variable().ok_or_else(|| Error::invalid("a member is no variable"))?;
        let initializer = variable.initializer.map(|contents| self.constant(to, contents)).transpose()?;
        let (copy, value_type) = (self.global(to, id)?, self.ty(to, self.from.globals[id].value_type)?);
        let kind =
            GlobalKind::Variable(Variable { initializer, is_constant: variable.is_constant, ..Variable::default() });
        let global = &mut to.globals[copy];
        (global.kind, global.value_type, global.linkage) = (kind, value_type, Linkage::External);
        global.align = Some(align_of(self.from, id));
        Ok(copy)
    }

    fn global(&mut self, to: &mut Module, id: GlobalId) -> Result<GlobalId> {
        let (global, name) = (&self.from.globals[id], to.names.intern((self.name)(id)));
        if let Some(known) = to.global_named(name) {
            return Ok(known);
        }
        let mut declaration = match self.from.types.as_function(global.value_type) {
            Some(_) => {
                Global::new(name, to.types.function(Type::VOID, &[], false), GlobalKind::Function(Function::default()))
            }
            None => Global::new(name, Type::I8, GlobalKind::Variable(Variable::default())),
        };
        declaration.visibility = global.visibility;
        if global.linkage == Linkage::ExternWeak {
            declaration.linkage = Linkage::ExternWeak;
        } else if global.linkage.is_local() {
            declaration.visibility = Visibility::Hidden;
            self.locals.push(id);
        }
        to.add_global(declaration)
    }

    fn constant(&mut self, to: &mut Module, constant: Constant) -> Result<Constant> {
        if let Some(&known) = self.constants.get(&constant) {
            return Ok(known);
        }
        let data = &self.from.constants[constant];
        let operands = data.operands().iter().map(|&operand| self.constant(to, operand)).collect::<Result<_>>()?;
        let mut kind = with_operands(&data.kind, operands);
        match &mut kind {
            ConstantKind::Global(id) | ConstantKind::NoCfi(id) | ConstantKind::DsoLocalEquivalent(id) => {
                *id = self.global(to, *id)?;
            }
            ConstantKind::Expr(expr) => {
                if let Op::GetElementPtr { source, .. } = &mut expr.op {
                    *source = self.ty(to, *source)?;
                }
            }
            ConstantKind::BlockAddress { .. } => {
                return Err(Error::unsupported("a blockaddress in a member of a set is not supported"));
            }
            _ => {}
        }
        let copy = to.constants.intern(self.ty(to, data.ty)?, kind);
        self.constants.insert(constant, copy);
        Ok(copy)
    }

    /// Structures lose their names.
    fn ty(&mut self, to: &Module, ty: Type) -> Result<Type> {
        if let Some(known) = self.types.get(&ty).copied().or(ty.is_int().then_some(ty)) {
            return Ok(known);
        }
        let kind = match *self.from.types.kind(ty) {
            TypeKind::Array { element, len } => TypeKind::Array { element: self.ty(to, element)?, len },
            TypeKind::Vector(vector) => {
                TypeKind::Vector(VectorType { element: self.ty(to, vector.element)?, ..vector })
            }
            ref plain @ (TypeKind::Float(_) | TypeKind::Ptr { .. }) => plain.clone(),
            _ => {
                let shown = self.from.display_type(ty);
                let refusal = || Error::unsupported(format!("the type {shown} in a member of a set is not supported"));
                let body = self.from.types.as_struct(ty).ok_or_else(refusal)?;
                let fields = body.fields.iter().map(|&field| self.ty(to, field)).collect::<Result<_>>()?;
                TypeKind::Struct(StructBody { fields, packed: body.packed })
            }
        };
        Ok(*self.types.entry(ty).or_insert(to.types.intern(kind)))
    }
}

/// An empty module for the same target.
pub fn sibling(module: &Module) -> Module {
    let mut sibling = Module::default();
    sibling.triple = sibling.names.intern(&module.names[module.triple]);
    sibling.set_data_layout(module.data_layout().clone());
    sibling
}

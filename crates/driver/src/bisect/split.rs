//! Makes two modules of one, such that the second overrides chosen functions of the first when they are linked.

use std::ops::Range;
use std::sync::Arc;

use palisade_ir::{BodyState, Constant, ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage, Module};
use palisade_ir::{Table, Variable, Visibility};

use crate::Result;

pub struct Split {
    bitcode: Arc<Vec<u8>>,
    functions: Vec<(GlobalId, String)>,
    /// For each global that must be in the same object as a function, that function's index in `functions`.
    owners: Table<GlobalId, Option<usize>>,
}

impl Split {
    pub fn new(bitcode: Vec<u8>) -> Result<Self> {
        let bitcode = Arc::new(bitcode);
        let module = palisade_bitcode::read(bitcode.clone())?;
        let has_code = |&id: &GlobalId| module.globals[id].as_function().is_some() && module.globals[id].is_emitted();
        let functions: Vec<_> =
            module.globals.ids().filter(has_code).map(|id| (id, module.display_global(id).to_string())).collect();
        let index = |function| functions.binary_search_by_key(&function, |entry| entry.0).ok();
        let owners = module.globals.ids().map(|id| owner(&module, id).and_then(index)).collect();
        Ok(Self { bitcode, functions, owners })
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    pub fn function_name(&self, index: usize) -> &str {
        &self.functions[index].1
    }

    /// The whole module, with all that [`Self::part`] might define made weak.
    pub fn reference(&self) -> Result<Vec<u8>> {
        let mut module = self.with_shared_symbols()?;
        for (global, _) in module.globals.iter_mut().zip(self.owners.iter()).filter(|pair| pair.1.is_some()) {
            global.linkage = Linkage::Weak;
        }
        Ok(palisade_bitcode::write(&module)?)
    }

    /// A module that defines only these functions, and what they own.
    pub fn part(&self, functions: Range<usize>) -> Result<Vec<u8>> {
        let mut module = self.with_shared_symbols()?;
        module.assembly.clear();
        for id in module.globals.ids() {
            if self.owners[id].is_some_and(|owner| functions.contains(&owner)) {
                module.globals[id].linkage = Linkage::External;
            } else if !module.globals[id].is_declaration() {
                if module.globals[id].linkage == Linkage::Appending {
                    // Under its own name, a list of constructors must have a definition.
                    module.rename_global(id, module.names.intern(format!("unused.bisect.{}", id.0)))?;
                }
                let is_function = module.types.as_function(module.globals[id].value_type).is_some();
                declare(&mut module.globals[id], is_function);
            }
        }
        Ok(palisade_bitcode::write(&module)?)
    }

    /// Both objects must see the same symbols, and the linker must keep both.
    fn with_shared_symbols(&self) -> Result<Module> {
        let mut module = palisade_bitcode::read(self.bitcode.clone())?;
        module.summary.clear();
        for id in module.globals.ids() {
            let global = &mut module.globals[id];
            global.comdat = None;
            let is_local = global.linkage.is_local();
            if is_local {
                (global.linkage, global.visibility, global.dso_local) = (Linkage::External, Visibility::Hidden, true);
            }
            if is_local || global.name.is_empty() {
                let name = [module.global_name(id), format!(".bisect.{}", id.0).as_bytes()].concat();
                module.rename_global(id, module.names.intern(&name))?;
            }
        }
        Ok(module)
    }
}

fn declare(global: &mut Global, is_function: bool) {
    global.kind = match &global.kind {
        GlobalKind::Function(function) => GlobalKind::Function(Function {
            body: BodyState::Declared,
            prefix: None,
            prologue: None,
            personality: None,
            ..function.clone()
        }),
        _ if is_function => GlobalKind::Function(Function::default()),
        _ => GlobalKind::Variable(Variable::default()),
    };
    global.linkage = Linkage::External;
    global.attachments.clear();
}

/// A function owns itself, its aliases, and the tables that hold addresses of its blocks.
fn owner(module: &Module, global: GlobalId) -> Option<GlobalId> {
    match &module.globals[global].kind {
        GlobalKind::Function(_) => Some(global),
        GlobalKind::Alias { aliasee } => match module.constants[*aliasee].kind {
            ConstantKind::Global(target) => owner(module, target),
            _ => None,
        },
        GlobalKind::Variable(variable) => function_of_blocks(module, variable.initializer?),
        GlobalKind::IFunc { .. } => None,
    }
}

fn function_of_blocks(module: &Module, initializer: Constant) -> Option<GlobalId> {
    let (mut pending, mut seen) = (vec![initializer], std::collections::HashSet::new());
    while let Some(constant) = pending.pop() {
        if let ConstantKind::BlockAddress { function, .. } = module.constants[constant].kind {
            return Some(function);
        }
        pending.extend(module.constants[constant].operands().iter().filter(|&&operand| seen.insert(operand)));
    }
    None
}

//! Makes the uses of some addresses lead elsewhere. Direct calls still go straight to their functions.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use crate::build::variable_mut;
use crate::survey::{Surveyed, first_datum, is_directive};

#[derive(Default)]
pub struct Redirection {
    targets: FxHashMap<GlobalId, Constant>,
    done: FxHashMap<Constant, Constant>,
}

impl Redirection {
    pub fn add(&mut self, global: GlobalId, address: Constant) {
        self.targets.insert(global, address);
    }

    /// `functions` are all that use the addresses. The constants of globals from `end` on stay as they are.
    pub fn apply(&mut self, module: &mut Module, functions: &mut [Surveyed], end: GlobalId) {
        for id in module.globals.ids().take(end.index()) {
            let contents = module.globals[id].as_variable().and_then(|variable| variable.initializer);
            if let Some(contents) = contents.filter(|_| !is_directive(module, id)) {
                variable_mut(&mut module.globals[id]).initializer = Some(self.constant(module, contents));
            }
        }
        for Surveyed { body, uses, .. } in functions {
            for inst in body.insts.ids() {
                let first = first_datum(module, body, inst);
                body.operands_mut(inst)[first..].iter_mut().for_each(|value| *value = self.value(module, *value));
            }
            uses.tests.iter_mut().for_each(|test| test.pointer = self.value(module, test.pointer));
        }
    }

    fn value(&mut self, module: &Module, value: Value) -> Value {
        value.as_constant().map_or(value, |constant| self.constant(module, constant).into())
    }

    pub fn constant(&mut self, module: &Module, constant: Constant) -> Constant {
        let data = &module.constants[constant];
        if let ConstantKind::Global(id) | ConstantKind::DsoLocalEquivalent(id) = data.kind {
            return self.targets.get(&id).copied().unwrap_or(constant);
        }
        if data.operands().is_empty() {
            return constant;
        }
        if let Some(&known) = self.done.get(&constant) {
            return known;
        }
        let operands = data.operands().iter().map(|&operand| self.constant(module, operand)).collect();
        let changed = module.constants.intern(data.ty, with_operands(&data.kind, operands));
        self.done.insert(constant, changed);
        changed
    }
}

/// The same kind of constant, made of other ones.
pub fn with_operands(kind: &ConstantKind, operands: Box<[Constant]>) -> ConstantKind {
    match kind {
        ConstantKind::Aggregate(_) => ConstantKind::Aggregate(operands),
        ConstantKind::Splat(_) => ConstantKind::Splat(operands[0]),
        ConstantKind::Expr(expr) => ConstantKind::Expr(Box::new(Expr { operands, ..**expr })),
        ConstantKind::PtrAuth(_) => ConstantKind::PtrAuth(operands.try_into().expect("as many as before")),
        plain => plain.clone(),
    }
}

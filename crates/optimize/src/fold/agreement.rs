//! Holds the folder to what the interpreter and the solver encoding are held to: every integer operation on every
//! constant of a few bits, under both models.

use std::sync::Arc;

use palisade_semantics::Word;
use palisade_semantics::catalogue::integer_operations;

use super::*;

/// Every choice of a number or poison for each operand.
fn rows(widths: &[u32]) -> Vec<Vec<Lane<Word>>> {
    widths.iter().fold(vec![Vec::new()], |rows, &width| {
        let numbers = (0..1 << width).map(move |bits| Lane::defined(Word::new(width, bits)));
        let lanes = numbers.chain([poison(width)]);
        rows.iter().flat_map(|row| lanes.clone().map(move |lane| [row, &[lane][..]].concat())).collect()
    })
}

fn poison(width: u32) -> Lane<Word> {
    Lane { bits: Word::new(width, 0), poison: Word::new(width, u64::MAX) }
}

fn check(function: &Function, operation: Operation, row: &[Lane<Word>]) {
    let constants = &function.module.constants;
    let constant = |lane: &Lane<Word>| match (Type::int(lane.bits.width()), lane.is_poison().holds()) {
        (ty, true) => Value::from(constants.poison(ty)),
        (ty, false) => constants.int(ty, lane.bits.signed()).into(),
    };
    let outcomes = [Model::Llvm, Model::Bitwise].map(|model| (model, operation.apply(model, row)));
    let width = outcomes[0].1.lane.bits.width();
    let operands: Vec<Value> = row.iter().map(constant).collect();
    let folded = evaluate(function, Meaning::Lanewise(operation), Type::int(width), &operands);
    let is_undefined = outcomes.iter().any(|(_, outcome)| outcome.undefined.holds());
    assert_eq!(folded.is_none(), is_undefined, "{operation:?} on {row:?}");
    let Some(folded) = folded else { return };
    let lane = constants[folded].as_unsigned().map_or(poison(width), |bits| Lane::defined(Word::new(width, bits)));
    for (model, outcome) in outcomes {
        assert!(lane.refines(outcome.lane, model).holds(), "{operation:?} on {row:?} under {model:?} gives {lane:?}");
    }
    let is_all_poison = outcomes.iter().all(|(_, outcome)| outcome.lane.poison == poison(width).poison);
    assert_eq!(lane.is_poison().holds(), is_all_poison, "{operation:?} on {row:?}");
}

#[test]
fn every_constant_of_up_to_three_bits() {
    let module = palisade_text::read(Arc::new("define void @f() { ret void }")).unwrap();
    let id = module.find_global("f").unwrap();
    let mut body = module.body(id).unwrap().unwrap().into_owned();
    let function = Function::new(&module, id, &mut body, &Default::default());
    for (operation, widths) in (1..=3).flat_map(integer_operations) {
        rows(&widths).iter().for_each(|row| check(&function, operation, row));
    }
}

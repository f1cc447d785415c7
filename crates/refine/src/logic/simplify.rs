//! Rules that shrink terms as they are built. They aim to give the same term for what two versions of a function
//! compute in slightly different ways, so that little is left for the solver.

use palisade_semantics::{Bits, Format, WideArena, Word};

use super::{Op, Term};

/// A simpler term for the expression, if there is one.
pub fn simplify<'t>(op: Op, width: u32, args: &[Term<'t>]) -> Option<Term<'t>> {
    if args.iter().all(|arg| arg.is_constant()) {
        return Some(fold(op, width, args));
    }
    let (a, b) = (args[0], args[1.min(args.len() - 1)]);
    let commutes = matches!(op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Equal);
    let commutes = commutes || matches!(op, Op::UMulOverflows | Op::SMulOverflows);
    if commutes && (a.is_constant(), a.id) > (b.is_constant(), b.id) {
        return Some(a.terms.make(op, width, &[b, a]));
    }
    match op {
        Op::Not => a.as_op(Op::Not).map(|[inner]| inner).or_else(|| Some((!spread(a)?).sext(width))),
        Op::And | Op::Or => logical(op, a, b).or_else(|| logical(op, b, a)),
        Op::Xor if a == b => Some(a.zeros()),
        Op::Xor => b.never().then_some(a).or_else(|| (b == b.ones()).then(|| !a)),
        Op::Add => add(a, b).or_else(|| add(b, a)),
        Op::Sub => subtract(a, b),
        Op::Mul if b.never() => Some(b),
        Op::Mul if b == b.ones() => Some(a.negated()),
        Op::Mul => Some(a << exponent(b)?),
        Op::UDiv => Some(a >> exponent(b)?),
        Op::URem => exponent(b).map(|_| a & (b - b.like(1))),
        Op::Shl | Op::LShr | Op::AShr => shift(op, a, b.known()?),
        Op::Equal => equal(a, b),
        Op::Ult if a == b || b.never() || a == a.ones() => Some(a.truth(false)),
        Op::Ult if a.never() => Some(b.any()),
        Op::Slt if b.never() => Some(a.sign()),
        Op::Slt => (a == b).then(|| a.truth(false)),
        Op::UMulOverflows | Op::SMulOverflows => product_overflows(op, a, b),
        Op::Select => select(a, b, args[2]),
        Op::Extract(low) => extract(a, low, width),
        Op::Concat => concat(a, b),
        Op::SExt if width == a.width() => Some(a),
        Op::SExt => a.as_op(Op::SExt).map(|[inner]| inner.sext(width)),
        _ => None,
    }
}

fn fold<'t>(op: Op, width: u32, args: &[Term<'t>]) -> Term<'t> {
    let terms = args[0].terms;
    if args.iter().map(|arg| arg.width()).chain([width]).all(|width| width <= Word::MAX_WIDTH) {
        let words = args.iter().filter_map(|arg| Some(Word::new(arg.width(), arg.known()? as u64)));
        return terms.number(width, compute(op, width, &Vec::from_iter(words)).value().into());
    }
    let arena = WideArena::default();
    let numbers = args.iter().filter_map(|arg| Some(arena.number(arg.width(), &arg.to_limbs()?)));
    terms.limbs(width, &compute(op, width, &Vec::from_iter(numbers)).limbs())
}

fn compute<B: Bits>(op: Op, width: u32, args: &[B]) -> B {
    let (a, b) = (args[0], args[1.min(args.len() - 1)]);
    match op {
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::UDiv => a.udiv(b),
        Op::URem => a.urem(b),
        Op::SDiv => a.sdiv(b),
        Op::SRem => a.srem(b),
        Op::Shl => a << b,
        Op::LShr => a >> b,
        Op::AShr => a.ashr(b),
        Op::Equal => a.equals(b),
        Op::Ult => a.ult(b),
        Op::Slt => a.slt(b),
        Op::UMulOverflows => a.umul_overflows(b),
        Op::SMulOverflows => a.smul_overflows(b),
        Op::Select => a.select(b, args[2]),
        Op::Extract(low) => a.extract(low, width),
        Op::Concat => a.concat(b),
        Op::SExt => a.sext(width),
        Op::Float(primitive, kind) => {
            // Always the same NaN, as in a query. The semantics chooses among them afterwards.
            let result = B::float(primitive, kind, args);
            primitive
                .result_kind(kind)
                .map(Format::of)
                .map_or(result, |format| format.is_nan(result).select(result.like(format.nan()), result))
        }
        Op::Constant(_) | Op::Large(_) | Op::Choice(_) | Op::Apply(_) => unreachable!("these are not operations"),
    }
}

/// The condition that a wider term is in each of its bits. Masks of poison in LLVM's model have this form.
fn spread(term: Term<'_>) -> Option<Term<'_>> {
    if term.width() == 1 {
        return None;
    }
    if term.is_constant() {
        return (term.never() || term == term.ones()).then(|| term.bit(0));
    }
    term.as_op(Op::SExt).map(|[inner]| inner).filter(|inner| inner.width() == 1)
}

/// The exponent of a power of two.
fn exponent(term: Term<'_>) -> Option<Term<'_>> {
    term.known().filter(|value| value.is_power_of_two()).map(|value| term.like(value.ilog2().into()))
}

fn opposite<'t>(a: Term<'t>, b: Term<'t>) -> bool {
    a.as_op(Op::Not) == Some([b]) || b.as_op(Op::Not) == Some([a])
}

fn logical<'t>(op: Op, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let (dual, absorbing) = if op == Op::And { (Op::Or, a.zeros()) } else { (Op::And, a.ones()) };
    let join = |op: Op, a: Term<'t>, b: Term<'t>| a.terms.make(op, a.width(), &[a, b]);
    if b == absorbing || opposite(a, b) {
        return Some(absorbing);
    }
    if b == !absorbing || a == b {
        return Some(a);
    }
    if let (Some(x), Some(y)) = (spread(a), spread(b)) {
        return Some(join(op, x, y).sext(a.width()));
    }
    if let Some(mask) = b.known().filter(|mask| op == Op::And && mask.checked_add(1).is_some_and(u128::is_power_of_two))
    {
        return Some(a.extract(0, mask.count_ones()).zext(a.width()));
    }
    if let Some([x, y]) = b.as_op(op) {
        return (a == x || a == y).then_some(b).or((opposite(a, x) || opposite(a, y)).then_some(absorbing));
    }
    let [x, y] = b.as_op(dual)?;
    [(x, y), (y, x)].into_iter().find_map(|(near, far)| match () {
        () if a == near => Some(a),
        () if opposite(a, near) => Some(join(op, a, far)),
        () => a
            .as_op(dual)
            .and_then(|[p, q]| ((p == near && opposite(q, far)) || (q == near && opposite(p, far))).then_some(near)),
    })
}

/// A term as something plus a constant.
fn offset(term: Term<'_>) -> Option<[Term<'_>; 2]> {
    term.as_op(Op::Add).filter(|[_, constant]| constant.is_constant())
}

/// Constants move outward, so that addresses with the same base can be compared.
fn add<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if b.never() {
        return Some(a);
    }
    if let Some([base, constant]) = offset(a) {
        return Some(if b.is_constant() { base + (constant + b) } else { (base + b) + constant });
    }
    if let Some([condition, then, otherwise]) = a.as_op(Op::Select)
        && [then, otherwise, b].iter().all(|term| term.is_constant())
    {
        return Some(condition.select(then + b, otherwise + b));
    }
    a.as_op(Op::Sub).and_then(|[whole, part]| (part == b).then_some(whole))
}

fn subtract<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if a == b {
        return Some(a.zeros());
    }
    if b.is_constant() {
        return Some(a + b.negated());
    }
    if let Some([base, constant]) = offset(a) {
        return Some((base - b) + constant);
    }
    if let Some([base, constant]) = offset(b) {
        return Some((a - base) - constant);
    }
    if let (Some([x, p]), Some([y, q])) = (a.as_op(Op::Sub), b.as_op(Op::Sub)) {
        return (p == q).then(|| x - y);
    }
    let [x, y] = a.as_op(Op::Add)?;
    [(x, y), (y, x)].into_iter().find_map(|(near, far)| match b.as_op(Op::Add) {
        _ if near == b => Some(far),
        Some([p, q]) if p == near => Some(far - q),
        Some([p, q]) if q == near => Some(far - p),
        _ => None,
    })
}

fn shift(op: Op, value: Term<'_>, amount: u128) -> Option<Term<'_>> {
    let width = value.width();
    let amount = amount.min((width - u32::from(op == Op::AShr)).into()) as u32;
    Some(match op {
        _ if amount == 0 => value,
        _ if amount == width => value.zeros(),
        Op::Shl => value.extract(0, width - amount).concat(value.constant(amount, 0)),
        _ => value.extract(amount, width - amount).resize(width, op == Op::AShr),
    })
}

/// How many low bits hold all of a number, as far as its form shows.
fn significant_bits(term: Term<'_>, signed: bool) -> u32 {
    let unsigned = match (term.known(), term.as_op(Op::Concat), term.as_op(Op::SExt)) {
        (Some(value), ..) => u128::BITS - value.leading_zeros(),
        (_, Some([high, low]), _) if high.never() => low.width(),
        (.., Some([narrow])) if signed => return narrow.width(),
        _ => term.width(),
    };
    unsigned + u32::from(signed)
}

fn product_overflows<'t>(op: Op, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let signed = op == Op::SMulOverflows;
    if b.never() || significant_bits(a, signed) + significant_bits(b, signed) <= a.width() {
        return Some(a.truth(false));
    }
    if !b.is_constant() || (signed && b.sign().holds()) {
        return None;
    }
    let (least, most) = (a.sign_mask(), !a.sign_mask());
    Some(if signed { a.slt(least.sdiv(b)) | most.sdiv(b).slt(a) } else { a.ones().udiv(b).ult(a) })
}

fn equal<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if a == b {
        return Some(a.truth(true));
    }
    if a.width() == 1 {
        return Some(!(a ^ b));
    }
    if let (Some(x), Some(y)) = (spread(a), spread(b)) {
        return Some(x.equals(y));
    }
    if let Some([high, low]) = a.as_op(Op::Concat)
        && (b.is_constant() || b.as_op(Op::Concat).is_some_and(|[other, _]| other.width() == high.width()))
    {
        return Some(high.equals(b.extract(low.width(), high.width())) & low.equals(b.extract(0, low.width())));
    }
    if !b.is_constant() {
        // Only if the difference is simpler than it looks, or the two rules would undo each other.
        let (difference, plain) = (a - b, Some([a, b]));
        return (difference.as_op(Op::Sub) != plain).then(|| difference.is_zero());
    }
    match (a.op(), &a.args()[..]) {
        (Op::Add, &[base, constant]) if constant.is_constant() => Some(base.equals(b - constant)),
        (Op::Sub, &[x, y]) if b.never() => Some(x.equals(y)),
        (Op::Sub, &[x, y]) if x.id > y.id && !x.is_constant() => Some((y - x).equals(b.negated())),
        (Op::Select, &[condition, then, otherwise]) if then.is_constant() || otherwise.is_constant() => {
            Some(condition.select(then.equals(b), otherwise.equals(b)))
        }
        (Op::SExt, &[narrow]) => {
            let low = b.extract(0, narrow.width());
            Some(low.sext(b.width()).equals(b) & narrow.equals(low))
        }
        _ => None,
    }
}

fn select<'t>(condition: Term<'t>, then: Term<'t>, otherwise: Term<'t>) -> Option<Term<'t>> {
    if condition.is_constant() || then == otherwise {
        return Some(condition.select(then, otherwise));
    }
    if let Some([inverse]) = condition.as_op(Op::Not) {
        return Some(inverse.select(otherwise, then));
    }
    if let (Some(x), Some(y)) = (spread(then), spread(otherwise)) {
        return Some(condition.select(x, y).sext(then.width()));
    }
    if then.width() == 1 {
        match (then.known(), otherwise.known()) {
            (Some(0), _) => return Some(!condition & otherwise),
            (Some(_), _) => return Some(condition | otherwise),
            (_, Some(0)) => return Some(condition & then),
            (_, Some(_)) => return Some(!condition | then),
            _ => {}
        }
    }
    match (then.as_op(Op::Select), otherwise.as_op(Op::Select)) {
        (Some([inner, then, _]), _) if inner == condition => Some(condition.select(then, otherwise)),
        (_, Some([inner, _, otherwise])) if inner == condition => Some(condition.select(then, otherwise)),
        _ => None,
    }
}

fn extract(value: Term<'_>, low: u32, width: u32) -> Option<Term<'_>> {
    match (value.op(), &value.args()[..]) {
        _ if width == value.width() => Some(value),
        (Op::Extract(start), &[whole]) => Some(whole.extract(start + low, width)),
        (Op::Concat, &[high, rest]) => Some(match rest.width() {
            split if low >= split => high.extract(low - split, width),
            split if low + width <= split => rest.extract(low, width),
            split => high.extract(0, low + width - split).concat(rest.extract(low, split - low)),
        }),
        (Op::SExt, &[narrow]) if narrow.width() == 1 => Some(narrow.sext(width)),
        (Op::SExt, &[narrow]) if low + width <= narrow.width() => Some(narrow.extract(low, width)),
        (Op::SExt, &[narrow]) if low == 0 => Some(narrow.sext(width)),
        _ => None,
    }
}

/// Chains lean to the low side, and neighbours that were cut from one value join again.
fn concat<'t>(high: Term<'t>, low: Term<'t>) -> Option<Term<'t>> {
    if let Some([top, middle]) = high.as_op(Op::Concat) {
        return Some(top.concat(middle.concat(low)));
    }
    join(high, low).or_else(|| {
        let [middle, rest] = low.as_op(Op::Concat)?;
        Some(join(high, middle)?.concat(rest))
    })
}

fn join<'t>(high: Term<'t>, low: Term<'t>) -> Option<Term<'t>> {
    let width = high.width() + low.width();
    if high.is_constant() && low.is_constant() {
        return Some(fold(Op::Concat, width, &[high, low]));
    }
    if let Some(condition) = spread(high).filter(|&condition| spread(low) == Some(condition)) {
        return Some(condition.sext(width));
    }
    match (high.op(), &high.args()[..], low.as_op(Op::Select)) {
        (Op::Extract(start), &[whole], _) => {
            let below = start.checked_sub(low.width())?;
            (whole.extract(below, low.width()) == low).then(|| whole.extract(below, width))
        }
        (Op::Select, &[condition, a, b], Some([same, c, d])) if condition == same => {
            Some(condition.select(a.concat(c), b.concat(d)))
        }
        _ => None,
    }
}

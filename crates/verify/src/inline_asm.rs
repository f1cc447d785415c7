//! The constraint string of inline assembly (LangRef, "Inline Asm Constraint String"), against the call's type.

use palisade_ir::{AttrKind, AttrList, FunctionType, Result, Type, display_string};
use smallvec::SmallVec;

use crate::Verifier;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint {
    role: Role,
    indirect: bool,
    /// For an output: each alternative in which an input is tied to it, with that input's position.
    ties: SmallVec<[(usize, usize); 1]>,
}

impl Constraint {
    fn takes_argument(&self) -> bool {
        self.role == Role::Input || (self.role == Role::Output && self.indirect)
    }
}

impl Verifier<'_> {
    /// `labels` is the number of indirect targets, which only a `callbr` has.
    pub(crate) fn inline_asm(&self, text: &[u8], ty: &FunctionType, list: AttrList, labels: usize) -> Result<()> {
        ensure!(!ty.variadic, "inline assembly cannot be variadic");
        let Some(constraints) = parse(text) else { bail!("{} is not a list of constraints", display_string(text)) };
        check_order(&constraints)?;
        let count = |role, indirect: Option<bool>| {
            constraints
                .iter()
                .filter(|one| one.role == role && indirect.is_none_or(|wanted| one.indirect == wanted))
                .count()
        };
        let outputs = count(Role::Output, Some(false));
        let fields = self.module.types.as_struct(ty.result).map(|body| body.fields.len());
        let fits = match outputs {
            0 => ty.result == Type::VOID,
            1 => fields.is_none(),
            _ => fields == Some(outputs),
        };
        ensure!(fits, "inline assembly with {outputs} outputs cannot return {}", self.show(ty.result));
        let inputs = constraints.iter().filter(|constraint| constraint.takes_argument());
        let (wanted, given) = (inputs.clone().count(), ty.params.len());
        ensure!(wanted == given, "the constraints need {wanted} arguments, but there are {given}");
        let attributes = &self.module.attributes;
        for (index, constraint) in inputs.enumerate() {
            // Only a pointer can have `elementtype`.
            let typed = attributes[attributes[list].param(index)].has(AttrKind::ElementType);
            ensure!(
                typed || !constraint.indirect,
                "argument {index} has an indirect constraint, so it must be a pointer with elementtype"
            );
            ensure!(
                !typed || constraint.indirect,
                "argument {index} has elementtype, so its constraint must be indirect"
            );
        }
        let wanted = count(Role::Label, None);
        ensure!(wanted == labels, "there are {wanted} label constraints, but {labels} indirect targets");
        Ok(())
    }
}

fn check_order(constraints: &[Constraint]) -> Result<()> {
    let (mut past_outputs, mut in_clobbers) = (false, false);
    for constraint in constraints {
        ensure!(constraint.role != Role::Output || !past_outputs, "the outputs must come before all other constraints");
        ensure!(constraint.role == Role::Clobber || !in_clobbers, "the clobbers must come after all other constraints");
        past_outputs |= constraint.role != Role::Output;
        in_clobbers |= constraint.role == Role::Clobber;
    }
    Ok(())
}

fn parse(text: &[u8]) -> Option<Vec<Constraint>> {
    let mut constraints = Vec::new();
    for one in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
        let constraint = parse_one(one, &mut constraints)?;
        constraints.push(constraint);
    }
    Some(constraints)
}

fn parse_one(text: &[u8], earlier: &mut [Constraint]) -> Option<Constraint> {
    let (role, rest) = match text {
        [b'~', rest @ ..] => (Role::Clobber, rest.starts_with(b"{").then_some(rest)?),
        [b'=', rest @ ..] => (Role::Output, rest),
        [b'!', rest @ ..] => (Role::Label, rest),
        _ => (Role::Input, text),
    };
    let (indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
    let (modifiers, mut rest) = rest.split_at(rest.iter().position(|byte| !b"&%#*".contains(byte))?);
    if !matches!((modifiers, role), (b"" | b"%", _) | (b"&" | b"&%" | b"%&", Role::Output)) {
        return None;
    }
    let mut alternative = 0;
    while let Some(&first) = rest.first() {
        let length = match first {
            b'{' => rest.iter().position(|&byte| byte == b'}')? + 1,
            b'^' => 3,
            b'@' => 2 + char::from(*rest.get(1)?).to_digit(10)? as usize,
            b'0'..=b'9' => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => 1,
        };
        let code;
        (code, rest) = rest.split_at_checked(length)?;
        alternative += usize::from(first == b'|');
        if first.is_ascii_digit() {
            let position = earlier.len();
            let output = earlier.get_mut(str::from_utf8(code).ok()?.parse::<usize>().ok()?)?;
            let taken = output.ties.iter().any(|&(other, input)| other == alternative && input != position);
            if role != Role::Input || output.role != Role::Output || taken {
                return None;
            }
            output.ties.push((alternative, position));
        }
    }
    Some(Constraint { role, indirect, ties: SmallVec::new() })
}

//! The values and labels of one function, which may be used before they are defined.

use palisade_ir::{Body, Error, Place, Result, Type, Value, ValueKind};

use super::body::BodyParser;
use super::maps::{Ident, Scope};
use super::outline::defined_twice;
use super::parser::invalid;

#[derive(Default)]
pub struct Locals {
    scope: Scope<Local>,
    /// Until the body ends, a use of entry `n` is the parameter that is `n` past the last.
    early: Vec<EarlyUse>,
    param_count: u32,
    next_number: u32,
    /// The operands of the instruction that is being read.
    pub operands: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Local {
    value: Value,
    ty: Type,
}

struct EarlyUse {
    place: Place,
    definition: Option<Value>,
}

impl Locals {
    pub fn reset(&mut self, text_bytes: usize, param_count: usize) {
        self.scope.reset(text_bytes);
        self.early.clear();
        (self.param_count, self.next_number) = (param_count as u32, 0);
    }

    #[inline]
    fn early_index(&self, value: Value) -> Option<usize> {
        let ValueKind::Param(index) = value.kind() else { return None };
        index.checked_sub(self.param_count).map(|index| index as usize)
    }

    /// Replaces every early use by its definition. Returns the place of the first that has none.
    fn resolve(&self, body: &mut Body) -> Result<(), Place> {
        if let Some(undefined) = self.early.iter().find(|early| early.definition.is_none()) {
            return Err(undefined.place);
        }
        if !self.early.is_empty() {
            body.map_values(|value| self.early_index(value).and_then(|i| self.early[i].definition).unwrap_or(value));
        }
        Ok(())
    }
}

impl<'a> BodyParser<'a> {
    /// `%name`, as a value of type `ty`.
    #[inline]
    pub fn local(&mut self, ty: Type) -> Result<Value> {
        let place = self.parser.place();
        let ident = self.parser.ident()?;
        match self.parser.caches.locals.scope.get(&ident) {
            Some(local) if local.ty == ty => Ok(local.value),
            Some(local) => Err(self.parser.mismatch(place, ident.display('%'), local.ty, ty)),
            None => self.early_use(&ident, ty, place),
        }
    }

    fn early_use(&mut self, ident: &Ident<'_>, ty: Type, place: Place) -> Result<Value> {
        let locals = &mut self.parser.caches.locals;
        let index = locals.param_count + locals.early.len() as u32;
        if index > Value::MAX_PAYLOAD {
            return Err(Error::unsupported("a function may have at most 2^29 values").at(place));
        }
        let value = Value::param(index);
        locals.early.push(EarlyUse { place, definition: None });
        locals.scope.insert(ident, Local { value, ty });
        Ok(value)
    }

    /// Gives `value` its name or number; the next number if it has neither. Returns which it was.
    #[inline(always)]
    pub fn define(&mut self, ident: Option<Ident<'a>>, value: Value, ty: Type, place: Place) -> Result<Ident<'a>> {
        let locals = &mut self.parser.caches.locals;
        let ident = match ident {
            Some(Ident::Name(name)) if !name.is_empty() => {
                self.body.set_name(value, &name);
                Ident::Name(name)
            }
            _ => {
                let number = if let Some(Ident::Number(number)) = ident { number } else { locals.next_number };
                if number < locals.next_number {
                    return Err(numbered_too_low(place, locals.next_number));
                }
                locals.next_number = number.saturating_add(1);
                Ident::Number(number)
            }
        };
        if let Some(earlier) = locals.scope.insert(&ident, Local { value, ty }) {
            self.meet_early_use(&ident, earlier, Local { value, ty }).map_err(|error| error.at(place))?;
        }
        Ok(ident)
    }

    fn meet_early_use(&mut self, ident: &Ident<'_>, earlier: Local, defined: Local) -> Result<()> {
        let locals = &mut self.parser.caches.locals;
        let index = locals.early_index(earlier.value).ok_or_else(|| defined_twice(ident, '%'))?;
        locals.early[index].definition = Some(defined.value);
        let place = locals.early[index].place;
        if earlier.ty == defined.ty {
            Ok(())
        } else {
            Err(self.parser.mismatch(place, ident.display('%'), defined.ty, earlier.ty))
        }
    }

    pub fn resolve_early_uses(&mut self) -> Result<()> {
        let Err(place) = self.parser.caches.locals.resolve(&mut self.body) else { return Ok(()) };
        self.parser.pos = place.offset().unwrap_or_default();
        Err(invalid(place, format_args!("{} is not defined", self.parser.ident()?.display('%'))))
    }
}

#[cold]
fn numbered_too_low(place: Place, least: u32) -> Error {
    invalid(place, format_args!("numbers must ascend, so this one must be {least} or higher"))
}

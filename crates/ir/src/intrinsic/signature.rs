//! The signature of an intrinsic, and whether a function type fits it.

use smallvec::SmallVec;

use crate::{FunctionType, Type, TypeKind, Types, VectorType};

/// Words for the parameters, then `->` and words for the results, if there are any. Several results are a structure.
///
/// | word | type |
/// | --- | --- |
/// | `i32`, `ptr`, `double`, `token`, `metadata` | itself |
/// | `any`, `int`, `fp`, `vector`, `pointer` | an overload; `int` and `fp` include vectors |
/// | `$0` | the first overload, counting those of the results first |
/// | `lane$0` | its lane type |
/// | `$0/2` | a vector of half as many lanes |
/// | `i1x$0` | `i1`, in a vector as long as `$0` if that is one |
/// | `pointers$0` | an overload: a vector of as many pointers |
/// | `...` | any further arguments |
///
/// A `#` before a parameter means that the argument must be a literal constant.
#[derive(Clone, Copy, Debug)]
pub struct Signature(pub(super) &'static str);

impl Signature {
    pub fn as_str(self) -> &'static str {
        self.0
    }

    pub fn is_overloaded(self) -> bool {
        self.0.split_ascii_whitespace().any(|word| is_overload(word.trim_start_matches('#')))
    }

    /// A bit for each parameter that is `immarg`.
    pub fn immediates(self) -> u32 {
        self.params().enumerate().filter(|(_, word)| word.starts_with('#')).map(|(index, _)| 1 << index).sum()
    }

    /// The types that `function` chooses for the overloads, in the order of the name's suffixes, if it fits.
    pub fn overloads(self, types: &Types, function: &FunctionType) -> Option<SmallVec<[Type; 4]>> {
        let results = match (self.results().count(), types.kind(function.result)) {
            (0, TypeKind::Void) => &[],
            (1, _) => std::slice::from_ref(&function.result),
            (count @ 2.., TypeKind::Struct(body)) if !body.packed && body.fields.len() == count => &body.fields[..],
            _ => return None,
        };
        let params = self.params().filter(|&word| word != "...").map(|word| word.trim_start_matches('#'));
        if params.clone().count() != function.params.len() || self.0.contains("...") != function.variadic {
            return None;
        }
        let pairs = self.results().chain(params).zip(results.iter().chain(&function.params).copied());
        let overloads: SmallVec<_> = pairs.clone().filter(|pair| is_overload(pair.0)).map(|pair| pair.1).collect();
        pairs.clone().all(|(word, ty)| fits(types, word, ty, &overloads) == Some(true)).then_some(overloads)
    }

    fn params(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.split_ascii_whitespace().take_while(|&word| word != "->")
    }

    fn results(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.split_once("->").map_or("", |halves| halves.1).split_ascii_whitespace()
    }
}

fn is_overload(word: &str) -> bool {
    matches!(word, "any" | "int" | "fp" | "vector") || word.starts_with("pointer")
}

fn fits(types: &Types, word: &str, ty: Type, overloads: &[Type]) -> Option<bool> {
    let Some((prefix, rest)) = word.split_once('$') else {
        return Some(match word {
            "any" => true,
            "int" => types.scalar(ty).is_int(),
            "fp" => types.scalar(ty).float_kind().is_some(),
            "vector" => types.as_vector(ty).is_some(),
            "pointer" => types.is_pointer(ty),
            "ptr" => ty == Type::PTR,
            "double" => ty == Type::DOUBLE,
            "token" => ty == Type::TOKEN,
            "metadata" => ty == Type::METADATA,
            _ => ty.int_bits()? == word.strip_prefix('i')?.parse().ok()?,
        });
    };
    let (number, divisor) = rest.split_once('/').unwrap_or((rest, ""));
    let other = *overloads.get(number.parse::<usize>().ok()?)?;
    let shape = |ty| types.as_vector(ty).map(|vector| (vector.lanes, vector.scalable));
    Some(match prefix {
        "" if divisor.is_empty() => ty == other,
        "" => {
            let part = types.as_vector(ty)?;
            types.as_vector(other)? == VectorType { lanes: part.lanes.checked_mul(divisor.parse().ok()?)?, ..part }
        }
        "lane" => types.as_vector(other)?.element == ty,
        "pointers" => shape(ty)? == shape(other)? && types.is_pointer(types.scalar(ty)),
        _ => shape(ty) == shape(other) && fits(types, prefix.strip_suffix('x')?, types.scalar(ty), overloads)?,
    })
}

#[cfg(test)]
mod tests {
    use crate::{Intrinsic, Type, Types};

    #[test]
    fn overloads_must_agree() {
        let types = Types::default();
        let (wide, mask) = (types.vector(Type::I32, 4), types.vector(Type::I1, 4));
        let overloads = |flag| {
            let function = types.function(types.structure(&[wide, flag]), &[wide, wide], false);
            Intrinsic::SaddWithOverflow.signature().overloads(&types, types.as_function(function).unwrap())
        };
        assert_eq!(overloads(mask).as_deref(), Some(&[wide][..]));
        assert_eq!(overloads(Type::I1), None);
    }

    #[test]
    fn immediates_are_counted_from_the_first_parameter() {
        assert_eq!(Intrinsic::Memcpy.signature().immediates(), 0b1000);
    }
}

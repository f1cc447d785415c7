//! The `#[ext(...)]` attributes on a type, a field or a variant.

use heck::{ToKebabCase, ToLowerCamelCase, ToSnakeCase};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, Result, Token, parse_quote};

pub struct Options(Vec<(String, Expr)>);

impl Options {
    pub fn parse(attributes: &[Attribute], allowed: &[&str]) -> Result<Self> {
        let mut options = Self(Vec::new());
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("ext")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?.to_string();
                if !allowed.contains(&key.as_str()) {
                    return Err(meta.error(format!("expected one of: {}", allowed.join(", "))));
                }
                if options.get(&key).is_some() {
                    return Err(meta.error("this option is repeated"));
                }
                let is_bare_default = key == "default" && !meta.input.peek(Token![=]);
                let value = if is_bare_default {
                    parse_quote!(::core::default::Default::default())
                } else {
                    meta.value()?.parse()?
                };
                options.0.push((key, value));
                Ok(())
            })?;
        }
        Ok(options)
    }

    pub fn get(&self, key: &str) -> Option<&Expr> {
        self.0.iter().find(|option| option.0 == key).map(|option| &option.1)
    }

    fn string(&self, key: &str) -> Result<Option<String>> {
        match self.get(key) {
            None => Ok(None),
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => Ok(Some(text.value())),
            Some(other) => Err(Error::new_spanned(other, "expected a string literal")),
        }
    }

    /// How IR spells the field or variant `ident`, which has these options, of a type that has `outer`.
    pub fn spelling(&self, ident: &Ident, outer: &Self) -> Result<String> {
        let name = ident.unraw().to_string();
        let usual = match outer.string("rename_all")?.as_deref() {
            None => name,
            Some("camelCase") => name.to_lower_camel_case(),
            Some("snake_case") => name.to_snake_case(),
            Some("kebab-case") => name.to_kebab_case(),
            Some(_) => {
                return Err(Error::new_spanned(
                    outer.get("rename_all"),
                    "expected camelCase, snake_case or kebab-case",
                ));
            }
        };
        Ok(self.string("rename")?.unwrap_or(usual))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_option_lists_the_right_ones() {
        let error = Options::parse(&[parse_quote!(#[ext(bist = 2)])], &["bits", "range"]).err().unwrap();
        assert_eq!(error.to_string(), "expected one of: bits, range");
    }
}

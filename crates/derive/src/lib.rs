//! The derive macros of `palisade::ext`, where they are documented. Internal to Palisade: use the `palisade` crate.

mod options;
mod structured;

use options::Options;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, parse_macro_input};

/// Implements `Structured`: a struct with named fields is a record, and an enum without fields is a string.
#[proc_macro_derive(Structured, attributes(ext))]
pub fn derive_structured(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let derived =
        Options::parse(&input.attrs, &["rename_all"]).and_then(|options| structured::derive(&input, &options));
    derived.unwrap_or_else(Error::into_compile_error).into()
}

/// Implements `Structured` and `MetadataClass` for a struct with `#[ext(name = "...")]`.
#[proc_macro_derive(MetadataClass, attributes(ext))]
pub fn derive_metadata_class(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let derived = class(&input, &["name", "rename_all", "verify"], quote!(MetadataClass), quote!(&::palisade::Module));
    derived.unwrap_or_else(Error::into_compile_error).into()
}

/// Implements `Structured` and `InstructionClass` for a struct with `#[ext(name = "...")]`.
#[proc_macro_derive(InstructionClass, attributes(ext))]
pub fn derive_instruction_class(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let allowed = ["name", "rename_all", "verify", "meaning", "meaning_with"];
    let derived = class(&input, &allowed, quote!(InstructionClass), quote!(::palisade::ir::Instruction<'_>));
    derived.unwrap_or_else(Error::into_compile_error).into()
}

/// `subject` is the type of what the hooks of the trait `class` are given.
fn class(input: &DeriveInput, allowed: &[&str], class: TokenStream, subject: TokenStream) -> Result<TokenStream> {
    let (ident, options) = (&input.ident, Options::parse(&input.attrs, allowed)?);
    if !matches!(input.data, Data::Struct(_)) {
        return Err(Error::new_spanned(ident, "a class must be a struct"));
    }
    let name = options.get("name").ok_or_else(|| Error::new_spanned(ident, "a class needs #[ext(name = \"...\")]"))?;
    let verify = options.get("verify").map(|hook| {
        quote! {
            fn verify(&self, subject: #subject) -> ::core::result::Result<(), ::palisade::ext::Fault> {
                (#hook)(self, subject)
            }
        }
    });
    let meaning = match (options.get("meaning"), options.get("meaning_with")) {
        (Some(_), Some(hook)) => return Err(Error::new_spanned(hook, "give `meaning` or `meaning_with`, not both")),
        (Some(text), None) => Some(quote!(::std::string::String::from(#text))),
        (None, hook) => hook.map(|hook| quote!((#hook)(self, _subject))),
    };
    let meaning = meaning.map(|text| {
        quote! {
            fn meaning(&self, _subject: #subject) -> ::core::option::Option<::std::string::String> {
                ::core::option::Option::Some(#text)
            }
        }
    });
    let structured = structured::derive(input, &options)?;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #structured

        impl #generics ::palisade::ext::#class for #ident #arguments #bounds {
            const NAME: &'static str = #name;
            #verify
            #meaning
        }
    })
}

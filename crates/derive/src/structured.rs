//! The conversions between a Rust type and structured data.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Ident, Result};

use crate::options::Options;

pub fn derive(input: &DeriveInput, options: &Options) -> Result<TokenStream> {
    let (to_data, from_data) = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => record(&data.fields, options)?,
        Data::Enum(data) => enumeration(data, options)?,
        _ => return Err(Error::new_spanned(&input.ident, "expected a struct with named fields, or an enum")),
    };
    let (ident, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        impl #generics ::palisade::ext::Structured for #ident #arguments #bounds {
            fn to_data(&self) -> ::core::result::Result<::palisade::ext::Data, ::palisade::ext::Fault> {
                #to_data
            }

            fn from_data(data: &::palisade::ext::Data) -> ::core::result::Result<Self, ::palisade::ext::Fault> {
                #from_data
            }
        }
    })
}

fn record(fields: &Fields, outer: &Options) -> Result<(TokenStream, TokenStream)> {
    let (mut keys, mut writes, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    for field in fields {
        let (ident, ty) = (field.ident.as_ref().expect("the fields have names"), &field.ty);
        let options = Options::parse(&field.attrs, &["rename", "default", "bits", "range"])?;
        let key = distinct(&mut keys, options.spelling(ident, outer)?, ident)?;
        let (encode, decode) = match options.get("bits") {
            Some(bits) => (quote!(Integer::to_bits(value, #bits)), quote!(<#ty as Integer>::from_bits(data, #bits))),
            None => (quote!(Structured::to_data(value)), quote!(<#ty as Structured>::from_data(data))),
        };
        let check = options.get("range").map(|range| quote!(support::check_range(value, #range)?;));
        let absent = match options.get("default") {
            Some(default) => quote!(::core::option::Option::Some(#default)),
            None => quote!(<#ty as Structured>::absent()),
        };
        writes.push(quote!(support::put(&mut record, #key, &self.#ident, || #absent, |value| { #check #encode })?;));
        reads.push(quote! {
            #ident: support::take(record, #key, || #absent, |data| {
                let decoded = #decode?;
                let value = &decoded;
                #check
                let _ = value;
                ::core::result::Result::Ok(decoded)
            })?,
        });
    }
    let imports = quote! {
        #[allow(unused_imports)]
        use ::palisade::ext::{Structured, support::{self, Integer}};
    };
    let to_data = quote! {
        #imports
        #[allow(unused_mut)]
        let mut record = ::palisade::ext::Record::new();
        #(#writes)*
        ::core::result::Result::Ok(::palisade::ext::Data::Record(record))
    };
    let from_data = quote! {
        #imports
        #[allow(unused_variables)]
        let record = support::record_with_keys(data, &[#(#keys),*])?;
        ::core::result::Result::Ok(Self { #(#reads)* })
    };
    Ok((to_data, from_data))
}

fn enumeration(data: &DataEnum, outer: &Options) -> Result<(TokenStream, TokenStream)> {
    let mut words = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(variant, "a variant is written as a string, so it cannot have fields"));
        }
        let word = Options::parse(&variant.attrs, &["rename"])?.spelling(&variant.ident, outer)?;
        distinct(&mut words, word, &variant.ident)?;
    }
    let (variants, indices): (Vec<_>, Vec<_>) =
        data.variants.iter().map(|variant| &variant.ident).zip(0usize..).unzip();
    let to_data = quote! {
        ::core::result::Result::Ok(::palisade::ext::Data::from(match *self { #(Self::#variants => #words,)* }))
    };
    let from_data = quote! {
        match ::palisade::ext::support::one_of(data, &[#(#words),*])? {
            #(#indices => ::core::result::Result::Ok(Self::#variants),)*
            _ => ::core::unreachable!(),
        }
    };
    Ok((to_data, from_data))
}

fn distinct(spellings: &mut Vec<String>, spelling: String, ident: &Ident) -> Result<String> {
    if spellings.contains(&spelling) {
        return Err(Error::new_spanned(ident, format!("another member is also spelt `{spelling}`")));
    }
    spellings.push(spelling.clone());
    Ok(spelling)
}

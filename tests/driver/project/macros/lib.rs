//! A macro that looks at its own machine code.

use proc_macro::TokenStream;

#[proc_macro]
pub fn has_nop(_: TokenStream) -> TokenStream {
    let first = unsafe { (has_nop as *const u8).read_volatile() };
    (first == 0x90).to_string().parse().unwrap()
}

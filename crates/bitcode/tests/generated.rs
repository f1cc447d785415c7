//! Random modules must print the same before and after a trip through bitcode.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn print_before_and_after(text: &str) -> [String; 2] {
    let module = palisade_text::read(Arc::new(text.as_bytes().to_vec())).unwrap();
    palisade_verify::verify(&module).unwrap();
    let again = palisade_bitcode::read(Arc::new(palisade_bitcode::write(&module).unwrap())).unwrap();
    [module, again].map(|module| String::from_utf8(palisade_text::write(&module).unwrap()).unwrap())
}

fn string() -> impl Strategy<Value = String> {
    let escaped = |bytes: Vec<u8>| bytes.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>();
    prop::collection::vec(any::<u8>(), 0..12).prop_map(move |bytes| format!("\"{}\"", escaped(bytes)))
}

/// A type and a number of that type.
fn number() -> impl Strategy<Value = (String, String)> {
    prop_oneof![
        (2..300u32, any::<i128>())
            .prop_map(|(bits, n)| (format!("i{bits}"), (n >> 128u32.saturating_sub(bits)).to_string())),
        any::<u16>().prop_map(|bits| ("half".into(), format!("0xH{bits:04X}"))),
        any::<u64>().prop_map(|bits| ("double".into(), format!("0x{bits:016X}"))),
        any::<u128>().prop_map(|bits| ("x86_fp80".into(), format!("0xK{:020X}", bits >> 48))),
        any::<u128>().prop_map(|bits| ("fp128".into(), format!("0xL{bits:032X}"))),
    ]
}

fn constant() -> impl Strategy<Value = (String, String)> {
    let pointer = (1..1000).prop_map(|offset| ("ptr".into(), format!("getelementptr (i8, ptr @anchor, i32 {offset})")));
    prop_oneof![4 => number(), 1 => pointer].prop_recursive(4, 32, 4, |inner| {
        let structure = prop::collection::vec(inner.clone(), 1..4).prop_map(|members| {
            let types: Vec<_> = members.iter().map(|(ty, _)| ty.as_str()).collect();
            let values: Vec<_> = members.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
            (format!("{{ {} }}", types.join(", ")), format!("{{ {} }}", values.join(", ")))
        });
        let array = inner.prop_map(|(ty, value)| (format!("[2 x {ty}]"), format!("[{ty} {value}, {ty} poison]")));
        prop_oneof![structure, array]
    })
}

fn data() -> impl Strategy<Value = String> {
    let scalar = number().prop_map(|(ty, value)| format!("{ty} {value}"));
    let ty = constant().prop_map(|(ty, _)| format!("type {ty}"));
    let reference = (0..3).prop_map(|node| format!("metadata !{node}"));
    prop_oneof![scalar, string(), ty, reference].prop_recursive(4, 24, 4, |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4).prop_map(|items| format!("[{}]", items.join(", ")));
        prop_oneof![list, record(inner)]
    })
}

fn record(values: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    prop::collection::vec(values, 0..4).prop_map(|values| {
        format!("{{ {} }}", values.iter().zip('a'..).map(|(value, key)| format!("{key}: {value},")).collect::<String>())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn constants_survive((ty, value) in constant(), (other_type, other) in constant()) {
        let [before, after] = print_before_and_after(&format!(
            "@anchor = global {ty} {value}
            define {other_type} @f(ptr %p) {{
              store {ty} {value}, ptr %p
              ret {other_type} {other}
            }}"
        ));
        prop_assert_eq!(before, after);
    }

    #[test]
    fn structured_data_survives(first in record(data()), second in record(data()), constants in record(data())) {
        let [before, after] = print_before_and_after(&format!(
            "define void @f() {{
              ext void @mark() {constants}
              ret void
            }}
            !all = !{{!0}}
            !0 = distinct !{{!1, !2}}
            !1 = distinct !first {first}
            !2 = distinct !second {second}"
        ));
        prop_assert_eq!(before, after);
    }

    /// A chain of blocks, each of which uses the results of earlier links, is laid out in any order.
    #[test]
    fn operands_survive_any_order_of_blocks(
        order in Just((1..40usize).collect::<Vec<_>>()).prop_shuffle(),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 40),
    ) {
        let link = |&n: &usize| {
            let (last, next, used) = (n - 1, n + 1, picks[n].index(n));
            format!("b{n}:\n%p{n} = phi i8 [%v{used}, %b{last}]\n%v{n} = sub i8 %v{last}, %p{n}\nbr label %b{next}\n")
        };
        let links: String = order.iter().map(link).collect();
        let [before, after] =
            print_before_and_after(&format!("define i8 @f(i8 %v0) {{\nb0:\nbr label %b1\n{links}b40:\nret i8 %v39\n}}"));
        prop_assert_eq!(before, after);
    }
}

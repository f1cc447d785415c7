//! Tests on damaged bitcode. Most take a file apart into records, change some and put it together again, since a
//! flipped bit seldom gets past the container format.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use palisade_ir::{Error, ErrorKind, Result};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::codes::*;
use crate::stream::{Entry, Record, Sink, Span, Stream};

#[derive(Clone, Debug)]
enum Item {
    Record(u32, Vec<u64>),
    Blob(u32, Vec<u64>, Vec<u8>),
    Block(u32, Vec<Item>),
}

fn take_apart(bitcode: &[u8]) -> Vec<Item> {
    fn block(stream: &mut Stream, span: Span) -> Item {
        let (mut items, mut nested, mut record) = (Vec::new(), Vec::new(), Record::default());
        let mut entries = stream.open(span);
        loop {
            match (entries.next(&mut record).unwrap(), std::mem::take(&mut record.blob)) {
                (Entry::Record(code), blob) if blob.is_empty() => {
                    items.push(Item::Record(code, record.fields().into()))
                }
                (Entry::Record(code), blob) => {
                    items.push(Item::Blob(code, record.fields().into(), stream.bytes()[blob].into()));
                }
                (Entry::Block(inner), _) => {
                    nested.push((items.len(), inner));
                    items.push(Item::Block(inner.id, Vec::new()));
                }
                (Entry::End, _) => break,
            }
        }
        for (index, inner) in nested {
            match inner.id {
                block::INFO => stream.read_info(inner).unwrap(),
                _ => items[index] = block(stream, inner),
            }
        }
        Item::Block(span.id, items)
    }
    let mut stream = Stream::new(Arc::new(bitcode.to_vec()));
    let spans: Vec<_> = stream.top_blocks(MAGIC.len()..bitcode.len()).map(Result::unwrap).collect();
    spans.into_iter().map(|span| block(&mut stream, span)).collect()
}

fn put_together(items: &[Item]) -> Vec<u8> {
    fn put(item: &Item, sink: &mut Sink) {
        match item {
            Item::Record(code, fields) => sink.record(*code, fields),
            Item::Blob(code, fields, bytes) => sink.blob(*code, fields, bytes),
            Item::Block(id, items) => sink.block(*id, |sink| items.iter().for_each(|item| put(item, sink))),
        }
    }
    let mut sink = Sink::new(&[]);
    sink.append(&MAGIC);
    items.iter().for_each(|item| put(item, &mut sink));
    sink.finish()
}

/// Every record, with the id of its block.
fn records(block: u32, items: &mut [Item]) -> Vec<(u32, &mut u32, &mut Vec<u64>)> {
    let within = items.iter_mut().flat_map(|item| match item {
        Item::Record(code, fields) | Item::Blob(code, fields, _) => vec![(block, code, fields)],
        Item::Block(id, items) => records(*id, items),
    });
    within.collect()
}

fn assemble(text: impl Into<Vec<u8>>) -> Vec<u8> {
    crate::write(&palisade_text::read(Arc::new(text.into())).unwrap()).unwrap()
}

/// Runs every stage that a user's command would, and checks that what is accepted can be written and read again.
fn process(bitcode: Vec<u8>) -> Result<()> {
    let module = crate::read(Arc::new(bitcode))?;
    palisade_verify::verify(&module)?;
    _ = palisade_verify::check_debug_info(&module);
    palisade_text::write(&module)?;
    let again = crate::read(Arc::new(crate::write(&module)?)).expect("what was written is read");
    palisade_verify::verify(&again).expect("what was written is valid");
    Ok(())
}

/// The error after `edit` has changed the fields of all records with one code.
fn error_after(text: &str, block: u32, code: u32, mut edit: impl FnMut(&mut Vec<u64>)) -> Error {
    let mut items = take_apart(&assemble(text));
    process(put_together(&items)).unwrap();
    records(0, &mut items).into_iter().filter(|own| (own.0, *own.1) == (block, code)).for_each(|own| edit(own.2));
    process(put_together(&items)).unwrap_err()
}

#[test]
fn another_release_is_named_with_ours() {
    for release in ["23.1.0", "13.0.1"] {
        let producer = format!("LLVM{release}");
        let edit = |fields: &mut Vec<u64>| *fields = producer.bytes().map(u64::from).collect();
        let error = error_after("", block::IDENTIFICATION, identification::PRODUCER, edit);
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains(&format!("LLVM {release}")) && error.message().contains("LLVM 22"), "{error}");
    }
}

#[test]
fn newer_structured_data_is_refused() {
    let error = error_after("!a = !{!0}\n!0 = !b {}", block::IDENTIFICATION, identification::EPOCH, |own| own[0] += 1);
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("version 2") && error.message().contains("version 1"), "{error}");
}

#[test]
fn a_stated_size_allocates_nothing() {
    let text = "define void @f(i8 noundef) {\nret void\n}";
    let error = error_after(text, block::FUNCTION, inst::DECLARE_BLOCKS, |fields| fields[0] = 1 << 28);
    assert!(error.message().contains("the blocks that it declares"), "{error}");
    let error = error_after(text, block::ATTRIBUTE_GROUPS, attribute::GROUP, |fields| fields[1] = 1 << 31);
    assert!(error.message().contains("proportion"), "{error}");
}

#[test]
fn a_long_argument_list_is_not_copied_without_end() {
    let record = "#dbg_value(!DIArgList(i8 %x), !0, !DIExpression(), !DILocation(scope: !0))\n";
    let text = format!("define void @f(i8 %x) {{\n{}ret void\n}}\n!0 = distinct !{{}}", record.repeat(1000));
    let error = error_after(&text, block::METADATA, metadata::ARG_LIST, |fields| *fields = fields.repeat(10_000));
    assert!(error.message().contains("proportion"), "{error}");
}

#[test]
fn nothing_may_contain_itself() {
    let error =
        error_after("%a = type { i8 }\n@g = external global %a", block::TYPES, ty::NAMED_STRUCT, |own| own[1] = 1);
    assert!(error.message().contains("itself"), "{error}");
    let error = error_after("@g = global { ptr } { ptr @g }", block::CONSTANTS, constant::AGGREGATE, |own| own[0] = 1);
    assert!(error.message().contains("itself"), "{error}");
}

#[test]
fn deep_and_exponential_constants_are_refused() {
    let sum = |n| format!("@g{n} = global i64 add (i64 ptrtoint (ptr @g0 to i64), i64 {})\n", n + 1);
    let text: String = (0..2000).map(sum).collect();
    let mut items = take_apart(&assemble(text.as_str()));
    let ids =
        records(0, &mut items).into_iter().filter(|own| own.0 == block::CONSTANTS && *own.1 != constant::SET_TYPE);
    let sums: Vec<u64> = ids.zip(2000..).filter(|(own, _)| *own.1 == constant::BINARY).map(|(_, id)| id).collect();
    for (chained, limit) in [(1..2, "nest at most"), (1..3, "made of at most")] {
        let mut following = sums[1..].iter();
        let chain =
            |fields: &mut Vec<u64>| following.next().into_iter().for_each(|&id| fields[chained.clone()].fill(id));
        let error = error_after(&text, block::CONSTANTS, constant::BINARY, chain);
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(limit), "{error}");
    }
}

#[test]
fn deep_structured_data_is_refused() {
    let nest = |fields: &mut Vec<u64>| drop(fields.splice(4..4, [data::LIST, 1].repeat(100_000)));
    let error = error_after("!a = !{!0}\n!0 = !b { c: [] }", block::METADATA, metadata::EXT_NODE, nest);
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("nest at most"), "{error}");
}

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let entries = ["plain", "extended"].into_iter().flat_map(|folder| cases.join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| assemble(std::fs::read(path).unwrap())).collect()
});

#[test]
fn every_truncation_is_refused() {
    for sample in SAMPLES.iter() {
        for len in 0..sample.len() {
            assert_eq!(process(sample[..len].to_vec()).unwrap_err().kind(), ErrorKind::Invalid);
        }
    }
}

#[derive(Clone, Debug)]
enum Change {
    Set(u64),
    Add(i64),
    Insert(u64),
    Truncate,
    Code(u32),
}

fn change() -> impl Strategy<Value = Change> {
    let extreme = (0..64u32, -1i64..2).prop_map(|(bit, offset)| (1u64 << bit).wrapping_add_signed(offset));
    prop_oneof![
        4 => (0..64u64).prop_map(Change::Set),
        2 => extreme.prop_map(Change::Set),
        4 => (-4..5i64).prop_map(Change::Add),
        1 => (0..16u64).prop_map(Change::Insert),
        1 => Just(Change::Truncate),
        2 => (0..67u32).prop_map(Change::Code),
    ]
}

fn apply(change: &Change, position: Index, code: &mut u32, fields: &mut Vec<u64>) {
    let at = position.index(fields.len().max(1));
    match (change, fields.get_mut(at)) {
        (&Change::Set(number), Some(field)) => *field = number,
        (&Change::Add(offset), Some(field)) => *field = field.wrapping_add_signed(offset),
        (&Change::Insert(number), _) => fields.insert(at, number),
        (&Change::Code(number), _) => *code = number,
        _ => fields.truncate(at),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2), cases: 3000, failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn changed_bytes_cause_no_panic(sample: Index, flips in prop::collection::vec((any::<Index>(), 1u8..), 1..4)) {
        let mut bytes = sample.get(&SAMPLES).clone();
        flips.iter().for_each(|(position, bits)| *position.get_mut(&mut bytes) ^= bits);
        prop_assert!(process(bytes).err().is_none_or(|error| !error.message().is_empty()));
    }

    #[test]
    fn changed_records_cause_no_panic(
        sample: Index,
        changes in prop::collection::vec((any::<Index>(), any::<Index>(), change()), 1..3),
    ) {
        let mut items = take_apart(sample.get::<Vec<u8>>(&SAMPLES));
        let mut all = records(0, &mut items);
        for (record, position, change) in changes {
            let (_, code, fields) = record.get_mut(&mut all);
            apply(&change, position, code, fields);
        }
        prop_assert!(process(put_together(&items)).err().is_none_or(|error| !error.message().is_empty()));
    }
}

//! Turns a summary for link-time optimisation into its lines of text.
//!
//! A summary is only derived from the IR, and a linker can do without. So one that has anything which the text form
//! cannot say is dropped as a whole, and never keeps the module from being read.

use std::collections::BTreeMap;
use std::ops::Range;

use palisade_ir::{GlobalKind, LinkSummary, Module, Name, Result, display_string};
use rustc_hash::FxHashMap;

use super::fields::{Fields, entry, narrow};
use super::tables::{Budget, Tables};
use crate::encoding::{corrupt, decode_signed, malformed, unknown};
use crate::stream::{Record, Span, Stream};
use crate::summary::*;

/// The blocks of a summary. Only a combined one has a block of module paths.
#[derive(Clone, Copy, Default)]
pub struct SummaryBlocks {
    pub paths: Option<Span>,
    pub entries: Option<Span>,
}

impl SummaryBlocks {
    /// `strings` is where the string table is. The values in `tables` must be just the globals.
    pub fn defer(self, stream: &Stream, strings: Range<usize>, module: &Module, tables: &Tables) -> LinkSummary {
        if self.entries.is_none() {
            return LinkSummary::default();
        }
        let globals = tables.values.iter().map(|slot| module.as_global(slot.value).map(|id| &module.globals[id]));
        // LLVM counts no ifunc when it reads a summary.
        let globals = globals.filter(|global| !global.is_some_and(|own| matches!(own.kind, GlobalKind::IFunc { .. })));
        let globals: Vec<_> = globals.map(|global| global.map_or(Name::default(), |own| own.name)).collect();
        let (stream, source) = (stream.clone(), module.source_filename);
        LinkSummary::unread(move |names| {
            let reader = SummaryReader {
                names: &stream.bytes()[strings.clone()],
                globals: globals.iter().map(|&name| &names[name]).collect(),
                budget: Budget::for_input(stream.bytes().len()),
                found: Found::default(),
            };
            self.read(&stream, reader, &names[source]).unwrap_or_default()
        })
    }

    fn read(self, stream: &Stream, mut reader: SummaryReader, source: &[u8]) -> Option<Vec<Vec<u8>>> {
        let record = &mut Record::default();
        match self.paths {
            Some(paths) => {
                stream.for_each_record(paths, record, |code, own, _| reader.path(code, own.fields())).ok()?
            }
            None => reader.found.modules.push((text(source), [0; 5])),
        }
        stream.for_each_record(self.entries?, record, |code, own, _| reader.record(code, Fields(own.fields()))).ok()?;
        reader.lines().ok()
    }
}

struct SummaryReader<'a> {
    /// The string table.
    names: &'a [u8],
    /// The name of each value id; empty if it has none.
    globals: Vec<&'a [u8]>,
    budget: Budget,
    found: Found,
}

#[derive(Default)]
struct Found {
    version: u64,
    /// Paths and hashes.
    modules: Vec<(String, [u64; 5])>,
    module_slots: FxHashMap<u64, usize>,
    guids: FxHashMap<u64, u64>,
    /// The values in the order of first mention, each with its summaries.
    values: Vec<(u64, Vec<String>)>,
    positions: FxHashMap<u64, usize>,
    /// The entries that follow the values.
    others: Vec<String>,
    /// The items that earlier records hold for the next function, by key.
    waiting: BTreeMap<&'static str, Vec<String>>,
    stack_ids: Vec<u64>,
    stacks: Vec<u64>,
}

impl SummaryReader<'_> {
    fn path(&mut self, code: u32, fields: &[u64]) -> Result<()> {
        let Found { modules, module_slots, .. } = &mut self.found;
        match (code, fields, modules.last_mut()) {
            (code::PATH, &[id, ref path @ ..], _) => {
                module_slots.insert(id, modules.len());
                modules.push((text(&Fields(path).bytes()), [0; 5]));
            }
            (code::HASH, &[a, b, c, d, e], Some(last)) => last.1 = [a, b, c, d, e],
            _ => return Err(malformed("module path", code)),
        }
        Ok(())
    }

    fn record(&mut self, code: u32, mut fields: Fields) -> Result<()> {
        use code::*;
        let (fields, is_latest) = (&mut fields, self.found.version == *VERSIONS.end());
        match code {
            VERSION => self.found.version = fields.next()?,
            _ if !VERSIONS.contains(&self.found.version) => return Err(unknown("version", self.found.version)),
            FLAGS | BLOCK_COUNT => {
                self.found.others.push(format!(
                    "{}: {}",
                    if code == FLAGS { "flags" } else { "blockcount" },
                    fields.next()?
                ));
            }
            GUID => _ = self.found.guids.insert(fields.next()?, join_halves(fields.0)),
            ORIGINAL_NAME => {}
            PLAIN_FUNCTION..=COMBINED_ALIAS | VTABLE => self.global(code, fields)?,
            TYPE_TESTS..=CHECKED_CONSTANT_CALL => self.type_id_info(code, fields)?,
            PARAMS => {
                let params = until_end(fields, |fields| self.param(fields))?;
                self.found.waiting.insert("params", params);
            }
            TYPE_ID => self.type_id(fields)?,
            COMPATIBLE_VTABLES => {
                let name = self.name(fields)?;
                let all =
                    until_end(fields, |own| Ok(format!("(offset: {}, {})", own.next()?, self.value(own.next()?))))?;
                self.found.others.push(format!("typeidCompatibleVTable: (name: {name}, summary: {})", list(all)));
            }
            STACK_IDS if is_latest => self.found.stack_ids = fields.0.chunks(2).map(join_halves).collect(),
            STACKS if is_latest => self.found.stacks = fields.0.to_vec(),
            CALL_SITE | COMBINED_CALL_SITE if is_latest => self.call_site(code, fields)?,
            ALLOCATION | COMBINED_ALLOCATION | COMBINED_BARE_ALLOCATION if is_latest => {
                self.allocation(code, fields)?
            }
            _ => return Err(malformed("summary", code)),
        }
        Ok(())
    }

    fn position(&mut self, id: u64) -> usize {
        let Found { values, positions, .. } = &mut self.found;
        *positions.entry(id).or_insert_with(|| {
            values.push((id, Vec::new()));
            values.len() - 1
        })
    }

    fn value(&mut self, id: u64) -> String {
        if id >= self.globals.len() as u64 && !self.found.guids.contains_key(&id) {
            return "null".into();
        }
        format!("^{}", self.found.modules.len() + self.position(id))
    }

    fn name(&mut self, fields: &mut Fields) -> Result<String> {
        let (offset, size) = (fields.narrow()?, fields.narrow()?);
        self.budget.spend(size as u64)?;
        let name = self.names.get(offset..).and_then(|rest: &[u8]| rest.get(..size));
        name.map(text).ok_or_else(|| corrupt("a name lies outside the string table"))
    }

    fn global(&mut self, code: u32, fields: &mut Fields) -> Result<()> {
        use code::*;
        let position = self.position(fields.next()?);
        let is_combined = matches!(code, COMBINED_PLAIN_FUNCTION..=COMBINED_VARIABLE | COMBINED_ALIAS);
        let module = if is_combined { self.found.module_slots.get(&fields.next()?).copied() } else { Some(0) };
        let module = module.filter(|&slot| slot < self.found.modules.len()).ok_or_else(|| corrupt("no such module"))?;
        let mut parts =
            vec![format!("module: ^{module}"), format!("flags: ({})", unpack(GLOBAL_FLAGS, fields.next()?)?)];
        let kind = match code {
            ALIAS | COMBINED_ALIAS => {
                parts.push(format!("aliasee: {}", self.value(fields.next()?)));
                "alias"
            }
            VARIABLE | COMBINED_VARIABLE | VTABLE => self.variable(code, fields, &mut parts).map(|()| "variable")?,
            _ => self.function(code, is_combined, fields, &mut parts).map(|()| "function")?,
        };
        self.found.values[position].1.push(format!("{kind}: {}", list(parts)));
        Ok(())
    }

    fn variable(&mut self, code: u32, fields: &mut Fields, parts: &mut Vec<String>) -> Result<()> {
        parts.push(format!("varFlags: ({})", unpack(VARIABLE_FLAGS, fields.next()?)?));
        let refs = if code == code::VTABLE { fields.counted()? } else { fields.take(fields.0.len() as u64)? };
        let slots =
            until_end(fields, |own| Ok(format!("(virtFunc: {}, offset: {})", self.value(own.next()?), own.next()?)))?;
        parts.extend(keyed("vTableFuncs", slots));
        parts.extend(keyed("refs", refs.0.iter().map(|&id| self.value(id)).collect()));
        Ok(())
    }

    fn function(&mut self, code: u32, is_combined: bool, fields: &mut Fields, parts: &mut Vec<String>) -> Result<()> {
        parts.push(format!("insts: {}, funcFlags: ({})", fields.next()?, unpack(FUNCTION_FLAGS, fields.next()?)?));
        let _entry_count = fields.take(is_combined.into())?;
        let (count, read, written) = (fields.next()?, fields.next()?, fields.next()?);
        // The references that only read, and then those that only write, come last.
        let access = |after: u64| match after.checked_sub(written) {
            None => "writeonly ",
            Some(after) if after < read => "readonly ",
            Some(_) => "",
        };
        let refs = fields.take(count)?.0.iter().zip((0..count).rev());
        let refs = refs.map(|(&id, after)| format!("{}{}", access(after), self.value(id))).collect();
        let calls = until_end(fields, |own| {
            let callee = self.value(own.next()?);
            let flags = if matches!(code, code::FUNCTION | code::COMBINED_FUNCTION) { own.next()? } else { 0 };
            Ok(format!("(callee: {callee}, {})", unpack(CALL_FLAGS, flags)?))
        })?;
        let mut waiting = std::mem::take(&mut self.found.waiting);
        let info = TYPE_ID_INFO.iter().filter_map(|&(_, key)| keyed(key, waiting.remove(key)?)).collect();
        parts.extend(keyed("calls", calls).into_iter().chain(keyed("typeIdInfo", info)));
        parts.extend(waiting.into_iter().filter_map(|(key, items)| keyed(key, items)).chain(keyed("refs", refs)));
        Ok(())
    }

    fn type_id_info(&mut self, code: u32, fields: &mut Fields) -> Result<()> {
        let call = |own: &mut Fields| Ok(format!("vFuncId: (guid: {}, offset: {})", own.next()?, own.next()?));
        let items = match code {
            code::TYPE_TESTS => numbers(fields.0),
            code::ASSUMED_CALLS | code::CHECKED_CALLS => until_end(fields, call)?,
            _ => vec![list([call(fields)?].into_iter().chain(keyed("args", numbers(fields.0))).collect())],
        };
        let key = TYPE_ID_INFO[(code - code::TYPE_TESTS) as usize].1;
        self.found.waiting.entry(key).or_default().extend(items);
        Ok(())
    }

    fn param(&mut self, fields: &mut Fields) -> Result<String> {
        let range = |own: &mut Fields| -> Result<String> {
            Ok(format!("offset: [{}, {}]", decode_signed(own.next()?), decode_signed(own.next()?).wrapping_sub(1)))
        };
        let head = format!("param: {}, {}", fields.next()?, range(fields)?);
        let calls = repeat(fields.next()?, || {
            let (param, callee) = (fields.next()?, self.value(fields.next()?));
            Ok(format!("(callee: {callee}, param: {param}, {})", range(fields)?))
        })?;
        Ok(list([head].into_iter().chain(keyed("calls", calls)).collect()))
    }

    fn type_id(&mut self, fields: &mut Fields) -> Result<()> {
        let name = self.name(fields)?;
        let test = format!("typeTestRes: {}", kind_and_numbers(TEST_KINDS, &TEST_NUMBERS, fields)?);
        let resolutions = until_end(fields, |own| {
            let (offset, kind, name) = (own.next()?, word(CALL_KINDS, own.next()?)?, self.name(own)?);
            let by_argument = repeat(own.next()?, || {
                let arguments = list(numbers(own.counted()?.0));
                Ok(format!("args: {arguments}, byArg: {}", kind_and_numbers(ARGUMENT_KINDS, &ARGUMENT_NUMBERS, own)?))
            })?;
            let parts =
                [format!("kind: {kind}, singleImplName: {name}")].into_iter().chain(keyed("resByArg", by_argument));
            Ok(format!("(offset: {offset}, wpdRes: {})", list(parts.collect())))
        })?;
        let summary = list([test].into_iter().chain(keyed("wpdResolutions", resolutions)).collect());
        self.found.others.push(format!("typeid: (name: {name}, summary: {summary})"));
        Ok(())
    }

    fn call_site(&mut self, code: u32, fields: &mut Fields) -> Result<()> {
        let callee = self.value(fields.next()?);
        let (mut frames, mut clones) = (*fields, Fields(&[0]));
        if code == code::COMBINED_CALL_SITE {
            let counts = [fields.next()?, fields.next()?];
            (frames, clones) = (fields.take(counts[0])?, fields.take(counts[1])?);
        }
        let stack = until_end(&mut frames, |own| Ok(entry(&self.found.stack_ids, own.next()?, "frame")?.to_string()))?;
        let site = format!("(callee: {callee}, clones: {}, stackIds: {})", list(numbers(clones.0)), list(stack));
        self.found.waiting.entry("callsites").or_default().push(site);
        Ok(())
    }

    fn allocation(&mut self, code: u32, fields: &mut Fields) -> Result<()> {
        let (count, version_count) = (fields.next()?, (code != code::ALLOCATION).then(|| fields.next()).transpose()?);
        let contexts = repeat(count, || {
            let kind = word(ALLOCATION_KINDS, fields.next()?)?;
            let stack = if code == code::COMBINED_BARE_ALLOCATION { Vec::new() } else { self.stack(fields.next()?)? };
            Ok(format!("(type: {kind}, stackIds: {})", list(stack)))
        })?;
        let mut versions = version_count.map_or(Ok(Fields(&[0])), |count| fields.take(count))?;
        let versions = until_end(&mut versions, |own| word(ALLOCATION_KINDS, own.next()?).map(String::from))?;
        let allocation = format!("(versions: {}, memProf: {})", list(versions), list(contexts));
        self.found.waiting.entry("allocs").or_default().push(allocation);
        Ok(())
    }

    /// A stack is its length and then its frames. Stacks share their ends: a negative frame is a jump ahead.
    fn stack(&mut self, mut at: u64) -> Result<Vec<String>> {
        let Found { stacks, stack_ids, .. } = &self.found;
        repeat(entry(stacks, at, "stack")?, || {
            self.budget.spend(64)?;
            at += 1;
            let jump = narrow::<u32>(entry(stacks, at, "stack")?)? as i32;
            at += u64::from(jump.min(0).unsigned_abs());
            Ok(entry(stack_ids, entry(stacks, at, "stack")?, "frame")?.to_string())
        })
    }

    fn lines(self) -> Result<Vec<Vec<u8>>> {
        let Found { modules, values, guids, others, .. } = self.found;
        let module = |(path, hash): &(_, [u64; 5])| format!("module: (path: {path}, hash: {})", list(numbers(hash)));
        let mut entries: Vec<String> = modules.iter().map(module).collect();
        for (id, summaries) in values {
            let identity = match (guids.get(&id), entry(&self.globals, id, "global")) {
                (Some(guid), _) => format!("guid: {guid}"),
                (None, Ok(name @ [_, ..])) => format!("name: {}", text(name)),
                _ => return Err(unknown("named global", id)),
            };
            entries
                .push(format!("gv: {}", list([identity].into_iter().chain(keyed("summaries", summaries)).collect())));
        }
        Ok(entries.iter().chain(&others).enumerate().map(|(slot, entry)| format!("^{slot} = {entry}").into()).collect())
    }
}

fn until_end(fields: &mut Fields, mut item: impl FnMut(&mut Fields) -> Result<String>) -> Result<Vec<String>> {
    std::iter::from_fn(|| (!fields.is_empty()).then(|| item(fields))).collect()
}

fn repeat(count: u64, mut item: impl FnMut() -> Result<String>) -> Result<Vec<String>> {
    (0..count).map(|_| item()).collect()
}

/// A hash, which newer versions split into its high and low halves.
fn join_halves(halves: &[u64]) -> u64 {
    halves.iter().fold(0, |hash, half| hash << 32 | half)
}

fn word(words: Words, number: u64) -> Result<&'static str> {
    Some(entry(words, number, "word")?).filter(|word| !word.is_empty()).ok_or_else(|| unknown("word", number))
}

fn unpack(packed: Packed, mut bits: u64) -> Result<String> {
    let field = |&(key, width, words): &(&str, u32, Words)| {
        let number = bits & ((1 << width) - 1);
        bits >>= width;
        Ok(if words.is_empty() { format!("{key}: {number}") } else { format!("{key}: {}", word(words, number)?) })
    };
    Ok(packed.iter().map(field).collect::<Result<Vec<_>>>()?.join(", "))
}

fn kind_and_numbers(kinds: Words, keys: &[&str], fields: &mut Fields) -> Result<String> {
    let kind = format!("kind: {}", word(kinds, fields.next()?)?);
    let numbers = keys.iter().zip(fields.take(keys.len() as u64)?.0).map(|(key, number)| format!("{key}: {number}"));
    Ok(list([kind].into_iter().chain(numbers).collect()))
}

fn numbers(numbers: &[u64]) -> Vec<String> {
    numbers.iter().map(u64::to_string).collect()
}

fn text(bytes: &[u8]) -> String {
    display_string(bytes).to_string()
}

fn list(items: Vec<String>) -> String {
    format!("({})", items.join(", "))
}

/// The text form has no empty list after a key.
fn keyed(key: &str, items: Vec<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{key}: {}", list(items)))
}

//! Turns the lines of a summary for link-time optimisation into its blocks.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::numbering::Numbered;
use super::summary_syntax::{Item, parse};
use crate::codes::{block, module::SOURCE_FILENAME};
use crate::encoding::encode_signed;
use crate::stream::Sink;
use crate::summary::*;

/// Adds the names of types to `names`, the string table.
pub fn write(module: &Module, names: &mut Vec<u8>, sink: &mut Sink) -> Result<()> {
    let summary = module.summary.lines(&module.names);
    if summary.is_empty() {
        return Ok(());
    }
    let refuse = |line: &[u8]| {
        let slot = String::from_utf8_lossy(line.split(|&byte| byte == b'=').next().unwrap_or_default());
        Error::unsupported(format!("bitcode has no way to write the summary entry {}", slot.trim()))
    };
    let entries = summary.iter().map(|line| parse(line).ok_or_else(|| refuse(line))).collect::<Result<Vec<_>>>()?;
    let has_values = entries.iter().any(|entry| entry.1.key == "gv");
    let is_combined = module.globals.is_empty() && (has_values || module.source_filename.is_empty());
    let mut writer = SummaryWriter { is_combined, names, made: Made::default() };
    let lines = || entries.iter().zip(summary.iter());
    let ids = value_ids(module);
    for ((slot, entry), line) in lines() {
        writer.declare(slot, entry, &ids, module.globals.len()).ok_or_else(|| refuse(line))?;
    }
    for ((slot, entry), line) in lines() {
        writer.entry(slot, entry).ok_or_else(|| refuse(line))?;
    }
    writer.finish(module, sink);
    Ok(())
}

/// The id of each name. LLVM counts no ifunc when it reads a summary.
fn value_ids(module: &Module) -> FxHashMap<&[u8], u64> {
    let counted = module.globals.iter().filter(|global| !matches!(global.kind, GlobalKind::IFunc { .. }));
    counted.map(|global| &module.names[global.name]).zip(0..).collect()
}

/// Whether the module flag `ThinLTO` is 0, which asks for the other sort of link-time optimisation.
fn is_for_full_lto(module: &Module) -> bool {
    let says_so = |&flag: &MetadataId| {
        let &[_, Some(key), Some(value)] = module.metadata[flag].operands() else { return false };
        matches!(module.metadata[key], Metadata::String(key) if &module.names[key] == b"ThinLTO")
            && matches!(module.metadata[value], Metadata::Constant(own) if module.constants[own].as_signed() == Some(0))
    };
    module.find_named_metadata("llvm.module.flags").is_some_and(|flags| flags.operands.iter().any(says_so))
}

struct SummaryWriter<'a> {
    is_combined: bool,
    names: &'a mut Vec<u8>,
    made: Made<'a>,
}

type Records = Vec<(u32, Vec<u64>)>;

#[derive(Default)]
struct Made<'a> {
    /// What each `^N` stands for: the id of a module or a value, or the hash of a type's name.
    slots: FxHashMap<(&'a str, &'a str), u64>,
    paths: Records,
    /// What the other records refer to; those; and the aliases, which must follow their aliasees.
    first: Records,
    records: Records,
    aliases: Records,
    stack_ids: Numbered<u64>,
    stacks: Vec<u64>,
}

/// The methods give `None` if an entry is not of the form that they expect.
impl<'a> SummaryWriter<'a> {
    fn declare(&mut self, slot: &'a str, entry: &Item<'a>, ids: &FxHashMap<&[u8], u64>, globals: usize) -> Option<()> {
        let Made { slots, paths, first, .. } = &mut self.made;
        let number = match (entry.key, entry.get("name")) {
            ("module", _) => {
                let (id, path) = (paths.len() as u64 / 2, entry.get("path")?.text()?);
                paths.push((code::PATH, [id].into_iter().chain(path.iter().map(|&byte| byte.into())).collect()));
                paths.push((code::HASH, entry.numbers("hash").filter(|hash| hash.len() == 5)?));
                id
            }
            ("gv", Some(name)) => *ids.get(name.text()?)?,
            ("gv", None) => {
                // The id 0 of a combined summary means "none".
                let (id, guid) = ((globals + 1 + first.len()) as u64, entry.get("guid")?.number()?);
                first.push((code::GUID, vec![id, guid >> 32, guid & 0xffff_ffff]));
                id
            }
            ("typeid" | "typeidCompatibleVTable", name) => {
                let hash = u64::from_le_bytes(*md5::compute(name?.text()?).first_chunk()?);
                return slots.insert(("typeid", slot), hash).is_none().then_some(());
            }
            _ => return Some(()),
        };
        slots.insert((entry.key, slot), number).is_none().then_some(())
    }

    fn slot(&self, sort: &'a str, item: &Item<'a>) -> Option<u64> {
        self.made.slots.get(&(sort, item.atom()?)).copied()
    }

    fn value(&self, item: &Item<'a>) -> Option<u64> {
        if self.is_combined && item.atom() == Some("null") { Some(0) } else { self.slot("gv", item) }
    }

    fn values<'item>(&self, items: impl IntoIterator<Item = &'item Item<'a>>) -> Option<Vec<u64>>
    where
        'a: 'item,
    {
        items.into_iter().map(|item| self.value(item)).collect()
    }

    fn name(&mut self, name: Option<&Item>) -> Option<[u64; 2]> {
        let name = name.map_or(Some(&[][..]), Item::text)?;
        self.names.extend_from_slice(name);
        Some([self.names.len() - name.len(), name.len()].map(|number| number as u64))
    }

    fn add(&mut self, [own, combined]: [u32; 2], fields: Vec<u64>) {
        self.made.records.push((if self.is_combined { combined } else { own }, fields));
    }

    fn entry(&mut self, slot: &'a str, entry: &Item<'a>) -> Option<()> {
        match entry.key {
            "module" => {}
            "gv" => {
                let id = self.made.slots[&("gv", slot)];
                entry.list("summaries").iter().try_for_each(|summary| self.global(id, summary))?;
            }
            "flags" => self.made.first.insert(0, (code::FLAGS, vec![entry.number()?])),
            "blockcount" => self.add([code::BLOCK_COUNT; 2], vec![entry.number()?]),
            "typeid" => self.type_id(entry)?,
            "typeidCompatibleVTable" => {
                let mut fields = self.name(entry.get("name"))?.to_vec();
                for table in entry.list("summary") {
                    fields.extend([table.get("offset")?.number()?, self.value(table.get("")?)?]);
                }
                self.add([code::COMPATIBLE_VTABLES; 2], fields);
            }
            _ => return None,
        }
        Some(())
    }

    fn global(&mut self, id: u64, summary: &Item<'a>) -> Option<()> {
        let module = self.slot("module", summary.get("module")?)?;
        let mut fields = vec![id];
        fields.extend(self.is_combined.then_some(module));
        fields.push(summary.get("flags")?.pack(GLOBAL_FLAGS)?);
        match summary.key {
            "alias" => {
                fields.push(self.value(summary.get("aliasee")?)?);
                self.made.aliases.push((if self.is_combined { code::COMBINED_ALIAS } else { code::ALIAS }, fields));
                Some(())
            }
            "variable" => self.variable(summary, fields),
            "function" => self.function(summary, fields),
            _ => None,
        }
    }

    fn variable(&mut self, summary: &Item<'a>, mut fields: Vec<u64>) -> Option<()> {
        let refs = self.values(summary.list("refs"))?;
        // A combined summary has no record for the slots of a vtable.
        let slots = if self.is_combined { &[] } else { summary.list("vTableFuncs") };
        fields.push(summary.get("varFlags")?.pack(VARIABLE_FLAGS)?);
        fields.extend((!slots.is_empty()).then_some(refs.len() as u64));
        fields.extend(refs);
        for slot in slots {
            fields.extend([self.value(slot.get("virtFunc")?)?, slot.get("offset")?.number()?]);
        }
        self.add([if slots.is_empty() { code::VARIABLE } else { code::VTABLE }, code::COMBINED_VARIABLE], fields);
        Some(())
    }

    fn function(&mut self, summary: &Item<'a>, mut fields: Vec<u64>) -> Option<()> {
        summary.list("typeIdInfo").iter().try_for_each(|part| self.type_id_info(part))?;
        self.params(summary.list("params"))?;
        summary.list("callsites").iter().try_for_each(|site| self.call_site(site))?;
        summary.list("allocs").iter().try_for_each(|allocation| self.allocation(allocation))?;
        fields.push(summary.get("insts")?.number()?);
        fields.push(summary.get("funcFlags").map_or(Some(0), |flags| flags.pack(FUNCTION_FLAGS))?);
        fields.extend(self.is_combined.then_some(0));
        let refs = |access: &str| self.values(summary.list("refs").iter().filter(|item| item.key == access));
        let [plain, read, written] = [refs("")?, refs("readonly")?, refs("writeonly")?];
        fields.extend([plain.len() + read.len() + written.len(), read.len(), written.len()].map(|count| count as u64));
        fields.extend([plain, read, written].concat());
        for call in summary.list("calls") {
            fields.extend([self.value(call.get("callee")?)?, call.pack(CALL_FLAGS)?]);
        }
        self.add([code::FUNCTION, code::COMBINED_FUNCTION], fields);
        Some(())
    }

    fn type_id_info(&mut self, part: &Item<'a>) -> Option<()> {
        let code = TYPE_ID_INFO.iter().find(|row| row.1 == part.key)?.0;
        let hash = |item: &Item<'a>| item.number().or_else(|| self.slot("typeid", item));
        let call = |id: &Item<'a>| Some(vec![hash(id.items().first()?)?, id.get("offset")?.number()?]);
        let each = part.items().iter().map(|item| match code {
            code::TYPE_TESTS => Some(vec![hash(item)?]),
            code::ASSUMED_CALLS | code::CHECKED_CALLS => call(item),
            _ => Some([call(item.get("vFuncId")?)?, item.numbers("args")?].concat()),
        });
        let each = each.collect::<Option<Vec<_>>>()?;
        let records = if code < code::ASSUMED_CONSTANT_CALL { vec![each.concat()] } else { each };
        records.into_iter().for_each(|fields| self.add([code; 2], fields));
        Some(())
    }

    fn params(&mut self, params: &[Item<'a>]) -> Option<()> {
        let range = |item: &Item| {
            let [first, last] = item.list("offset") else { return None };
            Some([first.atom()?.parse().ok()?, last.atom()?.parse::<i64>().ok()?.wrapping_add(1)].map(encode_signed))
        };
        let mut fields = Vec::new();
        for param in params {
            fields.push(param.get("param")?.number()?);
            fields.extend(range(param)?);
            fields.push(param.list("calls").len() as u64);
            for call in param.list("calls") {
                fields.extend([call.get("param")?.number()?, self.value(call.get("callee")?)?]);
                fields.extend(range(call)?);
            }
        }
        if !fields.is_empty() {
            self.add([code::PARAMS; 2], fields);
        }
        Some(())
    }

    /// The indices of an item's `stackIds`.
    fn frames(&mut self, item: &Item) -> Option<Vec<u64>> {
        let (frames, ids) = (item.numbers("stackIds")?, &mut self.made.stack_ids);
        frames.iter().for_each(|&frame| _ = ids.add(frame));
        Some(frames.iter().map(|&frame| ids.id(frame)).collect())
    }

    fn call_site(&mut self, site: &Item<'a>) -> Option<()> {
        let (callee, frames, clones) = (self.value(site.get("callee")?)?, self.frames(site)?, site.numbers("clones")?);
        let fields = match self.is_combined {
            true => [vec![callee, frames.len() as u64, clones.len() as u64], frames, clones].concat(),
            false => [vec![callee], frames].concat(),
        };
        self.add([code::CALL_SITE, code::COMBINED_CALL_SITE], fields);
        Some(())
    }

    fn allocation(&mut self, allocation: &Item) -> Option<()> {
        let versions = if self.is_combined { allocation.list("versions") } else { &[] };
        let mut fields = vec![allocation.list("memProf").len() as u64];
        fields.extend(self.is_combined.then_some(versions.len() as u64));
        for context in allocation.list("memProf") {
            let frames = self.frames(context)?;
            fields.extend([context.get("type")?.word(ALLOCATION_KINDS)?, self.made.stacks.len() as u64]);
            self.made.stacks.extend([frames.len() as u64].into_iter().chain(frames));
        }
        fields.extend(versions.iter().map(|version| version.word(ALLOCATION_KINDS)).collect::<Option<Vec<_>>>()?);
        self.add([code::ALLOCATION, code::COMBINED_ALLOCATION], fields);
        Some(())
    }

    fn type_id(&mut self, entry: &Item) -> Option<()> {
        let (summary, mut fields) = (entry.get("summary")?, self.name(entry.get("name"))?.to_vec());
        fields.extend(kind_and_numbers(summary.get("typeTestRes")?, TEST_KINDS, &TEST_NUMBERS)?);
        for resolution in summary.list("wpdResolutions") {
            let call = resolution.get("wpdRes")?;
            fields.extend([resolution.get("offset")?.number()?, call.get("kind")?.word(CALL_KINDS)?]);
            fields.extend(self.name(call.get("singleImplName"))?);
            let (pairs, []) = call.list("resByArg").as_chunks() else { return None };
            fields.push(pairs.len() as u64);
            for [arguments, outcome] in pairs {
                fields.push(arguments.items().len() as u64);
                fields.extend(arguments.items().iter().map(Item::number).collect::<Option<Vec<_>>>()?);
                fields.extend(kind_and_numbers(outcome, ARGUMENT_KINDS, &ARGUMENT_NUMBERS)?);
            }
        }
        self.add([code::TYPE_ID; 2], fields);
        Some(())
    }

    fn finish(self, module: &Module, sink: &mut Sink) {
        let Made { paths, first, records, aliases, stack_ids, stacks, .. } = self.made;
        let put =
            |sink: &mut Sink, records: &[(u32, Vec<u64>)]| records.iter().for_each(|own| sink.record(own.0, &own.1));
        if self.is_combined {
            sink.block(block::MODULE_PATHS, |sink| put(sink, &paths));
        } else if module.source_filename.is_empty() {
            // LLVM takes a summary without one for a combined summary.
            sink.text(SOURCE_FILENAME, &[], b"-");
        }
        let halves = stack_ids.items().iter().flat_map(|id| [id >> 32, id & 0xffff_ffff]).collect();
        let mut stacks: Records = vec![(code::STACK_IDS, halves), (code::STACKS, stacks)];
        stacks.retain(|record| !record.1.is_empty());
        sink.block(if is_for_full_lto(module) { block::FULL_LTO_SUMMARY } else { block::SUMMARY }, |sink| {
            sink.record(code::VERSION, &[*VERSIONS.end()]);
            [first, stacks, records, aliases].iter().for_each(|records| put(sink, records));
        });
    }
}

fn kind_and_numbers(item: &Item, kinds: Words, keys: &[&str]) -> Option<Vec<u64>> {
    [item.get("kind")?.word(kinds)].into_iter().chain(keys.iter().map(|key| item.optional(key))).collect()
}

//! What one function's locations come to: rows for the line table, and a tree of blocks and inlined calls, each with
//! its code and its variables.

use std::ops::Range;

use palisade_codegen::fragment::Fragment;
use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{LocationFields, MetadataId, Module, NESTING_LIMIT, Table, define_id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::tree::UnitId;

define_id! {
    pub struct ScopeId = "scope"
}

/// The function's own scope.
pub const ROOT: ScopeId = ScopeId(0);

pub struct Function<'a> {
    /// The place of its fragment among all.
    pub index: u32,
    pub fragment: &'a Fragment,
    pub unit: UnitId,
    pub rows: Vec<Row>,
    /// Each scope follows its parent.
    pub scopes: Table<ScopeId, Scope>,
    /// Those in scopes that have code. Sorted by scope, with parameters first and in order.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub offset: u32,
    pub file: Option<MetadataId>,
    pub line: u32,
    pub column: u16,
    pub discriminator: u32,
    pub ends_prologue: bool,
}

pub struct Scope {
    /// A subprogram or a lexical block.
    pub node: MetadataId,
    pub kind: ScopeKind,
    pub parent: ScopeId,
    /// The subprogram's scope that this one is, or is a block of.
    pub frame: ScopeId,
    depth: u32,
    /// Includes the code of the scopes within. In ascending order.
    pub code: SmallVec<[Range<u32>; 2]>,
}

#[derive(Clone, Copy)]
pub enum ScopeKind {
    Function,
    Block,
    InlinedCall { file: Option<MetadataId>, line: u32, column: u16 },
}

pub struct Variable {
    pub node: MetadataId,
    pub scope: ScopeId,
    /// Its position among the parameters, from 1; or 0.
    pub argument: u16,
    /// Indices into [`Fragment::variables`].
    pub pieces: SmallVec<[u32; 2]>,
}

/// A scope in the metadata, and the location at which its subprogram was inlined.
type Instance = (MetadataId, Option<MetadataId>);

/// What a location's scope says about its code.
#[derive(Clone, Copy)]
struct Context {
    scope: ScopeId,
    /// The true scope lies too deep, or within itself, and `scope` is one around it.
    is_cut_off: bool,
    file: Option<MetadataId>,
    discriminator: u32,
}

const NOWHERE: Context = Context { scope: ROOT, is_cut_off: true, file: None, discriminator: 0 };

impl<'a> Function<'a> {
    pub fn new(module: &Module, index: u32, fragment: &'a Fragment, subprogram: MetadataId, unit: UnitId) -> Self {
        let (rows, scopes, variables) = Default::default();
        let function = Self { index, fragment, unit, rows, scopes, variables };
        let mut survey = Survey { module, function, contexts: FxHashMap::default(), current: ROOT };
        let code = std::iter::once(0..survey.function.size()).collect();
        let root = Scope { node: subprogram, kind: ScopeKind::Function, parent: ROOT, frame: ROOT, depth: 0, code };
        survey.function.scopes.push(root);
        if let Some(node) = module.debug_node(subprogram) {
            survey.follow_locations(node);
            survey.gather_variables(node);
        }
        survey.function
    }

    pub fn size(&self) -> u32 {
        self.fragment.code.len() as u32
    }

    pub fn subprogram(&self) -> MetadataId {
        self.scopes[ROOT].node
    }
}

struct Survey<'m, 'a> {
    module: &'m Module,
    function: Function<'a>,
    contexts: FxHashMap<Instance, Context>,
    /// The scope of the code so far. Its last range, and that of each scope around it, is still growing.
    current: ScopeId,
}

impl Survey<'_, '_> {
    /// Code that has no location continues the row before it. The prologue belongs to the function's opening line.
    fn follow_locations(&mut self, subprogram: Node) {
        let Fragment { locations, prologue_end, .. } = self.function.fragment;
        let size = self.function.size();
        let line = [Key::ScopeLine, Key::Line].map(|key| subprogram.number(key)).into_iter().find(|&line| line != 0);
        let (file, line) = (subprogram.reference(Key::File), line.unwrap_or(0) as u32);
        let opening = Row { offset: 0, file, line, column: 0, discriminator: 0, ends_prologue: false };
        self.function.rows.reserve(locations.len() + 1);
        self.function.rows.push(opening);

        let mut is_in_prologue = true;
        for (index, &(offset, location)) in locations.iter().enumerate() {
            let (offset, end) = (offset.max(*prologue_end), locations.get(index + 1).map_or(size, |next| next.0));
            let location = location.filter(|_| offset < end).and_then(|location| self.module.location_fields(location));
            let Some(LocationFields { line, column, scope, inlined_at, .. }) = location else { continue };
            let Context { scope, file, discriminator, .. } = self.context((scope, inlined_at));
            self.enter(scope, offset);
            let ends_prologue = line != 0 && std::mem::take(&mut is_in_prologue);
            let row = Row { offset, file, line, column, discriminator, ends_prologue };
            let is_repeated = |last: &Row| !ends_prologue && row == Row { offset, ends_prologue, ..*last };
            if !self.function.rows.last().is_some_and(is_repeated) {
                self.function.rows.push(row);
            }
        }
        self.enter(ROOT, size);
    }

    /// Ends the ranges of the scopes that are left at `offset`, and starts those of the ones that are entered.
    fn enter(&mut self, mut entered: ScopeId, offset: u32) {
        let mut left = std::mem::replace(&mut self.current, entered);
        let scopes = &mut self.function.scopes;
        while left != entered {
            if scopes[left].depth >= scopes[entered].depth {
                scopes[left].code.last_mut().expect("the scope was entered").end = offset;
                left = scopes[left].parent;
            } else {
                scopes[entered].code.push(offset..offset);
                entered = scopes[entered].parent;
            }
        }
    }

    /// Climbs to a scope that is known, then adds those on the way from the outside in.
    fn context(&mut self, instance: Instance) -> Context {
        let mut path = SmallVec::<[_; 8]>::new();
        let mut next = Some(instance);
        let mut context = Context { is_cut_off: false, ..NOWHERE };
        while let Some(instance @ (id, inlined_at)) = next {
            if let Some(&known) = self.contexts.get(&instance) {
                context = known;
                break;
            }
            // A cycle finds this.
            self.contexts.insert(instance, NOWHERE);
            let Some(node) = self.module.debug_node(id) else { break };
            let call = inlined_at.filter(|_| node.class == Class::Subprogram);
            let call = call.and_then(|call| self.module.debug_node(call)?.as_location());
            next = match node.class {
                Class::Subprogram => call.map(|call| (call.scope, call.inlined_at)),
                _ => node.reference(Key::Scope).map(|scope| (scope, inlined_at)),
            };
            path.push((instance, node, call));
        }
        for (instance, node, call) in path.into_iter().rev() {
            let kind = match call {
                Some(call) => Some(ScopeKind::InlinedCall { file: context.file, line: call.line, column: call.column }),
                None => (node.class == Class::LexicalBlock).then_some(ScopeKind::Block),
            };
            if let Some(kind) = kind {
                self.descend(&mut context, instance.0, kind);
            }
            context.file = node.reference(Key::File).or(context.file);
            let is_discriminated = node.class == Class::LexicalBlockFile;
            context.discriminator = if is_discriminated { node.number(Key::Discriminator) as u32 } else { 0 };
            self.contexts.insert(instance, context);
        }
        context
    }

    fn descend(&mut self, context: &mut Context, node: MetadataId, kind: ScopeKind) {
        let (scopes, parent) = (&mut self.function.scopes, context.scope);
        let depth = scopes[parent].depth + 1;
        context.is_cut_off |= depth > NESTING_LIMIT;
        if !context.is_cut_off {
            let frame = if matches!(kind, ScopeKind::Block) { scopes[parent].frame } else { scopes.next_id() };
            context.scope = scopes.push(Scope { node, kind, parent, frame, depth, code: SmallVec::new() });
        }
    }

    /// Takes the variables that records mention, and those that the subprogram keeps though they were optimised away.
    fn gather_variables(&mut self, subprogram: Node) {
        let module = self.module;
        let retained = crate::describer::items(module, subprogram, Key::RetainedNodes).map(|id| ((id, None), None));
        let mentioned = (0..).zip(&self.function.fragment.variables).filter_map(|(index, variable)| {
            Some(((variable.variable, module.location_fields(variable.location)?.inlined_at), Some(index)))
        });
        let mut indices = FxHashMap::default();
        for (instance, piece) in retained.chain(mentioned) {
            let index = *indices.entry(instance).or_insert_with(|| self.add_variable(instance));
            if let Some(index) = index {
                self.function.variables[index].pieces.extend(piece);
            }
        }
        self.function.variables.sort_by_key(|variable| (variable.scope, variable.argument.wrapping_sub(1)));
    }

    fn add_variable(&mut self, (id, inlined_at): Instance) -> Option<usize> {
        let node = self.module.debug_node(id).filter(|node| node.class == Class::LocalVariable)?;
        let Context { scope, is_cut_off, .. } = self.context((node.reference(Key::Scope)?, inlined_at));
        if is_cut_off || self.function.scopes[scope].code.is_empty() {
            return None;
        }
        let variables = &mut self.function.variables;
        variables.push(Variable { node: id, scope, argument: node.number(Key::Arg) as u16, pieces: SmallVec::new() });
        Some(variables.len() - 1)
    }
}

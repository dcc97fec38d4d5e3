//! C files that make the user's program take a counterexample's execution natively.
//!
//! Each function with no body becomes a stub that gives its results in order. What only an edit
//! can supply, such as an unwritten local, goes into a copy of the translation unit. All that the
//! generated code declares starts with `quod_`, to keep clear of the user's names and macros.

mod acsl;
mod allocators;
mod build;
mod cbmc;
mod entry;
mod folding;
mod functions;
mod objects;
mod runtime;
mod test;
mod text;
mod typed;
mod variables;

use std::path::{Path, PathBuf};

use quod_c_syntax::tree::{Symbol, SymbolId};
use quod_c_syntax::{Edit, FileId, Program as Tree};
use quod_ir::{Check, CheckKind, InputId, Program, SiteId, SpanId, Storage};
use quod_ledger::{Counterexample, InputValue};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Compiled, Options, Origins};
pub use test::TestCase;
pub(crate) use text::{comment, scalar_type, string};

/// How long the reproducer of an endless execution runs.
const WATCHDOG_SECONDS: u32 = 2;

pub struct Reproducer {
    /// To be written by the caller. The first is the reproducer itself, `directory/CHECK.c`.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The command that builds it from the current directory. The user adds `-o`.
    pub build: Vec<String>,
    /// What to look for, where no sanitizer sees the fault.
    pub note: Option<String>,
}

/// `options` are those that `compiled` was made with.
pub fn reproducer(
    compiled: &Compiled,
    options: &Options,
    counterexample: &Counterexample,
    directory: &Path,
) -> Reproducer {
    write(compiled, options, counterexample, directory, None)
}

/// Likewise, but the first file is `directory/NAME.c`, and the execution need not fail.
pub fn test(
    compiled: &Compiled,
    options: &Options,
    execution: &Counterexample,
    directory: &Path,
    case: &TestCase,
) -> Reproducer {
    write(compiled, options, execution, directory, Some(case))
}

fn write(
    compiled: &Compiled,
    options: &Options,
    counterexample: &Counterexample,
    directory: &Path,
    case: Option<&TestCase>,
) -> Reproducer {
    let mut writer = Writer {
        case,
        tree: &compiled.syntax,
        program: &compiled.program,
        origins: &compiled.origins,
        options,
        found: counterexample,
        check: &compiled.program.checks[counterexample.check],
        definitions: String::new(),
        setup: String::new(),
        entry_call: None,
        edits: Vec::new(),
        tails: Vec::new(),
        writers: 0,
        slots: FxHashMap::default(),
        wrapped: Vec::new(),
        defined: Vec::new(),
        notes: Vec::new(),
        declarations: String::new(),
        made: FxHashSet::default(),
        large: Vec::new(),
        logic: acsl::Logic::default(),
    };
    let (fails, plain) =
        (case.is_none_or(|it| it.fails), case.and_then(|it| writer.plain_main(it)));
    if fails {
        writer.note_blind_spots();
    }
    writer.supply_allocations();
    writer.supply_locals();
    writer.supply_globals(plain.is_some());
    if fails {
        writer.prevent_folding();
    }
    writer.supply_annotations(plain.as_ref().is_some_and(|main| main.judges_check));
    writer.supply_functions();
    writer.substitute();
    match plain {
        Some(main) => writer.define_main(main.unit, main.declarations, main.body),
        None => writer.call_entry(),
    }
    writer.excuse_ending();
    writer.finish(directory)
}

struct Writer<'a> {
    /// Present if it writes a test.
    case: Option<&'a TestCase>,
    tree: &'a Tree,
    program: &'a Program,
    origins: &'a Origins,
    options: &'a Options,
    found: &'a Counterexample,
    check: &'a Check,
    /// C that needs none of the user's declarations.
    definitions: String,
    /// Statements that run before anything else.
    setup: String,
    /// The unit to include, and the `main` that follows it.
    entry_call: Option<(FileId, String)>,
    edits: Vec<Edit>,
    /// C to append to a unit.
    tails: Vec<(FileId, String)>,
    /// How many `quod_write_N` functions there are.
    writers: usize,
    /// The place of each object in `quod_objects`.
    slots: FxHashMap<u32, usize>,
    /// The functions of libraries that the linker diverts, and the others that get a stub.
    wrapped: Vec<String>,
    defined: Vec<String>,
    notes: Vec<String>,
    /// What the copies of the source call.
    declarations: String,
    /// The caller's objects that some statement makes.
    made: FxHashSet<u32>,
    /// The slots of those that are too large for the heap.
    large: Vec<String>,
    logic: acsl::Logic,
}

impl<'a> Writer<'a> {
    fn name(&self, id: SymbolId) -> &'a str {
        &self.tree[self.tree[id].name]
    }

    fn used_symbols(&self) -> impl Iterator<Item = (SymbolId, &'a Symbol)> + use<'a> {
        self.tree.symbols().filter(|(_, symbol)| symbol.is_used)
    }

    /// The inputs that have a key, grouped by it, each with its position among all inputs.
    fn inputs_by<K: PartialEq>(
        &self,
        key: impl Fn(InputId) -> Option<K>,
    ) -> Vec<(K, Vec<(usize, InputValue)>)> {
        let mut groups: Vec<(K, Vec<_>)> = Vec::new();
        let mut group_of = FxHashMap::default();
        for (position, &value) in self.found.inputs.iter().enumerate() {
            let group = *group_of.entry(value.input).or_insert_with(|| {
                let key = key(value.input)?;
                groups.iter().position(|(other, _)| *other == key).or_else(|| {
                    groups.push((key, Vec::new()));
                    Some(groups.len() - 1)
                })
            });
            if let Some(group) = group {
                groups[group].1.push((position, value));
            }
        }
        groups
    }

    fn place(&self, span: SpanId) -> String {
        let (sources, span) = (&self.program.sources, self.program.sources.spans[span]);
        format!("{}:{}", sources.files[span.file].path.display(), span.line)
    }

    fn note_blind_spots(&mut self) {
        let (text, place, memory) =
            (&self.check.text, self.place(self.check.span), &self.found.memory);
        if self.check.kind == CheckKind::Uninit {
            self.notes.push(format!(
                "these sanitizers do not see unwritten values: watch `{text}` at {place} in a \
                 debugger, or build without them and use valgrind"
            ));
        }
        if CheckKind::OPTIONAL.contains(&self.check.kind) && self.check.kind != CheckKind::Alignment
        {
            self.notes.push(format!(
                "these sanitizers do not look for this: watch `{text}` at {place} in a debugger"
            ));
        }
        if let Some(recurrence) = &self.found.recurrence {
            self.notes.push(match recurrence.is_recursion {
                true => format!("calls of `{}` nest until the stack is full", recurrence.function),
                false => format!(
                    "no sanitizer sees a loop that never ends: it stays in `{}` until \
                     {WATCHDOG_SECONDS} seconds are over, and then aborts; a debugger shows where",
                    recurrence.function
                ),
            });
        }
        let is_dynamic = |site: SiteId| {
            let is_fixed = |id: SymbolId| {
                self.tree.types.size_of(self.tree[id].ty).is_some()
                    && !self.tree.types.is_function(self.tree[id].ty)
            };
            self.program.sites[site].storage == Storage::Stack
                && self.origins.sites[site].symbol.is_some_and(|id| !is_fixed(id))
        };
        if memory.dangling.is_some_and(is_dynamic) {
            self.notes.push(format!(
                "these sanitizers do not see the end of a variable-length array or of a block from \
                 `alloca`: watch `{text}` at {place} in a debugger"
            ));
        } else if memory.dangling.is_some_and(|it| self.program.sites[it].name.ends_with("opendir"))
        {
            self.notes.push(format!(
                "the stub for `closedir` frees nothing: watch `{text}` at {place} in a debugger"
            ));
        } else if self.check.kind == CheckKind::Pointer && text.contains("va_arg") {
            self.notes.push(format!(
                "no sanitizer sees `va_arg` take an argument that was not passed: count the calls \
                 of `{text}` at {place}"
            ));
        }
        if memory.clobbers.is_empty()
            && memory.objects.values().any(|object| object.address.is_some())
        {
            self.notes.push(format!(
                "the execution looks at addresses, which a native run does not choose: it may \
                 pass `{text}` at {place}"
            ));
        }
    }
}

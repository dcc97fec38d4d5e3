//! The typed tree to the IR. One [`Lowerer`] does it all; each file adds one group of its methods.
//!
//! A scalar value is a term. A structure's value is a pointer to bytes that hold it, and `void`'s is
//! any term. Terms read variables, so one that must outlive a side effect is first kept in a
//! temporary.

mod access;
mod acsl;
mod arithmetic;
mod assignment;
mod builder;
mod builtin;
mod byte_order;
mod call;
mod checks;
mod compromises;
mod condition;
mod convert;
mod devices;
mod expression;
mod function;
mod globals;
mod harness;
mod indirect;
mod locals;
mod models;
mod optional;
mod order;
mod place;
mod scope;
mod sources;
mod statement;
mod switch;

pub use self::compromises::may_be_jumped_into;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

use quod_c_syntax::tree::{Definition, ExprId, Storage, SymbolId};
use quod_c_syntax::{self as syntax, Error, Span};
use quod_ir::{Action, CheckId, CheckKind, LeakRule, ProcedureId, VariableId};
use quod_logic::Terms;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiled::Made;
use crate::entries::{self, Start};
use crate::link::Links;
use crate::mentions::Mentions;
use crate::reach::{Reach, Surveys};
use crate::shape::holds_pointer;
use crate::{Entries, Options, Origins, Property, Purpose};
pub(crate) use acsl::alignment_cap;
use builder::Frame;
use function::Instance;

struct Lowerer<'a> {
    options: &'a Options,
    user: &'a syntax::Program,
    /// The models that are written in C, parsed when one is first needed.
    library: &'a OnceCell<syntax::Program>,
    /// The one of those two that holds the function being lowered.
    tree: &'a syntax::Program,
    links: &'a Links,
    mentions: &'a Mentions,
    annotations: acsl::Annotations<'a>,
    contracts: models::Contracts,
    /// From all entries together.
    reach: &'a Reach,
    surveys: Surveys,
    terms: &'a Terms,
    /// Of a pointer, and of `size_t`.
    width: u32,
    program: quod_ir::Program,
    origins: Origins,
    frame: Frame<'a>,
    places: sources::Places,
    globals: globals::Globals,
    checks: FxHashMap<(CheckKind, Span), CheckId>,
    /// The marker of each assumption of a compromise.
    markers: FxHashMap<Made, VariableId>,
    trusted: FxHashSet<(&'static str, String)>,
    procedures: FxHashMap<(SymbolId, Option<Span>), ProcedureId>,
    procedure_names: FxHashMap<String, u32>,
    pending: VecDeque<(ProcedureId, Instance<'a>)>,
    /// For each function that may return nothing, whether its latest return gave a value.
    result_flags: FxHashMap<SymbolId, VariableId>,
    /// The procedure that stands for code that was handed function pointers.
    callbacks: Option<ProcedureId>,
    /// The call that is being assigned, and the name of its target.
    destination: Option<(ExprId, Rc<str>)>,
    /// Whether an execution may meet a pointer that an entry's caller supplied.
    has_callers: bool,
    /// Whether such a pointer may lead to any function or exported global, unlike those of `argv`.
    meets_callers_objects: bool,
    /// Whether an object that is never defined holds a pointer, which may be to an exported global.
    has_foreign_pointers: bool,
    /// Whether `leak` is on and something may be allocated.
    tracks_leaks: bool,
    uses_atexit: bool,
    uses_errno: bool,
    /// In the order in which they run.
    constructors: Vec<SymbolId>,
    destructors: Vec<SymbolId>,
}

pub(crate) fn lower(
    tree: &syntax::Program,
    options: &Options,
) -> Result<(quod_ir::Program, Origins), Error> {
    let mentions = Mentions::of(tree);
    let links = Links::new(tree, &mentions)?;
    let functions = entries::user_functions(tree, &links);
    let entries = entries::choose(tree, &functions, options)?;
    let by_priority = |priority: fn(&syntax::tree::Symbol) -> Option<u32>| {
        let mut found: Vec<_> =
            functions.iter().copied().filter(|&id| priority(&tree[id]).is_some()).collect();
        found.sort_by_key(|&id| priority(&tree[id]));
        found
    };
    let constructors = by_priority(|symbol| symbol.attributes.constructor);
    let mut destructors = by_priority(|symbol| symbol.attributes.destructor);
    destructors.reverse();

    let (mut reach, mut surveys) = (Reach::default(), Surveys::default());
    let roots = entries.iter().map(|entry| &entry.0).chain(&constructors).chain(&destructors);
    reach.extend(tree, &links, &mut surveys, roots.chain(&mentions.of_logic).copied());
    let trusts_contracts = !tree.acsl.contracts.is_empty()
        && matches!(&options.entries, Entries::Functions(names) if !names.is_empty());
    let checked = trusts_contracts.then(|| {
        let hooks = constructors.iter().chain(&destructors);
        let roots = entries.iter().map(|entry| &entry.0).chain(hooks).copied().collect();
        acsl::checked_functions(tree, &links, &reach, &mut surveys, roots)
    });
    let alignment = if options.purpose == Purpose::Run { 0 } else { alignment_cap(tree) };
    let uses = |wanted: fn(&str) -> bool| {
        reach.symbols.iter().any(|&id| wanted(models::plain_name(&tree[tree[id].name])))
    };
    let (terms, library) = (Terms::new(), OnceCell::new());
    let width = tree.target().pointer_bits();
    let mut lowerer = Lowerer {
        options,
        user: tree,
        library: &library,
        tree,
        links: &links,
        mentions: &mentions,
        annotations: acsl::Annotations::new(alignment, checked),
        contracts: Default::default(),
        reach: &reach,
        surveys,
        terms: &terms,
        width,
        program: quod_ir::Program {
            target: tree.target().triple.to_owned(),
            pointer_width: width,
            is_big_endian: tree.target().byte_order == syntax::ByteOrder::Big,
            leak_rule: match options.property {
                Some(Property::ValidMemcleanup) => LeakRule::Unfreed,
                _ => LeakRule::Unreachable,
            },
            ..Default::default()
        },
        origins: Origins::default(),
        frame: Frame::new(ProcedureId(0), ""),
        places: Default::default(),
        globals: Default::default(),
        checks: Default::default(),
        markers: Default::default(),
        trusted: Default::default(),
        procedures: Default::default(),
        procedure_names: Default::default(),
        pending: Default::default(),
        result_flags: Default::default(),
        callbacks: None,
        destination: None,
        has_callers: entries.iter().any(|&(function, start)| {
            start == Start::Function || harness::takes_pointers(tree, function)
        }),
        meets_callers_objects: harness::may_get_pointers(tree, &reach, &entries),
        has_foreign_pointers: reach.symbols.iter().map(|&id| &tree[id]).any(|symbol| {
            symbol.storage == Storage::Static
                && matches!(symbol.definition, Definition::None)
                && !symbol.is_system
                && models::stream_number(&tree[symbol.name]).is_none()
                && holds_pointer(tree, symbol.ty)
        }),
        tracks_leaks: options.is_on(CheckKind::Leak) && uses(models::allocates),
        uses_atexit: uses(|name| name == "atexit"),
        uses_errno: uses(|name| matches!(name, "__errno_location" | "__errno" | "errno")),
        constructors,
        destructors,
    };
    lowerer.declare_assumptions()?;
    lowerer.prepare_contracts();
    lowerer.lower_entries(&entries);
    lowerer.expose_all();
    lowerer.lower_facts();
    lowerer.complete_contracts();
    lowerer.list_boundary(&functions);
    lowerer.name_checks();
    let Lowerer { mut program, origins, .. } = lowerer;
    program.terms = terms.into_table();
    Ok((program, origins))
}

impl Lowerer<'_> {
    /// Lists what is outside the program, and what of the program is outside the entries.
    fn list_boundary(&mut self, functions: &[SymbolId]) {
        let tree = self.user;
        for &function in functions {
            let name = &tree[tree[function].name];
            let is_subject = !self.options.has_one_subject || tree[function].unit.index() == 0;
            if is_subject
                && !self.procedures.contains_key(&(function, None))
                && !models::is_error_call(name)
            {
                self.program.unreached.push(name.to_owned());
            }
        }
        let mut seen = FxHashSet::default();
        for &id in tree.units.iter().flat_map(|unit| &unit.symbols).filter(|&&id| tree[id].is_used)
        {
            let id = self.links.resolve(id);
            if !matches!(tree[id].definition, Definition::None) || !seen.insert(id) {
                continue;
            }
            let name = &tree[tree[id].name];
            match tree[id].storage {
                Storage::Function if models::is_from_library(name) => {}
                Storage::Function => self.origins.undefined_functions.push(id),
                _ if models::stream_number(name).is_some() => {}
                _ => self.origins.undefined_objects.push(id),
            }
        }
        let of_annotations = CheckKind::ANNOTATIONS.into_iter().filter(|_| !tree.acsl.is_empty());
        let kinds = CheckKind::ALL.into_iter().chain(of_annotations);
        for kind in kinds.filter(|&kind| !self.options.is_on(kind)) {
            self.trust("switched-off", kind.name().to_owned(), None);
        }
        for device in &self.options.devices {
            self.trust("volatile", format!("the device at {device}"), None);
        }
        // With `pointer` on, such a store leaves its own check open.
        let may_be_fixed = self.has_foreign_pointers
            || (self.program.procedures.values())
                .flat_map(|procedure| procedure.blocks.values())
                .flat_map(|block| &block.statements)
                .any(|statement| {
                    matches!(statement.action, Action::FromAddress { .. } | Action::Clobber { .. })
                });
        if may_be_fixed && !self.options.is_on(CheckKind::Pointer) {
            let text = "a store through a pointer that came from outside every known object changes none of them";
            self.trust("fixed-address", text.to_owned(), None);
        }
    }
}

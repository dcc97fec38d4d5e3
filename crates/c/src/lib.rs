//! C and ACSL to the IR: linking, lowering with every check spelled out, and models of the library.
//!
//! Invariants:
//! - Every rule of C is written here, once. Engines see only conversions, checks and assumptions.
//! - Undefined behaviour is asserted if its kind is on, and assumed away if it is off.
//! - What is not modelled is an `Unmodelled` check; nothing is skipped in silence.
//! - Where C leaves the order of evaluation open, calls are made in gcc's order.

mod compiled;
mod entries;
mod inventory;
mod link;
mod lower;
mod mentions;
mod naming;
mod needs;
mod options;
mod parts;
mod plain;
mod reach;
mod reproducer;
mod residual;
mod shape;
mod substitution;
mod survey;

use std::path::Path;

pub use compiled::{Compiled, Local, Origins, Source};
pub use inventory::{Inventory, inventory};
pub use naming::{name_memory, type_reached};
pub use needs::requires_clauses;
pub use options::{Device, Entries, Harness, Options, Property, Purpose};
pub use parts::{layouts, links, source_parts, telling_tokens};
pub use quod_c_syntax::tree::ContractUse;
pub use quod_c_syntax::{
    ByteOrder, Error, Options as SyntaxOptions, Position, PreprocessorFlag, Target,
};
pub use reproducer::{Reproducer, TestCase, reproducer, test};
pub use residual::residual;

/// Enough to recurse through the tallest tree that the parser accepts.
const STACK_BYTES: usize = 256 << 20;

/// Parses, links and lowers the files.
pub fn compile(paths: &[impl AsRef<Path>], options: &Options) -> Result<Compiled, Error> {
    let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
    compile_with(|syntax| quod_c_syntax::parse_files(&paths, syntax), options)
}

/// As [`compile`], for one unit held in memory. `name` is its file name in reports.
pub fn compile_source(name: &str, text: &str, options: &Options) -> Result<Compiled, Error> {
    compile_with(|syntax| quod_c_syntax::parse_source(name, text, syntax), options)
}

fn compile_with(
    parse: impl FnOnce(&SyntaxOptions) -> Result<quod_c_syntax::Program, Error> + Send,
    options: &Options,
) -> Result<Compiled, Error> {
    with_large_stack(|| {
        // SV-COMP's properties say all that is to be checked.
        let annotations = options.syntax.annotations && options.property.is_none();
        let mut syntax = parse(&SyntaxOptions { annotations, ..options.syntax.clone() })?;
        let substitutions = substitution::apply(&mut syntax, options)?;
        let (mut program, mut origins) = lower::lower(&syntax, options)?;
        origins.substitutions = substitutions;
        if let Some(name) = options.enforced().filter(|&name| {
            program.procedures.values().all(|it| it.function.as_ref() != Some(name))
        }) {
            return Err(Error::new(format!("the harness never calls `{name}`"))
                .with_help("call it, so that its contract is checked"));
        }
        if cfg!(debug_assertions)
            && let Err(fault) = quod_ir::validate(&program)
        {
            panic!("the lowered program is invalid: {fault}");
        }
        quod_ir::passes::clean_up(&mut program);
        if options.checks_cycles() {
            quod_ir::passes::add_termination_checks(&mut program);
        } else if options.leaves_out_undefined_behaviour()
            && program.specification.contracts.values().any(|it| it.terminates.is_some())
        {
            quod_ir::passes::add_hidden_checks(&mut program);
        }
        quod_ir::passes::mark_compromises(&mut program, &options.compromises);
        if options.property.is_some() && program.checks.is_empty() {
            add_hidden_check(&mut program);
        }
        Ok(Compiled { program, syntax, origins })
    })
}

fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// An execution is recorded under a check, and branches are covered even where there is none.
fn add_hidden_check(program: &mut quod_ir::Program) {
    let places = program.entries.values().filter_map(|it| Some((it.function.clone(), it.span?)));
    for (function, span) in Vec::from_iter(places) {
        let kind = quod_ir::CheckKind::Unmodelled;
        let (name, text, failure) =
            (format!("{function}.{}.1", kind.name()), String::new(), String::new());
        program.checks.push(quod_ir::Check { name, kind, function, span, text, failure });
    }
}

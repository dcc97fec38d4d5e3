//! SV-COMP's witnesses in format 2.0 (Ayaziová and others, SPIN 2024), which is YAML.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use quod_c::{Compiled, Options};
use quod_c_syntax::tree::{StmtId, StmtKind};
use quod_driver::Results;
use quod_ir::{CheckKind, Origin, Program, Representation, Span};
use quod_ledger::Counterexample;
use serde_json::Value;

use crate::arguments::VerifyArguments;
use crate::exit::Error;
use crate::input::{self, Input};
use crate::session::Session;
use crate::{files, property};

/// A longer witness would keep any validator busy reading.
const MAX_WAYPOINTS: usize = 10_000;

/// Refuses a witness that cannot be written, before any time is spent.
pub fn prepare(path: &Path, arguments: &VerifyArguments, options: &Options) -> Result<(), Error> {
    let real = |path: &Path| fs::canonicalize(path).ok();
    let mut inputs = arguments.program.files.iter().chain(&arguments.property);
    if !options.syntax.target.is_x86() {
        Err(Error::input(
            "a witness is only for ILP32 and LP64",
            "leave out `--witness` or `--target`",
        ))
    } else if real(path).is_some() && inputs.any(|it| real(it) == real(path)) {
        Err(Error::input(
            format!("{} is an input", path.display()),
            "name another file with `--witness`",
        ))
    } else {
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map(drop).map_err(|cause| unwritable(path, cause))
    }
}

fn unwritable(path: &Path, cause: std::io::Error) -> Error {
    Error::input(
        format!("cannot write {}: {cause}", path.display()),
        "name another file with `--witness`",
    )
}

/// With no answer, or an endless execution, which the format cannot describe, it writes nothing.
pub fn write(
    path: &Path,
    session: &Session,
    input: &Input,
    results: &Results,
) -> Result<(), Error> {
    let (Some(compiled), Some(specification)) = (input.c(), &session.arguments.property) else {
        return Ok(());
    };
    let (kind, content) = match property::violation(&compiled.program, results) {
        Some(found) if found.recurrence.is_none() => {
            ("violation_sequence", segments(compiled, found))
        }
        None if property::is_proved(results) => ("invariant_set", invariants(compiled, results)),
        _ => return Ok(()),
    };
    let metadata =
        metadata(input, property::text(specification)?.trim_start_matches('\u{feff}').trim())?;
    let content = if content.is_empty() { " []\n".into() } else { format!("\n{content}") };
    let text = format!("- entry_type: {kind}\n  metadata:\n{metadata}  content:{content}");
    files::write(path, text.as_bytes()).map_err(|cause| unwritable(path, cause))
}

/// A JSON string is one in YAML too.
fn quoted(text: &str) -> Value {
    text.into()
}

fn metadata(input: &Input, specification: &str) -> Result<String, Error> {
    let (mut names, mut hashes) = (String::new(), String::new());
    for path in &input.paths {
        let bytes = fs::read(path).map_err(|cause| input::unreadable(path, cause))?;
        let name = quoted(&path.to_string_lossy());
        names += &format!("        - {name}\n");
        hashes += &format!("        {name}: {}\n", quoted(&quod_store::digest(&bytes)));
    }
    let model = if input.program().pointer_width == 32 { "ILP32" } else { "LP64" };
    Ok(format!(
        r#"    format_version: "2.0"
    uuid: "{}"
    creation_time: "{}"
    producer:
      name: "Quod"
      version: "{}"
    task:
      input_files:
{names}      input_file_hashes:
{hashes}      specification: {}
      data_model: "{model}"
      language: "C"
"#,
        uuid::Uuid::new_v4(),
        humantime::format_rfc3339_seconds(SystemTime::now()),
        env!("CARGO_PKG_VERSION"),
        quoted(specification),
    ))
}

fn location(file: &Path, line: u32, column: u32, indent: usize) -> String {
    let (margin, file) = (" ".repeat(indent), quoted(&file.to_string_lossy()));
    format!(
        "{margin}location:\n{margin}  file_name: {file}\n{margin}  line: {line}\n{margin}  column: {column}\n"
    )
}

fn waypoint(kind: &str, (file, line, column): (&Path, u32, u32)) -> String {
    let head = format!(
        "    - segment:\n        - waypoint:\n            type: {kind}\n            action: follow\n"
    );
    head + &location(file, line, column, 12)
}

/// A waypoint for the result of each call of a `__VERIFIER_nondet_` function, and then the target.
fn segments(compiled: &Compiled, found: &Counterexample) -> String {
    let program: &Program = &compiled.program;
    let file = |span: Span| program.sources.files[span.file].path.as_path();
    let results = found.inputs.iter().filter_map(|chosen| {
        let input = &program.inputs[chosen.input];
        matches!(&input.origin, Origin::Call(name) if name.starts_with("__VERIFIER_nondet_")).then_some(())?;
        let (call, value) = (program.sources.spans[input.span?], input.shown.display(chosen.sort, chosen.value));
        // Where C has no constant for the value, the validator must find it.
        let is_number = input.shown != Representation::Pointer && value.parse().is_ok_and(f64::is_finite);
        let suffix = match input.shown {
            Representation::Unsigned if chosen.value >> 63 != 0 => "ULL",
            Representation::Float(format) if format.width() == 32 && value.contains(['.', 'e']) => "f",
            _ => "",
        };
        let constraint = quoted(&format!("\\result == {value}{suffix}"));
        let constraint = is_number.then(|| format!("            constraint:\n              value: {constraint}\n              format: acsl_expression\n"))?;
        Some(waypoint("function_return", (file(call), call.end_line, call.end_column - 1)) + &constraint)
    });
    let check = &program.checks[found.check];
    let span = program.sources.spans[check.span];
    let (line, column) =
        if check.kind == CheckKind::Assert { None } else { full_expression(compiled, span) }
            .unwrap_or((span.line, span.column));
    results.take(MAX_WAYPOINTS).chain([waypoint("target", (file(span), line, column))]).collect()
}

/// Where the innermost statement or controlling expression that holds `span` starts.
fn full_expression(compiled: &Compiled, span: Span) -> Option<(u32, u32)> {
    let (tree, path) = (&compiled.syntax, &compiled.program.sources.files[span.file].path);
    let parts = tree.statements().flat_map(|statement| match statement.kind {
        StmtKind::If { condition, .. }
        | StmtKind::While { condition, .. }
        | StmtKind::DoWhile { condition, .. }
        | StmtKind::Switch { value: condition, .. } => [Some(tree[condition].span), None],
        StmtKind::For { condition, step, .. } => [condition, step].map(|it| Some(tree[it?].span)),
        StmtKind::Block(_) => [None, None],
        _ => [Some(statement.span), None],
    });
    let places = parts
        .flatten()
        .map(|it| tree.sources.locate(it))
        .filter(|it| tree.sources.path(it.file) == path);
    let ranges = places.map(|it| (it.line, it.column)..(it.end_line, it.end_column));
    ranges.filter(|it| it.contains(&(span.line, span.column))).map(|it| it.start).max()
}

fn invariants(compiled: &Compiled, results: &Results) -> String {
    let sources = &compiled.syntax.sources;
    let found = quod_annotate::loop_facts(
        compiled,
        results.invariants.iter().map(|it| (&it.terms, &it.at)),
    );
    let entry = |(statement, facts): (StmtId, Vec<String>)| {
        let place = sources.locate(compiled.syntax[statement].span);
        let location = location(sources.path(place.file), place.line, place.column, 8);
        format!(
            "    - invariant:\n        type: loop_invariant\n{location}        value: {}\n        format: c_expression\n",
            quoted(&facts.join(" && "))
        )
    };
    found.into_iter().map(entry).collect()
}

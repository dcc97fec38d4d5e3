//! `check`, `run` and `explain`, by the executable, on a copy of the page's text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde::Deserialize;
use serde_json::json;

use crate::folder::{is_below, is_source};
use crate::{Fault, Reply, TIME, Workbench, includes};

const OPTIONS: [&str; 10] = [
    "format",
    "domain",
    "order",
    "widening",
    "narrowing",
    "set-size",
    "unwind",
    "search",
    "input",
    "function",
];
const MAX_HEADERS: usize = 200;

#[derive(Deserialize)]
pub struct Check {
    name: String,
    source: String,
    #[serde(default)]
    as_written: bool,
}

#[derive(Deserialize)]
pub struct Explain {
    name: String,
    source: String,
    view: String,
    options: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Step {
    name: String,
    source: String,
    /// The schedule so far.
    input: String,
}

pub fn step(bench: &Workbench, Step { name, source, input }: Step) -> Reply {
    let arguments = vec!["run".into(), "--format=json".into(), format!("--input={input}")];
    serde_json::from_str(&run(bench, &name, &source, arguments)?).map_err(Fault::new)
}

pub fn check(bench: &Workbench, Check { name, source, as_written }: Check) -> Reply {
    let arguments =
        ["check", "--format=json"].into_iter().chain(as_written.then_some("--as-written"));
    serde_json::from_str(&run(bench, &name, &source, arguments.map(str::to_owned).collect())?)
        .map_err(Fault::new)
}

pub fn explain(bench: &Workbench, Explain { name, source, view, options }: Explain) -> Reply {
    let (view, _) = quod_explain::view_names()
        .find(|it| it.0 == view)
        .ok_or_else(|| Fault::new("there is no such view"))?;
    let options = OPTIONS.iter().filter_map(|&option| {
        Some(format!("--{option}={}", options.get(option).filter(|it| !it.is_empty())?))
    });
    let arguments = ["explain".into(), view.into()].into_iter().chain(options);
    Ok(json!({ "text": run(bench, &name, &source, arguments.collect())? }))
}

/// Gives what it prints.
fn run(
    bench: &Workbench,
    name: &str,
    source: &str,
    arguments: Vec<String>,
) -> Result<String, Fault> {
    if !is_source(name) || name.contains('/') || !is_below(name) {
        return Err(Fault::new(
            "a file's name ends in .key, .while, .cfa, .c or .h, and has no folder",
        ));
    }
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join(name), source)?;
    if name.ends_with(".c") || name.ends_with(".h") {
        copy_headers(bench, (name, source), scratch.path())?;
    }
    let mut command = quod_solver::tethered(&bench.quod);
    command.args(arguments).arg(format!("--timeout={}", TIME.as_secs())).arg(format!("./{name}"));
    let output = command
        .current_dir(scratch.path())
        .env("NO_COLOR", "1")
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::null())
        .output()?;
    match output.status.code() {
        Some(0 | 1 | 3 | 134) if !output.stdout.is_empty() => {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        }
        _ => Err(diagnostic(name, &String::from_utf8_lossy(&output.stderr))),
    }
}

/// The compiler sees only these copies, and the system's headers.
fn copy_headers(
    bench: &Workbench,
    (name, source): (&str, &str),
    scratch: &Path,
) -> Result<(), Fault> {
    let (mut pending, mut seen) = (includes::of(source)?, BTreeSet::from([name.to_owned()]));
    while let Some(name) = pending.pop() {
        let Some(text) = seen.insert(name.clone()).then(|| bench.folder.read(&name)).flatten()
        else {
            continue;
        };
        if seen.len() > MAX_HEADERS {
            return Err(Fault::new(format!("the program has more than {MAX_HEADERS} headers")));
        }
        let beside = Path::new(&name).parent().unwrap_or(Path::new(""));
        pending.extend(
            includes::of(&text)?.iter().map(|it| beside.join(it).to_string_lossy().into_owned()),
        );
        fs::create_dir_all(scratch.join(beside))?;
        fs::write(scratch.join(&name), text)?;
    }
    Ok(())
}

fn diagnostic(name: &str, text: &str) -> Fault {
    let after = |start: &str| text.lines().find_map(|line| line.trim_start().strip_prefix(start));
    let place = after(&format!("--> ./{name}:")).and_then(|it| it.split_once(':'));
    Fault {
        message: after("error: ").unwrap_or("Quod ended without an answer").into(),
        help: after("= help: ").map(str::to_owned),
        line: place.and_then(|it| it.0.parse().ok()),
        column: place.and_then(|it| it.1.parse().ok()),
    }
}

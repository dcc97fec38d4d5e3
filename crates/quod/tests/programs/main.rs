//! Runs each program under `tests/programs` through `quod check`, and holds the report to the
//! program's comments. The folder's README gives the format.

mod expectations;
mod judge;
#[path = "../support/native.rs"]
mod native;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use expectations::Header;
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

/// Generous, so that a slow machine passes. A run ends as soon as everything is decided.
const TIMEOUT: &str = "120";
const EXTENSIONS: [&str; 3] = ["c", "while", "cfa"];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs");
    let trials = programs(&root).into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        let properties = root.join("../properties");
        Trial::test(name, move || test(&path, &properties))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn programs(directory: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b"_") {
            continue;
        } else if path.is_dir() {
            found.extend(programs(&path));
        } else if path.extension().is_some_and(|found| EXTENSIONS.iter().any(|&it| found == it)) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn test(path: &Path, properties: &Path) -> Result<(), Failed> {
    let header = Header::read(path)?;
    let (directory, file) = (path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap());
    for options in &header.runs {
        let out = tempfile::tempdir()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_quod"));
        command.current_dir(directory).args(["check", file, "--format", "json"]);
        command.args(["--timeout", TIMEOUT, "--out"]).arg(out.path()).args(options);
        if let Some(property) = &header.property {
            command.arg("--property").arg(properties.join(format!("{property}.prp")));
        }
        let output = command.output()?;
        let heading = format!("quod check {file} {}", options.join(" "));
        let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| {
            format!("{heading}\n{}\n{}", output.status, String::from_utf8_lossy(&output.stderr))
        })?;
        let mut faults = judge::faults(&report, &header, directory, file)?;
        let is_asked = header.reproduce || env::var_os("QUOD_TEST_REPRODUCE").is_some();
        if is_asked && file.ends_with(".c") {
            faults.extend(native::faults(&report, directory));
        }
        if !faults.is_empty() {
            return Err(format!("{heading}\n{}", faults.join("\n")).into());
        }
    }
    Ok(())
}

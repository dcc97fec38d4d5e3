//! The experiment of Christakis, Müller and Wüstholtz (2012): how much smaller a test suite gets when
//! the generator knows what has been proved.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use serde_json::Value;

const MODULES: [&str; 2] = ["list.c", "array.c"];
const SETTINGS: [(&str, &[&str]); 4] = [
    ("Sound", &[]),
    ("Unbounded integers", &["--compromise", "unbounded-ints"]),
    ("Loop unrolling", &["--compromise", "unroll=2"]),
    ("Both", &["--compromise", "unbounded-ints,unroll=2"]),
];

/// Of both modules.
#[derive(Default)]
struct Suites {
    tests: usize,
    functions: BTreeSet<String>,
    found: BTreeSet<String>,
}

/// Prints a Markdown table.
pub fn compare(quod: &Path, budget: u64, timeout: u32) -> io::Result<()> {
    // `wp` refutes nothing, so every error is the generator's own find.
    let alone = suites(quod, &["--engine", "test"], budget, timeout)?;
    let errors = |found: &mut dyn Iterator<Item = &String>| match Vec::from_iter(
        found.map(String::as_str),
    ) {
        names if names.is_empty() => "none".into(),
        names => names.join(", "),
    };
    println!(
        "| Verification | Tested functions | Tests | Reduction | Errors found | Missed | Found only so |"
    );
    println!("|---|--:|--:|--:|--:|---|---|");
    println!(
        "| None | {} | {} | | {} | | |",
        alone.functions.len(),
        alone.tests,
        alone.found.len()
    );
    for (name, options) in SETTINGS {
        let guided = suites(quod, &[&["--engine", "wp,test"], options].concat(), budget, timeout)?;
        println!(
            "| {name} | {} | {} | {:.0}% | {} | {} | {} |",
            guided.functions.len(),
            guided.tests,
            100.0 * (1.0 - guided.tests as f64 / alone.tests as f64),
            guided.found.len(),
            errors(&mut alone.found.difference(&guided.found)),
            errors(&mut guided.found.difference(&alone.found)),
        );
    }
    Ok(())
}

fn suites(quod: &Path, options: &[&str], budget: u64, timeout: u32) -> io::Result<Suites> {
    let mut suites = Suites::default();
    for module in MODULES {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench/collaboration").join(module);
        let (source, out, mut command) =
            (fs::read_to_string(&path)?, tempfile::tempdir()?, Command::new(quod));
        command.arg("test").arg(&path).args(options).arg("--out").arg(out.path());
        command.args([
            "--format",
            "json",
            "--runs",
            &budget.to_string(),
            "--timeout",
            &(3 * timeout).to_string(),
        ]);
        let output = command.output()?;
        let report: Value = serde_json::from_slice(&output.stdout)
            .map_err(|_| io::Error::other(String::from_utf8_lossy(&output.stderr)))?;
        for test in report["tests"].as_array().into_iter().flatten() {
            suites.tests += 1;
            suites.functions.insert(format!("{module} {}", test["function"]));
            for check in test["fails"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                if !source.contains(&format!("seeded: {check}\n")) {
                    return Err(io::Error::other(format!(
                        "{check} fails in {module}, and was not seeded"
                    )));
                }
                suites.found.insert(check.into());
            }
        }
    }
    Ok(suites)
}

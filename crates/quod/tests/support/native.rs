//! Builds and runs reproducers with the real compiler.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What is wrong with the reproducers of a report that was made in `directory`. Each must build,
/// and must fail unless it has a note that says what to look for.
pub fn faults(report: &Value, directory: &Path) -> Vec<String> {
    let checks = report["checks"].as_array().unwrap().iter();
    let refuted = checks.filter(|check| check["status"] == "refuted");
    let faults = refuted.filter_map(|check| {
        let fault = reproduce(&check["counterexample"], directory).err()?;
        Some(format!("reproducer of {}: {fault}", check["id"]))
    });
    faults.collect()
}

/// Gives what the reproducer wrote to standard error.
pub fn reproduce(counterexample: &Value, directory: &Path) -> Result<String, String> {
    let build = counterexample["build"].as_array().ok_or("there is none")?;
    let build: Vec<_> = build.iter().map(|word| word.as_str().unwrap()).collect();
    let scratch = tempfile::tempdir().unwrap();
    let executable = scratch.path().join("reproducer");
    let mut compiler = Command::new(build[0]);
    compiler.current_dir(directory).args(&build[1..]).arg("-o").arg(&executable);
    let built = compiler.output().unwrap();
    if !built.status.success() {
        return Err(format!("it does not build:\n{}", String::from_utf8_lossy(&built.stderr)));
    }
    let ran = Command::new(executable).current_dir(directory).output().unwrap();
    let stderr = String::from_utf8_lossy(&ran.stderr);
    // A program may well exit with a status other than 0 when nothing is wrong.
    let has_passed = ran.status.success() || stderr.contains("no sanitizer saw the fault");
    if has_passed && counterexample["note"].is_null() {
        return Err("it does not fail".into());
    }
    Ok(stderr.into())
}

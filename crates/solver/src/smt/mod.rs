//! Z3 and cvc5 as child processes.

use std::path::Path;
use std::process::Command;

use crate::Tool;

pub(crate) fn version(_: Tool, path: &Path) -> Result<String, String> {
    let output = Command::new(path).arg("--version").output().map_err(|error| error.to_string())?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().into())
}

//! The programs to time, and what their comments say.

use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    Open,
    /// The tool crashed or refused the program.
    Failed,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Open => "open",
            Self::Failed => "failed",
        }
    }
}

pub struct Task {
    pub name: String,
    pub path: PathBuf,
    pub expected: Verdict,
    /// The bound that CBMC is given. Quod gets none.
    pub unwind: u32,
}

/// The tasks with `filter` in their name, in order.
pub fn all(filter: &str) -> io::Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench"))? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let name = name.to_string_lossy();
        if let Some(name) = name.strip_suffix(".c").filter(|name| name.contains(filter)) {
            let lacks = || format!("{name}.c needs an `// expect:` and an `// unwind:` line");
            let task = parse(name, &fs::read_to_string(&path)?, path);
            tasks.push(task.ok_or_else(|| io::Error::other(lacks()))?);
        }
    }
    if tasks.is_empty() {
        return Err(io::Error::other(format!("no program has `{filter}` in its name")));
    }
    tasks.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(tasks)
}

fn parse(name: &str, text: &str, path: PathBuf) -> Option<Task> {
    let value = |key| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
    let is_expected = |verdict: &Verdict| Some(verdict.name()) == value("// expect:");
    let expected = [Verdict::Proved, Verdict::Refuted].into_iter().find(is_expected)?;
    Some(Task { name: name.into(), path, expected, unwind: value("// unwind:")?.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_is_labelled_and_both_verdicts_occur() {
        let tasks = all("").unwrap();
        for verdict in [Verdict::Proved, Verdict::Refuted] {
            assert!(tasks.iter().any(|task| task.expected == verdict));
        }
    }
}

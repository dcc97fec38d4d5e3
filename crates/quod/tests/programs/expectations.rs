//! What a test program's comments say.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use quod_ir::CheckKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Proved,
    Refuted,
    NeverProved,
    NeverRefuted,
    Conditional,
    Open,
}

impl Marker {
    fn named(name: &str) -> Option<Self> {
        Some(match name.trim() {
            "proved" => Self::Proved,
            "refuted" => Self::Refuted,
            "never-proved" => Self::NeverProved,
            "never-refuted" => Self::NeverRefuted,
            "conditional" => Self::Conditional,
            "open" => Self::Open,
            _ => return None,
        })
    }
}

pub struct Header {
    /// The options of each run.
    pub runs: Vec<Vec<String>>,
    pub property: Option<String>,
    pub answer: Option<String>,
    /// What unmarked checks are held to.
    pub default: Marker,
    pub reproduce: bool,
}

impl Header {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = read(path)?;
        let values = |key: &'static str| {
            let comments = text.lines().filter_map(|line| line.strip_prefix("//"));
            comments.filter_map(move |line| Some(line.trim().strip_prefix(key)?.trim()))
        };
        let runs = values("options:").map(|line| shlex::split(line).ok_or("bad quotes in options"));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        if runs.is_empty() {
            runs.push(Vec::new());
        }
        let default = values("default:").next().map_or(Some(Marker::Proved), Marker::named);
        Ok(Self {
            runs,
            property: values("property:").next().map(String::from),
            answer: values("answer:").next().map(String::from),
            default: default.ok_or("unknown marker after `default:`")?,
            reproduce: values("reproduce:").any(|value| value == "yes"),
        })
    }
}

/// The markers of a file, by line and kind.
pub fn markers(path: &Path) -> Result<BTreeMap<(u64, String), Marker>, String> {
    let mut markers = BTreeMap::new();
    for (number, line) in (1..).zip(read(path)?.lines()) {
        let Some((_, comment)) = line.rsplit_once("//") else { continue };
        for (name, kinds) in comment.split(';').filter_map(|clause| clause.split_once(':')) {
            let Some(marker) = Marker::named(name) else { continue };
            for kind in kinds.split(',').map(str::trim) {
                if !CheckKind::named().any(|known| known.name() == kind) {
                    return Err(format!("{}:{number}: `{kind}` is no kind", path.display()));
                }
                markers.insert((number, kind.into()), marker);
            }
        }
    }
    Ok(markers)
}

fn read(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

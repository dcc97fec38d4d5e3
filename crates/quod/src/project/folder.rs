//! A folder with no word on how it is built: its C files, and a guess at where their headers are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quod_c::PreprocessorFlag;
use walkdir::{DirEntry, WalkDir};

use super::unit::{Flag, Unit, shortened};
use crate::exit::Error;
use crate::{input, reproducers};

/// A directory that has one of these would hide the system's from every file.
const SYSTEM_HEADERS: [&str; 20] = [
    "assert", "ctype", "errno", "features", "float", "inttypes", "limits", "locale", "math",
    "setjmp", "signal", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string",
    "time", "unistd",
];

/// Hidden files, and what Quod has written into `out`, are left out.
pub fn read(root: &Path, out: Option<&Path>) -> Result<Vec<Unit>, Error> {
    let (mut sources, mut directories, mut hiding) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let out = out.and_then(|it| it.canonicalize().ok());
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.')
            || [reproducers::DEFAULT_DIRECTORY, "CMakeFiles"].contains(&&*name)
            || entry.file_type().is_dir() && entry.path().canonicalize().ok() == out
    };
    for entry in WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| it.depth() == 0 || !is_skipped(it))
    {
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads in a circle, or nowhere, hides no source.
            Err(cause)
                if cause.loop_ancestor().is_some()
                    || cause.path().is_some_and(|it| it.is_symlink() && !it.exists()) =>
            {
                continue;
            }
            Err(cause) => {
                let path = cause.path().unwrap_or(root).to_owned();
                return Err(input::unreadable(&path, cause.into()));
            }
        };
        let (path, is_file) = (entry.path(), entry.path().is_file());
        match path.extension().and_then(|it| it.to_str()) {
            Some("c") if is_file => sources.push(entry.into_path()),
            Some("h") if is_file => {
                // A header may be named with some of its directories, as in `lib/list.h`.
                directories
                    .extend(path.ancestors().skip(1).take(entry.depth()).map(Path::to_owned));
                hiding.extend(
                    path.parent()
                        .filter(|_| {
                            SYSTEM_HEADERS.iter().any(|it| path.file_stem() == Some(it.as_ref()))
                        })
                        .map(Path::to_owned),
                );
            }
            _ => {}
        }
    }
    let mut seen = BTreeSet::new();
    sources.retain(|it| seen.insert(it.canonicalize().ok()));
    let unit = |source: &PathBuf| {
        let mut nearest = Vec::from_iter(directories.difference(&hiding));
        nearest.sort_by_key(|it| {
            std::cmp::Reverse(it.iter().zip(source).take_while(|(a, b)| a == b).count())
        });
        let flags =
            nearest.iter().map(|it| Flag(PreprocessorFlag::IncludeDir(shortened(it)))).collect();
        Unit { path: shortened(source), flags, ..Unit::default() }
    };
    Ok(sources.iter().map(unit).collect())
}

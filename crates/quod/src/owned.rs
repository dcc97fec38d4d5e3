//! The files that Quod writes into `--out`. Each carries a hash of itself, so Quod can tell its own
//! from the user's, and from one of its own that the user has changed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::exit::Error;
use crate::files;

const PREFIX: &str = "quod_";
const BLANK: &str = "0000000000000000";
const WORDS: &str = "Quod replaces this file only while it is unchanged:";
const MAX_BYTES: u64 = 1 << 28;

fn hash(contents: &[u8]) -> String {
    quod_store::digest(contents)[..BLANK.len()].into()
}

/// A tracefile has no comments, but starts with the name of a test.
fn has_seal_first(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "info")
}

/// Where the hash would be.
fn place(path: &Path, contents: &[u8]) -> Option<usize> {
    let mut windows = contents.windows(PREFIX.len());
    let is_prefix = |window: &[u8]| window == PREFIX.as_bytes();
    let at = if has_seal_first(path) {
        windows.position(is_prefix)
    } else {
        windows.rposition(is_prefix)
    };
    at.map(|at| at + PREFIX.len()).filter(|at| at + BLANK.len() <= contents.len())
}

fn sealed(path: &Path, mut contents: &[u8]) -> Vec<u8> {
    let seal = match path.extension().and_then(|extension| extension.to_str()) {
        Some("info") => format!("TN:{PREFIX}{BLANK}\n"),
        // JSON has no comments either, so the seal is its object's last member.
        Some("json") => {
            contents = contents.strip_suffix(b"\n}\n").unwrap_or(contents);
            format!(",\n  \"seal\": \"{PREFIX}{BLANK}\"\n}}\n")
        }
        Some("ir" | "smt2") => format!("; {WORDS} {PREFIX}{BLANK}\n"),
        Some("sh") => format!("# {WORDS} {PREFIX}{BLANK}\n"),
        Some("xml") => format!("<!-- {WORDS} {PREFIX}{BLANK} -->\n"),
        _ => format!("\n/* {WORDS} {PREFIX}{BLANK} */\n"),
    };
    let mut parts = [contents, seal.as_bytes()];
    if has_seal_first(path) {
        parts.reverse();
    }
    let mut sealed = parts.concat();
    let (at, hash) = (place(path, &sealed).expect("it was just put in"), hash(&sealed));
    sealed[at..at + BLANK.len()].copy_from_slice(hash.as_bytes());
    sealed
}

fn contents(path: &Path) -> Option<Vec<u8>> {
    let mut contents = Vec::new();
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()?.take(MAX_BYTES).read_to_end(&mut contents).ok().map(|_| contents)
}

/// Whether nothing is there, or a file just as Quod wrote it.
pub fn is_free(path: &Path) -> bool {
    let is_own = |mut contents: Vec<u8>| {
        let at = place(path, &contents)?;
        let seal: Vec<_> = contents.splice(at..at + BLANK.len(), BLANK.bytes()).collect();
        Some(seal == hash(&contents).as_bytes())
    };
    fs::symlink_metadata(path).is_err() || contents(path).and_then(is_own) == Some(true)
}

/// For files that have no other name.
pub fn refuse_any_taken(paths: impl IntoIterator<Item = PathBuf>) -> Result<(), Error> {
    match paths.into_iter().find(|path| !is_free(path)) {
        None => Ok(()),
        Some(path) => Err(Error::input(
            format!("{} is not as Quod wrote it, and will not be overwritten", path.display()),
            "move it away, or name another directory with `--out`",
        )),
    }
}

/// Whether it is a reproducer of `check` from a release that sealed none.
pub fn is_unsealed_reproducer(path: &Path, check: &str) -> bool {
    let text = contents(path)
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .unwrap_or_default();
    let mut lines = text.lines();
    lines.next().is_some_and(|line| line.starts_with(&format!("/* {check}, at ")))
        && lines.next().is_some_and(|line| line.starts_with("/* Build: "))
        && !text.contains(WORDS)
}

/// The caller has made sure that it may.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    files::write(path, &sealed(path, contents))
}

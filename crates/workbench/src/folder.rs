//! The files that the page can open: the folder's, and the examples.

use std::fs;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::json;

use crate::{Fault, MAX_BODY, Reply, Workbench};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples");
const EXTENSIONS: [&str; 6] = ["key", "while", "cfa", "c", "h", "proof"];
const MAX_LISTED: usize = 1_000;

/// Its path is canonical.
pub struct Folder(pub PathBuf);

#[derive(Deserialize)]
pub struct Open {
    name: String,
    example: bool,
}

pub fn is_source(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|found| EXTENSIONS.iter().any(|it| found == *it))
}

/// Whether it only goes down from where it starts.
pub fn is_below(name: &str) -> bool {
    Path::new(name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
}

pub fn examples() -> Vec<&'static str> {
    EXAMPLES.files().filter_map(|it| it.path().to_str()).filter(|it| is_source(it)).collect()
}

pub fn open(bench: &Workbench, Open { name, example }: Open) -> Reply {
    let source = match example {
        true => EXAMPLES.get_file(&name).and_then(|it| it.contents_utf8()).map(str::to_owned),
        false => is_source(&name).then(|| bench.folder.read(&name)).flatten(),
    };
    let source = source.ok_or_else(|| {
        Fault::new(format!("there is no file {name} of at most 1 MiB in the folder"))
    })?;
    Ok(json!({ "source": source }))
}

impl Folder {
    pub fn names(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .filter_map(|it| it.ok()?.file_name().into_string().ok());
        let mut names: Vec<_> = names
            .filter(|name| is_source(name) && self.path_of(name).is_some())
            .take(MAX_LISTED)
            .collect();
        names.sort();
        names
    }

    pub fn read(&self, name: &str) -> Option<String> {
        let bytes = fs::read(self.path_of(name)?).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
    }

    /// A symbolic link may not lead out.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = is_below(name).then(|| self.0.join(name).canonicalize().ok())??;
        let is_small_file =
            fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= MAX_BODY as u64);
        (path.starts_with(&self.0) && is_small_file).then_some(path)
    }
}

//! One source file of a project, and how it is compiled.

use std::env;
use std::path::{Component, Path, PathBuf};

use quod_c::{PreprocessorFlag, SyntaxOptions};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub path: PathBuf,
    pub flags: Vec<Flag>,
    pub standard: Option<String>,
    pub is_32_bit: bool,
    /// A flag that gives types another layout than any target's.
    pub foreign_flag: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag(#[serde(with = "Stored")] pub PreprocessorFlag);

#[derive(Serialize, Deserialize)]
#[serde(remote = "PreprocessorFlag")]
enum Stored {
    IncludeDir(PathBuf),
    SystemDir(PathBuf),
    Include(PathBuf),
    Define(String),
    Undefine(String),
}

impl Unit {
    /// Its flags and standard, where those that were `given` prevail: the last definition does, and the first directory.
    pub fn reading(&self, given: &SyntaxOptions) -> (Vec<PreprocessorFlag>, Option<String>) {
        let is_directory = |it: &PreprocessorFlag| {
            matches!(it, PreprocessorFlag::IncludeDir(_) | PreprocessorFlag::SystemDir(_))
        };
        let (directories, others): (Vec<_>, Vec<_>) =
            self.flags.iter().map(|it| it.0.clone()).partition(is_directory);
        (
            [others, given.flags.clone(), directories].concat(),
            given.standard.clone().or(self.standard.clone()),
        )
    }
}

/// As the user would write it: from the current directory, if it is under that.
pub fn shortened(path: &Path) -> PathBuf {
    let has_detour = path
        .components()
        .skip_while(|it| *it == Component::ParentDir)
        .any(|it| it == Component::ParentDir);
    let real = has_detour.then(|| path.canonicalize().ok()).flatten();
    let (path, here) = (real.as_deref().unwrap_or(path), env::current_dir().unwrap_or_default());
    let parts =
        path.strip_prefix(here).unwrap_or(path).components().filter(|it| *it != Component::CurDir);
    Some(PathBuf::from_iter(parts)).filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".into())
}

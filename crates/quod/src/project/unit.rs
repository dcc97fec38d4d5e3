//! One source file of a project, and how it is compiled.

use std::env;
use std::path::{Component, Path, PathBuf};

use quod_c::{PreprocessorFlag, SyntaxOptions, Target};
use serde::{Deserialize, Serialize};

use crate::arguments::{self, ProgramArguments};
use crate::exit::Error;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub path: PathBuf,
    pub flags: Vec<Flag>,
    pub standard: Option<String>,
    /// `None` for the default.
    pub target: Option<String>,
    /// Those that choose the processor, or change the types.
    pub machine_flags: Vec<String>,
    /// A flag, or a compiler, that gives types another layout than any target's.
    pub foreign_flag: Option<String>,
    /// A file of further flags that cannot be read.
    pub lost_flags: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag(#[serde(with = "Stored")] pub PreprocessorFlag);

#[derive(Serialize, Deserialize)]
#[serde(remote = "PreprocessorFlag")]
enum Stored {
    IncludeDir(PathBuf),
    SystemDir(PathBuf),
    QuoteDir(PathBuf),
    LastDir(PathBuf),
    Include(PathBuf),
    Define(String),
    Undefine(String),
}

impl Unit {
    /// Refuses it if Quod would read another program than the compiler does, unless the user has chosen to.
    pub fn vet(&mut self, given: &ProgramArguments) -> Result<(), Error> {
        if let Some(target) = given.machine.target() {
            (self.target, self.foreign_flag) = (None, None);
            self.machine_flags.retain(|flag| target.clone().with_flag(flag).is_some());
        }
        let target = self.target.as_deref().and_then(Target::named).unwrap_or(Target::LP64);
        let unknown =
            self.machine_flags.iter().find(|flag| target.clone().with_flag(flag).is_none());
        self.foreign_flag = self.foreign_flag.take().or(unknown.cloned());
        let refuse = |what: String, help| {
            Err(Error::input(format!("{} is compiled with {what}", self.path.display()), help))
        };
        match (&self.lost_flags, &self.foreign_flag, &self.standard) {
            (Some(file), ..) => {
                refuse(format!("`{file}`, which cannot be read"), "build the project first")
            }
            (_, Some(flag), _) => refuse(
                format!("`{flag}`, which Quod does not model"),
                "name a `--target` to check it for that machine all the same",
            ),
            (.., Some(standard))
                if arguments::standard(standard).is_err() && !given.names_a_standard() =>
            {
                refuse(
                    format!("`-std={standard}`, which Quod does not know"),
                    "name another with `-std`",
                )
            }
            _ => Ok(()),
        }
    }

    /// The options that say which machine it is for.
    pub fn machine_options(&self) -> Vec<String> {
        self.target
            .iter()
            .map(|it| format!("--target={it}"))
            .chain(self.machine_flags.clone())
            .collect()
    }

    /// Its flags and standard, where those that were `given` prevail: the last definition does, and the first directory.
    pub fn reading(&self, given: &SyntaxOptions) -> (Vec<PreprocessorFlag>, Option<String>) {
        let is_directory = |it: &PreprocessorFlag| {
            !matches!(
                it,
                PreprocessorFlag::Include(_)
                    | PreprocessorFlag::Define(_)
                    | PreprocessorFlag::Undefine(_)
            )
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

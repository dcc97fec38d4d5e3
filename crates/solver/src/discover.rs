//! Finding the solvers that run as child processes.

use std::env;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Z3,
    Cvc5,
}

/// A solver that starts and answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub path: PathBuf,
    pub version: String,
}

impl Tool {
    pub const ALL: [Tool; 2] = [Tool::Z3, Tool::Cvc5];

    pub fn name(self) -> &'static str {
        match self {
            Self::Z3 => "Z3",
            Self::Cvc5 => "cvc5",
        }
    }

    /// The environment variable that names it.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Z3 => "QUOD_Z3",
            Self::Cvc5 => "QUOD_CVC5",
        }
    }

    /// The file that its variable names, else the one beside this executable, else the one on
    /// `PATH`. The error says how to get it.
    pub fn locate(self) -> Result<PathBuf, String> {
        let variable = self.variable();
        let (file, install) = match self {
            Self::Z3 => ("z3", "`pip install z3-solver`"),
            Self::Cvc5 => ("cvc5", "`apt install cvc5`"),
        };
        if let Some(named) = env::var_os(variable).filter(|named| !named.is_empty()) {
            return which::which(&named).map_err(|_| {
                let (name, named) = (self.name(), named.display());
                format!("{variable} names {named}, which is not an executable file: correct it, or install {name} with {install}")
            });
        }
        let beside = env::current_exe().ok().map(|quod| quod.with_file_name(file));
        beside.into_iter().chain([file.into()]).find_map(|path| which::which(path).ok()).ok_or_else(
            || {
                format!(
                    "{} was not found: install it with {install}, or set {variable}",
                    self.name()
                )
            },
        )
    }

    /// Locates it and asks for its version. The error says what is wrong and what to do.
    pub fn discover(self) -> Result<Installed, String> {
        let path = self.locate()?;
        Ok(Installed { version: crate::smt::version(self, &path)?, path })
    }
}

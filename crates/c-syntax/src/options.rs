//! How to read the input.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use crate::Target;
use crate::tree::ContractUse;

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// The compiler that preprocesses.
    pub cc: OsString,
    /// What it needs beside the target's `cc_flags`, such as `-mcpu=cortex-m4`.
    pub machine_flags: Vec<String>,
    /// In command-line order, which matters between `-D` and `-U`.
    pub flags: Vec<PreprocessorFlag>,
    /// The value of `-std=`, such as `c99`. The default is `gnu17`.
    pub standard: Option<String>,
    /// Prototypes for functions that are used undeclared, one a line. They are parsed on demand,
    /// and win over the built-in ones of the C library, gcc's builtins and `__VERIFIER_*`.
    pub prelude: String,
    /// Whether ACSL annotations are read. If not, they are comments.
    pub annotations: bool,
    /// For some files, the `flags` and `standard` that they have instead.
    pub by_file: BTreeMap<PathBuf, (Vec<PreprocessorFlag>, Option<String>)>,
    /// The functions whose CBMC contracts are used.
    pub contracts: Vec<(String, ContractUse)>,
    pub applies_loop_contracts: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PreprocessorFlag {
    /// `-I DIR`
    IncludeDir(PathBuf),
    /// `-isystem DIR`
    SystemDir(PathBuf),
    /// `-iquote DIR`
    QuoteDir(PathBuf),
    /// `-idirafter DIR`
    LastDir(PathBuf),
    /// `-include FILE`
    Include(PathBuf),
    /// `-D NAME` or `-D NAME=VALUE`
    Define(String),
    /// `-U NAME`
    Undefine(String),
}

impl Options {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            cc: "cc".into(),
            machine_flags: Vec::new(),
            flags: Vec::new(),
            standard: None,
            prelude: String::new(),
            annotations: true,
            by_file: BTreeMap::new(),
            contracts: Vec::new(),
            applies_loop_contracts: false,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Target::LP64)
    }
}

impl PreprocessorFlag {
    /// As a compiler takes it.
    pub fn words(&self) -> Vec<OsString> {
        let (option, path) = match self {
            Self::IncludeDir(path) => ("-I", path),
            Self::SystemDir(path) => ("-isystem", path),
            Self::QuoteDir(path) => ("-iquote", path),
            Self::LastDir(path) => ("-idirafter", path),
            Self::Include(path) => ("-include", path),
            Self::Define(definition) => return vec![format!("-D{definition}").into()],
            Self::Undefine(name) => return vec![format!("-U{name}").into()],
        };
        vec![option.into(), crate::preprocess::operand(path).into()]
    }
}

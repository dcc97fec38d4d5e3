//! The options that Quod shares with C compilers, in their spelling and their order.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches};
use quod_c::PreprocessorFlag;

/// Gives the long options that a compiler writes with one dash the two that the parser needs.
pub fn respell(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    arguments.scan(false, |only_files, argument| {
        *only_files |= argument == "--";
        let respelled =
            ["-include", "-isystem", "-iquote", "-idirafter", "-std"].iter().find_map(|option| {
                let value = argument.as_bytes().strip_prefix(option.as_bytes())?;
                let separator = if matches!(value, [] | [b'=', ..]) { "" } else { "=" };
                let mut respelled = OsString::from(format!("-{option}{separator}"));
                respelled.push(OsStr::from_bytes(value));
                Some(respelled)
            });
        Some(respelled.filter(|_| !*only_files).unwrap_or(argument))
    })
}

#[derive(Args)]
struct Unordered {
    /// Look for headers in this directory
    #[arg(short = 'I', value_name = "DIR")]
    directory: Vec<PathBuf>,
    /// Define a macro, or set a constant of a model
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// Read this file first; also spelled `-include`
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Look for system headers in this directory; also spelled `-isystem`
    #[arg(long, value_name = "DIR")]
    isystem: Vec<PathBuf>,
    /// Look here first for headers in quotes; also spelled `-iquote`
    #[arg(long, value_name = "DIR")]
    iquote: Vec<PathBuf>,
    /// Look here after the system's directories; also spelled `-idirafter`
    #[arg(long, value_name = "DIR")]
    idirafter: Vec<PathBuf>,
}

/// In command-line order, which decides between a `-D` and a `-U` of one name.
pub struct PreprocessorFlags(pub Vec<PreprocessorFlag>);

impl FromArgMatches for PreprocessorFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = Unordered::from_arg_matches(matches)?;
        let at = |id| matches.indices_of(id).into_iter().flatten();
        let mut flags = Vec::new();
        flags.extend(
            at("directory").zip(given.directory.into_iter().map(PreprocessorFlag::IncludeDir)),
        );
        flags.extend(at("define").zip(given.define.into_iter().map(PreprocessorFlag::Define)));
        flags
            .extend(at("undefine").zip(given.undefine.into_iter().map(PreprocessorFlag::Undefine)));
        flags.extend(at("include").zip(given.include.into_iter().map(PreprocessorFlag::Include)));
        flags.extend(at("isystem").zip(given.isystem.into_iter().map(PreprocessorFlag::SystemDir)));
        flags.extend(at("iquote").zip(given.iquote.into_iter().map(PreprocessorFlag::QuoteDir)));
        flags.extend(
            at("idirafter").zip(given.idirafter.into_iter().map(PreprocessorFlag::LastDir)),
        );
        flags.sort_by_key(|&(index, _)| index);
        Ok(Self(flags.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for PreprocessorFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Unordered::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Unordered::augment_args_for_update(command)
    }
}

//! The options that say what the program is, which the commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use quod_c::{Options, SyntaxOptions};
use quod_ir::CheckKind;

use super::compiler::PreprocessorFlags;
use super::machine::MachineArguments;
use crate::exit::Error;
use crate::project::Unit;

#[derive(Args)]
pub struct ProgramArguments {
    /// C files (.c, .i or .h), which are linked together; or one .while, .key or .cfa file
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Only these kinds, or +KIND and -KIND to adjust the default: assert, overflow, division, shift, pointer, free, leak, uninit, requires, ensures, assigns, exits, behaviors, invariant, variant, lemma, termination; and for a model range, deadlock, ltl. Only when named: pointer-arithmetic, alignment, unsigned-wrap, conversion, nan, float-overflow. Naming termination checks every loop and recursion
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', allow_hyphen_values = true,
          value_parser = kind_choice)]
    checks: Vec<KindChoice>,
    /// Wall time for the whole run; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true,
          value_parser = seconds)]
    pub timeout: Duration,
    #[command(flatten, next_help_heading = "Reading C")]
    pub machine: MachineArguments,

    /// The language standard, from c89 to c17 or gnu17; also spelled `-std=` [default: gnu17]
    #[arg(long, value_name = "STANDARD", value_parser = standard, help_heading = "Reading C")]
    std: Option<String>,
    #[command(flatten, next_help_heading = "Reading C")]
    flags: PreprocessorFlags,
    /// In a project: how each of the files is compiled. The entries are those of the first.
    #[arg(skip)]
    pub units: Vec<Unit>,
}

#[derive(Clone, Copy)]
enum KindChoice {
    Only(&'static str),
    Add(&'static str),
    Remove(&'static str),
}

impl ProgramArguments {
    pub fn options(&self) -> Result<Options, Error> {
        let mut syntax = self.syntax(self.units.first())?;
        if let Some((first, others)) = self.units.split_first() {
            let own = first.reading(&syntax);
            let others = others.iter().map(|it| (it.path.clone(), it.reading(&syntax)));
            syntax.by_file = others.filter(|it| it.1 != own).collect();
            (syntax.flags, syntax.standard) = own;
        }
        let is_named = |wanted: CheckKind| {
            self.checks.iter().any(|choice| {
            matches!(choice, KindChoice::Only(kind) | KindChoice::Add(kind) if *kind == wanted.name())
        })
        };
        let checks = CheckKind::named().filter(|kind| self.is_on(kind.name())).collect();
        Ok(Options {
            devices: self.machine.devices(&syntax.target)?,
            syntax,
            checks,
            asks_termination: is_named(CheckKind::Termination),
            asks_leaks: is_named(CheckKind::Leak),
            has_one_subject: !self.units.is_empty(),
            ..Options::default()
        })
    }

    pub fn names_a_standard(&self) -> bool {
        self.std.is_some()
    }

    /// With the flags that the user gave, and the machine of `unit` unless they name another.
    pub fn syntax(&self, unit: Option<&Unit>) -> Result<SyntaxOptions, Error> {
        let (flags, standard) = (self.flags.0.clone(), self.std.clone());
        Ok(SyntaxOptions { flags, standard, ..self.machine.syntax(unit)? })
    }

    /// The words of a `--checks` option that means the same, if one was given.
    pub fn checks_option(&self) -> Vec<String> {
        let words = self.checks.iter().map(|choice| match choice {
            KindChoice::Only(kind) => kind.to_string(),
            KindChoice::Add(kind) => format!("+{kind}"),
            KindChoice::Remove(kind) => format!("-{kind}"),
        });
        match words.collect::<Vec<_>>().join(",") {
            list if list.is_empty() => Vec::new(),
            list => vec!["--checks".into(), list],
        }
    }

    pub fn is_on(&self, kind: &str) -> bool {
        let is_listed = self.checks.iter().any(|choice| matches!(choice, KindChoice::Only(_)));
        let is_optional = CheckKind::OPTIONAL.iter().any(|it| it.name() == kind);
        self.checks.iter().fold(!is_listed && !is_optional, |is_on, choice| match *choice {
            KindChoice::Only(it) | KindChoice::Add(it) => is_on || it == kind,
            KindChoice::Remove(it) => is_on && it != kind,
        })
    }
}

fn kind_choice(text: &str) -> Result<KindChoice, String> {
    let mut names: Vec<_> = CheckKind::named().map(CheckKind::name).collect();
    for name in quod_model::Kind::ALL.map(quod_model::Kind::name) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let kind = |name: &str| {
        let found = names.iter().copied().find(|&kind| kind == name);
        found.ok_or_else(|| format!("the kinds are {}", names.join(", ")))
    };
    match text.trim().split_at_checked(1) {
        Some(("+", name)) => kind(name).map(KindChoice::Add),
        Some(("-", name)) => kind(name).map(KindChoice::Remove),
        _ => kind(text.trim()).map(KindChoice::Only),
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.ok_or("give a number of seconds, such as 10 or 0.5, or 0 for no limit")
}

pub fn standard(text: &str) -> Result<String, &'static str> {
    let year = text.strip_prefix("gnu").or_else(|| text.strip_prefix('c'));
    let iso = text.strip_prefix("iso9899:");
    let is_known = matches!(year, Some("89" | "90" | "99" | "9x" | "11" | "1x" | "17" | "18"))
        || matches!(iso, Some("1990" | "199409" | "1999" | "2011" | "2017" | "2018"));
    is_known
        .then(|| text.into())
        .ok_or("the standards are c89, c99, c11 and c17, or gnu89 to gnu17")
}

//! The command line.

mod compiler;
mod domains;
mod harness;
mod machine;
mod model;
mod program;
mod project;
mod teaching;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use quod_report::printable;

use crate::exit::{self, Code};
use crate::{output, reproducers};
pub use program::{ProgramArguments, standard};
pub use project::Shard;
pub use teaching::{ExplainArguments, MarkArguments, ServeArguments};

/// Proves or refutes every check in a C or While program, its contracts included.
#[derive(Parser)]
#[command(name = "quod", version, args_override_self = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Decide every check of a program, or of a project: a folder, a quod.toml or a compile_commands.json
    #[command(after_help = "Exit status: 0 all proved, 1 some refuted, 2 bad usage or input, \
                            3 some conditional or open, 4 internal error")]
    Check(Box<CheckArguments>),
    /// Print the source with the invariants, frames and variants that prove its checks
    #[command(after_help = "Exit status: that of `quod check --as-written` on the result")]
    Infer(InferArguments),
    /// Check, then generate and run tests for what is not proved
    #[command(after_help = "Exit status: as for `quod check`; a failing test refutes its check")]
    Test(Box<TestArguments>),
    /// Print the program with its assumptions and results, for another tool to go on with
    #[command(after_help = "Exit status: 0 if it is printed, whatever the results")]
    Residual(Box<VerifyArguments>),
    /// Check a certificate, without the engines
    #[command(
        after_help = "Exit status: 0 accepted, 1 rejected, 2 bad usage or input, 3 undecided"
    )]
    Recheck(RecheckArguments),
    /// Execute `main` in the interpreter, with every check on
    #[command(after_help = "Exit status: the program's, or 134 at a failed check, \
                            or 3 if the run cannot go on")]
    Run(RunArguments),
    /// Show how a method works on this program
    #[command(
        after_help = "Exit status: 0 if it is shown, or 3 if it is a tableau or a proof with a gap"
    )]
    Explain(Box<ExplainArguments>),
    /// Mark a folder of solutions to an exercise, as CSV
    #[command(
        override_usage = "quod mark [OPTIONS] <TEMPLATE> <DIR>",
        after_help = "The timeout is for each solution. Exit status: 0 if all pass, or else 1"
    )]
    Mark(MarkArguments),
    /// Start the workbench, for proofs and views in the browser
    Serve(ServeArguments),
    /// Start the language server, for editors
    Lsp(LspArguments),
    /// For the language server: say what is known before a line
    #[command(hide = true)]
    Values(ValuesArguments),
    /// Print a script that completes Quod's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a directory
    Man {
        #[arg(value_name = "DIR")]
        directory: PathBuf,
    },
    /// Say which compiler, headers and solvers were found, and how to get the missing ones
    Doctor(DoctorArguments),
}

#[derive(Args)]
pub struct TestArguments {
    /// Try this many executions in all [default: until nothing new is found]
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    /// What the tests of a model cover [default: transitions]
    #[arg(long, value_name = "WHAT", help_heading = "Models of processes")]
    pub cover: Option<model::Cover>,
    #[command(flatten)]
    pub check: CheckArguments,
}

#[derive(Args)]
pub struct CheckArguments {
    /// The format of the report
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Where reproducers, tests and certificates go [default: quod-out]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// List proved checks too, and cut no list short
    #[arg(long, short)]
    pub verbose: bool,
    /// Write a certificate of the proofs, for `quod recheck`
    #[arg(long, conflicts_with_all = ["compromise", "ledger", "dump"])]
    pub certify: bool,
    /// In place of a timeout, a budget of work, with which results are repeatable. A unit is roughly a millisecond
    #[arg(long, value_name = "UNITS", value_parser = clap::value_parser!(u32).range(1..), conflicts_with_all = ["timeout", "certify"])]
    pub work: Option<u32>,
    /// The most memory for Quod and its solvers [default: no limit]. For a model, for the states of one search [default: 2048]
    #[arg(long, value_name = "MiB", value_parser = clap::value_parser!(u32).range(1..))]
    pub memory: Option<u32>,
    /// Print the program as the engines get it, and check nothing
    #[arg(long, value_name = "STAGE", conflicts_with = "format")]
    pub dump: Option<Stage>,
    #[command(flatten)]
    pub verify: VerifyArguments,
    #[command(flatten, next_help_heading = "Models of processes")]
    pub model: model::ModelArguments,
    #[command(flatten, next_help_heading = "Projects and CI")]
    pub project: project::ProjectArguments,
}

impl CheckArguments {
    /// That of `--out`, or the default.
    pub fn directory(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(reproducers::DEFAULT_DIRECTORY))
    }
}

#[derive(Args)]
pub struct VerifyArguments {
    /// Start at this function, with any arguments and globals
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub function: Vec<String>,
    /// Start at this function as CBMC does: globals have their initial values, and unwritten memory is input
    #[arg(long, value_name = "NAME", conflicts_with = "function")]
    pub harness: Option<String>,
    /// Check an SV-COMP property, and end with TRUE, FALSE(...) or UNKNOWN; `test` takes Test-Comp's too
    #[arg(long, value_name = "FILE.prp", conflicts_with_all = ["function", "harness", "checks"])]
    pub property: Option<PathBuf>,
    /// Write a witness for the property's answer, in SV-COMP's format 2.0
    #[arg(long, value_name = "FILE.yml", requires = "property", conflicts_with_all = ["compromise", "ledger"])]
    pub witness: Option<PathBuf>,
    /// Use only these engines
    #[arg(long, value_name = "NAME,...", value_delimiter = ',',
          value_parser = PossibleValuesParser::new(quod_driver::engine_names().chain([quod_concolic::ENGINE, quod_driver::EXPLICIT_ENGINE])))]
    pub engine: Vec<String>,
    /// Prove from the annotations alone, with nothing inferred or unrolled
    #[arg(long, conflicts_with = "property")]
    pub as_written: bool,
    /// Search only N rounds of each loop and recursion [default: deepen without limit]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u32>,
    /// The order of the bounded search: `global` finds a shortest counterexample, `dfs` goes path by path
    #[arg(long, value_name = "ORDER")]
    pub search: Option<Search>,
    /// `auto` is the embedded solver, with Z3 or cvc5 for floating point and unbounded integers
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub solver: Solver,
    /// Prove under explicit assumptions: unbounded-ints, no-aliasing, frames, unroll=N
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub compromise: Vec<quod_ir::Compromise>,
    /// Resume the results in this file, and save the new ones to it. Further ones are merged into the first
    #[arg(long, value_name = "FILE")]
    pub ledger: Vec<PathBuf>,
    #[command(flatten)]
    pub program: ProgramArguments,
    #[command(flatten, next_help_heading = "Harnesses")]
    pub linking: harness::HarnessArguments,
    #[command(flatten, next_help_heading = "Abstract interpretation")]
    pub domains: domains::DomainArguments,
}

#[derive(Args)]
pub struct InferArguments {
    /// Change the file itself, and print nothing
    #[arg(long)]
    pub write: bool,
    /// Start at this function, with any arguments and globals
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub function: Vec<String>,
    #[command(flatten)]
    pub program: ProgramArguments,
}

#[derive(Args)]
pub struct RunArguments {
    /// The values of the program's inputs, in order or as NAME=V; the others are zero. For a model, the moves of a schedule
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub input: Vec<String>,
    /// In a While program, start at this procedure; its parameters are inputs
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub function: String,
    /// For a model, `json` also gives the moves that can follow
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub program: ProgramArguments,
}

#[derive(Args)]
pub struct RecheckArguments {
    /// The folder that `--certify` wrote
    #[arg(value_name = "DIR", default_value = "quod-out/certificate")]
    pub directory: PathBuf,
    /// Use only this solver [default: both, cvc5 first]
    #[arg(long, value_name = "NAME", value_parser = ["cvc5", "z3"])]
    pub solver: Option<String>,
    /// Wall time for the whole run; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "60", allow_negative_numbers = true,
          value_parser = program::seconds)]
    pub timeout: std::time::Duration,
}

#[derive(Args)]
pub struct LspArguments {
    /// Talk over standard input and output, as it always does
    #[arg(long, hide = true)]
    stdio: bool,
    /// Options for each check, such as `-I DIR`, `--checks` and `--timeout`
    #[arg(last = true, value_name = "OPTION")]
    pub options: Vec<OsString>,
}

#[derive(Args)]
pub struct ValuesArguments {
    #[arg(long)]
    pub line: u32,
    #[command(flatten)]
    pub program: ProgramArguments,
}

#[derive(Args)]
pub struct DoctorArguments {
    /// The compiler to try
    #[arg(long, value_name = "COMPILER", default_value = "cc")]
    pub cc: OsString,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    Ir,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
    Junit,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Search {
    Global,
    Dfs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Solver {
    Auto,
    Embedded,
    Z3,
    Cvc5,
}

impl From<Search> for quod_driver::Search {
    fn from(search: Search) -> Self {
        match search {
            Search::Global => Self::Global,
            Search::Dfs => Self::DepthFirst,
        }
    }
}

impl From<Solver> for quod_solver::Backend {
    fn from(solver: Solver) -> Self {
        match solver {
            Solver::Auto => Self::Automatic,
            Solver::Embedded => Self::Embedded,
            Solver::Z3 => Self::Z3,
            Solver::Cvc5 => Self::Cvc5,
        }
    }
}

/// Exits if the command line is wrong, or asks only for help.
pub fn parse() -> Command {
    match CommandLine::try_parse_from(compiler::respell(std::env::args_os())) {
        Ok(line) => line.command,
        Err(error) if error.use_stderr() => {
            for line in error.to_string().lines() {
                output::print_aside(&format!("{}\n", printable(line)));
            }
            exit::with(Code::BAD_INPUT)
        }
        Err(help) => help.exit(),
    }
}

pub fn definition() -> clap::Command {
    CommandLine::command()
}

/// `words` follow the command's name. The error is its cause, on one line.
pub fn parse_as<T: FromArgMatches>(
    command: &str,
    words: &[OsString],
) -> Result<(T, ArgMatches), String> {
    let line = ["quod", command].map(OsString::from).into_iter().chain(words.iter().cloned());
    let parsed = definition().try_get_matches_from(compiler::respell(line)).and_then(|mut all| {
        let (_, own) = all.remove_subcommand().unwrap_or_default();
        Ok((T::from_arg_matches(&own)?, own))
    });
    parsed.map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().take_while(|it| !it.is_empty()).map(str::trim);
        Vec::from_iter(cause).join(" ").trim_start_matches("error: ").into()
    })
}

//! The `quod` command.
//!
//! Invariants:
//! - Every way out goes through [`exit::with`], which ends the solvers and frees nothing.
//! - The main thread only waits and prints, so it can keep the deadline whatever else is slow.
//! - Nothing is looked for or started until it is needed.

mod arguments;
mod baseline;
mod certificate;
mod check;
mod child;
mod clock;
mod cross;
mod doctor;
mod exit;
mod explain;
mod files;
mod infer;
mod input;
mod ledger;
mod lsp;
mod manual;
mod mark;
mod memory;
mod model;
mod output;
mod owned;
mod progress;
mod project;
mod property;
mod publish;
mod replay;
mod reproducers;
mod residual;
mod run;
mod serve;
mod session;
mod suite;
mod test_comp;
mod verify;
mod witness;

use std::time::Instant;

use arguments::Command;

fn main() {
    let start = Instant::now();
    exit::catch_crashes();
    let outcome = match arguments::parse() {
        Command::Check(arguments) => check::check(*arguments, start),
        Command::Test(arguments) => check::test(*arguments, start),
        Command::Residual(arguments) => residual::residual(*arguments, start),
        Command::Recheck(arguments) => certificate::recheck(arguments, start),
        Command::Infer(arguments) => infer::infer(arguments, start),
        Command::Run(arguments) => run::run(arguments, start),
        Command::Explain(arguments) => explain::explain(*arguments, start),
        Command::Mark(arguments) => mark::mark(arguments, start),
        Command::Serve(arguments) => serve::serve(arguments),
        Command::Lsp(arguments) => lsp::serve(arguments),
        Command::Values(arguments) => lsp::values(arguments, start),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { directory } => manual::pages(&directory),
        Command::Doctor(arguments) => doctor::doctor(arguments),
    };
    exit::with(outcome.unwrap_or_else(exit::Error::report))
}

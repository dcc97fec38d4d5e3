//! Times Quod on the programs under `bench/`, beside CBMC where that is installed.
//!
//! Invariants:
//! - Both tools are whole processes, run one at a time, on the same kinds of check.
//! - A time counts in the ratio only if both tools gave the expected verdict.

mod collaboration;
mod measure;
mod scaling;
mod task;
mod tool;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, io};

use clap::Parser;

use task::{Task, Verdict};
use tool::{Outcome, Tool};

/// Times Quod on the programs under bench/, beside CBMC where that is installed.
#[derive(Parser)]
struct Arguments {
    /// Only the programs with this in their name
    #[arg(default_value = "")]
    filter: String,
    /// The Quod to time [default: the one beside this executable]
    #[arg(long, value_name = "FILE")]
    quod: Option<PathBuf>,
    /// The CBMC to time
    #[arg(long, value_name = "FILE", default_value = "cbmc")]
    cbmc: PathBuf,
    /// Runs of each program; the one with the median time is shown
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Wall time for each run
    #[arg(long, value_name = "SECONDS", default_value_t = 20,
          value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// In place of the times, compare test suites made with and without proofs, at this many executions a module
    #[arg(long, value_name = "EXECUTIONS", num_args = 0..=1, default_missing_value = "200")]
    collaboration: Option<u64>,
    /// In place of those programs, time generated ones of two sizes
    #[arg(long, conflicts_with = "collaboration")]
    scaling: bool,
}

fn main() -> ExitCode {
    match compare(Arguments::parse()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Prints a Markdown table. Gives the number of Quod's wrong answers and crashes.
fn compare(arguments: Arguments) -> io::Result<usize> {
    let tasks = task::all(&arguments.filter)?;
    let quod = arguments.quod.unwrap_or(env::current_exe()?.with_file_name("quod"));
    if !is_installed(&quod) {
        let cause = format!("cannot run {}; `cargo build --release` makes it", quod.display());
        return Err(io::Error::other(cause));
    }
    if let Some(budget) = arguments.collaboration {
        return collaboration::compare(&quod, budget, arguments.timeout).map(|()| 0);
    } else if arguments.scaling {
        return scaling::compare(&quod, arguments.runs, arguments.timeout);
    }
    let mut tools = vec![Tool::Quod(quod)];
    if is_installed(&arguments.cbmc) {
        tools.push(Tool::Cbmc(arguments.cbmc));
    }
    let columns =
        tools.iter().map(|tool| format!(" {:8} | {:>9} | {:>6} |", tool.name(), "ms", "MB"));
    println!("| {:24} | Expected |{}", "Program", columns.collect::<String>());
    println!("|{:-<26}|----------|{}", "", "----------|----------:|-------:|".repeat(tools.len()));

    let timeout = Duration::from_secs(arguments.timeout.into());
    let mut rows = Vec::new();
    for task in &tasks {
        let outcomes = tools.iter().map(|tool| tool.median(task, arguments.runs, timeout));
        let outcomes = outcomes.collect::<io::Result<Vec<_>>>()?;
        let cells: String = outcomes.iter().map(cells).collect();
        println!("| {:24} | {:8} |{cells}", task.name, task.expected.name());
        rows.push((task, outcomes));
    }
    summarise(&tools, &rows);
    Ok(rows.iter().filter(|(task, outcomes)| is_wrong(task, &outcomes[0])).count())
}

fn is_installed(program: &Path) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

fn cells(outcome: &Outcome) -> String {
    let (milliseconds, megabytes) = (outcome.time.as_secs_f64() * 1e3, outcome.bytes as f64 / 1e6);
    format!(" {:8} | {milliseconds:9.1} | {megabytes:6.1} |", outcome.verdict.name())
}

fn is_wrong(task: &Task, outcome: &Outcome) -> bool {
    outcome.verdict != task.expected && outcome.verdict != Verdict::Open
}

fn summarise(tools: &[Tool], rows: &[(&Task, Vec<Outcome>)]) {
    println!();
    for (index, tool) in tools.iter().enumerate() {
        let right = rows.iter().filter(|(task, all)| all[index].verdict == task.expected).count();
        let wrong = rows.iter().filter(|(task, all)| is_wrong(task, &all[index])).count();
        println!("{}: {right} of {} right, {wrong} wrong or failed.", tool.name(), rows.len());
    }
    let ratios: Vec<_> = (rows.iter())
        .filter(|(task, all)| all.iter().all(|outcome| outcome.verdict == task.expected))
        .filter_map(|(_, all)| Some(all.get(1)?.time.div_duration_f64(all[0].time)))
        .collect();
    if tools.len() == 1 {
        println!("CBMC was not found, so there is nothing to compare with.");
    } else if !ratios.is_empty() {
        let (count, mean) = (ratios.len(), geometric_mean(&ratios));
        println!(
            "CBMC's time over Quod's, on the {count} that both decide: {mean:.2} (geometric mean)."
        );
    }
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_gain_and_an_equal_loss_cancel() {
        assert!((super::geometric_mean(&[8.0, 0.125, 27.0]) - 3.0).abs() < 1e-9);
    }
}

//! `--certify` and `quod recheck`: a certificate as a folder, and the solvers that decide it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use quod_certify::{Made, Request};
use quod_driver::{Results, Settings};
use quod_ir::Program;
use quod_recheck::{Certificate, Judge, Solver, Verdict};
use quod_report::printable;
use quod_solver::Tool;

use crate::arguments::RecheckArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::{input, output, owned, reproducers};

const FOLDER: &str = "certificate";
const PROGRAM: &str = "program.ir";
const PLANS: &str = "certificate.json";
/// On programs that mostly branch, this is many times as quick as Z3's default, which suits arithmetic on bits.
const Z3_CORE: &str = "tactic.default_tactic=(then simplify propagate-values solve-eqs smt)";
const GRACE: Duration = Duration::from_millis(500);
const MAX_BYTES: u64 = 256 << 20;

/// Those that are installed, in this order.
fn solvers(tools: &[Tool]) -> Result<Vec<Solver>, Error> {
    let (mut found, mut lack) = (Vec::new(), String::new());
    for &tool in tools {
        match tool.locate() {
            Ok(path) if tool == Tool::Z3 => found.extend([
                solver(tool, path.clone(), &["-in", Z3_CORE], false),
                solver(tool, path, &["-in"], true),
            ]),
            Ok(path) => found.push(solver(tool, path, &["--lang=smt2"], false)),
            Err(why) => lack = why,
        }
    }
    if found.is_empty() {
        Err(Error::input("certificates need cvc5 or Z3", lack))
    } else {
        Ok(found)
    }
}

fn solver(tool: Tool, path: PathBuf, arguments: &'static [&str], is_for_bits: bool) -> Solver {
    let command = move || {
        let mut command = quod_solver::tethered(&path);
        command.args(arguments);
        command
    };
    Solver { name: tool.name(), is_for_bits, command: Box::new(command) }
}

fn script_path(folder: &Path, proof: usize, obligation: &str) -> PathBuf {
    let name = obligation.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
    folder.join(format!("{}-{name}.smt2", proof + 1))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect()
}

pub fn prepare(directory: &Path) -> Result<(), Error> {
    solvers(&Tool::ALL)?;
    reproducers::prepare(&directory.join(FOLDER))?;
    owned::refuse_any_taken(files_in(&directory.join(FOLDER)))
}

/// Gives its folder, and the checks that it shows.
pub fn write(
    program: &'static Program,
    results: &Results,
    directory: &Path,
    (clock, settings): (&Clock, Settings),
) -> Result<(PathBuf, Vec<String>), Error> {
    let (folder, results, keep_going) =
        (directory.join(FOLDER), results.clone(), clock.keep_going());
    // The search asks many questions, and one solver answers them sooner than two.
    let solvers = solvers(&[Tool::Z3]).or_else(|_| solvers(&[Tool::Cvc5]))?;
    let work = move || {
        let Results { statuses, facts, findings, .. } = &results;
        let infer = &|checks: &_| quod_driver::infer_again(program, &settings, checks);
        let judge = &Judge::new(&solvers, &keep_going);
        quod_certify::certify(&Request {
            program,
            statuses,
            facts,
            findings,
            infer,
            judge,
            keep_going: &keep_going,
        })
    };
    let made = clock.race("certificate", GRACE, work)?.ok().transpose().map_err(Error::Internal)?;
    let save = || {
        files_in(&folder)
            .into_iter()
            .filter(|it| owned::is_free(it))
            .try_for_each(fs::remove_file)?;
        let Some(Made { program, certificate, scripts }) = made else { return Ok(Vec::new()) };
        for (index, (proof, scripts)) in certificate.proofs.iter().zip(scripts).enumerate() {
            for (name, script) in proof.obligations.iter().zip(scripts) {
                owned::write(&script_path(&folder, index, name), script.as_bytes())?;
            }
        }
        owned::write(&folder.join(PROGRAM), program.as_bytes())?;
        owned::write(&folder.join(PLANS), certificate.to_json().as_bytes())?;
        Ok(certificate.checks)
    };
    let checks = save().map_err(|cause| reproducers::unwritable(&folder, cause))?;
    Ok((folder, checks))
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Error> {
    let metadata = fs::metadata(path).map_err(|cause| input::unreadable(path, cause))?;
    let parsed = match metadata.is_file() && metadata.len() <= MAX_BYTES {
        true => {
            parse(&input::to_text(&fs::read(path).map_err(|cause| input::unreadable(path, cause))?))
        }
        false => Err(format!("it is not a file of at most {} MiB", MAX_BYTES >> 20)),
    };
    let help = "make the certificate again, with `quod check --certify`";
    parsed.map_err(|cause| Error::input(format!("cannot use {}: {cause}", path.display()), help))
}

pub fn recheck(arguments: RecheckArguments, start: Instant) -> Result<Code, Error> {
    let (clock, folder) = (Clock::new(start, arguments.timeout), arguments.directory);
    let mut tools = vec![Tool::Cvc5, Tool::Z3];
    tools.retain(|it| {
        arguments.solver.as_ref().is_none_or(|only| it.name().eq_ignore_ascii_case(only))
    });
    let (solvers, keep_going) = (solvers(&tools)?, clock.keep_going());
    let work = move || {
        let mut certificate = read(&folder.join(PLANS), |text| {
            Certificate::parse(text).map_err(|it| it.to_string())
        })?;
        let program = read(&folder.join(PROGRAM), |text| {
            let program = quod_ir::parse(text).map_err(|it| it.to_string())?;
            quod_ir::validate(&program).map_err(|it| it.to_string()).map(|()| program)
        })?;
        for (index, proof) in certificate.proofs.iter_mut().enumerate() {
            proof.obligations.retain(|name| script_path(&folder, index, name).is_file());
        }
        let judge = Judge::new(&solvers, &keep_going);
        let verdict = quod_recheck::recheck(&program, &certificate, &judge, &keep_going);
        Ok(describe(&verdict, certificate.checks.len(), &judge.used()))
    };
    let late = Ok(("undecided: time ran out\n".into(), Code::OPEN));
    let (text, code) = clock.race("recheck", GRACE, work)?.unwrap_or(late)?;
    output::print(text).map(|()| code)
}

fn describe(
    Verdict { accepted, rejections }: &Verdict,
    claimed: usize,
    methods: &[&str],
) -> (String, Code) {
    let line = |(proof, why): &(Option<usize>, _)| {
        printable(&format!(
            "{}{why}",
            proof.map(|it| format!("proof {}: ", it + 1)).unwrap_or_default()
        ))
        .into_owned()
            + "\n"
    };
    let (word, code) = match rejections.iter().map(|it| it.1.is_certain()).max() {
        None => ("accepted", Code::SUCCESS),
        Some(true) => ("rejected", Code::REFUTED),
        Some(false) => ("undecided", Code::OPEN),
    };
    let by =
        if methods.is_empty() { String::new() } else { format!(" (by {})", methods.join(", ")) };
    let lines = String::from_iter(rejections.iter().map(line));
    (format!("{lines}{word}: {} of {claimed} checks shown{by}\n", accepted.len()), code)
}

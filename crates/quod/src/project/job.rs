//! One proof, in a process of its own: `quod check --job` reads a [`Job`], and prints a digest.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;

use quod_driver::Ending;
use quod_report::digest::Digest;
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Unit;
use super::plan::Work;
use crate::arguments::CheckArguments;
use crate::exit::{Code, Error};
use crate::{child, output};

/// What takes the place of the project's own arguments.
#[derive(Serialize, Deserialize)]
struct Job {
    files: Vec<PathBuf>,
    units: Vec<Unit>,
    functions: Vec<String>,
    timeout: Duration,
    out: PathBuf,
    ledger: Option<PathBuf>,
}

pub fn run(
    work: &Work,
    (timeout, out, ledger): (Duration, PathBuf, Option<PathBuf>),
    wanted: &mut dyn FnMut() -> bool,
) -> Digest {
    let job = Job {
        files: work.files.clone(),
        units: work.units.clone(),
        functions: work.functions.clone(),
        timeout,
        out,
        ledger,
    };
    let Ok(input) = serde_json::to_vec(&job) else {
        return Error::input(
            "a path of the project is not in UTF-8",
            "rename it, or name its file alone",
        )
        .into_digest();
    };
    let words = [&["check", "--job"].map(OsString::from)[..], &work.words].concat();
    match child::run(&words, &input, wanted) {
        Ok(ended) => {
            serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| match ended.status.signal() {
                Some(SIGINT | SIGTERM) => Digest::unread(Ending::Interrupted),
                _ => Error::Internal(format!(
                    "a proof ended with {}\n{}",
                    ended.status,
                    String::from_utf8_lossy(&ended.stderr)
                ))
                .into_digest(),
            })
        }
        Err(cause) => Error::Internal(format!("cannot start a proof: {cause}")).into_digest(),
    }
}

pub fn do_job(
    mut arguments: CheckArguments,
    check: impl FnOnce(&CheckArguments) -> Result<Code, Error>,
) -> Result<Code, Error> {
    let job: Job = serde_json::from_reader(io::stdin().lock()).map_err(|cause| {
        Error::input(format!("`--job` is for Quod's own use: {cause}"), "leave it out")
    })?;
    let verify = &mut arguments.verify;
    if !job.units.is_empty() {
        verify.function = job.functions;
    }
    (verify.program.files, verify.program.units, verify.program.timeout) =
        (job.files, job.units, job.timeout);
    verify.ledger.extend(job.ledger);
    arguments.out = Some(job.out);
    check(&arguments)
        .or_else(|error| output::print(answer(&error.into_digest())).map(|()| Code::BAD_INPUT))
}

pub fn answer(digest: &Digest) -> String {
    serde_json::to_string(digest).expect("a digest has only strings as keys")
}

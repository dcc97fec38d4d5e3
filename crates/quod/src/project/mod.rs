//! `quod check` on a project: divide it into proofs, and run each that is not in the cache as a job.

mod cache;
pub mod database;
mod folder;
mod job;
mod linking;
pub mod manifest;
mod plan;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

pub use job::{answer, do_job};
use quod_driver::Ending;
use quod_report::digest::Digest;
pub use unit::Unit;

use self::cache::Slot;
use self::plan::{Proof, Work};
use crate::arguments::CheckArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::progress::ProgressLine;
use crate::{baseline, publish, reproducers};

/// A shorter turn would go to reading the files.
const SHORTEST_TURN: Duration = Duration::from_secs(1);

/// What says which files a project has.
#[derive(Clone)]
pub enum Layout {
    Manifest(PathBuf),
    Database(PathBuf),
    Folder(PathBuf),
}

impl Layout {
    /// `None` if these are the files of one program.
    pub fn find(paths: &[PathBuf]) -> Option<Self> {
        let [path] = paths else { return None };
        match path.extension().and_then(|it| it.to_str()) {
            _ if path.is_dir() && path.join(manifest::NAME).is_file() => {
                Some(Self::Manifest(path.join(manifest::NAME)))
            }
            _ if path.is_dir() => Some(Self::of_sources(path)),
            Some("toml") => Some(Self::Manifest(path.clone())),
            Some("json") => Some(Self::Database(path.clone())),
            _ => None,
        }
    }

    fn of_sources(folder: &Path) -> Self {
        database::within(folder).map_or(Self::Folder(folder.into()), Self::Database)
    }
}

pub fn check(layout: &Layout, arguments: &CheckArguments, start: Instant) -> Result<Code, Error> {
    let request = plan::Request::new(layout)?;
    let clock = Clock::new(start, request.limit);
    clock.catch_signals()?;
    baseline::prepare(arguments)?;
    let out = arguments.directory();
    let digest = match clock.race("front end", Duration::ZERO, move || request.proofs())? {
        Ok(proofs) => {
            let proofs = proofs?;
            reproducers::prepare(out)?;
            Digest::of_project(run_all(proofs, out, &clock), clock.elapsed())
        }
        Err(ending) => Digest::unread(ending),
    };
    publish::print_digest(digest, arguments, &clock)
}

/// One at a time, since each uses every core. The small go first, and leave the time that they do not need.
fn run_all(proofs: Vec<Proof>, out: &Path, clock: &Clock) -> Vec<(String, Digest, bool)> {
    let (total, mut done, mut pending) = (proofs.len(), Vec::new(), Vec::new());
    for Proof { name, work } in proofs {
        match work.map(|work| (Slot::of(out, &name, &work), work)) {
            Err(error) => done.push((name, error.into_digest(), false)),
            Ok((slot, work)) => match slot.as_ref().and_then(Slot::report) {
                Some(digest) => done.push((name, digest, true)),
                None => pending.push((name, work, slot)),
            },
        }
    }
    pending.sort_by_key(|it| it.1.entries);
    let (mut entries, mut line) =
        (pending.iter().map(|it| it.1.entries).sum::<usize>(), ProgressLine::new(clock.start));
    for (name, work, slot) in pending {
        let is_interrupted = || clock.interrupt.load(Ordering::Relaxed);
        let digest = match turn(&work, entries, clock) {
            _ if is_interrupted() => Digest::unread(Ending::Interrupted),
            None => Digest::unread(Ending::Deadline),
            Some(timeout) => {
                let (out, ledger) =
                    (out.join(folder_name(&name)), slot.as_ref().and_then(Slot::ledger));
                job::run(&work, (timeout, out, ledger), &mut || {
                    line.update_project(&name, done.len(), total);
                    !is_interrupted()
                })
            }
        };
        if let Some(slot) = slot {
            slot.save(&digest, SystemTime::now() - clock.elapsed());
        }
        entries -= work.entries;
        done.push((name, digest, false));
    }
    done.sort_by(|a, b| a.0.cmp(&b.0));
    done
}

/// Its timeout, as a share of the `entries` that are left. `None` if the time is over.
fn turn(work: &Work, entries: usize, clock: &Clock) -> Option<Duration> {
    let Some(deadline) = clock.deadline else { return Some(work.timeout) };
    let left = deadline.checked_duration_since(Instant::now()).filter(|it| !it.is_zero())?;
    let share = left.mul_f64(work.entries as f64 / entries as f64).max(SHORTEST_TURN).min(left);
    Some(if work.timeout.is_zero() { share } else { share.min(work.timeout) })
}

/// One part of a path, and different for each name.
fn folder_name(proof: &str) -> String {
    let plain = proof.replace(|it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it), "_");
    match plain == proof && (1..100).contains(&plain.len()) {
        true => plain,
        false => format!(
            "{}.{:.6}",
            &plain[plain.len().saturating_sub(60)..],
            quod_store::digest(proof.as_bytes())
        ),
    }
}

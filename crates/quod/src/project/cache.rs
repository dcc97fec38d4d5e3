//! Two files for each proof: its last report, which holds while nothing that went into it has changed,
//! and a ledger, from which the functions that an edit did not touch are resumed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use quod_report::digest::Digest;
use quod_solver::Tool;
use quod_store::digest;
use quod_while::Language;

use super::plan::Work;
use crate::{files, ledger};

const FORMAT: &str = "quod-cache 1";

pub struct Slot {
    /// Without an extension.
    path: PathBuf,
    state: String,
    has_ledger: bool,
}

impl Slot {
    /// `None` if the proof is not to be cached, or cannot be.
    pub fn of(out: &Path, name: &str, work: &Work) -> Option<Self> {
        let (identity, folder) = (work.identity.as_ref()?, out.join(".cache"));
        fs::create_dir_all(&folder).ok()?;
        // Another Quod, or another solver, may decide more.
        let tools =
            [env::current_exe().ok()].into_iter().chain(Tool::ALL.map(|it| it.locate().ok()));
        let sizes = Vec::from_iter(tools.map(|it| Some(fs::metadata(it?).ok()?.len())));
        Some(Self {
            path: folder.join(&digest(format!("{name}\n{}", identity.options).as_bytes())[..32]),
            state: format!("{} {sizes:?} {out:?}\n{}", env!("CARGO_PKG_VERSION"), identity.state),
            has_ledger: Language::of(&work.files[0]).is_none(),
        })
    }

    /// It covers both what the report was made from and what it says, so damage is a miss like any other.
    fn seal(&self, report: &str) -> String {
        format!("{FORMAT} {}", digest(format!("{}\n{report}", self.state).as_bytes()))
    }

    pub fn report(&self) -> Option<Digest> {
        let text = fs::read_to_string(self.path.with_extension("report")).ok()?;
        let (_, report) =
            text.split_once('\n').filter(|(seal, report)| *seal == self.seal(report))?;
        let found: Digest = serde_json::from_str(report).ok()?;
        let mut reproducers =
            found.checks.iter().filter_map(|it| it.counterexample.as_ref()?.reproducer.as_ref());
        reproducers.all(|it| Path::new(it).is_file()).then_some(found)
    }

    /// A cache that cannot be written only costs time.
    pub fn save(&self, report: &Digest) {
        if !report.is_unchecked() && report.ending != "interrupted" {
            let report = super::answer(report);
            let _ = files::write(
                &self.path.with_extension("report"),
                format!("{}\n{report}", self.seal(&report)).as_bytes(),
            );
        }
    }

    /// A damaged one is started afresh.
    pub fn ledger(&self) -> Option<PathBuf> {
        let path = self.path.with_extension("ledger");
        let is_usable =
            || ledger::load(std::slice::from_ref(&path)).is_ok() || fs::remove_file(&path).is_ok();
        (self.has_ledger && is_usable() && ledger::prepare(&path).is_ok()).then_some(path)
    }
}

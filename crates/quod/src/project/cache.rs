//! Two files for each proof: its last report, which holds while nothing that went into it has changed,
//! and a ledger, from which the functions that an edit did not touch are resumed.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use quod_report::digest::Digest;
use quod_solver::Tool;
use quod_store::digest;
use quod_while::Language;

use super::plan::Work;
use crate::{files, input, ledger};

const FORMAT: &str = "quod-cache 1";

pub struct Slot {
    /// Without an extension.
    path: PathBuf,
    state: String,
    sources: Vec<PathBuf>,
    reproducers: PathBuf,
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
        let stamps =
            Vec::from_iter(tools.map(|it| fs::metadata(it?).ok().map(|it| (it.len(), it.mtime()))));
        Some(Self {
            path: folder.join(&digest(format!("{name}\n{}", identity.options).as_bytes())[..32]),
            state: format!("{stamps:?} {out:?}\n{}", identity.state),
            sources: identity.files.clone(),
            reproducers: out.join(super::folder_name(name)),
            has_ledger: Language::of(&work.files[0]).is_none(),
        })
    }

    /// It covers what the report was made from, what it says and what it points to, so damage is a miss like any other.
    fn seal(&self, report: &str) -> String {
        let written = fs::read_dir(&self.reproducers)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .filter(|it| input::is_c(it));
        let written =
            BTreeSet::from_iter(written.map(|it| fs::read(it).ok().map(|bytes| digest(&bytes))));
        format!("{FORMAT} {}", digest(format!("{}\n{written:?}\n{report}", self.state).as_bytes()))
    }

    pub fn report(&self) -> Option<Digest> {
        let text = fs::read_to_string(self.path.with_extension("report")).ok()?;
        let (_, report) =
            text.split_once('\n').filter(|(seal, report)| *seal == self.seal(report))?;
        serde_json::from_str(report).ok()
    }

    /// If a file has changed since the run's `start`, the proof may have read other text than was hashed.
    pub fn save(&self, report: &Digest, start: SystemTime) {
        let changed = |it: fs::Metadata| {
            SystemTime::UNIX_EPOCH + Duration::new(it.ctime().max(0) as u64, it.ctime_nsec() as u32)
        };
        let is_steady = self
            .sources
            .iter()
            .filter_map(|it| fs::metadata(it).ok())
            .all(|it| changed(it) < start);
        if is_steady && !report.is_unchecked() && report.ending != "interrupted" {
            let report = super::answer(report);
            // A cache that cannot be written only costs time.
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

//! What a run is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use quod_engines::guessed::Guesses;
use quod_engines::{DEDUCTIVE, ENGINES, Engine, INFERRING, Options};
use quod_ir::{CheckId, EntryId, Program};
use quod_ledger::{Finding, Invariants, Ledger, Remarks, Status, Vacuity};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub deadline: Option<Instant>,
    /// Names from [`engine_names`]; empty for all.
    pub engines: Vec<String>,
    pub options: Options,
    pub stop_at_refutation: bool,
    /// Set, by a signal handler for one, to end the run with what is known.
    pub interrupt: Arc<AtomicBool>,
    /// The checks that are known to hold, each with the engine that showed it.
    pub granted: Vec<(CheckId, &'static str)>,
    /// The checks that no engine is to work on.
    pub set_aside: Vec<CheckId>,
}

#[derive(Clone)]
pub struct Results {
    /// Each check that users see, in order.
    pub statuses: Vec<(CheckId, Status)>,
    pub ending: Ending,
    pub remarks: BTreeMap<CheckId, Remarks>,
    pub warnings: Vec<Vacuity>,
    pub findings: Vec<Finding>,
    /// Those of the first entry, if the options keep them.
    pub invariants: Vec<Arc<Invariants>>,
    /// Likewise for each entry, with the summaries and the facts about earlier values.
    pub facts: Vec<(EntryId, Arc<Guesses>)>,
    /// Whether only the user's annotations could prove.
    pub as_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Everything is decided, or the engines can do no more.
    Finished,
    /// Deduction gave up on what is open, and the other engines then decided nothing for a while.
    Stalled,
    Refutation,
    Deadline,
    Interrupted,
    /// The user's limit on memory was reached.
    Memory,
}

/// A fault in Quod itself.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("the `{proved_by}` engine proved {check}, and the `{refuted_by}` engine refuted it")]
    Contradiction { check: String, proved_by: &'static str, refuted_by: &'static str },
    #[error("the `{0}` engine failed")]
    Engine(&'static str),
    #[error("cannot start a thread: {0}")]
    Thread(String),
}

/// A run that is under way.
pub struct Progress<'a> {
    pub entry: EntryId,
    pub ledger: &'a Ledger,
    /// Whether deduction has given up on what is left of the entry, and nothing has been decided for
    /// a while since.
    pub is_stalled: bool,
}

pub fn engine_names() -> impl Iterator<Item = &'static str> {
    let mut seen = BTreeSet::new();
    ENGINES.iter().map(|engine| engine.name()).filter(move |name| seen.insert(*name))
}

impl Settings {
    /// The engines that work on `program`.
    pub(crate) fn engines_for(&self, program: &Program) -> Vec<&'static dyn Engine> {
        let is_chosen = |engine: &&dyn Engine| match engine.name() {
            DEDUCTIVE if self.options.as_written => true,
            _ if self.options.wants_annotations && engine.deduces() => true,
            name if self.options.as_written && INFERRING.contains(&name) => false,
            _ if self.engines.is_empty() => engine.applies(program),
            name => self.engines.iter().any(|chosen| chosen == name),
        };
        ENGINES.iter().copied().filter(is_chosen).collect()
    }

    pub(crate) fn is_leader(&self, engine: &dyn Engine, program: &Program) -> bool {
        engine.leads(program) || self.options.as_written && engine.name() == DEDUCTIVE
    }
}

impl Results {
    /// With nothing to say beside the statuses.
    pub fn new(statuses: Vec<(CheckId, Status)>, ending: Ending) -> Self {
        Self {
            statuses,
            ending,
            remarks: BTreeMap::new(),
            warnings: Vec::new(),
            findings: Vec::new(),
            invariants: Vec::new(),
            facts: Vec::new(),
            as_written: false,
        }
    }
}

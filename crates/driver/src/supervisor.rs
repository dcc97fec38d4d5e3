//! Gives each entry its share of the time, and watches the engines that work on it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use quod_engines::guessed::accepted_at;
use quod_engines::time;
use quod_engines::{DEDUCTIVE, Engine, Subject};
use quod_ir::{CheckId, CheckKind, EntryId, Program};
use quod_ledger::{Ledger, Obstacle};

use crate::crew::Crew;
use crate::{Ending, Failure, Progress, Results, Settings};

/// How often the deadline and the interrupt are looked at.
const TICK: Duration = Duration::from_millis(20);
/// With very many entries, it is better to decide some than to start all.
const SMALLEST_SHARE: Duration = Duration::from_millis(20);
/// With no deadline, each entry's first share. Later ones double.
const FIRST_SHARE: Duration = Duration::from_secs(5);
/// Lemmas are proved as functions need them, so their own entry counts for less.
const LEMMA_ENTRY_WEIGHT: f64 = 0.25;
/// How long the other engines go on after the leader, while lemmas have yet to have their turn.
const BEFORE_LEMMAS: Duration = Duration::from_millis(500);
/// For proofs as written, how long the search for failures goes on after deduction: over all
/// entries, and at least at each.
const SEARCH_IN_ALL: Duration = Duration::from_secs(2);
const SHORTEST_SEARCH: Duration = Duration::from_millis(150);
/// How long after deduction has given up, and after the last decision, the work counts as stalled.
const STALL: Duration = Duration::from_secs(2);
/// Work on contracts ends once it has decided nothing for this part of its entry's share.
const STALLED_PART: u32 = 10;

/// How long an entry that has only conditional checks left keeps its turn, while others wait.
const BEFORE_OTHERS: Duration = Duration::from_millis(150);

/// Decides the checks of `program`, calling `progress` many times a second.
/// The program is borrowed for ever, because an engine may outlive the call.
pub fn verify(
    program: &'static Program,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Results, Failure> {
    supervise(program, settings, settings.engines_for(program), progress)
}

pub(crate) fn supervise(
    program: &'static Program,
    settings: &Settings,
    engines: Vec<&'static dyn Engine>,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Results, Failure> {
    let as_written = settings.options.as_written;
    let ledger = &Arc::new(if settings.options.only_deduces() {
        Ledger::as_written(program)
    } else {
        Ledger::new(program)
    });
    settings.granted.iter().for_each(|&(check, engine)| ledger.grant(check, engine));
    settings.set_aside.iter().for_each(|&check| ledger.set_aside(check));
    let is_led = engines.iter().any(|&engine| settings.is_leader(engine, program));
    let deduces = engines.iter().any(|engine| engine.name() == DEDUCTIVE);
    for entry in program.entries.ids() {
        if is_led {
            ledger.reserve(entry);
        } else if !deduces && !program.specification.is_empty() {
            for check in ledger.wanted_by_deduction(entry) {
                if ledger.needs_deduction(check) {
                    ledger.note_obstacle(entry, check, Obstacle::NeedsDeduction);
                }
            }
        }
    }
    let mut supervisor = Supervisor {
        subject: Box::leak(Box::new(Subject::new(program))),
        ledger,
        settings,
        engines,
        progress,
        search_left: SEARCH_IN_ALL,
        lemmas_tried: BTreeSet::new(),
        has_claims: program.checks.values().any(|it| CheckKind::ANNOTATIONS.contains(&it.kind)),
        has_stalled: false,
        postponed: Some(Vec::new()),
    };
    let ending = match supervisor.run()? {
        Ending::Finished if supervisor.has_stalled => Ending::Stalled,
        ending => ending,
    };
    program.entries.ids().for_each(|entry| ledger.open_to_all(entry));
    supervisor.check_consistency()?;
    let (remarks, warnings, findings) = (ledger.remarks(), ledger.warnings(), ledger.findings());
    let first = program.entries.ids().next().filter(|_| settings.options.keeps_invariants);
    let invariants = first.map(|entry| ledger.invariants(entry)).unwrap_or_default();
    let mut facts = Vec::new();
    for entry in program.entries.ids().filter(|_| settings.options.keeps_invariants) {
        let plain = ledger.invariants(entry).into_iter().map(|it| Arc::new((*it).clone().into()));
        facts.extend(plain.chain(accepted_at(supervisor.subject, entry)).map(|it| (entry, it)));
    }
    Ok(Results {
        facts,
        statuses: ledger.statuses(),
        ending,
        remarks,
        warnings,
        findings,
        invariants,
        as_written,
    })
}

struct Supervisor<'a> {
    subject: &'static Subject<'static>,
    ledger: &'a Arc<Ledger>,
    settings: &'a Settings,
    engines: Vec<&'static dyn Engine>,
    progress: &'a mut dyn FnMut(Progress<'_>),
    /// What is left of [`SEARCH_IN_ALL`].
    search_left: Duration,
    /// The lemmas that were undecided when their entry had a turn.
    lemmas_tried: BTreeSet<CheckId>,
    /// Whether the program has contracts, invariants or lemmas to check.
    has_claims: bool,
    /// Whether the work on some entry was ended for want of progress.
    has_stalled: bool,
    /// The entries that wait until the others are done; `None` once they have their turn.
    postponed: Option<Vec<EntryId>>,
}

/// How a turn at an entry ended.
enum Turn {
    Finished,
    /// A later turn is of use only if it is longer than this.
    Cut(Duration),
    EndsRun(Ending),
}

impl Supervisor<'_> {
    /// Goes round the entries. The time that quick ones leave goes to the others.
    fn run(&mut self) -> Result<Ending, Failure> {
        let program = self.subject.program;
        let lemma_entry = program.specification.lemma_entry;
        let weight = |entry| if Some(entry) == lemma_entry { LEMMA_ENTRY_WEIGHT } else { 1.0 };
        let mut pending: Vec<_> = program.entries.ids().map(|id| (id, Duration::ZERO)).collect();
        let (mut ending, mut unlimited_share) = (Ending::Finished, FIRST_SHARE);
        while !pending.is_empty() {
            let mut unfinished = Vec::new();
            let mut weights: f64 = pending.iter().map(|&(entry, _)| weight(entry)).sum();
            for (index, &(entry, had)) in pending.iter().enumerate() {
                let share = match self.settings.deadline {
                    Some(deadline) => {
                        let left = deadline.saturating_duration_since(time::now());
                        left.mul_f64(weight(entry) / weights).max(SMALLEST_SHARE).min(left)
                    }
                    None if pending.len() == 1 => Duration::MAX,
                    None => unlimited_share,
                };
                weights -= weight(entry);
                if share <= had {
                    ending = Ending::Deadline;
                    continue;
                }
                match self.work_on(entry, share, pending.len() - index)? {
                    Turn::Finished => {}
                    Turn::Cut(had) => unfinished.push((entry, had)),
                    Turn::EndsRun(early) => return Ok(early),
                }
            }
            // Lemmas on demand may have come up since their entry was finished.
            if let Some(entry) = lemma_entry
                && unfinished.iter().all(|&(other, _)| other != entry)
                && self.has_untried_lemmas()
                && ending == Ending::Finished
            {
                unfinished.push((entry, Duration::ZERO));
            }
            if unfinished.is_empty() || self.settings.deadline.is_none() {
                unfinished.extend(
                    self.postponed
                        .take()
                        .into_iter()
                        .flatten()
                        .map(|entry| (entry, Duration::ZERO)),
                );
            }
            (pending, unlimited_share) = (unfinished, unlimited_share.saturating_mul(2));
        }
        Ok(ending)
    }

    fn undecided_lemmas(&self) -> impl Iterator<Item = CheckId> + use<> {
        let entry = self.subject.program.specification.lemma_entry;
        entry.map(|entry| self.ledger.wanted_by_deduction(entry)).into_iter().flatten()
    }

    fn has_untried_lemmas(&self) -> bool {
        self.undecided_lemmas().any(|lemma| !self.lemmas_tried.contains(&lemma))
    }

    /// `sharers` counts the entries of this round from `entry` on.
    fn work_on(
        &mut self,
        entry: EntryId,
        share: Duration,
        sharers: usize,
    ) -> Result<Turn, Failure> {
        let mut crew = Crew::new(self.subject, self.ledger, self.settings, &self.engines, entry);
        let is_resumed = !self.settings.granted.is_empty() || !self.settings.set_aside.is_empty();
        let is_settled = is_resumed && self.ledger.wanted_by_deduction(entry).is_empty();
        if is_settled || !self.ledger.is_reserved(entry) && crew.wanted() == 0 {
            return Ok(Turn::Finished);
        }
        if self.subject.program.specification.lemma_entry == Some(entry) {
            self.lemmas_tried.extend(self.undecided_lemmas());
        }
        let search = (self.search_left / sharers as u32).max(SHORTEST_SEARCH);
        let start = time::now();
        let mut led_until = None;
        let (mut fewest, mut decided_at) = (usize::MAX, start);
        crew.start()?;
        let turn = loop {
            let left = share.saturating_sub(time::since(start));
            crew.wait(left.min(TICK))?;
            self.check_consistency()?;
            // Which annotations are needed is worked out after the checks are proved.
            let is_annotating = self.settings.options.wants_annotations && crew.is_deducing();
            let since_leader = (crew.leader_has_returned() && !is_annotating)
                .then(|| time::since(*led_until.get_or_insert_with(time::now)));
            let is_past = |wait| since_leader.is_some_and(|since| since >= wait);
            let wanted = crew.wanted();
            if wanted < fewest {
                (fewest, decided_at) = (wanted, time::now());
            }
            if self.settings.stop_at_refutation && self.ledger.has_refutation() {
                break Turn::EndsRun(Ending::Refutation);
            } else if crew.has_returned()
                || wanted == 0 && !self.ledger.is_reserved(entry) && !is_annotating
                || self.settings.options.only_deduces() && is_past(search)
            {
                break Turn::Finished;
            } else if self.settings.interrupt.load(Ordering::Relaxed) {
                break Turn::EndsRun(Ending::Interrupted);
            } else if left.is_zero() {
                // Only deduction keeps its results. The others would find nothing new in less time.
                let keeps_results = crew.is_deducing() && share > SMALLEST_SHARE;
                break Turn::Cut(if keeps_results { SMALLEST_SHARE } else { share });
            } else if is_past(BEFORE_LEMMAS)
                && sharers > 1
                && !self.settings.options.as_written
                && self.has_untried_lemmas()
            {
                break Turn::Cut(BEFORE_LEMMAS);
            }
            if let Some(postponed) = &mut self.postponed
                && sharers > 1
                && time::since(decided_at) >= BEFORE_OTHERS
                && crew.has_only_conditions_left()
            {
                postponed.push(entry);
                break Turn::Finished;
            }
            let is_quiet = |wait| is_past(wait) && time::since(decided_at) >= wait;
            let is_stalled = is_quiet(STALL);
            if is_stalled && self.patience(entry, share).is_some_and(is_quiet) {
                self.has_stalled = true;
                break Turn::Finished;
            }
            crew.start()?;
            (self.progress)(Progress { entry, ledger: self.ledger, is_stalled });
        };
        let searched = led_until.map_or(Duration::ZERO, time::since);
        self.search_left = self.search_left.saturating_sub(searched);
        Ok(turn)
    }

    /// How long stalled work goes on, if not to the end. One who writes contracts is waiting for the
    /// diagnosis, but for a plain program the search is all there is.
    fn patience(&self, entry: EntryId, share: Duration) -> Option<Duration> {
        if self.settings.options.asks_for_bounded_search() {
            None
        } else if self.ledger.lacks_solver(entry) {
            Some(STALL)
        } else {
            (self.has_claims && self.settings.deadline.is_some()).then(|| share / STALLED_PART)
        }
    }

    fn check_consistency(&self) -> Result<(), Failure> {
        let Some(found) = self.ledger.contradiction() else { return Ok(()) };
        let check = self.subject.program.checks[found.check].name.clone();
        let (proved_by, refuted_by) = (found.proved_by, found.refuted_by);
        Err(Failure::Contradiction { check, proved_by, refuted_by })
    }
}

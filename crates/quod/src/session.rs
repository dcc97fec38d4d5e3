//! What `check`, `test` and `residual` share: read the program and the ledger, verify, test, save.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_c::{Entries, Property};
use quod_concolic::{ENGINE, Outcome, Request, Suite};
use quod_driver::{Collaboration, Ending, EngineOptions, Results, Settings};
use quod_ir::{CheckKind, EntryId};
use quod_ledger::{Choices, Counterexample, Status, Verified};
use quod_store::{Resumed, Store};

use crate::arguments::VerifyArguments;
use crate::clock::Clock;
use crate::exit::Error;
use crate::input::{self, Input};
use crate::test_comp::Goal;
use crate::verify::collaborate;
use crate::{ledger, property, test_comp, witness};

/// The part of the time that goes to proving, where tests or a certificate come afterwards. For a failure
/// of an SV-COMP property the other engines are the better search, and for branches the worse.
const PROVING: f64 = 0.5;
const PROVING_A_PROPERTY: f64 = 0.8;
const PROVING_FOR_BRANCHES: f64 = 0.1;
/// The search for tests leaves this part of its time for making and writing them.
const WRITING: f64 = 0.1;
const GRACE: Duration = Duration::from_millis(200);

/// What `quod test` adds to a check.
#[derive(Clone, Copy, Default)]
pub struct Testing {
    pub runs: Option<u64>,
    /// Only for a model.
    pub criterion: Option<quod_model::suite::Criterion>,
}

pub struct Session<'a> {
    pub arguments: &'a VerifyArguments,
    pub clock: &'a Clock,
    pub options: quod_c::Options,
    pub goal: Option<Goal>,
    testing: Option<Testing>,
    settings: Settings,
    store: Store,
}

pub struct Findings {
    pub results: Results,
    pub verified: Verified,
    /// Only `quod test` writes its tests.
    pub suite: Suite,
    /// Of the checks that had results in the ledger, how many kept them and how many lost them.
    pub resumed: (usize, usize),
}

impl<'a> Session<'a> {
    /// Refuses all that is wrong with the arguments, before any time is spent.
    pub fn new(
        arguments: &'a VerifyArguments,
        testing: Option<Testing>,
        clock: &'a Clock,
    ) -> Result<Self, Error> {
        let is_deductive = |name: &String| name == quod_driver::DEDUCTIVE_ENGINE;
        let leaves_it_out =
            !arguments.engine.is_empty() && !arguments.engine.iter().any(is_deductive);
        if arguments.as_written && leaves_it_out {
            let cause = "under `--as-written` only the `wp` engine proves";
            return Err(Error::input(cause, "add `wp` to `--engine`"));
        }
        if arguments.engine.iter().any(|name| name == quod_driver::EXPLICIT_ENGINE) {
            let cause = "the `explicit` engine is only for a model of processes";
            return Err(Error::input(cause, "take it out of `--engine`"));
        }
        let bounds: BTreeSet<_> =
            arguments.compromise.iter().filter_map(|it| it.rounds()).collect();
        if bounds.len() > 1 {
            return Err(Error::input(
                "`--compromise` has two bounds for `unroll`",
                "give one; `--ledger` adds up runs",
            ));
        }
        let (mut options, mut goal) = (arguments.program.options()?, None);
        arguments.linking.apply(&mut options);
        if let Some(path) = &arguments.property {
            goal = testing.map(|_| test_comp::read(path)).transpose()?.flatten();
            let (property, entries) = match &goal {
                Some(goal) => (Property::UnreachCall, property::entries(goal.entry.clone())),
                None => property::read(path)?,
            };
            (options.property, options.entries) = (Some(property), entries);
            options.checks = CheckKind::ALL.into();
        } else if let Some(harness) = &arguments.harness {
            options.entries = Entries::Harness(harness.clone());
        } else if !arguments.function.is_empty() {
            options.entries = Entries::Functions(arguments.function.clone());
        }
        let settings = Settings {
            engines: arguments.engine.clone(),
            options: EngineOptions {
                unwind: arguments.unwind,
                search: arguments.search.map(Into::into).unwrap_or_default(),
                backend: arguments.solver.into(),
                as_written: arguments.as_written,
                keeps_invariants: arguments.witness.is_some(),
                domains: arguments.domains.settings()?,
                ..EngineOptions::default()
            },
            stop_at_refutation: arguments.property.is_some(),
            ..clock.settings()
        };
        arguments
            .witness
            .as_deref()
            .map(|path| witness::prepare(path, arguments, &options))
            .transpose()?;
        let store = ledger::load(&arguments.ledger)?;
        arguments.ledger.first().map(|path| ledger::prepare(path)).transpose()?;
        options.compromises = store.compromises();
        options.compromises.extend(&arguments.compromise);
        Ok(Self { arguments, clock, options, goal, testing, settings, store })
    }

    /// Keeps the facts, and the time, that a certificate needs.
    pub fn prepare_to_certify(&mut self) {
        self.settings.options.keeps_invariants = true;
        self.settings.deadline = self.clock.part_of_time(PROVING);
    }

    /// For the runs that the search for a certificate makes.
    pub fn settings_to_certify(&self) -> Settings {
        let options =
            EngineOptions { backend: self.settings.options.backend, ..Default::default() };
        Settings { options, ..self.clock.settings() }
    }

    pub fn read(&self) -> Result<Result<&'static Input, Ending>, Error> {
        let (mut paths, options) = (self.arguments.program.files.clone(), self.options.clone());
        paths.extend(
            options
                .harness
                .stubs
                .iter()
                .filter(|it| !self.arguments.program.files.contains(it))
                .cloned(),
        );
        match self.clock.race("front end", Duration::ZERO, || input::read(paths, options))? {
            Ok(input) => input.map(Ok),
            Err(ending) => Ok(Err(ending)),
        }
    }

    pub fn verify(&self, input: &'static Input) -> Result<Findings, Error> {
        let (program, ledgers) = (input.program(), &self.arguments.ledger);
        let fingerprints = (!ledgers.is_empty()).then(|| ledger::fingerprints(input));
        let stored = fingerprints.as_ref().filter(|_| !self.arguments.as_written);
        let Resumed { verified: known, tests: seeds, kept, dropped } =
            stored.map(|it| self.store.resume(program, it)).unwrap_or_default();
        let mut suite = match seeds.is_empty() {
            true => Suite::default(),
            false => self.generate(input, &known, Vec::new(), (seeds.clone(), Some(0)))?,
        };
        let is_asked_for = self.arguments.engine.iter().any(|name| name == ENGINE);
        let testing = self.testing.or(is_asked_for.then_some(Testing::default()));
        let mut settings = self.settings.clone();
        if testing.is_some() && self.arguments.engine != [ENGINE] {
            settings.deadline = self.clock.part_of_time(match &self.goal {
                Some(goal) if goal.is_every_branch => PROVING_FOR_BRANCHES,
                _ if self.options.property.is_some() => PROVING_A_PROPERTY,
                _ => PROVING,
            });
        }
        let mut refutations: Vec<_> =
            suite.refutations.iter().map(|it| (ENGINE, it.clone())).collect();
        if settings.stop_at_refutation && !refutations.is_empty() {
            settings.set_aside = program.checks.ids().collect();
        }
        let compromises = self.arguments.compromise.iter().copied().collect();
        let before =
            (compromises, known.clone(), refutations.iter().map(|it| it.1.check).collect());
        let Collaboration { mut results, verified, beyond } =
            collaborate(program, before, settings, self.clock)?;
        results.ending = self.clock.explain(results.ending);
        if let Some(Testing { runs, .. }) = testing {
            refutations.extend(refuted(&results));
            let failures = refutations.iter().map(|it| it.1.clone()).collect();
            suite = self.generate(input, &verified, failures, (seeds, runs))?;
            refutations.extend(suite.refutations.iter().map(|it| (ENGINE, it.clone())));
            self.add_failures(input, &verified, (&mut refutations, beyond), &mut suite)?;
        }
        for (engine, counterexample) in refutations {
            refute(input, (&mut results, &known), engine, counterexample)?;
        }
        if let Some(fingerprints) = fingerprints {
            let failures: Vec<_> = refuted(&results).map(|it| it.1).collect();
            let passing =
                suite.tests.iter().filter(|test| !matches!(test.outcome, Outcome::Failed(_)));
            let executions = failures.iter().chain(passing.map(|test| &test.execution));
            let tests = executions.map(|it| (it.entry, Choices::of(program, it))).collect();
            let checks: Vec<_> = failures.iter().map(|it| it.check).collect();
            ledger::save(ledgers, |store| {
                store.record((program, &fingerprints), &verified, &checks, tests)
            })?;
        }
        Ok(Findings { results, verified, suite, resumed: (kept, dropped) })
    }

    /// The failures that the engines met beyond the compromises, where no test has found one.
    fn add_failures(
        &self,
        input: &'static Input,
        verified: &Verified,
        (refutations, mut beyond): (&mut Vec<Refutation>, Vec<Refutation>),
        suite: &mut Suite,
    ) -> Result<(), Error> {
        beyond.retain(|(_, new)| refutations.iter().all(|(_, old)| old.check != new.check));
        if !beyond.is_empty() {
            let failures = beyond.iter().map(|it| it.1.clone()).collect();
            suite
                .tests
                .extend(self.generate(input, verified, failures, (Vec::new(), Some(0)))?.tests);
            suite.tests.sort_by_key(|test| test.execution.entry);
            refutations.extend(beyond);
        }
        Ok(())
    }

    fn generate(
        &self,
        input: &'static Input,
        verified: &Verified,
        refutations: Vec<Arc<Counterexample>>,
        (seeds, runs): (Vec<(EntryId, Choices)>, Option<u64>),
    ) -> Result<Suite, Error> {
        let keep_going =
            Arc::new(self.clock.keep_going_until(self.clock.part_of_time(1.0 - WRITING)));
        let last = self.clock.deadline.map(|deadline| deadline + GRACE / 2);
        let covers_everything = self.goal.as_ref().is_some_and(|goal| goal.is_every_branch);
        let (verified, settings) = (verified.clone(), self.settings.clone());
        let work = move || {
            quod_concolic::generate(&Request {
                program: input.program(),
                verified: &verified,
                refutations,
                seeds,
                runs,
                covers_everything,
                stop_at_refutation: settings.stop_at_refutation && !covers_everything,
                typing: &|root, offsets| quod_c::type_reached(input.c()?, root, offsets),
                backend: settings.options.backend,
                keep_going,
                may_finish: Arc::new(move || last.is_none_or(|last| Instant::now() < last)),
            })
        };
        Ok(self.clock.race("test", GRACE, work)?.unwrap_or_default())
    }
}

type Refutation = (&'static str, Arc<Counterexample>);

fn refuted(results: &Results) -> impl Iterator<Item = Refutation> {
    results.statuses.iter().filter_map(|(_, status)| match status {
        Status::Refuted { engine, counterexample } => Some((*engine, counterexample.clone())),
        _ => None,
    })
}

/// A proof gives way only if it may rest on the user's word, or was `known` beforehand.
fn refute(
    input: &Input,
    (results, known): (&mut Results, &Verified),
    engine: &'static str,
    counterexample: Arc<Counterexample>,
) -> Result<(), Error> {
    let (program, check) = (input.program(), counterexample.check);
    let trusts =
        program.trusted.iter().any(|it| ["axiom", "contract", "assume"].contains(&&*it.kind));
    let old = results.statuses.iter().find(|(other, _)| *other == check);
    if let Some((_, Status::Proved { engine: Some(prover) })) =
        old.filter(|_| !trusts && !known.is_proved(check))
    {
        let check = program.checks[check].name.clone();
        let failure =
            quod_driver::Failure::Contradiction { check, proved_by: prover, refuted_by: engine };
        return Err(Error::Internal(failure.to_string()));
    }
    results.remarks.retain(|&other, remarks| other != check || !remarks.in_doubt.is_empty());
    results.set(check, Status::Refuted { engine, counterexample });
    Ok(())
}

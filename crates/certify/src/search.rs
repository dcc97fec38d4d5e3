//! Tries plans for the checks of one entry, from the cheapest, and mends each as the solvers object.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use quod_ir::{CheckId, CheckKind, EntryId, Program};
use quod_recheck::smt::Exprs;
use quod_recheck::{
    Duty, Limits, Method, Obligations, Plan, Site, TooLong, Violation, obligations, reading_time,
};

use crate::evidence::{self, Evidence};
use crate::{Known, Request, ranking, templates};

/// For each query, in one pass over the plans after another.
const PATIENCE: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];
const DEPTHS: [u32; 5] = [1, 2, 4, 8, 20];
/// Steps and expressions: to see whether a loop runs on constants, for induction, and for a bounded search.
const GLANCE: (u64, usize) = (30_000, 20_000);
const MODERATE: (u64, usize) = (3_000_000, 200_000);
const EXHAUSTIVE: (u64, usize) = (1_000_000_000, 2_000_000);
/// The bound that is tried first on any loop, while its inputs have few values.
const SMALL_BOUND: u32 = 31;
/// Cuts that leave no more expressions than this are tried first.
const SMALL: usize = 2_000;
/// No greater bound is tried after the time of so many queries.
const QUERIES_FOR_BOUNDS: u32 = 5;
const MAX_BOUND: u32 = 5_000;

pub struct Search<'a> {
    pub program: &'a Program,
    pub request: &'a Request<'a>,
    pub evidence: &'a mut Evidence,
    pub known: &'a mut Known,
    pub entry: EntryId,
    pub left: BTreeSet<CheckId>,
    /// Each with what was left of it.
    pub tried: Vec<((Methods, Duration), Option<Methods>)>,
    pub proofs: &'a mut Vec<(Plan, Exprs, Obligations)>,
}

pub type Methods = BTreeMap<Site, Method>;

impl Search<'_> {
    /// `engines` are those that proved the checks. Their kind of proof is tried first.
    pub fn run(&mut self, engines: &BTreeSet<&str>) {
        let [brief, _] = PATIENCE;
        let is_bounded = engines.contains("run") || engines.contains("bmc");
        let first_bounds = (MODERATE, if is_bounded { MAX_BOUND } else { SMALL_BOUND });
        self.by_bounds(first_bounds, brief);
        let mut cuts = Vec::from_iter([false, true].into_iter().filter_map(|all| self.cuts(all)));
        cuts.sort_by_key(|it| it.1 > SMALL);
        let mut cuts = Vec::from_iter(cuts.into_iter().map(|it| it.0));
        cuts.dedup();
        // It keeps most of its facts to itself, but plain guesses mostly do for those about pointers.
        let is_assertion = |&it: &CheckId| self.program.checks[it].kind == CheckKind::Assert;
        let infers_first = engines.contains("abstract") && self.left.iter().all(is_assertion);
        if infers_first {
            for sites in &cuts {
                self.settle(self.inductions(sites, false), MODERATE, brief);
            }
            self.infer();
        }
        for patience in PATIENCE {
            if patience > brief {
                self.by_bounds(first_bounds, patience);
            }
            let mut starts = self.by_induction(&cuts, false, patience);
            let is_first = patience == brief;
            if is_first && engines.contains("run") {
                self.by_bounds((EXHAUSTIVE, MAX_BOUND), patience);
            }
            starts.extend(self.by_induction(&cuts, true, patience));
            if is_first && !infers_first && engines.iter().any(|&it| it != "infer") {
                self.infer();
                starts.extend(self.by_induction(&cuts, false, patience));
            }
            self.by_bounds(
                if is_bounded { (EXHAUSTIVE, MAX_BOUND) } else { (MODERATE, 100) },
                patience,
            );
            self.deepen(&starts, &DEPTHS, patience);
        }
    }

    /// Adds what the guessers find to the evidence.
    fn infer(&mut self) {
        let (original, program) = (self.request.program, self.program);
        if self.is_over()
            || self.left.is_subset(&self.known.inferred)
            || self.plan(Methods::new()).claims_termination(program)
        {
            return;
        }
        let names = BTreeSet::from_iter(self.left.iter().map(|&it| &program.checks[it].name));
        let checks = original.checks.iter().filter(|it| names.contains(&it.1.name));
        let (facts, findings) = (self.request.infer)(&checks.map(|it| it.0).collect());
        evidence::gather(self.evidence, (original, program), self.entry, &facts, &findings);
        self.known.facts.extend(facts);
        self.known.findings.extend(findings);
        self.known.inferred.extend(&self.left);
    }

    /// Gives the plans that are worth a try at a greater depth.
    fn by_induction(
        &mut self,
        cuts: &[BTreeSet<Site>],
        guesses: bool,
        patience: Duration,
    ) -> Vec<Methods> {
        let mut starts = Vec::new();
        for sites in cuts {
            let methods = self.inductions(sites, guesses);
            let settled = Vec::from_iter(self.settle(methods.clone(), MODERATE, patience));
            self.deepen(&settled, &DEPTHS[..2], patience);
            starts.extend(settled);
            // Some facts hold only at a greater depth, so the engines' are also kept whole.
            starts.extend(Some(methods).filter(|it| !guesses && !starts.contains(it)));
        }
        starts
    }

    fn deepen(&mut self, starts: &[Methods], depths: &[u32], patience: Duration) {
        for &depth in depths {
            for mut methods in
                starts.iter().filter(|it| it.keys().any(|site| site.head.is_some())).cloned()
            {
                inductions_in(&mut methods).for_each(|it| it.1.depth = depth);
                self.settle(methods, MODERATE, patience);
            }
        }
    }

    fn is_over(&self) -> bool {
        self.left.is_empty() || !(self.request.keep_going)()
    }

    fn plan(&self, methods: Methods) -> Plan {
        Plan { entry: self.entry, checks: self.left.clone(), methods }
    }

    fn execute(
        &self,
        plan: &Plan,
        (steps, expressions): (u64, usize),
    ) -> Result<(Exprs, Obligations), TooLong> {
        let (exprs, limits) =
            (Exprs::default(), Limits { steps, expressions, keep_going: self.request.keep_going });
        obligations(self.program, &exprs, plan, limits).map(|found| (exprs, found))
    }

    fn by_bounds(&mut self, (size, most): ((u64, usize), u32), patience: Duration) {
        let (mut plan, start) = (self.plan(Methods::new()), Instant::now());
        while !self.is_over()
            && start.elapsed() < QUERIES_FOR_BOUNDS * patience
            && let Ok((exprs, found)) = self.execute(&plan, size)
        {
            let passed = Vec::from_iter(
                found.violations.iter().filter_map(|it| Some((it.site?, it.condition))),
            );
            let conditions = Vec::from_iter(passed.iter().map(|it| it.1));
            if most == SMALL_BOUND
                && !passed.is_empty()
                && (passed.iter().any(|it| it.0.head.is_none())
                    || !self.request.judge.has_few_cases(&exprs, &conditions))
            {
                return;
            }
            // A search that is known to end is worth the time that the solver needs to read it.
            let patience = patience
                + if most == MAX_BOUND { reading_time(exprs.count()) } else { Duration::ZERO };
            let doubts = self.request.judge.doubts(&exprs, &passed, patience);
            if doubts.is_empty() {
                self.settle_from((plan, exprs, found), size, patience);
                return;
            }
            for (site, is_sure) in doubts {
                // Each more call may double the work, and each more round only adds to it.
                let growth = if site.head.is_some() { 1 } else { 4 };
                let Method::Bound(bound) = plan.methods.entry(site).or_insert(Method::Bound(0))
                else {
                    return;
                };
                *bound += 1 + *bound / growth;
                if *bound > most || !is_sure {
                    return;
                }
            }
        }
    }

    /// The cycles to cut: all, or those that do not soon end on constants. With the size of the obligations.
    fn cuts(&self, are_all: bool) -> Option<(BTreeSet<Site>, usize)> {
        let mut sites = BTreeSet::new();
        if are_all {
            let orders = self
                .program
                .procedures
                .iter()
                .map(|(id, it)| (id, quod_ir::analysis::Order::of(it)));
            for (procedure, order) in orders {
                sites.extend(
                    order
                        .loops
                        .iter()
                        .filter(|it| it.1.is_some())
                        .map(|it| Site { procedure, head: Some(it.0) }),
                );
            }
        }
        while !self.is_over() {
            let methods =
                sites.iter().map(|&it| (it, Method::Induction(Default::default()))).collect();
            let plan = Plan { checks: BTreeSet::new(), ..self.plan(methods) };
            let found = self.execute(&plan, GLANCE).or_else(|TooLong(cycles)| {
                match cycles.into_iter().rfind(|it| !sites.contains(it)) {
                    Some(site) => Err(Some(site)),
                    None => self
                        .execute(&plan, MODERATE)
                        .map_err(|it| it.0.into_iter().rfind(|it| !sites.contains(it))),
                }
            });
            let size = found.as_ref().map_or(0, |it| it.0.count());
            let more = match found {
                Ok((_, found)) => Vec::from_iter(found.violations.iter().filter_map(|it| it.site)),
                Err(site) => vec![site?],
            };
            if more.is_empty() {
                return Some((sites, size));
            }
            sites.extend(more);
        }
        None
    }

    fn inductions(&self, sites: &BTreeSet<Site>, guesses: bool) -> Methods {
        let induction = |&site: &Site| {
            let mut facts = self.evidence.get(&site).cloned().unwrap_or_default();
            if guesses && !self.is_over() {
                templates::invariants(self.program, site, &mut facts);
            }
            facts.ranking.clear();
            (site, Method::Induction(facts))
        };
        sites.iter().map(induction).collect()
    }

    fn settle(
        &mut self,
        methods: Methods,
        size: (u64, usize),
        patience: Duration,
    ) -> Option<Methods> {
        let attempt = (methods.clone(), patience);
        if let Some(known) = self.tried.iter().find(|it| it.0 == attempt) {
            return known.1.clone();
        }
        let plan = Some(self.plan(methods)).filter(|_| !self.is_over())?;
        let executed = self.execute(&plan, size).ok();
        let left = executed
            .and_then(|(exprs, found)| self.settle_from((plan, exprs, found), size, patience));
        self.tried.push((attempt, left.clone()));
        left
    }

    /// Drops the facts, and then the checks, that are not shown, and keeps a proof of any that are left.
    /// Gives the methods with their facts that hold.
    fn settle_from(
        &mut self,
        (mut plan, mut exprs, mut found): (Plan, Exprs, Obligations),
        size: (u64, usize),
        patience: Duration,
    ) -> Option<Methods> {
        let (judge, mut is_ranked) = (self.request.judge, !plan.claims_termination(self.program));
        while !plan.checks.is_empty() {
            let doubts = |is_wanted: fn(&Violation) -> bool| {
                let conditions = found
                    .violations
                    .iter()
                    .filter(|it| is_wanted(it))
                    .map(|it| ((it.duty, it.fact), it.condition));
                Vec::from_iter(
                    judge.doubts(&exprs, &Vec::from_iter(conditions), patience).into_keys(),
                )
            };
            let mut failed = doubts(|it| it.fact.is_some());
            if failed.is_empty() && !is_ranked {
                is_ranked = true;
                if self.rank(&mut plan, size, patience).is_none() {
                    break;
                }
            } else if failed.is_empty() {
                failed = doubts(|it| it.fact.is_none());
                if failed.is_empty() {
                    self.left = &self.left - &plan.checks;
                    let methods = plan.methods.clone();
                    self.proofs.push((plan, exprs, found));
                    return Some(methods);
                }
            }
            drop_failed(&mut plan, &failed)?;
            (exprs, found) = self.execute(&plan, size).ok().filter(|_| !self.is_over())?;
        }
        Some(plan.methods)
    }

    fn rank(&self, plan: &mut Plan, size: (u64, usize), patience: Duration) -> Option<()> {
        for (site, facts) in inductions_in(&mut plan.methods) {
            facts.ranking =
                self.evidence.get(&site).map(|it| it.ranking.clone()).unwrap_or_default();
            templates::measures(self.program, site, facts);
        }
        let (exprs, found) = self.execute(plan, size).ok()?;
        for (site, facts) in inductions_in(&mut plan.methods) {
            let steps = Vec::from_iter(found.steps.iter().filter(|it| it.site == site));
            let chosen = ranking::choose(
                self.request.judge,
                &exprs,
                (&steps, facts.ranking.len()),
                patience,
            )?;
            facts.ranking = chosen.into_iter().map(|it| facts.ranking[it].clone()).collect();
        }
        Some(())
    }
}

fn inductions_in(
    methods: &mut Methods,
) -> impl Iterator<Item = (Site, &mut quod_recheck::Induction)> {
    methods.iter_mut().filter_map(|(&site, it)| {
        if let Method::Induction(facts) = it { Some((site, facts)) } else { None }
    })
}

/// `None` if what has failed cannot be left out.
fn drop_failed(plan: &mut Plan, failed: &[(Duty, Option<usize>)]) -> Option<()> {
    let mut facts = BTreeSet::new();
    for &failure in failed {
        match failure {
            (Duty::Check(check), _) => plan.checks.remove(&check),
            (Duty::Initial(site), Some(fact)) => facts.insert((site, false, fact)),
            (Duty::Kept(site), Some(fact)) => facts.insert((site, site.head.is_none(), fact)),
            _ => return None,
        };
    }
    for (site, is_summary, fact) in facts.into_iter().rev() {
        let Method::Induction(known) = plan.methods.get_mut(&site)? else { return None };
        if is_summary { &mut known.summary } else { &mut known.invariants }.remove(fact);
    }
    Some(())
}

//! Tries plans for the checks of one entry, from the cheapest, and mends each as the solvers object.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use quod_ir::{CheckId, EntryId, Program};
use quod_recheck::smt::Exprs;
use quod_recheck::{
    Duty, Limits, Method, Obligations, Plan, Site, TooLong, Violation, obligations,
};

use crate::evidence::Evidence;
use crate::{Request, ranking, templates};

/// For each query, in one pass over the plans after another.
const PATIENCE: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];
const DEPTHS: [u32; 5] = [1, 2, 4, 8, 20];
/// Steps and expressions: to see whether a loop runs on constants, for induction, and for a bounded search.
const GLANCE: (u64, usize) = (30_000, 20_000);
const MODERATE: (u64, usize) = (3_000_000, 200_000);
const EXHAUSTIVE: (u64, usize) = (1_000_000_000, 2_000_000);
const MAX_BOUND: u32 = 5_000;

pub struct Search<'a> {
    pub program: &'a Program,
    pub request: &'a Request<'a>,
    pub evidence: &'a Evidence,
    pub entry: EntryId,
    pub left: BTreeSet<CheckId>,
    pub tried: Vec<(Methods, Duration)>,
    pub proofs: &'a mut Vec<(Plan, Exprs, Obligations)>,
}

pub type Methods = BTreeMap<Site, Method>;

impl Search<'_> {
    /// `is_bounded` says that an engine has tried every execution.
    pub fn run(&mut self, is_bounded: bool) {
        for patience in PATIENCE {
            self.by_bounds(if is_bounded { (MODERATE, MAX_BOUND) } else { (GLANCE, 0) }, patience);
            let mut cuts = vec![self.cuts(false), self.cuts(true)];
            cuts.dedup();
            // Some facts hold only at a greater depth, so the engines' are also kept whole.
            let mut starts = Vec::new();
            for guesses in [false, true] {
                for sites in cuts.iter().flatten() {
                    let methods = self.inductions(sites, guesses);
                    starts.extend(self.settle(methods.clone(), MODERATE, patience));
                    self.deepen(&starts[starts.len().saturating_sub(1)..], &DEPTHS[..2], patience);
                    starts.extend(Some(methods).filter(|it| !guesses && !starts.contains(it)));
                }
            }
            self.by_bounds(
                if is_bounded { (EXHAUSTIVE, MAX_BOUND) } else { (MODERATE, 100) },
                patience,
            );
            self.deepen(&starts, &DEPTHS, patience);
        }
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
        let mut plan = self.plan(Methods::new());
        while !self.is_over()
            && let Ok((exprs, found)) = self.execute(&plan, size)
        {
            let passed = Vec::from_iter(
                found.violations.iter().filter_map(|it| Some((it.site?, it.condition))),
            );
            if most == 0 && !passed.is_empty() {
                return;
            }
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

    /// The cycles to cut: all, or those that do not soon end on constants.
    fn cuts(&self, are_all: bool) -> Option<BTreeSet<Site>> {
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
            let more = match found {
                Ok((_, found)) => Vec::from_iter(found.violations.iter().filter_map(|it| it.site)),
                Err(site) => vec![site?],
            };
            if more.is_empty() {
                return Some(sites);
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
        let is_new = !self.tried.contains(&(methods.clone(), patience));
        self.tried.push((methods.clone(), patience));
        let plan = Some(self.plan(methods)).filter(|_| is_new && !self.is_over())?;
        let (exprs, found) = self.execute(&plan, size).ok()?;
        self.settle_from((plan, exprs, found), size, patience)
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

//! Case splitting: when some inputs have few values that matter, each choice of them is searched
//! alone. With those inputs constant, products and quotients fold away before a solver sees them.

use std::collections::BTreeSet;

use crate::Task;
use crate::symbolic::{
    Domain, Executor, Halt, Limits, Possibility, Prover, Strategy, Unrolling, Workspace,
};

const MAX_CASES: u64 = 1 << 17;
/// For all the cases together: a few seconds.
const MAX_WORK: u64 = 200_000_000;
const MAX_WORK_OF_ONE: u64 = 2_000_000;
/// So many cases may be far dearer than the average before the split is given up.
const SAMPLED_CASES: u64 = 8;
/// About what it costs to ask the solver, when the inputs that are fixed do not settle a case.
const QUERY_WORK: u64 = 50_000;
const CASE_EFFORT: u32 = 2_000;
/// A new workspace is begun past this many terms, since cases share few.
const RECYCLED_TERMS: usize = 200_000;

pub struct Split {
    domains: Vec<Domain>,
    cases: u64,
}

impl Split {
    /// A split on the inputs with the smallest domains, if any is small.
    pub fn of(unrolling: &Unrolling) -> Option<Split> {
        let size = |domain: &Domain| domain.high.abs_diff(domain.low).saturating_add(1);
        let mut candidates: Vec<_> = unrolling.domains.iter().filter(|d| d.low < d.high).collect();
        candidates.sort_by_key(|domain| size(domain));
        let mut split = Split { domains: Vec::new(), cases: 1 };
        for domain in candidates {
            if size(domain) <= MAX_CASES / split.cases {
                split.cases *= size(domain);
                split.domains.push(domain.clone());
            }
        }
        (split.cases > 1).then_some(split)
    }

    /// Whether the search of all cases at once has come to cost about as much as the split would.
    pub fn is_due(&self, unrolling: &Unrolling) -> bool {
        !unrolling.cuts.is_empty() && unrolling.work > 20 * self.cases
    }

    /// Proves the checks that hold in every case. It gives up at a case that `rounds` do not exhaust.
    pub fn search(&self, task: &Task<'_>, rounds: u32) -> Result<(), Halt> {
        match self.search_all(task, rounds) {
            Err(Halt::TooLarge) => Ok(()),
            outcome => outcome,
        }
    }

    fn search_all(&self, task: &Task<'_>, rounds: u32) -> Result<(), Halt> {
        let mut holding: BTreeSet<_> = task.wanted().into_iter().collect();
        let (mut case, mut work) = (0, 0);
        while case < self.cases {
            let workspace = Workspace::new(task.subject);
            let mut prover = Prover::new(task, &workspace);
            while case < self.cases && workspace.terms.count() < RECYCLED_TERMS {
                let allowed =
                    (MAX_WORK / self.cases * SAMPLED_CASES).clamp(QUERY_WORK, MAX_WORK_OF_ONE);
                let limits = Limits { rounds, free_work: allowed, max_work: allowed };
                let (wanted, fixed) = (task.wanted(), self.case(case));
                let unrolling =
                    Executor::unroll(task, &workspace, &wanted, limits, Strategy::Case(&fixed))?;
                let doubts = prover.discharge(&unrolling, Some(CASE_EFFORT), |_| {})?;
                let cut = prover.any_of(&unrolling.cuts, Some(CASE_EFFORT))?;
                holding.retain(|&check| wanted.contains(&check) && !doubts.contains(check));
                if holding.is_empty()
                    || !doubts.hard.is_empty()
                    || !matches!(cut, Possibility::Impossible)
                {
                    return Ok(());
                }
                let queries = usize::from(!unrolling.cuts.is_empty()) + unrolling.obligations.len();
                (case, work) = (case + 1, work + unrolling.work + QUERY_WORK * queries as u64);
                if work > MAX_WORK / self.cases * (case + SAMPLED_CASES) {
                    return Ok(());
                }
            }
        }
        let wanted = task.wanted();
        task.prove(holding.into_iter().filter(|check| wanted.contains(check)));
        Ok(())
    }

    /// The domains, each with its `low` at its value in the nth case.
    fn case(&self, mut index: u64) -> Vec<Domain> {
        let mut fixed = self.domains.clone();
        for domain in &mut fixed {
            let size = domain.high.abs_diff(domain.low) + 1;
            domain.low += (index % size) as i64;
            index /= size;
        }
        fixed
    }
}

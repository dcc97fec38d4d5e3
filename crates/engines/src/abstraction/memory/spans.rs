//! Sets of bit positions, as runs.

/// Past this many runs, new ones are left out: the set is a lower bound.
const MAX_RUNS: usize = 64;

/// Sorted half-open runs, no two of which touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spans(Vec<(i128, i128)>);

impl Spans {
    pub fn covers(&self, start: i128, end: i128) -> bool {
        self.0.iter().any(|run| run.0 <= start && end <= run.1)
    }

    pub fn within(&self, start: i128, end: i128) -> impl Iterator<Item = (i128, i128)> {
        self.0.iter().map(move |run| (run.0.max(start), run.1.min(end))).filter(|run| run.0 < run.1)
    }

    pub fn insert(&mut self, start: i128, end: i128) {
        let first = self.0.partition_point(|run| run.1 < start);
        let last = self.0.partition_point(|run| run.0 <= end);
        if start < end && (first < last || self.0.len() < MAX_RUNS) {
            let touching = self.0.drain(first..last);
            let merged =
                touching.fold((start, end), |all, run| (all.0.min(run.0), all.1.max(run.1)));
            self.0.insert(first, merged);
        }
    }

    pub fn remove(&mut self, start: i128, end: i128) {
        self.0 = self.within(i128::MIN, start).chain(self.within(end, i128::MAX)).collect();
    }

    pub fn intersection(&self, other: &Spans) -> Spans {
        Spans(self.0.iter().flat_map(|run| other.within(run.0, run.1)).collect())
    }
}

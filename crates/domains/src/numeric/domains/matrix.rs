//! The difference-bound matrix of an octagon over the integers.

use crate::linear::INFINITE;

/// A larger bound counts as none, and a smaller one as the negation of this, so no sum overflows.
const MAX_BOUND: i128 = 1 << 78;

/// A variable or its negation: `2 * k` is variable `k`, and `2 * k + 1` is minus it.
pub type Literal = usize;

/// For each pair of literals, a bound on the first minus the second. So `(i, i ^ 1)` bounds twice
/// the literal `i`, and `(i, j)` always has the same bound as `(j ^ 1, i ^ 1)`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Matrix {
    size: usize,
    bounds: Vec<i128>,
}

fn clamped(bound: i128) -> i128 {
    if bound > MAX_BOUND { INFINITE } else { bound.max(-MAX_BOUND) }
}

impl Matrix {
    /// Over this many variables.
    pub fn from_fn(count: usize, bound: impl Fn(Literal, Literal) -> i128) -> Matrix {
        let (size, mut bounds) = (2 * count, Vec::with_capacity(4 * count * count));
        for i in 0..size {
            bounds.extend((0..size).map(|j| if i == j { 0 } else { clamped(bound(i, j)) }));
        }
        Matrix { size, bounds }
    }

    pub fn get(&self, i: Literal, j: Literal) -> i128 {
        self.bounds[i * self.size + j]
    }

    /// The greatest value of a literal.
    pub fn most(&self, i: Literal) -> i128 {
        let twice = self.get(i, i ^ 1);
        if twice == INFINITE { twice } else { twice >> 1 }
    }

    pub fn is_within(&self, other: &Matrix) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own <= other)
    }

    /// Gives whether the bound is new. The matrix is then no longer closed.
    pub fn lower(&mut self, i: Literal, j: Literal, bound: i128) -> bool {
        let is_new = clamped(bound) < self.get(i, j);
        if is_new {
            self.bounds[i * self.size + j] = clamped(bound);
            self.bounds[(j ^ 1) * self.size + (i ^ 1)] = clamped(bound);
        }
        is_new
    }

    /// The tight closure (Bagnara, Hill and Zaffanella, 2008) of a matrix that was closed before
    /// bounds between these variables were lowered. Gives `None` if it has no integer point.
    pub fn close(&mut self, variables: impl IntoIterator<Item = usize>) -> Option<()> {
        let size = self.size;
        for k in variables.into_iter().flat_map(|variable| [2 * variable, 2 * variable + 1]) {
            for i in 0..size {
                self.relax(i, k);
            }
        }
        (0..size).all(|i| self.get(i, i) >= 0).then_some(())?;
        let most: Vec<_> = (0..size).map(|i| self.most(i)).collect();
        for (i, row) in self.bounds.chunks_mut(size.max(1)).enumerate() {
            for (j, bound) in row.iter_mut().enumerate() {
                *bound = clamped(most[i] + most[j ^ 1]).min(*bound);
            }
        }
        (0..size).all(|i| self.get(i, i) >= 0).then_some(())
    }

    /// The same after any bounds of one variable were lowered.
    pub fn close_around(&mut self, variable: usize) -> Option<()> {
        for i in [2 * variable, 2 * variable + 1] {
            (0..self.size).filter(|k| k / 2 != variable).for_each(|k| self.relax(i, k));
            for j in 0..self.size {
                self.bounds[(j ^ 1) * self.size + (i ^ 1)] = self.get(i, j);
            }
        }
        for i in [2 * variable, 2 * variable + 1] {
            (0..self.size).for_each(|k| self.relax(i, k));
        }
        self.close([variable])
    }

    /// Lowers each bound in row `i` to that of the path through `k`.
    fn relax(&mut self, i: Literal, k: Literal) {
        let (first, size) = (self.get(i, k), self.size);
        if first == INFINITE {
            return;
        }
        for j in 0..size {
            let (path, bound) = (first + self.bounds[k * size + j], &mut self.bounds[i * size + j]);
            if path < *bound {
                *bound = clamped(path);
            }
        }
    }
}

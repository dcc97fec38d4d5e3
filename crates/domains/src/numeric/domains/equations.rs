//! A system of linear equations in reduced echelon form. One that grows too large is dropped.

use quod_logic::Symbol;

use crate::numbers::gcd;
use crate::numeric::Row;

const MAX_ROWS: usize = 32;

/// Each row is zero. Its last symbol, the pivot, is in no other row, and they are sorted by it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Equations(Vec<Row>);

fn pivot(row: &Row) -> Option<(Symbol, i128)> {
    row.terms().last()
}

/// The least multiple with a positive pivot. `None` if no integers make it zero.
fn normal(row: Row) -> Option<Row> {
    let row = if pivot(&row).is_some_and(|pivot| pivot.1 < 0) { row.negated() } else { row };
    let reduced = row.reduced();
    let has_root =
        reduced == row.negated().reduced().negated() && (row.arity() > 0 || row.constant == 0);
    has_root.then_some(reduced)
}

impl Equations {
    pub fn rows(&self) -> &[Row] {
        &self.0
    }

    pub fn mentions(&self, symbol: Symbol) -> bool {
        self.0.iter().any(|row| row.factor(symbol) != 0)
    }

    /// A form with no pivot in it that equals a positive multiple of `form`, and that multiple.
    pub fn residue(&self, form: &Row) -> Option<(Row, i128)> {
        form.terms().try_fold((*form, 1_i128), |(rest, scale), (symbol, _)| {
            let Ok(at) = self.position(symbol) else { return Some((rest, scale)) };
            let (rest, times) = rest.eliminate(symbol, &self.0[at])?;
            Some((rest, scale.checked_mul(times)?))
        })
    }

    fn position(&self, symbol: Symbol) -> Result<usize, usize> {
        self.0.binary_search_by_key(&Some(symbol), |row| pivot(row).map(|pivot| pivot.0))
    }

    pub fn implies(&self, row: &Row) -> bool {
        self.residue(row).is_some_and(|(rest, _)| rest == Row::constant(0))
    }

    /// Gives `None` if it leaves no integer solution.
    pub fn add(&mut self, row: &Row) -> Option<()> {
        let Some((rest, _)) = self.residue(row) else { return Some(()) };
        let row = normal(rest)?;
        if let Some((symbol, _)) = pivot(&row)
            && self.0.len() < MAX_ROWS
            && let Err(at) = self.position(symbol)
        {
            self.0.insert(at, row);
            self.eliminate(symbol, &row, at + 1)?;
        }
        Some(())
    }

    /// From the rows from `first` on. One that no integers then satisfy is dropped, and gives `None`.
    fn eliminate(&mut self, symbol: Symbol, by: &Row, first: usize) -> Option<()> {
        let (later, mut is_solvable) = (self.0.split_off(first), true);
        for row in later {
            if row.factor(symbol) == 0 {
                self.0.push(row);
            } else if let Some((rest, _)) = row.eliminate(symbol, by) {
                let rest = normal(rest);
                is_solvable &= rest.is_some();
                self.0.extend(rest);
            }
        }
        is_solvable.then_some(())
    }

    /// Keeps what the equations imply of the other symbols, and gives the row that it used up.
    pub fn project_out(&mut self, symbol: Symbol) -> Option<Row> {
        let at = self.0.iter().position(|row| row.factor(symbol) != 0)?;
        let row = self.0.remove(at);
        self.eliminate(symbol, &row, at);
        Some(row)
    }

    /// The affine hull: the combinations of its rows that `other` implies too.
    pub fn hull(&self, other: &Equations) -> Equations {
        // Each is a combination with its residue by `other`, which Gauss's method brings to zero.
        let (mut hull, mut used) = (Equations::default(), Vec::<(Row, Row)>::new());
        for row in &self.0 {
            let start = other.residue(row).and_then(|(rest, k)| Some((row.scaled(k)?, rest)));
            let reduced = used.iter().fold(start, |pair, (used_row, used_rest)| {
                let (row, rest) = pair?;
                let (a, b) = match pivot(used_rest) {
                    Some((symbol, factor)) => (rest.factor(symbol), factor),
                    None => (rest.constant, used_rest.constant),
                };
                if a == 0 {
                    return pair;
                }
                let (a, b) = (a / gcd(a, b), b / gcd(a, b));
                row.combine(b, used_row, -a).zip(rest.combine(b, used_rest, -a))
            });
            match reduced {
                Some((row, rest)) if rest == Row::constant(0) => _ = hull.add(&row),
                pair => used.extend(pair),
            }
        }
        hull
    }
}

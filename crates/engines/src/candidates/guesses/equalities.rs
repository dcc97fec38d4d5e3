//! Equations that give one variable as a sum of multiples of the others, fitted to the samples.

use num_integer::gcd;
use quod_ir::Operator;

use crate::candidates::expr::Expr;
use crate::candidates::site::{Site, Term};

/// Fewer samples than this fit anything.
const MIN_SAMPLES: usize = 12;
const MAX_FACTOR: i128 = 1000;
/// Products are tried where there are no more scalars than this.
const MAX_MULTIPLIED: usize = 6;

#[derive(Default)]
pub struct Solutions {
    pub equalities: Vec<Expr>,
    /// Variables that the loop changes, each with another way to say it.
    pub values: Vec<(Expr, Expr)>,
}

/// A combination of the columns: its value in each sample, then its factor for each column.
type Row = Vec<i128>;

pub fn solve(site: &Site<'_>) -> Solutions {
    let (mut solutions, count) = (Solutions::default(), site.screen().len());
    let mut scalars: Vec<_> =
        site.scalars.iter().filter(|it| !it.term.values.contains(&None)).collect();
    scalars.sort_by_key(|it| {
        (it.is_changing, !it.is_index, !site.guards().any(|guard| guard.contains(&it.term.expr)))
    });
    let mut columns = vec![site.term(Expr::integer(1), 0)];
    // A large size is a variable as far as the samples go.
    columns
        .extend(site.ends.iter().filter(|it| it.expr.constant().is_some_and(|it| it > 2)).cloned());
    columns.extend(scalars.iter().map(|it| it.term.clone()));
    let linear = columns.len();
    for (index, a) in scalars.iter().enumerate().filter(|_| scalars.len() <= MAX_MULTIPLIED) {
        let factors =
            scalars[..=index].iter().filter(|it| a.is_index && (it.is_index || !it.is_changing));
        columns
            .extend(factors.map(|b| site.term(a.term.expr.with(Operator::Mul, &b.term.expr), 0)));
    }
    let (mut basis, mut dependent): (Vec<Row>, Vec<&Expr>) = Default::default();
    for (index, column) in columns.iter().enumerate().filter(|_| count >= MIN_SAMPLES) {
        if index >= linear && dependent.iter().any(|it| column.expr.contains(it)) {
            continue;
        }
        let mut row: Row = column.values.iter().map(|it| it.unwrap_or(0)).collect();
        row.extend((0..columns.len()).map(|it| i128::from(it == index)));
        site.simulator.spend((row.len() * basis.len()) as u64);
        let Some(row) = basis.iter().try_fold(row, |row, other| eliminate(&row, other)) else {
            continue;
        };
        if row[..count].iter().any(|&it| it != 0) {
            basis.push(row);
            continue;
        }
        dependent.push(&column.expr);
        if site.scope.may_change(&column.expr) && row.iter().all(|it| it.abs() <= MAX_FACTOR) {
            solutions.add(site, &columns, &row[count..], index.min(linear - 1));
        }
    }
    solutions
}

impl Solutions {
    /// The sum of the columns times `factors` is zero. The last of them up to `last` goes on the left.
    fn add(&mut self, site: &Site<'_>, columns: &[Term], factors: &[i128], last: usize) {
        let Some(subject) = factors[..=last].iter().rposition(|&it| it != 0) else { return };
        let terms = columns.iter().map(|it| it.expr.clone()).zip(factors.iter().copied());
        let zero = Expr::sum(terms, 0).times(factors[subject].signum());
        let left = columns[subject].expr.times(factors[subject].abs());
        let equality = left.equals(&left.minus(&zero));
        if site.always(&equality) {
            self.equalities.push(equality);
            for (term, factor) in zero.linear().0.into_iter().filter(|it| it.1.abs() == 1) {
                if site.changing().any(|it| it.term.expr == term) {
                    self.values.push((term.clone(), term.minus(&zero.times(factor))));
                }
            }
        }
    }
}

/// `row`, made zero where `other` first is not. `None` if the numbers grow too large.
fn eliminate(row: &Row, other: &Row) -> Option<Row> {
    let pivot = other.iter().position(|&it| it != 0)?;
    let combine = |(a, b): (&i128, &i128)| {
        a.checked_mul(other[pivot])?
            .checked_sub(b.checked_mul(row[pivot])?)
            .filter(|it| *it != i128::MIN)
    };
    let combined: Row = row.iter().zip(other).map(combine).collect::<Option<_>>()?;
    let common = combined.iter().fold(0, |all, &it| if all == 1 { 1 } else { gcd(all, it) }).max(1);
    Some(combined.into_iter().map(|it| it / common).collect())
}

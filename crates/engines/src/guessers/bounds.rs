//! Bounds and congruences of single columns, and of their sums and differences in pairs.

use num_integer::Integer;

use super::equalities::Polynomial;
use super::samples::Row;

/// A bound this near to zero, or to a constant of the program, is unlikely to be an accident.
const NEAR: i128 = 1;
/// With fewer different values than this, any stride fits.
const VALUES_FOR_A_STRIDE: usize = 4;

/// A sum of one or two columns, with its values.
pub struct Form {
    sum: Polynomial,
    least: i128,
    most: i128,
    stride: i128,
}

impl Form {
    fn of(rows: &[Row], parts: &[(i128, usize)]) -> Form {
        let value = |row: &Row| parts.iter().map(|&(sign, at)| sign * row[at]).sum::<i128>();
        let first = rows.first().map_or(0, value);
        let sum = parts.iter().map(|&(sign, at)| (sign, vec![at])).collect();
        let mut form = Form { sum, least: first, most: first, stride: 0 };
        for value in rows.iter().map(value) {
            (form.least, form.most) = (form.least.min(value), form.most.max(value));
            if form.stride != 1 {
                form.stride = form.stride.gcd(&(value - first));
            }
        }
        form
    }

    /// `sign * self - end`.
    fn less(&self, sign: i128, end: i128) -> Polynomial {
        let parts = self.sum.iter().map(|(coefficient, at)| (sign * coefficient, at.clone()));
        parts.chain((end != 0).then(|| (-end, Vec::new()))).collect()
    }

    fn end(&self, sign: i128) -> i128 {
        if sign > 0 { self.most } else { -self.least }
    }

    fn has_stride(&self) -> bool {
        self.stride > 1 && (self.most - self.least) / self.stride >= VALUES_FOR_A_STRIDE as i128
    }
}

#[derive(Default)]
pub struct Fits {
    /// Sums that are at most zero.
    pub bounds: Vec<Polynomial>,
    /// Sums that are multiples of a number.
    pub multiples: Vec<(Polynomial, i128)>,
}

/// `constants` are in order.
pub fn fit(rows: &[Row], columns: &[usize], constants: &[i128]) -> Fits {
    let mut fits = Fits::default();
    let is_likely = |end: i128| constants.iter().any(|it| (it.abs() - end.abs()).abs() <= NEAR);
    let singles: Vec<_> = columns.iter().map(|&at| Form::of(rows, &[(1, at)])).collect();
    for (single, sign) in singles.iter().flat_map(|single| [(single, 1), (single, -1)]) {
        let end = single.end(sign);
        // Small runs stop short of the real bound, which may be the next constant.
        let further = constants.iter().map(|it| sign * it).filter(|&it| it > end + NEAR);
        let beyond = further.min().filter(|_| end > NEAR);
        let ends = is_likely(end).then_some(end).into_iter().chain(beyond);
        fits.bounds.extend(ends.filter(|_| single.stride != 0).map(|end| single.less(sign, end)));
    }
    let strided = singles.iter().filter(|single| single.has_stride());
    fits.multiples
        .extend(strided.map(|it| (it.less(1, it.least.rem_euclid(it.stride)), it.stride)));
    for (a, b) in (0..columns.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let (first, second) = (&singles[a], &singles[b]);
        for factor in [-1, 1].into_iter().filter(|_| first.stride != 0 && second.stride != 0) {
            let pair = Form::of(rows, &[(1, columns[a]), (factor, columns[b])]);
            for sign in [1, -1].into_iter().filter(|_| pair.stride != 0) {
                let (end, ends) = (pair.end(sign), [first.end(sign), second.end(sign * factor)]);
                let is_implied = end == ends[0] + ends[1] && ends.into_iter().all(is_likely);
                let is_near = end.abs() <= NEAR + 1
                    || (is_likely(end) && ends.iter().all(|it| (it - end).abs() > NEAR + 1));
                if is_near && !is_implied {
                    fits.bounds.push(pair.less(sign, end));
                }
            }
            let is_new =
                pair.stride > first.stride.gcd(&second.stride) && (factor < 0 || pair.stride > 2);
            if pair.has_stride() && is_new {
                fits.multiples
                    .push((pair.less(1, pair.least.rem_euclid(pair.stride)), pair.stride));
            }
        }
    }
    fits
}

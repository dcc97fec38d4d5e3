//! Polynomials that are zero on all samples, by null space (Nguyen et al., "Using dynamic analysis
//! to discover polynomial and array invariants", 2012). Monomials are taken in order of degree, and
//! the multiples of one that depends on others are skipped (Möller and Buchberger, 1982).

use super::field;
use super::samples::Row;

/// Each part is a coefficient and the columns that it multiplies. The last part leads.
pub type Polynomial = Vec<(i128, Vec<usize>)>;

const MAX_MONOMIALS: usize = 170;
/// A fit needs this many more rows than monomials, lest it be an accident.
const SPARE_ROWS: usize = 12;
const MAX_PARTS: usize = 16;

/// A monomial's values less those of earlier ones, scaled to be 1 in the row `pivot`.
struct Reduced {
    pivot: usize,
    values: Vec<u64>,
    /// The multiples of the independent monomials that it is the sum of.
    recipe: Vec<u64>,
}

/// The equalities of at most this degree, and the columns that no linear one determines.
pub fn fit(
    rows: &[Row],
    columns: &[usize],
    degree: usize,
    keep_going: &dyn Fn() -> bool,
) -> (Vec<Polynomial>, Vec<usize>) {
    let (mut found, mut basis) = (Vec::new(), Vec::<Reduced>::new());
    let mut independent: Vec<Vec<usize>> = Vec::new();
    let mut candidates = vec![Vec::new()];
    for level in 0..=degree {
        let count = independent.len() + candidates.len();
        if level > 1 && (count > MAX_MONOMIALS || count + count / 2 + SPARE_ROWS > rows.len()) {
            break;
        }
        let start = independent.len();
        for monomial in candidates.into_iter().take_while(|_| keep_going()) {
            let value = |row: &Row| {
                monomial.iter().fold(1, |it, &at| field::product(it, field::of(row[at])))
            };
            let mut values: Vec<_> = rows.iter().map(value).collect();
            let mut recipe = vec![0; independent.len()];
            recipe.push(1);
            for earlier in &basis {
                let factor = values[earlier.pivot];
                field::subtract(&mut values, factor, &earlier.values);
                field::subtract(&mut recipe, factor, &earlier.recipe);
            }
            if let Some(pivot) = values.iter().position(|&value| value != 0) {
                let inverse = field::inverse(values[pivot]);
                values
                    .iter_mut()
                    .chain(&mut recipe)
                    .for_each(|it| *it = field::product(*it, inverse));
                basis.push(Reduced { pivot, values, recipe });
                independent.push(monomial);
            } else if let Some(coefficients) = field::integers(&recipe) {
                let parts =
                    coefficients.into_iter().zip(independent.iter().cloned().chain([monomial]));
                let polynomial: Polynomial = parts.filter(|part| part.0 != 0).collect();
                found.extend((polynomial.len() <= MAX_PARTS).then_some(polynomial));
            }
        }
        candidates = multiples(&independent[start..], columns);
    }
    (found, independent.iter().filter(|it| it.len() == 1).map(|it| it[0]).collect())
}

/// The monomials of the next degree all of whose factors are among these.
fn multiples(monomials: &[Vec<usize>], columns: &[usize]) -> Vec<Vec<usize>> {
    let mut multiples = Vec::new();
    for monomial in monomials {
        for &column in
            columns.iter().filter(|&column| monomial.last().is_none_or(|it| it <= column))
        {
            let multiple = [&monomial[..], &[column]].concat();
            let without = |at: usize| [&multiple[..at], &multiple[at + 1..]].concat();
            if (0..multiple.len()).all(|at| monomials.contains(&without(at))) {
                multiples.push(multiple);
            }
        }
    }
    multiples
}

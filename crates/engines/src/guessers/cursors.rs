//! Guesses for loops that move through a buffer: how each position, in a variable or in memory,
//! stands to its first value and to the others. They need no samples, which such loops seldom give.

use quod_ir::{Action, Representation};
use quod_logic::{Sort, Term, Terms};

use super::fitting::Fitter;
use crate::symbolic::{Site, Word};

/// Of those that the loop changes, and of those that it does not.
const MAX_NUMBERS: usize = 6;

#[derive(Clone, Copy)]
struct Number {
    now: Term,
    first: Term,
    /// `None` in memory, which has no types.
    is_signed: Option<bool>,
}

impl Fitter<'_> {
    pub fn cursors(&self) -> Vec<Term> {
        let (terms, Some((mut moving, mut fixed))) = (self.terms, self.numbers()) else {
            return Vec::new();
        };
        moving.truncate(MAX_NUMBERS);
        fixed.truncate(MAX_NUMBERS);
        let (stays, is_wide) =
            (|it: &Number| terms.eq(it.now, it.first), |it: &&Number| terms.width(it.now) > 8);
        let mut guesses = Vec::from_iter(moving.iter().map(stays));
        for cursor in moving.iter().filter(is_wide) {
            let (start, others) = (Number { now: cursor.first, ..*cursor }, || {
                moving.iter().filter(|it| it.now != cursor.now)
            });
            guesses.extend(at_most(terms, &start, cursor).chain(at_most(terms, cursor, &start)));
            guesses.extend(others().map(|other| terms.or(stays(other), terms.not(stays(cursor)))));
            let floors =
                [0, -1].map(|it| terms.sle(terms.int(terms.width(cursor.now), it), cursor.now));
            guesses.extend(floors.into_iter().filter(|_| cursor.is_signed != Some(false)));
            for limit in fixed.iter().chain(others()).filter(is_wide) {
                // A position that starts beyond its limit does not move.
                guesses.extend(
                    at_most(terms, cursor, limit)
                        .flat_map(|within| [within, terms.or(within, stays(cursor))]),
                );
                guesses.extend(at_most(terms, limit, cursor).map(|it| terms.not(it)));
            }
        }
        let is_sampled = |&guess: &Term| {
            let mut is_sampled = true;
            terms.table().for_each_symbol(guess, |symbol| {
                is_sampled &= self.samples.columns.iter().any(|it| it.symbol == symbol)
            });
            is_sampled
        };
        let (sampled, others): (Vec<_>, Vec<_>) = guesses.into_iter().partition(is_sampled);
        [self.samples.weed(terms, sampled), others].concat()
    }

    /// Those that the loop may change, and the others. `None` unless it has a pointer.
    fn numbers(&self) -> Option<(Vec<Number>, Vec<Number>)> {
        let (subject, Site::Head(procedure, head)) = (self.task.subject, self.samples.site) else {
            return None;
        };
        let (program, shape) = (subject.program, subject.shape(procedure));
        let (range, live) = (shape.order.loops[head]?, shape.liveness.at_start(head));
        live.iter().find(|&id| program.variables[id].sort.is_pointer())?;
        let blocks = shape.order.blocks[range.start as usize..range.end as usize].iter();
        let actions = Vec::from_iter(
            blocks
                .flat_map(|&it| &program.procedures[procedure].blocks[it].statements)
                .map(|it| &it.action),
        );
        let is_assigned = |id| actions.iter().any(|it| it.target() == Some(id));
        let writes =
            actions.iter().any(|it| matches!(it, Action::Store { .. } | Action::Call { .. }));
        let number = |words: [Word; 2], sort, is_signed| {
            let [now, first] = words.map(|word| self.terms.symbol(word.symbol(program), sort));
            Number { now, first, is_signed }
        };
        let (mut moving, mut fixed) = (Vec::new(), Vec::new());
        for (index, cell) in (0..).zip(subject.cells()) {
            if cell.procedure == procedure
                && live.contains(cell.pointer)
                && !is_assigned(cell.pointer)
            {
                let words =
                    [false, true].map(|is_earlier| Word::Cell { number: index, is_earlier });
                if writes { &mut moving } else { &mut fixed }.push(number(words, cell.sort, None));
            }
        }
        for id in live.iter() {
            let variable = &program.variables[id];
            if let (
                Sort::Bits(..=64),
                Some(shown @ (Representation::Signed | Representation::Unsigned)),
            ) = (variable.sort, variable.shown)
            {
                let found = number(
                    [Word::Now(id), Word::Earlier(id)],
                    variable.sort,
                    Some(shown == Representation::Signed),
                );
                if is_assigned(id) { &mut moving } else { &mut fixed }.push(found);
            }
        }
        Some((moving, fixed))
    }
}

/// `low <= high`, as each that has a type is read. A cell is read as its partner is, or in both ways.
fn at_most(terms: &Terms, low: &Number, high: &Number) -> impl Iterator<Item = Term> {
    let (known, width) =
        (low.is_signed.or(high.is_signed), terms.width(low.now).max(terms.width(high.now)));
    let (low, high) = (*low, *high);
    [false, true].into_iter().filter(move |&it| known.is_none_or(|known| known == it)).map(
        move |guess| {
            let signs = [low, high].map(|it| it.is_signed.unwrap_or(guess));
            let width = if signs[0] == signs[1] { width } else { width + 1 };
            let (a, b) =
                (terms.resize(low.now, width, signs[0]), terms.resize(high.now, width, signs[1]));
            if signs.contains(&true) { terms.sle(a, b) } else { terms.ule(a, b) }
        },
    )
}

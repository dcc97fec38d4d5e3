//! The regions of memory that a loop writes.

use quod_ir::Time;

use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::note;
use crate::candidates::simulation::{Value, bytes_of};
use crate::candidates::site::{Array, Site, Term};

/// A start and a size.
type Region = [Expr; 2];

/// Each says that memory is as it was before the loop, but for some regions. The tightest is first.
pub fn frames(site: &Site<'_>) -> Vec<Expr> {
    let mut choices = vec![Vec::new()];
    if site.scope.effects.writes_memory {
        let (width, is_fixed) = (site.simulator.program.pointer_width, |it: &Expr| {
            !it.is_plain() || !site.scope.may_change(it)
        });
        let cells = site.reading.writes.iter().map(|it| site.scope.localise(&it.cell));
        let cells = cells.chain(site.changing().map(|it| it.term.expr.clone()));
        let mut fixed: Vec<Region> = Vec::new();
        for cell in
            cells.filter(|it| site.scope.admits(it) && Array::of(it).is_none() && site.moves(it))
        {
            if let (Op::Load(_, ty), [pointer]) = (cell.op(), cell.operands())
                && is_fixed(pointer)
            {
                note(&mut fixed, [pointer.clone(), Expr::integer(bytes_of(*ty, width).into())]);
            }
        }
        let written: Vec<_> = site.arrays.iter().filter(|it| site.writes(it)).collect();
        let ranges = |reach| {
            written
                .iter()
                .filter_map(|it| range_written(site, it, reach))
                .chain(fixed.clone())
                .collect()
        };
        let most = Expr::integer(site.simulator.program.max_size().min(1 << 40).into());
        let whole = written.iter().map(|it| [it.start.split_pointer().0, most.clone()]);
        choices = vec![ranges(4), ranges(0)];
        choices.extend(promised(site));
        choices.push(whole.chain(fixed.clone()).collect());
    }
    let mut frames = Vec::new();
    for regions in choices {
        let frame =
            Expr::new(Op::Unchanged(Time::LoopEntry.label(), Time::Here.label()), regions.concat());
        if site.always(&frame) {
            note(&mut frames, frame);
        }
    }
    frames
}

/// The frames of the contract.
fn promised(site: &Site<'_>) -> Vec<Vec<Region>> {
    let frames = site.reading.goals.iter().filter(|it| matches!(it.op(), Op::Unchanged(..)));
    let regions = |frame: &Expr| {
        let pairs =
            frame.operands().chunks(2).map(|it| [0, 1].map(|nth| site.scope.localise(&it[nth])));
        pairs.filter(|pair| pair.iter().all(|it| site.scope.admits(it))).collect()
    };
    frames.map(regions).collect()
}

/// The narrowest range that holds all changed elements, between ends that the loop keeps.
fn range_written(site: &Site<'_>, array: &Array, reach: u32) -> Option<Region> {
    let (simulator, (stride, _)) = (site.simulator, array.layout?);
    let mut changed = Vec::new();
    for state in site.samples.states.iter().filter(|it| site.is_apart(array, it)) {
        let Value::Pointer(object, start) = state.value(simulator, &array.start) else {
            return None;
        };
        let offsets = state.changes().into_iter().filter(|it| it.0 == object);
        let indices: Vec<_> =
            offsets.map(|it| (i128::from(it.1) - i128::from(start)).div_euclid(stride)).collect();
        changed.extend(
            indices.iter().min().zip(indices.iter().max()).map(|(low, high)| (state, *low, *high)),
        );
    }
    let ends = || {
        site.ends.iter().filter(|it| {
            it.cost <= reach
                && (it.expr.is_read() && !site.moves(&it.expr) || !site.scope.may_change(&it.expr))
        })
    };
    let total = |end: &Term| {
        changed.iter().filter_map(|it| it.0.value(simulator, &end.expr).int()).sum::<i128>()
    };
    let fits = |end: &Term, is_low: bool| {
        changed.iter().all(|(state, low, high)| {
            state
                .value(simulator, &end.expr)
                .int()
                .is_some_and(|it| if is_low { it <= *low } else { it > *high })
        })
    };
    let low = ends().filter(|it| fits(it, true)).min_by_key(|it| (it.cost > 2, -total(it)))?;
    let high = ends().filter(|it| fits(it, false)).min_by_key(|it| (it.cost > 2, total(it)))?;
    Some([array.address(&low.expr), high.expr.minus(&low.expr).times(stride)])
}

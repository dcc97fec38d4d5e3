//! Small stand-ins for a program's large sizes, so that a loop of 100,000 rounds takes five.
//!
//! A constant near a small multiple of a size shrinks with it, so `2 * N - 1` keeps its meaning.
//! Guesses keep the real constants: only their evaluation shrinks them.

use quod_ir::{Action, ProcedureId, VariableId};
use quod_logic::{Kind, Term, signed};

use crate::Task;

const LEAST_SIZE: i128 = 32;
const GREATEST_SIZE: i128 = 1 << 30;
const MAX_MULTIPLE: i128 = 64;
const MAX_SIZES: usize = 8;

pub struct Scale {
    /// Each with the greatest multiple of it that bounds a loop.
    sizes: Vec<(i128, i128)>,
}

impl Scale {
    pub fn of(task: &Task<'_>, procedures: &[ProcedureId]) -> Scale {
        let mut scale = Scale { sizes: Vec::new() };
        let mut bounds = loop_bounds(task, procedures);
        bounds.retain(|it| (LEAST_SIZE..GREATEST_SIZE).contains(it));
        bounds.sort_unstable();
        for bound in bounds {
            let roundness = |it: &i128| (it % 10 == 0, it.trailing_zeros());
            match scale.multiple(bound) {
                Some((nth, times, _)) => scale.sizes[nth].1 = times,
                None if scale.sizes.len() == MAX_SIZES => {}
                None => scale
                    .sizes
                    .extend((bound - 2..=bound + 2).max_by_key(roundness).map(|it| (it, 1))),
            }
        }
        scale
    }

    /// What stands for `constant` in an execution whose sizes are about `small`.
    #[inline]
    pub fn shrunk(&self, constant: i128, small: i128) -> i128 {
        if self.sizes.is_empty() || constant.unsigned_abs() >> 40 != 0 {
            return constant;
        }
        self.multiple(constant.abs()).map_or(constant, |(nth, times, rest)| {
            let size = ((small + nth as i128 % 2) * 2 / (self.sizes[nth].1 + 1)).max(2);
            (times * size + rest) * constant.signum()
        })
    }

    /// Which size it is near a multiple of, how many times that, and how much more.
    fn multiple(&self, constant: i128) -> Option<(usize, i128, i128)> {
        self.sizes.iter().enumerate().find_map(|(nth, &(size, _))| {
            let times = (constant + size / 2) / size;
            let rest = constant - times * size;
            let is_near = rest.abs() <= (size / 12).min(40);
            ((1..=MAX_MULTIPLE).contains(&times) && is_near).then_some((nth, times, rest))
        })
    }
}

/// The constants in the conditions that leave loops, and those assigned to their variables.
fn loop_bounds(task: &Task<'_>, procedures: &[ProcedureId]) -> Vec<i128> {
    let program = task.subject.program;
    let (mut pending, mut assigned): (Vec<Term>, Vec<(VariableId, Term)>) = Default::default();
    for &id in procedures {
        let (order, blocks) = (&task.subject.shape(id).order, &program.procedures[id].blocks);
        for range in order.loops.values().flatten().map(|it| it.start..it.end) {
            let exits = range.clone().map(|at| blocks[order.blocks[at as usize]].exit);
            let leaves = |next| !range.contains(&order.position[next]);
            pending
                .extend(exits.filter(|it| it.successors().any(leaves)).filter_map(|it| it.term()));
        }
        for statement in blocks.values().flat_map(|it| &it.statements) {
            match &statement.action {
                Action::Assign { target, value } => assigned.push((*target, *value)),
                Action::Call { callee, arguments, .. } => {
                    let parameters = program.procedures[*callee].parameters.iter();
                    assigned.extend(parameters.copied().zip(arguments.iter().copied()));
                }
                _ => {}
            }
        }
    }
    assigned.sort_by_key(|it| it.0);
    let (mut bounds, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    while let Some(term) = pending.pop() {
        match program.terms.kind(term) {
            _ if !seen.insert(term) => {}
            Kind::Const(value) => bounds.push(signed(value, program.terms.sort(term).width())),
            Kind::Symbol(symbol) => {
                let first = assigned.partition_point(|it| it.0 < symbol.into());
                let own = assigned[first..].iter().take_while(|it| it.0 == symbol.into());
                pending.extend(own.map(|it| it.1));
            }
            kind => pending.extend(kind.operands()),
        }
    }
    bounds
}

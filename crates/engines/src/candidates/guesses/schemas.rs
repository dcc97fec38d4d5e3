//! Variations of a formula: a variable, an argument or a bound replaced by a term of the loop.

use quod_ir::{Operator, Type};

use super::{Breadth, Guesses};
use crate::candidates::expr::{Expr, Name, Op};
use crate::candidates::simulation::Value;
use crate::candidates::site::Term;

/// Of a formula's variables, and of its arguments and bounds, only so many are varied.
const MAX_SPOTS: usize = 6;

/// What is replaced. There are far fewer ways to replace variables, so those are tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    Variables,
    Spots,
}

fn slot(nth: usize) -> Name {
    Name::hole((1 << 30) + nth)
}

impl<'a> Guesses<'a> {
    /// Offers `claim` of `original` and of its variations.
    pub(super) fn vary(
        &mut self,
        original: &Expr,
        cost: u32,
        parts: Parts,
        claim: &dyn Fn(&Expr) -> Expr,
    ) {
        let site = self.site;
        let is_blind = site.screen().is_empty() || site.simulator.theory.is_opaque(original);
        let reach = if is_blind {
            0
        } else if original.is_plain() {
            1
        } else {
            self.reach()
        };
        let ends = |reach: u32| site.ends.iter().filter(|it| it.cost <= reach).collect::<Vec<_>>();
        let moving: Vec<_> = site.changing().map(|it| &it.term).collect();
        let mut values: Vec<_> =
            site.data.iter().filter(|it| it.cost <= reach.saturating_add(1)).collect();
        values.extend(ends(reach.min(1)));
        let mut try_all = |schema: Expr, pools: &[&[&Term]], extra: u32| {
            if parts == Parts::Variables {
                self.instances(&claim(&schema), pools, cost + extra, is_blind);
            }
        };
        try_all(original.clone(), &[], 0);
        let scalars = site.scalars.iter().filter(|it| original.contains(&it.term.expr));
        let scalars: Vec<_> = scalars.take(MAX_SPOTS).collect();
        let replaced =
            |formula: &Expr, old: &Expr, nth| formula.replace(old, &Expr::name(slot(nth)));
        for (index, scalar) in scalars.iter().enumerate() {
            let schema = replaced(original, &scalar.term.expr, 0);
            let mut pool = if scalar.is_index { ends(reach) } else { Vec::new() };
            pool.retain(|it| site.scope.is_assigned(&it.expr));
            pool.extend(
                moving
                    .iter()
                    .filter(|it| pool.iter().all(|other| other.expr != it.expr))
                    .collect::<Vec<_>>(),
            );
            try_all(schema.clone(), &[&pool], 0);
            for other in scalars[..index].iter().filter(|_| !is_blind) {
                try_all(replaced(&schema, &other.term.expr, 1), &[&moving, &moving], 1);
            }
        }
        if parts == Parts::Variables {
            return;
        }
        let mut types = Vec::new();
        with_slots(self.site, original, &[], &mut types);
        let (all_ends, near_ends) =
            (ends(reach), ends(reach.min(if self.breadth == Breadth::Wide { 4 } else { 1 })));
        let pool = |nth: usize, is_alone: bool| match (types[nth], is_alone) {
            (Type::Integer, true) => &all_ends[..],
            (Type::Integer, false) => &near_ends[..near_ends.len().min(24)],
            _ => &values[..],
        };
        let schema = |spots: &[usize]| with_slots(site, original, spots, &mut Vec::new());
        for nth in 0..types.len().min(MAX_SPOTS) {
            self.instances(&claim(&schema(&[nth])), &[pool(nth, true)], cost + 1, is_blind);
            if nth > 0 && !is_blind {
                let pools = [pool(nth - 1, false), pool(nth, false)];
                self.instances(&claim(&schema(&[nth - 1, nth])), &pools, cost + 2, false);
            }
        }
    }

    /// Screens `schema` with a term of each pool in its slots, and builds only what survives.
    fn instances(&mut self, schema: &Expr, pools: &[&[&Term]], cost: u32, is_blind: bool) {
        let (site, screen) = (self.site, self.site.screen());
        for mut choice in 0..pools.iter().map(|it| it.len()).product() {
            let mut next = |pool: &&[&'_ Term]| {
                let nth = choice % pool.len();
                choice /= pool.len();
                nth
            };
            let terms: Vec<&Term> = pools.iter().map(|pool| pool[next(pool)]).collect();
            if !self.has_time() {
                return;
            }
            let holds = |sample: usize| {
                let names =
                    terms.iter().enumerate().map(|(nth, it)| (slot(nth), it.values[sample].into()));
                match screen[sample].value_with(site.simulator, schema, names) {
                    Value::Unknown => is_blind,
                    value => value == Value::Int(1),
                }
            };
            // The rest of the samples see it if it is chosen.
            let conditions = site.surviving(0..screen.len().min(32), site.all_conditions(), holds);
            if conditions != 0 {
                let values: Vec<_> = terms
                    .iter()
                    .enumerate()
                    .map(|(nth, it)| (slot(nth), it.expr.clone()))
                    .collect();
                self.add(
                    schema.substitute(&values),
                    conditions,
                    cost + terms.iter().map(|it| it.cost).sum::<u32>(),
                );
            }
        }
    }
}

/// Puts slots in some of the spots, which are the integer arguments of functions and the bounds of
/// quantifiers. It lists the types of all spots, in the order in which they are numbered.
fn with_slots(
    site: &crate::candidates::site::Site<'_>,
    expr: &Expr,
    spots: &[usize],
    types: &mut Vec<Type>,
) -> Expr {
    let is_bound = matches!(expr.op(), Op::Binary(Operator::Lt | Operator::Le))
        && expr.is_scalar()
        && !expr.free_names().is_empty();
    let parts = expr.parts().iter().enumerate().map(|(nth, part)| {
        let ty = match *expr.op() {
            Op::Apply(function, _) => site.simulator.theory.parameter_type(function, nth),
            _ => {
                if is_bound {
                    Type::Integer
                } else {
                    Type::Bool
                }
            }
        };
        if !matches!(ty, Type::Integer | Type::Machine { .. }) || !part.free_names().is_empty() {
            return with_slots(site, part, spots, types);
        }
        types.push(ty);
        spots
            .iter()
            .position(|&it| it + 1 == types.len())
            .map_or(part.clone(), |it| Expr::name(slot(it)))
    });
    Expr::new(expr.op().clone(), parts.collect())
}

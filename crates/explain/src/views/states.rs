//! Abstract states as text.

use std::collections::BTreeMap;

use quod_domains::numbers::{Range, Reading};
use quod_domains::numeric::{Fact, Row};
use quod_engines::numeric::Cases;
use quod_ir::{ProcedureId, Program, Representation, Variable};
use quod_logic::{Sort, Symbol};

/// `None` stands for no state at all.
pub fn text(program: &Program, procedure: ProcedureId, cases: Option<&Cases<'_>>) -> String {
    let variable = |symbol: Symbol| {
        let is_number = |it: &&Variable| {
            matches!(it.shown, Some(Representation::Signed | Representation::Unsigned))
                && it.sort != Sort::Array
        };
        program
            .variables
            .get(symbol.into())
            .filter(is_number)
            .filter(|it| it.owner.is_none_or(|owner| owner == procedure))
    };
    let mut all = Vec::new();
    for state in cases.into_iter().flat_map(Cases::states) {
        let (mut values, mut relations) = (BTreeMap::new(), Vec::new());
        for fact in state.facts() {
            let Some(named) = fact
                .symbols()
                .into_iter()
                .map(variable)
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty())
            else {
                continue;
            };
            match fact {
                Fact::Among(_, members) => {
                    _ = values.insert(&named[0].name, among(named[0], &members))
                }
                Fact::Within(symbol, _) => {
                    values.entry(&named[0].name).or_insert(within(named[0], state.range(symbol)));
                }
                _ if named.len() == 1 => {
                    values
                        .entry(&named[0].name)
                        .or_insert(within(named[0], state.range(fact.symbols()[0])));
                }
                Fact::AtMost(form) => relations.push(relation(&named, form, "≤")),
                Fact::Zero(form) => relations.push(relation(&named, form, "=")),
                Fact::WrapsToZero(form, bits) => {
                    relations.push(format!("{} (mod 2^{bits})", relation(&named, form, "≡")))
                }
            }
        }
        let parts: Vec<_> = values.into_values().flatten().chain(relations).collect();
        all.push(if parts.is_empty() { "⊤".into() } else { parts.join(", ") });
    }
    if all.is_empty() { "⊥".into() } else { all.join(" or ") }
}

fn among(variable: &Variable, members: &[u128]) -> Option<String> {
    let mut all: Vec<_> = members
        .iter()
        .map(|&it| variable.shown.map(|shown| shown.display(variable.sort, it)))
        .collect::<Option<_>>()?;
    all.sort_by_key(|it| it.parse::<i128>().ok());
    Some(match &all[..] {
        [only] => format!("{} = {only}", variable.name),
        _ => format!("{} ∈ {{{}}}", variable.name, all.join(", ")),
    })
}

/// `None` if it says nothing.
fn within(variable: &Variable, range: Range) -> Option<String> {
    let reading = if variable.shown == Some(Representation::Unsigned) {
        Reading::Unsigned
    } else {
        Reading::Signed
    };
    let (name, numbers) = (
        &variable.name,
        Some(range).filter(|it| !it.is_wide() || variable.sort == Sort::Int)?.hull(reading),
    );
    let ends = match variable.sort {
        Sort::Int => range.ends(),
        _ if (numbers.low, numbers.high) == reading.limits(range.width()) => (None, None),
        _ => (Some(numbers.low), Some(numbers.high)),
    };
    let interval = match ends {
        (Some(low), Some(high)) if low == high => return Some(format!("{name} = {low}")),
        (None, None) => None,
        (low, high) => Some(format!(
            "{name} ∈ [{}, {}]",
            low.map_or("-∞".into(), |it| it.to_string()),
            high.map_or("∞".into(), |it| it.to_string())
        )),
    };
    let stride = (numbers.stride > 1).then(|| {
        format!("{name} ≡ {} (mod {})", numbers.low.rem_euclid(numbers.stride), numbers.stride)
    });
    Some(Vec::from_iter(interval.into_iter().chain(stride)).join(", ")).filter(|it| !it.is_empty())
}

fn relation(variables: &[&Variable], form: Row, sign: &str) -> String {
    let mut terms: Vec<_> = form.terms().map(|it| it.1).zip(variables).collect();
    terms.sort_by_key(|it| it.0 < 0);
    let term = |(factor, variable): (i128, &&Variable)| {
        let size = if factor.abs() == 1 { String::new() } else { format!("{}·", factor.abs()) };
        format!(" {} {size}{}", if factor < 0 { "-" } else { "+" }, variable.name)
    };
    format!(
        "{} {sign} {}",
        String::from_iter(terms.into_iter().map(term)).trim_start_matches(" + "),
        -form.constant
    )
}

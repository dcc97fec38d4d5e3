//! Annotations: what they mean, what is refused, and what is left as a comment.

mod comments;
mod declarations;
mod errors;
mod terms;

use quod_c_syntax::Program;
use quod_c_syntax::acsl::*;

/// A term with every operation in brackets. Widening is not shown.
fn show(program: &Program, id: TermId) -> String {
    let term = |id| show(program, id);
    let name = |binder: &BinderId| &program[program[*binder].name];
    let state = |state: &State| match state {
        State::Here => String::new(),
        State::Label(label) => format!("@{}", &program[program[*label].name.unwrap()]),
        State::Formal(index) => format!("@{index}"),
        other => format!("@{other:?}"),
    };
    let regions = |regions: &[Region]| show_regions(program, regions);
    match &program[id].kind {
        TermKind::Symbol(symbol) => program[program[*symbol].name].to_owned(),
        TermKind::Parameter(index) => format!("${index}"),
        TermKind::Deref(pointer) => format!("*{}", term(*pointer)),
        TermKind::Member { base, field, .. } | TermKind::Field { base, field, .. } => {
            format!("{}.{field}", term(*base))
        }
        TermKind::Int(value) => value.to_string(),
        TermKind::Variable(binder) => name(binder).to_owned(),
        TermKind::Read(place, at) if *at == State::Here => term(*place),
        TermKind::Read(place, at) => format!("[{}]{}", term(*place), state(at)),
        TermKind::AddressOf(place) => format!("&{}", term(*place)),
        TermKind::Convert(Conversion::Widen | Conversion::Pointer, operand) => term(*operand),
        TermKind::Convert(conversion, operand) => format!("{conversion:?}({})", term(*operand)),
        TermKind::Not(operand) => format!("!{}", term(*operand)),
        TermKind::Binary(op, a, b) => format!("({} {op:?} {})", term(*a), term(*b)),
        TermKind::Advance { pointer, index, .. } => {
            format!("({}+{})", term(*pointer), term(*index))
        }
        TermKind::Conditional(a, b, c) => format!("({} ? {} : {})", term(*a), term(*b), term(*c)),
        TermKind::Let(binder, a, b) => {
            format!("(let {} = {}; {})", name(binder), term(*a), term(*b))
        }
        TermKind::Quantified(quantifier, binders, body) => {
            let names: Vec<_> = binders.iter().map(name).collect();
            format!("({quantifier:?} {}; {})", names.join(" "), term(*body))
        }
        TermKind::Fold { fold, low, high, binder, body } => {
            format!("{fold:?}({}, {}, {}; {})", term(*low), term(*high), name(binder), term(*body))
        }
        TermKind::Apply { function, states, arguments } => {
            let arguments: Vec<_> = arguments.iter().map(|&it| term(it)).collect();
            let (name, states) = (&program[program[*function].name], states.iter().map(state));
            format!(
                "{name}#{}{}({})",
                function.index(),
                states.collect::<String>(),
                arguments.join(", ")
            )
        }
        TermKind::Memory(predicate, at, all) => {
            format!("{predicate:?}{}({})", state(at), regions(all))
        }
        TermKind::Separated(sets) => {
            format!(
                "Separated({})",
                sets.iter().map(|it| regions(it)).collect::<Vec<_>>().join(" / ")
            )
        }
        TermKind::Unmodelled(what) => format!("<{what}>"),
        other => format!("{other:?}"),
    }
}

fn show_regions(program: &Program, regions: &[Region]) -> String {
    let region = |region: &Region| {
        let part =
            |word, term: Option<TermId>| term.map(|it| format!(" {word} {}", show(program, it)));
        let (count, guard) = (part("x", region.count), part("if", region.guard));
        show(program, region.place) + &count.unwrap_or_default() + &guard.unwrap_or_default()
    };
    regions.iter().map(region).collect::<Vec<_>>().join(", ")
}

/// The program's assertions, in order.
fn assertions(program: &Program) -> Vec<String> {
    let mut all: Vec<_> = program.acsl.assertions.iter().collect();
    all.sort_by_key(|assertion| assertion.0);
    all.iter().map(|assertion| show(program, assertion.1.predicate)).collect()
}

//! Clauses as SMT-LIB. Every name is a letter and a number.

use std::fmt::Write;

use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, TermTable, UnaryOp};
use rustc_hash::FxHashSet;

use super::{Application, Clause, Problem};
use crate::Unknown;
use crate::pulse::Pulse;
use crate::smt::{View, integer_operation, name, sort_name};

const MAX_BYTES: usize = 4 << 20;

pub fn script(table: &TermTable, problem: &Problem, pulse: &mut Pulse) -> Result<String, Unknown> {
    let mut text = String::from("(set-logic HORN)\n");
    for (index, parameters) in problem.predicates.iter().enumerate() {
        let sorts: Vec<_> = parameters.iter().map(|&it| sort_name(table.sort(it))).collect();
        let _ = writeln!(text, "(declare-fun p{index} ({}) Bool)", sorts.join(" "));
    }
    for clause in &problem.clauses {
        pulse.poll()?;
        text += &assertion(table, clause);
        if text.len() > MAX_BYTES {
            return Err(Unknown::TooLarge);
        }
    }
    Ok(text + "(check-sat)")
}

fn assertion(table: &TermTable, clause: &Clause) -> String {
    let named = |term| name(table, View(term, None));
    let (mut variables, mut bindings, mut depth) = (String::from("(u Bool)"), String::new(), 0);
    let arguments = clause.body.iter().chain(&clause.head).flat_map(|it| &it.arguments);
    let mut seen = FxHashSet::default();
    for &root in arguments.chain([&clause.constraint]) {
        let done = |seen: &FxHashSet<Term>, term| {
            seen.contains(&term) || table.value(term).is_some() || !is_plain(table, term)
        };
        table.post_order(root, &mut seen, done, |seen, term| {
            seen.insert(term);
            let _ = match definition(table, term) {
                Some(body) => {
                    depth += 1;
                    write!(bindings, "(let (({} {body})) ", named(term))
                }
                None => write!(variables, " ({} {})", named(term), sort_name(table.sort(term))),
            };
        });
    }
    let applied = |it: &Application| match &it.arguments[..] {
        [] => format!("p{}", it.predicate),
        all => format!(
            "(p{} {})",
            it.predicate,
            Vec::from_iter(all.iter().map(|&it| named(it))).join(" ")
        ),
    };
    let body = Vec::from_iter(clause.body.iter().map(applied)).join(" ");
    let (constraint, head) = (named(clause.constraint), clause.head.as_ref().map(applied));
    let (head, ends) = (head.as_deref().unwrap_or("false"), ")".repeat(depth));
    format!(
        "(assert (forall ({variables}) {bindings}(=> (and true {body} {constraint}) {head}){ends}))\n"
    )
}

fn is_plain(table: &TermTable, term: Term) -> bool {
    matches!(table.sort(term), Sort::Int | Sort::Bool)
}

/// `None` for a term that is left free.
fn definition(table: &TermTable, term: Term) -> Option<String> {
    let (kind, named) = (table.kind(term), |term| name(table, View(term, None)));
    kind.operands().all(|operand| is_plain(table, operand)).then_some(())?;
    Some(match kind {
        Kind::Unary(UnaryOp::Not, a) => format!("(not {})", named(a)),
        Kind::Ite(condition, a, b) => {
            format!("(ite {} {} {})", named(condition), named(a), named(b))
        }
        Kind::Binary(BinaryOp::Integer(op), a, b) => {
            let is_scaling = matches!(op, IntegerOp::Mul | IntegerOp::Div | IntegerOp::Rem);
            (!is_scaling || table.value(b).is_some_and(|factor| factor != 0)).then_some(())?;
            integer_operation(op, &named(a), &named(b), true)
        }
        Kind::Binary(BinaryOp::Eq, a, b) => format!("(= {} {})", named(a), named(b)),
        Kind::Binary(op, a, b) => format!("({} {} {})", op.name(), named(a), named(b)),
        _ => return None,
    })
}

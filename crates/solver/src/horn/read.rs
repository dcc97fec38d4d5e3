//! Z3's definitions of the predicates, as terms.

use num_bigint::BigInt;
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, Terms};

use super::Problem;

const MAX_DEPTH: usize = 500;

enum Expression<'a> {
    Word(&'a str),
    List(Vec<Expression<'a>>),
}

use Expression::{List, Word};

/// The names in scope, the innermost last. One that is bound to something that is no term has `None`.
type Scope<'a> = Vec<(&'a str, Option<Term>)>;

pub fn solution(terms: &Terms, problem: &Problem, reply: &str) -> Option<Vec<Vec<Term>>> {
    let spaced = reply.replace('(', " ( ").replace(')', " ) ");
    let mut solution = vec![Vec::new(); problem.predicates.len()];
    for definition in &parse(&spaced)? {
        let List(definition) = definition else { continue };
        let [Word("define-fun"), Word(name), List(parameters), _, body] = &definition[..] else {
            continue;
        };
        let index = name.strip_prefix('p').and_then(|number| number.parse::<usize>().ok());
        let Some((index, symbols)) = index.and_then(|it| Some((it, problem.predicates.get(it)?)))
        else {
            continue;
        };
        let names = parameters.iter().filter_map(binding).map(|(name, _)| name);
        let mut scope = names.zip(symbols.iter().copied().map(Some)).collect();
        let mut pending = Vec::from_iter(term(terms, body, &mut scope));
        while let Some(part) = pending.pop() {
            match terms.kind(part) {
                Kind::Binary(BinaryOp::And, a, b) => pending.extend([a, b]),
                _ if terms.sort(part) == Sort::Bool && part != Term::TRUE => {
                    solution[index].push(part)
                }
                _ => {}
            }
        }
    }
    Some(solution)
}

/// The items of the one list that `text` is.
fn parse(text: &str) -> Option<Vec<Expression<'_>>> {
    let mut open = Vec::new();
    for word in text.split_whitespace() {
        match word {
            "(" if open.len() < MAX_DEPTH => open.push(Vec::new()),
            "(" => return None,
            ")" if open.len() == 1 => return open.pop(),
            ")" => {
                let list = List(open.pop()?);
                open.last_mut()?.push(list);
            }
            _ => open.last_mut()?.push(Word(word)),
        }
    }
    None
}

fn binding<'e, 'a>(pair: &'e Expression<'a>) -> Option<(&'a str, &'e Expression<'a>)> {
    let List(pair) = pair else { return None };
    let [Word(name), value] = &pair[..] else { return None };
    Some((name, value))
}

fn term<'a>(terms: &Terms, expression: &Expression<'a>, scope: &mut Scope<'a>) -> Option<Term> {
    let items = match expression {
        Word(word @ ("true" | "false")) => return Some((*word == "true").into()),
        Word(word) => {
            let bound = scope.iter().rfind(|(name, _)| name == word).map(|(_, value)| *value);
            return bound.unwrap_or_else(|| Some(terms.integer(word.parse::<BigInt>().ok()?)));
        }
        List(items) => &items[..],
    };
    match items {
        [Word("let"), List(bindings), body] => {
            let (outer, bindings) = (scope.len(), bindings.iter().filter_map(binding));
            let values: Scope = bindings.map(|(name, it)| (name, term(terms, it, scope))).collect();
            scope.extend(values);
            let value = term(terms, body, scope);
            scope.truncate(outer);
            value
        }
        [Word("!"), body, ..] => term(terms, body, scope),
        [Word(head), operands @ ..] => {
            let operands = operands.iter().map(|operand| term(terms, operand, scope));
            // A weaker conjunction is still worth a guess.
            let operands: Option<Vec<_>> = if *head == "and" {
                Some(operands.flatten().collect())
            } else {
                operands.collect()
            };
            apply(terms, head, &operands?)
        }
        _ => None,
    }
}

fn apply(terms: &Terms, head: &str, operands: &[Term]) -> Option<Term> {
    use {BinaryOp::*, IntegerOp as Int};
    let binary = |op: BinaryOp, a, b| {
        op.result(terms.sort(a), terms.sort(b)).map(|_| terms.binary(op, a, b))
    };
    let fold = |op| operands.iter().skip(1).try_fold(*operands.first()?, |a, &b| binary(op, a, b));
    let not = |a| (terms.sort(a) == Sort::Bool).then(|| terms.not(a));
    // SMT-LIB's remainder is never negative.
    let modulo = |a, b| {
        let rest = binary(Integer(Int::Rem), a, b)?;
        Some(terms.ite(terms.int_lt(rest, terms.integer(0)), terms.int_add(rest, b), rest))
    };
    match (head, operands) {
        ("and", _) => fold(And),
        ("or", _) => fold(Or),
        ("xor", _) => fold(Xor),
        ("+", _) => fold(Integer(Int::Add)),
        ("*", _) => fold(Integer(Int::Mul)),
        ("-", &[a]) => binary(Integer(Int::Sub), terms.integer(0), a),
        ("-", _) => fold(Integer(Int::Sub)),
        ("not", &[a]) => not(a),
        ("=>", &[a, b]) => binary(Or, not(a)?, b),
        ("=", &[a, b]) => binary(Eq, a, b),
        ("<", &[a, b]) | (">", &[b, a]) => binary(Integer(Int::Lt), a, b),
        (">=", &[a, b]) | ("<=", &[b, a]) => not(binary(Integer(Int::Lt), a, b)?),
        ("mod", &[a, b]) => modulo(a, b),
        ("div", &[a, b]) => modulo(a, b).map(|rest| terms.int_div(terms.int_sub(a, rest), b)),
        ("ite", &[condition, a, b]) => {
            not(condition).and(binary(Eq, a, b)).map(|_| terms.ite(condition, a, b))
        }
        _ => None,
    }
}

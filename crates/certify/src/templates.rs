//! Plain guesses, for the engines that keep their facts to themselves.

use std::collections::BTreeSet;

use quod_engines::guessed::cells_of;
use quod_ir::analysis::Liveness;
use quod_ir::{Program, Representation, VariableId};
use quod_recheck::smt::{Expr, Op, Sort};
use quod_recheck::{Induction, Question, Site, Time, Vocabulary};

use crate::evidence::Speaker;

/// Of more numbers than this, no pairs are formed.
const MAX_PAIRED: usize = 7;
const MAX_NUMBERS: usize = 16;
/// The bits of a sum of two numbers of any one width, with or without a sign.
const HEADROOM: u32 = 2;

/// A variable or a cell, now and earlier, as signed bits or an integer.
type Number = [Expr; 2];

pub fn invariants(program: &Program, site: Site, facts: &mut Induction) {
    let speaker = Speaker::new(program, site.procedure);
    let (exprs, numbers) = (&speaker.exprs, numbers(&speaker, site));
    let signs = |x: Expr| {
        [
            exprs.less(x.like(-1), x),
            exprs.less(x.like(0), x),
            exprs.less(x, x.like(1)),
            exprs.less(x, x.like(0)),
        ]
    };
    let orders = |a: Expr, b: Expr| {
        (a.sort == b.sort && a != b)
            .then(|| [exprs.less(a, b), exprs.not(exprs.less(b, a))])
            .into_iter()
            .flatten()
    };
    for &[now, old] in &numbers {
        speaker.add(&mut facts.invariants, signs(now));
        let list = if site.head.is_some() { &mut facts.invariants } else { &mut facts.summary };
        speaker.add(list, [exprs.not(exprs.less(now, old)), exprs.not(exprs.less(old, now))]);
        let low_bits = |count| exprs.eq(exprs.extract(now, 0, count), exprs.extract(old, 0, count));
        speaker.add(list, (1..=2).filter(|_| now.width() > HEADROOM).map(low_bits));
        for other in numbers.iter().filter(|_| numbers.len() <= MAX_PAIRED) {
            speaker.add(&mut facts.invariants, orders(now, other[0]));
        }
    }
    for pointer in
        variables(program, site).into_iter().filter_map(|it| speaker.variable(it, Time::Now))
    {
        let within =
            |size| Question::Readable(pointer.plain.like(size)).spelled(exprs, Time::Now, pointer);
        speaker.add(
            &mut facts.invariants,
            pointer.object.into_iter().flat_map(|_| [within(0), within(1)]),
        );
    }
    if let Some(sort) =
        program.procedures[site.procedure].result.filter(|it| site.head.is_none() && is_number(*it))
    {
        let result = widened(&speaker, Vocabulary::result(exprs, sort).plain, true);
        speaker.add(&mut facts.summary, signs(result));
        let constants = constants(program, site);
        let firsts = numbers.iter().map(|it| it[1]).filter(|it| it.sort == result.sort).take(2);
        let bounds = firsts
            .chain([result.like(0)])
            .flat_map(|base| constants.iter().map(move |&it| exprs.add(base, base.like(it))));
        speaker.add(
            &mut facts.summary,
            bounds.flat_map(|it| orders(result, it).chain(orders(it, result))),
        );
        speaker.add(
            &mut facts.summary,
            numbers.iter().flat_map(|it| orders(result, it[1]).chain(orders(it[1], result))),
        );
    }
}

/// Numbers that may fall: each one either way, its distance from 0, the sums and differences of two,
/// and one against the sign of another.
pub fn measures(program: &Program, site: Site, facts: &mut Induction) {
    let speaker = Speaker::new(program, site.procedure);
    let (exprs, numbers) =
        (&speaker.exprs, Vec::from_iter(numbers(&speaker, site).into_iter().map(|it| it[0])));
    let minus = |x: Expr| exprs.sub(x.like(0), x);
    let magnitude = |x: Expr| exprs.ite(exprs.less(x, x.like(0)), minus(x), x);
    let towards = |step: Expr, x: Expr| exprs.ite(exprs.less(step, x.like(0)), x, minus(x));
    speaker.add(&mut facts.ranking, numbers.iter().flat_map(|&x| [x, minus(x), magnitude(x)]));
    for (&a, &b) in numbers
        .iter()
        .flat_map(|a| numbers.iter().map(move |b| (a, b)))
        .filter(|_| numbers.len() <= MAX_PAIRED)
    {
        if a.sort == b.sort && a < b {
            let (sum, gap, is_less) = (exprs.add(a, b), exprs.sub(a, b), exprs.less(a, b));
            let (least, most) = (exprs.ite(is_less, a, b), exprs.ite(is_less, b, a));
            speaker.add(
                &mut facts.ranking,
                [
                    towards(a, b),
                    towards(b, a),
                    sum,
                    minus(sum),
                    gap,
                    minus(gap),
                    magnitude(gap),
                    least,
                    most,
                ],
            );
        }
    }
}

/// The small ones that the procedure mentions.
fn constants(program: &Program, site: Site) -> BTreeSet<i128> {
    let (mut found, terms) = (BTreeSet::new(), &program.terms);
    let mut roots = Vec::new();
    for block in program.procedures[site.procedure].blocks.values() {
        roots.extend(block.exit.term());
        block.statements.iter().for_each(|it| it.action.for_each_term(|term| roots.push(term)));
    }
    let mut seen = BTreeSet::new();
    for root in roots {
        terms.post_order(
            root,
            &mut seen,
            |seen, it| seen.contains(&it),
            |seen, it| {
                seen.insert(it);
                let value =
                    terms.value(it).map(|bits| quod_logic::signed(bits, terms.sort(it).width()));
                found.extend(value.filter(|it| it.unsigned_abs() <= u16::MAX.into()));
            },
        );
    }
    found.into_iter().take(MAX_PAIRED).collect()
}

fn is_number(sort: quod_logic::Sort) -> bool {
    matches!(
        sort,
        quod_logic::Sort::Bits(..=64) | quod_logic::Sort::Int | quod_logic::Sort::Pointer(_)
    )
}

fn variables(program: &Program, site: Site) -> Vec<VariableId> {
    let mut all = match site.head {
        Some(head) => Liveness::of(program, site.procedure).at_start(head).iter().collect(),
        None => program.procedures[site.procedure].parameters.clone(),
    };
    all.extend(
        program
            .variables
            .iter()
            .filter(|it| it.1.owner.is_none() && it.1.shown.is_some())
            .map(|it| it.0),
    );
    all.retain(|&it| is_number(program.variables[it].sort));
    all.truncate(MAX_NUMBERS);
    all
}

fn widened(speaker: &Speaker<'_>, plain: Expr, is_signed: bool) -> Expr {
    if plain.sort == Sort::Int {
        plain
    } else {
        speaker.exprs.apply(Op::Extend { by: HEADROOM, is_signed }, &[plain])
    }
}

fn numbers(speaker: &Speaker<'_>, site: Site) -> Vec<Number> {
    let (program, mut numbers) = (speaker.program, Vec::new());
    let variables = variables(program, site);
    let mut add = |at: &dyn Fn(Time) -> Option<Expr>, is_signed| {
        numbers.extend(
            at(Time::Now)
                .zip(at(Time::Old))
                .map(|it| [it.0, it.1].map(|it| widened(speaker, it, is_signed))),
        )
    };
    for &id in &variables {
        add(
            &|time| Some(speaker.variable(id, time)?.plain),
            program.variables[id].shown != Some(Representation::Unsigned),
        );
    }
    for cell in cells_of(program)
        .iter()
        .filter(|it| it.procedure == site.procedure && variables.contains(&it.pointer))
    {
        add(&|time| speaker.cell(cell, time), true);
    }
    numbers
}

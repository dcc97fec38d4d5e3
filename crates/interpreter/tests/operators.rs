//! The bytecode computes what the evaluator does, for every operator at every width.

use fastrand::Rng;
use quod_interpreter::{Ending, Interpreter, ObjectName, Oracle};
use quod_ir::*;
use quod_logic::{BinaryOp, Evaluator, Kind, Model, Sort, Term, Terms, UnaryOp, mask};

const WIDTHS: [u32; 9] = [1, 7, 8, 16, 32, 33, 64, 65, 128];
#[rustfmt::skip]
const BINARY: [BinaryOp; 22] = {
    use BinaryOp::*;
    [
        And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, Eq, Ult, Slt,
        AddOverflows, SubOverflows, MulOverflows, UnsignedMulOverflows, Concat, Pointer,
    ]
};

struct NoChoices;

impl Oracle for NoChoices {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        unreachable!()
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        unreachable!()
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        unreachable!()
    }
}

fn value(rng: &mut Rng, sort: Sort) -> u128 {
    let top = mask(sort.width()) / 2;
    let near =
        [0, top, u128::MAX, sort.width().into(), rng.u128(..), rng.u128(..) >> rng.u32(..128)];
    sort.truncate(near[rng.usize(..near.len())].wrapping_add(rng.u128(..2)))
}

/// An unsimplified term over some of `pool`, if the operator that it picks suits them.
fn term(rng: &mut Rng, terms: &Terms, pool: &[Term]) -> Option<Term> {
    let a = pool[rng.usize(..pool.len())];
    let (from, any) = (terms.sort(a), pool[rng.usize(..pool.len())]);
    let alike: Vec<_> = pool.iter().copied().filter(|&other| terms.sort(other) == from).collect();
    let b = if rng.bool() { rng.choice(alike)? } else { terms.constant(from, value(rng, from)) };
    match rng.u32(..8) {
        0..=1 => {
            use UnaryOp::*;
            let op = rng.choice([
                Not,
                Neg,
                ZeroExtend,
                SignExtend,
                Extract(0),
                Extract(7),
                ObjectOf,
                OffsetOf,
            ])?;
            let to = if rng.bool() { from } else { Sort::bits(rng.choice(WIDTHS)?) };
            op.accepts(from, to).then(|| terms.raw(Kind::Unary(op, a), to))
        }
        2 => (terms.sort(any) == Sort::Bool).then(|| terms.raw(Kind::Ite(any, a, b), from)),
        _ => {
            let op = rng.choice(BINARY)?;
            let b = if matches!(op, BinaryOp::Concat | BinaryOp::Pointer) { any } else { b };
            Some(terms.raw(Kind::Binary(op, a, b), op.result(from, terms.sort(b))?))
        }
    }
}

/// Assignments, branches and assumptions on shared terms, each followed by a test of its result.
/// It stops with status 0 only if all are as the evaluator has them.
fn program(rng: &mut Rng) -> Program {
    let mut program = parse("quod-ir 1\nentry main\nprocedure main()\n  stop\n").unwrap();
    let (terms, mut model) = (Terms::new(), Model::default());
    let (mut pool, mut statements) = (Vec::new(), Vec::new());
    let statement = |action| Statement { action, span: None };
    let holds = |term| {
        statement(Action::Assume { property: Property::Holds(term), reason: Assumed::Stated })
    };
    let sorts = WIDTHS.map(Sort::bits).into_iter().chain([Sort::Bool, Sort::pointer(64)]);
    for sort in sorts.flat_map(|sort| [sort; 2]) {
        let variable = Variable { name: "x".into(), sort, owner: None, shown: None };
        let (target, start) = (program.variables.push(variable), value(rng, sort));
        statements.push(statement(Action::Assign { target, value: terms.constant(sort, start) }));
        model.symbols.insert(target.into(), start);
        pool.push(terms.symbol(target.into(), sort));
    }
    let abort = Block { statements: Vec::new(), exit: Exit::Stop(None), span: None };
    let mut blocks = vec![Block { exit: Exit::Goto(BlockId(2)), ..abort.clone() }, abort];
    for _ in 0..300 {
        let Some(term) = term(rng, &terms, &pool) else { continue };
        pool.push(term);
        let (sort, expected) =
            (terms.sort(term), Evaluator::new(model.clone()).value(&terms.table(), term));
        let is_expected = |term| {
            terms.raw(Kind::Binary(BinaryOp::Eq, term, terms.constant(sort, expected)), Sort::Bool)
        };
        let targets: Vec<_> =
            program.variables.ids().filter(|&id| program.variables[id].sort == sort).collect();
        match (sort, rng.u32(..3), rng.choice(targets)) {
            (Sort::Bool, 0, _) => {
                let mut ways = [BlockId(1), BlockId(blocks.len() as u32 + 1)];
                ways.rotate_left(expected as usize);
                let exit = Exit::Branch { condition: term, then: ways[0], otherwise: ways[1] };
                blocks.push(Block {
                    statements: std::mem::take(&mut statements),
                    exit,
                    span: None,
                });
            }
            (Sort::Bool, 1, _) if expected == 1 => statements.push(holds(term)),
            (Sort::Bool, 1, _) => {
                statements.push(holds(terms.raw(Kind::Unary(UnaryOp::Not, term), sort)))
            }
            (_, _, Some(target)) => {
                statements.push(statement(Action::Assign { target, value: term }));
                statements.push(holds(is_expected(terms.symbol(target.into(), sort))));
                model.symbols.insert(target.into(), expected);
            }
            _ => statements.push(holds(is_expected(term))),
        }
    }
    blocks.push(Block { statements, exit: Exit::Stop(Some(terms.bits(32, 0))), span: None });
    program.procedures[ProcedureId(0)].blocks = blocks.into_iter().collect();
    Program { terms: terms.into_table(), ..program }
}

fn ending(program: &Program) -> Option<Ending> {
    let interpreter = Interpreter::new(program);
    let mut machine = interpreter.machine();
    machine.start(EntryId(0));
    machine.advance(&mut NoChoices, u64::MAX)
}

#[test]
fn bytecode_agrees_with_the_evaluator() {
    for seed in 0..500 {
        let mut program = program(&mut Rng::with_seed(seed));
        assert_eq!(ending(&program), Some(Ending::Stopped(Some(0))), "seed {seed}:\n{program}");

        // The opposite of one assumption must be noticed.
        let terms = Terms::from(std::mem::take(&mut program.terms));
        let blocks = program.procedures[ProcedureId(0)].blocks.values_mut();
        let last = blocks.flat_map(|block| &mut block.statements).last().unwrap();
        let Action::Assume { property: Property::Holds(term), .. } = &mut last.action else {
            continue;
        };
        *term = terms.raw(Kind::Unary(UnaryOp::Not, *term), Sort::Bool);
        program.terms = terms.into_table();
        assert_eq!(ending(&program), Some(Ending::LeftOut), "seed {seed}");
    }
}

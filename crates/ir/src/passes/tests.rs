use quod_logic::{Evaluator, Model, Sort, Term, Terms};

use super::clean_up;
use crate::*;

const MAIN: ProcedureId = ProcedureId(0);
const SORT: Sort = Sort::Bits(2);
/// Variable 0 is a named parameter, 1 is named, and the rest are temporaries.
const VARIABLES: u32 = 5;

fn program(terms: Terms, blocks: Vec<(Vec<Action>, Exit)>, kind: CheckKind) -> Program {
    let mut program = Program { terms: terms.into_table(), ..Program::default() };
    for index in 0..VARIABLES {
        let shown = (index < 2).then_some(Representation::Unsigned);
        let name = format!("v{index}");
        program.variables.push(Variable { name, sort: SORT, owner: Some(MAIN), shown });
    }
    let [name, function, text, failure] = Default::default();
    program.checks.push(Check { name, kind, function, span: SpanId(0), text, failure });
    let blocks = blocks.into_iter().map(|(actions, exit)| {
        let statements = actions.into_iter().map(|action| Statement { action, span: None });
        Block { statements: statements.collect(), exit, span: None }
    });
    program.procedures.push(Procedure {
        name: "main".into(),
        function: None,
        span: None,
        parameters: vec![VariableId(0)],
        result: None,
        blocks: blocks.collect(),
    });
    program
}

fn assertion(condition: Term) -> Action {
    Action::Assert { check: CheckId(0), property: Property::Holds(condition) }
}

/// The first named assignments and checks of an execution.
fn observe(program: &Program, argument: u128) -> Vec<(Option<VariableId>, u128)> {
    let (mut model, mut events, mut at) = (Model::default(), Vec::new(), BlockId::START);
    model.symbols.insert(VariableId(0).into(), argument);
    let value = |model: &Model, term| Evaluator::new(model.clone()).value(&program.terms, term);
    for _ in 0..300 {
        let block = &program.procedures[MAIN].blocks[at];
        for statement in &block.statements {
            match statement.action {
                Action::Assign { target, value: term } => {
                    let value = value(&model, term);
                    model.symbols.insert(target.into(), value);
                    events.extend((target.0 < 2).then_some((Some(target), value)));
                }
                Action::Assert { property: Property::Holds(condition), .. } => {
                    events.push((None, value(&model, condition)))
                }
                _ => unreachable!(),
            }
        }
        at = match block.exit {
            _ if events.len() >= 6 => break,
            Exit::Goto(next) => next,
            Exit::Branch { condition, then, .. } if value(&model, condition) == 1 => then,
            Exit::Branch { otherwise, .. } => otherwise,
            _ => break,
        };
    }
    events.truncate(6);
    events
}

#[test]
fn random_procedures_keep_their_checks_and_named_assignments() {
    for seed in 0..2000 {
        let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
        let below = |limit: u32| random.borrow_mut().u32(..limit);
        let terms = Terms::new();
        let operand = || match below(2) {
            0 => terms.constant(SORT, below(4).into()),
            _ => terms.symbol(VariableId(below(VARIABLES)).into(), SORT),
        };
        let action = || match below(4) {
            0 => assertion(terms.ult(operand(), operand())),
            _ => {
                let value = terms.add(operand(), operand());
                Action::Assign { target: VariableId(below(VARIABLES)), value }
            }
        };
        let target = || BlockId(below(7));
        let exit = || match below(8) {
            0 => Exit::Return(None),
            1..4 => Exit::Goto(target()),
            _ => {
                let condition = terms.eq(operand(), operand());
                Exit::Branch { condition, then: target(), otherwise: target() }
            }
        };
        let blocks = (0..7).map(|_| ((0..below(3)).map(|_| action()).collect(), exit())).collect();
        let original = program(terms, blocks, CheckKind::Assert);
        let mut cleaned = original.clone();
        clean_up(&mut cleaned);
        for argument in 0..4 {
            assert_eq!(observe(&original, argument), observe(&cleaned, argument), "seed {seed}");
        }
    }
}

/// Sets a temporary, passes a check of this kind, and branches on the temporary to another check.
fn cleaned_branch_after(kind: CheckKind) -> Vec<Block> {
    let terms = Terms::new();
    let (flag, one) = (VariableId(2), terms.constant(SORT, 1));
    let condition = terms.eq(terms.symbol(flag.into(), SORT), one);
    let blocks = vec![
        (
            vec![Action::Assign { target: flag, value: one }, assertion(condition)],
            Exit::Branch { condition, then: BlockId(1), otherwise: BlockId(2) },
        ),
        (vec![], Exit::Return(None)),
        (vec![assertion(Term::FALSE)], Exit::Goto(BlockId(1))),
    ];
    let mut program = program(terms, blocks, kind);
    clean_up(&mut program);
    program.procedures[MAIN].blocks.values().cloned().collect()
}

#[test]
fn a_constant_flag_leaves_only_its_check() {
    let statements = vec![Statement { action: assertion(Term::TRUE), span: None }];
    let expected = Block { statements, exit: Exit::Return(None), span: None };
    assert_eq!(cleaned_branch_after(CheckKind::Uninit), [expected]);
}

#[test]
fn what_follows_an_unmodelled_construct_stays() {
    assert_eq!(cleaned_branch_after(CheckKind::Unmodelled).len(), 3);
}

#[test]
fn only_the_uninit_checks_of_definitely_initialised_variables_are_settled() {
    let text = "quod-ir 1
        entry main
        procedure main() function \"main\"
          local choice bool as unsigned
          local is_set bool
          choice = havoc
          branch choice write test
        write:
          is_set = true
          goto test
        test:
          assert main.uninit.1 is_set
          choice = havoc
          branch choice again done
        again:
          assert main.uninit.2 is_set
          is_set = false
          goto done
        done:
          assert main.uninit.3 is_set
          stop";
    let mut program = parse(text).unwrap();
    clean_up(&mut program);
    let statements = program.procedures[MAIN].blocks.values().flat_map(|block| &block.statements);
    let settled = statements.filter_map(|statement| match statement.action {
        Action::Assert { check, property: Property::Holds(Term::TRUE) } => Some(check),
        _ => None,
    });
    let names: Vec<_> = settled.map(|check| &program.checks[check].name).collect();
    assert_eq!(names, ["main.uninit.2"]);
}

//! The solver's word on what the interpreter could not evaluate in a replayed state: unbounded
//! quantifiers, and functions that are only declared.

use std::sync::{Mutex, OnceLock};

use num_bigint::BigInt;
use quod_interpreter::{
    Argument, CallersPointer, Instance, ObjectName, ObjectState, Oracle, Placement, Question, State,
};
use quod_ir::{Access, Formula, InputId, Label, Node};
use quod_solver::Unknown;
use quod_solver::quantified::{Expr, Search};

use super::proof::{Context, Hypothesis, Knowledge, Lemmas, Strategy, Team, Worker};
use super::theory::{ARRAY, Memory, Pointer, Scope, Theory, Value};
use crate::Task;

const EFFORT: u32 = 200;

/// An oracle that also answers questions.
pub struct Judged<'a> {
    pub task: &'a Task<'a>,
    pub oracle: &'a mut dyn Oracle,
}

/// Apart from the engine's own, which may be in use.
#[derive(Default)]
struct Memo(OnceLock<Mutex<Knowledge>>);

/// A question as formulas.
struct Case {
    /// What the execution has fixed of the arrays and of memory.
    known: Vec<Expr>,
    assumptions: Expr,
    claim: Expr,
}

impl Oracle for Judged<'_> {
    fn input(&mut self, input: InputId, sort: quod_logic::Sort) -> u128 {
        self.oracle.input(input, sort)
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        self.oracle.byte(object, epoch, offset)
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        self.oracle.address(object)
    }

    fn new_array(&mut self, array: u32, input: InputId) {
        self.oracle.new_array(array, input)
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.oracle.element(array, index)
    }

    fn placement(
        &mut self,
        pointer: &CallersPointer,
        earlier: &[CallersPointer],
    ) -> Option<Placement> {
        self.oracle.placement(pointer, earlier)
    }

    fn overwritten(&mut self, nth: u32, object: &ObjectName, offset: u64) -> u8 {
        self.oracle.overwritten(nth, object, offset)
    }

    fn judge(&mut self, question: &Question) -> Option<bool> {
        let subject = self.task.subject;
        let knowledge =
            subject.memo::<Memo>().0.get_or_init(|| Mutex::new(Knowledge::new(subject.program)));
        let team = Team::new(knowledge, self.task.keep_going.clone());
        team.alone(EFFORT, |worker| is_broken(worker, question)).ok()?.then_some(true)
    }
}

/// True only if the assumptions surely can hold while the claim fails.
fn is_broken(worker: &mut Worker<'_>, question: &Question) -> Result<bool, Unknown> {
    worker.establish_definitions()?;
    let Case { known, assumptions, claim } = Case::new(&worker.knowledge().theory, question);
    let denial = worker.knowledge().theory.pool.not(claim);
    if worker.has_model(&[&known[..], &[assumptions, denial]].concat())? {
        return Ok(true);
    }
    // Otherwise it must be proved false, which needs no complete picture of memory or of recursion.
    let mut prove = |premises: &[Expr], goal| -> Result<_, Unknown> {
        let context = Context {
            hypotheses: premises.iter().map(|&it| Hypothesis::plain(it)).collect(),
            ..Context::default()
        };
        for search in [Search::Deep, Search::ModelBased] {
            if let Ok(proof) =
                worker.attempt(&context, goal, Strategy::new(Lemmas::None, search))?
            {
                return Ok(Some(proof.reliance.trusted.is_empty()));
            }
        }
        Ok(None)
    };
    let granted = [&known[..], &[assumptions]].concat();
    let Some(needs_no_axiom) = prove(&granted, denial)? else { return Ok(false) };
    Ok(needs_no_axiom && prove(&known, assumptions)? == Some(true) || worker.has_model(&granted)?)
}

impl Case {
    fn new(theory: &Theory, question: &Question) -> Case {
        let (pool, mut known) = (&theory.pool, Vec::new());
        let arrays: Vec<_> = question.arrays.iter().map(|_| theory.constant(ARRAY)).collect();
        for (&array, elements) in arrays.iter().zip(&question.arrays) {
            let number = |it: &BigInt| pool.number(it.clone());
            known.extend(
                elements
                    .iter()
                    .map(|(at, it)| pool.eq(theory.element(array, number(at)), number(it))),
            );
        }
        let mut formula = |instance: &Instance| {
            let function = &theory.program.specification.logic.functions[instance.function];
            let values = instance.arguments.iter().map(|argument| value(theory, argument, &arrays));
            let scope = Scope {
                values: function.parameters.iter().copied().zip(values).collect(),
                memories: instance
                    .states
                    .iter()
                    .map(|state| memory(theory, state, &mut known))
                    .collect(),
                ..Scope::default()
            };
            let arguments =
                function.parameters.iter().map(|&it| Node::Variable(it).into()).collect();
            let labels = (0..function.labels).map(Label).collect();
            theory.condition(
                &Formula::from(Node::Apply { function: instance.function, labels, arguments }),
                &scope,
            )
        };
        let claim = question.claim.as_ref().map_or(Expr::FALSE, &mut formula);
        let assumptions = pool.and(question.assumptions.iter().map(formula).collect::<Vec<_>>());
        Case { known, assumptions, claim }
    }
}

fn pointer(theory: &Theory, object: u32, offset: impl Into<BigInt>) -> Pointer {
    Pointer { object: theory.object(object), offset: theory.pool.number(offset) }
}

fn value(theory: &Theory, argument: &Argument, arrays: &[Expr]) -> Value {
    let number = |it: &BigInt| theory.pool.number(it.clone());
    Value::Scalar(match argument {
        Argument::Bool(truth) => (*truth).into(),
        Argument::Integer(integer) => number(integer),
        Argument::Pointer(object, offset) => {
            return Value::Pointer(pointer(theory, *object, *offset));
        }
        Argument::Array { initial, stores } => {
            let initial = initial.map_or_else(
                || theory.array(None, |_| theory.pool.number(0)),
                |it| arrays[it as usize],
            );
            stores
                .iter()
                .fold(initial, |array, (at, it)| theory.with_element(array, number(at), number(it)))
        }
    })
}

/// Adds to `known` what the state says of the memory that it gives.
fn memory(theory: &Theory, state: &State, known: &mut Vec<Expr>) -> Memory {
    let (pool, memory) = (&theory.pool, theory.memory(|sort| theory.constant(sort)));
    for (&number, ObjectState { size, bytes, pointers, .. }) in state {
        let object = theory.object(number);
        known.push(theory.is_alive(&memory, object));
        known.extend(size.map(|size| pool.eq(theory.size(object), pool.number(size))));
        for (view, cells) in theory.cells.iter().enumerate() {
            let holds = |offset: u64, value| {
                theory.equal(theory.load(&memory, view, pointer(theory, number, offset)), value)
            };
            if cells.is_pointer {
                known.extend(
                    pointers
                        .iter()
                        .map(|(&at, &(to, by))| holds(at, Value::Pointer(pointer(theory, to, by)))),
                );
            } else if cells.access == Access::whole(8 * cells.access.bytes()) {
                for &offset in bytes.keys().filter(|&&offset| offset % u64::from(cells.grain) == 0)
                {
                    let all = (offset..)
                        .take(cells.access.bytes() as usize)
                        .map(|at| bytes.get(&at).copied());
                    let Some(all) = all.collect::<Option<Vec<_>>>() else { continue };
                    let number = match cells.is_signed {
                        true => BigInt::from_signed_bytes_le(&all),
                        false => BigInt::from_bytes_le(num_bigint::Sign::Plus, &all),
                    };
                    known.push(holds(offset, Value::Scalar(pool.number(number))));
                }
            }
        }
    }
    memory
}

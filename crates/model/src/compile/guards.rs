//! Moves each wait in an indivisible block to its start, so that the block runs whole or not at all.

use super::term::evaluate;
use super::*;

/// The steps that one block may become.
const MAX_WAYS: usize = 4_096;

/// One way through a block.
#[derive(Clone, Default)]
pub(super) struct Way {
    pub waits: Vec<Wait>,
    pub effect: Vec<Operation>,
}

pub(super) fn first_wait(operations: &[Operation]) -> Option<Span> {
    operations.iter().find_map(|operation| match operation {
        Operation::Await(_, span) => Some(*span),
        _ => operation.bodies().into_iter().find_map(first_wait),
    })
}

impl Compiler<'_> {
    pub(super) fn ways(&mut self, operations: Vec<Operation>, span: Span) -> Result<Vec<Way>> {
        self.extend(vec![Way::default()], operations, span)
    }

    fn extend(
        &mut self,
        mut ways: Vec<Way>,
        operations: Vec<Operation>,
        whole: Span,
    ) -> Result<Vec<Way>> {
        for operation in operations {
            let Some(span) = first_wait(std::slice::from_ref(&operation)) else {
                self.spend(ways.len() * operation.size(), whole)?;
                ways.iter_mut().for_each(|way| way.effect.push(operation.clone()));
                continue;
            };
            let branches = match operation {
                Operation::Await(wait, _) => vec![(wait, Vec::new())],
                Operation::If(condition, then, otherwise) => {
                    vec![
                        (Wait::Holds(condition.clone()), then),
                        (Wait::Holds(condition.negated()), otherwise),
                    ]
                }
                Operation::Choose(bodies) => {
                    bodies.into_iter().map(|it| (Wait::Holds(Expr::TRUE), it)).collect()
                }
                _ => {
                    return Err(Error::at(span, "a loop that runs as one step cannot wait")
                        .help("move the wait, or the loop, out of the block"));
                }
            };
            let mut extended = Vec::new();
            for (wait, body) in branches {
                let mut entered = Vec::new();
                for way in &ways {
                    let (mut way, count) = (way.clone(), way.effect.len());
                    let checked =
                        wait.expressions().into_iter().filter(|it| count > 0 && it.may_fail());
                    way.effect.extend(
                        checked
                            .map(|it| Operation::If(evaluate(it.clone()), Vec::new(), Vec::new())),
                    );
                    self.hoist(way, count, wait.clone(), span, &mut entered)?;
                }
                extended.extend(self.deeper(span, |it| it.extend(entered, body, whole))?);
            }
            ways = extended;
        }
        Ok(ways)
    }

    /// Moves `wait` back over the first `count` operations of `way`, by weakest preconditions.
    fn hoist(
        &mut self,
        way: Way,
        count: usize,
        mut wait: Wait,
        span: Span,
        ways: &mut Vec<Way>,
    ) -> Result {
        self.spend(way.effect.iter().map(Operation::size).sum(), span)?;
        for index in (0..count).rev() {
            let (formula, mut reads) = (wait.formula(&self.model), Vec::new());
            formula.reads(&mut |it| reads.push(it));
            self.spend(formula.size(), span)?;
            let is_read = |it: &Operation| {
                it.target()
                    .is_some_and(|place| reads.iter().any(|&read| overlap(read, place.footprint())))
            };
            match &way.effect[index] {
                operation if !operation.contains(&is_read) => {}
                Operation::Assign(Place { variable, index: None }, value) => {
                    self.spend(reads.len() * value.size(), span)?;
                    wait = wait.map(&|it| it.substitute(*variable, value));
                }
                &Operation::Havoc(Place { variable, index: None }, Some((low, high))) => {
                    return (low..=high).try_for_each(|value| {
                        let mut way = way.clone();
                        way.effect[index] =
                            Operation::Assign(Place::scalar(variable), Expr::Constant(value));
                        self.deeper(span, |it| it.hoist(way, index + 1, wait.clone(), span, ways))
                    });
                }
                _ => {
                    return Err(Error::at(span, "this waits for something that its own step has changed")
                        .help("wait first, or split the block; a step uses each channel once, and takes `assume` for an unbounded input"));
                }
            }
        }
        // A check must fail in its own turn, and not before the operations that precede it.
        let is_defined = Expr::all(wait.expressions().into_iter().map(Expr::is_defined));
        let cases = match count > 0 && is_defined != Expr::TRUE {
            true => vec![
                vec![Wait::Holds(is_defined.clone().negated())],
                vec![Wait::Holds(is_defined), wait.map(&Expr::unchecked)],
            ],
            false => vec![vec![wait]],
        };
        for mut waits in cases {
            let value = |wait: &Wait| wait.formula(&self.model).constant();
            if waits.iter().all(|it| value(it) != Some(0)) {
                waits.retain(|it| value(it).is_none());
                ways.push(Way {
                    waits: [way.waits.clone(), waits].concat(),
                    effect: way.effect.clone(),
                });
            }
        }
        if ways.len() > MAX_WAYS {
            return Err(Error::at(span, format!("this step waits in more than {MAX_WAYS} ways"))
                .help("make the ranges that it depends on smaller"));
        }
        Ok(())
    }
}

//! A program with its contract, in the terms of the calculus.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quod_while::syntax::{self, Position, StatementKind, TEMPORARY};
use quod_while::{Language, parse};

use crate::convert::Converter;
use crate::expr::{Expr, Head, Sort, Variable};
use crate::goal::{Goal, Triple, Update};
use crate::{Dialect, Result, refusal};

const MAX_FUNCTIONS: usize = 200;

pub type Program = Vec<Arc<Statement>>;

#[derive(Debug)]
pub enum Statement {
    /// An array gets a store into itself.
    Assign(Variable, Expr),
    If(Expr, Program, Program),
    While(Loop),
    Assert(Expr),
    Assume(Expr),
    Havoc(Variable),
    Choose(Vec<Program>),
}

#[derive(Debug)]
pub struct Loop {
    pub condition: Expr,
    pub body: Program,
    /// As they are written in the source, if they are.
    pub invariant: Option<Expr>,
    pub variant: Vec<Expr>,
    pub start: Position,
}

pub struct Function {
    pub head: Arc<Head>,
    pub body: Option<Expr>,
}

pub struct Problem {
    pub(crate) variables: BTreeMap<String, Variable>,
    pub(crate) functions: Vec<Function>,
    /// With no free variable.
    pub(crate) axioms: Vec<Expr>,
    pub(crate) key: Option<syntax::Triple>,
    pub(crate) triple: Triple,
    /// Whether the program must also end.
    pub is_total: bool,
    /// The kinds of claim in the file that are no part of the triple.
    pub left_out: Vec<&'static str>,
}

impl Problem {
    /// The top level of a While or `.key` file. `text` has no byte-order mark.
    pub fn read(language: Language, text: &str) -> Result<Problem> {
        let no_triple = || {
            refusal(
                "a Hoare proof needs one program with its contract",
                "put both at the top level of a `.while` file, or use a `.key` file",
            )
        };
        let file = (language != Language::Automaton)
            .then(|| parse::program(language, text))
            .ok_or_else(no_triple)??;
        let (signature, main) =
            (quod_while::signature(&file)?, file.top_level.as_ref().ok_or_else(no_triple)?);
        if file.functions.len() > MAX_FUNCTIONS {
            return Err(refusal(
                format!("the file has more than {MAX_FUNCTIONS} functions"),
                "use `quod check`",
            ));
        }
        let sort = |is_array| if is_array { Sort::Array } else { Sort::Integer };
        let globals = signature
            .globals
            .iter()
            .map(|(name, &it)| (name.clone(), Variable::new(name, sort(it))));
        let mut problem = Problem {
            variables: globals.collect(),
            functions: Vec::new(),
            axioms: Vec::new(),
            key: file.triple.clone(),
            triple: Triple::new(Vec::new(), Vec::new(), Expr::truth(true)),
            is_total: false,
            left_out: left_out(language, text, &file, main),
        };
        for (function, found) in file.functions.iter().zip(&signature.functions) {
            let declared = function
                .parameters
                .iter()
                .map(|it| Variable::new(&it.name.text, sort(it.is_array)));
            let parameters: Vec<_> = declared
                .chain(found.reads.iter().map(|it| problem.variables[it].clone()))
                .collect();
            if BTreeSet::from_iter(parameters.iter().map(|it| &it.name)).len() < parameters.len() {
                let message = format!(
                    "a parameter of `{}` hides a variable that it depends on",
                    function.name
                );
                return Err(crate::Error {
                    span: Some(function.span),
                    ..refusal(message, "rename the parameter")
                });
            }
            let result = if found.is_predicate { Sort::Bool } else { Sort::Integer };
            let head = Head {
                name: function.name.text.clone(),
                parameters,
                declared: function.parameters.len(),
                result,
            };
            problem.functions.push(Function { head: head.into(), body: None });
        }
        for (index, function) in file.functions.iter().enumerate() {
            let head = problem.functions[index].head.clone();
            let body =
                function.body.as_ref().map(|it| Converter::new(&problem, []).definition(&head, it));
            problem.functions[index].body = body.transpose()?;
        }
        // A lemma is no axiom, and the calculus has no way to prove one.
        for fact in file.facts.iter().filter(|fact| fact.name.is_none()) {
            problem.axioms.push(Converter::new(&problem, []).axiom(&fact.formula)?);
        }
        problem.triple = problem.main(main)?;
        let loops = loops(&problem.triple.program);
        let has_variants = !loops.is_empty() && loops.iter().all(|it| !it.variant.is_empty());
        problem.is_total = problem.key.as_ref().map_or(has_variants, |key| key.is_total);
        Ok(problem)
    }

    fn main(&self, main: &syntax::Procedure) -> Result<Triple> {
        let (mut converter, contract) = (Converter::new(self, []), &main.specification);
        let [opening, closing] = contract_in_midconditions(main);
        let pre = converter.conjunction(contract.requires.iter().chain(opening))?;
        let post = converter.conjunction(contract.ensures.iter().chain(closing))?;
        let (first, rest) = main.body.split_at(self.key.as_ref().map_or(0, |key| key.update));
        let (mut update, mut program) = (Update::default(), Program::new());
        for statement in converter.statements(first)? {
            match &*statement {
                Statement::Assign(target, value) => update.assign(target, update.apply(value)?),
                _ => {
                    return Err(refusal(
                        "an initial update cannot divide by a variable",
                        "assign in the program",
                    ));
                }
            }
        }
        update.0.retain(|it| !it.0.name.starts_with(TEMPORARY));
        program.extend(converter.statements(rest)?);
        let framed = contract.modifies.iter().flat_map(|(allowed, _)| {
            assigned(&program)
                .into_iter()
                .filter(|it| allowed.iter().all(|name| *name.text != *it.name))
        });
        let kept = framed.map(|it| it.term().compare(syntax::Relation::Eq, &it.old().term()));
        let post = Expr::all([post].into_iter().chain(kept));
        Ok(Triple { update, is_initial: true, ..Triple::new(pre.conjuncts(), program, post) })
    }

    /// How its formulas are written.
    pub fn dialect(&self) -> Dialect<'_> {
        self.key.as_ref().map_or(Dialect::While, |key| Dialect::Key(&key.booleans))
    }

    /// What a user has typed for `goal`, with commas between.
    pub(crate) fn parse(&self, text: &str, goal: &Goal, sort: Sort) -> Result<Vec<Expr>> {
        let mut converter = Converter::new(self, goal.free());
        let all = parse::expressions(text, self.key.as_ref())?;
        all.iter().map(|it| converter.expect(it, sort)).collect()
    }

    /// A variable that neither the program nor `goal` has.
    pub(crate) fn fresh(&self, like: &Variable, taken: &BTreeSet<Variable>) -> Variable {
        let functions = self.functions.iter().map(|it| Variable::new(&it.head.name, Sort::Integer));
        like.fresh(&self.variables.values().chain(taken).cloned().chain(functions).collect())
    }
}

/// The first and the last, where they stand for the precondition and the postcondition.
fn contract_in_midconditions(main: &syntax::Procedure) -> [Option<&syntax::Expression>; 2] {
    let syntax::Specification { requires, ensures, .. } = &main.specification;
    [(main.body.first(), requires), (main.body.last(), ensures)].map(|(statement, clauses)| {
        match &statement?.kind {
            StatementKind::Midcondition(formula) if clauses.is_empty() => Some(formula),
            _ => None,
        }
    })
}

fn left_out(
    language: Language,
    text: &str,
    file: &syntax::File,
    main: &syntax::Procedure,
) -> Vec<&'static str> {
    let midconditions = parse::tokens(language, text).iter().filter(|it| it.0 == "(|").count();
    let kinds = [
        ("procedures", !file.procedures.is_empty()),
        ("lemmas", file.facts.iter().any(|fact| fact.name.is_some())),
        ("midconditions", midconditions > contract_in_midconditions(main).iter().flatten().count()),
    ];
    kinds.into_iter().filter_map(|(kind, is_there)| is_there.then_some(kind)).collect()
}

impl Statement {
    fn parts(&self) -> Vec<&Program> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::While(inner) => vec![&inner.body],
            Self::Choose(choices) => choices.iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// Each statement, before those within it.
fn statements(program: &[Arc<Statement>]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in program {
        all.push(&**statement);
        all.extend(statement.parts().into_iter().flat_map(|part| statements(part)));
    }
    all
}

pub fn loops(program: &[Arc<Statement>]) -> Vec<&Loop> {
    let all = statements(program).into_iter();
    all.filter_map(|it| if let Statement::While(inner) = it { Some(inner) } else { None }).collect()
}

pub fn assigned(program: &[Arc<Statement>]) -> BTreeSet<Variable> {
    let targets = statements(program).into_iter().filter_map(|statement| match statement {
        Statement::Assign(target, _) | Statement::Havoc(target) => Some(target.clone()),
        _ => None,
    });
    targets.collect()
}

//! Syntax trees to the terms and statements of the calculus. Typed formulas get their sorts here.

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_while::syntax::{
    self, Connective, Expression, ExpressionKind as E, Name, Span, StatementKind as S,
};

use crate::expr::{Expr, Head, Op, Quantifier, Relation, Shape, Sort, Substitution, Variable};
use crate::problem::{Loop, Problem, Program, Statement};
use crate::{Error, Result, refusal};

/// Each `else if` nests.
const MAX_ARMS: usize = 200;

pub struct Converter<'p> {
    problem: &'p Problem,
    /// The constants that a proof has made up.
    constants: BTreeSet<Variable>,
    /// The innermost last.
    bound: Vec<Variable>,
}

fn fault(span: Span, message: impl Into<String>, help: &str) -> Error {
    Error { span: Some(span), ..refusal(message, help) }
}

impl<'p> Converter<'p> {
    pub fn new(problem: &'p Problem, constants: impl Into<BTreeSet<Variable>>) -> Self {
        Self { problem, constants: constants.into(), bound: Vec::new() }
    }

    pub fn definition(mut self, head: &Head, body: &Expression) -> Result<Expr> {
        self.bound = head.parameters[..head.declared].to_vec();
        self.expect(body, head.result)
    }

    pub fn axiom(mut self, formula: &Expression) -> Result<Expr> {
        let formula = self.expect(formula, Sort::Bool)?;
        let free = Vec::from_iter(formula.free());
        Ok(if free.is_empty() {
            formula
        } else {
            Shape::Quantified(Quantifier::Forall, free, formula).into()
        })
    }

    pub fn conjunction<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expression>,
    ) -> Result<Expr> {
        Expr::all(self.each(all, Sort::Bool)?).within_limits()
    }

    pub fn expect(&mut self, expression: &Expression, sort: Sort) -> Result<Expr> {
        let (found, described) =
            (self.expression(expression)?, ["a formula", "an integer", "an array"]);
        if found.sort() == sort {
            return Ok(found);
        }
        let message = format!(
            "expected {}, found {}",
            described[sort as usize],
            described[found.sort() as usize]
        );
        Err(fault(expression.span, message, "compare integers to get a formula"))
    }

    fn each<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expression>,
        sort: Sort,
    ) -> Result<Vec<Expr>> {
        all.into_iter().map(|it| self.expect(it, sort)).collect()
    }

    fn variable(&self, name: &Name) -> Result<Variable> {
        let known =
            self.bound.iter().rev().chain(self.problem.variables.values()).chain(&self.constants);
        let found = { known }.find(|it| *it.name == *name.text && !it.is_old).cloned();
        found.ok_or_else(|| {
            fault(name.span, format!("there is no variable `{name}`"), "use those of the program")
        })
    }

    fn expression(&mut self, expression: &Expression) -> Result<Expr> {
        let mut unary =
            |op, operand, sort| Ok::<_, Error>(Expr::apply(op, [self.expect(operand, sort)?]));
        let converted = match &expression.kind {
            E::Bool(value) => Expr::truth(*value),
            E::Integer(value) => Expr::integer(value.clone()),
            E::Not(operand) => unary(Op::Not, operand, Sort::Bool)?,
            E::Negate(operand) => unary(Op::Negate, operand, Sort::Integer)?,
            E::Factorial(operand) => unary(Op::Factorial, operand, Sort::Integer)?,
            E::Variable(name) => self.variable(name)?.term(),
            E::Element(array, index) => Expr::apply(
                Op::Element,
                [self.expect(array, Sort::Array)?, self.expect(index, Sort::Integer)?],
            ),
            E::Apply(name, arguments) => self.application(name, arguments)?,
            E::Old(inner) => {
                let changing = self
                    .problem
                    .variables
                    .values()
                    .filter(|it| self.bound.iter().all(|own| own.name != it.name));
                let olds: Substitution = changing.map(|it| (it.clone(), it.old().term())).collect();
                self.expression(inner)?.substitute(&olds)
            }
            E::Logical(connective, operands) => {
                connect(*connective, self.each(operands, Sort::Bool)?)?
            }
            E::Comparison(first, rest) => self.comparisons(first, rest)?,
            E::Arithmetic(first, rest) => {
                let first = self.expect(first, Sort::Integer)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    Expr::apply(
                        Op::Arithmetic(*operator),
                        [left, self.expect(right, Sort::Integer)?],
                    )
                    .within_limits()
                })?
            }
            E::Conditional(operands) => {
                let (condition, then) =
                    (self.expect(&operands[0], Sort::Bool)?, self.expression(&operands[1])?);
                let otherwise = self.expect(&operands[2], then.sort())?;
                Expr::apply(Op::Conditional, [condition, then, otherwise])
            }
            E::Quantified(quantifier, names, body) => {
                let (outer, mut own) = (self.bound.len(), Vec::new());
                for variable in names.iter().map(|it| Variable::new(&it.text, Sort::Integer)) {
                    own.extend((!own.contains(&variable)).then_some(variable));
                }
                self.bound.extend(own);
                let body = self.expect(body, Sort::Bool)?;
                Shape::Quantified(*quantifier, self.bound.split_off(outer), body).into()
            }
        };
        converted.within_limits()
    }

    fn comparisons(&mut self, first: &Expression, rest: &[(Relation, Expression)]) -> Result<Expr> {
        let is_equation = matches!(rest, [(Relation::Eq | Relation::Ne, _)]);
        let mut left = self.expression(first)?;
        if left.sort() != Sort::Integer && !(is_equation && left.sort() == Sort::Array) {
            return self.expect(first, Sort::Integer);
        }
        let mut links = Vec::new();
        for (relation, right) in rest {
            let right = self.expect(right, left.sort())?;
            links.push(left.compare(*relation, &right));
            left = right;
        }
        Ok(Expr::all(links))
    }

    fn application(&mut self, name: &Name, arguments: &[Expression]) -> Result<Expr> {
        let own = self.problem.functions.iter().find(|it| it.head.name == name.text);
        let (op, sorts, hidden) = match (own.map(|it| &it.head), &*name.text) {
            (Some(head), _) => {
                let (declared, hidden) = head.parameters.split_at(head.declared);
                (Op::Function(head.clone()), declared.iter().map(|it| it.sort).collect(), hidden)
            }
            (None, "min") => (Op::Min, vec![Sort::Integer; 2], &[][..]),
            (None, "max") => (Op::Max, vec![Sort::Integer; 2], &[][..]),
            (None, "abs") => (Op::Abs, vec![Sort::Integer], &[][..]),
            _ => {
                return Err(fault(
                    name.span,
                    format!("there is no function `{name}`"),
                    "declare it in the file",
                ));
            }
        };
        if arguments.len() != sorts.len() {
            let message =
                format!("`{name}` takes {} arguments, not {}", sorts.len(), arguments.len());
            return Err(fault(name.span, message, "give one for each parameter"));
        } else if let Some(it) =
            hidden.iter().find(|it| self.bound.iter().any(|own| own.name == it.name))
        {
            let message =
                format!("`{name}` depends on the variable `{}`, which is hidden here", it.name);
            return Err(fault(name.span, message, "rename the bound variable"));
        }
        let given = arguments.iter().zip(sorts).map(|(it, sort)| self.expect(it, sort));
        let all = given.chain(hidden.iter().map(|it| Ok(it.term())));
        Ok(Expr::apply(op, all.collect::<Result<Vec<_>>>()?))
    }

    pub fn statements(&mut self, statements: &[syntax::Statement]) -> Result<Program> {
        let (mut program, mut before) = (Program::new(), None);
        for statement in statements {
            self.statement(statement, before, &mut program)?;
            before =
                if let S::Midcondition(formula) = &statement.kind { Some(formula) } else { None };
        }
        Ok(program)
    }

    fn nested(&mut self, statement: &syntax::Statement) -> Result<Program> {
        self.statements(std::slice::from_ref(statement))
    }

    /// What is evaluated when the program runs is first asserted not to divide by zero.
    fn code(&mut self, expression: &Expression, sort: Sort, program: &mut Program) -> Result<Expr> {
        let code = self.expect(expression, sort)?;
        program.extend(
            defined(&code)
                .within_limits()?
                .conjuncts()
                .into_iter()
                .map(|it| Statement::Assert(it).into()),
        );
        Ok(code)
    }

    fn claim(&mut self, formula: &Expression, program: &mut Program) -> Result<Expr> {
        let is_logic = |it: &E| match it {
            E::Apply(name, _) => {
                self.problem.functions.iter().any(|own| own.head.name == name.text)
            }
            _ => matches!(it, E::Quantified(..) | E::Factorial(_)),
        };
        if formula.contains(&is_logic) {
            self.expect(formula, Sort::Bool)
        } else {
            self.code(formula, Sort::Bool, program)
        }
    }

    fn statement(
        &mut self,
        statement: &syntax::Statement,
        before: Option<&Expression>,
        program: &mut Program,
    ) -> Result<()> {
        let converted = match &statement.kind {
            S::Skip | S::Midcondition(_) | S::Assumed(..) => return Ok(()),
            S::Block(inner) => return self.statements(inner).map(|inner| program.extend(inner)),
            S::Call(call) => {
                return Err(fault(
                    call.span,
                    "the calculus has no rule for calls",
                    "write the procedure's body here",
                ));
            }
            S::Assign { target, index, value } => {
                let target = self.variable(target)?;
                let index =
                    index.as_ref().map(|it| self.code(it, Sort::Integer, program)).transpose()?;
                let value = self.code(value, Sort::Integer, program)?;
                let store = index
                    .map(|index| Expr::apply(Op::Store, [target.term(), index, value.clone()]));
                Statement::Assign(target, store.unwrap_or(value))
            }
            S::If { arms, .. } if arms.len() > MAX_ARMS => {
                return Err(fault(
                    statement.span,
                    format!("an `if` has more than {MAX_ARMS} arms"),
                    "use `quod check`",
                ));
            }
            S::If { arms, otherwise } => {
                let mut rest =
                    otherwise.as_ref().map(|it| self.nested(it)).transpose()?.unwrap_or_default();
                for (condition, then) in arms.iter().rev() {
                    let otherwise = std::mem::take(&mut rest);
                    let condition = self.code(condition, Sort::Bool, &mut rest)?;
                    rest.push(Arc::new(Statement::If(condition, self.nested(then)?, otherwise)));
                }
                program.extend(rest);
                return Ok(());
            }
            S::While(inner) => {
                let mut body = self.nested(&inner.body)?;
                self.code(&inner.condition, Sort::Bool, &mut body)?;
                let written: Vec<_> = inner
                    .invariants
                    .iter()
                    .chain(before.filter(|_| inner.invariants.is_empty()))
                    .collect();
                Statement::While(Loop {
                    condition: self.code(&inner.condition, Sort::Bool, program)?,
                    body,
                    invariant: (!written.is_empty())
                        .then(|| self.conjunction(written))
                        .transpose()?,
                    variant: self.each(&inner.variant, Sort::Integer)?,
                    start: inner.condition.span.start,
                })
            }
            S::Havoc(name) => Statement::Havoc(self.variable(name)?),
            S::Assume(formula) => Statement::Assume(self.claim(formula, program)?),
            S::Assert(formula) => Statement::Assert(self.claim(formula, program)?),
            S::Choose(choices) => {
                Statement::Choose(choices.iter().map(|it| self.nested(it)).collect::<Result<_>>()?)
            }
        };
        program.push(converted.into());
        Ok(())
    }
}

fn connect(connective: Connective, mut operands: Vec<Expr>) -> Result<Expr> {
    match connective {
        Connective::And => Ok(Expr::all(operands)),
        Connective::Or => Ok(Expr::any(operands)),
        Connective::Implies => {
            let last = operands.pop().unwrap_or(Expr::truth(true));
            operands
                .into_iter()
                .try_rfold(last, |rest, it| Expr::apply(Op::Implies, [it, rest]).within_limits())
        }
        Connective::Iff => {
            let first = operands.remove(0);
            operands
                .into_iter()
                .try_fold(first, |rest, it| Expr::apply(Op::Iff, [rest, it]).within_limits())
        }
    }
}

/// That no divisor is zero where it is evaluated.
fn defined(code: &Expr) -> Expr {
    let Shape::Apply(op, operands) = code.shape() else { return Expr::truth(true) };
    let own = match (op, &operands[..]) {
        (Op::Arithmetic(operator), [_, divisor]) if operator.divides() => {
            Some(divisor.compare(Relation::Ne, &Expr::integer(0)))
                .filter(|it| it.decided() != Some(true))
        }
        _ => None,
    };
    let inner = operands.iter().map(defined).enumerate().filter(|it| !it.1.conjuncts().is_empty());
    Expr::all(inner.map(|(index, inner)| reached(op, operands, index).implies(&inner)).chain(own))
}

/// The condition under which an operand matters.
pub fn reached(op: &Op, operands: &[Expr], index: usize) -> Expr {
    match (op, index) {
        (Op::And | Op::Implies, _) | (Op::Conditional, 1) => {
            Expr::all(operands[..index].iter().cloned())
        }
        (Op::Or, _) => Expr::all(operands[..index].iter().map(Expr::negated)),
        (Op::Conditional, 2) => operands[0].negated(),
        _ => Expr::truth(true),
    }
}

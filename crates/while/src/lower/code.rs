//! Expressions in code, as terms with their checks.
//!
//! Each is lowered under a guard: the condition on which short circuits and `if` let it be evaluated.

use quod_ir::{
    Action, Annotation, Applied, Assumed, CheckKind, FunctionId, Id, Operator, Property,
};
use quod_logic::{Sort, Term, Terms};

use super::Lowering;
use super::formula::{Chain, Time, fold};
use crate::resolve::{Callee, Type};
use crate::syntax::{self, Connective, Expression, ExpressionKind as E, Relation, Span};

fn arithmetic(terms: &Terms, operator: Operator, a: Term, b: Term) -> Term {
    match operator {
        Operator::Add => terms.int_add(a, b),
        Operator::Sub => terms.int_sub(a, b),
        Operator::Mul => terms.int_mul(a, b),
        Operator::Div => terms.int_div(a, b),
        _ => terms.int_rem(a, b),
    }
}

impl Lowering<'_> {
    pub(super) fn code(&mut self, expression: &Expression) -> Term {
        self.term(expression, Term::TRUE, Time::Now)
    }

    /// Whether terms can say it, with no help from the logic.
    pub(super) fn is_plain(&self, expression: &Expression) -> bool {
        !expression.contains(&|kind| match kind {
            E::Apply(name, _) => matches!(self.symbols.callee(name), Some(Callee::Function(_))),
            E::Comparison(first, _) => self.is_array(first),
            _ => matches!(kind, E::Factorial(_) | E::Quantified(..)),
        })
    }

    fn is_array(&self, expression: &Expression) -> bool {
        match &expression.kind {
            E::Variable(name) => self.symbols.type_of(self.symbols.slot(name)) == Type::Array,
            E::Old(inner) => self.is_array(inner),
            _ => false,
        }
    }

    /// The value of a term of an annotation, which has no checks.
    pub(super) fn unchecked(&mut self, term: &Expression) -> Term {
        if self.is_plain(term) && !term.divides() {
            return self.code(term);
        }
        self.by_logic(term, Type::Integer, Term::TRUE, Time::Now)
    }

    fn term(&mut self, expression: &Expression, guard: Term, time: Time) -> Term {
        match &expression.kind {
            E::Bool(value) => (*value).into(),
            E::Integer(value) => self.terms.integer(value.clone()),
            E::Variable(name) if time == Time::Old => self.old_value(self.symbols.slot(name)),
            E::Variable(name) => self.value(self.symbols.slot(name)),
            E::Element(array, index) => {
                let [array, index] = [array, index].map(|it| self.term(it, guard, time));
                self.terms.read(array, index)
            }
            E::Apply(name, arguments) => {
                let arguments = arguments.iter().map(|it| self.term(it, guard, time)).collect();
                let callee = self.symbols.callee(name).expect("it is resolved");
                self.application(callee, arguments, guard, expression.span)
            }
            E::Old(inner) => self.term(inner, guard, Time::Old),
            E::Not(inner) => {
                let inner = self.term(inner, guard, time);
                self.terms.not(inner)
            }
            E::Negate(inner) => {
                let inner = self.term(inner, guard, time);
                self.terms.int_neg(inner)
            }
            E::Factorial(inner) => {
                let (function, arguments) = (self.factorial(), vec![self.term(inner, guard, time)]);
                let formula = Applied { function, moments: Vec::new(), arguments };
                self.evaluate(formula, Type::Integer, guard, expression.span)
            }
            E::Logical(connective, operands) => self.logical(*connective, operands, guard, time),
            E::Comparison(first, rest) if !self.is_array(first) => {
                self.comparison(first, rest, guard, time)
            }
            E::Arithmetic(first, rest) => self.arithmetic(first, rest, guard, time),
            E::Conditional(operands) => {
                let condition = self.term(&operands[0], guard, time);
                let then = self.term(&operands[1], self.terms.and(guard, condition), time);
                let guard = self.terms.and(guard, self.terms.not(condition));
                let otherwise = self.term(&operands[2], guard, time);
                self.terms.ite(condition, then, otherwise)
            }
            E::Comparison(..) | E::Quantified(..) => {
                self.by_logic(expression, Type::Bool, guard, time)
            }
        }
    }

    fn logical(
        &mut self,
        connective: Connective,
        operands: &[Expression],
        mut guard: Term,
        time: Time,
    ) -> Term {
        // What each must be for the next to be evaluated. An implication goes on until it fails.
        let mut going = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let value = self.term(operand, guard, time);
            let is_conclusion = connective == Connective::Implies && index + 1 == operands.len();
            let is_negated = connective == Connective::Or || is_conclusion;
            going.push(if is_negated { self.terms.not(value) } else { value });
            if connective != Connective::Iff {
                guard = self.terms.and(guard, going[index]);
            }
        }
        let all = || fold(&going, &|a, b| self.terms.and(a, b));
        match connective {
            Connective::And => all(),
            Connective::Or | Connective::Implies => self.terms.not(all()),
            Connective::Iff => fold(&going, &|a, b| self.terms.eq(a, b)),
        }
    }

    fn comparison(
        &mut self,
        first: &Expression,
        rest: &[(Relation, Expression)],
        mut guard: Term,
        time: Time,
    ) -> Term {
        let (mut a, mut links) = (self.term(first, guard, time), Vec::new());
        for (relation, operand) in rest {
            let b = self.term(operand, guard, time);
            let link = match relation {
                Relation::Eq => self.terms.eq(a, b),
                Relation::Ne => self.terms.ne(a, b),
                Relation::Lt => self.terms.int_lt(a, b),
                Relation::Le => self.terms.int_le(a, b),
                Relation::Gt => self.terms.int_lt(b, a),
                Relation::Ge => self.terms.int_le(b, a),
            };
            links.push(link);
            (a, guard) = (b, self.terms.and(guard, link));
        }
        fold(&links, &|a, b| self.terms.and(a, b))
    }

    fn arithmetic(
        &mut self,
        first: &Expression,
        rest: &[(syntax::Operator, Expression)],
        guard: Term,
        time: Time,
    ) -> Term {
        let mut chain = Chain::new(self.term(first, guard, time));
        for (sign, operand) in rest {
            let value = self.term(operand, guard, time);
            if sign.divides() {
                self.check_divisor(value, guard, first.span.to(operand.span));
            }
            chain.push(*sign, value, &|operator, a, b| arithmetic(&self.terms, operator, a, b));
        }
        chain.value(&|operator, a, b| arithmetic(&self.terms, operator, a, b))
    }

    fn check_divisor(&mut self, divisor: Term, guard: Term, span: Span) {
        let is_safe = self.terms.implies(guard, self.terms.ne(divisor, self.terms.integer(0)));
        let property = Property::Holds(is_safe);
        let action = match self.is_on(CheckKind::Division) {
            true => {
                let check = self.check(CheckKind::Division, span, "division by zero");
                Action::Assert { check, property }
            }
            false => Action::Assume { property, reason: Assumed::SwitchedOff },
        };
        self.emit(action, span);
    }

    /// It is never under `old`, since an annotation that applies a function is judged whole.
    fn application(
        &mut self,
        callee: Callee,
        mut arguments: Vec<Term>,
        guard: Term,
        span: Span,
    ) -> Term {
        let symbols = self.symbols;
        if let Callee::Function(index) = callee {
            arguments.extend(symbols.functions[index].mentions.iter().map(|&it| self.value(it)));
            let formula =
                Applied { function: FunctionId::new(index), moments: Vec::new(), arguments };
            return self.evaluate(formula, symbols.result_of(index), guard, span);
        }
        let a = arguments[0];
        let b = arguments.get(1).copied().unwrap_or_else(|| self.terms.int_neg(a));
        let (then, otherwise) = if callee == Callee::Min { (a, b) } else { (b, a) };
        self.terms.ite(self.terms.int_lt(a, b), then, otherwise)
    }

    fn by_logic(&mut self, expression: &Expression, ty: Type, guard: Term, time: Time) -> Term {
        let result = super::formula::logic_type(ty);
        let clause = self.clause(expression.span, result, |it| it.formula(expression, time));
        let formula = self.applied(&clause, &[]);
        self.evaluate(formula, ty, guard, expression.span)
    }

    /// Only where the guard holds: elsewhere a recursion may not end.
    fn evaluate(&mut self, formula: Applied, ty: Type, guard: Term, span: Span) -> Term {
        let is_integer = ty == Type::Integer;
        let target =
            self.temporary("%value".into(), if is_integer { Sort::Int } else { Sort::Bool });
        let skipped = (guard != Term::TRUE).then(|| self.branch(guard, None));
        self.emit(Action::Annotation(Annotation::Evaluate { target, formula }), span);
        if let Some(skipped) = skipped {
            let join = self.new_block();
            self.jump(join, skipped);
            let value = if is_integer { self.terms.integer(0) } else { Term::FALSE };
            self.emit(Action::Assign { target, value }, None);
            self.jump(join, join);
        }
        self.read(target)
    }
}

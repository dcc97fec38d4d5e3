//! Expressions and operations as statements of the IR. Every value is an unbounded integer.

use quod_ir::{Assumed, Origin, Property};

use super::*;

impl Lowering<'_> {
    pub(super) fn new_block(&mut self) -> BlockId {
        self.blocks.push(ir::Block { statements: Vec::new(), exit: Exit::Return(None), span: None })
    }

    /// Jumps to `target`, and goes on at `next`.
    pub(super) fn go_to(&mut self, target: BlockId, next: BlockId) {
        self.blocks[self.block].exit = Exit::Goto(target);
        self.block = next;
    }

    /// Goes on where the condition holds, and gives the block for where it does not.
    pub(super) fn branch(&mut self, condition: Term) -> BlockId {
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.blocks[self.block].exit = Exit::Branch { condition, then, otherwise };
        self.block = then;
        otherwise
    }

    pub(super) fn emit(&mut self, action: Do) {
        self.blocks[self.block].statements.push(ir::Statement { action, span: None });
    }

    pub(super) fn assign(&mut self, target: ir::VariableId, value: Term) {
        self.emit(Do::Assign { target, value });
    }

    pub(super) fn assume(&mut self, holds: Term) {
        if holds != Term::TRUE {
            self.emit(Do::Assume { property: Property::Holds(holds), reason: Assumed::Stated });
        }
    }

    pub(super) fn assert(&mut self, holds: Term, check: CheckId) {
        let Some(&check) = self.checks.get(&check) else { return self.assume(holds) };
        let (action, span) = (
            Do::Assert { check, property: Property::Holds(holds) },
            Some(self.lowered.program.checks[check].span),
        );
        self.blocks[self.block].statements.push(ir::Statement { action, span });
    }

    pub(super) fn read(&self, variable: ir::VariableId) -> Term {
        self.terms.symbol(variable.into(), self.lowered.program.variables[variable].sort)
    }

    pub(super) fn temporary(&mut self) -> ir::VariableId {
        let variables = &mut self.lowered.program.variables;
        variables.push(ir::Variable {
            name: format!("%{}", variables.len()),
            sort: Sort::Int,
            owner: Some(ir::ProcedureId(0)),
            shown: None,
        })
    }

    pub(super) fn input(&mut self, role: Input, name: &str) -> InputId {
        let origin = if matches!(role, Input::Start(_)) {
            Origin::Parameter
        } else {
            Origin::Call("havoc".into())
        };
        self.lowered.inputs.push(role);
        self.lowered.program.inputs.push(ir::Input {
            name: name.into(),
            origin,
            shown: ir::Representation::Signed,
            span: None,
        })
    }

    pub(super) fn havoc(&mut self, role: Input, name: &str) -> Term {
        let (target, input) = (self.temporary(), self.input(role, name));
        self.emit(Do::Havoc { target, input });
        self.read(target)
    }

    fn choose(&mut self, range: Option<(i64, i64)>) -> Term {
        let value = self.havoc(Input::Choice, "choice");
        self.assume(range.map_or(Term::TRUE, |it| self.is_within(value, it)));
        value
    }

    pub(super) fn is_within(&self, value: Term, (low, high): (i64, i64)) -> Term {
        let terms = &self.terms;
        terms.and(terms.int_le(terms.integer(low), value), terms.int_le(value, terms.integer(high)))
    }

    /// Whether it is one array of the IR. Those start as zero, so an element is kept less its first value.
    pub(super) fn is_whole(&self, variable: VariableId) -> bool {
        self.model.variables[variable].shape.length().is_none_or(|it| it > MAX_SPLIT)
    }

    fn offset(&self, variable: VariableId) -> Term {
        self.terms.integer(self.model.variables[variable].start.unwrap_or(0))
    }

    fn index(&mut self, place: &Place, guard: Term) -> Term {
        place.index.as_ref().map_or(self.terms.integer(0), |it| self.integer(it, guard))
    }

    fn store(&mut self, variable: VariableId, mut index: Term, mut value: Term) {
        let cells = self.variables[variable].clone();
        if self.is_whole(variable) {
            let value = self.terms.int_sub(value, self.offset(variable));
            return self.assign(cells[0], self.terms.store(self.read(cells[0]), index, value));
        } else if self.terms.value(index).is_none() {
            // Either may read the elements, which change one after another.
            for term in [&mut index, &mut value] {
                let kept = self.temporary();
                self.assign(kept, *term);
                *term = self.read(kept);
            }
        }
        for (at, cell) in cells.into_iter().enumerate() {
            let is_it = self.terms.eq(index, self.terms.integer(at));
            if is_it != Term::FALSE {
                self.assign(cell, self.terms.ite(is_it, value, self.read(cell)));
            }
        }
    }

    /// `guard` is the condition on which it is evaluated.
    fn integer(&mut self, expression: &Expr, guard: Term) -> Term {
        match expression {
            Expr::Constant(value) => self.terms.integer(*value),
            Expr::Read(place) => {
                let index = self.index(place, guard);
                let (terms, cells) = (&self.terms, &self.variables[place.variable]);
                let first = self.read(cells[0]);
                if self.is_whole(place.variable) {
                    return terms.int_add(terms.read(first, index), self.offset(place.variable));
                }
                cells.iter().enumerate().skip(1).fold(first, |rest, (at, &it)| {
                    terms.ite(terms.eq(index, terms.integer(at)), self.read(it), rest)
                })
            }
            Expr::Binary(
                operator @ (Operator::Add
                | Operator::Sub
                | Operator::Mul
                | Operator::Div
                | Operator::Rem
                | Operator::Min
                | Operator::Max),
                it,
            ) => {
                let (a, b, terms) =
                    (self.integer(&it[0], guard), self.integer(&it[1], guard), &self.terms);
                match operator {
                    Operator::Add => terms.int_add(a, b),
                    Operator::Sub => terms.int_sub(a, b),
                    Operator::Mul => terms.int_mul(a, b),
                    Operator::Div => terms.int_div(a, b),
                    Operator::Rem => terms.int_rem(a, b),
                    Operator::Min => terms.ite(terms.int_lt(a, b), a, b),
                    _ => terms.ite(terms.int_lt(a, b), b, a),
                }
            }
            Expr::Conditional(it) => {
                let condition = self.formula(&it[0], guard);
                let then = self.integer(&it[1], self.terms.and(guard, condition));
                let otherwise =
                    self.integer(&it[2], self.terms.and(guard, self.terms.not(condition)));
                self.terms.ite(condition, then, otherwise)
            }
            Expr::Checked(inner, demand, check) => {
                let value = self.integer(inner, guard);
                let is_met = match *demand {
                    Demand::Within(low, high) => self.is_within(value, (low, high)),
                    Demand::NotZero => self.terms.ne(value, self.terms.integer(0)),
                };
                self.assert(self.terms.implies(guard, is_met), *check);
                value
            }
            _ => {
                let holds = self.formula(expression, guard);
                self.terms.ite(holds, self.terms.integer(1), self.terms.integer(0))
            }
        }
    }

    pub(super) fn formula(&mut self, expression: &Expr, mut guard: Term) -> Term {
        match expression {
            Expr::At(process, label) => {
                let locations = &self.model.processes[*process].labels[*label].locations;
                self.terms.any(locations.iter().map(|&it| self.is_at(*process, it)))
            }
            Expr::Not(inner) => {
                let inner = self.formula(inner, guard);
                self.terms.not(inner)
            }
            Expr::All(operands) | Expr::Any(operands) => {
                let (is_all, mut going) = (matches!(expression, Expr::All(_)), Vec::new());
                for operand in operands {
                    let value = self.formula(operand, guard);
                    going.push(if is_all { value } else { self.terms.not(value) });
                    guard = self.terms.and(guard, going[going.len() - 1]);
                }
                if is_all { self.terms.all(going) } else { self.terms.not(self.terms.all(going)) }
            }
            Expr::Binary(
                operator @ (Operator::Eq
                | Operator::Ne
                | Operator::Lt
                | Operator::Le
                | Operator::Gt
                | Operator::Ge),
                it,
            ) => {
                let (a, b, terms) =
                    (self.integer(&it[0], guard), self.integer(&it[1], guard), &self.terms);
                match operator {
                    Operator::Eq => terms.eq(a, b),
                    Operator::Ne => terms.ne(a, b),
                    Operator::Lt => terms.int_lt(a, b),
                    Operator::Le => terms.int_le(a, b),
                    Operator::Gt => terms.int_lt(b, a),
                    _ => terms.int_le(b, a),
                }
            }
            _ => {
                let value = self.integer(expression, guard);
                self.terms.ne(value, self.terms.integer(0))
            }
        }
    }

    pub(super) fn operations(&mut self, operations: &[Operation]) {
        operations.iter().for_each(|operation| self.operation(operation));
    }

    fn operation(&mut self, operation: &Operation) {
        match operation {
            Operation::Assign(place, value) => {
                let (index, value) =
                    (self.index(place, Term::TRUE), self.integer(value, Term::TRUE));
                self.store(place.variable, index, value);
            }
            Operation::Havoc(place, range) => {
                let (index, value) = (self.index(place, Term::TRUE), self.choose(*range));
                self.store(place.variable, index, value);
            }
            Operation::Assert(formula, check) => {
                let holds = self.formula(formula, Term::TRUE);
                self.assert(holds, *check);
            }
            Operation::Assume(formula) => {
                let holds = self.formula(formula, Term::TRUE);
                self.assume(holds);
            }
            Operation::If(condition, then, otherwise) => {
                let (condition, join) = (self.formula(condition, Term::TRUE), self.new_block());
                let other = self.branch(condition);
                self.operations(then);
                self.go_to(join, other);
                self.operations(otherwise);
                self.go_to(join, join);
            }
            Operation::While(condition, body) => {
                let head = self.new_block();
                self.go_to(head, head);
                let condition = self.formula(condition, Term::TRUE);
                let done = self.branch(condition);
                self.operations(body);
                self.go_to(head, done);
            }
            Operation::Choose(ways) => {
                let (choice, join) =
                    (self.choose(Some((0, ways.len() as i64 - 1))), self.new_block());
                for (number, way) in ways.iter().enumerate() {
                    let next = if number + 1 < ways.len() {
                        self.branch(self.terms.eq(choice, self.terms.integer(number)))
                    } else {
                        join
                    };
                    self.operations(way);
                    self.go_to(join, next);
                }
            }
            Operation::Transfer(transfer) => self.operations(&transfer.operations),
            Operation::Observe(..) => {}
            Operation::Await(..) => unreachable!("waits are in guards"),
        }
    }
}

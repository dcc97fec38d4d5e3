//! What assumed formulas say of numbers. Any other part of one is unknown.

use quod_ir::{Applied, BinderId, Formula, FunctionId, Meaning, Node, Operator, Program, Type};
use quod_logic::{Sort, Term};
use rustc_hash::FxHashMap;

use super::state::State;

/// How many functions within functions are unfolded, and how many nodes are read in all.
const MAX_DEPTH: u32 = 3;
const MAX_NODES: u32 = 2_000;

struct Reader<'r, 'a> {
    program: &'r Program,
    state: &'r mut State<'a>,
    bound: FxHashMap<BinderId, Term>,
    depth: u32,
    nodes: u32,
}

/// `None` if nothing is known of the value.
pub fn value(program: &Program, state: &mut State<'_>, applied: &Applied) -> Option<Term> {
    let (logic, table) = (&program.specification.logic, &program.terms);
    let parameters = logic.functions[applied.function].parameters.iter();
    let arguments = parameters.zip(&applied.arguments).map(|(&parameter, &argument)| {
        match (logic.binders[parameter].ty, table.sort(argument)) {
            (Type::Machine { is_signed, .. }, Sort::Bits(_)) => {
                Some(state.number(table, argument, is_signed))
            }
            (_, Sort::Bits(_) | Sort::Pointer(_)) => None,
            _ => Some(state.evaluate(table, argument).term),
        }
    });
    let arguments = arguments.collect();
    Reader { program, state, bound: FxHashMap::default(), depth: 0, nodes: 0 }
        .apply(applied.function, arguments)
}

impl Reader<'_, '_> {
    fn apply(&mut self, function: FunctionId, arguments: Vec<Option<Term>>) -> Option<Term> {
        let function = &self.program.specification.logic.functions[function];
        let (Meaning::Defined(body), ..MAX_DEPTH) = (&function.meaning, self.depth) else {
            return None;
        };
        let bound = function.parameters.iter().zip(arguments);
        let bound = bound.filter_map(|(&binder, argument)| Some((binder, argument?))).collect();
        let outer = std::mem::replace(&mut self.bound, bound);
        self.depth += 1;
        let result = self.read(body);
        (self.bound, self.depth) = (outer, self.depth - 1);
        result
    }

    fn condition(&mut self, formula: &Formula) -> Term {
        self.read(formula).unwrap_or_else(|| self.state.any(Sort::Bool, false).term)
    }

    fn read(&mut self, formula: &Formula) -> Option<Term> {
        use Operator::*;
        let terms = self.state.terms();
        self.nodes += 1;
        Some(match &*formula.node {
            _ if self.nodes > MAX_NODES => return None,
            Node::Bool(value) => (*value).into(),
            Node::Integer(value) => terms.integer(value.clone()),
            Node::Variable(binder) => *self.bound.get(binder)?,
            Node::Not(a) => terms.not(self.condition(a)),
            Node::Ite(condition, a, b) => {
                terms.ite(self.condition(condition), self.read(a)?, self.read(b)?)
            }
            Node::Binary(And, a, b) => terms.and(self.condition(a), self.condition(b)),
            Node::Binary(Or, a, b) => terms.or(self.condition(a), self.condition(b)),
            Node::Binary(Implies, a, b) => terms.implies(self.condition(a), self.condition(b)),
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.read(a)?, self.read(b)?);
                let is_divisor = terms.value(b).is_some_and(|divisor| divisor != 0);
                match operator {
                    Eq if terms.sort(a) != Sort::Array => terms.eq(a, b),
                    Lt => terms.int_lt(a, b),
                    Le => terms.int_le(a, b),
                    Add => terms.int_add(a, b),
                    Sub => terms.int_sub(a, b),
                    Mul => self.state.ranges.product(a, b),
                    Div if is_divisor => terms.int_div(a, b),
                    Rem if is_divisor => terms.int_rem(a, b),
                    _ => return None,
                }
            }
            Node::Apply { function, arguments, .. } => {
                let arguments = arguments.iter().map(|argument| self.read(argument)).collect();
                self.apply(*function, arguments)?
            }
            _ => return None,
        })
    }
}

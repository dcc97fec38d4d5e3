//! The program's logic functions, as expressions.

use std::cell::OnceCell;

use quod_ir::{
    Action, Annotation, Formula, FunctionId, Label, Meaning, Node, Operator, Program, Quantifier,
    Role, Table, Type,
};

use super::{Expr, Name, Op};

pub struct Theory<'p> {
    program: &'p Program,
    definitions: Table<FunctionId, OnceCell<Definition>>,
    /// The axioms, and the preconditions, which may serve as axioms.
    axioms: OnceCell<Vec<Expr>>,
}

pub enum Definition {
    Body(Vec<Name>, Expr),
    /// For a function that is only declared: the axioms that read as equations for it.
    Rules(Vec<Rule>),
}

/// Where `guard` holds, the function of `patterns` is `value`.
pub struct Rule {
    pub patterns: Vec<Expr>,
    pub guard: Expr,
    pub value: Expr,
}

impl<'p> Theory<'p> {
    pub fn new(program: &'p Program) -> Self {
        let definitions = program.specification.logic.functions.map(|_| OnceCell::new());
        Theory { program, definitions, axioms: OnceCell::new() }
    }

    pub fn definition(&self, id: FunctionId) -> &Definition {
        let function = &self.program.specification.logic.functions[id];
        self.definitions[id].get_or_init(|| match &function.meaning {
            Meaning::Defined(body) => {
                let names = function.parameters.iter().map(|it| Name(it.0));
                Definition::Body(names.collect(), self.import(body))
            }
            _ => {
                let mut rules = Vec::new();
                for axiom in self.axioms.get_or_init(|| self.axioms()) {
                    find_rules(id, axiom, &Expr::truth(true), &mut rules);
                }
                Definition::Rules(rules)
            }
        })
    }

    pub fn parameter_type(&self, function: FunctionId, index: usize) -> Type {
        let logic = &self.program.specification.logic;
        logic.binders[logic.functions[function].parameters[index]].ty
    }

    pub fn result_type(&self, function: FunctionId) -> Type {
        self.program.specification.logic.functions[function].result
    }

    /// The body of a function that does not apply itself, for these arguments.
    pub fn unfold(&self, application: &Expr) -> Option<Expr> {
        let Op::Apply(function, labels) = application.op() else { return None };
        let Definition::Body(names, body) = self.definition(*function) else { return None };
        if body.any(&|it| matches!(it.op(), Op::Apply(other, _) if other == function)) {
            return None;
        }
        let arguments = application.operands().iter().cloned();
        let values: Vec<_> = names.iter().copied().zip(arguments).collect();
        Some(body.relabel(&|Label(nth)| labels[nth as usize]).substitute(&values))
    }

    /// Whether it applies a function that no state gives a value.
    pub fn is_opaque(&self, formula: &Expr) -> bool {
        let (mut seen, mut pending) = (Vec::new(), vec![formula]);
        while let Some(next) = pending.pop() {
            for application in next.find(&|it| matches!(it.op(), Op::Apply(..))) {
                let &Op::Apply(function, _) = application.op() else { continue };
                match self.definition(function) {
                    Definition::Rules(rules) if rules.is_empty() => return true,
                    Definition::Body(_, body) if !seen.contains(&function) => pending.push(body),
                    _ => {}
                }
                seen.push(function);
            }
        }
        false
    }

    fn axioms(&self) -> Vec<Expr> {
        let logic = &self.program.specification.logic;
        let axioms = logic.facts.iter().filter(|it| it.check.is_none()).map(|it| &it.formula);
        let blocks = self.program.procedures.values().flat_map(|it| it.blocks.values());
        let given = blocks.flat_map(|it| &it.statements).flat_map(|it| match &it.action {
            Action::Annotation(Annotation::Judge { formula, role: Role::Given }) => {
                logic.functions[formula.function].meaning.formulas()
            }
            _ => Vec::new(),
        });
        let all = axioms.chain(given).flat_map(|it| self.import(it).conjuncts());
        all.filter(|it| it.free_names().is_empty()).collect()
    }

    fn import(&self, formula: &Formula) -> Expr {
        let logic = &self.program.specification.logic;
        let op = match &*formula.node {
            Node::Bool(value) => Op::Bool(*value),
            Node::Integer(number) => {
                i128::try_from(number).map_or(Op::Unknown, |it| Op::Sum(Vec::new(), it))
            }
            Node::Null => Op::Null,
            Node::Static(id) => Op::Static(*id),
            Node::Variable(binder) => Op::Name(Name(binder.0)),
            Node::Not(_) => Op::Not,
            Node::Binary(operator, ..) => Op::Binary(*operator),
            Node::Ite(..) => Op::Ite,
            Node::Let(binder, value, body) => {
                return self.import(body).substitute(&[(Name(binder.0), self.import(value))]);
            }
            Node::Quantified(quantifier, binders, _) => {
                let names = binders.iter().map(|&it| (Name(it.0), logic.binders[it].ty));
                Op::Quantified(*quantifier, names.collect())
            }
            Node::Apply { function, labels, .. } => Op::Apply(*function, labels.clone()),
            Node::Wrap { bits, is_signed, .. } => Op::Wrap(*bits, *is_signed),
            Node::Base(_) => Op::Base,
            Node::Offset(_) => Op::Offset,
            Node::Load { label, access, ty, .. } if access.shift == 0 && access.width % 8 == 0 => {
                Op::Load(*label, *ty)
            }
            Node::Bytes { state, label, .. } => Op::Bytes(*state, *label),
            Node::Separated(..) => Op::Separated,
            Node::Unchanged { since, until, except }
                if except.iter().all(|it| it.binders.is_empty()) =>
            {
                let regions = except.iter().flat_map(|region| {
                    let [guard, start, size] = region.formulas().map(|it| self.import(it));
                    [start, Expr::new(Op::Ite, vec![guard, size, Expr::integer(0)])]
                });
                return Expr::new(Op::Unchanged(*since, *until), regions.collect());
            }
            _ => return Expr::unknown(),
        };
        Expr::new(op, formula.operands().into_iter().map(|it| self.import(it)).collect())
    }
}

fn find_rules(function: FunctionId, axiom: &Expr, guard: &Expr, rules: &mut Vec<Rule>) {
    let is_own = |it: &Expr| matches!(it.op(), Op::Apply(other, _) if *other == function);
    let (application, value) = match (axiom.op(), axiom.operands()) {
        (Op::Quantified(Quantifier::Forall, _) | Op::Binary(Operator::And), _) => {
            return axiom.parts().iter().for_each(|it| find_rules(function, it, guard, rules));
        }
        (Op::Binary(Operator::Implies), [premise, rest]) => {
            return find_rules(function, rest, &guard.with(Operator::And, premise), rules);
        }
        (Op::Binary(Operator::Eq), [a, b] | [b, a]) if is_own(a) => (a, b.clone()),
        (Op::Not, [a]) if is_own(a) => (a, Expr::truth(false)),
        _ if is_own(axiom) => (axiom, Expr::truth(true)),
        _ => return,
    };
    let matched = application.free_names();
    let is_determined = |it: &Expr| it.free_names().iter().all(|name| matched.contains(name));
    let has_own_labels = matches!(application.op(), Op::Apply(_, labels)
        if (0..).zip(labels).all(|(nth, label)| label.0 == nth));
    if is_determined(guard) && is_determined(&value) && has_own_labels {
        rules.push(Rule { patterns: application.operands().to_vec(), guard: guard.clone(), value });
    }
}

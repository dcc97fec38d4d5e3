//! Logic functions, axioms and lemmas, and the formulas of annotations.

use quod_ir::Operator::*;
use quod_ir::*;
use quod_logic::Term;

use super::Lowering;
use super::formula::{Time, Translator, apply, logic_type};
use crate::resolve::Slot;
use crate::syntax::{Expression, Span};

/// The formula of an annotation, as a function of its free variables.
pub(super) struct Clause {
    function: FunctionId,
    pub free: Vec<(Slot, Time)>,
}

impl<'a> Lowering<'a> {
    /// They come first, so that their ids are their indices.
    pub(super) fn functions(&mut self) {
        let (file, symbols) = (self.file, self.symbols);
        for (index, function) in file.functions.iter().enumerate() {
            let result = logic_type(symbols.result_of(index));
            self.new_function(&function.name.text, Some(function.span), result);
        }
        for (index, function) in file.functions.iter().enumerate() {
            let declared = function.parameters.iter().map(|it| symbols.slot(&it.name));
            let mut translator = Translator::new(self);
            for slot in declared.chain(symbols.functions[index].mentions.iter().copied()) {
                translator.variable(slot, Time::Now);
            }
            let body = function.body.as_ref().map(|body| translator.formula(body, Time::Now));
            let parameters = translator.free.iter().map(|it| it.2).collect();
            if body.is_none() {
                self.trust("no-body", function.name.text.clone(), Some(function.name.span));
            }
            self.define(FunctionId::new(index), parameters, body);
        }
    }

    fn new_function(&mut self, name: &str, span: Option<Span>, result: Type) -> FunctionId {
        let (name, span) = (name.into(), span.map(|span| self.span(span)));
        let meaning = Meaning::Declared { reads: Some(Vec::new()) };
        let function = Function { name, span, labels: 0, parameters: Vec::new(), result, meaning };
        self.program.specification.logic.functions.push(function)
    }

    fn define(&mut self, id: FunctionId, parameters: Vec<BinderId>, body: Option<Formula>) {
        let function = &mut self.program.specification.logic.functions[id];
        function.parameters = parameters;
        if let Some(body) = body {
            function.meaning = Meaning::Defined(body);
        }
    }

    pub(super) fn factorial(&mut self) -> FunctionId {
        if let Some(id) = self.factorial {
            return id;
        }
        let id = self.new_function("factorial", None, Type::Integer);
        let binder = Binder { name: "n".into(), ty: Type::Integer };
        let binder = self.program.specification.logic.binders.push(binder);
        let n = || Formula::from(Node::Variable(binder));
        let previous = apply(id, vec![Formula::binary(Sub, n(), Formula::integer(1))]);
        let is_base = Formula::binary(Le, n(), Formula::integer(0));
        let body = Node::Ite(is_base, Formula::integer(1), Formula::binary(Mul, n(), previous));
        self.define(id, vec![binder], Some(body.into()));
        *self.factorial.insert(id)
    }

    pub(super) fn facts(&mut self) {
        for fact in &self.file.facts {
            let span = fact.formula.span;
            let (name, check) = match &fact.name {
                None => {
                    self.trust("axiom", self.text(span), Some(span));
                    (self.text(span), None)
                }
                Some(name) if self.is_on(CheckKind::Lemma) => {
                    (name.text.clone(), Some(self.lemma_check(&name.text, span)))
                }
                Some(_) => continue,
            };
            let mut translator = Translator::new(self);
            let mut formula = translator.formula(&fact.formula, Time::Now);
            let mut binders: Vec<_> = translator.free.iter().map(|it| it.2).collect();
            let span = self.span(span);
            if !binders.is_empty() {
                if let Node::Quantified(Quantifier::Forall, inner, body) = &*formula.node.clone() {
                    binders.extend(inner);
                    formula = body.clone();
                }
                formula =
                    Formula::from(Node::Quantified(Quantifier::Forall, binders, formula)).at(span);
            }
            let fact = Fact { name, span: Some(span), labels: 0, formula, check, is_usable: true };
            self.program.specification.logic.facts.push(fact);
        }
    }

    pub(super) fn lemma_check(&mut self, name: &str, span: Span) -> CheckId {
        self.frame.function = name.into();
        self.check(CheckKind::Lemma, span, &format!("the lemma `{name}` does not hold"))
    }

    pub(super) fn clause(
        &mut self,
        span: Span,
        result: Type,
        build: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) -> Clause {
        let mut translator = Translator::new(self);
        let body = build(&mut translator);
        let free = translator.free;
        let (function, body) =
            (self.new_function("", Some(span), result), body.at(self.span(span)));
        self.define(function, free.iter().map(|it| it.2).collect(), Some(body));
        Clause { function, free: free.into_iter().map(|(slot, time, _)| (slot, time)).collect() }
    }

    pub(super) fn predicate(&mut self, formula: &Expression) -> Clause {
        self.clause(formula.span, Type::Bool, |it| it.formula(formula, Time::Now))
    }

    /// The clause in the present state, but for the variables that are `given` other values.
    pub(super) fn applied(&mut self, clause: &Clause, given: &[(Slot, Term)]) -> Applied {
        let argument =
            |&(slot, time): &(Slot, Time)| match (time, given.iter().find(|it| it.0 == slot)) {
                (Time::Old, _) => self.old_value(slot),
                (Time::Now, Some(&(_, value))) => value,
                (Time::Now, None) => self.value(slot),
            };
        let arguments = clause.free.iter().map(argument).collect();
        Applied { function: clause.function, moments: Vec::new(), arguments }
    }

    pub(super) fn judge(
        &mut self,
        clause: &Clause,
        given: &[(Slot, Term)],
        role: Role,
        span: Span,
    ) {
        let formula = self.applied(clause, given);
        self.emit(Action::Annotation(Annotation::Judge { formula, role }), span);
    }

    pub(super) fn judge_formula(&mut self, formula: &Expression, role: Role) {
        let clause = self.predicate(formula);
        self.judge(&clause, &[], role, formula.span);
    }
}

/// That the measure has fallen lexicographically, in a term that was not negative. Each pair is a
/// term's earlier value and its present one.
pub(super) fn has_fallen(measure: Vec<[Formula; 2]>, span: SpanId) -> Formula {
    let fold = |rest: Option<Formula>, [before, after]: [Formula; 2]| {
        let span = before.span.or(after.span).unwrap_or(span);
        let is_bounded = Formula::binary(Le, Formula::integer(0), before.clone()).at(span);
        let is_less = Formula::binary(Lt, after.clone(), before.clone()).at(span);
        let falls = Formula::binary(And, is_bounded, is_less);
        let Some(rest) = rest else { return Some(falls) };
        let later_falls = Formula::binary(And, Formula::binary(Eq, after, before), rest);
        Some(Formula::binary(Or, falls, later_falls))
    };
    measure.into_iter().rfold(None, fold).expect("a variant has a term")
}

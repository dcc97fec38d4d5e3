//! Axioms, lemmas, and the entry at which a run can refute a lemma.

use quod_c_syntax::Span;
use quod_c_syntax::acsl::{self, FactKind, Quantifier, TermId, TermKind};
use quod_c_syntax::tree::Definition;
use quod_c_syntax::types::Integer;
use quod_ir::*;
use quod_logic::Sort;

use super::build::{implies, quantified, unmodelled};
use super::state::{View, When};
use super::translator::{Capture, Translator};
use super::types::c_type;
use crate::entries::Start;
use crate::lower::Lowerer;
use crate::lower::builder::Frame;
use crate::mentions::statics;
use crate::shape::Shape;
use crate::{Entries, Purpose, Source};

const ENTRY: &str = "(lemmas)";

impl Lowerer<'_> {
    /// It comes last, since the entry for lemmas is the only one that has no C function.
    pub fn lower_facts(&mut self) {
        let (tree, mut lemmas) = (self.user, Vec::new());
        if self.options.purpose == Purpose::Run {
            return;
        }
        let are_checked = self.options.is_on(CheckKind::Lemma);
        for fact in tree.acsl.facts.iter().filter(|it| are_checked || it.kind == FactKind::Axiom) {
            let name = &tree[fact.name];
            let check = if fact.kind == FactKind::Axiom {
                self.trust_at("axiom", name.to_owned(), fact.span);
                None
            } else {
                let check = self.lemma_check(name, fact.span, tree[fact.predicate].span);
                lemmas.push((check, Some(fact.predicate), fact.span));
                Some(check)
            };
            let (labels, formula) = self.closed(fact.labels, fact.predicate);
            let (name, span) = (name.to_owned(), Some(self.span_id(fact.span)));
            let is_usable = fact.kind != FactKind::CheckLemma;
            let fact = Fact { name, span, labels, formula, check, is_usable };
            self.program.specification.logic.facts.push(fact);
        }
        // What cannot be read is a claim that stays open, and that nothing uses.
        for skipped in tree.acsl.unmodelled.iter().filter(|_| are_checked) {
            let check = self.lemma_check("annotation", skipped.span, skipped.span);
            lemmas.push((check, None, skipped.span));
            let span = self.span_id(skipped.span);
            self.program.specification.logic.facts.push(Fact {
                name: skipped.what.clone(),
                span: Some(span),
                labels: 0,
                formula: unmodelled(&skipped.what, Type::Bool).at(span),
                check: Some(check),
                is_usable: false,
            });
        }
        if !lemmas.is_empty() {
            self.lemma_entry(&lemmas);
        }
    }

    /// Keeps from an entry the unknown values of globals that axioms or data invariants rule out,
    /// so that no refutation starts from them.
    pub fn assume_of_globals(&mut self, start: Start) {
        let (tree, view) = (self.user, View::default().at(When::Now));
        let facts = tree.acsl.facts.iter().filter(|_| self.options.purpose == Purpose::Check);
        for axiom in facts.filter(|fact| fact.kind == FactKind::Axiom) {
            let is_unknown = |id| match tree[self.links.resolve(id)].definition {
                Definition::None => true,
                _ => start == Start::Function && !self.is_constant(id),
            };
            if statics(tree, [axiom.predicate]).into_iter().any(is_unknown) {
                self.judge(Role::Assume, &view, [axiom.span; 2], |it| it.term(axiom.predicate));
            }
        }
        let invariant = tree.acsl.unmodelled.iter().find(|it| it.what.ends_with(" invariant"));
        if let Some(skipped) = invariant.filter(|_| start == Start::Function) {
            let unknown = unmodelled(&skipped.what, Type::Bool);
            self.judge(Role::Assume, &view, [skipped.span; 2], |_| unknown);
        }
    }

    fn lemma_check(&mut self, name: &str, at: Span, text: Span) -> CheckId {
        let check = Check {
            name: String::new(),
            kind: CheckKind::Lemma,
            function: name.to_owned(),
            span: self.span_id(at),
            text: self.text(text),
            failure: "the lemma is false".to_owned(),
        };
        self.program.checks.push(check)
    }

    fn lemma_entry(&mut self, lemmas: &[(CheckId, Option<TermId>, Span)]) {
        let harness = self.new_procedure(ENTRY);
        self.build(Frame::new(harness, ENTRY), |this| {
            this.assume_of_globals(Start::Function);
            this.choose_lemma(lemmas);
        });
        let specification = &mut self.program.specification;
        specification.lemmas_on_demand = match &self.options.entries {
            Entries::Default => false,
            Entries::Functions(names) => !names.is_empty(),
            Entries::Harness(_) => true,
        };
        let function = ENTRY.to_owned();
        let entry =
            Entry { function, harness, initial_statics: false, assumption: None, span: None };
        specification.lemma_entry = Some(self.program.entries.push(entry));
    }

    /// By halves, so that a random run meets each lemma about as often.
    fn choose_lemma(&mut self, lemmas: &[(CheckId, Option<TermId>, Span)]) {
        if let [(check, predicate, span)] = *lemmas {
            self.frame.span = Some(span);
            let mut translator = Translator::new(self, View::default().at(When::Now));
            let instance = match predicate {
                Some(predicate) => translator.instance(predicate),
                None => unmodelled("this annotation", Type::Bool),
            };
            translator.vary_states(span);
            let formula = translator.apply(instance, span);
            self.emit(Action::Annotation(Annotation::Judge {
                formula,
                role: Role::Observe(check),
            }));
            self.frame.span = None;
            return self.set_exit(self.frame.current, Exit::Stop(Some(self.zero(Shape::INT))));
        }
        let input = self.input("(lemma)", Origin::Parameter, Shape::Bool, Source::default());
        let choice = self.compute(Sort::Bool, |target| Action::Havoc { target, input });
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.set_branch(self.frame.current, choice, then, otherwise);
        let (first, second) = lemmas.split_at(lemmas.len() / 2);
        for (block, half) in [(then, first), (otherwise, second)] {
            self.frame.current = block;
            self.choose_lemma(half);
        }
    }
}

impl Translator<'_, '_> {
    /// The predicate, with inputs for its outer universal variables.
    fn instance(&mut self, predicate: TermId) -> Formula {
        match &self.tree[predicate].kind {
            TermKind::Quantified(Quantifier::Forall, variables, body) => {
                let mut others = variables.clone();
                others.retain(|&variable| !self.choose(variable));
                let (binders, in_range) = self.bind(&others);
                let body = implies(in_range, self.instance(*body));
                quantified(quod_ir::Quantifier::Forall, binders, body)
            }
            &TermKind::Binary(acsl::Operator::Implies, premise, conclusion) => {
                implies(self.term(premise), self.instance(conclusion))
            }
            _ => self.term(predicate),
        }
    }

    /// Gives each label a state, which may differ from the one before in what the inputs point to.
    fn vary_states(&mut self, span: Span) {
        let terms = self.lowerer.terms;
        let pointers: Vec<_> = (self.captures.iter())
            .filter_map(|&(capture, _)| match capture {
                Capture::Value(value) if terms.sort(value).is_pointer() => Some(value),
                _ => None,
            })
            .collect();
        for label in self.labels.iter_mut().rev().skip(1).filter(|_| !pointers.is_empty()) {
            let (lowerer, source) = (&mut *self.lowerer, Source { symbol: None, span: Some(span) });
            *label = lowerer.mark("(label)");
            let input = lowerer.input("(memory changes)", Origin::Parameter, Shape::Bool, source);
            let changes = lowerer.compute(Sort::Bool, |target| Action::Havoc { target, input });
            let input = lowerer.input("(memory)", Origin::Parameter, Shape::Bool, source);
            let pointers = pointers.clone();
            lowerer.when(changes, |this| this.emit(Action::Clobber { pointers, input }));
        }
    }

    /// Makes the variable an input, if there are inputs of its type.
    fn choose(&mut self, variable: acsl::BinderId) -> bool {
        let (tree, lowerer) = (self.tree, &mut *self.lowerer);
        let acsl::Binder { name, ty, span } = tree[variable];
        let (shape, ty) = match (lowerer.modelled_type(ty), c_type(ty)) {
            (Some(ty), Some(source)) => (Shape::of(tree, source), ty),
            (Some(Type::Integer), _) => {
                let ty = Type::Machine { bits: 64, is_signed: true };
                (Shape::Int(Integer { bits: 64, signed: true }), ty)
            }
            (Some(Type::Bool), _) => (Shape::Bool, Type::Bool),
            _ => return false,
        };
        let source = Source { symbol: None, span: Some(span) };
        let input = lowerer.input(&tree[name], Origin::Parameter, shape, source);
        let target = lowerer.named_variable(&tree[name], shape);
        match shape {
            Shape::Pointer => lowerer.emit(Action::Havoc { target, input }),
            _ => lowerer.havoc(target, shape, input),
        }
        let value = lowerer.read(target);
        c_type(tree[variable].ty).into_iter().for_each(|ty| lowerer.note_value(value, ty));
        let value = if ty == Type::Bool { lowerer.truth(value, shape) } else { value };
        let formula = self.capture(Capture::Value(value), &tree[name], ty);
        self.bound.insert(variable, vec![formula]);
        true
    }
}

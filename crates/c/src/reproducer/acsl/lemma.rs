//! The instance of a lemma that is false.

use quod_c_syntax::acsl::*;
use quod_ir::CheckKind;
use quod_logic::pointer_parts;

use super::formula::{Compiler, implies, number, variable};
use super::site::Site;
use super::{Point, Writer};
use crate::reproducer::objects::{contents, put};
use crate::shape::Shape;

impl Writer<'_> {
    /// The counterexample has a state for each label, but does not say which, so each way is tried.
    pub(super) fn carry_lemma(&mut self) {
        let (tree, found) = (self.tree, self.found);
        let Some(fact) = tree.acsl.facts.iter().find(|it| self.is_check(CheckKind::Lemma, it.span))
        else {
            return;
        };
        let mut code = String::new();
        let instance =
            Compiler::new(self, Site::at(Point::Lemma, None)).instance(fact.predicate, &mut code);
        let (first, states) = (self.logic.slots, found.memory.clobbers.len() + 1);
        for epoch in 0..if fact.labels > 1 { states } else { 0 } {
            for (&number, object) in found.memory.objects.iter().filter(|_| epoch > 0) {
                if self.slots.contains_key(&number) {
                    code += &put(&self.slot(number), &contents(object, epoch as u32));
                }
            }
            code += &format!("    quod_copy_memory(&quod_frames[{}]);\n", self.logic.slot());
            self.logic.copies_memory = true;
        }
        for label in 0..fact.labels {
            code += &match fact.labels {
                1 => "    struct quod_state *quod_l0 = 0;\n".into(),
                _ => format!("    struct quod_state *quod_l{label};\n    int quod_i{label};\n"),
            };
        }
        for label in (0..fact.labels).filter(|_| fact.labels > 1) {
            let index = format!("quod_i{label}");
            code += &format!(
                "    for ({index} = 0; {index} < {states} && (quod_l{label} = quod_frames[{first} + {index}].state); {index}++)\n"
            );
        }
        self.logic.hook(Point::Lemma).code += &code;
        self.judge(Site::at(Point::Lemma, None), |_| instance);
    }

    /// What stands for `main` when the counterexample is of a lemma.
    pub(in crate::reproducer) fn lemma_call(&self) -> String {
        format!("    {};\n", self.hook_call(Point::Lemma))
    }
}

impl Compiler<'_, '_> {
    /// The predicate, with the inputs for its outer universal variables, which `code` declares.
    fn instance(&mut self, predicate: TermId, code: &mut String) -> String {
        let tree = self.writer.tree;
        match &tree[predicate].kind {
            TermKind::Quantified(Quantifier::Forall, binders, body) => {
                let mut others = binders.clone();
                others.retain(|&binder| !self.choose(binder, code));
                match others.is_empty() {
                    true => self.instance(*body, code),
                    false => self.quantified(Quantifier::Forall, &others, *body),
                }
            }
            &TermKind::Binary(Operator::Implies, premise, conclusion) => {
                implies(self.term(premise), self.instance(conclusion, code))
            }
            _ => self.term(predicate),
        }
    }

    fn choose(&mut self, binder: BinderId, code: &mut String) -> bool {
        let writer = &mut *self.writer;
        let Binder { name, ty, span } = writer.tree[binder];
        let mut inputs = writer.found.inputs.iter();
        let Some(input) = inputs.find(|it| writer.origins.inputs[it.input].span == Some(span))
        else {
            return false;
        };
        let is_signed = ty == Type::Integer
            || matches!(ty, Type::C(ty) if Shape::of(writer.tree, ty).is_signed());
        let value = match (input.sort.is_pointer(), is_signed) {
            (true, _) => {
                let (object, offset) = pointer_parts(input.value);
                format!("QUOD_ADDRESS({})", writer.pointer_to(object, offset, code))
            }
            (_, true) => number(quod_logic::signed(input.value, input.sort.width())),
            _ => number(input.value as i128),
        };
        let name = crate::reproducer::text::comment(&writer.tree[name]);
        *code += &format!("    quod_int {} = {value}; {name}\n", variable(binder));
        true
    }
}

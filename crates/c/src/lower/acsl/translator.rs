//! One formula in the making, with the values and states that it has turned out to read.

use quod_c_syntax::{Program, Span, acsl};
use quod_ir::*;
use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::build::{all, unmodelled};
use super::bypass::Reliance;
use super::state::{View, When};
use crate::lower::Lowerer;

/// What a parameter of the formula stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Capture {
    Value(Term),
    /// The nth scalar of a variable of the formula around this one.
    Outer(acsl::BinderId, usize),
}

pub struct Translator<'l, 'a> {
    pub lowerer: &'l mut Lowerer<'a>,
    pub tree: &'a Program,
    pub view: View,
    /// The scalars of each variable.
    pub bound: FxHashMap<acsl::BinderId, Vec<Formula>>,
    pub captures: Vec<(Capture, BinderId)>,
    pub labels: Vec<When>,
}

impl<'l, 'a> Translator<'l, 'a> {
    pub fn new(lowerer: &'l mut Lowerer<'a>, view: View) -> Self {
        let (tree, bound) = (lowerer.user, FxHashMap::default());
        Self { lowerer, tree, view, bound, captures: Vec::new(), labels: Vec::new() }
    }

    /// For a logic function, fact or case that takes this many states.
    pub fn with_labels(lowerer: &'l mut Lowerer<'a>, count: u32) -> Self {
        let view = View::default().at(if count > 0 { When::Formal(0) } else { When::Lost });
        Self { labels: (0..count).map(When::Formal).collect(), ..Self::new(lowerer, view) }
    }

    pub fn logic(&mut self) -> &mut Logic {
        &mut self.lowerer.program.specification.logic
    }

    pub fn binder(&mut self, name: &str, ty: Type) -> BinderId {
        self.logic().binders.push(Binder { name: name.to_owned(), ty })
    }

    pub fn capture(&mut self, capture: Capture, name: &str, ty: Type) -> Formula {
        let binders = &self.lowerer.program.specification.logic.binders;
        let known = self.captures.iter().find(|&&(other, binder)| {
            other == capture && binders[binder].name == name && binders[binder].ty == ty
        });
        let binder = known.map(|&(_, binder)| binder).unwrap_or_else(|| {
            let binder = self.binder(name, ty);
            self.captures.push((capture, binder));
            binder
        });
        Node::Variable(binder).into()
    }

    /// Gives each scalar of a variable a binder. The formula says what their types do not.
    pub fn bind(&mut self, variables: &[acsl::BinderId]) -> (Vec<BinderId>, Formula) {
        let (mut binders, mut ranges) = (Vec::new(), Vec::new());
        for &variable in variables {
            let (tree, mut scalars) = (self.tree, Vec::new());
            for leaf in self.lowerer.leaves(tree[variable].ty) {
                let ty = self.lowerer.logic_type(leaf.ty);
                let binder = self.binder(&tree[tree[variable].name], ty);
                let value = Formula::from(Node::Variable(binder));
                let width = if self.lowerer.is_c_boolean(leaf.ty) { Some(1) } else { None };
                if let (Some(bits), Type::Machine { is_signed, .. }) =
                    (width.or(leaf.bits.map(|bits| bits.width as u8)), ty)
                {
                    let wrapped = Node::Wrap { value: value.clone(), bits, is_signed }.into();
                    ranges.push(Formula::binary(Operator::Eq, wrapped, value.clone()));
                }
                binders.push(binder);
                scalars.push(value);
            }
            self.bound.insert(variable, scalars);
        }
        (binders, all(ranges))
    }

    pub fn variable(&mut self, variable: acsl::BinderId, index: usize) -> Formula {
        let (tree, binder) = (self.tree, &self.tree[variable]);
        self.bound.get(&variable).map(|scalars| scalars[index].clone()).unwrap_or_else(|| {
            let ty = self.lowerer.logic_type(self.lowerer.leaves(binder.ty)[index].ty);
            self.capture(Capture::Outer(variable, index), &tree[binder.name], ty)
        })
    }

    pub fn when(&self, state: acsl::State) -> When {
        self.lowerer.when_is(state, &self.view)
    }

    /// `None` if memory in that state is not known.
    pub fn label(&mut self, when: When) -> Option<Label> {
        if matches!(when, When::Init | When::Lost) {
            return None;
        }
        let index = self.labels.iter().position(|&other| other == when).unwrap_or_else(|| {
            self.labels.push(when);
            self.labels.len() - 1
        });
        Some(Label(index as u32))
    }

    /// The formula that `make` gives for the label of a state.
    pub fn in_state(&mut self, when: When, ty: Type, make: impl FnOnce(Label) -> Node) -> Formula {
        self.label(when).map_or_else(|| lost(when, ty), |label| make(label).into())
    }

    /// Translates with another meaning for the labels.
    pub fn viewing<T>(&mut self, view: View, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.view, view);
        let result = translate(self);
        self.view = outer;
        result
    }

    pub fn spanned(&mut self, formula: Formula, span: Span) -> Formula {
        formula.at(self.lowerer.span_id(span))
    }

    /// Makes `body` the predicate of the clause at `span`, and applies it to what it reads.
    pub fn apply(mut self, body: Formula, span: Span) -> Applied {
        let span = self.lowerer.span_id(span);
        let body = if body.span.is_none() { body.at(span) } else { body };
        let (arguments, parameters) = (self.captures.iter())
            .map(|&(capture, binder)| match capture {
                Capture::Value(term) => (term, binder),
                Capture::Outer(..) => unreachable!("a clause has no free variable"),
            })
            .unzip();
        let function = Function {
            name: String::new(),
            span: Some(span),
            labels: self.labels.len() as u32,
            parameters,
            result: Type::Bool,
            meaning: Meaning::Defined(body),
        };
        let function = self.logic().functions.push(function);
        let moments = self.labels.iter().map(|&when| self.lowerer.moment(when)).collect();
        let (block, notes) = (self.lowerer.frame.current, &mut self.lowerer.frame.notes);
        let reliance = |kept_in| Reliance { clause: function, block, kept_in };
        notes.reliances.extend(notes.points_read.drain(..).map(reliance));
        Applied { function, moments, arguments }
    }
}

/// A value in a state of which nothing was kept.
pub fn lost(when: When, ty: Type) -> Formula {
    unmodelled(if when == When::Init { "memory at `Init`" } else { "a value at this label" }, ty)
}

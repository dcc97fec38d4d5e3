//! The assumptions of compromises that only the source can place: that unsigned arithmetic and
//! implicit conversions are exact, and that a loop statement has few rounds.

use quod_c_syntax::tree::{BinaryOp, ExprId, StmtId, StmtKind};
use quod_c_syntax::types::TypeId;
use quod_c_syntax::{Program as Tree, Span};
use quod_ir::{CheckKind, Compromise, VariableId, count_round, unrolled_loop_text};
use quod_logic::{BinaryOp as Op, Sort, Term};

use super::Lowerer;
use crate::compiled::Made;
use crate::shape::Shape;

const COUNTER: Sort = Sort::Bits(32);

/// For each bound on a loop, its marker, its counter and the bound.
pub(super) type Rounds = Vec<(VariableId, VariableId, u32)>;

impl Lowerer<'_> {
    /// Whether the code being lowered is the user's, and is checked under `compromise`.
    pub fn makes(&self, compromise: Compromise) -> bool {
        self.options.compromises.contains(&compromise)
            && self.frame.model.is_none()
            && !self.frame.is_unchecked
            && self.has_checks()
    }

    /// The marker of the one assumption that is `made`.
    pub fn marker(
        &mut self,
        (compromise, made): (Compromise, Made),
        span: Span,
        text: String,
        counter: Option<VariableId>,
    ) -> VariableId {
        if let Some(&marker) = self.markers.get(&made) {
            return marker;
        }
        let place = (self.frame.function, self.span_id(span));
        let (id, marker) = self.program.add_marked_assumption(Ok(compromise), place, text, counter);
        self.origins.assumptions.insert(id, made);
        self.markers.insert(made, marker);
        marker
    }

    fn assume_exact(&mut self, expression: ExprId, is_exact: Term, ty: TypeId) {
        if self.terms.value(is_exact).is_some() || !self.makes(Compromise::UnboundedInts) {
            return;
        }
        let (tree, span) = (self.tree, self.tree[expression].span);
        let ty = tree.types.display(tree.types.unqualified(ty), &tree.names);
        let text = format!("{} fits in {ty}", self.text(span));
        let made = (Compromise::UnboundedInts, Made::Exact(expression));
        let marker = self.marker(made, span, text, None);
        self.silently(|this| this.assign(marker, is_exact));
    }

    /// Checks it or assumes it, if the user asks. A signed operation has an `overflow` check for both.
    pub fn expect_no_wrap(&mut self, id: ExprId, op: BinaryOp, [a, b]: [Term; 2], ty: TypeId) {
        let (terms, shape) = (self.terms, self.shape(ty));
        if !matches!(shape, Shape::Int(_))
            || shape.is_signed()
            || self.options.compromises.is_empty() && !self.asks_for(CheckKind::UnsignedWrap)
        {
            return;
        }
        let is_exact = match op {
            BinaryOp::Add => terms.ule(a, terms.add(a, b)),
            BinaryOp::Sub => terms.ule(b, a),
            BinaryOp::Mul => terms.not(terms.binary(Op::UnsignedMulOverflows, a, b)),
            _ => return,
        };
        if terms.value(a).and(terms.value(b)).is_none() {
            self.check_and_go_on(CheckKind::UnsignedWrap, self.tree[id].span, is_exact, || {
                "the unsigned result wraps around".into()
            });
        }
        self.assume_exact(id, is_exact, ty);
    }

    /// Likewise for a conversion. One that is explicit is never assumed to be exact.
    pub fn expect_same_number(
        &mut self,
        (id, is_explicit): (ExprId, bool),
        value: Term,
        from: Shape,
        to: TypeId,
    ) {
        let (Shape::Int(old), Shape::Int(new)) = (from, self.shape(to)) else { return };
        if self.options.compromises.is_empty() && !self.asks_for(CheckKind::Conversion) {
            return;
        }
        let terms = self.terms;
        let converted = terms.resize(value, new.bits, old.signed);
        let comes_back = terms.eq(terms.resize(converted, old.bits, new.signed), value);
        let keeps_sign = match (old.signed, new.signed) {
            (true, false) => terms.not(self.sign_of(value)),
            (false, true) => terms.not(self.sign_of(converted)),
            _ => Term::TRUE,
        };
        let is_exact = terms.and(comes_back, keeps_sign);
        let is_wider = new.bits > old.bits && (new.signed || !old.signed) || old == new;
        if !is_wider && terms.value(value).is_none() {
            let tree = self.tree;
            self.check_and_go_on(CheckKind::Conversion, tree[id].span, is_exact, || {
                format!(
                    "the value does not fit `{}`",
                    tree.types.display(tree.types.unqualified(to), &tree.names)
                )
            });
        }
        if !is_explicit {
            self.assume_exact(id, is_exact, to);
        }
    }

    /// Just before a loop.
    pub(super) fn start_counting(&mut self, statement: StmtId) -> Rounds {
        let bounds = self.options.compromises.iter().filter_map(|it| it.rounds());
        let bounds: Vec<_> = bounds.filter(|&it| self.makes(Compromise::Unroll(it))).collect();
        let is_entered = !bounds.is_empty() && may_be_jumped_into(self.tree, statement);
        let start = |bound| {
            let counter = self.variable("(rounds)", COUNTER, None);
            let made = (Compromise::Unroll(bound), Made::Rounds(statement, bound));
            let (span, mut text) = (self.tree[statement].span.start(), unrolled_loop_text(bound));
            text.extend(is_entered.then_some(", counting those after every jump into it"));
            let marker = self.marker(made, span, text, Some(counter));
            self.silently(|this| this.assign(counter, this.terms.constant(COUNTER, 0)));
            (marker, counter, bound)
        };
        bounds.into_iter().map(start).collect()
    }

    /// At the start of a loop's body.
    pub(super) fn count_rounds(&mut self, rounds: &Rounds) {
        for &(marker, counter, bound) in rounds {
            for action in count_round(self.terms, marker, (counter, COUNTER), bound) {
                self.silently(|this| this.emit(action));
            }
        }
    }
}

/// A jump into a loop passes over its start, where the count of its rounds is reset.
pub fn may_be_jumped_into(tree: &Tree, statement: StmtId) -> bool {
    let whole = tree[statement].span;
    let (inside, outside): (Vec<_>, Vec<_>) =
        tree.statements().partition(|it| whole.to(it.span) == whole);
    let is_target = |label| {
        outside.iter().any(|it| match &it.kind {
            StmtKind::Goto(to) => *to == label,
            StmtKind::Switch { cases, default, .. } => {
                *default == Some(label) || cases.iter().any(|case| case.label == label)
            }
            _ => false,
        })
    };
    inside.iter().any(|it| matches!(it.kind, StmtKind::Label(label) if tree[label].address_taken || is_target(label)))
}

//! Jumps that choose among labels: `switch` and computed `goto`.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Case, ExprId, LabelId, StmtId};
use quod_ir::{BlockId, CheckKind, Exit, Property};
use quod_logic::{Kind, Term};

use super::Lowerer;

/// More cases than this are found by binary search.
const MAX_CHAIN: usize = 16;

impl Lowerer<'_> {
    pub fn switch(
        &mut self,
        value: ExprId,
        cases: &[Case],
        default: Option<LabelId>,
        body: StmtId,
    ) {
        self.frame.span = Some(self.tree[value].span);
        let is_signed = self.shape_of(value).is_signed();
        let mut value = self.full_expression(|this| this.value(value));
        if matches!(self.terms.kind(value), Kind::Binary(..) | Kind::Ite(..)) {
            value = self.snapshot(value);
        }
        let after = self.target_here();
        let default = default.map_or(after.block, |label| self.way_to(label));
        let mut cases = cases.to_vec();
        if cases.len() > MAX_CHAIN {
            let sign = u128::from(is_signed) << (self.terms.width(value) - 1);
            cases.sort_by_key(|case| case.low ^ sign);
        }
        self.search(value, is_signed, &cases, default);

        self.frame.current = self.new_block();
        let outer = self.frame.break_target.replace(after);
        self.statement(body);
        self.frame.break_target = outer;
        self.fall_into(after.block);
    }

    fn search(&mut self, value: Term, is_signed: bool, cases: &[Case], default: BlockId) {
        let terms = self.terms;
        let constant = |bits| terms.constant(terms.sort(value), bits);
        let less = |a, b| if is_signed { terms.slt(a, b) } else { terms.ult(a, b) };
        if cases.len() > MAX_CHAIN {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let below = self.new_block();
            self.leave_if(less(value, constant(upper[0].low)), below);
            self.search(value, is_signed, upper, default);
            self.frame.current = below;
            return self.search(value, is_signed, lower, default);
        }
        for case in cases {
            let (low, high) = (constant(case.low), constant(case.high));
            let matches = match low == high {
                true => terms.eq(value, low),
                false => terms.not(terms.or(less(value, low), less(high, value))),
            };
            let way = self.way_to(case.label);
            self.leave_if(matches, way);
        }
        self.connect(self.frame.current, default);
    }

    pub fn computed_goto(&mut self, pointer: ExprId, span: Span) {
        let (tree, pointer) = (self.tree, self.full_expression(|this| this.value(pointer)));
        for &label in self.frame.labels.iter().filter(|&&label| tree[label].address_taken) {
            let (address, way) = (self.label_address(label), self.way_to(label));
            self.leave_if(self.terms.eq(pointer, address), way);
        }
        self.require(CheckKind::Pointer, span, Property::Holds(Term::FALSE), || {
            "the pointer is not the address of a label of this function".into()
        });
        self.finish(Exit::Stop(None));
    }
}

//! Terms to formulas.

use quod_c_syntax::acsl::{self, Conversion, TermId, TermKind};
use quod_ir::{Formula, Node, Operator, Quantifier, Type};

use super::build::*;
use super::translator::{Capture, Translator, lost};
use super::types::c_type;

impl Translator<'_, '_> {
    /// The value of a term that is not a structure.
    pub fn term(&mut self, id: TermId) -> Formula {
        self.scalar(id, 0)
    }

    /// All the scalars of a term.
    pub fn scalars(&mut self, id: TermId) -> Vec<Formula> {
        let count = self.lowerer.leaves(self.tree[id].ty).len();
        (0..count).map(|index| self.scalar(id, index)).collect()
    }

    /// The nth scalar of a term.
    pub fn scalar(&mut self, id: TermId, index: usize) -> Formula {
        let (formula, term) = (self.unspanned(id, index), &self.tree[id]);
        if term.ty == acsl::Type::Boolean { self.spanned(formula, term.span) } else { formula }
    }

    fn unspanned(&mut self, id: TermId, index: usize) -> Formula {
        let term = &self.tree[id];
        let leaf = self.lowerer.leaves(term.ty)[index];
        let ty = self.lowerer.logic_type(leaf.ty);
        match &term.kind {
            &TermKind::Bool(value) => Formula::truth(value),
            &TermKind::Int(value) => Formula::integer(value),
            TermKind::Null => Node::Null.into(),
            &TermKind::Variable(variable) => self.variable(variable, index),
            TermKind::Result => self.result(id, leaf),
            TermKind::ExitStatus => match self.view.exit_status {
                Some(status) => self.capture(Capture::Value(status), "\\exit_status", ty),
                None => unmodelled("`\\exit_status` here", ty),
            },
            &TermKind::Read(place, state) => self.read(place, self.when(state), leaf),
            &TermKind::AddressOf(place) => self.address(place),
            &TermKind::Field { base, field, offset, bits } => {
                let leaf = super::types::Leaf {
                    offset: offset + leaf.offset,
                    bits: leaf.bits.or(bits),
                    ..leaf
                };
                match self.stored(base) {
                    Some((pointer, when)) => self.load(pointer, when, leaf),
                    None => self.field(base, field as usize, index, ty),
                }
            }
            &TermKind::Convert(conversion, operand) => self.conversion(conversion, operand, ty),
            &TermKind::Not(operand) => Node::Not(self.term(operand)).into(),
            &TermKind::Binary(operator, left, right) => self.operation(operator, left, right),
            &TermKind::Advance { pointer, index, stride } => {
                advance(self.term(pointer), times(self.term(index), stride))
            }
            &TermKind::Difference { left, right, stride } => {
                let [left, right] = [left, right].map(|it| Node::Offset(self.term(it)).into());
                let bytes = Formula::binary(Operator::Sub, left, right);
                match stride {
                    1 => bytes,
                    _ => Formula::binary(Operator::Div, bytes, Formula::integer(stride)),
                }
            }
            &TermKind::Conditional(condition, then, otherwise) => {
                let condition = self.term(condition);
                Node::Ite(condition, self.scalar(then, index), self.scalar(otherwise, index)).into()
            }
            &TermKind::Let(variable, value, body) => {
                let values = self.scalars(value);
                let (binders, _) = self.bind(&[variable]);
                let body = self.scalar(body, index);
                (binders.into_iter().zip(values).rev())
                    .fold(body, |body, (binder, value)| Node::Let(binder, value, body).into())
            }
            TermKind::Quantified(quantifier, variables, body) => {
                let (binders, in_range) = self.bind(variables);
                let body = self.term(*body);
                match quantifier {
                    acsl::Quantifier::Forall => {
                        quantified(Quantifier::Forall, binders, implies(in_range, body))
                    }
                    acsl::Quantifier::Exists => {
                        quantified(Quantifier::Exists, binders, all([in_range, body]))
                    }
                }
            }
            &TermKind::Fold { fold, low, high, binder, body } => {
                self.fold(fold, [low, high], binder, body, term.span)
            }
            TermKind::Apply { function, states, arguments } => {
                let annotations = &self.lowerer.annotations;
                let reads_memory = annotations.reads_memory[function.index()];
                let (function, mut labels) =
                    (annotations.functions[function.index()][index], Vec::new());
                for &state in states.iter().filter(|_| reads_memory) {
                    let when = self.when(state);
                    let Some(label) = self.label(when) else { return lost(when, ty) };
                    labels.push(label);
                }
                let arguments = arguments.iter().flat_map(|&it| self.scalars(it)).collect();
                Node::Apply { function, labels, arguments }.into()
            }
            TermKind::Memory(predicate, state, regions) => {
                self.memory_predicate(*predicate, self.when(*state), regions)
            }
            TermKind::Separated(sets) => self.separated(sets),
            &TermKind::BaseAddress(pointer) => Node::Base(self.term(pointer)).into(),
            &TermKind::Offset(pointer) => Node::Offset(self.term(pointer)).into(),
            &TermKind::BlockLength(state, pointer) => {
                let pointer = self.term(pointer);
                self.in_state(self.when(state), ty, |label| Node::SizeOf(label, pointer))
            }
            &TermKind::Freeable(state, pointer) => {
                let pointer = self.term(pointer);
                self.in_state(self.when(state), ty, |label| Node::Freeable(label, pointer))
            }
            TermKind::Unmodelled(what) => unmodelled(what, ty),
            TermKind::Symbol(_)
            | TermKind::Parameter(_)
            | TermKind::String(_)
            | TermKind::Deref(_)
            | TermKind::Member { .. } => unmodelled("an array as a value", ty),
        }
    }

    /// The nth scalar of a member of a structure that is not in memory.
    fn field(&mut self, base: TermId, field: usize, index: usize, ty: Type) -> Formula {
        let record = c_type(self.tree[base].ty).and_then(|ty| self.tree.types.as_record(ty));
        let Some(record) = record.filter(|record| !record.is_union) else {
            return unmodelled("a member of a union that is not in memory", ty);
        };
        let before = record.fields[..field].iter();
        let skipped: usize = before.map(|it| self.lowerer.leaves(acsl::Type::C(it.ty)).len()).sum();
        self.scalar(base, skipped + index)
    }

    fn conversion(&mut self, conversion: Conversion, operand: TermId, ty: Type) -> Formula {
        let value = self.term(operand);
        match (conversion, ty) {
            (Conversion::Wrap, Type::Machine { bits, is_signed }) => {
                Node::Wrap { value, bits, is_signed }.into()
            }
            (Conversion::FromBoolean, _) => {
                Node::Ite(value, Formula::integer(1), Formula::integer(0)).into()
            }
            _ => value,
        }
    }

    fn operation(&mut self, operator: acsl::Operator, left: TermId, right: TermId) -> Formula {
        use acsl::Operator::*;
        let types = &self.tree.types;
        let on_pointers = c_type(self.tree[left].ty).is_some_and(|ty| types.is_pointer(ty));
        // `a > b` becomes `b < a`. The spans tell a diagnosis which side was written first.
        let spans = matches!(operator, Gt | Ge)
            .then(|| [right, left].map(|it| self.lowerer.span_id(self.tree[it].span)));
        let compare = |operator, low: Formula, high: Formula| match spans {
            Some([first, second]) => Formula::binary(operator, low.at(first), high.at(second)),
            None => Formula::binary(operator, low, high),
        };
        let (left, right) = (self.term(left), self.term(right));
        // Only pointers into one object are ordered.
        let order = |operator, left: Formula, right: Formula| {
            if !on_pointers {
                return compare(operator, left, right);
            }
            let bases = equal(Node::Base(left.clone()).into(), Node::Base(right.clone()).into());
            let offsets = compare(operator, Node::Offset(left).into(), Node::Offset(right).into());
            all([bases, offsets])
        };
        let operator = match operator {
            Ne => return not(equal(left, right)),
            Lt => return order(Operator::Lt, left, right),
            Le => return order(Operator::Le, left, right),
            Gt => return order(Operator::Lt, right, left),
            Ge => return order(Operator::Le, right, left),
            And => Operator::And,
            Or => Operator::Or,
            Implies => Operator::Implies,
            Eq => Operator::Eq,
            Add => Operator::Add,
            Sub => Operator::Sub,
            Mul => Operator::Mul,
            Div => Operator::Div,
            Rem => Operator::Rem,
            BitAnd => Operator::BitAnd,
            BitOr => Operator::BitOr,
            BitXor => Operator::BitXor,
            Shl => Operator::Shl,
            Shr => Operator::Shr,
        };
        Formula::binary(operator, left, right)
    }
}

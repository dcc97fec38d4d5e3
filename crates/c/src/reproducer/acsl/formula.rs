//! Terms as expressions of C.

use quod_c_syntax::acsl::*;
use quod_c_syntax::types::TypeId;

use super::site::Site;
use super::{Point, Writer};
use crate::reproducer::text;

/// Past this height a term is too much for a compiler.
const MAX_DEPTH: u32 = 200;

pub(super) struct Compiler<'w, 'a> {
    pub writer: &'w mut Writer<'a>,
    pub site: Site,
    depth: u32,
}

pub fn variable(binder: BinderId) -> String {
    format!("quod_v{}", binder.index())
}

pub fn number(value: i128) -> String {
    match i64::try_from(value) {
        Ok(small) if small > i64::MIN => format!("(quod_int){small}LL"),
        _ => format!(
            "quod_add(quod_shl({}, 32), {})",
            number(value >> 32),
            number(value & 0xffff_ffff)
        ),
    }
}

/// A balanced tree, since each level is a macro.
pub fn joined(operator: &str, empty: &str, operands: &[String]) -> String {
    match operands {
        [] => empty.into(),
        [only] => only.clone(),
        _ => {
            let (left, right) = operands.split_at(operands.len() / 2);
            format!(
                "{operator}({}, {})",
                joined(operator, empty, left),
                joined(operator, empty, right)
            )
        }
    }
}

pub fn all(operands: &[String]) -> String {
    joined("quod_and", "1", operands)
}

pub fn any(operands: &[String]) -> String {
    joined("quod_or", "0", operands)
}

pub fn implies(premise: String, conclusion: String) -> String {
    if premise == "1" { conclusion } else { format!("quod_implies({premise}, {conclusion})") }
}

impl<'w, 'a> Compiler<'w, 'a> {
    pub fn new(writer: &'w mut Writer<'a>, site: Site) -> Self {
        Self { writer, site, depth: 0 }
    }

    pub fn at<T>(&mut self, site: Site, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.site, site);
        let compiled = compile(self);
        self.site = outer;
        compiled
    }

    pub fn unknown(&mut self, what: &str) -> String {
        self.writer.note_blind_spot(what);
        format!("quod_unknown({})", text::string(format!("a run cannot evaluate {what}")))
    }

    pub fn term(&mut self, id: TermId) -> String {
        if self.depth > MAX_DEPTH {
            return self.unknown("a formula that is nested so deeply");
        }
        self.depth += 1;
        let code = self.node(id);
        self.depth -= 1;
        code
    }

    fn node(&mut self, id: TermId) -> String {
        let tree = self.writer.tree;
        let Term { kind, ty, .. } = &tree[id];
        match *kind {
            TermKind::Bool(value) => u8::from(value).to_string(),
            TermKind::Int(value) => number(value),
            TermKind::Null => "0".into(),
            TermKind::Variable(binder) => variable(binder),
            TermKind::ExitStatus => "quod_exit_status".into(),
            TermKind::Result => {
                let address = self.address_in_hook("quod_result");
                self.value_at(address, *ty, None)
            }
            TermKind::Read(place, state) => self.read(place, state),
            TermKind::AddressOf(place) => self.address(place),
            TermKind::Field { base, offset, bits, .. } => {
                let address = format!("({} + {offset})", self.term(base));
                self.value_at(address, *ty, bits)
            }
            TermKind::Convert(Conversion::Wrap, operand) => {
                let integer = tree.types.integer(c_type(*ty)).expect("it wraps to an integer");
                format!(
                    "quod_wrap({}, {}, {})",
                    self.term(operand),
                    integer.bits,
                    u8::from(integer.signed)
                )
            }
            TermKind::Convert(_, operand) => self.term(operand),
            TermKind::Not(operand) => format!("(!{})", self.term(operand)),
            TermKind::Binary(operator, a, b) => binary(operator, self.term(a), self.term(b)),
            TermKind::Advance { pointer, index, stride } => {
                format!("quod_advance({}, {}, {stride})", self.term(pointer), self.term(index))
            }
            TermKind::Difference { left, right, stride } => {
                format!("quod_div(quod_sub({}, {}), {stride})", self.term(left), self.term(right))
            }
            TermKind::Conditional(a, b, c) => {
                format!("({} ? (quod_int){} : {})", self.term(a), self.term(b), self.term(c))
            }
            TermKind::Let(binder, value, body) => {
                format!(
                    "({{ quod_int {} = {}; {}; }})",
                    variable(binder),
                    self.term(value),
                    self.term(body)
                )
            }
            TermKind::Quantified(quantifier, ref binders, body) => {
                self.quantified(quantifier, binders, body)
            }
            TermKind::Fold { fold, low, high, binder, body } => {
                self.fold(fold, [low, high, body], binder)
            }
            TermKind::Apply { function, ref states, ref arguments } => {
                if self.writer.logic.functions.insert(function) {
                    self.writer.logic.pending.push(function);
                }
                let mut all: Vec<_> = states.iter().map(|&state| self.state(state)).collect();
                all.extend(arguments.iter().map(|&argument| self.term(argument)));
                format!("{}({})", self.writer.logic_name(function), all.join(", "))
            }
            TermKind::Memory(predicate, state, ref regions) => {
                self.validity(predicate, state, regions)
            }
            TermKind::Separated(ref sets) => self.separation(sets),
            TermKind::BaseAddress(pointer) => format!("quod_base({})", self.term(pointer)),
            TermKind::Offset(pointer) => format!("quod_offset({})", self.term(pointer)),
            TermKind::BlockLength(_, pointer) => {
                format!("quod_block_length({})", self.term(pointer))
            }
            TermKind::Freeable(state, pointer) => {
                format!("quod_freeable({}, {})", self.state(state), self.term(pointer))
            }
            TermKind::Unmodelled(ref what) => self.unknown(what),
            TermKind::Symbol(_)
            | TermKind::Parameter(_)
            | TermKind::String(_)
            | TermKind::Deref(_)
            | TermKind::Member { .. } => unreachable!("a place is no value"),
        }
    }

    fn fold(&mut self, fold: Fold, terms: [TermId; 3], binder: BinderId) -> String {
        let ([low, high, body], index) = (terms.map(|term| self.term(term)), variable(binder));
        let extreme =
            |bound| format!("{index} > {index}_end ? quod_unknown(\"a range is empty\") : {bound}");
        let (start, operator) = match fold {
            Fold::Sum => ("0".into(), "quod_add"),
            Fold::Product => ("1".into(), "quod_mul"),
            Fold::Min => (extreme("QUOD_MAX"), "quod_min"),
            Fold::Max => (extreme("-QUOD_MAX - 1"), "quod_max"),
        };
        format!(
            "({{ quod_int {index} = {low}; quod_int {index}_end = {high}; quod_int {index}_all = {start}; \
             for (; {index} <= {index}_end && quod_may_go_on(); {index} = quod_add({index}, 1)) \
             {index}_all = {operator}({index}_all, {body}); {index}_all; }})"
        )
    }
}

pub fn c_type(ty: Type) -> TypeId {
    if let Type::C(ty) = ty { ty } else { unreachable!("what is in memory has a type of C") }
}

fn binary(operator: Operator, a: String, b: String) -> String {
    use Operator::*;
    let infix = match operator {
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Le => "<=",
        Gt => ">",
        Ge => ">=",
        BitAnd => "&",
        BitOr => "|",
        BitXor => "^",
        And | Or | Implies | Add | Sub | Mul | Div | Rem | Shl | Shr => {
            return format!("quod_{}({a}, {b})", format!("{operator:?}").to_lowercase());
        }
    };
    format!("({a} {infix} {b})")
}

impl Writer<'_> {
    fn logic_name(&self, function: FunctionId) -> String {
        format!(
            "quod_logic_{}_{}",
            function.index(),
            text::plain(&self.tree[self.tree[function].name], "")
        )
    }

    /// Defines each logic function that has been used.
    pub(super) fn write_logic_functions(&mut self) {
        while let Some(id) = self.logic.pending.pop() {
            let (function, name) = (&self.tree[id], &self.tree[self.tree[id].name]);
            let states =
                (0..function.labels).map(|label| format!("struct quod_state *quod_l{label}"));
            let values = function.parameters.iter().map(|&it| format!("quod_int {}", variable(it)));
            let parameters = states.chain(values).collect::<Vec<_>>().join(", ");
            let head = format!("static quod_int {}({parameters})", self.logic_name(id));
            let mut compiler = Compiler::new(self, Site::at(Point::Lemma, None));
            let body = match function.meaning {
                Meaning::Defined(body) => compiler.term(body),
                Meaning::Inductive(_) => compiler.unknown(&format!("`{name}`, which is inductive")),
                Meaning::Declared { .. } => {
                    compiler.unknown(&format!("`{name}`, which has no definition"))
                }
            };
            self.logic.prototypes += &format!("{head};\n");
            self.logic.code += &format!(
                "{head} {{\n    quod_int quod_value;\n    if (!quod_may_go_on()) return 0;\n    quod_depth++;\n    \
                 quod_value = {body};\n    quod_depth--;\n    return quod_value;\n}}\n\n"
            );
        }
    }
}

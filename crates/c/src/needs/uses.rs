//! One walk over an entry and its callees, in the order of the source.

use quod_c_syntax::Program as Tree;
use quod_c_syntax::tree::*;
use quod_c_syntax::types::{TypeId, TypeKind};
use rustc_hash::FxHashMap;

use super::{Extent, Need};
use crate::Compiled;
use crate::link::linker_name;
use crate::survey::Survey;

const MAX_CALLS: usize = 200;
/// Pointers that are further from the entry's parameters are left out.
const MAX_LINKS: usize = 3;
/// Each assignment may double a number's text.
const MAX_TEXT: usize = 200;

#[derive(Default)]
pub struct Uses {
    pub needs: Vec<Need>,
    /// The pointers that are compared with null.
    pub tested: Vec<String>,
    /// Those from which a loop or a recursion follows links.
    pub linked: Vec<String>,
}

/// A value, in terms of the state at the entry.
#[derive(Clone)]
struct Known {
    text: String,
    /// For a pointer, where in the object of `text` it is.
    at: Extent,
}

#[derive(Default)]
struct Frame {
    values: FxHashMap<SymbolId, Known>,
    /// The counters of the loops and conditions around here, each with a number that it is below.
    bounds: Vec<(SymbolId, String)>,
    assigned: Vec<SymbolId>,
}

struct Walker<'a> {
    compiled: &'a Compiled,
    tree: &'a Tree,
    uses: Uses,
    frame: Frame,
    active: Vec<SymbolId>,
    calls: usize,
    /// The places that no longer hold the caller's values.
    overwritten: Vec<String>,
    /// For a parameter, the integer that follows it.
    lengths: FxHashMap<String, String>,
}

pub fn of(compiled: &Compiled, function: &Function) -> Uses {
    let (tree, name) =
        (&compiled.syntax, |id: SymbolId| compiled.syntax[compiled.syntax[id].name].to_owned());
    let counted = function
        .parameters
        .windows(2)
        .filter(|it| tree.types.integer(tree[it[1]].ty).is_some_and(|it| it.bits > 8));
    let lengths = counted.map(|it| (name(it[0]), name(it[1]))).collect();
    let (uses, frame, active, overwritten) = Default::default();
    let mut walker = Walker { compiled, tree, uses, frame, active, calls: 0, overwritten, lengths };
    walker.enter(
        function,
        function
            .parameters
            .iter()
            .map(|&id| Some(Known { text: name(id), at: Extent::First }))
            .collect(),
    );
    walker.uses
}

fn note(list: &mut Vec<String>, text: &str) {
    list.extend((!list.iter().any(|it| it == text)).then(|| text.to_owned()));
}

impl Walker<'_> {
    fn enter(&mut self, function: &Function, arguments: Vec<Option<Known>>) {
        let values = function
            .parameters
            .iter()
            .zip(arguments)
            .filter_map(|(&id, it)| Some((id, it?)))
            .collect();
        let assigned = Survey::of_statement(self.tree, function.body).assigned;
        let outer =
            std::mem::replace(&mut self.frame, Frame { values, bounds: Vec::new(), assigned });
        self.statement(function.body);
        self.frame = outer;
    }

    fn statement(&mut self, id: StmtId) {
        let tree = self.tree;
        match tree[id].kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => self.expression(value),
            StmtKind::Block(ref block) => {
                block.statements.iter().for_each(|&it| self.statement(it))
            }
            StmtKind::Declare { symbol, initializer: Some(ref initializer) } => {
                initializer.for_each_value(|value| self.expression(value));
                if let &Initializer::Value(value) = initializer {
                    self.bind(symbol, value);
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                self.under(Some(condition), |this| this.statement(then));
                otherwise.into_iter().for_each(|it| self.statement(it));
            }
            StmtKind::While { condition, body } | StmtKind::DoWhile { body, condition } => {
                self.repeat(Some(condition), None, body)
            }
            StmtKind::For { condition, step, body } => self.repeat(condition, step, body),
            StmtKind::Switch { value, body, .. } => {
                self.expression(value);
                self.statement(body);
            }
            _ => {}
        }
    }

    /// Twice, so that the second round knows which pointers move.
    fn repeat(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        for _ in 0..2 {
            self.calls += 1;
            self.under(condition, |this| {
                this.statement(body);
                step.into_iter().for_each(|it| this.expression(it));
            });
            if self.calls > MAX_CALLS {
                break;
            }
        }
    }

    fn under(&mut self, condition: Option<ExprId>, walk: impl FnOnce(&mut Self)) {
        let outer = self.frame.bounds.len();
        condition.into_iter().for_each(|it| self.condition(it));
        walk(self);
        self.frame.bounds.truncate(outer);
    }

    fn condition(&mut self, id: ExprId) {
        match self.tree[id].kind {
            ExprKind::And(first, second) => {
                return [first, second].into_iter().for_each(|it| self.condition(it));
            }
            ExprKind::Binary(op @ (BinaryOp::Lt | BinaryOp::Le | BinaryOp::Ne), counter, limit) => {
                let limit =
                    self.number(limit).map(|it| if op == BinaryOp::Le { it + " + 1" } else { it });
                let counter = self.variable(counter).filter(|it| self.frame.assigned.contains(it));
                self.frame.bounds.extend(counter.zip(limit));
            }
            _ => self.note_test(id),
        }
        self.expression(id);
    }

    fn note_test(&mut self, id: ExprId) {
        if let Some(known) = self.pointer(id) {
            note(&mut self.uses.tested, &known.text);
        }
    }

    fn bind(&mut self, symbol: SymbolId, value: ExprId) {
        let is_fixed = !self.frame.assigned.contains(&symbol);
        let number =
            || Some(Known { text: self.number(value).filter(|_| is_fixed)?, at: Extent::First });
        match (self.pointer(value).or_else(number), self.frame.values.get(&symbol)) {
            (Some(new), Some(old)) if new.text.starts_with(&format!("{}->", old.text)) => {
                note(&mut self.uses.linked, &old.text)
            }
            (Some(new), _) => _ = self.frame.values.insert(symbol, new),
            (None, _) => _ = self.frame.values.remove(&symbol),
        }
    }

    fn expression(&mut self, id: ExprId) {
        let tree = self.tree;
        match tree[id].kind {
            ExprKind::And(..) => return self.under(Some(id), |_| {}),
            ExprKind::Unary(UnaryOp::Not, operand)
            | ExprKind::Conditional { condition: operand, .. } => self.note_test(operand),
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, pointer, other)
                if matches!(tree[self.bare(other)].kind, ExprKind::Null) =>
            {
                self.note_test(pointer)
            }
            ExprKind::Load(place) => self.access(place, false),
            ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } => {
                self.access(target, true)
            }
            _ => {}
        }
        tree[id].kind.for_each_operand(|operand| self.expression(operand));
        match tree[id].kind {
            ExprKind::Assign { target, value } => match tree[target].kind {
                ExprKind::Symbol(symbol) if tree[symbol].storage != Storage::Static => {
                    self.bind(symbol, value)
                }
                _ => self.overwritten.extend(self.place(target)),
            },
            ExprKind::Update { target, .. } if tree.types.is_pointer(tree[target].ty) => {
                if let ExprKind::Symbol(symbol) = tree[target].kind {
                    self.frame.values.entry(symbol).and_modify(|it| it.at = Extent::Unknown);
                }
            }
            ExprKind::Call { callee, ref arguments } => {
                tree.callee(callee).into_iter().for_each(|it| self.call(it, arguments))
            }
            _ => {}
        }
    }

    fn call(&mut self, callee: SymbolId, arguments: &[ExprId]) {
        let tree = self.tree;
        let is_it = |&&id: &&SymbolId| {
            id == callee
                || tree[callee].linkage == Linkage::External
                    && linker_name(tree, id) == linker_name(tree, callee)
        };
        let Some(&defined) = self.compiled.origins.functions.values().find(is_it) else {
            return self.call_library(&tree[tree[callee].name], arguments);
        };
        let known = |&it: &ExprId| {
            self.pointer(it).or_else(|| Some(Known { text: self.number(it)?, at: Extent::First }))
        };
        let known: Vec<_> = arguments.iter().map(known).collect();
        if self.active.contains(&defined) {
            known
                .iter()
                .flatten()
                .filter(|it| it.text.contains("->"))
                .for_each(|it| note(&mut self.uses.linked, &it.text));
        } else if let (Definition::Function(function), true) =
            (&tree[defined].definition, self.calls < MAX_CALLS)
        {
            self.calls += 1;
            self.active.push(defined);
            self.enter(function, known);
            self.active.pop();
        }
    }

    fn call_library(&mut self, name: &str, arguments: &[ExprId]) {
        let size = arguments.last().and_then(|&it| self.number(it));
        for (index, &argument) in arguments.iter().enumerate() {
            let Some(Known { text, at }) = self.pointer(self.bare(argument)) else { continue };
            let types = &self.tree.types;
            let pointee = types.pointee(self.tree[argument].ty);
            let is_text = pointee.is_some_and(|it| types.unqualified(it) == TypeId::CHAR);
            let is_target =
                index == 0 && ["cpy", "cat", "set", "move"].iter().any(|it| name.ends_with(it));
            let extent = match (name, &size) {
                ("free" | "realloc", _) => return self.need(&text).is_freed = true,
                (_, Some(size))
                    if at == Extent::First
                        && (name.starts_with("mem") || is_target && name.starts_with("strn")) =>
                {
                    Extent::Bytes(size.clone())
                }
                _ if name.starts_with("mem") || is_target => Extent::Unknown,
                _ if !is_text => continue,
                _ if name.starts_with("str")
                    || name.starts_with("ato")
                    || name.ends_with("puts") =>
                {
                    Extent::Text
                }
                _ => continue,
            };
            self.record(&text, extent, is_target);
        }
    }

    fn access(&mut self, place: ExprId, is_write: bool) {
        let (tree, types) = (self.tree, &self.tree.types);
        let (pointer, known) = match tree[place].kind {
            ExprKind::Member { base, .. } => return self.access(base, is_write),
            ExprKind::Index { pointer, index } => match tree[pointer].kind {
                ExprKind::Decay(array) => return self.access(array, is_write),
                _ => (pointer, self.moved(pointer, index)),
            },
            ExprKind::Deref(pointer) => (pointer, self.pointer(pointer)),
            _ => return,
        };
        let Some(Known { text, at }) = known else { return };
        let is_text =
            types.pointee(tree[pointer].ty).is_some_and(|it| types.unqualified(it) == TypeId::CHAR);
        let extent = match (at, self.lengths.get(&text)) {
            (Extent::Unknown, Some(length)) => Extent::Count(length.clone()),
            (Extent::Unknown, None) if is_text && !is_write => Extent::Text,
            (at, _) => at,
        };
        self.record(&text, extent, is_write);
    }

    fn need(&mut self, pointer: &str) -> &mut Need {
        let needs = &mut self.uses.needs;
        let index = needs.iter().position(|it| it.pointer == pointer).unwrap_or(needs.len());
        needs.extend(
            (index == needs.len()).then(|| Need { pointer: pointer.into(), ..Need::default() }),
        );
        &mut needs[index]
    }

    fn record(&mut self, pointer: &str, extent: Extent, is_write: bool) {
        let need = self.need(pointer);
        need.is_written |= is_write;
        // A pointer that moves was at the first element in its first round.
        if matches!(extent, Extent::Count(_)) {
            need.extents.retain(|it| *it != Extent::First);
        }
        let is_counted =
            extent == Extent::First && need.extents.iter().any(|it| matches!(it, Extent::Count(_)));
        need.extents.extend((!is_counted && !need.extents.contains(&extent)).then_some(extent));
    }

    fn bare(&self, id: ExprId) -> ExprId {
        if let ExprKind::Convert { operand, .. } = self.tree[id].kind {
            self.bare(operand)
        } else {
            id
        }
    }

    fn variable(&self, id: ExprId) -> Option<SymbolId> {
        let (ExprKind::Load(place) | ExprKind::Update { target: place, .. }) =
            self.tree[self.bare(id)].kind
        else {
            return None;
        };
        if let ExprKind::Symbol(symbol) = self.tree[place].kind { Some(symbol) } else { None }
    }

    fn place(&self, id: ExprId) -> Option<String> {
        let tree = self.tree;
        let first = |pointer| {
            self.pointer(pointer)
                .filter(|it| it.at == Extent::First && it.text.matches("->").count() < MAX_LINKS)
        };
        let text = match tree[id].kind {
            ExprKind::Symbol(symbol) if tree[symbol].storage == Storage::Static => {
                Some(tree[tree[symbol].name].to_owned())
                    .filter(|_| tree[symbol].linkage != Linkage::None && !tree[symbol].is_system)?
            }
            ExprKind::Symbol(symbol) => return Some(self.frame.values.get(&symbol)?.text.clone()),
            ExprKind::Deref(pointer) => format!("(*{})", first(pointer)?.text),
            ExprKind::Member { base, field, .. } => {
                let name =
                    &tree[tree.types.as_record(tree[base].ty)?.fields[field as usize].name?];
                match tree[base].kind {
                    ExprKind::Deref(pointer) => format!("{}->{name}", first(pointer)?.text),
                    _ => format!("{}.{name}", self.place(base)?),
                }
            }
            _ => return None,
        };
        (!self.overwritten.contains(&text)).then_some(text)
    }

    fn number(&self, id: ExprId) -> Option<String> {
        let (tree, id) = (self.tree, self.bare(id));
        tree.types.integer(tree[id].ty)?;
        if let Some(value) = tree.integer_constant(id) {
            return Some(value.to_string());
        }
        let operand = |it| {
            self.number(it).map(|text| if text.contains(' ') { format!("({text})") } else { text })
        };
        match tree[id].kind {
            ExprKind::Load(place) => self.place(place).filter(|it| it.len() <= MAX_TEXT),
            ExprKind::Binary(BinaryOp::Add, a, b) => {
                Some(format!("{} + {}", self.number(a)?, self.number(b)?))
            }
            ExprKind::Binary(BinaryOp::Sub, a, b) => {
                Some(format!("{} - {}", self.number(a)?, operand(b)?))
            }
            ExprKind::Binary(BinaryOp::Mul, a, b) => {
                Some(format!("{} * {}", operand(a)?, operand(b)?))
            }
            _ => None,
        }
    }

    fn pointer(&self, id: ExprId) -> Option<Known> {
        let (tree, types) = (self.tree, &self.tree.types);
        let pointee = types.pointee(tree[id].ty).filter(|&it| !types.is_function(it))?;
        match tree[id].kind {
            ExprKind::Load(place) | ExprKind::Update { target: place, .. } => {
                match tree[place].kind {
                    ExprKind::Symbol(symbol) if tree[symbol].storage != Storage::Static => {
                        self.frame.values.get(&symbol).cloned()
                    }
                    _ => Some(Known { text: self.place(place)?, at: Extent::First }),
                }
            }
            ExprKind::Convert { conversion: Conversion::Pointer, operand, .. } => {
                let (known, old) = (self.pointer(operand)?, types.pointee(tree[operand].ty)?);
                let is_alike = types.size_of(old) == types.size_of(pointee)
                    && !types.is_void(old)
                    && !matches!(types.kind(pointee), TypeKind::Record(_));
                let is_same = types.is_void(pointee)
                    || is_alike
                    || types.unqualified(old) == types.unqualified(pointee);
                let text = if is_same {
                    known.text
                } else {
                    format!("(({}){})", types.display(tree[id].ty, &tree.names), known.text)
                };
                Some(Known { text, at: known.at })
            }
            ExprKind::Binary(BinaryOp::PointerAdd, pointer, index) => self.moved(pointer, index),
            ExprKind::Binary(BinaryOp::PointerSub, pointer, _) => {
                Some(Known { at: Extent::Unknown, ..self.pointer(pointer)? })
            }
            ExprKind::AddressOf(place) => match tree[place].kind {
                ExprKind::Index { pointer, index } => self.moved(pointer, index),
                _ => None,
            },
            _ => None,
        }
    }

    fn moved(&self, pointer: ExprId, index: ExprId) -> Option<Known> {
        let (known, counter) = (self.pointer(pointer)?, self.variable(index));
        let bound = self.frame.bounds.iter().rfind(|it| Some(it.0) == counter);
        let is_fixed = counter.is_none_or(|it| !self.frame.assigned.contains(&it));
        let at = match (&known.at, bound, self.number(index).filter(|_| is_fixed)) {
            (at, _, Some(index)) if index == "0" => at.clone(),
            (Extent::First, Some((_, bound)), _) => Extent::Count(bound.clone()),
            (Extent::First, None, Some(index)) => Extent::At(index),
            _ => Extent::Unknown,
        };
        Some(Known { at, ..known })
    }
}

//! ACSL as C that people and other tools can read: in the user's own names and types, with no
//! support but [a few macros](runtime). It is for tests and residual programs, and says no to what
//! it cannot express. Reproducers have a compiler of their own, which takes far more.

mod quantifiers;
pub mod runtime;
mod terms;
mod types;

use std::collections::BTreeMap;

use quod_c_syntax::Program as Tree;
use quod_c_syntax::acsl::{
    self, Behavior, BinderId, Clause, FunctionId, Meaning, Operator, TermId, TermKind,
};
use quod_c_syntax::tree::{Definition, SymbolId};

pub use types::TypeNames;

/// C's levels of precedence, as far as they are used.
const POSTFIX: u8 = 15;
const PREFIX: u8 = 14;
const AND: u8 = 5;
const OR: u8 = 4;
/// A longer expression would help nobody.
const MAX_TEXT: usize = 4_000;

#[derive(Clone, Debug)]
struct Code {
    text: String,
    level: u8,
    /// Whether it is a `quod_int`.
    is_wide: bool,
    /// Whether it has a value only where the clause is judged, and none before the call.
    is_late: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum When {
    Now,
    /// Before the call whose postcondition this is.
    Before,
}

pub struct Plain<'a> {
    tree: &'a Tree,
    pub names: &'a TypeNames<'a>,
    parameters: Vec<&'a str>,
    is_after: bool,
    /// Whether a weaker formula here makes the whole weaker. `None` if it may do either.
    is_positive: Option<bool>,
    bindings: Vec<(BinderId, Code)>,
    labels: Vec<When>,
    /// The pointers that the precondition says are valid, each with its number of elements.
    valid: Vec<(String, String)>,
    /// Declarations that must run before the call, to keep old values.
    olds: Vec<(String, String, String)>,
    /// The recursive logic functions that have been given a name.
    functions: BTreeMap<FunctionId, String>,
    prototypes: String,
    definitions: String,
}

impl Code {
    fn new(text: impl Into<String>, level: u8) -> Self {
        Code { text: text.into(), level, is_wide: false, is_late: false }
    }

    fn of(text: String, level: u8, parts: &[&Code]) -> Self {
        Code { is_late: parts.iter().any(|part| part.is_late), ..Code::new(text, level) }
    }

    fn wide(self) -> Self {
        Code { is_wide: true, ..self }
    }

    /// As an operand that must bind at least this tightly.
    fn at(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    fn widened(self) -> Self {
        match self.is_wide {
            true => self,
            false => Code::of(format!("(quod_int){}", self.at(PREFIX)), PREFIX, &[&self]).wide(),
        }
    }

    fn not(&self) -> Self {
        Code::of(format!("!{}", self.at(PREFIX)), PREFIX, &[self])
    }

    fn and(&self, other: &Code) -> Self {
        Code::of(format!("{} && {}", self.at(AND), other.at(AND)), AND, &[self, other])
    }

    fn or(&self, other: &Code) -> Self {
        // Compilers warn of an `&&` in an `||` with no parentheses.
        let side = |code: &Code| code.at(if code.level == OR { OR } else { AND + 1 });
        Code::of(format!("{} || {}", side(self), side(other)), OR, &[self, other])
    }
}

impl<'a> Plain<'a> {
    pub fn new(tree: &'a Tree, names: &'a TypeNames<'a>) -> Self {
        Plain {
            tree,
            names,
            parameters: Vec::new(),
            is_after: false,
            is_positive: Some(true),
            bindings: Vec::new(),
            labels: Vec::new(),
            valid: Vec::new(),
            olds: Vec::new(),
            functions: BTreeMap::new(),
            prototypes: String::new(),
            definitions: String::new(),
        }
    }

    /// Goes on with the contract of `function`, whose parameters are in variables of their own names.
    pub fn enter(&mut self, function: SymbolId) {
        let tree = self.tree;
        let Definition::Function(definition) = &tree[function].definition else { return };
        self.parameters = definition.parameters.iter().map(|&id| &tree[tree[id].name]).collect();
        (self.valid, self.olds, self.is_after) = (Vec::new(), Vec::new(), false);
        let behaviors = tree.acsl.contract(function).into_iter().flat_map(|it| &it.behaviors);
        let requires = behaviors.filter(|it| it.assumes.is_empty()).flat_map(|it| &it.requires);
        for conjunct in requires.flat_map(|clause| conjuncts(tree, clause.predicate)) {
            let TermKind::Memory(_, _, regions) = &tree[conjunct].kind else { continue };
            let ranges: Vec<_> = regions.iter().filter_map(|region| self.range(region)).collect();
            self.valid.extend(ranges.into_iter().map(|(start, count)| (start.text, count.text)));
        }
    }

    /// How many elements the precondition gives the pointer with this name.
    pub fn count_of(&self, pointer: &str) -> Option<&str> {
        self.valid.iter().find(|(other, _)| other == pointer).map(|(_, count)| count.as_str())
    }

    /// A formula of the present state, within a function or before its call.
    pub fn now(&mut self, formula: TermId) -> Option<String> {
        self.is_after = false;
        self.whole(|this| this.term(formula))
    }

    /// A clause of a behaviour, before the call or after it. The result is `quod_result`.
    pub fn clause(
        &mut self,
        behavior: &Behavior,
        clause: &Clause,
        is_after: bool,
    ) -> Option<String> {
        self.whole(|this| {
            (this.is_after, this.is_positive) = (false, Some(false));
            let assumes = behavior.assumes.iter().map(|it| this.term(it.predicate));
            let applies = assumes.reduce(|all, next| Some(all?.and(&next?)));
            (this.is_after, this.is_positive) = (is_after, Some(true));
            let applies = match applies {
                Some(applies) if is_after => Some(this.keep("int", applies?.text)),
                applies => applies.map_or(Some(None), |it| it.map(Some))?,
            };
            let holds = this.term(clause.predicate)?;
            Some(applies.map_or(holds.clone(), |applies| applies.not().or(&holds)))
        })
    }

    /// What a formula that cannot be expressed had begun is taken back.
    fn whole(&mut self, compile: impl FnOnce(&mut Self) -> Option<Code>) -> Option<String> {
        let before = (
            self.olds.clone(),
            self.functions.clone(),
            self.prototypes.len(),
            self.definitions.len(),
        );
        let code = compile(self);
        (self.bindings, self.labels, self.is_positive) = (Vec::new(), Vec::new(), Some(true));
        if code.is_none() {
            (self.olds, self.functions) = (before.0, before.1);
            self.prototypes.truncate(before.2);
            self.definitions.truncate(before.3);
        }
        Some(code?.text)
    }

    /// The declarations to run before the call, one to a line.
    pub fn take_olds(&mut self) -> Vec<String> {
        self.olds.drain(..).map(|(ty, name, value)| format!("{ty} {name} = {value};")).collect()
    }

    /// The logic functions that have been used since this was last asked.
    pub fn take_functions(&mut self) -> String {
        let is_mutual = self.prototypes.lines().count() > 1;
        let prototypes = std::mem::take(&mut self.prototypes);
        (if is_mutual { prototypes + "\n" } else { String::new() })
            + &std::mem::take(&mut self.definitions)
    }

    /// A variable that gets `value` before the call.
    fn keep(&mut self, ty: &str, value: String) -> Code {
        let known = self.olds.iter().position(|(_, _, other)| *other == value);
        let index = known.unwrap_or_else(|| {
            self.olds.push((ty.into(), format!("quod_old_{}", self.olds.len() + 1), value));
            self.olds.len() - 1
        });
        Code { is_wide: ty == "quod_int", ..Code::new(&self.olds[index].1, POSTFIX) }
    }

    fn when(&self, state: acsl::State) -> Option<When> {
        match state {
            acsl::State::Here => Some(When::Now),
            acsl::State::Pre if self.is_after => Some(When::Before),
            acsl::State::Formal(index) => self.labels.get(index as usize).copied(),
            _ => None,
        }
    }

    fn type_name(&self, ty: acsl::Type) -> Option<String> {
        match ty {
            acsl::Type::Boolean => Some("int".into()),
            acsl::Type::Integer => Some("quod_int".into()),
            acsl::Type::C(ty) => self.names.declaration(ty, ""),
            acsl::Type::Abstract(_) | acsl::Type::Unmodelled(_) => None,
        }
    }

    /// A function that is not recursive is written out in place.
    fn apply(
        &mut self,
        id: FunctionId,
        states: &[acsl::State],
        arguments: &[TermId],
    ) -> Option<Code> {
        let function = &self.tree[id];
        let Meaning::Defined(body) = function.meaning else { return None };
        let labels: Vec<_> = states.iter().map(|&state| self.when(state)).collect::<Option<_>>()?;
        let arguments: Vec<_> =
            arguments.iter().map(|&it| self.operand(it)).collect::<Option<_>>()?;
        if !is_recursive(self.tree, id) {
            let (bound, outer) = (self.bindings.len(), std::mem::replace(&mut self.labels, labels));
            self.bindings.extend(function.parameters.iter().copied().zip(arguments));
            let code = self.term(body);
            self.bindings.truncate(bound);
            self.labels = outer;
            return code;
        }
        let texts: Vec<_> = arguments.iter().map(|it| it.text.as_str()).collect();
        let text = format!("{}({})", self.define(id, body)?, texts.join(", "));
        let call = Code::of(text, POSTFIX, &Vec::from_iter(&arguments));
        let call = Code { is_wide: function.result == acsl::Type::Integer, ..call };
        match labels.iter().filter(|&&label| label == When::Before).count() {
            0 => {
                Some(Code { is_late: call.is_late || self.is_after && !labels.is_empty(), ..call })
            }
            all if all < labels.len() || call.is_late => None,
            _ => Some(self.keep(&self.type_name(function.result)?, call.text)),
        }
    }

    fn define(&mut self, id: FunctionId, body: TermId) -> Option<String> {
        // A function is defined once, for where a weaker formula does no harm.
        if self.is_positive != Some(true) && mentions_validity(self.tree, id) {
            return None;
        } else if let Some(name) = self.functions.get(&id) {
            return Some(name.clone());
        }
        let (tree, function) = (self.tree, &self.tree[id]);
        let name = self.fresh(&format!("quod_{}", &tree[function.name]));
        self.functions.insert(id, name.clone());
        let (mut parameters, mut bindings) = (Vec::new(), Vec::new());
        for &binder in &function.parameters {
            let acsl::Binder { name, ty, .. } = tree[binder];
            let (name, ty_name) = (identifier(&tree[name]), self.type_name(ty)?);
            parameters.push(match ty {
                acsl::Type::C(ty) => self.names.declaration(ty, &name)?,
                _ => format!("{ty_name} {name}"),
            });
            bindings.push((
                binder,
                Code { is_wide: ty == acsl::Type::Integer, ..Code::new(name, POSTFIX) },
            ));
        }
        let head = format!(
            "static {} {name}({})",
            self.type_name(function.result)?,
            parameters.join(", ")
        );
        self.prototypes += &format!("{head};\n");
        let labels = vec![When::Now; function.labels as usize];
        let outer = (
            std::mem::replace(&mut self.bindings, bindings),
            std::mem::replace(&mut self.labels, labels),
        );
        let (is_after, code) = (std::mem::replace(&mut self.is_after, false), self.term(body));
        ((self.bindings, self.labels), self.is_after) = (outer, is_after);
        self.definitions += &format!("{head} {{\n    return {};\n}}\n\n", code?.text);
        Some(name)
    }

    /// A name like `wanted` that hides nothing that a formula here could mention.
    fn fresh(&self, wanted: &str) -> String {
        let has_word = |text: &str, name: &str| {
            text.split(|c: char| c != '_' && !c.is_alphanumeric()).any(|it| it == name)
        };
        let is_taken = |name: &String| {
            self.parameters.contains(&name.as_str())
                || self.functions.values().any(|other| other == name)
                || self.bindings.iter().any(|(_, code)| has_word(&code.text, name))
        };
        let (wanted, numbers) = (identifier(wanted), 2..);
        let mut names =
            std::iter::once(wanted.clone()).chain(numbers.map(|n| format!("{wanted}_{n}")));
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

pub fn conjuncts(tree: &Tree, formula: TermId) -> Vec<TermId> {
    match tree[formula].kind {
        TermKind::Binary(Operator::And, a, b) => [conjuncts(tree, a), conjuncts(tree, b)].concat(),
        _ => vec![formula],
    }
}

/// Whether any term in the definition of a function, or of those that it applies, is as wanted.
fn leads_to(tree: &Tree, function: FunctionId, is_wanted: impl Fn(&TermKind) -> bool) -> bool {
    let body = |id: FunctionId| {
        if let Meaning::Defined(body) = tree[id].meaning { Some(body) } else { None }
    };
    let (mut pending, mut seen) =
        (Vec::from_iter(body(function)), rustc_hash::FxHashSet::default());
    while let Some(term) = pending.pop() {
        let kind = &tree[term].kind;
        if is_wanted(kind) {
            return true;
        }
        let called =
            if let TermKind::Apply { function, .. } = *kind { body(function) } else { None };
        pending.extend(kind.operands().into_iter().chain(called).filter(|&it| seen.insert(it)));
    }
    false
}

fn is_recursive(tree: &Tree, id: FunctionId) -> bool {
    leads_to(tree, id, |kind| matches!(*kind, TermKind::Apply { function, .. } if function == id))
}

fn mentions_validity(tree: &Tree, id: FunctionId) -> bool {
    leads_to(tree, id, |kind| matches!(kind, TermKind::Memory(..)))
}

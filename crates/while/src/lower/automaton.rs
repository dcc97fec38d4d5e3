//! A control-flow automaton as one procedure.

use quod_ir::{Action, BlockId, CheckKind, Exit, ProcedureId, Property};
use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::syntax::{Automaton, Edge, Expression, MAIN, Name, StatementKind as S};

type Locations<'e> = FxHashMap<&'e str, BlockId>;

impl Lowering<'_> {
    pub(super) fn automaton(
        &mut self,
        Automaton { initial, bad, edges }: &Automaton,
    ) -> ProcedureId {
        let id = self.new_procedure(MAIN.into(), Some((MAIN, initial.span)));
        self.begin(id, MAIN);
        let mut leaving: FxHashMap<&str, Vec<&Edge>> = FxHashMap::default();
        edges.iter().for_each(|edge| leaving.entry(&edge.from.text).or_default().push(edge));
        let (mut locations, mut names) = (Locations::default(), Vec::new());
        // A bad location is first met where it is declared, which is the place of its check.
        for name in
            bad.iter().chain([initial]).chain(edges.iter().flat_map(|it| [&it.from, &it.to]))
        {
            locations.entry(&name.text).or_insert_with(|| {
                names.push(name);
                self.new_block()
            });
        }
        self.exit(Exit::Goto(locations[&*initial.text]), None);
        for name in names {
            self.frame.block = locations[&*name.text];
            if bad.iter().any(|other| other.span == name.span) {
                self.bad_location(name);
            }
            self.leave(leaving.get(&*name.text).map_or(&[], Vec::as_slice), &locations);
        }
        id
    }

    fn bad_location(&mut self, name: &Name) {
        if self.is_on(CheckKind::Assert) {
            let failure = format!("the bad location `{name}` is reached");
            let check = self.check(CheckKind::Assert, name.span, &failure);
            self.emit(Action::Assert { check, property: Property::Holds(Term::FALSE) }, name.span);
        }
        // Executions abort here, and what lies beyond keeps its checks.
        self.frame.block = self.new_block();
    }

    /// The assumption that an edge starts with, if testing it can do no harm.
    fn guard<'e>(&self, edge: &'e Edge) -> Option<&'e Expression> {
        match &edge.statements.first()?.kind {
            S::Assume(guard) if self.is_plain(guard) && !guard.divides() => Some(guard),
            _ => None,
        }
    }

    /// Takes an edge whose guard holds, with a choice only where several do. With none, it stops.
    fn leave(&mut self, edges: &[&Edge], locations: &Locations<'_>) {
        let guards: Vec<_> = edges
            .iter()
            .map(|edge| self.guard(edge).map_or(Term::TRUE, |it| self.code(it)))
            .collect();
        let mut any_later = vec![Term::FALSE; edges.len()];
        for index in (1..edges.len()).rev() {
            any_later[index - 1] = self.terms.or(guards[index], any_later[index]);
        }
        let is_two_way =
            matches!(guards[..], [a, b] if self.terms.not(a) == b && self.terms.value(a).is_none());
        for (index, edge) in edges.iter().enumerate() {
            let guard = self.guard(edge);
            let next = match guard {
                Some(guard) if !(is_two_way && index == 1) => {
                    self.branch(guards[index], Some(guard.span))
                }
                _ => self.new_block(),
            };
            if !is_two_way && self.terms.and(guards[index], any_later[index]) != Term::FALSE {
                let taken = self.branch(any_later[index], None);
                let name = format!("{} -> {}", edge.from, edge.to);
                let condition = self.choice(&format!("skip {name}"), 2, edge.span)[0];
                self.exit(Exit::Branch { condition, then: taken, otherwise: next }, None);
                self.frame.block = taken;
            }
            for statement in &edge.statements[usize::from(guard.is_some())..] {
                match &statement.kind {
                    // It is a guard, not the user's word for something.
                    S::Assume(formula) => self.assumption(formula),
                    _ => self.statements(std::slice::from_ref(statement)),
                }
            }
            self.jump(locations[&*edge.to.text], next);
        }
        self.exit(Exit::Return(None), None);
    }
}

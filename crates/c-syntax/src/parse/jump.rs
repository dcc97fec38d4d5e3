//! Labels, and the cases of a `switch`.

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::lex::Tok;
use crate::tree::*;
use crate::types::TypeId;
use crate::{Name, Span};

/// The labels of one function.
#[derive(Default)]
pub(super) struct Labels {
    by_name: FxHashMap<Name, LabelId>,
    /// What each `__label__` in scope hides.
    hidden: Vec<(Name, Option<LabelId>)>,
    placed: Vec<LabelId>,
    /// For each placed label, the innermost barrier around it.
    barrier_of: FxHashMap<LabelId, Option<Barrier>>,
    uses: Vec<(LabelId, Span)>,
    gotos: Vec<(LabelId, Span)>,
    /// The barriers around the current point, outermost first.
    open_barriers: Vec<Barrier>,
    /// By its first token, the token at which each closed barrier ends.
    barrier_ends: FxHashMap<u32, u32>,
}

/// A region that no jump may enter.
#[derive(Clone, Copy)]
struct Barrier {
    start: u32,
    what: &'static str,
}

pub(super) struct Switch {
    pub start: u32,
    pub ty: TypeId,
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

impl Labels {
    /// Forgets the labels that were placed in code which is left out of the tree.
    pub fn forget_placed_since(&mut self, first: usize) {
        while let Some(label) = self.placed.pop_if(|label| label.index() >= first) {
            self.barrier_of.remove(&label);
            self.by_name.retain(|_, named| *named != label);
        }
    }

    /// Forbids jumps from before `start` to what follows, until the scope ends.
    pub fn open_barrier(&mut self, start: u32, what: &'static str) {
        self.open_barriers.push(Barrier { start, what });
    }

    /// Ends the barriers that were opened within these tokens.
    pub fn close_barriers(&mut self, start: u32, end: u32) {
        while let Some(barrier) = self.open_barriers.pop_if(|barrier| barrier.start >= start) {
            self.barrier_ends.insert(barrier.start, end);
        }
    }

    /// The label of this name, if it comes before the current point.
    pub fn placed(&self, name: Name) -> Option<LabelId> {
        self.by_name.get(&name).copied().filter(|label| self.barrier_of.contains_key(label))
    }

    pub fn local_count(&self) -> usize {
        self.hidden.len()
    }

    /// Ends the scope of all but the first `count` local labels.
    pub fn close_local(&mut self, count: usize) {
        for (name, hidden) in self.hidden.drain(count..).rev() {
            match hidden {
                Some(label) => self.by_name.insert(name, label),
                None => self.by_name.remove(&name),
            };
        }
    }
}

impl Parser<'_> {
    fn new_label(&mut self, name: Option<Name>, span: Span) -> LabelId {
        LabelId::push(&mut self.program.labels, Label { name, span, address_taken: false })
    }

    fn named_label(&mut self) -> Result<(LabelId, Span)> {
        let (name, span) = self.identifier()?;
        let Some(function) = &self.function else {
            return Err(self.error(span, "a label can be used only in a function"));
        };
        let label = function.labels.by_name.get(&name).copied();
        let label = label.unwrap_or_else(|| self.new_label(Some(name), span));
        self.body().labels.by_name.insert(name, label);
        Ok((label, span))
    }

    pub(super) fn label_use(&mut self) -> Result<LabelId> {
        let (label, span) = self.named_label()?;
        if !self.context.is_unevaluated {
            self.body().labels.uses.push((label, span));
        }
        Ok(label)
    }

    pub(super) fn goto_target(&mut self) -> Result<LabelId> {
        let span = self.here();
        let label = self.label_use()?;
        self.body().labels.gotos.push((label, span));
        self.note_goto(label, span);
        Ok(label)
    }

    pub(super) fn local_label_declarations(&mut self) -> Result<()> {
        while self.eat(Tok::Label) {
            loop {
                let (name, span) = self.identifier()?;
                let label = self.new_label(Some(name), span);
                let labels = &mut self.body().labels;
                labels.hidden.push((name, labels.by_name.insert(name, label)));
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            self.expect(Tok::Semicolon)?;
        }
        Ok(())
    }

    /// Reads the labels that come next, if any.
    pub(super) fn labels(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        loop {
            let start = self.at;
            let label = match self.peek() {
                Tok::Identifier if self.peek_at(1) == Tok::Colon => self.named_label()?.0,
                Tok::Case | Tok::Default => self.case_label()?,
                _ => return Ok(()),
            };
            let span = self.span_from(start);
            self.expect(Tok::Colon)?;
            let labels = &mut self.body().labels;
            if labels.barrier_of.insert(label, labels.open_barriers.last().copied()).is_some() {
                return Err(self.error(span, "this label is defined twice"));
            }
            self.body().labels.placed.push(label);
            self.note_label(label, span)?;
            self.program.labels[label.index()].span = span;
            statements.push(self.add_statement(StmtKind::Label(label), span));
        }
    }

    fn case_label(&mut self) -> Result<LabelId> {
        let is_default = self.peek() == Tok::Default;
        let span = self.bump();
        let Some(mut switch) = self.body().switches.pop() else {
            return Err(self.error(span, "this label is outside any `switch`"));
        };
        if let Some(&Barrier { start, what }) = self.body().labels.open_barriers.last()
            && start > switch.start
        {
            return Err(self.error(span, format!("a `switch` cannot jump into {what}")));
        }
        let label = self.new_label(None, span);
        if is_default {
            if switch.default.replace(label).is_some() {
                return Err(self.error(span, "this `switch` already has a `default`"));
            }
        } else {
            let integer = self.program.types.integer(switch.ty).expect("a switch is on an integer");
            let low = integer.truncate(self.constant_expression("a case")? as u128);
            let high = match self.eat(Tok::Ellipsis) {
                true => integer.truncate(self.constant_expression("a case")? as u128),
                false => low,
            };
            if self.case_order(switch.ty, low) <= self.case_order(switch.ty, high) {
                switch.cases.push(Case { low, high, label });
            }
        }
        self.body().switches.push(switch);
        Ok(label)
    }

    /// A key that orders the bits of values of `ty` by the numbers that they stand for.
    fn case_order(&self, ty: TypeId, bits: u128) -> u128 {
        let signed = self.program.types.integer(ty).filter(|integer| integer.signed);
        signed.map_or(bits, |integer| bits ^ 1 << (integer.bits - 1))
    }

    pub(super) fn check_disjoint(&self, switch: &Switch) -> Result<()> {
        let order = |bits| self.case_order(switch.ty, bits);
        let mut cases = switch.cases.clone();
        cases.sort_by_key(|case| order(case.low));
        match cases.windows(2).find(|pair| order(pair[0].high) >= order(pair[1].low)) {
            Some(pair) => {
                let later = pair[0].label.max(pair[1].label);
                Err(self.error(
                    self.program[later].span,
                    "this `switch` already has a case for this value",
                ))
            }
            None => Ok(()),
        }
    }

    /// The labels of the function that has just ended.
    pub(super) fn placed_labels(&mut self) -> Result<Vec<LabelId>> {
        let labels = std::mem::take(&mut self.body().labels);
        if let Some(&(_, span)) =
            labels.uses.iter().find(|(label, _)| !labels.barrier_of.contains_key(label))
        {
            return Err(self.error(span, "this label is used but never defined"));
        }
        for &(label, span) in &labels.gotos {
            if let Some(&Some(Barrier { start, what })) = labels.barrier_of.get(&label)
                && !(start..labels.barrier_ends.get(&start).copied().unwrap_or(u32::MAX))
                    .contains(&span.first)
            {
                return Err(self.error(span, format!("a `goto` cannot jump into {what}")));
            }
        }
        self.check_ghost_jumps()?;
        Ok(labels.placed)
    }
}

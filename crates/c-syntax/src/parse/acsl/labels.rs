//! Labels: which state each names, and where it may be used.

use super::name::suggestion;
use super::{Moment, NO_STATE, Parser, Result, Value};
use crate::Span;
use crate::acsl::*;
use crate::lex::Tok;
use crate::tree::{Storage, SymbolId};

const BUILT_IN: [&str; 7] = ["Here", "Pre", "Old", "Post", "LoopEntry", "LoopCurrent", "Init"];

impl Parser<'_> {
    /// The state that a term is read in if it names none.
    pub(super) fn current_state(&self) -> State {
        let site = &self.logic.site;
        site.state.unwrap_or(match site.moment {
            Moment::Never if site.labels.len() > 1 => NO_STATE,
            Moment::Never => State::Formal(0),
            Moment::Frame => self.start_state(),
            _ => State::Here,
        })
    }

    /// The start of the function or statement whose contract is being read.
    fn start_state(&self) -> State {
        if self.logic.site.function.is_some() { State::Pre } else { State::Old }
    }

    pub(super) fn in_state<T>(
        &mut self,
        state: State,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.logic.site.state.replace(state);
        let result = parse(self);
        self.logic.site.state = outer;
        result
    }

    pub(super) fn label(&mut self) -> Result<State> {
        if self.peek() != Tok::Identifier {
            return Err(self.expected("a label"));
        }
        let (name, span) = self.identifier()?;
        if let Some(index) = self.logic.site.labels.iter().position(|&label| label == name) {
            return Ok(State::Formal(index as u32));
        }
        let placed = self.function.as_ref().and_then(|function| function.labels.placed(name));
        match placed {
            Some(label) if !BUILT_IN.contains(&&self.program[name]) => Ok(State::Label(label)),
            _ => self.built_in_label(&self.program[name], span),
        }
    }

    fn built_in_label(&self, name: &str, span: Span) -> Result<State> {
        use Moment::*;
        let site = &self.logic.site;
        let in_loop = !self.logic.loops.is_empty();
        let place = match (name, site.moment) {
            ("Init", _) => return Ok(State::Init),
            ("Here", Never) if site.labels.is_empty() => return Ok(State::Formal(0)),
            ("Here" | "Pre", Never) => "in a function or its contract",
            ("Here", Frame) => return Ok(self.start_state()),
            ("Here", _) | ("Post", After | AtExit) => return Ok(State::Here),
            ("Pre", Before) if site.function.is_some() => return Ok(State::Here),
            ("Pre", _) => return Ok(State::Pre),
            ("Old", After | AtExit | Frame) => return Ok(self.start_state()),
            ("Post", Frame) => return Ok(State::Post),
            ("Old" | "Post", _) => "in `ensures`, `exits` and a contract's `assigns`",
            ("LoopEntry", _) if in_loop => return Ok(State::LoopEntry),
            ("LoopCurrent", _) if in_loop => return Ok(State::LoopCurrent),
            ("LoopEntry" | "LoopCurrent", _) => "on a loop or within one",
            _ => {
                let declared = site.labels.iter().map(|&label| &self.program[label]);
                let help = suggestion(name, declared.chain(BUILT_IN)).unwrap_or_else(|| match site
                    .moment
                {
                    Never => format!("declare it after the name being defined: `{{{name}}}`"),
                    _ => "a label must come before its use, in the same function".into(),
                });
                return Err(self.error_with_help(
                    span,
                    format!("there is no label `{name}` here"),
                    &help,
                ));
            }
        };
        let written = String::from_utf8_lossy(self.program.sources.spelling(span.first));
        let mut error = self.error(span, format!("`{written}` can be used only {place}"));
        if (name, site.moment) == ("Old", InCode) {
            error.help =
                Some("for the value at the start of the function, write `\\at(..., Pre)`".into());
        }
        Err(error)
    }

    /// Reads `{K, L}`, if it is next.
    pub(super) fn label_arguments(&mut self) -> Result<Vec<State>> {
        if !self.eat(Tok::LBrace) {
            return Ok(Vec::new());
        }
        let states = self.list(Self::label)?;
        self.expect(Tok::RBrace).and(Ok(states))
    }

    pub(super) fn one_label(&mut self) -> Result<State> {
        let start = self.at;
        match self.label_arguments()?[..] {
            [] => Ok(self.current_state()),
            [state] => Ok(state),
            _ => Err(self.error(self.span_from(start), "expected one label")),
        }
    }

    /// Reads the brackets of `\old` or `\at`. The label comes last, and is needed first.
    pub(super) fn term_at(&mut self, start: u32, is_old: bool) -> Result<Value> {
        let opening = self.at;
        self.expect(Tok::LParen)?;
        let state = if is_old {
            self.built_in_label("Old", Span::token(start))?
        } else {
            self.revisit(opening, |parser| {
                parser.skip_group()?;
                parser.at -= 2;
                if parser.program.sources.tokens[parser.at as usize - 1].kind != Tok::Comma {
                    return Err(parser.error(Span::token(start), "`\\at` takes a term and a label"));
                }
                parser.label()
            })?
        };
        let value = self.in_state(state, Self::term_or_range)?;
        if !is_old {
            self.expect(Tok::Comma)?;
            self.bump();
        }
        self.expect(Tok::RParen)?;
        // What a message quotes must show the label.
        let span = self.span_from(start);
        let mut copy =
            |term: TermId| self.node(self.program[term].kind.clone(), self.program[term].ty, span);
        Ok(match value {
            Value::Term(term) => Value::Term(copy(term)),
            Value::Place(place, state) => Value::Place(copy(place), state),
            Value::Set(parts, _) => Value::Set(parts, span),
        })
    }

    pub(super) fn exists_at(&self, symbol: SymbolId, state: State) -> bool {
        let is_before = |horizon: Option<usize>| horizon.is_none_or(|it| symbol.index() < it);
        match (self.program[symbol].storage, state) {
            (Storage::Automatic, State::Pre)
            | (Storage::Automatic | Storage::Parameter, State::Init) => false,
            (Storage::Automatic, State::Label(label)) => {
                is_before(self.logic.horizons.get(&label).copied())
            }
            (Storage::Automatic, State::LoopEntry | State::LoopCurrent) => {
                is_before(self.logic.loops.last().map(|open| open.horizon))
            }
            _ => true,
        }
    }
}

//! The smallest terms: names, literals, `sizeof` and what is in brackets.

use super::convert::REAL;
use super::{Bound, Moment, Parser, Result, Value, Wanted};
use crate::acsl::*;
use crate::lex::Tok;
use crate::lex::literal::{self, Number};
use crate::tree::{ExprKind, SymbolId};
use crate::typing::Meaning;
use crate::{Error, Name, Span};

/// The logic functions of Frama-C's library that have no definition here.
#[rustfmt::skip]
const UNDEFINED_IN_LIBRARY: &[&str] = &[
    "memcmp", "memchr", "memchr_off", "memset", "strcmp", "strncmp", "strchr", "wcslen", "wcscmp",
    "wcsncmp", "wcschr", "wmemchr", "valid_read_nstring", "valid_wstring", "valid_read_wstring",
    "valid_read_nwstring", "valid_wstring_or_null", "valid_or_empty", "valid_read_or_empty",
];

/// "Did you mean", if a candidate is a slip of the finger away.
pub(super) fn suggestion<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let distances = candidates.map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    let (_, nearest) = distances.filter(|it| it.0 > 0 && it.0 * 3 <= word.len()).min()?;
    Some(format!("did you mean `{nearest}`?"))
}

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Result<Value> {
        let start = self.at;
        match self.peek() {
            Tok::Identifier if self.word() == "alignof" && self.peek_at(1) == Tok::LParen => {
                self.size_term()
            }
            Tok::Sizeof | Tok::Alignof | Tok::GnuAlignof => self.nested(Self::size_term),
            Tok::Identifier if self.at_qualified_name() => {
                while self.at_qualified_name() {
                    self.at += 3;
                }
                self.identifier()?;
                self.skip_arguments()?;
                Ok(self.untyped_gap("a name in a module", self.span_from(start)))
            }
            Tok::Identifier if self.word() != "__builtin_offsetof" => self.named_term(),
            Tok::Builtin => self.nested(Self::builtin_term),
            Tok::Number => self.number_term(),
            Tok::Identifier | Tok::Character | Tok::String => {
                let expr = self.primary()?;
                let (expr_ty, span) = (self.program[expr].ty, self.span_from(start));
                if let ExprKind::String(string) = self.program[expr].kind {
                    let place = self.place(TermKind::String(string), expr_ty, span);
                    return Ok(Value::Place(place, self.current_state()));
                }
                let value = self.required_constant(expr, "an annotation")?;
                Ok(Value::Term(self.int(value, span)))
            }
            Tok::LParen => self.parenthesized(|parser| {
                let inside = parser.term_or_range()?;
                if !parser.eat(Tok::Comma) {
                    return Ok(inside);
                }
                parser.list(Self::term)?;
                Ok(parser.untyped_gap("tuples", parser.span_from(start)))
            }),
            Tok::LBrace => self.braces(),
            Tok::LBracket if matches!(self.peek_at(1), Tok::Pipe | Tok::PipePipe) => {
                self.skip_group()?;
                Ok(self.untyped_gap("lists", self.span_from(start)))
            }
            _ => Err(self.expected("a term")),
        }
    }

    /// Whether `Module::` is next.
    pub(super) fn at_qualified_name(&self) -> bool {
        self.peek_at(1) == Tok::Colon && self.peek_at(2) == Tok::Colon
    }

    /// Skips the labels and arguments of what is not modelled.
    pub(super) fn skip_arguments(&mut self) -> Result<()> {
        for opening in [Tok::LBrace, Tok::LParen] {
            if self.peek() == opening {
                self.skip_group()?;
            }
        }
        Ok(())
    }

    /// Unlike one of C, a constant has all its digits.
    fn number_term(&mut self) -> Result<Value> {
        let span = self.here();
        let number = literal::number(self.spelling()).map_err(|cause| self.error(span, cause))?;
        if !matches!(number, (Number::Integer { .. }, false)) {
            self.bump();
            return Ok(Value::Term(self.gap(REAL, Type::Unmodelled(REAL), span)));
        }
        let (radix, digits) = match self.spelling() {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            digits => (if digits[0] == b'0' { 8 } else { 10 }, digits),
        };
        let digits: Vec<_> =
            digits.iter().map_while(|&it| char::from(it).to_digit(radix)).collect();
        let fold = |digits: &[u32]| {
            let append = |value: i128, &digit: &u32| {
                value.checked_mul(radix.into())?.checked_add(digit.into())
            };
            digits.iter().try_fold(0, append)
        };
        let chunk = if fold(&digits).is_some() { digits.len() } else { 24 };
        let mut term = None;
        for digits in digits.chunks(chunk) {
            let low = self.int(fold(digits).expect("a chunk fits"), span);
            term = Some(term.map_or(low, |high| {
                let scale = self.int(i128::from(radix).pow(digits.len() as u32), span);
                let high = self.logic_binary(Operator::Mul, high, scale, span);
                self.logic_binary(Operator::Add, high, low, span)
            }));
        }
        self.bump();
        Ok(Value::Term(term.expect("a number has a digit")))
    }

    fn size_term(&mut self) -> Result<Value> {
        let (start, is_size) = (self.at, self.peek() == Tok::Sizeof);
        self.bump();
        let ty = if self.peek() == Tok::LParen && self.at_logic_type(1) {
            self.parenthesized(Self::unevaluated_type_name)?
        } else {
            let (Value::Term(term) | Value::Place(term, _)) = self.operand()? else {
                return Err(self.error(self.span_from(start), "a set has no size"));
            };
            if let Some(what) = self.gap_among(&[term]) {
                return Ok(self.untyped_gap(what, self.span_from(start)));
            }
            self.c_type(term).ok_or_else(|| self.unfit(term, "a value with a type of C"))?
        };
        let span = self.span_from(start);
        Ok(Value::Term(match self.stride(ty, span)? {
            _ if !is_size => self.int(self.program.types.align_of(ty).into(), span),
            Some(size) => self.int(size.into(), span),
            None => self.gap("the size of an array of variable length", Type::Integer, span),
        }))
    }

    /// Reads a set, by its elements or by comprehension.
    fn braces(&mut self) -> Result<Value> {
        let start = self.at;
        self.skip_group()?;
        let (end, mut depth, mut bar) = (self.at, 0, None);
        for at in start..end {
            self.at = at;
            depth += self.peek().bracket();
            if depth == 1 && self.word() == "\\with"
                || at == start + 1 && matches!(self.peek(), Tok::Dot | Tok::LBracket)
            {
                self.at = end;
                return Ok(self.untyped_gap("`\\with` and record values", self.span_from(start)));
            }
            bar =
                bar.or(
                    (depth == 1 && self.peek() == Tok::Pipe && self.at_logic_type(1)).then_some(at)
                );
        }
        let Some(bar) = bar else {
            self.at = start + 1;
            let is_empty = self.peek() == Tok::RBrace;
            let elements = if is_empty { Vec::new() } else { self.list(Self::term_or_range)? };
            self.expect(Tok::RBrace)?;
            return self.union(elements, self.span_from(start));
        };
        self.at = bar + 1;
        let binders = self.binders()?;
        self.binding(&binders, |parser| {
            let guard = parser.eat(Tok::Semicolon).then(|| parser.predicate()).transpose()?;
            parser.expect(Tok::RBrace)?;
            let element = parser.revisit(start + 1, |parser| {
                let element = parser.term_or_range()?;
                if parser.at == bar { Ok(element) } else { Err(parser.expected("`|`")) }
            })?;
            Ok(parser.comprehension(element, &binders, guard, parser.span_from(start)))
        })
    }

    fn named_term(&mut self) -> Result<Value> {
        let (name, span) = (self.token().name, self.here());
        let is_applied = matches!(self.peek_at(1), Tok::LParen | Tok::LBrace);
        let is_logic = self.logic.functions.contains_key(&name);
        let site = &self.logic.site;
        let bound = site.bound.iter().rposition(|bound| bound.0 == name);
        if is_logic && is_applied && bound.is_none() {
            return self.nested(Self::application);
        }
        if is_applied && bound.is_none() && UNDEFINED_IN_LIBRARY.contains(&self.word()) {
            self.bump();
            self.skip_arguments()?;
            let what = "a logic function of Frama-C's library";
            return Ok(self.untyped_gap(what, self.span_from(span.first)));
        }
        let value = if let Some(index) = bound {
            self.bound_value(index, span)?
        } else if let Some(value) = self.parameter_value(name, span)? {
            value
        } else if let Some(value) = self.declared_value(name, span)? {
            value
        } else if is_logic {
            return self.application();
        } else {
            return Err(self.unknown_name(name, span));
        };
        self.bump();
        if self.peek() != Tok::LParen {
            return Ok(value);
        }
        if let Value::Term(term) = value
            && let Some(what) = self.gap_among(&[term])
        {
            self.skip_group()?;
            return Ok(self.untyped_gap(what, self.span_from(span.first)));
        }
        let message = format!("`{}` is not a logic function or a predicate", &self.program[name]);
        let help =
            "an annotation cannot call a function of C: define one with `logic` or `predicate`";
        Err(self.error_with_help(span, message, help))
    }

    fn bound_value(&mut self, index: usize, span: Span) -> Result<Value> {
        match self.logic.site.bound[index].1.clone() {
            Bound::Variable(binder) => Ok(Value::Term(self.variable(binder, span))),
            Bound::Alias(value) => Ok(value),
            Bound::Set { start, state } => {
                let inner = self.logic.site.bound.split_off(index);
                let set =
                    self.in_state(state, |it| it.revisit(start, |it| it.term_for(Wanted::Set)));
                self.logic.site.bound.extend(inner);
                set
            }
        }
    }

    fn parameter_value(&mut self, name: Name, span: Span) -> Result<Option<Value>> {
        let mut parameters = self.logic.site.function.iter().flat_map(|it| (0..).zip(&it.1));
        let Some((index, &(_, ty))) = parameters.find(|(_, it)| it.0 == Some(name)) else {
            return Ok(None);
        };
        if self.current_state() == State::Init {
            return Err(self.not_yet_declared(name, span));
        }
        let state = if self.logic.site.moment == Moment::Before { State::Here } else { State::Pre };
        Ok(Some(Value::Place(self.place(TermKind::Parameter(index), ty, span), state)))
    }

    /// What a name of C means at the current label, where a local may not exist yet.
    fn declared_value(&mut self, name: Name, span: Span) -> Result<Option<Value>> {
        let state = self.current_state();
        let exists = |meaning: &Meaning| match *meaning {
            Meaning::Symbol(symbol) => self.exists_at(symbol, state),
            _ => true,
        };
        let found = self.scopes.meanings(name).find(exists);
        Ok(match found {
            Some(Meaning::Symbol(symbol)) => Some(self.symbol_value(symbol, span)),
            Some(Meaning::Enumerator(value, _)) => Some(Value::Term(self.int(value, span))),
            Some(_) => return Err(self.expected("a term")),
            None if self.scopes.lookup(name).is_some() => {
                return Err(self.not_yet_declared(name, span));
            }
            None => None,
        })
    }

    fn symbol_value(&mut self, id: SymbolId, span: Span) -> Value {
        let symbol = &mut self.program.symbols[id.index()];
        symbol.is_used = true;
        let ty = symbol.ty;
        Value::Place(self.place(TermKind::Symbol(id), ty, span), self.current_state())
    }

    fn not_yet_declared(&self, name: Name, span: Span) -> Box<Error> {
        let name = &self.program[name];
        let help = format!("to use its value here, write `\\at({name}, Here)`");
        self.error_with_help(span, format!("`{name}` does not exist yet at this label"), &help)
    }

    fn unknown_name(&self, name: Name, span: Span) -> Box<Error> {
        let (word, site) = (&self.program[name], &self.logic.site);
        let builtin = format!("\\{word}");
        let mut error = self.undeclared(name, span);
        let parameters = site.function.iter().flat_map(|it| &it.1).filter_map(|it| it.0);
        let known = (site.bound.iter().map(|bound| bound.0))
            .chain(parameters)
            .chain(self.logic.functions.keys().copied());
        error.help = match super::builtin::NAMES.contains(&&builtin[..]) {
            true => Some(format!("did you mean `{builtin}`?")),
            false => suggestion(word, known.map(|name| &self.program[name])).or(error.help),
        };
        error
    }
}

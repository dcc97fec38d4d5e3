//! CBMC's contracts. A function that is named in the options gets a wrapper, written in C around
//! the clauses' own tokens. Other contracts are read and not used, as in CBMC.

use std::ops::Range;

use super::declarator::Parameters;
use super::{Parser, Result};
use crate::lex::{Tok, lex};
use crate::source::Generated;
use crate::tree::{ContractUse, Wrapper};
use crate::types::TypeId;
use crate::typing::Meaning;
use crate::{Name, Span};

const OF_FUNCTIONS: [&str; 4] = ["requires", "ensures", "assigns", "frees"];
const OF_LOOPS: [&str; 3] = ["loop_invariant", "assigns", "decreases"];
const UNSUPPORTED: [&str; 6] =
    ["frees", "was_freed", "is_freeable", "forall", "exists", "obeys_contract"];
const PREFIX: &str = "__CPROVER_";

/// Its keyword without the prefix, and the tokens between its parentheses.
type Clause = (&'static str, Range<u32>);

pub(super) struct Contract {
    name: Name,
    result: TypeId,
    parameters: Vec<(Option<Name>, TypeId)>,
    clauses: Vec<Clause>,
}

/// The text of a wrapper. What the user did not write is placed at `anchor`.
struct Draft {
    tokens: Vec<Generated>,
    anchor: u32,
    /// The operands of `old`, in the order of their variables.
    olds: Vec<Range<u32>>,
}

impl Parser<'_> {
    fn cbmc_word(&self, at: u32) -> Option<&str> {
        let token = self.program.sources.tokens[at as usize];
        (token.kind == Tok::Identifier).then(|| self.program[token.name].strip_prefix(PREFIX))?
    }

    fn kind_at(&self, at: u32) -> Tok {
        self.program.sources.tokens[at as usize].kind
    }

    fn clauses(&mut self, keywords: &[&'static str]) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        while let Some(&keyword) = keywords.iter().find(|&&it| Some(it) == self.cbmc_word(self.at))
        {
            self.bump();
            let start = self.at + 1;
            if self.peek() != Tok::LParen {
                return Err(self.expected("`(`"));
            }
            self.skip_brackets()?;
            clauses.push((keyword, start..self.at - 1));
        }
        Ok(clauses)
    }

    pub(super) fn skip_loop_contract(&mut self) -> Result<()> {
        self.clauses(&OF_LOOPS).map(drop)
    }

    /// Reads any clauses after the declarator of a function.
    pub(super) fn cbmc_contract(
        &mut self,
        name: Name,
        ty: TypeId,
        parameters: &Parameters,
    ) -> Result<()> {
        let clauses = self.clauses(&OF_FUNCTIONS)?;
        if let Some(signature) = self.program.types.signature(ty).filter(|_| !clauses.is_empty()) {
            let parameters = parameters.list.iter().map(|it| (it.name, it.ty)).collect();
            self.contracts.push(Contract { name, result: signature.result, parameters, clauses });
        }
        Ok(())
    }

    /// At the end of a unit, where all that the clauses may name is declared.
    pub(super) fn define_wrappers(&mut self) -> Result<()> {
        for contract in std::mem::take(&mut self.contracts) {
            let wanted =
                self.options.contracts.iter().find(|it| it.0 == self.program[contract.name]);
            let Some(&(_, purpose)) = wanted else { continue };
            let tokens = contract.clauses.iter().flat_map(|it| it.1.start - 2..it.1.end);
            let text = Vec::from_iter(tokens.map(|at| self.program.sources.copy_of(at).spelling))
                .join(&b' ');
            match self.program.wrappers.iter().position(|it| it.function == contract.name) {
                Some(earlier) if self.program.wrapped_clauses[earlier] == text => {}
                Some(_) => {
                    let message =
                        format!("`{}` has another contract too", &self.program[contract.name]);
                    return Err(self.error(Span::token(contract.clauses[0].1.start - 2), message));
                }
                None => {
                    self.define_wrapper(&contract, purpose)?;
                    self.program.wrapped_clauses.push(text);
                }
            }
        }
        Ok(())
    }

    fn define_wrapper(&mut self, contract: &Contract, purpose: ContractUse) -> Result<()> {
        let all = contract.clauses.iter().flat_map(|it| it.1.start - 2..it.1.end);
        if let Some(at) = all
            .into_iter()
            .find(|&at| self.cbmc_word(at).is_some_and(|it| UNSUPPORTED.contains(&it)))
        {
            let word = self.cbmc_word(at).unwrap_or_default();
            return Err(self.error(Span::token(at), format!("Quod does not know `{PREFIX}{word}`")));
        }
        let stem = format!("__quod_{}", &self.program[contract.name]);
        let types = [contract.result].into_iter().chain(contract.parameters.iter().map(|it| it.1));
        for (number, ty) in types.enumerate() {
            let name = self.program.names.intern(format!("{stem}_{number}").as_bytes());
            self.scopes.declare(name, Meaning::Typedef(ty));
        }
        let draft = self.draft(contract, &stem, purpose);
        let (resume, start) = (self.at, self.program.sources.add_generated(draft));
        self.at = start;
        self.external_declarations(Tok::End)?;
        self.at = resume;
        let mut symbol = |role: &str| {
            self.linked[&self.program.names.intern(format!("{stem}_{role}").as_bytes())].symbol
        };
        let (wrapper, original) = (symbol("wrapper"), symbol("original"));
        self.program.wrappers.push(Wrapper { function: contract.name, purpose, wrapper, original });
        Ok(())
    }

    fn draft(&mut self, contract: &Contract, stem: &str, purpose: ContractUse) -> Vec<Generated> {
        let draft = &mut Draft {
            tokens: Vec::new(),
            anchor: contract.clauses[0].1.start - 2,
            olds: Vec::new(),
        };
        let name = |(number, it): (usize, &(Option<Name>, TypeId))| {
            it.0.map_or(format!("{stem}_p{number}"), |it| self.program[it].into())
        };
        let names: Vec<_> = contract.parameters.iter().enumerate().map(name).collect();
        let list = Vec::from_iter(
            (1..).zip(&names).map(|(number, name)| format!("{stem}_{number} {name}")),
        )
        .join(", ");
        let list = if list.is_empty() { "void" } else { &list };
        self.write(
            draft,
            &format!("{stem}_0 {stem}_original({list}); {stem}_0 {stem}_wrapper({list}) {{"),
        );
        let (is_enforced, of) = (purpose == ContractUse::Enforce, |keyword| {
            contract.clauses.iter().filter(move |it| it.0 == keyword)
        });
        self.conditions(draft, of("requires"), is_enforced, "precondition");
        // The postconditions are drafted first, to know which old values they need.
        let before = std::mem::take(&mut draft.tokens);
        self.conditions(draft, of("ensures"), !is_enforced, "postcondition");
        let ensures = std::mem::replace(&mut draft.tokens, before);
        for (number, operand) in std::mem::take(&mut draft.olds).into_iter().enumerate() {
            draft.anchor = operand.start;
            // What cannot be read has any old value.
            let guard = if self.is_access(operand.clone()) {
                "if (__CPROVER_r_ok(&($), sizeof ($)))"
            } else {
                ""
            };
            self.fill(draft, &format!("__typeof__((void)0, ($)) __quod_old_{number}; {guard} __quod_old_{number} = ($);"), operand);
        }
        let writes = self.frame(draft, of("assigns"), is_enforced);
        let has_result = !self.program.types.is_void(contract.result);
        let (result, call) = (
            format!("{stem}_0 __CPROVER_return_value"),
            format!("{stem}_original({})", names.join(", ")),
        );
        self.write(
            draft,
            &match (is_enforced, has_result) {
                (true, true) => format!("__quod_enter(); {result} = {call}; __quod_leave();"),
                (true, false) => format!("__quod_enter(); {call}; __quod_leave();"),
                (false, true) => format!("{result};"),
                (false, false) => String::new(),
            },
        );
        draft.tokens.extend(writes.into_iter().chain(ensures));
        self.write(draft, if has_result { "return __CPROVER_return_value; }" } else { "}" });
        std::mem::take(&mut draft.tokens)
    }

    fn conditions<'c>(
        &mut self,
        draft: &mut Draft,
        clauses: impl Iterator<Item = &'c Clause>,
        are_assumed: bool,
        what: &str,
    ) {
        self.write(draft, &format!("__quod_conditions({});", u8::from(are_assumed)));
        for (_, tokens) in clauses {
            draft.anchor = tokens.start - 2;
            self.write(
                draft,
                &if are_assumed { "__CPROVER_assume(".into() } else { format!("__quod_{what}(") },
            );
            self.copy(draft, tokens.clone());
            draft.anchor = tokens.end;
            self.write(draft, ");");
        }
        self.write(draft, "__quod_end_conditions();");
    }

    /// Notes where each target is. Gives the code that writes any values there, unless it `is_enforced`.
    fn frame<'c>(
        &mut self,
        draft: &mut Draft,
        clauses: impl Iterator<Item = &'c Clause>,
        is_enforced: bool,
    ) -> Vec<Generated> {
        let (mut writes, mut count) =
            (Draft { tokens: Vec::new(), anchor: draft.anchor, olds: Vec::new() }, 0);
        for group in Vec::from_iter(clauses.flat_map(|it| self.split(it.1.clone(), Tok::Semicolon)))
        {
            let mut parts = self.split(group.clone(), Tok::Colon);
            let targets = parts.pop().unwrap_or(group.clone());
            for target in self.split(targets.clone(), Tok::Comma) {
                (draft.anchor, writes.anchor, count) = (target.start, target.start, count + 1);
                let (on, at, size) = (
                    format!("__quod_on_{count}"),
                    format!("__quod_at_{count}"),
                    format!("__quod_size_{count}"),
                );
                match targets.start > group.start {
                    true => self.fill(
                        draft,
                        &format!("_Bool {on} = ($);"),
                        group.start..targets.start - 1,
                    ),
                    false => self.write(draft, &format!("_Bool {on} = 1;")),
                }
                let (write, inner) =
                    (self.locate_target(draft, target, [&on, &at, &size]), format!("if ({on})"));
                match is_enforced {
                    true => self.write(draft, &format!("{inner} __quod_may_write({at}, {size});")),
                    false => self.write(&mut writes, &format!("{inner} {write}")),
                }
            }
        }
        writes.tokens
    }

    /// Declares the start and the size of a target, and gives a statement that writes all of it.
    fn locate_target(
        &mut self,
        draft: &mut Draft,
        target: Range<u32>,
        [on, at, size]: [&str; 3],
    ) -> String {
        let word = self.cbmc_word(target.start).unwrap_or_default().to_owned();
        let operands = if word.is_empty() {
            Vec::new()
        } else {
            self.split(target.start + 2..target.end - 1, Tok::Comma)
        };
        let rest = format!("__CPROVER_OBJECT_SIZE({at}) - __CPROVER_POINTER_OFFSET({at})");
        self.write(draft, &format!("__CPROVER_size_t {size} = 0;"));
        let start = format!("char *{at} = {on} ? (char *)($) : 0;");
        match (&*word, &operands[..]) {
            ("object_whole", [pointer]) => self.fill(
                draft,
                &format!("{start} {at} -= __CPROVER_POINTER_OFFSET({at}); {size} = {rest};"),
                pointer.clone(),
            ),
            ("object_from", [pointer]) => {
                self.fill(draft, &format!("{start} {size} = {rest};"), pointer.clone())
            }
            ("object_upto", [pointer, bytes]) => {
                self.fill(draft, &start, pointer.clone());
                self.fill(draft, &format!("if ({on}) {size} = ($);"), bytes.clone());
            }
            _ => {
                let place =
                    if word == "typed_target" { target.start + 1..target.end } else { target };
                self.fill(
                    draft,
                    &format!("__typeof__($) *{at} = {on} ? &($) : 0; {size} = sizeof *{at};"),
                    place,
                );
                return format!("{{ __typeof__(*{at}) __quod_any; *{at} = __quod_any; }}");
            }
        }
        format!("__CPROVER_havoc_slice({at}, {size});")
    }

    /// At each `separator` that is within no bracket. Empty parts are left out.
    fn split(&self, tokens: Range<u32>, separator: Tok) -> Vec<Range<u32>> {
        let ends = self
            .outer(tokens.clone())
            .filter(|&at| self.kind_at(at) == separator)
            .chain([tokens.end]);
        let parts =
            ends.scan(tokens.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
        parts.filter(|it| !it.is_empty()).collect()
    }

    /// Those that are within no bracket, with the opening brackets.
    fn outer(&self, tokens: Range<u32>) -> impl Iterator<Item = u32> {
        let depths = tokens.scan(0, |depth, at| {
            Some((at, std::mem::replace(depth, *depth + self.kind_at(at).bracket())))
        });
        depths.filter(|it| it.1 == 0).map(|it| it.0)
    }

    /// Whether it is `*p`, `p->x`, `a[i]` or the like.
    fn is_access(&self, tokens: Range<u32>) -> bool {
        let kinds: Vec<_> = self.outer(tokens).map(|at| self.kind_at(at)).collect();
        let mut rest = kinds.iter().skip_while(|&&it| it == Tok::Star).skip(1);
        kinds.iter().any(|it| matches!(it, Tok::Star | Tok::Arrow | Tok::LBracket))
            && rest.all(|it| matches!(it, Tok::Identifier | Tok::Dot | Tok::Arrow | Tok::LBracket))
    }

    fn write(&mut self, draft: &mut Draft, text: &str) {
        let lexed = lex(text.as_bytes(), self.dialect, &mut self.program.names);
        let tokens = lexed.tokens.iter().filter(|it| it.kind != Tok::End);
        let spelling = |token: &crate::lex::Token| {
            text.as_bytes()[token.start as usize..token.end as usize].into()
        };
        draft.tokens.extend(tokens.map(|it| Generated {
            token: *it,
            spelling: spelling(it),
            place_of: draft.anchor,
        }));
    }

    /// Writes `template`, with `tokens` for each `$`.
    fn fill(&mut self, draft: &mut Draft, template: &str, tokens: Range<u32>) {
        for (number, text) in template.split('$').enumerate() {
            if number > 0 {
                self.copy(draft, tokens.clone());
            }
            self.write(draft, text);
        }
    }

    /// An expression, with `a ==> b` as C, and a variable for each `old`.
    fn copy(&mut self, draft: &mut Draft, tokens: Range<u32>) {
        let mut outer: Vec<_> = self.outer(tokens.clone()).collect();
        // These bind less tightly than `==>`.
        if let Some(&at) = outer
            .iter()
            .find(|&&at| matches!(self.kind_at(at), Tok::Comma | Tok::Question | Tok::Colon))
        {
            self.copy(draft, tokens.start..at);
            draft.tokens.push(self.program.sources.copy_of(at));
            return self.copy(draft, at + 1..tokens.end);
        }
        if let Some(&at) = outer
            .iter()
            .find(|&&at| [self.kind_at(at), self.kind_at(at + 1)] == [Tok::EqEq, Tok::Gt])
        {
            self.fill(draft, "(!($)", tokens.start..at);
            return self.fill(draft, "|| ($))", at + 2..tokens.end);
        }
        outer.push(tokens.end);
        let mut parts = outer.windows(2).map(|it| it[0]..it[1]);
        while let Some(part) = parts.next() {
            if self.cbmc_word(part.start) == Some("old")
                && let Some(operand) = parts.next()
            {
                draft.olds.push(operand.start + 1..operand.end - 1);
                self.write(draft, &format!("__quod_old_{}", draft.olds.len() - 1));
                continue;
            }
            draft.tokens.push(self.program.sources.copy_of(part.start));
            if part.len() > 1 {
                self.copy(draft, part.start + 1..part.end - 1);
                draft.tokens.push(self.program.sources.copy_of(part.end - 1));
            }
        }
    }
}

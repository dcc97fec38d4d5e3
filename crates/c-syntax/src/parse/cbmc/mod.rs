//! CBMC's contracts. A function that is named in the options gets a wrapper, written in C around
//! the clauses' own tokens. Other contracts are read and not used, as in CBMC.

mod draft;
mod loops;
mod quantifiers;

use std::ops::Range;

use self::draft::Draft;
use super::declarator::Parameters;
use super::{Parser, Result};
use crate::lex::Tok;
use crate::source::Generated;
use crate::tree::{ContractUse, Wrapper};
use crate::types::TypeId;
use crate::typing::Meaning;
use crate::{Name, Span};

const OF_FUNCTIONS: [&str; 4] = ["requires", "ensures", "assigns", "frees"];
const UNSUPPORTED: [&str; 3] = ["was_freed", "is_freeable", "obeys_contract"];
const PREFIX: &str = "__CPROVER_";

/// Its keyword without the prefix, and the tokens between its parentheses.
type Clause = (&'static str, Range<u32>);

pub(super) struct Contract {
    name: Name,
    result: TypeId,
    parameters: Vec<(Option<Name>, TypeId)>,
    clauses: Vec<Clause>,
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
        self.read_draft(draft, |parser| parser.external_declarations(Tok::End))?;
        let mut symbol = |role: &str| {
            self.linked[&self.program.names.intern(format!("{stem}_{role}").as_bytes())].symbol
        };
        let (wrapper, original) = (symbol("wrapper"), symbol("original"));
        self.program.wrappers.push(Wrapper { function: contract.name, purpose, wrapper, original });
        Ok(())
    }

    fn draft(&mut self, contract: &Contract, stem: &str, purpose: ContractUse) -> Vec<Generated> {
        let draft = &mut Draft::at(contract.clauses[0].1.start - 2);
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
        self.keep_old_values(draft);
        let mut writes = self.frame(draft, of("assigns"), is_enforced);
        writes.extend(self.frees(draft, of("frees"), is_enforced));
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
        let mut writes = Draft::at(draft.anchor);
        for (count, (condition, target)) in self.frame_targets(clauses).into_iter().enumerate() {
            (draft.anchor, writes.anchor) = (target.start, target.start);
            let [on, at, size] = ["on", "at", "size"].map(|it| format!("__quod_{it}_{count}"));
            self.declare_condition(draft, &on, condition);
            let (write, inner) =
                (self.locate_target(draft, target, [&on, &at, &size]), format!("if ({on})"));
            match is_enforced {
                true => self.write(draft, &format!("{inner} __quod_may_write({at}, {size});")),
                false => self.write(&mut writes, &format!("{inner} {write}")),
            }
        }
        writes.tokens
    }

    /// Likewise for the blocks that may be freed.
    fn frees<'c>(
        &mut self,
        draft: &mut Draft,
        clauses: impl Iterator<Item = &'c Clause>,
        is_enforced: bool,
    ) -> Vec<Generated> {
        let mut releases = Draft::at(draft.anchor);
        for (count, (condition, target)) in self.frame_targets(clauses).into_iter().enumerate() {
            (draft.anchor, releases.anchor) = (target.start, target.start);
            let [on, block] = ["frees", "block"].map(|it| format!("__quod_{it}_{count}"));
            self.declare_condition(draft, &on, condition);
            self.fill(draft, &format!("void *{block} = {on} ? (void *)($) : 0;"), target);
            match is_enforced {
                true => self.write(draft, &format!("__quod_may_free({block});")),
                false => self.write(
                    &mut releases,
                    &format!("{{ _Bool __quod_any; if (__quod_any) __builtin_free({block}); }}"),
                ),
            }
        }
        releases.tokens
    }

    /// Each target, with the condition of its group if that has one.
    fn frame_targets<'c>(
        &self,
        clauses: impl Iterator<Item = &'c Clause>,
    ) -> Vec<(Option<Range<u32>>, Range<u32>)> {
        let mut all = Vec::new();
        for group in clauses.flat_map(|it| self.split(it.1.clone(), Tok::Semicolon)) {
            let targets = self.split(group.clone(), Tok::Colon).pop().unwrap_or(group.clone());
            let condition = (targets.start > group.start).then(|| group.start..targets.start - 1);
            all.extend(
                self.split(targets, Tok::Comma).into_iter().map(|it| (condition.clone(), it)),
            );
        }
        all
    }

    fn declare_condition(&mut self, draft: &mut Draft, name: &str, condition: Option<Range<u32>>) {
        match condition {
            Some(condition) => self.fill(draft, &format!("_Bool {name} = ($);"), condition),
            None => self.write(draft, &format!("_Bool {name} = 1;")),
        }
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
}

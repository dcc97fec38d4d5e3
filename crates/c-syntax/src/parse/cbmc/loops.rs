//! CBMC's loop contracts. Where they are applied, they are assertions at the head of the loop,
//! which an induction then has as its hypothesis.

use super::{Draft, Parser, Result};
use crate::lex::Tok;
use crate::tree::{ExprId, ExprKind, StmtId};

const OF_LOOPS: [&str; 3] = ["loop_invariant", "assigns", "decreases"];

impl Parser<'_> {
    /// Reads any clauses. Gives what checks them, and puts what that needs `before` the loop.
    pub(in crate::parse) fn loop_contract(
        &mut self,
        before: &mut Vec<StmtId>,
    ) -> Result<Option<ExprId>> {
        let mut clauses = self.clauses(&OF_LOOPS)?;
        clauses.retain(|it| {
            self.options.applies_loop_contracts && it.0 != "assigns" && !it.1.is_empty()
        });
        let Some(first) = clauses.first().map(|it| it.1.start - 2) else { return Ok(None) };
        let (mut start, mut check) = (Draft::at(first), Draft::at(first));
        self.write(&mut check, "({");
        for (number, (keyword, tokens)) in clauses.into_iter().enumerate() {
            (start.anchor, check.anchor) = (tokens.start - 2, tokens.start - 2);
            if keyword == "loop_invariant" {
                self.write(&mut check, "__quod_invariant(");
                self.copy(&mut check, tokens.clone());
                check.anchor = tokens.end;
                self.write(&mut check, ");");
                continue;
            }
            let (again, mut falls, mut keep) =
                (format!("__quod_again_{number}"), "0".to_owned(), String::new());
            for (part, measure) in
                self.split(tokens.clone(), Tok::Comma).into_iter().enumerate().rev()
            {
                let [now, last] = ["now", "last"].map(|it| format!("__quod_{it}_{number}_{part}"));
                self.fill(&mut start, &format!("__typeof__(+($)) {last} = 0;"), measure.clone());
                self.fill(&mut check, &format!("__typeof__({last}) {now} = ($);"), measure);
                falls = format!("{now} < {last} || {now} == {last} && ({falls})");
                keep += &format!("{last} = {now};");
            }
            self.write(&mut start, &format!("_Bool {again} = 0;"));
            self.write(&mut check, &format!("__quod_variant(!{again} || {falls}"));
            check.anchor = tokens.end;
            self.write(&mut check, &format!("); {keep} {again} = 1;"));
        }
        self.write(&mut check, "})");
        start.olds = std::mem::take(&mut check.olds);
        self.keep_old_values(&mut start);
        if !start.tokens.is_empty() {
            self.read_draft(start.tokens, |parser| parser.items(before))?;
        }
        self.read_draft(check.tokens, Self::expression_value).map(Some)
    }

    /// The condition of a loop, after the `check` of its contract.
    pub(in crate::parse) fn after_check(
        &mut self,
        check: Option<ExprId>,
        condition: ExprId,
    ) -> ExprId {
        let (ty, span) = (self.program[condition].ty, self.program[condition].span);
        check.map_or(condition, |check| self.add(ExprKind::Comma(check, condition), ty, span))
    }
}

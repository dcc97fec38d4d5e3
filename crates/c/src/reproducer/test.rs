//! What makes a test of an execution: a `main` that reads as if a person had written it, with the
//! entry's postconditions as its oracle, and an exit status of 0 when all is well.

use quod_c_syntax::FileId;
use quod_c_syntax::acsl::Usage;
use quod_c_syntax::tree::Definition;
use quod_ir::{CheckId, CheckKind};

use super::typed::Setup;
use super::{Writer, text};
use crate::plain::{Plain, TypeNames, runtime};

const EXPECT: &str = "#define EXPECT(holds, clause) \\
    if (!(holds)) quod_dprintf(2, \"%s\\n\", clause), __builtin_abort()\n\n";

pub struct TestCase {
    /// The stem of its files.
    pub name: String,
    /// What it covers and why, a sentence to a line.
    pub about: Vec<String>,
    /// Whether its execution breaks its check.
    pub fails: bool,
    /// How the program ends, if it passes: with this status, or by `abort`.
    pub status: Option<i32>,
    /// The checks whose formulas have no value on it.
    pub undecided: Vec<CheckId>,
}

pub(super) struct PlainMain {
    pub unit: FileId,
    pub declarations: String,
    pub body: String,
    /// Whether the execution's own check is among those that it judges.
    pub judges_check: bool,
}

impl Writer<'_> {
    /// `None` if the inputs cannot be written in the user's own types.
    pub(super) fn plain_main(&self, case: &TestCase) -> Option<PlainMain> {
        let (tree, &id) = (self.tree, self.origins.entries.get(self.found.entry)?);
        let Definition::Function(function) = &tree[id].definition else { return None };
        let arguments: Vec<_> = function.parameters.iter().map(|&it| self.name(it)).collect();
        let is_usable = |name: &&str| *name != self.name(id) && !name.starts_with('(');
        // What leaks depends on where the inputs are.
        if self.name(id) == "main"
            || !arguments.iter().all(is_usable)
            || self.check.kind == CheckKind::Leak
        {
            return None;
        }
        let (names, unit) = (TypeNames::of(tree), tree.sources.unit_of(tree[id].span));
        let mut lines = Setup::lines(self, &names, unit, &function.parameters)?;
        let (mut plain, mut expectations, mut judges_check) =
            (Plain::new(tree, &names), Vec::new(), false);
        plain.enter(id);
        for behavior in tree.acsl.contract(id).iter().flat_map(|contract| &contract.behaviors) {
            for clause in behavior.ensures.iter().filter(|clause| clause.usage != Usage::Admit) {
                let checks =
                    self.program.checks.iter().filter(|it| it.1.kind == CheckKind::Ensures);
                let Some((id, check)) = { checks }.find(|it| self.is_at(clause.span, it.1)) else {
                    continue;
                };
                let Some(holds) = (!case.undecided.contains(&id))
                    .then(|| plain.clause(behavior, clause, true))
                    .flatten()
                else {
                    continue;
                };
                let failure = text::string(format!(
                    "{}: {}: {}",
                    self.place(check.span),
                    check.failure,
                    check.text
                ));
                let expectation = format!("EXPECT({holds},\n           {failure});");
                // The one that the test is about must be the first to fail.
                judges_check |= id == self.found.check;
                let at = if id == self.found.check { 0 } else { expectations.len() };
                expectations.insert(at, expectation);
            }
        }
        lines.extend(plain.take_olds());
        let call = format!("{}({});", self.name(id), arguments.join(", "));
        lines.push(match expectations.iter().any(|it| it.contains("quod_result")) {
            true => {
                let result =
                    names.declaration(tree.types.signature(tree[id].ty)?.result, "quod_result");
                format!("{} = {call}", result.unwrap_or_else(|| "__auto_type quod_result".into()))
            }
            false => call,
        });
        let expect = if expectations.is_empty() { "" } else { EXPECT };
        let body: String =
            lines.iter().chain(&expectations).map(|line| format!("    {line}\n")).collect();
        // Where the program is meant to abort, that is no failure.
        let expect = if case.status.is_none() { &expect.replace("abort", "trap") } else { expect };
        let functions = plain.take_functions();
        let declarations = runtime::needed_by(&format!("{functions}{body}")) + expect + &functions;
        Some(PlainMain { unit, declarations, body, judges_check })
    }

    /// A program may end as it likes, and its test still pass.
    pub(super) fn excuse_ending(&mut self) {
        match self.case.filter(|case| !case.fails).map(|case| case.status) {
            None | Some(Some(0)) => {}
            Some(Some(status)) => {
                self.definitions += &format!(
                    "/* The program is meant to exit with {status}. */\n\
                     static void quod_exited(int quod_status, void *quod_unused) {{\n    \
                     if (quod_status == {status}) quod_flush(0), quod_quit(0);\n}}\n\n"
                );
                self.setup += "    quod_on_exit(quod_exited, 0);\n";
            }
            Some(None) => {
                self.definitions += "/* The program is meant to give up. */\n";
                self.define_function("abort", true, "void", "void", "    quod_exit(0);\n");
            }
        }
    }
}

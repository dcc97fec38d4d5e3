//! The residual program: the source with its assumptions and results as plain C, so that another
//! tool spends its time on what Quod has not proved.

mod assumptions;
mod contracts;
mod harness;
mod layout;

use std::collections::BTreeSet;

use quod_c_syntax::acsl::{Clause, Usage};
use quod_c_syntax::tree::{Definition, ExprKind, StmtId, StmtKind, SymbolId};
use quod_c_syntax::{Edit, Program as Tree, Span};
use quod_ir::{AssumptionId, CheckId, CheckKind};
use quod_ledger::{Residue, Status};
use rustc_hash::FxHashMap;

use crate::plain::{Plain, TypeNames, runtime};
use crate::reproducer::{comment, string};
use crate::{Compiled, Options};

const PRELUDE: &str = include_str!("prelude.h");
const FAILURES: [&str; 5] =
    ["__assert_fail", "__assert_perror_fail", "__assert", "reach_error", "__VERIFIER_error"];
const ASSERTIONS: [&str; 3] = ["assert", "__CPROVER_assert", "__VERIFIER_assert"];

struct Residual<'a> {
    compiled: &'a Compiled,
    tree: &'a Tree,
    residue: Residue<'a>,
    plain: Plain<'a>,
    edits: Vec<Edit>,
    /// The assumptions that have a variable which is kept up to date.
    expressed: BTreeSet<AssumptionId>,
    /// The checks of annotations that the program makes.
    carried: BTreeSet<CheckId>,
    by_place: FxHashMap<(CheckKind, std::path::PathBuf, [u32; 4]), Vec<CheckId>>,
}

/// `compiled` has one translation unit.
pub fn residual(compiled: &Compiled, options: &Options, statuses: &[(CheckId, Status)]) -> Vec<u8> {
    let (tree, program, names) =
        (&compiled.syntax, &compiled.program, TypeNames::of(&compiled.syntax));
    let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (id, check) in program.checks.iter() {
        let at = program.sources.spans[check.span];
        let place = [at.line, at.column, at.end_line, at.end_column];
        by_place
            .entry((check.kind, program.sources.files[at.file].path.clone(), place))
            .or_default()
            .push(id);
    }
    let (edits, expressed, carried) = Default::default();
    let (residue, plain) = (Residue::new(program, statuses, |_| false), Plain::new(tree, &names));
    let mut residual =
        Residual { compiled, tree, residue, plain, edits, expressed, carried, by_place };
    residual.express_assumptions();
    residual.decorate_assertions();
    let mut functions: Vec<_> = compiled.origins.functions.values().copied().collect();
    functions.sort_by_key(|&id| tree[id].span);
    let mut harnesses = String::new();
    for function in functions {
        residual.instrument(function);
        harnesses.extend(residual.harness(function));
    }
    let source = layout::source(tree, &options.syntax, &residual.edits);
    residual.assemble(source, &harnesses)
}

impl<'a> Residual<'a> {
    fn edit(&mut self, span: Span, before: impl AsRef<str>, after: impl AsRef<str>) {
        let [before, after] = [before.as_ref(), after.as_ref()].map(layout::on_one_line);
        self.edits.push(Edit { span, before, after });
    }

    /// One place has several checks of a kind only within a macro.
    fn checks_at(&self, kind: CheckKind, span: Span) -> &[CheckId] {
        let at = self.tree.sources.locate(span);
        let place = [at.line, at.column, at.end_line, at.end_column];
        self.by_place
            .get(&(kind, self.tree.sources.path(at.file).into(), place))
            .map_or(&[], Vec::as_slice)
    }

    /// The condition under which all of `checks` are known to hold.
    fn verified(&self, checks: &[CheckId]) -> String {
        let condition =
            |&check: &CheckId| {
                let results = self.residue.results(check, |id| self.expressed.contains(&id));
                let flags = |names: &Vec<&str>| {
                    Vec::from_iter(names.iter().map(|it| assumptions::flag(it))).join(" && ")
                };
                match &results[..] {
                    [] => "0".into(),
                    [only] if only.is_empty() => "1".into(),
                    [only] => flags(only),
                    all => Vec::from_iter(all.iter().map(|it| {
                        if it.is_empty() { "1".into() } else { format!("({})", flags(it)) }
                    }))
                    .join(" || "),
                }
            };
        let conditions: BTreeSet<String> = checks.iter().map(condition).collect();
        match conditions.first() {
            Some(only) if conditions.len() == 1 => only.clone(),
            _ => "0".into(),
        }
    }

    /// The talk's `assume a1 && a2 ==> P; assert P`, as an expression.
    fn judged(&mut self, kind: CheckKind, clause: &Clause, holds: &str) -> Option<String> {
        if clause.usage == Usage::Admit {
            return Some(format!("QUOD_ASSUME({holds})"));
        }
        let checks = self.checks_at(kind, clause.span).to_vec();
        let name = string(&self.compiled.program.checks[*checks.first()?].name);
        self.carried.extend(&checks);
        Some(format!("QUOD_CHECK({name}, {}, {holds})", self.verified(&checks)))
    }

    /// The assertions that are C keep their own way of failing.
    fn decorate_assertions(&mut self) {
        let tree = self.tree;
        for (_, expr) in tree.expressions() {
            let ExprKind::Call { callee, arguments } = &expr.kind else { continue };
            let Some(name) = tree.callee(*callee).map(|id| &tree[tree[id].name]) else { continue };
            if !FAILURES.contains(&name) && !ASSERTIONS.contains(&name) {
                continue;
            }
            let verified = self.verified(self.checks_at(CheckKind::Assert, expr.span));
            match arguments.first().filter(|_| ASSERTIONS.contains(&name)) {
                _ if verified == "0" => {}
                Some(&holds) => {
                    self.edit(tree[holds].span, format!("QUOD_VERIFIED({verified}, ("), "))")
                }
                None => self.edit(expr.span, format!("(QUOD_VERIFIED({verified}, 0), "), ")"),
            }
        }
    }

    fn instrument(&mut self, id: SymbolId) {
        let tree = self.tree;
        let Definition::Function(function) = &tree[id].definition else { return };
        self.plain.enter(id);
        let is_within =
            |statement: &&StmtId| function.span.to(tree[**statement].span) == function.span;
        let annotated = tree.acsl.assertions.keys().chain(tree.acsl.loops.keys());
        for &statement in annotated.filter(is_within).collect::<BTreeSet<_>>() {
            self.carry_assertion(statement);
            self.carry_invariants(statement);
        }
        self.wrap(id);
        let logic = self.plain.take_functions();
        self.edit(function.span, logic, "");
    }

    fn carry_assertion(&mut self, statement: StmtId) -> Option<()> {
        let clause = self.tree.acsl.assertions.get(&statement)?;
        let holds = self.plain.now(clause.predicate).filter(|_| clause.behaviors.is_empty())?;
        let code = match clause.assumed_as {
            Some((name, _)) => {
                format!("QUOD_ASSUMED({holds}, {})", assumptions::flag(&self.tree[name]))
            }
            None => self.judged(CheckKind::Assert, clause, &holds)?,
        };
        self.edit(self.tree[statement].span, format!("{code}; "), "");
        // After `if (x)`, the annotation and the statement that follows it need braces.
        let around = self.tree.statements().find(|it| matches!(&it.kind, StmtKind::Block(block) if block.statements.contains(&statement)))?;
        if self.tree.sources.expanded(around.span.start()).as_deref() != Some("{") {
            self.edit(around.span, "{ ", " }");
        }
        Some(())
    }

    fn carry_invariants(&mut self, statement: StmtId) -> Option<()> {
        let tree = self.tree;
        let invariants = tree.acsl.loops.get(&statement)?.invariants.iter();
        let checks = invariants.filter(|it| it.behaviors.is_empty()).filter_map(|clause| {
            let holds = self.plain.now(clause.predicate)?;
            self.judged(CheckKind::Invariant, clause, &holds)
        });
        let checks =
            Some(checks.collect::<Vec<_>>().join(",\n        ")).filter(|it| !it.is_empty())?;
        match tree[statement].kind {
            StmtKind::While { condition, .. }
            | StmtKind::For { condition: Some(condition), .. } => {
                self.edit(tree[condition].span, format!("({checks},\n        "), ")")
            }
            StmtKind::For { body, .. } | StmtKind::DoWhile { body, .. } => {
                self.edit(tree[body].span, format!("{{ {checks}; "), " }")
            }
            _ => {}
        }
        Some(())
    }

    fn assemble(&self, source: Vec<u8>, harnesses: &str) -> Vec<u8> {
        let (tree, program) = (self.tree, &self.compiled.program);
        let path = tree.sources.path(tree.units[0].file).display();
        let mut head =
            vec![format!("The residual program of {path}. Lines are those of the source.")];
        head.extend(self.residue.summary());
        let is_annotation = |id: CheckId| {
            let check = &program.checks[id];
            let is_clause = check.text.starts_with("assert ") || check.text.starts_with("check ");
            CheckKind::ANNOTATIONS.contains(&check.kind)
                || check.kind == CheckKind::Assert && is_clause
        };
        let missing = self
            .residue
            .statuses
            .iter()
            .map(|it| it.0)
            .filter(|&id| is_annotation(id) && !self.carried.contains(&id));
        head.extend(missing.map(|id| format!("{} is not checked below", program.checks[id].name)));
        let head: String = head.iter().map(|line| comment(line) + "\n").collect();
        let flags = self.expressed.iter().map(|id| {
            format!("static _Bool {} = 1;\n", assumptions::flag(&self.residue.names[id]))
        });
        let code = String::from_utf8_lossy(&source).into_owned() + harnesses;
        let inside = if code.contains("quod_inside") {
            "/* How many calls are under way. */\nstatic int quod_inside;\n"
        } else {
            ""
        };
        let model = format!(
            "_Static_assert(sizeof(void *) == {}, \"the results are for {}\");",
            program.pointer_width / 8,
            match program.target.as_str() {
                "x86_64-linux-gnu" => "LP64",
                "i386-linux-gnu" => "ILP32: use -m32, or --32 for CBMC",
                other => other,
            }
        );
        let start = format!(
            "{head}\n{model}\n{PRELUDE}\n{}{}{inside}\n",
            runtime::needed_by(&code),
            flags.collect::<String>()
        );
        let is_declared =
            tree.symbols().any(|(_, it)| &tree[it.name] == "__assert_fail" && !it.is_implicit);
        let declaration = if is_declared {
            ""
        } else {
            "void __assert_fail(const char *, const char *, unsigned, const char *);\n"
        };
        let end = format!(
            "\n\n{declaration}static void quod_fail(const char *quod_check) {{\n    __assert_fail(quod_check, __FILE__, 0, \"\");\n}}\n{}",
            harness::section(harnesses)
        );
        [start.as_bytes(), source.trim_ascii(), end.as_bytes()].concat()
    }
}

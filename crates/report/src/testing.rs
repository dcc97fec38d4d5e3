//! The tests, and what was only tested.

use std::collections::BTreeMap;

use annotate_snippets::Level;
use quod_concolic::{Coverage, MAX_STEPS, Outcome, Suite};
use quod_ir::{AssumptionId as Named, CheckId, Program};
use quod_ledger::{Status as Standing, Verified};
use serde::Serialize;

use crate::model::{AssumptionId, Status, Tested};
use crate::printable::{abridged, counted};
use crate::source::Places;
use crate::text::rest;
use crate::{Detail, Diagnostic, Report};

/// How many checks and branches a test names, and how many tests the brief text lists.
const NAMED: usize = 4;
const LISTED: usize = 20;
const CODE_WIDTH: usize = 60;

/// Where one test was written.
#[derive(Clone, Debug, Serialize)]
pub struct TestFile {
    pub file: String,
    /// The compiler's command, without `-o`. It is empty for a test that is a script.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub build: Vec<String>,
    /// The same test in Test-Comp's format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub testcase: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct SuiteFiles {
    /// By their places in the suite.
    pub tests: BTreeMap<usize, TestFile>,
    /// The script that builds and runs them, and the LCOV file.
    pub runner: String,
    pub coverage: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Test<'a> {
    function: &'a str,
    #[serde(flatten)]
    files: TestFile,
    outcome: &'static str,
    fails: Vec<&'a str>,
    /// The checks that it runs and that are not proved.
    checks: Vec<&'a str>,
    breaks: Vec<AssumptionId>,
    about: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    /// How many executions were tried.
    runs: u64,
    command: Vec<String>,
    coverage: String,
    lines: Share,
    branches: Share,
}

#[derive(Debug, Serialize)]
struct Share {
    covered: usize,
    total: usize,
}

fn failed(test: &quod_concolic::Test) -> &[CheckId] {
    if let Outcome::Failed(checks) = &test.outcome { checks } else { &[] }
}

/// A check that is assumed to hold is broken together with its assumption.
fn broken(program: &Program, verified: &Verified, test: &quod_concolic::Test) -> Vec<Named> {
    let of_checks = program.assumptions.iter().filter(|&(id, assumption)| {
        let check = assumption.check().filter(|check| failed(test).contains(check));
        check.is_some_and(|check| verified.under(check, &[id].into()).is_some())
    });
    test.breaks.iter().copied().chain(of_checks.map(|(id, _)| id)).collect()
}

/// What a test does, why it was needed, and what it covers: a sentence to a line.
pub fn about(program: &Program, verified: &Verified, test: &quod_concolic::Test) -> Vec<String> {
    let places = Places::new(&program.sources);
    let quote = |text: &str, span| {
        format!("`{}` ({})", abridged(text, CODE_WIDTH), places.of(span).file_and_line())
    };
    let check = |id: CheckId| {
        format!(
            "{}, {}",
            program.checks[id].name,
            quote(&program.checks[id].text, program.checks[id].span)
        )
    };
    let function = &program.entries[test.execution.entry].function;
    let mut lines = vec![match &test.outcome {
        Outcome::Failed(_) => {
            let id = test.execution.check;
            format!(
                "A test of {function} that fails {}: {}.",
                check(id),
                program.checks[id].failure
            )
        }
        Outcome::Passed(_) => match test.undecided.first() {
            Some(&id) => format!("A test of {function} that cannot judge {}.", check(id)),
            None => format!("A test of {function} that passes."),
        },
        Outcome::CutOff => format!(
            "A test of {function} that was cut off: it may not end within {MAX_STEPS} steps."
        ),
        Outcome::Inconclusive(why) => {
            format!("A test of {function} that only a native run can judge: {why}.")
        }
    }];
    for id in broken(program, verified, test).into_iter().take(NAMED) {
        let assumption = &program.assumptions[id];
        lines.push(format!(
            "Why: it breaks the assumption {}.",
            quote(&assumption.text, assumption.span)
        ));
    }
    let mut meets: Vec<_> = test.meets.iter().filter(|it| !failed(test).contains(it.0)).collect();
    // A failure is reason enough, and so is a broken assumption for all but what rests on it.
    meets.retain(|&(_, &is_unverified)| {
        failed(test).is_empty() && (is_unverified || lines.len() == 1)
    });
    meets.sort_by_key(|&(&id, &is_unverified)| (id != test.execution.check, !is_unverified));
    for (&id, &is_unverified) in meets.iter().take(NAMED / 2).copied() {
        let standing = match (verified.status(id), is_unverified) {
            (Some(Standing::Conditional { .. }), true) => "is not proved of this execution",
            (Some(_), _) => "is proved only under assumptions",
            (None, _) => "is not proved",
        };
        lines.push(format!("Why: it runs {}, which {standing}.", check(id)));
    }
    lines.extend(
        (meets.len() > NAMED / 2).then(|| {
            format!("It runs {}.", counted(meets.len() - NAMED / 2, "more unproved check"))
        }),
    );
    let branches = test.new_branches.iter().filter_map(|decision| {
        let span = decision.span(program)?;
        Some(format!(
            "Covers: {} being {}.",
            quote(places.of(span).text(), span),
            decision.is_taken
        ))
    });
    let laps = test.new_laps.iter().map(|&(span, rounds)| {
        let rounds = ["no round", "one round", "several rounds"][rounds as usize];
        format!("Covers: {rounds} of the loop at {}.", places.of(span).file_and_line())
    });
    lines.extend(laps.chain(branches).take(2 * NAMED));
    lines
}

impl<'a> Report<'a> {
    /// Says how often each check that is not decided has passed.
    pub fn set_tested(&mut self, program: &Program, suite: &Suite) {
        let passes: BTreeMap<_, _> = suite
            .passes
            .iter()
            .map(|(&id, &count)| (&*program.checks[id].name, (id, count)))
            .collect();
        for check in &mut self.checks {
            let is_undecided = matches!(check.status, Status::Open(_) | Status::Conditional { .. });
            check.tested =
                passes.get(check.id).filter(|_| is_undecided).map(|&(id, executions)| {
                    let tests = suite
                        .tests
                        .iter()
                        .filter(|it| it.meets.contains_key(&id) && !it.undecided.contains(&id));
                    Tested { executions, tests: tests.count() }
                });
        }
    }

    pub fn set_tests(
        &mut self,
        program: &'a Program,
        verified: &Verified,
        suite: &Suite,
        files: SuiteFiles,
    ) {
        let (mut tests, mut coverage) = (Vec::new(), Coverage::default());
        let names = |checks: &mut dyn Iterator<Item = &CheckId>| {
            checks.map(|&id| &*program.checks[id].name).collect()
        };
        for (index, files) in files.tests {
            let test = &suite.tests[index];
            coverage.add(&test.coverage);
            tests.push(Test {
                function: &program.entries[test.execution.entry].function,
                files,
                outcome: match test.outcome {
                    Outcome::Passed(_) if !test.undecided.is_empty() => "inconclusive",
                    Outcome::Passed(_) => "passed",
                    Outcome::Failed(_) => "failed",
                    Outcome::CutOff => "timeout",
                    Outcome::Inconclusive(_) => "inconclusive",
                },
                fails: names(&mut failed(test).iter()),
                checks: names(&mut test.meets.keys()),
                breaks: broken(program, verified, test)
                    .into_iter()
                    .map(|id| self.list(program, id))
                    .collect(),
                about: about(program, verified, test),
            });
        }
        let [lines, branches] =
            coverage.totals(program).map(|(covered, total)| Share { covered, total });
        let folder = if files.runner.starts_with('-') { "./" } else { "" };
        let command = vec!["sh".into(), format!("{folder}{}", files.runner)];
        self.suite =
            Some(Summary { runs: suite.runs, command, coverage: files.coverage, lines, branches });
        self.tests = Some(tests);
    }

    pub(crate) fn testing(&self, detail: Detail) -> Vec<Diagnostic> {
        let limited = |lines: Vec<String>| {
            let hidden = lines.len().saturating_sub(detail.limit(LISTED));
            lines.into_iter().take(detail.limit(LISTED)).chain(rest(hidden))
        };
        let is_undecided =
            |status: &Status| matches!(status, Status::Open(_) | Status::Conditional { .. });
        let is_told =
            self.suite.is_some() || self.checks.iter().any(|check| check.tested.is_some());
        let undecided = self.checks.iter().filter(|check| is_told && is_undecided(&check.status));
        let lines = undecided.map(|check| {
            let count = check.tested.map_or("no execution has passed it".into(), |it| {
                format!(
                    "passed on {}, {} kept",
                    counted(it.executions as usize, "execution"),
                    it.tests
                )
            });
            format!("{}  {}  {count}", check.place, check.kind)
        });
        let (lines, mut blocks) = (lines.collect::<Vec<_>>(), Vec::new());
        if !lines.is_empty() {
            let title =
                format!("{} only tested, which proves nothing", counted(lines.len(), "check"));
            blocks.push(
                Diagnostic::new(Level::NOTE.with_name("tested"), title).note("at", limited(lines)),
            );
        }
        let (Some(tests), Some(suite)) = (&self.tests, &self.suite) else { return blocks };
        let width = tests.iter().map(|test| test.files.file.chars().count()).max().unwrap_or(0);
        let lines = tests.iter().map(|test| {
            let breaks = test
                .breaks
                .iter()
                .map(|id| format!("; breaks {}", self.assumptions[id.0].sentence()));
            let outcome = match test.outcome {
                "failed" => format!("fails {}", test.fails.join(", ")),
                "timeout" => "was cut off".into(),
                outcome => outcome.into(),
            };
            format!("{:width$}  {outcome}{}", test.files.file, breaks.take(1).collect::<String>())
        });
        let title = match (tests.len(), suite.runs) {
            (0, 0) => "none is needed".into(),
            (count, runs) => {
                format!(
                    "{}; the search tried {}",
                    counted(count, "test"),
                    counted(runs as usize, "execution")
                )
            }
        };
        let Summary { lines: covered, branches, coverage, command, .. } = suite;
        let covered = format!(
            "{} of {} lines and {} of {} branches, in {coverage}",
            covered.covered, covered.total, branches.covered, branches.total
        );
        let shown = Diagnostic::new(Level::NOTE.with_name("tests"), title)
            .note("tests", limited(lines.collect()));
        let if_any = |line: String| (!tests.is_empty()).then_some(line);
        blocks.push(
            shown.note("covered", if_any(covered)).note("run", if_any(crate::shell_line(command))),
        );
        blocks
    }
}

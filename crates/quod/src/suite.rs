//! Writes the tests, the script that runs them, their coverage, and Test-Comp's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use quod_c::TestCase;
use quod_concolic::{Coverage, Outcome, Suite, Test};
use quod_ir::CheckKind;
use quod_ledger::Verified;
use quod_report::{Reproducers, SuiteFiles, TestFile, about, printable, shell_line};

use crate::exit::Error;
use crate::input::Input;
use crate::session::Session;
use crate::{owned, replay, reproducers, test_comp};

const RUNNER: &str = "run.sh";
const COVERAGE: &str = "coverage.info";
const METADATA: &str = "metadata.xml";
const RUNNER_START: &str = include_str!("runner.sh");
/// How long after the run is over tests are still written.
const GRACE: Duration = Duration::from_millis(350);

/// A test takes another number where a file is in its way, but these have no other name.
pub fn prepare(directory: &Path, is_test_comp: bool) -> Result<(), Error> {
    reproducers::prepare(directory)?;
    let names = [RUNNER, COVERAGE].into_iter().chain(is_test_comp.then_some(METADATA));
    owned::refuse_any_taken(names.map(|name| directory.join(name)))
}

/// A test that fails is also the reproducer of its check.
pub fn write(
    session: &Session,
    input: &'static Input,
    (suite, verified): (&Suite, &Verified),
    directory: &Path,
    reproducers: &mut Reproducers,
) -> Result<SuiteFiles, Error> {
    prepare(directory, session.goal.is_some())?;
    let unwritable = |cause| reproducers::unwritable(directory, cause);
    let (program, mut tests, mut coverage) =
        (input.program(), BTreeMap::new(), Coverage::default());
    let (mut numbers, mut lines) = (BTreeMap::new(), Vec::new());
    for (index, test) in suite.tests.iter().enumerate() {
        let function = &program.entries[test.execution.entry].function;
        let function = function.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let number = numbers.entry(function.clone()).or_insert(0);
        let Some(made) = make(session, input, (test, verified), directory, (&function, number))?
        else {
            continue;
        };
        let written = reproducers::write(made).map_err(unwritable)?;
        let fails = matches!(test.outcome, Outcome::Failed(_));
        let testcase =
            session.goal.as_ref().filter(|goal| goal.is_every_branch || fails).map(|_| {
                let mut paths = (tests.len() + 1..)
                    .map(|number| directory.join(format!("testcase-{number}.xml")));
                let is_used = |path: &Path| {
                    tests.values().any(|it: &TestFile| it.testcase.as_deref() == path.to_str())
                };
                let path =
                    paths.find(|path| owned::is_free(path) && !is_used(path)).unwrap_or_default();
                let text = test_comp::testcase(program, &test.execution, fails);
                owned::write(&path, text.as_bytes()).map(|()| path.to_string_lossy().into_owned())
            });
        let name = format!("{function}.{number}");
        let is_unseen = fails && program.checks[test.execution.check].kind == CheckKind::Uninit;
        lines.push(match written.build.is_empty() {
            _ if is_unseen => shell_line(&["unseen".into(), name]),
            true => shell_line(&["script".into(), name, written.path.clone()]),
            false => shell_line(&[&["native".into(), name][..], &written.build].concat()),
        });
        let testcase = testcase.transpose().map_err(unwritable)?;
        tests.insert(
            index,
            TestFile { file: written.path.clone(), build: written.build.clone(), testcase },
        );
        coverage.add(&test.coverage);
        if fails && input.c().is_some() {
            reproducers.insert(test.execution.check, Ok(written));
        }
    }
    let put = |name, text: String| {
        let path = directory.join(name);
        owned::write(&path, text.as_bytes())
            .map(|()| path.to_string_lossy().into_owned())
            .map_err(unwritable)
    };
    if let Some(goal) = &session.goal {
        let source = fs::read(&input.paths[0])
            .map_err(|cause| crate::input::unreadable(&input.paths[0], cause))?;
        remove_old_testcases(directory, &tests).map_err(unwritable)?;
        put(METADATA, test_comp::metadata(goal, program, &input.paths[0], &source))?;
    }
    let commands: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let runner = format!(
        "{RUNNER_START}\n{}\necho \"TAP version 13\"\necho \"1..{}\"\n{commands}[ \"$failures\" -eq 0 ]\n",
        go_home(directory),
        lines.len()
    );
    Ok(SuiteFiles {
        tests,
        runner: put(RUNNER, runner)?,
        coverage: put(COVERAGE, coverage.to_lcov(program))?,
    })
}

/// All the XML files of a directory are one suite.
fn remove_old_testcases(directory: &Path, tests: &BTreeMap<usize, TestFile>) -> io::Result<()> {
    for entry in fs::read_dir(directory).into_iter().flatten() {
        let (path, name) =
            entry.map(|it| (it.path(), it.file_name().to_string_lossy().into_owned()))?;
        let is_new = tests.values().any(|it| it.testcase.as_deref() == path.to_str());
        if name.starts_with("testcase-")
            && name.ends_with(".xml")
            && !is_new
            && owned::is_free(&path)
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// The line that takes a script in `directory` to where Quod runs, which the paths start from.
fn go_home(directory: &Path) -> String {
    let places = env::current_dir().ok().zip(directory.canonicalize().ok());
    let way = places.and_then(|(home, directory)| pathdiff::diff_paths(home, directory));
    let way = shell_line(&[Path::new(".").join(way.unwrap_or_default()).to_string_lossy().into()]);
    format!("cd -P -- \"$(dirname -- \"$0\")\" && cd -P {way} || exit 2")
}

/// The files of one test, under the next number of its function that replaces nothing of the user's.
fn make(
    session: &Session,
    input: &'static Input,
    (test, verified): (&Test, &Verified),
    directory: &Path,
    (function, number): (&str, &mut u32),
) -> Result<Option<quod_c::Reproducer>, Error> {
    let about = about(input.program(), verified, test);
    loop {
        *number += 1;
        let name = format!("{function}.{number}");
        let made = match input.c() {
            None => script(session, input, test, &about, directory.join(format!("{name}.sh"))),
            Some(compiled) => {
                let status =
                    if let Outcome::Passed(status) = test.outcome { status } else { Some(0) };
                let (fails, undecided) =
                    (matches!(test.outcome, Outcome::Failed(_)), test.undecided.clone());
                let case = TestCase { name, about: about.clone(), fails, status, undecided };
                let (execution, directory) = (test.execution.clone(), directory.to_owned());
                let work =
                    move || quod_c::test(compiled, &input.options, &execution, &directory, &case);
                session.clock.race("test writer", GRACE, work)?.ok()
            }
        };
        let is_free = |path: &Path| owned::is_free(path) && !reproducers::is_source(input, path);
        if made.as_ref().is_none_or(|made| made.files.iter().all(|(path, _)| is_free(path))) {
            return Ok(made);
        }
    }
}

/// Quod itself runs a test in the small languages. `None` if `--input` cannot say it.
fn script(
    session: &Session,
    input: &Input,
    test: &Test,
    about: &[String],
    path: PathBuf,
) -> Option<quod_c::Reproducer> {
    let options = session.arguments.program.checks_option();
    let command = replay::command(input.program(), &test.execution, &input.paths[0], &options)?;
    let about: String = about.iter().map(|line| format!("# {}\n", printable(line))).collect();
    let text = format!(
        "#!/bin/sh\n{about}{}\nexec \"${{QUOD:-quod}}\" {}\n",
        go_home(path.parent()?),
        shell_line(&command[1..])
    );
    Some(quod_c::Reproducer { files: vec![(path, text.into())], build: Vec::new(), note: None })
}

//! `quod residual`: verify, and print the program with what is known of it.

use std::time::{Duration, Instant};

use quod_report::Diagnostic;

use crate::arguments::VerifyArguments;
use crate::clock::Clock;
use crate::exit::{Code, Error};
use crate::output;
use crate::session::Session;

pub fn residual(arguments: VerifyArguments, start: Instant) -> Result<Code, Error> {
    if arguments.program.files.len() > 1 {
        let help = "name one that `#include`s the others";
        return Err(Error::input("`quod residual` takes one file", help));
    }
    if quod_while::Language::of(&arguments.program.files[0]) == Some(quod_while::Language::Key) {
        return Err(Error::input(
            "a `.key` file has no place for results",
            "write the program in While",
        ));
    }
    let clock = Clock::new(start, arguments.program.timeout);
    clock.catch_signals()?;
    let session = Session::new(&arguments, None, &clock)?;
    let Ok(input) = session.read()? else {
        let error = Diagnostic::error("the run ended before the program was read");
        output::diagnose(&error.help("raise `--timeout`"));
        return Ok(Code::OPEN);
    };
    let statuses = session.verify(input)?.results.statuses;
    quod_solver::kill_children();
    clock.release_signals();
    let work = move || match (input.c(), input.small_language()) {
        (Some(compiled), _) => quod_c::residual(compiled, &input.options, &statuses),
        (None, language) => {
            let language = language.unwrap_or(quod_while::Language::While);
            quod_while::residual(language, input.program(), &statuses).into_bytes()
        }
    };
    // The program is the whole point, so it is printed however late.
    let text = Clock::new(start, Duration::ZERO).race("residual", Duration::ZERO, work)?;
    output::print(text.unwrap_or_default()).map(|()| Code::SUCCESS)
}

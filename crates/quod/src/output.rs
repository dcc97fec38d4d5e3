//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use quod_report::{Colour, Diagnostic};

use crate::exit::Error;

/// On for a terminal, unless the environment says otherwise, as with `NO_COLOR`.
pub fn colour_of(stream: &impl RawStream) -> Colour {
    if AutoStream::choice(stream) == ColorChoice::Never { Colour::Off } else { Colour::On }
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::input(
            format!("cannot write to standard output: {cause}"),
            "send it somewhere else",
        )),
        _ => Ok(()),
    }
}

/// If standard error fails, there is nowhere left to say so.
pub fn print_aside(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn diagnose(diagnostic: &Diagnostic) {
    print_aside(&diagnostic.render(colour_of(&io::stderr())));
}

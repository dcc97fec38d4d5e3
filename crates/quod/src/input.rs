//! From the files on the command line to a program.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use quod_c::{Compiled, Options};
use quod_report::{Diagnostic, Excerpt};

use crate::exit::Error;

/// How much of a file tells text from binary data.
const SAMPLE: u64 = 1024;

/// A program, and what it was made from. It lives until the process ends.
pub struct Input {
    pub paths: Vec<PathBuf>,
    pub options: Options,
    pub compiled: Compiled,
}

pub fn read(paths: Vec<PathBuf>, options: Options) -> Result<&'static Input, Error> {
    paths.iter().try_for_each(|path| vet(path))?;
    let compiled = quod_c::compile(&paths, &options).map_err(describe)?;
    Ok(Box::leak(Box::new(Input { paths, options, compiled })))
}

/// Refuses what is plainly not a C source file.
fn vet(path: &Path) -> Result<(), Error> {
    let name = path.display();
    let unreadable = |cause| {
        Error::input(format!("cannot read {name}: {cause}"), "check the path and its permissions")
    };
    let refuse = |cause: &str, help| Err(Error::input(format!("{name} {cause}"), help));
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if metadata.is_dir() {
        return refuse("is a directory", "name the files in it, as with `DIRECTORY/*.c`");
    } else if !metadata.is_file() {
        return refuse("is not a regular file", "save the program in a `.c` file");
    } else if !path.extension().is_some_and(|found| ["c", "i", "h"].iter().any(|&c| found == c)) {
        return refuse("has an unknown extension", "Quod reads C, from `.c`, `.i` and `.h` files");
    }
    let mut sample = Vec::new();
    File::open(path).and_then(|f| f.take(SAMPLE).read_to_end(&mut sample)).map_err(unreadable)?;
    if metadata.len() <= SAMPLE && sample.trim_ascii().is_empty() {
        return refuse("is empty", "check that the program was saved");
    } else if sample.contains(&0) {
        return refuse("is binary, or in UTF-16", "name a C source file that is saved as UTF-8");
    }
    Ok(())
}

fn describe(error: quod_c::Error) -> Error {
    let mut lines = error.message.lines();
    let excerpt = error.position.map(|position| Excerpt {
        file: position.file.to_string_lossy().into(),
        line: position.line,
        column: position.column,
        end_column: position.end_column,
        source_line: position.source_line.unwrap_or_default(),
        label: None,
    });
    let diagnostic = Diagnostic::error(lines.next().unwrap_or_default()).at(excerpt);
    Error::Input(Box::new(diagnostic.note("note", lines).help(error.help.unwrap_or_default())))
}

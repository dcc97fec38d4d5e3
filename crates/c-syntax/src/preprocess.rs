//! Runs the user's compiler as a preprocessor.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Error, Options, Position, PreprocessorFlag};

pub(crate) struct Input<'a> {
    pub path: &'a Path,
    /// The text, if the compiler cannot read it from `path`.
    pub piped: Option<&'a [u8]>,
}

pub(crate) fn run(input: &Input, options: &Options, keep_comments: bool) -> Result<Vec<u8>, Error> {
    let cannot_run = |cause: std::io::Error| {
        let (cc, path) = (options.cc.display(), input.path.display());
        Error::new(format!("cannot run `{cc}` to preprocess {path}: {cause}"))
            .with_help("install gcc or clang, or name a C compiler with --cc")
    };
    let mut child = command(input, options, keep_comments).spawn().map_err(cannot_run)?;
    let output = std::thread::scope(|scope| {
        if let (Some(mut pipe), Some(text)) = (child.stdin.take(), input.piped) {
            // A compiler that stops reading says why on its standard error.
            scope.spawn(move || pipe.write_all(text));
        }
        child.wait_with_output()
    });
    let output = output.map_err(cannot_run)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let diagnostics = String::from_utf8_lossy(&output.stderr);
    Err(first_error(&diagnostics, input, options).unwrap_or_else(|| {
        let (cc, path) = (options.cc.display(), input.path.display());
        let cause = format!("({}) {diagnostics}", output.status);
        Error::new(format!("`{cc}` failed to preprocess {path} {}", cause.trim_end()))
    }))
}

fn command(input: &Input, options: &Options, keep_comments: bool) -> Command {
    let mut command = Command::new(&options.cc);
    command.args(["-E", "-w"]).args(options.target.cc_flags).args(&options.machine_flags);
    if keep_comments {
        // With the definitions, so that macros can be expanded within annotations.
        command.args(["-C", "-dD"]);
    }
    command.args(options.standard.iter().map(|standard| format!("-std={standard}")));
    command.args(options.flags.iter().flat_map(PreprocessorFlag::words));
    command.args(["-x", "c"]);
    if input.piped.is_some() {
        let directory = input.path.parent().filter(|dir| !dir.as_os_str().is_empty());
        command.arg("-iquote").arg(operand(directory.unwrap_or(Path::new("."))));
        command.arg("-").stdin(Stdio::piped());
    } else {
        command.arg(operand(input.path)).stdin(Stdio::null());
    }
    command.env("LC_ALL", "C").stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A compiler reads `-x.c` as an option, and `@x.c` as a file of options.
pub(crate) fn operand(path: &Path) -> std::path::PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn first_error(diagnostics: &str, input: &Input, options: &Options) -> Option<Error> {
    let (place, message) = diagnostics.lines().find_map(|line| {
        line.split_once(": fatal error: ").or_else(|| line.split_once(": error: "))
    })?;
    let missing = (message.strip_suffix(": No such file or directory"))
        .or_else(|| message.strip_suffix("' file not found")?.strip_prefix('\''));
    let error = match missing {
        Some(header) => {
            let is_multilib = ["bits/", "gnu/stubs", "asm/", "sys/cdefs.h"]
                .iter()
                .any(|prefix| header.starts_with(prefix));
            let help = match (is_multilib, options.target.cc_flags.contains(&"-m32")) {
                (true, true) => "install the 32-bit headers: gcc-multilib on Debian and Ubuntu",
                _ if !options.target.is_x86() => {
                    "name its directory with -I, or with --cc a cross compiler that has its C library"
                }
                _ => "name its directory with -I, or install the package that provides it",
            };
            Error::new(format!("cannot find the header `{header}`")).with_help(help)
        }
        None => Error::new(message),
    };
    Some(Error { position: position(place, input).map(Box::new), ..error })
}

/// Reads `file:line:column` or `file:line`.
fn position(place: &str, input: &Input) -> Option<Position> {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok()?))
    }
    let (rest, last) = split_number(place)?;
    let (file, line, column) = split_number(rest).map_or((rest, last, 1), |(f, l)| (f, l, last));
    let (file, text) = match input.piped {
        Some(text) if file == "<stdin>" => (input.path, Some(text.to_vec())),
        _ => (Path::new(file), crate::source::read_regular(Path::new(file))),
    };
    let source_line = text.and_then(|text| {
        let text = String::from_utf8_lossy(&text);
        text.lines().nth(line.checked_sub(1)? as usize).map(str::to_owned)
    });
    let length = source_line.as_ref().map_or(0, |text| text.chars().count() as u32);
    let column = column.clamp(1, length.max(1));
    let end_column = length.max(column) + 1;
    Some(Position { file: file.to_owned(), line, column, end_column, source_line })
}

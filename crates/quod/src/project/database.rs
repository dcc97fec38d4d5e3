//! `compile_commands.json`. Only flags are taken from it: nothing that it names is run.

use std::fs;
use std::path::{Path, PathBuf};

use quod_c::{PreprocessorFlag, Target};
use serde::Deserialize;

use super::unit::{Flag, Unit, shortened};
use crate::exit::Error;
use crate::input;

const HELP: &str = "make it again: `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, or `bear -- make`";
/// The starts of the flags that choose another machine, or another layout of types.
const MACHINE: &[&str] = &[
    "-funsigned-char",
    "-fsigned-char",
    "-fno-signed-char",
    "-fno-unsigned-char",
    "-fno-short-enums",
    "-mfpu=",
    "-mfloat-abi=",
    "-mint8",
    "-mlarge",
    "-mdouble=",
    "-mlong-double",
    "-mlittle-endian",
    "-EB",
    "-EL",
    "-fshort-",
    "-fpack-struct",
    "-funsigned-bitfields",
    "-mx32",
    "-m16",
    "-mthumb",
    "-mcpu=",
    "-mmcu=",
    "-mabi=",
    "-mbig-endian",
    "-march=arm",
    "-march=mips",
    "-march=rv",
    "-arch",
];
/// The starts of the names of cross compilers.
const CROSS: &[&str] = &[
    "aarch64",
    "arm",
    "avr",
    "iccarm",
    "m68k",
    "mips",
    "msp430",
    "powerpc",
    "riscv",
    "s390",
    "sdcc",
    "sparc",
    "xtensa",
    "i686-w64",
    "x86_64-w64",
];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    #[serde(default)]
    command: String,
}

pub fn within(folder: &Path) -> Option<PathBuf> {
    [folder.into(), folder.join("build")]
        .map(|it: PathBuf| it.join("compile_commands.json"))
        .into_iter()
        .find(|it| it.is_file())
}

/// Its C files.
pub fn read(path: &Path) -> Result<Vec<Unit>, Error> {
    let text = input::to_text(&fs::read(path).map_err(|cause| input::unreadable(path, cause))?);
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::input(format!("{} is not a compilation database: {cause}", path.display()), HELP)
    };
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|cause| refuse(&cause))?;
    let unit = |Entry { directory, file, arguments, command }| {
        let directory = path.parent().unwrap_or(path).join(directory);
        let words = arguments.or_else(|| shlex::split(&command)).filter(|it| !it.is_empty());
        let words = words.ok_or_else(|| {
            refuse(&format!("{} has no command that can be read", file.display()))
        })?;
        let is_cross = |word: &&String| {
            !word.starts_with('-')
                && !word.ends_with(".c")
                && CROSS
                    .iter()
                    .any(|it| word.rsplit('/').next().is_some_and(|name| name.starts_with(it)))
        };
        // It may come after a launcher, such as `ccache`.
        let compiler = words.iter().take(2).find(is_cross).cloned();
        let is_clang = words.iter().take(2).any(|it| it.contains("clang"));
        let mut unit = unit_of(&directory, &file, expanded(&directory, words));
        let triple = compiler.as_deref().and_then(crate::cross::triple_of).map(str::to_owned);
        if let Some(triple) = unit.target.take().or(triple) {
            match Target::named(&triple) {
                Some(target) if target == Target::LP64 => {}
                Some(target) => {
                    if is_clang && target.has_short_enums {
                        unit.machine_flags.insert(0, "-fno-short-enums".into());
                    }
                    unit.target = Some(target.triple.into());
                }
                None => unit.foreign_flag = Some(compiler.unwrap_or(format!("--target={triple}"))),
            }
        }
        Ok(unit)
    };
    entries
        .into_iter()
        .filter(|it| it.file.extension().is_some_and(|it| it == "c"))
        .map(unit)
        .collect()
}

/// Without the compiler, and with what `@FILE` and `-Wp,` hold.
fn expanded(directory: &Path, words: Vec<String>) -> Vec<String> {
    let mut all = Vec::new();
    for word in words.into_iter().skip(1).filter(|it| it != "-Xclang" && it != "-Xpreprocessor") {
        let file = word.strip_prefix('@').map(|it| directory.join(it)).filter(|it| it.is_file());
        if let Some(more) = file.and_then(|it| shlex::split(&input::to_text(&fs::read(it).ok()?))) {
            all.extend(more);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            all.extend(list.split(',').map(str::to_owned));
        } else {
            all.push(word);
        }
    }
    all
}

fn unit_of(directory: &Path, file: &Path, words: Vec<String>) -> Unit {
    let place = |path: &str| shortened(&directory.join(path));
    let (mut unit, mut words) =
        (Unit { path: shortened(&directory.join(file)), ..Unit::default() }, words.iter());
    while let Some(word) = words.next() {
        // The last few are known only so that their values are not taken for flags.
        let options = [
            "-I",
            "-iquote",
            "-isystem",
            "-idirafter",
            "-include-pch",
            "-include",
            "-imacros",
            "-D",
            "-U",
            "-o",
            "-MF",
            "-MT",
            "-MQ",
            "-Xlinker",
        ];
        if let Some((option, attached)) =
            options.into_iter().find_map(|it| Some((it, word.strip_prefix(it)?)))
        {
            let value = if attached.is_empty() {
                words.next().map_or("", String::as_str)
            } else {
                attached
            };
            unit.flags.push(Flag(match option {
                "-I" => PreprocessorFlag::IncludeDir(place(value)),
                "-iquote" => PreprocessorFlag::QuoteDir(place(value)),
                "-isystem" => PreprocessorFlag::SystemDir(place(value)),
                "-idirafter" => PreprocessorFlag::LastDir(place(value)),
                "-include" | "-imacros" => PreprocessorFlag::Include(
                    Some(place(value)).filter(|it| it.is_file()).unwrap_or(value.into()),
                ),
                "-D" => PreprocessorFlag::Define(value.into()),
                "-U" => PreprocessorFlag::Undefine(value.into()),
                _ => continue,
            }));
        } else if let Some(standard) =
            word.strip_prefix("-std=").or((word == "-ansi").then_some("c89"))
        {
            unit.standard = Some(standard.into());
        } else if word.starts_with('@') {
            unit.lost_flags = Some(word.clone());
        } else if word == "-m32" || word == "-m64" {
            unit.target = (word == "-m32").then(|| Target::ILP32.triple.into());
        } else if word == "-target" || word == "--target" {
            unit.target = words.next().cloned();
        } else if let Some(triple) = word.strip_prefix("--target=") {
            unit.target = Some(triple.into());
        } else if MACHINE.iter().any(|it| word.starts_with(it)) {
            unit.machine_flags.push(word.clone());
        }
    }
    unit
}

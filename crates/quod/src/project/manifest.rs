//! `quod.toml`. Nearly every key is an option of `quod check`, and becomes the words of that option.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use quod_report::{Diagnostic, Excerpt};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::unit::shortened;
use crate::arguments::{self, CheckArguments};
use crate::exit::Error;
use crate::input;

pub const NAME: &str = "quod.toml";

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Relative to the manifest.
    Paths,
    Words,
    Number,
    Switch,
}

/// Each key, and the start of its option. No key names a program to run.
const OPTIONS: [(&str, &str, Shape); 27] = [
    ("files", "", Shape::Paths),
    ("include", "-I", Shape::Paths),
    ("isystem", "--isystem=", Shape::Paths),
    ("force-include", "--include=", Shape::Paths),
    ("define", "-D", Shape::Words),
    ("undefine", "-U", Shape::Words),
    ("std", "--std=", Shape::Words),
    ("target", "--target=", Shape::Words),
    ("data-model", "--data-model=", Shape::Words),
    ("machine", "-m", Shape::Words),
    ("layout", "-f", Shape::Words),
    ("mmio", "--mmio=", Shape::Words),
    ("function", "--function=", Shape::Words),
    ("harness", "--harness=", Shape::Words),
    ("stubs", "--stubs=", Shape::Paths),
    ("remove-function-body", "--remove-function-body=", Shape::Words),
    ("export-static", "--export-static", Shape::Switch),
    ("enforce-contract", "--enforce-contract=", Shape::Words),
    ("replace-call-with-contract", "--replace-call-with-contract=", Shape::Words),
    ("apply-loop-contracts", "--apply-loop-contracts", Shape::Switch),
    ("checks", "--checks=", Shape::Words),
    ("compromise", "--compromise=", Shape::Words),
    ("engine", "--engine=", Shape::Words),
    ("as-written", "--as-written", Shape::Switch),
    ("fair", "--fair", Shape::Switch),
    ("unwind", "--unwind=", Shape::Number),
    ("timeout", "--timeout=", Shape::Number),
];
const ONLY_AT_THE_TOP: [&str; 3] = ["proof", "database", "exclude"];

#[derive(Clone, Default)]
pub struct Table {
    pub words: Vec<OsString>,
    pub files: Vec<PathBuf>,
}

impl Table {
    /// Those of its words that say how a file is read, and which checks it has.
    pub fn reading(&self) -> impl Iterator<Item = OsString> {
        let starts = [
            "-I",
            "--isystem=",
            "--include=",
            "-D",
            "-U",
            "--std=",
            "--target=",
            "--data-model=",
            "-m",
            "-f",
            "--mmio=",
            "--checks=",
        ];
        self.words
            .iter()
            .filter(move |word| {
                starts.iter().any(|it| word.as_encoded_bytes().starts_with(it.as_bytes()))
            })
            .cloned()
    }
}

#[derive(Default)]
pub struct Manifest {
    pub defaults: Table,
    /// Each starts with the defaults.
    pub proofs: Vec<(String, Table)>,
    pub database: Option<PathBuf>,
    pub exclude: Vec<PathBuf>,
    pub has_timeout: bool,
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
}

pub fn read(path: &Path) -> Result<Manifest, Error> {
    let text = &input::to_text(&fs::read(path).map_err(|cause| input::unreadable(path, cause))?);
    let reader = Reader { path, text };
    let top = DeTable::parse(text)
        .map_err(|it| {
            reader.refuse(it.span().unwrap_or(0..0), it.message(), "this file is in TOML")
        })?
        .into_inner();
    let mut manifest = Manifest {
        defaults: reader.table(&top, Table::default(), &ONLY_AT_THE_TOP)?,
        ..Manifest::default()
    };
    let paths = |key: &str| top.get(key).map(|it| reader.paths(it)).unwrap_or(Ok(Vec::new()));
    (manifest.database, manifest.exclude) = (paths("database")?.pop(), paths("exclude")?);
    for (name, value) in
        top.get("proof").map(|it| reader.as_table(it)).transpose()?.into_iter().flatten()
    {
        let table = reader.table(reader.as_table(value)?, manifest.defaults.clone(), &[])?;
        let refuse = |cause: &str, help| reader.refuse(name.span(), cause, help);
        if table.files.is_empty() {
            return Err(refuse("this proof has no files", "add `files = [\"a.c\"]`"));
        }
        parse(&table.words).map_err(|cause| refuse(&cause, "see `quod check --help`"))?;
        manifest.proofs.push((name.get_ref().to_string(), table));
    }
    let has_timeout =
        |table: &Table| table.words.iter().any(|it| it.to_string_lossy().starts_with("--timeout="));
    manifest.has_timeout =
        has_timeout(&manifest.defaults) || manifest.proofs.iter().any(|it| has_timeout(&it.1));
    Ok(manifest)
}

fn parse(words: &[OsString]) -> Result<(), String> {
    arguments::parse_as::<CheckArguments>("check", &[words, &[NAME.into()]].concat()).map(drop)
}

impl Reader<'_> {
    fn table(&self, keys: &DeTable, mut table: Table, others: &[&str]) -> Result<Table, Error> {
        for (key, value) in keys.iter().filter(|it| !others.contains(&&**it.0.get_ref())) {
            let Some(&(_, option, shape)) = OPTIONS.iter().find(|it| it.0 == key.get_ref()) else {
                return Err(self.unknown(key.span(), key.get_ref(), others));
            };
            let values: Vec<OsString> = match (shape, value.get_ref()) {
                (Shape::Paths, _) if option.is_empty() => {
                    table.files.extend(self.paths(value)?);
                    continue;
                }
                (Shape::Paths, _) => self.paths(value)?.into_iter().map(Into::into).collect(),
                (Shape::Words, _) => self.words(value)?.into_iter().map(Into::into).collect(),
                (Shape::Number, DeValue::Integer(number)) if number.radix() == 10 => {
                    vec![number.as_str().into()]
                }
                (Shape::Number, DeValue::Float(number)) => vec![number.as_str().into()],
                (Shape::Number, _) => {
                    return Err(self.refuse(
                        value.span(),
                        "this is not a number",
                        "write it as in `timeout = 60`",
                    ));
                }
                (Shape::Switch, DeValue::Boolean(is_on)) => {
                    table.words.retain(|it| it != option);
                    Vec::from_iter(is_on.then(OsString::new))
                }
                (Shape::Switch, _) => {
                    return Err(self.refuse(
                        value.span(),
                        "this is not `true` or `false`",
                        "write one of them, without quotes",
                    ));
                }
            };
            let words = Vec::from_iter(
                values.iter().map(|it| OsString::from_iter([option.as_ref(), it.as_os_str()])),
            );
            // What an option requires may be in another table.
            if let Some(cause) = parse(&words).err().filter(|it| it.starts_with("invalid value")) {
                return Err(self.refuse(value.span(), &cause, "see `quod check --help`"));
            }
            table.words.extend(words);
        }
        Ok(table)
    }

    fn unknown(&self, at: Range<usize>, key: &str, others: &[&str]) -> Error {
        let keys = OPTIONS.iter().map(|it| it.0).chain(others.iter().copied());
        let nearest = keys
            .max_by(|a, b| strsim::jaro_winkler(key, a).total_cmp(&strsim::jaro_winkler(key, b)))
            .unwrap_or_default();
        let help = match key {
            "entry" => "did you mean `harness` or `function`?".into(),
            _ if ONLY_AT_THE_TOP.contains(&key) => "it belongs above the first table".into(),
            _ => format!("did you mean `{nearest}`?"),
        };
        self.refuse(at, &format!("unknown key `{key}`"), &help)
    }

    fn as_table<'v, 'i>(&self, value: &'v Spanned<DeValue<'i>>) -> Result<&'v DeTable<'i>, Error> {
        value.get_ref().as_table().ok_or_else(|| {
            self.refuse(value.span(), "this is not a table", "start each proof with `[proof.NAME]`")
        })
    }

    /// A string, or an array of them.
    fn words<'v>(&self, value: &'v Spanned<DeValue>) -> Result<Vec<&'v str>, Error> {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |it| it);
        let word = |item: &'v Spanned<DeValue>| {
            let word = item.get_ref().as_str().filter(|it| !it.is_empty());
            word.ok_or_else(|| {
                self.refuse(
                    item.span(),
                    "a word is missing here",
                    "write `\"a\"`, or `[\"a\", \"b\"]`",
                )
            })
        };
        items.iter().map(word).collect()
    }

    fn paths(&self, value: &Spanned<DeValue>) -> Result<Vec<PathBuf>, Error> {
        let folder = self.path.parent().unwrap_or(self.path);
        Ok(self.words(value)?.iter().map(|it| shortened(&folder.join(it))).collect())
    }

    fn refuse(&self, at: Range<usize>, cause: &str, help: &str) -> Error {
        let before = self.text.get(..at.start).unwrap_or(self.text);
        let start = before.rfind('\n').map_or(0, |it| it + 1);
        let column = before[start..].chars().count() as u32 + 1;
        let excerpt = Excerpt {
            file: shortened(self.path).to_string_lossy().into(),
            line: before.matches('\n').count() as u32 + 1,
            column,
            end_column: column + self.text.get(at).unwrap_or_default().chars().count() as u32,
            source_line: self.text[start..].lines().next().unwrap_or_default().into(),
            label: None,
        };
        Error::Input(Box::new(Diagnostic::error(cause).at(excerpt).help(help)))
    }
}

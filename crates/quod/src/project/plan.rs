//! Divides a project into proofs: the tables of its manifest, or else one for each file that defines a function.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use clap::ArgMatches;
use clap::parser::ValueSource;
use quod_c::{Inventory, SyntaxOptions};
use quod_while::Language;
use rayon::prelude::*;

use super::linking::{Library, Member};
use super::manifest::{self, Manifest, Table};
use super::{Layout, Unit, database, folder};
use crate::arguments::{self, CheckArguments, Shard};
use crate::exit::Error;
use crate::input;

/// The options that no proof's results depend on.
const INDIFFERENT: [&str; 7] =
    ["files", "format", "baseline", "update_baseline", "proof", "shard", "out"];
/// Those that only its report depends on.
const OF_REPORTS: [&str; 3] = ["memory", "timeout", "verbose"];

pub struct Proof {
    pub name: String,
    pub work: Result<Work, Error>,
}

pub struct Work {
    /// What follows `quod check`.
    pub words: Vec<OsString>,
    pub files: Vec<PathBuf>,
    /// Empty unless the files are compiled each in its own way.
    pub units: Vec<Unit>,
    /// Those that were asked for, and that it has.
    pub functions: Vec<String>,
    /// Its own limit; zero for none.
    pub timeout: Duration,
    /// At least 1.
    pub entries: usize,
    /// `None` if it is not to be cached.
    pub identity: Option<Identity>,
}

/// What a proof's outcome depends on.
pub struct Identity {
    pub options: String,
    /// The contents of its files, and the options that only its report depends on.
    pub state: String,
    /// Those files, with their headers.
    pub files: Vec<PathBuf>,
}

pub struct Request {
    /// Never a manifest.
    sources: Layout,
    manifest: Manifest,
    /// The user's, after `quod check`.
    words: Vec<OsString>,
    /// For the whole run; zero for none.
    pub limit: Duration,
}

/// A table's options, and after them the user's.
struct Setting {
    words: Vec<OsString>,
    arguments: CheckArguments,
    /// The options that its results depend on, and those that only its report does.
    of_results: String,
    of_report: String,
    syntax: SyntaxOptions,
    /// The table's own; zero for none.
    timeout: Duration,
}

fn parse(words: &[OsString]) -> Result<(CheckArguments, ArgMatches), Error> {
    arguments::parse_as("check", words)
        .map_err(|cause| Error::input(cause, "the options of quod.toml count too"))
}

impl Request {
    pub fn new(layout: &Layout) -> Result<Self, Error> {
        let (sources, manifest) = match layout {
            Layout::Manifest(path) => {
                let manifest = manifest::read(path)?;
                let beside =
                    || Layout::of_sources(&super::unit::shortened(path.parent().unwrap_or(path)));
                (manifest.database.clone().map_or_else(beside, Layout::Database), manifest)
            }
            _ => (layout.clone(), Manifest::default()),
        };
        let words = Vec::from_iter(env::args_os().skip(2));
        let (given, matches) = parse(&words)?;
        if given.dump.is_some()
            || given.certify
            || given.work.is_some()
            || given.verify.property.is_some()
        {
            return Err(Error::input(
                "`--certify`, `--dump`, `--property` and `--work` are not for a project",
                "name the files of one program",
            ));
        }
        if given.project.update_baseline
            && (given.verify.harness.is_some() || !given.verify.function.is_empty())
        {
            return Err(Error::input(
                "a baseline cannot be updated from a part of the project",
                "leave out `--function` and `--harness`",
            ));
        }
        let has_limit = !manifest.has_timeout
            || matches.value_source("timeout") == Some(ValueSource::CommandLine);
        Ok(Self {
            sources,
            manifest,
            words,
            limit: if has_limit { given.verify.program.timeout } else { Duration::ZERO },
        })
    }

    pub fn proofs(&self) -> Result<Vec<Proof>, Error> {
        let given = parse(&self.words)?.0.project;
        if self.manifest.proofs.is_empty() {
            return choose(self.by_file()?, |it| &it.name, &given.proof, given.shard);
        }
        let tables =
            choose(Vec::from_iter(&self.manifest.proofs), |it| &it.0, &given.proof, given.shard)?;
        Ok(tables
            .par_iter()
            .map(|(name, table)| Proof { name: name.clone(), work: self.of_table(table) })
            .collect())
    }

    fn setting(&self, table: &Table) -> Result<Setting, Error> {
        let words = [&table.words[..], &self.words].concat();
        let (arguments, matches) = parse(&words)?;
        let own =
            parse(&[&table.words[..], &[manifest::NAME.into()]].concat())?.0.verify.program.timeout;
        let timeout = if self.manifest.has_timeout { own } else { Duration::ZERO };
        Ok(Setting {
            syntax: arguments.verify.program.options()?.syntax,
            words,
            arguments,
            of_results: spell(&matches, |id| {
                !INDIFFERENT.contains(&id) && !OF_REPORTS.contains(&id)
            }),
            of_report: spell(&matches, |id| OF_REPORTS.contains(&id)),
            timeout,
        })
    }

    fn of_table(&self, table: &Table) -> Result<Work, Error> {
        let setting = self.setting(table)?;
        let members = table
            .files
            .iter()
            .map(|path| setting.survey(Unit { path: path.clone(), ..Unit::default() }));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        Ok(Work { units: Vec::new(), ..setting.work(&Vec::from_iter(&members))? })
    }

    fn by_file(&self) -> Result<Vec<Proof>, Error> {
        let setting = self.setting(&self.manifest.defaults)?;
        let surveyed: Vec<_> = self
            .units(&setting)?
            .into_par_iter()
            .map(|unit| (unit.path.clone(), setting.survey(unit)))
            .collect();
        let (mut proofs, mut members, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (path, member) in surveyed {
            match member {
                // A build often compiles one file twice, to the same effect.
                Ok(member) => members
                    .extend(seen.insert((path, member.fingerprint.clone())).then_some(member)),
                Err(error) => {
                    proofs.push(Proof { name: path.to_string_lossy().into(), work: Err(error) })
                }
            }
        }
        let (library, verify) = (Library::new(&members), &setting.arguments.verify);
        let named = Vec::from_iter(verify.function.iter().chain(&verify.harness));
        if let Some(name) = named.iter().find(|&&name| {
            proofs.is_empty() && members.iter().all(|it| !it.inventory.functions.contains(name))
        }) {
            return Err(Error::input(
                format!("no file of the project defines `{name}`"),
                "check its spelling",
            ));
        }
        for (index, Member { unit, inventory, .. }) in members.iter().enumerate() {
            let entries = if named.is_empty() {
                // With no entry, its proof says which functions nothing reaches.
                inventory.entries.max(inventory.functions.len().min(1))
            } else {
                named.iter().filter(|&&it| inventory.functions.contains(it)).count()
            };
            let work =
                || setting.work(&library.closure(index)).map(|work| Work { entries, ..work });
            proofs.extend(
                (entries > 0)
                    .then(|| Proof { name: unit.path.to_string_lossy().into(), work: work() }),
            );
        }
        proofs.sort_by(|a, b| a.name.cmp(&b.name));
        for same in proofs.chunk_by_mut(|a, b| a.name == b.name) {
            (1..).zip(same).skip(1).for_each(|(number, proof)| proof.name += &format!("#{number}"));
        }
        Ok(proofs)
    }

    fn units(&self, setting: &Setting) -> Result<Vec<Unit>, Error> {
        let (mut units, origin) = match &self.sources {
            Layout::Database(path) => (database::read(path)?, path),
            Layout::Folder(path) | Layout::Manifest(path) => {
                (folder::read(path, setting.arguments.out.as_deref())?, path)
            }
        };
        let real = |path: &Path| fs::canonicalize(path).unwrap_or(path.into());
        let [included, excluded] = [&self.manifest.defaults.files, &self.manifest.exclude]
            .map(|paths| Vec::from_iter(paths.iter().map(|it| real(it))));
        if let Some(stray) =
            included.iter().find(|it| units.iter().all(|unit| !real(&unit.path).starts_with(it)))
        {
            return Err(Error::input(
                format!("{} has no C file at {}", origin.display(), stray.display()),
                "check `files` in quod.toml",
            ));
        }
        let is_under = |unit: &Unit, roots: &[PathBuf]| {
            roots.iter().any(|it| real(&unit.path).starts_with(it))
        };
        // A build may keep a file that has nothing in it.
        let is_blank = |unit: &Unit| {
            fs::metadata(&unit.path).is_ok_and(|it| it.is_file() && it.len() < 1024)
                && fs::read(&unit.path).is_ok_and(|it| it.trim_ascii().is_empty())
        };
        units.retain(|it| {
            (included.is_empty() || is_under(it, &included))
                && !is_under(it, &excluded)
                && !is_blank(it)
        });
        match units.is_empty() {
            true => Err(Error::input(
                format!("{} has no C file to check", origin.display()),
                "name a folder that has some, or the files themselves",
            )),
            false => Ok(units),
        }
    }
}

impl Setting {
    fn survey(&self, mut unit: Unit) -> Result<Member, Error> {
        input::vet(&unit.path)?;
        unit.vet(&self.arguments.verify.program)?;
        let (flags, standard) = unit.reading(&self.syntax);
        let syntax = self.arguments.verify.program.syntax(Some(&unit))?;
        let mut inventory = match Language::of(&unit.path) {
            None => quod_c::inventory(
                &unit.path,
                &SyntaxOptions { flags, standard: standard.clone(), ..syntax },
            )
            .map_err(input::describe)?,
            Some(_) => Inventory {
                files: vec![unit.path.clone()],
                contents: input::read_text(&unit.path)?.into(),
                ..Inventory::default()
            },
        };
        // The texts of a whole project would be too much to keep.
        let contents = quod_store::digest(&std::mem::take(&mut inventory.contents));
        let fingerprint = format!("{contents} {standard:?} {:?}", unit.machine_options());
        Ok(Member { unit, inventory, fingerprint })
    }

    fn work(&self, members: &[&Member]) -> Result<Work, Error> {
        let CheckArguments { verify, project, .. } = &self.arguments;
        let stubs = verify
            .linking
            .stubs
            .iter()
            .map(|path| self.survey(Unit { path: path.clone(), ..members[0].unit.clone() }));
        let stubs = stubs.collect::<Result<Vec<_>, _>>()?;
        let all = || members.iter().copied().chain(&stubs);
        let contents = all().map(|it| format!("{:?} {}\n", it.unit, it.fingerprint));
        let identity = Identity {
            files: all().flat_map(|it| it.inventory.files.clone()).collect(),
            options: self.of_results.clone(),
            state: format!("{}{:?}\n{}", self.of_report, self.timeout, String::from_iter(contents)),
        };
        Ok(Work {
            words: self.words.clone(),
            files: members.iter().map(|it| it.unit.path.clone()).collect(),
            units: members.iter().map(|it| it.unit.clone()).collect(),
            functions: verify
                .function
                .iter()
                .filter(|&it| members[0].inventory.functions.contains(it))
                .cloned()
                .collect(),
            timeout: self.timeout,
            entries: 1,
            // A ledger of the user's must be read and saved.
            identity: (!project.no_cache && !verify.as_written && verify.ledger.is_empty())
                .then_some(identity),
        })
    }
}

/// Those of the wanted options that were given, with their values.
fn spell(matches: &ArgMatches, is_wanted: impl Fn(&str) -> bool) -> String {
    let quod = arguments::definition();
    let options = quod.find_subcommand("check").into_iter().flat_map(|it| it.get_arguments());
    let given = options
        .map(|it| it.get_id().as_str())
        .filter(|id| is_wanted(id) && matches.value_source(id) == Some(ValueSource::CommandLine));
    let values = |id| Vec::from_iter(matches.get_raw(id).into_iter().flatten());
    given.map(|id| format!("{id} {:?}\n", values(id))).collect()
}

/// Those that `--proof` and `--shard` ask for.
fn choose<T>(
    mut all: Vec<T>,
    name: impl Fn(&T) -> &String,
    wanted: &[String],
    shard: Option<Shard>,
) -> Result<Vec<T>, Error> {
    if let Some(unknown) = wanted.iter().find(|&it| all.iter().all(|proof| name(proof) != it)) {
        let nearest = all.iter().map(&name).min_by_key(|it| strsim::levenshtein(it, unknown));
        return Err(Error::input(
            format!("the project has no proof `{unknown}`"),
            nearest.map_or(String::new(), |it| format!("did you mean `{it}`?")),
        ));
    }
    all.retain(|it| wanted.is_empty() || wanted.contains(name(it)));
    Ok(all
        .into_iter()
        .enumerate()
        .filter(|it| shard.is_none_or(|shard| shard.has(it.0)))
        .map(|it| it.1)
        .collect())
}

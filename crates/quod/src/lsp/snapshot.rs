//! One version of a document, and the work that is done on a copy of it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io, thread};

use percent_encoding::percent_decode_str;
use quod_c::PreprocessorFlag;
use quod_report::Colour;
use quod_report::digest::Digest;
use quod_while::Language;
use serde_json::{Value, json};

use super::{diagnostics, text};
use crate::exit::Error;
use crate::project::{database, manifest};
use crate::{child, input};

/// While the user types, nothing is started.
const PAUSE: Duration = Duration::from_millis(150);
/// Short runs come before the full one, so that what is found soon is shown soon. Each resumes the last.
const FIRST_TIMEOUTS: [&str; 2] = ["--timeout=0.5", "--timeout=4"];
const HOVER_TIMEOUT: &str = "--timeout=3";

pub struct Snapshot {
    pub uri: String,
    pub version: Value,
    pub text: String,
    path: PathBuf,
    /// The same for every version.
    scratch: PathBuf,
    options: Vec<OsString>,
    is_current: AtomicBool,
    /// The latest, and the name that it has for the document.
    report: Mutex<Option<(Digest, String)>>,
}

impl Snapshot {
    /// `None` if it is no file of a language that Quod reads.
    pub fn new(
        (uri, version, text): (&str, &Value, &str),
        scratch: &Path,
        options: &[OsString],
    ) -> Option<Self> {
        let path = PathBuf::from(OsString::from_vec(
            percent_decode_str(uri.strip_prefix("file://")?).collect(),
        ));
        (input::is_c(&path) || Language::of(&path).is_some()).then(|| Self {
            uri: uri.into(),
            version: version.clone(),
            text: text.into(),
            path,
            scratch: scratch.join(quod_store::digest(uri.as_bytes())),
            options: options.into(),
            is_current: true.into(),
            report: Mutex::default(),
        })
    }

    /// Ends all work on it. Nothing more is published once this has returned.
    pub fn outdate(&self) {
        let _publishing = self.report.lock();
        self.is_current.store(false, Ordering::Relaxed);
    }

    fn is_current(&self) -> bool {
        self.is_current.load(Ordering::Relaxed)
    }

    pub fn check(&self, publish: &dyn Fn(Vec<Value>)) {
        thread::sleep(PAUSE);
        let in_scratch = |option: &str, name| {
            OsString::from_iter([option.as_ref(), self.scratch.join(name).as_os_str()])
        };
        let mut words = vec!["--format=json".into(), in_scratch("--out=", "out")];
        words.extend(input::is_c(&self.path).then(|| in_scratch("--ledger=", "ledger")));
        for timeout in FIRST_TIMEOUTS.map(Some).into_iter().chain([None]) {
            let ran =
                self.run("check", &[&words[..], &Vec::from_iter(timeout.map(Into::into))].concat());
            let (Ok(mut latest), true) = (self.report.lock(), self.is_current()) else { return };
            let (ended, copy) = match ran {
                _ if self.text.trim().is_empty() => return publish(Vec::new()),
                Ok(ran) => ran,
                Err(cause) => {
                    return publish(vec![diagnostics::of_error(
                        &cause.to_string(),
                        "",
                        &self.text,
                    )]);
                }
            };
            let Ok(report) = serde_json::from_slice::<Digest>(&ended.stdout) else {
                return publish(vec![diagnostics::of_error(
                    &String::from_utf8_lossy(&ended.stderr),
                    &copy,
                    &self.text,
                )]);
            };
            let is_final = timeout.is_none() || report.ending != "timeout";
            publish(diagnostics::of_report(&report, (&copy, &self.uri, &self.text), is_final));
            *latest = Some((report, copy));
            if is_final {
                return;
            }
        }
    }

    /// `line` counts from 1.
    pub fn hover(&self, line: u32) -> Option<String> {
        let values = self
            .run("values", &[format!("--line={line}").into(), HOVER_TIMEOUT.into()])
            .ok()?
            .0
            .stdout;
        let mut lines = Vec::from_iter(
            String::from_utf8_lossy(&values).lines().map(|it| format!("before this line: {it}")),
        );
        if let Some((report, copy)) = &*self.report.lock().ok()? {
            let sites =
                report.inferred.iter().filter(|it| it.place.file == *copy && it.place.line == line);
            lines.extend(
                sites
                    .flat_map(|it| it.needed.iter().chain(&it.holds))
                    .map(|it| format!("inferred: {it}")),
            );
            let checks =
                report.checks.iter().filter(|it| it.place.file == *copy && it.place.line == line);
            lines.extend(
                checks.map(|it| format!("{} [{}]: {}", it.status.name(), it.kind, it.text)),
            );
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub fn can_annotate(&self) -> bool {
        let is_annotatable = matches!(Language::of(&self.path), None | Some(Language::While));
        is_annotatable
            && !quod_while::parse::is_model(&self.text)
            && self
                .report
                .lock()
                .is_ok_and(|it| it.as_ref().is_some_and(|it| !it.0.checks.is_empty()))
    }

    /// A workspace edit, or why there is none.
    pub fn annotate(&self) -> Result<Value, String> {
        let (ended, _) = self.run("infer", &[]).map_err(|cause| cause.to_string())?;
        match String::from_utf8_lossy(&ended.stdout) {
            _ if !self.is_current() => Err("the document has changed".into()),
            new if new.is_empty() || new == self.text => Err("there is nothing to add".into()),
            new => Ok(
                json!({ "documentChanges": [{ "textDocument": { "uri": self.uri, "version": self.version }, "edits": [text::edit(&self.text, &new)] }] }),
            ),
        }
    }

    /// Gives the name of the copy too. It is the same for every version, so that the ledger resumes.
    fn run(&self, command: &str, own: &[OsString]) -> io::Result<(Output, String)> {
        let copy = self.scratch.join("source").join(self.path.file_name().unwrap_or_default());
        {
            let _writing = self.report.lock();
            if !self.is_current() {
                return Err(io::Error::other("the document has changed"));
            }
            fs::create_dir_all(self.scratch.join("source"))?;
            crate::files::write(&copy, self.text.as_bytes())?;
        }
        let flags = self
            .flags()
            .map_err(|error| io::Error::other(error.explain().0.render(Colour::Off)))?;
        let words =
            [&[command.into()], &flags[..], &self.options, own, &[copy.clone().into()]].concat();
        Ok((child::run(&words, b"", &mut || self.is_current())?, copy.to_string_lossy().into()))
    }

    /// Its own directory, and what the nearest compilation database and quod.toml have for it.
    fn flags(&self) -> Result<Vec<OsString>, Error> {
        let Some(directory) = self.path.parent().filter(|_| input::is_c(&self.path)) else {
            return Ok(Vec::new());
        };
        let manifest =
            directory.ancestors().map(|it| it.join(manifest::NAME)).find(|it| it.is_file());
        let manifest = manifest.map(|it| manifest::read(&it)).transpose()?.unwrap_or_default();
        let units = (manifest.database.clone())
            .or_else(|| directory.ancestors().find_map(database::within))
            .map(|it| database::read(&it))
            .transpose()?;
        let is_own = |path: &Path| {
            path.file_name() == self.path.file_name()
                && path.canonicalize().ok() == self.path.canonicalize().ok()
        };
        let mut unit = units.into_iter().flatten().find(|it| is_own(&it.path)).unwrap_or_default();
        let mut tables = manifest.proofs.iter().map(|it| &it.1);
        let table =
            tables.find(|it| it.files.iter().any(|it| is_own(it))).unwrap_or(&manifest.defaults);
        let given =
            super::parse(&Vec::from_iter(table.reading().chain(self.options.iter().cloned())))?
                .program;
        unit.vet(&given)?;
        let machine = unit.machine_options();
        let flags = [PreprocessorFlag::QuoteDir(directory.into())]
            .into_iter()
            .chain(unit.flags.into_iter().map(|it| it.0));
        let standard = unit
            .standard
            .filter(|_| !given.names_a_standard())
            .map(|it| format!("--std={it}").into());
        Ok(flags
            .flat_map(|it| it.words())
            .chain(standard)
            .chain(machine.into_iter().map(Into::into))
            .chain(table.reading())
            .collect())
    }
}

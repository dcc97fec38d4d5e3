//! Each method at work on one program, as a document for a terminal, a page or a slide.
//!
//! Invariants:
//! - A view decides nothing. What it says is proved, an engine or the kernel has proved.
//! - It does no I/O.
//! - The user's text stays text in every format.

mod advice;
mod document;
mod flow;
mod infix;
mod render;
mod source;
mod views;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

pub use advice::advice;
pub use document::Document;
use quod_driver::{DomainSettings, Settings};
pub use quod_hoare::Error;
use quod_ir::{EntryId, Inferred, Program};
use quod_solver::KeepGoing;
use quod_while::Language;
pub use render::Format;
pub use views::{MODEL_VIEWS, VIEWS, View, model_view, saved_proof, values_at};

pub struct Request<'a> {
    pub program: &'static Program,
    pub entry: EntryId,
    /// `None` for C.
    pub language: Option<Language>,
    /// An annotation in the program's language.
    pub spell: &'a dyn Fn(&Inferred) -> Option<String>,
    pub settings: Settings,
    pub domains: DomainSettings,
    /// As for `quod run`.
    pub inputs: &'a [String],
}

type Result<T> = std::result::Result<T, Error>;

/// The name of each view, of a program or of a model, and what it is about.
pub fn view_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let only_of_models =
        MODEL_VIEWS.into_iter().filter(|it| VIEWS.iter().all(|view| view.name != it.0));
    VIEWS.iter().map(|it| (it.name, it.about)).chain(only_of_models)
}

/// What a lecture starts with: intervals, round-robin iteration, and plain widening.
pub fn lecture_domains() -> DomainSettings {
    let mut settings = DomainSettings::default();
    for (setting, word) in
        [("domain", "intervals"), ("order", "round-robin"), ("widening", "plain")]
    {
        settings.set(setting, word).expect("these are settings");
    }
    settings
}

pub fn keep_going(settings: &Settings) -> KeepGoing {
    let (deadline, interrupt) = (settings.deadline, settings.interrupt.clone());
    Arc::new(move || {
        !interrupt.load(Ordering::Relaxed) && deadline.is_none_or(|it| Instant::now() < it)
    })
}

fn refusal(message: impl Into<String>, help: &str) -> Error {
    Error { message: message.into(), span: None, help: Some(help.into()) }
}

//! One function for each view.

mod abstraction;
mod calculus;
mod cegar;
mod graphs;
mod infer;
mod model;
mod search;
mod states;
mod trace;

pub use abstraction::values_at;
pub use calculus::saved_proof;
pub use model::{MODEL_VIEWS, model_view};
use quod_engines::watch::{self, Method, Record};
use quod_report::counted;

use crate::{Document, Request, Result, keep_going};

pub struct View {
    pub name: &'static str,
    pub about: &'static str,
    show: fn(&Request<'_>, &mut Document) -> Result<()>,
}

pub const VIEWS: [View; 11] = [
    View { name: "cfg", about: "Control-flow graph", show: graphs::cfg },
    View { name: "vc", about: "Verification conditions", show: graphs::vc },
    View { name: "tableau", about: "Tableau proof", show: calculus::tableau },
    View { name: "proof", about: "Proof tree", show: calculus::proof },
    View { name: "wp", about: "Weakest preconditions", show: calculus::wp },
    View { name: "fixpoint", about: "Fixpoint iteration", show: abstraction::fixpoint },
    View { name: "paths", about: "Merge over all paths", show: abstraction::paths },
    View { name: "bmc", about: "Bounded model checking", show: search::bmc },
    View { name: "cegar", about: "Predicate abstraction and refinement", show: cegar::cegar },
    View { name: "infer", about: "Invariant inference", show: infer::infer },
    View { name: "trace", about: "One run", show: trace::trace },
];

impl View {
    pub fn of(&self, request: &Request<'_>) -> Result<Document> {
        let (program, entry) = (request.program, &request.program.entries[request.entry]);
        let file = program.sources.files
            [entry.span.map_or(quod_ir::FileId(0), |it| program.sources.spans[it].file)]
        .path
        .file_name();
        let function = if entry.function == "main" {
            String::new()
        } else {
            format!("{} in ", entry.function)
        };
        let mut document = Document::new(format!(
            "{}: {function}{}",
            self.about,
            file.unwrap_or_default().display()
        ));
        (self.show)(request, &mut document)?;
        if !keep_going(&request.settings)() {
            document.say(crate::document::Tone::Bad.of("Time ran out, so this is not all."));
        }
        Ok(document)
    }
}

fn watch(request: &Request<'_>, method: Method, options: quod_driver::EngineOptions) -> Record {
    watch::watch(method, (request.program, request.entry), options, keep_going(&request.settings))
}

//! A proof as a file. It holds the program and the rules, and no goal: loading derives those again.

use std::path::Path;

use quod_while::Language;
use serde::{Deserialize, Serialize};

use crate::{Error, Problem, Proof, Prover, Result, Rule, refusal};

pub const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    format: u64,
    /// The program's file, whose extension gives its language.
    pub name: String,
    pub source: String,
    closed: bool,
    /// Each goal before its premises; `null` for an open one.
    steps: Vec<Option<Rule>>,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

impl Saved {
    pub fn of(name: &str, source: &str, proof: &Proof) -> Saved {
        Saved {
            format: FORMAT,
            name: name.into(),
            source: source.into(),
            closed: proof.is_closed(),
            steps: proof.steps(),
        }
    }

    pub fn parse(text: &str) -> Result<Saved> {
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |cause| {
            refusal(
                format!("it is damaged, or is no saved proof: {cause}"),
                "save it again from the workbench",
            )
        };
        match serde_json::from_str(text).map_err(damaged)? {
            Version { format: FORMAT } => serde_json::from_str(text).map_err(damaged),
            Version { format } => Err(refusal(
                format!("it has format {format}, and this Quod reads format {FORMAT}"),
                "use a newer Quod",
            )),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a proof has only strings as keys") + "\n"
    }

    pub fn language(&self) -> Language {
        Language::of(Path::new(&self.name)).unwrap_or(Language::While)
    }

    pub fn replay(&self, prover: &mut Prover) -> Result<Proof> {
        let problem = Problem::read(self.language(), &self.source).map_err(|cause| Error {
            message: format!("its program is refused: {cause}"),
            span: None,
            ..cause
        })?;
        let proof = Proof::replay(problem.into(), &self.steps, prover)?;
        if self.closed && !proof.is_closed() {
            return Err(refusal(
                "it claims to be closed, and has an open goal",
                "the proof has been changed",
            ));
        }
        Ok(proof)
    }
}

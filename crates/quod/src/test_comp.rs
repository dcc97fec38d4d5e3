//! Test-Comp: its coverage properties, and its format for test suites (version 1.1).

use std::path::Path;
use std::time::SystemTime;

use quod_ir::{Origin, Program};
use quod_ledger::Counterexample;

use crate::exit::Error;
use crate::property;

const BRANCHES: &str = "COVEREDGES(@DECISIONEDGE)";
const ERROR_CALL: &str = "COVEREDGES(@CALL(reach_error))";
const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="no"?>"#;

#[derive(Clone, Debug)]
pub struct Goal {
    pub entry: String,
    pub is_every_branch: bool,
    specification: String,
}

/// `None` if the file holds another sort of property.
pub fn read(path: &Path) -> Result<Option<Goal>, Error> {
    let specification = property::text(path)?.trim_start_matches('\u{feff}').trim().to_owned();
    let dense: String = specification.split_whitespace().collect();
    let Some(rest) = dense.strip_prefix("COVER(init(") else { return Ok(None) };
    match rest.strip_suffix("))").and_then(|rest| rest.split_once("()),FQL(")) {
        Some((entry, query @ (BRANCHES | ERROR_CALL))) => Ok(Some(Goal {
            entry: entry.into(),
            is_every_branch: query == BRANCHES,
            specification,
        })),
        _ => Err(Error::input(
            format!("{}:1: Quod does not know this coverage property", path.display()),
            "it covers `EDGES(@DECISIONEDGE)` and `EDGES(@CALL(reach_error))`, as in\n\
             COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )",
        )),
    }
}

fn document(
    root: &str,
    attributes: &str,
    elements: impl Iterator<Item = (&'static str, String)>,
) -> String {
    let element = |(name, text): (&str, String)| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("  <{name}>{}</{name}>\n", text.replace(char::is_control, " "))
    };
    format!(
        "{DECLARATION}\n<!DOCTYPE {root} PUBLIC \"+//IDN sosy-lab.org//DTD test-format {root} 1.1//EN\" \
         \"https://sosy-lab.org/test-format/{root}-1.1.dtd\">\n<{root}{attributes}>\n{}</{root}>\n",
        elements.map(element).collect::<String>()
    )
}

pub fn metadata(goal: &Goal, program: &Program, file: &Path, source: &[u8]) -> String {
    let elements = [
        ("sourcecodelang", "C".into()),
        ("producer", format!("Quod {}", env!("CARGO_PKG_VERSION"))),
        ("specification", goal.specification.clone()),
        ("programfile", file.to_string_lossy().into()),
        ("programhash", quod_store::digest(source)),
        ("entryfunction", goal.entry.clone()),
        ("architecture", format!("{}bit", program.pointer_width)),
        ("creationtime", humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
    ];
    document("test-metadata", "", elements.into_iter())
}

/// The format has a place only for what `__VERIFIER_nondet_*` gives.
pub fn testcase(program: &Program, execution: &Counterexample, covers_error: bool) -> String {
    let inputs = execution.inputs.iter().filter_map(|chosen| {
        let input = &program.inputs[chosen.input];
        let is_nondet =
            matches!(&input.origin, Origin::Call(name) if name.starts_with("__VERIFIER_nondet_"));
        is_nondet
            .then(|| ("input", input.shown.display(chosen.sort, chosen.value).replace("NULL", "0")))
    });
    document("testcase", if covers_error { r#" coversError="true""# } else { "" }, inputs)
}

//! A refutation of what follows from something trusted.

use std::sync::Arc;
use std::time::Duration;

use quod_driver::{Ending, Results};
use quod_ir::{CheckId, EntryId, FileId, Span};
use quod_ledger::{Counterexample, Remarks, Status};
use quod_report::{Colour, Detail, Report, Reproducers};

#[test]
fn the_axiom_in_doubt_is_quoted_on_one_line() {
    let text = "quod-ir 1\nfile \"a.c\"\ncheck c assert at 0:3:1-3:2\nentry main\n\
                procedure main()\n assert c false\n stop\n";
    let mut program = quod_ir::parse(text).unwrap();
    program.sources.files[FileId(0)].text = "/*@ axiom small:\r\n  @   n < 20; */\r\nx\r\n".into();
    let span = Span { file: FileId(0), line: 1, column: 5, end_line: 2, end_column: 13 };
    let in_doubt = vec![program.sources.spans.push(span)];
    let counterexample = Arc::new(Counterexample {
        entry: EntryId(0),
        check: CheckId(0),
        detail: None,
        inputs: Vec::new(),
        trace: Vec::new(),
        omitted_steps: 0,
        calls: Vec::new(),
        memory: Default::default(),
        recurrence: None,
    });
    let refuted = Status::Refuted { engine: "run", counterexample };
    let mut results = Results::new(vec![(CheckId(0), refuted)], Ending::Finished);
    results.remarks.insert(CheckId(0), Remarks { in_doubt, ..Remarks::default() });
    let reproducers = Reproducers::new();
    let report = Report::new(&program, &results, &reproducers, Duration::ZERO);
    let text = report.to_text(Detail::Brief, Colour::Off);
    assert!(text.contains("in doubt: `axiom small: n < 20` at a.c:1:5"), "{text}");
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["checks"][0]["in_doubt"][0]["text"], "axiom small: n < 20");
}

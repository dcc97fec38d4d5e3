//! JUnit's XML: a suite for each file, and a case for each check.

use super::{Check, Digest, Status, escaped};

/// Its attributes; and unless it passes, its element and message.
type Case = (String, Option<(&'static str, String)>);

impl Digest {
    pub fn to_junit(&self) -> String {
        let (checks, mut suites) = (self.distinct(), String::new());
        for own in checks.chunk_by(|a, b| a.place.file == b.place.file) {
            suites += &suite(&own[0].place.file, own.iter().map(|it| self.case(it)).collect());
        }
        if self.is_unchecked() {
            let errors = self.errors.iter().map(|it| {
                it.place.as_ref().map_or(it.text.clone(), |place| format!("{place}: {}", it.text))
            });
            let unchecked = self
                .proofs
                .iter()
                .filter(|it| it.unchecked)
                .map(|it| format!("{} was not checked", it.name));
            let message =
                Vec::from_iter([self.summary()].into_iter().chain(unchecked).chain(errors))
                    .join("\n");
            suites += &suite(
                "quod",
                vec![(
                    r#"classname="quod" name="everything is checked""#.into(),
                    Some(("error", message)),
                )],
            );
        }
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"quod\" time=\"{}\">\n{suites}</testsuites>\n",
            self.seconds
        )
    }

    fn case(&self, check: &Check) -> Case {
        let [function, id, file] =
            [&check.function, &check.id, &check.place.file].map(|it| escaped(it));
        let attributes = format!(
            r#"classname="{function}" name="{id}" file="{file}" line="{}""#,
            check.place.line
        );
        let element =
            if check.status == Status::Refuted && !check.known { "failure" } else { "skipped" };
        (
            attributes,
            (check.status != Status::Proved)
                .then(|| (element, format!("{}: {}", check.place, self.message(check)))),
        )
    }
}

fn suite(name: &str, cases: Vec<Case>) -> String {
    let [failures, errors, skipped] = ["failure", "error", "skipped"]
        .map(|element| cases.iter().flat_map(|it| &it.1).filter(|it| it.0 == element).count());
    let lines = cases.iter().map(|(attributes, outcome)| match outcome {
        None => format!("    <testcase {attributes}/>\n"),
        Some((element, message)) => {
            let (first, all) = (escaped(message.lines().next().unwrap_or_default()), escaped(message));
            format!("    <testcase {attributes}><{element} message=\"{first}\">{all}</{element}></testcase>\n")
        }
    });
    let counts = format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#,
        cases.len()
    );
    format!(
        "  <testsuite name=\"{}\" {counts}>\n{}  </testsuite>\n",
        escaped(name),
        String::from_iter(lines)
    )
}

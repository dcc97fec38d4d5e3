//! SARIF, JUnit and HTML; completions and manual pages.

use serde_json::json;

use crate::sandbox::{SAFE, Sandbox, repository};

const NAME: &str = "a <b>&é.c";
const MIXED: &str = "\
int get(int *p) { return *p; }
int next(int x) {
    int y = x; /* </code><script>\u{1b} */
    return /* é */ (int){y} + 1;
}
";

fn report(format: &str) -> crate::sandbox::Ran {
    Sandbox::with(SAFE)
        .and(NAME, MIXED)
        .quod(&format!("check a.c '{NAME}' --format {format}"))
        .exits(1)
}

#[test]
fn sarif_has_a_code_flow_for_a_refutation_and_no_level_for_the_rest() {
    let log = report("sarif --verbose").json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let failure = results.iter().find(|it| it["properties"]["id"] == "next.overflow.1").unwrap();
    assert_eq!(
        (&log["version"], &failure["ruleId"], &failure["level"]),
        (&json!("2.1.0"), &json!("overflow"), &json!("error"))
    );
    let region = json!({ "startLine": 4, "startColumn": 20, "endLine": 4, "endColumn": 32 });
    assert_eq!(
        failure["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "a%20%3Cb%3E%26%C3%A9.c" }, "region": region })
    );
    let steps = failure["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(steps.last().unwrap()["location"]["message"]["text"], "(int){{y}} + 1");
    assert!(results.iter().any(|it| it["kind"] == "pass"));
    assert!(results.iter().all(|it| (it["kind"] == "fail") == (it["level"] != "none")));
}

#[test]
fn junit_has_a_case_for_each_check() {
    let xml = report("junit")
        .prints(r#"<testsuite name="a &lt;b&gt;&amp;é.c""#)
        .prints(r#"<testcase classname="half" name="half.overflow.1" file="a.c" line="1"/>"#);
    xml.prints(r#"line="4"><failure message="a &lt;b&gt;&amp;é.c:4:20: signed addition overflows"#);
}

#[test]
fn the_page_shows_the_source_as_text() {
    let page = report("html")
        .prints("&lt;/code&gt;&lt;script&gt;␛")
        .prints("<tr class=\"refuted\"><th>4</th>")
        .prints("x = 2147483647")
        .stdout;
    assert!(
        !page.contains("<script") && !page.contains("src=") && !page.contains("<b>&é"),
        "{page}"
    );
}

#[test]
fn every_language_has_every_format() {
    for file in ["philosophers_broken.while", "weak_invariant.while --as-written"] {
        let line = format!("check {}/examples/{file} --format", repository().display());
        let results =
            Sandbox::with(SAFE).quod(&format!("{line} sarif")).json()["runs"][0]["results"].clone();
        assert_ne!(results[0]["kind"], json!(null), "{file}");
    }
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let sandbox = Sandbox::with(SAFE);
    sandbox
        .shell("\"$QUOD\" completions bash >quod.bash && bash -n quod.bash && cat quod.bash")
        .exits(0)
        .prints("--baseline");
    sandbox.quod("man man1").exits(0);
    assert!(
        sandbox.read("man1/quod.1").contains("quod\\-check(1)")
            && sandbox.read("man1/quod-check.1").contains("\\-\\-shard")
    );
}

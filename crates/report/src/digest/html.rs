//! One page of annotated source. It has no script, and loads nothing.

use std::collections::BTreeMap;

use super::{Check, Digest, Status, escaped};
use crate::Detail;
use crate::refutation::shell_line;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;
/// How many findings the top of the page links to, and how many steps each shows.
const LINKS: usize = 100;
const STEPS: usize = 40;

impl Digest {
    /// `read` gives the text of a file, if it is still there.
    pub fn to_html(&self, read: &dyn Fn(&str) -> Option<String>) -> String {
        let (verdict, summary) = (self.verdict.name(), escaped(&self.summary()));
        let mut page = format!(
            "{HEAD}<title>Quod: {verdict}</title>\n<style>\n{}</style>\n",
            include_str!("page.css")
        );
        page += &format!("<h1><span class=\"badge {verdict}\">{verdict}</span> {summary}</h1>\n");
        let checks: Vec<_> = self.distinct().into_iter().enumerate().collect();
        let mut findings: Vec<_> =
            checks.iter().filter(|it| it.1.status != Status::Proved).collect();
        findings.sort_by_key(|it| (it.1.known, it.1.status));
        let links = findings.iter().take(LINKS).map(|(number, check)| {
            format!(
                "<li>{} <a href=\"#check{number}\">{}</a> <code>{}</code></li>\n",
                label(check),
                escaped(&check.place.to_string()),
                escaped(&check.text)
            )
        });
        let more = (findings.len() > LINKS)
            .then(|| format!("<li>and {} more, below</li>\n", findings.len() - LINKS));
        let notes = [("error", &self.errors), ("warning", &self.warnings)].into_iter().flat_map(
            |(heading, notes)| {
                notes.iter().map(move |it| {
                    (
                        heading,
                        it.place
                            .as_ref()
                            .map_or(it.text.clone(), |place| format!("{place}: {}", it.text)),
                    )
                })
            },
        );
        let notes = notes
            .chain(self.boundary(Detail::Full))
            .map(|(heading, rest)| format!("<li><b>{heading}:</b> {}</li>\n", escaped(&rest)));
        page += &format!(
            "<ul>\n{}</ul>\n<ul>\n{}</ul>\n",
            String::from_iter(links.chain(more)),
            String::from_iter(notes)
        );
        for own in checks.chunk_by(|a, b| a.1.place.file == b.1.place.file) {
            page += &self.listing(own, &read(&own[0].1.place.file).unwrap_or_default());
        }
        page + "</html>\n"
    }

    /// `checks` are all those of one file, with their numbers.
    fn listing(&self, checks: &[(usize, &Check)], source: &str) -> String {
        let mut lines: BTreeMap<u32, (&str, Vec<_>)> =
            (1..).zip(source.lines().map(|it| (it, Vec::new()))).collect();
        checks.iter().for_each(|it| lines.entry(it.1.place.line).or_default().1.push(it));
        let mut listing = format!("<h2>{}</h2>\n<table>\n", escaped(&checks[0].1.place.file));
        for (line, (text, own)) in lines {
            let worst = own.iter().map(|it| it.1.status).min().map_or("", Status::name);
            listing += &format!(
                "<tr class=\"{worst}\"><th>{line}</th><td class=\"status\">{worst}</td><td><code>{}</code>",
                escaped(text)
            );
            listing.extend(
                own.iter()
                    .filter(|it| it.1.status != Status::Proved)
                    .map(|it| self.details(it.0, it.1)),
            );
            listing += "</td></tr>\n";
        }
        listing + "</table>\n"
    }

    fn details(&self, number: usize, check: &Check) -> String {
        let mut lines = Vec::from_iter(self.message(check).lines().map(str::to_owned));
        if let Some(found) = &check.counterexample {
            let steps: Vec<_> = found.trace.iter().filter(|it| it.matters).collect();
            let last = &steps[steps.len().saturating_sub(STEPS)..];
            lines.extend(
                last.iter()
                    .map(|it| format!("  {}:{}  {}", it.place.file, it.place.line, it.message())),
            );
            for (member, heading) in [("build", "build the reproducer"), ("replay", "replay")] {
                let words = found
                    .rest
                    .get(member)
                    .and_then(|it| serde_json::from_value::<Vec<String>>(it.clone()).ok());
                lines.extend(words.map(|it| format!("{heading}: {}", shell_line(&it))));
            }
        }
        let (first, rest) = (escaped(&lines[0]), escaped(&lines[1..].join("\n")));
        let state = if check.status == Status::Refuted && !check.known { " open" } else { "" };
        format!(
            "<details id=\"check{number}\"{state}><summary>{} {first}</summary><pre>{rest}</pre></details>",
            label(check)
        )
    }
}

fn label(check: &Check) -> String {
    let (status, known) = (check.status.name(), if check.known { ", known" } else { "" });
    format!("<span class=\"badge {status}\">{status}{known}</span> <b>{}</b>", escaped(&check.kind))
}

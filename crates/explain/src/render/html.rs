//! A page that needs no other file.

use html_escape::encode_text;

use super::drawing::Drawing;
use super::{svg, width};
use crate::Document;
use crate::document::{Block, Text};

/// A cell of up to so many characters stays on one line.
const SHORT: usize = 26;

pub fn render(document: &Document) -> String {
    let (title, body) =
        (encode_text(&document.title), String::from_iter(document.blocks.iter().map(block)));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>\n{}{}</style>\n<h1>{title}</h1>\n{body}</html>\n",
        svg::STYLE,
        include_str!("page.css")
    )
}

/// What is between backquotes is code.
fn prose(words: &str) -> String {
    let parts = words.split('`').map(encode_text).zip([false, true].into_iter().cycle());
    parts
        .map(|(part, is_code)| if is_code { format!("<code>{part}</code>") } else { part.into() })
        .collect()
}

fn cell(text: &Text, depth: usize) -> String {
    let short = if width(&text.words) <= SHORT { " short" } else { "" };
    let indent =
        if depth > 0 { format!(" style=\"padding-left: {}ch\"", 2 * depth) } else { String::new() };
    format!("<td class=\"{}{short}\"{indent}>{}</td>", text.tone.name(), encode_text(&text.words))
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(words) => format!("<h2>{}</h2>\n", prose(words)),
        Block::Paragraph(text) => {
            format!("<p class=\"{}\">{}</p>\n", text.tone.name(), prose(&text.words))
        }
        Block::Table(rows) => {
            let head: String =
                rows[0].iter().map(|it| format!("<th>{}</th>", encode_text(&it.words))).collect();
            let rest: String = rows[1..]
                .iter()
                .map(|row| {
                    format!("<tr>{}</tr>\n", String::from_iter(row.iter().map(|it| cell(it, 0))))
                })
                .collect();
            format!("<table>\n<tr>{head}</tr>\n{rest}</table>\n")
        }
        Block::Listing(lines) => {
            let rows: String = lines
                .iter()
                .map(|it| format!("<tr>{}{}</tr>\n", cell(&it.text, it.depth), cell(&it.note, 0)))
                .collect();
            format!("<table class=\"listing\">\n{rows}</table>\n")
        }
        Block::Graph(graph) => {
            let drawing = Drawing::of(graph);
            svg::picture(drawing.size, "", &svg::graph(&drawing))
        }
    }
}

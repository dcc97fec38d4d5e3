//! For a terminal.

use super::{column_widths, width, wrapped};
use crate::Document;
use crate::document::{Block, Line, Text};

const WIDTH: usize = 110;
/// Notes stand in a column, unless a line is longer than this.
const NOTES: usize = 84;

pub fn render(document: &Document) -> String {
    let blocks = document.blocks.iter().map(|block| match block {
        Block::Heading(words) => vec![words.clone(), "-".repeat(width(words))],
        Block::Paragraph(text) => wrapped(&text.words, WIDTH),
        Block::Table(rows) => table(rows),
        Block::Graph(graph) => table(&graph.table()),
        Block::Listing(lines) => {
            let start = |line: &Line| "  ".repeat(line.depth) + &line.text.words;
            let column = lines
                .iter()
                .map(|it| width(&start(it)))
                .filter(|&it| it <= NOTES)
                .max()
                .unwrap_or(0);
            lines
                .iter()
                .map(|line| format!("{:column$}  {}", start(line), line.note.words))
                .collect()
        }
    });
    let all = [vec![document.title.clone(), "=".repeat(width(&document.title))]]
        .into_iter()
        .chain(blocks);
    Vec::from_iter(
        all.map(|lines| String::from_iter(lines.iter().flat_map(|line| [line.trim_end(), "\n"]))),
    )
    .join("\n")
}

fn table(rows: &[Vec<Text>]) -> Vec<String> {
    let widths = column_widths(rows);
    let cell = |(text, &size): (&Text, &usize)| {
        text.words.clone() + &" ".repeat(size - width(&text.words))
    };
    let mut lines: Vec<_> = rows
        .iter()
        .map(|row| Vec::from_iter(row.iter().zip(&widths).map(cell)).join(" | "))
        .collect();
    lines.insert(1, Vec::from_iter(widths.iter().map(|&it| "-".repeat(it))).join("-+-"));
    lines
}

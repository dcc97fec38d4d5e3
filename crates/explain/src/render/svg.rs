//! One picture, set in a monospaced font so that it can be measured.

use html_escape::encode_text;

use super::drawing::{CHARACTER, Drawing, LINE};
use super::{column_widths, width, wrapped};
use crate::Document;
use crate::document::{Block, Text, Tone};

pub const STYLE: &str = include_str!("style.css");
const MARGIN: f64 = 16.0;
const WIDTH: usize = 100;
const CELL_WIDTH: usize = 56;

#[derive(Default)]
struct Sheet {
    body: String,
    width: f64,
    y: f64,
}

pub fn render(document: &Document) -> String {
    let mut sheet = Sheet { y: MARGIN, ..Sheet::default() };
    sheet.row(&[(0, WIDTH, &Text::from(&document.title))], " strong");
    for block in &document.blocks {
        sheet.y += LINE / 2.0;
        sheet.block(block);
    }
    let start =
        format!("<style>\n{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    picture((sheet.width + MARGIN, sheet.y + MARGIN), &start, &sheet.body)
}

pub fn picture((width, height): (f64, f64), start: &str, body: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" class=\"plain\">\n{start}\
         <marker id=\"arrow\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\">\
         <path d=\"M0 0L8 4L0 8z\" style=\"fill: var(--faint)\"/></marker>\n{body}</svg>\n"
    )
}

pub fn graph(drawing: &Drawing) -> String {
    let centred = |x: f64, y: f64, words: &str, tone: Tone| {
        format!(
            "<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"middle\" class=\"{}\">{}</text>\n",
            y + 5.0,
            tone.name(),
            encode_text(words)
        )
    };
    let curves = drawing.curves.iter().map(|(points, has_arrow)| {
        let points: Vec<_> = points.iter().map(|it| format!("{:.1} {:.1}", it.x, it.y)).collect();
        let arrow = if *has_arrow { " marker-end=\"url(#arrow)\"" } else { "" };
        format!("<path class=\"edge\" d=\"M{}C{}\"{arrow}/>\n", points[0], points[1..].join(" "))
    });
    let nodes = drawing.nodes.iter().map(|(at, size, text)| {
        let (x, y, class) = (at.x - size.x / 2.0, at.y - size.y / 2.0, text.tone.name());
        format!("<rect class=\"node {class}\" x=\"{x:.1}\" y=\"{y:.1}\" width=\"{:.1}\" height=\"{:.1}\" rx=\"{:.1}\"/>\n", size.x, size.y, size.y / 2.0)
            + &centred(at.x, at.y, &text.words, text.tone)
    });
    curves
        .chain(nodes)
        .chain(drawing.labels.iter().map(|(at, words)| centred(at.x, at.y, words, Tone::Plain)))
        .collect()
}

impl Sheet {
    /// Each text at its column, wrapped to its width.
    fn row(&mut self, cells: &[(usize, usize, &Text)], class: &str) {
        let mut height = 0;
        for &(column, limit, text) in cells {
            let (x, lines) = (MARGIN + column as f64 * CHARACTER, wrapped(&text.words, limit + 1));
            for (line, index) in lines.iter().zip(1..).filter(|it| !it.0.is_empty()) {
                let y = self.y + f64::from(index) * LINE - 5.0;
                self.body += &format!(
                    "<text x=\"{x:.1}\" y=\"{y:.1}\" class=\"{}{class}\">{}</text>\n",
                    text.tone.name(),
                    encode_text(line)
                );
                self.width = self.width.max(x + width(line) as f64 * CHARACTER);
            }
            height = height.max(lines.len());
        }
        self.y += height as f64 * LINE;
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading(words) => self.row(&[(0, WIDTH, &Text::from(words))], " strong"),
            Block::Paragraph(text) => self.row(&[(0, WIDTH, text)], ""),
            Block::Table(rows) => {
                let widths: Vec<_> =
                    column_widths(rows).into_iter().map(|it| it.min(CELL_WIDTH)).collect();
                let start = |column: usize| widths[..column].iter().sum::<usize>() + 2 * column;
                for (index, row) in rows.iter().enumerate() {
                    let cells: Vec<_> = row
                        .iter()
                        .enumerate()
                        .map(|(column, it)| (start(column), widths[column], it))
                        .collect();
                    self.row(&cells, if index == 0 { " strong" } else { "" });
                    let end = MARGIN + (start(widths.len()) - 2) as f64 * CHARACTER;
                    self.body += &format!(
                        "<path class=\"rule\" d=\"M{MARGIN} {:.1}H{end:.1}\"/>\n",
                        self.y + 2.0
                    );
                    (self.y, self.width) = (self.y + 4.0, self.width.max(end));
                }
            }
            Block::Listing(lines) => {
                let column = lines
                    .iter()
                    .map(|it| 2 * it.depth + width(&it.text.words).min(WIDTH))
                    .max()
                    .unwrap_or(0);
                lines.iter().for_each(|it| {
                    self.row(
                        &[(2 * it.depth, WIDTH, &it.text), (column + 2, CELL_WIDTH, &it.note)],
                        "",
                    )
                });
            }
            Block::Graph(drawn) => {
                let drawing = Drawing::of(drawn);
                self.body += &format!(
                    "<g transform=\"translate({MARGIN} {:.1})\">\n{}</g>\n",
                    self.y,
                    graph(&drawing)
                );
                (self.y, self.width) =
                    (self.y + drawing.size.1, self.width.max(MARGIN + drawing.size.0));
            }
        }
    }
}

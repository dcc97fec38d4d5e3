//! Documents in each format.

mod drawing;
mod html;
mod latex;
mod svg;
mod text;

use crate::Document;
use crate::document::{Text, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Html,
    Latex,
    Svg,
}

impl Document {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => self.file.clone().unwrap_or_else(|| text::render(self)),
            Format::Html => html::render(self),
            Format::Latex => latex::render(self),
            Format::Svg => svg::render(self),
        }
    }
}

impl Tone {
    /// Its class, and its colour in LaTeX.
    fn name(self) -> &'static str {
        ["plain", "faint", "accent", "good", "bad"][self as usize]
    }
}

fn width(words: &str) -> usize {
    words.chars().count()
}

fn column_widths(rows: &[Vec<Text>]) -> Vec<usize> {
    (0..rows[0].len())
        .map(|column| rows.iter().map(|row| width(&row[column].words)).max().unwrap_or(0))
        .collect()
}

/// Broken at spaces, into at least one line.
fn wrapped(words: &str, limit: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in words.split(' ') {
        match lines.last_mut().expect("there is one") {
            last if last.is_empty() => *last += word,
            last if width(last) + width(word) < limit => *last += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

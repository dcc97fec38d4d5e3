//! What a view is made of, before it has a format.

use quod_report::printable;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Accent,
    Good,
    Bad,
}

/// On one line, with no control character.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub words: String,
    pub tone: Tone,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub depth: usize,
    pub text: Text,
    pub note: Text,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Text>,
    pub edges: Vec<(usize, usize, String)>,
}

pub enum Block {
    Heading(String),
    Paragraph(Text),
    /// The first row is the head.
    Table(Vec<Vec<Text>>),
    Listing(Vec<Line>),
    Graph(Graph),
}

pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
    /// What it is as text, if that is a file for another tool.
    pub(crate) file: Option<String>,
    /// Whether it shows a proof that does not go through.
    pub has_gap: bool,
}

impl Tone {
    pub fn of(self, words: impl AsRef<str>) -> Text {
        let words = Vec::from_iter(words.as_ref().split_whitespace()).join(" ");
        Text { words: printable(&words).into(), tone: self }
    }

    pub fn verdict(is_good: bool) -> Tone {
        if is_good { Tone::Good } else { Tone::Bad }
    }
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(words: T) -> Text {
        Tone::Plain.of(words)
    }
}

impl Line {
    pub fn new(depth: usize, text: impl Into<Text>, note: impl Into<Text>) -> Line {
        Line { depth, text: text.into(), note: note.into() }
    }
}

impl Graph {
    /// Its edges, for where there is no room or no way to draw it.
    pub fn table(&self) -> Vec<Vec<Text>> {
        let rows = self.edges.iter().map(|(from, to, label)| {
            vec![self.nodes[*from].clone(), self.nodes[*to].clone(), label.into()]
        });
        [vec!["From".into(), "To".into(), "Edge".into()]].into_iter().chain(rows).collect()
    }
}

impl Document {
    pub(crate) fn new(title: impl AsRef<str>) -> Document {
        Document { title: Text::from(title).words, blocks: Vec::new(), file: None, has_gap: false }
    }

    pub(crate) fn heading(&mut self, words: impl AsRef<str>) {
        self.blocks.push(Block::Heading(Text::from(words).words));
    }

    pub(crate) fn say(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// One with no rows is left out, and so is an empty column.
    pub(crate) fn table<H: Into<Text>>(
        &mut self,
        head: impl IntoIterator<Item = H>,
        rows: impl IntoIterator<Item = Vec<Text>>,
    ) {
        let mut all: Vec<Vec<Text>> =
            [head.into_iter().map(Into::into).collect()].into_iter().chain(rows).collect();
        for column in (0..all[0].len()).rev() {
            if all[1..].iter().all(|row| row[column].words.is_empty()) {
                all.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self.blocks.extend((!all[0].is_empty()).then_some(Block::Table(all)));
    }

    pub(crate) fn listing(&mut self, lines: impl IntoIterator<Item = Line>) {
        self.blocks.push(Block::Listing(lines.into_iter().collect()));
    }

    pub(crate) fn file(&mut self, text: String) {
        self.listing(
            text.lines().map(|line| Line::new(usize::from(line.starts_with(' ')), line, "")),
        );
        self.file = Some(text);
    }

    pub(crate) fn graph(&mut self, mut graph: Graph) {
        /// A larger one takes long to lay out, and no one could read it.
        const MAX_DRAWN: usize = 150;
        graph.edges.iter_mut().for_each(|edge| edge.2 = Text::from(&edge.2).words);
        let is_drawn = (1..=MAX_DRAWN).contains(&graph.edges.len());
        self.blocks.push(if is_drawn { Block::Graph(graph) } else { Block::Table(graph.table()) });
    }
}

//! A document for pdfLaTeX, whose tables and pictures can be pasted into slides.

use super::drawing::Drawing;
use super::{column_widths, wrapped};
use crate::Document;
use crate::document::{Block, Text};

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{amssymb,graphicx,tikz}
\definecolor{plain}{HTML}{1C2330}
\definecolor{faint}{HTML}{667085}
\definecolor{accent}{HTML}{1D5FD1}
\definecolor{good}{HTML}{137A3F}
\definecolor{bad}{HTML}{C2292E}
\newsavebox{\quodbox}
\newcommand{\quodfit}[1]{\sbox{\quodbox}{#1}%
  \ifdim\wd\quodbox>\linewidth\sbox{\quodbox}{\resizebox{\linewidth}{!}{\usebox{\quodbox}}}\fi
  \ifdim\dimexpr\ht\quodbox+\dp\quodbox>0.85\textheight\sbox{\quodbox}{\resizebox*{!}{0.85\textheight}{\usebox{\quodbox}}}\fi
  \par\medskip\usebox{\quodbox}\par\medskip}
\setlength{\parindent}{0pt}
\pagestyle{empty}
\begin{document}
";

#[rustfmt::skip]
const SIGNS: [(char, &str); 30] = [
    ('≤', r"\le"), ('≥', r"\ge"), ('≠', r"\ne"), ('¬', r"\neg"), ('∧', r"\land"), ('∨', r"\lor"),
    ('→', r"\to"), ('↔', r"\leftrightarrow"), ('⇒', r"\Rightarrow"), ('⇔', r"\Leftrightarrow"),
    ('∀', r"\forall"), ('∃', r"\exists"), ('∈', r"\in"), ('∞', r"\infty"), ('⊤', r"\top"),
    ('⊥', r"\bot"), ('⊢', r"\vdash"), ('≡', r"\equiv"), ('·', r"\cdot"), ('⋅', r"\cdot"),
    ('×', r"\times"), ('−', "-"), ('…', r"\dots"), ('ψ', r"\psi"), ('φ', r"\varphi"), ('′', "'"),
    ('≔', ":="), ('⦇', "(|"), ('⦈', "|)"), ('⟹', r"\Longrightarrow"),
];
const ACCENTED: &str = "àáâãäåçèéêëìíîïñòóôõöøùúûüýÿÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝß";
const CELL_WIDTH: usize = 64;
const LINE_WIDTH: usize = 110;
/// TeX cannot measure a much taller box.
const MAX_ROWS: usize = 36;
/// Points for each pixel, so that the font fits the room that it has.
const SCALE: f64 = 0.625;

pub fn render(document: &Document) -> String {
    let body: String = document.blocks.iter().map(block).collect();
    format!("{PREAMBLE}\\section*{{{}}}\n{body}\\end{{document}}\n", escaped(&document.title))
}

fn escaped(words: &str) -> String {
    let one = |sign: char| match SIGNS.iter().find(|it| it.0 == sign) {
        Some((_, command)) => format!("\\ensuremath{{{command}}}"),
        None if sign.is_ascii_alphanumeric()
            || " ()*+,./:;=@".contains(sign)
            || ACCENTED.contains(sign) =>
        {
            sign.into()
        }
        None if "!?-'".contains(sign) => format!("{sign}{{}}"),
        None if sign.is_ascii() => format!("\\texttt{{\\char{}}}", sign as u32),
        None if ('₀'..='₉').contains(&sign) => {
            format!("\\ensuremath{{_{}}}", sign as u32 - '₀' as u32)
        }
        None => format!("U+{:04X}", sign as u32),
    };
    words.chars().map(one).collect()
}

fn prose(words: &str) -> String {
    let parts = words.split('`').map(escaped).zip([false, true].into_iter().cycle());
    parts
        .map(|(part, is_code)| if is_code { format!("\\texttt{{{part}}}") } else { part })
        .collect()
}

fn code(text: &Text, limit: usize) -> String {
    let lines: Vec<_> = wrapped(&text.words, limit)
        .iter()
        .map(|it| format!("\\texttt{{\\textcolor{{{}}}{{{}}}}}", text.tone.name(), escaped(it)))
        .collect();
    match &lines[..] {
        _ if text.words.is_empty() => String::new(),
        [only] => only.clone(),
        _ => {
            format!("\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{}\\end{{tabular}}", lines.join(" \\\\ "))
        }
    }
}

fn tables(columns: usize, head: &str, rows: Vec<String>) -> String {
    let table = |rows: &[String]| {
        format!(
            "\\quodfit{{\\begin{{tabular}}{{{}}}\n{head}{} \\\\\n\\end{{tabular}}}}\n",
            "l".repeat(columns),
            rows.join(" \\\\\n")
        )
    };
    rows.chunks(MAX_ROWS).map(table).collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(words) => format!("\\subsection*{{{}}}\n", prose(words)),
        Block::Paragraph(text) => {
            format!("\\textcolor{{{}}}{{{}}}\\par\n", text.tone.name(), prose(&text.words))
        }
        Block::Table(rows) => {
            let head = Vec::from_iter(
                rows[0].iter().map(|it| format!("\\textbf{{{}}}", escaped(&it.words))),
            )
            .join(" & ");
            let rest = rows[1..]
                .iter()
                .map(|row| Vec::from_iter(row.iter().map(|it| code(it, CELL_WIDTH))).join(" & "));
            tables(column_widths(rows).len(), &format!("{head} \\\\ \\hline\n"), rest.collect())
        }
        Block::Listing(lines) => {
            let rows = lines.iter().map(|it| {
                format!(
                    "\\hspace*{{{}em}}{} & {}",
                    it.depth,
                    code(&it.text, LINE_WIDTH),
                    code(&it.note, CELL_WIDTH)
                )
            });
            tables(2, "", rows.collect())
        }
        Block::Graph(graph) => picture(&Drawing::of(graph)),
    }
}

fn picture(drawing: &Drawing) -> String {
    let at = |point: &layout::core::geometry::Point| format!("({:.1}, {:.1})", point.x, -point.y);
    let curves = drawing.curves.iter().map(|(points, has_arrow)| {
        let pieces: String = points[1..]
            .chunks(3)
            .map(|it| format!(" .. controls {} and {} .. {}", at(&it[0]), at(&it[1]), at(&it[2])))
            .collect();
        format!(
            "\\draw[faint{}] {}{pieces};\n",
            if *has_arrow { ", -stealth" } else { "" },
            at(&points[0])
        )
    });
    let nodes = drawing.nodes.iter().map(|(centre, size, text)| {
        let (width, height) = (size.x * SCALE, size.y * SCALE);
        let shape = format!("inner sep=0pt, minimum width={width:.1}pt, minimum height={height:.1}pt, rounded corners={:.1}pt", height / 2.0);
        format!("\\node[draw={}, {shape}] at {} {{{}}};\n", text.tone.name(), at(centre), code(text, usize::MAX))
    });
    let labels = drawing.labels.iter().map(|(centre, words)| {
        format!("\\node at {} {{{}}};\n", at(centre), code(&words.into(), usize::MAX))
    });
    format!(
        "\\quodfit{{\\begin{{tikzpicture}}[x={SCALE}pt, y={SCALE}pt]\n{}\\end{{tikzpicture}}}}\n",
        String::from_iter(curves.chain(nodes).chain(labels))
    )
}

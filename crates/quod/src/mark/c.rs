//! The pieces of C: tokens after preprocessing, and ACSL's clauses.

use quod_c::Compiled;

use super::outline::Piece;

const ADDED: [&str; 7] = ["loop", "assert", "check", "lemma", "logic", "predicate", "decreases"];
#[rustfmt::skip]
const FIXED: [&str; 19] = [
    "admit", "allocates", "assumed", "assumes", "axiom", "axiomatic", "behavior", "complete", "disjoint",
    "ensures", "exits", "frees", "ghost", "global", "inductive", "requires", "terminates", "type", "verified",
];

pub fn pieces(compiled: &Compiled) -> Vec<Piece> {
    let (sources, mut pieces) = (&compiled.syntax.sources, Vec::new());
    let (mut clause, mut is_annotation) = (Vec::<(String, u32)>::new(), false);
    for (token, spelling) in quod_c::telling_tokens(compiled) {
        let (word, edge) =
            (String::from_utf8_lossy(spelling).into_owned(), sources.opens_annotation(token));
        // A `;` also ends the variables of a quantifier.
        let is_keyword =
            ADDED.iter().chain(&FIXED).chain(&["assigns", "for", "}"]).any(|it| *it == word);
        if edge.is_some() || is_keyword && clause.last().is_some_and(|it| it.0 == ";") {
            pieces.extend(piece(std::mem::take(&mut clause)));
        }
        match (edge, sources.locate(token).line) {
            (Some(opens), _) => is_annotation = opens,
            (None, line) if is_annotation => clause.push((word, line)),
            (None, line) => pieces.push(Piece::fixed(word, line)),
        }
    }
    pieces.extend(quod_c::layouts(compiled).map(|it| Piece::fixed(format!("the layout {it}"), 1)));
    pieces.extend(quod_c::links(compiled).map(|it| Piece::fixed(it, 1)));
    pieces
}

fn piece(clause: Vec<(String, u32)>) -> Option<Piece> {
    let (line, words) = (clause.first()?.1, Vec::from_iter(clause.iter().map(|it| it.0.as_str())));
    let name = words.windows(2).find(|pair| {
        ["(", "{", "="].contains(&pair[1]) && ["logic", "predicate"].contains(&words[0])
    });
    Some(Piece {
        text: words.join(" "),
        line,
        may_be_added: ADDED.contains(&words[0]) && !words.iter().any(|it| FIXED.contains(it)),
        defines: name.map(|pair| pair[0].into()),
    })
}

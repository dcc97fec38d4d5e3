//! A solution is its template with parts added that are themselves checked.

use quod_ir::{FileId, Program};
use quod_while::Language;

use super::{c, small};
use crate::input::Input;

/// A token of C, a clause, or the heading of a statement.
pub struct Piece {
    pub text: String,
    pub line: u32,
    /// Whether it proves something, and changes the meaning of nothing.
    pub may_be_added: bool,
    /// The name that it defines.
    pub defines: Option<String>,
}

impl Piece {
    pub fn fixed(text: impl Into<String>, line: u32) -> Piece {
        Piece { text: text.into(), line, may_be_added: false, defines: None }
    }
}

fn pieces(input: &Input) -> Vec<Piece> {
    match (input.c(), input.small_language()) {
        (Some(compiled), _) => c::pieces(compiled),
        (None, language) => small::pieces(
            language.unwrap_or(Language::While),
            &input.program().sources.files[FileId(0)].text,
        ),
    }
}

/// The first way in which `solution` is not a solution of `template`.
pub fn difference(template: &Input, solution: &Input) -> Option<String> {
    if let Some(added) = beyond(trusted(solution.program()), trusted(template.program())) {
        let is_opening = solution.c().is_none() && added.starts_with("entry-state");
        let help = if is_opening {
            "; a tableau's first line is assumed, so start with `(| true |)`"
        } else {
            ""
        };
        return Some(format!("it adds what is taken on trust: {added}{help}"));
    }
    let (own, given) = (pieces(template), pieces(solution));
    let is_used = |name: &String| own.iter().any(|it| it.text.split(' ').any(|word| word == name));
    let mut expected = own.iter().peekable();
    for piece in &given {
        if expected.next_if(|it| it.text == piece.text).is_none()
            && (!piece.may_be_added || piece.defines.as_ref().is_some_and(is_used))
        {
            let wanted =
                expected.peek().map_or("nothing more".into(), |it| format!("`{}`", it.text));
            return Some(format!(
                "line {}: it has `{}` where the template has {wanted}",
                piece.line, piece.text
            ));
        }
    }
    let missing = expected
        .next()
        .map(|it| it.text.clone())
        .or_else(|| beyond(checks(template.program()), checks(solution.program())));
    missing.map(|it| format!("it lacks the template's `{it}`"))
}

fn trusted(program: &Program) -> Vec<String> {
    program.trusted.iter().map(|it| format!("{} {}", it.kind, it.text)).collect()
}

fn checks(program: &Program) -> Vec<String> {
    let checks =
        program.checks.values().map(|it| format!("{} check in {}", it.kind.name(), it.function));
    checks.chain(program.entries.values().map(|it| format!("entry {}", it.function))).collect()
}

/// The first of `all` that `allowed` does not have as often. Spaces do not count.
fn beyond(all: Vec<String>, allowed: Vec<String>) -> Option<String> {
    let bare = |text: &str| String::from_iter(text.split_whitespace());
    let mut allowed: Vec<_> = allowed.iter().map(|it| bare(it)).collect();
    all.into_iter().find(|item| {
        allowed.iter().position(|it| *it == bare(item)).map(|at| allowed.swap_remove(at)).is_none()
    })
}

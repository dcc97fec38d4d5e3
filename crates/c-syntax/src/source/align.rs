//! Matches a line of the preprocessor's output with the original text.
//!
//! A name of the original that is missing from the output is a macro. The original is then a
//! pattern in which each use of a macro stands for any run of tokens. The macro's arguments are
//! patterns in turn, and are searched for within that run.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::file::Text;
use crate::lex::{Lexeme, Tok};

/// The steps of matching that one line may take; after that its places are only approximate.
const BUDGET: usize = 1_000_000;
const MAX_DEPTH: u32 = 32;
const MAX_MACROS: usize = 500;

/// One token, or one use of a macro with its arguments, as indices of original tokens.
struct Item {
    tokens: Range<usize>,
    is_macro: bool,
}

struct Aligner<'a> {
    text: &'a [u8],
    original: &'a [Lexeme],
    output: &'a [(Tok, &'a [u8])],
    spellings: FxHashSet<&'a [u8]>,
    places: Vec<Range<usize>>,
    budget: usize,
}

/// The bytes of `text` that each `output` token of that line comes from.
pub(super) fn align(text: &Text, line: u32, output: &[(Tok, &[u8])]) -> Option<Vec<Range<usize>>> {
    let original = text.lexemes();
    let first = original.partition_point(|lexeme| lexeme.line < line);
    let end = original.partition_point(|lexeme| lexeme.line <= line);
    let whole = match &original[first..end] {
        [] => text.line(line)?,
        lexemes => lexemes[0].start..lexemes[lexemes.len() - 1].end,
    };
    let mut aligner = Aligner {
        text: &text.bytes,
        original,
        output,
        spellings: output.iter().map(|token| token.1).collect(),
        places: vec![whole; output.len()],
        budget: BUDGET,
    };
    // The line may start within the arguments of a macro whose output is on an earlier line.
    let after_brackets =
        (first..end).filter(|&at| original[at].kind == Tok::RParen).map(|at| at + 1);
    for start in std::iter::once(first).chain(after_brackets).take(MAX_DEPTH as usize) {
        let pattern = aligner.pattern(start..end);
        for balanced in [true, false] {
            let mut bounds = Vec::new();
            let goal = Goal { limit: output.len(), to_limit: true, balanced };
            if aligner.matches(&pattern, 0, goal, &mut bounds) {
                aligner.assign(&pattern, &bounds, 0);
                return Some(aligner.places);
            }
        }
    }
    aligner.align_common_ends(first..end);
    Some(aligner.places)
}

#[derive(Clone, Copy)]
struct Goal {
    limit: usize,
    /// Whether the match must end at `limit`.
    to_limit: bool,
    /// Whether the output of each macro closes the brackets that it opens.
    balanced: bool,
}

impl Aligner<'_> {
    fn spelling(&self, at: usize) -> &[u8] {
        &self.text[self.original[at].start..self.original[at].end]
    }

    fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.original[tokens.start].start..self.original[tokens.end - 1].end
    }

    fn pattern(&self, tokens: Range<usize>) -> Vec<Item> {
        let mut items = Vec::new();
        let mut at = tokens.start;
        while at < tokens.end {
            let is_macro = self.original[at].kind == Tok::Identifier
                && self.spelling(at).is_ascii()
                && !self.spellings.contains(self.spelling(at));
            let end = if is_macro { self.after_arguments(at + 1) } else { at + 1 };
            items.push(Item { tokens: at..end, is_macro });
            at = end;
        }
        items
    }

    fn after_arguments(&self, open: usize) -> usize {
        let mut depth = 0;
        for (at, lexeme) in self.original.iter().enumerate().skip(open) {
            depth += i32::from(lexeme.kind == Tok::LParen) - i32::from(lexeme.kind == Tok::RParen);
            if depth <= 0 {
                return if at == open { open } else { at + 1 };
            }
        }
        open
    }

    /// Whether `pattern` matches from `at` on. Adds to `bounds` where each item starts, and the end.
    fn matches(
        &mut self,
        pattern: &[Item],
        mut at: usize,
        goal: Goal,
        bounds: &mut Vec<usize>,
    ) -> bool {
        for (index, item) in pattern.iter().enumerate() {
            bounds.push(at);
            if self.budget == 0 {
                return false;
            }
            self.budget -= 1;
            if item.is_macro {
                let rest = &pattern[index + 1..];
                return rest.iter().filter(|item| item.is_macro).nth(MAX_MACROS).is_none()
                    && self.matches_after_macro(rest, at, goal, bounds);
            }
            let spelling = self.spelling(item.tokens.start);
            if at == goal.limit || spelling.is_ascii() && self.output[at].1 != spelling {
                return false;
            }
            at += 1;
        }
        bounds.push(at);
        !goal.to_limit || at == goal.limit
    }

    /// Gives a macro the shortest output from `start` on that lets `rest` match, or else none.
    fn matches_after_macro(
        &mut self,
        rest: &[Item],
        start: usize,
        goal: Goal,
        bounds: &mut Vec<usize>,
    ) -> bool {
        let known = bounds.len();
        let mut depth = 0;
        for end in start + 1..=goal.limit {
            depth += self.output[end - 1].0.bracket();
            if goal.balanced && depth < 0 || self.budget == 0 {
                break;
            }
            self.budget -= 1;
            let may_end = match rest.is_empty() && !goal.to_limit {
                true => depth == 0 && (end == goal.limit || ends_argument(self.output[end].0)),
                false => depth == 0 || !goal.balanced,
            };
            if may_end && self.matches(rest, end, goal, bounds) {
                return true;
            }
            bounds.truncate(known);
        }
        self.matches(rest, start, goal, bounds)
    }

    fn assign(&mut self, pattern: &[Item], bounds: &[usize], depth: u32) {
        for (item, bounds) in pattern.iter().zip(bounds.windows(2)) {
            let place = self.bytes(&item.tokens);
            self.places[bounds[0]..bounds[1]].fill(place);
            self.find_arguments(item, bounds[0]..bounds[1], depth);
        }
    }

    /// Finds the arguments of a macro within its output.
    fn find_arguments(&mut self, item: &Item, output: Range<usize>, depth: u32) {
        if item.tokens.len() < 4 || depth > MAX_DEPTH {
            return;
        }
        let mut arguments = Vec::new();
        let (mut start, mut nesting) = (item.tokens.start + 2, 0);
        for at in item.tokens.clone().skip(2) {
            let kind = self.original[at].kind;
            nesting += i32::from(kind == Tok::LParen) - i32::from(kind == Tok::RParen);
            if nesting < 0 || nesting == 0 && kind == Tok::Comma {
                arguments.push(start..at);
                start = at + 1;
            }
        }
        // A longer argument may hold a shorter one, so it comes later and wins.
        arguments.sort_by_key(|argument| argument.len());
        for argument in arguments {
            match &self.pattern(argument)[..] {
                [] => {}
                [only] if only.is_macro => self.find_arguments(only, output.clone(), depth + 1),
                pattern => self.find(pattern, output.clone(), depth + 1),
            }
        }
    }

    fn find(&mut self, pattern: &[Item], output: Range<usize>, depth: u32) {
        let goal = Goal { limit: output.end, to_limit: false, balanced: true };
        let mut bounds = Vec::new();
        let mut at = output.start;
        while at < output.end && self.budget > 0 {
            let may_start = !pattern[0].is_macro
                || at == output.start
                || matches!(self.output[at - 1].0, Tok::LParen | Tok::LBracket | Tok::Comma);
            bounds.clear();
            if may_start && self.matches(pattern, at, goal, &mut bounds) {
                self.assign(pattern, &bounds, depth);
                at = bounds[pattern.len()].max(at + 1);
            } else {
                at += 1;
            }
        }
    }

    /// Places the tokens that both sides start with, and those that both end with.
    fn align_common_ends(&mut self, tokens: Range<usize>) {
        let outputs = 0..self.output.len();
        let is_same = |&(at, output): &(usize, usize)| self.spelling(at) == self.output[output].1;
        let suffix = tokens.clone().rev().zip(outputs.clone().rev()).take_while(is_same);
        let prefix = (tokens.start..self.original.len()).zip(outputs).take_while(is_same);
        for (at, output) in suffix.chain(prefix).collect::<Vec<_>>() {
            self.places[output] = self.bytes(&(at..at + 1));
        }
    }
}

fn ends_argument(next: Tok) -> bool {
    next.bracket() < 0 || matches!(next, Tok::Comma | Tok::Semicolon)
}

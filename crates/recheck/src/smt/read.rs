//! Terms of SMT-LIB, as trees.

use super::operator::NAMES;
use super::{Expr, Op, Sort};

const MAX_DEPTH: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sexp {
    /// Without any bars around it.
    Atom(String),
    List(Vec<Sexp>),
}

impl Sexp {
    /// `None` unless the text is exactly one.
    pub fn parse(text: &str) -> Option<Sexp> {
        let (mut open, mut rest) = (vec![Vec::new()], text.trim_start());
        while let Some(first) = rest.chars().next() {
            let (item, after) = match first {
                '(' if open.len() < MAX_DEPTH => {
                    open.push(Vec::new());
                    (None, &rest[1..])
                }
                '(' => return None,
                ')' => (Some(Sexp::List(open.pop()?)), &rest[1..]),
                '|' => rest[1..].split_once('|').map(|it| (Some(Sexp::Atom(it.0.into())), it.1))?,
                _ => {
                    let end = rest.find(|c: char| c.is_whitespace() || "()|".contains(c));
                    let (atom, after) = rest.split_at(end.unwrap_or(rest.len()));
                    (Some(Sexp::Atom(atom.into())), after)
                }
            };
            open.last_mut()?.extend(item);
            rest = after.trim_start();
        }
        let [whole] = <[_; 1]>::try_from(open).ok()?;
        <[_; 1]>::try_from(whole).ok().map(|[only]| only)
    }

    pub fn atom(&self) -> Option<&str> {
        if let Sexp::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn list(&self) -> Option<&[Sexp]> {
        if let Sexp::List(items) = self { Some(items) } else { None }
    }

    /// Itself, or all its items if they are atoms.
    fn atoms(&self) -> Option<Vec<&str>> {
        self.list().unwrap_or(std::slice::from_ref(self)).iter().map(Sexp::atom).collect()
    }

    pub fn sort(&self) -> Option<Sort> {
        match self.atoms()?[..] {
            ["Bool"] => Some(Sort::Bool),
            ["Int"] => Some(Sort::Int),
            ["_", "BitVec", width] => width_of(width).map(Sort::Bits),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<Expr> {
        match self.atoms()?[..] {
            [truth @ ("true" | "false")] => Some(Expr::truth(truth == "true")),
            [digits] => digits.parse().ok().map(Expr::int),
            ["-", digits] => digits.parse::<i128>().ok()?.checked_neg().map(Expr::int),
            ["_", value, width] => {
                Some(Expr::bits(width_of(width)?, value.strip_prefix("bv")?.parse().ok()?))
            }
            _ => None,
        }
    }

    pub fn operator(&self) -> Option<Op> {
        match self.atoms()?[..] {
            [name] => NAMES
                .iter()
                .find(|it| !name.is_empty() && [it.1, it.2].contains(&name))
                .map(|it| it.0),
            ["_", "extract", high, low] => {
                let (high, low): (u32, u32) = (high.parse().ok()?, low.parse().ok()?);
                Some(Op::Extract { low, width: high.checked_sub(low)?.checked_add(1)? })
            }
            ["_", name @ ("sign_extend" | "zero_extend"), by] => {
                Some(Op::Extend { by: by.parse().ok()?, is_signed: name == "sign_extend" })
            }
            ["_", "int2bv", width] => width_of(width).map(Op::ToBits),
            _ => None,
        }
    }
}

fn width_of(text: &str) -> Option<u32> {
    text.parse().ok().filter(|width| (1..=128).contains(width))
}

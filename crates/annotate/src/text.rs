//! Pieces of an expression, which know when they need parentheses.

use std::fmt;

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It is put in parentheses wherever it is an operand.
    Whole,
    Implication,
    Disjunction,
    Conjunction,
    Comparison,
    Sum,
    Product,
    Prefix,
    Postfix,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    string: String,
    level: Level,
    /// The first and last terms, if it is a chain of `<` and `<=`.
    ends: Option<[String; 2]>,
}

impl Text {
    pub fn new(string: impl Into<String>, level: Level) -> Text {
        Text { string: string.into(), level, ends: None }
    }

    pub fn atom(string: impl Into<String>) -> Text {
        Text::new(string, Level::Postfix)
    }

    /// As an operand that must be at least this tight.
    pub fn within(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.string) } else { self.string.clone() }
    }

    pub fn len(&self) -> usize {
        self.string.len()
    }

    pub fn compare(left: &Text, sign: &str, right: &Text) -> Text {
        let ends = [left, right].map(|it| it.within(Level::Sum));
        let string = format!("{} {sign} {}", ends[0], ends[1]);
        Text { string, level: Level::Comparison, ends: matches!(sign, "<" | "<=").then_some(ends) }
    }

    /// One part stands alone.
    pub fn joined(mut parts: Vec<Text>, sign: &str, operands: Level, level: Level) -> Text {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let parts: Vec<_> = parts.iter().map(|it| it.within(operands)).collect();
        Text::new(parts.join(sign), level)
    }

    pub fn list(parts: Vec<Text>) -> Text {
        Text::joined(parts, ", ", Level::Whole, Level::Whole)
    }

    /// `a < b` and `b < c` as `a < b < c`.
    fn then(&self, next: &Text) -> Option<Text> {
        let ([first, middle], [same, last]) = (self.ends.as_ref()?, next.ends.as_ref()?);
        let rest = next.string.strip_prefix(middle.as_str()).filter(|_| middle == same)?;
        let (string, ends) = (format!("{self}{rest}"), Some([first.clone(), last.clone()]));
        // `x <= 0 <= y` hides two unrelated facts.
        middle.parse::<i128>().is_err().then_some(Text { string, ends, ..*self })
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.string)
    }
}

/// Conjuncts without repeats, and with the comparisons that share a term made into chains.
pub fn chained(conjuncts: Vec<Text>) -> Vec<Text> {
    let mut chains: Vec<Text> = Vec::new();
    for (index, conjunct) in conjuncts.iter().enumerate() {
        if !conjuncts[..index].contains(conjunct) {
            chains.push(conjunct.clone());
        }
    }
    let link = |chains: &[Text]| {
        let mut pairs =
            (0..chains.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
        pairs.find_map(|(early, late)| {
            let (a, b) = (&chains[early], &chains[late]);
            Some((early, late, a.then(b).or_else(|| b.then(a))?))
        })
    };
    while let Some((early, late, chain)) = link(&chains) {
        chains[early] = chain;
        chains.remove(late);
    }
    chains
}

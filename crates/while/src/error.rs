//! Why an input was refused.

use crate::syntax::Span;

/// It displays as `line:column: message`; `help` is for the caller to show.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", span.map(|it| format!("{}: ", it.start)).unwrap_or_default())]
pub struct Error {
    pub message: String,
    pub span: Option<Span>,
    /// What to do about it.
    pub help: Option<String>,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None }
    }

    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::new(message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Helps with the `known` names that are most like `name`, or else with `fallback`.
    pub fn suggest<'a>(
        self,
        name: &str,
        known: impl Iterator<Item = &'a str>,
        fallback: &str,
    ) -> Self {
        const MAX_EDITS: usize = 2;
        let distances = known.map(|other| (strsim::damerau_levenshtein(name, other), other));
        match distances.min() {
            Some((edits, nearest)) if edits <= MAX_EDITS && edits < name.len() => {
                self.help(format!("did you mean `{nearest}`?"))
            }
            _ => self.help(fallback),
        }
    }
}

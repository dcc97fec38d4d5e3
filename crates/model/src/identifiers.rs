//! Names for C and Promela, which allow fewer than While does.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct Identifiers(FxHashSet<String>);

impl Identifiers {
    /// It differs from all the earlier ones. The prefix keeps it from being a keyword or a macro.
    pub fn fresh(&mut self, prefix: &str, name: &str) -> String {
        const MAX_LENGTH: usize = 48;
        let plain = name
            .trim_end_matches(']')
            .chars()
            .map(|it| if it.is_ascii_alphanumeric() { it } else { '_' });
        let stem: String = prefix.chars().chain(plain.take(MAX_LENGTH)).collect();
        let mut candidates =
            [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        candidates.find(|it| self.0.insert(it.clone())).unwrap_or_default()
    }
}

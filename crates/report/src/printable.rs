//! Small pieces of text, and users' text made safe for a terminal.

use std::borrow::Cow;

/// `text` with a visible sign, one character for one, in place of each character but the tab that
/// a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    const CONTROL_PICTURES: u32 = 0x2400;
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let sign = |c: char| match c {
        _ if !is_obeyed(c) => c,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or('?'),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(sign).collect()
}

/// Control characters, and those that reorder the text around them.
pub(crate) fn is_obeyed(c: char) -> bool {
    c != '\t' && c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, cut to at most `width` characters.
pub(crate) fn abridged(text: &str, width: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.chars().nth(width) {
        Some(_) => line.chars().take(width - 3).chain("...".chars()).collect(),
        None => line,
    }
}

/// Such as "1 check" or "2 checks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as "n = 1", or "p is not NULL".
pub(crate) fn equation(name: &str, value: &str) -> String {
    format!("{name} {} {value}", if value.starts_with("not ") { "is" } else { "=" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_signs_and_keep_their_columns() {
        assert_eq!(printable("é\t\x1b[2J\u{9b}\u{202e}\n"), "é\t␛[2J\u{fffd}\u{fffd}␊");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(abridged("a +\n\tb", 5), "a + b");
        assert_eq!(abridged("ééééééé", 6), "ééé...");
    }
}

//! The files that C text names. The preprocessor would read any, so only plain `#include`s of
//! relative paths get through. Comments and strings are not told from code: in doubt, it refuses.

use crate::Fault;
use crate::folder::is_below;

const READING: [&str; 5] = ["include", "include_next", "import", "embed", "line"];

pub fn of(text: &str) -> Result<Vec<String>, Fault> {
    let refusal = || Fault {
        help: Some("`quod check` has no such limit".into()),
        ..Fault::new(
            "the workbench takes only `#include`s of system headers and of files in its folder, and no `#line`",
        )
    };
    let text = spliced(text);
    if text.contains("__has_include") || text.contains("GCC dependency") {
        return Err(refusal());
    }
    let mut names = Vec::new();
    for (at, sign) in text.match_indices('#').chain(text.match_indices("%:")) {
        let before = text[..at].trim_end_matches(|it| it != '\n' && is_blank(it));
        if !(before.is_empty() || before.ends_with('\n') || before.ends_with("*/")) {
            continue;
        }
        let rest = after_blanks(&text[at + sign.len()..]);
        let (word, operand) = rest.split_at(
            rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len()),
        );
        if READING.contains(&word) || word.starts_with(|it: char| it.is_ascii_digit()) {
            let operand = after_blanks(operand).lines().next().unwrap_or_default();
            let name = [('<', '>'), ('"', '"')]
                .iter()
                .find_map(|&(open, close)| operand.strip_prefix(open)?.split_once(close));
            names.push(
                name.map(|it| it.0.to_owned())
                    .filter(|name| word == "include" && is_below(name))
                    .ok_or_else(refusal)?,
            );
        }
    }
    Ok(names)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{feff}')
}

/// gcc joins lines even where blanks follow the backslash.
fn spliced(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let joined = |line: &str| line.trim_end_matches(is_blank).strip_suffix('\\').map(str::to_owned);
    text.split('\n').map(|line| joined(line).unwrap_or(format!("{line}\n"))).collect()
}

fn after_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|it| it != '\n' && is_blank(it));
        match text.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_includes_are_found() {
        let text =
            "#include <stdio.h>\r\n  # /* */ include \"lib/a.h\" // see #12\n#define S(x) #x\n";
        assert_eq!(super::of(text).unwrap(), ["stdio.h", "lib/a.h"]);
    }

    #[test]
    fn every_other_way_to_name_a_file_is_refused() {
        for text in [
            "#include \"/a.h\"",
            "#include <../a.h>",
            "#define H \"a.h\"\n#include H",
            "\u{feff}%:include \"../a.h\"",
            "#inc\\ \r\nlude \"../a.h\"",
            "/* a\n b */ #/*\n*/include_next <a.h>",
            "int x;\r#import \"a.h\"",
            "# 1 \"../a.h\"",
            "#line 1 NAME",
            "#if __has_include(\"../a.h\")\n#endif",
        ] {
            assert!(super::of(text).is_err(), "{text}");
        }
    }
}

//! The edited source as text. Edits go into the preprocessor's output, so that they work within
//! macros; here the system headers become `#include` lines again.

use std::fs;

use quod_c_syntax::{Edit, Options, PreprocessorFlag, Program as Tree};

/// Stands for a line end in an edit, which must keep the numbers of lines.
const LINE_END: char = '\u{1}';

pub fn on_one_line(text: &str) -> String {
    text.replace('\n', &LINE_END.to_string())
}

pub fn source(tree: &Tree, options: &Options, edits: &[Edit]) -> Vec<u8> {
    let unit = tree.units[0].file;
    let text = |edits, folds_headers| {
        let text = without_annotations(tree.sources.rewrite(unit, edits));
        if tree.sources.was_preprocessed(unit) { tidied(&text, folds_headers) } else { text }
    };
    // The short form is preprocessed a second time, which must change nothing.
    let flags = options
        .flags
        .iter()
        .filter(|it| matches!(it, PreprocessorFlag::SystemDir(_) | PreprocessorFlag::LastDir(_)));
    let options =
        Options { flags: flags.cloned().collect(), annotations: false, ..options.clone() };
    let tokens = |text: Vec<u8>| {
        let tree =
            quod_c_syntax::parse_source("residual.c", &String::from_utf8_lossy(&text), &options)
                .ok()?;
        Some(tree.sources.each_token().map(|(_, spelling)| spelling.to_vec()).collect::<Vec<_>>())
    };
    let folds_headers = tree.sources.was_preprocessed(unit)
        && tokens(text(&[], true)).is_some_and(|short| Some(short) == tokens(text(&[], false)));
    let text = text(edits, folds_headers).into_iter().filter(|&byte| byte != b'\r');
    text.map(|byte| if byte == LINE_END as u8 { b'\n' } else { byte }).collect()
}

/// Annotations become ordinary comments, since what they say is now in the code.
fn without_annotations(mut text: Vec<u8>) -> Vec<u8> {
    let (mut at, mut closing): (usize, Option<&[u8]>) = (0, None);
    while at < text.len() {
        match (closing, &text[at..]) {
            (Some(b"\"" | b"'"), [b'\\', ..]) => at += 1,
            (Some(b"\"" | b"'"), [b'\n', ..]) => closing = None,
            (Some(end), rest) if rest.starts_with(end) => {
                (at, closing) = (at + end.len() - 1, None)
            }
            (None, [b'"', ..]) => closing = Some(b"\""),
            (None, [b'\'', ..]) => closing = Some(b"'"),
            (None, &[b'/', second @ (b'*' | b'/'), ref rest @ ..]) => {
                let is_annotation = rest.first() == Some(&b'@');
                closing = Some(if second == b'*' { b"*/" } else { b"\n" });
                at += 1;
                if is_annotation {
                    text[at + 1] = b' ';
                }
            }
            _ => {}
        }
        at += 1;
    }
    text
}

/// A line such as `# 7 "list.c" 2`: the number, the file and the flags.
fn marker(line: &[u8]) -> Option<(usize, &str, &str)> {
    let (number, rest) = str::from_utf8(line).ok()?.strip_prefix("# ")?.split_once(" \"")?;
    let (file, flags) = rest.rsplit_once('"')?;
    Some((number.parse().ok()?, file, flags))
}

/// Without line markers and definitions, and with each line of the source on one line again.
fn tidied(text: &[u8], folds_headers: bool) -> Vec<u8> {
    let (mut lines, mut hidden_depth): (Vec<Vec<u8>>, _) = (Vec::new(), 0);
    let (mut place, mut last_place) = ((0, ""), None);
    for line in text.split(|&byte| byte == b'\n') {
        if let Some((number, file, flags)) = marker(line) {
            if flags.starts_with(" 1") && folds_headers && (hidden_depth > 0 || flags.contains('3'))
            {
                hidden_depth += 1;
            } else if flags.starts_with(" 2") && hidden_depth > 0 {
                hidden_depth -= 1;
                let source = fs::read(file).ok().filter(|_| hidden_depth == 0).unwrap_or_default();
                let include = source.split(|&byte| byte == b'\n').nth(number.wrapping_sub(2));
                let include = include.and_then(|it| {
                    Some(
                        &it[it.iter().position(|&byte| byte == b'<')?
                            ..=it.iter().position(|&byte| byte == b'>')?],
                    )
                });
                lines.extend(include.map(|name| [b"#include ", name].concat()));
            }
            place = (number, file);
            continue;
        }
        let is_definition = line.starts_with(b"#define ") || line.starts_with(b"#undef ");
        let is_feature = folds_headers && line.starts_with(b"#define _") && place.1 != "<built-in>";
        let is_blank = line.trim_ascii().is_empty();
        match lines.last_mut() {
            _ if hidden_depth > 0 || is_definition && !is_feature => {}
            Some(last)
                if last_place == Some(place)
                    && !line.starts_with(b"#")
                    && !last.starts_with(b"#") =>
            {
                last.extend((!last.ends_with(b" ")).then_some(b' '));
                last.extend(line.trim_ascii_start());
            }
            Some(last) if is_blank && last.trim_ascii().is_empty() => {
                (*last, last_place) = (line.into(), Some(place))
            }
            _ => {
                lines.push(line.into());
                last_place = Some(place);
            }
        }
        place.0 += 1;
    }
    lines.join(&b'\n')
}

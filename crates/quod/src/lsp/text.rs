//! Places and edits as the protocol has them: from 0, and in UTF-16.

use serde_json::{Value, json};

/// `line` and `column` count characters from 1.
pub fn position(lines: &[&str], line: u32, column: u32) -> Value {
    let line = line.saturating_sub(1);
    let before = lines
        .get(line as usize)
        .into_iter()
        .flat_map(|it| it.chars())
        .take(column.saturating_sub(1) as usize);
    json!({ "line": line, "character": before.map(char::len_utf16).sum::<usize>() })
}

/// It replaces only the lines from the first that differs to the last.
pub fn edit(old: &str, new: &str) -> Value {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [start, end] = [head, old.len() - tail].map(|line| json!({ "line": line, "character": 0 }));
    json!({ "range": { "start": start, "end": end }, "newText": new[head..new.len() - tail].concat() })
}

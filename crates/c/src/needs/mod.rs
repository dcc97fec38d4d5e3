//! `requires` clauses for what an entry does with its caller's pointers.
//!
//! They are read off the source, with no proof: the next check, with them pasted in, judges them.

mod uses;

use quod_c_syntax::tree::Definition;
use quod_ir::EntryId;

use crate::Compiled;

/// `\separated` grows with the square of its ranges.
const MAX_SEPARATED: usize = 6;

/// What is reached through one of the caller's pointers.
#[derive(Default)]
struct Need {
    /// The pointer, in the entry's own words.
    pointer: String,
    extents: Vec<Extent>,
    is_written: bool,
    is_freed: bool,
}

#[derive(Clone, PartialEq)]
enum Extent {
    First,
    At(String),
    /// So many elements from the first.
    Count(String),
    Bytes(String),
    Text,
    /// It depends on more than the source plainly says.
    Unknown,
}

/// Each is a line of a contract: a clause, or a comment on what the clauses leave out.
pub fn requires_clauses(compiled: &Compiled, entry: EntryId) -> Vec<String> {
    let tree = &compiled.syntax;
    let function =
        compiled.origins.entries.get(entry).filter(|&&id| &tree[tree[id].name] != "main");
    let Some(Definition::Function(definition)) = function.map(|&id| &tree[id].definition) else {
        return Vec::new();
    };
    let uses::Uses { needs, tested, linked } = uses::of(compiled, definition);
    let (mut lines, mut ranges) = (Vec::new(), Vec::new());
    for Need { pointer, extents, is_written, is_freed } in &needs {
        let is_on_the_way = |it: &&String| {
            pointer
                .strip_prefix(it.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("->"))
        };
        let guard: String =
            tested.iter().filter(is_on_the_way).map(|it| format!("{it} == \\null || ")).collect();
        let (valid, string) = if *is_written {
            ("\\valid", "valid_string")
        } else {
            ("\\valid_read", "valid_read_string")
        };
        for extent in
            extents.iter().filter(|&it| *it != Extent::First || !extents.contains(&Extent::Text))
        {
            let range = match extent {
                Extent::First => pointer.clone(),
                Extent::At(index) => format!("{pointer} + {index}"),
                Extent::Count(count) => format!("{pointer} + (0 .. {})", last_of(count)),
                Extent::Bytes(count) => format!("(char *){pointer} + (0 .. {})", last_of(count)),
                Extent::Text => format!("{pointer} + (0 .. strlen({pointer}))"),
                Extent::Unknown => {
                    lines.push(format!(
                        "// {valid}({pointer} + (0 .. LAST)), for the last index that it uses"
                    ));
                    continue;
                }
            };
            let claim = if *extent == Extent::Text {
                format!("{string}({pointer})")
            } else {
                format!("{valid}({range})")
            };
            // `\valid` holds of any empty range, but the library needs a real pointer even then.
            let least = match extent {
                Extent::Bytes(count) if count.parse::<u64>().is_err() => format!("{count} > 0 && "),
                _ => String::new(),
            };
            lines.push(format!("requires {guard}{least}{claim};"));
            ranges.push((pointer, range, *is_written));
        }
        lines.extend(
            is_freed.then(|| format!("requires {pointer} == \\null || \\freeable({pointer});")),
        );
    }
    ranges.reverse();
    ranges.dedup_by_key(|it| it.0);
    if (2..=MAX_SEPARATED).contains(&ranges.len()) && ranges.iter().any(|it| it.2) {
        let all = Vec::from_iter(ranges.into_iter().rev().map(|it| it.1));
        lines.push(format!("requires \\separated({});", all.join(", ")));
    }
    lines.extend(linked.iter().map(|it| {
        format!("// likewise for each node from {it} on, which takes an inductive predicate")
    }));
    lines
}

fn last_of(count: &str) -> String {
    match (count.parse::<i128>(), count.strip_suffix(" + 1")) {
        (Ok(number), _) => (number - 1).to_string(),
        (_, Some(last)) => last.into(),
        _ => format!("{count} - 1"),
    }
}

//! The crates depend on each other as the architecture page says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::sandbox::repository;

/// Each crate with those of the workspace that its code, and not only its tests, depends on.
fn dependencies() -> BTreeMap<String, Vec<String>> {
    let crates = fs::read_dir(repository().join("crates")).unwrap().map(Result::unwrap);
    let of = |entry: fs::DirEntry| {
        let manifest = fs::read_to_string(entry.path().join("Cargo.toml")).unwrap();
        let table = manifest
            .split("[dependencies]")
            .nth(1)
            .unwrap_or_default()
            .split("\n[")
            .next()
            .unwrap();
        let names =
            table.lines().filter_map(|it| it.strip_prefix("quod-")?.split(['.', ' ']).next());
        (entry.file_name().into_string().unwrap(), names.map(String::from).collect())
    };
    crates.map(of).collect()
}

#[test]
fn each_depends_only_on_those_above_it_in_the_table() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let section = page.split("## Crates").nth(1).unwrap().split("\n## ").next().unwrap();
    let order =
        Vec::from_iter(section.lines().filter_map(|it| it.strip_prefix("| `")?.split('`').next()));
    for (name, needs) in dependencies() {
        let place = order
            .iter()
            .position(|it| *it == name)
            .unwrap_or_else(|| panic!("{name} is not in the table"));
        assert!(needs.iter().all(|it| order[..place].contains(&&**it)), "{name} needs {needs:?}");
    }
}

#[test]
fn none_reaches_what_it_must_know_nothing_of() {
    let all = dependencies();
    let reached = |name: &str| {
        let (mut found, mut pending) = (BTreeSet::new(), all[name].clone());
        while let Some(next) = pending.pop() {
            pending.extend(all[&next].iter().filter(|it| !found.contains(*it)).cloned());
            found.insert(next);
        }
        found
    };
    for (names, strangers) in [
        ("logic domains solver", "ir"),
        ("ir ledger store interpreter", "c-syntax while solver engines"),
        ("c-syntax", "ir"),
        ("c while model annotate explicit", "solver engines"),
        ("engines concolic certify", "c-syntax while driver report"),
        ("driver", "c-syntax report"),
        ("recheck", "engines interpreter ledger solver"),
        ("report explain workbench", "quod"),
    ] {
        for name in names.split(' ') {
            let known = reached(name);
            assert!(
                strangers.split(' ').all(|it| all.contains_key(it) && !known.contains(it)),
                "{name} reaches {known:?}"
            );
        }
    }
}

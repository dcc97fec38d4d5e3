//! The results as another tool can take them over: each check with the sets of named assumptions
//! under which it is proved.

use std::collections::BTreeMap;

use quod_ir::{AssumptionId, CheckId, Program};

use crate::{Assumption, Status};

pub struct Residue<'a> {
    pub program: &'a Program,
    pub statuses: &'a [(CheckId, Status)],
    /// The assumptions that the source states or a result needs, each with its name.
    pub names: BTreeMap<AssumptionId, String>,
}

impl<'a> Residue<'a> {
    /// An assumption of a compromise gets a name like `a1` that is not `is_taken`.
    pub fn new(
        program: &'a Program,
        statuses: &'a [(CheckId, Status)],
        is_taken: impl Fn(&str) -> bool,
    ) -> Self {
        let stated = program.assumptions.iter().filter(|(_, it)| it.compromise.is_none());
        let mut names: BTreeMap<_, _> = stated.map(|(id, it)| (id, it.name.clone())).collect();
        let numbered = (1..).map(|number| format!("a{number}"));
        let mut fresh =
            numbered.filter(|name| !is_taken(name) && program.stated_assumption(name).is_none());
        for (_, status) in statuses {
            let Status::Conditional { assuming, .. } = status else { continue };
            for assumption in assuming.iter().flatten() {
                if let Assumption::Named(id) = *assumption {
                    names.entry(id).or_insert_with(|| fresh.next().unwrap_or_default());
                }
            }
        }
        Self { program, statuses, names }
    }

    /// Those that rest on nothing but assumptions that are `expressed`. To leave one out loses
    /// nothing but work.
    pub fn results(
        &self,
        check: CheckId,
        is_expressed: impl Fn(AssumptionId) -> bool,
    ) -> Vec<Vec<&str>> {
        let found = self.statuses.binary_search_by_key(&check, |&(other, _)| other);
        let given = self.program.given_results.iter().filter(|it| it.0 == check);
        let mut sets: Vec<_> =
            given.map(|it| it.1.iter().map(|&id| Assumption::Named(id)).collect()).collect();
        match found.map(|index| &self.statuses[index].1) {
            Ok(Status::Proved { .. }) => return vec![Vec::new()],
            Ok(Status::Conditional { assuming, .. }) => sets.extend(assuming.iter().cloned()),
            _ => {}
        }
        sets.sort();
        sets.dedup();
        let name = |assumption: &Assumption| match *assumption {
            Assumption::Named(id) if is_expressed(id) => self.names.get(&id).map(String::as_str),
            _ => None,
        };
        sets.iter().filter_map(|set| set.iter().map(name).collect()).collect()
    }

    /// A line for each assumption and each check, to head the program.
    pub fn summary(&self) -> Vec<String> {
        let Program { sources, checks, assumptions, entries, .. } = self.program;
        let line = |span| sources.spans[span].line;
        let mut named: Vec<_> =
            self.names.iter().map(|(&id, name)| (name, &assumptions[id])).collect();
        named.sort_by_key(|(name, _)| (name.len(), *name));
        let named = named
            .into_iter()
            .map(|(name, it)| format!("assumption {name}, line {}: {}", line(it.span), it.text));
        let word = |assumption: &Assumption| match *assumption {
            Assumption::Named(id) => self.names[&id].clone(),
            Assumption::Claim(check) => checks[check].name.clone(),
            Assumption::Entry(entry) => format!("separate pointers at {}", entries[entry].function),
            Assumption::UserBound(rounds) | Assumption::OwnBound(rounds) => {
                format!("--unwind {rounds}")
            }
        };
        let mut statuses = Vec::from_iter(self.statuses);
        statuses.sort_by_key(|(id, _)| sources.spans[checks[*id].span]);
        let results = statuses.into_iter().map(|(id, status)| {
            let result = match status {
                Status::Proved { .. } => "proved".into(),
                Status::Refuted { .. } => "refuted".into(),
                Status::Open { .. } => "open".into(),
                Status::Conditional { assuming, .. } => {
                    let sets = assuming.iter().map(|set| {
                        format!("{{{}}}", Vec::from_iter(set.iter().map(word)).join(", "))
                    });
                    format!("verified {}", Vec::from_iter(sets).join(", "))
                }
            };
            format!("{}, line {}: {result}", checks[*id].name, line(checks[*id].span))
        });
        let lemma_entry = self.program.specification.lemma_entry;
        let starts =
            entries.iter().filter(|it| Some(it.0) != lemma_entry).map(|it| it.1.function.as_str());
        let starts = format!(
            "The results are of executions that start at {}.",
            Vec::from_iter(starts).join(", ")
        );
        std::iter::once(starts).chain(named).chain(results).collect()
    }
}

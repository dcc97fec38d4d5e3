//! Properties in Promela: as `ltl` where SPIN can read that, and otherwise as `never` claims.

use super::*;
use crate::automaton::Automaton;

impl Printer<'_> {
    pub(super) fn claims(&self) -> Result<String, Error> {
        let (mut text, mut names) = (String::new(), Identifiers::default());
        for (id, check) in self.model.checks.iter() {
            let parts: Vec<_> = self
                .model
                .properties
                .iter()
                .filter(|it| it.0 == id)
                .map(|it| it.1.clone())
                .collect();
            if parts.is_empty() {
                continue;
            }
            let (formula, name) = (
                Temporal::And(parts),
                if check.kind == Kind::Ltl { &check.function } else { &check.name },
            );
            let name = names.fresh("ltl_", name);
            // SPIN is usually built without `next`, and takes the arrow of a conditional for an implication.
            if formula.has_next()
                || formula.atoms().into_iter().any(|it| self.atom(it).contains("->"))
            {
                let too_large = || {
                    Error::at(check.span, "this formula is too large for a `never` claim")
                        .help("split it into several")
                };
                text += &self.never(&name, &Automaton::against(&formula).ok_or_else(too_large)?);
            } else if self.start.is_some() {
                let _ = writeln!(text, "\nltl {name} {{ {} }}", self.temporal(&formula));
            } else {
                let _ = writeln!(
                    text,
                    "\nltl {name} {{ !((!{READY}) U ({READY} && !{})) }}",
                    self.temporal(&formula)
                );
            }
        }
        Ok(text)
    }

    fn atom(&self, atom: &Expr) -> String {
        match Expr::all([atom.is_defined(), atom.unchecked()]) {
            Expr::Constant(value) => (value != 0).to_string(),
            formula => self.expression(&formula),
        }
    }

    fn temporal(&self, formula: &Temporal) -> String {
        let operands: Vec<_> = formula.operands().iter().map(|it| self.temporal(it)).collect();
        match formula {
            Temporal::Atom(atom) => self.atom(atom),
            Temporal::Not(_) => format!("(! {})", operands[0]),
            Temporal::And(_) => format!("({})", operands.join(" && ")),
            Temporal::Or(_) => format!("({})", operands.join(" || ")),
            Temporal::Next(_) => format!("(X {})", operands[0]),
            Temporal::Always(_) => format!("([] {})", operands[0]),
            Temporal::Eventually(_) => format!("(<> {})", operands[0]),
            Temporal::Until(_) => format!("({})", operands.join(" U ")),
        }
    }

    /// Each state comes once for each eventuality that it waits for, and once more where all have been met.
    fn never(&self, name: &str, automaton: &Automaton) -> String {
        let count = automaton.eventualities.count_ones();
        let label = |(state, met): (usize, u32)| {
            format!("{}_{state}_{met}", if met == count { "accept" } else { "wait" })
        };
        let mut text = format!("\nnever {name} {{\n");
        let mut states = indexmap::IndexSet::from([(0, 0)]);
        let options =
            |(state, met): (usize, u32), prefix: &str, states: &mut indexmap::IndexSet<_>| {
                let lines = automaton.states[state].iter().map(|edge| {
                    let met = (if met == count { 0 } else { met }..count)
                        .find(|at| edge.pending >> at & 1 == 1)
                        .unwrap_or(count);
                    let literals = automaton
                        .atoms
                        .iter()
                        .enumerate()
                        .filter(|it| (edge.positive | edge.negative) >> it.0 & 1 == 1);
                    let literals = literals.map(|(at, it)| {
                        format!(
                            " && {}{}",
                            if edge.negative >> at & 1 == 1 { "!" } else { "" },
                            self.atom(it)
                        )
                    });
                    let target = if Some(edge.target) == automaton.settled {
                        "broken".into()
                    } else {
                        states.insert((edge.target, met));
                        label((edge.target, met))
                    };
                    format!("  :: ({prefix}{}) -> goto {target}\n", String::from_iter(literals))
                });
                format!("  if\n  :: false\n{}", String::from_iter(lines))
            };
        if self.start.is_none() {
            let _ = writeln!(
                text,
                "start:\n{}  :: !{READY} -> goto start\n  fi;",
                options((0, 0), READY, &mut states)
            );
        }
        let mut next = 0;
        while let Some(&state) = states.get_index(next) {
            let _ =
                writeln!(text, "{}:\n{}  fi;", label(state), options(state, "true", &mut states));
            next += 1;
        }
        text + "broken:\n  skip\n}\n"
    }
}

//! Finds where a process's variable is of no more use. States that differ only in it are then one.

use std::collections::BTreeSet;

use crate::*;

type Set = BTreeSet<VariableId>;

/// What a step may read before it writes it, and what it is sure to write.
#[derive(Default)]
struct Use {
    read: Set,
    written: Set,
}

impl Use {
    fn of(step: &Step) -> Self {
        let mut found = Self::default();
        found.read(&step.guard);
        found.run(&step.effect);
        found
    }

    fn read(&mut self, expression: &Expr) {
        expression
            .reads(&mut |(it, _)| self.read.extend((!self.written.contains(&it)).then_some(it)));
    }

    fn run(&mut self, operations: &[Operation]) {
        for operation in operations {
            operation.expressions().into_iter().for_each(|it| self.read(it));
            self.written
                .extend(operation.target().filter(|it| it.index.is_none()).map(|it| it.variable));
            let bodies = operation.bodies();
            let before = if bodies.is_empty() { Set::new() } else { self.written.clone() };
            let after = bodies.into_iter().map(|body| {
                self.written = before.clone();
                self.run(body);
                std::mem::take(&mut self.written)
            });
            if let Some(after) = after.reduce(|a, b| &a & &b) {
                self.written =
                    if matches!(operation, Operation::While(..)) { before } else { after };
            }
        }
    }
}

pub(super) fn find_dead_variables(model: &mut Model) {
    // Those that a property or another process reads are of use everywhere.
    let (mut watched, mut edges) = (Set::new(), model.processes.map(|_| Vec::new()));
    for atom in model.properties.iter().flat_map(|it| it.1.atoms()) {
        atom.reads(&mut |(it, _)| _ = watched.insert(it));
    }
    for (process, from, step) in model.steps() {
        let Use { read, written } = Use::of(step);
        let partner = step.partner.iter().map(|it| (it.process, it.from, it.arrival.target));
        let movers: Vec<_> = partner.chain([(process, from, step.arrival.target)]).collect();
        watched.extend(
            read.iter().filter(|&&it| {
                movers.iter().all(|mover| model.variables[it].owner != Some(mover.0))
            }),
        );
        for (mover, from, to) in movers {
            let own = |all: &Set| {
                Set::from_iter(
                    all.iter().copied().filter(|&it| model.variables[it].owner == Some(mover)),
                )
            };
            edges[mover].push((from, to, own(&read), own(&written)));
        }
    }
    for process in model.processes.ids() {
        let live = live_variables(&model.processes[process], &edges[process]);
        let ever_live: Set = live.values().flatten().copied().collect();
        let own = model.variables.iter().filter(|(id, it)| {
            it.owner == Some(process) && it.shape == Shape::Scalar && !watched.contains(id)
        });
        let (kept, transient): (Set, Set) =
            own.map(|it| it.0).partition(|it| ever_live.contains(it));
        transient.into_iter().for_each(|it| model.variables[it].is_transient = true);
        for (at, live) in live.iter() {
            model.processes[process].locations[at].dead = kept.difference(live).copied().collect();
        }
    }
}

fn live_variables(
    process: &Process,
    edges: &[(LocationId, LocationId, Set, Set)],
) -> Table<LocationId, Set> {
    let (mut live, mut is_changed) = (process.locations.map(|_| Set::new()), true);
    while std::mem::take(&mut is_changed) {
        for (from, to, read, written) in edges.iter().rev() {
            let needed: Vec<_> = live[*to].difference(written).chain(read).copied().collect();
            let before = live[*from].len();
            live[*from].extend(needed);
            is_changed |= live[*from].len() > before;
        }
    }
    live
}

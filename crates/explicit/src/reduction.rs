//! Partial-order reduction: the locations at which the steps of one process may stand for all.
//!
//! These are ample sets (Peled, 1993). Which set a state gets depends on the state alone, never on the
//! search or on a property's automaton, so the reduced graph is a fixed one and every search of it is sound.
//! For that, cycles are broken in advance, in each process's own automaton (Kurshan and others, 1998).

use std::collections::BTreeSet;

use quod_model::*;
use rustc_hash::FxHashMap;

/// For each location that is safe, what must also hold there.
pub type Safe = Table<ProcessId, Table<LocationId, Option<Expr>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    Read,
    Write,
    Send,
    Receive,
}

/// Beside the processes, the properties are a party that reads.
type Parties = u128;
const PROPERTIES: Parties = 1 << MAX_PROCESSES;

/// What a step or a formula touches. A channel goes by the variable that holds its length.
#[derive(Default)]
struct Accesses {
    data: Vec<(Footprint, Mode)>,
    labels: Vec<(ProcessId, LabelId)>,
}

#[derive(Default)]
struct Users {
    /// An index of `None` is one that is not known.
    of_element: FxHashMap<(Footprint, Mode), Parties>,
    of_any_element: FxHashMap<(VariableId, Mode), Parties>,
    of_label: FxHashMap<(ProcessId, LabelId), Parties>,
}

/// `atoms` are those of the properties. Under fairness it matters when each process can move, so
/// a step is safe only if it changes that for no other.
pub fn safe_locations<'a>(
    model: &Model,
    atoms: impl Iterator<Item = &'a Expr>,
    is_fair: bool,
) -> Safe {
    let (mut users, mut watched) = (Users::default(), Accesses::default());
    atoms.for_each(|atom| watched.expression(atom));
    users.add(model, &watched, PROPERTIES);
    for (process, _, step) in model.steps() {
        users.add(model, &Accesses::of(model, step), step.movers(process).into());
    }
    let of = |(id, process): (ProcessId, &Process)| {
        let others = !Parties::from(id.bit());
        let labels = process
            .labels
            .iter()
            .filter(|it| users.of_label.get(&(id, it.0)).is_some_and(|it| it & others != 0));
        let labels: Vec<BTreeSet<_>> =
            labels.map(|it| it.1.locations.iter().copied().collect()).collect();
        let is_safe = |from: LocationId, step: &Step| {
            let (to, Accesses { data, labels: read }) =
                (step.arrival.target, Accesses::of(model, step));
            data.into_iter().all(|it| users.rivals(it, is_fair) & others == 0)
                && read.iter().all(|it| it.0 == id)
                && labels.iter().all(|it| it.contains(&from) == it.contains(&to))
                && (!is_fair || process.locations[to].meetings.is_empty())
        };
        let safe = process.locations.iter().map(|(at, Location { steps, meetings, .. })| {
            let is_safe =
                meetings.is_empty() && !steps.is_empty() && steps.iter().all(|it| is_safe(at, it));
            is_safe.then(|| {
                Expr::all(steps.iter().flat_map(|it| &it.waits).map(|it| is_settled(model, it)))
            })
        });
        break_cycles(process, safe.collect())
    };
    model.processes.iter().map(of).collect()
}

/// Where the process at the other end of a channel cannot change the answer to `wait`.
fn is_settled(model: &Model, wait: &Wait) -> Expr {
    match wait {
        Wait::Holds(_) => Expr::TRUE,
        Wait::Room(_) => wait.formula(model),
        Wait::Message(port, _) => Wait::Message(port.clone(), Vec::new()).formula(model),
    }
}

/// Leaves no cycle of safe locations, so that no process is put off for ever.
fn break_cycles(
    process: &Process,
    mut safe: Table<LocationId, Option<Expr>>,
) -> Table<LocationId, Option<Expr>> {
    let (mut is_seen, mut is_on_path) = (safe.map(|_| false), safe.map(|_| false));
    let mut pending: Vec<_> = safe.ids().rev().map(|it| (it, true)).collect();
    while let Some((at, is_entering)) = pending.pop() {
        if !is_entering {
            is_on_path[at] = false;
        } else if is_on_path[at] {
            safe[at] = None;
        } else if safe[at].is_some() && !std::mem::replace(&mut is_seen[at], true) {
            is_on_path[at] = true;
            pending.push((at, false));
            pending.extend(process.locations[at].steps.iter().map(|it| (it.arrival.target, true)));
        }
    }
    safe
}

impl Users {
    fn add(&mut self, model: &Model, accesses: &Accesses, parties: Parties) {
        for &(footprint, mode) in &accesses.data {
            // In a rendezvous, each process's own variables are touched only while it takes part.
            let owner = model.variables[footprint.0].owner.map(|it| Parties::from(it.bit()));
            let parties = owner.filter(|it| it & parties != 0).unwrap_or(parties);
            *self.of_element.entry((footprint, mode)).or_default() |= parties;
            *self.of_any_element.entry((footprint.0, mode)).or_default() |= parties;
        }
        accesses.labels.iter().for_each(|&it| *self.of_label.entry(it).or_default() |= parties);
    }

    /// Those who have an access that does not commute with this one.
    fn rivals(&self, ((variable, index), mode): (Footprint, Mode), is_fair: bool) -> Parties {
        let commutes = |other: &Mode| match (mode, other) {
            (Mode::Read, Mode::Read) => true,
            (Mode::Send, Mode::Receive) | (Mode::Receive, Mode::Send) => !is_fair,
            _ => false,
        };
        let users = |other| match index {
            None => [self.of_any_element.get(&(variable, other)), None],
            Some(_) => [index, None].map(|index| self.of_element.get(&((variable, index), other))),
        };
        let modes = [Mode::Read, Mode::Write, Mode::Send, Mode::Receive]
            .into_iter()
            .filter(|it| !commutes(it));
        modes.flat_map(users).flatten().fold(0, |all, it| all | it)
    }
}

impl Accesses {
    fn of(model: &Model, step: &Step) -> Self {
        let mut accesses = Self::default();
        for wait in &step.waits {
            wait.expressions().into_iter().for_each(|it| accesses.expression(it));
            match wait {
                Wait::Holds(_) => {}
                Wait::Room(port) => {
                    accesses.data.push((port.length(model).footprint(), Mode::Send))
                }
                Wait::Message(port, _) => {
                    accesses.data.push((port.length(model).footprint(), Mode::Receive))
                }
            }
        }
        accesses.operations(&step.effect);
        accesses
    }

    fn expression(&mut self, expression: &Expr) {
        expression.visit(&mut |it| match it {
            Expr::Read(place) => self.data.push((place.footprint(), Mode::Read)),
            Expr::At(process, label) => self.labels.push((*process, *label)),
            _ => {}
        });
    }

    fn operations(&mut self, operations: &[Operation]) {
        for operation in operations {
            operation.expressions().into_iter().for_each(|it| self.expression(it));
            self.data.extend(operation.target().map(|it| (it.footprint(), Mode::Write)));
            let Operation::Transfer(transfer) = operation else {
                operation.bodies().into_iter().for_each(|it| self.operations(it));
                continue;
            };
            // What it does to a queue is told by the wait that comes with it.
            self.expression(&transfer.port.index);
            match &transfer.direction {
                Direction::Send(values) => values.iter().for_each(|it| self.expression(it)),
                Direction::Receive(into) => {
                    self.data.extend(into.iter().flatten().map(|&it| ((it, Some(0)), Mode::Write)))
                }
                Direction::Hand(_) => self.operations(&transfer.operations),
            }
        }
    }
}

//! A finite model in Promela, the language of SPIN. Each step of a process is one transition there.

mod claims;
mod code;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::execution::{Interpreter, State};
use crate::identifiers::Identifiers;
use crate::*;

const READY: &str = "is_set_up";
const STUTTERING: &str = "
#ifdef FAIR
/* With -f, SPIN misses some cycles in a state where nothing moves, unless this does. */
active proctype stay() { end: do :: timeout od }
#endif
";

/// What a complete search has found of the data that has no range.
#[derive(Debug, Default)]
pub struct Extents {
    /// For each array over all integers, the least and the greatest index that it needs.
    pub indices: BTreeMap<VariableId, (i64, i64)>,
}

struct Printer<'m> {
    model: &'m Model,
    extents: &'m Extents,
    variables: Table<VariableId, String>,
    channels: Table<ChannelId, String>,
    processes: Table<ProcessId, String>,
    /// A variable for each label that code tests, since only a claim may ask where a process is.
    flags: BTreeMap<(ProcessId, LabelId), String>,
    /// The only first state, if declarations can give it. Otherwise `init` runs the set-up.
    start: Option<State>,
}

pub fn print(model: &Model, extents: &Extents) -> Result<String, Error> {
    refuse_what_has_no_translation(model)?;
    let (mut names, interpreter) =
        (Identifiers::default(), Interpreter::new(model, BTreeMap::new()));
    let fills_channel =
        model.setup.iter().any(|it| it.contains(&|it| matches!(it, Operation::Transfer(_))));
    let start = match Vec::from_iter(interpreter.starts().take(2)).as_slice() {
        [(_, (_, Ok(only)))] if !fills_channel => Some(only.clone()),
        _ => None,
    };
    let flag = |(process, label): (ProcessId, LabelId)| {
        let Process { name, labels, .. } = &model.processes[process];
        ((process, label), names.fresh("at_", &format!("{name}_{}", labels[label].name)))
    };
    let printer = Printer {
        flags: tested_labels(model)?.into_iter().map(flag).collect(),
        variables: model
            .variables
            .iter()
            .map(|(id, _)| names.fresh("v_", model.full_name_of((id, 0)).trim_end_matches("[0]")))
            .collect(),
        channels: model.channels.map(|it| names.fresh("ch_", &it.name)),
        processes: model.processes.map(|it| names.fresh("p_", &it.name)),
        model,
        extents,
        start,
    };
    let shared = printer.shared_variables();
    let mut text = printer.heading()
        + &printer.declarations(|id| shared.contains(&id), "")
        + &printer.channel_declarations();
    for (&(process, label), flag) in &printer.flags {
        let _ = writeln!(
            text,
            "bool {flag} = {};",
            model.processes[process].labels[label].locations.contains(&LocationId::START)
        );
    }
    if printer.start.is_none() {
        let setup =
            printer.operations(&model.setup).into_iter().chain(printer.resets(&model.setup, &[]));
        let setup = Vec::from_iter(setup.chain([format!("{READY} = true")])).join("; ");
        let _ = write!(
            text,
            "bool {READY};\n\ninit {{\n  atomic {{ {setup} }};\nend:\n  false;\nexcluded:\n  do :: !{READY} od\n}}\n"
        );
    }
    for id in model.processes.ids() {
        text += &printer.process(id, &shared);
    }
    text.extend(model.processes.values().any(|it| it.is_fair).then_some(STUTTERING));
    Ok(text + &printer.claims()?)
}

fn refuse_what_has_no_translation(model: &Model) -> Result<(), Error> {
    let fits = |(low, high): (i64, i64)| i32::try_from(low).is_ok() && i32::try_from(high).is_ok();
    let mut is_too_wide = model.variables.values().any(|it| !it.domain.range.is_none_or(fits));
    for expression in model.properties.iter().flat_map(|it| it.1.atoms()).chain(model.code()) {
        expression.visit(&mut |it| is_too_wide |= !it.bounds(model).is_none_or(fits));
    }
    let assumes = model
        .steps()
        .flat_map(|it| &it.2.effect)
        .any(|it| it.contains(&|it| matches!(it, Operation::Assume(_))));
    if model.processes.is_empty() {
        Err(Error::new("SPIN needs a process, and the model has none").help("add one"))
    } else if is_too_wide {
        Err(Error::new("a number may need more than Promela's 32 bits")
            .help("make the ranges smaller"))
    } else if assumes {
        Err(Error::new("Promela has no `assume` for a process")
            .help("write `await`, or choose among the values that are allowed"))
    } else {
        Ok(())
    }
}

fn tested_labels(model: &Model) -> Result<BTreeSet<(ProcessId, LabelId)>, Error> {
    let mut tested = BTreeSet::new();
    for expression in model.code() {
        expression.visit(&mut |it| {
            tested.extend(if let Expr::At(process, label) = it {
                Some((*process, *label))
            } else {
                None
            })
        });
    }
    for &(process, label) in &tested {
        let Process { locations, labels, .. } = &model.processes[process];
        let is_in = |at| labels[label].locations.contains(&at);
        let mut meetings =
            locations.iter().flat_map(|(at, it)| it.meetings.iter().map(move |it| (at, it)));
        if let Some((_, offer)) = meetings.find(|(at, it)| {
            matches!(it.side, Side::Offer(_)) && is_in(*at) != is_in(it.arrival.target)
        }) {
            return Err(Error::at(
                offer.arrival.span,
                "in Promela, code cannot test a label that this rendezvous enters or leaves",
            )
            .help("test the label in an `ltl` property"));
        }
    }
    Ok(tested)
}

fn type_of(domain: &Domain) -> &'static str {
    match domain.range {
        Some((0.., ..=1)) => "bit",
        Some((0.., ..=255)) => "byte",
        Some((-32768.., ..=32767)) => "short",
        _ => "int",
    }
}

impl Printer<'_> {
    fn heading(&self) -> String {
        let model = self.model;
        let fair = model.processes.values().filter(|it| it.is_fair).count();
        let mut text = String::from(
            "/* Assertions and deadlock:  spin -a FILE && cc -O2 -DSAFETY -DNOCLAIM -o pan pan.c && ./pan -m10000000\n",
        );
        if !model.properties.is_empty() {
            // SPIN's reduction is not sound for `next`, for `provided`, or for fairness beside a rendezvous.
            let is_exact = model.properties.iter().any(|it| it.1.has_next())
                || self.start.is_none()
                || fair > 0;
            let reduction = if is_exact { " -DNOREDUCE" } else { "" };
            let (define, counters, fairness) = match fair {
                0 => Default::default(),
                _ => (" -DFAIR", format!(" -DNFAIR={}", model.processes.len() / 4 + 3), " -f"),
            };
            let _ = writeln!(
                text,
                "   A property:               spin{define} -a FILE && cc -O2{reduction}{counters} -o pan pan.c && ./pan -m10000000 -a{fairness} -N ltl_NAME"
            );
        }
        if 0 < fair && fair < model.processes.len() {
            text += "   Only some processes of the model are fair, and -f makes them all so.\n";
        }
        text + "*/\n\n"
    }

    /// With each process's variables that anything else reads.
    fn shared_variables(&self) -> BTreeSet<VariableId> {
        let model = self.model;
        let mut shared: BTreeSet<_> =
            model.variables.iter().filter(|it| it.1.owner.is_none()).map(|it| it.0).collect();
        let mut note = |reader, (it, _): Footprint| {
            shared.extend((model.variables[it].owner != reader).then_some(it))
        };
        model
            .properties
            .iter()
            .flat_map(|it| it.1.atoms())
            .for_each(|it| it.reads(&mut |it| note(None, it)));
        model.setup.iter().for_each(|it| it.reads(&mut |it| note(None, it)));
        for (id, process) in model.processes.iter() {
            let note = &mut |it| note(Some(id), it);
            for Location { steps, meetings, .. } in process.locations.values() {
                for step in steps.iter().filter(|it| it.partner.is_none()) {
                    step.guard.reads(note);
                    step.effect.iter().for_each(|it| it.reads(note));
                }
                for Meeting { port, side, .. } in meetings {
                    port.index.reads(note);
                    match side {
                        Side::Offer(values) => values.iter().for_each(|it| it.reads(note)),
                        Side::Accept { expected, effect, .. } => {
                            expected.iter().flatten().for_each(|it| it.reads(note));
                            effect.iter().for_each(|it| it.reads(note));
                        }
                    }
                }
            }
        }
        shared
    }

    /// The indices of an array.
    fn indices(&self, variable: VariableId) -> Option<(i64, i64)> {
        match self.model.variables[variable].shape {
            Shape::Scalar => None,
            Shape::Array(length) => Some((0, length as i64 - 1)),
            Shape::Map => Some(self.extents.indices.get(&variable).copied().unwrap_or_default()),
        }
    }

    fn declarations(&self, is_here: impl Fn(VariableId) -> bool, indent: &str) -> String {
        let interpreter = Interpreter::new(self.model, BTreeMap::new());
        let variables = self
            .model
            .variables
            .iter()
            .filter(|(id, it)| is_here(*id) && !matches!(it.role, Role::Buffer(_)));
        let lines = variables.map(|(id, Variable { domain, start, .. })| {
            let value = |index| {
                self.start
                    .as_ref()
                    .map_or(start.unwrap_or(0), |it| interpreter.value(it, (id, index)))
            };
            let (low, high) = self.indices(id).unwrap_or_default();
            let (length, values) = (
                self.indices(id).map(|_| format!("[{}]", high - low + 1)),
                Vec::from_iter((low..=high).map(value)),
            );
            let start = match values.iter().all(|&it| it == values[0]) {
                true => values[0].to_string(),
                false => format!(
                    "{{ {} }}",
                    Vec::from_iter(values.iter().map(i64::to_string)).join(", ")
                ),
            };
            format!(
                "{indent}{} {}{} = {start};\n",
                type_of(domain),
                self.variables[id],
                length.unwrap_or_default()
            )
        });
        lines.collect()
    }

    fn channel_declarations(&self) -> String {
        let lines =
            self.model.channels.iter().map(|(id, Channel { count, fields, buffer, .. })| {
                let fields = if fields.is_empty() {
                    vec!["bit"]
                } else {
                    fields.iter().map(type_of).collect()
                };
                let (count, capacity) = (
                    count.map(|it| format!("[{it}]")),
                    buffer.as_ref().map_or(0, |it| it.capacity),
                );
                format!(
                    "chan {}{} = [{capacity}] of {{ {} }};\n",
                    self.channels[id],
                    count.unwrap_or_default(),
                    fields.join(", ")
                )
            });
        lines.collect()
    }

    fn label(&self, process: ProcessId, at: LocationId) -> String {
        format!(
            "{}{}",
            if self.model.processes[process].locations[at].may_rest { "end" } else { "at" },
            at.0
        )
    }

    fn process(&self, id: ProcessId, shared: &BTreeSet<VariableId>) -> String {
        let (process, condition) = (
            &self.model.processes[id],
            if self.start.is_none() { format!(" provided ({READY})") } else { String::new() },
        );
        let locals = self.declarations(
            |it| self.model.variables[it].owner == Some(id) && !shared.contains(&it),
            "  ",
        );
        let mut text =
            format!("\nactive proctype {}(){condition} {{\n{locals}", self.processes[id]);
        for (at, Location { steps, meetings, .. }) in process.locations.iter() {
            let steps = steps
                .iter()
                .filter(|it| it.partner.is_none())
                .map(|it| (self.step(it, (id, at)), &it.arrival));
            let meetings = meetings.iter().map(|it| (self.meeting(it, (id, at)), &it.arrival));
            let options = steps.chain(meetings).map(|(code, arrival)| {
                format!(
                    "  :: {code}; goto {} /* line {} */\n",
                    self.label(id, arrival.target),
                    arrival.span.start.line
                )
            });
            let body = match String::from_iter(options) {
                none if none.is_empty() => "  false;\n".into(),
                options => format!("  if\n{options}  fi;\n"),
            };
            let _ = write!(text, "{}:\n{body}", self.label(id, at));
        }
        text + "}\n"
    }
}

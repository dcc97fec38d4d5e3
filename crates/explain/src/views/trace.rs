//! `trace`: one run of the interpreter, as tables of values.

use std::collections::BTreeMap;

use quod_interpreter::{Ending, Interpreter};
use quod_ir::analysis::Order;
use quod_ir::{Action, Exit, SpanId, VariableId};

use crate::document::{Text, Tone};
use crate::flow::body_of;
use crate::{Document, Request, Result, keep_going, refusal, source};

const MAX_ROWS: usize = 100;
const MAX_STATEMENTS: u64 = 1_000_000;

type Values = BTreeMap<VariableId, String>;

pub fn trace(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let (program, keep_going) = (request.program, keep_going(&request.settings));
    let (own, interpreter) = (body_of(program, request.entry), Interpreter::new(program));
    let order = Order::of(&program.procedures[own]);
    let (mut values, mut steps, mut rounds) =
        (Values::new(), Vec::<(SpanId, Values)>::new(), Vec::new());
    let (mut count, mut call) = (0, None);
    let ending =
        interpreter.watch(request.entry, request.inputs, &mut |(procedure, id, index), machine| {
            let block = &program.procedures[procedure].blocks[id];
            let statement = block.statements.get(index);
            let target = statement.and_then(|it| it.action.target());
            let is_call = statement.is_some_and(|it| matches!(it.action, Action::Call { .. }));
            let parameters =
                program.procedures[own].parameters.iter().copied().filter(|_| procedure == own);
            // A call's result is there only once its caller goes on.
            let returned = call.take_if(|_| procedure == own).flatten();
            for variable in values
                .keys()
                .copied()
                .chain(parameters)
                .chain(target.filter(|_| !is_call))
                .chain(returned)
                .collect::<Vec<_>>()
            {
                let is_visible = program.variables[variable]
                    .owner
                    .is_none_or(|it| it == own && procedure == own);
                values.extend(
                    machine
                        .display(variable)
                        .filter(|_| is_visible && program.variables[variable].shown.is_some())
                        .map(|it| (variable, it)),
                );
            }
            if procedure == own && is_call {
                call = Some(target);
            }
            let is_named =
                target.or(returned).is_some_and(|it| program.variables[it].shown.is_some())
                    && !is_call;
            let is_step =
                is_named || statement.is_some_and(|it| matches!(it.action, Action::Store { .. }));
            if procedure == own && is_step && steps.len() < MAX_ROWS {
                steps.extend(statement.and_then(|it| it.span).map(|span| (span, values.clone())));
            }
            let is_test = statement.is_none() && matches!(block.exit, Exit::Branch { .. });
            if procedure == own && is_test && order.loops[id].is_some() && rounds.len() < MAX_ROWS {
                rounds.extend(block.span.map(|span| (span, values.clone())));
            }
            count += 1;
            count < MAX_STATEMENTS && keep_going()
        });
    let ending = ending.map_err(|cause| {
        refusal(cause, "`--input` takes one value for each input, in order, or NAME=V")
    })?;
    let names = || values.keys().map(|&it| program.variables[it].name.clone());
    let cells = |now: &Values, before: Option<&Values>| -> Vec<Text> {
        let tone = |it| {
            if before.is_some_and(|before| before.get(it) == now.get(it)) {
                Tone::Faint
            } else {
                Tone::Plain
            }
        };
        values.keys().map(|it| tone(it).of(now.get(it).map_or("", String::as_str))).collect()
    };
    let line = |span| Text::from(source::line(program, span).to_string());
    if !rounds.is_empty() {
        document.heading("At each test of a loop");
        let rows = rounds.iter().enumerate().map(|(index, (span, now))| {
            let number = rounds[..index].iter().filter(|it| it.0 == *span).count();
            [vec![line(*span), number.to_string().into()], cells(now, None)].concat()
        });
        document.table(["Line".into(), "Round".into()].into_iter().chain(names()), rows);
    }
    document.heading("After each step");
    let rows = steps.iter().enumerate().map(|(index, (span, now))| {
        [
            vec![line(*span), source::text(program, *span).into()],
            cells(now, index.checked_sub(1).map(|it| &steps[it].1)),
        ]
        .concat()
    });
    document.table(["Line".into(), "Step".into()].into_iter().chain(names()), rows);
    if steps.len() == MAX_ROWS {
        document.say(format!("Only the first {MAX_ROWS} are shown."));
    }
    let last = source::state(names().zip(values.values().cloned()));
    document.say(match ending {
        Some(Ending::Stopped(_)) => Tone::Good.of(format!("The run ends with {last}.")),
        Some(Ending::Failed(check)) => {
            let check = &program.checks[check];
            Tone::Bad.of(format!("The run fails on line {}, with {last}: {}.", source::line(program, check.span), check.failure))
        }
        Some(Ending::LeftOut) => Tone::Bad.of("The inputs break the precondition or an assumption. Those that are not given are zero."),
        Some(Ending::Inconclusive(doubt)) => Tone::Bad.of(format!("The run cannot go on: {doubt}.")),
        None => Tone::Bad.of(format!("The run was cut off after {count} statements.")),
    });
    Ok(())
}

//! Tests as a C program, which calls the implementation through an adapter that the user writes.

use std::fmt::Write;

use super::{Call, Suite};
use crate::identifiers::Identifiers;
use crate::{Action, Domain, Model};

/// The function of each action.
fn functions(model: &Model) -> Vec<String> {
    let mut names = Identifiers::default();
    model.actions.values().map(|it| names.fresh("action_", &it.name)).collect()
}

pub fn adapter_header(model: &Model) -> String {
    let mut text = String::from(
        "/* The functions through which the tests call your implementation. Define them in a file of your own. */\n\
         #ifndef QUOD_ADAPTER_H\n#define QUOD_ADAPTER_H\n\n\
         /* Puts the implementation in its first state. It is called before each test. */\n\
         void adapter_reset(void);\n",
    );
    for (Action { inputs, outputs, .. }, function) in model.actions.values().zip(functions(model)) {
        let (mut names, mut parameters, mut types) =
            (Identifiers::default(), Vec::new(), Vec::new());
        for (prefix, pointer, all) in [("in_", "", inputs), ("out_", "*", outputs)] {
            for (name, domain) in all {
                let name = names.fresh(prefix, name);
                types.push(format!("{name}: {}", values_of(domain)));
                parameters.push(format!("long long {pointer}{name}"));
            }
        }
        let comment =
            if types.is_empty() { String::new() } else { format!("/* {} */\n", types.join("; ")) };
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let _ = write!(text, "\n{comment}void {function}({parameters});\n");
    }
    text + "\n#endif\n"
}

fn values_of(domain: &Domain) -> String {
    let member = |(number, name): (usize, &String)| {
        format!("{number} for {}", Identifiers::default().fresh("", name))
    };
    match &domain.names {
        Some(names) => Vec::from_iter(names.iter().enumerate().map(member)).join(", "),
        None if domain.is_bool => "0 or 1".into(),
        None => domain.to_string(),
    }
}

/// `header` is the adapter's, and has only plain characters.
pub fn driver(model: &Model, suite: &Suite, header: &str) -> String {
    let (mut table, mut cases) = (String::new(), String::new());
    for (number, (action, function)) in model.actions.values().zip(functions(model)).enumerate() {
        let (inputs, outputs) = (action.inputs.len(), action.outputs.len());
        let arguments = (0..inputs)
            .map(|at| format!("inputs[{at}]"))
            .chain((0..outputs).map(|at| format!("&outputs[{at}]")));
        let _ =
            writeln!(table, "    {{\"{}\", {inputs}, {outputs}}},", &function["action_".len()..]);
        let _ = writeln!(
            cases,
            "    case {number}: {function}({}); break;",
            Vec::from_iter(arguments).join(", ")
        );
    }
    let (mut script, mut starts, mut length) = (String::new(), String::from("0"), 0);
    for (number, calls) in (1..).zip(&suite.tests) {
        let _ = writeln!(script, "    /* test {number} */");
        for Call { action, inputs, outputs, others } in calls {
            let head = [action.0.into(), 1 + others.len() as i64];
            let numbers = head.iter().chain(inputs).chain(outputs).chain(others.iter().flatten());
            let numbers: Vec<_> = numbers
                .map(|&it| if it == i64::MIN { format!("{} - 1", it + 1) } else { it.to_string() })
                .collect();
            length += numbers.len();
            let _ = writeln!(script, "    {},", numbers.join(", "));
        }
        let _ = write!(starts, ",{}{length}", if number % 12 == 0 { "\n    " } else { " " });
    }
    let (tests, criterion) = (suite.tests.len(), suite.criterion.name());
    let most = model.actions.values().map(|it| it.outputs.len()).max().unwrap_or(0).max(1);
    format!(
        r#"/* Tests that cover the {criterion} of a model. Build them with your adapter and your implementation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "{header}"

enum {{ TESTS = {tests}, MAX_OUTPUTS = {most} }};

static const struct action {{ const char *name; size_t inputs, outputs; }} actions[] = {{
{table}}};

static void call(long long action, const long long *inputs, long long *outputs) {{
    (void)inputs, (void)outputs;
    switch (action) {{
{cases}    }}
}}

/* A line has the action, how many sets of outputs are allowed, the inputs, and those sets. */
static const long long script[] = {{
{script}    0
}};

static const long starts[] = {{
    {starts}
}};

static void print_values(const long long *values, size_t count) {{
    printf("(");
    for (size_t at = 0; at < count; at++)
        printf("%s%lld", at ? ", " : "", values[at]);
    printf(")");
}}

{}"#,
        include_str!("driver.c")
    )
}

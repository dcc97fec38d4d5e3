//! Tests as JSON, for a driver in any language.

use serde_json::{Map, Value, json};

use super::{Call, Suite};
use crate::{Domain, Model};

const FORMAT: u32 = 1;

fn named(parameters: &[(String, Domain)], values: &[i64]) -> Value {
    let value = |domain: &Domain, value: i64| match domain {
        Domain { is_bool: true, .. } => json!(value != 0),
        Domain { names: Some(_), .. } => json!(domain.show(value)),
        _ => json!(value),
    };
    let fields = parameters
        .iter()
        .zip(values)
        .map(|((name, domain), &it)| (name.clone(), value(domain, it)));
    Map::from_iter(fields).into()
}

/// One action a line. It ends with a line that has only the closing brace.
pub fn to_json(model: &Model, suite: &Suite) -> String {
    let call = |Call { action, inputs, outputs, others }: &Call| {
        let action = &model.actions[*action];
        let (inputs, outputs) = (named(&action.inputs, inputs), named(&action.outputs, outputs));
        let others = Value::from_iter(others.iter().map(|it| named(&action.outputs, it)));
        let others = if others == json!([]) {
            String::new()
        } else {
            format!(r#", "also_allowed": {others}"#)
        };
        format!(
            r#"      {{"action": {}, "inputs": {inputs}, "outputs": {outputs}{others}}}"#,
            json!(action.name)
        )
    };
    let tests = suite.tests.iter().map(|calls| {
        format!("    [\n{}\n    ]", Vec::from_iter(calls.iter().map(call)).join(",\n"))
    });
    format!(
        "{{\n  \"format\": {FORMAT},\n  \"model\": {},\n  \"criterion\": \"{}\",\n  \"tests\": [\n{}\n  ]\n}}\n",
        json!(model.path.to_string_lossy()),
        suite.criterion.name(),
        Vec::from_iter(tests).join(",\n")
    )
}

//! Allocations that fail, and blocks that are read before they are written.

use std::collections::BTreeMap;

use quod_ir::{Origin, Storage};
use quod_ledger::ObjectSource;

use super::Writer;
use super::objects::{by_call, contents, put};

/// What is out of the ordinary in the calls of one allocator.
#[derive(Default)]
struct Calls {
    /// Counted among all calls.
    failures: Vec<usize>,
    /// The statements that fill a block, which is counted among the calls that succeed.
    blocks: Vec<(usize, String)>,
}

impl Writer<'_> {
    pub(super) fn supply_allocations(&mut self) {
        let program = self.program;
        let mut calls: BTreeMap<&str, Calls> = BTreeMap::new();
        let outcomes = self.inputs_by(|input| match &program.inputs[input].origin {
            Origin::AllocationFails(name) => Some(name.as_str()),
            _ => None,
        });
        for (name, outcomes) in outcomes {
            let failures = outcomes.iter().enumerate().filter(|(_, (_, fails))| fails.value != 0);
            failures.for_each(|(call, _)| calls.entry(name).or_default().failures.push(call));
        }
        for object in self.found.memory.objects.values() {
            if let ObjectSource::Site(site, nth) = object.source
                && program.sites[site].storage == Storage::Heap
                && self.origins.sites[site].symbol.is_some()
                && let code = put("quod_block", &contents(object, 0))
                && !code.is_empty()
            {
                calls
                    .entry(&program.sites[site].name)
                    .or_default()
                    .blocks
                    .push((nth as usize, code));
            }
        }
        for (name, Calls { failures, blocks }) in calls {
            let (result, failure, block) = match name {
                "posix_memalign" => ("int", "12", "quod_result ? 0 : *(void **)quod_0"),
                _ => ("void *", "0", "quod_result"),
            };
            let real = format!("quod_real_{name}(quod_0, quod_1, quod_2)");
            let mut body = format!(
                "    static unsigned long quod_calls, quod_attempts;\n    {result} quod_result;\n    void *quod_block;\n"
            );
            // A `realloc` to size zero frees its block, and is no allocation.
            if name == "realloc" {
                body += &format!("    if (quod_0 && !quod_1) return {real};\n");
            }
            if !failures.is_empty() {
                let cases: String =
                    failures.iter().map(|call| format!("    case {}:\n", call + 1)).collect();
                body += &format!(
                    "    switch (++quod_attempts) {{\n{cases}        *quod_errno() = 12;\n        return {failure};\n    }}\n"
                );
            }
            body += &format!(
                "    quod_result = {real};\n    quod_block = {block};\n    if (!quod_block) return quod_result;\n"
            );
            body += &format!("    quod_calls++;\n{}    return quod_result;\n", by_call(blocks));
            // None has more than three arguments, each of one word.
            let parameters = "unsigned long quod_0, unsigned long quod_1, unsigned long quod_2";
            self.definitions +=
                &format!("{result} quod_real_{name}({parameters}) __asm__(\"__real_{name}\");\n");
            self.define_function(name, true, result, parameters, &body);
        }
    }
}

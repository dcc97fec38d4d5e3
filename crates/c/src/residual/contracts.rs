//! A function with a contract is renamed, and one that judges the contract takes its place.

use quod_c_syntax::acsl::{Behavior, Clause, Usage};
use quod_c_syntax::tree::{Definition, SymbolId};
use quod_ir::{CheckId, CheckKind};

use super::Residual;
use crate::plain::conjuncts;
use crate::reproducer::string;

impl Residual<'_> {
    /// A precondition is assumed of a call from outside, and checked of one from within. So where
    /// there are any, every entry says when it is under way.
    pub(super) fn wrap(&mut self, id: SymbolId) -> Option<()> {
        let (tree, symbol) = (self.tree, &self.tree[id]);
        let Definition::Function(function) = &symbol.definition else { return None };
        let (name, contract) = (&tree[symbol.name], tree.acsl.contract(id));
        let mut behaviors = tree.acsl.contracts.iter().flat_map(|contract| &contract.behaviors);
        let counts_calls = behaviors.any(|behavior| !behavior.requires.is_empty());
        let is_entry = self.compiled.origins.entries.values().any(|&entry| entry == id);
        let (signature, attributes) = (tree.types.signature(symbol.ty)?, &symbol.attributes);
        let arguments: Vec<_> =
            function.parameters.iter().map(|&it| &tree[tree[it].name]).collect();
        let can_pass_on = !signature.variadic
            && (signature.has_prototype || arguments.is_empty())
            && arguments.iter().all(|it| !it.starts_with('('))
            && attributes.constructor.or(attributes.destructor).is_none();
        if name == "main" || !can_pass_on {
            // It is never counted out, so later preconditions are checked rather than assumed.
            if counts_calls {
                self.edit(tree[function.body].span.start(), "", " quod_inside++;");
            }
            return None;
        } else if contract.is_none() && !(is_entry && counts_calls) {
            return None;
        }
        let heading =
            function.span.start().to(tree.sources.token_before(tree[function.body].span)?.0);
        let heading = tree.sources.expanded(heading)?;
        let behaviors = contract.map_or(&[][..], |contract| &contract.behaviors);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for behavior in behaviors {
            before.extend(
                behavior.requires.iter().flat_map(|it| self.precondition(name, behavior, it)),
            );
        }
        for behavior in behaviors {
            after.extend(behavior.ensures.iter().filter_map(|clause| {
                let holds = self.plain.clause(behavior, clause, true)?;
                Some(self.judged(CheckKind::Ensures, clause, &holds)? + ";")
            }));
        }
        before.extend(self.plain.take_olds());
        let call = format!("quod_body_{name}({})", arguments.join(", "));
        let is_void = tree.types.is_void(signature.result);
        before.extend(counts_calls.then(|| "quod_inside++;".into()));
        before.push(if is_void {
            format!("{call};")
        } else {
            format!("__typeof__({call}) quod_result = {call};")
        });
        before.extend(counts_calls.then(|| "quod_inside--;".into()));
        after.extend((!is_void).then(|| "return quod_result;".into()));
        let body: String =
            before.iter().chain(&after).map(|line| format!("    {line}\n")).collect();
        // An `inline` definition alone gives the linker nothing.
        let is_inline = heading.split_whitespace().any(|word| word.trim_matches('_') == "inline");
        let external =
            is_inline.then(|| format!("\nextern __typeof__(quod_body_{name}) quod_body_{name};"));
        let external = external.unwrap_or_default();
        self.edit(symbol.span, "quod_body_", "");
        self.edit(
            function.span,
            format!("{heading};\n"),
            format!("{external}\n\n{heading} {{\n{body}}}"),
        );
        Some(())
    }

    /// A statement for each part of it that can be expressed.
    fn precondition(
        &mut self,
        function: &str,
        behavior: &Behavior,
        clause: &Clause,
    ) -> Vec<String> {
        let program = &self.compiled.program;
        let text = self.tree.sources.text(clause.span);
        let is_its_call = |id: &CheckId| {
            let check = &program.checks[*id];
            check.kind == CheckKind::Requires
                && check.failure.contains(&format!("`{function}`"))
                && text
                    .split_whitespace()
                    .filter(|&word| word != "@")
                    .eq(check.text.split_whitespace())
        };
        let calls: Vec<_> = program.checks.ids().filter(is_its_call).collect();
        let (parts, verified) = (conjuncts(self.tree, clause.predicate), self.verified(&calls));
        let part = |&predicate| {
            self.plain.clause(behavior, &Clause { predicate, ..clause.clone() }, false)
        };
        let expressed: Vec<_> = parts.iter().filter_map(part).collect();
        if expressed.len() == parts.len() {
            self.carried.extend(calls);
        }
        let name = string(format!("{function}.requires"));
        let statement = |holds| match clause.usage {
            Usage::Admit => format!("QUOD_ASSUME({holds});"),
            Usage::Check => format!("if (quod_inside) QUOD_CHECK({name}, {verified}, {holds});"),
            Usage::Assert if verified == "0" => {
                format!("QUOD_CHECK({name}, !quod_inside, {holds});")
            }
            Usage::Assert => format!("QUOD_CHECK({name}, !quod_inside || ({verified}), {holds});"),
        };
        expressed.into_iter().map(statement).collect()
    }
}

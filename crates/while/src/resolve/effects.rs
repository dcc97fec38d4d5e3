//! What functions and procedures do through those that they call, and the rules on calls.

use super::{CallSite, Effects, Slot, Storage, Symbols};
use crate::error::{Error, Result};
use crate::syntax::File;

/// Adds to each function's and each routine's effects those of its callees.
pub(super) fn close(symbols: &mut Symbols) {
    let Symbols { functions, routines, variables, .. } = symbols;
    until_stable(functions, |all, it| {
        let mentions = it.applies.iter().flat_map(|&callee| &all[callee].mentions);
        (mentions.copied().collect(), Vec::new())
    });
    until_stable(routines, |all, it| {
        let applied = it.applies.iter().map(|&callee| &functions[callee]);
        let callees = applied.chain(it.calls.iter().map(|call| &all[call.callee]));
        let mut writes = Vec::new();
        for CallSite { callee, arrays, .. } in &it.calls {
            let written = &all[*callee].writes;
            let globals = written.iter().filter(|it| variables[it.0].storage == Storage::Global);
            writes.extend(globals);
            writes.extend(arrays.iter().filter(|it| written.contains(&it.0)).map(|it| it.1));
        }
        (callees.flat_map(|callee| &callee.mentions).copied().collect(), writes)
    });
}

/// `inherited` gives what one of them mentions and writes through the others.
fn until_stable(
    all: &mut [Effects],
    inherited: impl Fn(&[Effects], &Effects) -> (Vec<Slot>, Vec<Slot>),
) {
    let size = |it: &Effects| it.mentions.len() + it.writes.len();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        // Both ways, since callees may be declared before their callers or after.
        for index in (0..all.len()).chain((0..all.len()).rev()) {
            let ((mentions, writes), before) = (inherited(all, &all[index]), size(&all[index]));
            all[index].mentions.extend(mentions);
            all[index].writes.extend(writes);
            has_grown |= size(&all[index]) > before;
        }
    }
}

/// No callee may know by two names an array that it writes. So copying an array in and out is the
/// same as passing a reference to it.
pub(super) fn refuse_aliasing(file: &File, symbols: &Symbols) -> Result {
    for CallSite { callee, arrays, .. } in symbols.routines.iter().flat_map(|it| &it.calls) {
        let Effects { mentions, writes, .. } = &symbols.routines[*callee];
        for (index, &(formal, actual, span)) in arrays.iter().enumerate() {
            let earlier = arrays[..index].iter().filter(|it| it.1 == actual).map(|it| it.0);
            let mut aliases = earlier.chain(mentions.get(&actual).copied());
            let Some(alias) = aliases.find(|it| writes.contains(it) || writes.contains(&formal))
            else {
                continue;
            };
            let [formal, actual, alias] =
                [formal, actual, alias].map(|it| &symbols.variable(it).name);
            let callee = &file.procedures[*callee].name;
            let message = format!("`{callee}` writes `{actual}`, and would know it by two names");
            return Err(Error::at(span, message)
                .help(format!("it would be both `{alias}` and `{formal}`; pass it only once")));
        }
    }
    Ok(())
}

/// A recursive call compares the callee's variant with the caller's.
pub(super) fn match_variants(file: &File, symbols: &Symbols) -> Result {
    if let Some(term) = file.top_level.iter().flat_map(|it| &it.specification.variant).next() {
        return Err(Error::at(term.span, "the top level cannot have a variant")
            .help("a variant belongs to a loop, or to a recursive procedure"));
    }
    let length = |index: usize| file.procedures[index].specification.variant.len();
    for (caller, procedure) in file.procedures.iter().enumerate().filter(|it| length(it.0) > 0) {
        for &CallSite { callee, span, .. } in &symbols.routines[caller].calls {
            if length(callee) != length(caller) && symbols.is_recursive_call(caller, callee) {
                let (caller, callee) = (&procedure.name, &file.procedures[callee].name);
                let message =
                    format!("`{callee}` has no variant to compare with that of `{caller}`");
                return Err(Error::at(span, message)
                    .help("procedures that call each other need variants with as many terms"));
            }
        }
    }
    Ok(())
}

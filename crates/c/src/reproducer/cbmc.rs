//! What a harness for CBMC needs to run natively: its builtins, and the changes that it makes to linking.

use quod_c_syntax::Edit;
use quod_c_syntax::tree::SymbolId;

use super::Writer;
use crate::link::linker_name;
use crate::substitution::Substitution;

/// Leaves the object around `quod_at` in `quod_start` and `quod_size`, as AddressSanitizer knows it.
const LOCATE: &str = "    extern const char *__asan_locate_address(void *, char *, unsigned long, char **, unsigned long *);
    char *quod_start = 0;
    unsigned long quod_size = 0;
    __asan_locate_address(quod_at, 0, 0, &quod_start, &quod_size);\n";

impl Writer<'_> {
    /// Gives whether `id` is one that has the same meaning on every execution.
    pub(super) fn supply_builtin(&mut self, id: SymbolId) -> bool {
        let (parameters, result) = match self.name(id).strip_prefix("__CPROVER_") {
            Some("r_ok" | "w_ok" | "rw_ok") => {
                let test = "({ extern void *__asan_region_is_poisoned(void *, unsigned long); quod_at && !__asan_region_is_poisoned(quod_at, quod_n); })";
                (", unsigned long quod_n", test)
            }
            Some("same_object") => {
                (", char *quod_other", "(unsigned long)(quod_other - quod_start) <= quod_size")
            }
            Some("POINTER_OFFSET") => ("", "quod_at - quod_start"),
            Some("OBJECT_SIZE") => ("", "quod_size"),
            _ => return false,
        };
        self.define_linked(
            id,
            "long",
            &format!("char *quod_at{parameters}"),
            &format!("{LOCATE}    return {result};\n"),
        );
        true
    }

    pub(super) fn substitute(&mut self) {
        let tree = self.tree;
        for change in &self.origins.substitutions {
            let (Substitution::Removed(id, _) | Substitution::Exported(id)) = *change;
            let (name, label) = (self.name(id), &tree[linker_name(tree, id)]);
            match *change {
                Substitution::Exported(_) => {
                    let alias = format!(
                        "extern __typeof__({name}) quod_exported_{name} __asm__(\"{label}\") __attribute__((alias(\"{name}\")));\n"
                    );
                    let alias = if label == name {
                        format!(
                            "__asm__(\".globl {name}\");\nstatic void *quod_keep_{name} __attribute__((used)) = {name};\n"
                        )
                    } else {
                        alias
                    };
                    self.tails.push((tree[tree[id].unit].file, alias));
                }
                Substitution::Removed(_, definition) => {
                    let after = format!(
                        " extern __typeof__(quod_removed_{name}) {name} __asm__(\"{label}\");"
                    );
                    self.edits.push(Edit {
                        span: tree[id].span,
                        before: "quod_removed_".into(),
                        after: String::new(),
                    });
                    self.edits.push(Edit { span: definition.end(), before: String::new(), after });
                }
            }
        }
    }
}

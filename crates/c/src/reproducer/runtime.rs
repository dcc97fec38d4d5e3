//! What every reproducer may need: helpers, the sanitizers' settings, and set-up.

use quod_c_syntax::tree::Storage;
use quod_ir::{CheckKind, LeakRule};

use super::{WATCHDOG_SECONDS, Writer, text};

/// Each name, and its definition. A helper uses only later ones.
const HELPERS: [(&str, &str); 6] = [
    (
        "quod_nothing",
        "/* An object with no bytes. */
static void *quod_nothing(void) {
    void *quod_start = quod_calloc(1, 1);
    quod_poison(quod_start, 1);
    return quod_start;
}",
    ),
    (
        "quod_fence",
        "/* An object on pages of its own, whose bounds the sanitizer still sees. */
static void *quod_fence(unsigned long quod_size) {
    char *quod_start = (char *)quod_reserve(quod_size + 8192) + 4096;
    quod_poison(quod_start - 4096, 4096);
    quod_poison(quod_start + quod_size, 4096 - quod_size % 8);
    return quod_start;
}",
    ),
    (
        "quod_put",
        "static void quod_put(void *quod_to, unsigned long quod_at, const void *quod_from, unsigned long quod_count) {
    while (quod_count--) ((char *)quod_to)[quod_at + quod_count] = ((const char *)quod_from)[quod_count];
}",
    ),
    (
        "quod_reserve",
        "/* Zeros, which take no memory until they are touched. */
static void *quod_reserve(unsigned long quod_size) {
    void *quod_start = quod_mmap(0, quod_size, 3 /* read, write */, 0x4022 /* private, anonymous, no reserve */, -1, 0);
    if (quod_start == (void *)-1) quod_leave(\"the execution needs more address space than there is\");
    return quod_start;
}",
    ),
    (
        "quod_fail",
        "static void quod_fail(const char *quod_what) {
    quod_dprintf(2, \"%s: %s\\n\", quod_check, quod_what);
    __builtin_abort();
}",
    ),
    (
        "quod_leave",
        "static void quod_leave(const char *quod_why) {
    quod_dprintf(2, \"not reproduced: %s\\n\", quod_why);
    quod_exit(0);
}",
    ),
];

/// The C library's functions, under names that the user's declarations cannot conflict with.
const LIBRARY: [(&str, &str, &str); 17] = [
    ("quod_open", "void *quod_open(const char *, const char *)", "fopen"),
    ("quod_quit", "void quod_quit(int)", "_exit"),
    ("quod_flush", "int quod_flush(void *)", "fflush"),
    ("quod_alarm", "unsigned quod_alarm(unsigned)", "alarm"),
    ("quod_poison", "void quod_poison(void *, unsigned long)", "__asan_poison_memory_region"),
    ("quod_mprotect", "int quod_mprotect(void *, unsigned long, int)", "mprotect"),
    ("quod_on_exit", "int quod_on_exit(void (*)(int, void *), void *)", "on_exit"),
    ("quod_pipe", "int quod_pipe(int *)", "pipe"),
    ("quod_send", "long quod_send(int, const void *, unsigned long)", "write"),
    ("quod_receive", "long quod_receive(int, void *, unsigned long)", "read"),
    ("quod_dprintf", "int quod_dprintf(int, const char *, ...)", "dprintf"),
    ("quod_exit", "void quod_exit(int)", "exit"),
    ("quod_calloc", "void *quod_calloc(unsigned long, unsigned long)", "calloc"),
    ("quod_mmap", "void *quod_mmap(void *, unsigned long, int, int, int, long)", "mmap"),
    ("quod_errno", "int *quod_errno(void)", "__errno_location"),
    ("quod_signal", "void *quod_signal(int, void (*)(void))", "signal"),
    ("quod_setrlimit", "int quod_setrlimit(int, const unsigned long *)", "setrlimit"),
];

impl Writer<'_> {
    /// The start of the reproducer: all but the user's unit and the `main` that follows it.
    /// `logic` is the name of the header that evaluates annotations.
    pub(super) fn preamble(&mut self, logic: &str) -> String {
        let mut code = std::mem::take(&mut self.definitions) + &self.start_and_end();
        let mut users = self.entry_call.as_ref().map_or("", |(_, main)| main).to_owned();
        code.insert_str(0, &self.declarations);
        if self.logic.is_used() {
            code = format!("{}#include \"{logic}\"\n\n{code}", self.logic.settings());
            users += super::acsl::RUNTIME;
        }
        let mentions = |code: &str, name: &str| code.contains(name) || users.contains(name);
        for (name, definition) in HELPERS {
            if mentions(&code, name) {
                code = format!("{definition}\n\n{code}");
            }
        }
        if self.wrapped.iter().any(|name| name == "abort") {
            code = code.replace("__builtin_abort()", "__builtin_trap()");
        }
        let mut head = String::new();
        for (_, declaration, linked) in LIBRARY.iter().filter(|(name, ..)| mentions(&code, name)) {
            let prefix =
                if self.wrapped.iter().any(|name| name == linked) { "__real_" } else { "" };
            head += &format!("{declaration} __asm__(\"{prefix}{linked}\");\n");
        }
        if mentions(&code, "quod_check") {
            head += &format!(
                "static const char quod_check[] = {};\n",
                text::string(self.place(self.check.span))
            );
        }
        if !self.slots.is_empty() {
            head += &format!("char *quod_objects[{}];\n", self.slots.len());
        }
        format!("{head}\n{code}")
    }

    fn start_and_end(&mut self) -> String {
        let mut code = format!(
            "const char *__asan_default_options(void) {{\n    return {};\n}}\n\n",
            text::string(self.sanitizer_settings().join(":"))
        );
        for slot in self.large.iter().filter(|_| self.logic.copies_memory()) {
            self.setup +=
                &format!("    quod_allocated({slot}, 1 << 20); /* Its start is copied. */\n");
        }
        if self.needs_large_stack() {
            self.setup += "    static const unsigned long quod_limits[2] = {1UL << 30, 1UL << 30};\n    \
                           quod_setrlimit(3 /* the stack */, quod_limits);\n";
        }
        if self.found.recurrence.is_some() {
            code += &format!(
                "static void quod_watchdog(void) {{\n    \
                 quod_fail(\"still running after {WATCHDOG_SECONDS} seconds\");\n}}\n\n"
            );
            self.setup += &format!(
                "    quod_signal(14 /* alarm */, quod_watchdog);\n    quod_alarm({WATCHDOG_SECONDS});\n"
            );
        }
        if self.check.kind == CheckKind::Leak {
            let roots = match self.program.leak_rule {
                LeakRule::Unreachable => "",
                LeakRule::Unfreed => ":use_globals=0",
            };
            code += &format!(
                "/* A dead variable may still hold the lost pointer. */\n\
                 const char *__lsan_default_options(void) {{\n    \
                 return \"use_stacks=0:use_registers=0{roots}\";\n}}\n\n\
                 void __lsan_do_leak_check(void);\n"
            );
            self.setup += "    quod_signal(6 /* abort */, __lsan_do_leak_check);\n    \
                           quod_signal(2 /* Ctrl-C */, __lsan_do_leak_check);\n";
        } else if self.case.is_none() {
            let what = self.found.detail.as_ref().unwrap_or(&self.check.failure);
            code += &format!(
                "__attribute__((destructor)) static void quod_end(void) {{\n    \
                 quod_dprintf(2, \"no sanitizer saw the fault: look at %s: %s\\n\", quod_check, {});\n}}\n\n",
                text::string(what)
            );
        }
        if !self.setup.is_empty() {
            code += &format!(
                "__attribute__((constructor(101))) static void quod_start(void) {{\n{}}}\n\n",
                self.setup
            );
        }
        code
    }

    fn sanitizer_settings(&self) -> Vec<&'static str> {
        let mut settings = vec!["allocator_may_return_null=1"];
        let mut bases: Vec<_> =
            self.found.memory.objects.values().filter_map(|object| object.address).collect();
        bases.sort_unstable();
        match self.check.kind {
            CheckKind::Leak => return settings,
            CheckKind::Pointer => settings.push("detect_stack_use_after_return=1"),
            CheckKind::Free => {}
            // The execution needs a freed block's address to be used again.
            _ if bases.windows(2).any(|pair| pair[0] == pair[1]) => {
                settings.extend(["quarantine_size_mb=0", "thread_local_quarantine_size_kb=0"])
            }
            _ => {}
        }
        if self.logic.copies_memory() {
            // Locals must be on the stack to be copied with it.
            settings.push("detect_stack_use_after_return=0");
        }
        settings.push("detect_leaks=0");
        settings
    }

    fn needs_large_stack(&self) -> bool {
        const DEEP: usize = 1000;
        const LARGE: u64 = 1 << 18;
        let is_large = |ty| self.tree.types.size_of(ty).is_none_or(|size| size > LARGE);
        let mut locals =
            self.used_symbols().filter(|(_, symbol)| symbol.storage == Storage::Automatic);
        self.found.calls.len() > DEEP
            || self.found.omitted_steps > LARGE
            || locals.any(|(_, symbol)| is_large(symbol.ty))
    }
}

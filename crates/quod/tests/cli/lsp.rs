//! The language server, with Neovim as its client. The scenario is in `lsp.lua`.

use crate::sandbox::{ENDLESS, Sandbox};

const COUNT: &str = "\
#include \"limit.h\"
int count(void) {
    int i = 0, j = 0;
    while (i < LIMIT) {
        i++;
        j++;
    }
    //@ assert j == LIMIT;
    return /* 𝒙 */ 10 / (j - START);
}
";

#[test]
fn an_editor_gets_diagnostics_hovers_and_annotations() {
    let database = r#"[{ "directory": ".", "file": "my é.c", "arguments": ["cc", "-DSTART=HUNDRED", "my é.c"] }]"#;
    let sandbox = Sandbox::with(ENDLESS)
        .and("my é.c", COUNT)
        .and("limit.h", "#define LIMIT 100\n")
        .and("compile_commands.json", database)
        .and("quod.toml", "define = \"HUNDRED=100\"")
        .and("lsp.lua", include_str!("lsp.lua"));
    sandbox.shell("XDG_CACHE_HOME=. XDG_STATE_HOME=. nvim --headless --clean -n -c 'luafile lsp.lua' </dev/null").exits(0).complains("every step passed");
    assert_eq!(sandbox.read("my é.c"), COUNT);
}

#[test]
fn bad_options_are_refused_at_the_start() {
    Sandbox::with("").quod("lsp -- --no-such-option").refuses("--no-such-option");
}

//! Cross compilers: which one preprocesses for a target, and whether it is one for that target.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

use quod_c::{ByteOrder, SyntaxOptions, Target};

use crate::exit::Error;

/// What comes before `-gcc` in a compiler's name.
pub fn triple_of(compiler: &str) -> Option<&str> {
    compiler.rsplit('/').next()?.split("-gcc").next()
}

fn ask(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into())
}

pub fn is_clang(cc: &OsStr) -> bool {
    std::path::Path::new(cc).file_name().is_some_and(|it| it.to_string_lossy().contains("clang"))
}

pub fn compiler_for(target: &Target) -> OsString {
    let gcc = format!("{}-gcc", target.triple);
    let path = env::var_os("PATH").unwrap_or_default();
    match target.is_x86() {
        true => "cc".into(),
        false if env::split_paths(&path).any(|it| it.join(&gcc).is_file()) => gcc.into(),
        false => "clang".into(),
    }
}

/// Refuses a compiler whose headers would be those of another machine.
pub fn vet_compiler(syntax: &SyntaxOptions) -> Result<(), Error> {
    let SyntaxOptions { cc, target, machine_flags, .. } = syntax;
    let mut command = Command::new(cc);
    command.args(target.cc_flags).args(machine_flags).args(["-dM", "-E", "-x", "c", "-"]);
    // One that cannot run is reported if a file needs it.
    let macros =
        (cc != "cc" || !target.is_x86()).then(|| ask(&mut command)).flatten().unwrap_or_default();
    let order = if target.byte_order == ByteOrder::Big { "BIG" } else { "LITTLE" };
    let sizes = [
        ("INT", target.int),
        ("LONG", target.long),
        ("POINTER", target.pointer),
        ("DOUBLE", target.double),
    ];
    let sizes = sizes.map(|(name, layout)| (format!("__SIZEOF_{name}__"), layout.size.to_string()));
    for (name, wanted) in
        sizes.into_iter().chain([("__BYTE_ORDER__".into(), format!("__ORDER_{order}_ENDIAN__"))])
    {
        let value = macros.lines().find_map(|it| it.strip_prefix(&format!("#define {name} ")));
        if let Some(value) = value.filter(|&it| it != wanted) {
            let cause = format!(
                "`{}` is not a compiler for {}: its {name} is {value}",
                cc.display(),
                target.triple
            );
            return Err(Error::input(cause, "make `--cc` and `--target` agree"));
        }
    }
    Ok(())
}

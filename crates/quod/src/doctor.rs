//! `quod doctor`: what Quod can use on this machine, and how to get the rest.

use std::ffi::OsStr;
use std::fs;
use std::process::{Command, Stdio};

use quod_c::{Options, SyntaxOptions, Target};
use quod_report::printable;
use quod_solver::Tool;

use crate::arguments::DoctorArguments;
use crate::exit::{Code, Error};
use crate::output;

const PROBE: &str = "#include <errno.h>\n#include <stdio.h>\nint main(void) { return 0; }\n";

/// What was found, or else what is wrong and what to do.
type Finding = Result<String, String>;

pub fn doctor(arguments: DoctorArguments) -> Result<Code, Error> {
    let cc = &arguments.cc;
    let compiler = compiler(cc);
    let has_compiler = compiler.is_ok();
    show("C compiler", compiler, "to preprocess any file that has a directive")?;
    for (model, target) in [("LP64", Target::LP64), ("ILP32", Target::ILP32)] {
        if has_compiler {
            show(&format!("{model} headers"), headers(cc, &target), "to include system headers")?;
            show(&format!("{model} sanitizers"), sanitizers(cc, &target), "to build reproducers")?;
        }
    }
    show("CaDiCaL", Ok("built in".into()), "")?;
    for tool in Tool::ALL {
        let found = tool.discover().map(|it| format!("{} at {}", it.version, it.path.display()));
        let purpose = match tool {
            Tool::Z3 => "to prove contracts, lemmas and While programs, and for floating point",
            Tool::Cvc5 => {
                "as a second opinion on certificates, and for floating point if Z3 is missing"
            }
        };
        let is_z3 = matches!(tool, Tool::Z3);
        show(
            tool.name(),
            found.map(|it| if is_z3 { it + ", which proves contracts" } else { it }),
            purpose,
        )?;
    }
    Ok(Code::SUCCESS)
}

fn show(name: &str, finding: Finding, purpose: &str) -> Result<(), Error> {
    output::print(&match finding {
        Ok(found) => format!("found    {name:16}  {}\n", printable(&found)),
        Err(fault) => {
            format!("missing  {name:16}  {}\n{:27}needed {purpose}\n", printable(&fault), "")
        }
    })
}

fn compiler(cc: &OsStr) -> Finding {
    let help = "install gcc or clang, or name a compiler with `--cc`";
    match Command::new(cc).arg("--version").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().into())
        }
        Ok(output) => Err(format!("`{}` failed ({}); {help}", cc.display(), output.status)),
        Err(cause) => Err(format!("cannot run `{}`: {cause}; {help}", cc.display())),
    }
}

fn headers(cc: &OsStr, target: &Target) -> Finding {
    let syntax = SyntaxOptions { cc: cc.into(), ..SyntaxOptions::new(target.clone()) };
    match quod_c::compile_source("probe.c", PROBE, &Options { syntax, ..Options::default() }) {
        Ok(_) => Ok(target.triple.into()),
        Err(error) => Err(format!("{}; {}", error.message, remedy(target, "libc6-dev"))),
    }
}

fn sanitizers(cc: &OsStr, target: &Target) -> Finding {
    let flag = "-fsanitize=address,undefined";
    let built = tempfile::tempdir().and_then(|scratch| {
        fs::write(scratch.path().join("probe.c"), PROBE)?;
        let mut command = Command::new(cc);
        command.args(target.cc_flags).arg(flag).arg(scratch.path().join("probe.c"));
        command.arg("-o").arg(scratch.path().join("probe")).output()
    });
    match built {
        Ok(output) if output.status.success() => Ok("address, undefined".into()),
        Ok(_) => Err(format!("cannot build with {flag}; {}", remedy(target, "gcc"))),
        Err(cause) => Err(format!("cannot try {flag}: {cause}")),
    }
}

fn remedy(target: &Target, native_package: &str) -> String {
    let package = if *target == Target::ILP32 { "gcc-multilib" } else { native_package };
    format!("on Debian and Ubuntu, install {package}")
}

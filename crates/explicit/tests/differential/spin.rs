//! SPIN judges the Promela of each model. `QUOD_SEEDS=0..700` makes it the whole comparison.

use std::path::Path;
use std::process::Command;

use quod_model::{Kind, Model, promela};

use crate::{compile, decide, generator, verdicts};

fn run(directory: &Path, command: &str) -> String {
    let words: Vec<_> = command.split_whitespace().collect();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(directory).output();
    let output = output.unwrap_or_else(|cause| {
        panic!("cannot run {}, which scripts/test installs: {cause}", words[0])
    });
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command}\n{text}");
    text
}

/// Whether SPIN's verifier finds no error.
fn holds(directory: &Path, options: &str) -> bool {
    let text = run(directory, &format!("./pan -m1000000 -w18 {options}"));
    let holds = text.contains("errors: 0");
    assert!(text.contains("errors: ") && !(holds && text.contains("too small")), "{text}");
    holds
}

#[test]
fn verdicts_agree_with_spin() {
    let (mut models, mut with_properties, mut counts) = (0, 0, [0; 2]);
    for seed in generator::seeds(0..6) {
        let model = compile(&generator::model(seed, true));
        let Some(full) = decide(&model, false, 8 << 20) else { continue };
        let ours = verdicts(&full);
        assert_eq!(ours, verdicts(&decide(&model, true, 1 << 30).unwrap()), "seed {seed}");
        let (folder, text) =
            (tempfile::tempdir().unwrap(), promela::print(&model, &Default::default()).unwrap());
        let directory = folder.path();
        println!("seed {seed}");
        std::fs::write(directory.join("model.pml"), &text).unwrap();
        let mut agree = |what: &str, ours: bool, options: &str| {
            assert_eq!(
                ours,
                holds(directory, options),
                "seed {seed}, {what}\n{}\n{text}",
                model.text
            );
            counts[usize::from(ours)] += 1;
        };
        run(directory, "spin -a model.pml");
        run(directory, "cc -w -DSAFETY -DNOCLAIM -DNOREDUCE -o pan pan.c");
        let never_fails = model.checks.iter().all(|(id, it)| !it.kind.is_run_time() || ours[&id]);
        agree("the run-time checks", never_fails, "-E");
        models += 1;
        // A failure ends an execution in Quod, and not in SPIN, so what follows one cannot be compared.
        if never_fails {
            agree("deadlock", ours[&Model::DEADLOCK], "");
            run(directory, "spin -DFAIR -a model.pml");
            run(directory, "cc -w -DNOREDUCE -DNFAIR=4 -o pan pan.c");
            let fairness = if model.text.contains("fair") { "-f" } else { "" };
            for (id, check) in model.checks.iter().filter(|it| it.1.kind == Kind::Ltl) {
                agree(
                    &check.function,
                    ours[&id],
                    &format!("-a {fairness} -N ltl_{}", check.function),
                );
            }
            with_properties += 1;
        }
    }
    println!(
        "{models} models, {with_properties} with their properties; {} verdicts hold, and {} do not",
        counts[1], counts[0]
    );
    assert!(with_properties > 0);
}

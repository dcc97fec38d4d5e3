//! The engines for programs, on a model's interleaving, against the listing of its states.

#[path = "../../../explicit/tests/differential/generator.rs"]
mod generator;

use std::time::{Duration, Instant};

use quod_driver::{Listing, Settings, verify_model};
use quod_model::outcome::{Obstacle, Status};

#[test]
fn the_interleaving_in_the_ir_means_the_same() {
    let mut decided = [0; 2];
    for seed in generator::seeds(0..6) {
        let text = generator::model(seed, false);
        let model = Box::leak(Box::new(
            quod_model::compile("m.while".as_ref(), &text, &Default::default()).unwrap(),
        ));
        let checks: Vec<_> = model.checks.ids().collect();
        let by = |engines: &[&str], seconds| {
            let deadline = Some(Instant::now() + Duration::from_secs(seconds));
            let settings = Settings {
                engines: engines.iter().map(|it| it.to_string()).collect(),
                deadline,
                ..Settings::default()
            };
            verify_model(model, &checks, (&settings, Listing::default()), &mut |_| {})
                .unwrap()
                .0
                .statuses
        };
        let truth = by(&["explicit"], 60);
        for (check, status) in by(&["run", "bmc", "infer", "induction"], 2) {
            match (&status, &truth[&check]) {
                (Status::Proved { .. }, Status::Proved { .. }) => decided[0] += 1,
                (Status::Refuted { .. }, Status::Refuted { .. }) => decided[1] += 1,
                (Status::Open(why), _) if !why.contains(&Obstacle::NotReplayed) => {}
                _ => panic!("seed {seed}: {} is {status:?}\n{text}", model.checks[check].name),
            }
        }
    }
    assert!(decided[0] > 0 && decided[1] > 0, "{decided:?}");
}

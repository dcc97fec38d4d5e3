//! The laws that every numeric domain must keep, on seeded states and programs.

mod interpreter;
mod laws;
mod programs;
mod states;

use quod_domains::numeric::DomainName;

use crate::numeric::Settings;

fn settings(domain: &str) -> Settings {
    let mut settings = Settings::default();
    settings.set("domain", domain).unwrap();
    settings
}

/// `QUOD_SEEDS=FROM..TO` tries others.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("QUOD_SEEDS") else { return 0..count };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

macro_rules! suite {
    ($($domain:ident,)*) => {
        const TESTED: &[&str] = &[$(stringify!($domain),)*];

        $(mod $domain {
            use super::*;

            #[test]
            fn is_a_lattice() {
                laws::lattice(settings(stringify!($domain)));
            }

            #[test]
            fn gives_a_closure_operator() {
                laws::closure(settings(stringify!($domain)));
            }

            #[test]
            fn ends_its_widening() {
                laws::widening(settings(stringify!($domain)));
            }

            #[test]
            fn covers_what_the_interpreter_does() {
                interpreter::soundness(settings(stringify!($domain)));
            }
        })*
    };
}

suite! {
    constants,
    sets,
    intervals,
    congruences,
    ranges,
    octagons,
    affine,
    guards,
    product,
}

#[test]
fn no_domain_is_left_out() {
    assert!(DomainName::ALL.iter().all(|domain| TESTED.contains(&domain.name())));
}

#[test]
fn settings_are_read_from_names() {
    use DomainName::{Affine, Intervals};
    let mut settings = settings("affine,intervals");
    assert_eq!(settings.domains(), [Intervals, Affine]);
    assert_eq!((settings.set("set-size", "7"), settings.set_size), (Ok(()), 7));
    let error = "`fast` is not one of thresholds, plain, none";
    assert_eq!(settings.set("widening", "fast"), Err(error.into()));
    for (setting, word) in [("set-size", "0"), ("domain", "affine,"), ("order", ""), ("x", "on")] {
        assert!(settings.set(setting, word).is_err());
    }
    assert_eq!(settings.domains(), [Intervals, Affine]);
}

//! The options that choose how the `abstract` engine works.

use clap::Args;
use quod_driver::DomainSettings;

use crate::exit::Error;

#[derive(Args)]
pub struct DomainArguments {
    /// constants, sets, intervals, congruences, ranges, octagons, affine, guards or product; several make a reduced product
    #[arg(long, value_name = "NAME,...")]
    domain: Option<String>,
    /// recursive, kleene, round-robin or worklist [default for a check: recursive]
    #[arg(long, value_name = "NAME")]
    order: Option<String>,
    /// thresholds, plain or none [default for a check: thresholds]
    #[arg(long, value_name = "NAME")]
    widening: Option<String>,
    /// on or off [default: on]
    #[arg(long, value_name = "SWITCH")]
    narrowing: Option<String>,
    /// The most members of a bounded set [default: 3]
    #[arg(long, value_name = "N")]
    set_size: Option<String>,
}

impl DomainArguments {
    /// `None` if the choice is left to Quod.
    pub fn settings(&self) -> Result<Option<DomainSettings>, Error> {
        self.given().next().map(|_| self.settings_over(DomainSettings::default())).transpose()
    }

    pub fn settings_over(&self, mut settings: DomainSettings) -> Result<DomainSettings, Error> {
        for (option, word) in self.given() {
            settings.set(option, word).map_err(|cause| {
                Error::input(format!("`--{option}`: {cause}"), "see `quod check --help`")
            })?;
        }
        Ok(settings)
    }

    fn given(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [
            ("domain", &self.domain),
            ("order", &self.order),
            ("widening", &self.widening),
            ("narrowing", &self.narrowing),
            ("set-size", &self.set_size),
        ];
        all.into_iter().filter_map(|(option, word)| Some((option, word.as_ref()?)))
    }
}

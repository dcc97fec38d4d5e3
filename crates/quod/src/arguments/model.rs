//! The options that are only for a model of processes.

use clap::{Args, ValueEnum};
use quod_driver::Listing;
use quod_model::suite::Criterion;

#[derive(Args)]
pub struct ModelArguments {
    /// Weak fairness to every process: one that can move from some point on does so
    #[arg(long)]
    pub fair: bool,
    /// Search every interleaving, without partial-order reduction
    #[arg(long)]
    no_reduction: bool,
    /// The most memory for the states of one search [default: 2048]
    #[arg(long, value_name = "MiB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cover {
    States,
    Transitions,
    Pairs,
}

impl ModelArguments {
    pub fn listing(&self) -> Listing {
        let memory = self.memory.map_or(Listing::default().memory, |it| (it as usize) << 20);
        Listing { memory, reduces: !self.no_reduction }
    }

    /// Any that was given.
    pub fn given(&self) -> Option<&'static str> {
        let all = [
            ("--fair", self.fair),
            ("--no-reduction", self.no_reduction),
            ("--memory", self.memory.is_some()),
        ];
        all.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
    }
}

impl From<Cover> for Criterion {
    fn from(cover: Cover) -> Self {
        match cover {
            Cover::States => Self::States,
            Cover::Transitions => Self::Transitions,
            Cover::Pairs => Self::Pairs,
        }
    }
}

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
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cover {
    States,
    Transitions,
    Pairs,
}

impl ModelArguments {
    pub fn listing(&self, memory: Option<u32>) -> Listing {
        let memory = memory.map_or(Listing::default().memory, |it| (it as usize) << 20);
        Listing { memory, reduces: !self.no_reduction }
    }

    /// Any that was given.
    pub fn given(&self) -> Option<&'static str> {
        let all = [("--fair", self.fair), ("--no-reduction", self.no_reduction)];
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

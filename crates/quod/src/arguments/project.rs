//! The options for projects and CI.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct ProjectArguments {
    /// Let the exit status depend only on the findings that this file lacks
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Replace the baseline by this run's findings
    #[arg(long, requires = "baseline", conflicts_with_all = ["shard", "proof"])]
    pub update_baseline: bool,
    /// Run only these proofs of the project
    #[arg(long, value_name = "NAME")]
    pub proof: Vec<String>,
    /// Run only the Kth of N parts of the project, from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Neither use nor save the project's cache
    #[arg(long)]
    pub no_cache: bool,
    /// Be one proof of a project, as standard input describes it
    #[arg(long, hide = true)]
    pub job: bool,
}

#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub fn has(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text.split_once('/').and_then(|(number, count)| {
        Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? })
    });
    shard
        .filter(|it| (1..=it.count).contains(&it.number))
        .ok_or("give a part and the number of parts, from 1/4 to 4/4")
}

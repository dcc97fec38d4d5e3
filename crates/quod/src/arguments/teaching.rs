//! The options of `explain`, `mark` and `serve`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum};

use super::domains::DomainArguments;
use super::{ProgramArguments, Search};

#[derive(Args)]
pub struct ExplainArguments {
    #[arg(value_parser = PossibleValuesParser::new(quod_explain::view_names().map(|(name, about)| PossibleValue::new(name).help(about))))]
    pub view: String,
    /// `html` is a whole page, and `latex` a whole document
    #[arg(long, default_value = "text")]
    pub format: ViewFormat,
    /// Show this function [default: main, or else the first entry]
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// For `bmc`, `paths` and `wp`: the rounds of each loop [default: 3]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u32>,
    /// For `bmc` [default: dfs]
    #[arg(long, value_name = "ORDER")]
    pub search: Option<Search>,
    /// For `trace` and `states`: as for `quod run`
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub input: Vec<String>,
    /// Infer no invariant
    #[arg(long)]
    pub as_written: bool,
    #[command(flatten)]
    pub program: ProgramArguments,
    #[command(
        flatten,
        next_help_heading = "For `fixpoint` and `paths`, whose defaults are intervals, round-robin and plain"
    )]
    pub domains: DomainArguments,
}

#[derive(Args)]
pub struct MarkArguments {
    #[command(flatten)]
    pub program: ProgramArguments,
}

#[derive(Args)]
pub struct ServeArguments {
    /// A folder, whose files the page can open; or a file to open, in such a folder
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// On 127.0.0.1; 0 for any. The browser keeps unsaved work for each port
    #[arg(long, default_value = "7863")]
    pub port: u16,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ViewFormat {
    Text,
    Html,
    Latex,
    Svg,
}

impl From<ViewFormat> for quod_explain::Format {
    fn from(format: ViewFormat) -> Self {
        match format {
            ViewFormat::Text => Self::Text,
            ViewFormat::Html => Self::Html,
            ViewFormat::Latex => Self::Latex,
            ViewFormat::Svg => Self::Svg,
        }
    }
}

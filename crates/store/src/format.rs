//! The file: JSON, with a version and a checksum.

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::stored_test::StoredTest;

pub const FORMAT: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it has format {0}, and this Quod reads formats up to {FORMAT}")]
    Newer(u64),
    #[error("it is damaged, or is no ledger: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it is damaged: its contents do not match its checksum")]
    Altered,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<C> {
    format: u64,
    /// Of `ledger`, printed with no spaces.
    checksum: String,
    ledger: C,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    pub checks: Vec<Record>,
    pub tests: Vec<StoredTest>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub check: String,
    /// Without its folder. It tells a changed program from another one.
    pub file: String,
    /// A hash of the options alone. A run with others leaves the record as it is.
    pub options: String,
    pub fingerprint: String,
    pub results: Vec<StoredResult>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredResult {
    pub engine: String,
    pub assuming: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compromises: Vec<String>,
}

fn checksum(contents: &Contents) -> String {
    digest(&serde_json::to_vec(contents).expect("a ledger has only strings as keys"))
}

pub fn parse(bytes: &[u8]) -> Result<Contents, Unreadable> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let Version { format } = serde_json::from_slice(bytes)?;
    if format > FORMAT {
        return Err(Unreadable::Newer(format));
    }
    let file: File<Contents> = serde_json::from_slice(bytes)?;
    if format == 0 || file.checksum != checksum(&file.ledger) {
        return Err(Unreadable::Altered);
    }
    Ok(file.ledger)
}

pub fn print(ledger: &Contents) -> Vec<u8> {
    let file = File { format: FORMAT, checksum: checksum(ledger), ledger };
    let mut bytes = serde_json::to_vec_pretty(&file).expect("a ledger has only strings as keys");
    bytes.push(b'\n');
    bytes
}

//! What executions have covered, as blocks and branches, and as lines of the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use quod_ir::{BlockId, Exit, FileId, ProcedureId, Program, SpanId};
use rustc_hash::FxHashMap;

/// One way out of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Decision {
    pub procedure: ProcedureId,
    pub block: BlockId,
    pub is_taken: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// How often a block was entered, by how many of its statements then ran. Its exit is one more.
    pub(crate) blocks: FxHashMap<(ProcedureId, BlockId, usize), u64>,
    pub(crate) decisions: FxHashMap<Decision, u64>,
    pub(crate) calls: FxHashMap<ProcedureId, u64>,
}

#[derive(Default)]
struct FileCoverage<'p> {
    functions: BTreeMap<(u32, &'p str), u64>,
    lines: BTreeMap<u32, u64>,
    /// By line, how often each way of each branch was taken.
    branches: BTreeMap<u32, Vec<[u64; 2]>>,
}

impl Decision {
    /// The condition, if the source has it.
    pub fn span(self, program: &Program) -> Option<SpanId> {
        let procedure = &program.procedures[self.procedure];
        procedure.function.as_ref().and(procedure.blocks[self.block].span)
    }
}

impl Coverage {
    pub fn add(&mut self, other: &Coverage) {
        other.blocks.iter().for_each(|(&key, count)| *self.blocks.entry(key).or_default() += count);
        other.calls.iter().for_each(|(&key, count)| *self.calls.entry(key).or_default() += count);
        for (&key, count) in &other.decisions {
            *self.decisions.entry(key).or_default() += count;
        }
    }

    /// The lines that ran, and the branches that were taken, each of how many.
    pub fn totals(&self, program: &Program) -> [(usize, usize); 2] {
        let files = self.by_file(program);
        let lines = files.values().flat_map(|file| file.lines.values());
        let branches = files.values().flat_map(|file| file.branches.values().flatten().flatten());
        [tally(lines), tally(branches)]
    }

    /// A tracefile, as `genhtml` reads it, without its first line.
    pub fn to_lcov(&self, program: &Program) -> String {
        let mut text = String::new();
        let mut line = |line: std::fmt::Arguments| _ = writeln!(text, "{line}");
        for (file, FileCoverage { functions, lines, branches }) in self.by_file(program) {
            let path = &program.sources.files[file].path;
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            line(format_args!("SF:{}", path.to_string_lossy().replace(char::is_control, "?")));
            functions.keys().for_each(|(at, name)| line(format_args!("FN:{at},{name}")));
            functions
                .iter()
                .for_each(|((_, name), count)| line(format_args!("FNDA:{count},{name}")));
            let (hit, found) = tally(functions.values());
            line(format_args!("FNF:{found}\nFNH:{hit}"));
            for (at, all) in &branches {
                for (block, counts) in all.iter().enumerate() {
                    for (way, count) in counts.iter().enumerate() {
                        let count = if *counts == [0, 0] { "-".into() } else { count.to_string() };
                        line(format_args!("BRDA:{at},{block},{way},{count}"));
                    }
                }
            }
            let (hit, found) = tally(branches.values().flatten().flatten());
            line(format_args!("BRF:{found}\nBRH:{hit}"));
            lines.iter().for_each(|(at, count)| line(format_args!("DA:{at},{count}")));
            let (hit, found) = tally(lines.values());
            line(format_args!("LF:{found}\nLH:{hit}\nend_of_record"));
        }
        text
    }

    fn by_file<'p>(&self, program: &'p Program) -> BTreeMap<FileId, FileCoverage<'p>> {
        let mut runs: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (&(procedure, block, length), &count) in &self.blocks {
            runs.entry((procedure, block)).or_default().push((length, count));
        }
        let mut files: BTreeMap<FileId, FileCoverage> = BTreeMap::new();
        let wrappers: BTreeSet<_> = program.specification.contracts.keys().copied().collect();
        for (id, procedure) in program.procedures.iter().filter(|it| !wrappers.contains(&it.0)) {
            let (Some(name), Some(span)) = (&procedure.function, procedure.span) else { continue };
            let (start, calls) = (program.sources.spans[span], self.calls.get(&id).copied());
            let file = files.entry(start.file).or_default();
            file.functions.insert((start.line, name), calls.unwrap_or(0));
            for (block_id, block) in procedure.blocks.iter() {
                let code = block
                    .statements
                    .iter()
                    .map(|it| it.span.filter(|_| it.action.role().is_none()));
                let runs = runs.get(&(id, block_id)).map_or(&[][..], Vec::as_slice);
                for (index, span) in code.chain([block.span]).enumerate() {
                    let Some(span) = span.map(|span| program.sources.spans[span]) else { continue };
                    let count = runs.iter().filter(|run| index < run.0).map(|run| run.1).sum();
                    let known =
                        files.entry(span.file).or_default().lines.entry(span.line).or_default();
                    *known = (*known).max(count);
                }
                if let (Exit::Branch { .. }, Some(span)) = (block.exit, block.span) {
                    let (span, procedure, block) = (program.sources.spans[span], id, block_id);
                    let count =
                        |is_taken| self.decisions.get(&Decision { procedure, block, is_taken });
                    let branches = &mut files.entry(span.file).or_default().branches;
                    let counts = [true, false].map(|way| count(way).copied().unwrap_or(0));
                    branches.entry(span.line).or_default().push(counts);
                }
            }
        }
        files
    }
}

/// How many counts are not zero, and how many there are.
fn tally<'a>(counts: impl Iterator<Item = &'a u64>) -> (usize, usize) {
    counts.fold((0, 0), |(hit, all), &count| (if count > 0 { hit + 1 } else { hit }, all + 1))
}

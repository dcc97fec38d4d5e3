//! A file as it is stored, and the text to put into it.

use std::ops::Range;
use std::path::Path;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Document<'a> {
    pub path: &'a Path,
    bytes: &'a [u8],
    line_starts: Vec<usize>,
    insertions: Vec<(Range<usize>, String)>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Self {
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        let first = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let later = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
        Self {
            path,
            bytes,
            line_starts: [first].into_iter().chain(later).collect(),
            insertions: Vec::new(),
        }
    }

    /// Lines and columns count from 1, and bytes that are not UTF-8 count as their replacement does.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        let end = self.line_starts.get(line as usize).copied().unwrap_or(self.bytes.len());
        let widths = self.bytes[start..end].utf8_chunks().flat_map(|chunk| {
            let invalid = Some(chunk.invalid().len()).filter(|&width| width > 0);
            chunk.valid().chars().map(char::len_utf8).chain(invalid)
        });
        Some(start + widths.take((column as usize).saturating_sub(1)).sum::<usize>())
    }

    pub fn after(&self, offset: usize) -> &'a [u8] {
        &self.bytes[offset..]
    }

    /// What comes before `offset` on its line.
    pub fn margin(&self, offset: usize) -> String {
        String::from_utf8_lossy(&self.bytes[self.line_starts[self.line_of(offset)]..offset]).into()
    }

    /// The blanks that open the line of `offset`.
    pub fn indentation(&self, offset: usize) -> String {
        self.margin(offset).chars().take_while(|c| matches!(c, ' ' | '\t')).collect()
    }

    /// How the line of `offset` ends, or else the line before it.
    pub fn line_end(&self, offset: usize) -> &'static str {
        let next = self.line_starts[(self.line_of(offset) + 1).min(self.line_starts.len() - 1)];
        match self.bytes[..next] {
            [.., b'\r', b'\n'] => "\r\n",
            [.., b'\r'] => "\r",
            _ => "\n",
        }
    }

    pub fn insert(&mut self, offset: usize, text: String) {
        self.replace(offset..offset, text);
    }

    pub fn replace(&mut self, blanks: Range<usize>, text: String) {
        self.insertions.push((blanks, text));
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.insertions.sort_by_key(|(range, _)| range.start);
        let (mut text, mut done) = (Vec::new(), 0);
        for (range, inserted) in &self.insertions {
            text.extend(&self.bytes[done..range.start]);
            text.extend(inserted.as_bytes());
            done = range.end;
        }
        text.extend(&self.bytes[done..]);
        text
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }
}

//! Statements that give objects the contents that the counterexample chose.

use std::collections::BTreeMap;

use quod_c_syntax::tree::Linkage;
use quod_ledger::ObjectChoices;
use quod_logic::signed;

use super::{Writer, text};

/// Up to here a block comes from `calloc`, where the sanitizer watches it.
const SMALL: u64 = 1 << 24;

/// Bytes, by offset.
pub type Contents = BTreeMap<u64, u8>;

pub fn contents(object: &ObjectChoices, epoch: u32) -> Contents {
    let bytes = object.bytes.range((epoch, 0)..=(epoch, u64::MAX));
    bytes.map(|(&(_, offset), &byte)| (offset, byte)).collect()
}

/// The contents that suit all of `objects`, if there are any.
pub fn common_contents<'o>(
    objects: impl IntoIterator<Item = &'o ObjectChoices>,
) -> Option<Contents> {
    let mut common = Contents::new();
    let mut bytes = objects.into_iter().flat_map(|object| contents(object, 0));
    bytes.all(|(offset, byte)| *common.entry(offset).or_insert(byte) == byte).then_some(common)
}

/// Statements that store `contents` in the object at `start`.
pub fn put(start: &str, contents: &Contents) -> String {
    let bytes: Vec<_> = contents.iter().map(|(&offset, &byte)| (offset, byte)).collect();
    let statement = |run: &[(u64, u8)]| {
        let literal = text::string(run.iter().map(|&(_, byte)| byte).collect::<Vec<_>>());
        format!("    quod_put({start}, {}UL, {literal}, {});\n", run[0].0, run.len())
    };
    bytes.chunk_by(|a, b| a.0 + 1 == b.0).map(statement).collect()
}

/// Statements for some of the calls of a function, which counts them in `quod_calls`.
pub fn by_call(cases: impl IntoIterator<Item = (usize, String)>) -> String {
    let case = |(call, body): (usize, String)| {
        let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
        (!body.is_empty()).then(|| format!("    case {}:\n{body}        break;\n", call + 1))
    };
    let cases: String = cases.into_iter().filter_map(case).collect();
    if cases.is_empty() { cases } else { format!("    switch (quod_calls) {{\n{cases}    }}\n") }
}

impl Writer<'_> {
    /// The variable that holds the native address of an object.
    pub(super) fn slot(&mut self, object: u32) -> String {
        let next = self.slots.len();
        format!("quod_objects[{}]", self.slots.entry(object).or_insert(next))
    }

    /// Statements that give the object at `start` its first contents, and make all that it reaches.
    pub(super) fn initialize(&mut self, start: &str, object: &ObjectChoices) -> String {
        let mut code = put(start, &contents(object, 0));
        for (offset, &reached) in &object.pointers {
            let at = object.pointer_offsets.get(offset).map_or(0, |&at| at as u64);
            let pointer = self.pointer_to(reached, at, &mut code);
            code += &format!(
                "    quod_put({start}, {offset}UL, &(void *){{{pointer}}}, sizeof(void *));\n"
            );
        }
        code
    }

    /// The start of a static object, or of one of the caller's.
    pub(super) fn known_object(&mut self, number: u32) -> Option<String> {
        let Some(id) = self.program.static_of(number) else {
            return self.found.memory.objects.contains_key(&number).then(|| self.slot(number));
        };
        let id = self.origins.statics[id].filter(|&id| self.tree[id].linkage != Linkage::None)?;
        Some(format!("(char *){}", self.static_address(id)))
    }

    /// One of the caller's pointers. If it is the first into its object, `code` makes that.
    pub(super) fn pointer_to(&mut self, number: u32, offset: u64, code: &mut String) -> String {
        let Some(start) = self.known_object(number) else { return "0".into() };
        if self.program.static_of(number).is_none() && self.made.insert(number) {
            match &self.found.memory.objects[&number] {
                object if object.is_exact || object.is_read_only => self.make_exact(number, object),
                _ => *code += &self.make(number, 0),
            }
        }
        match signed(offset.into(), self.program.pointer_width) {
            0 => format!("(void *){start}"),
            offset => format!("(void *)((unsigned long){start} + {offset}L)"),
        }
    }

    /// Any pointer may lead to such an object, so it is made before all else.
    fn make_exact(&mut self, number: u32, object: &ObjectChoices) {
        let most = if self.program.pointer_width < 64 { 1 << 28 } else { 1 << 36 };
        let touched = object.bytes.keys().map(|&(_, offset)| offset + 1).max().unwrap_or(0);
        let (slot, size) = (self.slot(number), object.size.min(touched.max(most)));
        let note = "an object is too large to make whole, so it makes the start of it";
        if size < object.size && !self.notes.iter().any(|other| other == note) {
            self.notes.push(note.into());
        }
        let is_large = size > SMALL && !object.is_released;
        self.setup += &match size {
            _ if object.is_read_only || is_large => format!("    {slot} = quod_fence({size}UL);\n"),
            0 => format!("    {slot} = quod_nothing();\n"),
            _ => format!("    {slot} = quod_calloc({size}UL, 1);\n"),
        };
        if is_large {
            self.large.push(slot.clone());
        }
        let contents = self.initialize(&slot, object);
        self.setup += &contents;
        if object.is_read_only {
            self.setup += &format!("    quod_mprotect({slot}, {size}UL, 1 /* read */);\n");
        }
    }

    /// Statements that put a new object, of at least `size` bytes, in the object's slot.
    pub(super) fn make(&mut self, number: u32, size: u64) -> String {
        let (slot, object) = (self.slot(number), self.found.memory.objects.get(&number));
        let size = object.map_or(size, |object| object.size.max(size)).max(1);
        let code = match size <= SMALL || object.is_some_and(|object| object.is_released) {
            true => format!("    {slot} = quod_calloc({size}UL, 1);\n"),
            false => format!("    {slot} = quod_reserve({size}UL);\n"),
        };
        code + &object.map_or(String::new(), |object| self.initialize(&slot, object))
    }

    /// Defines a function that runs `body` on the `quod_size` bytes at `quod_to`, and gives its name.
    pub(super) fn define_writer(&mut self, about: &str, declarations: &str, body: &str) -> String {
        self.writers += 1;
        let name = format!("quod_write_{}", self.writers);
        self.definitions += &format!(
            "{}\nvoid *{name}(void *quod_to, unsigned long quod_size) {{\n{declarations}{}{body}    return quod_to;\n}}\n\n",
            text::comment(about),
            counter(body),
        );
        name
    }
}

/// What starts a function whose `body` counts its calls.
pub fn counter(body: &str) -> &'static str {
    const COUNTER: &str = "    static unsigned long quod_calls;\n    quod_calls++;\n";
    if body.contains("quod_calls") { COUNTER } else { "" }
}

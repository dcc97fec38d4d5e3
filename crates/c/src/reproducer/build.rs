//! The files of a reproducer, and the command that builds them.

use std::path::{Path, PathBuf};

use quod_c_syntax::tree::{Definition, Linkage};
use quod_c_syntax::{FileId, PreprocessorFlag};
use quod_ir::CheckKind;

use super::{Reproducer, Writer, acsl, text};

/// A compiler reads `-x.c` as an option, and `@x.c` as a file of options.
fn operand(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.into() }
}

/// The path to write in an `#include`, where nothing can be escaped.
fn includable(path: &Path) -> Option<String> {
    spellable(std::path::absolute(path).ok()?)
}

/// Likewise, from `directory`, so that a test can move with the sources.
fn includable_from(directory: &Path, path: &Path) -> Option<String> {
    let (folder, name) =
        (std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?, path.file_name()?);
    spellable(pathdiff::diff_paths(folder.join(name), directory.canonicalize().ok()?)?)
}

fn spellable(path: PathBuf) -> Option<String> {
    let path = path.into_os_string().into_string().ok()?;
    (!path.contains(|c: char| c.is_control() || "\"\\?".contains(c))).then_some(path)
}

impl Writer<'_> {
    pub(super) fn finish(mut self, directory: &Path) -> Reproducer {
        let name = self.case.map_or(&self.check.name, |case| &case.name);
        let (sources, stem) = (&self.tree.sources, text::plain(name, ".-"));
        let runtime = format!("{stem}.logic.h");
        let mut code = self.preamble(&runtime);
        let mut files = vec![(directory.join(format!("{stem}.c")), Vec::new())];
        if self.logic.is_used() {
            files.push((directory.join(runtime), acsl::RUNTIME.into()));
        }
        let mut operands = vec![operand(&files[0].0)];
        let mut copies: Vec<_> =
            self.tree.units.iter().map(|unit| self.needs_copy(unit.file)).collect();
        // A copy already holds what `-include` names, so it cannot be built with that flag.
        if copies.contains(&true) && self.has_forced_include() {
            copies.fill(true);
        }
        for (index, (unit, &is_copied)) in self.tree.units.iter().zip(&copies).enumerate() {
            let (mut path, mut included) = (sources.path(unit.file).to_owned(), None);
            if is_copied {
                let is_preprocessed =
                    sources.was_preprocessed(unit.file) || has_extension(&path, "i");
                let name = format!(
                    "{stem}.source{}.{}",
                    index + 1,
                    if is_preprocessed { "i" } else { "c" }
                );
                path = directory.join(&name);
                files.push((path.clone(), self.copy(unit.file)));
                included = Some(name);
            }
            match &self.entry_call {
                Some((file, main)) if *file == unit.file => {
                    let relative = self.case.and_then(|_| includable_from(directory, &path));
                    let name = included.or(relative).or_else(|| includable(&path));
                    let name = name.expect("else it is copied");
                    code += &format!("#include \"{name}\"\n\n");
                    self.tails_of(unit.file).filter(|_| !is_copied).for_each(|tail| code += tail);
                    code += main;
                }
                _ if has_extension(&path, "c") || has_extension(&path, "i") => {
                    operands.push(operand(&path))
                }
                _ => operands.extend(["-x", "c", &operand(&path), "-x", "none"].map(String::from)),
            }
        }
        let mut build = vec![self.options.syntax.cc.to_string_lossy().into_owned()];
        build.extend(self.compiler_flags());
        if copies.contains(&false) {
            build.extend(self.preprocessor_flags());
        }
        build.extend(operands);
        build.extend(self.linker_flags());
        let note = (!self.notes.is_empty()).then(|| self.notes.join("; "));
        let check = self.check;
        let failure = format!("{}, at {}: {}", check.name, self.place(check.span), check.failure);
        let copy = "It runs a copy of the source, with what it needs written in; make it again after a change.";
        let mut header = self.case.map_or(vec![failure], |case| case.about.clone());
        let lines = [
            (self.case.is_some() && copies.contains(&true)).then(|| copy.into()),
            Some(format!("Build: {}", build.join(" "))),
            note.as_ref().map(|note| format!("Note: {note}")),
        ];
        header.extend(lines.into_iter().flatten());
        let header: String = header.iter().map(|line| text::comment(line) + "\n").collect();
        files[0].1 = format!("{header}\n{}\n", code.trim()).into_bytes();
        Reproducer { files, build, note }
    }

    fn needs_copy(&self, unit: FileId) -> bool {
        let sources = &self.tree.sources;
        let path: PathBuf = sources.path(unit).into();
        let is_usable = match &self.entry_call {
            Some((file, _)) if *file == unit => includable(&path).is_some(),
            // gcc reads options from `x.c` when given any path that ends in `@x.c`.
            _ => {
                self.tails_of(unit).next().is_none()
                    && path.to_str().is_some_and(|path| !path.contains('@'))
            }
        };
        !is_usable
            || !path.is_file()
            // One command has one set of flags.
            || self.options.syntax.by_file.contains_key(&path)
            || sources.has_ghost_code(unit)
            || self.edits.iter().any(|edit| sources.unit_of(edit.span) == unit)
    }

    fn tails_of(&self, unit: FileId) -> impl Iterator<Item = &str> {
        self.tails.iter().filter(move |(file, _)| *file == unit).map(|(_, tail)| tail.as_str())
    }

    fn copy(&self, unit: FileId) -> Vec<u8> {
        let sources = &self.tree.sources;
        let declare = |n| format!("void *quod_write_{n}(void *, unsigned long);\n");
        let declarations: String = (1..=self.writers).map(declare).collect();
        let path = text::string(sources.path(unit).as_os_str().as_encoded_bytes());
        let head = format!("{declarations}{}# 1 {path}\n", self.declarations);
        let tail: String = std::iter::once("\n").chain(self.tails_of(unit)).collect();
        [head.into_bytes(), sources.rewrite(unit, &self.edits), tail.into_bytes()].concat()
    }

    fn has_forced_include(&self) -> bool {
        self.options.syntax.flags.iter().any(|flag| matches!(flag, PreprocessorFlag::Include(_)))
    }

    fn has_inline_only(&self) -> bool {
        self.used_symbols().any(|(_, symbol)| {
            !symbol.is_system
                && matches!(&symbol.definition, Definition::Function(f) if f.inline_only)
        })
    }

    fn compiler_flags(&self) -> Vec<String> {
        let (syntax, target) = (&self.options.syntax, self.tree.target());
        let more = match self.check.kind {
            CheckKind::Overflow if self.check.failure.contains("float") => ",float-cast-overflow",
            CheckKind::Pointer if !syntax.cc.to_string_lossy().contains("clang") => {
                ",bounds-strict"
            }
            _ => "",
        };
        let mut flags =
            vec!["-g".into(), "-w".into(), format!("-fsanitize=address,undefined{more}")];
        flags.push("-fno-sanitize-recover=all".into());
        let mut add = |is_needed: bool, words: &[&str]| {
            flags.extend(words.iter().filter(|_| is_needed).map(|&word| word.to_owned()))
        };
        // What Quod does not check must not end the run first.
        let touches_memory = !self.program.sites.is_empty() || !self.program.statics.is_empty();
        add(
            touches_memory && self.check.kind != CheckKind::Alignment,
            &["-fno-sanitize=alignment"],
        );
        add(
            self.options.property.is_some() && self.check.kind != CheckKind::Overflow,
            &["-fno-sanitize=bounds,shift,vla-bound"],
        );
        add(true, target.cc_flags);
        // The x87 would compute with more precision than the types have.
        add(target.cc_flags.contains(&"-m32"), &["-msse2", "-mfpmath=sse"]);
        add(self.tree.units.len() > 1, &["-fcommon"]);
        // Without optimisation, a call of an `inline` function needs a definition to link with.
        add(self.has_inline_only(), &["-fgnu89-inline"]);
        // The compiler must not fold, or swap for another, a call that is diverted or watched.
        for (id, symbol) in
            self.used_symbols().filter(|(_, symbol)| symbol.linkage == Linkage::External)
        {
            let name = self.name(id);
            let is_watched = self.check.kind == CheckKind::Pointer
                && (name.starts_with("mem") || name.starts_with("str"))
                && self.check.text.starts_with(name);
            let is_diverted = name != "main" && self.wrapped.iter().any(|other| other == name);
            let flag = format!("-fno-builtin-{name}");
            if !symbol.is_implicit && (is_watched || is_diverted) && !flags.contains(&flag) {
                flags.push(flag);
            }
        }
        let is_spelled =
            |name: &str| self.tree.sources.each_token().any(|it| it.1 == name.as_bytes());
        for (name, ty) in
            [("size_t", "__SIZE_TYPE__"), ("ssize_t", "__PTRDIFF_TYPE__"), ("bool", "_Bool")]
        {
            let name = format!("__CPROVER_{name}");
            flags.extend(is_spelled(&name).then(|| format!("-D{name}={ty}")));
        }
        for clause in ["requires", "ensures", "assigns", "frees", "loop_invariant", "decreases"] {
            let name = format!("__CPROVER_{clause}");
            flags.extend(is_spelled(&name).then(|| format!("-D{name}(...)=")));
        }
        flags.extend(syntax.machine_flags.iter().cloned());
        flags.extend(syntax.standard.iter().map(|standard| format!("-std={standard}")));
        flags
    }

    fn preprocessor_flags(&self) -> Vec<String> {
        let words = self.options.syntax.flags.iter().flat_map(PreprocessorFlag::words);
        words.map(|it| it.to_string_lossy().into_owned()).collect()
    }

    fn linker_flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = self
            .wrapped
            .iter()
            .map(|name| format!("-Wl,--wrap={}", text::plain(name, "$.")))
            .collect();
        if self.has_forced_include() || (self.has_inline_only() && self.tree.units.len() > 1) {
            flags.push("-Wl,-z,muldefs".into());
        }
        let has_float = |ty| {
            let signature = self.tree.types.signature(ty);
            let mut types = signature.iter().flat_map(|f| f.parameters.iter().chain([&f.result]));
            types.any(|&ty| self.tree.types.float(ty).is_some())
        };
        if self.used_symbols().any(|(_, symbol)| {
            matches!(symbol.definition, Definition::None) && has_float(symbol.ty)
        }) {
            flags.push("-lm".into());
        }
        flags
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|other| other == extension)
}

//! The source in the parts that a stored result may rest on.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Definition, Storage};
use quod_ir::SourceParts;

use crate::Compiled;
use crate::lower::alignment_cap;

pub fn source_parts(compiled: &Compiled) -> SourceParts {
    let (tree, sources, mut parts) =
        (&compiled.syntax, &compiled.syntax.sources, SourceParts::default());
    let definitions = tree.symbols().filter_map(|(id, symbol)| {
        let Definition::Function(function) = &symbol.definition else { return None };
        let contract = tree.acsl.contract(id).map(|contract| contract.span);
        let span = contract.map_or(function.span, |it| sources.with_annotation(function.span, it));
        Some((span, &tree[symbol.name]))
    });
    let mut definitions: Vec<_> = definitions.collect();
    definitions.sort();
    let mut definitions = definitions.into_iter().peekable();
    let mut follows_annotation = false;
    let (mut unit, mut units) = (None, 0);
    for (token, spelling) in telling_tokens(compiled) {
        while definitions.next_if(|(span, _)| span.end() < token).is_some() {}
        let function = definitions.peek().filter(|(span, _)| span.start() <= token);
        if unit.replace(sources.unit_of(token)) != Some(sources.unit_of(token)) {
            units += 1;
            parts.add(None, b"(unit)");
        }
        match function {
            // What its names mean depends on where it stands, and a contract above may be its own.
            Some(&(span, name)) if span.start() == token => {
                parts.add(Some(name), format!("{units} {}", parts.shared.len()).as_bytes());
                if std::mem::take(&mut follows_annotation) {
                    parts.add(None, name.as_bytes());
                }
            }
            Some(_) => {}
            None => follows_annotation |= sources.opens_annotation(token).is_some(),
        }
        parts.add(function.map(|&(_, name)| name), spelling);
    }
    // This, and the taking of an address, let any function change what the pointers of another may be.
    parts.add(None, alignment_cap(tree).to_string().as_bytes());
    for (_, symbol) in tree.symbols() {
        let is_exposed = symbol.storage == Storage::Static && symbol.address_taken;
        // A pragma may have made these, and left no token.
        let (is_weak, alias) =
            (symbol.attributes.weak, symbol.attributes.alias.map(|it| &tree[it]));
        let label = symbol.attributes.asm_label.map(|it| &tree[it]);
        if is_exposed || is_weak || alias.is_some() || label.is_some() && !symbol.is_system {
            let unit = tree.units.iter().position(|it| it.file == sources.unit_of(symbol.span));
            let (unit, name) = (unit.unwrap_or(0), &tree[symbol.name]);
            let links = [alias, label].map(Option::unwrap_or_default).join(" ");
            parts.add(None, format!("{unit} {name} {is_exposed} {is_weak} {links}").as_bytes());
        }
    }
    layouts(compiled).for_each(|layout| parts.add(None, layout.as_bytes()));
    parts
}

/// All but those by which `assert` says where it is, which changes nothing.
pub fn telling_tokens(compiled: &Compiled) -> impl Iterator<Item = (Span, &[u8])> {
    let mut is_message = false;
    compiled.syntax.sources.each_token().filter(move |&(_, spelling)| {
        let is_literal = spelling.first().is_some_and(|&it| it == b'"' || it.is_ascii_digit());
        is_message = spelling == b"__assert_fail"
            || is_message
                && (is_literal || b"(,".contains(&spelling.first().copied().unwrap_or(0)));
        !(is_message && is_literal)
    })
}

/// Of each structure and union. A pragma changes them, and leaves no token.
pub fn layouts(compiled: &Compiled) -> impl Iterator<Item = String> {
    compiled.syntax.types.records().map(|record| {
        let offsets: Vec<_> =
            record.fields.iter().map(|it| (it.offset, it.bits.map(|bits| bits.shift))).collect();
        format!("{offsets:?}{:?}", record.layout.map(|it| (it.size, it.align)))
    })
}

/// What else pragmas can do: make a symbol weak or an alias, or a function the system's.
pub fn links(compiled: &Compiled) -> impl Iterator<Item = String> {
    let tree = &compiled.syntax;
    tree.symbols().flat_map(move |(_, symbol)| {
        let (name, attributes) = (&tree[symbol.name], &symbol.attributes);
        let is_own = matches!(symbol.definition, Definition::Function(_)) && !symbol.is_system;
        let other =
            attributes.alias.or(attributes.asm_label).map(|it| format!("{name} as {}", &tree[it]));
        [
            attributes.weak.then(|| format!("weak {name}")),
            other,
            is_own.then(|| format!("the function {name}")),
        ]
        .into_iter()
        .flatten()
    })
}

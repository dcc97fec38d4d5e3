//! The source in the parts that a stored result may rest on.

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
    let mut is_message = false;
    for (token, spelling) in sources.each_token() {
        while definitions.next_if(|(span, _)| span.end() < token).is_some() {}
        let function = definitions.peek().filter(|(span, _)| span.start() <= token);
        // What `assert` expands to says where it is, which changes nothing.
        let is_literal = spelling.first().is_some_and(|&it| it == b'"' || it.is_ascii_digit());
        is_message = spelling == b"__assert_fail"
            || is_message
                && (is_literal || b"(,".contains(&spelling.first().copied().unwrap_or(0)));
        if !(is_message && is_literal) {
            parts.add(function.map(|&(_, name)| name), spelling);
        }
    }
    // These two let any function change what the pointers of another may be.
    parts.add(None, alignment_cap(tree).to_string().as_bytes());
    for (_, symbol) in
        tree.symbols().filter(|(_, it)| it.storage == Storage::Static && it.address_taken)
    {
        parts.add(None, tree[symbol.name].as_bytes());
    }
    // A pragma changes layouts and leaves no token.
    for record in tree.types.records() {
        let offsets: Vec<_> =
            record.fields.iter().map(|it| (it.offset, it.bits.map(|bits| bits.shift))).collect();
        parts.add(
            None,
            format!("{offsets:?}{:?}", record.layout.map(|it| (it.size, it.align))).as_bytes(),
        );
    }
    parts
}

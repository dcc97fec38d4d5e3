//! Reads annotations that a person wrote, takes them as inferred, and writes them again.

mod layout;
mod spelling;

use std::path::Path;
use std::sync::Arc;

use quod_annotate::Source;
use quod_c::Compiled;
use quod_ir::*;
use quod_logic::Kind;

fn c(text: &str) -> Compiled {
    quod_c::compile_source("a.c", text, &Default::default())
        .unwrap_or_else(|it| panic!("{it:?}\n{text}"))
}

fn small(text: &str) -> Program {
    let text = text.trim_start_matches('\u{feff}');
    quod_while::compile(
        quod_while::Language::While,
        Path::new("a.while"),
        text,
        &Default::default(),
    )
    .unwrap_or_else(|it| panic!("{it:?}\n{text}"))
}

/// The program's own invariants and frames. Its old states of memory are all taken for `earlier`.
fn written(program: &Program, earlier: Time) -> Vec<Inferred> {
    let mut all = Vec::new();
    for (procedure, code) in program.procedures.iter() {
        for (head, block) in code.blocks.iter() {
            for statement in &block.statements {
                if let Action::Annotation(Annotation::Judge { formula, role: Role::Invariant(_) }) =
                    &statement.action
                {
                    let (clause, vocabulary) = clause(program, formula, earlier);
                    all.push(Inferred {
                        procedure,
                        head: Some(head),
                        clause,
                        vocabulary: Arc::new(vocabulary),
                    });
                }
            }
        }
    }
    all
}

fn clause(program: &Program, applied: &Applied, earlier: Time) -> (Clause, Vocabulary) {
    let logic = &program.specification.logic;
    let (function, mut vocabulary) = (&logic.functions[applied.function], Vocabulary::new(logic));
    let values =
        function.parameters.iter().zip(&applied.arguments).map(|(&parameter, &argument)| {
            let Kind::Symbol(symbol) = program.terms.kind(argument) else {
                panic!("an argument is not a variable")
            };
            let Variable { name, owner, .. } = &program.variables[symbol.into()];
            let old =
                [(", Pre)", Time::Pre), (", LoopEntry)", Time::LoopEntry), (".old", Time::Pre)];
            let old = old.iter().find_map(|(end, time)| {
                Some((name.strip_suffix(end)?.trim_start_matches("\\at("), *time))
            });
            let (variable, time) = old.map_or((symbol.into(), Time::Here), |(name, time)| {
                let is_it =
                    |it: &Variable| it.name == name && (it.owner == *owner || it.owner.is_none());
                (program.variables.iter().find(|(_, it)| is_it(it)).unwrap().0, time)
            });
            (
                parameter,
                Node::Variable(vocabulary.value(variable, time, name, logic.binders[parameter].ty))
                    .into(),
            )
        });
    let state = |label: Label| {
        if applied.moments[label.0 as usize] == Moment::Now { Time::Here } else { earlier }.label()
    };
    let formula = function.meaning.formulas()[0].instantiated(&values.collect::<Vec<_>>(), &state);
    let clause = match &*formula.conjuncts()[0].node {
        Node::Unchanged { except, .. } => {
            Clause::Frame { variables: Vec::new(), regions: except.clone() }
        }
        _ => Clause::Invariant(formula),
    };
    (clause, vocabulary)
}

fn spelled(source: &Source, annotations: &[Inferred]) -> Vec<String> {
    annotations.iter().map(|it| source.spell(it).unwrap_or_else(|| "nothing".into())).collect()
}

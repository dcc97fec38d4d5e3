//! Inferred invariants, for the calculus to try.

use std::time::Instant;

use quod_annotate::Source;
use quod_driver::Settings;
use quod_hoare::Advice;
use quod_ir::Program;
use quod_ir::analysis::Order;
use quod_ledger::Standing;

/// For a While or `.key` program. It takes at most half of the time that is left.
pub fn advice(program: &'static Program, settings: &Settings) -> Advice {
    let (mut settings, now, mut advice) = (settings.clone(), Instant::now(), Advice::default());
    settings.options.wants_annotations = true;
    settings.deadline = settings.deadline.map(|end| now + end.saturating_duration_since(now) / 2);
    let place = |span| (program.sources.spans[span].line, program.sources.spans[span].column);
    let heads = program.procedures.values().flat_map(|procedure| {
        let order = Order::of(procedure);
        Vec::from_iter(
            procedure
                .blocks
                .iter()
                .filter(|it| order.loops[it.0].is_some())
                .filter_map(|it| it.1.span),
        )
    });
    let heads: Vec<_> = heads.collect();
    let Some(Ok(results)) =
        (!heads.is_empty()).then(|| quod_driver::verify(program, &settings, &mut |_| {}))
    else {
        return advice;
    };
    if quod_ledger::Verdict::of(results.statuses.iter().map(|it| &it.1))
        == quod_ledger::Verdict::Proved
    {
        // A loop that got no clause needs none.
        advice.0.extend(heads.into_iter().map(|span| (place(span), Vec::new())));
    }
    let source = Source::small(program);
    for found in results
        .findings
        .iter()
        .filter(|it| it.standing == Standing::Needed)
        .map(|it| &it.annotation)
    {
        if let Some(span) =
            found.head.and_then(|head| program.procedures[found.procedure].blocks[head].span)
        {
            advice.0.entry(place(span)).or_default().extend(source.spell(found));
        }
    }
    advice
}

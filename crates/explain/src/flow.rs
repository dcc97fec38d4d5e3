//! The entry's function as a lecture draws it: a point between each two statements.

use std::collections::BTreeMap;

use quod_ir::analysis::{Order, reachable_procedures};
use quod_ir::*;
use quod_while::{Language, parse, syntax};

use crate::document::{Graph, Text, Tone};
use crate::{Request, source};

pub struct Flow {
    /// The same executions, in blocks of at most one statement of the source.
    pub program: Program,
    pub procedure: ProcedureId,
    /// What each block does, if users would call that a step.
    pub steps: Table<BlockId, Option<String>>,
    /// The blocks that are points, in order, with their names.
    pub points: Vec<(BlockId, String)>,
    automaton: Option<syntax::Automaton>,
}

/// The procedure with the code of the entry's function, and not its contract.
pub fn body_of(program: &Program, entry: EntryId) -> ProcedureId {
    let Entry { function, harness, .. } = &program.entries[entry];
    let mut reached = reachable_procedures(program, *harness).into_iter();
    let own = reached
        .find(|&it| it != *harness && program.procedures[it].function.as_ref() == Some(function));
    let own = own.unwrap_or(*harness);
    program.specification.contracts.get(&own).map_or(own, |contract| contract.body)
}

impl Flow {
    pub fn of(request: &Request<'_>) -> Flow {
        let (mut program, procedure) =
            (request.program.clone(), body_of(request.program, request.entry));
        let steps = split(request.program, &mut program.procedures[procedure]);
        if request.language.is_some() {
            start_anywhere(&mut program, request.entry);
        }
        let text = &program.sources.files[FileId(0)].text;
        let automaton = (request.language == Some(Language::Automaton))
            .then(|| parse::automaton(text).ok())
            .flatten();
        let mut flow = Flow { program, procedure, steps, points: Vec::new(), automaton };
        for block in Order::of(flow.code()).blocks {
            let name = match &flow.automaton {
                Some(automaton) => flow
                    .location(automaton, block)
                    .filter(|name| flow.points.iter().all(|it| it.1 != *name)),
                None => (flow.point_at(block) == block).then(|| flow.points.len().to_string()),
            };
            flow.points.extend(name.map(|name| (block, name)));
        }
        flow
    }

    pub fn code(&self) -> &Procedure {
        &self.program.procedures[self.procedure]
    }

    /// The first block from here on that does something.
    pub fn point_at(&self, start: BlockId) -> BlockId {
        let idle = |&block: &BlockId| match self.code().blocks[block].exit {
            Exit::Goto(next) if self.steps[block].is_none() => Some(next),
            _ => None,
        };
        std::iter::successors(Some(start), idle).take(self.steps.len() + 1).last().unwrap_or(start)
    }

    /// The location whose first edge starts with this block.
    fn location(&self, automaton: &syntax::Automaton, block: BlockId) -> Option<String> {
        let at =
            self.program.sources.spans[source::first_span(&self.program, (self.procedure, block))?];
        let is_in = |span: syntax::Span| {
            span.start.line == at.line && (span.start.column..span.end.column).contains(&at.column)
        };
        let edge = automaton
            .edges
            .iter()
            .find(|edge| edge.statements.first().is_some_and(|it| is_in(edge.span.to(it.span))));
        Some(
            automaton
                .bad
                .iter()
                .find(|it| is_in(it.span))
                .or(edge.map(|it| &it.from))?
                .text
                .clone(),
        )
    }

    /// What comes next at a point.
    pub fn next_at(&self, block: BlockId) -> String {
        let Block { exit, span, .. } = self.code().blocks[block];
        match (exit, &self.steps[block]) {
            _ if self.automaton.is_some() => String::new(),
            (_, Some(step)) => step.clone(),
            (Exit::Branch { .. }, _) => {
                span.map_or("choose".into(), |it| source::text(&self.program, it) + " ?")
            }
            _ => "end".into(),
        }
    }

    pub fn edges_from(&self, block: BlockId) -> Vec<(BlockId, String)> {
        let Block { exit, span, .. } = self.code().blocks[block];
        let labels = match (exit, span.map(|it| source::text(&self.program, it))) {
            (Exit::Branch { .. }, Some(test)) => vec![format!("{test} ?"), format!("¬({test}) ?")],
            (Exit::Branch { .. }, None) => vec!["either".into(), "or".into()],
            _ => vec![self.steps[block].clone().unwrap_or("skip".into())],
        };
        exit.successors().map(|next| self.point_at(next)).zip(labels).collect()
    }

    pub fn graph(&self) -> Graph {
        if let Some(automaton) = &self.automaton {
            return automaton_graph(automaton, &self.program.sources.files[FileId(0)].text);
        }
        let places: BTreeMap<_, _> =
            self.points.iter().enumerate().map(|(index, it)| (it.0, index)).collect();
        let edges = self.points.iter().enumerate().flat_map(|(from, &(block, _))| {
            let places = &places;
            self.edges_from(block)
                .into_iter()
                .filter_map(move |(to, label)| Some((from, *places.get(&to)?, label)))
        });
        Graph {
            edges: edges.collect(),
            nodes: self.points.iter().map(|it| Text::from(&it.1)).collect(),
        }
    }
}

fn automaton_graph(automaton: &syntax::Automaton, text: &str) -> Graph {
    let mut names = vec![&automaton.initial.text];
    let mut graph = Graph::default();
    for edge in &automaton.edges {
        let [from, to] = [&edge.from.text, &edge.to.text].map(|name| {
            names.iter().position(|it| *it == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            })
        });
        graph.edges.push((
            from,
            to,
            Vec::from_iter(edge.statements.iter().map(|it| it.span.text(text))).join("; "),
        ));
    }
    let tone = |name: &String| {
        if automaton.bad.iter().any(|it| it.text == *name) { Tone::Bad } else { Tone::Plain }
    };
    graph.nodes = names.into_iter().map(|name| tone(name).of(name)).collect();
    graph
}

/// Cuts each block after each statement that is not part of a later one, and before its exit.
fn split(program: &Program, procedure: &mut Procedure) -> Table<BlockId, Option<String>> {
    let mut steps = procedure.blocks.map(|_| None);
    for id in procedure.blocks.ids() {
        let whole = procedure.blocks[id].clone();
        let is_branch = matches!(whole.exit, Exit::Branch { .. });
        let leaves = whole.span.filter(|_| matches!(whole.exit, Exit::Return(_) | Exit::Stop(_)));
        let (mut cuts, mut around) = (Vec::new(), whole.span.filter(|_| is_branch).or(leaves));
        for (index, statement) in whole.statements.iter().enumerate().rev() {
            let Some((span, step)) = statement.span.zip(step(program, statement)) else { continue };
            if !around.is_some_and(|outer| source::contains(program, outer, span)) {
                around = Some(span);
                cuts.insert(0, (index + 1, step));
            }
        }
        cuts.extend(leaves.map(|span| (whole.statements.len(), source::text(program, span))));
        let (mut current, mut start) = (id, 0);
        for (end, step) in cuts {
            let next = procedure.blocks.push(whole.clone());
            steps.push(None);
            procedure.blocks[current] = Block {
                statements: whole.statements[start..end].to_vec(),
                exit: Exit::Goto(next),
                span: None,
            };
            (steps[current], current, start) = (Some(step), next, end);
        }
        procedure.blocks[current].statements.drain(..start);
    }
    steps
}

fn step(program: &Program, Statement { action, span }: &Statement) -> Option<String> {
    let text = source::text(program, (*span)?);
    match (action, action.role()) {
        (Action::Assert { check, .. }, _) if program.checks[*check].kind != CheckKind::Assert => {
            None
        }
        (Action::Assert { .. }, _) | (_, Some(Role::Assert(_))) => Some(text + " !"),
        (Action::Assume { reason: Assumed::Stated, .. }, _) | (_, Some(Role::Assume)) => {
            Some(text + " ?")
        }
        (Action::Havoc { target, .. }, _) if program.variables[*target].shown.is_none() => None,
        (Action::Assume { .. } | Action::Annotation(_) | Action::Release { .. }, _) => None,
        _ => Some(text),
    }
}

/// A variable that is written before it is read has no input, and would be shown as zero until then.
fn start_anywhere(program: &mut Program, entry: EntryId) {
    let harness = program.entries[entry].harness;
    for (target, variable) in program.variables.iter().filter(|it| it.1.owner.is_none()) {
        let Some(shown) = variable.shown else { continue };
        let input = program.inputs.push(Input {
            name: variable.name.clone(),
            origin: Origin::Parameter,
            shown,
            span: None,
        });
        let havoc = Statement { action: Action::Havoc { target, input }, span: None };
        program.procedures[harness].blocks[BlockId::START].statements.insert(0, havoc);
    }
}

//! How each logic function is put to the solver, and which parts of memory it takes.

use std::collections::BTreeSet;

use quod_ir::{ByteState, Formula, FunctionId, Meaning, Node, Program, Table, Type};
use quod_solver::quantified::{Cost, Expr, Shape};

use super::{BuiltIn, Cells, Memory, Scope, Theory, Use, Value};

/// Far enough for a factorial to leave 64 bits.
const TABLE_END: u32 = 21;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Its body takes its place.
    Inlined,
    /// A predicate with a quantifier stays a symbol, by which lemmas about it are found.
    Folded,
    /// It is recursive, inductive or only declared.
    Symbol,
    /// It would be a symbol, but rests on this construct, which is not modelled.
    Unknown(String),
}

pub struct Functions {
    pub treatments: Table<FunctionId, Treatment>,
    /// All that each one applies, directly or not.
    pub reaches: Table<FunctionId, BTreeSet<FunctionId>>,
    /// The parts of memory that each one depends on, by label.
    footprints: Table<FunctionId, BTreeSet<(usize, usize)>>,
}

/// A function, applied to variables.
pub struct General {
    pub scope: Scope,
    pub variables: Vec<Expr>,
    /// What the parameters' types say of them.
    pub is_typed: Expr,
    pub value: Value,
}

fn nodes(formulas: Vec<&Formula>) -> Vec<&Node> {
    let mut nodes = Vec::new();
    formulas.into_iter().for_each(|formula| formula.walk(&mut |part| nodes.push(&*part.node)));
    nodes
}

impl Functions {
    pub(super) fn new(program: &Program, cells: &[Cells]) -> Self {
        let all = &program.specification.logic.functions;
        let nodes: Table<FunctionId, _> =
            all.values().map(|it| nodes(it.meaning.formulas())).collect();
        let applied = |id: FunctionId| {
            nodes[id].iter().filter_map(|node| match node {
                Node::Apply { function, .. } => Some(*function),
                _ => None,
            })
        };
        let reaches: Table<FunctionId, _> = (all.ids())
            .map(|id| {
                let (mut reached, mut pending) = (BTreeSet::new(), vec![id]);
                while let Some(next) = pending.pop() {
                    pending.extend(applied(next).filter(|&callee| reached.insert(callee)));
                }
                reached
            })
            .collect();
        let treatment = |id: FunctionId| {
            let mut within = reaches[id].iter().chain([&id]).flat_map(|&it| &nodes[it]);
            let unmodelled = within.clone().find_map(|node| match node {
                Node::Unmodelled(what, _) => Some(what.clone()),
                _ => None,
            });
            match (&all[id].meaning, unmodelled) {
                (Meaning::Defined(body), unmodelled) if !reaches[id].contains(&id) => {
                    let is_folded = all[id].result == Type::Bool
                        && !all[id].name.is_empty()
                        && unmodelled.is_none()
                        && !matches!(*body.node, Node::Apply { .. })
                        && within.any(|node| matches!(node, Node::Quantified(..)));
                    if is_folded { Treatment::Folded } else { Treatment::Inlined }
                }
                (_, Some(what)) => Treatment::Unknown(what),
                (_, None) => Treatment::Symbol,
            }
        };
        let treatments = all.ids().map(treatment).collect();
        let mut functions = Self { treatments, reaches, footprints: all.map(|_| BTreeSet::new()) };
        while all
            .ids()
            .fold(false, |grew, id| functions.widen(program, cells, id, &nodes[id]) | grew)
        {
        }
        functions
    }

    /// Gives whether the function's footprint grew.
    fn widen(
        &mut self,
        program: &Program,
        cells: &[Cells],
        id: FunctionId,
        nodes: &[&Node],
    ) -> bool {
        let function = &program.specification.logic.functions[id];
        let every_part = 0..Memory::FIRST_VIEW + cells.len();
        let (mut found, views) = (BTreeSet::new(), Memory::FIRST_VIEW..every_part.end);
        for node in nodes {
            let mut add = |label: &quod_ir::Label, parts: &[usize]| {
                found.extend(parts.iter().map(|&part| (label.0 as usize, part)))
            };
            match node {
                Node::Load { label, access, ty, .. } => {
                    let view = Cells::index_of(cells, *access, matches!(ty, Type::Pointer { .. }));
                    add(label, view.map(|view| Memory::FIRST_VIEW + view).as_slice())
                }
                Node::Bytes { state: ByteState::Written, label, .. } => {
                    add(label, &[Memory::ALIVE, Memory::WRITTEN])
                }
                Node::Bytes { label, .. } | Node::Freeable(label, _) => {
                    add(label, &[Memory::ALIVE])
                }
                Node::Unchanged { since, until, .. } => [since, until]
                    .into_iter()
                    .for_each(|it| add(it, &Vec::from_iter(every_part.clone()))),
                Node::Apply { function, labels, .. } => self.footprints[*function]
                    .iter()
                    .for_each(|&(label, part)| add(&labels[label], &[part])),
                _ => {}
            }
        }
        let labels = 0..function.labels as usize;
        match &function.meaning {
            Meaning::Defined(_) => {}
            // A case has labels of its own.
            Meaning::Inductive(_) => {
                found = labels
                    .flat_map(|label| found.iter().map(move |&(_, part)| (label, part)))
                    .collect()
            }
            Meaning::Declared { reads: None } => found
                .extend(labels.flat_map(|label| every_part.clone().map(move |part| (label, part)))),
            Meaning::Declared { reads: Some(regions) } => {
                let read = regions.iter().map(|(label, _)| label.0 as usize);
                found.extend(read.flat_map(|label| views.clone().map(move |part| (label, part))))
            }
        }
        let before = self.footprints[id].len();
        self.footprints[id].extend(found);
        self.footprints[id].len() > before
    }

    /// The functions that are defined by one recursion with this one; none if it is not recursive.
    pub fn cycle(&self, id: FunctionId) -> Vec<FunctionId> {
        self.reaches[id]
            .iter()
            .copied()
            .filter(|&other| self.reaches[other].contains(&id))
            .collect()
    }
}

impl Theory {
    /// The function as a symbol, whatever its treatment.
    pub(super) fn symbol(&self, id: FunctionId, memories: &[Memory], arguments: &[Value]) -> Value {
        let logic = &self.program.specification.logic;
        let function = &logic.functions[id];
        let mut all: Vec<_> = self.functions.footprints[id]
            .iter()
            .map(|&(label, part)| memories[label].0[part])
            .collect();
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            all.extend(self.disassemble(logic.binders[parameter].ty, argument));
        }
        let mut parts = 0..;
        let part = |sort| {
            let which = BuiltIn::Logic(id, parts.next().unwrap_or_default());
            self.built_in(which, &all, sort, |_, _| self.own_axioms(id))
        };
        self.assemble(function.result, part).0
    }

    /// Those of recursive and inductive functions need proofs, and are added later.
    fn own_axioms(&self, id: FunctionId) -> Vec<Expr> {
        let (pool, function) = (&self.pool, &self.program.specification.logic.functions[id]);
        match (&function.meaning, function.result) {
            (Meaning::Defined(body), _) if self.functions.treatments[id] == Treatment::Folded => {
                let General { scope, variables, value, .. } = self.general(id);
                let (atom, body) =
                    (value.scalar(), self.formula(body, &scope, Use::Exact).scalar());
                vec![pool.rule(&variables, pool.eq(atom, body), &[atom], Cost::Free)]
            }
            (_, Type::Machine { bits, is_signed }) => {
                let General { variables, value, is_typed, .. } = self.general(id);
                let fits =
                    pool.implies(is_typed, self.fits(value.scalar(), bits.into(), is_signed));
                vec![pool.rule(&variables, fits, &[value.scalar()], Cost::Free)]
            }
            _ => Vec::new(),
        }
    }

    pub fn general(&self, id: FunctionId) -> General {
        let function = &self.program.specification.logic.functions[id];
        let mut scope = self.any_state(function.labels);
        let (_, is_typed) = self.bind(&mut scope, &function.parameters);
        let arguments: Vec<_> = function.parameters.iter().map(|it| scope.values[it]).collect();
        let value = self.symbol(id, &scope.memories, &arguments);
        let variables = self.pool.shape(self.heads(value)[0]).operands();
        General { scope, variables, is_typed, value }
    }

    /// Gives a recursive function of one integer its first values, as a bound on a factorial needs.
    pub fn tabulate(&self, id: FunctionId) {
        let (pool, General { variables, value, .. }) = (&self.pool, self.general(id));
        let (&[variable], Value::Scalar(head)) = (&variables[..], value) else { return };
        let function = &self.program.specification.logic.functions[id];
        let is_integer = |it: &_| self.program.specification.logic.binders[*it].ty == Type::Integer;
        if function.labels > 0 || !function.parameters.iter().all(is_integer) {
            return;
        }
        let rows = (0..=TABLE_END).map(|at| {
            let apply = Node::Apply {
                function: id,
                labels: Vec::new(),
                arguments: vec![Formula::integer(at)],
            };
            (at, self.condition(&apply.into(), &Scope::default()))
        });
        let rows = rows.take_while(|&(_, it)| pool.value(it).is_some());
        let table =
            pool.and(rows.map(|(at, it)| {
                pool.implies(pool.eq(variable, pool.number(at)), pool.eq(head, it))
            }));
        self.define(head, pool.rule(&variables, table, &[head], Cost::Speculative));
    }

    /// The body of a folded predicate, for the arguments of `atom`.
    pub fn unfold(&self, atom: Expr) -> Option<Expr> {
        let Shape::Apply(name, arguments) = &*self.pool.shape(atom) else { return None };
        let id = self.built_in.borrow().iter().find_map(|(which, other)| match *which {
            BuiltIn::Logic(id, _)
                if other == name && self.functions.treatments[id] == Treatment::Folded =>
            {
                Some(id)
            }
            _ => None,
        })?;
        let Meaning::Defined(body) = &self.program.specification.logic.functions[id].meaning else {
            return None;
        };
        let General { scope, variables, .. } = self.general(id);
        Some(self.pool.substitute(self.condition(body, &scope), &variables, arguments))
    }

    /// The applications that make up the value of a symbol.
    pub fn heads(&self, value: Value) -> Vec<Expr> {
        value.parts().into_iter().map(|part| self.pool.applications(part)[0].1).collect()
    }
}

//! A proof in terms of the program, and what it has to show.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{
    Action, BlockId, CheckId, CheckKind, EntryId, ProcedureId, Program, Role, Statement,
};

use crate::certificate::{Method, Proof, Treatment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub procedure: ProcedureId,
    /// `None` for the procedure's recursion.
    pub head: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub entry: EntryId,
    pub checks: BTreeSet<CheckId>,
    pub methods: BTreeMap<Site, Method>,
}

/// One obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    /// No execution goes past a bound.
    Bounds,
    /// None meets a construct that is not modelled.
    Modelled,
    /// The invariants hold when the loop is entered, or at each call.
    Initial(Site),
    /// They hold after a round, or the summary does at each return.
    Kept(Site),
    Falls(Site),
    Check(CheckId),
}

impl Plan {
    /// The error is what the program does not have.
    pub fn of(program: &Program, proof: &Proof) -> Result<Self, String> {
        let entry = EntryId(proof.entry);
        program.entries.get(entry).ok_or_else(|| format!("entry {}", proof.entry))?;
        let named = BTreeMap::from_iter(program.checks.iter().map(|(id, it)| (&it.name, id)));
        let check = |name| named.get(name).copied().ok_or_else(|| format!("check `{name}`"));
        let method = |it: &Treatment| {
            let found = program.procedures.iter().find(|(_, own)| own.name == it.procedure);
            let procedure = found.ok_or_else(|| format!("procedure `{}`", it.procedure))?.0;
            Ok((Site { procedure, head: it.head.map(BlockId) }, it.by.clone()))
        };
        let methods = proof.cycles.iter().map(method).collect::<Result<_, String>>()?;
        Ok(Self {
            entry,
            checks: proof.checks.iter().map(check).collect::<Result<_, _>>()?,
            methods,
        })
    }

    pub fn to_proof(&self, program: &Program) -> Proof {
        let treatment = |(site, by): (&Site, &Method)| Treatment {
            procedure: program.procedures[site.procedure].name.clone(),
            head: site.head.map(|it| it.0),
            by: by.clone(),
        };
        Proof {
            entry: self.entry.0,
            checks: self.checks.iter().map(|&it| program.checks[it].name.clone()).collect(),
            cycles: self.methods.iter().map(treatment).collect(),
            obligations: self.duties(program).into_iter().map(|it| it.name(program)).collect(),
        }
    }

    /// Then it must show that every cycle ends.
    pub fn claims_termination(&self, program: &Program) -> bool {
        self.checks.iter().any(|&it| program.checks[it].kind == CheckKind::Termination)
    }

    pub fn duties(&self, program: &Program) -> Vec<Duty> {
        let (mut duties, ends) =
            (vec![Duty::Bounds, Duty::Modelled], self.claims_termination(program));
        for (&site, _) in self.methods.iter().filter(|it| matches!(it.1, Method::Induction(_))) {
            duties.extend([Duty::Initial(site), Duty::Kept(site)]);
            duties.extend(ends.then_some(Duty::Falls(site)));
        }
        duties.extend(self.checks.iter().copied().map(Duty::Check));
        duties
    }
}

impl Duty {
    pub fn name(self, program: &Program) -> String {
        let at = |site: Site, [of_loop, of_recursion]: [&str; 2]| {
            let name = &program.procedures[site.procedure].name;
            site.head.map_or(format!("{name}.recursion.{of_recursion}"), |head| {
                format!("{name}.loop{}.{of_loop}", head.0)
            })
        };
        match self {
            Self::Bounds => "bounds".into(),
            Self::Modelled => "modelled".into(),
            Self::Initial(site) => at(site, ["entry", "call"]),
            Self::Kept(site) => at(site, ["round", "return"]),
            Self::Falls(site) => at(site, ["ranking"; 2]),
            Self::Check(check) => program.checks[check].name.clone(),
        }
    }
}

/// Those of `root`, and of all that it calls.
pub(crate) fn statements_under(program: &Program, root: ProcedureId) -> Vec<&Statement> {
    let (mut seen, mut pending, mut all) = (BTreeSet::from([root]), vec![root], Vec::new());
    while let Some(next) = pending.pop() {
        for statement in program.procedures[next].blocks.values().flat_map(|it| &it.statements) {
            if let Action::Call { callee, .. } = statement.action {
                pending.extend(seen.insert(callee).then_some(callee));
            }
            all.push(statement);
        }
    }
    all
}

/// The checks that an execution from the entry might break.
pub fn checks_at(program: &Program, entry: EntryId) -> BTreeSet<CheckId> {
    let statements = statements_under(program, program.entries[entry].harness);
    let own = statements.into_iter().filter_map(|statement| match statement.action {
        Action::Allocate { site, .. } => program.sites[site].leak,
        ref action => action.check(),
    });
    let endings = program.checks.iter().filter(|it| it.1.kind == CheckKind::Termination);
    own.chain(endings.map(|it| it.0)).collect()
}

/// The checks that say more than that no execution breaks them.
pub fn beyond_executions(program: &Program) -> BTreeSet<CheckId> {
    let statements =
        program.procedures.values().flat_map(|it| it.blocks.values()).flat_map(|it| &it.statements);
    let cuts = statements
        .filter_map(|it| it.action.role().filter(|it| matches!(it, Role::Cut(_)))?.check());
    cuts.chain(program.checks.iter().filter(|it| it.1.kind == CheckKind::Lemma).map(|it| it.0))
        .collect()
}

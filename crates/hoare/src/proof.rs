//! A proof tree. Its nodes are private, so a goal is closed only by a rule.

use std::sync::Arc;

use crate::{Goal, Problem, Prover, Result, Rule, refusal};

const MAX_NODES: usize = 2_000;

#[derive(Clone)]
pub struct Proof {
    problem: Arc<Problem>,
    /// Each before its premises.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub goal: Arc<Goal>,
    /// Which premise it is, if its parent has several.
    pub premise: &'static str,
    pub depth: usize,
    /// `None` if it is an open goal.
    pub rule: Option<Rule>,
}

impl Proof {
    pub fn new(problem: Arc<Problem>) -> Proof {
        let goal = Goal::Triple(problem.triple.clone()).into();
        Proof { problem, nodes: vec![Node { goal, premise: "", depth: 0, rule: None }] }
    }

    /// Applies the rule of each node in turn, so a proof that is not right is refused.
    pub fn replay(
        problem: Arc<Problem>,
        steps: &[Option<Rule>],
        prover: &mut Prover,
    ) -> Result<Proof> {
        let mut proof = Proof::new(problem);
        for (index, rule) in
            steps.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)))
        {
            proof.apply(index, rule.clone(), prover).map_err(|cause| {
                refusal(
                    format!("step {} is rejected: {}", index + 1, cause.message),
                    "the proof or its program has been changed",
                )
            })?;
        }
        if proof.nodes.len() != steps.len() {
            let message = format!("it has {} steps for {} goals", steps.len(), proof.nodes.len());
            return Err(refusal(message, "the proof or its program has been changed"));
        }
        Ok(proof)
    }

    pub fn problem(&self) -> &Arc<Problem> {
        &self.problem
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn steps(&self) -> Vec<Option<Rule>> {
        self.nodes.iter().map(|node| node.rule.clone()).collect()
    }

    /// The node, and all that it rests on.
    pub fn branch(&self, index: usize) -> std::ops::Range<usize> {
        let Some(root) = self.nodes.get(index) else { return index..index };
        index
            ..index
                + 1
                + self.nodes[index + 1..].iter().take_while(|it| it.depth > root.depth).count()
    }

    pub fn open_goals(&self, index: usize) -> impl Iterator<Item = usize> {
        self.branch(index).filter(|&index| self.nodes[index].rule.is_none())
    }

    pub fn is_closed(&self) -> bool {
        self.open_goals(0).next().is_none()
    }

    /// The premises come just after the node. If it fails, nothing has changed.
    pub fn apply(&mut self, index: usize, rule: Rule, prover: &mut Prover) -> Result<()> {
        let node = self.nodes.get(index).filter(|node| node.rule.is_none());
        let node = node
            .ok_or_else(|| refusal("there is no such open goal", "prune the proof there first"))?;
        let (premises, depth) = (rule.premises(&self.problem, &node.goal, prover)?, node.depth + 1);
        if self.nodes.len() + premises.len() > MAX_NODES {
            return Err(refusal(
                format!("a proof has at most {MAX_NODES} goals"),
                "use an invariant",
            ));
        }
        let nodes = premises.into_iter().map(|(premise, goal)| Node {
            goal: goal.into(),
            premise,
            depth,
            rule: None,
        });
        self.nodes.splice(index + 1..index + 1, nodes);
        self.nodes[index].rule = Some(rule);
        Ok(())
    }

    /// Makes the node an open goal again.
    pub fn prune(&mut self, index: usize) {
        if index < self.nodes.len() {
            self.nodes.drain(index + 1..self.branch(index).end);
            self.nodes[index].rule = None;
        }
    }
}

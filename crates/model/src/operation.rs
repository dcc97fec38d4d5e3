//! What a step waits for, and what it does.

use crate::{
    ActionId, Buffer, ChannelId, CheckId, Expr, Footprint, Model, Operator, Place, Span, VariableId,
};

#[derive(Clone, Debug)]
pub enum Operation {
    Assign(Place, Expr),
    /// Any value between these two, or any at all.
    Havoc(Place, Option<(i64, i64)>),
    Assert(Expr, CheckId),
    /// Executions in which it is false are left out.
    Assume(Expr),
    If(Expr, Vec<Operation>, Vec<Operation>),
    While(Expr, Vec<Operation>),
    Choose(Vec<Vec<Operation>>),
    /// Its operations say all that it does to the state. The rest is for those who watch.
    Transfer(Box<Transfer>),
    /// An action has happened, with these inputs and then these outputs.
    Observe(ActionId, Vec<Expr>),
    /// The compiler moves each into its step's guard, so none is left in a model.
    Await(Wait, Span),
}

/// One channel. The index is checked by its own expression, and is 0 unless there is an array.
#[derive(Clone, Debug)]
pub struct Port {
    pub channel: ChannelId,
    pub index: Expr,
}

#[derive(Clone, Debug)]
pub struct Transfer {
    pub port: Port,
    pub direction: Direction,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug)]
pub enum Direction {
    Send(Vec<Expr>),
    /// The scalar that each field goes to, if any.
    Receive(Vec<Option<VariableId>>),
    /// A rendezvous.
    Hand(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Wait {
    Holds(Expr),
    Room(Port),
    /// There is a message, and the fields of the oldest equal those that are given.
    Message(Port, Vec<Option<Expr>>),
}

impl Port {
    pub fn buffer<'m>(&self, model: &'m Model) -> &'m Buffer {
        model.channels[self.channel].buffer.as_ref().expect("a rendezvous has no queue to ask for")
    }

    /// Where its number of messages is kept.
    pub fn length(&self, model: &Model) -> Place {
        Place::element(self.buffer(model).length, self.index.clone())
    }

    /// One field of the message at `position`.
    pub fn slot(&self, model: &Model, field: usize, position: Expr) -> Place {
        let Buffer { capacity, fields, .. } = self.buffer(model);
        let first =
            Expr::binary(Operator::Mul, self.index.clone(), Expr::Constant(*capacity as i64));
        Place::element(fields[field], Expr::binary(Operator::Add, first, position))
    }

    fn grow(&self, model: &Model, change: i64) -> Operation {
        let length = Expr::Read(self.length(model));
        let value = Expr::binary(Operator::Add, length, Expr::Constant(change));
        Operation::Assign(self.length(model), value)
    }

    pub(crate) fn send(self, model: &Model, values: Vec<Expr>) -> Operation {
        let end = || Expr::Read(self.length(model));
        let stores = values.iter().enumerate();
        let stores =
            stores.map(|(at, it)| Operation::Assign(self.slot(model, at, end()), it.clone()));
        let operations = stores.chain([self.grow(model, 1)]).collect();
        Operation::Transfer(
            Transfer { port: self, direction: Direction::Send(values), operations }.into(),
        )
    }

    /// The index reads none of `into`. Places beyond the last message are cleared, so that equal
    /// queues are equal states.
    pub(crate) fn receive(self, model: &Model, into: Vec<Option<VariableId>>) -> Operation {
        let (capacity, mut operations) = (self.buffer(model).capacity as i64, Vec::new());
        for (field, target) in into.iter().enumerate() {
            let slot = |position| self.slot(model, field, Expr::Constant(position));
            let copy = |to, from| Operation::Assign(to, Expr::Read(slot(from)));
            operations.extend(target.map(|it| copy(Place::scalar(it), 0)));
            operations.extend((1..capacity).map(|from| copy(slot(from - 1), from)));
            let blank = model.channels[self.channel].fields[field].default_value();
            operations.push(Operation::Assign(slot(capacity - 1), Expr::Constant(blank)));
        }
        operations.push(self.grow(model, -1));
        Operation::Transfer(
            Transfer { port: self, direction: Direction::Receive(into), operations }.into(),
        )
    }
}

impl Wait {
    pub fn formula(&self, model: &Model) -> Expr {
        let length = |port: &Port, operator, bound| {
            Expr::binary(operator, Expr::Read(port.length(model)), Expr::Constant(bound))
        };
        match self {
            Self::Holds(formula) => formula.clone(),
            Self::Room(port) => length(port, Operator::Lt, port.buffer(model).capacity as i64),
            Self::Message(port, expected) => {
                let matches = expected.iter().enumerate().filter_map(|(field, value)| {
                    let oldest = Expr::Read(port.slot(model, field, Expr::Constant(0)));
                    Some(Expr::binary(Operator::Eq, oldest, value.clone()?))
                });
                Expr::all([length(port, Operator::Gt, 0)].into_iter().chain(matches))
            }
        }
    }

    /// The expressions that the user wrote.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Holds(formula) => vec![formula],
            Self::Room(port) => vec![&port.index],
            Self::Message(port, expected) => {
                [&port.index].into_iter().chain(expected.iter().flatten()).collect()
            }
        }
    }

    /// With each of its [expressions](Self::expressions) replaced.
    pub(crate) fn map(&self, new: &impl Fn(&Expr) -> Expr) -> Self {
        let moved = |port: &Port| Port { channel: port.channel, index: new(&port.index) };
        match self {
            Self::Holds(formula) => Self::Holds(new(formula)),
            Self::Room(port) => Self::Room(moved(port)),
            Self::Message(port, expected) => {
                Self::Message(moved(port), expected.iter().map(|it| it.as_ref().map(new)).collect())
            }
        }
    }
}

impl Operation {
    /// The lists of operations directly within it.
    pub fn bodies(&self) -> Vec<&[Self]> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::While(_, body) => vec![body],
            Self::Choose(ways) => ways.iter().map(Vec::as_slice).collect(),
            Self::Transfer(transfer) => vec![&transfer.operations],
            _ => Vec::new(),
        }
    }

    /// Its own, without those of its bodies.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Assign(place, value) => {
                place.index.as_deref().into_iter().chain([value]).collect()
            }
            Self::Havoc(place, _) => place.index.as_deref().into_iter().collect(),
            Self::Assert(it, _) | Self::Assume(it) | Self::If(it, ..) | Self::While(it, _) => {
                vec![it]
            }
            Self::Observe(_, values) => values.iter().collect(),
            Self::Await(wait, _) => wait.expressions(),
            Self::Choose(_) | Self::Transfer(_) => Vec::new(),
        }
    }

    /// What it writes itself.
    pub fn target(&self) -> Option<&Place> {
        if let Self::Assign(place, _) | Self::Havoc(place, _) = self { Some(place) } else { None }
    }

    /// Itself, and all operations within it.
    pub fn visit<'o>(&'o self, visit: &mut impl FnMut(&'o Self)) {
        visit(self);
        self.bodies().into_iter().flatten().for_each(|inner| inner.visit(visit));
    }

    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.bodies().into_iter().flatten().any(|inner| inner.contains(test))
    }

    pub fn reads(&self, visit: &mut impl FnMut(Footprint)) {
        self.visit(&mut |inner| inner.expressions().iter().for_each(|it| it.reads(visit)));
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.visit(&mut |it| {
            size += 1 + it.expressions().iter().map(|it| it.size()).sum::<usize>()
        });
        size
    }
}

//! Rendezvous: the two sides, and the steps that they take together.

use quod_while::syntax::model::{Statement, StatementKind as S, Target};

use super::guards::first_wait;
use super::statements::Reception;
use super::term::evaluate;
use super::*;

impl<'s> Compiler<'s> {
    fn rendezvous(&mut self, Target { name, index }: &'s Target) -> Result<Option<Port>> {
        let port = self.port(name, index.as_ref())?;
        Ok(self.model.channels[port.channel].buffer.is_none().then_some(port))
    }

    /// The location of `statement`, if that is one side of a rendezvous.
    pub(super) fn meeting(
        &mut self,
        statement: &'s Statement,
        next: LocationId,
    ) -> Result<Option<Location>> {
        let (first, rest) = match &statement.kind {
            S::Atomic(statements) if !statements.is_empty() => (&statements[0], &statements[1..]),
            _ => (statement, &[][..]),
        };
        let (port, side, operands) = match &first.kind {
            S::Send(channel, values) if rest.is_empty() => {
                let Some(port) = self.rendezvous(channel)? else { return Ok(None) };
                let values = self.message(&port, &channel.name, values)?;
                (port, Side::Offer(values.clone()), values)
            }
            S::Receive(channel, patterns) => {
                let Some(port) = self.rendezvous(channel)? else { return Ok(None) };
                let Reception { expected, into, stores } =
                    self.reception(&port, &channel.name, patterns)?;
                let fields = self.model.channels[port.channel].fields.clone().into_iter().zip(into);
                let into = fields.map(|(domain, it)| {
                    it.map_or_else(|| self.hidden("field", first.span, domain), Ok)
                });
                let (into, effect) =
                    (into.collect::<Result<_>>()?, [stores, self.sequence(rest)?].concat());
                if let Some(span) = first_wait(&effect) {
                    return Err(Error::at(
                        span,
                        "a step that starts with a rendezvous cannot wait again",
                    )
                    .help("move this out of the block"));
                }
                let operands = expected.iter().flatten().cloned().collect();
                (port, Side::Accept { expected, into, effect }, operands)
            }
            _ => return Ok(None),
        };
        // The operands meet their checks even if no partner comes. This step can only fail.
        let (arrival, operands) =
            (self.arrival(statement.span, next), [port.index.clone()].into_iter().chain(operands));
        let failure = Expr::all(operands.filter(Expr::may_fail).map(evaluate).chain([Expr::FALSE]));
        let steps = failure
            .may_fail()
            .then(|| self.step(vec![Wait::Holds(failure)], Vec::new(), arrival.clone()));
        Ok(Some(Location {
            steps: steps.into_iter().collect(),
            meetings: vec![Meeting { port, side, arrival }],
            ..Location::default()
        }))
    }

    pub(super) fn pair_meetings(&mut self) -> Result {
        let mut sides: FxHashMap<ChannelId, [Vec<_>; 2]> = FxHashMap::default();
        for (process, it) in self.model.processes.iter() {
            for (at, location) in it.locations.iter() {
                for meeting in &location.meetings {
                    let side = usize::from(matches!(meeting.side, Side::Accept { .. }));
                    sides.entry(meeting.port.channel).or_default()[side].push((
                        process,
                        at,
                        meeting.clone(),
                    ));
                }
            }
        }
        for [offers, acceptances] in self.model.channels.ids().filter_map(|id| sides.remove(&id)) {
            for (sender, at, offer) in &offers {
                for (receiver, from, acceptance) in acceptances.iter().filter(|it| it.0 != *sender)
                {
                    let mut step = self.joint_step(offer, acceptance);
                    self.spend(
                        step.guard.size() + step.effect.iter().map(Operation::size).sum::<usize>(),
                        offer.arrival.span,
                    )?;
                    step.partner = Some(Partner {
                        process: *receiver,
                        from: *from,
                        arrival: acceptance.arrival.clone(),
                    });
                    self.model.processes[*sender].locations[*at]
                        .steps
                        .extend((step.guard != Expr::FALSE).then_some(step));
                }
            }
        }
        Ok(())
    }

    fn joint_step(&self, offer: &Meeting, acceptance: &Meeting) -> Step {
        let (Side::Offer(values), Side::Accept { expected, into, effect }) =
            (&offer.side, &acceptance.side)
        else {
            unreachable!("the sides are sorted")
        };
        let equal = |a: &Expr, b: &Expr| Expr::binary(Operator::Eq, a.clone(), b.clone());
        let matches =
            values.iter().zip(expected).filter_map(|(value, it)| Some(equal(value, it.as_ref()?)));
        let agreement = Expr::all(
            [equal(&offer.port.index, &acceptance.port.index)].into_iter().chain(matches),
        );
        let operations = into
            .iter()
            .zip(values)
            .map(|(&to, it)| Operation::Assign(Place::scalar(to), it.clone()))
            .collect();
        let transfer = Transfer {
            port: offer.port.clone(),
            direction: Direction::Hand(values.clone()),
            operations,
        };
        let effect = [Operation::Transfer(transfer.into())]
            .into_iter()
            .chain(effect.iter().cloned())
            .collect();
        self.step(vec![Wait::Holds(agreement)], effect, offer.arrival.clone())
    }
}

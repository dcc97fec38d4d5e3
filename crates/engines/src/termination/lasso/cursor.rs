//! Follows a playback through each statement and exit. The interpreter itself skips those that do
//! nothing, such as a jump to the test of a loop.

use quod_interpreter::{Over, Playback};
use quod_ir::{Action, BlockId, Exit, ProcedureId, Program};

/// An index past the block's statements is its exit.
pub type Place = (ProcedureId, BlockId, usize);

pub struct Cursor<'c, 'p> {
    program: &'c Program,
    pub playback: &'c mut Playback<'p>,
    /// What runs next.
    pub place: Place,
    pub steps: u64,
    /// Where the calls go on that it has seen made.
    returns: Vec<Place>,
}

impl<'c, 'p> Cursor<'c, 'p> {
    pub fn new(program: &'c Program, playback: &'c mut Playback<'p>) -> Self {
        Cursor { program, place: playback.place(), playback, steps: 0, returns: Vec::new() }
    }

    pub fn step(&mut self) -> Result<(), Over> {
        let (procedure, id, index) = self.place;
        let block = &self.program.procedures[procedure].blocks[id];
        if self.playback.place() == self.place {
            self.playback.step()?;
        }
        self.steps += 1;
        self.place = match (block.statements.get(index).map(|it| &it.action), block.exit) {
            (Some(&Action::Call { callee, .. }), _) => {
                self.returns.push((procedure, id, index + 1));
                (callee, BlockId::START, 0)
            }
            (Some(_), _) => (procedure, id, index + 1),
            (None, Exit::Goto(target)) => (procedure, target, 0),
            (None, Exit::Branch { condition, then, otherwise }) => {
                (procedure, if self.playback.value(condition) != 0 { then } else { otherwise }, 0)
            }
            (None, Exit::Return(_) | Exit::Stop(_)) => {
                self.returns.pop().unwrap_or_else(|| self.playback.place())
            }
        };
        Ok(())
    }

    /// At the start of a block, a time to which the playback can be run for the same state.
    pub fn time(&self) -> u64 {
        let (procedure, block, index) = self.playback.place();
        let is_at_exit = index >= self.program.procedures[procedure].blocks[block].statements.len();
        if is_at_exit { self.playback.time() + 1 } else { self.playback.time() }
    }
}

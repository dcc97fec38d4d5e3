//! Houdini (Flanagan and Leino, 2001): the greatest subset of some guesses that is inductive.

/// The guesses that remain when those that fail are dropped, until none does. They keep their order.
///
/// `round` assumes all the guesses that it is given, and gives the positions of some that it could
/// not show to hold on entry and after a round. It may give none only if it has shown them all.
/// `observe` is told, after each round, what was assumed and which of that was dropped.
pub fn houdini<Guess, Halt>(
    mut guesses: Vec<Guess>,
    mut round: impl FnMut(&[Guess]) -> Result<Vec<usize>, Halt>,
    mut observe: impl FnMut(&[Guess], &[usize]),
) -> Result<Vec<Guess>, Halt> {
    while !guesses.is_empty() {
        let failed = round(&guesses)?;
        observe(&guesses, &failed);
        if failed.is_empty() {
            break;
        }
        let mut stays = vec![true; guesses.len()];
        failed.into_iter().for_each(|position| stays[position] = false);
        let pairs = guesses.into_iter().zip(stays);
        guesses = pairs.filter_map(|(guess, stays)| stays.then_some(guess)).collect();
    }
    Ok(guesses)
}

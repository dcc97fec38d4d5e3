//! Strongly connected components, by Gabow's path-based method, with no recursion.

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// The most that a search holds for each node.
pub const BYTES_PER_NODE: usize = 20;

/// `successor` gives a node's nth successor, if it has so many. `found` gets each component, and a
/// test for its members. It stops if that gives false.
pub fn for_each(
    count: usize,
    successor: impl Fn(u32, u32) -> Option<u32>,
    mut found: impl FnMut(&[u32], &dyn Fn(u32) -> bool) -> bool,
) {
    // For a node on `open`, its place there, from 1.
    let mut rank = vec![UNSEEN; count];
    let (mut open, mut roots, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for start in 0..count as u32 {
        path.extend((rank[start as usize] == UNSEEN).then_some((start, 0)));
        while let Some((node, tried)) = path.pop() {
            if tried == 0 {
                open.push(node);
                rank[node as usize] = open.len() as u32;
                roots.push(open.len() as u32);
            }
            let own = rank[node as usize];
            if let Some(next) = successor(node, tried) {
                path.push((node, tried + 1));
                match rank[next as usize] {
                    UNSEEN => path.push((next, 0)),
                    theirs => while roots.pop_if(|root| *root > theirs).is_some() {},
                }
            } else if roots.pop_if(|root| *root == own).is_some() {
                if !found(&open[own as usize - 1..], &|it| (own..DONE).contains(&rank[it as usize]))
                {
                    return;
                }
                open.drain(own as usize - 1..).for_each(|it| rank[it as usize] = DONE);
            }
        }
    }
}

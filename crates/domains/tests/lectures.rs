//! The worked examples of Vesal Vojdani's "Formal Methods in Software Engineering" (2015),
//! chapter 4, and round-robin iteration over the bounded sets of an exam in software verification.

use quod_domains::Domain;
use quod_domains::fixpoint::Iteration::{Kleene, Recursive, RoundRobin, Worklist};
use quod_domains::fixpoint::*;
use quod_domains::numbers::Reading;
use quod_domains::numeric::{DomainName, Fact, Number, Product, Space};
use quod_logic::{Sort, Symbol, Term, Terms};

const X: Symbol = Symbol(0);
const Y: Symbol = Symbol(1);
const ORDERS: [Iteration; 4] = [Kleene, RoundRobin, Worklist, Recursive];

type Edge<'a, D> = (Node, Box<dyn Fn(D) -> Option<D> + 'a>, Node);

/// An automaton, and the table of its iteration.
struct Automaton<'a, D> {
    edges: Vec<Edge<'a, D>>,
    /// Its head and end.
    cycle: Option<(Node, Node)>,
    thresholds: Vec<i128>,
    table: Vec<(u32, Node, Option<D>)>,
}

impl<D: Domain> System for Automaton<'_, D> {
    type State = D;

    fn size(&self) -> Node {
        self.edges.iter().map(|edge| edge.0.max(edge.2) + 1).max().unwrap()
    }

    fn run(&mut self, node: Node, state: D, edges: &mut Edges<D>) -> Result<(), Unfinished> {
        for (_, effect, target) in self.edges.iter().filter(|edge| edge.0 == node) {
            effect(state.clone()).into_iter().for_each(|state| edges.send(*target, state));
        }
        if self.table.len() < 1000 { Ok(()) } else { Err(Unfinished) }
    }

    fn loop_end(&self, node: Node) -> Option<Node> {
        self.cycle.filter(|cycle| cycle.0 == node).map(|cycle| cycle.1)
    }

    fn thresholds(&self, _: Node) -> &[i128] {
        &self.thresholds
    }

    fn observe(&mut self, step: Step<'_, D>) {
        self.table.push((step.round, step.node, step.state.cloned()));
    }
}

impl<'a, D: Domain> Automaton<'a, D> {
    fn new(edges: Vec<Edge<'a, D>>, cycle: Option<(Node, Node)>) -> Self {
        Automaton { edges, cycle, thresholds: Vec::new(), table: Vec::new() }
    }

    fn last(&self, node: Node) -> Option<&D> {
        self.table.iter().rfind(|entry| entry.1 == node)?.2.as_ref()
    }

    /// The round and the state of each change at the node.
    fn row<T>(&self, node: Node, show: impl Fn(&D) -> T) -> Vec<(u32, T)> {
        let entries = self.table.iter().filter(|entry| entry.1 == node);
        entries.filter_map(|entry| Some((entry.0, show(entry.2.as_ref()?)))).collect()
    }
}

/// A subset of {a, b, c}.
#[derive(Clone, Copy)]
struct Letters(u8);

const A: u8 = 1;
const B: u8 = 2;
const C: u8 = 4;

impl Domain for Letters {
    fn is_within(&self, other: &Self) -> bool {
        self.0 & !other.0 == 0
    }

    fn join(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[test]
fn the_simple_constraint_system_has_the_lecture_s_table() {
    let rows = |order| {
        let edges: Vec<Edge<'_, Letters>> = vec![
            (2, Box::new(Some), 0),
            (2, Box::new(|it: Letters| Some(Letters(it.0 & (A | B))).filter(|it| it.0 != 0)), 1),
            (0, Box::new(Some), 2),
        ];
        let mut system = Automaton::new(edges, None);
        solve(&mut system, [(0, Letters(A)), (2, Letters(C))], Strategy::exact(order)).unwrap();
        [0, 1, 2].map(|node| system.row(node, |it| it.0))
    };
    assert_eq!(rows(Kleene), [vec![(1, A), (2, A | C)], vec![(3, A)], vec![(1, C), (2, A | C)]]);
    assert_eq!(rows(RoundRobin), [vec![(1, A), (2, A | C)], vec![(2, A)], vec![(1, A | C)]]);
    assert_eq!(rows(Worklist), [vec![(1, A), (3, A | C)], vec![(4, A)], vec![(2, A | C)]]);
}

#[test]
fn data_flows_with_the_edges_or_against_them() {
    for (direction, start, expected) in [
        (Direction::Forward, 0, [0, A | B, A | B, A]),
        (Direction::Backward, 2, [B | C, B | C, 0, 0]),
    ] {
        let (edges, mut found) = ([(0, 1), (1, 2), (1, 1), (0, 3)], [0; 4]);
        dataflow(direction, 4, edges, [(start, Letters(0))], &mut |node, state| {
            found[node as usize] = state.0;
            Letters(state.0 | 1 << node)
        });
        assert_eq!(found, expected);
    }
}

fn space(set_size: usize) -> Space {
    Space::new(
        Terms::new(),
        [(Number { sort: Sort::Int, reading: Reading::Signed }, 0); 2],
        set_size,
    )
}

fn assign<'a>(from: Node, symbol: Symbol, term: Term, to: Node) -> Edge<'a, Product<'a>> {
    (from, Box::new(move |mut it: Product<'a>| it.assign(symbol, term).map(|()| it)), to)
}

fn assume<'a>(from: Node, condition: Term, to: Node) -> Edge<'a, Product<'a>> {
    (from, Box::new(move |mut it: Product<'a>| it.assume(condition, true).map(|()| it)), to)
}

/// `x := 0; while x < limit do x := x + 1`, which ends at node 3, and goes to node 4 if `x = bad`.
fn counter(space: &Space, limit: i128, bad: i128) -> Automaton<'_, Product<'_>> {
    let (terms, x) = (&space.terms, space.terms.symbol(X, Sort::Int));
    let is_below = terms.int_lt(x, terms.integer(limit));
    let edges = vec![
        assign(0, X, terms.integer(0), 1),
        assume(1, is_below, 2),
        assign(2, X, terms.int_add(x, terms.integer(1)), 1),
        assume(1, terms.not(is_below), 3),
        assume(1, terms.eq(x, terms.integer(bad)), 4),
    ];
    Automaton::new(edges, Some((1, 3)))
}

#[test]
fn intervals_fail_with_widening_and_succeed_with_narrowing_or_thresholds() {
    let space = space(3);
    for iteration in ORDERS {
        let bounds = |widening, narrowing| {
            let mut system = counter(&space, 5, 7);
            system.thresholds = vec![5];
            let start = [(0, Product::any(&space, &[DomainName::Intervals]))];
            solve(&mut system, start, Strategy { iteration, widening, delay: 0, narrowing })
                .unwrap();
            [1, 2, 3].map(|node| system.last(node).unwrap().range(X).ends())
        };
        let exact = [(Some(0), Some(5)), (Some(0), Some(4)), (Some(5), Some(5))];
        assert_eq!(bounds(Extrapolation::Plain, 0), [(Some(0), None), exact[1], (Some(5), None)]);
        assert_eq!(bounds(Extrapolation::Plain, 2), exact);
        assert_eq!(bounds(Extrapolation::Thresholds, 0), exact);
        assert_eq!(bounds(Extrapolation::None, 0), exact);
    }
}

#[test]
fn intervals_need_widening_to_end() {
    let space = space(3);
    for iteration in ORDERS {
        let ends = |widening| {
            let start = [(0, Product::any(&space, &[DomainName::Intervals]))];
            let strategy = Strategy { widening, ..Strategy::exact(iteration) };
            solve(&mut counter(&space, 1 << 40, -1), start, strategy).is_ok()
        };
        assert!(ends(Extrapolation::Plain) && !ends(Extrapolation::None));
    }
}

#[test]
fn constants_are_less_precise_than_the_merge_over_all_paths() {
    let space = space(3);
    let (terms, [x, y]) = (&space.terms, [X, Y].map(|it| space.terms.symbol(it, Sort::Int)));
    let sum = |domain, paths: &[(Node, i128)]| {
        let mut edges = vec![assign(3, X, terms.int_add(x, y), 4)];
        for &(node, value) in paths {
            edges.push(assign(0, X, terms.integer(value), node));
            edges.push(assign(node, Y, terms.integer(5 - value), 3));
        }
        let mut system = Automaton::new(edges, None);
        solve(&mut system, [(0, Product::any(&space, &[domain]))], Strategy::exact(Worklist))
            .unwrap();
        system.last(4).unwrap().clone()
    };
    let paths = [(1, 2), (2, 3)];
    let [mut merged, second] = paths.map(|path| sum(DomainName::Constants, &[path]));
    merged.join(second);
    assert_eq!(merged.range(X).value(), Some(5));
    assert_eq!(sum(DomainName::Constants, &paths).range(X).value(), None);
    assert_eq!(sum(DomainName::Affine, &paths).range(X).value(), Some(5));
}

#[test]
fn round_robin_over_bounded_sets_succeeds_only_if_the_values_fit() {
    let members = |state: &Product<'_>| match state.facts().pop() {
        Some(Fact::Among(_, members)) => members,
        _ => Vec::new(),
    };
    for (size, limit, is_successful) in [(3, 2, true), (3, 3, false), (4, 3, true)] {
        let space = space(size);
        let mut system = counter(&space, limit, 5);
        let start = [(0, Product::any(&space, &[DomainName::Sets]))];
        solve(&mut system, start, Strategy::exact(RoundRobin)).unwrap();
        assert_eq!(system.last(4).is_none(), is_successful);
        assert_eq!(
            system.row(1, members)[..3],
            [(1, vec![0]), (2, vec![0, 1]), (3, vec![0, 1, 2])]
        );
        assert_eq!(system.row(2, members)[..2], [(1, vec![0]), (2, vec![0, 1])]);
    }
}

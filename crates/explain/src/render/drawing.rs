//! A graph, laid out: boxes, curves and labels, in pixels from the top left.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::{width, wrapped};
use crate::document::{Graph, Text};

/// Of the monospaced font.
pub const CHARACTER: f64 = 8.45;
pub const LINE: f64 = 20.0;
const LABEL_WIDTH: usize = 44;
const SHORT_EDGE: f64 = 90.0;
const MARGIN: f64 = 8.0;
/// The layout moves bends up and down by whole pixels, and panics if one lands on the next. With a fraction here, none can.
const ROW_GAP: f64 = 16.3;

#[derive(Default)]
pub struct Drawing {
    /// Each with its centre and size.
    pub nodes: Vec<(Point, Point, Text)>,
    /// A start, and then two control points and an end for each piece; and whether it has an arrow.
    pub curves: Vec<(Vec<Point>, bool)>,
    /// Lines of text, each with its centre.
    pub labels: Vec<(Point, String)>,
    pub size: (f64, f64),
}

/// Labels are nodes of the layout, which makes room for them. This gathers the edges between.
#[derive(Default)]
struct Edges(Vec<(Vec<Point>, bool)>);

impl Drawing {
    pub fn of(graph: &Graph) -> Drawing {
        let (mut layout, mut drawing) =
            (VisualGraph::new(Orientation::TopToBottom), Drawing::default());
        let add = |layout: &mut VisualGraph, size: Point| {
            let mut element = Element::create(
                ShapeKind::new_box(""),
                StyleAttr::simple(),
                Orientation::TopToBottom,
                size,
            );
            element.pos = layout::core::geometry::Position::new(
                Point::zero(),
                size,
                Point::zero(),
                Point::new(44.0, ROW_GAP),
            );
            layout.add_node(element)
        };
        let size_of = |node: &Text| {
            if node.words.is_empty() {
                Point::splat(12.0)
            } else {
                Point::new((width(&node.words) as f64 * CHARACTER + 16.0).max(28.0), 28.0)
            }
        };
        let nodes: Vec<_> =
            graph.nodes.iter().map(|node| add(&mut layout, size_of(node))).collect();
        let mut labels = Vec::new();
        for (from, to, label) in &graph.edges {
            let lines = wrapped(label, LABEL_WIDTH);
            let widest = lines.iter().map(|it| width(it)).max().unwrap_or(0);
            let middle = add(
                &mut layout,
                Point::new(widest as f64 * CHARACTER + 6.0, lines.len() as f64 * LINE),
            );
            layout.add_edge(Arrow::simple_with_properties("", "to a label"), nodes[*from], middle);
            layout.add_edge(Arrow::simple(""), middle, nodes[*to]);
            labels.push((middle, lines));
        }
        let mut edges = Edges::default();
        layout.do_it(false, false, false, &mut edges);
        let boxes =
            layout.iter_nodes().map(|it| layout.pos(it).bbox(false)).flat_map(|(a, b)| [a, b]);
        let all: Vec<_> =
            boxes.chain(edges.0.iter().flat_map(|it| it.0.iter().step_by(3).copied())).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            all.iter()
                .copied()
                .reduce(|a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)))
                .unwrap_or(Point::zero())
        };
        let origin = extreme(f64::min).sub(Point::splat(2.0 * MARGIN));
        let size = extreme(f64::max).sub(origin).add(Point::splat(2.0 * MARGIN));
        drawing.size = (size.x, size.y);
        for (&handle, node) in nodes.iter().zip(&graph.nodes) {
            drawing.nodes.push((
                layout.pos(handle).center().sub(origin),
                size_of(node),
                node.clone(),
            ));
        }
        for (handle, lines) in labels {
            let top = layout
                .pos(handle)
                .center()
                .sub(origin)
                .sub(Point::new(0.0, (lines.len() - 1) as f64 * LINE / 2.0));
            drawing.labels.extend(
                lines
                    .into_iter()
                    .zip(0..)
                    .map(|(line, index)| (top.add(Point::new(0.0, f64::from(index) * LINE)), line)),
            );
        }
        for (mut points, has_arrow) in edges.0 {
            // The layout's control points would make a short edge wobble.
            if let [start, first, second, end] = &mut points[..]
                && start.distance_to(*end) < SHORT_EDGE
            {
                (*first, *second) =
                    (start.add(end.sub(*start).scale(0.3)), start.add(end.sub(*start).scale(0.7)));
            }
            drawing.curves.push((points.into_iter().map(|it| it.sub(origin)).collect(), has_arrow));
        }
        drawing
    }
}

impl RenderBackend for Edges {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        head: (bool, bool),
        _: &StyleAttr,
        properties: Option<String>,
        _: &str,
    ) {
        let mut points = vec![path[0].0, path[0].1, path[1].0, path[1].1];
        for (before, &(control, end)) in path[1..].iter().zip(&path[2..]) {
            points.extend([before.1.scale(2.0).sub(before.0), control, end]);
        }
        // An edge that goes up was laid out from its end.
        if head.0 {
            points.reverse();
        }
        self.0.push((points, properties.is_none()));
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}
    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

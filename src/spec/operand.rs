//! An operand of message passing, with what its rows stand for.

use crate::view::Layout;
use crate::{Error, Graph, View};

/// What an operand has one row for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Src,
    Edge,
    Dst,
}

impl Target {
    pub fn count(self, graph: &Graph) -> usize {
        match self {
            Self::Src => graph.num_src(),
            Self::Edge => graph.num_edges(),
            Self::Dst => graph.num_dst(),
        }
    }
}

/// All that rules and plans need of an [`Operand`].
pub type Placed<'a> = (Target, &'a Layout);

/// Refuses an operand without a row for each node or edge, and returns the lengths of its other
/// axes.
#[inline(never)]
pub fn feature_lens<'a>(
    graph: &Graph,
    name: &'static str,
    (on, layout): Placed<'a>,
) -> Result<&'a [usize], Error> {
    layout.check_rows(name, on.count(graph))
}

/// A copy passes its one operand twice.
#[derive(Clone, Copy)]
pub struct Operand<'a, T> {
    pub on: Target,
    pub view: &'a View<'a, T>,
}

impl<'a, T> Operand<'a, T> {
    #[inline(always)]
    pub fn pair(targets: [Target; 2], views: [&'a View<'a, T>; 2]) -> [Self; 2] {
        [Self { on: targets[0], view: views[0] }, Self { on: targets[1], view: views[1] }]
    }

    #[inline(always)]
    pub fn placed(self) -> Placed<'a> {
        (self.on, self.view.layout())
    }
}

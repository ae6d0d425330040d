// The model gin, written by kernlet.compile.

use kernlet::Error;

/// The most nodes.
#[allow(dead_code)]
pub const MAX_NODES: usize = 28;
/// The most edges.
#[allow(dead_code)]
pub const MAX_EDGES: usize = 72;
/// The size of an [`Arena`].
#[allow(dead_code)]
pub const ARENA_BYTES: usize = 448;
/// Elements in a row.
#[allow(dead_code)]
pub const X_WIDTH: usize = 3;
/// Elements in a row.
#[allow(dead_code)]
pub const OUT_WIDTH: usize = 2;
/// The most elements.
#[allow(dead_code)]
pub const OUT_MAX_LEN: usize = 56;

/// The row-major inputs of [`run`].
#[allow(non_snake_case)]
pub struct Inputs<'a> {
    /// (edges)
    pub src: &'a [u32],
    /// (edges)
    pub dst: &'a [u32],
    /// (nodes, 3)
    pub x: &'a [f32],
}

/// The row-major outputs of [`run`].
#[allow(non_snake_case)]
pub struct Outputs<'a> {
    /// (nodes, 2)
    pub out: &'a mut [f32],
}

/// The working memory of [`run`]. It keeps nothing from one call to the next.
pub struct Arena([f32; ARENA_BYTES / 4]);

impl Arena {
    /// One that can be a `static`.
    pub const fn new() -> Self {
        Self([0.0; ARENA_BYTES / 4])
    }
}

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

fn check(operand: &'static str, expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual { Ok(()) } else { Err(Error::WrongLength { operand, expected, actual }) }
}

/// Runs the model. The numbers of nodes and edges follow from the lengths of the slices.
///
/// # Errors
/// If a length or an index does not fit. The outputs are then untouched.
#[rustfmt::skip]
#[allow(unused, clippy::all)]
pub fn run(inputs: &Inputs, outputs: Outputs, arena: &mut Arena) -> Result<(), Error> {
    use kernlet::compact::{self, Rows, RowsMut, cast, split};
    use kernlet::{Activation, Arithmetic, Backend, Extremum, Logic, Reduce, Unary};
    const CONVS_0_NN_LINS_0_LINEAR: core::ops::Range<usize> = 0..56;
    const CONVS_0_SUM_EDGES: core::ops::Range<usize> = 56..112;
    const CONVS_0_ADD: core::ops::Range<usize> = 0..56;

    let nodes = inputs.x.len() / 3;
    if nodes == 0 {
        return Err(Error::OutOfDomain { operand: "nodes", domain: "at least 1" });
    }
    if nodes > MAX_NODES {
        return Err(Error::TooLarge { operand: "nodes", limit: MAX_NODES, actual: nodes });
    }
    let edges = inputs.src.len();
    if edges > MAX_EDGES {
        return Err(Error::TooLarge { operand: "edges", limit: MAX_EDGES, actual: edges });
    }
    check("src", edges, inputs.src.len())?;
    check("dst", edges, inputs.dst.len())?;
    check("x", nodes * 3, inputs.x.len())?;
    check("out", nodes * 2, outputs.out.len())?;
    let (backend, arena) = (Backend::detect(), &mut arena.0);

    // the input
    compact::check_indices(&inputs.src[..edges], nodes)?;
    compact::check_indices(&inputs.dst[..edges], nodes)?;
    // convs.0.nn.lins.0
    let [convs_0_nn_lins_0_linear] = split(arena, [CONVS_0_NN_LINS_0_LINEAR])?;
    compact::linear(backend, Rows::new(inputs.x, nodes, 3)?, &CONVS_0_NN_LINS_0_WEIGHTS[..6], None,
        None, RowsMut::new(convs_0_nn_lins_0_linear, nodes, 2)?)?;
    // convs.0
    let [convs_0_nn_lins_0_linear, convs_0_sum_edges] = split(arena,
        [CONVS_0_NN_LINS_0_LINEAR, CONVS_0_SUM_EDGES])?;
    compact::sum_edges(backend, &inputs.src[..edges], &inputs.dst[..edges], None, 1.0,
        Rows::new(convs_0_nn_lins_0_linear, nodes, 2)?,
        RowsMut::new(convs_0_sum_edges, nodes, 2)?)?;
    let [convs_0_sum_edges, convs_0_add] = split(arena, [CONVS_0_SUM_EDGES, CONVS_0_ADD])?;
    compact::binary(backend, Arithmetic::Add, Some(Rows::new(convs_0_sum_edges, nodes, 2)?),
        Some(Rows::new(&CONVS_0_CONSTANT, 1, 2)?), RowsMut::new(convs_0_add, nodes, 2)?)?;
    // convs.0.nn.act
    let [convs_0_add] = split(arena, [CONVS_0_ADD])?;
    compact::activate(backend, Activation::Relu, None, RowsMut::new(convs_0_add, nodes, 2)?)?;
    // convs.0.nn.lins.1
    let [convs_0_add] = split(arena, [CONVS_0_ADD])?;
    compact::linear(backend, Rows::new(convs_0_add, nodes, 2)?, &CONVS_0_NN_LINS_1_WEIGHTS[..4],
        Some(&CONVS_0_NN_LINS_1_BIAS[..2]), None, RowsMut::new(outputs.out, nodes, 2)?)?;
    Ok(())
}

#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_0_WEIGHTS: [f32; 6] = [
    -0.5643892, 0.5476487, 0.35791126, 0.3810857, 0.16129081, -0.52604556,
];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_CONSTANT: [f32; 2] = [-0.5489495, -0.27847457];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_1_WEIGHTS: [f32; 4] = [
    0.62091875, 0.30261302, -0.117782064, -0.3286006,
];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_1_BIAS: [f32; 2] = [0.6938259, -0.29917577];

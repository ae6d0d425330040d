// The model gin_i8, written by kernlet.compile.

use kernlet::Error;

/// The most nodes.
#[allow(dead_code)]
pub const MAX_NODES: usize = 28;
/// The most edges.
#[allow(dead_code)]
pub const MAX_EDGES: usize = 72;
/// The size of an [`Arena`].
#[allow(dead_code)]
pub const ARENA_BYTES: usize = 752;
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
    const MODEL_QUANTIZE: core::ops::Range<usize> = 0..21;
    const CONVS_0_NN_LINS_0_LINEAR_I8: core::ops::Range<usize> = 173..187;
    const CONVS_0_AGGR_MODULE_SPARE: core::ops::Range<usize> = 0..72;
    const CONVS_0_AGGR_MODULE_EDGE_OFFSETS: core::ops::Range<usize> = 144..173;
    const CONVS_0_AGGR_MODULE_SPARE_2: core::ops::Range<usize> = 72..101;
    const CONVS_0_AGGR_MODULE_EDGE_ORDER: core::ops::Range<usize> = 0..72;
    const CONVS_0_AGGR_MODULE_GATHER_INDICES: core::ops::Range<usize> = 72..144;
    const CONVS_0_AGGR_MODULE_SUM: core::ops::Range<usize> = 0..14;
    const CONVS_0_ADD_I8: core::ops::Range<usize> = 14..28;
    const CONVS_0_ADD_I8_2: core::ops::Range<usize> = 56..70;
    const CONVS_0_NN_LINS_1_LINEAR_SUMS_I8: core::ops::Range<usize> = 0..56;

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
    // forward
    let [model_quantize] = split(arena, [MODEL_QUANTIZE])?;
    let model_quantize = cast::<i8>(model_quantize);
    compact::int8::quantize(backend, Rows::new(inputs.x, nodes, 3)?,
        RowsMut::new(model_quantize, nodes, 3)?.quantized(0.00587678, -128))?;
    // convs.0.nn.lins.0
    let [model_quantize, convs_0_nn_lins_0_linear_i8] = split(arena,
        [MODEL_QUANTIZE, CONVS_0_NN_LINS_0_LINEAR_I8])?;
    let model_quantize = cast::<i8>(model_quantize);
    let convs_0_nn_lins_0_linear_i8 = cast::<i8>(convs_0_nn_lins_0_linear_i8);
    compact::int8::linear(backend, Rows::new(model_quantize, nodes, 3)?.quantized(0.00587678, -128),
        &CONVS_0_NN_LINS_0_PACKED[..19],
        RowsMut::new(convs_0_nn_lins_0_linear_i8, nodes, 2)?.quantized(0.0068556056, -40))?;
    // convs.0.aggr_module
    let [convs_0_aggr_module_spare, convs_0_aggr_module_edge_offsets] = split(arena,
        [CONVS_0_AGGR_MODULE_SPARE, CONVS_0_AGGR_MODULE_EDGE_OFFSETS])?;
    let convs_0_aggr_module_spare = cast::<u32>(convs_0_aggr_module_spare);
    let convs_0_aggr_module_edge_offsets = cast::<u32>(convs_0_aggr_module_edge_offsets);
    compact::sort_edges(&inputs.dst[..edges], &mut convs_0_aggr_module_edge_offsets[..=nodes],
        &mut convs_0_aggr_module_spare[..edges])?;
    let [convs_0_aggr_module_spare_2, convs_0_aggr_module_edge_order] = split(arena,
        [CONVS_0_AGGR_MODULE_SPARE_2, CONVS_0_AGGR_MODULE_EDGE_ORDER])?;
    let convs_0_aggr_module_spare_2 = cast::<u32>(convs_0_aggr_module_spare_2);
    let convs_0_aggr_module_edge_order = cast::<u32>(convs_0_aggr_module_edge_order);
    compact::sort_edges(&inputs.dst[..edges], &mut convs_0_aggr_module_spare_2[..=nodes],
        &mut convs_0_aggr_module_edge_order[..edges])?;
    if edges > 0 {
        let [convs_0_aggr_module_edge_order, convs_0_aggr_module_gather_indices] = split(arena,
            [CONVS_0_AGGR_MODULE_EDGE_ORDER, CONVS_0_AGGR_MODULE_GATHER_INDICES])?;
        let convs_0_aggr_module_edge_order = cast::<u32>(convs_0_aggr_module_edge_order);
        let convs_0_aggr_module_gather_indices = cast::<u32>(convs_0_aggr_module_gather_indices);
        compact::gather_indices(&inputs.src[..edges], &convs_0_aggr_module_edge_order[..edges],
            &mut convs_0_aggr_module_gather_indices[..edges])?;
    }
    let [convs_0_nn_lins_0_linear_i8, convs_0_aggr_module_edge_offsets,
        convs_0_aggr_module_gather_indices, convs_0_aggr_module_sum] = split(arena,
        [CONVS_0_NN_LINS_0_LINEAR_I8, CONVS_0_AGGR_MODULE_EDGE_OFFSETS, CONVS_0_AGGR_MODULE_GATHER_INDICES, CONVS_0_AGGR_MODULE_SUM])?;
    let convs_0_nn_lins_0_linear_i8 = cast::<i8>(convs_0_nn_lins_0_linear_i8);
    let convs_0_aggr_module_edge_offsets = cast::<u32>(convs_0_aggr_module_edge_offsets);
    let convs_0_aggr_module_gather_indices = cast::<u32>(convs_0_aggr_module_gather_indices);
    let convs_0_aggr_module_sum = cast::<i8>(convs_0_aggr_module_sum);
    compact::int8::aggregate(backend, Reduce::Sum, &convs_0_aggr_module_edge_offsets[0..][..=nodes],
        &convs_0_aggr_module_gather_indices[..edges],
        Rows::new(convs_0_nn_lins_0_linear_i8, nodes, 2)?.quantized(0.0068556056, -40), None,
        RowsMut::new(convs_0_aggr_module_sum, nodes, 2)?.quantized(0.0112929605, -55))?;
    // convs.0
    let [convs_0_aggr_module_sum, convs_0_nn_lins_0_linear_i8, convs_0_add_i8] = split(arena,
        [CONVS_0_AGGR_MODULE_SUM, CONVS_0_NN_LINS_0_LINEAR_I8, CONVS_0_ADD_I8])?;
    let convs_0_aggr_module_sum = cast::<i8>(convs_0_aggr_module_sum);
    let convs_0_nn_lins_0_linear_i8 = cast::<i8>(convs_0_nn_lins_0_linear_i8);
    let convs_0_add_i8 = cast::<i8>(convs_0_add_i8);
    compact::int8::add(backend,
        Rows::new(convs_0_aggr_module_sum, nodes, 2)?.quantized(0.0112929605, -55), 1.0,
        Rows::new(convs_0_nn_lins_0_linear_i8, nodes, 2)?.quantized(0.0068556056, -40),
        RowsMut::new(convs_0_add_i8, nodes, 2)?.quantized(0.013128052, -45))?;
    let [convs_0_add_i8, convs_0_add_i8_2] = split(arena, [CONVS_0_ADD_I8, CONVS_0_ADD_I8_2])?;
    let convs_0_add_i8 = cast::<i8>(convs_0_add_i8);
    let convs_0_add_i8_2 = cast::<i8>(convs_0_add_i8_2);
    compact::int8::add(backend, Rows::new(convs_0_add_i8, nodes, 2)?.quantized(0.013128052, -45),
        1.0, Rows::new(&CONVS_0_CONSTANT, 1, 2)?.quantized(0.002152743, 127),
        RowsMut::new(convs_0_add_i8_2, nodes, 2)?.quantized(0.0077725532, -128))?;
    // convs.0.nn.lins.1
    let [convs_0_add_i8_2, convs_0_nn_lins_1_linear_sums_i8] = split(arena,
        [CONVS_0_ADD_I8_2, CONVS_0_NN_LINS_1_LINEAR_SUMS_I8])?;
    let convs_0_add_i8_2 = cast::<i8>(convs_0_add_i8_2);
    let convs_0_nn_lins_1_linear_sums_i8 = cast::<i32>(convs_0_nn_lins_1_linear_sums_i8);
    compact::int8::linear_sums(backend,
        Rows::new(convs_0_add_i8_2, nodes, 2)?.quantized(0.0077725532, -128),
        &CONVS_0_NN_LINS_1_PACKED[..19],
        RowsMut::new(convs_0_nn_lins_1_linear_sums_i8, nodes, 2)?)?;
    let [convs_0_nn_lins_1_linear_sums_i8] = split(arena, [CONVS_0_NN_LINS_1_LINEAR_SUMS_I8])?;
    let convs_0_nn_lins_1_linear_sums_i8 = cast::<i32>(convs_0_nn_lins_1_linear_sums_i8);
    compact::int8::dequantize_sums(backend, Rows::new(convs_0_nn_lins_1_linear_sums_i8, nodes, 2)?,
        &CONVS_0_NN_LINS_1_SCALES[..2], RowsMut::new(outputs.out, nodes, 2)?)?;
    Ok(())
}

#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_0_PACKED: [i32; 19] = [
    1263271937, 3, 2, 1002476033, 1004578045, 2139150464, 2380161, 8804479, 0, 0, -1280, 11904, 0,
    0, 2094297765, 2032178341, 0, 0, 63736,
];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_CONSTANT: [i8; 2] = [-128, -2];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_1_PACKED: [i32; 19] = [
    1263271937, 2, 2, 1006547175, 941581117, 2139127936, 59519, 33141, 0, 0, 31442, -16156, 0, 0,
    1073741831, 1136484257, 0, 0, 1,
];
#[rustfmt::skip]
#[allow(clippy::all)]
static CONVS_0_NN_LINS_1_SCALES: [f32; 2] = [3.8000977e-05, 2.0110752e-05];

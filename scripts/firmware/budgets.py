"""What scripts/footprint allows, in bytes."""

KB = 1024
CORE = "mv_f32 meshgrid_f32 uniform_f32 normal_f32 rank_f32_f32 gspmm_f32 gsddmm_f32"

# For an operator without a row below.
USUAL_BUDGET = (5 * KB, KB)

# Each row of the table: its functions, linked together, and their most flash and stack on
# Cortex-M4F. The aim for stack is 1 KB; docs/firmware.md says why some rows take more.
BUDGETS = {
    "mv": ("mv_f32", 4 * KB, KB),
    "meshgrid": ("meshgrid_f32", 3584, KB),
    "uniform and normal": ("uniform_f32 normal_f32", 4 * KB, KB),
    "rank": ("rank_f32_f32", 6 * KB, KB),
    "gspmm": ("gspmm_f32", 10 * KB, KB),
    "gsddmm": ("gsddmm_f32", 9 * KB, KB),
    "all of the above": (CORE, 24 * KB, KB),
    "graph from COO": ("graph_from_coo", 2 * KB, KB),
    "graph from CSR": ("graph_from_csr", 2 * KB, KB),
    "gemv": ("gemv_f32", 4 * KB, KB),
    "mv_backward": ("mv_backward_f32", 6 * KB, 1152),
    "meshgrid_stacked": ("meshgrid_stacked_f32", 4 * KB, 1152),
    "meshgrid_backward": ("meshgrid_backward_f32", 5 * KB, KB),
    "linspace and arange": ("linspace_f32 arange_f32", 3 * KB, KB),
    "argsort": ("argsort_f32", 5 * KB, KB),
    "spearman": ("spearman_f32_f32", 6 * KB, KB),
    "spearman_matrix": ("spearman_matrix_f32_f32", 7 * KB, KB),
    "bernoulli and integers": ("bernoulli_u8 integers_i32", 3 * KB, KB),
    "shuffle and permutation": ("shuffle_f32 permutation", 3 * KB, KB),
    "gspmm_backward": ("gspmm_backward_f32", 11520, 2560),
    "gsddmm_backward": ("gsddmm_backward_f32", 11520, 2432),
    "self-loops and gcn_norm": ("graph_with_self_loops gcn_norm_f32", 4 * KB, KB),
    "graph_renumbered": ("graph_renumbered", KB, KB),
    "gspmm_bf16": ("gspmm_bf16", 4 * KB, 1152),
    "convert, to and from bf16": ("convert_f32_bf16 convert_bf16_f32", *USUAL_BUDGET),
    "segment_reduce": ("segment_reduce_f32", 9 * KB, KB),
    "segment_reduce_backward": ("segment_reduce_backward_f32", 7680, 1792),
    "gather": ("gather_f32", 6 * KB, KB),
    "scatter_add": ("scatter_add_f32", 6 * KB, 1664),
    "matmul": ("matmul_f32", 5 * KB, 1280),
    "linear": ("linear_f32", 6 * KB, 1408),
    "copy, fill and convert": ("copy_f32 fill_f32 convert_i16_f32", 3 * KB, KB),
    "binary and axpy": ("binary_f32 binary_in_place_f32 axpy_f32", 5 * KB, KB),
    "reduce_axis": ("reduce_axis_f32", 7 * KB, 1152),
    "argmax": ("argmax_f32", 4 * KB, KB),
    "activations, both ways": ("activate_f32 activate_backward_f32", 6912, KB),
    "softmax, both ways": ("softmax_f32 softmax_backward_f32", 7 * KB, 1152),
    "edge_softmax, both ways": ("edge_softmax_f32 edge_softmax_backward_f32", 7 * KB, 1152),
    "attention, both kinds": ("additive_attention_f32 dot_attention_f32", 8 * KB, 1664),
    "cross_entropy": ("cross_entropy_f32", 4608, KB),
    "dropout": ("dropout_f32", 4 * KB, KB),
    "adam_step": ("adam_step_f32", 5 * KB, 1152),
    "layer_norm": ("layer_norm_f32", 4 * KB, 1152),
    "layer_norm_backward": ("layer_norm_backward_f32", 8 * KB, 1536),
    "radius_graph": ("radius_graph_f32", 5632, 1152),
    "beta": ("beta_f32", 5632, KB),
    "compact_knn": ("compact_knn_f32", 2 * KB, KB),
    "compact_linear_i8": ("compact_linear_i8", 3 * KB, 1152),
    "compact_linear_sums_i8": ("compact_linear_sums_i8", 3 * KB, 1152),
}

# For any one call: without 64-bit elements, and with them.
MOST_STACK = {"cortex-m4f": (2560, 2688), "cortex-m0": (2560, 2816)}

# The code and stack of examples/c/gin.c on Cortex-M4F, which scripts/cycles checks.
GIN_BUDGET = (5 * KB, 512)

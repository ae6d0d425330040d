"""What scripts/footprint allows, in bytes."""

KB = 1024
CORE = "mv_f32 meshgrid_f32 uniform_f32 normal_f32 rank_f32_f32 gspmm_f32 gsddmm_f32"

# Each row of the table: its functions, linked together, and their most flash on Cortex-M4F.
BUDGETS = {
    "mv": ("mv_f32", 3 * KB),
    "meshgrid": ("meshgrid_f32", 3 * KB),
    "uniform and normal": ("uniform_f32 normal_f32", 4 * KB),
    "rank": ("rank_f32_f32", 6 * KB),
    "gspmm": ("gspmm_f32", 10 * KB),
    "gsddmm": ("gsddmm_f32", 8 * KB),
    "all of the above": (CORE, 24 * KB),
    "graph from COO": ("graph_from_coo", 2 * KB),
    "graph from CSR": ("graph_from_csr", 2 * KB),
    "gemv": ("gemv_f32", 3 * KB),
    "mv_backward": ("mv_backward_f32", 5 * KB),
    "meshgrid_stacked": ("meshgrid_stacked_f32", 4 * KB),
    "meshgrid_backward": ("meshgrid_backward_f32", 4 * KB),
    "linspace and arange": ("linspace_f32 arange_f32", 3 * KB),
    "argsort": ("argsort_f32", 5 * KB),
    "spearman": ("spearman_f32_f32", 6 * KB),
    "spearman_matrix": ("spearman_matrix_f32_f32", 7 * KB),
    "bernoulli and integers": ("bernoulli_u8 integers_i32", 3 * KB),
    "shuffle and permutation": ("shuffle_f32 permutation", 3 * KB),
    "gspmm_backward": ("gspmm_backward_f32", 9 * KB),
    "gsddmm_backward": ("gsddmm_backward_f32", 9 * KB),
    "self-loops and gcn_norm": ("graph_with_self_loops gcn_norm_f32", 9 * KB),
    "segment_reduce": ("segment_reduce_f32", 9 * KB),
    "segment_reduce_backward": ("segment_reduce_backward_f32", 9 * KB),
    "gather": ("gather_f32", 9 * KB),
    "scatter_add": ("scatter_add_f32", 9 * KB),
    "matmul": ("matmul_f32", 9 * KB),
    "linear": ("linear_f32", 9 * KB),
    "copy, fill and convert": ("copy_f32 fill_f32 convert_i16_f32", 9 * KB),
    "binary and axpy": ("binary_f32 binary_in_place_f32 axpy_f32", 9 * KB),
    "reduce_axis": ("reduce_axis_f32", 9 * KB),
    "argmax": ("argmax_f32", 9 * KB),
    "activations, both ways": ("activate_f32 activate_backward_f32", 9 * KB),
    "softmax, both ways": ("softmax_f32 softmax_backward_f32", 9 * KB),
    "edge_softmax, both ways": ("edge_softmax_f32 edge_softmax_backward_f32", 9 * KB),
    "cross_entropy": ("cross_entropy_f32", 9 * KB),
    "dropout": ("dropout_f32", 9 * KB),
    "adam_step": ("adam_step_f32", 9 * KB),
}

# For any one call: without 64-bit elements, and with them.
MOST_STACK = {"cortex-m4f": (KB, KB), "cortex-m0": (KB, KB)}

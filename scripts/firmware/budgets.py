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
}

# For any one call: without 64-bit elements, and with them.
MOST_STACK = {"cortex-m4f": (KB, KB), "cortex-m0": (KB, KB)}

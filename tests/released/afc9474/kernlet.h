/* kernlet: tensor and graph kernels that need no heap and no OS. C99 or C++17.
 *
 * Every call checks all its arguments first and then cannot fail. It returns KL_OK, or an error
 * after which nothing but scratch has been written. Calls are reentrant and keep no state.
 *
 * What cannot be checked is the caller's to ensure: each pointer is valid for the length given
 * with it, a graph's arrays stay unchanged, and nothing else writes what a running call uses.
 *
 * Memory that a call writes (outputs, a generator, all of the scratch or storage passed) may not
 * meet any other data. For a view, that memory runs from its lowest to its highest element.
 * Descriptors, shapes and options are read before any write and may lie anywhere. Any array
 * pointer may be NULL when its length is 0.
 *
 * Shapes are written as (rows, columns); "..." stands for any further axes.
 */
#ifndef KERNLET_H
#define KERNLET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KL_VERSION_MAJOR 0
#define KL_VERSION_MINOR 1
#define KL_VERSION_PATCH 0
#define KL_VERSION "0.1.0"

/* The KL_VERSION that the library was built with. */
const char *kl_version(void);
/* "scalar", "avx2", "avx512" or "neon": the fastest that this CPU runs, which every call uses. */
const char *kl_backend_name(void);

/* ---- Status -------------------------------------------------------------------------------- */

/* With several causes, the code is any one of them. */
typedef int32_t kl_status;
enum {
    KL_OK = 0,
    KL_ERR_NULL = 1,                  /* a required pointer is NULL */
    KL_ERR_MISALIGNED = 2,            /* a pointer is not aligned for its type */
    KL_ERR_BAD_ENUM = 3,              /* an enum or flag that this call does not take */
    KL_ERR_OVERLAP = 4,               /* written memory meets another argument */
    KL_ERR_BAD_GRAPH = 5,             /* not filled by a successful call, or altered */
    KL_ERR_UNEXPECTED_ARG = 6,        /* winning edges go only with min and max */
    KL_ERR_TOO_MANY_AXES = 7,         /* more than 8 axes */
    KL_ERR_SIZE_OVERFLOW = 8,         /* a size overflows the address space */
    KL_ERR_BEFORE_BUFFER = 9,         /* negative strides reach before the start of the buffer */
    KL_ERR_OVERLAPPING_ELEMENTS = 10, /* elements of a mutable view could coincide */
    KL_ERR_TOO_SHORT = 11,            /* a buffer, the storage or the scratch is too short */
    KL_ERR_WRONG_LENGTH = 12,         /* an array has the wrong length */
    KL_ERR_WRONG_NDIM = 13,           /* a view has the wrong number of axes */
    KL_ERR_WRONG_SHAPE = 14,          /* an axis has the wrong length */
    KL_ERR_BROADCAST = 15,            /* the shapes do not broadcast */
    KL_ERR_AXIS_OUT_OF_RANGE = 16,    /* there is no such axis */
    KL_ERR_BAD_RANGE = 17,            /* a range runs backwards or past the end */
    KL_ERR_INDEX_OUT_OF_RANGE = 18,   /* an index is out of range */
    KL_ERR_BAD_INDPTR = 19,           /* indptr must rise from 0 to the count that it divides */
    KL_ERR_REPEATED_EDGE_ID = 20,     /* an edge id is repeated */
    KL_ERR_TOO_LARGE = 21,            /* a count is too large for 32-bit indices */
    KL_ERR_PARTIAL_GRAPH = 22,        /* needs a whole graph, not a range of its rows */
    KL_ERR_BAD_INTERVAL = 23,         /* low must be below high, by a finite difference */
    KL_ERR_OUT_OF_DOMAIN = 24,        /* a number is outside the range that the call allows */
    KL_ERR_UNSEEDED = 25              /* the generator was never seeded */
};

/* Static text, for any value. */
const char *kl_status_text(kl_status status);

/* ---- Views --------------------------------------------------------------------------------- */

/* The element types: the suffix of their views and functions, and their C type. */
#define KL_EACH_FLOAT(X) X(f32, float) X(f64, double)
#define KL_EACH_INTEGER(X)                                                                         \
    X(i8, int8_t) X(i16, int16_t) X(i32, int32_t) X(i64, int64_t)                                  \
    X(u8, uint8_t) X(u16, uint16_t) X(u32, uint32_t) X(u64, uint64_t)
#define KL_EACH_NUMBER(X) KL_EACH_FLOAT(X) KL_EACH_INTEGER(X)

#define KL_MAX_AXES 8

/* kl_view_<type> and kl_view_mut_<type>, such as kl_view_f32. The element at (i, j, ...) is
 * data[offset + i * strides[0] + j * strides[1] + ...]. Strides may be negative or zero, but no two
 * elements of a mutable view may coincide. With an empty axis, strides and offset are ignored. */
#define KL_DECLARE_VIEW(name, element)                                                             \
    typedef struct name {                                                                          \
        element *data;            /* start of the buffer */                                        \
        size_t len;               /* elements in the buffer */                                     \
        size_t offset;            /* index of the element at (0, ..., 0) */                        \
        size_t ndim;              /* 0 to KL_MAX_AXES */                                           \
        const size_t *shape;      /* the length of each axis */                                    \
        const ptrdiff_t *strides; /* in elements; NULL means row-major */                          \
    } name;
#define KL_DECLARE_VIEWS(type, element)                                                            \
    KL_DECLARE_VIEW(kl_view_##type, const element)                                                 \
    KL_DECLARE_VIEW(kl_view_mut_##type, element)                                                   \
    /* The same elements, read-only. */                                                            \
    static inline kl_view_##type kl_as_const_##type(const kl_view_mut_##type *view) {              \
        kl_view_##type same = {view->data, view->len,   view->offset,                              \
                               view->ndim, view->shape, view->strides};                            \
        return same;                                                                               \
    }
KL_EACH_NUMBER(KL_DECLARE_VIEWS)

/* The answer of a kl_*_shape query. */
typedef struct kl_shape {
    size_t len; /* elements in all */
    size_t ndim;
    size_t shape[KL_MAX_AXES];
} kl_shape;

#ifndef __cplusplus
/* Each of these is a pointer to a view that lasts until the end of the enclosing block:
 *
 *     float a[6], x[3], y[2], m[2][3];
 *     kl_mv_f32(KL_VIEW(f32, a, 2, 3), KL_VIEW(f32, x, 3), KL_VIEW_MUT(f32, y, 2));
 *     kl_mv_f32(KL_MATRIX(f32, m), KL_VIEW_AT(f32, a + 3, 3, 3), KL_VIEW_MUT(f32, y, 2));
 *
 * C++ has kl::view and its kin instead, at the end of this file. */

/* A row-major view, of the shape that follows, of an array (not a pointer). */
#define KL_VIEW(type, array, ...) KL_VIEW_AT(type, array, KL_LEN(array), __VA_ARGS__)
#define KL_VIEW_MUT(type, array, ...) KL_VIEW_MUT_AT(type, array, KL_LEN(array), __VA_ARGS__)
/* The same of `len` elements at a pointer. */
#define KL_VIEW_AT(type, data, len, ...) KL_ROW_MAJOR(kl_view_##type, data, len, __VA_ARGS__)
#define KL_VIEW_MUT_AT(type, data, len, ...) KL_ROW_MAJOR(kl_view_mut_##type, data, len, __VA_ARGS__)
/* All of a two-dimensional array. */
#define KL_MATRIX(type, rows)                                                                      \
    KL_VIEW_AT(type, (rows)[0], KL_LEN(rows) * KL_LEN((rows)[0]), KL_LEN(rows), KL_LEN((rows)[0]))
#define KL_MATRIX_MUT(type, rows)                                                                  \
    KL_VIEW_MUT_AT(type, (rows)[0], KL_LEN(rows) * KL_LEN((rows)[0]), KL_LEN(rows),                \
                   KL_LEN((rows)[0]))
/* The (columns, rows) transpose of an array that holds a row-major (rows, columns) matrix. */
#define KL_TRANSPOSED(type, array, rows, columns)                                                  \
    (&(const kl_view_##type){array, KL_LEN(array), 0, 2, (const size_t[]){columns, rows},          \
                             (const ptrdiff_t[]){1, (ptrdiff_t)(columns)}})
/* A read-only view of what a pointer to a mutable view describes. */
#define KL_CONST(type, view) (&(const kl_view_##type[]){kl_as_const_##type(view)}[0])

#define KL_ROW_MAJOR(name, data, len, ...)                                                         \
    (&(const name){data, len, 0, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t),                 \
                   (const size_t[]){__VA_ARGS__}, NULL})
#endif

#define KL_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Graphs -------------------------------------------------------------------------------- */

/* A directed graph, which may be bipartite and have duplicate edges and self-loops. Counts stay
 * below 2^32 - 1. It is checked once, by the call that fills it, and borrows its index arrays:
 * they must stay unchanged while it or a copy of it is in use. An all-zero kl_graph is refused. */
typedef struct kl_graph {
    uintptr_t opaque[12];
} kl_graph;

#define KL_GRAPH_STORAGE_LEN(num_dst, num_edges) ((num_dst) + 1 + 2 * (num_edges))
#define KL_GRAPH_SCRATCH_LEN(num_edges) (((num_edges) + 31) / 32)

/* Edge k runs from src[k] to dst[k] and has id k. The graph borrows only storage.
 * src, dst: (num_edges). storage: at least KL_GRAPH_STORAGE_LEN(num_dst, num_edges). */
kl_status kl_graph_from_coo(kl_graph *graph, size_t num_src, size_t num_dst, size_t num_edges,
                            const uint32_t *src, const uint32_t *dst, uint32_t *storage,
                            size_t storage_len);

/* Borrows compressed rows, which may live in flash: the edges into destination v come from
 * src[indptr[v]] up to before src[indptr[v + 1]].
 * indptr: (num_dst + 1). src: (num_edges). edge_id: (num_edges), a permutation.
 * scratch: at least KL_GRAPH_SCRATCH_LEN(num_edges).
 * With edge_id NULL, an edge's id is its position and scratch is ignored. */
kl_status kl_graph_from_csr(kl_graph *graph, size_t num_src, size_t num_dst, size_t num_edges,
                            const uint32_t *indptr, const uint32_t *src, const uint32_t *edge_id,
                            uint32_t *scratch, size_t scratch_len);

/* The destinations from begin to before end, for gspmm to write just those rows. Source and edge
 * ids stay those of the whole graph. Calls that write per-edge results refuse such a part.
 * part may be graph itself. */
kl_status kl_graph_rows(kl_graph *part, const kl_graph *graph, size_t begin, size_t end);

/* Every edge turned round, with its id. The result borrows only storage.
 * storage: at least KL_GRAPH_STORAGE_LEN(num_src, num_edges). */
kl_status kl_graph_reversed(kl_graph *reversed, const kl_graph *graph, uint32_t *storage,
                            size_t storage_len);

/* One more edge from each node to itself, with id num_edges + node. Sources and destinations must
 * be equally many. The result borrows only storage.
 * storage: at least KL_GRAPH_STORAGE_LEN(num_dst, num_edges + num_dst). */
kl_status kl_graph_with_self_loops(kl_graph *looped, const kl_graph *graph, uint32_t *storage,
                                   size_t storage_len);

/* All three results are required. */
kl_status kl_graph_size(const kl_graph *graph, size_t *num_src, size_t *num_dst,
                        size_t *num_edges);

/* out: exactly (num_dst) for in-degrees, and (num_src) for out-degrees. */
kl_status kl_graph_in_degrees(const kl_graph *graph, uint32_t *out, size_t out_len);
kl_status kl_graph_out_degrees(const kl_graph *graph, uint32_t *out, size_t out_len);

/* ---- Message passing ----------------------------------------------------------------------- */

/* A copy op neither reads nor checks its other operand. */
enum {
    KL_OP_ADD = 0x100,
    KL_OP_SUB,
    KL_OP_MUL,
    KL_OP_DIV,
    KL_OP_COPY_LHS,
    KL_OP_COPY_RHS,
    KL_OP_DOT
};
enum { KL_REDUCE_SUM = 0x200, KL_REDUCE_MEAN, KL_REDUCE_MIN, KL_REDUCE_MAX };
enum { KL_ON_SRC = 0x300, KL_ON_EDGE, KL_ON_DST };
#define KL_NO_EDGE UINT32_MAX

/* out[v] = reduce(op(src_feat[u], edge_feat[e])) over the edges e from u into v: DGL's gspmm.
 * A node without in-edges gets 0. KL_OP_DOT is refused.
 * src_feat: (num_src, ...). edge_feat: (num_edges, ...). The further axes broadcast as in NumPy.
 * out: (num_dst, ...).
 * arg: the shape of out, for the winning edge ids or KL_NO_EDGE. It is optional for min and max,
 * and must be NULL otherwise. */
kl_status kl_gspmm_f32(const kl_graph *graph, int32_t op, int32_t reduce,
                       const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                       const kl_view_mut_f32 *out, const kl_view_mut_u32 *arg);
kl_status kl_gspmm_f64(const kl_graph *graph, int32_t op, int32_t reduce,
                       const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                       const kl_view_mut_f64 *out, const kl_view_mut_u32 *arg);
kl_status kl_gspmm_shape_f32(const kl_graph *graph, int32_t op, const kl_view_f32 *src_feat,
                             const kl_view_f32 *edge_feat, kl_shape *shape);
kl_status kl_gspmm_shape_f64(const kl_graph *graph, int32_t op, const kl_view_f64 *src_feat,
                             const kl_view_f64 *edge_feat, kl_shape *shape);

/* out[e] = op(lhs, rhs), each read at the source, the id or the destination of e: DGL's gsddmm.
 * lhs, rhs: (num_src, ...), (num_edges, ...) or (num_dst, ...), as lhs_on and rhs_on say. The
 * further axes broadcast as in NumPy.
 * out: (num_edges, ...). KL_OP_DOT sums over the last axis, which must be equally long in both
 * operands and has length 1 in out. */
kl_status kl_gsddmm_f32(const kl_graph *graph, int32_t op, int32_t lhs_on, const kl_view_f32 *lhs,
                        int32_t rhs_on, const kl_view_f32 *rhs, const kl_view_mut_f32 *out);
kl_status kl_gsddmm_f64(const kl_graph *graph, int32_t op, int32_t lhs_on, const kl_view_f64 *lhs,
                        int32_t rhs_on, const kl_view_f64 *rhs, const kl_view_mut_f64 *out);
kl_status kl_gsddmm_shape_f32(const kl_graph *graph, int32_t op, int32_t lhs_on,
                              const kl_view_f32 *lhs, int32_t rhs_on, const kl_view_f32 *rhs,
                              kl_shape *shape);
kl_status kl_gsddmm_shape_f64(const kl_graph *graph, int32_t op, int32_t lhs_on,
                              const kl_view_f64 *lhs, int32_t rhs_on, const kl_view_f64 *rhs,
                              kl_shape *shape);

enum { KL_GRAD_OVERWRITE = 0x800, KL_GRAD_ADD };

/* The gradients of kl_gspmm, summed over broadcast axes. The graph must be whole.
 * src_feat, edge_feat: as in the forward call. Only mul and div read their values.
 * arg: the winning edges that it wrote, for min and max; otherwise NULL.
 * grad_out: the shape of its out.
 * grad_src, grad_edge: the shape of their operand. Each may be NULL, and its mode is then ignored.
 * That of the operand which a copy lacks must be NULL. */
kl_status kl_gspmm_backward_f32(const kl_graph *graph, int32_t op, int32_t reduce,
                                const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                                const kl_view_u32 *arg, const kl_view_f32 *grad_out,
                                int32_t src_mode, const kl_view_mut_f32 *grad_src,
                                int32_t edge_mode, const kl_view_mut_f32 *grad_edge);
kl_status kl_gspmm_backward_f64(const kl_graph *graph, int32_t op, int32_t reduce,
                                const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                                const kl_view_u32 *arg, const kl_view_f64 *grad_out,
                                int32_t src_mode, const kl_view_mut_f64 *grad_src,
                                int32_t edge_mode, const kl_view_mut_f64 *grad_edge);

/* The gradients of kl_gsddmm, by the same rules. */
kl_status kl_gsddmm_backward_f32(const kl_graph *graph, int32_t op, int32_t lhs_on,
                                 const kl_view_f32 *lhs, int32_t rhs_on, const kl_view_f32 *rhs,
                                 const kl_view_f32 *grad_out, int32_t lhs_mode,
                                 const kl_view_mut_f32 *grad_lhs, int32_t rhs_mode,
                                 const kl_view_mut_f32 *grad_rhs);
kl_status kl_gsddmm_backward_f64(const kl_graph *graph, int32_t op, int32_t lhs_on,
                                 const kl_view_f64 *lhs, int32_t rhs_on, const kl_view_f64 *rhs,
                                 const kl_view_f64 *grad_out, int32_t lhs_mode,
                                 const kl_view_mut_f64 *grad_lhs, int32_t rhs_mode,
                                 const kl_view_mut_f64 *grad_rhs);

#define KL_GCN_NORM_SCRATCH_LEN(num_src) (num_src)

/* weights[e] = 1 / sqrt(out-degree of its source * in-degree of its destination).
 * weights: (num_edges). scratch: at least KL_GCN_NORM_SCRATCH_LEN(num_src). */
kl_status kl_gcn_norm_f32(const kl_graph *graph, const kl_view_mut_f32 *weights, uint32_t *scratch,
                          size_t scratch_len);
kl_status kl_gcn_norm_f64(const kl_graph *graph, const kl_view_mut_f64 *weights, uint32_t *scratch,
                          size_t scratch_len);

/* ---- Segments and rows --------------------------------------------------------------------- */

/* out[s] reduces the rows of x from indptr[s] to before indptr[s + 1]. An empty segment gets 0.
 * indptr: (num_segments + 1), rising from 0 to rows. x: (rows, ...). out: (num_segments, ...).
 * arg: the winning rows, as for kl_gspmm. */
kl_status kl_segment_reduce_f32(const uint32_t *indptr, size_t num_segments, int32_t reduce,
                                const kl_view_f32 *x, const kl_view_mut_f32 *out,
                                const kl_view_mut_u32 *arg);
kl_status kl_segment_reduce_f64(const uint32_t *indptr, size_t num_segments, int32_t reduce,
                                const kl_view_f64 *x, const kl_view_mut_f64 *out,
                                const kl_view_mut_u32 *arg);
kl_status kl_segment_reduce_shape_f32(const uint32_t *indptr, size_t num_segments,
                                      const kl_view_f32 *x, kl_shape *shape);
kl_status kl_segment_reduce_shape_f64(const uint32_t *indptr, size_t num_segments,
                                      const kl_view_f64 *x, kl_shape *shape);

/* Writes its gradient. grad_x: (rows, ...). grad_out: (num_segments, ...).
 * arg: the winning rows, for min and max; otherwise NULL. */
kl_status kl_segment_reduce_backward_f32(const uint32_t *indptr, size_t num_segments,
                                         int32_t reduce, const kl_view_u32 *arg,
                                         const kl_view_f32 *grad_out,
                                         const kl_view_mut_f32 *grad_x);
kl_status kl_segment_reduce_backward_f64(const uint32_t *indptr, size_t num_segments,
                                         int32_t reduce, const kl_view_u32 *arg,
                                         const kl_view_f64 *grad_out,
                                         const kl_view_mut_f64 *grad_x);

/* out[k] = x[index[k]]. x: (rows, ...). index: (count). out: (count, ...). */
kl_status kl_gather_f32(const kl_view_f32 *x, const uint32_t *index, size_t count,
                        const kl_view_mut_f32 *out);
kl_status kl_gather_f64(const kl_view_f64 *x, const uint32_t *index, size_t count,
                        const kl_view_mut_f64 *out);
kl_status kl_gather_shape_f32(const kl_view_f32 *x, size_t count, kl_shape *shape);
kl_status kl_gather_shape_f64(const kl_view_f64 *x, size_t count, kl_shape *shape);

/* out[index[k]] += x[k]. x: (count, ...). index: (count). out: (rows, ...). */
kl_status kl_scatter_add_f32(const kl_view_f32 *x, const uint32_t *index, size_t count,
                             const kl_view_mut_f32 *out);
kl_status kl_scatter_add_f64(const kl_view_f64 *x, const uint32_t *index, size_t count,
                             const kl_view_mut_f64 *out);

/* ---- Matrix products ----------------------------------------------------------------------- */

/* y = a x. a: (m, n). x: (n). y: (m). */
kl_status kl_mv_f32(const kl_view_f32 *a, const kl_view_f32 *x, const kl_view_mut_f32 *y);
kl_status kl_mv_f64(const kl_view_f64 *a, const kl_view_f64 *x, const kl_view_mut_f64 *y);
kl_status kl_mv_shape_f32(const kl_view_f32 *a, const kl_view_f32 *x, kl_shape *shape);
kl_status kl_mv_shape_f64(const kl_view_f64 *a, const kl_view_f64 *x, kl_shape *shape);

/* y = alpha a x + beta y, with the shapes of kl_mv. If beta is 0, y is not read. */
kl_status kl_gemv_f32(float alpha, const kl_view_f32 *a, const kl_view_f32 *x, float beta,
                      const kl_view_mut_f32 *y);
kl_status kl_gemv_f64(double alpha, const kl_view_f64 *a, const kl_view_f64 *x, double beta,
                      const kl_view_mut_f64 *y);

/* The gradients of kl_mv. Either may be NULL; a and x are always required.
 * a, grad_a: (m, n). x, grad_x: (n). grad_y: (m). */
kl_status kl_mv_backward_f32(const kl_view_f32 *a, const kl_view_f32 *x,
                             const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_a,
                             const kl_view_mut_f32 *grad_x);
kl_status kl_mv_backward_f64(const kl_view_f64 *a, const kl_view_f64 *x,
                             const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_a,
                             const kl_view_mut_f64 *grad_x);

/* c = alpha a b + beta c. If beta is 0, c is not read. a: (m, k). b: (k, n). c: (m, n). */
kl_status kl_matmul_f32(float alpha, const kl_view_f32 *a, const kl_view_f32 *b, float beta,
                        const kl_view_mut_f32 *c);
kl_status kl_matmul_f64(double alpha, const kl_view_f64 *a, const kl_view_f64 *b, double beta,
                        const kl_view_mut_f64 *c);
kl_status kl_matmul_shape_f32(const kl_view_f32 *a, const kl_view_f32 *b, kl_shape *shape);
kl_status kl_matmul_shape_f64(const kl_view_f64 *a, const kl_view_f64 *b, kl_shape *shape);

/* y = x transpose(weight) + bias, as in PyTorch.
 * x: (rows, inputs). weight: (outputs, inputs). bias: (outputs), or NULL. y: (rows, outputs). */
kl_status kl_linear_f32(const kl_view_f32 *x, const kl_view_f32 *weight, const kl_view_f32 *bias,
                        const kl_view_mut_f32 *y);
kl_status kl_linear_f64(const kl_view_f64 *x, const kl_view_f64 *weight, const kl_view_f64 *bias,
                        const kl_view_mut_f64 *y);
kl_status kl_linear_shape_f32(const kl_view_f32 *x, const kl_view_f32 *weight, kl_shape *shape);
kl_status kl_linear_shape_f64(const kl_view_f64 *x, const kl_view_f64 *weight, kl_shape *shape);

/* ---- Element by element -------------------------------------------------------------------- */

/* For every type:
 * kl_copy_<type> copies x, which must broadcast to the shape of out.
 * kl_fill_<type> sets each element of out. */
#define KL_DECLARE_COPIES(type, element)                                                           \
    kl_status kl_copy_##type(const kl_view_##type *x, const kl_view_mut_##type *out);              \
    kl_status kl_fill_##type(element value, const kl_view_mut_##type *out);
KL_EACH_NUMBER(KL_DECLARE_COPIES)

/* kl_convert_<type>_f32 and _f64, for the integer types: as kl_copy, to the nearest floats. */
#define KL_DECLARE_CONVERT(type, element)                                                          \
    kl_status kl_convert_##type##_f32(const kl_view_##type *x, const kl_view_mut_f32 *out);        \
    kl_status kl_convert_##type##_f64(const kl_view_##type *x, const kl_view_mut_f64 *out);
KL_EACH_INTEGER(KL_DECLARE_CONVERT)

/* out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV.
 * out: the shape that lhs and rhs broadcast to. In place, rhs must broadcast to that of lhs. */
kl_status kl_binary_f32(int32_t op, const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                        const kl_view_mut_f32 *out);
kl_status kl_binary_f64(int32_t op, const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                        const kl_view_mut_f64 *out);
kl_status kl_binary_in_place_f32(int32_t op, const kl_view_mut_f32 *lhs, const kl_view_f32 *rhs);
kl_status kl_binary_in_place_f64(int32_t op, const kl_view_mut_f64 *lhs, const kl_view_f64 *rhs);
kl_status kl_broadcast_shape_f32(const kl_view_f32 *lhs, const kl_view_f32 *rhs, kl_shape *shape);
kl_status kl_broadcast_shape_f64(const kl_view_f64 *lhs, const kl_view_f64 *rhs, kl_shape *shape);

/* y += alpha x. x must broadcast to the shape of y. */
kl_status kl_axpy_f32(float alpha, const kl_view_f32 *x, const kl_view_mut_f32 *y);
kl_status kl_axpy_f64(double alpha, const kl_view_f64 *x, const kl_view_mut_f64 *y);

/* The sum, mean, min or max along an axis, or 0 if it is empty. out: x without that axis. */
kl_status kl_reduce_axis_f32(const kl_view_f32 *x, size_t axis, int32_t reduce,
                             const kl_view_mut_f32 *out);
kl_status kl_reduce_axis_f64(const kl_view_f64 *x, size_t axis, int32_t reduce,
                             const kl_view_mut_f64 *out);
kl_status kl_reduce_axis_shape_f32(const kl_view_f32 *x, size_t axis, kl_shape *shape);
kl_status kl_reduce_axis_shape_f64(const kl_view_f64 *x, size_t axis, kl_shape *shape);

/* The index of the first NaN or else the first maximum along an axis, or UINT32_MAX if it is empty.
 * out: x without that axis. */
kl_status kl_argmax_f32(const kl_view_f32 *x, size_t axis, const kl_view_mut_u32 *out);
kl_status kl_argmax_f64(const kl_view_f64 *x, size_t axis, const kl_view_mut_u32 *out);

/* ---- Activations --------------------------------------------------------------------------- */

/* `parameter` is the slope of KL_LEAKY_RELU or the alpha of KL_ELU, finite and at least 0. The
 * others ignore it. */
enum { KL_RELU = 0x900, KL_LEAKY_RELU, KL_ELU, KL_SIGMOID, KL_TANH };

/* In this section, all the views of a call have one shape. A gradient comes from the result y, so
 * the input need not be kept. In place, grad turns from grad_y into grad_x. */
kl_status kl_activate_f32(int32_t activation, float parameter, const kl_view_f32 *x,
                          const kl_view_mut_f32 *out);
kl_status kl_activate_f64(int32_t activation, double parameter, const kl_view_f64 *x,
                          const kl_view_mut_f64 *out);
kl_status kl_activate_in_place_f32(int32_t activation, float parameter, const kl_view_mut_f32 *x);
kl_status kl_activate_in_place_f64(int32_t activation, double parameter, const kl_view_mut_f64 *x);

kl_status kl_activate_backward_f32(int32_t activation, float parameter, const kl_view_f32 *y,
                                   const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_x);
kl_status kl_activate_backward_f64(int32_t activation, double parameter, const kl_view_f64 *y,
                                   const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_x);
kl_status kl_activate_backward_in_place_f32(int32_t activation, float parameter,
                                            const kl_view_f32 *y, const kl_view_mut_f32 *grad);
kl_status kl_activate_backward_in_place_f64(int32_t activation, double parameter,
                                            const kl_view_f64 *y, const kl_view_mut_f64 *grad);

/* Along an axis. A lane that is all -infinity gives zeros. */
kl_status kl_softmax_f32(const kl_view_f32 *x, size_t axis, const kl_view_mut_f32 *out);
kl_status kl_softmax_f64(const kl_view_f64 *x, size_t axis, const kl_view_mut_f64 *out);
kl_status kl_softmax_in_place_f32(const kl_view_mut_f32 *x, size_t axis);
kl_status kl_softmax_in_place_f64(const kl_view_mut_f64 *x, size_t axis);

kl_status kl_softmax_backward_f32(const kl_view_f32 *y, const kl_view_f32 *grad_y, size_t axis,
                                  const kl_view_mut_f32 *grad_x);
kl_status kl_softmax_backward_f64(const kl_view_f64 *y, const kl_view_f64 *grad_y, size_t axis,
                                  const kl_view_mut_f64 *grad_x);
kl_status kl_softmax_backward_in_place_f32(const kl_view_f32 *y, const kl_view_mut_f32 *grad,
                                           size_t axis);
kl_status kl_softmax_backward_in_place_f64(const kl_view_f64 *y, const kl_view_mut_f64 *grad,
                                           size_t axis);

/* Over the edges into each node of a whole graph. The views: (num_edges, ...). */
kl_status kl_edge_softmax_f32(const kl_graph *graph, const kl_view_f32 *x,
                              const kl_view_mut_f32 *out);
kl_status kl_edge_softmax_f64(const kl_graph *graph, const kl_view_f64 *x,
                              const kl_view_mut_f64 *out);
kl_status kl_edge_softmax_in_place_f32(const kl_graph *graph, const kl_view_mut_f32 *x);
kl_status kl_edge_softmax_in_place_f64(const kl_graph *graph, const kl_view_mut_f64 *x);

kl_status kl_edge_softmax_backward_f32(const kl_graph *graph, const kl_view_f32 *y,
                                       const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_x);
kl_status kl_edge_softmax_backward_f64(const kl_graph *graph, const kl_view_f64 *y,
                                       const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_x);
kl_status kl_edge_softmax_backward_in_place_f32(const kl_graph *graph, const kl_view_f32 *y,
                                                const kl_view_mut_f32 *grad);
kl_status kl_edge_softmax_backward_in_place_f64(const kl_graph *graph, const kl_view_f64 *y,
                                                const kl_view_mut_f64 *grad);

/* ---- Grids --------------------------------------------------------------------------------- */

/* With IJ, input k runs along axis k of the grid. XY swaps the first two axes. */
enum { KL_INDEXING_IJ = 0x400, KL_INDEXING_XY };
enum { KL_STACK_FIRST = 0x700, KL_STACK_LAST };

/* kl_meshgrid_<type>, for every type: outputs[k] is inputs[k], repeated along the other axes.
 * inputs: an array of count views, 1 to 8, each (n) or ().
 * outputs: an array of count views, each with an axis for each input.
 *
 * kl_meshgrid_stacked_<type> takes up to 7 inputs and writes all the grids to one view.
 * out: (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
#define KL_DECLARE_MESHGRID(type, element)                                                         \
    kl_status kl_meshgrid_##type(size_t count, int32_t indexing, const kl_view_##type *inputs,     \
                                 const kl_view_mut_##type *outputs);                               \
    kl_status kl_meshgrid_shape_##type(size_t count, int32_t indexing,                             \
                                       const kl_view_##type *inputs, kl_shape *shape);             \
    kl_status kl_meshgrid_stacked_##type(size_t count, int32_t indexing, int32_t stack,            \
                                         const kl_view_##type *inputs,                             \
                                         const kl_view_mut_##type *out);                           \
    kl_status kl_meshgrid_stacked_shape_##type(size_t count, int32_t indexing, int32_t stack,      \
        const kl_view_##type *inputs, kl_shape *shape);
KL_EACH_NUMBER(KL_DECLARE_MESHGRID)

/* The gradient of input number `which`, from that of its grid.
 * grad_grid: the grid's shape, with more than `which` axes. grad_input: the input's shape. */
kl_status kl_meshgrid_backward_f32(size_t which, int32_t indexing, const kl_view_f32 *grad_grid,
                                   const kl_view_mut_f32 *grad_input);
kl_status kl_meshgrid_backward_f64(size_t which, int32_t indexing, const kl_view_f64 *grad_grid,
                                   const kl_view_mut_f64 *grad_input);

/* Even steps from start to stop, both finite and both included. out: (n). */
kl_status kl_linspace_f32(float start, float stop, const kl_view_mut_f32 *out);
kl_status kl_linspace_f64(double start, double stop, const kl_view_mut_f64 *out);

/* kl_arange_<type>, for every type: out[i] = start + i * step, which must fit the type. out: (n).
 * kl_arange_len_<type> gives the n that stays before stop. */
#define KL_DECLARE_ARANGE(type, element)                                                           \
    kl_status kl_arange_##type(element start, element step, const kl_view_mut_##type *out);        \
    kl_status kl_arange_len_##type(element start, element stop, element step, size_t *len);
KL_EACH_NUMBER(KL_DECLARE_ARANGE)

/* ---- Ranks --------------------------------------------------------------------------------- */

enum { KL_RANK_AVERAGE = 0, KL_RANK_MIN = 0x501, KL_RANK_MAX, KL_RANK_FIRST, KL_RANK_DENSE };
enum { KL_NAN_KEEP = 0, KL_NAN_TOP = 0x601, KL_NAN_BOTTOM };

/* The flags are 0 or 1. All zero is pandas' default. */
typedef struct kl_rank_options {
    int32_t method, nan, descending, pct;
} kl_rank_options;

/* The least scratch that works, and that of the fastest path, which gives the same results. */
#define KL_RANK_SCRATCH_LEN(lane_len) (lane_len)
#define KL_RANK_FAST_SCRATCH_LEN(lane_len)                                                         \
    ((lane_len) < 64 ? (lane_len) : 2 * (lane_len) + ((lane_len) < 2048 ? 256 : 2048))
size_t kl_rank_fast_scratch_len(size_t lane_len);

/* The least scratch. Both are faster with KL_RANK_FAST_SCRATCH_LEN(samples) more. */
#define KL_SPEARMAN_SCRATCH_LEN(samples) (2 * (samples))
#define KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels) ((samples) * ((channels) + 2))

/* For every input <type>, and f32 or f64 as the <result>:
 *
 * kl_rank_<type>_<result>: each element's rank within its lane along axis, from 1, as in pandas.
 * x, out: the same shape. options: NULL means all zero.
 * scratch: at least KL_RANK_SCRATCH_LEN(x->shape[axis]).
 *
 * kl_spearman_<type>_<result>: the rank correlation of two series. Pairs with a NaN are dropped,
 * and a constant series gives NaN. x, y: (samples). out: one value.
 *
 * kl_spearman_matrix_<type>_<result>: the same for each pair of columns.
 * x: (samples, channels). out: (channels, channels). */
#define KL_DECLARE_RANKS_AS(type, result, result_element)                                          \
    kl_status kl_rank_##type##_##result(const kl_view_##type *x, size_t axis,                      \
                                        const kl_rank_options *options,                            \
                                        const kl_view_mut_##result *out, uint64_t *scratch,        \
                                        size_t scratch_len);                                       \
    kl_status kl_spearman_##type##_##result(const kl_view_##type *x, const kl_view_##type *y,      \
                                            result_element *out, uint64_t *scratch,                \
                                            size_t scratch_len);                                   \
    kl_status kl_spearman_matrix_##type##_##result(const kl_view_##type *x,                        \
        const kl_view_mut_##result *out, uint64_t *scratch, size_t scratch_len);
#define KL_DECLARE_RANKS(type, element)                                                            \
    KL_DECLARE_RANKS_AS(type, f32, float) KL_DECLARE_RANKS_AS(type, f64, double)
KL_EACH_NUMBER(KL_DECLARE_RANKS)

/* kl_argsort_<type>, for every type: the indices that sort each lane along axis. Equal values keep
 * their order and NaNs come last. descending: 0 or 1. x, out and scratch: as for kl_rank. */
#define KL_DECLARE_ARGSORT(type, element)                                                          \
    kl_status kl_argsort_##type(const kl_view_##type *x, size_t axis, int32_t descending,          \
                                const kl_view_mut_u32 *out, uint64_t *scratch,                     \
                                size_t scratch_len);
KL_EACH_NUMBER(KL_DECLARE_ARGSORT)

/* ---- Random fills -------------------------------------------------------------------------- */

/* PCG32, not for cryptography. It is plain data: copy it to save or replay a stream. An even
 * increment, as in zeroed memory, is refused. Values are the same on every board and in every
 * release. Fills take any shape and go in row-major order; an f32 takes one word, an f64 two. */
typedef struct kl_rng {
    uint64_t state, increment;
} kl_rng;

kl_status kl_rng_seed(kl_rng *rng, uint64_t seed, uint64_t stream);
/* Without the scrambling of kl_rng_seed: word for word the PCG32 of these two values. */
kl_status kl_rng_seed_pcg(kl_rng *rng, uint64_t state, uint64_t stream);
/* Skips words in O(log n). */
kl_status kl_rng_advance(kl_rng *rng, uint64_t words);
kl_status kl_rng_next(kl_rng *rng, uint32_t *word);

/* From [low, high). low must be below high, by a finite difference. */
kl_status kl_uniform_f32(kl_rng *rng, float low, float high, const kl_view_mut_f32 *out);
kl_status kl_uniform_f64(kl_rng *rng, double low, double high, const kl_view_mut_f64 *out);

/* mean and std_dev must be finite, and std_dev at least 0. */
kl_status kl_normal_f32(kl_rng *rng, float mean, float std_dev, const kl_view_mut_f32 *out);
kl_status kl_normal_f64(kl_rng *rng, double mean, double std_dev, const kl_view_mut_f64 *out);

/* For every type:
 * kl_bernoulli_<type> writes 1 with a probability within [0, 1], and otherwise 0.
 * kl_shuffle_<type> reorders axis 0. rows: (n, ...). */
#define KL_DECLARE_DRAWS(type, element)                                                            \
    kl_status kl_bernoulli_##type(kl_rng *rng, float probability, const kl_view_mut_##type *out);  \
    kl_status kl_shuffle_##type(kl_rng *rng, const kl_view_mut_##type *rows);
KL_EACH_NUMBER(KL_DECLARE_DRAWS)

/* kl_integers_<type>, for the integer types: from [low, high), without bias. */
#define KL_DECLARE_INTEGERS(type, element)                                                         \
    kl_status kl_integers_##type(kl_rng *rng, element low, element high,                           \
                                 const kl_view_mut_##type *out);
KL_EACH_INTEGER(KL_DECLARE_INTEGERS)

/* 0 to n - 1 in random order. out: (n). */
kl_status kl_permutation(kl_rng *rng, const kl_view_mut_u32 *out);

/* ---- Training ------------------------------------------------------------------------------ */

#define KL_NO_LABEL UINT32_MAX

/* The mean softmax cross-entropy of the rows whose label is not KL_NO_LABEL, or 0 if none is.
 * logits: (num_labels, classes). labels: (num_labels). loss: one value.
 * grad: the shape of logits, or NULL. In place, the gradient replaces the logits. */
kl_status kl_cross_entropy_f32(const kl_view_f32 *logits, const uint32_t *labels, size_t num_labels,
                               float *loss, const kl_view_mut_f32 *grad);
kl_status kl_cross_entropy_f64(const kl_view_f64 *logits, const uint32_t *labels, size_t num_labels,
                               double *loss, const kl_view_mut_f64 *grad);
kl_status kl_cross_entropy_in_place_f32(const kl_view_mut_f32 *logits, const uint32_t *labels,
                                        size_t num_labels, float *loss);
kl_status kl_cross_entropy_in_place_f64(const kl_view_mut_f64 *logits, const uint32_t *labels,
                                        size_t num_labels, double *loss);

/* Zeroes each element with a probability within [0, 1], and scales the others to keep the mean.
 * For the gradient, run it on grad_out with a copy of rng as it was before. out: the shape of x. */
kl_status kl_dropout_f32(kl_rng *rng, float probability, const kl_view_f32 *x,
                         const kl_view_mut_f32 *out);
kl_status kl_dropout_f64(kl_rng *rng, float probability, const kl_view_f64 *x,
                         const kl_view_mut_f64 *out);
kl_status kl_dropout_in_place_f32(kl_rng *rng, float probability, const kl_view_mut_f32 *x);
kl_status kl_dropout_in_place_f64(kl_rng *rng, float probability, const kl_view_mut_f64 *x);

/* As in PyTorch, whose defaults are {0.001, 0.9, 0.999, 1e-8, 0}. */
typedef struct kl_adam_f32 {
    float learning_rate, beta1, beta2, epsilon, weight_decay;
} kl_adam_f32;
typedef struct kl_adam_f64 {
    double learning_rate, beta1, beta2, epsilon, weight_decay;
} kl_adam_f64;

/* Takes step number `step`, from 1. mean and square start as zeros. The views have one shape. */
kl_status kl_adam_step_f32(const kl_adam_f32 *options, uint32_t step, const kl_view_f32 *grad,
                           const kl_view_mut_f32 *weights, const kl_view_mut_f32 *mean,
                           const kl_view_mut_f32 *square);
kl_status kl_adam_step_f64(const kl_adam_f64 *options, uint32_t step, const kl_view_f64 *grad,
                           const kl_view_mut_f64 *weights, const kl_view_mut_f64 *mean,
                           const kl_view_mut_f64 *square);

#ifdef __cplusplus
} /* extern "C" */

/* ---- Views in C++ -------------------------------------------------------------------------- */

/* Each function returns an object that converts to a pointer to a view, and holds its shape:
 *
 *     float a[6], x[3], y[2], m[2][3];
 *     kl_mv_f32(kl::view(a, 2, 3), kl::view(x), kl::view_mut(y));
 *     kl_mv_f32(kl::view(m), kl::view_at(a + 3, 3, 3), kl::view_mut(y));
 */
namespace kl {

template <class Element> struct raw_view;
#define KL_DECLARE_RAW_VIEW(suffix, element)                                                       \
    template <> struct raw_view<const element> { using type = kl_view_##suffix; };                 \
    template <> struct raw_view<element> { using type = kl_view_mut_##suffix; };
KL_EACH_NUMBER(KL_DECLARE_RAW_VIEW)

template <class Element> class basic_view {
  public:
    using raw_type = typename raw_view<Element>::type;

    /* Row-major, and of all `len` elements in one axis if no shape is given. */
    template <class... Lens>
    basic_view(Element *data, size_t len, Lens... lens)
        : raw_{data, len, 0, sizeof...(lens), shape_, nullptr},
          shape_{static_cast<size_t>(lens)...} {
        if (sizeof...(lens) == 0) raw_.ndim = 1, shape_[0] = len;
    }
    template <class Other> basic_view(const basic_view<Other> &other) { assign(other); }
    basic_view(const basic_view &other) { assign(other); }
    basic_view &operator=(const basic_view &other) { return assign(other); }

    operator const raw_type *() const { return &raw_; }
    /* For the arrays that kl_meshgrid takes. The copy is valid while this object lives. */
    const raw_type &operator*() const { return raw_; }

  private:
    template <class Other> basic_view &assign(const basic_view<Other> &other) {
        const auto &from = *other;
        for (size_t axis = 0; axis < from.ndim; ++axis) shape_[axis] = from.shape[axis];
        raw_ = {from.data, from.len, from.offset, from.ndim, shape_, nullptr};
        return *this;
    }

    raw_type raw_;
    size_t shape_[KL_MAX_AXES] = {};
};

/* `len` elements at a pointer, in the shape that follows. */
template <class Element, class... Lens>
basic_view<const Element> view_at(const Element *data, size_t len, Lens... lens) {
    return {data, len, lens...};
}
template <class Element, class... Lens>
basic_view<Element> view_mut_at(Element *data, size_t len, Lens... lens) {
    return {data, len, lens...};
}

/* An array, in the shape that follows. */
template <class Element, size_t Len, class... Lens>
basic_view<const Element> view(const Element (&array)[Len], Lens... lens) {
    return {array, Len, lens...};
}
template <class Element, size_t Len, class... Lens>
basic_view<Element> view_mut(Element (&array)[Len], Lens... lens) {
    return {array, Len, lens...};
}

/* All of a two-dimensional array. */
template <class Element, size_t Rows, size_t Columns>
basic_view<const Element> view(const Element (&rows)[Rows][Columns]) {
    return {rows[0], Rows * Columns, Rows, Columns};
}
template <class Element, size_t Rows, size_t Columns>
basic_view<Element> view_mut(Element (&rows)[Rows][Columns]) {
    return {rows[0], Rows * Columns, Rows, Columns};
}

/* The same elements, read-only. */
template <class Element> basic_view<const Element> as_const(const basic_view<Element> &view) {
    return view;
}

} /* namespace kl */
#endif

#endif /* KERNLET_H */

/** @file
 * kernlet: tensor and graph kernels that need no heap and no OS. C99 or C++17.
 *
 * Every call checks all its arguments first and then cannot fail. It returns KL_OK, or an error
 * after which nothing but scratch has been written. Calls are reentrant and keep no state.
 *
 * What cannot be checked is the caller's to ensure: each pointer is valid for the length given
 * with it, a graph's arrays stay unchanged, and nothing else writes what a running call uses.
 *
 * Memory that a call writes (outputs, a generator, all of the scratch or storage passed) may not
 * meet any other data. For a view, that memory runs from its lowest to its highest element. The
 * kl_compact_ functions, which take rows in place of views, are for firmware that counts its flash.
 * Descriptors, shapes and options are read before any write and may lie anywhere. Any array
 * pointer may be NULL when its length is 0.
 *
 * Shapes are written as (rows, columns); "..." stands for any further axes. They broadcast as in
 * NumPy.
 *
 * scripts/make-header writes kernlet.h from scripts/kernlet.h.in and src/capi.
 */
#ifndef KERNLET_H
#define KERNLET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KL_VERSION_MAJOR 0
#define KL_VERSION_MINOR 2
#define KL_VERSION_PATCH 0
#define KL_VERSION "0.2.0"

/* ---- Status --------------------------------------------------------------------------------- */

/* The header of a portable model has this part too. */
#ifndef KL_STATUS_DEFINED
#define KL_STATUS_DEFINED
/** With several causes, the code is any one of them. */
typedef int32_t kl_status;
enum {
    KL_OK = 0,
    KL_ERR_NULL = 1,                  /**< a required pointer is NULL */
    KL_ERR_MISALIGNED = 2,            /**< a pointer is not aligned for its type */
    KL_ERR_BAD_ENUM = 3,              /**< an enum or flag has a value that this call does not take */
    KL_ERR_OVERLAP = 4,               /**< memory that the call writes overlaps another argument */
    KL_ERR_BAD_GRAPH = 5,             /**< the kl_graph was not filled by a successful call, or has been altered */
    KL_ERR_UNEXPECTED_ARG = 6,        /**< winning edges go only with min and max */
    KL_ERR_TOO_MANY_AXES = 7,         /**< more than 8 axes */
    KL_ERR_SIZE_OVERFLOW = 8,         /**< a size overflows the address space */
    KL_ERR_BEFORE_BUFFER = 9,         /**< negative strides reach before the start of the buffer */
    KL_ERR_OVERLAPPING_ELEMENTS = 10, /**< elements of a mutable view could coincide */
    KL_ERR_TOO_SHORT = 11,            /**< a buffer, the storage or the scratch is too short */
    KL_ERR_WRONG_LENGTH = 12,         /**< an array has the wrong length */
    KL_ERR_WRONG_NDIM = 13,           /**< a view has the wrong number of axes */
    KL_ERR_WRONG_SHAPE = 14,          /**< an axis has the wrong length */
    KL_ERR_BROADCAST = 15,            /**< the shapes do not broadcast */
    KL_ERR_AXIS_OUT_OF_RANGE = 16,    /**< there is no such axis */
    KL_ERR_BAD_RANGE = 17,            /**< a range runs backwards or past the end */
    KL_ERR_INDEX_OUT_OF_RANGE = 18,   /**< an index is out of range */
    KL_ERR_BAD_INDPTR = 19,           /**< indptr must rise from 0 to the count that it divides */
    KL_ERR_REPEATED_EDGE_ID = 20,     /**< an edge id is repeated */
    KL_ERR_TOO_LARGE = 21,            /**< a count is past its limit */
    KL_ERR_PARTIAL_GRAPH = 22,        /**< needs a whole graph, not a range of its rows */
    KL_ERR_BAD_INTERVAL = 23,         /**< low must be below high, by a finite difference */
    KL_ERR_OUT_OF_DOMAIN = 24,        /**< a number is outside the range that the call allows */
    KL_ERR_UNSEEDED = 25,             /**< the generator was never seeded */
    KL_ERR_RANGE = 26,                /**< a value is NaN, or outside the range that the model can compute */
    KL_ERR_SELF_TEST = 27,            /**< the model's stored example gave other results */
    KL_ERR_BAD_WEIGHTS = 28,          /**< the weights are damaged, or belong to another model */
};

/** Why a call was refused. Each function that returns a status has a twin, with _detailed after its
 * name, which takes a pointer to one of these last. The twin makes the same call, and fills it only if
 * it refuses. The pointer may be NULL. Firmware that calls no twin links none of this.
 *
 *     kl_detail why;
 *     if (kl_linear_f32_detailed(x, weight, bias, y, &why) != KL_OK)
 *         printf("%s: %s, axis %zu: expected %zu, got %zu\n", kl_status_text(why.status),
 *                why.argument, why.axis, why.expected, why.actual);
 *
 * | KL_ERR_...                | axis           | expected                | actual          |
 * |---------------------------|----------------|-------------------------|-----------------|
 * | WRONG_SHAPE               | the axis       | its due length          | its length      |
 * | BROADCAST                 | of the result  | the length on the right | on the left     |
 * | WRONG_NDIM, TOO_MANY_AXES |                | the due or most axes    | the axes        |
 * | WRONG_LENGTH, TOO_SHORT   |                | the due or least length | the length      |
 * | TOO_LARGE                 |                | the limit               | the count       |
 * | AXIS_OUT_OF_RANGE         |                | the number of axes      | the axis        |
 * | INDEX_OUT_OF_RANGE        | its position   | the bound               | the index       |
 * | BAD_INDPTR                | its position   | the nearest that fits   | the entry       |
 * | REPEATED_EDGE_ID          | its position   |                         | the id          |
 * | BAD_RANGE                 | the begin      | the number of rows      | the end         |
 * | BEFORE_BUFFER             |                | the least offset        | the offset      |
 * | OVERLAPPING_ELEMENTS      | the axis       |                         |                 |
 * | BAD_ENUM                  |                |                         | its 32 bits     |
 *
 * The other values are 0. */
typedef struct kl_detail {
    kl_status status;
    char argument[28]; /**< The parameter or option at fault, or "" if none is alone. */
    size_t axis;
    size_t expected;
    size_t actual;
} kl_detail;
#endif

/* ---- Views --------------------------------------------------------------------------------- */

/** The element types: the suffix of their views and functions, and their C type. */
#define KL_EACH_FLOAT(X) X(f32, float) X(f64, double)
#define KL_EACH_INTEGER(X)                                                                         \
    X(i8, int8_t) X(i16, int16_t) X(i32, int32_t) X(i64, int64_t)                                  \
    X(u8, uint8_t) X(u16, uint16_t) X(u32, uint32_t) X(u64, uint64_t)
#define KL_EACH_NUMBER(X) KL_EACH_FLOAT(X) KL_EACH_INTEGER(X)

/** The bits of a bfloat16: the upper half of a float. */
typedef struct kl_bf16 {
    uint16_t bits;
} kl_bf16;

#define KL_MAX_AXES 8

/* In a view, the element at (i, j, ...) is data[offset + i * strides[0] + j * strides[1] + ...].
 * Strides may be negative or zero, but no two elements of a mutable view may coincide. With an empty
 * axis, strides and offset are ignored. */

/** A read-only view of float. */
typedef struct kl_view_f32 {
    const float *data;        /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_f32;
/** A mutable view of float. */
typedef struct kl_view_mut_f32 {
    float *data;              /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_f32;
/** The same elements, read-only. */
static inline kl_view_f32 kl_as_const_f32(const kl_view_mut_f32 *view) {
    kl_view_f32 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of double. */
typedef struct kl_view_f64 {
    const double *data;       /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_f64;
/** A mutable view of double. */
typedef struct kl_view_mut_f64 {
    double *data;             /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_f64;
/** The same elements, read-only. */
static inline kl_view_f64 kl_as_const_f64(const kl_view_mut_f64 *view) {
    kl_view_f64 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of int8_t. */
typedef struct kl_view_i8 {
    const int8_t *data;       /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_i8;
/** A mutable view of int8_t. */
typedef struct kl_view_mut_i8 {
    int8_t *data;             /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_i8;
/** The same elements, read-only. */
static inline kl_view_i8 kl_as_const_i8(const kl_view_mut_i8 *view) {
    kl_view_i8 same = {view->data, view->len, view->offset,
                       view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of int16_t. */
typedef struct kl_view_i16 {
    const int16_t *data;      /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_i16;
/** A mutable view of int16_t. */
typedef struct kl_view_mut_i16 {
    int16_t *data;            /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_i16;
/** The same elements, read-only. */
static inline kl_view_i16 kl_as_const_i16(const kl_view_mut_i16 *view) {
    kl_view_i16 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of int32_t. */
typedef struct kl_view_i32 {
    const int32_t *data;      /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_i32;
/** A mutable view of int32_t. */
typedef struct kl_view_mut_i32 {
    int32_t *data;            /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_i32;
/** The same elements, read-only. */
static inline kl_view_i32 kl_as_const_i32(const kl_view_mut_i32 *view) {
    kl_view_i32 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of int64_t. */
typedef struct kl_view_i64 {
    const int64_t *data;      /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_i64;
/** A mutable view of int64_t. */
typedef struct kl_view_mut_i64 {
    int64_t *data;            /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_i64;
/** The same elements, read-only. */
static inline kl_view_i64 kl_as_const_i64(const kl_view_mut_i64 *view) {
    kl_view_i64 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of uint8_t. */
typedef struct kl_view_u8 {
    const uint8_t *data;      /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_u8;
/** A mutable view of uint8_t. */
typedef struct kl_view_mut_u8 {
    uint8_t *data;            /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_u8;
/** The same elements, read-only. */
static inline kl_view_u8 kl_as_const_u8(const kl_view_mut_u8 *view) {
    kl_view_u8 same = {view->data, view->len, view->offset,
                       view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of uint16_t. */
typedef struct kl_view_u16 {
    const uint16_t *data;     /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_u16;
/** A mutable view of uint16_t. */
typedef struct kl_view_mut_u16 {
    uint16_t *data;           /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_u16;
/** The same elements, read-only. */
static inline kl_view_u16 kl_as_const_u16(const kl_view_mut_u16 *view) {
    kl_view_u16 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of uint32_t. */
typedef struct kl_view_u32 {
    const uint32_t *data;     /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_u32;
/** A mutable view of uint32_t. */
typedef struct kl_view_mut_u32 {
    uint32_t *data;           /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_u32;
/** The same elements, read-only. */
static inline kl_view_u32 kl_as_const_u32(const kl_view_mut_u32 *view) {
    kl_view_u32 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of uint64_t. */
typedef struct kl_view_u64 {
    const uint64_t *data;     /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_u64;
/** A mutable view of uint64_t. */
typedef struct kl_view_mut_u64 {
    uint64_t *data;           /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_u64;
/** The same elements, read-only. */
static inline kl_view_u64 kl_as_const_u64(const kl_view_mut_u64 *view) {
    kl_view_u64 same = {view->data, view->len, view->offset,
                        view->ndim, view->shape, view->strides};
    return same;
}

/** A read-only view of kl_bf16. */
typedef struct kl_view_bf16 {
    const kl_bf16 *data;      /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_bf16;
/** A mutable view of kl_bf16. */
typedef struct kl_view_mut_bf16 {
    kl_bf16 *data;            /**< The start of the buffer. */
    size_t len;               /**< The elements in the buffer. */
    size_t offset;            /**< The index of the element at (0, ..., 0). */
    size_t ndim;              /**< 0 to KL_MAX_AXES. */
    const size_t *shape;      /**< The length of each axis. */
    const ptrdiff_t *strides; /**< In elements. NULL means row-major. */
} kl_view_mut_bf16;
/** The same elements, read-only. */
static inline kl_view_bf16 kl_as_const_bf16(const kl_view_mut_bf16 *view) {
    kl_view_bf16 same = {view->data, view->len, view->offset,
                         view->ndim, view->shape, view->strides};
    return same;
}

/** The answer of a kl_*_shape query. */
typedef struct kl_shape {
    size_t len; /* elements in all */
    size_t ndim;
    size_t shape[KL_MAX_AXES];
} kl_shape;

#ifndef __cplusplus
/** Each of these is a pointer to a view that lasts until the end of the enclosing block:
 *
 *     float a[6], x[3], y[2], m[2][3];
 *     kl_mv_f32(KL_VIEW(f32, a, 2, 3), KL_VIEW(f32, x, 3), KL_VIEW_MUT(f32, y, 2));
 *     kl_mv_f32(KL_MATRIX(f32, m), KL_VIEW_AT(f32, a + 3, 3, 3), KL_VIEW_MUT(f32, y, 2));
 *
 * C++ has kl::view and its kin instead, at the end of this file. */

/** A row-major view, of the shape that follows, of an array (not a pointer). */
#define KL_VIEW(type, array, ...)                                                                  \
    KL_ROW_MAJOR(KL_NAME(kl_view_, KL_NAMED_##type, type), array, KL_LEN(array), __VA_ARGS__)
#define KL_VIEW_MUT(type, array, ...)                                                              \
    KL_ROW_MAJOR(KL_NAME(kl_view_mut_, KL_NAMED_##type, type), array, KL_LEN(array), __VA_ARGS__)
/** The same of `len` elements at a pointer. */
#define KL_VIEW_AT(type, data, len, ...)                                                           \
    KL_ROW_MAJOR(KL_NAME(kl_view_, KL_NAMED_##type, type), data, len, __VA_ARGS__)
#define KL_VIEW_MUT_AT(type, data, len, ...)                                                       \
    KL_ROW_MAJOR(KL_NAME(kl_view_mut_, KL_NAMED_##type, type), data, len, __VA_ARGS__)
/** All of a two-dimensional array. */
#define KL_MATRIX(type, rows) KL_ALL_ROWS(KL_NAME(kl_view_, KL_NAMED_##type, type), rows)
#define KL_MATRIX_MUT(type, rows) KL_ALL_ROWS(KL_NAME(kl_view_mut_, KL_NAMED_##type, type), rows)
/** The (columns, rows) transpose of an array that holds a row-major (rows, columns) matrix. */
#define KL_TRANSPOSED(type, array, rows, columns)                                                  \
    (&(const KL_NAME(kl_view_, KL_NAMED_##type, type)){                                            \
        array, KL_LEN(array), 0, 2, (const size_t[]){columns, rows},                               \
        (const ptrdiff_t[]){1, (ptrdiff_t)(columns)}})
/** A read-only view of what a pointer to a mutable view describes. */
#define KL_CONST(type, view)                                                                       \
    (&(const KL_NAME(kl_view_, KL_NAMED_##type, type)[]){                                          \
        KL_NAME(kl_as_const_, KL_NAMED_##type, type)(view)}[0])

#define KL_ROW_MAJOR(name, data, len, ...)                                                         \
    (&(const name){data, len, 0, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t),                 \
                   (const size_t[]){__VA_ARGS__}, NULL})
#define KL_ALL_ROWS(name, rows)                                                                    \
    KL_ROW_MAJOR(name, (rows)[0], KL_LEN(rows) * KL_LEN((rows)[0]), KL_LEN(rows), KL_LEN((rows)[0]))

/* An SDK may define u8 and its kin as macros, and a program its own name for a type. So a type is
 * looked up as it is written, and only then as it expands. A known one pushes its name into second
 * place. */
#define KL_NAME(prefix, as_written, expanded)                                                      \
    KL_SECOND(as_written(prefix), KL_SECOND(KL_NAMED_##expanded(prefix), prefix##expanded, ~), ~)
#define KL_SECOND(...) KL_SECOND_OF(__VA_ARGS__)
#define KL_SECOND_OF(first, second, ...) second
#define KL_NAMED_f32(prefix) ~, prefix##f32
#define KL_NAMED_float(prefix) ~, prefix##f32
#define KL_NAMED_f64(prefix) ~, prefix##f64
#define KL_NAMED_double(prefix) ~, prefix##f64
#define KL_NAMED_i8(prefix) ~, prefix##i8
#define KL_NAMED_int8_t(prefix) ~, prefix##i8
#define KL_NAMED_i16(prefix) ~, prefix##i16
#define KL_NAMED_int16_t(prefix) ~, prefix##i16
#define KL_NAMED_i32(prefix) ~, prefix##i32
#define KL_NAMED_int32_t(prefix) ~, prefix##i32
#define KL_NAMED_i64(prefix) ~, prefix##i64
#define KL_NAMED_int64_t(prefix) ~, prefix##i64
#define KL_NAMED_u8(prefix) ~, prefix##u8
#define KL_NAMED_uint8_t(prefix) ~, prefix##u8
#define KL_NAMED_u16(prefix) ~, prefix##u16
#define KL_NAMED_uint16_t(prefix) ~, prefix##u16
#define KL_NAMED_u32(prefix) ~, prefix##u32
#define KL_NAMED_uint32_t(prefix) ~, prefix##u32
#define KL_NAMED_u64(prefix) ~, prefix##u64
#define KL_NAMED_uint64_t(prefix) ~, prefix##u64
#define KL_NAMED_bf16(prefix) ~, prefix##bf16
#define KL_NAMED_kl_bf16(prefix) ~, prefix##bf16
#endif

#define KL_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Rows, for the compact tier ------------------------------------------------------------- */

/** A row-major matrix that is read. Row i starts at data + i * stride. */
typedef struct kl_rows_f32 {
    const float *data;
    size_t rows, width;
    size_t stride; /**< In elements, and at least width. */
} kl_rows_f32;

/** One that is written. Calls that each write some columns of one buffer concatenate their results,
 * and an input may be other columns of that buffer:
 *
 *     float both[N][8 + 4];
 *     kl_rows_mut_f32 left = {both[0], N, 8, 12}, right = {both[0] + 8, N, 4, 12};
 */
typedef struct kl_rows_mut_f32 {
    float *data;
    size_t rows, width, stride;
} kl_rows_mut_f32;

/** Rows of int8, in which q stands for scale * (q - zero_point). No input of an int8 call may lie
 * between the first and the last element of its output. */
typedef struct kl_rows_i8 {
    const int8_t *data;
    size_t rows, width, stride;
    float scale;        /**< Positive and normal. */
    int32_t zero_point; /**< From -128 to 127. */
} kl_rows_i8;
typedef struct kl_rows_mut_i8 {
    int8_t *data;
    size_t rows, width, stride;
    float scale;
    int32_t zero_point;
} kl_rows_mut_i8;

/** Whole sums of int8 products. */
typedef struct kl_rows_i32 {
    const int32_t *data;
    size_t rows, width, stride;
} kl_rows_i32;
typedef struct kl_rows_mut_i32 {
    int32_t *data;
    size_t rows, width, stride;
} kl_rows_mut_i32;

/** A layer as TFLite stores it, for kl_compact_pack_i8. */
typedef struct kl_layer_i8 {
    size_t inputs, outputs;
    const int8_t *weights; /**< (outputs, inputs), with a zero point of 0. */
    const float *scales;   /**< (outputs), of the weights. */
    const int32_t *bias;   /**< (outputs), in steps of input_scale times scales; or NULL. */
    float input_scale;
    int32_t input_zero_point;
    float output_scale;
    int32_t output_zero_point;
    int8_t low, high; /**< The results are clamped to these. ReLU raises low to the zero point. */
} kl_layer_i8;

/** The words of a packed layer. */
#define KL_PACKED_LEN(inputs, outputs) (6 + ((outputs) + 3) / 4 * (((inputs) + 3) / 4 * 4 + 9))

/** An input, an output or the arena of a compiled model. */
typedef struct kl_array {
    const void *data;
    size_t words; /**< Of 32 bits. */
    size_t shape; /**< Unless it is 0, an output may be exactly an input that has the same. */
} kl_array;

#ifndef __cplusplus
/** Rows without gaps, which last to the end of the block. `width` is evaluated twice. C++ has kl::rows
 * and kl::rows_mut instead. */
#define KL_ROWS(type, data, rows, width)                                                           \
    (&(const KL_NAME(kl_rows_, KL_NAMED_##type, type)){data, rows, width, width})
#define KL_ROWS_MUT(type, data, rows, width)                                                       \
    (&(const KL_NAME(kl_rows_mut_, KL_NAMED_##type, type)){data, rows, width, width})
#define KL_INT8(data, rows, width, scale, zero_point)                                              \
    (&(const kl_rows_i8){data, rows, width, width, scale, zero_point})
#define KL_INT8_MUT(data, rows, width, scale, zero_point)                                          \
    (&(const kl_rows_mut_i8){data, rows, width, width, scale, zero_point})
#endif

/* ---- Options -------------------------------------------------------------------------------- */

/** What is done with two operands. A copy neither reads nor checks its other one. */
typedef int32_t kl_op;
enum {
    KL_OP_ADD = 0x100,
    KL_OP_SUB = 0x101,
    KL_OP_MUL = 0x102,
    KL_OP_DIV = 0x103,
    KL_OP_COPY_LHS = 0x104,
    KL_OP_COPY_RHS = 0x105,
    KL_OP_DOT = 0x106,
};

/** How several values become one. */
typedef int32_t kl_reduce;
enum {
    KL_REDUCE_SUM = 0x200,
    KL_REDUCE_MEAN = 0x201,
    KL_REDUCE_MIN = 0x202,
    KL_REDUCE_MAX = 0x203,
};

/** What an operand has one row for. */
typedef int32_t kl_target;
enum {
    KL_ON_SRC = 0x300,
    KL_ON_EDGE = 0x301,
    KL_ON_DST = 0x302,
};

/** With IJ, input k runs along axis k of a grid. XY swaps the first two axes. */
typedef int32_t kl_indexing;
enum {
    KL_INDEXING_IJ = 0x400,
    KL_INDEXING_XY = 0x401,
};

/** How equal values are ranked: pandas' `method`. */
typedef int32_t kl_rank_method;
enum {
    KL_RANK_AVERAGE = 0,
    KL_RANK_MIN = 0x501,
    KL_RANK_MAX = 0x502,
    KL_RANK_FIRST = 0x503,
    KL_RANK_DENSE = 0x504,
};

/** How NaN is ranked: pandas' `na_option`. */
typedef int32_t kl_nan_rank;
enum {
    KL_NAN_KEEP = 0,
    KL_NAN_TOP = 0x601,
    KL_NAN_BOTTOM = 0x602,
};

/** Where the axis that counts the coordinates goes. */
typedef int32_t kl_stack;
enum {
    KL_STACK_FIRST = 0x700,
    KL_STACK_LAST = 0x701,
};

/** Whether a gradient replaces what is there, or is added to it. */
typedef int32_t kl_grad_mode;
enum {
    KL_GRAD_OVERWRITE = 0x800,
    KL_GRAD_ADD = 0x801,
};

/** A function of each element. */
typedef int32_t kl_activation;
enum {
    KL_RELU = 0x900,
    KL_LEAKY_RELU = 0x901,
    KL_ELU = 0x902,
    KL_SIGMOID = 0x903,
    KL_TANH = 0x904,
    KL_GELU = 0x905,
    KL_GELU_TANH = 0x906,
    KL_SILU = 0x907,
    KL_SOFTPLUS = 0x908,
};

/** A function of each element that is no activation. */
typedef int32_t kl_function;
enum {
    KL_EXP = 0xb00,
    KL_LOG = 0xb01,
    KL_SQRT = 0xb02,
    KL_RSQRT = 0xb03,
    KL_ABS = 0xb04,
    KL_CLAMP = 0xb05,
};

/** A comparison, which gives 1 or 0. KL_MASK gives lhs, or 0 where rhs is 0. */
typedef int32_t kl_logic;
enum {
    KL_EQUAL = 0xc00,
    KL_NOT_EQUAL = 0xc01,
    KL_LESS = 0xc02,
    KL_AT_MOST = 0xc03,
    KL_MASK = 0xc04,
};

/** The loops of a compact call. The portable ones give the same bits on every core and host. */
typedef int32_t kl_loops;
enum {
    KL_FASTEST = 0xa00,
    KL_PORTABLE = 0xa01,
};

/** The winning edge of a node without in-edges. */
#define KL_NO_EDGE UINT32_MAX
/** The label of a row that the loss leaves out. */
#define KL_NO_LABEL UINT32_MAX

/** A directed graph, which may be bipartite and have duplicate edges and self-loops. Counts stay
 * below 2^32 - 1. It is checked once, by the call that fills it, and borrows its index arrays:
 * they must stay unchanged while it or a copy of it is in use. An all-zero kl_graph is refused. */
typedef struct kl_graph {
    uintptr_t opaque[12];
} kl_graph;

/** PCG32, not for cryptography. It is plain data: copy it to save or replay a stream. An even
 * increment, as in zeroed memory, is refused. Values are the same on every board and in every
 * release. Fills take any shape and go in row-major order; an f32 takes one word, an f64 two. */
typedef struct kl_rng {
    uint64_t state, increment;
} kl_rng;

/** The flags are 0 or 1. All zero is pandas' default. */
typedef struct kl_rank_options {
    kl_rank_method method;
    kl_nan_rank nan;
    int32_t descending, pct;
} kl_rank_options;

/** As in PyTorch, whose defaults are {0.001, 0.9, 0.999, 1e-8, 0}. */
typedef struct kl_adam_f32 {
    float learning_rate, beta1, beta2, epsilon, weight_decay;
} kl_adam_f32;
typedef struct kl_adam_f64 {
    double learning_rate, beta1, beta2, epsilon, weight_decay;
} kl_adam_f64;

/* ---- Storage and scratch -------------------------------------------------------------------- */

#define KL_GRAPH_STORAGE_LEN(num_dst, num_edges) ((num_dst) + 1 + 2 * (num_edges))
#define KL_GRAPH_SCRATCH_LEN(num_edges) (((num_edges) + 31) / 32)
#define KL_GCN_NORM_SCRATCH_LEN(num_src) (num_src)
#define KL_RADIUS_GRAPH_STORAGE_LEN(num_queries, most) ((num_queries) * ((most) + 1) + 1)

/** The least scratch that works, and that of the fastest path, which gives the same results. */
#define KL_RANK_SCRATCH_LEN(lane_len) (lane_len)
#define KL_RANK_FAST_SCRATCH_LEN(lane_len)                                                         \
    ((lane_len) < 64 ? (lane_len) : 2 * (lane_len) + ((lane_len) < 2048 ? 256 : 2048))

/** The least scratch. Both are faster with KL_RANK_FAST_SCRATCH_LEN(samples) more. */
#define KL_SPEARMAN_SCRATCH_LEN(samples) (2 * (samples))
#define KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels) ((samples) * ((channels) + 2))

/* ---- Activations ---------------------------------------------------------------------------- */

/** Applies an activation to each element.
 * @param x,out One shape.
 * @param parameter The slope of KL_LEAKY_RELU or the alpha of KL_ELU, finite and at least 0.
 * The others ignore it. */
kl_status kl_activate_f32(kl_activation activation, float parameter, const kl_view_f32 *x,
                          const kl_view_mut_f32 *out);
/** @copydoc kl_activate_f32 */
kl_status kl_activate_f32_detailed(kl_activation activation, float parameter, const kl_view_f32 *x,
                                   const kl_view_mut_f32 *out, kl_detail *detail);

/** Applies an activation to each element.
 * @param x,out One shape.
 * @param parameter The slope of KL_LEAKY_RELU or the alpha of KL_ELU, finite and at least 0.
 * The others ignore it. */
kl_status kl_activate_f64(kl_activation activation, double parameter, const kl_view_f64 *x,
                          const kl_view_mut_f64 *out);
/** @copydoc kl_activate_f64 */
kl_status kl_activate_f64_detailed(kl_activation activation, double parameter, const kl_view_f64 *x,
                                   const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_activate, written over x.
 * @param x Any shape. */
kl_status kl_activate_in_place_f32(kl_activation activation, float parameter,
                                   const kl_view_mut_f32 *x);
/** @copydoc kl_activate_in_place_f32 */
kl_status kl_activate_in_place_f32_detailed(kl_activation activation, float parameter,
                                            const kl_view_mut_f32 *x, kl_detail *detail);

/** kl_activate, written over x.
 * @param x Any shape. */
kl_status kl_activate_in_place_f64(kl_activation activation, double parameter,
                                   const kl_view_mut_f64 *x);
/** @copydoc kl_activate_in_place_f64 */
kl_status kl_activate_in_place_f64_detailed(kl_activation activation, double parameter,
                                            const kl_view_mut_f64 *x, kl_detail *detail);

/** The gradient of kl_activate from its result y. GELU and SiLU are refused.
 * @param y,grad_y,grad_x One shape. */
kl_status kl_activate_backward_f32(kl_activation activation, float parameter, const kl_view_f32 *y,
                                   const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_x);
/** @copydoc kl_activate_backward_f32 */
kl_status kl_activate_backward_f32_detailed(kl_activation activation, float parameter,
                                            const kl_view_f32 *y, const kl_view_f32 *grad_y,
                                            const kl_view_mut_f32 *grad_x, kl_detail *detail);

/** The gradient of kl_activate from its result y. GELU and SiLU are refused.
 * @param y,grad_y,grad_x One shape. */
kl_status kl_activate_backward_f64(kl_activation activation, double parameter, const kl_view_f64 *y,
                                   const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_x);
/** @copydoc kl_activate_backward_f64 */
kl_status kl_activate_backward_f64_detailed(kl_activation activation, double parameter,
                                            const kl_view_f64 *y, const kl_view_f64 *grad_y,
                                            const kl_view_mut_f64 *grad_x, kl_detail *detail);

/** kl_activate_backward, which turns grad from grad_y into grad_x.
 * @param y,grad One shape. */
kl_status kl_activate_backward_in_place_f32(kl_activation activation, float parameter,
                                            const kl_view_f32 *y, const kl_view_mut_f32 *grad);
/** @copydoc kl_activate_backward_in_place_f32 */
kl_status kl_activate_backward_in_place_f32_detailed(kl_activation activation, float parameter,
    const kl_view_f32 *y, const kl_view_mut_f32 *grad, kl_detail *detail);

/** kl_activate_backward, which turns grad from grad_y into grad_x.
 * @param y,grad One shape. */
kl_status kl_activate_backward_in_place_f64(kl_activation activation, double parameter,
                                            const kl_view_f64 *y, const kl_view_mut_f64 *grad);
/** @copydoc kl_activate_backward_in_place_f64 */
kl_status kl_activate_backward_in_place_f64_detailed(kl_activation activation, double parameter,
    const kl_view_f64 *y, const kl_view_mut_f64 *grad, kl_detail *detail);

/* ---- Attention in one pass ------------------------------------------------------------------ */

/** out[v, h] sums values[u, h] over the edges from u into v, weighted by the softmax of
 * leaky_relu(src[u, h] + dst[v, h], slope), as in GAT. A node without in-edges gets 0.
 * @param src (num_src, heads).
 * @param dst (num_dst, heads).
 * @param slope Finite and at least 0.
 * @param values (num_src, heads, width).
 * @param out (num_dst, heads, width). */
kl_status kl_additive_attention_f32(const kl_graph *graph, const kl_view_f32 *src,
                                    const kl_view_f32 *dst, float slope, const kl_view_f32 *values,
                                    const kl_view_mut_f32 *out);
/** @copydoc kl_additive_attention_f32 */
kl_status kl_additive_attention_f32_detailed(const kl_graph *graph, const kl_view_f32 *src,
                                             const kl_view_f32 *dst, float slope,
                                             const kl_view_f32 *values, const kl_view_mut_f32 *out,
                                             kl_detail *detail);

/** out[v, h] sums values[u, h] over the edges from u into v, weighted by the softmax of
 * leaky_relu(src[u, h] + dst[v, h], slope), as in GAT. A node without in-edges gets 0.
 * @param src (num_src, heads).
 * @param dst (num_dst, heads).
 * @param slope Finite and at least 0.
 * @param values (num_src, heads, width).
 * @param out (num_dst, heads, width). */
kl_status kl_additive_attention_f64(const kl_graph *graph, const kl_view_f64 *src,
                                    const kl_view_f64 *dst, double slope, const kl_view_f64 *values,
                                    const kl_view_mut_f64 *out);
/** @copydoc kl_additive_attention_f64 */
kl_status kl_additive_attention_f64_detailed(const kl_graph *graph, const kl_view_f64 *src,
                                             const kl_view_f64 *dst, double slope,
                                             const kl_view_f64 *values, const kl_view_mut_f64 *out,
                                             kl_detail *detail);

/** The same with the scores scale * dot(keys[u, h], queries[v, h]), as in a graph Transformer.
 * @param keys (num_src, heads, depth).
 * @param queries (num_dst, heads, depth).
 * @param scale Finite and at least 0.
 * @param values (num_src, heads, width).
 * @param out (num_dst, heads, width). */
kl_status kl_dot_attention_f32(const kl_graph *graph, const kl_view_f32 *keys,
                               const kl_view_f32 *queries, float scale, const kl_view_f32 *values,
                               const kl_view_mut_f32 *out);
/** @copydoc kl_dot_attention_f32 */
kl_status kl_dot_attention_f32_detailed(const kl_graph *graph, const kl_view_f32 *keys,
                                        const kl_view_f32 *queries, float scale,
                                        const kl_view_f32 *values, const kl_view_mut_f32 *out,
                                        kl_detail *detail);

/** The same with the scores scale * dot(keys[u, h], queries[v, h]), as in a graph Transformer.
 * @param keys (num_src, heads, depth).
 * @param queries (num_dst, heads, depth).
 * @param scale Finite and at least 0.
 * @param values (num_src, heads, width).
 * @param out (num_dst, heads, width). */
kl_status kl_dot_attention_f64(const kl_graph *graph, const kl_view_f64 *keys,
                               const kl_view_f64 *queries, double scale, const kl_view_f64 *values,
                               const kl_view_mut_f64 *out);
/** @copydoc kl_dot_attention_f64 */
kl_status kl_dot_attention_f64_detailed(const kl_graph *graph, const kl_view_f64 *keys,
                                        const kl_view_f64 *queries, double scale,
                                        const kl_view_f64 *values, const kl_view_mut_f64 *out,
                                        kl_detail *detail);

/* ---- The compact tier ----------------------------------------------------------------------- */

/** out = x weights + bias, and then ReLU if relu is 1. It links no other activation.
 * @param x (rows, inputs).
 * @param weights (inputs, outputs), the transpose of PyTorch's.
 * @param bias (outputs), or NULL.
 * @param relu 0 or 1.
 * @param out (rows, outputs). */
kl_status kl_compact_linear_f32(kl_loops loops, const kl_rows_f32 *x, const float *weights,
                                const float *bias, int32_t relu, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_linear_f32 */
kl_status kl_compact_linear_f32_detailed(kl_loops loops, const kl_rows_f32 *x, const float *weights,
                                         const float *bias, int32_t relu,
                                         const kl_rows_mut_f32 *out, kl_detail *detail);

/** out = activation(x weights + bias).
 * @param x,weights,bias,out As in kl_compact_linear_f32.
 * @param parameter As in kl_activate. */
kl_status kl_compact_linear_activate_f32(kl_loops loops, const kl_rows_f32 *x, const float *weights,
                                         const float *bias, kl_activation activation,
                                         float parameter, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_linear_activate_f32 */
kl_status kl_compact_linear_activate_f32_detailed(kl_loops loops, const kl_rows_f32 *x,
                                                  const float *weights, const float *bias,
                                                  kl_activation activation, float parameter,
                                                  const kl_rows_mut_f32 *out, kl_detail *detail);

/** out[v] = reduce(x[u] weights[e]) over the edges e from u into v, or 0 without any. For a
 * range of the nodes, pass what kl_graph_rows gives.
 * @param x (num_src, width).
 * @param weights (num_edges, heads), or NULL. Each head scales its share of the columns.
 * @param heads Divides width. Without weights it is ignored.
 * @param out (num_dst, width). */
kl_status kl_compact_aggregate_f32(kl_loops loops, const kl_graph *graph, kl_reduce reduce,
                                   const kl_rows_f32 *x, const float *weights, size_t heads,
                                   const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_aggregate_f32 */
kl_status kl_compact_aggregate_f32_detailed(kl_loops loops, const kl_graph *graph, kl_reduce reduce,
                                            const kl_rows_f32 *x, const float *weights,
                                            size_t heads, const kl_rows_mut_f32 *out,
                                            kl_detail *detail);

/** out[v] = own x[v] + the sum of weights[k] x[src[k]] over the edges k with dst[k] == v. The
 * lists may be in any order, and need no kl_graph.
 * @param src,dst (num_edges).
 * @param weights,heads As in kl_compact_aggregate_f32.
 * @param x (rows, width).
 * @param out The shape of x, or if own is 0, any rows of its width. */
kl_status kl_compact_sum_edges_f32(kl_loops loops, size_t num_edges, const uint32_t *src,
                                   const uint32_t *dst, const float *weights, size_t heads,
                                   float own, const kl_rows_f32 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_sum_edges_f32 */
kl_status kl_compact_sum_edges_f32_detailed(kl_loops loops, size_t num_edges, const uint32_t *src,
                                            const uint32_t *dst, const float *weights, size_t heads,
                                            float own, const kl_rows_f32 *x,
                                            const kl_rows_mut_f32 *out, kl_detail *detail);

/** Reduces all rows to one, which is 0 without any.
 * @param x (rows, width).
 * @param out (1, width). */
kl_status kl_compact_pool_f32(kl_loops loops, kl_reduce reduce, const kl_rows_f32 *x,
                              const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_pool_f32 */
kl_status kl_compact_pool_f32_detailed(kl_loops loops, kl_reduce reduce, const kl_rows_f32 *x,
                                       const kl_rows_mut_f32 *out, kl_detail *detail);

/** Reduces equal groups of neighbours within each row.
 * @param x (rows, width).
 * @param out (rows, groups), where groups divides width. */
kl_status kl_compact_reduce_features_f32(kl_loops loops, kl_reduce reduce, const kl_rows_f32 *x,
                                         const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_reduce_features_f32 */
kl_status kl_compact_reduce_features_f32_detailed(kl_loops loops, kl_reduce reduce,
                                                  const kl_rows_f32 *x, const kl_rows_mut_f32 *out,
                                                  kl_detail *detail);

/** out[k] = x[index[k]].
 * @param x (rows, width).
 * @param index (count).
 * @param out (count, width). */
kl_status kl_compact_gather_f32(const kl_rows_f32 *x, const uint32_t *index,
                                const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_gather_f32 */
kl_status kl_compact_gather_f32_detailed(const kl_rows_f32 *x, const uint32_t *index,
                                         const kl_rows_mut_f32 *out, kl_detail *detail);

/** Reduces each row x[k] into out[index[k]], so that edges in any order can arrive a tile at a
 * time. Call kl_compact_finish_scatter_f32 after the last.
 * @param x (count, width).
 * @param index (count).
 * @param counts (nodes), how many rows each has had. Zero it before the first tile. With NULL,
 * the rows of out take part as they are, and a mean is a sum.
 * @param out (nodes, width). With counts, it may hold anything before the first tile. */
kl_status kl_compact_scatter_f32(kl_loops loops, kl_reduce reduce, const kl_rows_f32 *x,
                                 const uint32_t *index, uint32_t *counts,
                                 const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_scatter_f32 */
kl_status kl_compact_scatter_f32_detailed(kl_loops loops, kl_reduce reduce, const kl_rows_f32 *x,
                                          const uint32_t *index, uint32_t *counts,
                                          const kl_rows_mut_f32 *out, kl_detail *detail);

/** Zeroes the rows that got nothing, and divides a mean.
 * @param counts (nodes).
 * @param out (nodes, width). */
kl_status kl_compact_finish_scatter_f32(kl_reduce reduce, const uint32_t *counts,
                                        const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_finish_scatter_f32 */
kl_status kl_compact_finish_scatter_f32_detailed(kl_reduce reduce, const uint32_t *counts,
                                                 const kl_rows_mut_f32 *out, kl_detail *detail);

/** The softmax of each row.
 * @param x,out One shape. They may be the same. */
kl_status kl_compact_softmax_f32(kl_loops loops, const kl_rows_f32 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_softmax_f32 */
kl_status kl_compact_softmax_f32_detailed(kl_loops loops, const kl_rows_f32 *x,
                                          const kl_rows_mut_f32 *out, kl_detail *detail);

/** The softmax of each column over the edges into each node.
 * @param x,out (num_edges, heads). They may be the same. */
kl_status kl_compact_edge_softmax_f32(kl_loops loops, const kl_graph *graph, const kl_rows_f32 *x,
                                      const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_edge_softmax_f32 */
kl_status kl_compact_edge_softmax_f32_detailed(kl_loops loops, const kl_graph *graph,
                                               const kl_rows_f32 *x, const kl_rows_mut_f32 *out,
                                               kl_detail *detail);

/** As kl_activate.
 * @param x,out One shape. They may be the same. */
kl_status kl_compact_activate_f32(kl_loops loops, kl_activation activation, float parameter,
                                  const kl_rows_f32 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_activate_f32 */
kl_status kl_compact_activate_f32_detailed(kl_loops loops, kl_activation activation,
                                           float parameter, const kl_rows_f32 *x,
                                           const kl_rows_mut_f32 *out, kl_detail *detail);

/** out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV.
 * @param lhs,rhs The shape of out, or one row or column, which repeats. Either may be out
 * itself.
 * @param out Any shape. */
kl_status kl_compact_binary_f32(kl_loops loops, kl_op op, const kl_rows_f32 *lhs,
                                const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_binary_f32 */
kl_status kl_compact_binary_f32_detailed(kl_loops loops, kl_op op, const kl_rows_f32 *lhs,
                                         const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out,
                                         kl_detail *detail);

/** y += alpha x. If alpha is 0, x is not read.
 * @param x,y One shape. */
kl_status kl_compact_axpy_f32(kl_loops loops, float alpha, const kl_rows_f32 *x,
                              const kl_rows_mut_f32 *y);
/** @copydoc kl_compact_axpy_f32 */
kl_status kl_compact_axpy_f32_detailed(kl_loops loops, float alpha, const kl_rows_f32 *x,
                                       const kl_rows_mut_f32 *y, kl_detail *detail);

/** Copies.
 * @param x The shape of out, or one row or column, which repeats.
 * @param out Any shape. */
kl_status kl_compact_copy_f32(const kl_rows_f32 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_copy_f32 */
kl_status kl_compact_copy_f32_detailed(const kl_rows_f32 *x, const kl_rows_mut_f32 *out,
                                       kl_detail *detail);

/** As kl_unary.
 * @param x,out One shape. They may be the same. */
kl_status kl_compact_unary_f32(kl_loops loops, kl_function function, float low, float high,
                               const kl_rows_f32 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_unary_f32 */
kl_status kl_compact_unary_f32_detailed(kl_loops loops, kl_function function, float low, float high,
                                        const kl_rows_f32 *x, const kl_rows_mut_f32 *out,
                                        kl_detail *detail);

/** As kl_extremum.
 * @param lhs,rhs,out As in kl_compact_binary_f32. */
kl_status kl_compact_extremum_f32(kl_loops loops, kl_reduce which, const kl_rows_f32 *lhs,
                                  const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_extremum_f32 */
kl_status kl_compact_extremum_f32_detailed(kl_loops loops, kl_reduce which, const kl_rows_f32 *lhs,
                                           const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out,
                                           kl_detail *detail);

/** Compares or masks.
 * @param lhs,rhs,out As in kl_compact_binary_f32. */
kl_status kl_compact_logic_f32(kl_loops loops, kl_logic op, const kl_rows_f32 *lhs,
                               const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_logic_f32 */
kl_status kl_compact_logic_f32_detailed(kl_loops loops, kl_logic op, const kl_rows_f32 *lhs,
                                        const kl_rows_f32 *rhs, const kl_rows_mut_f32 *out,
                                        kl_detail *detail);

/** The logarithm of the softmax of each row.
 * @param x,out One shape. They may be the same. */
kl_status kl_compact_log_softmax_f32(kl_loops loops, const kl_rows_f32 *x,
                                     const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_log_softmax_f32 */
kl_status kl_compact_log_softmax_f32_detailed(kl_loops loops, const kl_rows_f32 *x,
                                              const kl_rows_mut_f32 *out, kl_detail *detail);

/** As kl_layer_norm.
 * @param x,out (rows, width). They may be the same.
 * @param weight,bias (width), or NULL. */
kl_status kl_compact_layer_norm_f32(kl_loops loops, const kl_rows_f32 *x, const float *weight,
                                    const float *bias, float epsilon, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_layer_norm_f32 */
kl_status kl_compact_layer_norm_f32_detailed(kl_loops loops, const kl_rows_f32 *x,
                                             const float *weight, const float *bias, float epsilon,
                                             const kl_rows_mut_f32 *out, kl_detail *detail);

/** As kl_knn.
 * @param points (n, d).
 * @param queries (m, d), or NULL for the points without themselves.
 * @param neighbours,distances (m, k). */
kl_status kl_compact_knn_f32(kl_loops loops, const kl_rows_f32 *points, const kl_rows_f32 *queries,
                             uint32_t *neighbours, const kl_rows_mut_f32 *distances);
/** @copydoc kl_compact_knn_f32 */
kl_status kl_compact_knn_f32_detailed(kl_loops loops, const kl_rows_f32 *points,
                                      const kl_rows_f32 *queries, uint32_t *neighbours,
                                      const kl_rows_mut_f32 *distances, kl_detail *detail);

/* ---- The compact tier's lists of indices, and the checks of a compiled model ---------------- */

/** Checks all the memory of a model before its first step: no array with elements is NULL or
 * misaligned, and none that is written meets another.
 * @param arrays (count), the written ones first. */
kl_status kl_compact_check_arrays(size_t count, size_t written, const kl_array *arrays);
/** @copydoc kl_compact_check_arrays */
kl_status kl_compact_check_arrays_detailed(size_t count, size_t written, const kl_array *arrays,
                                           kl_detail *detail);

/** Refuses an index that is not below bound.
 * @param indices (len). */
kl_status kl_compact_check_indices(size_t len, const uint32_t *indices, size_t bound);
/** @copydoc kl_compact_check_indices */
kl_status kl_compact_check_indices_detailed(size_t len, const uint32_t *indices, size_t bound,
                                            kl_detail *detail);

/** out[k] = (first + k) / repeats, rounded down.
 * @param out (len). */
kl_status kl_compact_count_up(size_t first, size_t repeats, size_t len, uint32_t *out);
/** @copydoc kl_compact_count_up */
kl_status kl_compact_count_up_detailed(size_t first, size_t repeats, size_t len, uint32_t *out,
                                       kl_detail *detail);

/** Lists the positions of the elements that are not 0.
 * @param x,out (len).
 * @param out_len One value, for their number. */
kl_status kl_compact_nonzero_f32(size_t len, const float *x, uint32_t *out, size_t *out_len);
/** @copydoc kl_compact_nonzero_f32 */
kl_status kl_compact_nonzero_f32_detailed(size_t len, const float *x, uint32_t *out,
                                          size_t *out_len, kl_detail *detail);

/** Sorts edges by destination: those into v are then order[indptr[v]] up to order[indptr[v +
 * 1]].
 * @param dst,order (num_edges).
 * @param indptr (num_nodes + 1). */
kl_status kl_compact_sort_edges(size_t num_nodes, size_t num_edges, const uint32_t *dst,
                                uint32_t *indptr, uint32_t *order);
/** @copydoc kl_compact_sort_edges */
kl_status kl_compact_sort_edges_detailed(size_t num_nodes, size_t num_edges, const uint32_t *dst,
                                         uint32_t *indptr, uint32_t *order, kl_detail *detail);

/** out[k] = x[index[k]].
 * @param x (len).
 * @param index,out (count). */
kl_status kl_compact_gather_indices(size_t len, const uint32_t *x, size_t count,
                                    const uint32_t *index, uint32_t *out);
/** @copydoc kl_compact_gather_indices */
kl_status kl_compact_gather_indices_detailed(size_t len, const uint32_t *x, size_t count,
                                             const uint32_t *index, uint32_t *out,
                                             kl_detail *detail);

/** out[i][k] = x[i][columns[k]].
 * @param x (rows, width).
 * @param columns (count).
 * @param out (rows, count). */
kl_status kl_compact_gather_columns_f32(const kl_rows_f32 *x, const uint32_t *columns,
                                        const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_gather_columns_f32 */
kl_status kl_compact_gather_columns_f32_detailed(const kl_rows_f32 *x, const uint32_t *columns,
                                                 const kl_rows_mut_f32 *out, kl_detail *detail);

/** out[index[k]] = x[k]. Of several rows with one index, the last stays.
 * @param x (count, width).
 * @param index (count).
 * @param out (rows, width). */
kl_status kl_compact_put_f32(const kl_rows_f32 *x, const uint32_t *index,
                             const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_put_f32 */
kl_status kl_compact_put_f32_detailed(const kl_rows_f32 *x, const uint32_t *index,
                                      const kl_rows_mut_f32 *out, kl_detail *detail);

/** Converts to the nearest floats.
 * @param x The shape of out, without gaps.
 * @param out Any shape. */
kl_status kl_compact_from_indices_f32(const uint32_t *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_from_indices_f32 */
kl_status kl_compact_from_indices_f32_detailed(const uint32_t *x, const kl_rows_mut_f32 *out,
                                               kl_detail *detail);

/** Rounds towards 0. NaN, and what does not fit, gives UINT32_MAX.
 * @param x Any shape.
 * @param out The shape of x, without gaps. */
kl_status kl_compact_to_indices_f32(const kl_rows_f32 *x, uint32_t *out);
/** @copydoc kl_compact_to_indices_f32 */
kl_status kl_compact_to_indices_f32_detailed(const kl_rows_f32 *x, uint32_t *out,
                                             kl_detail *detail);

/* ---- Element by element --------------------------------------------------------------------- */

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_f32(const kl_view_f32 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_copy_f32 */
kl_status kl_copy_f32_detailed(const kl_view_f32 *x, const kl_view_mut_f32 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_f64(const kl_view_f64 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_copy_f64 */
kl_status kl_copy_f64_detailed(const kl_view_f64 *x, const kl_view_mut_f64 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_i8(const kl_view_i8 *x, const kl_view_mut_i8 *out);
/** @copydoc kl_copy_i8 */
kl_status kl_copy_i8_detailed(const kl_view_i8 *x, const kl_view_mut_i8 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_i16(const kl_view_i16 *x, const kl_view_mut_i16 *out);
/** @copydoc kl_copy_i16 */
kl_status kl_copy_i16_detailed(const kl_view_i16 *x, const kl_view_mut_i16 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_i32(const kl_view_i32 *x, const kl_view_mut_i32 *out);
/** @copydoc kl_copy_i32 */
kl_status kl_copy_i32_detailed(const kl_view_i32 *x, const kl_view_mut_i32 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_i64(const kl_view_i64 *x, const kl_view_mut_i64 *out);
/** @copydoc kl_copy_i64 */
kl_status kl_copy_i64_detailed(const kl_view_i64 *x, const kl_view_mut_i64 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_u8(const kl_view_u8 *x, const kl_view_mut_u8 *out);
/** @copydoc kl_copy_u8 */
kl_status kl_copy_u8_detailed(const kl_view_u8 *x, const kl_view_mut_u8 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_u16(const kl_view_u16 *x, const kl_view_mut_u16 *out);
/** @copydoc kl_copy_u16 */
kl_status kl_copy_u16_detailed(const kl_view_u16 *x, const kl_view_mut_u16 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_u32(const kl_view_u32 *x, const kl_view_mut_u32 *out);
/** @copydoc kl_copy_u32 */
kl_status kl_copy_u32_detailed(const kl_view_u32 *x, const kl_view_mut_u32 *out, kl_detail *detail);

/** Copies between any strides.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_copy_u64(const kl_view_u64 *x, const kl_view_mut_u64 *out);
/** @copydoc kl_copy_u64 */
kl_status kl_copy_u64_detailed(const kl_view_u64 *x, const kl_view_mut_u64 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_f32(float value, const kl_view_mut_f32 *out);
/** @copydoc kl_fill_f32 */
kl_status kl_fill_f32_detailed(float value, const kl_view_mut_f32 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_f64(double value, const kl_view_mut_f64 *out);
/** @copydoc kl_fill_f64 */
kl_status kl_fill_f64_detailed(double value, const kl_view_mut_f64 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_i8(int8_t value, const kl_view_mut_i8 *out);
/** @copydoc kl_fill_i8 */
kl_status kl_fill_i8_detailed(int8_t value, const kl_view_mut_i8 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_i16(int16_t value, const kl_view_mut_i16 *out);
/** @copydoc kl_fill_i16 */
kl_status kl_fill_i16_detailed(int16_t value, const kl_view_mut_i16 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_i32(int32_t value, const kl_view_mut_i32 *out);
/** @copydoc kl_fill_i32 */
kl_status kl_fill_i32_detailed(int32_t value, const kl_view_mut_i32 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_i64(int64_t value, const kl_view_mut_i64 *out);
/** @copydoc kl_fill_i64 */
kl_status kl_fill_i64_detailed(int64_t value, const kl_view_mut_i64 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_u8(uint8_t value, const kl_view_mut_u8 *out);
/** @copydoc kl_fill_u8 */
kl_status kl_fill_u8_detailed(uint8_t value, const kl_view_mut_u8 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_u16(uint16_t value, const kl_view_mut_u16 *out);
/** @copydoc kl_fill_u16 */
kl_status kl_fill_u16_detailed(uint16_t value, const kl_view_mut_u16 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_u32(uint32_t value, const kl_view_mut_u32 *out);
/** @copydoc kl_fill_u32 */
kl_status kl_fill_u32_detailed(uint32_t value, const kl_view_mut_u32 *out, kl_detail *detail);

/** Sets each element.
 * @param out Any shape. */
kl_status kl_fill_u64(uint64_t value, const kl_view_mut_u64 *out);
/** @copydoc kl_fill_u64 */
kl_status kl_fill_u64_detailed(uint64_t value, const kl_view_mut_u64 *out, kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i8_f32(const kl_view_i8 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_i8_f32 */
kl_status kl_convert_i8_f32_detailed(const kl_view_i8 *x, const kl_view_mut_f32 *out,
                                     kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i8_f64(const kl_view_i8 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_i8_f64 */
kl_status kl_convert_i8_f64_detailed(const kl_view_i8 *x, const kl_view_mut_f64 *out,
                                     kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i16_f32(const kl_view_i16 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_i16_f32 */
kl_status kl_convert_i16_f32_detailed(const kl_view_i16 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i16_f64(const kl_view_i16 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_i16_f64 */
kl_status kl_convert_i16_f64_detailed(const kl_view_i16 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i32_f32(const kl_view_i32 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_i32_f32 */
kl_status kl_convert_i32_f32_detailed(const kl_view_i32 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i32_f64(const kl_view_i32 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_i32_f64 */
kl_status kl_convert_i32_f64_detailed(const kl_view_i32 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i64_f32(const kl_view_i64 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_i64_f32 */
kl_status kl_convert_i64_f32_detailed(const kl_view_i64 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_i64_f64(const kl_view_i64 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_i64_f64 */
kl_status kl_convert_i64_f64_detailed(const kl_view_i64 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u8_f32(const kl_view_u8 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_u8_f32 */
kl_status kl_convert_u8_f32_detailed(const kl_view_u8 *x, const kl_view_mut_f32 *out,
                                     kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u8_f64(const kl_view_u8 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_u8_f64 */
kl_status kl_convert_u8_f64_detailed(const kl_view_u8 *x, const kl_view_mut_f64 *out,
                                     kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u16_f32(const kl_view_u16 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_u16_f32 */
kl_status kl_convert_u16_f32_detailed(const kl_view_u16 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u16_f64(const kl_view_u16 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_u16_f64 */
kl_status kl_convert_u16_f64_detailed(const kl_view_u16 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u32_f32(const kl_view_u32 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_u32_f32 */
kl_status kl_convert_u32_f32_detailed(const kl_view_u32 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u32_f64(const kl_view_u32 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_u32_f64 */
kl_status kl_convert_u32_f64_detailed(const kl_view_u32 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u64_f32(const kl_view_u64 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_u64_f32 */
kl_status kl_convert_u64_f32_detailed(const kl_view_u64 *x, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** Copies to the nearest floats.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_u64_f64(const kl_view_u64 *x, const kl_view_mut_f64 *out);
/** @copydoc kl_convert_u64_f64 */
kl_status kl_convert_u64_f64_detailed(const kl_view_u64 *x, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** Copies to the nearest bf16.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_f32_bf16(const kl_view_f32 *x, const kl_view_mut_bf16 *out);
/** @copydoc kl_convert_f32_bf16 */
kl_status kl_convert_f32_bf16_detailed(const kl_view_f32 *x, const kl_view_mut_bf16 *out,
                                       kl_detail *detail);

/** Copies bf16 exactly.
 * @param x Broadcasts to the shape of out.
 * @param out Any shape. */
kl_status kl_convert_bf16_f32(const kl_view_bf16 *x, const kl_view_mut_f32 *out);
/** @copydoc kl_convert_bf16_f32 */
kl_status kl_convert_bf16_f32_detailed(const kl_view_bf16 *x, const kl_view_mut_f32 *out,
                                       kl_detail *detail);

/** out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV.
 * @param lhs,rhs Any shapes that broadcast.
 * @param out The shape that they broadcast to. */
kl_status kl_binary_f32(kl_op op, const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                        const kl_view_mut_f32 *out);
/** @copydoc kl_binary_f32 */
kl_status kl_binary_f32_detailed(kl_op op, const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                                 const kl_view_mut_f32 *out, kl_detail *detail);

/** out = op(lhs, rhs), for KL_OP_ADD, _SUB, _MUL or _DIV.
 * @param lhs,rhs Any shapes that broadcast.
 * @param out The shape that they broadcast to. */
kl_status kl_binary_f64(kl_op op, const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                        const kl_view_mut_f64 *out);
/** @copydoc kl_binary_f64 */
kl_status kl_binary_f64_detailed(kl_op op, const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                                 const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_binary, written over lhs.
 * @param lhs Any shape.
 * @param rhs Broadcasts to the shape of lhs. */
kl_status kl_binary_in_place_f32(kl_op op, const kl_view_mut_f32 *lhs, const kl_view_f32 *rhs);
/** @copydoc kl_binary_in_place_f32 */
kl_status kl_binary_in_place_f32_detailed(kl_op op, const kl_view_mut_f32 *lhs,
                                          const kl_view_f32 *rhs, kl_detail *detail);

/** kl_binary, written over lhs.
 * @param lhs Any shape.
 * @param rhs Broadcasts to the shape of lhs. */
kl_status kl_binary_in_place_f64(kl_op op, const kl_view_mut_f64 *lhs, const kl_view_f64 *rhs);
/** @copydoc kl_binary_in_place_f64 */
kl_status kl_binary_in_place_f64_detailed(kl_op op, const kl_view_mut_f64 *lhs,
                                          const kl_view_f64 *rhs, kl_detail *detail);

/** The shape of out in kl_binary.
 * @param lhs,rhs Any shapes that broadcast. */
kl_status kl_broadcast_shape_f32(const kl_view_f32 *lhs, const kl_view_f32 *rhs, kl_shape *shape);
/** @copydoc kl_broadcast_shape_f32 */
kl_status kl_broadcast_shape_f32_detailed(const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                                          kl_shape *shape, kl_detail *detail);

/** The shape of out in kl_binary.
 * @param lhs,rhs Any shapes that broadcast. */
kl_status kl_broadcast_shape_f64(const kl_view_f64 *lhs, const kl_view_f64 *rhs, kl_shape *shape);
/** @copydoc kl_broadcast_shape_f64 */
kl_status kl_broadcast_shape_f64_detailed(const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                                          kl_shape *shape, kl_detail *detail);

/** y += alpha x. If alpha is 0, x is not read.
 * @param x Broadcasts to y.
 * @param y Any shape. */
kl_status kl_axpy_f32(float alpha, const kl_view_f32 *x, const kl_view_mut_f32 *y);
/** @copydoc kl_axpy_f32 */
kl_status kl_axpy_f32_detailed(float alpha, const kl_view_f32 *x, const kl_view_mut_f32 *y,
                               kl_detail *detail);

/** y += alpha x. If alpha is 0, x is not read.
 * @param x Broadcasts to y.
 * @param y Any shape. */
kl_status kl_axpy_f64(double alpha, const kl_view_f64 *x, const kl_view_mut_f64 *y);
/** @copydoc kl_axpy_f64 */
kl_status kl_axpy_f64_detailed(double alpha, const kl_view_f64 *x, const kl_view_mut_f64 *y,
                               kl_detail *detail);

/** The lesser or greater of each pair, for KL_REDUCE_MIN or _MAX, or NaN if either is.
 * @param lhs,rhs Any shapes that broadcast.
 * @param out The shape that they broadcast to. */
kl_status kl_extremum_f32(kl_reduce which, const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                          const kl_view_mut_f32 *out);
/** @copydoc kl_extremum_f32 */
kl_status kl_extremum_f32_detailed(kl_reduce which, const kl_view_f32 *lhs, const kl_view_f32 *rhs,
                                   const kl_view_mut_f32 *out, kl_detail *detail);

/** The lesser or greater of each pair, for KL_REDUCE_MIN or _MAX, or NaN if either is.
 * @param lhs,rhs Any shapes that broadcast.
 * @param out The shape that they broadcast to. */
kl_status kl_extremum_f64(kl_reduce which, const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                          const kl_view_mut_f64 *out);
/** @copydoc kl_extremum_f64 */
kl_status kl_extremum_f64_detailed(kl_reduce which, const kl_view_f64 *lhs, const kl_view_f64 *rhs,
                                   const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_extremum, written over lhs.
 * @param lhs Any shape.
 * @param rhs Broadcasts to the shape of lhs. */
kl_status kl_extremum_in_place_f32(kl_reduce which, const kl_view_mut_f32 *lhs,
                                   const kl_view_f32 *rhs);
/** @copydoc kl_extremum_in_place_f32 */
kl_status kl_extremum_in_place_f32_detailed(kl_reduce which, const kl_view_mut_f32 *lhs,
                                            const kl_view_f32 *rhs, kl_detail *detail);

/** kl_extremum, written over lhs.
 * @param lhs Any shape.
 * @param rhs Broadcasts to the shape of lhs. */
kl_status kl_extremum_in_place_f64(kl_reduce which, const kl_view_mut_f64 *lhs,
                                   const kl_view_f64 *rhs);
/** @copydoc kl_extremum_in_place_f64 */
kl_status kl_extremum_in_place_f64_detailed(kl_reduce which, const kl_view_mut_f64 *lhs,
                                            const kl_view_f64 *rhs, kl_detail *detail);

/** Applies a function to each element.
 * @param x,out One shape.
 * @param low,high The bounds of KL_CLAMP, in order. The others ignore them. */
kl_status kl_unary_f32(kl_function function, float low, float high, const kl_view_f32 *x,
                       const kl_view_mut_f32 *out);
/** @copydoc kl_unary_f32 */
kl_status kl_unary_f32_detailed(kl_function function, float low, float high, const kl_view_f32 *x,
                                const kl_view_mut_f32 *out, kl_detail *detail);

/** Applies a function to each element.
 * @param x,out One shape.
 * @param low,high The bounds of KL_CLAMP, in order. The others ignore them. */
kl_status kl_unary_f64(kl_function function, double low, double high, const kl_view_f64 *x,
                       const kl_view_mut_f64 *out);
/** @copydoc kl_unary_f64 */
kl_status kl_unary_f64_detailed(kl_function function, double low, double high, const kl_view_f64 *x,
                                const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_unary, written over x.
 * @param x Any shape. */
kl_status kl_unary_in_place_f32(kl_function function, float low, float high,
                                const kl_view_mut_f32 *x);
/** @copydoc kl_unary_in_place_f32 */
kl_status kl_unary_in_place_f32_detailed(kl_function function, float low, float high,
                                         const kl_view_mut_f32 *x, kl_detail *detail);

/** kl_unary, written over x.
 * @param x Any shape. */
kl_status kl_unary_in_place_f64(kl_function function, double low, double high,
                                const kl_view_mut_f64 *x);
/** @copydoc kl_unary_in_place_f64 */
kl_status kl_unary_in_place_f64_detailed(kl_function function, double low, double high,
                                         const kl_view_mut_f64 *x, kl_detail *detail);

/* ---- The weights of a graph convolution ----------------------------------------------------- */

/** weights[e] = 1 / sqrt(out-degree of its source * in-degree of its destination).
 * @param weights (num_edges).
 * @param scratch At least KL_GCN_NORM_SCRATCH_LEN(num_src). */
kl_status kl_gcn_norm_f32(const kl_graph *graph, const kl_view_mut_f32 *weights, uint32_t *scratch,
                          size_t scratch_len);
/** @copydoc kl_gcn_norm_f32 */
kl_status kl_gcn_norm_f32_detailed(const kl_graph *graph, const kl_view_mut_f32 *weights,
                                   uint32_t *scratch, size_t scratch_len, kl_detail *detail);

/** weights[e] = 1 / sqrt(out-degree of its source * in-degree of its destination).
 * @param weights (num_edges).
 * @param scratch At least KL_GCN_NORM_SCRATCH_LEN(num_src). */
kl_status kl_gcn_norm_f64(const kl_graph *graph, const kl_view_mut_f64 *weights, uint32_t *scratch,
                          size_t scratch_len);
/** @copydoc kl_gcn_norm_f64 */
kl_status kl_gcn_norm_f64_detailed(const kl_graph *graph, const kl_view_mut_f64 *weights,
                                   uint32_t *scratch, size_t scratch_len, kl_detail *detail);

/** Copies lists of edges with exactly one self-loop for each node, as PyG's
 * add_remaining_self_loops. The loops come last. Each has the weight of the node's last old
 * one, or else fill.
 * @param src,dst (num_edges).
 * @param weights (num_edges), or NULL for ones.
 * @param out_src,out_dst,out_weights (room), of which num_edges + num_nodes is always enough.
 * @param out_len One value, for the new number of edges. */
kl_status kl_replace_self_loops_f32(size_t num_nodes, size_t num_edges, const uint32_t *src,
                                    const uint32_t *dst, const float *weights, float fill,
                                    size_t room, uint32_t *out_src, uint32_t *out_dst,
                                    float *out_weights, size_t *out_len);
/** @copydoc kl_replace_self_loops_f32 */
kl_status kl_replace_self_loops_f32_detailed(size_t num_nodes, size_t num_edges,
                                             const uint32_t *src, const uint32_t *dst,
                                             const float *weights, float fill, size_t room,
                                             uint32_t *out_src, uint32_t *out_dst,
                                             float *out_weights, size_t *out_len,
                                             kl_detail *detail);

/** Copies lists of edges with exactly one self-loop for each node, as PyG's
 * add_remaining_self_loops. The loops come last. Each has the weight of the node's last old
 * one, or else fill.
 * @param src,dst (num_edges).
 * @param weights (num_edges), or NULL for ones.
 * @param out_src,out_dst,out_weights (room), of which num_edges + num_nodes is always enough.
 * @param out_len One value, for the new number of edges. */
kl_status kl_replace_self_loops_f64(size_t num_nodes, size_t num_edges, const uint32_t *src,
                                    const uint32_t *dst, const double *weights, double fill,
                                    size_t room, uint32_t *out_src, uint32_t *out_dst,
                                    double *out_weights, size_t *out_len);
/** @copydoc kl_replace_self_loops_f64 */
kl_status kl_replace_self_loops_f64_detailed(size_t num_nodes, size_t num_edges,
                                             const uint32_t *src, const uint32_t *dst,
                                             const double *weights, double fill, size_t room,
                                             uint32_t *out_src, uint32_t *out_dst,
                                             double *out_weights, size_t *out_len,
                                             kl_detail *detail);

/** As PyG's GCNConv: divides each weight by the square roots of the weighted in-degrees at both
 * of its ends, or makes it 0 where one is 0.
 * @param src,dst,weights (num_edges).
 * @param scratch (num_nodes). */
kl_status kl_pyg_norm_f32(size_t num_nodes, size_t num_edges, const uint32_t *src,
                          const uint32_t *dst, float *weights, float *scratch);
/** @copydoc kl_pyg_norm_f32 */
kl_status kl_pyg_norm_f32_detailed(size_t num_nodes, size_t num_edges, const uint32_t *src,
                                   const uint32_t *dst, float *weights, float *scratch,
                                   kl_detail *detail);

/** As PyG's GCNConv: divides each weight by the square roots of the weighted in-degrees at both
 * of its ends, or makes it 0 where one is 0.
 * @param src,dst,weights (num_edges).
 * @param scratch (num_nodes). */
kl_status kl_pyg_norm_f64(size_t num_nodes, size_t num_edges, const uint32_t *src,
                          const uint32_t *dst, double *weights, double *scratch);
/** @copydoc kl_pyg_norm_f64 */
kl_status kl_pyg_norm_f64_detailed(size_t num_nodes, size_t num_edges, const uint32_t *src,
                                   const uint32_t *dst, double *weights, double *scratch,
                                   kl_detail *detail);

/* ---- Matrix-vector products ----------------------------------------------------------------- */

/** y = a x.
 * @param a (m, n).
 * @param x (n).
 * @param y (m). */
kl_status kl_mv_f32(const kl_view_f32 *a, const kl_view_f32 *x, const kl_view_mut_f32 *y);
/** @copydoc kl_mv_f32 */
kl_status kl_mv_f32_detailed(const kl_view_f32 *a, const kl_view_f32 *x, const kl_view_mut_f32 *y,
                             kl_detail *detail);

/** y = a x.
 * @param a (m, n).
 * @param x (n).
 * @param y (m). */
kl_status kl_mv_f64(const kl_view_f64 *a, const kl_view_f64 *x, const kl_view_mut_f64 *y);
/** @copydoc kl_mv_f64 */
kl_status kl_mv_f64_detailed(const kl_view_f64 *a, const kl_view_f64 *x, const kl_view_mut_f64 *y,
                             kl_detail *detail);

/** y = alpha a x + beta y. If beta is 0, y is not read, and if alpha is 0, neither are a and x.
 * @param a (m, n).
 * @param x (n).
 * @param y (m). */
kl_status kl_gemv_f32(float alpha, const kl_view_f32 *a, const kl_view_f32 *x, float beta,
                      const kl_view_mut_f32 *y);
/** @copydoc kl_gemv_f32 */
kl_status kl_gemv_f32_detailed(float alpha, const kl_view_f32 *a, const kl_view_f32 *x, float beta,
                               const kl_view_mut_f32 *y, kl_detail *detail);

/** y = alpha a x + beta y. If beta is 0, y is not read, and if alpha is 0, neither are a and x.
 * @param a (m, n).
 * @param x (n).
 * @param y (m). */
kl_status kl_gemv_f64(double alpha, const kl_view_f64 *a, const kl_view_f64 *x, double beta,
                      const kl_view_mut_f64 *y);
/** @copydoc kl_gemv_f64 */
kl_status kl_gemv_f64_detailed(double alpha, const kl_view_f64 *a, const kl_view_f64 *x,
                               double beta, const kl_view_mut_f64 *y, kl_detail *detail);

/** The gradients of kl_mv.
 * @param a (m, n).
 * @param x (n).
 * @param grad_y (m).
 * @param grad_a (m, n), or NULL.
 * @param grad_x (n), or NULL. */
kl_status kl_mv_backward_f32(const kl_view_f32 *a, const kl_view_f32 *x, const kl_view_f32 *grad_y,
                             const kl_view_mut_f32 *grad_a, const kl_view_mut_f32 *grad_x);
/** @copydoc kl_mv_backward_f32 */
kl_status kl_mv_backward_f32_detailed(const kl_view_f32 *a, const kl_view_f32 *x,
                                      const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_a,
                                      const kl_view_mut_f32 *grad_x, kl_detail *detail);

/** The gradients of kl_mv.
 * @param a (m, n).
 * @param x (n).
 * @param grad_y (m).
 * @param grad_a (m, n), or NULL.
 * @param grad_x (n), or NULL. */
kl_status kl_mv_backward_f64(const kl_view_f64 *a, const kl_view_f64 *x, const kl_view_f64 *grad_y,
                             const kl_view_mut_f64 *grad_a, const kl_view_mut_f64 *grad_x);
/** @copydoc kl_mv_backward_f64 */
kl_status kl_mv_backward_f64_detailed(const kl_view_f64 *a, const kl_view_f64 *x,
                                      const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_a,
                                      const kl_view_mut_f64 *grad_x, kl_detail *detail);

/** The shape of y in kl_mv.
 * @param a (m, n).
 * @param x (n). */
kl_status kl_mv_shape_f32(const kl_view_f32 *a, const kl_view_f32 *x, kl_shape *shape);
/** @copydoc kl_mv_shape_f32 */
kl_status kl_mv_shape_f32_detailed(const kl_view_f32 *a, const kl_view_f32 *x, kl_shape *shape,
                                   kl_detail *detail);

/** The shape of y in kl_mv.
 * @param a (m, n).
 * @param x (n). */
kl_status kl_mv_shape_f64(const kl_view_f64 *a, const kl_view_f64 *x, kl_shape *shape);
/** @copydoc kl_mv_shape_f64 */
kl_status kl_mv_shape_f64_detailed(const kl_view_f64 *a, const kl_view_f64 *x, kl_shape *shape,
                                   kl_detail *detail);

/* ---- The gradients of message passing ------------------------------------------------------- */

/** The gradients of kl_gspmm on a whole graph, summed over broadcast axes.
 * @param src_feat,edge_feat As in the forward call. Only mul and div read their values.
 * @param arg The winning edges that it wrote, for min and max; otherwise NULL.
 * @param grad_out The shape of its out.
 * @param grad_src,grad_edge The shape of their operand, or NULL, and the mode is then ignored.
 * That of the operand which a copy lacks must be NULL. */
kl_status kl_gspmm_backward_f32(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                                const kl_view_u32 *arg, const kl_view_f32 *grad_out,
                                kl_grad_mode src_mode, const kl_view_mut_f32 *grad_src,
                                kl_grad_mode edge_mode, const kl_view_mut_f32 *grad_edge);
/** @copydoc kl_gspmm_backward_f32 */
kl_status kl_gspmm_backward_f32_detailed(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                         const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                                         const kl_view_u32 *arg, const kl_view_f32 *grad_out,
                                         kl_grad_mode src_mode, const kl_view_mut_f32 *grad_src,
                                         kl_grad_mode edge_mode, const kl_view_mut_f32 *grad_edge,
                                         kl_detail *detail);

/** The gradients of kl_gspmm on a whole graph, summed over broadcast axes.
 * @param src_feat,edge_feat As in the forward call. Only mul and div read their values.
 * @param arg The winning edges that it wrote, for min and max; otherwise NULL.
 * @param grad_out The shape of its out.
 * @param grad_src,grad_edge The shape of their operand, or NULL, and the mode is then ignored.
 * That of the operand which a copy lacks must be NULL. */
kl_status kl_gspmm_backward_f64(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                                const kl_view_u32 *arg, const kl_view_f64 *grad_out,
                                kl_grad_mode src_mode, const kl_view_mut_f64 *grad_src,
                                kl_grad_mode edge_mode, const kl_view_mut_f64 *grad_edge);
/** @copydoc kl_gspmm_backward_f64 */
kl_status kl_gspmm_backward_f64_detailed(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                         const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                                         const kl_view_u32 *arg, const kl_view_f64 *grad_out,
                                         kl_grad_mode src_mode, const kl_view_mut_f64 *grad_src,
                                         kl_grad_mode edge_mode, const kl_view_mut_f64 *grad_edge,
                                         kl_detail *detail);

/** The gradients of kl_gsddmm, by the rules of kl_gspmm_backward.
 * @param lhs,rhs As in the forward call.
 * @param grad_out The shape of its out.
 * @param grad_lhs,grad_rhs The shape of their operand, or NULL. */
kl_status kl_gsddmm_backward_f32(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                 const kl_view_f32 *lhs, kl_target rhs_on, const kl_view_f32 *rhs,
                                 const kl_view_f32 *grad_out, kl_grad_mode lhs_mode,
                                 const kl_view_mut_f32 *grad_lhs, kl_grad_mode rhs_mode,
                                 const kl_view_mut_f32 *grad_rhs);
/** @copydoc kl_gsddmm_backward_f32 */
kl_status kl_gsddmm_backward_f32_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                          const kl_view_f32 *lhs, kl_target rhs_on,
                                          const kl_view_f32 *rhs, const kl_view_f32 *grad_out,
                                          kl_grad_mode lhs_mode, const kl_view_mut_f32 *grad_lhs,
                                          kl_grad_mode rhs_mode, const kl_view_mut_f32 *grad_rhs,
                                          kl_detail *detail);

/** The gradients of kl_gsddmm, by the rules of kl_gspmm_backward.
 * @param lhs,rhs As in the forward call.
 * @param grad_out The shape of its out.
 * @param grad_lhs,grad_rhs The shape of their operand, or NULL. */
kl_status kl_gsddmm_backward_f64(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                 const kl_view_f64 *lhs, kl_target rhs_on, const kl_view_f64 *rhs,
                                 const kl_view_f64 *grad_out, kl_grad_mode lhs_mode,
                                 const kl_view_mut_f64 *grad_lhs, kl_grad_mode rhs_mode,
                                 const kl_view_mut_f64 *grad_rhs);
/** @copydoc kl_gsddmm_backward_f64 */
kl_status kl_gsddmm_backward_f64_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                          const kl_view_f64 *lhs, kl_target rhs_on,
                                          const kl_view_f64 *rhs, const kl_view_f64 *grad_out,
                                          kl_grad_mode lhs_mode, const kl_view_mut_f64 *grad_lhs,
                                          kl_grad_mode rhs_mode, const kl_view_mut_f64 *grad_rhs,
                                          kl_detail *detail);

/* ---- Graphs --------------------------------------------------------------------------------- */

/** Builds a graph whose edge k runs from src[k] to dst[k] and has id k. It borrows only storage.
 * @param src,dst (num_edges).
 * @param storage At least KL_GRAPH_STORAGE_LEN(num_dst, num_edges). */
kl_status kl_graph_from_coo(kl_graph *graph, size_t num_src, size_t num_dst, size_t num_edges,
                            const uint32_t *src, const uint32_t *dst, uint32_t *storage,
                            size_t storage_len);
/** @copydoc kl_graph_from_coo */
kl_status kl_graph_from_coo_detailed(kl_graph *graph, size_t num_src, size_t num_dst,
                                     size_t num_edges, const uint32_t *src, const uint32_t *dst,
                                     uint32_t *storage, size_t storage_len, kl_detail *detail);

/** Borrows compressed rows, which may live in flash: the edges into destination v come from
 * src[indptr[v]] up to before src[indptr[v + 1]].
 * @param indptr (num_dst + 1).
 * @param src (num_edges).
 * @param edge_id (num_edges), a permutation. With NULL, an edge's id is its position.
 * @param scratch At least KL_GRAPH_SCRATCH_LEN(num_edges). Without edge_id it is ignored. */
kl_status kl_graph_from_csr(kl_graph *graph, size_t num_src, size_t num_dst, size_t num_edges,
                            const uint32_t *indptr, const uint32_t *src, const uint32_t *edge_id,
                            uint32_t *scratch, size_t scratch_len);
/** @copydoc kl_graph_from_csr */
kl_status kl_graph_from_csr_detailed(kl_graph *graph, size_t num_src, size_t num_dst,
                                     size_t num_edges, const uint32_t *indptr, const uint32_t *src,
                                     const uint32_t *edge_id, uint32_t *scratch, size_t scratch_len,
                                     kl_detail *detail);

/** Borrows the result of kl_knn, as the sources of the k edges into each destination.
 * @param neighbours (num_dst, k).
 * @param indptr (num_dst + 1), which is written, and borrowed too. */
kl_status kl_graph_from_neighbours(kl_graph *graph, size_t num_src, size_t num_dst, size_t k,
                                   const uint32_t *neighbours, uint32_t *indptr);
/** @copydoc kl_graph_from_neighbours */
kl_status kl_graph_from_neighbours_detailed(kl_graph *graph, size_t num_src, size_t num_dst,
                                            size_t k, const uint32_t *neighbours, uint32_t *indptr,
                                            kl_detail *detail);

/** The destinations from begin to before end, for kl_gspmm to write just those rows. Source and
 * edge ids stay those of the whole graph. Calls that write per-edge results refuse such a part.
 * @param part May be graph itself. */
kl_status kl_graph_rows(kl_graph *part, const kl_graph *graph, size_t begin, size_t end);
/** @copydoc kl_graph_rows */
kl_status kl_graph_rows_detailed(kl_graph *part, const kl_graph *graph, size_t begin, size_t end,
                                 kl_detail *detail);

/** Every edge turned round, with its id. The result borrows only storage.
 * @param storage At least KL_GRAPH_STORAGE_LEN(num_src, num_edges). */
kl_status kl_graph_reversed(kl_graph *reversed, const kl_graph *graph, uint32_t *storage,
                            size_t storage_len);
/** @copydoc kl_graph_reversed */
kl_status kl_graph_reversed_detailed(kl_graph *reversed, const kl_graph *graph, uint32_t *storage,
                                     size_t storage_len, kl_detail *detail);

/** The same edges, numbered in the order in which they are stored, so that calls read edge
 * features in order. The result borrows the arrays of graph.
 * @param old_ids (num_edges). It gets each edge's old id, with which kl_gather brings those
 * features along. */
kl_status kl_graph_renumbered(kl_graph *renumbered, const kl_graph *graph, uint32_t *old_ids,
                              size_t old_ids_len);
/** @copydoc kl_graph_renumbered */
kl_status kl_graph_renumbered_detailed(kl_graph *renumbered, const kl_graph *graph,
                                       uint32_t *old_ids, size_t old_ids_len, kl_detail *detail);

/** One more edge from each node to itself, with id num_edges + node. Sources and destinations
 * must be equally many. The result borrows only storage.
 * @param storage At least KL_GRAPH_STORAGE_LEN(num_dst, num_edges + num_dst). */
kl_status kl_graph_with_self_loops(kl_graph *looped, const kl_graph *graph, uint32_t *storage,
                                   size_t storage_len);
/** @copydoc kl_graph_with_self_loops */
kl_status kl_graph_with_self_loops_detailed(kl_graph *looped, const kl_graph *graph,
                                            uint32_t *storage, size_t storage_len,
                                            kl_detail *detail);

/** The counts of a graph.
 * @param num_src,num_dst,num_edges One value, which is required. */
kl_status kl_graph_size(const kl_graph *graph, size_t *num_src, size_t *num_dst, size_t *num_edges);
/** @copydoc kl_graph_size */
kl_status kl_graph_size_detailed(const kl_graph *graph, size_t *num_src, size_t *num_dst,
                                 size_t *num_edges, kl_detail *detail);

/** The number of edges into each destination.
 * @param out Exactly (num_dst). */
kl_status kl_graph_in_degrees(const kl_graph *graph, uint32_t *out, size_t out_len);
/** @copydoc kl_graph_in_degrees */
kl_status kl_graph_in_degrees_detailed(const kl_graph *graph, uint32_t *out, size_t out_len,
                                       kl_detail *detail);

/** The number of edges out of each source.
 * @param out Exactly (num_src). */
kl_status kl_graph_out_degrees(const kl_graph *graph, uint32_t *out, size_t out_len);
/** @copydoc kl_graph_out_degrees */
kl_status kl_graph_out_degrees_detailed(const kl_graph *graph, uint32_t *out, size_t out_len,
                                        kl_detail *detail);

/* ---- Message passing to edges --------------------------------------------------------------- */

/** out[e] = op(lhs, rhs), each read at the source, the id or the destination of e: DGL's gsddmm.
 * @param lhs,rhs (num_src, ...), (num_edges, ...) or (num_dst, ...), as lhs_on and rhs_on say.
 * The further axes broadcast.
 * @param out (num_edges, ...). KL_OP_DOT sums over the last axis, which must be equally long in
 * both operands and has length 1 here. */
kl_status kl_gsddmm_f32(const kl_graph *graph, kl_op op, kl_target lhs_on, const kl_view_f32 *lhs,
                        kl_target rhs_on, const kl_view_f32 *rhs, const kl_view_mut_f32 *out);
/** @copydoc kl_gsddmm_f32 */
kl_status kl_gsddmm_f32_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                 const kl_view_f32 *lhs, kl_target rhs_on, const kl_view_f32 *rhs,
                                 const kl_view_mut_f32 *out, kl_detail *detail);

/** out[e] = op(lhs, rhs), each read at the source, the id or the destination of e: DGL's gsddmm.
 * @param lhs,rhs (num_src, ...), (num_edges, ...) or (num_dst, ...), as lhs_on and rhs_on say.
 * The further axes broadcast.
 * @param out (num_edges, ...). KL_OP_DOT sums over the last axis, which must be equally long in
 * both operands and has length 1 here. */
kl_status kl_gsddmm_f64(const kl_graph *graph, kl_op op, kl_target lhs_on, const kl_view_f64 *lhs,
                        kl_target rhs_on, const kl_view_f64 *rhs, const kl_view_mut_f64 *out);
/** @copydoc kl_gsddmm_f64 */
kl_status kl_gsddmm_f64_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                 const kl_view_f64 *lhs, kl_target rhs_on, const kl_view_f64 *rhs,
                                 const kl_view_mut_f64 *out, kl_detail *detail);

/** The shape of out in kl_gsddmm.
 * @param lhs,rhs (rows, ...), as lhs_on and rhs_on say. */
kl_status kl_gsddmm_shape_f32(const kl_graph *graph, kl_op op, kl_target lhs_on,
                              const kl_view_f32 *lhs, kl_target rhs_on, const kl_view_f32 *rhs,
                              kl_shape *shape);
/** @copydoc kl_gsddmm_shape_f32 */
kl_status kl_gsddmm_shape_f32_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                       const kl_view_f32 *lhs, kl_target rhs_on,
                                       const kl_view_f32 *rhs, kl_shape *shape, kl_detail *detail);

/** The shape of out in kl_gsddmm.
 * @param lhs,rhs (rows, ...), as lhs_on and rhs_on say. */
kl_status kl_gsddmm_shape_f64(const kl_graph *graph, kl_op op, kl_target lhs_on,
                              const kl_view_f64 *lhs, kl_target rhs_on, const kl_view_f64 *rhs,
                              kl_shape *shape);
/** @copydoc kl_gsddmm_shape_f64 */
kl_status kl_gsddmm_shape_f64_detailed(const kl_graph *graph, kl_op op, kl_target lhs_on,
                                       const kl_view_f64 *lhs, kl_target rhs_on,
                                       const kl_view_f64 *rhs, kl_shape *shape, kl_detail *detail);

/* ---- Message passing to nodes --------------------------------------------------------------- */

/** out[v] = reduce(op(src_feat[u], edge_feat[e])) over the edges e from u into v: DGL's gspmm. A
 * node without in-edges gets 0. KL_OP_DOT is refused.
 * @param src_feat (num_src, ...).
 * @param edge_feat (num_edges, ...). The further axes broadcast.
 * @param out (num_dst, ...).
 * @param arg The shape of out, for the winning edge ids or KL_NO_EDGE. It is optional for min
 * and max, and must be NULL otherwise. */
kl_status kl_gspmm_f32(const kl_graph *graph, kl_op op, kl_reduce reduce,
                       const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                       const kl_view_mut_f32 *out, const kl_view_mut_u32 *arg);
/** @copydoc kl_gspmm_f32 */
kl_status kl_gspmm_f32_detailed(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                const kl_view_f32 *src_feat, const kl_view_f32 *edge_feat,
                                const kl_view_mut_f32 *out, const kl_view_mut_u32 *arg,
                                kl_detail *detail);

/** out[v] = reduce(op(src_feat[u], edge_feat[e])) over the edges e from u into v: DGL's gspmm. A
 * node without in-edges gets 0. KL_OP_DOT is refused.
 * @param src_feat (num_src, ...).
 * @param edge_feat (num_edges, ...). The further axes broadcast.
 * @param out (num_dst, ...).
 * @param arg The shape of out, for the winning edge ids or KL_NO_EDGE. It is optional for min
 * and max, and must be NULL otherwise. */
kl_status kl_gspmm_f64(const kl_graph *graph, kl_op op, kl_reduce reduce,
                       const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                       const kl_view_mut_f64 *out, const kl_view_mut_u32 *arg);
/** @copydoc kl_gspmm_f64 */
kl_status kl_gspmm_f64_detailed(const kl_graph *graph, kl_op op, kl_reduce reduce,
                                const kl_view_f64 *src_feat, const kl_view_f64 *edge_feat,
                                const kl_view_mut_f64 *out, const kl_view_mut_u32 *arg,
                                kl_detail *detail);

/** The sum of kl_gspmm with KL_OP_COPY_LHS, or with weights that of KL_OP_MUL, from features in
 * bf16.
 * @param src_feat (num_src, width).
 * @param weights (num_edges), or NULL.
 * @param out (num_dst, width). */
kl_status kl_gspmm_bf16(const kl_graph *graph, const kl_view_bf16 *src_feat,
                        const kl_view_f32 *weights, const kl_view_mut_f32 *out);
/** @copydoc kl_gspmm_bf16 */
kl_status kl_gspmm_bf16_detailed(const kl_graph *graph, const kl_view_bf16 *src_feat,
                                 const kl_view_f32 *weights, const kl_view_mut_f32 *out,
                                 kl_detail *detail);

/** The shape of out in kl_gspmm.
 * @param src_feat (num_src, ...).
 * @param edge_feat (num_edges, ...). */
kl_status kl_gspmm_shape_f32(const kl_graph *graph, kl_op op, const kl_view_f32 *src_feat,
                             const kl_view_f32 *edge_feat, kl_shape *shape);
/** @copydoc kl_gspmm_shape_f32 */
kl_status kl_gspmm_shape_f32_detailed(const kl_graph *graph, kl_op op, const kl_view_f32 *src_feat,
                                      const kl_view_f32 *edge_feat, kl_shape *shape,
                                      kl_detail *detail);

/** The shape of out in kl_gspmm.
 * @param src_feat (num_src, ...).
 * @param edge_feat (num_edges, ...). */
kl_status kl_gspmm_shape_f64(const kl_graph *graph, kl_op op, const kl_view_f64 *src_feat,
                             const kl_view_f64 *edge_feat, kl_shape *shape);
/** @copydoc kl_gspmm_shape_f64 */
kl_status kl_gspmm_shape_f64_detailed(const kl_graph *graph, kl_op op, const kl_view_f64 *src_feat,
                                      const kl_view_f64 *edge_feat, kl_shape *shape,
                                      kl_detail *detail);

/* ---- The compact tier in 8 bits, whose results have the same bits on every core ------------- */

/** out = x / scale + zero_point, with halves rounded to even. NaN gives the zero point.
 * @param x,out One shape. */
kl_status kl_compact_quantize_i8(const kl_rows_f32 *x, const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_quantize_i8 */
kl_status kl_compact_quantize_i8_detailed(const kl_rows_f32 *x, const kl_rows_mut_i8 *out,
                                          kl_detail *detail);

/** out = (x - zero_point) scale.
 * @param x,out One shape. */
kl_status kl_compact_dequantize_i8(const kl_rows_i8 *x, const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_dequantize_i8 */
kl_status kl_compact_dequantize_i8_detailed(const kl_rows_i8 *x, const kl_rows_mut_f32 *out,
                                            kl_detail *detail);

/** out = x scales.
 * @param x,out One shape.
 * @param scales (len), one for each column or one for all. */
kl_status kl_compact_dequantize_sums(const kl_rows_i32 *x, const float *scales, size_t len,
                                     const kl_rows_mut_f32 *out);
/** @copydoc kl_compact_dequantize_sums */
kl_status kl_compact_dequantize_sums_detailed(const kl_rows_i32 *x, const float *scales, size_t len,
                                              const kl_rows_mut_f32 *out, kl_detail *detail);

/** Writes a layer in the form that kl_compact_linear_i8 takes, which can be stored. It refuses
 * one whose sums could reach 2^30.
 * @param packed (words), which is KL_PACKED_LEN(inputs, outputs). */
kl_status kl_compact_pack_i8(const kl_layer_i8 *layer, int32_t *packed, size_t words);
/** @copydoc kl_compact_pack_i8 */
kl_status kl_compact_pack_i8_detailed(const kl_layer_i8 *layer, int32_t *packed, size_t words,
                                      kl_detail *detail);

/** A layer with its bias and clamp, rounded as by TFLite Micro.
 * @param x (rows, inputs).
 * @param packed (words), packed for the scales of x and out.
 * @param out (rows, outputs). */
kl_status kl_compact_linear_i8(const kl_rows_i8 *x, const int32_t *packed, size_t words,
                               const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_linear_i8 */
kl_status kl_compact_linear_i8_detailed(const kl_rows_i8 *x, const int32_t *packed, size_t words,
                                        const kl_rows_mut_i8 *out, kl_detail *detail);

/** A layer's whole sums.
 * @param x,packed,out As in kl_compact_linear_i8. */
kl_status kl_compact_linear_sums_i8(const kl_rows_i8 *x, const int32_t *packed, size_t words,
                                    const kl_rows_mut_i32 *out);
/** @copydoc kl_compact_linear_sums_i8 */
kl_status kl_compact_linear_sums_i8_detailed(const kl_rows_i8 *x, const int32_t *packed,
                                             size_t words, const kl_rows_mut_i32 *out,
                                             kl_detail *detail);

/** out[v] = reduce(x[src[k]] weights[k]) over k from indptr[v] to indptr[v + 1], or 0 without
 * any. A mean divides after summing, by the sum of any weights. A sum that could overflow is
 * refused.
 * @param indptr (nodes + 1), which may be a range of a graph's.
 * @param src (num_edges).
 * @param x (rows, width).
 * @param weights (num_edges, heads), or NULL.
 * @param out (nodes, width). */
kl_status kl_compact_aggregate_i8(kl_reduce reduce, const uint32_t *indptr, size_t num_edges,
                                  const uint32_t *src, const kl_rows_i8 *x,
                                  const kl_rows_i8 *weights, const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_aggregate_i8 */
kl_status kl_compact_aggregate_i8_detailed(kl_reduce reduce, const uint32_t *indptr,
                                           size_t num_edges, const uint32_t *src,
                                           const kl_rows_i8 *x, const kl_rows_i8 *weights,
                                           const kl_rows_mut_i8 *out, kl_detail *detail);

/** The whole sums.
 * @param indptr,src,x,weights,out As in kl_compact_aggregate_i8. */
kl_status kl_compact_aggregate_sums_i8(const uint32_t *indptr, size_t num_edges,
                                       const uint32_t *src, const kl_rows_i8 *x,
                                       const kl_rows_i8 *weights, const kl_rows_mut_i32 *out);
/** @copydoc kl_compact_aggregate_sums_i8 */
kl_status kl_compact_aggregate_sums_i8_detailed(const uint32_t *indptr, size_t num_edges,
                                                const uint32_t *src, const kl_rows_i8 *x,
                                                const kl_rows_i8 *weights,
                                                const kl_rows_mut_i32 *out, kl_detail *detail);

/** Reduces all rows to one.
 * @param x (rows, width).
 * @param out (1, width). */
kl_status kl_compact_pool_i8(kl_reduce reduce, const kl_rows_i8 *x, const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_pool_i8 */
kl_status kl_compact_pool_i8_detailed(kl_reduce reduce, const kl_rows_i8 *x,
                                      const kl_rows_mut_i8 *out, kl_detail *detail);

/** out = exp(x - max) over the edges into each node. A mean with these weights is attention.
 * @param indptr (num_nodes + 1).
 * @param x (edges, heads).
 * @param out Likewise, of scale 1/255 and zero point -128. */
kl_status kl_compact_edge_softmax_i8(size_t num_nodes, const uint32_t *indptr, const kl_rows_i8 *x,
                                     const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_edge_softmax_i8 */
kl_status kl_compact_edge_softmax_i8_detailed(size_t num_nodes, const uint32_t *indptr,
                                              const kl_rows_i8 *x, const kl_rows_mut_i8 *out,
                                              kl_detail *detail);

/** out = lhs + factor rhs.
 * @param lhs,out One shape.
 * @param rhs That shape, or one row or column. */
kl_status kl_compact_add_i8(const kl_rows_i8 *lhs, float factor, const kl_rows_i8 *rhs,
                            const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_add_i8 */
kl_status kl_compact_add_i8_detailed(const kl_rows_i8 *lhs, float factor, const kl_rows_i8 *rhs,
                                     const kl_rows_mut_i8 *out, kl_detail *detail);

/** out = lhs rhs.
 * @param lhs,rhs,out As in kl_compact_add_i8. */
kl_status kl_compact_multiply_i8(const kl_rows_i8 *lhs, const kl_rows_i8 *rhs,
                                 const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_multiply_i8 */
kl_status kl_compact_multiply_i8_detailed(const kl_rows_i8 *lhs, const kl_rows_i8 *rhs,
                                          const kl_rows_mut_i8 *out, kl_detail *detail);

/** out = table[x + 128], which is any activation.
 * @param table (256).
 * @param x,out One shape. */
kl_status kl_compact_lookup_i8(const int8_t *table, const kl_rows_i8 *x, const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_lookup_i8 */
kl_status kl_compact_lookup_i8_detailed(const int8_t *table, const kl_rows_i8 *x,
                                        const kl_rows_mut_i8 *out, kl_detail *detail);

/** out[k] = x[index[k]], in the scale of out.
 * @param x (rows, width).
 * @param index (count), or NULL to copy.
 * @param out (count, width). */
kl_status kl_compact_gather_i8(const kl_rows_i8 *x, const uint32_t *index,
                               const kl_rows_mut_i8 *out);
/** @copydoc kl_compact_gather_i8 */
kl_status kl_compact_gather_i8_detailed(const kl_rows_i8 *x, const uint32_t *index,
                                        const kl_rows_mut_i8 *out, kl_detail *detail);

/* ---- Layer normalisation -------------------------------------------------------------------- */

/** (x - mean) / sqrt(variance + epsilon) * weight + bias, over the last axis.
 * @param x,out (..., n).
 * @param weight,bias (n), or NULL.
 * @param epsilon Finite and at least 0. */
kl_status kl_layer_norm_f32(const kl_view_f32 *x, const kl_view_f32 *weight,
                            const kl_view_f32 *bias, float epsilon, const kl_view_mut_f32 *out);
/** @copydoc kl_layer_norm_f32 */
kl_status kl_layer_norm_f32_detailed(const kl_view_f32 *x, const kl_view_f32 *weight,
                                     const kl_view_f32 *bias, float epsilon,
                                     const kl_view_mut_f32 *out, kl_detail *detail);

/** (x - mean) / sqrt(variance + epsilon) * weight + bias, over the last axis.
 * @param x,out (..., n).
 * @param weight,bias (n), or NULL.
 * @param epsilon Finite and at least 0. */
kl_status kl_layer_norm_f64(const kl_view_f64 *x, const kl_view_f64 *weight,
                            const kl_view_f64 *bias, double epsilon, const kl_view_mut_f64 *out);
/** @copydoc kl_layer_norm_f64 */
kl_status kl_layer_norm_f64_detailed(const kl_view_f64 *x, const kl_view_f64 *weight,
                                     const kl_view_f64 *bias, double epsilon,
                                     const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_layer_norm, written over x.
 * @param x (..., n).
 * @param weight,bias (n), or NULL. */
kl_status kl_layer_norm_in_place_f32(const kl_view_mut_f32 *x, const kl_view_f32 *weight,
                                     const kl_view_f32 *bias, float epsilon);
/** @copydoc kl_layer_norm_in_place_f32 */
kl_status kl_layer_norm_in_place_f32_detailed(const kl_view_mut_f32 *x, const kl_view_f32 *weight,
                                              const kl_view_f32 *bias, float epsilon,
                                              kl_detail *detail);

/** kl_layer_norm, written over x.
 * @param x (..., n).
 * @param weight,bias (n), or NULL. */
kl_status kl_layer_norm_in_place_f64(const kl_view_mut_f64 *x, const kl_view_f64 *weight,
                                     const kl_view_f64 *bias, double epsilon);
/** @copydoc kl_layer_norm_in_place_f64 */
kl_status kl_layer_norm_in_place_f64_detailed(const kl_view_mut_f64 *x, const kl_view_f64 *weight,
                                              const kl_view_f64 *bias, double epsilon,
                                              kl_detail *detail);

/** The gradients of kl_layer_norm from its input.
 * @param x,grad_y,grad_x (..., n).
 * @param weight,grad_weight,grad_bias (n), or NULL. */
kl_status kl_layer_norm_backward_f32(const kl_view_f32 *x, const kl_view_f32 *weight, float epsilon,
                                     const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_x,
                                     const kl_view_mut_f32 *grad_weight,
                                     const kl_view_mut_f32 *grad_bias);
/** @copydoc kl_layer_norm_backward_f32 */
kl_status kl_layer_norm_backward_f32_detailed(const kl_view_f32 *x, const kl_view_f32 *weight,
                                              float epsilon, const kl_view_f32 *grad_y,
                                              const kl_view_mut_f32 *grad_x,
                                              const kl_view_mut_f32 *grad_weight,
                                              const kl_view_mut_f32 *grad_bias, kl_detail *detail);

/** The gradients of kl_layer_norm from its input.
 * @param x,grad_y,grad_x (..., n).
 * @param weight,grad_weight,grad_bias (n), or NULL. */
kl_status kl_layer_norm_backward_f64(const kl_view_f64 *x, const kl_view_f64 *weight,
                                     double epsilon, const kl_view_f64 *grad_y,
                                     const kl_view_mut_f64 *grad_x,
                                     const kl_view_mut_f64 *grad_weight,
                                     const kl_view_mut_f64 *grad_bias);
/** @copydoc kl_layer_norm_backward_f64 */
kl_status kl_layer_norm_backward_f64_detailed(const kl_view_f64 *x, const kl_view_f64 *weight,
                                              double epsilon, const kl_view_f64 *grad_y,
                                              const kl_view_mut_f64 *grad_x,
                                              const kl_view_mut_f64 *grad_weight,
                                              const kl_view_mut_f64 *grad_bias, kl_detail *detail);

/* ---- The library itself --------------------------------------------------------------------- */

/** The KL_VERSION that the library was built with. */
const char *kl_version(void);

/** "scalar", "avx2", "avx512" or "neon": the fastest that this CPU runs, which every call uses. */
const char *kl_backend_name(void);

/** Static text, for any value. */
const char *kl_status_text(kl_status status);

/* ---- Matrix products ------------------------------------------------------------------------ */

/** c = alpha a b + beta c. If beta is 0, c is not read, and if alpha is 0, neither are a and b.
 * @param a (m, k).
 * @param b (k, n).
 * @param c (m, n). */
kl_status kl_matmul_f32(float alpha, const kl_view_f32 *a, const kl_view_f32 *b, float beta,
                        const kl_view_mut_f32 *c);
/** @copydoc kl_matmul_f32 */
kl_status kl_matmul_f32_detailed(float alpha, const kl_view_f32 *a, const kl_view_f32 *b,
                                 float beta, const kl_view_mut_f32 *c, kl_detail *detail);

/** c = alpha a b + beta c. If beta is 0, c is not read, and if alpha is 0, neither are a and b.
 * @param a (m, k).
 * @param b (k, n).
 * @param c (m, n). */
kl_status kl_matmul_f64(double alpha, const kl_view_f64 *a, const kl_view_f64 *b, double beta,
                        const kl_view_mut_f64 *c);
/** @copydoc kl_matmul_f64 */
kl_status kl_matmul_f64_detailed(double alpha, const kl_view_f64 *a, const kl_view_f64 *b,
                                 double beta, const kl_view_mut_f64 *c, kl_detail *detail);

/** The shape of c in kl_matmul.
 * @param a (m, k).
 * @param b (k, n). */
kl_status kl_matmul_shape_f32(const kl_view_f32 *a, const kl_view_f32 *b, kl_shape *shape);
/** @copydoc kl_matmul_shape_f32 */
kl_status kl_matmul_shape_f32_detailed(const kl_view_f32 *a, const kl_view_f32 *b, kl_shape *shape,
                                       kl_detail *detail);

/** The shape of c in kl_matmul.
 * @param a (m, k).
 * @param b (k, n). */
kl_status kl_matmul_shape_f64(const kl_view_f64 *a, const kl_view_f64 *b, kl_shape *shape);
/** @copydoc kl_matmul_shape_f64 */
kl_status kl_matmul_shape_f64_detailed(const kl_view_f64 *a, const kl_view_f64 *b, kl_shape *shape,
                                       kl_detail *detail);

/** y = x transpose(weight) + bias, as in PyTorch.
 * @param x (rows, inputs).
 * @param weight (outputs, inputs).
 * @param bias (outputs), or NULL.
 * @param y (rows, outputs). */
kl_status kl_linear_f32(const kl_view_f32 *x, const kl_view_f32 *weight, const kl_view_f32 *bias,
                        const kl_view_mut_f32 *y);
/** @copydoc kl_linear_f32 */
kl_status kl_linear_f32_detailed(const kl_view_f32 *x, const kl_view_f32 *weight,
                                 const kl_view_f32 *bias, const kl_view_mut_f32 *y,
                                 kl_detail *detail);

/** y = x transpose(weight) + bias, as in PyTorch.
 * @param x (rows, inputs).
 * @param weight (outputs, inputs).
 * @param bias (outputs), or NULL.
 * @param y (rows, outputs). */
kl_status kl_linear_f64(const kl_view_f64 *x, const kl_view_f64 *weight, const kl_view_f64 *bias,
                        const kl_view_mut_f64 *y);
/** @copydoc kl_linear_f64 */
kl_status kl_linear_f64_detailed(const kl_view_f64 *x, const kl_view_f64 *weight,
                                 const kl_view_f64 *bias, const kl_view_mut_f64 *y,
                                 kl_detail *detail);

/** The shape of y in kl_linear.
 * @param x (rows, inputs).
 * @param weight (outputs, inputs). */
kl_status kl_linear_shape_f32(const kl_view_f32 *x, const kl_view_f32 *weight, kl_shape *shape);
/** @copydoc kl_linear_shape_f32 */
kl_status kl_linear_shape_f32_detailed(const kl_view_f32 *x, const kl_view_f32 *weight,
                                       kl_shape *shape, kl_detail *detail);

/** The shape of y in kl_linear.
 * @param x (rows, inputs).
 * @param weight (outputs, inputs). */
kl_status kl_linear_shape_f64(const kl_view_f64 *x, const kl_view_f64 *weight, kl_shape *shape);
/** @copydoc kl_linear_shape_f64 */
kl_status kl_linear_shape_f64_detailed(const kl_view_f64 *x, const kl_view_f64 *weight,
                                       kl_shape *shape, kl_detail *detail);

/* ---- Grids ---------------------------------------------------------------------------------- */

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_f32(size_t count, kl_indexing indexing, const kl_view_f32 *inputs,
                          const kl_view_mut_f32 *outputs);
/** @copydoc kl_meshgrid_f32 */
kl_status kl_meshgrid_f32_detailed(size_t count, kl_indexing indexing, const kl_view_f32 *inputs,
                                   const kl_view_mut_f32 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_f64(size_t count, kl_indexing indexing, const kl_view_f64 *inputs,
                          const kl_view_mut_f64 *outputs);
/** @copydoc kl_meshgrid_f64 */
kl_status kl_meshgrid_f64_detailed(size_t count, kl_indexing indexing, const kl_view_f64 *inputs,
                                   const kl_view_mut_f64 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_i8(size_t count, kl_indexing indexing, const kl_view_i8 *inputs,
                         const kl_view_mut_i8 *outputs);
/** @copydoc kl_meshgrid_i8 */
kl_status kl_meshgrid_i8_detailed(size_t count, kl_indexing indexing, const kl_view_i8 *inputs,
                                  const kl_view_mut_i8 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_i16(size_t count, kl_indexing indexing, const kl_view_i16 *inputs,
                          const kl_view_mut_i16 *outputs);
/** @copydoc kl_meshgrid_i16 */
kl_status kl_meshgrid_i16_detailed(size_t count, kl_indexing indexing, const kl_view_i16 *inputs,
                                   const kl_view_mut_i16 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_i32(size_t count, kl_indexing indexing, const kl_view_i32 *inputs,
                          const kl_view_mut_i32 *outputs);
/** @copydoc kl_meshgrid_i32 */
kl_status kl_meshgrid_i32_detailed(size_t count, kl_indexing indexing, const kl_view_i32 *inputs,
                                   const kl_view_mut_i32 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_i64(size_t count, kl_indexing indexing, const kl_view_i64 *inputs,
                          const kl_view_mut_i64 *outputs);
/** @copydoc kl_meshgrid_i64 */
kl_status kl_meshgrid_i64_detailed(size_t count, kl_indexing indexing, const kl_view_i64 *inputs,
                                   const kl_view_mut_i64 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_u8(size_t count, kl_indexing indexing, const kl_view_u8 *inputs,
                         const kl_view_mut_u8 *outputs);
/** @copydoc kl_meshgrid_u8 */
kl_status kl_meshgrid_u8_detailed(size_t count, kl_indexing indexing, const kl_view_u8 *inputs,
                                  const kl_view_mut_u8 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_u16(size_t count, kl_indexing indexing, const kl_view_u16 *inputs,
                          const kl_view_mut_u16 *outputs);
/** @copydoc kl_meshgrid_u16 */
kl_status kl_meshgrid_u16_detailed(size_t count, kl_indexing indexing, const kl_view_u16 *inputs,
                                   const kl_view_mut_u16 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_u32(size_t count, kl_indexing indexing, const kl_view_u32 *inputs,
                          const kl_view_mut_u32 *outputs);
/** @copydoc kl_meshgrid_u32 */
kl_status kl_meshgrid_u32_detailed(size_t count, kl_indexing indexing, const kl_view_u32 *inputs,
                                   const kl_view_mut_u32 *outputs, kl_detail *detail);

/** outputs[k] is inputs[k], repeated along the axes of the other inputs.
 * @param inputs An array of count views, 1 to 8, each (n) or ().
 * @param outputs An array of count views, each with an axis for each input. */
kl_status kl_meshgrid_u64(size_t count, kl_indexing indexing, const kl_view_u64 *inputs,
                          const kl_view_mut_u64 *outputs);
/** @copydoc kl_meshgrid_u64 */
kl_status kl_meshgrid_u64_detailed(size_t count, kl_indexing indexing, const kl_view_u64 *inputs,
                                   const kl_view_mut_u64 *outputs, kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_f32(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_f32 *inputs, const kl_view_mut_f32 *out);
/** @copydoc kl_meshgrid_stacked_f32 */
kl_status kl_meshgrid_stacked_f32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_f32 *inputs, const kl_view_mut_f32 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_f64(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_f64 *inputs, const kl_view_mut_f64 *out);
/** @copydoc kl_meshgrid_stacked_f64 */
kl_status kl_meshgrid_stacked_f64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_f64 *inputs, const kl_view_mut_f64 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_i8(size_t count, kl_indexing indexing, kl_stack stack,
                                 const kl_view_i8 *inputs, const kl_view_mut_i8 *out);
/** @copydoc kl_meshgrid_stacked_i8 */
kl_status kl_meshgrid_stacked_i8_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                          const kl_view_i8 *inputs, const kl_view_mut_i8 *out,
                                          kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_i16(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_i16 *inputs, const kl_view_mut_i16 *out);
/** @copydoc kl_meshgrid_stacked_i16 */
kl_status kl_meshgrid_stacked_i16_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_i16 *inputs, const kl_view_mut_i16 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_i32(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_i32 *inputs, const kl_view_mut_i32 *out);
/** @copydoc kl_meshgrid_stacked_i32 */
kl_status kl_meshgrid_stacked_i32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_i32 *inputs, const kl_view_mut_i32 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_i64(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_i64 *inputs, const kl_view_mut_i64 *out);
/** @copydoc kl_meshgrid_stacked_i64 */
kl_status kl_meshgrid_stacked_i64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_i64 *inputs, const kl_view_mut_i64 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_u8(size_t count, kl_indexing indexing, kl_stack stack,
                                 const kl_view_u8 *inputs, const kl_view_mut_u8 *out);
/** @copydoc kl_meshgrid_stacked_u8 */
kl_status kl_meshgrid_stacked_u8_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                          const kl_view_u8 *inputs, const kl_view_mut_u8 *out,
                                          kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_u16(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_u16 *inputs, const kl_view_mut_u16 *out);
/** @copydoc kl_meshgrid_stacked_u16 */
kl_status kl_meshgrid_stacked_u16_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_u16 *inputs, const kl_view_mut_u16 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_u32(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_u32 *inputs, const kl_view_mut_u32 *out);
/** @copydoc kl_meshgrid_stacked_u32 */
kl_status kl_meshgrid_stacked_u32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_u32 *inputs, const kl_view_mut_u32 *out,
                                           kl_detail *detail);

/** kl_meshgrid into one view.
 * @param inputs An array of count views, 1 to 7, each (n) or ().
 * @param out (count, grid...) for KL_STACK_FIRST, and (grid..., count) for KL_STACK_LAST. */
kl_status kl_meshgrid_stacked_u64(size_t count, kl_indexing indexing, kl_stack stack,
                                  const kl_view_u64 *inputs, const kl_view_mut_u64 *out);
/** @copydoc kl_meshgrid_stacked_u64 */
kl_status kl_meshgrid_stacked_u64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                           const kl_view_u64 *inputs, const kl_view_mut_u64 *out,
                                           kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_f32(size_t count, kl_indexing indexing, const kl_view_f32 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_f32 */
kl_status kl_meshgrid_shape_f32_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_f32 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_f64(size_t count, kl_indexing indexing, const kl_view_f64 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_f64 */
kl_status kl_meshgrid_shape_f64_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_f64 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_i8(size_t count, kl_indexing indexing, const kl_view_i8 *inputs,
                               kl_shape *shape);
/** @copydoc kl_meshgrid_shape_i8 */
kl_status kl_meshgrid_shape_i8_detailed(size_t count, kl_indexing indexing,
                                        const kl_view_i8 *inputs, kl_shape *shape,
                                        kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_i16(size_t count, kl_indexing indexing, const kl_view_i16 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_i16 */
kl_status kl_meshgrid_shape_i16_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_i16 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_i32(size_t count, kl_indexing indexing, const kl_view_i32 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_i32 */
kl_status kl_meshgrid_shape_i32_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_i32 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_i64(size_t count, kl_indexing indexing, const kl_view_i64 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_i64 */
kl_status kl_meshgrid_shape_i64_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_i64 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_u8(size_t count, kl_indexing indexing, const kl_view_u8 *inputs,
                               kl_shape *shape);
/** @copydoc kl_meshgrid_shape_u8 */
kl_status kl_meshgrid_shape_u8_detailed(size_t count, kl_indexing indexing,
                                        const kl_view_u8 *inputs, kl_shape *shape,
                                        kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_u16(size_t count, kl_indexing indexing, const kl_view_u16 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_u16 */
kl_status kl_meshgrid_shape_u16_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_u16 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_u32(size_t count, kl_indexing indexing, const kl_view_u32 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_u32 */
kl_status kl_meshgrid_shape_u32_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_u32 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of each output of kl_meshgrid.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_shape_u64(size_t count, kl_indexing indexing, const kl_view_u64 *inputs,
                                kl_shape *shape);
/** @copydoc kl_meshgrid_shape_u64 */
kl_status kl_meshgrid_shape_u64_detailed(size_t count, kl_indexing indexing,
                                         const kl_view_u64 *inputs, kl_shape *shape,
                                         kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_f32(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_f32 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_f32 */
kl_status kl_meshgrid_stacked_shape_f32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_f32 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_f64(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_f64 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_f64 */
kl_status kl_meshgrid_stacked_shape_f64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_f64 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_i8(size_t count, kl_indexing indexing, kl_stack stack,
                                       const kl_view_i8 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_i8 */
kl_status kl_meshgrid_stacked_shape_i8_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                const kl_view_i8 *inputs, kl_shape *shape,
                                                kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_i16(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_i16 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_i16 */
kl_status kl_meshgrid_stacked_shape_i16_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_i16 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_i32(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_i32 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_i32 */
kl_status kl_meshgrid_stacked_shape_i32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_i32 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_i64(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_i64 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_i64 */
kl_status kl_meshgrid_stacked_shape_i64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_i64 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_u8(size_t count, kl_indexing indexing, kl_stack stack,
                                       const kl_view_u8 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_u8 */
kl_status kl_meshgrid_stacked_shape_u8_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                const kl_view_u8 *inputs, kl_shape *shape,
                                                kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_u16(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_u16 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_u16 */
kl_status kl_meshgrid_stacked_shape_u16_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_u16 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_u32(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_u32 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_u32 */
kl_status kl_meshgrid_stacked_shape_u32_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_u32 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The shape of out in kl_meshgrid_stacked.
 * @param inputs An array of count views, each (n) or (). */
kl_status kl_meshgrid_stacked_shape_u64(size_t count, kl_indexing indexing, kl_stack stack,
                                        const kl_view_u64 *inputs, kl_shape *shape);
/** @copydoc kl_meshgrid_stacked_shape_u64 */
kl_status kl_meshgrid_stacked_shape_u64_detailed(size_t count, kl_indexing indexing, kl_stack stack,
                                                 const kl_view_u64 *inputs, kl_shape *shape,
                                                 kl_detail *detail);

/** The gradient of input number `which` of kl_meshgrid, from that of its grid.
 * @param grad_grid The grid's shape, which has that axis.
 * @param grad_input The input's shape. */
kl_status kl_meshgrid_backward_f32(size_t which, kl_indexing indexing, const kl_view_f32 *grad_grid,
                                   const kl_view_mut_f32 *grad_input);
/** @copydoc kl_meshgrid_backward_f32 */
kl_status kl_meshgrid_backward_f32_detailed(size_t which, kl_indexing indexing,
                                            const kl_view_f32 *grad_grid,
                                            const kl_view_mut_f32 *grad_input, kl_detail *detail);

/** The gradient of input number `which` of kl_meshgrid, from that of its grid.
 * @param grad_grid The grid's shape, which has that axis.
 * @param grad_input The input's shape. */
kl_status kl_meshgrid_backward_f64(size_t which, kl_indexing indexing, const kl_view_f64 *grad_grid,
                                   const kl_view_mut_f64 *grad_input);
/** @copydoc kl_meshgrid_backward_f64 */
kl_status kl_meshgrid_backward_f64_detailed(size_t which, kl_indexing indexing,
                                            const kl_view_f64 *grad_grid,
                                            const kl_view_mut_f64 *grad_input, kl_detail *detail);

/* ---- Graphs from points --------------------------------------------------------------------- */

/** The k nearest points of each query, nearest first, and their squared distances. Ties go to
 * the lower index, and NaN is the farthest.
 * @param points (n, d).
 * @param queries (m, d). With NULL, the points are the queries and none is its own neighbour.
 * @param neighbours,distances (m, k). */
kl_status kl_knn_f32(const kl_view_f32 *points, const kl_view_f32 *queries,
                     const kl_view_mut_u32 *neighbours, const kl_view_mut_f32 *distances);
/** @copydoc kl_knn_f32 */
kl_status kl_knn_f32_detailed(const kl_view_f32 *points, const kl_view_f32 *queries,
                              const kl_view_mut_u32 *neighbours, const kl_view_mut_f32 *distances,
                              kl_detail *detail);

/** The k nearest points of each query, nearest first, and their squared distances. Ties go to
 * the lower index, and NaN is the farthest.
 * @param points (n, d).
 * @param queries (m, d). With NULL, the points are the queries and none is its own neighbour.
 * @param neighbours,distances (m, k). */
kl_status kl_knn_f64(const kl_view_f64 *points, const kl_view_f64 *queries,
                     const kl_view_mut_u32 *neighbours, const kl_view_mut_f64 *distances);
/** @copydoc kl_knn_f64 */
kl_status kl_knn_f64_detailed(const kl_view_f64 *points, const kl_view_f64 *queries,
                              const kl_view_mut_u32 *neighbours, const kl_view_mut_f64 *distances,
                              kl_detail *detail);

/** Builds a graph with an edge into each query from each point up to radius away, or from the
 * most nearest of those. It borrows only storage.
 * @param points,queries As in kl_knn.
 * @param storage At least KL_RADIUS_GRAPH_STORAGE_LEN(m, most).
 * @param distances At least m * most. The first ones get the squared length of each edge. */
kl_status kl_radius_graph_f32(kl_graph *graph, const kl_view_f32 *points,
                              const kl_view_f32 *queries, float radius, size_t most,
                              uint32_t *storage, size_t storage_len, float *distances,
                              size_t distances_len);
/** @copydoc kl_radius_graph_f32 */
kl_status kl_radius_graph_f32_detailed(kl_graph *graph, const kl_view_f32 *points,
                                       const kl_view_f32 *queries, float radius, size_t most,
                                       uint32_t *storage, size_t storage_len, float *distances,
                                       size_t distances_len, kl_detail *detail);

/** Builds a graph with an edge into each query from each point up to radius away, or from the
 * most nearest of those. It borrows only storage.
 * @param points,queries As in kl_knn.
 * @param storage At least KL_RADIUS_GRAPH_STORAGE_LEN(m, most).
 * @param distances At least m * most. The first ones get the squared length of each edge. */
kl_status kl_radius_graph_f64(kl_graph *graph, const kl_view_f64 *points,
                              const kl_view_f64 *queries, double radius, size_t most,
                              uint32_t *storage, size_t storage_len, double *distances,
                              size_t distances_len);
/** @copydoc kl_radius_graph_f64 */
kl_status kl_radius_graph_f64_detailed(kl_graph *graph, const kl_view_f64 *points,
                                       const kl_view_f64 *queries, double radius, size_t most,
                                       uint32_t *storage, size_t storage_len, double *distances,
                                       size_t distances_len, kl_detail *detail);

/* ---- Random fills --------------------------------------------------------------------------- */

/** Starts stream number `stream` of `seed`. Both are scrambled, to decorrelate neighbours. */
kl_status kl_rng_seed(kl_rng *rng, uint64_t seed, uint64_t stream);
/** @copydoc kl_rng_seed */
kl_status kl_rng_seed_detailed(kl_rng *rng, uint64_t seed, uint64_t stream, kl_detail *detail);

/** Without the scrambling of kl_rng_seed: word for word the PCG32 of these two values. */
kl_status kl_rng_seed_pcg(kl_rng *rng, uint64_t state, uint64_t stream);
/** @copydoc kl_rng_seed_pcg */
kl_status kl_rng_seed_pcg_detailed(kl_rng *rng, uint64_t state, uint64_t stream, kl_detail *detail);

/** Skips words in O(log n). */
kl_status kl_rng_advance(kl_rng *rng, uint64_t words);
/** @copydoc kl_rng_advance */
kl_status kl_rng_advance_detailed(kl_rng *rng, uint64_t words, kl_detail *detail);

/** Draws the next word.
 * @param word One value. */
kl_status kl_rng_next(kl_rng *rng, uint32_t *word);
/** @copydoc kl_rng_next */
kl_status kl_rng_next_detailed(kl_rng *rng, uint32_t *word, kl_detail *detail);

/** Fills from [low, high). low must be below high, by a finite difference.
 * @param out Any shape. */
kl_status kl_uniform_f32(kl_rng *rng, float low, float high, const kl_view_mut_f32 *out);
/** @copydoc kl_uniform_f32 */
kl_status kl_uniform_f32_detailed(kl_rng *rng, float low, float high, const kl_view_mut_f32 *out,
                                  kl_detail *detail);

/** Fills from [low, high). low must be below high, by a finite difference.
 * @param out Any shape. */
kl_status kl_uniform_f64(kl_rng *rng, double low, double high, const kl_view_mut_f64 *out);
/** @copydoc kl_uniform_f64 */
kl_status kl_uniform_f64_detailed(kl_rng *rng, double low, double high, const kl_view_mut_f64 *out,
                                  kl_detail *detail);

/** Fills from a normal distribution. mean and std_dev must be finite, and std_dev at least 0.
 * @param out Any shape. */
kl_status kl_normal_f32(kl_rng *rng, float mean, float std_dev, const kl_view_mut_f32 *out);
/** @copydoc kl_normal_f32 */
kl_status kl_normal_f32_detailed(kl_rng *rng, float mean, float std_dev, const kl_view_mut_f32 *out,
                                 kl_detail *detail);

/** Fills from a normal distribution. mean and std_dev must be finite, and std_dev at least 0.
 * @param out Any shape. */
kl_status kl_normal_f64(kl_rng *rng, double mean, double std_dev, const kl_view_mut_f64 *out);
/** @copydoc kl_normal_f64 */
kl_status kl_normal_f64_detailed(kl_rng *rng, double mean, double std_dev,
                                 const kl_view_mut_f64 *out, kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_f32(kl_rng *rng, float probability, const kl_view_mut_f32 *out);
/** @copydoc kl_bernoulli_f32 */
kl_status kl_bernoulli_f32_detailed(kl_rng *rng, float probability, const kl_view_mut_f32 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_f64(kl_rng *rng, float probability, const kl_view_mut_f64 *out);
/** @copydoc kl_bernoulli_f64 */
kl_status kl_bernoulli_f64_detailed(kl_rng *rng, float probability, const kl_view_mut_f64 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_i8(kl_rng *rng, float probability, const kl_view_mut_i8 *out);
/** @copydoc kl_bernoulli_i8 */
kl_status kl_bernoulli_i8_detailed(kl_rng *rng, float probability, const kl_view_mut_i8 *out,
                                   kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_i16(kl_rng *rng, float probability, const kl_view_mut_i16 *out);
/** @copydoc kl_bernoulli_i16 */
kl_status kl_bernoulli_i16_detailed(kl_rng *rng, float probability, const kl_view_mut_i16 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_i32(kl_rng *rng, float probability, const kl_view_mut_i32 *out);
/** @copydoc kl_bernoulli_i32 */
kl_status kl_bernoulli_i32_detailed(kl_rng *rng, float probability, const kl_view_mut_i32 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_i64(kl_rng *rng, float probability, const kl_view_mut_i64 *out);
/** @copydoc kl_bernoulli_i64 */
kl_status kl_bernoulli_i64_detailed(kl_rng *rng, float probability, const kl_view_mut_i64 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_u8(kl_rng *rng, float probability, const kl_view_mut_u8 *out);
/** @copydoc kl_bernoulli_u8 */
kl_status kl_bernoulli_u8_detailed(kl_rng *rng, float probability, const kl_view_mut_u8 *out,
                                   kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_u16(kl_rng *rng, float probability, const kl_view_mut_u16 *out);
/** @copydoc kl_bernoulli_u16 */
kl_status kl_bernoulli_u16_detailed(kl_rng *rng, float probability, const kl_view_mut_u16 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_u32(kl_rng *rng, float probability, const kl_view_mut_u32 *out);
/** @copydoc kl_bernoulli_u32 */
kl_status kl_bernoulli_u32_detailed(kl_rng *rng, float probability, const kl_view_mut_u32 *out,
                                    kl_detail *detail);

/** Writes 1 with a probability within [0, 1], and otherwise 0.
 * @param out Any shape. */
kl_status kl_bernoulli_u64(kl_rng *rng, float probability, const kl_view_mut_u64 *out);
/** @copydoc kl_bernoulli_u64 */
kl_status kl_bernoulli_u64_detailed(kl_rng *rng, float probability, const kl_view_mut_u64 *out,
                                    kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_i8(kl_rng *rng, int8_t low, int8_t high, const kl_view_mut_i8 *out);
/** @copydoc kl_integers_i8 */
kl_status kl_integers_i8_detailed(kl_rng *rng, int8_t low, int8_t high, const kl_view_mut_i8 *out,
                                  kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_i16(kl_rng *rng, int16_t low, int16_t high, const kl_view_mut_i16 *out);
/** @copydoc kl_integers_i16 */
kl_status kl_integers_i16_detailed(kl_rng *rng, int16_t low, int16_t high,
                                   const kl_view_mut_i16 *out, kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_i32(kl_rng *rng, int32_t low, int32_t high, const kl_view_mut_i32 *out);
/** @copydoc kl_integers_i32 */
kl_status kl_integers_i32_detailed(kl_rng *rng, int32_t low, int32_t high,
                                   const kl_view_mut_i32 *out, kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_i64(kl_rng *rng, int64_t low, int64_t high, const kl_view_mut_i64 *out);
/** @copydoc kl_integers_i64 */
kl_status kl_integers_i64_detailed(kl_rng *rng, int64_t low, int64_t high,
                                   const kl_view_mut_i64 *out, kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_u8(kl_rng *rng, uint8_t low, uint8_t high, const kl_view_mut_u8 *out);
/** @copydoc kl_integers_u8 */
kl_status kl_integers_u8_detailed(kl_rng *rng, uint8_t low, uint8_t high, const kl_view_mut_u8 *out,
                                  kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_u16(kl_rng *rng, uint16_t low, uint16_t high, const kl_view_mut_u16 *out);
/** @copydoc kl_integers_u16 */
kl_status kl_integers_u16_detailed(kl_rng *rng, uint16_t low, uint16_t high,
                                   const kl_view_mut_u16 *out, kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_u32(kl_rng *rng, uint32_t low, uint32_t high, const kl_view_mut_u32 *out);
/** @copydoc kl_integers_u32 */
kl_status kl_integers_u32_detailed(kl_rng *rng, uint32_t low, uint32_t high,
                                   const kl_view_mut_u32 *out, kl_detail *detail);

/** Fills from [low, high), without bias.
 * @param out Any shape. */
kl_status kl_integers_u64(kl_rng *rng, uint64_t low, uint64_t high, const kl_view_mut_u64 *out);
/** @copydoc kl_integers_u64 */
kl_status kl_integers_u64_detailed(kl_rng *rng, uint64_t low, uint64_t high,
                                   const kl_view_mut_u64 *out, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_f32(kl_rng *rng, const kl_view_mut_f32 *rows);
/** @copydoc kl_shuffle_f32 */
kl_status kl_shuffle_f32_detailed(kl_rng *rng, const kl_view_mut_f32 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_f64(kl_rng *rng, const kl_view_mut_f64 *rows);
/** @copydoc kl_shuffle_f64 */
kl_status kl_shuffle_f64_detailed(kl_rng *rng, const kl_view_mut_f64 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_i8(kl_rng *rng, const kl_view_mut_i8 *rows);
/** @copydoc kl_shuffle_i8 */
kl_status kl_shuffle_i8_detailed(kl_rng *rng, const kl_view_mut_i8 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_i16(kl_rng *rng, const kl_view_mut_i16 *rows);
/** @copydoc kl_shuffle_i16 */
kl_status kl_shuffle_i16_detailed(kl_rng *rng, const kl_view_mut_i16 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_i32(kl_rng *rng, const kl_view_mut_i32 *rows);
/** @copydoc kl_shuffle_i32 */
kl_status kl_shuffle_i32_detailed(kl_rng *rng, const kl_view_mut_i32 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_i64(kl_rng *rng, const kl_view_mut_i64 *rows);
/** @copydoc kl_shuffle_i64 */
kl_status kl_shuffle_i64_detailed(kl_rng *rng, const kl_view_mut_i64 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_u8(kl_rng *rng, const kl_view_mut_u8 *rows);
/** @copydoc kl_shuffle_u8 */
kl_status kl_shuffle_u8_detailed(kl_rng *rng, const kl_view_mut_u8 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_u16(kl_rng *rng, const kl_view_mut_u16 *rows);
/** @copydoc kl_shuffle_u16 */
kl_status kl_shuffle_u16_detailed(kl_rng *rng, const kl_view_mut_u16 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_u32(kl_rng *rng, const kl_view_mut_u32 *rows);
/** @copydoc kl_shuffle_u32 */
kl_status kl_shuffle_u32_detailed(kl_rng *rng, const kl_view_mut_u32 *rows, kl_detail *detail);

/** Reorders axis 0.
 * @param rows (n, ...). */
kl_status kl_shuffle_u64(kl_rng *rng, const kl_view_mut_u64 *rows);
/** @copydoc kl_shuffle_u64 */
kl_status kl_shuffle_u64_detailed(kl_rng *rng, const kl_view_mut_u64 *rows, kl_detail *detail);

/** 0 to n - 1 in random order.
 * @param out (n). */
kl_status kl_permutation(kl_rng *rng, const kl_view_mut_u32 *out);
/** @copydoc kl_permutation */
kl_status kl_permutation_detailed(kl_rng *rng, const kl_view_mut_u32 *out, kl_detail *detail);

/* ---- Evenly spaced values ------------------------------------------------------------------- */

/** Even steps from start to stop, both finite and both included.
 * @param out (n). */
kl_status kl_linspace_f32(float start, float stop, const kl_view_mut_f32 *out);
/** @copydoc kl_linspace_f32 */
kl_status kl_linspace_f32_detailed(float start, float stop, const kl_view_mut_f32 *out,
                                   kl_detail *detail);

/** Even steps from start to stop, both finite and both included.
 * @param out (n). */
kl_status kl_linspace_f64(double start, double stop, const kl_view_mut_f64 *out);
/** @copydoc kl_linspace_f64 */
kl_status kl_linspace_f64_detailed(double start, double stop, const kl_view_mut_f64 *out,
                                   kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_f32(float start, float step, const kl_view_mut_f32 *out);
/** @copydoc kl_arange_f32 */
kl_status kl_arange_f32_detailed(float start, float step, const kl_view_mut_f32 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_f64(double start, double step, const kl_view_mut_f64 *out);
/** @copydoc kl_arange_f64 */
kl_status kl_arange_f64_detailed(double start, double step, const kl_view_mut_f64 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_i8(int8_t start, int8_t step, const kl_view_mut_i8 *out);
/** @copydoc kl_arange_i8 */
kl_status kl_arange_i8_detailed(int8_t start, int8_t step, const kl_view_mut_i8 *out,
                                kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_i16(int16_t start, int16_t step, const kl_view_mut_i16 *out);
/** @copydoc kl_arange_i16 */
kl_status kl_arange_i16_detailed(int16_t start, int16_t step, const kl_view_mut_i16 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_i32(int32_t start, int32_t step, const kl_view_mut_i32 *out);
/** @copydoc kl_arange_i32 */
kl_status kl_arange_i32_detailed(int32_t start, int32_t step, const kl_view_mut_i32 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_i64(int64_t start, int64_t step, const kl_view_mut_i64 *out);
/** @copydoc kl_arange_i64 */
kl_status kl_arange_i64_detailed(int64_t start, int64_t step, const kl_view_mut_i64 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_u8(uint8_t start, uint8_t step, const kl_view_mut_u8 *out);
/** @copydoc kl_arange_u8 */
kl_status kl_arange_u8_detailed(uint8_t start, uint8_t step, const kl_view_mut_u8 *out,
                                kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_u16(uint16_t start, uint16_t step, const kl_view_mut_u16 *out);
/** @copydoc kl_arange_u16 */
kl_status kl_arange_u16_detailed(uint16_t start, uint16_t step, const kl_view_mut_u16 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_u32(uint32_t start, uint32_t step, const kl_view_mut_u32 *out);
/** @copydoc kl_arange_u32 */
kl_status kl_arange_u32_detailed(uint32_t start, uint32_t step, const kl_view_mut_u32 *out,
                                 kl_detail *detail);

/** out[i] = start + i * step, which must fit the type.
 * @param out (n). */
kl_status kl_arange_u64(uint64_t start, uint64_t step, const kl_view_mut_u64 *out);
/** @copydoc kl_arange_u64 */
kl_status kl_arange_u64_detailed(uint64_t start, uint64_t step, const kl_view_mut_u64 *out,
                                 kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_f32(float start, float stop, float step, size_t *len);
/** @copydoc kl_arange_len_f32 */
kl_status kl_arange_len_f32_detailed(float start, float stop, float step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_f64(double start, double stop, double step, size_t *len);
/** @copydoc kl_arange_len_f64 */
kl_status kl_arange_len_f64_detailed(double start, double stop, double step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_i8(int8_t start, int8_t stop, int8_t step, size_t *len);
/** @copydoc kl_arange_len_i8 */
kl_status kl_arange_len_i8_detailed(int8_t start, int8_t stop, int8_t step, size_t *len,
                                    kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_i16(int16_t start, int16_t stop, int16_t step, size_t *len);
/** @copydoc kl_arange_len_i16 */
kl_status kl_arange_len_i16_detailed(int16_t start, int16_t stop, int16_t step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_i32(int32_t start, int32_t stop, int32_t step, size_t *len);
/** @copydoc kl_arange_len_i32 */
kl_status kl_arange_len_i32_detailed(int32_t start, int32_t stop, int32_t step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_i64(int64_t start, int64_t stop, int64_t step, size_t *len);
/** @copydoc kl_arange_len_i64 */
kl_status kl_arange_len_i64_detailed(int64_t start, int64_t stop, int64_t step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_u8(uint8_t start, uint8_t stop, uint8_t step, size_t *len);
/** @copydoc kl_arange_len_u8 */
kl_status kl_arange_len_u8_detailed(uint8_t start, uint8_t stop, uint8_t step, size_t *len,
                                    kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_u16(uint16_t start, uint16_t stop, uint16_t step, size_t *len);
/** @copydoc kl_arange_len_u16 */
kl_status kl_arange_len_u16_detailed(uint16_t start, uint16_t stop, uint16_t step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_u32(uint32_t start, uint32_t stop, uint32_t step, size_t *len);
/** @copydoc kl_arange_len_u32 */
kl_status kl_arange_len_u32_detailed(uint32_t start, uint32_t stop, uint32_t step, size_t *len,
                                     kl_detail *detail);

/** NumPy's n for kl_arange, ceil((stop - start) / step). In floats, rounding can make the last
 * of those n values reach stop.
 * @param len One value. */
kl_status kl_arange_len_u64(uint64_t start, uint64_t stop, uint64_t step, size_t *len);
/** @copydoc kl_arange_len_u64 */
kl_status kl_arange_len_u64_detailed(uint64_t start, uint64_t stop, uint64_t step, size_t *len,
                                     kl_detail *detail);

/* ---- Ranks ---------------------------------------------------------------------------------- */

/** KL_RANK_FAST_SCRATCH_LEN, as a function. */
size_t kl_rank_fast_scratch_len(size_t lane_len);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_f32_f32(const kl_view_f32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_f32_f32 */
kl_status kl_rank_f32_f32_detailed(const kl_view_f32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_f32_f64(const kl_view_f32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_f32_f64 */
kl_status kl_rank_f32_f64_detailed(const kl_view_f32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_f64_f32(const kl_view_f64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_f64_f32 */
kl_status kl_rank_f64_f32_detailed(const kl_view_f64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_f64_f64(const kl_view_f64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_f64_f64 */
kl_status kl_rank_f64_f64_detailed(const kl_view_f64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i8_f32(const kl_view_i8 *x, size_t axis, const kl_rank_options *options,
                         const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i8_f32 */
kl_status kl_rank_i8_f32_detailed(const kl_view_i8 *x, size_t axis, const kl_rank_options *options,
                                  const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i8_f64(const kl_view_i8 *x, size_t axis, const kl_rank_options *options,
                         const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i8_f64 */
kl_status kl_rank_i8_f64_detailed(const kl_view_i8 *x, size_t axis, const kl_rank_options *options,
                                  const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i16_f32(const kl_view_i16 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i16_f32 */
kl_status kl_rank_i16_f32_detailed(const kl_view_i16 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i16_f64(const kl_view_i16 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i16_f64 */
kl_status kl_rank_i16_f64_detailed(const kl_view_i16 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i32_f32(const kl_view_i32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i32_f32 */
kl_status kl_rank_i32_f32_detailed(const kl_view_i32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i32_f64(const kl_view_i32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i32_f64 */
kl_status kl_rank_i32_f64_detailed(const kl_view_i32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i64_f32(const kl_view_i64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i64_f32 */
kl_status kl_rank_i64_f32_detailed(const kl_view_i64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_i64_f64(const kl_view_i64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_i64_f64 */
kl_status kl_rank_i64_f64_detailed(const kl_view_i64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u8_f32(const kl_view_u8 *x, size_t axis, const kl_rank_options *options,
                         const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u8_f32 */
kl_status kl_rank_u8_f32_detailed(const kl_view_u8 *x, size_t axis, const kl_rank_options *options,
                                  const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u8_f64(const kl_view_u8 *x, size_t axis, const kl_rank_options *options,
                         const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u8_f64 */
kl_status kl_rank_u8_f64_detailed(const kl_view_u8 *x, size_t axis, const kl_rank_options *options,
                                  const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u16_f32(const kl_view_u16 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u16_f32 */
kl_status kl_rank_u16_f32_detailed(const kl_view_u16 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u16_f64(const kl_view_u16 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u16_f64 */
kl_status kl_rank_u16_f64_detailed(const kl_view_u16 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u32_f32(const kl_view_u32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u32_f32 */
kl_status kl_rank_u32_f32_detailed(const kl_view_u32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u32_f64(const kl_view_u32 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u32_f64 */
kl_status kl_rank_u32_f64_detailed(const kl_view_u32 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u64_f32(const kl_view_u64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u64_f32 */
kl_status kl_rank_u64_f32_detailed(const kl_view_u64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f32 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** Each element's rank within its lane along axis, from 1, as in pandas.
 * @param x,out One shape.
 * @param options NULL means all zero.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_rank_u64_f64(const kl_view_u64 *x, size_t axis, const kl_rank_options *options,
                          const kl_view_mut_f64 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_rank_u64_f64 */
kl_status kl_rank_u64_f64_detailed(const kl_view_u64 *x, size_t axis,
                                   const kl_rank_options *options, const kl_view_mut_f64 *out,
                                   uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_f32(const kl_view_f32 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_f32 */
kl_status kl_argsort_f32_detailed(const kl_view_f32 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_f64(const kl_view_f64 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_f64 */
kl_status kl_argsort_f64_detailed(const kl_view_f64 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_i8(const kl_view_i8 *x, size_t axis, int32_t descending,
                        const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_i8 */
kl_status kl_argsort_i8_detailed(const kl_view_i8 *x, size_t axis, int32_t descending,
                                 const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                 kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_i16(const kl_view_i16 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_i16 */
kl_status kl_argsort_i16_detailed(const kl_view_i16 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_i32(const kl_view_i32 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_i32 */
kl_status kl_argsort_i32_detailed(const kl_view_i32 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_i64(const kl_view_i64 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_i64 */
kl_status kl_argsort_i64_detailed(const kl_view_i64 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_u8(const kl_view_u8 *x, size_t axis, int32_t descending,
                        const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_u8 */
kl_status kl_argsort_u8_detailed(const kl_view_u8 *x, size_t axis, int32_t descending,
                                 const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                 kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_u16(const kl_view_u16 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_u16 */
kl_status kl_argsort_u16_detailed(const kl_view_u16 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_u32(const kl_view_u32 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_u32 */
kl_status kl_argsort_u32_detailed(const kl_view_u32 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The indices that sort each lane along axis. Equal values keep their order and NaNs come last.
 * @param x,out One shape.
 * @param descending 0 or 1.
 * @param scratch At least KL_RANK_SCRATCH_LEN(x->shape[axis]). */
kl_status kl_argsort_u64(const kl_view_u64 *x, size_t axis, int32_t descending,
                         const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_argsort_u64 */
kl_status kl_argsort_u64_detailed(const kl_view_u64 *x, size_t axis, int32_t descending,
                                  const kl_view_mut_u32 *out, uint64_t *scratch, size_t scratch_len,
                                  kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_f32_f32(const kl_view_f32 *x, const kl_view_f32 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_f32_f32 */
kl_status kl_spearman_f32_f32_detailed(const kl_view_f32 *x, const kl_view_f32 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_f32_f64(const kl_view_f32 *x, const kl_view_f32 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_f32_f64 */
kl_status kl_spearman_f32_f64_detailed(const kl_view_f32 *x, const kl_view_f32 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_f64_f32(const kl_view_f64 *x, const kl_view_f64 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_f64_f32 */
kl_status kl_spearman_f64_f32_detailed(const kl_view_f64 *x, const kl_view_f64 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_f64_f64(const kl_view_f64 *x, const kl_view_f64 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_f64_f64 */
kl_status kl_spearman_f64_f64_detailed(const kl_view_f64 *x, const kl_view_f64 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i8_f32(const kl_view_i8 *x, const kl_view_i8 *y, float *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i8_f32 */
kl_status kl_spearman_i8_f32_detailed(const kl_view_i8 *x, const kl_view_i8 *y, float *out,
                                      uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i8_f64(const kl_view_i8 *x, const kl_view_i8 *y, double *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i8_f64 */
kl_status kl_spearman_i8_f64_detailed(const kl_view_i8 *x, const kl_view_i8 *y, double *out,
                                      uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i16_f32(const kl_view_i16 *x, const kl_view_i16 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i16_f32 */
kl_status kl_spearman_i16_f32_detailed(const kl_view_i16 *x, const kl_view_i16 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i16_f64(const kl_view_i16 *x, const kl_view_i16 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i16_f64 */
kl_status kl_spearman_i16_f64_detailed(const kl_view_i16 *x, const kl_view_i16 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i32_f32(const kl_view_i32 *x, const kl_view_i32 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i32_f32 */
kl_status kl_spearman_i32_f32_detailed(const kl_view_i32 *x, const kl_view_i32 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i32_f64(const kl_view_i32 *x, const kl_view_i32 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i32_f64 */
kl_status kl_spearman_i32_f64_detailed(const kl_view_i32 *x, const kl_view_i32 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i64_f32(const kl_view_i64 *x, const kl_view_i64 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i64_f32 */
kl_status kl_spearman_i64_f32_detailed(const kl_view_i64 *x, const kl_view_i64 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_i64_f64(const kl_view_i64 *x, const kl_view_i64 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_i64_f64 */
kl_status kl_spearman_i64_f64_detailed(const kl_view_i64 *x, const kl_view_i64 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u8_f32(const kl_view_u8 *x, const kl_view_u8 *y, float *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u8_f32 */
kl_status kl_spearman_u8_f32_detailed(const kl_view_u8 *x, const kl_view_u8 *y, float *out,
                                      uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u8_f64(const kl_view_u8 *x, const kl_view_u8 *y, double *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u8_f64 */
kl_status kl_spearman_u8_f64_detailed(const kl_view_u8 *x, const kl_view_u8 *y, double *out,
                                      uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u16_f32(const kl_view_u16 *x, const kl_view_u16 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u16_f32 */
kl_status kl_spearman_u16_f32_detailed(const kl_view_u16 *x, const kl_view_u16 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u16_f64(const kl_view_u16 *x, const kl_view_u16 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u16_f64 */
kl_status kl_spearman_u16_f64_detailed(const kl_view_u16 *x, const kl_view_u16 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u32_f32(const kl_view_u32 *x, const kl_view_u32 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u32_f32 */
kl_status kl_spearman_u32_f32_detailed(const kl_view_u32 *x, const kl_view_u32 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u32_f64(const kl_view_u32 *x, const kl_view_u32 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u32_f64 */
kl_status kl_spearman_u32_f64_detailed(const kl_view_u32 *x, const kl_view_u32 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u64_f32(const kl_view_u64 *x, const kl_view_u64 *y, float *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u64_f32 */
kl_status kl_spearman_u64_f32_detailed(const kl_view_u64 *x, const kl_view_u64 *y, float *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** The rank correlation of two series. Pairs with a NaN are dropped, and a constant series gives
 * NaN.
 * @param x,y (samples).
 * @param out One value.
 * @param scratch At least KL_SPEARMAN_SCRATCH_LEN(samples). */
kl_status kl_spearman_u64_f64(const kl_view_u64 *x, const kl_view_u64 *y, double *out,
                              uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_u64_f64 */
kl_status kl_spearman_u64_f64_detailed(const kl_view_u64 *x, const kl_view_u64 *y, double *out,
                                       uint64_t *scratch, size_t scratch_len, kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_f32_f32(const kl_view_f32 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_f32_f32 */
kl_status kl_spearman_matrix_f32_f32_detailed(const kl_view_f32 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_f32_f64(const kl_view_f32 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_f32_f64 */
kl_status kl_spearman_matrix_f32_f64_detailed(const kl_view_f32 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_f64_f32(const kl_view_f64 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_f64_f32 */
kl_status kl_spearman_matrix_f64_f32_detailed(const kl_view_f64 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_f64_f64(const kl_view_f64 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_f64_f64 */
kl_status kl_spearman_matrix_f64_f64_detailed(const kl_view_f64 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i8_f32(const kl_view_i8 *x, const kl_view_mut_f32 *out,
                                    uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i8_f32 */
kl_status kl_spearman_matrix_i8_f32_detailed(const kl_view_i8 *x, const kl_view_mut_f32 *out,
                                             uint64_t *scratch, size_t scratch_len,
                                             kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i8_f64(const kl_view_i8 *x, const kl_view_mut_f64 *out,
                                    uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i8_f64 */
kl_status kl_spearman_matrix_i8_f64_detailed(const kl_view_i8 *x, const kl_view_mut_f64 *out,
                                             uint64_t *scratch, size_t scratch_len,
                                             kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i16_f32(const kl_view_i16 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i16_f32 */
kl_status kl_spearman_matrix_i16_f32_detailed(const kl_view_i16 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i16_f64(const kl_view_i16 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i16_f64 */
kl_status kl_spearman_matrix_i16_f64_detailed(const kl_view_i16 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i32_f32(const kl_view_i32 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i32_f32 */
kl_status kl_spearman_matrix_i32_f32_detailed(const kl_view_i32 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i32_f64(const kl_view_i32 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i32_f64 */
kl_status kl_spearman_matrix_i32_f64_detailed(const kl_view_i32 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i64_f32(const kl_view_i64 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i64_f32 */
kl_status kl_spearman_matrix_i64_f32_detailed(const kl_view_i64 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_i64_f64(const kl_view_i64 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_i64_f64 */
kl_status kl_spearman_matrix_i64_f64_detailed(const kl_view_i64 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u8_f32(const kl_view_u8 *x, const kl_view_mut_f32 *out,
                                    uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u8_f32 */
kl_status kl_spearman_matrix_u8_f32_detailed(const kl_view_u8 *x, const kl_view_mut_f32 *out,
                                             uint64_t *scratch, size_t scratch_len,
                                             kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u8_f64(const kl_view_u8 *x, const kl_view_mut_f64 *out,
                                    uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u8_f64 */
kl_status kl_spearman_matrix_u8_f64_detailed(const kl_view_u8 *x, const kl_view_mut_f64 *out,
                                             uint64_t *scratch, size_t scratch_len,
                                             kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u16_f32(const kl_view_u16 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u16_f32 */
kl_status kl_spearman_matrix_u16_f32_detailed(const kl_view_u16 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u16_f64(const kl_view_u16 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u16_f64 */
kl_status kl_spearman_matrix_u16_f64_detailed(const kl_view_u16 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u32_f32(const kl_view_u32 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u32_f32 */
kl_status kl_spearman_matrix_u32_f32_detailed(const kl_view_u32 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u32_f64(const kl_view_u32 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u32_f64 */
kl_status kl_spearman_matrix_u32_f64_detailed(const kl_view_u32 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u64_f32(const kl_view_u64 *x, const kl_view_mut_f32 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u64_f32 */
kl_status kl_spearman_matrix_u64_f32_detailed(const kl_view_u64 *x, const kl_view_mut_f32 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/** kl_spearman of each pair of columns.
 * @param x (samples, channels).
 * @param out (channels, channels).
 * @param scratch At least KL_SPEARMAN_MATRIX_SCRATCH_LEN(samples, channels). */
kl_status kl_spearman_matrix_u64_f64(const kl_view_u64 *x, const kl_view_mut_f64 *out,
                                     uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_spearman_matrix_u64_f64 */
kl_status kl_spearman_matrix_u64_f64_detailed(const kl_view_u64 *x, const kl_view_mut_f64 *out,
                                              uint64_t *scratch, size_t scratch_len,
                                              kl_detail *detail);

/* ---- Reductions along an axis --------------------------------------------------------------- */

/** The sum, mean, min or max along an axis, or 0 if it is empty.
 * @param x Any shape with that axis.
 * @param out That shape without it. */
kl_status kl_reduce_axis_f32(const kl_view_f32 *x, size_t axis, kl_reduce reduce,
                             const kl_view_mut_f32 *out);
/** @copydoc kl_reduce_axis_f32 */
kl_status kl_reduce_axis_f32_detailed(const kl_view_f32 *x, size_t axis, kl_reduce reduce,
                                      const kl_view_mut_f32 *out, kl_detail *detail);

/** The sum, mean, min or max along an axis, or 0 if it is empty.
 * @param x Any shape with that axis.
 * @param out That shape without it. */
kl_status kl_reduce_axis_f64(const kl_view_f64 *x, size_t axis, kl_reduce reduce,
                             const kl_view_mut_f64 *out);
/** @copydoc kl_reduce_axis_f64 */
kl_status kl_reduce_axis_f64_detailed(const kl_view_f64 *x, size_t axis, kl_reduce reduce,
                                      const kl_view_mut_f64 *out, kl_detail *detail);

/** The shape of out in kl_reduce_axis and kl_argmax.
 * @param x Any shape with that axis. */
kl_status kl_reduce_axis_shape_f32(const kl_view_f32 *x, size_t axis, kl_shape *shape);
/** @copydoc kl_reduce_axis_shape_f32 */
kl_status kl_reduce_axis_shape_f32_detailed(const kl_view_f32 *x, size_t axis, kl_shape *shape,
                                            kl_detail *detail);

/** The shape of out in kl_reduce_axis and kl_argmax.
 * @param x Any shape with that axis. */
kl_status kl_reduce_axis_shape_f64(const kl_view_f64 *x, size_t axis, kl_shape *shape);
/** @copydoc kl_reduce_axis_shape_f64 */
kl_status kl_reduce_axis_shape_f64_detailed(const kl_view_f64 *x, size_t axis, kl_shape *shape,
                                            kl_detail *detail);

/** The index of the first NaN or else the first maximum along an axis, or UINT32_MAX if it is
 * empty.
 * @param x Any shape with that axis.
 * @param out That shape without it. */
kl_status kl_argmax_f32(const kl_view_f32 *x, size_t axis, const kl_view_mut_u32 *out);
/** @copydoc kl_argmax_f32 */
kl_status kl_argmax_f32_detailed(const kl_view_f32 *x, size_t axis, const kl_view_mut_u32 *out,
                                 kl_detail *detail);

/** The index of the first NaN or else the first maximum along an axis, or UINT32_MAX if it is
 * empty.
 * @param x Any shape with that axis.
 * @param out That shape without it. */
kl_status kl_argmax_f64(const kl_view_f64 *x, size_t axis, const kl_view_mut_u32 *out);
/** @copydoc kl_argmax_f64 */
kl_status kl_argmax_f64_detailed(const kl_view_f64 *x, size_t axis, const kl_view_mut_u32 *out,
                                 kl_detail *detail);

/* ---- Segments and rows ---------------------------------------------------------------------- */

/** out[s] reduces the rows of x from indptr[s] to before indptr[s + 1], or is 0 without any.
 * @param indptr (num_segments + 1), rising from 0 to rows.
 * @param x (rows, ...).
 * @param out (num_segments, ...).
 * @param arg The shape of out, for the winning rows as in kl_gspmm. */
kl_status kl_segment_reduce_f32(const uint32_t *indptr, size_t num_segments, kl_reduce reduce,
                                const kl_view_f32 *x, const kl_view_mut_f32 *out,
                                const kl_view_mut_u32 *arg);
/** @copydoc kl_segment_reduce_f32 */
kl_status kl_segment_reduce_f32_detailed(const uint32_t *indptr, size_t num_segments,
                                         kl_reduce reduce, const kl_view_f32 *x,
                                         const kl_view_mut_f32 *out, const kl_view_mut_u32 *arg,
                                         kl_detail *detail);

/** out[s] reduces the rows of x from indptr[s] to before indptr[s + 1], or is 0 without any.
 * @param indptr (num_segments + 1), rising from 0 to rows.
 * @param x (rows, ...).
 * @param out (num_segments, ...).
 * @param arg The shape of out, for the winning rows as in kl_gspmm. */
kl_status kl_segment_reduce_f64(const uint32_t *indptr, size_t num_segments, kl_reduce reduce,
                                const kl_view_f64 *x, const kl_view_mut_f64 *out,
                                const kl_view_mut_u32 *arg);
/** @copydoc kl_segment_reduce_f64 */
kl_status kl_segment_reduce_f64_detailed(const uint32_t *indptr, size_t num_segments,
                                         kl_reduce reduce, const kl_view_f64 *x,
                                         const kl_view_mut_f64 *out, const kl_view_mut_u32 *arg,
                                         kl_detail *detail);

/** Writes the gradient of kl_segment_reduce.
 * @param indptr (num_segments + 1).
 * @param arg The winning rows, for min and max; otherwise NULL.
 * @param grad_out (num_segments, ...).
 * @param grad_x (rows, ...). */
kl_status kl_segment_reduce_backward_f32(const uint32_t *indptr, size_t num_segments,
                                         kl_reduce reduce, const kl_view_u32 *arg,
                                         const kl_view_f32 *grad_out,
                                         const kl_view_mut_f32 *grad_x);
/** @copydoc kl_segment_reduce_backward_f32 */
kl_status kl_segment_reduce_backward_f32_detailed(const uint32_t *indptr, size_t num_segments,
                                                  kl_reduce reduce, const kl_view_u32 *arg,
                                                  const kl_view_f32 *grad_out,
                                                  const kl_view_mut_f32 *grad_x, kl_detail *detail);

/** Writes the gradient of kl_segment_reduce.
 * @param indptr (num_segments + 1).
 * @param arg The winning rows, for min and max; otherwise NULL.
 * @param grad_out (num_segments, ...).
 * @param grad_x (rows, ...). */
kl_status kl_segment_reduce_backward_f64(const uint32_t *indptr, size_t num_segments,
                                         kl_reduce reduce, const kl_view_u32 *arg,
                                         const kl_view_f64 *grad_out,
                                         const kl_view_mut_f64 *grad_x);
/** @copydoc kl_segment_reduce_backward_f64 */
kl_status kl_segment_reduce_backward_f64_detailed(const uint32_t *indptr, size_t num_segments,
                                                  kl_reduce reduce, const kl_view_u32 *arg,
                                                  const kl_view_f64 *grad_out,
                                                  const kl_view_mut_f64 *grad_x, kl_detail *detail);

/** The shape of out in kl_segment_reduce.
 * @param indptr (num_segments + 1).
 * @param x (rows, ...). */
kl_status kl_segment_reduce_shape_f32(const uint32_t *indptr, size_t num_segments,
                                      const kl_view_f32 *x, kl_shape *shape);
/** @copydoc kl_segment_reduce_shape_f32 */
kl_status kl_segment_reduce_shape_f32_detailed(const uint32_t *indptr, size_t num_segments,
                                               const kl_view_f32 *x, kl_shape *shape,
                                               kl_detail *detail);

/** The shape of out in kl_segment_reduce.
 * @param indptr (num_segments + 1).
 * @param x (rows, ...). */
kl_status kl_segment_reduce_shape_f64(const uint32_t *indptr, size_t num_segments,
                                      const kl_view_f64 *x, kl_shape *shape);
/** @copydoc kl_segment_reduce_shape_f64 */
kl_status kl_segment_reduce_shape_f64_detailed(const uint32_t *indptr, size_t num_segments,
                                               const kl_view_f64 *x, kl_shape *shape,
                                               kl_detail *detail);

/** out[k] = x[index[k]].
 * @param x (rows, ...).
 * @param index (count).
 * @param out (count, ...). */
kl_status kl_gather_f32(const kl_view_f32 *x, const uint32_t *index, size_t count,
                        const kl_view_mut_f32 *out);
/** @copydoc kl_gather_f32 */
kl_status kl_gather_f32_detailed(const kl_view_f32 *x, const uint32_t *index, size_t count,
                                 const kl_view_mut_f32 *out, kl_detail *detail);

/** out[k] = x[index[k]].
 * @param x (rows, ...).
 * @param index (count).
 * @param out (count, ...). */
kl_status kl_gather_f64(const kl_view_f64 *x, const uint32_t *index, size_t count,
                        const kl_view_mut_f64 *out);
/** @copydoc kl_gather_f64 */
kl_status kl_gather_f64_detailed(const kl_view_f64 *x, const uint32_t *index, size_t count,
                                 const kl_view_mut_f64 *out, kl_detail *detail);

/** The shape of out in kl_gather.
 * @param x (rows, ...). */
kl_status kl_gather_shape_f32(const kl_view_f32 *x, size_t count, kl_shape *shape);
/** @copydoc kl_gather_shape_f32 */
kl_status kl_gather_shape_f32_detailed(const kl_view_f32 *x, size_t count, kl_shape *shape,
                                       kl_detail *detail);

/** The shape of out in kl_gather.
 * @param x (rows, ...). */
kl_status kl_gather_shape_f64(const kl_view_f64 *x, size_t count, kl_shape *shape);
/** @copydoc kl_gather_shape_f64 */
kl_status kl_gather_shape_f64_detailed(const kl_view_f64 *x, size_t count, kl_shape *shape,
                                       kl_detail *detail);

/** out[index[k]] += x[k].
 * @param x (count, ...).
 * @param index (count).
 * @param out (rows, ...). */
kl_status kl_scatter_add_f32(const kl_view_f32 *x, const uint32_t *index, size_t count,
                             const kl_view_mut_f32 *out);
/** @copydoc kl_scatter_add_f32 */
kl_status kl_scatter_add_f32_detailed(const kl_view_f32 *x, const uint32_t *index, size_t count,
                                      const kl_view_mut_f32 *out, kl_detail *detail);

/** out[index[k]] += x[k].
 * @param x (count, ...).
 * @param index (count).
 * @param out (rows, ...). */
kl_status kl_scatter_add_f64(const kl_view_f64 *x, const uint32_t *index, size_t count,
                             const kl_view_mut_f64 *out);
/** @copydoc kl_scatter_add_f64 */
kl_status kl_scatter_add_f64_detailed(const kl_view_f64 *x, const uint32_t *index, size_t count,
                                      const kl_view_mut_f64 *out, kl_detail *detail);

/* ---- Samplers ------------------------------------------------------------------------------- */

/** Draws from exponential distributions.
 * @param scale The means, finite and above 0. It broadcasts to out.
 * @param out Any shape. */
kl_status kl_exponential_f32(kl_rng *rng, const kl_view_f32 *scale, const kl_view_mut_f32 *out);
/** @copydoc kl_exponential_f32 */
kl_status kl_exponential_f32_detailed(kl_rng *rng, const kl_view_f32 *scale,
                                      const kl_view_mut_f32 *out, kl_detail *detail);

/** Draws from exponential distributions.
 * @param scale The means, finite and above 0. It broadcasts to out.
 * @param out Any shape. */
kl_status kl_exponential_f64(kl_rng *rng, const kl_view_f64 *scale, const kl_view_mut_f64 *out);
/** @copydoc kl_exponential_f64 */
kl_status kl_exponential_f64_detailed(kl_rng *rng, const kl_view_f64 *scale,
                                      const kl_view_mut_f64 *out, kl_detail *detail);

/** Draws from gamma distributions. No value is 0.
 * @param shape,scale Finite and above 0. They broadcast to out.
 * @param out Any shape. */
kl_status kl_gamma_f32(kl_rng *rng, const kl_view_f32 *shape, const kl_view_f32 *scale,
                       const kl_view_mut_f32 *out);
/** @copydoc kl_gamma_f32 */
kl_status kl_gamma_f32_detailed(kl_rng *rng, const kl_view_f32 *shape, const kl_view_f32 *scale,
                                const kl_view_mut_f32 *out, kl_detail *detail);

/** Draws from gamma distributions. No value is 0.
 * @param shape,scale Finite and above 0. They broadcast to out.
 * @param out Any shape. */
kl_status kl_gamma_f64(kl_rng *rng, const kl_view_f64 *shape, const kl_view_f64 *scale,
                       const kl_view_mut_f64 *out);
/** @copydoc kl_gamma_f64 */
kl_status kl_gamma_f64_detailed(kl_rng *rng, const kl_view_f64 *shape, const kl_view_f64 *scale,
                                const kl_view_mut_f64 *out, kl_detail *detail);

/** Draws from beta distributions. No value is 0 or 1.
 * @param alpha,beta Finite and above 0. They broadcast to out.
 * @param out Any shape. */
kl_status kl_beta_f32(kl_rng *rng, const kl_view_f32 *alpha, const kl_view_f32 *beta,
                      const kl_view_mut_f32 *out);
/** @copydoc kl_beta_f32 */
kl_status kl_beta_f32_detailed(kl_rng *rng, const kl_view_f32 *alpha, const kl_view_f32 *beta,
                               const kl_view_mut_f32 *out, kl_detail *detail);

/** Draws from beta distributions. No value is 0 or 1.
 * @param alpha,beta Finite and above 0. They broadcast to out.
 * @param out Any shape. */
kl_status kl_beta_f64(kl_rng *rng, const kl_view_f64 *alpha, const kl_view_f64 *beta,
                      const kl_view_mut_f64 *out);
/** @copydoc kl_beta_f64 */
kl_status kl_beta_f64_detailed(kl_rng *rng, const kl_view_f64 *alpha, const kl_view_f64 *beta,
                               const kl_view_mut_f64 *out, kl_detail *detail);

/** Draws from Poisson distributions.
 * @param rate From 0 to 2^31. It broadcasts to out.
 * @param out Any shape. */
kl_status kl_poisson_f32(kl_rng *rng, const kl_view_f32 *rate, const kl_view_mut_u32 *out);
/** @copydoc kl_poisson_f32 */
kl_status kl_poisson_f32_detailed(kl_rng *rng, const kl_view_f32 *rate, const kl_view_mut_u32 *out,
                                  kl_detail *detail);

/** Draws from Poisson distributions.
 * @param rate From 0 to 2^31. It broadcasts to out.
 * @param out Any shape. */
kl_status kl_poisson_f64(kl_rng *rng, const kl_view_f64 *rate, const kl_view_mut_u32 *out);
/** @copydoc kl_poisson_f64 */
kl_status kl_poisson_f64_detailed(kl_rng *rng, const kl_view_f64 *rate, const kl_view_mut_u32 *out,
                                  kl_detail *detail);

/** Draws indices into weights, each as likely as its weight.
 * @param weights (n), finite, at least 0, and not all 0.
 * @param out Any shape.
 * @param scratch At least n. */
kl_status kl_categorical_f32(kl_rng *rng, const kl_view_f32 *weights, const kl_view_mut_u32 *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_categorical_f32 */
kl_status kl_categorical_f32_detailed(kl_rng *rng, const kl_view_f32 *weights,
                                      const kl_view_mut_u32 *out, uint64_t *scratch,
                                      size_t scratch_len, kl_detail *detail);

/** Draws indices into weights, each as likely as its weight.
 * @param weights (n), finite, at least 0, and not all 0.
 * @param out Any shape.
 * @param scratch At least n. */
kl_status kl_categorical_f64(kl_rng *rng, const kl_view_f64 *weights, const kl_view_mut_u32 *out,
                             uint64_t *scratch, size_t scratch_len);
/** @copydoc kl_categorical_f64 */
kl_status kl_categorical_f64_detailed(kl_rng *rng, const kl_view_f64 *weights,
                                      const kl_view_mut_u32 *out, uint64_t *scratch,
                                      size_t scratch_len, kl_detail *detail);

/* ---- Softmax -------------------------------------------------------------------------------- */

/** Along an axis. A lane that is all -infinity gives zeros.
 * @param x,out One shape. */
kl_status kl_softmax_f32(const kl_view_f32 *x, size_t axis, const kl_view_mut_f32 *out);
/** @copydoc kl_softmax_f32 */
kl_status kl_softmax_f32_detailed(const kl_view_f32 *x, size_t axis, const kl_view_mut_f32 *out,
                                  kl_detail *detail);

/** Along an axis. A lane that is all -infinity gives zeros.
 * @param x,out One shape. */
kl_status kl_softmax_f64(const kl_view_f64 *x, size_t axis, const kl_view_mut_f64 *out);
/** @copydoc kl_softmax_f64 */
kl_status kl_softmax_f64_detailed(const kl_view_f64 *x, size_t axis, const kl_view_mut_f64 *out,
                                  kl_detail *detail);

/** kl_softmax, written over x.
 * @param x Any shape with that axis. */
kl_status kl_softmax_in_place_f32(const kl_view_mut_f32 *x, size_t axis);
/** @copydoc kl_softmax_in_place_f32 */
kl_status kl_softmax_in_place_f32_detailed(const kl_view_mut_f32 *x, size_t axis,
                                           kl_detail *detail);

/** kl_softmax, written over x.
 * @param x Any shape with that axis. */
kl_status kl_softmax_in_place_f64(const kl_view_mut_f64 *x, size_t axis);
/** @copydoc kl_softmax_in_place_f64 */
kl_status kl_softmax_in_place_f64_detailed(const kl_view_mut_f64 *x, size_t axis,
                                           kl_detail *detail);

/** The gradient of kl_softmax from its result y.
 * @param y,grad_y,grad_x One shape. */
kl_status kl_softmax_backward_f32(const kl_view_f32 *y, const kl_view_f32 *grad_y, size_t axis,
                                  const kl_view_mut_f32 *grad_x);
/** @copydoc kl_softmax_backward_f32 */
kl_status kl_softmax_backward_f32_detailed(const kl_view_f32 *y, const kl_view_f32 *grad_y,
                                           size_t axis, const kl_view_mut_f32 *grad_x,
                                           kl_detail *detail);

/** The gradient of kl_softmax from its result y.
 * @param y,grad_y,grad_x One shape. */
kl_status kl_softmax_backward_f64(const kl_view_f64 *y, const kl_view_f64 *grad_y, size_t axis,
                                  const kl_view_mut_f64 *grad_x);
/** @copydoc kl_softmax_backward_f64 */
kl_status kl_softmax_backward_f64_detailed(const kl_view_f64 *y, const kl_view_f64 *grad_y,
                                           size_t axis, const kl_view_mut_f64 *grad_x,
                                           kl_detail *detail);

/** kl_softmax_backward, which turns grad from grad_y into grad_x.
 * @param y,grad One shape. */
kl_status kl_softmax_backward_in_place_f32(const kl_view_f32 *y, const kl_view_mut_f32 *grad,
                                           size_t axis);
/** @copydoc kl_softmax_backward_in_place_f32 */
kl_status kl_softmax_backward_in_place_f32_detailed(const kl_view_f32 *y,
    const kl_view_mut_f32 *grad, size_t axis, kl_detail *detail);

/** kl_softmax_backward, which turns grad from grad_y into grad_x.
 * @param y,grad One shape. */
kl_status kl_softmax_backward_in_place_f64(const kl_view_f64 *y, const kl_view_mut_f64 *grad,
                                           size_t axis);
/** @copydoc kl_softmax_backward_in_place_f64 */
kl_status kl_softmax_backward_in_place_f64_detailed(const kl_view_f64 *y,
    const kl_view_mut_f64 *grad, size_t axis, kl_detail *detail);

/** Softmax over the edges into each node of a whole graph.
 * @param x,out (num_edges, ...). */
kl_status kl_edge_softmax_f32(const kl_graph *graph, const kl_view_f32 *x,
                              const kl_view_mut_f32 *out);
/** @copydoc kl_edge_softmax_f32 */
kl_status kl_edge_softmax_f32_detailed(const kl_graph *graph, const kl_view_f32 *x,
                                       const kl_view_mut_f32 *out, kl_detail *detail);

/** Softmax over the edges into each node of a whole graph.
 * @param x,out (num_edges, ...). */
kl_status kl_edge_softmax_f64(const kl_graph *graph, const kl_view_f64 *x,
                              const kl_view_mut_f64 *out);
/** @copydoc kl_edge_softmax_f64 */
kl_status kl_edge_softmax_f64_detailed(const kl_graph *graph, const kl_view_f64 *x,
                                       const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_edge_softmax, written over x.
 * @param x (num_edges, ...). */
kl_status kl_edge_softmax_in_place_f32(const kl_graph *graph, const kl_view_mut_f32 *x);
/** @copydoc kl_edge_softmax_in_place_f32 */
kl_status kl_edge_softmax_in_place_f32_detailed(const kl_graph *graph, const kl_view_mut_f32 *x,
                                                kl_detail *detail);

/** kl_edge_softmax, written over x.
 * @param x (num_edges, ...). */
kl_status kl_edge_softmax_in_place_f64(const kl_graph *graph, const kl_view_mut_f64 *x);
/** @copydoc kl_edge_softmax_in_place_f64 */
kl_status kl_edge_softmax_in_place_f64_detailed(const kl_graph *graph, const kl_view_mut_f64 *x,
                                                kl_detail *detail);

/** The gradient of kl_edge_softmax from its result y.
 * @param y,grad_y,grad_x (num_edges, ...). */
kl_status kl_edge_softmax_backward_f32(const kl_graph *graph, const kl_view_f32 *y,
                                       const kl_view_f32 *grad_y, const kl_view_mut_f32 *grad_x);
/** @copydoc kl_edge_softmax_backward_f32 */
kl_status kl_edge_softmax_backward_f32_detailed(const kl_graph *graph, const kl_view_f32 *y,
                                                const kl_view_f32 *grad_y,
                                                const kl_view_mut_f32 *grad_x, kl_detail *detail);

/** The gradient of kl_edge_softmax from its result y.
 * @param y,grad_y,grad_x (num_edges, ...). */
kl_status kl_edge_softmax_backward_f64(const kl_graph *graph, const kl_view_f64 *y,
                                       const kl_view_f64 *grad_y, const kl_view_mut_f64 *grad_x);
/** @copydoc kl_edge_softmax_backward_f64 */
kl_status kl_edge_softmax_backward_f64_detailed(const kl_graph *graph, const kl_view_f64 *y,
                                                const kl_view_f64 *grad_y,
                                                const kl_view_mut_f64 *grad_x, kl_detail *detail);

/** kl_edge_softmax_backward, which turns grad into grad_x.
 * @param y,grad (num_edges, ...). */
kl_status kl_edge_softmax_backward_in_place_f32(const kl_graph *graph, const kl_view_f32 *y,
                                                const kl_view_mut_f32 *grad);
/** @copydoc kl_edge_softmax_backward_in_place_f32 */
kl_status kl_edge_softmax_backward_in_place_f32_detailed(const kl_graph *graph,
    const kl_view_f32 *y, const kl_view_mut_f32 *grad, kl_detail *detail);

/** kl_edge_softmax_backward, which turns grad into grad_x.
 * @param y,grad (num_edges, ...). */
kl_status kl_edge_softmax_backward_in_place_f64(const kl_graph *graph, const kl_view_f64 *y,
                                                const kl_view_mut_f64 *grad);
/** @copydoc kl_edge_softmax_backward_in_place_f64 */
kl_status kl_edge_softmax_backward_in_place_f64_detailed(const kl_graph *graph,
    const kl_view_f64 *y, const kl_view_mut_f64 *grad, kl_detail *detail);

/** The logarithm of kl_softmax, which does not underflow.
 * @param x,out One shape. */
kl_status kl_log_softmax_f32(const kl_view_f32 *x, size_t axis, const kl_view_mut_f32 *out);
/** @copydoc kl_log_softmax_f32 */
kl_status kl_log_softmax_f32_detailed(const kl_view_f32 *x, size_t axis, const kl_view_mut_f32 *out,
                                      kl_detail *detail);

/** The logarithm of kl_softmax, which does not underflow.
 * @param x,out One shape. */
kl_status kl_log_softmax_f64(const kl_view_f64 *x, size_t axis, const kl_view_mut_f64 *out);
/** @copydoc kl_log_softmax_f64 */
kl_status kl_log_softmax_f64_detailed(const kl_view_f64 *x, size_t axis, const kl_view_mut_f64 *out,
                                      kl_detail *detail);

/** kl_log_softmax, written over x.
 * @param x Any shape with that axis. */
kl_status kl_log_softmax_in_place_f32(const kl_view_mut_f32 *x, size_t axis);
/** @copydoc kl_log_softmax_in_place_f32 */
kl_status kl_log_softmax_in_place_f32_detailed(const kl_view_mut_f32 *x, size_t axis,
                                               kl_detail *detail);

/** kl_log_softmax, written over x.
 * @param x Any shape with that axis. */
kl_status kl_log_softmax_in_place_f64(const kl_view_mut_f64 *x, size_t axis);
/** @copydoc kl_log_softmax_in_place_f64 */
kl_status kl_log_softmax_in_place_f64_detailed(const kl_view_mut_f64 *x, size_t axis,
                                               kl_detail *detail);

/* ---- Top-k ---------------------------------------------------------------------------------- */

/** The k best of each lane, best first. Ties go to the lower index, and NaN is the worst.
 * @param x Any shape with that axis.
 * @param largest 1 for the greatest, or 0 for the least.
 * @param values,indices The shape of x, with k along the axis. */
kl_status kl_top_k_f32(const kl_view_f32 *x, size_t axis, int32_t largest,
                       const kl_view_mut_f32 *values, const kl_view_mut_u32 *indices);
/** @copydoc kl_top_k_f32 */
kl_status kl_top_k_f32_detailed(const kl_view_f32 *x, size_t axis, int32_t largest,
                                const kl_view_mut_f32 *values, const kl_view_mut_u32 *indices,
                                kl_detail *detail);

/** The k best of each lane, best first. Ties go to the lower index, and NaN is the worst.
 * @param x Any shape with that axis.
 * @param largest 1 for the greatest, or 0 for the least.
 * @param values,indices The shape of x, with k along the axis. */
kl_status kl_top_k_f64(const kl_view_f64 *x, size_t axis, int32_t largest,
                       const kl_view_mut_f64 *values, const kl_view_mut_u32 *indices);
/** @copydoc kl_top_k_f64 */
kl_status kl_top_k_f64_detailed(const kl_view_f64 *x, size_t axis, int32_t largest,
                                const kl_view_mut_f64 *values, const kl_view_mut_u32 *indices,
                                kl_detail *detail);

/* ---- Training ------------------------------------------------------------------------------- */

/** The mean softmax cross-entropy of the rows whose label is not KL_NO_LABEL, or 0 if none is.
 * @param logits (num_labels, classes).
 * @param labels (num_labels).
 * @param loss One value.
 * @param grad The shape of logits, or NULL. */
kl_status kl_cross_entropy_f32(const kl_view_f32 *logits, const uint32_t *labels, size_t num_labels,
                               float *loss, const kl_view_mut_f32 *grad);
/** @copydoc kl_cross_entropy_f32 */
kl_status kl_cross_entropy_f32_detailed(const kl_view_f32 *logits, const uint32_t *labels,
                                        size_t num_labels, float *loss, const kl_view_mut_f32 *grad,
                                        kl_detail *detail);

/** The mean softmax cross-entropy of the rows whose label is not KL_NO_LABEL, or 0 if none is.
 * @param logits (num_labels, classes).
 * @param labels (num_labels).
 * @param loss One value.
 * @param grad The shape of logits, or NULL. */
kl_status kl_cross_entropy_f64(const kl_view_f64 *logits, const uint32_t *labels, size_t num_labels,
                               double *loss, const kl_view_mut_f64 *grad);
/** @copydoc kl_cross_entropy_f64 */
kl_status kl_cross_entropy_f64_detailed(const kl_view_f64 *logits, const uint32_t *labels,
                                        size_t num_labels, double *loss,
                                        const kl_view_mut_f64 *grad, kl_detail *detail);

/** kl_cross_entropy, with the gradient written over the logits.
 * @param logits (num_labels, classes).
 * @param labels (num_labels).
 * @param loss One value. */
kl_status kl_cross_entropy_in_place_f32(const kl_view_mut_f32 *logits, const uint32_t *labels,
                                        size_t num_labels, float *loss);
/** @copydoc kl_cross_entropy_in_place_f32 */
kl_status kl_cross_entropy_in_place_f32_detailed(const kl_view_mut_f32 *logits,
                                                 const uint32_t *labels, size_t num_labels,
                                                 float *loss, kl_detail *detail);

/** kl_cross_entropy, with the gradient written over the logits.
 * @param logits (num_labels, classes).
 * @param labels (num_labels).
 * @param loss One value. */
kl_status kl_cross_entropy_in_place_f64(const kl_view_mut_f64 *logits, const uint32_t *labels,
                                        size_t num_labels, double *loss);
/** @copydoc kl_cross_entropy_in_place_f64 */
kl_status kl_cross_entropy_in_place_f64_detailed(const kl_view_mut_f64 *logits,
                                                 const uint32_t *labels, size_t num_labels,
                                                 double *loss, kl_detail *detail);

/** Zeroes each element with a probability within [0, 1], and scales the others to keep the mean.
 * For the gradient, run it on grad_out with a copy of rng as it was.
 * @param x,out One shape. */
kl_status kl_dropout_f32(kl_rng *rng, float probability, const kl_view_f32 *x,
                         const kl_view_mut_f32 *out);
/** @copydoc kl_dropout_f32 */
kl_status kl_dropout_f32_detailed(kl_rng *rng, float probability, const kl_view_f32 *x,
                                  const kl_view_mut_f32 *out, kl_detail *detail);

/** Zeroes each element with a probability within [0, 1], and scales the others to keep the mean.
 * For the gradient, run it on grad_out with a copy of rng as it was.
 * @param x,out One shape. */
kl_status kl_dropout_f64(kl_rng *rng, float probability, const kl_view_f64 *x,
                         const kl_view_mut_f64 *out);
/** @copydoc kl_dropout_f64 */
kl_status kl_dropout_f64_detailed(kl_rng *rng, float probability, const kl_view_f64 *x,
                                  const kl_view_mut_f64 *out, kl_detail *detail);

/** kl_dropout, written over x.
 * @param x Any shape. */
kl_status kl_dropout_in_place_f32(kl_rng *rng, float probability, const kl_view_mut_f32 *x);
/** @copydoc kl_dropout_in_place_f32 */
kl_status kl_dropout_in_place_f32_detailed(kl_rng *rng, float probability, const kl_view_mut_f32 *x,
                                           kl_detail *detail);

/** kl_dropout, written over x.
 * @param x Any shape. */
kl_status kl_dropout_in_place_f64(kl_rng *rng, float probability, const kl_view_mut_f64 *x);
/** @copydoc kl_dropout_in_place_f64 */
kl_status kl_dropout_in_place_f64_detailed(kl_rng *rng, float probability, const kl_view_mut_f64 *x,
                                           kl_detail *detail);

/** Takes step number `step`, from 1, of PyTorch's Adam.
 * @param grad,weights,mean,square One shape. The last two start as zeros. */
kl_status kl_adam_step_f32(const kl_adam_f32 *options, uint32_t step, const kl_view_f32 *grad,
                           const kl_view_mut_f32 *weights, const kl_view_mut_f32 *mean,
                           const kl_view_mut_f32 *square);
/** @copydoc kl_adam_step_f32 */
kl_status kl_adam_step_f32_detailed(const kl_adam_f32 *options, uint32_t step,
                                    const kl_view_f32 *grad, const kl_view_mut_f32 *weights,
                                    const kl_view_mut_f32 *mean, const kl_view_mut_f32 *square,
                                    kl_detail *detail);

/** Takes step number `step`, from 1, of PyTorch's Adam.
 * @param grad,weights,mean,square One shape. The last two start as zeros. */
kl_status kl_adam_step_f64(const kl_adam_f64 *options, uint32_t step, const kl_view_f64 *grad,
                           const kl_view_mut_f64 *weights, const kl_view_mut_f64 *mean,
                           const kl_view_mut_f64 *square);
/** @copydoc kl_adam_step_f64 */
kl_status kl_adam_step_f64_detailed(const kl_adam_f64 *options, uint32_t step,
                                    const kl_view_f64 *grad, const kl_view_mut_f64 *weights,
                                    const kl_view_mut_f64 *mean, const kl_view_mut_f64 *square,
                                    kl_detail *detail);

/* ---- Declarations for each type ------------------------------------------------------------- */

/* For programs that declare things with KL_EACH_NUMBER and its kin. This header does not. */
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
#define KL_DECLARE_COPIES(type, element)                                                           \
    kl_status kl_copy_##type(const kl_view_##type *x, const kl_view_mut_##type *out);              \
    kl_status kl_fill_##type(element value, const kl_view_mut_##type *out);
#define KL_DECLARE_CONVERT(type, element)                                                          \
    kl_status kl_convert_##type##_f32(const kl_view_##type *x, const kl_view_mut_f32 *out);        \
    kl_status kl_convert_##type##_f64(const kl_view_##type *x, const kl_view_mut_f64 *out);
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
#define KL_DECLARE_ARANGE(type, element)                                                           \
    kl_status kl_arange_##type(element start, element step, const kl_view_mut_##type *out);        \
    kl_status kl_arange_len_##type(element start, element stop, element step, size_t *len);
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
#define KL_DECLARE_ARGSORT(type, element)                                                          \
    kl_status kl_argsort_##type(const kl_view_##type *x, size_t axis, int32_t descending,          \
                                const kl_view_mut_u32 *out, uint64_t *scratch,                     \
                                size_t scratch_len);
#define KL_DECLARE_DRAWS(type, element)                                                            \
    kl_status kl_bernoulli_##type(kl_rng *rng, float probability, const kl_view_mut_##type *out);  \
    kl_status kl_shuffle_##type(kl_rng *rng, const kl_view_mut_##type *rows);
#define KL_DECLARE_INTEGERS(type, element)                                                         \
    kl_status kl_integers_##type(kl_rng *rng, element low, element high,                           \
                                 const kl_view_mut_##type *out);

#ifdef __cplusplus
} /* extern "C" */

/* ---- Views in C++ -------------------------------------------------------------------------- */

/* Each function returns an object that converts to a pointer to a view, and holds its shape:
 *
 *     float a[6], x[3], y[2], m[2][3];
 *     kl_mv_f32(kl::view(a, 2, 3), kl::view(x), kl::view_mut(y));
 *     kl_mv_f32(kl::view(m), kl::view_at(a + 3, 3, 3), kl::view_mut(y));
 */
extern "C++" {
namespace kl {

template <class Element> struct raw_view;
#define KL_DECLARE_RAW_VIEW(suffix, element)                                                       \
    template <> struct raw_view<const element> { using type = kl_view_##suffix; };                 \
    template <> struct raw_view<element> { using type = kl_view_mut_##suffix; };
KL_EACH_NUMBER(KL_DECLARE_RAW_VIEW)
KL_DECLARE_RAW_VIEW(bf16, kl_bf16)

/* Where int32_t is long, as on Arm, int is another type of the same size. */
template <class Element> struct exact_width { using type = Element; };
template <> struct exact_width<int> { using type = int32_t; };
template <> struct exact_width<unsigned> { using type = uint32_t; };
template <class Element> struct exact_width<const Element> {
    using type = const typename exact_width<Element>::type;
};

template <class Element> class basic_view {
    using exact = typename exact_width<Element>::type;
    static_assert(sizeof(exact) == sizeof(Element), "int must have 32 bits");

  public:
    using raw_type = typename raw_view<exact>::type;

    /* Row-major, and of all `len` elements in one axis if no shape is given. */
    template <class... Lens>
    basic_view(Element *data, size_t len, Lens... lens)
        : raw_{reinterpret_cast<exact *>(data), len, 0, sizeof...(lens), shape_, nullptr},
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

/* For the compact tier: rows without gaps. */
template <class Raw> struct basic_rows {
    Raw raw;
    operator const Raw *() const { return &raw; }
};
inline basic_rows<kl_rows_f32> rows(const float *data, size_t count, size_t width) {
    return {{data, count, width, width}};
}
inline basic_rows<kl_rows_mut_f32> rows_mut(float *data, size_t count, size_t width) {
    return {{data, count, width, width}};
}

} /* namespace kl */
} /* extern "C++" */
#endif

#endif /* KERNLET_H */

/* The races of operators.c, which includes this twice.
 *
 *     CASE(name, label, how its results are compared, kernlet's call, the plain loop)
 *     CMSIS(name, the same work by CMSIS-DSP)
 *
 * x and y are (rows, width), w is (outputs, width) or (width, outputs), and e is (edges, width). A
 * plain loop knows the sizes only at run time, as the library does, and that no arrays overlap.
 * It checks the indices that the library checks, before it writes. A graph was checked when built. */

/* ---- Element by element ---- */
CASE(add, "`binary`", CLOSE(len), kl_binary_f32(KL_OP_ADD, X, Y, LIKE_X),
     EACH(i, len) out[i] = x[i] + y[i])
CMSIS(add, arm_add_f32(x, y, out, len))
CASE(add_row, "`binary`, with a row broadcast", CLOSE(len),
     kl_binary_f32(KL_OP_ADD, X, IN(y, width), LIKE_X), CELLS OUT_RC = X_RC + y[c])
CMSIS(add_row, EACH(r, rows) arm_add_f32(x + r * width, y, out + r * width, width))
CASE(mul_column, "`binary`, with a column broadcast", CLOSE(len),
     kl_binary_f32(KL_OP_MUL, X, IN(y, rows, 1), LIKE_X), CELLS OUT_RC = X_RC * y[r])
CMSIS(mul_column, EACH(r, rows) arm_scale_f32(x + r * width, y[r], out + r * width, width))
CASE(divide, "`binary`, dividing", CLOSE(len), kl_binary_f32(KL_OP_DIV, X, Y, LIKE_X),
     EACH(i, len) out[i] = x[i] / y[i])
CASE(axpy, "`axpy`", CLOSE(len), kl_axpy_f32(0.3f, X, LIKE_X), EACH(i, len) out[i] += 0.3f * x[i])
CASE(copy, "`copy`", SAME(len), kl_copy_f32(X, LIKE_X), EACH(i, len) out[i] = x[i])
CMSIS(copy, arm_copy_f32(x, out, len))
CASE(fill, "`fill`", SAME(len), kl_fill_f32(0.3f, LIKE_X), EACH(i, len) out[i] = 0.3f)
CMSIS(fill, arm_fill_f32(0.3f, out, len))
CASE(convert, "`convert`", SAME(len), kl_convert_i16_f32(KL_VIEW(i16, samples, rows, width), LIKE_X),
     EACH(i, len) out[i] = samples[i])
CASE(relu, "ReLU", SAME(len), kl_activate_f32(KL_RELU, 0, X, LIKE_X),
     EACH(i, len) out[i] = x[i] < 0 ? 0 : x[i])
CMSIS(relu, arm_clip_f32(x, out, 0, INFINITY, len))
CASE(leaky, "leaky ReLU", SAME(len), kl_activate_f32(KL_LEAKY_RELU, 0.2f, X, LIKE_X),
     EACH(i, len) out[i] = x[i] < 0 ? 0.2f * x[i] : x[i])
CASE(sigmoid, "sigmoid", CLOSE(len), kl_activate_f32(KL_SIGMOID, 0, X, LIKE_X),
     EACH(i, len) out[i] = 1 / (1 + expf(-x[i])))
CASE(tanh, "tanh", CLOSE(len), kl_activate_f32(KL_TANH, 0, X, LIKE_X), EACH(i, len) out[i] = tanhf(x[i]))
CASE(elu, "ELU", CLOSE(len), kl_activate_f32(KL_ELU, 1, X, LIKE_X),
     EACH(i, len) out[i] = x[i] < 0 ? expf(x[i]) - 1 : x[i])
CASE(relu_grad, "ReLU's gradient", SAME(len), kl_activate_backward_f32(KL_RELU, 0, X, Y, LIKE_X),
     EACH(i, len) out[i] = x[i] <= 0 ? 0 : y[i])
CASE(elu_grad, "ELU's gradient", CLOSE(len), kl_activate_backward_f32(KL_ELU, 1, X, Y, LIKE_X),
     EACH(i, len) out[i] = x[i] <= 0 ? y[i] * (x[i] + 1) : y[i])
CASE(sigmoid_grad, "sigmoid's gradient", CLOSE(len),
     kl_activate_backward_f32(KL_SIGMOID, 0, X, Y, LIKE_X), EACH(i, len) out[i] = y[i] * x[i] * (1 - x[i]))
CASE(tanh_grad, "tanh's gradient", CLOSE(len), kl_activate_backward_f32(KL_TANH, 0, X, Y, LIKE_X),
     EACH(i, len) out[i] = y[i] * (1 - x[i] * x[i]))

/* ---- Along an axis ---- */
CASE(softmax, "`softmax`", CLOSE(len), kl_softmax_f32(X, 1, LIKE_X), EACH(r, rows) {
    float max = x[r * width], sum = 0;
    EACH(c, width) max = X_RC > max ? X_RC : max;
    EACH(c, width) sum += OUT_RC = expf(X_RC - max);
    const float scale = 1 / sum;
    EACH(c, width) OUT_RC *= scale;
})
CASE(softmax_grad, "`softmax_backward`", CLOSE(len), kl_softmax_backward_f32(X, Y, 1, LIKE_X),
     EACH(r, rows) {
         float sum = 0;
         EACH(c, width) sum += X_RC * y[r * width + c];
         EACH(c, width) OUT_RC = X_RC * (y[r * width + c] - sum);
     })
CASE(sum_rows, "sum over axis 0", CLOSE(width), kl_reduce_axis_f32(X, 0, KL_REDUCE_SUM, OUT(width)),
     EACH(c, width) {
         float sum = 0;
         EACH(r, rows) sum += X_RC;
         out[c] = sum;
     })
CASE(mean_columns, "mean over axis 1", CLOSE(rows), kl_reduce_axis_f32(X, 1, KL_REDUCE_MEAN, OUT(rows)),
     EACH(r, rows) {
         float sum = 0;
         EACH(c, width) sum += X_RC;
         out[r] = sum / width;
     })
CMSIS(mean_columns, EACH(r, rows) arm_mean_f32(x + r * width, width, out + r))
CASE(max_rows, "max over axis 0", SAME(width), kl_reduce_axis_f32(X, 0, KL_REDUCE_MAX, OUT(width)),
     EACH(c, width) {
         float max = x[c];
         EACH(r, rows) max = X_RC > max ? X_RC : max;
         out[c] = max;
     })
CASE(argmax, "`argmax` over axis 1", SAME(rows), kl_argmax_f32(X, 1, WORDS(rows)), EACH(r, rows) {
    float max = x[r * width];
    uint32_t best = 0;
    EACH(c, width) if (X_RC > max) max = X_RC, best = c;
    words[r] = best;
})
CMSIS(argmax, float max; EACH(r, rows) arm_max_f32(x + r * width, width, &max, words + r))

/* ---- Products ---- */
#define LINEAR(count, start)                                                                       \
    EACH(r, count) EACH(o, outputs) {                                                              \
        float sum = start;                                                                         \
        EACH(c, width) sum += X_RC * w[o * width + c];                                             \
        out[r * outputs + o] = sum;                                                                \
    }
#define ARM_LINEAR(count)                                                                          \
    EACH(r, count) {                                                                               \
        arm_mat_vec_mult_f32(ARM_MATRIX(w, outputs, width), x + r * width, out + r * outputs);     \
        arm_add_f32(out + r * outputs, y, out + r * outputs, outputs);                             \
    }
CASE(linear, "`linear`", CLOSE(rows * outputs),
     kl_linear_f32(X, IN(w, outputs, width), IN(y, outputs), OUT(rows, outputs)), LINEAR(rows, y[o]))
CMSIS(linear, ARM_LINEAR(rows))
CASE(matmul, "`matmul`", CLOSE(rows * outputs),
     kl_matmul_f32(1, X, IN(w, width, outputs), 0, OUT(rows, outputs)), EACH(r, rows) EACH(o, outputs) {
         float sum = 0;
         EACH(c, width) sum += X_RC * w[c * outputs + o];
         out[r * outputs + o] = sum;
     })
CMSIS(matmul, arm_mat_mult_f32(ARM_MATRIX(x, rows, width), ARM_MATRIX(w, width, outputs),
                               ARM_MATRIX(out, rows, outputs)))
CASE(linear_row, "`linear` of one row", CLOSE(outputs),
     kl_linear_f32(IN(x, 1, width), IN(w, outputs, width), IN(y, outputs), OUT(1, outputs)),
     LINEAR(1, y[o]))
CMSIS(linear_row, ARM_LINEAR(1))
CASE(mv, "`mv`", CLOSE(outputs), kl_mv_f32(IN(w, outputs, width), IN(x, width), OUT(outputs)),
     LINEAR(1, 0))
CMSIS(mv, arm_mat_vec_mult_f32(ARM_MATRIX(w, outputs, width), x, out))
CASE(mv_grad, "`mv_backward`", CLOSE(len + width),
     kl_mv_backward_f32(X, IN(y, width), IN(e, rows), LIKE_X, AFTER(len, width)), {
         CELLS OUT_RC = e[r] * y[c];
         EACH(c, width) {
             float sum = 0;
             EACH(r, rows) sum += X_RC * e[r];
             out[len + c] = sum;
         }
     })

/* ---- Message passing ---- */
#define SUM_OF(message)                                                                            \
    EACH(r, rows) {                                                                                \
        EACH(c, width) OUT_RC = 0;                                                                 \
        IN_EDGES EACH(c, width) OUT_RC += message;                                                 \
    }
#define GSPMM(op, reduce, edge_feat, arg) kl_gspmm_f32(graph, op, reduce, X, edge_feat, LIKE_X, arg)
#define GSDDMM(op, ...) kl_gsddmm_f32(graph, op, KL_ON_SRC, X, KL_ON_DST, Y, OUT(__VA_ARGS__))
#define NO_EDGES (indptr[r] == indptr[r + 1])
CASE(weighted, "`gspmm`, weighted sum", CLOSE(len), GSPMM(KL_OP_MUL, KL_REDUCE_SUM, IN(e, edges, 1), NULL),
     SUM_OF(e[k] * X_SRC))
CASE(copy_sum, "`gspmm`, copy sum", CLOSE(len), GSPMM(KL_OP_COPY_LHS, KL_REDUCE_SUM, NULL, NULL),
     SUM_OF(X_SRC))
CASE(copy_max, "`gspmm`, max", SAME(len), GSPMM(KL_OP_COPY_LHS, KL_REDUCE_MAX, NULL, NULL), EACH(r, rows) {
    EACH(c, width) OUT_RC = NO_EDGES ? 0 : -INFINITY;
    IN_EDGES EACH(c, width) if (X_SRC > OUT_RC) OUT_RC = X_SRC;
})
CASE(copy_mean, "`gspmm`, mean", CLOSE(len), GSPMM(KL_OP_COPY_LHS, KL_REDUCE_MEAN, NULL, NULL), {
    SUM_OF(X_SRC);
    EACH(r, rows) if (!NO_EDGES) EACH(c, width) OUT_RC /= indptr[r + 1] - indptr[r];
})
CASE(add_sum, "`gspmm`, sum of nodes plus edges", CLOSE(len), GSPMM(KL_OP_ADD, KL_REDUCE_SUM, E, NULL),
     SUM_OF(X_SRC + E_KC))
CASE(max_arg, "`gspmm`, max with its edges", SAME(2 * len),
     GSPMM(KL_OP_COPY_LHS, KL_REDUCE_MAX, NULL, WORDS_AFTER(len, rows, width)), EACH(r, rows) {
         uint32_t *arg = words + len + r * width;
         EACH(c, width) OUT_RC = NO_EDGES ? 0 : -INFINITY, arg[c] = KL_NO_EDGE;
         IN_EDGES EACH(c, width) if (X_SRC > OUT_RC) OUT_RC = X_SRC, arg[c] = k;
     })
CASE(scalar_sum, "`gspmm`, one feature", CLOSE(rows),
     kl_gspmm_f32(graph, KL_OP_MUL, KL_REDUCE_SUM, IN(x, rows), IN(e, edges), OUT(rows), NULL),
     EACH(r, rows) {
         float sum = 0;
         IN_EDGES sum += e[k] * x[src[k]];
         out[r] = sum;
     })
CASE(edge_add, "`gsddmm`, add", SAME(edges * width), GSDDMM(KL_OP_ADD, edges, width),
     EACH(r, rows) IN_EDGES EACH(c, width) out[k * width + c] = X_SRC + y[r * width + c])
CASE(edge_dot, "`gsddmm`, dot", CLOSE(edges), GSDDMM(KL_OP_DOT, edges, 1), EACH(r, rows) IN_EDGES {
    float sum = 0;
    EACH(c, width) sum += X_SRC * y[r * width + c];
    out[k] = sum;
})
CMSIS(edge_dot, EACH(r, rows) IN_EDGES arm_dot_prod_f32(x + src[k] * width, y + r * width, width, out + k))
CASE(gspmm_grad, "`gspmm_backward`, weighted sum", CLOSE(len + edges),
     kl_gspmm_backward_f32(graph, KL_OP_MUL, KL_REDUCE_SUM, X, IN(e, edges, 1), NULL, Y, KL_GRAD_ADD,
                           LIKE_X, KL_GRAD_ADD, AFTER(len, edges, 1)),
     EACH(r, rows) IN_EDGES {
         float sum = 0;
         EACH(c, width) OUT_SRC += e[k] * y[r * width + c];
         EACH(c, width) sum += X_SRC * y[r * width + c];
         out[len + k] += sum;
     })
CASE(gsddmm_grad, "`gsddmm_backward`, dot", CLOSE(len),
     kl_gsddmm_backward_f32(graph, KL_OP_DOT, KL_ON_SRC, X, KL_ON_DST, Y, IN(e, edges, 1), KL_GRAD_ADD,
                            LIKE_X, 0, NULL),
     EACH(r, rows) IN_EDGES EACH(c, width) OUT_SRC += e[k] * y[r * width + c])
CASE(edge_softmax, "`edge_softmax`", CLOSE(edges), kl_edge_softmax_f32(graph, IN(e, edges), OUT(edges)),
     EACH(r, rows) {
         float max = -INFINITY, sum = 0;
         IN_EDGES max = e[k] > max ? e[k] : max;
         IN_EDGES sum += out[k] = expf(e[k] - max);
         const float scale = 1 / sum;
         IN_EDGES out[k] *= scale;
     })
CASE(edge_softmax_grad, "`edge_softmax_backward`", CLOSE(edges),
     kl_edge_softmax_backward_f32(graph, IN(e, edges), IN(x, edges), OUT(edges)), EACH(r, rows) {
         float sum = 0;
         IN_EDGES sum += e[k] * x[k];
         IN_EDGES out[k] = e[k] * (x[k] - sum);
     })
CASE(segments, "`segment_reduce`", CLOSE(len),
     kl_segment_reduce_f32(indptr, rows, KL_REDUCE_SUM, E, LIKE_X, NULL), RISING SUM_OF(E_KC))
CASE(segments_grad, "`segment_reduce_backward`", SAME(edges * width),
     kl_segment_reduce_backward_f32(indptr, rows, KL_REDUCE_SUM, NULL, X, OUT(edges, width)),
     RISING EACH(r, rows) IN_EDGES EACH(c, width) out[k * width + c] = X_RC)
CASE(gather, "`gather`", SAME(edges * width), kl_gather_f32(X, src, edges, OUT(edges, width)),
     BELOW(src, edges, rows) EACH(k, edges) EACH(c, width) out[k * width + c] = X_SRC)
CMSIS(gather, BELOW(src, edges, rows) EACH(k, edges) arm_copy_f32(x + src[k] * width, out + k * width, width))
CASE(scatter, "`scatter_add`", CLOSE(len), kl_scatter_add_f32(E, src, edges, LIKE_X),
     BELOW(src, edges, rows) EACH(k, edges) EACH(c, width) OUT_SRC += E_KC)

/* ---- Graphs ---- */
CASE(coo, "`graph_from_coo`", SAME(rows + 1 + 2 * edges),
     kl_graph_from_coo(&built, rows, rows, edges, src, dst, words, CAPACITY),
     BELOW(src, edges, rows) BELOW(dst, edges, rows) sort_edges(rows, edges, src, dst, words))
CASE(reversed, "`graph_reversed`", SAME(rows + 1 + 2 * edges),
     kl_graph_reversed(&built, graph, words, CAPACITY), {
         EACH(r, rows) IN_EDGES counts[k] = r;
         sort_edges(rows, edges, counts, src, words);
     })
CASE(loops, "`graph_with_self_loops`", SAME(3 * rows + 1 + 2 * edges),
     kl_graph_with_self_loops(&built, graph, words, CAPACITY), {
         uint32_t *to = words + rows + 1, *ids = to + edges + rows;
         EACH(r, rows + 1) words[r] = indptr[r] + r;
         EACH(r, rows) {
             IN_EDGES *to++ = src[k], *ids++ = k;
             *to++ = r, *ids++ = edges + r;
         }
     })
CASE(degrees, "`graph_out_degrees`", SAME(rows), kl_graph_out_degrees(graph, words, rows), {
    EACH(r, rows) words[r] = 0;
    EACH(k, edges) words[src[k]]++;
})
CASE(gcn_norm, "`gcn_norm`", CLOSE(edges), kl_gcn_norm_f32(graph, OUT(edges), counts, rows), {
    EACH(r, rows) counts[r] = 0;
    EACH(k, edges) counts[src[k]]++;
    EACH(r, rows) IN_EDGES out[k] = 1 / sqrtf(counts[src[k]] * (indptr[r + 1] - indptr[r]));
})

/* ---- Training ---- */
CASE(loss, "`cross_entropy`", CLOSE(len + 1), kl_cross_entropy_f32(X, labels, rows, out + len, LIKE_X), {
    float loss = 0;
    BELOW(labels, rows, width)
    EACH(r, rows) {
        float max = x[r * width], sum = 0;
        EACH(c, width) max = X_RC > max ? X_RC : max;
        EACH(c, width) sum += OUT_RC = expf(X_RC - max);
        loss += logf(sum) + max - x[r * width + labels[r]];
        out[r * width + labels[r]] -= sum;
        const float scale = 1 / (sum * rows);
        EACH(c, width) OUT_RC *= scale;
    }
    out[len] = loss / rows;
})
CASE(dropout, "`dropout`", CLOSE(len), kl_dropout_f32(&rng, 0.25f, X, LIKE_X),
     EACH(i, len) out[i] = next(&rng) < 1u << 30 ? 0 : x[i] * (1 / 0.75f))
CASE(adam, "`adam_step`", CLOSE(3 * len),
     kl_adam_step_f32(&adam, 1, X, LIKE_X, AFTER(len, rows, width), AFTER(2 * len, rows, width)), {
         const float root = sqrtf(1 - adam.beta2), rate = adam.learning_rate * root / (1 - adam.beta1);
         EACH(i, len) {
             const float mean = out[len + i] = adam.beta1 * out[len + i] + (1 - adam.beta1) * x[i];
             const float square = adam.beta2 * out[2 * len + i] + (1 - adam.beta2) * x[i] * x[i];
             out[2 * len + i] = square;
             out[i] -= rate * mean / (sqrtf(square) + adam.epsilon * root);
         }
     })

/* ---- Random fills, from the same generator ---- */
CASE(uniform, "`uniform`", CLOSE(len), kl_uniform_f32(&rng, -1, 2, LIKE_X),
     EACH(i, len) out[i] = -1 + 3 * unit(&rng))
CASE(normal, "`normal`, beside the polar method", NORMAL(len), kl_normal_f32(&rng, 0, 1, LIKE_X),
     for (size_t i = 0; i < len;) {
         const float u = 2 * unit(&rng) - 1, v = 2 * unit(&rng) - 1, s = u * u + v * v;
         if (s >= 1 || s == 0) continue;
         const float scale = sqrtf(-2 * logf(s) / s);
         out[i++] = u * scale;
         out[i++] = v * scale;
     })
CASE(bernoulli, "`bernoulli`", SAME(len), kl_bernoulli_u32(&rng, 0.25f, WORDS(len)),
     EACH(i, len) words[i] = next(&rng) < 1u << 30)
CASE(integers, "`integers`", SAME(len), kl_integers_u32(&rng, 0, 1000, WORDS(len)),
     EACH(i, len) words[i] = below(&rng, 1000))
CASE(permutation, "`permutation`", SAME(len), kl_permutation(&rng, WORDS(len)), {
    EACH(i, len) words[i] = i;
    for (size_t i = len - 1; i > 0; i--) {
        const uint32_t other = below(&rng, i + 1), kept = words[i];
        words[i] = words[other], words[other] = kept;
    }
})

/* ---- Ranks, beside qsort ---- */
CASE(argsort, "`argsort`", SAME(edges), kl_argsort_f32(IN(e, edges), 0, 0, WORDS(edges), SCRATCH),
     argsort(e, edges, words))
CASE(rank, "`rank`", SAME(edges), kl_rank_f32_f32(IN(e, edges), 0, NULL, OUT(edges), SCRATCH),
     rank(e, edges, out))
CMSIS(rank, {
    /* It sorts only values, so each finds its rank by bisection. */
    arm_sort_instance_f32 sort = {ARM_SORT_QUICK, ARM_SORT_ASCENDING};
    float *sorted = out + edges;
    arm_sort_f32(&sort, (float *)e, sorted, edges);
    EACH(k, edges) {
        size_t low = 0, high = edges;
        while (low < high) {
            const size_t middle = (low + high) / 2;
            if (sorted[middle] < e[k]) low = middle + 1; else high = middle;
        }
        out[k] = low + 1;
    }
})
CASE(spearman, "`spearman`", CLOSE(1), kl_spearman_f32_f32(IN(e, edges), IN(x, edges), out, SCRATCH), {
    float sum = 0, *ranks = out + 1;
    rank(e, edges, ranks), rank(x, edges, ranks + edges);
    EACH(k, edges) sum += (ranks[k] - ranks[edges + k]) * (ranks[k] - ranks[edges + k]);
    out[0] = 1 - 6 * sum / (edges * ((float)edges * edges - 1));
})

/* ---- Grids ---- */
CASE(meshgrid, "`meshgrid`", SAME(2 * len),
     kl_meshgrid_f32(2, KL_INDEXING_IJ, (const kl_view_f32[]){*IN(x, rows), *IN(y, width)},
                     (const kl_view_mut_f32[]){*LIKE_X, *AFTER(len, rows, width)}),
     CELLS OUT_RC = x[r], out[len + r * width + c] = y[c])
CASE(meshgrid_grad, "`meshgrid_backward`", CLOSE(rows),
     kl_meshgrid_backward_f32(0, KL_INDEXING_IJ, X, OUT(rows)), EACH(r, rows) {
         float sum = 0;
         EACH(c, width) sum += X_RC;
         out[r] = sum;
     })
CASE(linspace, "`linspace`", CLOSE(len), kl_linspace_f32(-1, 2, OUT(len)), {
    const float step = 3.0f / (len - 1);
    EACH(i, len) out[i] = -1 + i * step;
})
CASE(arange, "`arange`", CLOSE(len), kl_arange_f32(-1, 0.001f, OUT(len)),
     EACH(i, len) out[i] = -1 + i * 0.001f)

/* ---- Layers ---- */
CASE(layer_norm, "`layer_norm`", CLOSE(len), kl_layer_norm_f32(X, IN(w, width), IN(y, width), 1e-5f, LIKE_X),
     EACH(r, rows) {
         float mean = 0, variance = 0;
         EACH(c, width) mean += X_RC;
         mean /= width;
         EACH(c, width) variance += (X_RC - mean) * (X_RC - mean);
         const float scale = 1 / sqrtf(variance / width + 1e-5f);
         EACH(c, width) OUT_RC = (X_RC - mean) * scale * w[c] + y[c];
     })
CASE(log_softmax, "`log_softmax`", CLOSE(len), kl_log_softmax_f32(X, 1, LIKE_X), EACH(r, rows) {
    float max = x[r * width], sum = 0;
    EACH(c, width) max = X_RC > max ? X_RC : max;
    EACH(c, width) sum += expf(X_RC - max);
    const float shift = max + logf(sum);
    EACH(c, width) OUT_RC = X_RC - shift;
})
CASE(exp, "exp", CLOSE(len), kl_unary_f32(KL_EXP, 0, 0, X, LIKE_X), EACH(i, len) out[i] = expf(x[i]))
CASE(gelu, "GELU", CLOSE(len), kl_activate_f32(KL_GELU, 0, X, LIKE_X),
     EACH(i, len) out[i] = 0.5f * x[i] * (1 + erff(x[i] * 0.70710678f)))

/* ---- Neighbours: 16 of 128 points ---- */
#define POINTS (rows > 2 ? 128 : rows)
#define NEAREST (rows > 2 ? 16 : 1)
#define KNN(label, dimensions)                                                                     \
    CASE(knn##dimensions, label, CLOSE(128 * 16),                                                  \
         kl_compact_knn_f32(KL_FASTEST, KL_ROWS(f32, x, POINTS, dimensions), NULL, words + 128 * 16, \
                            KL_ROWS_MUT(f32, out, POINTS, NEAREST)),                               \
         nearest(x, POINTS, dimensions * width / WIDTH, NEAREST, words + 128 * 16, out))
KNN("`compact_knn`, width 4", 4)
KNN("`compact_knn`, width 32", 32)
#undef KNN

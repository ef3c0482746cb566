// The fused filter step, out = (aL + b) y + c previous + s x, with
// (Ly)_u = scale_u sum_v w_uv (y_u - y_v) + diagonal_u y_u. `out` may be `previous`, but not `y`.
//
// A warp works on four rows, which the layout has sorted by degree, and each gather is a whole cache line.
// A hub, a row of more than SEGMENT edges, is summed in segments and finished by a second kernel.

// Four gathers are in flight at a time. Past the end the last edge repeats with no weight, which needs no branch.
template <bool weighted>
INLINE Quad differences(const int* __restrict__ indices, const Real* __restrict__ weights,
                        const Quad* __restrict__ lane_of_y, Quad own, Index start, int count) {
    Quad sum = {};
#pragma unroll 1
    for (int done = 0; done < count; done += 4) {
        Real weight[4];
        Quad far[4];
        FOUR(i) {
            const bool inside = done + i < count;
            const Index edge = start + (inside ? done + i : count - 1);
            far[i] = lane_of_y[Index(indices[edge]) * LANES];
            weight[i] = Real(inside) * (weighted ? weights[edge] : 1);
        }
        FOUR(i) sum = sum + weight[i] * (own - far[i]);
    }
    return sum;
}

// The terms without L. One whose coefficient is zero is not read.
INLINE Quad local_terms(Real b, Real c, Real s, Quad own, const Quad* previous, const Quad* x, Index at) {
    Quad sum = b * own;
    if (c != 0) sum = sum + c * previous[at];
    if (s != 0) sum = sum + s * x[at];
    return sum;
}

// The hubs' segments come first, as they take longest, and then the rows. Null `weights` are ones.
KERNEL __launch_bounds__(THREADS)
step_rows(Index size, const Index* __restrict__ indptr, const int* __restrict__ indices,
          const Real* __restrict__ weights, Index segments, const Index* __restrict__ segment_rows,
          const Index* __restrict__ segment_starts, Quad* __restrict__ partials,
          const Real* __restrict__ scale, const Real* __restrict__ diagonal, Real a, Real b, Real c, Real s,
          const Quad* __restrict__ y, const Quad* previous, const Quad* x, Quad* out) {
    const Index task = thread_index() / LANES;
    if (task >= segments + size) return;
    const bool whole = task >= segments;
    const int lane = threadIdx.x % LANES;
    const Index row = whole ? task - segments : segment_rows[task], at = row * LANES + lane;
    const Index start = whole ? indptr[row] : segment_starts[task], remaining = indptr[row + 1] - start;
    const Quad own = y[at];
    Quad result = {};
    Real row_scale = 0, row_diagonal = 0;
    if (whole) {  // these loads overlap with those of the row's bounds
        row_scale = scale[row], row_diagonal = diagonal[row];
        result = local_terms(b, c, s, own, previous, x, at);
    }
    const bool is_hub = whole && remaining > SEGMENT;
    const int count = is_hub ? 0 : int(least(remaining, SEGMENT));
    const Quad sum = weights ? differences<true>(indices, weights, y + lane, own, start, count)
                             : differences<false>(indices, weights, y + lane, own, start, count);
    if (!whole)
        partials[task * LANES + lane] = sum;
    else if (!is_hub)
        out[at] = result + a * (row_scale * sum + row_diagonal * own);
}

// A thread block to a hub, whose segments are first_segments[hub] to first_segments[hub + 1].
KERNEL __launch_bounds__(THREADS)
step_hubs(const Index* __restrict__ first_segments, const Index* __restrict__ segment_rows,
          const Quad* __restrict__ partials, const Real* __restrict__ scale, const Real* __restrict__ diagonal,
          Real a, Real b, Real c, Real s, const Quad* __restrict__ y, const Quad* previous, const Quad* x,
          Quad* out) {
    __shared__ Quad sums[THREADS];
    const int thread = threadIdx.x;
    const Index first = first_segments[blockIdx.x], stop = first_segments[blockIdx.x + 1];
    sums[thread] = strided_sum(partials, first * LANES + thread, stop * LANES, THREADS);
    __syncthreads();
    if (thread < LANES) {
        const Index row = segment_rows[first], at = row * LANES + thread;
        const Quad own = y[at], sum = strided_sum(sums, thread, least(stop - first, BLOCK_ROWS) * LANES, LANES);
        out[at] = local_terms(b, c, s, own, previous, x, at) + a * (scale[row] * sum + diagonal[row] * own);
    }
}

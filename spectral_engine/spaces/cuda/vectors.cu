// Assemble and finish the result: a row-major float64 array `vectors` of `width` columns, a thread to an entry.

// vectors[nodes, columns] = entries, one by one.
KERNEL put_entries(Index count, const Index* nodes, const Index* columns, const double* entries, Index width,
                   double* vectors) {
    const Index at = thread_index();
    if (at < count) vectors[nodes[at] * width + columns[at]] = entries[at];
}

// vectors[nodes, columns] = factors source[:, taken], for `count` columns.
KERNEL scatter_columns(Index size, Index count, const double* source, Index source_width, const Index* taken,
                       const double* factors, const int* nodes, const Index* columns, Index width,
                       double* vectors) {
    const Index row = thread_index() / count, i = thread_index() % count;
    if (row < size) vectors[nodes[row] * width + columns[i]] = factors[row] * source[row * source_width + taken[i]];
}

// The next two kernels have a thread for each column of each segment. Segment i is the rows
// nodes[bounds[i]] to nodes[bounds[i + 1] - 1], all of the group owners[i]. Tables have a line per group.

// sums[segment, column] = the sums of d, d^2, d^3 and |d|^3, where d = entry - shift.
KERNEL sum_powers(Index segments, const Index* bounds, const Index* owners, const int* nodes, Index width,
                  const double* vectors, const double* shift, double* sums) {
    const Index at = thread_index(), segment = at / width, column = at % width;
    if (segment >= segments) return;
    const double centre = shift[owners[segment] * width + column];
    double total[4] = {};
#pragma unroll 4
    for (Index i = bounds[segment]; i < bounds[segment + 1]; ++i) {
        const double d = vectors[nodes[i] * width + column] - centre, square = d * d;
        total[0] += d, total[1] += square, total[2] += square * d, total[3] += square * fabs(d);
    }
    FOUR(i) sums[4 * at + i] = total[i];
}

// signs[segment, column] = the sign of the first entry above `small` in size, or 0.
KERNEL first_signs(Index segments, const Index* bounds, const Index* owners, const int* nodes, Index width,
                   const double* vectors, const double* small, double* signs) {
    const Index at = thread_index(), segment = at / width, column = at % width;
    if (segment >= segments) return;
    const double threshold = small[owners[segment] * width + column];
    double sign = 0;
    for (Index i = bounds[segment]; i < bounds[segment + 1] && sign == 0; ++i) {
        const double entry = vectors[nodes[i] * width + column];
        sign = (entry > threshold) - (entry < -threshold);
    }
    signs[at] = sign;
}

// out = (vectors - shift[group]) scale[group] factors. In float64, `out` may be `vectors`.
KERNEL rescale(Index size, Index width, const double* vectors, const int* group, const double* shift,
               const double* scale, const double* factors, Real* out) {
    const Index at = thread_index(), row = at / width;
    if (row >= size) return;
    const Index entry = group[row] * width + at % width;
    out[at] = Real((vectors[at] - shift[entry]) * (scale[entry] * factors[row]));
}

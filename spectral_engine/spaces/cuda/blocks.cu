// Dense operations. A block of panels arrives as a table of addresses, so one launch serves all of it.

constexpr int GRAM_THREADS = LANES * LANES;  // each sums a 4 x 4 tile
constexpr int CHUNK = 4 * GRAM_ROWS;         // rows summed in the panels' own precision

// partials[slab] = lefts' (mass rights) over every `slabs`-th chunk of rows, in float64.
// Neighbouring thread blocks take the same rows of different panels, and so share them in the cache.
KERNEL __launch_bounds__(GRAM_THREADS)
gram(Index size, const Real* __restrict__ mass, const Quad* const* __restrict__ panels, Index lefts,
     Index rights, Index slabs, double* __restrict__ partials) {
    __shared__ Quad left_rows[GRAM_ROWS * LANES], right_rows[GRAM_ROWS * LANES];
    const int thread = threadIdx.x, down = thread / LANES, across = thread % LANES;
    const Index q = blockIdx.x % rights, p = blockIdx.x / rights % lefts, slab = blockIdx.x / rights / lefts;
    const Quad *left = panels[p], *right = panels[lefts + q];
    double total[4][4] = {};
    for (Index chunk = slab * CHUNK; chunk < size; chunk += slabs * CHUNK) {
        Quad sum[4] = {};
        for (Index low = chunk; low < least(chunk + CHUNK, size); low += GRAM_ROWS) {
            Quad staged_left[4], staged_right[4];
            FOUR(i) {  // past the end the last row repeats with no mass
                const Index wanted = low + i * LANES + down, row = least(wanted, size - 1);
                staged_left[i] = left[row * LANES + across];
                staged_right[i] = Real(row == wanted) * mass[row] * right[row * LANES + across];
            }
            __syncthreads();
            FOUR(i) {
                left_rows[i * GRAM_THREADS + thread] = staged_left[i];
                right_rows[i * GRAM_THREADS + thread] = staged_right[i];
            }
            __syncthreads();
#pragma unroll 8
            for (int row = 0; row < GRAM_ROWS; ++row) {
                const Quad x = left_rows[row * LANES + down], y = right_rows[row * LANES + across];
                FOUR(i) sum[i] = sum[i] + x.at[i] * y;
            }
        }
        FOUR(i) FOUR(j) total[i][j] += sum[i].at[j];
    }
    double* corner = partials + (((slab * lefts + p) * WIDTH + 4 * down) * rights + q) * WIDTH + 4 * across;
    FOUR(i) FOUR(j) corner[i * rights * WIDTH + j] = total[i][j];
}
static_assert(GRAM_ROWS * LANES == 4 * GRAM_THREADS, "each thread stages four quads");

// partials[thread block] = the sums of mass x y down each column over its rows, in float64.
KERNEL __launch_bounds__(THREADS)
dots(Index size, const Real* __restrict__ mass, const Quad* __restrict__ x, const Quad* __restrict__ y,
     double* __restrict__ partials) {
    __shared__ double sums[BLOCK_ROWS * WIDTH];
    const int thread = threadIdx.x;
    double total[4] = {};
#pragma unroll 2
    for (Index at = thread_index(); at < size * LANES; at += Index(gridDim.x) * THREADS) {
        const Quad weighted = mass[at / LANES] * x[at], other = y[at];
        FOUR(i) total[i] += weighted.at[i] * other.at[i];
    }
    FOUR(i) sums[4 * thread + i] = total[i];
    __syncthreads();
    if (thread < WIDTH) partials[blockIdx.x * WIDTH + thread] = strided_sum(sums, thread, BLOCK_ROWS * WIDTH, WIDTH);
}

// out = the sum of the slabs, which have `entries` entries each. A thread block sums WIDTH of those.
KERNEL __launch_bounds__(THREADS)
sum_slabs(Index slabs, Index entries, const double* __restrict__ partials, double* __restrict__ out) {
    __shared__ double sums[THREADS];
    const int thread = threadIdx.x;
    const Index entry = Index(blockIdx.x) * WIDTH + thread % WIDTH;
    sums[thread] = strided_sum(partials, thread / WIDTH * entries + entry, slabs * entries, THREADS / WIDTH * entries);
    __syncthreads();
    if (thread < WIDTH) out[entry] = strided_sum(sums, thread, THREADS, WIDTH);
}

// The `outputs` panels that follow the `inputs` panels = inputs @ coefficients. Outputs may be inputs, so a
// thread block writes its rows only when it has read them for the last time. Until then the finished outputs
// wait in its own part of `waiting`, which has COMBINE_ROWS rows for each output but the last.
KERNEL __launch_bounds__(THREADS)
combine(Index size, Quad* const* __restrict__ panels, Index inputs, Index outputs,
        const Quad* __restrict__ coefficients, Quad* __restrict__ waiting) {
    __shared__ Quad rows[COMBINE_ROWS][LANES + 1], factors[WIDTH][LANES];  // padded against bank conflicts
    const int thread = threadIdx.x, down = thread / LANES, lane = thread % LANES;
    const Index parked = blockIdx.x * (outputs - 1) * 4 * THREADS + thread;
    for (Index low = Index(blockIdx.x) * COMBINE_ROWS; low < size; low += Index(gridDim.x) * COMBINE_ROWS) {
        Quad sum[4];
        for (Index q = 0; q < outputs; ++q) {
            FOUR(i) sum[i] = Quad{};
            for (Index p = 0; p < inputs; ++p) {
                const Quad* input = panels[p];
                const Quad factor = coefficients[((p * WIDTH + down) * outputs + q) * LANES + lane];
                Quad staged[4];
                FOUR(i) staged[i] = input[least(low + i * BLOCK_ROWS + down, size - 1) * LANES + lane];
                __syncthreads();
                factors[down][lane] = factor;
                FOUR(i) rows[i * BLOCK_ROWS + down][lane] = staged[i];
                __syncthreads();
#pragma unroll 2
                for (int k = 0; k < LANES; ++k) {
                    FOUR(i) staged[i] = rows[i * BLOCK_ROWS + down][k];
                    FOUR(j) {
                        const Quad line = factors[4 * k + j][lane];
                        FOUR(i) sum[i] = sum[i] + staged[i].at[j] * line;
                    }
                }
            }
            if (q < outputs - 1) FOUR(i) waiting[parked + (4 * q + i) * THREADS] = sum[i];
        }
        for (Index q = outputs - 1; q >= 0; --q) {
            if (q < outputs - 1) FOUR(i) sum[i] = waiting[parked + (4 * q + i) * THREADS];
            Quad* output = panels[inputs + q];
            FOUR(i) {
                const Index row = low + i * BLOCK_ROWS + down;
                if (row < size) output[row * LANES + lane] = sum[i];
            }
        }
    }
}
static_assert(BLOCK_ROWS == WIDTH, "each thread stages one quad of coefficients");

// y = factors[0] x + factors[1] y, with a factor for each column.
KERNEL blend(Index size, const Quad* __restrict__ factors, const Quad* x, Quad* y) {
    const Index at = thread_index();
    if (at >= size * LANES) return;
    const Quad a = factors[at % LANES], b = factors[LANES + at % LANES], first = x[at];
    Quad second = y[at];
    FOUR(i) second.at[i] = a.at[i] * first.at[i] + b.at[i] * second.at[i];
    y[at] = second;
}

// Uniform entries of variance 1 / mass, hashed from their position by SplitMix64's finaliser.
KERNEL fill_random(Index size, unsigned long long seed, const double* __restrict__ mass, Quad* __restrict__ out) {
    const Index at = thread_index();
    if (at >= size * LANES) return;
    const double spread = sqrt(3 / mass[at / LANES]) / 2147483648.0;
    Quad entries;
    FOUR(i) {
        unsigned long long z = seed + (4 * at + i) * 0x9E3779B97F4A7C15ull;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
        z = (z ^ z >> 27) * 0x94D049BB133111EBull;
        entries.at[i] = Real(spread * int(z >> 32));
    }
    out[at] = entries;
}

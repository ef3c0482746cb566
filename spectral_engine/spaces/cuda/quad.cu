// What all kernels share. A panel is row-major, and LANES neighbouring threads hold a row, a Quad each.
// No kernel uses atomics: the order of every sum is fixed by the sizes alone.

typedef REAL Real;
typedef long long Index;

// Four adjacent columns, moved by 16-byte loads and stores.
struct alignas(16) Quad {
    Real at[4];
};

#define FOUR(i) _Pragma("unroll") for (int i = 0; i < 4; ++i)
#define KERNEL extern "C" __global__ void
#define INLINE __device__ __forceinline__

constexpr int BLOCK_ROWS = THREADS / LANES;

INLINE Quad operator+(Quad x, Quad y) {
    FOUR(i) x.at[i] += y.at[i];
    return x;
}

INLINE Quad operator-(Quad x, Quad y) {
    FOUR(i) x.at[i] -= y.at[i];
    return x;
}

INLINE Quad operator*(Real a, Quad x) {
    FOUR(i) x.at[i] *= a;
    return x;
}

INLINE Index thread_index() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

INLINE Index least(Index a, Index b) { return a < b ? a : b; }

// values[first] + values[first + stride] + ..., below `stop`.
template <typename T> INLINE T strided_sum(const T* values, Index first, Index stop, Index stride) {
    T sum = {};
#pragma unroll 4
    for (Index i = first; i < stop; i += stride) sum = sum + values[i];
    return sum;
}

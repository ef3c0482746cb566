// Runs CUDA kernels on the host, one thread after another. A kernel with a barrier becomes a coroutine, and
// each thread runs up to the barrier before the next one starts, so a missing barrier gives a wrong result.
#include <cmath>
#include <coroutine>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads() co_await Barrier{}

static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;
static std::vector<std::pair<unsigned, std::coroutine_handle<>>> at_barrier;

struct Barrier : std::suspend_always {
    void await_suspend(std::coroutine_handle<> thread) { at_barrier.emplace_back(threadIdx.x, thread); }
};

template <typename... Parameters> struct std::coroutine_traits<void, Parameters...> {
    struct promise_type {
        void get_return_object() {}
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

struct Launch {
    long long grid, threads, first_block, stop_block, backwards;
};

// False if only some threads of a block reach a barrier.
template <auto kernel, typename... Values> static bool run(Launch launch, Values... values) {
    decltype(at_barrier) released;
    gridDim.x = launch.grid, blockDim.x = launch.threads;
    for (long long block = launch.first_block; block < launch.stop_block; ++block) {
        blockIdx.x = launch.backwards ? launch.first_block + launch.stop_block - 1 - block : block;
        for (unsigned thread = 0; thread < blockDim.x; ++thread) {
            threadIdx.x = launch.backwards ? blockDim.x - 1 - thread : thread;
            kernel(values...);
        }
        while (!at_barrier.empty()) {
            released.clear(), released.swap(at_barrier);
            if (released.size() != blockDim.x) return false;
            for (auto [thread, rest] : released) threadIdx.x = thread, rest.resume();
        }
    }
    return true;
}

// As the driver does, take each argument from its address, by the size of the kernel's parameter.
template <auto kernel, typename... Parameters>
static bool unpack(void (*)(Parameters...), Launch launch, void** arguments) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
        return run<kernel>(launch, *static_cast<Parameters*>(arguments[i])...);
    }(std::index_sequence_for<Parameters...>{});
}

#define EXPORT(kernel) \
    extern "C" bool launch_##kernel(Launch* launch, void** arguments) { return unpack<kernel>(kernel, *launch, arguments); }

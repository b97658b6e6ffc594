// The peers of memory_bandwidth and host_transfer: CUDA's own copies, with the same sizes and launch counts.
// Prints a metric's name and its GB/s on each line.

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "plain_copies: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

struct Copy {
  void* to;
  const void* from;
  cudaStream_t stream = nullptr;
};

// The copies run side by side. Events on the default stream wait for all of their streams.
double gigabytes_per_second(std::vector<Copy> copies, std::size_t bytes, int launches) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  for (Copy& copy : copies) check(cudaStreamCreate(&copy.stream));
  for (int launch = -1; launch < launches; ++launch) {  // the first warms up
    if (launch == 0) check(cudaEventRecord(start));
    for (const Copy& copy : copies)
      check(cudaMemcpyAsync(copy.to, copy.from, bytes, cudaMemcpyDefault, copy.stream));
  }
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  return static_cast<double>(copies.size() * bytes) * launches / milliseconds / 1e6;
}

}  // namespace

int main() {
  constexpr std::size_t device_bytes = 1 << 30;
  constexpr std::size_t host_bytes = 256 << 20;
  char* source = nullptr;
  char* destination = nullptr;
  std::uint64_t* host_source = nullptr;
  char* host_destination = nullptr;
  check(cudaMalloc(&source, device_bytes));
  check(cudaMalloc(&destination, device_bytes));
  check(cudaMallocHost(&host_source, host_bytes));
  check(cudaMallocHost(&host_destination, host_bytes));
  std::mt19937_64 random;
  for (std::size_t at = 0; at < host_bytes / sizeof(*host_source); ++at) host_source[at] = random();
  for (std::size_t at = 0; at < device_bytes; at += host_bytes) {
    check(cudaMemcpy(source + at, host_source, host_bytes, cudaMemcpyDefault));
  }

  const Copy inward{destination, host_source};
  const Copy outward{host_destination, source};
  std::printf("copy_bandwidth %f\n", 2 * gigabytes_per_second({{destination, source}}, device_bytes, 50));
  std::printf("host_to_device %f\n", gigabytes_per_second({inward}, host_bytes, 20));
  std::printf("device_to_host %f\n", gigabytes_per_second({outward}, host_bytes, 20));
  std::printf("host_bidirectional %f\n", gigabytes_per_second({inward, outward}, host_bytes, 20));
}

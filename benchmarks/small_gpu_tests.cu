// 500 small GoogleTest tests, each with a kernel. PLANTED_FAULT names one that also writes to an illegal
// address.

#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

namespace {

__global__ void fill(int* values, int count, int offset) {
  const int at = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (at < count) values[at] = at + offset;
}

class Fill : public testing::TestWithParam<int> {};

TEST_P(Fill, WritesEachElement) {
  const int count = 1000 + GetParam();
  int* values = nullptr;
  ASSERT_EQ(cudaMalloc(&values, count * sizeof(int)), cudaSuccess);
  fill<<<(count + 255) / 256, 256>>>(values, count, GetParam());
  std::vector<int> seen(count);
  ASSERT_EQ(cudaMemcpy(seen.data(), values, count * sizeof(int), cudaMemcpyDeviceToHost), cudaSuccess);
  for (int at = 0; at < count; ++at) ASSERT_EQ(seen[at], at + GetParam());
  ASSERT_EQ(cudaFree(values), cudaSuccess);

  const char* planted = std::getenv("PLANTED_FAULT");
  if (planted != nullptr && std::atoi(planted) == GetParam()) fill<<<1, 1>>>(nullptr, 1, 0);
}

INSTANTIATE_TEST_SUITE_P(Sizes, Fill, testing::Range(0, 500));

}  // namespace

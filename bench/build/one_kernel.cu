#include <cstdio>

__global__ void twice(float *values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = 2.0f * static_cast<float>(i);
}

int main() {
  constexpr size_t Count = 1024;
  float *values = nullptr;
  cudaMallocManaged(&values, Count * sizeof(float));
  twice<<<Count / 256, 256>>>(values);
  cudaDeviceSynchronize();
  const bool isRight = values[21] == 42.0f;
  std::puts(isRight ? "PASS" : "FAIL");
  cudaFree(values);
  return isRight ? 0 : 1;
}

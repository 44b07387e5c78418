#include "../problems/submit.hpp"
#include "device.cuh"

#include <cuda.h>

using namespace bench;

__global__ void empty() {}

static void checkDriver(CUresult status) { check(static_cast<cudaError_t>(status)); }

int main() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUfunction function;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(empty)));
  void *entry;
  check(
      cudaGetDriverEntryPointByVersion("cuLaunchKernel", &entry, CUDA_VERSION, cudaEnableDefault));
  const auto launchKernel = reinterpret_cast<decltype(&cuLaunchKernel)>(entry);
  reportSubmission(
      "submit",
      [&] { checkDriver(launchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr)); },
      [&] { check(cudaStreamSynchronize(stream)); });
}

#include "empty_launch.cuh"

using namespace bench;

int main() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  reportEmptyLaunches(stream);
}

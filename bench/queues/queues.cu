#include "../kernels/cuda/device.cuh"
#include "../kernels/cuda/empty_launch.cuh"
#include "work.hpp"

using namespace bench;

__global__ void change(unsigned *values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = scramble(values[i]);
}

__global__ void count(int *counters) { ++counters[threadIdx.x]; }

static cudaStream_t newStream() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static void pipeline() {
  unsigned *input, *output, *device;
  check(cudaMallocHost(&input, Chunks * ChunkSize));
  check(cudaMallocHost(&output, Chunks * ChunkSize));
  check(cudaMalloc(&device, Lanes * ChunkSize));
  cudaStream_t streams[Lanes];
  std::generate_n(streams, Lanes, newStream);
  const auto start = [&] {
    for (size_t chunk = 0; chunk < Chunks; ++chunk) {
      unsigned *const values = device + chunk % Lanes * ChunkLength;
      const cudaStream_t stream = streams[chunk % Lanes];
      check(cudaMemcpyAsync(values, input + chunk * ChunkLength, ChunkSize, cudaMemcpyDefault,
                            stream));
      change<<<ChunkLength / GroupSize, GroupSize, 0, stream>>>(values);
      check(cudaMemcpyAsync(output + chunk * ChunkLength, values, ChunkSize, cudaMemcpyDefault,
                            stream));
    }
  };
  reportPipeline(input, output, start, [] { check(cudaDeviceSynchronize()); });
}

int main() {
  pipeline();
  const cudaStream_t stream = newStream();
  const auto finish = [&] { check(cudaStreamSynchronize(stream)); };
  int *counters;
  check(cudaMalloc(&counters, 2 * GroupSize * sizeof(int)));
  check(cudaMemsetAsync(counters, 0, GroupSize * sizeof(int), stream));

  cudaGraph_t recording;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < GraphLength; ++step)
    count<<<1, GroupSize, 0, stream>>>(counters);
  check(cudaStreamEndCapture(stream, &recording));
  cudaGraphExec_t graph;
  check(cudaGraphInstantiate(&graph, recording));
  reportGraph([&] { check(cudaGraphLaunch(graph, stream)); }, finish,
              [&] {
                int first = 0;
                check(cudaMemcpy(&first, counters, sizeof first, cudaMemcpyDefault));
                return first;
              });

  reportRoundTrip([&] {
    check(cudaMemcpyAsync(counters + GroupSize, counters, GroupSize * sizeof(int),
                          cudaMemcpyDefault, stream));
    finish();
  });
  reportEmptyLaunches(stream);
}

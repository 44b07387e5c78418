// What the SYCL program and its CUDA twin share.
#pragma once

#include "../kernels/problems/submit.hpp"

namespace bench {

/// Each chunk is copied in, changed and copied out. The device has room for `Lanes` at a time.
constexpr int Chunks = 24, Lanes = 3, ChunkLength = 1 << 21;
constexpr size_t ChunkSize = ChunkLength * sizeof(unsigned);
constexpr int GraphLength = 100, GroupSize = 256;

#ifdef __CUDACC__
__host__ __device__
#endif
    inline unsigned scramble(unsigned value) {
  // About as long as a copy of the chunk takes.
  for (int round = 0; round < 400; ++round)
    value = (value ^ value >> 15) * 2654435761U + 1;
  return value;
}

/// `start` submits all chunks.
template <typename Start, typename Finish>
void reportPipeline(unsigned *input, const unsigned *output, Start start, Finish finish) {
  constexpr size_t Length = size_t(Chunks) * ChunkLength, Step = 4099;
  for (size_t i = 0; i < Length; ++i)
    input[i] = unsigned(i);
  const double seconds = secondsPerRun([&] { start(), finish(); }, [] {});
  bool isRight = true;
  for (size_t i = 0; i < Length; i += Step)
    isRight &= output[i] == scramble(unsigned(i));
  report("pipeline", seconds, {2.0 * Chunks * ChunkSize, "bytes"}, isRight);
}

/// Each kernel of the graph adds one to the counters, of which `read` gives the first.
template <typename Start, typename Finish, typename Read>
void reportGraph(Start start, Finish finish, Read read) {
  int runs = 0;
  const double seconds = secondsPerRun([&] { start(), ++runs; }, finish);
  report("graph", seconds, {GraphLength, "launches"}, read() == runs * GraphLength);
}

/// The time from the start of a short copy within the device to the end of the wait for it.
template <typename CopyAndWait> void reportRoundTrip(CopyAndWait copyAndWait) {
  report("copy-and-wait", secondsPerRun(copyAndWait, [] {}), {1, "copies"}, true);
}

} // namespace bench

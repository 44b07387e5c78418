// Edits that change no value, for the sake of what ptxas makes of a variant.
#pragma once

#include "runtime/src/backends/cuda/ptx/integers.hpp"

namespace dpcxx::runtime::cuda::ptx {

/// Keeps ptxas from losing the sign of a difference. False if that cannot be done.
bool protectDifferences(Entry &, const Constants &);

/// Turns `atom` into the faster `red` where nothing needs its result.
void dropAtomicResults(Entry &);

} // namespace dpcxx::runtime::cuda::ptx

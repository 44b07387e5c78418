// What a test that links the mock driver can ask of it.
#pragma once

#include <cstddef>

struct CUctx_st;
struct CUstream_st;

/// The closure of the kernel "call", whose launch calls the function on the host.
struct MockCudaCall {
  void (*function)(const MockCudaCall &);
  int *number;
  int digit;
};

extern "C" {
/// How often a driver function was called. Only some count themselves.
size_t mockCudaCalls(const char *name);
int mockCudaPriority(const CUstream_st *);
bool mockCudaHasPeer(int device, int peer);
CUctx_st *mockCudaSwapContext(CUctx_st *);
}

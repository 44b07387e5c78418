// What a test can ask of a mock driver.
#pragma once

#include <dlfcn.h>

#include <cstddef>

/// The closure of the kernel "call", whose launch calls the function on the host.
struct MockGpuCall {
  void (*function)(const MockGpuCall &);
  int *number;
  int digit;
};

struct MockGpu {
  /// How often the function behind a member of `Driver` was called. Only some count themselves.
  size_t (*calls)(const char *member);
  int (*priority)(const void *stream);
  bool (*hasPeer)(int device, int peer);
  /// Makes a device current, or none with -1. Returns the one that was.
  int (*swapDevice)(int);

  static const MockGpu &of(const char *library) {
    return *static_cast<const MockGpu *>(dlsym(dlopen(library, RTLD_NOW), "mockGpu"));
  }
};

// Feature-test macros. An extension's own macro is beside its definition.
#pragma once

// The compiler defines these two; other tools that read the headers do not.
#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#ifndef SYCL_EXTERNAL
#define SYCL_EXTERNAL
#endif

#define SYCL_IMPLEMENTATION_DPCXX 1
// Programs test this before they use the oneAPI extensions.
#define SYCL_IMPLEMENTATION_ONEAPI 1
/// The date of the DPC++ release whose interfaces these headers follow.
#define __SYCL_COMPILER_VERSION 20260112
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0

#define SYCL_FEATURE_SET_FULL 1
#define SYCL_DEVICE_COPYABLE 1
#define SYCL_BACKEND_OPENCL 1
#define SYCL_EXT_ONEAPI_ASSERT 1
#define SYCL_EXT_ONEAPI_BACKEND_CUDA 1
#define SYCL_EXT_ONEAPI_BACKEND_HIP 1
#define SYCL_EXT_ONEAPI_COMPLEX_ALGORITHMS 1
#define SYCL_EXT_ONEAPI_DEFAULT_CONTEXT 1
#define SYCL_EXT_ONEAPI_USM_DEVICE_READ_ONLY 1
#define SYCL_KHR_DEFAULT_CONTEXT 1

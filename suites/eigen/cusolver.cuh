// Finds cuSOLVER's functions. The library is large and optional, so it is loaded when first needed.
// The two newest solvers are declared here, so that a library that is newer than the toolkit's
// headers can supply them. Each is null if the library lacks it.
#pragma once

#include <cusolverDn.h>
#include <dlfcn.h>

#include <string>

namespace cusolver {

template <typename Function> Function *lookup(const char *name) {
  static void *const library = dlopen(
      ("libcusolver.so." + std::to_string(CUSOLVER_VER_MAJOR)).c_str(), RTLD_NOW | RTLD_LOCAL);
  return library ? reinterpret_cast<Function *>(dlsym(library, name)) : nullptr;
}
// Each use looks its function up once, so that the peer's timed calls do not.
#define CUSOLVER_AS(Function, name)                                                                \
  [] {                                                                                             \
    static auto *const found = cusolver::lookup<Function>(#name);                                  \
    return found;                                                                                  \
  }()
#define CUSOLVER(name) CUSOLVER_AS(decltype(name), name)

inline cusolverDnHandle_t handle() {
  static cusolverDnHandle_t made = nullptr;
  if (!made && CUSOLVER(cusolverDnCreate))
    CUSOLVER(cusolverDnCreate)(&made);
  return made;
}

inline cusolverDnParams_t params() {
  static cusolverDnParams_t made = nullptr;
  if (!made)
    CUSOLVER(cusolverDnCreateParams)(&made);
  return made;
}

// CUSOLVER_EIG_COMP_N and CUSOLVER_EIG_COMP_I.
constexpr int VALUES_ONLY = 10;
constexpr int VALUES_AND_VECTORS = 11;

// Each solver and its size query start with the same arguments.
template <typename... Rest>
using Stedc = cusolverStatus_t(cusolverDnHandle_t, cusolverDnParams_t, int computed, int64_t n,
                               cudaDataType, void *diagonal, void *off_diagonal, cudaDataType,
                               void *vectors, int64_t stride, cudaDataType, Rest...);
template <typename... Rest>
using Batched = cusolverStatus_t(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                 cublasFillMode_t, int64_t n, cudaDataType, void *matrices,
                                 int64_t stride, cudaDataType, void *values, cudaDataType, Rest...);

using StedcSizes = Stedc<size_t *, size_t *>;
using StedcSolver = Stedc<void *, size_t, void *, size_t, int *>;
using BatchedSizes = Batched<size_t *, size_t *, int64_t>;
using BatchedSolver = Batched<void *, size_t, void *, size_t, int *, int64_t>;

inline StedcSizes *stedc_sizes() { return CUSOLVER_AS(StedcSizes, cusolverDnXstedc_bufferSize); }
inline StedcSolver *stedc() { return CUSOLVER_AS(StedcSolver, cusolverDnXstedc); }
inline BatchedSizes *batched_sizes() {
  return CUSOLVER_AS(BatchedSizes, cusolverDnXsyevBatched_bufferSize);
}
inline BatchedSolver *batched() { return CUSOLVER_AS(BatchedSolver, cusolverDnXsyevBatched); }

} // namespace cusolver

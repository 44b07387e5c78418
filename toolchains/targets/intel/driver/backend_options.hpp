// The words of -Xsycl-target-backend, which are ocloc's arguments. Each device gets a run of ocloc
// to itself, so they are taken apart here.
#pragma once

#include "support/arguments.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace dpcxx::intel {

class BackendOptions {
public:
  explicit BackendOptions(llvm::ArrayRef<std::string> words);

  /// As -device lists them, each once. One may stand for a family or a range.
  const Arguments &devices() const { return named; }
  Arguments oclocArguments(const std::string &device) const;
  /// For the OpenCL driver, where it has to compile the SPIR-V after all.
  std::string buildOptions() const;
  /// Whether no word can be the name of a file.
  bool nameNoFile() const;

private:
  /// Options of the compiler behind ocloc, for one device or, if that is empty, for all.
  struct Scoped {
    std::string device, options;
  };

  Arguments named, portable, others;
  std::vector<Scoped> scoped;
};

} // namespace dpcxx::intel

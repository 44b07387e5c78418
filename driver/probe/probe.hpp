// Probing reads the machine, so that planning does not have to.
#pragma once

#include "driver/options/command_line.hpp"
#include "phases/planning/installation.hpp"
#include "support/diagnostic.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// The parts of an installed or built dpcxx, which may be moved as a whole.
struct Prefix {
  std::string root;

  /// The prefix of the program or shared library that this code is in.
  static Prefix find();

  std::string driver() const { return root + "/bin/dpcxx"; }
  std::string headers() const { return root + "/include/dpcxx-sycl"; }
  std::string libraries() const { return root + "/lib"; }
  std::string deviceLibraries() const { return root + "/lib/dpcxx"; }
  std::string compatibilityLibraries() const { return root + "/lib/dpcxx/compat/lib"; }
  std::string mklHeaders() const { return root + "/lib/dpcxx/compat/mkl/include"; }
};

/// Looks only for what the request needs.
llvm::Expected<Installation> probe(const Request &, const Prefix &,
                                   std::vector<Diagnostic> &warnings);

llvm::Expected<SourceFacts> probeSource(const Request &, const Input &, const Prefix &,
                                        std::vector<Diagnostic> &warnings);

/// Fills in the linker's command, and for a SYCL link the inputs that hold device code.
llvm::Error probeLink(const Request &, const Prefix &, Installation &,
                      std::vector<Diagnostic> &warnings);

} // namespace dpcxx

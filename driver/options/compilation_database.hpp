// Reads compile_commands.json.
#pragma once

#include "phases/planning/request.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

struct DatabaseEntry {
  std::string directory, file;
  /// The compiler comes first.
  Arguments arguments;
};

llvm::Expected<std::vector<DatabaseEntry>> readDatabase(const std::string &buildFolder);
llvm::Expected<DatabaseEntry> findInDatabase(const std::string &buildFolder,
                                             const std::string &file);

} // namespace dpcxx

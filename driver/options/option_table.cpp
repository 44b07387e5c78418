#include "driver/options/option_table.hpp"

#include <clang/Options/Options.h>

namespace dpcxx::options {

using namespace llvm::opt;

#define OPTTABLE_STR_TABLE_CODE
#include "options.inc" // NOLINT(readability-duplicate-include): each inclusion gives another table
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "options.inc" // NOLINT(readability-duplicate-include)
#undef OPTTABLE_PREFIXES_TABLE_CODE

static constexpr OptTable::Info Infos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "options.inc" // NOLINT(readability-duplicate-include)
#undef OPTION
};

const OptTable &table() {
  struct Table : GenericOptTable {
    Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, Infos) {}
  };
  static const Table instance;
  return instance;
}

std::string nearestOption(llvm::StringRef misspelt) {
  constexpr unsigned MaximumDistance = 2;
  std::string ours, clangs;
  const unsigned ourDistance = table().findNearest(misspelt, ours, Visibility());
  const unsigned clangDistance = clang::getDriverOptTable().findNearest(
      misspelt, clangs, Visibility(clang::options::ClangOption));
  if (std::min(ourDistance, clangDistance) > MaximumDistance)
    return "";
  return ourDistance <= clangDistance ? ours : clangs;
}

} // namespace dpcxx::options

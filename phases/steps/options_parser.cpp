#include "phases/steps/options_parser.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx {

ArgumentReader::ArgumentReader(llvm::StringRef argument, llvm::ArrayRef<std::string> rest)
    : argument(argument), rest(rest) {
  if (!argument.consume_front("--")) {
    value = argument;
    return;
  }
  key = argument.split('=').first;
  if (argument.contains('='))
    value = argument.split('=').second;
}

void ArgumentReader::trailing(Arguments &words) {
  if (argument != "--")
    return;
  isTaken = true;
  words = rest;
}

void ArgumentReader::read(std::string &field) {
  if (key.empty() && !field.empty())
    problem = "it takes one input file, but got '" + field + "' and '" + argument.str() + "'";
  field = *value;
}

void ArgumentReader::read(unsigned &field) {
  if (value->getAsInteger(10, field))
    problem = "invalid number in '" + argument.str() + "'";
}

size_t ArgumentReader::choose(llvm::ArrayRef<const char *> names) {
  const auto *found = llvm::find(names, *value);
  if (found != names.end())
    return found - names.begin();
  problem = "invalid value in '" + argument.str() + "'; it takes " +
            llvm::join(std::vector<llvm::StringRef>(names.begin(), names.end()), ", ");
  return 0;
}

llvm::Error ArgumentReader::finish() const {
  if (!isTaken)
    return llvm::createStringError("unknown argument '" + argument + "'");
  return problem.empty() ? llvm::Error::success() : llvm::createStringError(problem);
}

} // namespace dpcxx

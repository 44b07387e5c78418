// From a step's arguments to its options.
#pragma once

#include "phases/steps/fields.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace dpcxx {

/// Offers one argument to each field in turn.
class ArgumentReader {
public:
  /// `rest` are the arguments that follow it.
  ArgumentReader(llvm::StringRef argument, llvm::ArrayRef<std::string> rest);

  template <typename T> void operator()(llvm::StringRef name, T &field) {
    if (isTaken || argument == "--" || name != key)
      return;
    isTaken = true;
    if constexpr (std::is_same_v<T, bool>) {
      field = true;
      if (value)
        problem = "'--" + key.str() + "' takes no value";
    } else if (value) {
      assign(field);
    } else {
      problem = "'" + argument.str() + "' needs a value";
    }
  }
  void reads(llvm::StringRef name, auto &files) { (*this)(name, files); }
  void writes(llvm::StringRef name, auto &files) { (*this)(name, files); }
  template <typename Group> void each(std::vector<Group> &groups) {
    if (!isTaken && key == FirstKey::of<Group>())
      groups.emplace_back();
    if (!groups.empty())
      groups.back().fields(*this);
  }
  void trailing(Arguments &words);

  /// Fails if no field took the argument, or if its value was wrong.
  llvm::Error finish() const;

private:
  struct FirstKey {
    template <typename Group> static llvm::StringRef of() {
      FirstKey first;
      Group().fields(first);
      return *first.key;
    }
    void operator()(llvm::StringRef name, const auto &) { key = key.value_or(name); }
    void reads(llvm::StringRef name, const auto &files) { (*this)(name, files); }
    std::optional<llvm::StringRef> key;
  };

  template <typename T> void assign(T &field) {
    if constexpr (IsVector<T>)
      assign(field.emplace_back());
    else if constexpr (IsOptional<T>)
      assign(field.emplace());
    else if constexpr (std::is_enum_v<T>)
      field = static_cast<T>(choose(namesOf(field)));
    else
      read(field);
  }
  void read(std::string &);
  void read(unsigned &);
  size_t choose(llvm::ArrayRef<const char *> names);

  llvm::StringRef argument, key;
  std::optional<llvm::StringRef> value;
  llvm::ArrayRef<std::string> rest;
  bool isTaken = false;
  std::string problem;
};

/// Finds the first required file that was not given.
struct MissingFiles {
  void operator()(llvm::StringRef, const auto &) {}
  template <typename T> void reads(llvm::StringRef key, const T &file) {
    if constexpr (!IsOptional<T> && !IsVector<T>)
      if (file.empty() && first.empty())
        first = key.empty() ? "an input file" : "--" + key.str() + "=FILE";
  }
  void writes(llvm::StringRef key, const auto &file) { reads(key, file); }
  void each(auto &groups) {
    for (auto &group : groups)
      group.fields(*this);
  }
  void trailing(const Arguments &) {}

  std::string first;
};

/// An argument that no field takes is an error.
template <typename Options>
llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> arguments) {
  Options options{};
  for (size_t index = 0; index < arguments.size(); ++index) {
    ArgumentReader reader(arguments[index], arguments.drop_front(index + 1));
    options.fields(reader);
    if (llvm::Error error = reader.finish())
      return error;
    if (arguments[index] == "--")
      break;
  }
  MissingFiles missing;
  options.fields(missing);
  if (!missing.first.empty())
    return llvm::createStringError("it needs " + missing.first);
  return options;
}

} // namespace dpcxx

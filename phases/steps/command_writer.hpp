// From a step's options to its command.
#pragma once

#include "phases/graph/command.hpp"
#include "phases/steps/fields.hpp"

#include <llvm/ADT/STLForwardCompat.h>

namespace dpcxx {

class CommandWriter {
public:
  explicit CommandWriter(Command &command) : command(command) {}

  template <typename T> void operator()(llvm::StringRef key, const T &value) {
    if constexpr (std::is_same_v<T, bool>) {
      if (value)
        command.add("--" + key.str());
    } else if constexpr (IsOptional<T> || IsVector<T>) {
      forEach(value, [&](const auto &each) { command.add(prefixOf(key) + textOf(each)); });
    } else if (std::is_enum_v<T> || value != T{}) {
      command.add(prefixOf(key) + textOf(value));
      if constexpr (std::is_same_v<T, InstalledFile>)
        command.installedFiles.push_back(value);
    }
  }
  void reads(llvm::StringRef key, const auto &files) {
    forEach(files, [&](AnyFile file) { command.read(prefixOf(key), file); });
  }
  void writes(llvm::StringRef key, const auto &files) {
    forEach(files, [&](AnyFile file) { command.write(prefixOf(key), file); });
  }
  void each(auto &groups) {
    for (auto &group : groups)
      group.fields(*this);
  }
  void trailing(const Arguments &words) { command.add("--").addEach(words); }

private:
  static std::string prefixOf(llvm::StringRef key) {
    return key.empty() ? "" : "--" + key.str() + "=";
  }

  template <typename T> static std::string textOf(const T &value) {
    if constexpr (std::is_enum_v<T>)
      return namesOf(value)[llvm::to_underlying(value)];
    else if constexpr (std::is_integral_v<T>)
      return std::to_string(value);
    else
      return value;
  }

  template <typename T> static void forEach(const T &values, auto visit) {
    if constexpr (IsVector<T>) {
      for (const auto &value : values)
        visit(value);
    } else if constexpr (!IsOptional<T>) {
      visit(values);
    } else if (values) {
      visit(*values);
    }
  }

  Command &command;
};

template <typename Options> Command commandOf(Options options) {
  Command command{.runs = Command::Runs::Step};
  CommandWriter writer(command.add(Options::Name.str()));
  options.fields(writer);
  return command;
}

/// The words of options that hold no file of the plan.
Arguments argumentsOf(auto options) {
  Command command;
  CommandWriter writer(command);
  options.fields(writer);
  return command.resolve({});
}

} // namespace dpcxx

#pragma once

#include "support/descriptor.hpp"

#include <memory>

namespace dpcxx {

/// A folder in TMPDIR with a random name, which only this user can enter. It is removed with this
/// object.
class TemporaryFolder {
public:
  static llvm::Expected<std::unique_ptr<TemporaryFolder>> create();
  /// The absolute path of TMPDIR.
  static std::string parent();
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  /// Absolute, and free of characters that a tool might take for syntax, as fatbinary does commas.
  const std::string &path() const { return plainPath; }

  /// Advice for the user if the folder's disk has next to no room left; else empty.
  std::string adviceIfFull() const;

private:
  explicit TemporaryFolder(std::string realPath);

  std::string realPath, plainPath;
  Descriptor handle;
};

} // namespace dpcxx

#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <utility>

namespace dpcxx {

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor();

  /// A file with no name on any disk, so nothing of it outlives the process.
  static llvm::Expected<Descriptor> inMemory();

  int get() const { return number; }
  /// A path by which this process and its children can open the file.
  std::string path() const;
  std::string contents() const;

private:
  int number = -1;
};

} // namespace dpcxx

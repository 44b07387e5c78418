// Turns plain structures into bytes and back. A structure takes part through a member,
//   void fields(auto &archive) { archive(first, second); }
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace dpcxx::frontend {

class ArchiveWriter {
public:
  void operator()(auto &...values) { (write(values), ...); }
  std::string bytes;

private:
  template <typename T> void write(T &value) {
    if constexpr (std::is_arithmetic_v<T>) {
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      uint32_t count = value.size();
      write(count);
      for (auto &element : value)
        write(element);
    }
  }
};

class ArchiveReader {
public:
  explicit ArchiveReader(llvm::StringRef bytes) : rest(bytes) {}
  void operator()(auto &...values) { (read(values), ...); }
  /// Whether the bytes were exactly what was read.
  bool succeeded() const { return !overran && rest.empty(); }

private:
  void take(void *destination, size_t size) {
    overran = overran || size > rest.size();
    if (overran || size == 0)
      return;
    std::memcpy(destination, rest.data(), size);
    rest = rest.drop_front(size);
  }

  template <typename T> void read(T &value) {
    if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = 0;
      read(byte);
      value = byte != 0;
    } else if constexpr (std::is_arithmetic_v<T>) {
      take(&value, sizeof value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      uint32_t count = 0;
      read(count);
      overran = overran || count > rest.size();
      value.resize(overran ? 0 : count);
      if constexpr (std::is_arithmetic_v<typename T::value_type>)
        take(value.data(), value.size() * sizeof value[0]);
      else
        for (auto &element : value)
          read(element);
    }
  }

  llvm::StringRef rest;
  bool overran = false;
};

std::string toBytes(auto &value) {
  ArchiveWriter writer;
  writer(value);
  return std::move(writer.bytes);
}

bool fromBytes(llvm::StringRef bytes, auto &value) {
  ArchiveReader reader(bytes);
  reader(value);
  return reader.succeeded();
}

} // namespace dpcxx::frontend

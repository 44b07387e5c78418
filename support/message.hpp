// The one encoding of what dpcxx's processes and caches hand to one another: MessagePack. Not JSON,
// since paths and source text need not be UTF-8. A structure takes part through a member,
//   void fields(auto &message) { message(first, second); }
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/BinaryFormat/MsgPackWriter.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <type_traits>

namespace dpcxx {

template <typename T> constexpr bool IsNumber = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T> constexpr bool IsBytes = std::is_convertible_v<T, llvm::StringRef>;

class MessageWriter {
public:
  explicit MessageWriter(llvm::raw_ostream &stream) : writer(stream) {}
  void operator()(const auto &...values) { (write(values), ...); }

private:
  template <typename T> void write(const T &value) {
    if constexpr (IsNumber<T>) {
      writer.write(static_cast<uint64_t>(value));
    } else if constexpr (IsBytes<T>) {
      writer.write(llvm::StringRef(value));
    } else if constexpr (requires(T own) { own.fields(*this); }) {
      const_cast<T &>(value).fields(*this);
    } else {
      writer.writeArraySize(value.size());
      for (const auto &element : value)
        write(element);
    }
  }

  llvm::msgpack::Writer writer;
};

class MessageReader {
public:
  explicit MessageReader(llvm::StringRef bytes) : reader(bytes) {}
  void operator()(auto &...values) { (read(values), ...); }

  /// Whether the bytes were exactly what was read.
  bool finish() {
    llvm::msgpack::Object rest;
    return isIntact && llvm::expectedToOptional(reader.read(rest)) == false;
  }

private:
  using Type = llvm::msgpack::Type;

  bool next(Type type) {
    return isIntact = isIntact && llvm::expectedToOptional(reader.read(object)) == true &&
                      object.Kind == type;
  }

  template <typename T> void read(T &value) {
    if constexpr (IsNumber<T>) {
      if (next(Type::UInt))
        value = static_cast<T>(object.UInt);
    } else if constexpr (IsBytes<T>) {
      if (next(Type::String))
        value = T(object.Raw);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else if (next(Type::Array)) {
      value.clear();
      for (size_t count = object.Length; count > 0 && isIntact; --count)
        read(value.emplace_back());
    }
  }

  llvm::msgpack::Reader reader;
  llvm::msgpack::Object object;
  bool isIntact = true;
};

std::string toBytes(const auto &value) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  MessageWriter{stream}(value);
  return bytes;
}

/// False if the bytes are damaged. A `StringRef` in the value points into them.
bool fromBytes(llvm::StringRef bytes, auto &value) {
  MessageReader reader(bytes);
  reader(value);
  return reader.finish();
}

} // namespace dpcxx

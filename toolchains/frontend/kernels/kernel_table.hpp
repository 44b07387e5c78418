// What one pass knows of a file's kernels and of the types that they share with the host. No pass
// waits for another: the `package` step compares their tables afterwards.
#pragma once

#include "support/diagnostic.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

namespace dpcxx::frontend {

/// The `definitionHash` of `[] {}`, which is one kernel wherever it is written.
inline constexpr llvm::StringLiteral EmptyLambdaHash = "empty";

struct KernelTable {
  /// An index into `records`.
  using RecordIndex = uint32_t;
  static constexpr RecordIndex NoRecord = UINT32_MAX;

  struct Member {
    std::string name;
    uint64_t bitOffset = 0, bitSize = 0;
    /// The size of the number or array element that the member holds or points to, if any.
    uint64_t scalarSize = 0;
    bool isFloatingPoint = false;
    /// The class that the member holds or points to.
    RecordIndex record = NoRecord;
    void fields(auto &archive) {
      archive(name, bitOffset, bitSize, scalarSize, isFloatingPoint, record);
    }
  };

  struct Record {
    /// Empty for a lambda, whose members are its captures.
    std::string name;
    uint64_t size = 0;
    std::vector<Member> members;
    void fields(auto &archive) { archive(name, size, members); }
  };

  struct Entry {
    std::string symbol, displayName;
    /// Equal for the kernels that launch one function object in several ways.
    std::string name;
    /// Equal for the kernels that macros expand from one line.
    std::string definitionHash;
    SourceRange position;
    RecordIndex function = NoRecord, closure = NoRecord;
    void fields(auto &archive) {
      archive(symbol, displayName, name, definitionHash, position.file, position.line,
              position.column, function, closure);
    }
  };

  /// Of a kernel or a shared variable.
  struct Symbol {
    std::string text;
    /// It gets the unit's id.
    bool isFileLocal = false;
    void fields(auto &archive) { archive(text, isFileLocal); }
  };

  std::vector<Entry> kernels;
  std::vector<Record> records;
  /// Set by a device pass whose module defines anything.
  bool hasDeviceCode = false;
  /// Set by the host pass. Tells apart files whose device code is the same.
  std::string fingerprint;
  /// Set by the host pass: what its module refers to, by index.
  std::vector<Symbol> symbols;
  void fields(auto &archive) { archive(kernels, records, hasDeviceCode, fingerprint, symbols); }
};

llvm::Error readTable(llvm::StringRef path, KernelTable &);

/// An error for each kernel of the host that `target` lacks or would misread; only a warning if
/// `target` has other expansions of its text, since the program may never submit this one.
std::vector<Diagnostic> compareTables(const KernelTable &host, const KernelTable &device,
                                      llvm::StringRef target);

} // namespace dpcxx::frontend

#include "toolchains/targets/nvptx/ptx_text.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx::nvptx {

/// Unless `.file` gives a time and a size, ptxas reads them from the disk and puts them into the
/// debug information, so that two checkouts would give different programs. It also ends a name at
/// an escaped quote.
static void appendFileDirective(std::string &text, llvm::StringRef line) {
  bool isEscaped = false;
  for (const char character : line) {
    text += isEscaped && character == '"' ? "042" : std::string(1, character);
    isEscaped = !isEscaped && character == '\\';
  }
  text += ", 1, 1";
}

/// Whether ptxas may fuse the instruction with another, depending on what else it knows. LLVM has
/// already fused those that share a block.
static bool lacksRounding(llvm::StringRef line) {
  if (!line.consume_front("\tadd") && !line.consume_front("\tsub") && !line.consume_front("\tmul"))
    return false;
  line.consume_front(".ftz");
  return line.starts_with(".f") || line.starts_with(".bf");
}

std::string madeReproducible(llvm::StringRef ptx) {
  constexpr size_t Operation = llvm::StringLiteral("\tadd").size();
  std::string text;
  for (const llvm::StringRef line : llvm::split(ptx.rtrim('\n'), '\n')) {
    if (line.starts_with("\t.file\t") && line.ends_with("\""))
      appendFileDirective(text, line);
    else if (lacksRounding(line))
      text.append(line.take_front(Operation)).append(".rn").append(line.drop_front(Operation));
    else
      text.append(line);
    text += '\n';
  }
  return text;
}

} // namespace dpcxx::nvptx

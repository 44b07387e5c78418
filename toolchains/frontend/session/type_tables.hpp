#pragma once

namespace clang {
class ASTContext;
} // namespace clang

namespace dpcxx::frontend {

/// Sizes Clang's tables of types for template-heavy code. They start small, and both growing and
/// searching a crowded one hash its types anew. Nothing walks them, so their order cannot show.
void reserveTypeTables(clang::ASTContext &);

} // namespace dpcxx::frontend

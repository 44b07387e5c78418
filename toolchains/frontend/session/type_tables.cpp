#include "toolchains/frontend/session/type_tables.hpp"

#include <clang/AST/ASTContext.h>

namespace dpcxx::frontend {
namespace {

using clang::ASTContext;

template <unsigned Size> struct Capacity {};
/// A file of a template library has some 30,000 types of the commonest kinds. Larger tables cost a
/// small file more than they save a large one.
constexpr unsigned Large = 65536, Medium = 16384;

void reserve(ASTContext &, Capacity<Large>);
void reserve(ASTContext &, Capacity<Medium>);

// The tables are private, but an explicit instantiation may name them ([temp.spec.general]).
template <unsigned Size, auto... Tables> struct TableAccess {
  friend void reserve(ASTContext &context, Capacity<Size>) {
    ((context.*Tables).reserve(Size), ...);
  }
};
template struct TableAccess<Large, &ASTContext::FunctionProtoTypes,
                            &ASTContext::SubstTemplateTypeParmTypes>;
template struct TableAccess<Medium, &ASTContext::PointerTypes, &ASTContext::LValueReferenceTypes,
                            &ASTContext::RValueReferenceTypes, &ASTContext::TypedefTypes,
                            &ASTContext::TemplateSpecializationTypes,
                            &ASTContext::TemplateTypeParmTypes, &ASTContext::DependentNameTypes>;

} // namespace

void reserveTypeTables(ASTContext &context) {
  reserve(context, Capacity<Large>());
  reserve(context, Capacity<Medium>());
}

} // namespace dpcxx::frontend

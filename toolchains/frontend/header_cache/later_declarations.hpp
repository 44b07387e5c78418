// The instance layer has instantiated, at the end of the headers, what Clang would instantiate at
// the end of the file. The standard requires both points to agree, but programs that break this
// rule are common, so the pass checks the declarations in between.
//
// Call an entity old if a layer declares it. The layer's instances have only old arguments, and
// Clang loads an old entity, with its name, before it can use it. So the names that the layer
// mentions include all that its instances looked up or used. Only these could change an instance:
//  - A function that argument-dependent lookup finds. It lies in an old namespace, and is an
//    operator or has such a name. A friend that only a later class declares is found through that
//    class alone.
//  - A declaration that adds to an old entity of such a name: a definition that the front end can
//    look into, a default argument or an attribute.
//  - A specialisation, explicit instantiation or deduction guide of an old template of such a name,
//    unless one of its arguments must be a new class.
//  - What the language itself looks up in `std`, and a pragma that is in force at the end.
#pragma once

#include "toolchains/frontend/name_set.hpp"

#include <memory>
#include <string>

namespace clang {
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

/// Stops the action at the first such declaration, and says in `obstacle` which it is.
std::unique_ptr<clang::FrontendAction>
checkLaterDeclarations(const NameSet &mentioned, std::string &obstacle,
                       std::unique_ptr<clang::FrontendAction>);

} // namespace dpcxx::frontend

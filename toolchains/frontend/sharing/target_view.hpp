// One parse serves several targets. The *leader's* pass builds the syntax tree, and Clang's code
// generator then runs on that tree once for each *follower*, with the follower's own triple, ABI
// and options. So a follower gets the IR of a parse of its own, provided that such a parse would
// have built the same tree. It would, unless one of these tells the two targets apart:
//
//  - Flags. The planner pairs only passes whose arguments agree in all that a parser looks at.
//  - The language options and the layout of the basic types, which are compared here.
//  - The preprocessor. Up to the first use of a macro that is predefined differently, or the first
//    query with another answer, both see the same tokens. So the leader's `TargetTests` hold that
//    first difference, if there is one. Precompiled headers keep theirs.
//  - A built-in function that only one of them has, which counts as a query.
//  - Inline assembly in device code, whose operands Sema reads by the target's rules.
//
// What Sema works out without any of these is the host's in every pass: see host_answers.hpp.
#pragma once

#include "toolchains/frontend/session/session.hpp"
#include "toolchains/frontend/sharing/target_tests.hpp"

#include <map>

namespace dpcxx::frontend {

/// What a pass is told before it reads a file, and what it would answer to the file's queries.
class TargetView {
public:
  using Tests = llvm::ArrayRef<const TargetTests *>;

  TargetView(const clang::CompilerInvocation &, Tests);

  /// Holds the target and its options.
  clang::CompilerInstance &compiler() const { return session->compiler(); }

  /// What would make this target's parse differ from the leader's; empty if nothing would.
  std::string differenceFrom(const TargetView &leader, Tests) const;

private:
  void read(clang::Preprocessor &);
  std::string differenceInNames(const TargetView &leader, Tests) const;

  std::unique_ptr<Session> session;
  bool isValid = false;
  /// By name, and by query.
  std::map<std::string, std::string> macros, answers;
};

} // namespace dpcxx::frontend

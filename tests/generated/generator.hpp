// Writes random work-group kernels. Each piece of a kernel is made twice, side by side: as SYCL
// source, and as a function that does the same on the host. That reference runs a work-group one
// statement at a time, and shares nothing with the compiler.
//
// A kernel has one possible result, whatever the order of its work-items:
// - Every expression and every statement has a `Scope` over which it is uniform. A barrier or
//   collective is placed only where control is uniform over its group, and a jump only where it
//   leaves that true.
// - A work-item owns its elements of most arrays. The others have a `Sharing` that says who may do
//   what. It changes only where their group synchronises, and a block ends with the sharing that it
//   began with, so it is the same on every path.
// - The atomic updates of one element commute. A ticket, from an atomic or from under a lock,
//   depends on the order, but is only ever hashed into a sum.
//
// Random draws are never two arguments of one call, whose order differs between host compilers.
#pragma once

#include "tests/generated/kernel.hpp"

#include <array>
#include <random>
#include <vector>

namespace dpcxx::generated {

/// From the most uniform to the least.
enum class Scope { Group, SubGroup, Item };
enum class Jump { None, Continue, Break, Return };

inline constexpr u32 MaxDepth = 3, MaxPrivateSize = 9;

struct WorkItem {
  const Arguments *arguments;
  u32 id, localId, x, y, group, subGroup, lane, subGroupSize;
  /// The first of the cells that the work-group has in each kind of memory, and the sub-group's.
  u32 *local, *shared, *lanes;
  /// `v0` to `v2`, `s0`, `u0` and `u1`.
  u32 variables[6];
  u32 array[MaxPrivateSize];
  /// By depth.
  u32 counters[MaxDepth + 1], ends[MaxDepth + 1], tickets[MaxDepth + 1];
  Jump jump;
};
using WorkItems = std::vector<WorkItem *>;

/// Has no side effects.
struct Expression {
  std::string text;
  std::function<u32(WorkItem &)> value;
};

struct Place {
  std::string text;
  std::function<u32 *(WorkItem &)> address;
};

struct Statement {
  std::string text;
  /// Takes the work-items of one work-group that reach the statement.
  std::function<void(const WorkItems &)> run;
};

struct Sharing {
  enum Kind {
    /// Each work-item has one cell, at its own position rotated by `detail`.
    Owned,
    /// The same, counted from the end.
    Mirrored,
    ReadOnly,
    /// Only the first work-item of the group has access.
    Leader,
    /// All update any cell with the atomic operation `detail`.
    Atomic
  } kind = Owned;
  u32 detail = 0;

  bool operator==(const Sharing &) const = default;
};

enum SharedArray { Local, Global, OfSubGroup };
using Sharings = std::array<Sharing, 3>;

/// What holds at a point of the kernel.
struct Context {
  Scope control = Scope::Group;
  u32 depth = 0;
  /// The loop counters in sight, which are below 64, by their depth.
  std::vector<std::pair<u32, Scope>> counters;
  /// The depth of the grid-stride loop around the point, or -1.
  int gridLoop = -1;
  bool isLeader = false, mayReturn = true, mayLeaveLoop = false;
  /// Of the innermost loop.
  Scope loopScope = Scope::Group;
  Sharings loopSharings;
};

Expression constant(u32);
Expression read(const Place &);
/// The operators of C++, `min` and `max`.
Expression binary(const Expression &, const std::string &operation, const Expression &);
u32 apply(u32, const std::string &operation, u32);
Statement sequence(std::vector<Statement>);
Statement forEachItem(std::string text, std::function<void(WorkItem &)>);
Statement assign(const Place &, const Expression &);
Statement branch(const Expression &condition, const Statement &then, const Statement &otherwise);
Place variable(u32 number);

class Generator {
public:
  explicit Generator(uint64_t seed);
  Kernel generate();

private:
  // Not a distribution of the standard library, whose results differ between versions.
  u32 below(size_t limit) { return random() % limit; }
  bool oneIn(u32 count) { return below(count) == 0; }
  template <typename T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // kernel.cpp
  void chooseRange();
  Statement prologue();
  Statement epilogue(const Context &);
  std::string declarationsFor(const std::string &body) const;
  std::string submission(const std::string &body);
  std::vector<WorkItem> workItemsOf(u32 group, const Memory &) const;

  // expressions.cpp
  Expression expression(const Context &, Scope, u32 depth = 2);
  Expression leaf(const Context &, Scope);
  Expression identity(Scope);
  Expression condition(const Context &, Scope);
  Expression boundsTest(const Context &);
  /// A number below `limit` that is often unknown to the compiler.
  Expression index(const Context &, Scope, u32 limit);
  Place variableOf(Scope);
  /// One that the work-item may read and write.
  Place place(const Context &);
  Place ownElement(const Context &);
  Place cell(SharedArray, const Expression &position) const;
  Place anyCell(const Context &, SharedArray, Scope);
  Place ownCell(SharedArray) const;
  Expression positionIn(SharedArray) const;
  Expression sizeOf(SharedArray) const;

  // statements.cpp
  Statement statements(const Context &, u32 count);
  /// Ends with the sharing that it began with.
  Statement block(Context, Scope);
  Statement statement(const Context &);
  Statement assignment(const Context &);
  Statement aliasingAccesses(const Context &);
  Statement conditional(const Context &);
  Statement selection(const Context &);
  Statement loop(const Context &);
  Statement jump(const Context &);
  Statement call(const Context &);
  Scope scopeWithin(const Context &);

  // synchronization.cpp
  Statement barrier(Scope) const;
  Statement synchronization(const Context &, Scope);
  Statement restore(const Sharings &);
  Statement collective(const Context &, Scope);
  Statement shuffle(const Context &);
  Statement treeReduction();
  Statement atomicUpdate(const Context &);
  Statement ticket(const Context &);

  const uint64_t seed;
  std::mt19937_64 random;

  /// The last of the three is the fastest. Unused dimensions come first.
  std::array<u32, 3> groupCounts = {1, 1, 1}, localRange = {1, 1, 1};
  u32 dimensions = 1, groupSize = 1, items = 1, n = 0;
  /// A kernel has only some features, since one of them often hides the faults of another.
  bool isNdRange = false, hasSubGroups = false, hasAtomics = false, hasLocks = false,
       hasCalls = false, hasArray = false, hasRecords = false;
  /// Those of `Local` and `Global` that the kernel has.
  std::vector<SharedArray> groupArrays;
  /// Each work-item owns `stride` elements of `a` and `b`, which are adjacent unless `isPlanar`.
  u32 stride = 1, arraySize = 2;
  bool isPlanar = false, usesLocalTickets = false;
  /// Little but strided accesses in a straight line, which a vectoriser takes in groups.
  bool isRegular = false;

  Sharings sharings;
  /// How many more statements may hold others.
  int budget = 0;
};

} // namespace dpcxx::generated

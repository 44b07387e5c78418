// What a device cannot run fails the build with its place and call path; the rest is accepted.
#include "tests/support/workspace.hpp"

#include <string>

using namespace dpcxx::test;

namespace {

const std::string Faults = R"(#include <sycl/sycl.hpp>
#include <typeinfo>
int counter;
thread_local int perThread;
int compute();
const int computed = compute();
extern const int elsewhere;
struct Shape { virtual int area() const { return 1; } };
struct Square : Shape {};
int throws(int x) { if (x) throw 1; return 0; }
int allocates(int x) { return *new int(x); }
int recurses(int x) { return x ? recurses(x - 1) : 0; }
int mutates(int x) { return counter += x; }
int remembers(int x) { static int last; return last += x; }
int threads(int x) { return perThread + x; }
int initialises(int x) { return computed + x; }
int borrows(int x) { return elsewhere + x; }
int dispatches(const Shape *shape) { return shape->area(); }
int casts(const Shape *shape) { return dynamic_cast<const Square *>(shape) != nullptr; }
int inspects(const Shape &shape) { return *typeid(shape).name(); }
int extends(int x) { return x * 1.5L; }
int stacks(int x) { int array[x]; array[0] = x; return array[0]; }
int sorts(int *p) { std::sort(p, p + *p); return 0; }
int lists(int x) { static int listed; int *both[] = {&listed, &listed}; return *both[x]; }
int binds(int x) { static int &&bound = 1; return bound + x; }
int all(int *p, const Shape *shape, int (*pointer)(int) = nullptr) { *p = pointer(1);
  return throws(*p) + allocates(*p) + recurses(*p) + mutates(*p) + remembers(*p) + threads(*p) +
         initialises(*p) + borrows(*p) + dispatches(shape) + casts(shape) + inspects(*shape) +
         extends(*p) + stacks(*p) + sorts(p) + lists(*p) + binds(*p);
}
void submit(sycl::queue &q, int *p, const Shape *shape) {
)";

} // namespace

TEST_CASE("each kind of illegal code is reported once, with its line and call path") {
  const Workspace workspace;
  workspace.write("a.cpp", Faults + "q.single_task<class Bad>([=] { *p = all(p, shape); }); }");
  const std::string errors =
      workspace.fail({"dpcxx", "-fsycl", "-O2", "-w", "-c", "a.cpp", "-fno-show-column"}).err;
  const std::pair<int, std::string> expected[] = {
      {10, "throw an exception"},
      {11, "allocate memory with 'new'"},
      {12, "be recursive, as 'recurses' is"},
      {13, "use the mutable global variable 'counter'"},
      {14, "use the mutable static variable 'last'"},
      {15, "use the thread_local variable 'perThread'"},
      {16, "use 'computed', which is initialised at run time"},
      {17, "use the constant 'elsewhere'"},
      {18, "call a virtual function"},
      {19, "use run-time type information"},
      {20, "use run-time type information"},
      {21, "do arithmetic in 'long double'"},
      {22, "have a variable-length array"},
      {23, "be recursive, as 'std::__introsort_loop' is"},
      {24, "use the mutable static variable 'listed'"},
      {25, "use a mutable temporary"},
      {26, "call a virtual function or through a function pointer"}};
  for (const auto &[line, fault] : expected) {
    const std::string message =
        "a.cpp:" + std::to_string(line) + ": error: device code cannot " + fault;
    CHECK_MESSAGE(occurrences(errors, message) == 1, message, "\n", errors);
  }
  CHECK(occurrences(errors, ": error: ") == std::size(expected));
  CHECK_CONTAINS(errors, "a.cpp:27: note: 'throws' is called here");
  CHECK_CONTAINS(errors, "a.cpp:32: note: 'all' is called here");
  CHECK_CONTAINS(errors, "a.cpp:32: note: in kernel 'Bad'");
  CHECK_FALSE(workspace.exists("a.o"));

  workspace.write("host.cpp", Faults + "q.single_task([=] { *p = 1; }); all(p, shape); }");
  workspace.succeed({"dpcxx", "-fsycl", "-O2", "-w", "-c", "host.cpp"});
}

TEST_CASE("an undefined function is a link error that shows the calls from the kernel") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <sycl/sycl.hpp>
SYCL_EXTERNAL int missing(int);
int inner(int x) { return missing(x); }
int outer(int x) { return inner(x); }
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  q.single_task<class Caller>([=] { *p = outer(*p); }).wait();
  std::cout << *p;
})");
  workspace.write("host_only.cpp", "int missing(int x) { return x; }");
  const std::string errors =
      workspace.fail({"dpcxx", "-fsycl", "-O2", "a.cpp", "host_only.cpp"}).err;
  for (const char *part : {"missing(int)", "a.cpp:3:27", "a.cpp:4:27", "a.cpp:8:42", "Caller"})
    CHECK_CONTAINS(errors, part);
}

TEST_CASE("captures must survive a bytewise copy and fit the target") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <sycl/sycl.hpp>
struct Counted { Counted(); Counted(const Counted &); int value; };
struct Vouched { Vouched(); Vouched(const Vouched &); int value; };
template <> struct sycl::is_device_copyable<Vouched> : std::true_type {};
struct Holder { Vouched part; std::pair<int, Vouched> pair; };
struct Object {
  int member;
  void submit(sycl::queue &q, int *p) { q.single_task([=] { *p = member; }); }
};
void submit(sycl::queue &q, int *p, int x, std::vector<int> v, Counted c, Holder holder,
            sycl::buffer<int> b, std::array<char, 40000> big) {
  q.single_task([=] { *p = v.size(); });
  q.single_task([=] { *p = c.value; });
  q.single_task([=] { *p = holder.part.value; });
  q.single_task([p, &x] { *p = x; });
  q.single_task([p, b] { *p = sizeof b; });
  q.single_task([=] { *p = big[0]; });
})");
  const std::string errors = workspace.fail({"dpcxx", "-fsycl", "-O2", "-w", "-c", "a.cpp"}).err;
  CHECK_CONTAINS(errors, "a.cpp:8:66: error: a kernel cannot capture 'this' implicitly");
  CHECK_CONTAINS(errors, "the capture 'v' has type 'std::vector<int>', which is not device-copy");
  CHECK_CONTAINS(errors, "the capture 'c' has type 'Counted'");
  CHECK_CONTAINS(errors, "cannot capture 'x' by reference");
  CHECK_CONTAINS(errors, "the capture 'b' has type 'sycl::buffer<int");
  CHECK_CONTAINS(errors, "this kernel captures 40008 bytes");
  CHECK(occurrences(errors, ": error: ") == 6);
}

TEST_CASE("ordinary C++ is accepted at every optimisation level") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <sycl/sycl.hpp>
#include <optional>
#include <string_view>
constexpr int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
constexpr bool Debugging = false;
const int table[] = {1, 2, 3};
struct Tag {} tag;
int tagged(Tag &) { return 1; }
struct Shape { virtual int area() const { return 1; } virtual void print() const; };
void Shape::print() const { std::cout << area(); }
struct Square final : Shape { int area() const override { return 4; } };
struct Wide { long double value; int count; };
template <typename T> int pick(T x) {
  if constexpr (std::is_pointer_v<T>)
    throw x;
  if (Debugging)
    std::cout << x;
  return x;
}
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  *p = 1;
  const std::optional<int> maybe = 5;
  const std::array<int, 2> pair = {6, 7};
  const Wide wide = {1, 9};
  q.single_task([=] {
     assert(*p == 1);
     static const int local[] = {10, 20};
     constexpr int folded = factorial(4);
     const Wide copy = wide;
     *p = maybe.value() + pair.at(*p) + table[*p] + local[*p] + folded + pick(*p) + tagged(tag) +
          Square().area() + copy.count + std::string_view("abc").substr(*p).size() +
          int(std::sqrt(16.0f * *p) + std::fabs(std::floor(-1.5f * *p)));
   }).wait();
  std::cout << *p;
})");
  for (const Arguments &flags : {Arguments{"-O0", "-UNDEBUG"},
                                 {"-O0", "-DNDEBUG"},
                                 {"-O2", "-UNDEBUG"},
                                 {"-O2", "-DNDEBUG"}}) {
    workspace.succeed({"dpcxx", "-fsycl", flags[0], flags[1], "a.cpp", "-o", "a"});
    CHECK(workspace.succeed({"./a"}, OnCpu).out == "81");
  }
}

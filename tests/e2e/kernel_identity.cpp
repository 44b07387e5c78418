// The right kernel runs with the right arguments, or the build fails.
#include "tests/support/workspace.hpp"

#include <string>

using namespace dpcxx::test;

namespace {

Arguments sycl(const Arguments &rest) {
  return Arguments{"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "-O2"} + rest;
}

/// Has `int run(kernel submission)`, which returns what the kernel wrote.
const std::string Prologue = R"(#include <sycl/sycl.hpp>
template <typename Submit> static int run(Submit submit) {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(1, q);
  *p = 0;
  submit(q, p);
  q.wait();
  return *p;
}
)";

} // namespace

TEST_CASE("lambdas that only one side sees, or that share a place, do not confuse kernels") {
  const Workspace workspace;
  workspace.write("a.cpp", Prologue + R"(
#ifdef __SYCL_DEVICE_ONLY__
#define ON_HOST(code)
#define ON_DEVICE(code) code
#define LAMBDA [=]
#else
#define LAMBDA [=]
#define ON_HOST(code) code
#define ON_DEVICE(code)
#endif
#define WRITE(index) q.single_task([=] { p[index] = index; });
#define WRITE_TWO ON_HOST([] {};) ON_DEVICE(WRITE(0)) WRITE(4) WRITE(5)
template <int... I> void writeEach(sycl::queue &q, int *p) {
  (q.single_task([=] { p[I] = I; }), ...);
}
struct Twice {
  int *p;
  void operator()(sycl::item<1>) const { p[8] = 8; }
  void operator()(sycl::item<2>) const { p[9] = 9; }
};
inline void submit(sycl::queue &q, int *p) {
  ON_HOST([=] { p[0] = -1; };) q.single_task([=] { p[0] = 10; });
  q.single_task(LAMBDA { p[1] = 1; });
#ifdef __SYCL_DEVICE_ONLY__
  q.single_task([=] { p[2] = -1; });
#endif
  { q.single_task<class Local>([=] { p[2] = 2; }); }
  { q.single_task<class Local>([=] { p[3] = 3; }); }
  WRITE_TWO
  writeEach<6, 7>(q, p);
  q.parallel_for(sycl::range(1), Twice{p});
  q.parallel_for(sycl::range(1, 1), Twice{p});
}
int main() {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(10, q);
  submit(q, p);
  q.wait();
  for (int i = 0; i < 10; ++i)
    std::cout << p[i] << ' ';
})");
  workspace.succeed(sycl({"-w", "a.cpp", "-o", "a"}));
  CHECK(workspace.succeed({"./a"}, OnCpu).out == "10 1 2 3 4 5 6 7 8 9 ");
}

TEST_CASE("a kernel's identity does not depend on what else a side declares or instantiates") {
  const Workspace workspace;
  workspace.write("a.cpp", Prologue + R"(
static sycl::ext::oneapi::experimental::device_global<int> digits;
template <int... N> inline auto each = std::tuple{[] { digits = 10 * digits + N; }...};
struct Member { template <int N> static constexpr auto one = [] { digits = 10 * digits + N; }; };
#ifndef __SYCL_DEVICE_ONLY__
auto hostOnly = Member::one<9>;
inline void read(sycl::queue &, int *);
#endif
inline void read(sycl::queue &q, int *const p) { q.single_task([=] { *p = digits; }); }
int main() {
  return run([](sycl::queue &q, int *p) {
    q.single_task(std::get<0>(each<1, 2>)).wait();
    q.single_task(std::get<1>(each<1, 2>)).wait();
    q.single_task(Member::one<3>).wait();
    read(q, p);
  });
})");
  workspace.succeed(sycl({"a.cpp"}));
  CHECK(workspace.run({"./a.out"}, OnCpu).status == 123);
}

TEST_CASE("template arguments that print alike give different kernels") {
  const Workspace workspace;
  for (const std::string name : {"A", "B"})
    workspace.write(name + "/types.hpp", "typedef struct {} " + name + ";\n");
  // Two kernels of one symbol would be an error here, and one kernel if they were in two files.
  workspace.write("a.cpp", Prologue + R"(#include "A/types.hpp"
#include "B/types.hpp"
int count = 0;
template <typename... T> void types() {
  (run([](sycl::queue &q, int *p) { q.single_task([=] { *p = sizeof(T *); }); }), ...);
  count += sizeof...(T);
}
template <auto... V> struct Value;
template <auto... V> void values() { types<Value<V>...>(); }
template <template <typename> class> struct Template;
template <typename> struct Outer { template <typename> struct Inner; };
template <typename, typename> struct Pair;
union Either { int a, b; };
struct Base { int x, y; };
struct Holder { const int *p; int Base::*member; };
struct Text { char bytes[200]; };
constexpr Text ending(char last) {
  Text text{};
  for (char &byte : text.bytes)
    byte = 'x';
  text.bytes[199] = last;
  return text;
}
enum class Kind : char {};
struct { int array[2], after; } object;
template <typename T> int result(T) { return 0; }
template <typename T> long result(T) { return 0; }
typedef int Ints __attribute__((vector_size(8)));
typedef int MoreInts __attribute__((vector_size(16)));
int main() {
  values<1.0000001, 1.0000002, 0.0, -0.0, 0.0f, __builtin_nan("1"), __builtin_nan("2"), 1, 1u,
         Kind(1), Kind(2), (int *)nullptr, (char *)nullptr, ending('a'), ending('b'),
         Either{.a = 1}, Either{.b = 1}, &Base::x, &Base::y, Holder{object.array + 1},
         Holder{object.array + 2}, Holder{&object.after}, Holder{nullptr, &Base::x},
         Holder{nullptr, &Base::y}, (int (*)(int))result, (long (*)(int))result>();
  types<A, B, void(int), void(int, ...), int[1], int[], Ints, MoreInts,
        Template<Outer<int>::Inner>, Template<Outer<long>::Inner>, Pair<Value<1>, Value<>>,
        Pair<Value<>, Value<1>>>();
  return count;
})");
  workspace.succeed(sycl({"-std=c++20", "-O0", "-w", "a.cpp"}));
  CHECK(workspace.run({"./a.out"}, OnCpu).status == 38);
}

TEST_CASE("files of one name keep their own static kernels, in a program and in libraries") {
  const Workspace workspace;
  for (const std::string value : {"1", "2"}) {
    workspace.write(value + "/k.cpp", Prologue + R"(
namespace { struct Name; }
static void submit(sycl::queue &q, int *p) {
  q.single_task([=] { *p = )" + value + R"(; }).wait();
  q.single_task<Name>([=] { *p += 10 * )" +
                                          value + R"(; });
}
int result)" + value + "() { return run(submit); }");
    workspace.succeed({"sh", "-c", "cd " + value + " && exec \"$@\"", "sh", buildPath("bin/dpcxx"),
                       "-fsycl", "-fsycl-targets=native_cpu", "-O2", "-fPIC", "-c", "k.cpp"});
    workspace.succeed(sycl({"-shared", value + "/k.o", "-o", "libk" + value + ".so"}));
  }
  workspace.write("main.cpp", R"(#include <cstdio>
int result1(), result2();
int main() { std::printf("%d %d", result1(), result2()); })");
  workspace.succeed({"dpcxx", "-c", "main.cpp"});
  workspace.succeed(sycl({"main.o", "1/k.o", "2/k.o", "-o", "together"}));
  CHECK(workspace.succeed({"./together"}, OnCpu).out == "11 22");
  workspace.succeed(sycl({"main.o", "./libk1.so", "./libk2.so", "-o", "apart"}));
  CHECK(workspace.succeed({"./apart"}, OnCpu).out == "11 22");
}

TEST_CASE("one inline kernel may be in many files, but two kernels may not share a name") {
  const Workspace workspace;
  workspace.write("include/shared.hpp", Prologue + R"(class Shared; class Clash;
inline void submit(sycl::queue &q, int *p) { q.single_task<Shared>([=] { *p = 7; }); }
)");
  workspace.write("a.cpp", R"(#include "include/shared.hpp"
void one(sycl::queue &q, int *p) { q.single_task<Clash>([=] { *p = 1; }); }
int other();
int main() { std::cout << run(submit) << other() << run(one); })");
  workspace.write("b.cpp", "#include <shared.hpp>\nint other() { return run(submit); }");
  workspace.write("c.cpp", R"(#include <shared.hpp>

void two(sycl::queue &q, int *p) { q.single_task<Clash>([=] { *p = 2; }); })");
  workspace.succeed(sycl({"-c", "a.cpp", "c.cpp", "-Iinclude"}));
  workspace.succeed(sycl({"-c", "b.cpp", "-O0", "-I" + workspace.path("include")}));
  workspace.succeed(sycl({"a.o", "b.o", "-o", "good"}));
  CHECK(workspace.succeed({"./good"}, OnCpu).out == "771");

  const std::string errors = workspace.fail(sycl({"a.o", "b.o", "c.o", "-o", "bad"})).err;
  CHECK_CONTAINS(errors, "Clash");
  CHECK_CONTAINS(errors, "a.cpp:2:");
  CHECK_CONTAINS(errors, "c.cpp:3:");

  workspace.write("d.cpp", R"(#include "a.cpp"
void two(sycl::queue &q, int *p) { q.single_task<Clash>([=] { *p = 2; }); })");
  CHECK_CONTAINS(workspace.fail(sycl({"-c", "d.cpp"})).err,
                 "d.cpp:2:57: error: two different kernels have the name 'Clash'");
}

TEST_CASE("one name cannot stand for two ways to launch a function object") {
  const Workspace workspace;
  for (const std::string dimensions : {"1", "2"})
    workspace.write(dimensions + ".cpp", R"(#include <sycl/sycl.hpp>
struct Any { void operator()(sycl::item<1>) const {} void operator()(sycl::item<2>) const {} };
class Name;
void launch(sycl::queue &q, sycl::range<)" + dimensions +
                                             R"(> r) { q.parallel_for<Name>(r, Any()); })");
  CHECK_CONTAINS(workspace.fail(sycl({"-shared", "-fPIC", "1.cpp", "2.cpp"})).err,
                 "two different kernels are named 'Name'");
}

TEST_CASE("files share a function object with or without its name, and a kernel that is empty") {
  const Workspace workspace;
  workspace.write("shared.hpp", Prologue + R"(class Empty;
struct Put { int *p; void operator()() const { *p = 4; } };
using Bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;
)");
  workspace.write("a.cpp", R"(#include "shared.hpp"
void other(sycl::queue &, int *, const Bundle &);
void one(sycl::queue &q, int *p) {
  q.single_task<Put>(Put{p}).wait();
  q.single_task<Empty>([] {});
  *p = 0;
  other(q, p, sycl::get_kernel_bundle<sycl::bundle_state::executable>(
      q.get_context(), {sycl::get_kernel_id<Put>(), sycl::get_kernel_id<Empty>()}));
}
int main() {
  std::invoke_result_t<decltype(sycl::get_kernel_ids)> ids = sycl::get_kernel_ids();
  std::cout << run(one) << ids.size();
})");
  workspace.write("b.cpp", R"(#include "shared.hpp"
void other(sycl::queue &q, int *p, const Bundle &bundle) {
  q.submit([&](sycl::handler &h) { h.use_kernel_bundle(bundle); h.single_task<Empty>([=] {}); });
  q.submit([&](sycl::handler &h) { h.use_kernel_bundle(bundle); h.single_task(Put{p}); });
})");
  workspace.succeed(sycl({"a.cpp", "b.cpp", "-o", "both"}));
  CHECK(workspace.succeed({"./both"}, OnCpu).out == "42");
}

TEST_CASE("host and device must agree on kernels, captures and shared structs") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <sycl/sycl.hpp>
struct Particle {
#ifndef __SYCL_DEVICE_ONLY__
  int tag;
#endif
  float mass;
};
void submit(sycl::queue &q, int *p, int left, int right, int extra, sycl::buffer<Particle> &b) {
  q.single_task<class Missing>([=] {
#ifndef __SYCL_DEVICE_ONLY__
    *p = extra;
#endif
    *p = left;
  });
  q.single_task<class Swapped>([=] {
#ifdef __SYCL_DEVICE_ONLY__
    *p = left - right;
#else
    *p = -right + left;
#endif
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor particles(b, h);
    h.single_task<class Shares>([=] { particles[0].mass = 1; });
  });
#ifndef __SYCL_DEVICE_ONLY__
  q.single_task<class HostOnly>([] {});
  int number = 1;
#else
  float number = 1;
#endif
  q.single_task<class Retyped>([=] { *p = number; });
})");
  const std::string errors = workspace.fail(sycl({"-c", "a.cpp"})).err;
  CHECK_CONTAINS(errors, "a.cpp:9:32: error: kernel 'Missing' has different captures");
  CHECK_CONTAINS(errors, "'extra' (4 bytes at offset 8)");
  CHECK_CONTAINS(errors, "kernel 'Swapped' has different captures");
  CHECK_CONTAINS(errors, "'right' (4 bytes at offset 8), 'left' (4 bytes at offset 12)");
  CHECK_CONTAINS(errors, "'left' (4 bytes at offset 8), 'right' (4 bytes at offset 12)");
  CHECK_CONTAINS(errors, "kernel 'Shares' uses 'Particle', which has a different layout");
  CHECK_CONTAINS(errors, "kernel 'HostOnly' is submitted by host code but does not exist");
  CHECK_CONTAINS(errors, "'number' (4 bytes at offset 8, floating-point)");
  CHECK_FALSE(workspace.exists("a.o"));
}

TEST_CASE("every device has the host's integer types") {
  const Workspace workspace;
  workspace.write(
      "a.cpp",
      "static_assert(__is_same(__INTMAX_TYPE__, long) && __is_same(__INT64_TYPE__, long) && "
      "__is_same(__WINT_TYPE__, unsigned));");
  workspace.succeed({"dpcxx", "-fsycl", allTargets(), "-fsyntax-only", "a.cpp"});
}

TEST_CASE("files without a symbol of their own keep their own variables") {
  const Workspace workspace;
  for (const std::string folder : {"1", "2"}) {
    workspace.write(folder + "/k.cpp", Prologue + R"(
static sycl::ext::oneapi::experimental::device_global<int> calls;
static int shown = std::printf(")" + folder +
                                           R"(:%d ", run([](sycl::queue &q, int *p) {
  q.single_task([=] { *p = calls = calls + 1; });
}));)");
    workspace.succeed(
        sycl({"-ffile-prefix-map=" + folder + "=.", "-c", folder + "/k.cpp", "-o", folder + ".o"}));
  }
  workspace.write("main.cpp", "int main() {}");
  workspace.succeed(sycl({"main.cpp", "1.o", "2.o"}));
  CHECK(workspace.succeed({"./a.out"}, OnCpu).out == "1:1 2:1 ");
}

TEST_CASE("attributes follow template arguments, and variables keep their identity") {
  const Workspace workspace;
  workspace.write("a.cpp", Prologue + R"(
template <int N> struct Functor {
  int *p;
  [[intel::reqd_sub_group_size(N)]] void operator()(sycl::nd_item<1> i) const {
    *p = i.get_sub_group().get_max_local_range()[0];
  }
};
template <int N> struct Trailing {
  int *p;
  void operator()(sycl::nd_item<1> i) const [[sycl::reqd_sub_group_size(N)]] {
    *p = i.get_sub_group().get_max_local_range()[0];
  }
};
struct Runner {
  template <int N> static int width(size_t groupSize) {
    return run([&](sycl::queue &q, int *p) {
      constexpr int Size = 2 * N;
      try {
        q.parallel_for(sycl::nd_range<2>({2, groupSize}, {2, groupSize}),
                       [=](auto i) [[sycl::reqd_work_group_size(2, Size),
                                     sycl::reqd_sub_group_size(N), sycl::device_has(),
                                     sycl::vec_type_hint(float), intel::kernel_args_restrict]] {
                         *p = i.get_sub_group().get_max_local_range()[0];
                       });
      } catch (const sycl::exception &error) {
        *p = error.code() == sycl::errc::nd_range ? -1 : -2;
      }
    });
  }
};
template <typename Kernel> int widthOf() {
  return run([](sycl::queue &q, int *p) { q.parallel_for(sycl::nd_range<1>(32, 32), Kernel{p}); });
}
constexpr sycl::specialization_id<int> factor(3);
static sycl::ext::oneapi::experimental::device_global<int> total;
int main() {
  std::cout << Runner::width<4>(8) << ' ' << Runner::width<8>(16) << ' ' << Runner::width<8>(8)
            << ' ' << widthOf<Functor<16>>() << ' ' << widthOf<Trailing<2>>() << ' ';
  std::cout << run([](sycl::queue &q, int *p) {
    q.submit([&](sycl::handler &h) {
       h.set_specialization_constant<factor>(5);
       h.single_task([](sycl::kernel_handler k) { total = k.get_specialization_constant<factor>(); });
     }).wait();
    q.single_task([=] { *p = total; });
  });
})");
  workspace.succeed(sycl({"-Wall", "-Wextra", "-Werror", "a.cpp", "-o", "a"}));
  CHECK(workspace.succeed({"./a"}, OnCpu).out == "4 8 -1 16 2 5");
}

TEST_CASE("a kernel that each side expands by other macros builds, and never runs as another") {
  const Workspace workspace;
  workspace.write("a.cpp", Prologue + R"(#include <cstdio>
#ifdef __SYCL_DEVICE_ONLY__
#define STAGES(...) { constexpr int N = 2; __VA_ARGS__ } { constexpr int N = 1; __VA_ARGS__ }
#else
#define STAGES(...) { constexpr int N = 1; __VA_ARGS__ }
#endif
template <int> class Named;
int main() {
  STAGES(std::printf("%d ", run([](sycl::queue &q, int *p) { q.single_task<Named<N>>([=] { *p = N; }); }));)
  try {
    STAGES(std::printf("%d", run([](sycl::queue &q, int *p) { q.single_task([=] { *p = N; }); }));)
  } catch (const sycl::exception &) {
    std::printf("thrown");
  }
})");
  CHECK_CONTAINS(workspace.succeed(sycl({"a.cpp"})).err,
                 "warning: kernel 'lambda in main (a.cpp:20)' is expanded by other macros");
  CHECK(workspace.succeed({"./a.out"}).out == "1 thrown");
  for (const char *silence : {"-w", "-Wno-sycl-kernel-macros"})
    CHECK(workspace.succeed(sycl({"-Werror", silence, "-c", "a.cpp"})).err == "");
  CHECK_CONTAINS(workspace.fail(sycl({"-Werror", "-c", "a.cpp"})).err,
                 "error: kernel 'lambda in main (a.cpp:20)' is expanded by other macros");
  CHECK_CONTAINS(
      workspace.succeed(sycl({"-Werror", "-Wno-error=sycl-kernel-macros", "-c", "a.cpp"})).err,
      "[-Wsycl-kernel-macros]");
}

TEST_CASE("a launch that only the host sees is an error, even of a function object that both see") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <sycl/sycl.hpp>
struct Both {
  void operator()() const {}
  void operator()(sycl::item<1>) const {}
};
void submit(sycl::queue &queue) {
  queue.single_task(Both());
#ifndef __SYCL_DEVICE_ONLY__
  queue.parallel_for(sycl::range<1>(1), Both());
#endif
})");
  CHECK_CONTAINS(workspace.fail(sycl({"-c", "a.cpp"})).err,
                 "error: kernel 'Both' is submitted by host code but does not exist");
}

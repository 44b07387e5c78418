// One file of a project that is written on a template library. `run` makes copies of it.
#include "arrays.hpp"

namespace {

constexpr int Part = 0;

template <int Rank> sycl::range<Rank> cube(size_t edge) {
  return std::make_from_tuple<sycl::range<Rank>>(std::apply(
      [&](auto... zero) { return std::tuple(edge + zero...); }, std::array<size_t, Rank>{}));
}

template <typename T, int Rank> void relax(sycl::queue &queue, arrays::Ledger &ledger) {
  arrays::Array<T, Rank> a(queue, ledger, "a", cube<Rank>(8)), b(queue, ledger, "b", cube<Rank>(8));
  a.assign([](sycl::id<Rank> index) { return T(index[0] + Part); });
  b.assign(a.view * a.view - a.view);
  a.assign((a.view + b.view) * (a.view - b.view) + b.view * b.view);
  queue.wait();
}

} // namespace

std::string part0(sycl::queue &queue) {
  arrays::Ledger ledger;
  relax<float, 1>(queue, ledger);
  relax<int, 2>(queue, ledger);
  relax<float, 3>(queue, ledger);
  arrays::Array<float, 1> edited(queue, ledger, "edited", 64), norm(queue, ledger, "norm", 64);
  edited.assign([](sycl::id<1> index) { return static_cast<float>(index[0]) * 1000.5F; });
  norm.sum(edited.view * edited.view);
  queue.wait();
  return ledger.report();
}

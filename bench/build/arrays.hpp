// A small array library in the style of the large ones: expression templates over any element type
// and rank, a kernel for each expression, and host bookkeeping that every file instantiates.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace arrays {

class Ledger {
public:
  void add(const std::string &label, size_t bytes) { sizes[label].push_back(bytes); }

  std::string report() const {
    std::vector<std::pair<size_t, std::string>> largest;
    for (const auto &[label, list] : sizes)
      largest.emplace_back(*std::max_element(list.begin(), list.end()), label);
    std::sort(largest.begin(), largest.end(), std::greater<>());
    std::ostringstream text;
    for (const auto &[bytes, label] : largest)
      text << label << ": " << bytes << '\n';
    return text.str();
  }

private:
  std::map<std::string, std::vector<size_t>> sizes;
};

template <typename T, int Rank> struct View {
  T &operator()(sycl::id<Rank> index) const {
    size_t offset = 0;
    for (int dimension = 0; dimension < Rank; ++dimension)
      offset = offset * extents[dimension] + index[dimension];
    return data[offset];
  }

  T *data;
  sycl::range<Rank> extents;
};

template <typename Operation, typename... Operands> struct Expression {
  template <int Rank> auto operator()(sycl::id<Rank> index) const {
    return std::apply([&](const auto &...each) { return Operation()(each(index)...); }, operands);
  }

  std::tuple<Operands...> operands;
};

template <typename T> constexpr bool IsOperand = false;
template <typename T, int Rank> constexpr bool IsOperand<View<T, Rank>> = true;
template <typename... Parts> constexpr bool IsOperand<Expression<Parts...>> = true;

template <typename Operation, typename Left, typename Right>
using Binary =
    std::enable_if_t<IsOperand<Left> && IsOperand<Right>, Expression<Operation, Left, Right>>;

template <typename L, typename R> Binary<std::plus<>, L, R> operator+(L left, R right) {
  return {{left, right}};
}
template <typename L, typename R> Binary<std::minus<>, L, R> operator-(L left, R right) {
  return {{left, right}};
}
template <typename L, typename R> Binary<std::multiplies<>, L, R> operator*(L left, R right) {
  return {{left, right}};
}

template <typename T, int Rank> class Array {
public:
  Array(sycl::queue &queue, Ledger &ledger, const std::string &label, sycl::range<Rank> extents)
      : queue(queue), memory(sycl::malloc_shared<T>(extents.size(), queue),
                             [queue](T *data) { sycl::free(data, queue); }),
        view{memory.get(), extents} {
    ledger.add(label, extents.size() * sizeof(T));
  }

  template <typename Operand> void assign(Operand operand) {
    queue.parallel_for(view.extents,
                       [=, out = view](sycl::id<Rank> index) { out(index) = operand(index); });
  }

  /// Leaves the sum in the first element.
  template <typename Operand> void sum(Operand operand) {
    queue.parallel_for(view.extents, sycl::reduction(view.data, sycl::plus<T>()),
                       [=](sycl::id<Rank> index, auto &total) { total += operand(index); });
  }

private:
  sycl::queue queue;
  std::shared_ptr<T> memory;

public:
  const View<T, Rank> view;
};

} // namespace arrays

template <typename... Parts>
struct sycl::is_device_copyable<arrays::Expression<Parts...>> : std::true_type {};

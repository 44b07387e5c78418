// sycl_ext_oneapi_graph: commands that are recorded once and run many times.
#pragma once

#include <sycl/queue.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#define SYCL_EXT_ONEAPI_GRAPH 1

namespace dpcxx::runtime {
class ExecutableGraph;
struct DynamicGroup;
struct DynamicParameter;
struct GraphNode;
struct GraphOwner;
} // namespace dpcxx::runtime

namespace sycl {
namespace ext::oneapi::experimental {

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task,
  native_command,
  async_malloc,
  async_free
};

class node : public sycl::detail::handle<node, dpcxx::runtime::GraphNode> {
public:
  using handle::handle;
  node() = delete;

  DPCXX_API node_type get_type() const;
  template <typename Node = node> std::vector<Node> get_predecessors() const {
    return sycl::detail::from_exported<std::vector<Node>>(neighbours(false));
  }
  template <typename Node = node> std::vector<Node> get_successors() const {
    return sycl::detail::from_exported<std::vector<Node>>(neighbours(true));
  }
  DPCXX_API static node get_node_from_event(const event &);

  template <int Dimensions> void update_nd_range(nd_range<Dimensions> extent) {
    reshape(sycl::detail::shape_of(extent));
  }
  template <int Dimensions> void update_range(range<Dimensions> extent) {
    reshape(sycl::detail::shape_of(extent));
  }

private:
  DPCXX_API sycl::detail::list<node> neighbours(bool are_later) const;
  DPCXX_API void reshape(const sycl::detail::launch_shape &);
};

#define DPCXX_PROPERTY_BASE(kind) sycl::detail::property_base<sycl::detail::property_kind::kind>
namespace property::graph {
struct no_cycle_check : DPCXX_PROPERTY_BASE(no_cycle_check) {};
struct assume_buffer_outlives_graph : DPCXX_PROPERTY_BASE(assume_buffer_outlives_graph) {};
struct updatable : DPCXX_PROPERTY_BASE(updatable) {};
struct enable_profiling : DPCXX_PROPERTY_BASE(graph_profiling) {};
} // namespace property::graph

namespace property::node {
struct depends_on_all_leaves : DPCXX_PROPERTY_BASE(depends_on_all_leaves) {};
class depends_on : public DPCXX_PROPERTY_BASE(depends_on) {
public:
  template <typename... Nodes, typename Node = experimental::node>
  depends_on(Nodes... nodes) : m_nodes(std::vector<Node>{nodes...}) {}

private:
  friend class sycl::detail::modifiable_graph;
  sycl::detail::list<experimental::node> m_nodes;
};
} // namespace property::node
#undef DPCXX_PROPERTY_BASE

class dynamic_command_group;

} // namespace ext::oneapi::experimental

namespace detail {

/// A command group function with its type erased.
struct group_function {
  template <typename Function> DPCXX_HIDDEN static group_function of(Function &function) {
    return {[](const void *object, handler &group) {
              (*static_cast<Function *>(const_cast<void *>(object)))(group);
            },
            __builtin_addressof(function)};
  }
  void (*call)(const void *object, handler &);
  const void *object;
};

class executable_graph : public handle<executable_graph, dpcxx::runtime::ExecutableGraph> {
  using node = ext::oneapi::experimental::node;

public:
  using handle::handle;
  executable_graph() = delete;

  DPCXX_API void update(const node &);
  DPCXX_API void update(const list<node> &);
  DPCXX_API void update(const modifiable_graph &);
  DPCXX_API std::size_t get_required_mem_size() const noexcept;
};

} // namespace detail

template <>
class ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>
    : public sycl::detail::executable_graph {
public:
  using executable_graph::executable_graph;
};

namespace detail {

class modifiable_graph : public handle<modifiable_graph, dpcxx::runtime::GraphOwner> {
  using node = ext::oneapi::experimental::node;

public:
  using handle::handle;
  DPCXX_API modifiable_graph(const context &, const device &, const property_list &);
  DPCXX_API modifiable_graph(const device &, const property_list &);
  DPCXX_API modifiable_graph(const queue &, const property_list &);

  DPCXX_API
  ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>
  finalize(const property_list & = {}) const;

  DPCXX_API void begin_recording(const queue &, const property_list & = {});
  DPCXX_API void begin_recording(const list<queue> &, const property_list & = {});
  DPCXX_API void end_recording();
  DPCXX_API void end_recording(const queue &);
  DPCXX_API void end_recording(const list<queue> &);

  DPCXX_API node add(const property_list & = {});
  DPCXX_API node add(const ext::oneapi::experimental::dynamic_command_group &,
                     const property_list & = {});
  template <typename Function,
            typename = std::enable_if_t<std::is_invocable_v<Function &, handler &>>>
  DPCXX_HIDDEN node add(Function function, const property_list &properties = {}) {
    return add_group(group_function::of(function), properties);
  }
  DPCXX_API void make_edge(const node &source, const node &destination);

  void print_graph(const std::string &path, bool verbose = false) const {
    print(path.c_str(), verbose);
  }
  template <typename Node = node> std::vector<Node> get_nodes() const {
    return from_exported<std::vector<Node>>(nodes(false));
  }
  template <typename Node = node> std::vector<Node> get_root_nodes() const {
    return from_exported<std::vector<Node>>(nodes(true));
  }
  DPCXX_API bool empty() const;
  DPCXX_API std::size_t get_id() const noexcept;

private:
  static list<node> listed_in(const property_list &);
  DPCXX_API node add_group(group_function, const property_list &);
  DPCXX_API void print(const char *path, bool verbose) const;
  DPCXX_API list<node> nodes(bool only_roots) const;
};

class dynamic_parameter_base
    : public handle<dynamic_parameter_base, dpcxx::runtime::DynamicParameter> {
protected:
  DPCXX_API dynamic_parameter_base();
  DPCXX_API void set_accessor(const accessor_handle &);
  DPCXX_API void set_value(const void *value, std::size_t size, bool is_pointer);
};

} // namespace detail

namespace ext::oneapi::experimental {

template <graph_state> class command_graph : public sycl::detail::modifiable_graph {
public:
  command_graph(const context &owner, const device &target, const property_list &properties = {})
      : modifiable_graph(owner, target, properties) {}
  command_graph(const queue &source, const property_list &properties = {})
      : modifiable_graph(source, properties) {}
  explicit command_graph(const device &target, const property_list &properties = {})
      : modifiable_graph(target, properties) {}
  command_graph(sycl::detail::from_state_t tag, const std::shared_ptr<void> &state)
      : modifiable_graph(tag, state) {}
};

class dynamic_command_group
    : public sycl::detail::handle<dynamic_command_group, dpcxx::runtime::DynamicGroup> {
public:
  template <typename Functions = std::vector<std::function<void(handler &)>>>
  DPCXX_HIDDEN dynamic_command_group(const sycl::detail::modifiable_graph &graph,
                                     const Functions &functions) {
    open(graph, functions.size());
    for (const auto &function : functions)
      append(sycl::detail::group_function::of(function));
  }

  DPCXX_API std::size_t get_active_index() const;
  DPCXX_API void set_active_index(std::size_t);

private:
  DPCXX_API void open(const sycl::detail::modifiable_graph &, std::size_t count);
  DPCXX_API void append(sycl::detail::group_function);
};

/// An argument of a `sycl::kernel`, for `handler::set_arg`.
template <typename T> class dynamic_parameter : public sycl::detail::dynamic_parameter_base {
public:
  explicit dynamic_parameter(const T &value) { update(value); }
  dynamic_parameter(const sycl::detail::modifiable_graph &, const T &value) { update(value); }

  void update(const T &value) {
    if constexpr (std::is_base_of_v<sycl::detail::accessor_handle, T>) {
      set_accessor(value);
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "a kernel argument is copied as bytes");
      set_value(__builtin_addressof(value), sizeof(T), sycl::detail::is_usm_argument<T>);
    }
  }
};

} // namespace ext::oneapi::experimental
} // namespace sycl

template <>
struct std::hash<sycl::ext::oneapi::experimental::node>
    : sycl::detail::handle_hash<sycl::ext::oneapi::experimental::node> {};
template <>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_command_group>
    : sycl::detail::handle_hash<sycl::ext::oneapi::experimental::dynamic_command_group> {};
template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>>
    : sycl::detail::handle_hash<sycl::ext::oneapi::experimental::command_graph<State>> {};
template <typename T>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_parameter<T>>
    : sycl::detail::handle_hash<sycl::ext::oneapi::experimental::dynamic_parameter<T>> {};

#include "runtime/src/commands/command_group.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/handler.hpp>

#include <string>

namespace sycl {

using namespace dpcxx::runtime;

namespace {

Operand memoryAt(const void *address, size_t size) {
  if (!address && size != 0)
    fail(errc::invalid, "a copy or a fill was given a null pointer");
  return {address, std::nullopt};
}

void checkRows(const void *address, size_t pitch, Rows rows) {
  if (rows.width > pitch)
    fail(errc::invalid, "the width of a 2-D copy or fill exceeds its pitch");
  memoryAt(address, rows.width * rows.count);
}

Operand sourceIn(CommandGroup &group, const detail::accessor_handle &accessor) {
  return {nullptr, group.bind(accessor)};
}

Operand destinationIn(CommandGroup &group, const detail::accessor_handle &accessor) {
  const Operand operand = sourceIn(group, accessor);
  if (!stateOf(accessor)->requirement.writes)
    fail(errc::invalid, "the destination of a copy cannot be a read-only accessor");
  return operand;
}

size_t sizeOf(const detail::accessor_handle &accessor) {
  return stateOf(accessor) ? stateOf(accessor)->region.size() : 0;
}

void refuseWithBundle(CommandGroup &group) {
  if (group.extras().bundle)
    fail(errc::invalid,
         "the kernel bundle of this command group sets its specialization constants");
}

} // namespace

void handler::require(const detail::accessor_handle &placeholder) {
  if (stateOf(placeholder))
    m_group.bind(placeholder);
}

void handler::depends_on(detail::event_list events) {
  for (const event &each : events) {
    if (!state_pointer(each))
      continue;
    m_group.ordering.dependencies.push_back(shared_state(each));
    if (const auto &recorded = state_of(each).recorded)
      m_group.extras().recordedDependency = recorded;
  }
}

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable> &bundle) {
  if (state_of(bundle).context != m_group.queue.context)
    fail(errc::invalid, "the kernel bundle belongs to another context than the queue");
  if (!m_group.extras().specializationValues.empty())
    fail(errc::invalid, "a command group that sets specialization constants cannot use a bundle");
  m_group.extras().bundle = shared_state(bundle);
}

void handler::set_specialization_value(const void *id, const void *value, std::size_t size) {
  refuseWithBundle(m_group);
  m_group.extras().specializationValues.set(id, value, size);
}

const void *handler::specialization_value(const void *id) const {
  refuseWithBundle(m_group);
  return m_group.extras().specializationValues.get(id);
}

void handler::launch(const detail::kernel_closure &kernel, const detail::launch_shape &shape) {
  m_group.setKernel(kernel, shape);
}

void handler::launch_reduction(const detail::kernel_closure &kernel,
                               const detail::launch_shape &shape,
                               const detail::reduction_needs &needs) {
  m_group.setKernel(kernel, shape).setReduction(needs);
}

void handler::launch_foreign(const kernel &object, const detail::launch_shape &shape) {
  if (!state_of(object).foreign)
    fail(errc::invalid, "only kernels from make_kernel can be launched as a sycl::kernel: pass the "
                        "kernel's function, after use_kernel_bundle if need be");
  m_group.setAction<ForeignKernelAction>(NodeType::kernel, shared_state(object), shape);
}

void handler::set_accessor_argument(int index, const detail::accessor_handle &accessor) {
  ForeignKernelAction::Argument argument = {argumentFor(stateOf(accessor))};
  if (argument.value.kind == KernelArgument::Kind::Memory)
    argument.binding = m_group.bind(accessor);
  m_group.extras().arguments[index] = std::move(argument);
}

void handler::set_value_argument(int index, const void *value, std::size_t size, bool isPointer) {
  m_group.extras().arguments[index] = {argumentFor(value, size, isPointer)};
}

void handler::run_on_host(detail::host_function *function, const void *library) {
  m_group.setAction<HostTask>(NodeType::host_task,
                              HostTask{std::shared_ptr<detail::host_function>(function)});
  m_group.command.library = library;
  renewExitHandler();
}

void handler::run_native(detail::host_function *function, const void *library) {
  m_group.setAction<NativeCommand>(NodeType::native_command,
                                   NativeCommand{std::shared_ptr<detail::host_function>(function)});
  m_group.command.library = library;
}

void handler::memcpy(void *destination, const void *source, std::size_t size) {
  m_group.setAction<CopyAction>(
      NodeType::memcpy, CopyAction{memoryAt(destination, size), memoryAt(source, size), size});
}

void handler::memset(void *destination, int value, std::size_t size) {
  const auto byte = static_cast<unsigned char>(value);
  fill_memory(destination, &byte, 1, size);
  m_group.type = NodeType::memset;
}

void handler::fill_memory(void *destination, const void *pattern, std::size_t size,
                          std::size_t count) {
  m_group.setAction<FillAction>(NodeType::memfill,
                                FillAction{memoryAt(destination, count),
                                           {static_cast<const char *>(pattern), size},
                                           size * count});
}

void handler::ext_oneapi_memcpy2d(void *destination, std::size_t destinationPitch,
                                  const void *source, std::size_t sourcePitch, std::size_t width,
                                  std::size_t height) {
  const Rows rows = {width, height};
  checkRows(destination, destinationPitch, rows);
  checkRows(source, sourcePitch, rows);
  m_group.setAction<CopyRowsAction>(
      NodeType::memcpy, CopyRowsAction{destination, source, destinationPitch, sourcePitch, rows});
}

void handler::ext_oneapi_memset2d(void *destination, std::size_t pitch, int value,
                                  std::size_t width, std::size_t height) {
  const auto byte = static_cast<unsigned char>(value);
  fill_rows(destination, pitch, &byte, 1, width, height);
  m_group.type = NodeType::memset;
}

void handler::fill_rows(void *destination, std::size_t pitch, const void *pattern, std::size_t size,
                        std::size_t width, std::size_t height) {
  checkRows(destination, pitch, {width, height});
  m_group.setAction<FillRowsAction>(NodeType::memfill,
                                    FillRowsAction{destination,
                                                   {static_cast<const char *>(pattern), size},
                                                   pitch * size,
                                                   {width * size, height}});
}

void handler::prefetch(const void *address, std::size_t size) {
  m_group.setAction<PrefetchAction>(NodeType::prefetch, PrefetchAction{address, size});
}

// Advice cannot change a result, and no device defines any.
void handler::mem_advise(const void *, std::size_t, int) {
  m_group.setAction<NoAction>(NodeType::memadvise);
}

void handler::copy(const detail::accessor_handle &source, void *destination) {
  const size_t size = sizeOf(source);
  m_group.setAction<CopyAction>(
      NodeType::memcpy, CopyAction{memoryAt(destination, size), sourceIn(m_group, source), size});
}

void handler::copy(const void *source, const detail::accessor_handle &destination) {
  const size_t size = sizeOf(destination);
  m_group.setAction<CopyAction>(NodeType::memcpy, CopyAction{destinationIn(m_group, destination),
                                                             memoryAt(source, size), size});
}

void handler::copy(const detail::accessor_handle &source,
                   const detail::accessor_handle &destination) {
  if (sizeOf(destination) < sizeOf(source))
    fail(errc::invalid, "the destination accessor is smaller than the source");
  m_group.setAction<CopyAction>(
      NodeType::memcpy,
      CopyAction{destinationIn(m_group, destination), sourceIn(m_group, source), sizeOf(source)});
}

void handler::fill_accessor(const detail::accessor_handle &destination, const void *value) {
  const Operand operand = destinationIn(m_group, destination);
  const std::string pattern(static_cast<const char *>(value), stateOf(destination)->elementSize);
  m_group.setAction<FillAction>(NodeType::memfill,
                                FillAction{operand, pattern, sizeOf(destination)});
}

void handler::update_host(const detail::accessor_handle &accessor) {
  m_group.setUpdateHost(accessor);
}

void handler::keep_alive(std::shared_ptr<const void> memory) {
  m_group.command.keptAlive = std::move(memory);
}

void *handler::address_in(const void *variable, std::size_t variableSize, std::size_t offset,
                          std::size_t size) {
  if (size > variableSize || offset > variableSize - size)
    fail(errc::invalid, "the copy reaches outside the device_global");
  return static_cast<char *>(deviceGlobalAddress(variable, variableSize, *m_group.queue.context,
                                                 m_group.queue.device)) +
         offset;
}

void handler::ext_oneapi_barrier() {
  m_group.setAction<NoAction>(NodeType::ext_oneapi_barrier);
  m_group.ordering.barrier = QueueState::Barrier::AfterAll;
}

void handler::ext_oneapi_barrier(detail::event_list events) {
  m_group.setAction<NoAction>(NodeType::ext_oneapi_barrier);
  m_group.ordering.barrier = QueueState::Barrier::AfterDependencies;
  depends_on(events);
}

} // namespace sycl

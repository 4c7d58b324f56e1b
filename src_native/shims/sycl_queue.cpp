#include "sycl_queue.hpp"

#include <sycl/backend.hpp>
#include <sycl/backend/opencl.hpp>
#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>
#include <sycl/ext/oneapi/experimental/raw_kernel_arg.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/properties/queue_properties.hpp>
#include <sycl/usm.hpp>

#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "opencl_gate.hpp"
#include "opencl_lap.hpp"
#include "opencl_program.hpp"
#include "waiter.hpp"

namespace shim {

namespace experimental = sycl::ext::oneapi::experimental;
using in_order = sycl::property::queue::in_order;

static OpenClProgram build(const sycl::device &device, const std::string &code) {
  // The CPU driver shuts down with its last context, and takes long to start again.
  static auto &contexts = *new std::unordered_map<sycl::device, sycl::context>;
  const auto &context = contexts.try_emplace(device, device).first->second;
  return OpenClProgram(context, device, code);
}

std::string translate(const sycl::device &device, const std::string &code) {
  return device.get_backend() == sycl::backend::opencl ? build(device, code).binary() : code;
}

std::string build_log(const sycl::device &device, const std::string &code) {
  return device.get_backend() == sycl::backend::opencl ? build(device, code).log() : "";
}

static bool is_complete(const sycl::event &event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

struct Queue::State {
  sycl::device device;
  sycl::context context;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  sycl::queue plain = open({in_order()});
  std::optional<sycl::queue> profiled;
  sycl::queue *queue = &plain;
  std::vector<sycl::event> timed;
  std::optional<sycl::event> last;
  std::unordered_set<sycl::event> lent;
  bool has_jobs = false;  // whether the last work is the waiter's, and not a command
  uint64_t submitted = 0, fenced = 0, marked = 0;
  void *scratch = nullptr;
  Waiter waiter;

  sycl::queue open(sycl::property_list properties) {
    // Without a handler, the runtime answers a failure in queued work by ending the process.
    const auto keep = [this](sycl::exception_list errors) {
      std::lock_guard lock(failure_mutex);
      if (errors.size()) failure = *errors.begin();
    };
    return sycl::queue(context, device, keep, properties);
  }

  // An event costs a third of a launch, and a wait needs one. The first command after a wait
  // is the one most often waited for, so only it gets one.
  template <class Group> void submit(const Group &group) {
    if (has_jobs) {
      last = queue->submit([&](sycl::handler &handler) {
        if (!waiter.has_reached(submitted)) handler.depends_on(gate());
        group(handler);
      });
      has_jobs = false;
    } else if (submitted == fenced || queue != &plain) {
      last = queue->submit(group);
    } else {
      last.reset();
      experimental::submit(*queue, group);
    }
    ++submitted;
  }

  // It opens once the waiter has done its jobs so far, just before that works on the next command.
  sycl::event gate() {
    const auto gate = std::make_shared<OpenClGate>(context);
    waiter.add(submitted, [gate] { gate->open(); });
    return gate->event();
  }

  void throw_failure() {
    std::lock_guard lock(failure_mutex);
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
  }
};

// A root device gets the context that dpctl and dpnp use, so that they can share its memory.
// A sub-device cannot join that one.
Queue::Queue(const sycl::device &device, bool is_root)
    : state(new State{device, is_root ? device.get_platform().khr_get_default_context()
                                      : sycl::context(device)}) {
  is_cpu = device.is_cpu();
  has_gates = is_cpu && device.get_backend() == sycl::backend::opencl;
  compute_units = device.get_info<sycl::info::device::max_compute_units>();
  max_local_bytes = device.get_info<sycl::info::device::local_mem_size>();
  const auto sizes = device.get_info<sycl::info::device::max_work_item_sizes<3>>();
  for (int axis = 0; axis < 3; ++axis) max_local_size[axis] = sizes[2 - axis];
}

void *Queue::allocate(size_t size) {
  return sycl::aligned_alloc_device(128, size, state->device, state->context);
}

void *Queue::allocate_mapped(size_t size) {
  return sycl::aligned_alloc_host(128, size, state->context);
}

void Queue::free(void *address) { sycl::free(address, state->context); }

void Queue::zero(void *address, size_t size) {
  state->submit([&](sycl::handler &handler) { handler.memset(address, 0, size); });
}

void Queue::copy(void *target, const void *source, size_t size) {
  state->submit([&](sycl::handler &handler) { handler.memcpy(target, source, size); });
}

// Not on the main queue, so that data can be saved from behind a kernel that never ends.
void Queue::transfer(void *target, const void *source, size_t size) {
  if (is_cpu) std::memcpy(target, source, size);
  else state->open({}).memcpy(target, source, size).wait_and_throw();
}

std::vector<Kernel> Queue::load(const std::string &code, const std::vector<std::string> &names) {
  std::vector<sycl::kernel> kernels;
  if (is_spirv(code)) {
    const auto *bytes = reinterpret_cast<const std::byte *>(code.data());
    auto source = experimental::create_kernel_bundle_from_source(
        state->context, experimental::source_language::spirv,
        std::vector<std::byte>(bytes, bytes + code.size()));
    auto bundle = experimental::build(source, std::vector<sycl::device>{state->device});
    for (const auto &name : names) kernels.push_back(bundle.ext_oneapi_get_kernel(name));
  } else {
    const OpenClProgram program(state->context, state->device, code);
    for (const auto &name : names) kernels.push_back(program.kernel(name));
  }
  std::vector<Kernel> loaded;
  for (const auto &kernel : kernels) {
    using namespace sycl::info::kernel_device_specific;
    loaded.push_back({std::make_shared<sycl::kernel>(kernel),
                      kernel.get_info<work_group_size>(state->device),
                      fixed_local_bytes(kernel, state->device),
                      kernel.get_info<private_mem_size>(state->device)});
  }
  return loaded;
}

void Queue::launch(const Kernel &kernel, const Geometry &geometry, const void *pack, size_t size,
                   size_t local_bytes) {
  const auto &code = *static_cast<sycl::kernel *>(kernel.handle.get());
  const size_t *global = geometry.global_size, *local = geometry.local_size;
  state->submit([&](sycl::handler &handler) {
    handler.set_arg(0, experimental::raw_kernel_arg(pack, size));
    if (local_bytes) handler.set_arg(1, sycl::local_accessor<char>(local_bytes, handler));
    if (geometry.dimensions == 1)
      handler.parallel_for(sycl::nd_range<1>(global[0], local[0]), code);
    else if (geometry.dimensions == 2)
      handler.parallel_for(sycl::nd_range<2>({global[0], global[1]}, {local[0], local[1]}), code);
    else
      handler.parallel_for(
          sycl::nd_range<3>({global[0], global[1], global[2]}, {local[0], local[1], local[2]}), code);
  });
  if (state->queue != &state->plain) state->timed.push_back(*state->last);
}

std::shared_ptr<Lap> Queue::timed_launch(const Kernel &kernel, const Geometry &geometry,
                                         const void *pack, size_t size, size_t local_bytes) {
  const double queued = seconds_now();
  state->fenced = state->submitted;  // so that it gets an event
  launch(kernel, geometry, pack, size, local_bytes);
  const bool can_tell = is_cpu && state->device.get_backend() == sycl::backend::opencl;
  return can_tell ? lap_of(*state->last, queued) : nullptr;
}

// Slices have a context each, and the runtime joins contexts through one thread for all. So their
// waiters do it, between one command and the next. That spares the driver commands for halos, too.
void Queue::add_job(std::function<void()> job) {
  watch_end();
  state->waiter.add(++state->submitted, std::move(job));
  state->has_jobs = true;
  state->last.reset();
}

void Queue::watch_end() {
  if (state->has_jobs) return;
  const Fence end = fence();
  state->waiter.watch(*state->last, end.ticket);
}

void Queue::send(void *target, const void *source, size_t size) {
  add_job([=] { std::memcpy(target, source, size); });
}

void Queue::mark() {
  watch_end();
  state->marked = state->submitted;
}

void Queue::follow(Queue &other) {
  add_job([theirs = other.state, ticket = other.state->marked] { theirs->waiter.await(ticket); });
}

Fence Queue::fence() {
  if (!state->last) {
    if (is_cpu) {
      // The CPU driver leaves one core to the waiting thread. That thread works on the queued
      // kernels while it waits for a fill, but idles while it waits for a barrier.
      if (!state->scratch) state->scratch = allocate(1);
      state->fenced = state->submitted;  // so that it gets an event
      zero(state->scratch, 1);
    } else {
      state->last = state->queue->ext_oneapi_submit_barrier();
      ++state->submitted;
    }
  }
  state->fenced = state->submitted;
  return {std::make_shared<sycl::event>(*state->last), state->submitted};
}

bool Queue::poll(const Fence &fence, double seconds) {
  using clock = std::chrono::steady_clock;
  const auto &event = *static_cast<sycl::event *>(fence.event.get());
  const auto start = clock::now();
  while (!is_complete(event)) {
    const std::chrono::duration<double> waited = clock::now() - start;
    if (waited.count() > seconds) return false;
    // The driver's thread may have been woken onto this very core.
    if (waited > std::chrono::microseconds(4)) std::this_thread::yield();
  }
  state->throw_failure();
  return true;
}

bool Queue::sleep(const Fence &fence, double seconds) {
  state->waiter.watch(*static_cast<sycl::event *>(fence.event.get()), fence.ticket);
  if (!state->waiter.reached(fence.ticket, seconds)) return false;
  state->plain.throw_asynchronous();
  state->throw_failure();
  return true;
}

// Profiling slows every launch, so it has a queue of its own.
void Queue::start_timing() {
  if (!state->profiled)
    state->profiled = state->open({in_order(), sycl::property::queue::enable_profiling()});
  state->queue = &*state->profiled;
  state->timed.clear();
}

double Queue::stop_timing() {
  if (state->has_jobs) fence();
  state->queue = &state->plain;
  // After an error or an interrupt. Asking unfinished work for its time would block.
  if (state->last && !is_complete(*state->last)) {
    state->plain.ext_oneapi_submit_barrier({*state->last});
    state->last = state->plain.ext_oneapi_submit_barrier();
    ++state->submitted;
    state->timed.clear();
  }
  uint64_t nanoseconds = 0;
  for (const auto &event : std::exchange(state->timed, {}))
    nanoseconds += event.get_profiling_info<sycl::info::event_profiling::command_end>() -
                   event.get_profiling_info<sycl::info::event_profiling::command_start>();
  return nanoseconds * 1e-9;
}

void *Queue::sycl_queue() { return &state->plain; }

void *Queue::lend_end() {
  constexpr size_t most_remembered = 1024;
  if (state->lent.size() >= most_remembered) state->lent.clear();
  fence();
  state->lent.insert(*state->last);
  return &*state->last;
}

bool Queue::has_lent(const void *event) {
  return state->lent.count(*static_cast<const sycl::event *>(event));
}

}  // namespace shim

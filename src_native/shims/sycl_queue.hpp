// A sycl::queue behind plain types: command groups are lambdas, which Cython cannot write.
#pragma once

#include <sycl/device.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace shim {

struct Kernel {
  std::shared_ptr<void> handle;
  size_t max_group_size, fixed_local_bytes, private_bytes;
};

// Mirrors the struct in queue.pxd.
struct Geometry {
  int dimensions;
  size_t global_size[3], local_size[3];
};

// The end of the work that was queued when it was taken.
struct Fence {
  std::shared_ptr<void> event;
  uint64_t ticket = 0;
};

// When a launch started and ended, in seconds; zero until it has.
struct Lap {
  std::atomic<double> start{0}, end{0};
};

// SPIR-V to machine code; unchanged for a back end that loads only SPIR-V.
std::string translate(const sycl::device &device, const std::string &code);

// What the driver says as it does that.
std::string build_log(const sycl::device &device, const std::string &code);

// Calls that queue work, and `fence`, rely on the GIL to come one at a time.
class Queue {
public:
  Queue(const sycl::device &device, bool is_root);

  void *allocate(size_t size);
  void *allocate_mapped(size_t size);
  void free(void *address);
  void zero(void *address, size_t size);
  void copy(void *target, const void *source, size_t size);
  void transfer(void *target, const void *source, size_t size);
  std::vector<Kernel> load(const std::string &code, const std::vector<std::string> &names);
  void launch(const Kernel &kernel, const Geometry &geometry, const void *pack, size_t size,
              size_t local_bytes);
  // Null where the driver cannot tell.
  std::shared_ptr<Lap> timed_launch(const Kernel &kernel, const Geometry &geometry, const void *pack,
                                    size_t size, size_t local_bytes);

  void send(void *target, const void *source, size_t size);
  void mark();
  void follow(Queue &other);

  Fence fence();
  bool poll(const Fence &fence, double seconds);
  bool sleep(const Fence &fence, double seconds);

  void start_timing();
  double stop_timing();

  void *sycl_queue();
  void *lend_end();
  bool has_lent(const void *event);

  bool is_cpu;
  bool has_gates;  // whether it can send, mark and follow
  size_t compute_units, max_local_bytes, max_local_size[3];

private:
  void add_job(std::function<void()> job);
  void watch_end();

  struct State;
  State *state;
};

}  // namespace shim

// Copies between a GPU and ordinary host memory. The bus reaches only pinned memory, and the driver
// fills that with one thread, which is far slower than the bus. Here several threads share the work.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "cuda_driver.hpp"

namespace cuda {

class Copier {
public:
  // `stream` has no kernels, so a copy gets past one that never ends.
  Copier(Handle context, Handle stream) : context(context), stream(stream) {}

  // The bytes have arrived on return.
  int copy(Address target, Address source, size_t size, bool to_device) {
    std::unique_lock lock(mutex, std::defer_lock);
    const size_t wanted = std::min(size / piece, most_lanes());
    if (wanted < 2 || !lock.try_lock() || !add_lanes(wanted)) {
      const int status = copy_memory(context, target, source, size, stream);
      return status ? status : synchronize_stream(context, stream);
    }
    std::atomic<size_t> claimed = 0;
    std::atomic<int> failure = 0;
    const auto work = [&](const Lane &lane) {
      for (size_t at; !failure && (at = claimed.fetch_add(piece)) < size;)
        if (int status = pass(lane, target + at, source + at, std::min(piece, size - at), to_device))
          failure = status;
    };
    std::vector<std::thread> helpers;
    try {
      for (size_t i = 1; i < wanted; ++i) helpers.emplace_back(work, lanes[i]);
    } catch (const std::system_error &) {
      // Those that did start take all the pieces.
    }
    work(lanes[0]);
    for (std::thread &helper : helpers) helper.join();
    return failure;
  }

private:
  static constexpr size_t piece = 2 << 20;

  struct Lane {
    void *pinned;
    Handle arrived;
  };

  static size_t most_lanes() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 8 : std::min(CPU_COUNT(&cores), 8);
  }

  bool add_lanes(size_t count) {
    for (Lane lane; lanes.size() < count; lanes.push_back(lane))
      if (allocate_pinned(context, &lane.pinned, piece, 0) ||
          create_event(context, &lane.arrived, untimed))
        return false;
    return true;
  }

  int pass(const Lane &lane, Address target, Address source, size_t size, bool to_device) {
    const auto pinned = reinterpret_cast<Address>(lane.pinned);
    if (to_device) std::memcpy(lane.pinned, reinterpret_cast<void *>(source), size);
    int status = to_device ? copy_memory(context, target, pinned, size, stream)
                           : copy_memory(context, pinned, source, size, stream);
    if (!status) status = record_event(context, lane.arrived, stream);
    if (!status) status = synchronize_event(context, lane.arrived);
    if (!status && !to_device) std::memcpy(reinterpret_cast<void *>(target), lane.pinned, size);
    return status;
  }

  const Handle context, stream;
  std::mutex mutex;  // for the lanes
  std::vector<Lane> lanes;
};

}  // namespace cuda

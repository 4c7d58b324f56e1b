// Times one command of a queue that does no profiling, which would slow all of its launches.
#pragma once

#include <sycl/backend/opencl.hpp>
#include <sycl/event.hpp>

#include <atomic>
#include <chrono>
#include <memory>

#include "sycl_queue.hpp"

namespace shim {

using Moment = std::shared_ptr<std::atomic<double>>;

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void CL_CALLBACK note_time(cl_event, cl_int, void *moment) {
  **std::unique_ptr<Moment>(static_cast<Moment *>(moment)) = seconds_now();
}

// One that has started already counts from when it was `queued`, so that no lap is too short.
inline std::shared_ptr<Lap> lap_of(const sycl::event &event, double queued) {
  const auto lap = std::make_shared<Lap>();
  for (const cl_event native : sycl::get_native<sycl::backend::opencl>(event)) {
    clSetEventCallback(native, CL_RUNNING, note_time, new Moment(lap, &lap->start));
    if (lap->start) lap->start = queued;
    clSetEventCallback(native, CL_COMPLETE, note_time, new Moment(lap, &lap->end));
    clReleaseEvent(native);
  }
  return lap;
}

}  // namespace shim

// Times one command of a queue that does no profiling, which would slow all of its launches.
#pragma once

#include <sycl/backend/opencl.hpp>
#include <sycl/event.hpp>

#include <atomic>
#include <chrono>
#include <memory>

#include "sycl_queue.hpp"

namespace shim {

inline void CL_CALLBACK note_time(cl_event, cl_int, void *moment) {
  const std::unique_ptr<std::shared_ptr<std::atomic<double>>> held(
      static_cast<std::shared_ptr<std::atomic<double>> *>(moment));
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  **held = std::chrono::duration<double>(now).count();
}

// A command that has started by now is timed from now.
inline std::shared_ptr<Lap> lap_of(const sycl::event &event) {
  const auto lap = std::make_shared<Lap>();
  for (const cl_event native : sycl::get_native<sycl::backend::opencl>(event)) {
    for (const auto &[status, moment] : {std::pair{CL_RUNNING, &lap->start}, {CL_COMPLETE, &lap->end}})
      clSetEventCallback(native, status, note_time, new std::shared_ptr<std::atomic<double>>(lap, moment));
    clReleaseEvent(native);
  }
  return lap;
}

}  // namespace shim

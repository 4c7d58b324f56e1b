// Waits for SYCL events on a thread of its own. The runtime's wait cannot be interrupted, runs
// the kernel on the waiting thread, and leaves that thread pinned to a NUMA node.
#pragma once

#include <sycl/event.hpp>

#include <pthread.h>
#include <signal.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace shim {

// Never destroyed, as its thread may be inside a kernel that never ends.
class Waiter {
public:
  // Tickets rise with the order of the events in their queue.
  void watch(const sycl::event &event, uint64_t ticket) {
    {
      std::lock_guard lock(mutex);
      if (ticket <= watched) return;
      if (!watched) start();
      next = event;
      watched = ticket;
    }
    work.notify_one();
  }

  bool reached(uint64_t ticket, double seconds) {
    std::unique_lock lock(mutex);
    const auto time = std::chrono::duration<double>(seconds);
    const bool finished = progress.wait_for(lock, time, [&] { return done >= ticket; });
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    return finished;
  }

private:
  void start() {
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    std::thread([this] { serve(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void serve() {
    for (std::unique_lock lock(mutex);; lock.lock()) {
      work.wait(lock, [&] { return next.has_value(); });
      std::optional<sycl::event> event = std::exchange(next, std::nullopt);
      const uint64_t ticket = watched;
      lock.unlock();
      std::exception_ptr error;
      try {
        event->wait();
      } catch (...) {
        error = std::current_exception();
      }
      event.reset();
      lock.lock();
      done = ticket;
      if (error) failure = error;
      lock.unlock();
      progress.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable work, progress;
  std::optional<sycl::event> next;
  uint64_t watched = 0, done = 0;
  std::exception_ptr failure;
};

}  // namespace shim

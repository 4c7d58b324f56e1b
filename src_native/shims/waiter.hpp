// Waits for SYCL events on a thread of its own. The runtime's wait cannot be interrupted, runs
// the kernel on the waiting thread, and leaves that thread pinned to a NUMA node.
#pragma once

#include <sycl/event.hpp>

#include <pthread.h>
#include <signal.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace shim {

// Never destroyed, as its thread may be inside a kernel that never ends. It does its jobs in turn.
class Waiter {
public:
  // Tickets rise with the order of the work in its queue.
  void add(uint64_t ticket, std::function<void()> run) {
    std::unique_lock lock(mutex);
    add(lock, ticket, std::move(run));
  }

  void watch(const sycl::event &event, uint64_t ticket) {
    std::unique_lock lock(mutex);
    if (ticket > added) add(lock, ticket, [event = event]() mutable { event.wait(); });
  }

  bool has_reached(uint64_t ticket) const { return done >= ticket; }

  // For another waiter's job. A neighbour is seldom far behind, and that core has no other work.
  void await(uint64_t ticket) {
    using clock = std::chrono::steady_clock;
    const auto end = clock::now() + std::chrono::microseconds(200);
    while (done < ticket && clock::now() < end) std::this_thread::yield();
    std::unique_lock lock(mutex);
    progress.wait(lock, [&] { return done >= ticket; });
  }

  bool reached(uint64_t ticket, double seconds) {
    std::unique_lock lock(mutex);
    const auto time = std::chrono::duration<double>(seconds);
    const bool finished = progress.wait_for(lock, time, [&] { return done >= ticket; });
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    return finished;
  }

private:
  struct Job {
    std::function<void()> run;
    uint64_t ticket;
  };

  void add(std::unique_lock<std::mutex> &lock, uint64_t ticket, std::function<void()> run) {
    if (!added) start();
    jobs.push_back({std::move(run), added = ticket});
    lock.unlock();
    work.notify_one();
  }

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
      work.wait(lock, [&] { return !jobs.empty(); });
      Job job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      std::exception_ptr error;
      try {
        job.run();
      } catch (...) {
        error = std::current_exception();
      }
      job.run = nullptr;
      lock.lock();
      done = job.ticket;
      if (error) failure = error;
      lock.unlock();
      progress.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable work, progress;
  std::deque<Job> jobs;
  uint64_t added = 0;
  std::atomic<uint64_t> done = 0;
  std::exception_ptr failure;
};

}  // namespace shim

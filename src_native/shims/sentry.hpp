// Stops kernels at Ctrl-C when Python cannot, as it is held up in another library's wait for them.
#pragma once

#include <Python.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace sentry {

// What the sentry knows of one report.
struct Post {
  volatile uint32_t *flag;
  const void *hardware;            // the kernels on it can hold each other up
  std::atomic<bool> busy{false};   // it has launches
  std::atomic<bool> exposed{false};  // another library's work waits for them
  std::atomic<bool> fired{false};
};

// How long Python has to answer an interrupt by itself.
constexpr std::chrono::milliseconds patience{200};

// Never destroyed, as the thread outlives them.
inline std::mutex &mutex = *new std::mutex;
inline std::vector<Post *> &posts = *new std::vector<Post *>;
inline sem_t interrupts;
inline struct sigaction replaced;
inline std::atomic<bool> has_asked{false}, has_answered{false}, may_call_replaced{false};

inline Post *add_post(uint32_t *flag, const void *hardware) {
  std::lock_guard lock(mutex);
  return posts.emplace_back(new Post{flag, hardware});
}

// Once its launches are over. True if the sentry has set its flag.
inline bool stand_down(Post *post) {
  std::lock_guard lock(mutex);
  post->busy = post->exposed = false;
  return post->fired.exchange(false);
}

// The CPU driver has a handler too, which puts back the one that it found and raises the signal
// anew. That may be this one, so the second time it goes straight to Python.
inline void on_interrupt(int number, siginfo_t *info, void *context) {
  const int error = errno;
  // The question must be there before Python hears the signal, or it may be in a new wait by then.
  has_asked = false;
  sem_post(&interrupts);
  for (auto left = patience.count(); left && !has_asked; --left) poll(nullptr, 0, 1);
  if (!may_call_replaced.exchange(false)) PyErr_SetInterruptEx(number);
  else if (replaced.sa_flags & SA_SIGINFO) replaced.sa_sigaction(number, info, context);
  else replaced.sa_handler(number);
  errno = error;
}

// In front of whichever handler there is: Jupyter puts Python's back before each cell.
inline void take_interrupts() {
  struct sigaction action;
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if (action.sa_sigaction != on_interrupt) {
    may_call_replaced = false;
    replaced = action;
    action.sa_sigaction = on_interrupt;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGINT, &action, nullptr);
  }
  may_call_replaced = true;
}

inline int answer(void *) {
  has_answered = true;
  take_interrupts();
  return 0;
}

inline bool ask_python() {
  std::lock_guard lock(mutex);
  for (Post *post : posts)
    if (post->exposed) {
      has_answered = false;
      Py_AddPendingCall(answer, nullptr);
      return true;
    }
  return false;
}

inline void fire() {
  std::lock_guard lock(mutex);
  for (Post *exposed : posts)
    for (Post *post : posts)
      if (exposed->exposed && post->busy && post->hardware == exposed->hardware) {
        post->fired = true;
        *post->flag = 1;
      }
}

inline void serve() {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  using clock = std::chrono::steady_clock;
  std::optional<clock::time_point> deadline;
  while (true) {
    if (!(deadline ? sem_trywait(&interrupts) : sem_wait(&interrupts))) {
      if (ask_python() && !deadline) deadline = clock::now() + patience;
      has_asked = true;
    } else if (deadline && (has_answered || clock::now() > *deadline)) {
      if (!has_answered) fire();
      deadline.reset();
    } else {
      poll(nullptr, 0, 1);
    }
  }
}

inline bool start() {
  sem_init(&interrupts, 0, 0);
  std::thread(serve).detach();
  return true;
}

inline void expose(Post *post) {
  [[maybe_unused]] static const bool has_started = start();
  take_interrupts();
  post->exposed = true;
}

}  // namespace sentry

// Catches a kernel's access to forbidden memory, and holds the thread that made it.
#pragma once

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>

namespace trap {

struct Fault {
  size_t address;
  bool has_address;  // not if it is no valid address at all, or is misaligned for a vector
  bool is_write;
  std::atomic<bool> ready;
};

constexpr int most_faults = 1024;
inline Fault faults[most_faults];
inline std::atomic<int> claimed;
inline long watcher;

inline void hold(int number, siginfo_t *info, void *context) {
  if (syscall(SYS_gettid) == watcher) {  // nobody is left to tell of it
    signal(number, SIG_DFL);
    return;
  }
  const int slot = claimed++;
  if (slot < most_faults) {
    Fault &fault = faults[slot];
    fault.address = reinterpret_cast<size_t>(info->si_addr);
    fault.has_address = info->si_code != SI_KERNEL;
    fault.is_write = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_ERR] & 2;
    fault.ready = true;
  }
  alarm(10);  // ends the process should this thread hold a lock that the watcher needs
  for (;;) pause();
}

inline void arm() {
  watcher = syscall(SYS_gettid);
  struct sigaction action = {};
  action.sa_sigaction = hold;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);
  signal(SIGALRM, SIG_DFL);
}

}  // namespace trap

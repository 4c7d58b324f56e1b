// Does what its first argument says.
#include <unistd.h>

#include <cassert>
#include <iostream>
#include <string>
#include <sycl/sycl.hpp>

int main(int argc, char **argv) {
  const std::string what = argv[1];
  if (what == "echo")
    for (int i = 2; i < argc; ++i) std::cout << '[' << argv[i] << "]\n";
  if (what == "both") std::cout << "out \xe2\x82\xac \xff\n", std::cerr << "err\n";
  if (what == "status") return std::cout << "so far\n", 3;
  if (what == "throw") sycl::device{[](const sycl::device &) { return -1; }};
  if (what == "throw_int") throw 7;
  if (what == "crash") std::cout << "before\n", *(volatile int *)argv[argc] = 1;
  if (what == "assert") assert(argc == 99);
  if (what == "read") std::cout << (std::cin.get() == EOF ? "nothing" : "something");
  if (what == "unhandled") {
    sycl::queue q;
    q.submit([](sycl::handler &h) { h.host_task([] { throw std::runtime_error("late"); }); });
    q.wait_and_throw();
  }
  if (what == "flood")
    for (;;) std::cout << std::string(999, 'x') << '\n';
  if (what == "device") {
    const sycl::device device = sycl::queue{}.get_device();
    std::cout << device.get_info<sycl::info::device::name>() << ':'
              << device.get_info<sycl::info::device::max_compute_units>();
  }
  if (what == "cores") {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = 0; core < CPU_SETSIZE; ++core)
      if (CPU_ISSET(core, &cores)) std::cout << core << ' ';
  }
  if (what == "wait") std::cout << getpid() << std::endl, pause();
  if (what == "hang" || what == "leave") {
    const pid_t child = fork();
    if (!child) {
      if (what == "hang") setsid();
      for (;;) pause();
    }
    std::cout << getpid() << ' ' << child << " started\n";  // with no flush
    while (what == "hang") pause();
  }
}

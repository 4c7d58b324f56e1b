// Prints the UUID of each device that the runtime offers, one to a line.
#include <cstdio>
#include <sycl/device.hpp>
#include <sycl/ext/intel/info/device.hpp>

int main() {
  for (const sycl::device &device : sycl::device::get_devices()) {
    if (device.has(sycl::aspect::ext_intel_device_info_uuid))
      for (unsigned char byte : device.get_info<sycl::ext::intel::info::device::uuid>())
        std::printf("%02x", byte);
    else
      std::printf("None");
    std::printf("\n");
  }
}

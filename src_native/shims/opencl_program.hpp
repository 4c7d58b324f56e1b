// SYCL has no way to save or load machine code, so that goes through the OpenCL driver beneath.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/backend/opencl.hpp>
#include <sycl/kernel.hpp>

#include <memory>
#include <stdexcept>
#include <string>

namespace shim {

inline bool is_spirv(const std::string &code) { return code.rfind("\x03\x02\x23\x07", 0) == 0; }

template <class Handle>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

inline void check(cl_int status, const std::string &call) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(call + " failed with OpenCL status " + std::to_string(status));
}

// A built program, from SPIR-V or from the driver's own binary.
class OpenClProgram {
public:
  OpenClProgram(const sycl::context &context, const sycl::device &target, const std::string &code)
      : context(context), device(sycl::get_native<sycl::backend::opencl>(target), clReleaseDevice) {
    const Held<cl_context> native(sycl::get_native<sycl::backend::opencl>(context), clReleaseContext);
    const cl_device_id id = device.get();
    const auto *bytes = reinterpret_cast<const unsigned char *>(code.data());
    const size_t size = code.size();
    cl_int status;
    program.reset(is_spirv(code)
                      ? clCreateProgramWithIL(native.get(), bytes, size, &status)
                      : clCreateProgramWithBinary(native.get(), 1, &id, &size, &bytes, nullptr, &status));
    check(status, "loading the program");
    status = clBuildProgram(program.get(), 1, &id, "", nullptr, nullptr);
    if (status != CL_SUCCESS) check(status, log() + "\nThe build");
  }

  // Its context must hold just the one device.
  std::string binary() const {
    size_t size;
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "clGetProgramInfo");
    std::string bytes(size, 0);
    char *data = bytes.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof data, &data, nullptr),
          "clGetProgramInfo");
    return bytes;
  }

  sycl::kernel kernel(const std::string &name) const {
    cl_int status;
    const Held<cl_kernel> native(clCreateKernel(program.get(), name.c_str(), &status), clReleaseKernel);
    check(status, "clCreateKernel");
    return sycl::make_kernel<sycl::backend::opencl>(native.get(), context);
  }

  std::string log() const {
    size_t size = 0;
    clGetProgramBuildInfo(program.get(), device.get(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string text(size, 0);
    clGetProgramBuildInfo(program.get(), device.get(), CL_PROGRAM_BUILD_LOG, size, text.data(), nullptr);
    return text.c_str();
  }

private:
  sycl::context context;
  Held<cl_device_id> device;
  Held<cl_program> program{nullptr, clReleaseProgram};
};

// SYCL has no query for this either. Zero on other back ends, whose drivers check it themselves.
inline size_t fixed_local_bytes(const sycl::kernel &kernel, const sycl::device &target) {
  if (kernel.get_backend() != sycl::backend::opencl) return 0;
  const Held<cl_kernel> native(sycl::get_native<sycl::backend::opencl>(kernel), clReleaseKernel);
  const Held<cl_device_id> device(sycl::get_native<sycl::backend::opencl>(target), clReleaseDevice);
  cl_ulong size = 0;
  clGetKernelWorkGroupInfo(native.get(), device.get(), CL_KERNEL_LOCAL_MEM_SIZE, sizeof size, &size, nullptr);
  return size;
}

}  // namespace shim

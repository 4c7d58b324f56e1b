// An event that the host completes. SYCL has none, so it comes from the OpenCL driver beneath.
#pragma once

#include <sycl/event.hpp>

#include "opencl_program.hpp"

namespace shim {

class OpenClGate {
public:
  explicit OpenClGate(const sycl::context &context) : context(context) {
    const Held<cl_context> native(sycl::get_native<sycl::backend::opencl>(context), clReleaseContext);
    cl_int status;
    gate.reset(clCreateUserEvent(native.get(), &status));
    check(status, "clCreateUserEvent");
  }

  sycl::event event() const {
    return sycl::make_event<sycl::backend::opencl>({gate.get()}, context);
  }

  void open() { check(clSetUserEventStatus(gate.get(), CL_COMPLETE), "clSetUserEventStatus"); }

private:
  const sycl::context context;
  Held<cl_event> gate{nullptr, clReleaseEvent};
};

}  // namespace shim

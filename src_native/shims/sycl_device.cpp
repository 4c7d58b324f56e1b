// Several queries that clinfo users expect are deprecated in SYCL 2020, yet still answered.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "sycl_device.hpp"

#include <algorithm>
#include <stdexcept>
#include <sycl/exception.hpp>
#include <sycl/ext/intel/info/device.hpp>
#include <sycl/ext/oneapi/experimental/max_work_groups.hpp>
#include <sycl/id.hpp>
#include <sycl/platform.hpp>

#include "device_answers.hpp"

namespace shim {
namespace {

namespace core = sycl::info::device;
namespace intel = sycl::ext::intel::info::device;
namespace oneapi = sycl::ext::oneapi::experimental::info::device;
using Property = sycl::info::partition_property;

template <typename Descriptor>
PyObject *answer(const sycl::device &device) {
  return to_python(device.get_info<Descriptor>());
}

template <typename Descriptor>
PyObject *platform_answer(const sycl::device &device) {
  return to_python(device.get_platform().get_info<Descriptor>());
}

PyObject *backend_name(const sycl::device &device) {
  return to_python(std::string(sycl::detail::get_backend_name_no_vendor(device.get_backend())));
}

// Asked one by one: the runtime's own list fails as a whole if the driver refuses any of them.
PyObject *aspects(const sycl::device &device) {
  std::vector<sycl::aspect> present;
  for (const auto &[aspect, name] : names_of(sycl::aspect{})) {
    try {
      if (device.has(aspect)) present.push_back(aspect);
    } catch (const sycl::exception &) {
    }
  }
  return to_python(present);
}

#define CORE(name) {#name, answer<core::name>}
#define INTEL(name) {#name, answer<intel::name>}
#define PLATFORM(name) {"platform_" #name, platform_answer<sycl::info::platform::name>}
#define WIDTHS(type) CORE(preferred_vector_width_##type), CORE(native_vector_width_##type)

const struct Query {
  const char *name;
  PyObject *(*answer)(const sycl::device &);
} queries[] = {
    {"backend", backend_name},
    CORE(name), CORE(vendor), CORE(vendor_id), CORE(device_type), CORE(version),
    CORE(driver_version), CORE(backend_version), CORE(profile), CORE(is_available),
    {"architecture", answer<oneapi::architecture>},
    PLATFORM(name), PLATFORM(vendor), PLATFORM(version),
    CORE(max_compute_units), CORE(max_clock_frequency), CORE(address_bits),
    CORE(global_mem_size), CORE(max_mem_alloc_size), CORE(global_mem_cache_type),
    CORE(global_mem_cache_size), CORE(global_mem_cache_line_size), CORE(local_mem_type),
    CORE(local_mem_size), CORE(max_constant_buffer_size), CORE(max_constant_args),
    CORE(mem_base_addr_align), CORE(error_correction_support), CORE(host_unified_memory),
    CORE(is_endian_little),
    {"max_work_item_sizes", answer<core::max_work_item_sizes<3>>},
    {"max_work_groups", answer<oneapi::max_work_groups<3>>},
    CORE(max_work_item_dimensions), CORE(max_work_group_size), CORE(max_num_sub_groups),
    CORE(sub_group_sizes), CORE(sub_group_independent_forward_progress), CORE(max_parameter_size),
    CORE(printf_buffer_size), CORE(profiling_timer_resolution), CORE(execution_capabilities),
    CORE(built_in_kernels),
    WIDTHS(char), WIDTHS(short), WIDTHS(int), WIDTHS(long), WIDTHS(half), WIDTHS(float),
    WIDTHS(double),
    CORE(half_fp_config), CORE(single_fp_config), CORE(double_fp_config),
    CORE(atomic_memory_order_capabilities), CORE(atomic_memory_scope_capabilities),
    CORE(atomic_fence_order_capabilities), CORE(atomic_fence_scope_capabilities),
    CORE(max_read_image_args), CORE(max_write_image_args), CORE(max_samplers),
    CORE(image2d_max_width), CORE(image2d_max_height), CORE(image3d_max_width),
    CORE(image3d_max_height), CORE(image3d_max_depth), CORE(image_max_buffer_size),
    CORE(partition_max_sub_devices), CORE(partition_properties), CORE(partition_affinity_domains),
    CORE(partition_type_property), CORE(partition_type_affinity_domain),
    {"aspects", aspects}, CORE(extensions),
    INTEL(uuid), INTEL(pci_address), INTEL(device_id), INTEL(free_memory), INTEL(memory_clock_rate),
    INTEL(memory_bus_width), INTEL(max_mem_bandwidth), INTEL(gpu_eu_count),
    INTEL(gpu_eu_simd_width), INTEL(gpu_slices), INTEL(gpu_subslices_per_slice),
    INTEL(gpu_eu_count_per_subslice), INTEL(gpu_hw_threads_per_eu),
    INTEL(max_compute_queue_indices), INTEL(xe_stack_count), INTEL(xe_regions_per_stack),
    INTEL(xe_clusters_per_region), INTEL(xe_cores_per_cluster), INTEL(eus_per_xe_core),
    INTEL(max_lanes_per_hw_thread),
};

}  // namespace

std::vector<std::vector<sycl::device>> list_platforms() {
  std::vector<std::vector<sycl::device>> found;
  for (const sycl::platform &platform : sycl::platform::get_platforms())
    if (auto devices = platform.get_devices(); !devices.empty()) found.push_back(devices);
  return found;
}

int default_score(const sycl::device &device) { return sycl::default_selector_v(device); }

std::vector<std::string> query_names() {
  std::vector<std::string> names;
  for (const Query &query : queries) names.push_back(query.name);
  return names;
}

PyObject *ask(const sycl::device &device, const std::string &name) {
  for (const Query &query : queries) {
    if (name != query.name) continue;
    try {
      return query.answer(device);
    } catch (const sycl::exception &) {
      Py_RETURN_NONE;
    }
  }
  throw std::invalid_argument("there is no device query " + name);
}

// The runtime kills the process on a size of zero or an empty list, so neither may reach it.
std::vector<sycl::device> equally(const sycl::device &device, size_t units) {
  if (units == 0) throw std::invalid_argument("a sub-device needs a compute unit");
  return device.create_sub_devices<Property::partition_equally>(units);
}

std::vector<sycl::device> by_counts(const sycl::device &device, const std::vector<size_t> &counts) {
  if (counts.empty() || std::count(counts.begin(), counts.end(), 0))
    throw std::invalid_argument("a sub-device needs a compute unit");
  return device.create_sub_devices<Property::partition_by_counts>(counts);
}

std::vector<sycl::device> by_affinity(const sycl::device &device, const std::string &domain) {
  for (const auto &[value, name] : names_of(sycl::info::partition_affinity_domain{}))
    if (domain == name)
      return device.create_sub_devices<Property::partition_by_affinity_domain>(value);
  throw std::invalid_argument("there is no affinity domain " + domain);
}

}  // namespace shim

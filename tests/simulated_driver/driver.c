// An OpenCL driver whose devices can be listed, described and split, but run nothing.
// SIMULATED_DEVICES has eight fields for each, which __init__.py writes.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROOTS = 64, MAX_NAME = 1024 };
enum { EQUALLY = 1, BY_COUNTS = 2, RUNS_SYCL = 4, REFUSES_SPLITS = 8 };

struct _cl_platform_id {
  const cl_icd_dispatch *dispatch;
  char name[MAX_NAME];
};

struct root {
  cl_platform_id platform;
  cl_device_type type;
  unsigned features;
  unsigned fan_out[3];  // affinity children at each depth: tiles, slices, none
  char name[MAX_NAME];
};

struct _cl_device_id {
  const cl_icd_dispatch *dispatch;
  const struct root *root;
  cl_device_id parent;
  cl_uint units, depth;
  cl_uchar uuid[16];  // 0x51, then each number in its dotted id, plus one
  cl_device_partition_property made_by[3];
};

struct _cl_context {
  const cl_icd_dispatch *dispatch;
  cl_uint count;
  cl_device_id devices[];
};

struct _cl_command_queue {
  const cl_icd_dispatch *dispatch;
};

static const cl_icd_dispatch dispatch;
static struct _cl_platform_id platforms[MAX_ROOTS];
static struct root roots[MAX_ROOTS];
static struct _cl_device_id devices[MAX_ROOTS];
static unsigned platform_count, root_count;
unsigned simulated_sub_devices;  // how many were ever made, for tests of leaks

static void from_hex(char *text, const char *digits) {
  while (sscanf(digits, "%2hhx", (unsigned char *)text) == 1) text++, digits += 2;
}

__attribute__((constructor)) static void read_configuration(void) {
  const char *line = getenv("SIMULATED_DEVICES");
  char platform_name[2 * MAX_NAME], name[2 * MAX_NAME];
  for (unsigned platform, units, used; line && root_count < MAX_ROOTS; line += used) {
    struct root *root = &roots[root_count];
    if (sscanf(line, "%u %2047s %lu %u %u %u %u %2047s%n", &platform, platform_name, &root->type,
               &units, &root->fan_out[0], &root->fan_out[1], &root->features, name, &used) != 8)
      break;
    platforms[platform].dispatch = &dispatch;
    from_hex(platforms[platform].name, platform_name);
    from_hex(root->name, name);
    platform_count = platform + 1;
    root->platform = &platforms[platform];
    devices[root_count] =
        (struct _cl_device_id){&dispatch, root, NULL, units, 0, {0x51, root_count + 1}};
    root_count++;
  }
}

static cl_int reply(const void *answer, size_t length, size_t size, void *out, size_t *size_out) {
  if (out && size < length) return CL_INVALID_VALUE;
  if (out) memcpy(out, answer, length);
  if (size_out) *size_out = length;
  return CL_SUCCESS;
}

#define TEXT(text) return reply(text, strlen(text) + 1, size, out, size_out)
#define VALUES(type, ...) \
  return reply((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), size, out, size_out)

static cl_int platform_info(cl_platform_id platform, cl_platform_info query, size_t size, void *out,
                            size_t *size_out) {
  switch (query) {
    case CL_PLATFORM_NAME: TEXT(platform->name);
    case CL_PLATFORM_VENDOR: TEXT("Simulated");
    case CL_PLATFORM_VERSION: TEXT("OpenCL 3.0 simulated");
    case CL_PLATFORM_PROFILE: TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: TEXT("SIM");
    default: return CL_INVALID_VALUE;
  }
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                         cl_device_id *out, cl_uint *count_out) {
  cl_uint count = 0;
  for (unsigned i = 0; i < root_count; i++) {
    if (roots[i].platform != platform || !(roots[i].type & type)) continue;
    if (out && count < room) out[count] = &devices[i];
    count++;
  }
  if (count_out) *count_out = count;
  return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static unsigned fan_out(cl_device_id device) { return device->root->fan_out[device->depth]; }

static cl_int device_info(cl_device_id device, cl_device_info query, size_t size, void *out,
                          size_t *size_out) {
  const struct root *root = device->root;
  const int runs_sycl = root->features & RUNS_SYCL;
  cl_device_partition_property ways[3] = {0};
  size_t way_count = 0;
  if (device->units > 1 && root->features & EQUALLY) ways[way_count++] = CL_DEVICE_PARTITION_EQUALLY;
  if (device->units > 1 && root->features & BY_COUNTS)
    ways[way_count++] = CL_DEVICE_PARTITION_BY_COUNTS;
  const cl_uint max_children = way_count ? device->units : fan_out(device);
  if (fan_out(device)) ways[way_count++] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;

  switch (query) {
    case CL_DEVICE_NAME: TEXT(root->name);
    case CL_DEVICE_VENDOR: TEXT("Simulated");
    case CL_DEVICE_VERSION: TEXT("OpenCL 3.0 simulated");
    case CL_DRIVER_VERSION: TEXT("1.0");
    case CL_DEVICE_PROFILE: TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
      TEXT(runs_sycl ? "cl_khr_il_program cl_intel_unified_shared_memory cl_khr_device_uuid"
                     : "cl_khr_byte_addressable_store");
    case CL_DEVICE_TYPE: VALUES(cl_device_type, root->type);
    case CL_DEVICE_PLATFORM: VALUES(cl_platform_id, root->platform);
    case CL_DEVICE_PARENT_DEVICE: VALUES(cl_device_id, device->parent);
    case CL_DEVICE_UUID_KHR: return reply(device->uuid, sizeof device->uuid, size, out, size_out);
    case CL_DEVICE_VENDOR_ID: VALUES(cl_uint, 0x5151);
    case CL_DEVICE_MAX_COMPUTE_UNITS: VALUES(cl_uint, device->units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: VALUES(cl_uint, 1600);
    case CL_DEVICE_ADDRESS_BITS: VALUES(cl_uint, 64);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: VALUES(cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: VALUES(size_t, 1024, 1024, 64);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: VALUES(size_t, 1024);
    case CL_DEVICE_GLOBAL_MEM_SIZE: VALUES(cl_ulong, 16ul << 30 >> device->depth);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: VALUES(cl_ulong, 1ul << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE: VALUES(cl_ulong, 64 << 10);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE: VALUES(cl_bool, CL_TRUE);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: VALUES(cl_ulong, CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: VALUES(cl_ulong, runs_sycl ? 1 : 0);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: VALUES(cl_uint, max_children);
    case CL_DEVICE_PARTITION_PROPERTIES:
      return reply(ways, (way_count ? way_count : 1) * sizeof *ways, size, out, size_out);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
      VALUES(cl_ulong, !fan_out(device) ? 0
                                        : CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE |
                                              (device->depth ? CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE
                                                             : CL_DEVICE_AFFINITY_DOMAIN_NUMA));
    case CL_DEVICE_PARTITION_TYPE:
      return reply(device->made_by, device->parent ? sizeof device->made_by : 0, size, out,
                   size_out);
    default: return CL_INVALID_VALUE;
  }
}

static cl_int create_sub_devices(cl_device_id parent, const cl_device_partition_property *request,
                                 cl_uint room, cl_device_id *out, cl_uint *count_out) {
  if (parent->root->features & REFUSES_SPLITS) return CL_DEVICE_PARTITION_FAILED;
  const int by_counts = request[0] == CL_DEVICE_PARTITION_BY_COUNTS;
  const int by_affinity = request[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
  cl_uint count = 0;
  if (by_counts) {
    while (request[1 + count]) count++;
  } else {
    count = by_affinity ? fan_out(parent) : parent->units / request[1];
  }
  if (!count) return CL_DEVICE_PARTITION_FAILED;
  if (count_out) *count_out = count;
  for (cl_uint i = 0; out && i < count && i < room; i++) {
    const cl_uint units = by_affinity ? parent->units / count : request[by_counts ? 1 + i : 1];
    const cl_device_partition_property domain =
        parent->depth ? CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE : CL_DEVICE_AFFINITY_DOMAIN_NUMA;
    out[i] = malloc(sizeof *out[i]);
    *out[i] = (struct _cl_device_id){&dispatch, parent->root, parent, units,
                                     by_affinity ? parent->depth + 1 : 2, {0},
                                     {request[0], by_affinity ? domain : units}};
    memcpy(out[i]->uuid, parent->uuid, sizeof parent->uuid);
    if (by_affinity) out[i]->uuid[2 + parent->depth] = i + 1;
    simulated_sub_devices++;
  }
  return CL_SUCCESS;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *members,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status) {
  cl_context context = malloc(sizeof *context + count * sizeof *members);
  context->dispatch = &dispatch;
  context->count = count;
  memcpy(context->devices, members, count * sizeof *members);
  if (status) *status = CL_SUCCESS;
  return context;
}

static cl_int context_info(cl_context context, cl_context_info query, size_t size, void *out,
                           size_t *size_out) {
  if (query == CL_CONTEXT_NUM_DEVICES) VALUES(cl_uint, context->count);
  if (query != CL_CONTEXT_DEVICES) return CL_INVALID_VALUE;
  return reply(context->devices, context->count * sizeof(cl_device_id), size, out, size_out);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     const cl_queue_properties *properties, cl_int *status) {
  static struct _cl_command_queue queue = {&dispatch};
  if (status) *status = CL_SUCCESS;
  return &queue;
}

static void *refuse_program(cl_context context, const void *code, size_t size, cl_int *status) {
  if (status) *status = CL_INVALID_OPERATION;
  return NULL;
}

static cl_int succeed(void) { return CL_SUCCESS; }
static void *no_extension(void) { return NULL; }

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = device_ids,
    .clGetDeviceInfo = device_info,
    .clCreateSubDevices = create_sub_devices,
    .clCreateContext = create_context,
    .clGetContextInfo = context_info,
    .clCreateCommandQueueWithProperties = create_queue,
    .clCreateProgramWithIL = (void *)refuse_program,
    .clGetExtensionFunctionAddressForPlatform = (void *)no_extension,
    .clRetainDevice = (void *)succeed,
    .clReleaseDevice = (void *)succeed,
    .clRetainContext = (void *)succeed,
    .clReleaseContext = (void *)succeed,
    .clSetContextDestructorCallback = (void *)succeed,
    .clRetainCommandQueue = (void *)succeed,
    .clReleaseCommandQueue = (void *)succeed,
    .clFlush = (void *)succeed,
    .clFinish = (void *)succeed,
};

static cl_int platform_ids(cl_uint room, cl_platform_id *out, cl_uint *count_out) {
  for (cl_uint i = 0; out && i < platform_count && i < room; i++) out[i] = &platforms[i];
  if (count_out) *count_out = platform_count;
  return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

void *clGetExtensionFunctionAddress(const char *name) {
  if (!strcmp(name, "clGetPlatformInfo")) return platform_info;
  return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : platform_ids;
}

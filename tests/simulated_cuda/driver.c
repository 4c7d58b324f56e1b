// As much of NVIDIA's driver as the back end calls. Device memory is host memory.
// SIMULATED_CUDA_VERSION, SIMULATED_INIT_STATUS and SIMULATED_LAUNCH_STATUS make it misbehave.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_INITIALIZED = 3, NO_DEVICE = 100, INVALID_CONTEXT = 201 };
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, DEVICE_MEMORY = 2 };

static const struct {
  const char *name;
  int major, minor, units;
} cards[] = {{"Simulated H100", 9, 0, 132}, {"Simulated T4", 7, 5, 40}, {"Simulated P100", 6, 0, 56}};

static int visible[8], count, started, poison;
static __thread void *contexts[8];
static __thread int depth;
int contexts_made;

static int setting(const char *name, int otherwise) {
  return getenv(name) ? atoi(getenv(name)) : otherwise;
}

int cuDriverGetVersion(int *version) { return *version = setting("SIMULATED_CUDA_VERSION", 13000), 0; }

int cuInit(unsigned flags) {
  if (!started++)
    for (const char *at = getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2"; *at; ++at)
      if (*at != ',') visible[count++] = *at - '0';
  return setting("SIMULATED_INIT_STATUS", count ? 0 : NO_DEVICE);
}

int cuDeviceGetCount(int *answer) { return *answer = count, started ? 0 : NOT_INITIALIZED; }
int cuDeviceGetName(char *name, int size, int n) { return strcpy(name, cards[visible[n]].name), 0; }
int cuDeviceGetUuid_v2(char *uuid, int n) { return memset(uuid, 0xa0 + visible[n], 16), 0; }
int cuDeviceTotalMem_v2(size_t *size, int n) { return *size = 16ul << 30, 0; }

int cuDeviceGetAttribute(int *value, int attribute, int n) {
  const int answers[256] = {
      [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64, [5] = 0x7fffffff, [6] = 65535, [7] = 65535,
      [10] = 32, [16] = cards[visible[n]].units, [33] = 0xa0 + visible[n],
      [75] = cards[visible[n]].major, [76] = cards[visible[n]].minor, [89] = 1,
      [97] = 227 << 10};
  return *value = answers[attribute], 0;
}

typedef struct {
  int type;
  char internal[92];
  unsigned units, rest[11];
} Resource;

int cuDeviceGetDevResource(int n, Resource *whole, int type) {
  return *whole = (Resource){.type = type, .units = cards[visible[n]].units}, 0;
}

int cuDevSmResourceSplitByCount(Resource *groups, unsigned *wanted, const Resource *whole,
                                Resource *rest, unsigned flags, unsigned size) {
  if (*wanted > whole->units / size) *wanted = whole->units / size;
  for (unsigned i = 0; i < *wanted; ++i) groups[i] = (Resource){.type = 1, .units = size};
  return 0;
}

static int make(void **handle) { return *handle = malloc(1), 0; }
int cuDevResourceGenerateDesc(void **handle) { return make(handle); }
int cuGreenCtxCreate(void **handle) { return ++contexts_made, make(handle); }
int cuDevicePrimaryCtxRetain(void **handle) { return ++contexts_made, make(handle); }
int cuCtxGetCurrent(void **context) { return *context = contexts[depth], 0; }
int cuCtxPushCurrent_v2(void *context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(void **context) { return *context = contexts[depth--], 0; }

// A function that needs a current context, and one that no fault has poisoned.
#define IN_CONTEXT(declaration, work) \
  int declaration { return !depth ? INVALID_CONTEXT : poison ? poison : (work, 0); }
#define NOTHING (void)0

// All memory counts as the first card's, and none as managed.
int cuPointerGetAttributes(unsigned count, const int *kinds, void **answers, void *address) {
  for (unsigned n = 0; n < count; ++n) {
    memset(answers[n], 0, kinds[n] == IS_MANAGED ? 1 : 4);
    if (kinds[n] == MEMORY_TYPE) *(int *)answers[n] = DEVICE_MEMORY;
  }
  return 0;
}

IN_CONTEXT(cuStreamCreate(void **stream), make(stream))
IN_CONTEXT(cuGreenCtxStreamCreate(void **stream), make(stream))
IN_CONTEXT(cuStreamSynchronize(), NOTHING)
IN_CONTEXT(cuCtxRecordEvent(), NOTHING)
IN_CONTEXT(cuCtxWaitEvent(), NOTHING)
IN_CONTEXT(cuStreamWaitEvent(), NOTHING)
IN_CONTEXT(cuEventCreate(void **event), make(event))
IN_CONTEXT(cuEventRecord(), NOTHING)
IN_CONTEXT(cuEventQuery(), NOTHING)
IN_CONTEXT(cuEventSynchronize(), NOTHING)
IN_CONTEXT(cuMemAlloc_v2(void **address, size_t size), *address = aligned_alloc(256, size))
IN_CONTEXT(cuMemHostAlloc(void **address, size_t size), *address = malloc(size))
IN_CONTEXT(cuMemFree_v2(void *address), free(address))
IN_CONTEXT(cuMemsetD8Async(void *address, char value, size_t size), memset(address, value, size))
IN_CONTEXT(cuMemcpyAsync(void *target, void *source, size_t size), memcpy(target, source, size))
IN_CONTEXT(cuModuleLoadData(void **module), make(module))
IN_CONTEXT(cuModuleUnload(), NOTHING)
IN_CONTEXT(cuModuleGetFunction(void **function), make(function))
IN_CONTEXT(cuFuncGetAttribute(int *value, int attribute), *value = attribute ? 0 : 1024)
IN_CONTEXT(cuLaunchKernel(), poison = setting("SIMULATED_LAUNCH_STATUS", 0))

// How NVIDIA's bindings find everything else.
int cuGetProcAddress_v2(const char *name, void **function, int version, unsigned long flags,
                        int *found) {
  void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  char newer[128];
  snprintf(newer, sizeof newer, "%s_v2", name);
  *function = dlsym(self, newer) ?: dlsym(self, name);
  if (found) *found = !*function;
  return 0;
}

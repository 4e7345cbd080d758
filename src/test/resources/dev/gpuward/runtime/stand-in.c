/* Stands in for a ROCm build of ggml, or for HIP, with two devices. $STAND_IN makes it misbehave. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One offload bundle, so that the library has a target as a real one does. */
#define ID "hipv4-amdgcn-amd-amdhsa--gfx942"
static const struct {
  char magic[24];
  size_t count, offset, size, id_length;
  char id[sizeof ID];
} bundle __attribute__((used, section(".hip_fatbin"))) = {
    "__CLANG_OFFLOAD_BUNDLE__", 1, 0, 0, sizeof ID - 1, ID};

/* Not in the order of their addresses, as a runtime's need not be. */
static const struct device {
  const char *name, *address, *uuid;
} devices[] = {{"ROCm0", "0000:04:00.0", "00000000000000b2"}, {"ROCm1", "0000:03:00.0", "00000000000000a1"}};
static const char model[] = "Stand-in MI300X";
static const size_t memory = 192UL << 30;

static int is(const char *mode) {
  const char *chosen = getenv("STAND_IN");
  return chosen && !strcmp(chosen, mode);
}

static int count(void) {
  puts("a banner on stdout");
  fflush(stdout);
  if (is("abort") || is("fault") || is("hang") || is("exit")) fputs("the driver is unwell\n", stderr);
  if (is("abort")) abort();
  if (is("fault")) *(volatile int *)8 = 0;
  if (is("exit")) exit(0);
  while (is("hang")) pause();
  return is("none") ? 0 : 2;
}

struct properties {
  const char *name, *description;
  size_t free, total;
  int type;
  const char *id;
};
const char *ggml_version(void) { return is("old") ? "0.0.6400" : "0.12.0"; }
size_t ggml_backend_dev_count(void) { return count(); }
const struct device *ggml_backend_dev_get(size_t index) { return &devices[index]; }
const char *ggml_backend_dev_name(const struct device *device) { return device->name; }
const char *ggml_backend_dev_description(const struct device *device) { return model; }
int ggml_backend_dev_type(const struct device *device) { return is("old") ? 2 : 1; }
void ggml_backend_dev_memory(const struct device *device, size_t *free, size_t *total) {
  *free = memory / 2;
  *total = memory;
}
/* Old versions kept flags where the id now lies. */
void ggml_backend_dev_get_props(const struct device *device, struct properties *out) {
  out->id = is("old") ? (const char *)0x101 : device->address;
}

int hipInit(unsigned flags) { return is("refuse") ? 35 : 0; }
const char *hipGetErrorName(int code) { return "hipErrorInsufficientDriver"; }
int hipRuntimeGetVersion(int *version) { *version = 70226015; return 0; }
int hipGetDeviceCount(int *out) { return (*out = count()) ? 0 : 100; }
int hipDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int hipDeviceGetName(char *out, int length, int device) { strncpy(out, model, length); return 0; }
int hipDeviceGetPCIBusId(char *out, int length, int device) { strncpy(out, devices[device].address, length); return 0; }
int hipDeviceGetUuid(char *out, int device) { memcpy(out, devices[device].uuid, 16); return 0; }
int hipDeviceTotalMem(size_t *total, int device) { *total = memory; return 0; }
int hipSetDevice(int ordinal) { return ordinal == 0 ? 0 : 101; }
int hipMemGetInfo(size_t *free, size_t *total) { *free = memory / 2; *total = memory; return 0; }

/* One GPU, built against NVIDIA's own header. Its state is the file STATE:
   a status for every call, the used MiB, then a pid and its MiB (-1: unknown) for each process. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdio.h>
#include <string.h>

#define MIB (1ULL << 20)
#define HANDLE ((nvmlDevice_t)0x7f00000001ULL)

static int read_state(unsigned long long *used, unsigned *count, nvmlProcessInfo_v2_t *list) {
  FILE *file = fopen(STATE, "r");
  int status;
  unsigned pid, found = 0;
  long long mib;
  fscanf(file, "%d %llu", &status, used);
  for (; count && fscanf(file, "%u %lld", &pid, &mib) == 2; found++)
    if (found < *count)
      list[found] = (nvmlProcessInfo_v2_t){pid, mib < 0 ? (unsigned long long)NVML_VALUE_NOT_AVAILABLE : mib * MIB, ~0U, ~0U};
  fclose(file);
  if (count && !status) {
    status = found > *count ? NVML_ERROR_INSUFFICIENT_SIZE : 0;
    *count = found;
  }
  return status;
}

nvmlReturn_t nvmlInit_v2(void) { return 0; }
nvmlReturn_t nvmlShutdown(void) { return 0; }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) { *count = 1; return 0; }
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) { *device = HANDLE; return 0; }
nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned *index) { *index = 0; return 0; }

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *id, nvmlDevice_t *device) {
  *device = HANDLE;
  return strcmp(id, "0000:0c:00.0") ? NVML_ERROR_NOT_FOUND : 0;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
  memset(pci, 0, sizeof *pci);
  sprintf(pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, 0, 12, 0);
  return device == HANDLE ? 0 : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned size) { snprintf(text, size, "GPU-1234"); return 0; }
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *text, unsigned size) { snprintf(text, size, "Stand-in 80GB"); return 0; }
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) { *milliwatts = 70500; return 0; }
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *rates) { *rates = (nvmlUtilization_t){.gpu = 93, .memory = 5}; return 0; }

#ifdef OLD_DRIVER
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  unsigned long long used;
  int status = read_state(&used, NULL, NULL);
  *memory = (nvmlMemory_t){.total = 81920 * MIB, .used = (used + 512) * MIB, .free = (81408 - used) * MIB};
  return status;
}
#else
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
  unsigned long long used;
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  int status = read_state(&used, NULL, NULL);
  *memory = (nvmlMemory_v2_t){.total = 81920 * MIB, .reserved = 512 * MIB, .used = used * MIB, .free = (81408 - used) * MIB};
  return status;
}
#endif

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count, nvmlProcessInfo_v2_t *list) {
  unsigned long long used;
  return read_state(&used, count, list);
}

/* The same processes again, as for one that both computes and draws. */
nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned *count, nvmlProcessInfo_t *list) {
  return nvmlDeviceGetComputeRunningProcesses_v2(device, count, list);
}

/* An allocation shows in the state of the NVML stand-in until its process exits. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void set(unsigned long mib) {
  FILE *file = fopen(STATE ".new", "w");
  fprintf(file, mib ? "0 %lu %d %lu" : "0 0", mib, getpid(), mib);
  fclose(file);
  rename(STATE ".new", STATE);
}

static void release(void) { set(0); }

int cuInit(unsigned flags) { return 0; }
int cuDeviceGetByPCIBusId(int *device, const char *id) { *device = 3; return 0; }
int cuDevicePrimaryCtxRetain(long *context, int device) { *context = 1L << 40; return device != 3; }
int cuCtxSetCurrent(long context) { return context != 1L << 40; }
int cuMemAlloc_v2(long *address, size_t bytes) { set(bytes >> 20); return atexit(release); }

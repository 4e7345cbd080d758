/* Prints the two requests as libdrm's own header lays them out: each number, then its words. */
#include <libdrm/amdgpu_drm.h>
#include <stdio.h>

static void print(unsigned long number, const void *request, int words) {
  printf("%lu", number);
  for (int i = 0; i < words; i++) printf(" %lld", ((const long long *)request)[i]);
  printf("\n");
}

int main(void) {
  union drm_amdgpu_gem_create create = {.in = {.bo_size = 64 << 20, .alignment = 4096, .domains = AMDGPU_GEM_DOMAIN_VRAM}};
  print(DRM_IOCTL_AMDGPU_GEM_CREATE, &create, sizeof create / 8);
  create.in.domains = AMDGPU_GEM_DOMAIN_GTT;
  print(DRM_IOCTL_AMDGPU_GEM_CREATE, &create, sizeof create / 8);
  struct drm_amdgpu_gem_va map = {.handle = 7, .operation = AMDGPU_VA_OP_MAP, .flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE,
                                  .va_address = 1ULL << 32, .map_size = 64 << 20};
  print(DRM_IOCTL_AMDGPU_GEM_VA, &map, sizeof map / 8);
}

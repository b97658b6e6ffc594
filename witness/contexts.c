#include "contexts.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "imports.h"
#include "record.h"

// Work reaches a GPU through a context's channels, and libcuda registers each with the kernel's nvidia-uvm
// module. The request and its argument are those of uvm_ioctl.h in NVIDIA's open kernel modules.
enum { uvm_register_channel = 27 };

typedef int (*Ioctl)(int file, unsigned long request, void* argument);

static Ioctl next_ioctl;

static int watching_ioctl(int file, unsigned long request, void* argument) {
  const int result = next_ioctl(file, request, argument);
  if (request == uvm_register_channel && result == 0) {
    const int error = errno;
    record_context(argument);  // it begins with the GPU's UUID
    errno = error;
  }
  return result;
}

// By its name, since under Nsight Compute dlopen gives another library in its place.
static int find_driver(struct dl_phdr_info* library, size_t size, void* result) {
  (void)size;
  if (strstr(library->dlpi_name, "/libcuda.so") == NULL) return 0;
  *(struct dl_phdr_info*)result = *library;
  return 1;
}

bool watch_new_contexts(void) {
  struct dl_phdr_info driver;
  void** import = dl_iterate_phdr(find_driver, &driver) != 0 ? find_import(&driver, "ioctl") : NULL;
  if (import == NULL) return false;

  // Until its first call, the import leads to the loader, which would overwrite it. After that it may lead to
  // another tool's function, which must still be called.
  *(void**)&next_ioctl = is_inside(&driver, *import) ? dlsym(RTLD_DEFAULT, "ioctl") : *import;
  return next_ioctl != NULL && replace_import(&driver, import, __extension__(void*) watching_ioctl) &&
         access("/dev/nvidia-uvm", F_OK) == 0;
}

void poll_primary_contexts(void* driver) {
  static int (*get_count)(int*);
  static int (*get_state)(int, unsigned*, int*);
  static int (*get_uuid)(unsigned char*, int);
  if (get_count == NULL) {
    *(void**)&get_count = dlsym(driver, "cuDeviceGetCount");
    *(void**)&get_state = dlsym(driver, "cuDevicePrimaryCtxGetState");
    *(void**)&get_uuid = dlsym(driver, "cuDeviceGetUuid");
  }
  int count = 0;
  if (get_count == NULL || get_state == NULL || get_uuid == NULL || get_count(&count) != 0) return;
  for (int device = 0; device < count; ++device) {
    unsigned flags = 0;
    int is_active = 0;
    unsigned char uuid[uuid_bytes];
    if (get_state(device, &flags, &is_active) == 0 && is_active && get_uuid(uuid, device) == 0)
      record_context(uuid);
  }
}

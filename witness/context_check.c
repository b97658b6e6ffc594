#include "context_check.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

static struct {
  int (*count)(int*);
  int (*state)(int, unsigned*, int*);
  int (*retain)(void**, int);
  int (*release)(int);
  int (*current)(void**);
  int (*set_current)(void*);
  int (*synchronize)(void);
} cuda;

static bool find_functions(void* driver) {
  if (cuda.synchronize != NULL) return true;
  return (*(void**)&cuda.count = dlsym(driver, "cuDeviceGetCount")) != NULL &&
         (*(void**)&cuda.state = dlsym(driver, "cuDevicePrimaryCtxGetState")) != NULL &&
         (*(void**)&cuda.retain = dlsym(driver, "cuDevicePrimaryCtxRetain")) != NULL &&
         (*(void**)&cuda.release = dlsym(driver, "cuDevicePrimaryCtxRelease_v2")) != NULL &&
         (*(void**)&cuda.current = dlsym(driver, "cuCtxGetCurrent")) != NULL &&
         (*(void**)&cuda.set_current = dlsym(driver, "cuCtxSetCurrent")) != NULL &&
         (*(void**)&cuda.synchronize = dlsym(driver, "cuCtxSynchronize")) != NULL;
}

// The errors after which cuda.h says that the process must end: ECC and NVLink errors, faults in a kernel,
// and the loss of the MPS server.
static bool is_lasting(int error) {
  return error == 214 || error == 220 || error == 226 || error == 700 || error == 702 || error == 710 ||
         (error >= 714 && error <= 719) || error == 721 || error == 806 || error == 807 || error == 810 ||
         error == 911;
}

static int with_result(int so_far, int error) {
  if (so_far > 0 || (error != 0 && !is_lasting(error))) return so_far;
  return error;
}

int check_contexts(void* driver) {
  void* own = NULL;
  int count = 0;
  if (!find_functions(driver)) return -1;
  const int count_error = cuda.count(&count);
  if (count_error != 0) return with_result(-2, count_error);
  if (cuda.current(&own) != 0) return -1;
  int result = own != NULL ? with_result(-1, cuda.synchronize()) : -1;
  // JAX works on other threads, and any program may use several GPUs.
  for (int device = 0; device < count; ++device) {
    unsigned flags = 0;
    int is_active = 0;
    if (cuda.state(device, &flags, &is_active) != 0 || !is_active) continue;
    void* primary = NULL;
    const int error = cuda.retain(&primary, device);
    if (error != 0) {
      result = with_result(result, error);
      continue;
    }
    if (primary != own && cuda.set_current(primary) == 0) {
      result = with_result(result, cuda.synchronize());
      cuda.set_current(own);
    }
    cuda.release(device);
  }
  return result;
}

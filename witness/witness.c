// The witness. The CUDA driver loads the library that CUDA_INJECTION64_PATH names into each process that
// starts it. This one only writes down contexts and loaded files; the agent reads those files for versions.
// It makes no context, prints nothing, and leaves the process as it is if anything fails.
// Under a test runner it also checks the contexts between tests.

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "context_check.h"
#include "contexts.h"
#include "gtest_events.h"
#include "record.h"

static void* driver;
static bool must_poll;
static pid_t own_process;

// Held during calls to the driver, and for good once the process is ending, when the driver is taken down.
static pthread_mutex_t polling = PTHREAD_MUTEX_INITIALIZER;

// Libraries are loaded late too, and `_exit` or a crash skips the last look.
static void* keep_looking(void* unused) {
  const struct timespec pause = {.tv_nsec = 10L * 1000 * 1000};
  while (nanosleep(&pause, NULL) == 0 || errno == EINTR) {
    if (must_poll) {
      pthread_mutex_lock(&polling);
      poll_primary_contexts(driver);
      pthread_mutex_unlock(&polling);
    }
    record_libraries();
  }
  return unused;
}

static void look_last(void) {
  if (getpid() != own_process) return;  // a forked child cannot use CUDA
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  ++deadline.tv_sec;
  if (must_poll && pthread_mutex_timedlock(&polling, &deadline) == 0) poll_primary_contexts(driver);
  record_libraries();
}

// The program's signals must not be delivered to it.
static void start_thread(void) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, keep_looking, NULL) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void start_watching(const char* own_path) {
  // The handle is never closed, so the driver stays loaded.
  driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == NULL || !record_start(own_path)) return;
  must_poll = !watch_new_contexts();
  atexit(look_last);
  start_thread();
}

// The library that the variable named before Gauntlet set it is the target of a link beside the witness.
static int initialize_next(const char* own_path) {
  static char link[PATH_MAX];
  static char target[PATH_MAX];
  snprintf(link, sizeof link, "%s.next", own_path);
  void* library = readlink(link, target, sizeof target - 1) > 0 ? dlopen(target, RTLD_NOW) : NULL;
  int (*initialize)(void) = NULL;
  if (library != NULL) *(void**)&initialize = dlsym(library, "InitializeInjection");
  return initialize != NULL ? initialize() : 1;
}

// For a test runner to call between tests.
__attribute__((visibility("default"))) int gauntlet_check_contexts(void) {
  return driver != NULL && getpid() == own_process ? check_contexts(driver) : -1;
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
__attribute__((visibility("default"))) int InitializeInjection(void) {
  // Each cell has the witness under a name of its own, so that one variable is all that a process needs.
  Dl_info self;
  if (own_process != 0 || dladdr((void*)&driver, &self) == 0) return 1;
  own_process = getpid();
  const int error = errno;
  start_watching(self.dli_fname);
  watch_gtest_events(gauntlet_check_contexts, look_last);
  errno = error;
  return initialize_next(self.dli_fname);
}

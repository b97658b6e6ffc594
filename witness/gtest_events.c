#include "gtest_events.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "imports.h"

static int (*check_after_test)(void);
static void (*prepare_exit)(void);
static in_port_t stream_port;

static bool starts_with(const char* bytes, size_t count, const char* start) {
  return count >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static bool is_stream(int file) {
  struct sockaddr_in peer = {0};
  socklen_t size = sizeof peer;
  return getpeername(file, (struct sockaddr*)&peer, &size) == 0 && peer.sin_family == AF_INET &&
         peer.sin_port == stream_port;
}

// GoogleTest writes each event with one call. The bytes of other calls are not looked at: a test may pass a
// bad address on purpose.
static ssize_t watching_write(int file, const void* bytes, size_t count) {
  enum { shortest_event = 32, longest_event = 80 };
  const int error = errno;
  const bool is_end =
      count >= shortest_event && count <= longest_event && is_stream(file) &&
      (starts_with(bytes, count, "event=TestEnd&") || starts_with(bytes, count, "event=TestCaseEnd&"));
  const int context = is_end ? check_after_test() : -1;
  errno = error;
  if (context < 0) return write(file, bytes, count);

  char lines[2 * longest_event];
  const int length =
      snprintf(lines, sizeof lines, "gauntlet_context=%d\n%.*s", context, (int)count, (const char*)bytes);
  const ssize_t written = TEMP_FAILURE_RETRY(write(file, lines, (size_t)length));
  if (context == 0) return written == length ? (ssize_t)count : -1;
  // Its GPU work has ended, so this is safe under MPS. Destructors might wait for the GPU for ever.
  fflush(stdout);
  prepare_exit();
  _exit(EXIT_FAILURE);
}

// Programs that a test starts inherit the variable, but not the option.
static bool was_given(const char* address) {
  static const char option[] = "--gtest_stream_result_to=";
  FILE* words = fopen("/proc/self/cmdline", "re");
  if (words == NULL) return false;
  char* word = NULL;
  size_t size = 0;
  bool is_found = false;
  while (!is_found && getdelim(&word, &size, '\0', words) > 0)
    is_found = starts_with(word, strlen(word), option) && strcmp(word + strlen(option), address) == 0;
  free(word);
  fclose(words);
  return is_found;
}

// GoogleTest is in the program, in a library of its own, or in a project's library of test helpers.
static int replace_write(struct dl_phdr_info* file, size_t size, void* unused) {
  (void)size;
  (void)unused;
  const char* name = strrchr(file->dlpi_name, '/');
  const bool may_hold_gtest = name != NULL ? strcasestr(name, "test") != NULL || strstr(name, "gmock") != NULL
                                           : *file->dlpi_name == 0;
  void** import = may_hold_gtest && find_import(file, "getaddrinfo") ? find_import(file, "write") : NULL;
  if (import != NULL) replace_import(file, import, __extension__(void*) watching_write);
  return 0;
}

void watch_gtest_events(int (*check)(void), void (*before_exit)(void)) {
  const char* address = getenv("GAUNTLET_GTEST_STREAM");
  const char* colon = address != NULL ? strchr(address, ':') : NULL;
  if (colon == NULL || !was_given(address)) return;
  // Not with strtol, which has a new symbol since glibc 2.38.
  unsigned port = 0;
  for (const char* digit = colon + 1; *digit != '\0'; ++digit) port = (10 * port) + (unsigned)(*digit - '0');
  stream_port = htons((in_port_t)port);
  check_after_test = check;
  prepare_exit = before_exit;
  dl_iterate_phdr(replace_write, NULL);
}

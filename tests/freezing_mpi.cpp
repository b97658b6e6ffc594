// Preloaded into one rank, this stops it where FREEZE_AT says: at a moment too brief for a test to hit.

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

namespace {

void freeze_if_at(std::string_view moment) {
  const char* asked = std::getenv("FREEZE_AT");
  if (asked != nullptr && moment == asked) std::raise(SIGSTOP);
}

template <typename... Arguments>
int call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  freeze_if_at("start");
  return call_real("MPI_Init_thread", count, words, required, provided);
}

extern "C" int MPI_Finalize() {
  freeze_if_at("shutdown");
  const int result = call_real("MPI_Finalize");
  freeze_if_at("exit");
  return result;
}
// NOLINTEND(readability-identifier-naming)

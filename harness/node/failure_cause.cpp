#include "node/failure_cause.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "diagnose/cause.hpp"

namespace gauntlet {

void fail_by_log(Outcome& outcome, std::string_view log, Cause otherwise, const std::string& what) {
  const auto found = diagnose_log(log);
  if (!found) return outcome.fail(otherwise, what);
  const bool says_it_already = found->evidence.find(what) != std::string::npos;
  outcome.fail(found->cause, says_it_already ? what : what + ": " + found->evidence, found->detail);
  outcome.advice = found->advice;
}

bool crashed(const Exit& exit) {
  constexpr std::array fatal{SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
  return exit.signal != 0 || std::ranges::count(fatal, exit.code - 128) > 0;
}

}  // namespace gauntlet

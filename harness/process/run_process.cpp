#include "process/run_process.hpp"

namespace gauntlet {

std::string Ending::text() const {
  if (kind == Kind::by_itself) return exit.text();
  return kind == Kind::timed_out ? "timed out" : "was stopped";
}

Ending run_process(const std::vector<std::string>& words, const Environment& environment,
                   const RunLimits& limits, const OutputSink& sink) {
  Child child(words, environment);
  const int wake = limits.stop != nullptr ? limits.stop->descriptor() : -1;
  if (const auto& exit = child.wait(after_seconds(limits.timeout_seconds), sink, wake))
    return {.exit = *exit};
  if (limits.stop != nullptr && limits.stop->raised()) {
    // mpirun kills its ranks a second after it has signalled them, and the reports are still to write.
    constexpr double hurried_grace_seconds = 0.5;
    return {Ending::Kind::stopped, child.end(hurried_grace_seconds, sink)};
  }
  return {Ending::Kind::timed_out, child.end(limits.grace_seconds, sink)};
}

Captured capture_process(const std::vector<std::string>& words, const Environment& environment,
                         const RunLimits& limits) {
  constexpr std::size_t kept_bytes = 4 << 20;
  std::string output;
  const Ending ending = run_process(words, environment, limits, [&](std::string_view bytes) {
    output += bytes;
    if (output.size() > 2 * kept_bytes) output.erase(0, kept_bytes);
  });
  return {ending, std::move(output)};
}

}  // namespace gauntlet

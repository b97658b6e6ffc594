#include "diagnose/cause.hpp"

#include <re2/re2.h>

#include <array>
#include <deque>

#include "model/text.hpp"

namespace gauntlet {
namespace {

// A fault on one rank shows on the others as a lost connection or a time-out, often earlier in the log.
enum class Weight { origin, may_be_echo };

struct Rule {
  Cause cause;
  Weight weight;
  const char* pattern;
  const char* advice;
};

constexpr std::array rules{
    Rule{Cause::no_kernel_image, Weight::origin, "no kernel image is available",
         "Build for this GPU's architecture, or include PTX."},
    Rule{Cause::driver_too_old, Weight::origin,
         "driver version is insufficient|PTX was compiled with an unsupported toolchain",
         "Update the driver, install cuda-compat, or use an older toolkit."},
    Rule{
        Cause::driver_mismatch, Weight::origin,
        "Driver/library version mismatch|unsupported display driver / cuda driver|system not yet initialized",
        "Make the kernel module, the driver's libraries and the fabric manager one version, and start them."},
    Rule{Cause::illegal_address, Weight::origin,
         "an illegal memory access was encountered|misaligned address",
         "Run the cell under compute-sanitizer to find the access."},
    Rule{Cause::device_assert, Weight::origin,
         R"(device-side assert triggered|thread: \[\d+,\d+,\d+\] Assertion)",
         "Run with CUDA_LAUNCH_BLOCKING=1 to find the launch."},
    Rule{Cause::out_of_memory, Weight::origin, R"((?i)cuda.{0,40}out of memory|RESOURCE_EXHAUSTED)",
         "Use smaller sizes, or see what else holds the GPU's memory."},
    Rule{Cause::graph_error, Weight::origin,
         R"(cuda(Graph\w+|Stream(Begin|End)Capture) failed with cudaError(Invalid|Graph|StreamCapture)|)"
         R"(CUDA_ERROR_STREAM_CAPTURE|Failed to update graph)",
         "Try graph: none, to see whether the work itself is sound."},
    Rule{Cause::hardware_fault, Weight::origin, "uncorrectable (ECC|NVLink) error|GPU has fallen off the bus",
         "Take the GPU out of service and look for Xid messages in the kernel log."},
    Rule{Cause::missing_library, Weight::origin, "error while loading shared libraries|undefined symbol: ",
         "Put the right version of the library on LD_LIBRARY_PATH."},
    Rule{Cause::check_failed, Weight::may_be_echo, R"(Check failed: |GGML_ASSERT\()",
         "Report the failed check to the library's authors."},
    Rule{Cause::collective_timeout, Weight::may_be_echo, "Watchdog caught collective operation timeout",
         "Find the rank that never reached the collective."},
    Rule{Cause::nccl_transport, Weight::may_be_echo,
         "NCCL [Ee]rror.{0,6}(unhandled system error|remote process exited)",
         "Read NCCL's first warning, and try another transport."},
};

const std::deque<RE2>& compiled_patterns() {
  static const std::deque<RE2> patterns = [] {
    std::deque<RE2> all;
    for (const Rule& rule : rules) all.emplace_back(rule.pattern, RE2::Latin1);
    return all;
  }();
  return patterns;
}

}  // namespace

std::string why_pattern_is_invalid(const std::string& pattern) {
  return RE2(pattern, RE2::Quiet).error();
}

Diagnosis diagnose_log(std::string_view log, std::span<const CauseRule> /*own_rules*/) {
  const Rule* best = nullptr;
  std::size_t best_at = 0;
  for (std::size_t number = 0; number < rules.size(); ++number) {
    re2::StringPiece match;
    if (!compiled_patterns()[number].Match({log.data(), log.size()}, 0, log.size(), RE2::UNANCHORED, &match,
                                           1))
      continue;
    const std::size_t at = match.data() - log.data();
    if (best != nullptr && std::pair(best->weight, best_at) <= std::pair(rules[number].weight, at)) continue;
    best = &rules[number];
    best_at = at;
  }
  if (best == nullptr) return {};
  constexpr std::size_t longest_evidence = 400;
  const std::size_t start =
      std::max(log.rfind('\n', best_at) + 1, std::max(best_at, longest_evidence / 2) - longest_evidence / 2);
  const std::string_view line = log.substr(start, log.find('\n', best_at) - start);
  return Diagnosis{best->cause, "", printable(shortened(trim(line), longest_evidence)), best->advice};
}

}  // namespace gauntlet

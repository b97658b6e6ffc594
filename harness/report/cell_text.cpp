#include "report/cell_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text.hpp"

namespace gauntlet {

std::string caveat_text(const RunInfo& info, const CellResult& result) {
  if (!was_tested(result.outcome.status)) return {};
  std::vector<std::string_view> caveats;
  if (result.gpu_use == GpuUse::hidden)
    caveats.emplace_back(result.is_kernel ? "compiled" : "ran without a GPU");
  if (result.outcome.shared_gpu) caveats.emplace_back("shared GPU");
  if (info.inventory.declared) caveats.emplace_back("declared inventory");
  return join(caveats);
}

std::string places_text(const Outcome& outcome) {
  std::vector<std::string> places;
  places.reserve(outcome.places.size());
  for (const auto& [node, gpus] : outcome.places) {
    places.push_back(gpus.empty() ? node : fmt::format("{} GPU {}", node, fmt::join(gpus, ",")));
  }
  return join(places, "; ");
}

}  // namespace gauntlet

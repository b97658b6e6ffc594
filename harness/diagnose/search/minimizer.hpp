#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet::diagnose {

struct MinimizeOptions {
  int runs_per_trial = 1;  // passes in a row that count as a pass; raised for an intermittent failure
};

// All runs with one set of settings.
struct Trial {
  std::vector<Variable> settings{};
  int passes = 0;
  int failures = 0;
};

struct Minimized {
  enum class Verdict { did_not_fail, nothing_helps, cured };

  struct Candidate {
    Variable setting;
    bool is_required = false;
    // An index into `trials`: one that failed for lack of a required setting, or passed without another.
    std::optional<std::size_t> trial_without{};
  };

  Verdict verdict = Verdict::did_not_fail;
  std::vector<Variable> required{};
  std::vector<Candidate> candidates{};  // in the order given, each once
  std::vector<Trial> trials{};          // in the order of their first runs; the first has no settings
  int runs = 0;
  bool is_intermittent = false;
};

// Looks for the fewest settings that make a failing cell pass. It proposes runs and makes none:
//   while (const auto settings = minimizer.next_trial()) minimizer.record(passes_with(*settings));
class Minimizer {
 public:
  // Candidates that share a name are never on together.
  explicit Minimizer(const std::vector<Variable>& candidates, MinimizeOptions options = {});

  // The settings of the next run, or nothing once there is a result.
  std::optional<std::vector<Variable>> next_trial() const;
  void record(bool passed);

  // Final once there is no next trial.
  const Minimized& result() const { return result_; }

 private:
  void advance();

  MinimizeOptions options_;
  Minimized result_;
  std::optional<std::vector<Variable>> next_;
};

// The NCCL and CUDA switches that most often work around a failure.
std::vector<Variable> usual_switches();

}  // namespace gauntlet::diagnose

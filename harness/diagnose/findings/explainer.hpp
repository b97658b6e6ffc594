#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/findings/findings.hpp"
#include "diagnose/findings/place_index.hpp"
#include "diagnose/findings/triggers.hpp"

namespace gauntlet::diagnose {

// Finds what sets failed rows of a table apart from those that passed: axes, versions or a place.
class Explainer {
 public:
  Explainer(ResultTable table, ObservedVersions versions);
  Explainer(const Explainer&) = delete;  // `places_` refers to the table

  const ResultTable& table() const { return table_; }

  // Adds findings that hold all of these. The text of one with terms or places starts with "fails".
  void explain(RowSet failures);

  Finding& add(const RowSet& failures, std::string text);

  // "; all of them have a=1", or "".
  std::string common_text(const RowSet& failures, const RowSet& population) const;

  std::vector<Finding> findings;

  struct Basis {
    RowSet failures;
    bool is_taken_on_trust = false;  // its terms fit, but chance could do that too
  };
  std::vector<Basis> bases;  // of each finding

 private:
  // The table in which the region of any trigger has a meaning.
  const ResultTable& whole_table() const { return with_versions_ ? *with_versions_ : table_; }

  std::vector<Trigger> best_triggers(const RowSet& failures) const;
  bool outweighs_a_place(const Trigger& trigger) const;
  void add_trigger(const Trigger& trigger, const RowSet& own);
  void add_blame(const PlaceIndex::Blame& blame, const RowSet& failures);

  ResultTable table_;
  std::optional<ResultTable> with_versions_;  // only where they vary
  PlaceIndex places_;
};

}  // namespace gauntlet::diagnose

#pragma once

// The fields that the journal and the JSON report share.

#include "model/stored_json.hpp"
#include "results/run_record.hpp"

namespace gauntlet::inline model {

void describe(auto& field, Suspect& suspect) {
  field.always("unit", suspect.unit);
  field.always("why", suspect.why);
}

void describe(auto& field, results::RunInfo& info) {
  field.always("gauntlet", info.version);
  field.always("matrix_file", info.matrix_file);
  field.always("started", info.started);
  field("seconds", info.seconds);
  field("stopped_by", info.stopped_by);
  field("lost_nodes", info.lost_nodes);
  field("regressions", info.regressions);
  field("suspects", info.suspects);
  field("commit", info.commit);
  field("labels", info.labels);
  field("shard", info.shard);
  field("folder", info.folder);
  field("suite_digests", info.suite_digests);
  field("gates", info.gates);
  field.always("reproduce", info.reproduce);
  field.always("environment", info.environment);
  field.always("inventory", info.inventory);
}

// What is known of a cell before it runs.
void describe(auto& field, results::CellResult& result) {
  field.always("id", result.cell.id);
  field.always("suite", result.cell.suite);
  field.always("axes", result.cell.axes);
  if (field.reads || result.nodes != 1) field("nodes", result.nodes);
  if (field.reads || result.gpu_use != GpuUse::inherited) field.always("gpu_use", result.gpu_use);
  field("built_in", result.is_kernel);
  field("on_a_unit", result.is_on_a_unit);
  field("deciding", result.is_deciding);
  field("may_be_unavailable", result.may_be_unavailable);
}

}  // namespace gauntlet::inline model

namespace gauntlet::results {
using model::from_json;
using model::to_json;
}  // namespace gauntlet::results

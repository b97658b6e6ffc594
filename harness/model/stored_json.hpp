#pragma once

// The JSON of the types that results and inventory files store. These names are a public format.

#include "model/inventory.hpp"
#include "model/json.hpp"

namespace gauntlet::inline model {

void describe(auto& field, Metric& metric) {
  field.always("name", metric.name);
  field.always("value", metric.value);
  field("unit", metric.unit);
  field("noise", metric.noise);
  field("labels", metric.labels);
}

void describe(auto& field, Place& place) {
  field.always("node", place.node);
  field("gpus", place.gpus);
  field("quarantined", place.quarantined);
}

NLOHMANN_JSON_SERIALIZE_ENUM(TestCase::Result, {{TestCase::Result::error, "error"},
                                                {TestCase::Result::passed, "passed"},
                                                {TestCase::Result::failed, "failed"},
                                                {TestCase::Result::skipped, "skipped"}})

void describe(auto& field, TestCase& test) {
  field("classname", test.class_name);
  field.always("name", test.name);
  field.always("result", test.result);
  field("seconds", test.seconds);
  field("message", test.message);
  field("text", test.text);
}

void describe(auto& field, Attempt& attempt) {
  field.always("status", attempt.status);
  field("cause", attempt.cause);
  field("reason", attempt.reason);
  field.always("seconds", attempt.seconds);
  field("log", attempt.log);
}

void describe(auto& field, Outcome& outcome) {
  field.always("status", outcome.status);
  field.always("cause", outcome.cause);
  field("detail", outcome.detail);
  field.always("reason", outcome.reason);
  field("evidence", outcome.evidence);
  field("advice", outcome.advice);
  field.always("seconds", outcome.seconds);
  field("log", outcome.log);
  field.always("observed", outcome.observed);
  field("declared", outcome.declared);
  field("settings", outcome.settings);
  field("places", outcome.places);
  field("shared_gpu", outcome.shared_gpu);
  field("checked_launches", outcome.checked_launches);
  field("metrics", outcome.metrics);
  field("tests", outcome.tests);
  field("artifacts", outcome.artifacts);
  field("bug_report", outcome.bug_report);
  field("attempts", outcome.attempts);
  field("ran_before", outcome.ran_before);
  field("log_tail", outcome.log_tail);
}

// Not left to the templates, so that they are compiled once.
void to_json(Json& json, const Outcome& outcome);
void from_json(const Json& json, Outcome& outcome);

// As `gauntlet doctor` prints a node, and an inventory file declares one.
void to_json(Json& json, const NodeInventory& node);
void from_json(const Json& json, NodeInventory& node);

void describe(auto& field, Inventory& inventory) {
  field.always("nodes", inventory.nodes);
  field("declared", inventory.declared);
}

}  // namespace gauntlet::inline model

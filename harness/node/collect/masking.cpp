#include "node/collect/masking.hpp"

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// A password such as "postgres" may be a word in a test's name. A rule that has the word must still match.
bool is_spelled_by_a_rule(const Secrets& secrets, const Suite& suite, const std::string& id) {
  const auto masked_bytes = [&](const std::string& text) {
    return text.size() - secrets.masked(text).size();
  };
  const auto spells_it = [&](const std::string& glob) {
    return matches_glob(glob, id) && masked_bytes(glob) == masked_bytes(id);
  };
  return std::ranges::any_of(suite.expectations, spells_it, &Expectation::test) ||
         std::ranges::any_of(suite.test_requirements, spells_it, &TestRequirement::tests);
}

}  // namespace

void add_secrets(const process::Environment& environment, Secrets& secrets) {
  for (const auto& [name, value] : environment.variables()) secrets.add(name, value);
}

Secrets own_secrets() {
  Secrets secrets;
  add_secrets(process::Environment::current(), secrets);
  return secrets;
}

void mask_secrets(const Secrets& secrets, const Suite& suite, TestCase& test) {
  for (std::string* text : {&test.message, &test.text, &test.file}) {
    if (!text->empty()) *text = secrets.masked(*text);
  }
  std::string class_name = secrets.masked(test.class_name);
  std::string name = secrets.masked(test.name);
  if ((class_name == test.class_name && name == test.name) || is_spelled_by_a_rule(secrets, suite, test.id()))
    return;
  test.class_name = std::move(class_name);
  test.name = std::move(name);
}

void mask_secrets(const Secrets& secrets, Evidence& evidence) {
  const auto mask = [&](std::string& text) { text = secrets.masked(text); };
  const auto mask_values = [&](std::map<std::string, std::string>& values) {
    for (auto& [name, value] : values) value = secrets.masked_value(name, value);
  };
  mask(evidence.end.text);
  mask(evidence.cleanup_failure);
  evidence.nccl.warnings.clear();  // they are in the log
  for (auto* texts : {&evidence.errors, &evidence.artifacts, &evidence.reports.unreadable})
    std::ranges::for_each(*texts, mask);
  for (auto* values : {&evidence.observed, &evidence.declared, &evidence.settings}) mask_values(*values);
  for (protocol::Verdict& answer : evidence.workers.answers) mask(answer.reason);
  for (GpuFault& fault : evidence.gpu_faults) mask(fault.text);
  for (Metric& metric : evidence.metrics) mask(metric.name);
  if (!evidence.probe) return;
  mask(evidence.probe->failure);
  mask_values(evidence.probe->facts);
}

}  // namespace gauntlet::node

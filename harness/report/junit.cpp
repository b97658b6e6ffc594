#include "report/junit.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <map>

#include "model/text.hpp"
#include "report/cell_text.hpp"

namespace gauntlet {
namespace {

struct Totals {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;
};

class StringWriter : public pugi::xml_writer {
 public:
  void write(const void* bytes, std::size_t count) override {
    text.append(static_cast<const char*>(bytes), count);
  }

  std::string text;
};

// pugixml would write control characters and broken UTF-8 as they are, which no XML reader accepts.
void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

void set_seconds(pugi::xml_node node, double seconds) {
  set(node, "time", fmt::format("{:.3f}", seconds));
}

void set_totals(pugi::xml_node node, const Totals& totals) {
  node.append_attribute("tests") = totals.tests;
  node.append_attribute("failures") = totals.failures;
  node.append_attribute("errors") = totals.errors;
  set_seconds(node, totals.seconds);
}

std::string facts_of(const RunInfo& info, const CellResult& result) {
  std::string facts;
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) facts += fmt::format("{}: {}\n", label, text);
  };
  const auto pairs = [](const std::map<std::string, std::string>& values) {
    std::string text;
    for (const auto& [name, value] : values)
      text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, value);
    return text;
  };
  add("note", caveat_text(info, result));
  add("observed", pairs(result.outcome.observed));
  add("declared", pairs(result.outcome.declared));
  return facts;
}

// GitLab shows the body of a failure, and not its message.
std::string failure_body(const RunInfo& info, const CellResult& result) {
  const Outcome& outcome = result.outcome;
  std::string body = outcome.reason + "\n";
  if (!outcome.advice.empty()) body += outcome.advice + "\n";
  body += "\nreproduce: " + reproduce_command(info, result) + "\n";
  if (!outcome.places.empty()) body += "ran on: " + places_text(outcome) + "\n";
  if (!outcome.log.empty()) body += "log: " + outcome.log + "\n";
  if (!outcome.log_tail.empty()) body += "\n" + outcome.log_tail;
  return body;
}

void add_case(pugi::xml_node suite, const RunInfo& info, const Verdict& verdict, const CellResult& result,
              Totals& totals) {
  const Outcome& outcome = result.outcome;
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "name", result.cell.id);
  // Jenkins takes what is before a class name's last dot for a package.
  set(test, "classname", "gauntlet." + join(split(result.cell.suite, '.'), "_"));
  set_seconds(test, outcome.seconds);
  ++totals.tests;
  totals.seconds += outcome.seconds;

  if (outcome.status != Status::passed && outcome.status != Status::flaky) {
    const bool is_failure = outcome.status == Status::failed || outcome.status == Status::xpassed;
    const bool is_error = !is_failure && verdict.counts_against(result);
    ++(is_failure ? totals.failures : is_error ? totals.errors : totals.skipped);
    pugi::xml_node problem = test.append_child(is_failure ? "failure" : is_error ? "error" : "skipped");
    set(problem, "type", is_failure && outcome.cause ? name_of(*outcome.cause) : name_of(outcome.status));
    const std::string message = status_text(outcome) + ": " + outcome.reason;
    set(problem, "message", message);
    problem.text() = printable(fails_the_run(outcome.status) ? failure_body(info, result) : message).c_str();
  }
  if (const std::string facts = facts_of(info, result); !facts.empty()) {
    test.append_child("system-out").text() = printable(facts).c_str();
  }
}

}  // namespace

std::string junit_report(const RunRecord& record) {
  const Verdict verdict = verdict_of(record);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "gauntlet");
  std::map<std::string_view, std::pair<pugi::xml_node, Totals>> suites;
  for (const CellResult& result : record.cells) {
    auto& [suite, totals] = suites[result.cell.suite];
    if (!suite) set(suite = root.append_child("testsuite"), "name", result.cell.suite);
    add_case(suite, record.info, verdict, result, totals);
  }

  Totals all{.seconds = record.info.seconds};
  for (auto& [name, entry] : suites) {
    auto& [suite, totals] = entry;
    set_totals(suite, totals);
    suite.append_attribute("skipped") = totals.skipped;
    set(suite, "timestamp", record.info.started);
    all.tests += totals.tests;
    all.failures += totals.failures;
    all.errors += totals.errors;
  }
  set_totals(root, all);
  StringWriter writer;
  document.save(writer, " ");
  return std::move(writer.text);
}

}  // namespace gauntlet

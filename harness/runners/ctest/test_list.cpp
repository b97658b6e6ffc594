#include "runners/ctest/test_list.hpp"

#include <re2/re2.h>
#include <simdjson.h>

#include <numeric>
#include <unordered_map>

#include "model/text.hpp"
#include "process/files.hpp"

namespace gauntlet::runners::ctest {
namespace {

using batches::ListingError;

struct Described {
  std::string name{};
  std::string program{};
  std::vector<std::string> links{};  // tests that have one in common belong together
  bool has_resource_groups = false;
  bool makes_resource_spec = false;
  bool is_serial = false;
  bool is_ordered = false;  // it is a fixture, or has DEPENDS
};

Described describe(simdjson::dom::element entry) {
  Described test{std::string(entry["name"].get_string().value())};
  if (std::string_view program; entry["command"].at(0).get(program) == simdjson::SUCCESS)
    test.program = program;
  simdjson::dom::array properties;
  if (entry["properties"].get(properties) != simdjson::SUCCESS) return test;
  for (const simdjson::dom::element property : properties) {
    const std::string_view name = property["name"].get_string().value();
    const auto link = [&](const std::string& kind) {
      for (const std::string_view value : property["value"].get_array())
        test.links.push_back(kind + std::string(value));
    };
    if (name == "FIXTURES_SETUP" || name == "FIXTURES_CLEANUP" || name == "FIXTURES_REQUIRED")
      link("fixture ");
    test.is_ordered |= name == "FIXTURES_SETUP" || name == "FIXTURES_CLEANUP" || name == "DEPENDS";
    if (name == "DEPENDS") link("test ");
    if (name == "RESOURCE_LOCK") link("lock ");
    if (name == "RESOURCE_GROUPS") test.has_resource_groups = true;
    if (name == "GENERATED_RESOURCE_SPEC_FILE") test.makes_resource_spec = true;
    if (name == "RUN_SERIAL") test.is_serial = property["value"].get_bool().value();
  }
  return test;
}

// A script may print other things around the document.
std::vector<Described> described_tests(std::string_view output) try {
  const std::size_t start = output.rfind("{\n  \"", output.find("\n  \"backtraceGraph\""));
  const std::size_t end = output.find("\n}", start);
  if (end == std::string_view::npos) throw ListingError("ctest gave no list of tests in JSON");
  simdjson::dom::parser parser;
  std::vector<Described> tests;
  for (const simdjson::dom::element entry :
       parser.parse(valid_utf8(output.substr(start, end + 2 - start)))["tests"].get_array())
    tests.push_back(describe(entry));
  return tests;
} catch (const simdjson::simdjson_error& error) {
  throw ListingError(std::string("ctest's list of tests can't be read: ") + error.what());
}

void assign_groups(const std::vector<Described>& described, std::vector<ListedTest>& tests) {
  std::vector<std::uint32_t> leaders(tests.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::uint32_t test) {
    while (leaders[test] != test) test = leaders[test] = leaders[leaders[test]];
    return test;
  };
  std::unordered_map<std::string_view, std::uint32_t> first_with;
  for (std::uint32_t test = 0; test < tests.size(); ++test) {
    for (const std::string& link : described[test].links) {
      const std::uint32_t leader = leader_of(first_with.emplace(link, test).first->second);
      leaders[leader_of(test)] = leader;
    }
  }
  for (std::uint32_t test = 0; test < tests.size(); ++test) {
    if (const auto found = first_with.find("test " + tests[test].name); found != first_with.end()) {
      tests[test].needs_its_group = true;
      const std::uint32_t leader = leader_of(found->second);
      leaders[leader_of(test)] = leader;
    }
  }
  for (std::uint32_t test = 0; test < tests.size(); ++test) {
    if (const std::uint32_t leader = leader_of(test); leader != test)
      tests[test].group = tests[leader].group = leader + 1;
  }
}

// The JSON leaves out tests that are not available in this configuration. They stay, and fail when run.
std::vector<Described> in_numbered_order(std::string_view plain, std::vector<Described> described,
                                         std::vector<int>& numbers) {
  static const LazyRE2 entry{R"(  Test +#(\d+): (.*))", RE2::Latin1};
  std::vector<Described> all;
  auto next = described.begin();
  std::optional<std::size_t> total;
  for (const std::string_view line : split(plain, '\n')) {
    if (line.starts_with("Total Tests: "))
      total = parse_number<std::size_t>(line.substr(line.rfind(' ') + 1));
    int number = 0;
    std::string name;
    if (!RE2::FullMatch({line.data(), line.size()}, *entry, &number, &name)) continue;
    numbers.push_back(number);
    name = valid_utf8(name);
    const std::string expected = next != described.end() ? next->name.substr(0, next->name.find('\n')) : "";
    const bool is_next = next != described.end() && (name == expected || name == expected + " (Disabled)");
    all.push_back(is_next ? std::move(*next++) : Described{name});
  }
  if (!total) throw ListingError("ctest gave no list of tests, as when a preset makes it quiet");
  if (*total != all.size() || next != described.end())
    throw ListingError("ctest's two lists of tests differ");
  return all;
}

bool names_resource_spec(std::string_view plain) {
  return std::ranges::any_of(split(plain, '\n'), [](std::string_view line) {
    const std::filesystem::path folder = project_folder(line);
    return !folder.empty() &&
           process::read_if_present(folder / "CTestTestfile.cmake").find("CTEST_RESOURCE_SPEC_FILE") !=
               std::string::npos;
  });
}

}  // namespace

std::string_view project_folder(std::string_view line) {
  constexpr std::string_view start = "Test project ";
  return line.starts_with(start) ? line.substr(start.size()) : "";
}

batches::Listing read_test_list(std::string_view plain, std::string_view json, bool may_have_resource_spec) {
  batches::Listing list;
  std::vector<Described> described = in_numbered_order(plain, described_tests(json), list.marks);
  const bool has_spec = may_have_resource_spec || names_resource_spec(plain) ||
                        std::ranges::any_of(described, &Described::makes_resource_spec);
  std::unordered_map<std::string_view, std::uint32_t> modules;
  for (Described& test : described) {
    if (has_spec && test.has_resource_groups) test.links.emplace_back("resources");
    list.tests.push_back({.name = test.name,
                          .module = modules.emplace(test.program, modules.size()).first->second,
                          .is_alone = test.is_serial,
                          .needs_its_group = test.is_ordered});
  }
  assign_groups(described, list.tests);
  return list;
}

}  // namespace gauntlet::runners::ctest

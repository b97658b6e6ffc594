#include "runners/gtest/json_report.hpp"

#include <simdjson.h>

#include "model/text.hpp"
#include "process/files.hpp"

namespace gauntlet::runners::gtest {
namespace {

// Where `char` is signed, GoogleTest writes each byte of a UTF-8 character as \u00XX.
std::string with_plain_bytes(std::string_view json) {
  std::string plain;
  for (std::size_t at = 0; at < json.size(); ++at) {
    unsigned byte = 0;
    if (json[at] == '\\' && json.substr(at).starts_with("\\u00") && at + 6 <= json.size())
      std::from_chars(&json[at + 4], &json[at + 4] + 2, byte, 16);
    if (byte >= 0x80) {
      plain += static_cast<char>(byte);
      at += 5;
    } else {
      plain += json[at];
      if (json[at] == '\\' && at + 1 < json.size()) plain += json[++at];
    }
  }
  return valid_utf8(plain);
}

}  // namespace

std::optional<std::vector<ReportedTest>> read_json_report(const std::filesystem::path& path) try {
  simdjson::dom::parser parser;
  const std::string json = with_plain_bytes(process::read_if_present(path));
  std::vector<ReportedTest> tests;
  for (const simdjson::dom::element suite : parser.parse(json)["testsuites"].get_array()) {
    const std::string suite_name(suite["name"].get_string().value());
    for (const simdjson::dom::element test : suite["testsuite"].get_array()) {
      std::int64_t line = 0;
      std::string_view result;
      tests.push_back({suite_name, suite_name + "." + std::string(test["name"].get_string().value()),
                       test["line"].get(line) == simdjson::SUCCESS ? static_cast<int>(line) : 0,
                       test["result"].get(result) == simdjson::SUCCESS && result == "SKIPPED"});
    }
  }
  return tests;
} catch (const simdjson::simdjson_error&) {
  return std::nullopt;
}

}  // namespace gauntlet::runners::gtest

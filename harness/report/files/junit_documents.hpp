#pragma once

#include <pugixml.hpp>

#include <string>
#include <vector>

namespace gauntlet::report {

// Set an attribute or the content to any bytes.
void set_xml_attribute(pugi::xml_node node, const char* name, std::string_view value);
void set_xml_text(pugi::xml_node node, std::string_view text);
void set_junit_time(pugi::xml_node node, double seconds);

// Collects test cases as text, counts them, and starts a new document before one would pass the limit.
class JunitDocuments {
 public:
  struct Property {
    std::string name;
    std::string value;
  };

  // Each test suite gets the timestamp and the properties.
  JunitDocuments(std::size_t limit_bytes, std::string timestamp, const std::vector<Property>& properties);

  void add(std::string_view suite, pugi::xml_node test_case, double seconds);
  std::vector<std::string> finish() &&;

 private:
  struct Totals {
    std::size_t tests = 0;
    std::size_t failures = 0;
    std::size_t errors = 0;
    std::size_t skipped = 0;
    double seconds = 0;
  };

  struct Suite {
    std::string name;
    Totals totals{};
    std::string cases{};
  };

  std::string start_tag(const char* element, std::string_view name, const Totals& totals) const;
  void end_document();

  std::size_t limit_bytes_;
  std::string timestamp_;
  std::string properties_;
  std::vector<Suite> suites_;
  Totals totals_;
  std::size_t bytes_ = 0;
  std::vector<std::string> documents_;
};

}  // namespace gauntlet::report

#pragma once

#include <pugixml.hpp>

#include <string>
#include <vector>

namespace gauntlet::report {

// Set an attribute or the content to any bytes.
void set_xml_attribute(pugi::xml_node node, const char* name, std::string_view value);
void set_xml_text(pugi::xml_node node, std::string_view text);
void set_junit_time(pugi::xml_node node, double seconds);

// With a newline at its end.
std::string xml_of(pugi::xml_node node);

// Counts test cases and collects their text, for one document at a time.
class JunitDocuments {
 public:
  struct Property {
    std::string name;
    std::string value;
  };

  // Each test suite gets the timestamp and the properties.
  JunitDocuments(std::string timestamp, const std::vector<Property>& properties);

  void add(std::string_view suite, pugi::xml_node test_case, double seconds, std::string_view xml);
  bool empty() const { return suites_.empty(); }

  // An upper bound for the document's size if this case were added.
  std::size_t bytes_with(std::string_view suite, std::string_view xml) const;

  std::string take_document();

  // For writing the cases without collecting them. Suites are numbered in the order in which they came.
  std::string document_start() const;
  std::string suite_start(std::size_t number) const;
  static constexpr std::string_view suite_end = "</testsuite>\n";
  static constexpr std::string_view document_end = "</testsuites>\n";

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

  std::string timestamp_;
  std::string properties_;
  std::vector<Suite> suites_;
  Totals totals_;
  std::size_t bytes_ = 0;
};

}  // namespace gauntlet::report

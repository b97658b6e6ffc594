#include "report/files/junit_documents.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"

namespace gauntlet::report {
namespace {

constexpr std::size_t longest_attribute = 16'000;
constexpr std::size_t longest_text = 100'000;

// An upper bound for the tags around a suite and its document, but for the suite's name.
constexpr std::size_t tag_bytes = 500;
constexpr std::size_t longest_escape = sizeof("&quot;");

std::string xml_of(pugi::xml_node node) {
  struct Writer : pugi::xml_writer {
    void write(const void* bytes, std::size_t count) override {
      text.append(static_cast<const char*>(bytes), count);
    }

    std::string text;
  } writer;
  node.print(writer, "", pugi::format_raw);
  return std::move(writer.text);
}

}  // namespace

// pugixml would write control characters and broken UTF-8 as they are, which no XML reader accepts.
void set_xml_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(shortened(value, longest_attribute)).c_str();
}

void set_xml_text(pugi::xml_node node, std::string_view text) {
  node.text() = printable(shortened(text, longest_text)).c_str();
}

void set_junit_time(pugi::xml_node node, double seconds) {
  node.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
}

JunitDocuments::JunitDocuments(std::size_t limit_bytes, std::string timestamp,
                               const std::vector<Property>& properties)
    : limit_bytes_(limit_bytes), timestamp_(std::move(timestamp)) {
  if (properties.empty()) return;
  pugi::xml_document document;
  pugi::xml_node list = document.append_child("properties");
  for (const auto& [name, value] : properties) {
    const pugi::xml_node property = list.append_child("property");
    set_xml_attribute(property, "name", name);
    set_xml_attribute(property, "value", value);
  }
  properties_ = xml_of(list) + '\n';
}

void JunitDocuments::add(std::string_view suite, pugi::xml_node test_case, double seconds) {
  const std::string xml = xml_of(test_case);
  const std::size_t suite_bytes = tag_bytes + longest_escape * suite.size() + properties_.size();
  if (!suites_.empty() && bytes_ + suite_bytes + xml.size() >= limit_bytes_) end_document();
  if (suites_.empty() || suites_.back().name != suite) {
    suites_.push_back({std::string(suite)});
    bytes_ += suite_bytes;
  }
  suites_.back().cases.append(xml).push_back('\n');
  bytes_ += xml.size() + 1;
  for (Totals* totals : {&totals_, &suites_.back().totals}) {
    ++totals->tests;
    totals->failures += test_case.child("failure") ? 1 : 0;
    totals->errors += test_case.child("error") ? 1 : 0;
    totals->skipped += test_case.child("skipped") ? 1 : 0;
    totals->seconds += seconds;
  }
}

std::vector<std::string> JunitDocuments::finish() && {
  end_document();
  return std::move(documents_);
}

std::string JunitDocuments::start_tag(const char* element, std::string_view name,
                                      const Totals& totals) const {
  pugi::xml_document document;
  pugi::xml_node node = document.append_child(element);
  set_xml_attribute(node, "name", name);
  node.append_attribute("tests") = totals.tests;
  node.append_attribute("failures") = totals.failures;
  node.append_attribute("errors") = totals.errors;
  set_junit_time(node, totals.seconds);
  if (std::string_view(element) == "testsuite") {
    node.append_attribute("skipped") = totals.skipped;
    set_xml_attribute(node, "timestamp", timestamp_);
  }
  std::string tag = xml_of(node);
  return tag.replace(tag.rfind('/'), std::string::npos, ">\n");
}

void JunitDocuments::end_document() {
  std::string& text = documents_.emplace_back("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  text.reserve(bytes_);
  text += start_tag("testsuites", "gauntlet", std::exchange(totals_, {}));
  for (const auto& [name, totals, cases] : std::exchange(suites_, {}))
    text.append(start_tag("testsuite", name, totals))
        .append(properties_)
        .append(cases)
        .append("</testsuite>\n");
  text += "</testsuites>\n";
  bytes_ = 0;
}

}  // namespace gauntlet::report

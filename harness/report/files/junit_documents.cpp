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

}  // namespace

std::string xml_of(pugi::xml_node node) {
  struct Writer : pugi::xml_writer {
    void write(const void* bytes, std::size_t count) override {
      text.append(static_cast<const char*>(bytes), count);
    }

    std::string text;
  } writer;
  node.print(writer, "", pugi::format_raw);
  return std::move(writer.text += '\n');
}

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

JunitDocuments::JunitDocuments(std::string timestamp, const std::vector<Property>& properties)
    : timestamp_(std::move(timestamp)) {
  if (properties.empty()) return;
  pugi::xml_document document;
  pugi::xml_node list = document.append_child("properties");
  for (const auto& [name, value] : properties) {
    const pugi::xml_node property = list.append_child("property");
    set_xml_attribute(property, "name", name);
    set_xml_attribute(property, "value", value);
  }
  properties_ = xml_of(list);
}

std::size_t JunitDocuments::bytes_with(std::string_view suite, std::string_view xml) const {
  const bool is_open = !suites_.empty() && suites_.back().name == suite;
  return bytes_ + xml.size() + (is_open ? 0 : tag_bytes + longest_escape * suite.size() + properties_.size());
}

void JunitDocuments::add(std::string_view suite, pugi::xml_node test_case, double seconds,
                         std::string_view xml) {
  bytes_ = bytes_with(suite, xml);
  if (suites_.empty() || suites_.back().name != suite) suites_.push_back({std::string(suite)});
  suites_.back().cases.append(xml);
  for (Totals* totals : {&totals_, &suites_.back().totals}) {
    ++totals->tests;
    totals->failures += test_case.child("failure") ? 1 : 0;
    totals->errors += test_case.child("error") ? 1 : 0;
    totals->skipped += test_case.child("skipped") ? 1 : 0;
    totals->seconds += seconds;
  }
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

std::string JunitDocuments::document_start() const {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + start_tag("testsuites", "gauntlet", totals_);
}

std::string JunitDocuments::suite_start(std::size_t number) const {
  return start_tag("testsuite", suites_[number].name, suites_[number].totals) + properties_;
}

std::string JunitDocuments::take_document() {
  std::string text = document_start();
  text.reserve(bytes_);
  for (std::size_t number = 0; number < suites_.size(); ++number)
    text.append(suite_start(number)).append(suites_[number].cases).append(suite_end);
  text += document_end;
  suites_.clear();
  totals_ = {};
  bytes_ = 0;
  return text;
}

}  // namespace gauntlet::report

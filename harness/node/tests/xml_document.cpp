#include "node/tests/xml_document.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// In lower case. "" for UTF-16 and after a byte order mark, which pugixml recognises.
std::string declared_encoding(std::string_view xml) {
  if (!xml.starts_with("<?xml")) return {};
  const std::string_view declaration = xml.substr(0, xml.find("?>") + 2);
  pugi::xml_document document;
  document.load_buffer(declaration.data(), declaration.size(), pugi::parse_declaration);
  return lower_case(attribute_of(document.first_child(), "encoding"));
}

// Nothing if the encoding is unknown. A byte that it does not define becomes U+FFFD.
std::optional<std::string> converted_to_utf8(std::string_view bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string converted;
  std::array<char, 4096> buffer{};
  char* input = const_cast<char*>(bytes.data());  // iconv only reads it
  for (std::size_t left = bytes.size(); left > 0;) {
    char* output = buffer.data();
    std::size_t room = buffer.size();
    const bool is_stuck = iconv(converter.get(), &input, &left, &output, &room) == SIZE_MAX && errno != E2BIG;
    converted.append(buffer.data(), output);
    if (!is_stuck || left == 0) continue;
    converted += "\uFFFD";
    ++input;
    --left;
  }
  return converted;
}

struct TextGatherer : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (node.type() == pugi::node_element && !text.ends_with('\n')) text += '\n';
    text += node.value();
    return true;
  }

  std::string text;
};

}  // namespace

pugi::xml_parse_result load_xml(pugi::xml_document& document, std::string_view xml) {
  // The white space between two CDATA sections is part of the text.
  constexpr unsigned options = pugi::parse_default | pugi::parse_ws_pcdata;
  // A declaration that can be read as single bytes is not in UTF-16, whatever it says.
  const std::string encoding = declared_encoding(xml);
  if (!encoding.empty() && !encoding.starts_with("utf")) {
    if (const auto utf8 = converted_to_utf8(xml, encoding))
      return document.load_buffer(utf8->data(), utf8->size(), options, pugi::encoding_utf8);
  }
  return document.load_buffer(xml.data(), xml.size(), options);
}

std::string_view tag_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::string_view attribute_of(pugi::xml_node node, const char* name) {
  return node.attribute(name).value();
}

std::string text_inside(pugi::xml_node node) {
  TextGatherer gatherer;
  node.traverse(gatherer);
  return std::string(trim(gatherer.text));
}

}  // namespace gauntlet::node

#pragma once

// What the JUnit reader needs of XML beyond pugixml.

#include <pugixml.hpp>

#include <string>
#include <string_view>

namespace gauntlet::node {

// Parses in the encoding that the file declares, or as UTF-8 if that one is unknown.
pugi::xml_parse_result load_xml(pugi::xml_document& document, std::string_view xml);

// Without its namespace.
std::string_view tag_of(pugi::xml_node node);

// "" if there is none.
std::string_view attribute_of(pugi::xml_node node, const char* name);

// All text and CDATA at any depth, without white space at the ends.
std::string text_inside(pugi::xml_node node);

}  // namespace gauntlet::node

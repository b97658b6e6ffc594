#pragma once

// The JSON of the types that results and inventory files store. These names are a public format.

#include "model/inventory.hpp"
#include "model/json.hpp"

namespace gauntlet {

void to_json(Json& json, const Outcome& outcome);
void from_json(const Json& json, Outcome& outcome);

// As `gauntlet doctor` prints a node, and an inventory file declares one.
void to_json(Json& json, const NodeInventory& node);
void from_json(const Json& json, NodeInventory& node);

void describe(auto& field, Inventory& inventory) {
  field.always("nodes", inventory.nodes);
  field("declared", inventory.declared);
}

}  // namespace gauntlet

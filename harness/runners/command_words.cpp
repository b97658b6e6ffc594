#include "runners/command_words.hpp"

namespace gauntlet::runners {

std::vector<std::string> command_words(const Command& command) {
  if (command.words.empty()) return {"bash", "-eo", "pipefail", "-c", command.script};
  return command.words;
}

}  // namespace gauntlet::runners

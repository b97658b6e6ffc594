#pragma once

// Gets the plugin into whichever pytest the team's command starts.

#include <filesystem>
#include <string>
#include <vector>

#include "model/embedded_file.hpp"
#include "runners/test_process.hpp"

namespace gauntlet::runners {

EmbeddedFiles pytest_plugin();

// Writes the plugin unless an earlier process has, and makes the folder of this one.
std::filesystem::path prepare_pytest_folder(const ProcessSetup& setup);

process::Environment pytest_environment(const ProcessSetup& setup, const std::filesystem::path& folder);
std::vector<std::string> pytest_words(const Command& command, const std::filesystem::path& folder);

}  // namespace gauntlet::runners

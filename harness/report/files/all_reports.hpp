#pragma once

#include <string>
#include <vector>

#include "model/text.hpp"
#include "results/run_record.hpp"

namespace gauntlet::report {

// Gets a file's name, and a function that writes its content.
using FileSink =
    std::function<void(const std::string& name, const std::function<void(const TextSink&)>& write)>;

// report.json, junit.xml (and junit-2.xml and so on for a large run), summary.md and report.html. No more
// than one of them, and never all the tests of a run, is held in memory at once.
void write_all_reports(const results::RunRecord& record, const FileSink& file);

}  // namespace gauntlet::report

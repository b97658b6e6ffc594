#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "runners/test_process.hpp"
#include "support/scratch_folder.hpp"

namespace gauntlet::runners::batches {

// Drives a TestProcess as the pool does, and writes its events down as lines.
class DrivenProcess : public testing::Test, public test::ScratchFolder {
 protected:
  using Lines = std::vector<std::string>;
  using Start = std::unique_ptr<TestProcess> (*)(ProcessSetup);

  explicit DrivenProcess(Start start) : start_(start) {
    setup.environment = process::Environment::current();
    for (const auto& [name, value] : setup.environment.variables()) {
      if (name.starts_with("GTEST_") || name.starts_with("CTEST_") || name.starts_with("CUDA_"))
        setup.environment.unset(name);
    }
    setup.scratch = path() / "scratch";
    setup.output = [this](std::string_view bytes) { output += bytes; };
  }

  // Starts a script in the scratch folder, and gives the tests' names.
  Lines list(const std::string& script) {
    return list_command({.script = "cd '" + path().string() + "'\n" + script});
  }

  Lines list_command(Command command) {
    setup.command = std::move(command);
    ++setup.number;
    tests.clear();
    process = start_(setup);
    read_until("listed");
    Lines names;
    for (const ListedTest& test : tests) names.push_back(test.id());
    return names;
  }

  void start_batch(const Lines& names, int at_once = 1) {
    std::vector<TestNumber> batch(names.empty() ? tests.size() : 0);
    std::iota(batch.begin(), batch.end(), 0);
    for (const std::string& name : names)
      batch.push_back(
          static_cast<TestNumber>(std::ranges::find(tests, name, &ListedTest::name) - tests.begin()));
    process->run(batch, at_once);
  }

  // All the tests, if none is named.
  Lines run(const Lines& names = {}, int at_once = 1) {
    start_batch(names, at_once);
    return read_until("end");
  }

  Lines run_all(const std::string& script) {
    list(script);
    return tests.empty() ? Lines{"no list: " + errors_text()} : run();
  }

  // A test that has started and has no result yet is "NAME started".
  Lines read_until(const std::string& last) {
    lines_.clear();
    const process::Deadline deadline = process::after_seconds(60);
    for (; process::Clock::now() < deadline; wait(deadline)) {
      TestEvents events;
      process->read(events);
      for (TestEvent& event : events) std::visit([this](auto& each) { note(each); }, event);
      if (!lines_.empty() && (lines_.back() == last || lines_.back() == "exited" || lines_.back() == "died"))
        break;
    }
    return lines_;
  }

  std::string errors_text() const {
    std::string text;
    for (const TestCase& error : errors) text += error.message + "\n" + error.text;
    return text;
  }

  ProcessSetup setup;
  std::string output;
  std::unique_ptr<TestProcess> process;
  std::vector<ListedTest> tests;
  std::map<std::string, TestEnded> ended;
  std::vector<TestCase> errors;

 private:
  void wait(process::Deadline deadline) const {
    std::vector<pollfd> ready;
    for (const int descriptor : process->descriptors()) ready.push_back({descriptor, POLLIN, 0});
    process::poll_until(ready, deadline);
  }

  void note(Listed& listed) {
    tests = std::move(listed.tests);
    lines_.emplace_back("listed");
  }
  void note(const SetUpStarted& /*event*/) {}
  void note(const TestStarted& event) { lines_.push_back(tests.at(event.test).name + " started"); }
  void note(const TestEnded& event) {
    const std::string& name = tests.at(event.test).name;
    const auto start = std::ranges::find(lines_.rbegin(), lines_.rend(), name + " started");
    ASSERT_NE(start, lines_.rend()) << name;
    *start = name + " " + std::string(name_of(event.result.result));
    ended[name] = event;
  }
  void note(const BatchEnded& /*event*/) { lines_.emplace_back("end"); }
  void note(const StopAsked& /*event*/) { lines_.emplace_back("stop"); }
  void note(const RunnerFailed& event) {
    lines_.push_back("error: " + event.error.name);
    errors.push_back(event.error);
  }
  void note(const Exited& event) { lines_.emplace_back(event.is_expected ? "exited" : "died"); }

  Start start_;
  Lines lines_;
};

}  // namespace gauntlet::runners::batches

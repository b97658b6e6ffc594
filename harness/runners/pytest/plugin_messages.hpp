#pragma once

// What the plugin sends: one JSON array on each line.
//
//   ["tests", [[nodeid, group, is_alone], ...]]      a part of the list
//   ["skipped_file", nodeid, reason]
//   ["listed", merges_at_exit]
//   ["started", number]
//   ["ended", number, result, seconds, context, was_rerun, DETAILS]      a pass has no DETAILS
//   ["error", name, DETAILS]                         DETAILS is message, text, is_placeholder, file, line
//   ["batch_ended"], ["stop"]
//   ["finished", exit_status, has_other_failures]    pytest's last word
//   ["more"]                                         it has read a part of an order
//
// Orders are lines of words: "run NUMBER...", "give_back", "quit last" and "quit early".

#include <deque>
#include <optional>
#include <string_view>

#include "runners/test_process.hpp"

namespace gauntlet::runners {

// Turns messages into events. Tests run in the plugin's process and can write to its socket, so a message
// must be well formed and come in its turn.
class PluginMessages {
 public:
  PluginMessages();
  ~PluginMessages();

  // False if it is no valid message. Nothing that follows can be trusted then.
  [[nodiscard]] bool read(std::string_view line, TestEvents& events);

  void expect_batch(std::span<const TestNumber> batch);
  void expect_end() { may_finish_ = true; }

  // Whether it has given a list, or the reason for having none.
  bool has_answered() const { return is_listed_ || has_failure_; }
  bool has_finished() const { return finish_.has_value(); }

  // Whether the results that it has sent explain how the command ended.
  bool explains(const process::Exit& exit) const;

 private:
  class Fields;
  struct Parser;
  struct Finish {
    int status = 0;
    bool has_other_failures = false;
  };

  void read_message(Fields& fields, TestEvents& events);
  void read_tests(Fields& fields);
  TestEnded read_result(Fields& fields);

  std::unique_ptr<Parser> parser_;
  std::vector<ListedTest> tests_;  // until they are listed
  std::unordered_map<std::string, std::uint32_t> modules_;
  std::size_t list_bytes_ = 0;
  std::map<std::string, std::string> skipped_files_;
  bool is_listed_ = false;

  std::optional<std::deque<TestNumber>> batch_;  // its tests that have not started
  std::optional<TestNumber> running_;
  bool has_failure_ = false;
  bool has_stopped_ = false;
  bool may_finish_ = false;
  std::optional<Finish> finish_;
};

}  // namespace gauntlet::runners

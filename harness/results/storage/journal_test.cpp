#include "results/storage/journal.hpp"

#include <nlohmann/json.hpp>

#include "results/storage/json_report.hpp"
#include "results/storage/json_stream.hpp"
#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

using Json = nlohmann::ordered_json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string journal_of(const results::RunRecord& record) {
  std::string text = results::journal::run_line(record);
  for (const results::CellResult& result : record.cells) text += results::journal::cell_line(result);
  for (const results::CellResult& result : record.other_shards)
    text += results::journal::other_shard_line(result);
  for (const results::CellResult& result : record.cells) text += results::journal::result_line(result);
  return text;
}

void expect_refusal(const std::string& text, const std::string& words) {
  EXPECT_THAT([&] { results::journal::read(text, "j"); }, ThrowsMessage<InputError>(HasSubstr(words)));
}

results::RunRecord run_with_everything() {
  results::RunRecord record = run_of({result_of(R"(a="1"\)", Status::failed), result_of("a=é")});
  const Value list{.kind = Value::Kind::list, .members = {{"0", {.text = "x"}}}};
  record.cells[1].cell = make_cell("s", {std::make_shared<const AxisValue>("flags", list)});
  Outcome& outcome = record.cells[0].outcome;
  outcome.seconds = 1.25;
  outcome.places = {{"node", {0, 1}}};
  outcome.observed = {{"cuda", "13.0"}, {"proof", "witness"}};
  outcome.metrics = {{"error", 1e-9, "", {{"bytes", "8"}}, 1e-10}};
  outcome.tests = {{"Class", "name", TestCase::Result::skipped, 0.5, "why", "two\nlines"}};
  outcome.attempts = {{Status::failed, Cause::timeout, "slow", 1, "log"}, {Status::passed}};
  outcome.problems = {
      {ProblemKind::test_failed, "why", Cause::crash, "d", "e", "a", "Class::name", 1, Excuse::retry}};
  outcome.checked_launches = 1ULL << 40;
  record.info.settings.labels = {{"os", "debian"}};
  return record;
}

TEST(Journal, GivesBackWhatWasWritten) {
  results::RunRecord record = run_with_everything();
  record.other_shards = {result_of("a=3")};
  const std::string text = journal_of(record);
  record.info.regressions = {"s[a=2] is slower"};
  const results::RunRecord read = results::journal::read(text + results::journal::end_line(record.info), "j");
  EXPECT_EQ(results::json_text(read.info), results::json_text(record.info));
  EXPECT_EQ(results::json_text(read.cells), results::json_text(record.cells));
  EXPECT_EQ(results::json_text(read.cells[0].outcome), results::json_text(record.cells[0].outcome));
  EXPECT_EQ(results::json_text(read.other_shards), results::json_text(record.other_shards));
}

TEST(Journal, ATornLastLineLeavesItsCellCancelled) {
  const std::string text = journal_of(run_of({result_of("a=1"), result_of("a=2")}));
  for (const std::size_t lost : {1, 20}) {
    EXPECT_THAT(statuses_of(results::journal::read(text.substr(0, text.size() - lost), "j")),
                ElementsAre("s[a=1] passed", "s[a=2] cancelled"));
  }
}

TEST(Journal, ALaterResultReplacesAllOfAnEarlierOne) {
  const std::string text = journal_of(run_of({result_of("a=1", Status::failed)}));
  const results::RunRecord read =
      results::journal::read(text + results::journal::result_line(result_of("a=1")), "j");
  EXPECT_EQ(results::json_text(read.cells[0].outcome), results::json_text(result_of("a=1").outcome));
}

TEST(Journal, DamageIsRefusedWithItsLine) {
  const results::RunRecord record = run_of({result_of("a=1")});
  const std::string text = journal_of(record);
  expect_refusal(text + "{\"type\":\n", "j:4:");
  expect_refusal(text + results::journal::result_line(result_of("a=2")),
                 "j:4: a result for a cell that was not planned");
  expect_refusal(text + R"({"type":"result","id":"s[a=1]","status":"fine"})" + "\n",
                 "\"fine\" is not a status");
  expect_refusal(text + R"({"type":"result","id":"s[a=1]","observed":[]})" + "\n", "j:4:");
  expect_refusal(results::journal::run_line(record), "ends before its list of cells");
  expect_refusal("", "ends before its list of cells");
}

TEST(Journal, AGpuWithoutItsArchitectureIsDamage) {
  std::string text = journal_of(run_of({result_of("a=1")}));
  expect_refusal(text.replace(text.find("\"arch\""), 6, "\"arhh\""), "a GPU has no arch");
}

TEST(Journal, ANewerFormatIsRefused) {
  expect_refusal("{\"type\":\"run\",\"format\":2}\n", "format 2, and this Gauntlet reads up to 1");
  EXPECT_THAT([] { results::read_json_report(R"({"format":2})", "r"); },
              ThrowsMessage<InputError>(HasSubstr("format 2")));
}

TEST(Journal, TakesBrokenTextAndNumbersThatJsonLacks) {
  results::RunRecord record = run_of({result_of("a=1")});
  record.cells[0].outcome = {.reason = "a\xff", .seconds = 0.1234567891, .metrics = {{"rate", HUGE_VAL}}};
  const Outcome read = results::journal::read(journal_of(record), "j").cells[0].outcome;
  EXPECT_EQ(read.reason, "a\uFFFD");
  EXPECT_EQ(read.seconds, 0.1234567891);
}

TEST(JsonReport, CanBeReadBack) {
  const std::string text = results::json_report(run_with_everything());
  EXPECT_EQ(results::json_report(results::read_json_report(text, "r")), text);
  EXPECT_EQ(Json::parse(text)["cells"][0]["failure_rate"], 0.5);
}

TEST(JsonReport, AlwaysHasFindings) {
  results::RunRecord record = run_of({result_of("a=1", Status::failed)});
  EXPECT_EQ(Json::parse(results::json_report(record)).at("findings"), Json::array());
  record.findings = {{.cause = Cause::crash, .when = {{"a", {"1"}}}, .cell_ids = {"s[a=1]"}}};
  const Json finding = Json::parse(results::json_report(record))["findings"][0];
  EXPECT_EQ(finding["cause"], "crash");
  EXPECT_EQ(finding["when"].dump(), R"({"a":["1"]})");
  EXPECT_EQ(finding["cells"], 1);
}

}  // namespace
}  // namespace gauntlet::test

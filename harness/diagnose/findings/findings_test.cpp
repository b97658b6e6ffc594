#include "diagnose/findings/findings.hpp"

#include <gmock/gmock.h>

#include "diagnose/findings/failure_groups.hpp"
#include "diagnose/test_helpers.hpp"
#include "model/condition.hpp"

namespace gauntlet::test {
namespace {

using namespace testing;

const std::vector<Cell> graph_cells = product_of(
    {{"graph", {"staged", "staged_ex"}}, {"devices", {"16", "1", "2"}}, {"dtype", {"half", "float", "int"}}});

bool is(const Cell& cell, std::string_view condition) {
  return Condition::parse(condition).holds(cell);
}

std::vector<Finding> findings_for(const std::vector<Cell>& cells, std::string_view condition) {
  return Results(cells, [&](const Cell& cell) { return fails_if(is(cell, condition)); }).findings();
}

std::size_t groups_among(const std::vector<std::string>& messages) {
  std::size_t next = 0;
  const Results results({graph_cells.begin(), graph_cells.begin() + std::ssize(messages)}, [&](const Cell&) {
    Outcome outcome = failure(Cause::crash, messages[next]);
    outcome.places = {{next++ == 0 ? "ada" : "hopper"}};
    return outcome;
  });
  return diagnose::group_failures(results.observations).size();
}

TEST(Groups, IgnoreWhatChangesFromRunToRun) {
  EXPECT_EQ(groups_among({"F0905 a.cc:358] Check failed: a <= b (500.867 vs. 500.867)",
                          "F1201 a.cc:12] Check failed: a <= b (-1e-05 vs. inf)"}),
            1);
  EXPECT_EQ(
      groups_among({"[rank0]: bad pointer 0x7fab12 in /tmp/x/a.so", "bad pointer 0xdeadbeef in ../b/c.so"}),
      1);
  EXPECT_EQ(groups_among({"ranks 0, 1 on ada lost tmpabcd and nccl-a1B2c3",
                          "rank 2 on hopper lost tmpwxyz and nccl-x9y8z"}),
            1);
  EXPECT_EQ(groups_among({"left:12:13 [0] wants 2 GiB", "right:7:9 [3] wants 512 MiB"}), 1);
  EXPECT_EQ(groups_among({"no kernel for staged", "no kernel for staged_ex"}), 1);
}

TEST(Groups, KeepDifferentMessagesApart) {
  EXPECT_EQ(groups_among({"Check failed: a <= b", "Check failed: size > b"}), 2);
  EXPECT_EQ(groups_among({"libnccl.so.2 is missing", "libcudnn.so.9 is missing"}), 2);
  EXPECT_EQ(groups_among({"no route via NET/IB", "no route via NET/Socket"}), 2);
}

TEST(Findings, NameOnlyTheAxesThatMatter) {
  const auto findings = findings_for(graph_cells, "graph=staged,devices>=2");
  ASSERT_THAT(whens_of(findings), ElementsAre("graph=staged,devices=2|16"));
  EXPECT_EQ(findings[0].text, "fails when graph=staged and devices>=2; staged_ex passes");
  EXPECT_THAT(findings[0].cell_ids, SizeIs(6));
  EXPECT_THAT(findings[0].alternatives, IsEmpty());
}

TEST(Findings, ExplainOneCellOfASmallMatrix) {
  const auto cells = product_of({{"graph", {"capture", "staged", "staged_ex"}}, {"devices", {"1", "2"}}});
  EXPECT_THAT(
      findings_for(cells, "graph=staged,devices=2"),
      ElementsAre(Field(&Finding::text, "fails when graph=staged and devices=2; capture, staged_ex pass")));
}

TEST(Findings, AreTwoForTwoTriggersOfOneCause) {
  const Results results(graph_cells, [](const Cell& cell) {
    return fails_if(is(cell, "dtype=int") || is(cell, "graph=staged,devices=16"));
  });
  EXPECT_THAT(whens_of(results.findings()), UnorderedElementsAre("dtype=int", "graph=staged,devices=16"));
}

TEST(Findings, TakeNoEvidenceFromCellsThatFailedOtherwiseOrDidNotRun) {
  for (const Status status :
       {Status::failed, Status::xfailed, Status::flaky, Status::error, Status::unavailable}) {
    const Results results(graph_cells, [&](const Cell& cell) {
      if (is(cell, "dtype=int")) return Outcome{.status = status, .cause = Cause::out_of_memory};
      return fails_if(is(cell, "graph=staged"));
    });
    std::vector<std::string> expected{"graph=staged"};
    if (status == Status::failed) expected.emplace_back("dtype=int");
    EXPECT_THAT(whens_of(results.findings()), UnorderedElementsAreArray(expected));
    EXPECT_THAT(results.findings(), Each(Field(&Finding::alternatives, IsEmpty())));
  }
}

TEST(Findings, KeepSuitesApart) {
  auto cells = product_of({{"a", {"1", "2"}}}, "one");
  std::ranges::copy(product_of({{"a", {"1", "2"}}}, "two"), std::back_inserter(cells));
  EXPECT_THAT(findings_for(cells, "suite=two"),
              ElementsAre(AllOf(Field(&Finding::suite, "two"),
                                Field(&Finding::text, "fails in every cell that ran"))));
}

TEST(Findings, UseAnObjectsLeafOrTheWhole) {
  std::vector<Cell> cells;
  for (const char* const os : {"linux", "wsl"}) {
    for (const char* const cc : {"gcc", "clang"}) {
      const Value host{Value::Kind::object, "", {{"os", {.text = os}}, {"cc", {.text = cc}}}};
      cells.push_back(make_cell("s", {std::make_shared<AxisValue>("host", host)}));
    }
  }
  EXPECT_THAT(whens_of(findings_for(cells, "host.cc=gcc")), ElementsAre("host.cc=gcc"));
  const auto whole = findings_for(cells, "host.cc=gcc,host.os=wsl");
  ASSERT_THAT(whens_of(whole), ElementsAre("host={cc=gcc,os=wsl}"));
  EXPECT_THAT(whole[0].alternatives, IsEmpty());
}

TEST(Findings, CopeWithCellsThatLackAnAxis) {
  auto cells = product_of({{"a", {"1", "2"}}});
  std::ranges::copy(product_of({{"a", {"1", "2"}}, {"debug", {"on"}}}), std::back_inserter(cells));
  EXPECT_EQ(findings_for(cells, "debug=on").at(0).text, "fails when debug=on; it passes without debug");
  EXPECT_EQ(findings_for(cells, "debug!=on").at(0).text, "fails when debug is not set; on passes");
}

TEST(Findings, SayWhenTwoAxesCannotBeToldApart) {
  const std::vector cells{product_of({{"cuda", {"12"}}, {"os", {"old"}}})[0],
                          product_of({{"cuda", {"13"}}, {"os", {"new"}}})[0]};
  const Finding finding = findings_for(cells, "cuda=12").at(0);
  EXPECT_THAT(finding.alternatives, ElementsAre(When{{"os", {"old"}}}));
  EXPECT_THAT(finding.text, EndsWith("these results can't tell that from os=old"));
}

TEST(Findings, SayWhenThereIsNoPattern) {
  std::mt19937 random = seeded(1);
  const Results results(product_of(lettered_axes({4, 4, 4, 4, 2})),
                        [&](const Cell& cell) { return fails_if(is(cell, "e=v1") && random() % 5 == 0); });
  EXPECT_THAT(results.findings(),
              ElementsAre(Field(&Finding::text,
                                AllOf(StartsWith("no pattern found"), EndsWith("all of them have e=v1")))));
}

TEST(Findings, AreFewWhereEveryMessageDiffers) {
  std::string message;
  const auto findings = Results(product_of(lettered_axes({10, 15})), [&](const Cell&) {
                          return failure(Cause::crash, message += 'x');
                        }).findings();
  ASSERT_THAT(findings, SizeIs(25));
  EXPECT_THAT(findings.back().cell_ids, SizeIs(126));
}

// Deals the cells out at random over four nodes with two GPUs each.
std::vector<Finding> findings_on_cluster(const std::function<bool(const Cell&, const Place&)>& fails) {
  std::mt19937 random = seeded(2);
  return Results(product_of(lettered_axes({4, 4, 3, 2})),
                 [&](const Cell& cell) {
                   const Place place{fmt::format("node-{}", random() % 4), {static_cast<int>(random() % 2)}};
                   Outcome outcome = fails_if(fails(cell, place));
                   outcome.places = {place};
                   return outcome;
                 })
      .findings();
}

TEST(Findings, FollowANodeOrAGpu) {
  const auto blames = [](const char* place) {
    return AllOf(Field(&Finding::places, ElementsAre(place)), Field(&Finding::when, IsEmpty()));
  };
  EXPECT_THAT(findings_on_cluster([](const Cell&, const Place& on) { return on.node == "node-3"; }),
              ElementsAre(blames("node-3")));
  EXPECT_THAT(findings_on_cluster(
                  [](const Cell&, const Place& on) { return on.node == "node-1" && on.gpus[0] == 1; }),
              ElementsAre(blames("node-1 GPU 1")));
  EXPECT_THAT(findings_on_cluster(
                  [](const Cell& cell, const Place& on) { return on.node == "node-3" || is(cell, "a=v0"); }),
              ElementsAre(blames("node-3"), Field(&Finding::when, When{{"a", {"v0"}}})));
}

TEST(Findings, PreferOneNodeToAxesThatMimicItInPart) {
  const Results results(product_of(lettered_axes({6, 3})), [](const Cell& cell) {
    const bool on_bad_node = is(cell, "b=v2") || is(cell, "a=v5,b=v0");
    Outcome outcome = fails_if(on_bad_node);
    outcome.places = {{on_bad_node ? "bad" : "good"}};
    return outcome;
  });
  EXPECT_THAT(results.findings(), ElementsAre(Field(&Finding::places, ElementsAre("bad"))));
}

TEST(Findings, BlameNoPlaceOnWeakEvidence) {
  const auto blames_none = AllOf(Not(IsEmpty()), Each(Field(&Finding::places, IsEmpty())));
  std::mt19937 random = seeded(3);
  EXPECT_THAT(findings_on_cluster([&](const Cell&, const Place&) { return random() % 5 == 0; }), blames_none);
  const Results large_cells_fail(product_of(lettered_axes({2, 8, 8})), [&](const Cell& cell) {
    Outcome outcome = fails_if(is(cell, "a=v1") && random() % 2 == 0);
    outcome.places = {{"node", is(cell, "a=v1") ? std::vector{0, 1} : std::vector{0}}};
    return outcome;
  });
  EXPECT_THAT(large_cells_fail.findings(), blames_none);
}

TEST(Findings, GiveBackPlantedConditions) {
  std::mt19937 random = seeded(4);
  const auto axes = lettered_axes({2, 3, 4, 3, 2, 3});
  const auto cells = product_of(axes);
  for (int round = 0; round < 60; ++round) {
    // On different axes, so that the two have no simpler joint description.
    std::vector<When> planted{random_when({axes.begin(), axes.begin() + 3}, 1 + random() % 3, random)};
    if (round % 2 == 1)
      planted.push_back(random_when({axes.begin() + 3, axes.end()}, 1 + random() % 3, random));
    const auto findings =
        Results(cells, [&](const Cell& cell) {
          return fails_if(std::ranges::any_of(planted, [&](const When& when) { return meets(cell, when); }));
        }).findings();
    std::vector<std::string> expected;
    std::ranges::transform(planted, std::back_inserter(expected), spelled);
    EXPECT_THAT(whens_of(findings), UnorderedElementsAreArray(expected));
    EXPECT_THAT(findings, Each(Field(&Finding::alternatives, IsEmpty())));
  }
}

}  // namespace
}  // namespace gauntlet::test

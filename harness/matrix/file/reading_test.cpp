#include <fmt/format.h>

#include "matrix/file/inventory_file.hpp"
#include "matrix/test_helpers.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"
#include "support/scratch_folder.hpp"

namespace gauntlet::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Suite suite(const std::string& yaml) {
  return *parse(yaml).suites.at(0).suite;
}

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xff\xfe";
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

std::string alias_bomb() {
  std::string yaml = "x-0: &a0 [a, a, a, a, a, a, a, a, a, a]\n";
  for (int level = 1; level < 12; ++level) {
    yaml += fmt::format("x-{0}: &a{0} [{1}]\n", level, join(std::vector(10, fmt::format("*a{}", level - 1))));
  }
  return yaml;
}

TEST(Yaml, KeepsScalarsAsTyped) {
  EXPECT_THAT(ids("matrix:\n  null: [12.10, off, ~, &n Null, 010, '', !!str 1]"),
              ElementsAre("m[null=12.10]", "m[null=off]", "m[null=~]", "m[null=Null]", "m[null=010]",
                          "m[null=]", "m[null=1]"));
}

TEST(Yaml, MergesOwnKeysFirstThenEarlierMappings) {
  EXPECT_THAT(ids("x-a: &a {p: 1, q: 1}\nx-b: &b {p: 2, q: 2, r: 2}\nmatrix: {<<: [*a, *b], q: 3}"),
              ElementsAre("m[p=1,q=3,r=2]"));
}

TEST(Yaml, TakesQuotesThatSpanIndentedLinesAndTabsThatAreNotIndentation) {
  EXPECT_EQ(suite("run: \"one\n  \\\"two\\\"\"\n").run->script, "one \"two\"");
  EXPECT_EQ(suite("run:\n  'it''s\n  fine'\n").run->script, "it's fine");
  EXPECT_EQ(suite("run: |\n  if a; then\n  \techo \"\n  fi\n").run->script, "if a; then\n\techo \"\nfi");
  EXPECT_THAT(ids("{\n\t\"matrix\": {\n\t\t\"a\": [1]\n\t}\n}\n"), ElementsAre("m[a=1]"));
}

TEST(Yaml, ReadsAFileAsEditorsSaveIt) {
  const std::string clean = "matrix:\n  a: [null, '2']\n  b:\n    - ~\nrun: |\n  true\n";
  const auto with_line_end = [&](std::string_view end) { return join(split(clean, '\n'), end); };
  for (const std::string& saved : {with_line_end("\r\n"), with_line_end("  \n"), "\xef\xbb\xbf" + clean,
                                   as_utf16(with_line_end("\r\n")), clean.substr(0, clean.size() - 1)}) {
    EXPECT_THAT(ids(saved), ElementsAre("m[a=null,b=~]", "m[a=2,b=~]"));
    EXPECT_EQ(suite(saved).run->script, "true");
  }
}

TEST(Yaml, ReportsBrokenSyntaxWhereTheSlipIs) {
  expect_errors(
      parse,
      {
          {"matrix:\n\ta: [1]\n", 2, "tab"},
          {"matrix:\n  a: 1\n\tb: 2\n", 3, "tab"},
          {"run:\n\ttrue\n", 2, "tab"},
          {"matrix:\n  a: 1\n  b: 2\n  a: 3\n", 4, "duplicate key 'a'; the first is on line 2"},
          {"timeout: 1\nrun: \"make\nmatrix:\n  a: 1\n", 2, "quote is not closed"},
          {"timeout: 1\nrun: 'make\nmatrix:\n  a: 1", 2, "quote is not closed"},
          {"env:\n  A: \"x\n  B: \"y\"\nrun: a\n", 2, "quote is not closed"},
          {"matrix:\n  a: [\"1,\n    \"2\"]\nrun: a\n", 2, "quote is not closed"},
          {"matrix:\n  a:\n    - \"1\n    - 2\n", 3, "quote is not closed"},
          {as_utf16("timeout: 1\nrun: \"make\nenv: {}\n"), 2, "quote is not closed"},
          {"matrix:\n  a: [1, 2\n  b: [3]\n", 2, "bracket is not closed"},
          {"run: a\nenv: {A: ${{ cell.dir }}}\n", 2, "quotes"},
          {"env:\n  A:\u00a01\n", 2, "no-break space"},
          {"env:\n  A:\u00a01\n  B: 2\n", 2, "no-break space"},
          {"run: a\rtimeout: 1\r", 1, "carriage return"},
          {"run: a\n# note\rtimeout: 1\n", 2, "carriage return"},
          {"run: a\n---\nrun: b\n", 2, "second document"},
          {"{run: a}\nmore\n", 2, "stray text"},
          {",", 1, "stray text"},
          {"run: a\nx-a: &a [*a]\n", 2, "cycle"},
          {"run: a\nx-a: *b\n", 2, "anchor"},
          {alias_bomb(), 6, "more than 1000000 values"},
          {"run: a\nx-a: " + std::string(5000, '[') + std::string(5000, ']'), 2, "nested more than 32"},
          {"run: a\n" + std::string(300, 'k') + ": 1", 2, "at most 256 bytes"},
          {"run: a\n<<: 1\n", 2, "'<<' takes a mapping"},
          {"timeout: 1\nrun: ! grep error log\n", 2, "tag"},
          {"timeout: 1\nrun: caf\xe9\n", 2, "not valid UTF-8"},
          {"timeout: 1\nrun: \"a\\0b\"\n", 2, "NUL"},
          {"timeout: 1\nrun: a\0b\n"s, 2, "NUL"},
      });
}

TEST(MatrixFile, RefusesFilesThatHoldNoMatrix) {
  const ScratchFolder folder;
  const auto error_for = [](const std::filesystem::path& path) {
    return error_of([&] { matrix::load_matrix_file(path); });
  };
  EXPECT_THAT(error_for(folder.path() / "none.yaml"), HasSubstr("none.yaml: can't be read: No such file"));
  EXPECT_THAT(error_for(folder.path()), HasSubstr("Is a directory"));
  EXPECT_THAT(error_for(folder.write("m.yaml", "# nothing\n")), HasSubstr("m.yaml: the file is empty"));
  EXPECT_THAT(error_for(folder.write("m.yaml", std::string(limits::matrix_file_bytes + 1, '#'))),
              HasSubstr("limit of 1 MiB"));
}

TEST(MatrixFile, ReadsSuitesInOrder) {
  const matrix::MatrixFile file = parse(R"(suites:
  x-base: &base {timeout: 1h30m, x-note: ignored}
  unit:
    <<: *base
    run: [pytest, '--out=${{ cell.dir }}']
    env: {PY: '${{ matrix.tools.python }}'}
    toolkit: bundled
    activate: module load cuda
    matrix: {include: [{tools: {python: 3.12}}]}
  collectives: {matrix: {kernel: reduce}, iterations: 20}
)");
  ASSERT_EQ(file.suites.size(), 2);
  const Suite& unit = *file.suites[0].suite;
  EXPECT_EQ(unit.name, "unit");
  EXPECT_THAT(unit.run->words, ElementsAre("pytest", "--out=${{ cell.dir }}"));
  EXPECT_THAT(unit.env, ElementsAre(Variable{"PY", "${{ matrix.tools.python }}"}));
  EXPECT_EQ(unit.timeout_seconds, 5400);
  EXPECT_TRUE(unit.bundled_toolkit);
  EXPECT_EQ(unit.activate, "module load cuda");
  EXPECT_EQ(file.suites[1].suite->iterations, 20);
  EXPECT_EQ(file.suites[1].suite->timeout_seconds, default_kernel_timeout_seconds);
  EXPECT_EQ(suite("run: a").timeout_seconds, default_command_timeout_seconds);
}

TEST(MatrixFile, ReadsTimesAndSizes) {
  for (const auto& [text, seconds] :
       {std::pair{"90s", 90.0}, {"2 min", 120}, {"500ms", 0.5}, {"1.5", 1.5}, {"1h 5m", 3900}}) {
    EXPECT_DOUBLE_EQ(suite("run: a\ntimeout: "s + text).timeout_seconds, seconds) << text;
  }
  EXPECT_THAT(suite("matrix: {a: 1}\nsizes: [1, 1KiB, 2k, 1 MB, 1.5GiB]").sizes_bytes,
              ElementsAre(1, 1024, 2048, 1 << 20, 3 << 29));
  EXPECT_THAT(suite("matrix: {a: 1}\nsizes: 8").sizes_bytes, ElementsAre(8));
}

TEST(MatrixFile, RefusesBadSuiteKeys) {
  expect_errors(parse, {
                           {"run: a\ntimeuot: 1", 2, "unknown key 'timeuot'; did you mean 'timeout'?"},
                           {"run: a\ncolour: 1", 2, "the keys here are"},
                           {"suite:\n  a: {run: a}", 1, "did you mean 'suites'?"},
                           {"suites:\n  a: {run: a}\ntimeout: 1", 3, "belongs inside a suite"},
                           {"suites: {}", 1, "holds no suite"},
                           {"suites:\n  a=b: {run: a}", 2, "a suite's name"},
                           {"suites:\n  a: {timeout: 1}", 2, "neither 'matrix' nor 'run'"},
                           {"- a", 1, "the file must be a mapping"},
                           {"run:\n\n\ntimeout: 1", 1, "'run' has no value"},
                           {"run: ' '", 1, "'run' is empty"},
                           {"run: []", 1, "empty list"},
                           {"run: ['', a]", 1, "empty word"},
                           {"run: a\nenv:\n  A-B: 1", 3, "can't name a variable"},
                           {"run: a\nenv:\n  A:\n  B: 1", 3, "'A' has no value"},
                           {"run: a\ntimeout: 0", 2, "above zero"},
                           {"run: a\ntimeout: -5s", 2, "above zero"},
                           {"run: a\ntimeout: 1h30", 2, "must be a time"},
                           {"sizes:\n  - 1K\n  - 0", 3, "from 1 byte"},
                           {"sizes: 2TiB", 1, "to 1 TiB"},
                           {"sizes: 1.5", 1, "must be a size"},
                           {"iterations: many", 1, "whole number"},
                           {"toolkit: bundeld", 1, "did you mean 'bundled'?"},
                       });
}

TEST(MatrixFile, RefusesBadPlaceholders) {
  const std::string start = "matrix: {python: [3]}\n";
  expect_errors(parse, {
                           {start + "run: [a, '${{ matrix.pyhton }}']", 2, "did you mean 'python'?"},
                           {start + "run: [a, '${{ matirx.python }}']", 2, "did you mean 'matrix.python'?"},
                           {start + "run: [a, '${{ cell.dri }}']", 2, "did you mean 'cell.dir'?"},
                           {start + "run: [a, '${{ setup.dir }}']", 2, "has no 'setup'"},
                           {start + "run: a\nenv:\n  A: ${{ matrix.python", 4, "no closing"},
                           {start + "run: echo ${{ matrix.python }}", 2, "\"$MATRIX_PYTHON\""},
                           {start + "activate: cd ${{ cell.dir }}", 2, "\"$GAUNTLET_CELL_DIR\""},
                       });
}

Inventory inventory(const std::string& text) {
  const ScratchFolder folder;
  return matrix::load_inventory_file(folder.write("m.yaml", text));
}

TEST(InventoryFile, DeclaresGroupsOfNodes) {
  const Inventory cluster = inventory(R"(nodes:
  - {name: hopper, count: 2, cpus: 64, driver: 580.65.06, toolkits: [12.8, 13.0], gpus: {count: 8, arch: sm_90}}
  - {name: mixed, gpus: [{count: 2, arch: 80}, {arch: sm_120}], p2p: no, nccl: 2.28}
  - {name: login}
)");
  ASSERT_EQ(cluster.nodes.size(), 4);
  EXPECT_TRUE(cluster.declared);
  const NodeInventory& hopper = cluster.nodes[1];
  EXPECT_EQ(hopper.name, "hopper-1");
  EXPECT_EQ(hopper.driver.text(), "580.65.06");
  EXPECT_EQ(hopper.gpus.at(7).index, 7);
  EXPECT_EQ(hopper.software.toolkits.at(1).version.text(), "13.0");
  EXPECT_TRUE(hopper.p2p && !hopper.ib && hopper.software.nccls.at(0).version.empty());
  const NodeInventory& mixed = cluster.nodes[2];
  EXPECT_EQ(mixed.gpus.at(2).capability, 120);
  EXPECT_EQ(mixed.software.nccls.at(0).version.text(), "2.28");
  EXPECT_FALSE(mixed.p2p);
  EXPECT_EQ(cluster.nodes[3].cpus, 1);
  EXPECT_TRUE(cluster.nodes[3].software.nccls.empty());
}

TEST(InventoryFile, ReadsTheJsonOfDoctor) {
  const Inventory cluster =
      inventory(R"({"nodes":[{"name":"a","cpus":16,"driver":"580.65.06","driver_cuda":"13.0",
"gpus":[{"index":3,"arch":"sm_90","name":"NVIDIA H100","uuid":"GPU-1","memory_mib":81559}],"gpu_problem":"",
"p2p":false,"ib":true,"toolkits":[{"version":"13.0","root":"/c","nvcc":"/c/nvcc","build":"13.0.88",
"targets":["sm_75","sm_90"],"cached_targets":["sm_90a"],"compat":"/c/compat"}],
"nccl":[{"version":"2.28.9","path":"/n.so","cuda":"13.0"}]},
{"name":"b","driver":"","driver_cuda":null,"gpus":[],"gpu_problem":"no driver","toolkits":[],"nccl":[]}]})");
  const NodeInventory& node = cluster.nodes.at(0);
  const Gpu& gpu = node.gpus.at(0);
  EXPECT_THAT(std::tie(gpu.index, gpu.name, gpu.capability, gpu.uuid, gpu.memory_mib),
              testing::FieldsAre(3, "NVIDIA H100", 90, "GPU-1", 81559));
  const Toolkit& toolkit = node.software.toolkits.at(0);
  EXPECT_THAT(std::tie(toolkit.version, toolkit.root, toolkit.nvcc, toolkit.build, toolkit.compat_folder),
              testing::FieldsAre(Version{13, 0}, "/c", "/c/nvcc", "13.0.88", "/c/compat"));
  EXPECT_THAT(toolkit.capabilities, ElementsAre(75, 90));
  EXPECT_THAT(toolkit.cached_targets, ElementsAre("sm_90a"));
  const NcclLibrary& nccl = node.software.nccls.at(0);
  EXPECT_THAT(std::tie(nccl.version, nccl.path, nccl.cuda),
              testing::FieldsAre(Version{2, 28, 9}, "/n.so", Version{13, 0}));
  EXPECT_TRUE(node.ib);
  EXPECT_TRUE(cluster.nodes.at(1).driver_cuda.empty());
  EXPECT_EQ(cluster.nodes.at(1).gpu_problem, "no driver");
}

TEST(InventoryFile, RefusesBadNodes) {
  expect_errors(
      inventory,
      {
          {"x-a: 1", 1, "needs a list of 'nodes'"},
          {"nodes:\n- {name: a, gpu: 8}", 2, "did you mean 'gpus'?"},
          {"nodes:\n- {cpus: 2}", 2, "needs a 'name'"},
          {"nodes:\n- {name: a, count: 2}\n- {name: a-1}", 3, "repeats the name 'a-1'"},
          {"nodes:\n- {name: a, gpus: {count: 8}}", 2, "needs an 'arch'"},
          {"nodes:\n- {name: a, gpus: {arch: hopper}}", 2, "such as sm_90"},
          {"nodes:\n- {name: a, gpus: [{arch: 90}, {arch: 90, index: 0}]}", 2, "repeats the index 0"},
          {"nodes:\n- {name: a, toolkits: [new]}", 2, "must be a version"},
          {"nodes:\n- {name: a, toolkits: [{root: /c}]}", 2, "needs a 'version'"},
          {"nodes:\n- {name: a, ib: maybe}", 2, "true or false"},
          {"nodes:\n- {name: a, count: 99999, gpus: {arch: 90, count: 99}}", 2, "1000000 GPUs"},
      });
}

}  // namespace
}  // namespace gauntlet::test

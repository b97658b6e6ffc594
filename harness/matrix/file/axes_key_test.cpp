#include "matrix/file/axes_key.hpp"

#include "matrix/expand/jobs.hpp"
#include "matrix/test_helpers.hpp"
#include "model/activation.hpp"
#include "model/setup_job.hpp"

namespace gauntlet::test {
namespace {

std::vector<Job> mapped_jobs(const std::string& yaml) {
  const matrix::MatrixFile file = parse(yaml);
  return matrix::make_jobs(file, matrix::expand(file));
}

TEST(AxesKey, GivesAnAxisOrAKeyAMeaningAndKeepsItsName) {
  const Job job = mapped_jobs(
                      "{run: a, axes: {cuda_ver: CUDA, gpu.name: gpu, gpu.count: devices, driver: text},"
                      " matrix: {CUDA_VER: cu128, gpu: [{name: H100, count: 4}], driver: odbc}}")
                      .at(0);
  EXPECT_EQ(job.cell.id, "m[CUDA_VER=cu128,driver=odbc,gpu={count=4,name=H100}]");
  EXPECT_EQ(job.needs->cuda.text(), "12.8");
  EXPECT_EQ(job.needs->gpu, "h100");
  EXPECT_EQ(job.needs->devices, 4);
  EXPECT_TRUE(job.needs->driver.empty());
  EXPECT_EQ(value_with_meaning(job.cell.axes, job.suite->axis_meanings, "gpu")->text, "H100");
  EXPECT_EQ(value_with_meaning(job.cell.axes, job.suite->axis_meanings, "driver"), nullptr);
}

TEST(AxesKey, MayGiveOneMeaningToAxesOfDifferentCells) {
  const auto both = mapped_jobs("{run: a, matrix: [{cuda: 12}, {ctk: 13}], axes: {ctk: cuda}}");
  EXPECT_EQ(both.at(0).needs->cuda.text(), "12");
  EXPECT_EQ(both.at(1).needs->cuda.text(), "13");
}

TEST(AxesKey, NamesBuiltInKernels) {
  const std::string suite =
      "matrix: {case: [{test: reduce, type: half, label: a}]}\naxes: {case.test: kernel, ";
  EXPECT_EQ(mapped_jobs(suite + "case.type: dtype, case.label: text}").at(0).needs->kernel->dtype, "float16");
  expect_errors(mapped_jobs, {{suite + "case.label: text}", 1, "the key 'case.type' means nothing"},
                              {"matrix: {kernel: reduce}\naxes: {kernel: text}", 1, "has no 'kernel'"}});
}

TEST(AxesKey, RefusesWhatCannotBeMeant) {
  const std::string suite = "run: a\nmatrix: {v: 12, cuda: 13, o: [{a: 1, b: 2}]}\n";
  expect_errors(mapped_jobs,
                {{suite + "axes: {v: cdua}", 3, "did you mean 'cuda'?"},
                 {suite + "axes: {v: compiler}", 3, "the meanings are cuda,"},
                 {suite + "axes: {cudaa: text}", 3, "which no cell of this suite has; did you mean 'cuda'?"},
                 {suite + "axes: {o.c: text}", 3, "which no cell of this suite has"},
                 {suite + "axes: {v: text, V: nccl}", 3, "duplicate key"},
                 {suite + "axes: {v: dtype}", 3, "is for built-in kernels"},
                 {suite + "axes: [v]", 3, "must be a mapping"},
                 {suite + "axes: {v: cuda}", 2, "'v' and 'cuda' both mean 'cuda'"},
                 {suite + "axes: {o.a: devices, o.b: devices}", 2, "'o.a' and 'o.b' both mean"},
                 {suite + "axes: {o: nccl}", 2, "'o' can't be '{a=1,b=2}'"},
                 {suite + "axes: {o.a: arch}", 2, "'o.a' can't be '1'"},
                 {suite + "axes: {v: cuda, cuda: text}\nenv: {CUDA_HOME: /c}", 4, "may not set CUDA_HOME"}});
}

TEST(AxesKey, SteersActivationAndSetUp) {
  const auto job_with = [](const std::string& toolkit) {
    return mapped_jobs(
               "{run: a, activate: b, setup: c, axes: {t.v: cuda, cuda: text}, matrix: {cuda: x, t: [{v: " +
               toolkit + "}]}}")
        .at(0);
  };
  EXPECT_THAT(shared_activation(job_with("13")).variables,
              testing::ElementsAre(Variable{"MATRIX_T_V", "13"}));
  EXPECT_EQ(setup_job(job_with("13")).needs->cuda.text(), "13");
  EXPECT_THAT(shared_activation(job_with("installed")).variables, testing::IsEmpty());
}

TEST(AxesKey, SteersConditions) {
  const Job job = mapped_jobs(
                      "{run: a, matrix: {t: 9.0}, axes: {t: arch}, expect: [{when: t=sm_90}],"
                      " require: [{when: t=90, min_passed: 1}]}")
                      .at(0);
  EXPECT_TRUE(job.suite->expectations.at(0).when->holds(job.cell));
  EXPECT_TRUE(job.suite->test_requirements.at(0).when->holds(job.cell));
}

TEST(AxesKey, SteersCovers) {
  const matrix::MatrixFile file =
      parse("{run: a, matrix: {v: [12.6, 12.8], o: [{t: sm_90}, {t: sm_120}]}, axes: {v: cuda, o.t: arch}}");
  const std::vector<Cell> cells = matrix::expand(file, {.strength = 2});
  EXPECT_EQ(cells.size(), 3);
  EXPECT_THAT(cells, testing::Each(testing::Field(&Cell::id, testing::Ne("m[o={t=sm_120},v=12.6]"))));
}

TEST(AxesKey, IsShownAsYaml) {
  EXPECT_EQ(matrix::axes_line({{"a.b", "cuda"}, {"it's, so", "text"}}),
            "axes: {a.b: cuda, 'it''s, so': text}");
}

}  // namespace
}  // namespace gauntlet::test

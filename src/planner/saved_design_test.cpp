// Tests the design's file format here, where there is a planner to fill every part of one.
#include <gmock/gmock.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "design/design_file.h"
#include "planner/plan.h"

namespace railyard {
namespace {

class SavedDesign : public testing::TestWithParam<const char*> {};

TEST_P(SavedDesign, ReadsBackExactly) {
  Findings warnings;
  const auto planned = plan(resolve_spec_text(GetParam()).value(), {}, warnings).value();
  const Value written = design_to_value(std::get<Design>(planned));
  const Result<Design> read = read_design(make_source("design.json", write_json(written)));
  ASSERT_TRUE(read) << render(read.error().front());
  EXPECT_EQ(write_json(design_to_value(*read)), write_json(written));
}

INSTANTIATE_TEST_SUITE_P(
    Specs, SavedDesign,
    testing::Values(
        "{model: llama3-8b, training: {tokens: 50B}, goal: {deadline: 9d}, cluster: {gpu: h200}}",
        "{model: mixtral-8x7b, training: {tokens: 9B}, cluster: {gpu: h100-sxm, max_gpus: 128}}",
        "{model: {gpu: h200, step_time: 1s, gradient_size: 5 GB}, cluster: {nodes: 4},"
        " training: {samples: 1M, global_batch_seqs: 256}}",
        "{jobs: {gpus: 16, hours: 7, repeat: 3 a week, start: 90 min}, cluster: {gpu: h200}}",
        "cluster: {offer: BM.GPU.H100.8, nodes: 16}",
        "cluster: {gpu: gb200, hosting: owned, gpus: 144}"));

}  // namespace
}  // namespace railyard

// `checkpoint sync` and `stage` against `cp -r` and `sync`, in turns, within the temporary folder.
// `of_cp` is the median of cp's time over ours; the target is 0.8.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/invariant.h"
#include "base/process.h"
#include "ops/checkpoint/checkpoint_sync.h"
#include "ops/transfer/stage.h"

namespace railyard {
namespace {

void make_files(const std::string& folder, int64_t count, int64_t kib) {
  std::filesystem::create_directories(folder);
  std::vector<uint64_t> words(kib * 128);
  std::ranges::generate(words, std::mt19937_64(1));
  for (int64_t index = 0; index < count; ++index) {
    std::ofstream(fmt::format("{}/__{}_0.distcp", folder, index), std::ios::binary)
        .write(reinterpret_cast<const char*>(words.data()), kib * 1024);
  }
  std::ofstream(folder + "/.metadata") << "done";
}

void run(const std::vector<std::string>& command) {
  invariant(output_of(command, {.timeout = kHour}).has_value(), "the command works");
}

// Each copy starts with nothing left to write back.
template <typename Copy>
double seconds_for(const std::string& target, Copy copy) {
  remove_tree(target);
  run({"sync", "--file-system", parent_of(target)});
  const auto began = std::chrono::steady_clock::now();
  copy();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void compare(benchmark::State& state, void (*copy)(const FileStore&, const FileStore&)) {
  const std::string root = std::filesystem::temp_directory_path() / ("copy-" + random_suffix());
  const auto from = open_store(root + "/from", {});
  const auto to = open_store(root + "/to", {});
  make_files(from->path("step-1"), state.range(0), state.range(1));
  std::vector<double> ratios;
  for ([[maybe_unused]] auto iteration : state) {
    const double plain = seconds_for(to->path(), [&] {
      run({"cp", "-r", "--reflink=never", from->path(), to->path()});
      run({"sync", "--file-system", to->path()});
    });
    const double ours = seconds_for(to->path(), [&] { copy(*from, *to); });
    state.SetIterationTime(ours);
    ratios.push_back(plain / ours);
  }
  remove_tree(root);
  std::ranges::sort(ratios);
  state.counters["of_cp"] = ratios[ratios.size() / 2];
  state.SetBytesProcessed(state.iterations() * state.range(0) * state.range(1) * 1024);
}

void checkpoint_sync(benchmark::State& state) {
  compare(state, [](const FileStore& from, const FileStore& to) {
    invariant(CheckpointSync(from, to, {}).pass().checkpoints.at(0).delivery.is_safe(),
              "it is copied");
  });
}

void stage(benchmark::State& state) {
  compare(state, [](const FileStore& from, const FileStore& to) {
    invariant(stage_dataset(from, to, {}).has_value(), "it is copied");
  });
}

void settings(benchmark::internal::Benchmark* runs) {
  runs->ArgNames({"files", "kib"})->Iterations(5)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(checkpoint_sync)->Args({8, 131'072})->Args({1, 1'048'576})->Apply(settings);
BENCHMARK(stage)->Args({20'000, 16})->Apply(settings);

}  // namespace
}  // namespace railyard

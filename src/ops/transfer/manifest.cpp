// It uses the JSON library directly, since a dataset's manifest can list millions of files.
#include "ops/transfer/manifest.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace railyard {
namespace {

using Json = nlohmann::json;

// Sums and differences of these stay within 64 bits.
constexpr int64_t kMostBytes = int64_t{1} << 60;  // of all files together
constexpr int64_t kFurthestTimeUs = int64_t{1} << 57;
constexpr int64_t kMostNodes = 1'000'000;

int64_t integer_at(const Json& map, const char* key, int64_t least, int64_t most) {
  const Json& value = map.at(key);
  const bool fits = value.is_number_unsigned()
                        ? value.get<uint64_t>() <= static_cast<uint64_t>(most)
                        : value.is_number_integer();
  if (fits && value.get<int64_t>() >= least) return value.get<int64_t>();
  throw std::runtime_error(fmt::format("a value of `{}` is impossible", key));
}

int64_t time_at(const Json& map, const char* key) {
  return integer_at(map, key, -kFurthestTimeUs, kFurthestTimeUs);
}

// A name is any bytes, and JSON holds only Unicode.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte <= '~' && c != '%' && c != '"' && c != '\\';
    text += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text;
}

std::string unescaped(const Json& value) {
  const auto& text = value.get_ref<const std::string&>();
  std::string name;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const char* digits = text.data() + at + 1;
      if (at + 2 >= text.size() ||
          std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        throw std::runtime_error("a name has a stray `%`");
      }
      at += 2;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

std::string inner_path(const Json& value) {
  std::string path = unescaped(value);
  if (stays_inside(path) && !path.starts_with(kOwnFilePrefix)) return path;
  throw std::runtime_error(fmt::format("the path `{}` leaves its folder", abbreviate(path)));
}

std::string list_text(const StoredFiles& files, std::string_view checksum_key) {
  std::string text;
  for (const StoredFile& file : files) {
    text += fmt::format(R"({}    {{"path": "{}", "bytes": {}, "modified_us": {}, "{}": "{}"}})",
                        text.empty() ? "\n" : ",\n", escaped(file.path), file.bytes,
                        file.modified_us, checksum_key, escaped(file.checksum));
  }
  return '[' + text + ']';
}

StoredFiles read_list(const Json& list, const char* checksum_key) {
  StoredFiles files;
  int64_t room = kMostBytes;
  for (const Json& item : list.get_ref<const Json::array_t&>()) {
    files.push_back({inner_path(item.at("path")), integer_at(item, "bytes", 0, room),
                     time_at(item, "modified_us"), unescaped(item.at(checksum_key))});
    room -= files.back().bytes;
  }
  sort_by_path(files);
  if (std::ranges::adjacent_find(files, {}, &StoredFile::path) != files.end()) {
    throw std::runtime_error("it lists a path twice");
  }
  return files;
}

CopyManifest read_fields(const Json& root) {
  CopyManifest manifest{.files = read_list(root.at("files"), "xxh128")};
  if (std::ranges::any_of(manifest.files, [](const StoredFile& f) { return f.checksum.empty(); })) {
    throw std::runtime_error("a file has no checksum");
  }
  if (root.contains("objects")) manifest.objects = read_list(root["objects"], "md5");
  if (root.contains("save")) {
    const Json& save = root["save"];
    manifest.save = {unescaped(save.at("attempt")), time_at(save, "saved_us"),
                     time_at(save, "opened_us"), time_at(save, "closed_us")};
  }
  if (root.contains("part")) {
    const Json& part = root["part"];
    manifest.part = {inner_path(part.at("checkpoint")),
                     inner_path(part.at("store")),
                     time_at(part, "seen_us"),
                     part.at("trusted").get<bool>(),
                     static_cast<int>(integer_at(part, "nodes", 0, kMostNodes)),
                     read_list(part.at("shards"), "xxh128")};
  }
  if (root.contains("source")) manifest.source = unescaped(root["source"]);
  return manifest;
}

}  // namespace

std::string manifest_text(const CopyManifest& manifest) {
  std::string text =
      fmt::format("{{\n  \"kind\": \"manifest\",\n  \"format_version\": \"{}\",\n", kStoredFormat);
  if (!manifest.source.empty())
    text += fmt::format("  \"source\": \"{}\",\n", escaped(manifest.source));
  if (const SaveIdentity& save = manifest.save; save.saved_us != 0 || !save.attempt.empty()) {
    text += fmt::format(
        R"(  "save": {{"attempt": "{}", "saved_us": {}, "opened_us": {}, "closed_us": {}}},{})",
        escaped(save.attempt), save.saved_us, save.opened_us, save.closed_us, '\n');
  }
  if (const PartDetails& part = manifest.part; !part.store.empty()) {
    text += fmt::format(R"(  "part": {{"checkpoint": "{}", "store": "{}", "seen_us": {}, )"
                        R"("trusted": {}, "nodes": {}, "shards": {}}},{})",
                        escaped(part.checkpoint), escaped(part.store), part.seen_us, part.trusted,
                        part.nodes, list_text(part.shards, "xxh128"), '\n');
  }
  if (!manifest.objects.empty()) {
    text += fmt::format("  \"objects\": {},\n", list_text(manifest.objects, "md5"));
  }
  return text + fmt::format("  \"files\": {}\n}}\n", list_text(manifest.files, "xxh128"));
}

Result<CopyManifest> parse_manifest(std::string_view text, const std::string& place) {
  std::string cause;
  try {
    const Json root = Json::parse(text);
    const auto version = root.at("format_version").get<std::string>();
    if (auto readable = check_not_newer(version, place); !readable) return fail(readable.error());
    if (root.at("kind") == "manifest" && is_our_format(version)) return read_fields(root);
    cause = "its kind or its version is wrong";
  } catch (const Json::exception&) {
    cause = "it is cut short or garbled";
  } catch (const std::runtime_error& error) {
    cause = error.what();
  }
  return fail({.code = "bad-manifest",
               .subject = place,
               .message = "its manifest cannot be used: " + cause,
               .remedy = "copy the folder again"});
}

Result<CopyManifest> read_manifest(const std::string& path) {
  return read_bytes(path).and_then(
      [&](const std::string& text) { return parse_manifest(text, path); });
}

std::string pruned_record_text(const PrunedRecord& record) {
  return fmt::format(
      R"({{"kind": "pruned", "format_version": "{}", "through_step": {}, "pruned_us": {}}}{})",
      kStoredFormat, record.through_step, record.pruned_us, '\n');
}

PrunedRecord parse_pruned_record(std::string_view text) {
  std::string version;
  try {
    const Json root = Json::parse(text);
    version = root.at("format_version").get<std::string>();
    if (!is_our_format(version)) return {.version = version};
    return {integer_at(root, "through_step", 0, INT64_MAX), time_at(root, "pruned_us"), version};
  } catch (const std::exception&) {
    return {.version = version};
  }
}

}  // namespace railyard

#include "readers/terraform/terraform_file.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/terraform/document.h"

namespace railyard {
namespace {

// A module's address is repeated in each of its resources.
constexpr size_t kLongestAddress = 1024;

std::string key_of(const Value& index) {
  if (index.is_null()) return "";
  if (!index.is_text()) return fmt::format("[{}]", index.text());
  return fmt::format("[\"{}\"]",
                     replace_all(replace_all(index.text(), "\\", "\\\\"), "\"", "\\\""));
}

ResourceFate fate_of(const Value& change) {
  const auto does = [&](std::string_view action) {
    return std::ranges::count(member_of(change, "actions").items(), action, &Value::text) > 0;
  };
  if (does("create")) return does("delete") ? ResourceFate::kReplaced : ResourceFate::kCreated;
  if (does("forget")) return ResourceFate::kForgotten;
  return does("delete") ? ResourceFate::kDestroyed : ResourceFate::kKept;
}

class Collector {
 public:
  Collector(const TextStream& text, TerraformFile& file) : text_(text), file_(file) {}

  Result<void> status() const { return damage_ ? fail(*damage_) : Result<void>(); }

  // `planned_values` leads, as some tools that save plans rewrite `change.after`.
  void read_plan(const Value& plan) {
    const Value& planned = member_of(plan, "planned_values");
    expect_object(planned);
    read_module(member_of(planned, "root_module"), false);
    for (const Value& entry : list_at(plan, "resource_changes")) {
      if (member_of(entry, "deposed").is_null()) read_change(entry);
    }
    // Data sources that were read while planning are only here.
    read_module(member_of(member_of(member_of(plan, "prior_state"), "values"), "root_module"),
                true);
  }

  void read_module(const Value& module, bool data_only) {
    const Value& address = member_of(module, "address");
    for (const Value& entry : list_at(module, "resources")) {
      TerraformResource resource = named(entry, address, member_of(entry, "index"));
      if (data_only && (!resource.is_data || places_.contains(resource.address))) continue;
      resource.values = &member_of(entry, "values");
      resource.sensitive[0] = &member_of(entry, "sensitive_values");
      add(std::move(resource));
    }
    for (const Value& child : list_at(module, "child_modules")) read_module(child, data_only);
  }

  void read_raw_state(const Value& state) {
    for (const Value& entry : list_at(state, "resources")) {
      // Looked up once, and not for each instance.
      Value head = Value::map();
      head.set_location(entry.location());
      for (const char* key : {"module", "mode", "type", "name", "address"})
        head.set(key, member_of(entry, key));
      for (const Value& instance : list_at(entry, "instances")) {
        TerraformResource resource =
            named(head, member_of(head, "module"), member_of(instance, "index_key"));
        resource.location = place_of(instance);
        resource.values = &member_of(instance, "attributes");
        resource.sensitive[0] = &mask_of(member_of(instance, "sensitive_attributes"));
        add(std::move(resource));
      }
    }
  }

 private:
  void damaged(const Value& at, std::string_view cause) {
    if (!damage_) damage_ = not_terraform(text_, at.location().line, cause);
  }

  void expect_object(const Value& value) {
    if (!value.is_null() && !value.is_map()) damaged(value, "is damaged: an object belongs here");
  }

  const std::vector<Value>& list_at(const Value& map, std::string_view key) {
    const Value& list = member_of(map, key);
    expect_object(map);
    if (!list.is_null() && !list.is_list()) {
      damaged(list, fmt::format("is damaged: `{}` is not a list", key));
    }
    return list.items();
  }

  Location place_of(const Value& value) const {
    Location location = value.location();
    location.source = text_.here().source;
    return location;
  }

  // Terraform 0.12 left the module and the key out of `address`, so it is made from its parts.
  TerraformResource named(const Value& entry, const Value& module, const Value& index) {
    static const Value kNothing;
    TerraformResource resource{.values = &kNothing,
                               .unknown = &kNothing,
                               .sensitive = {&kNothing, &kNothing},
                               .location = place_of(entry)};
    if (damage_) return resource;
    resource.module = module.text();
    resource.key = key_of(index);
    resource.type = member_of(entry, "type").text();
    resource.is_data = member_of(entry, "mode").text() == "data";
    const std::string name = member_of(entry, "name").text();
    resource.block = fmt::format("{}{}.{}", resource.is_data ? "data." : "", resource.type, name);
    resource.address = member_of(entry, "address").text();
    const bool whole = !resource.address.empty() && resource.address.starts_with(resource.module) &&
                       (resource.key.empty() || resource.address.ends_with(']'));
    if (!whole) resource.address = resource.block_address() + resource.key;
    if (resource.type.empty() || (!whole && name.empty())) {
      damaged(entry, "is damaged: this resource has no `type` or no `name`");
    }
    if (resource.address.size() + resource.block.size() + resource.key.size() > kLongestAddress) {
      damaged(entry,
              fmt::format("has a resource's address over the limit of {} bytes", kLongestAddress));
    }
    return resource;
  }

  void add(TerraformResource resource) {
    expect_object(*resource.values);
    places_.emplace(resource.address, file_.resources.size());
    file_.resources.push_back(std::move(resource));
  }

  void read_change(const Value& entry) {
    const Value& change = member_of(entry, "change");
    TerraformResource changed =
        named(entry, member_of(entry, "module_address"), member_of(entry, "index"));
    const std::string address = changed.address;
    if (!places_.contains(address)) {
      changed.values = &member_of(change, "after");
      add(std::move(changed));
    }
    TerraformResource& resource = file_.resources[places_.at(address)];
    resource.fate = fate_of(change);
    resource.unknown = &member_of(change, "after_unknown");
    resource.sensitive[1] = &member_of(change, "after_sensitive");
  }

  // A path into an attribute hides all of that attribute.
  const Value& mask_of(const Value& paths) const {
    std::set<std::string> names;
    for (const Value& path : paths.items()) {
      names.insert(member_of(path.items().empty() ? path : path.items().front(), "value").text());
    }
    Value& mask = file_.trees->emplace_back(Value::map());
    for (const std::string& name : names) mask.add({name, true});
    return mask;
  }

  const TextStream& text_;
  TerraformFile& file_;
  std::map<std::string, size_t> places_;
  std::optional<Finding> damage_;
};

tl::unexpected<std::string> refusal(std::string cause) { return tl::unexpected(std::move(cause)); }

// What the document is, or why it cannot be read.
tl::expected<std::string, std::string> format_of(const Value& root) {
  const std::string version = member_of(root, "format_version").text();
  const bool is_plan =
      root.find("planned_values") != nullptr || root.find("resource_changes") != nullptr;
  if (is_plan || member_of(root, "values").find("root_module")) {
    if (version.empty() || version.starts_with("0.") || version.starts_with("1.")) {
      return is_plan ? "plan" : "state";
    }
    return refusal(
        fmt::format("has format version {}, and railyard reads 0.x and 1.x", abbreviate(version)));
  }
  if (root.find("encrypted_data")) return refusal("is encrypted");
  if (root.find("lineage") || root.find("terraform_version")) {
    const std::string state_version = member_of(root, "version").text();
    if (state_version == "4" && root.find("resources")) return "raw-state";
    if (!state_version.empty() && state_version != "4") {
      return refusal(fmt::format("is a state of version {}, and railyard reads version 4",
                                 abbreviate(state_version)));
    }
  }
  if (!version.empty() && root.entries().size() == 1) {
    return refusal("is an empty state, as `show -json` prints when it is given no plan");
  }
  return refusal("is neither a plan nor a state: it has no `planned_values` or `resources`");
}

}  // namespace

Result<TerraformFile> read_terraform(TextStream& text) {
  Result<Value> parsed = read_terraform_json(text);
  if (!parsed) return fail(std::move(parsed.error()));
  TerraformFile file{.location = text.at(0), .trees = std::make_unique<std::deque<Value>>()};
  const Value& root = file.trees->emplace_back(std::move(*parsed));
  const auto format = format_of(root);
  if (!format) return fail(not_terraform(text, root.location().line, format.error()));

  file.format = *format;
  file.format_version =
      member_of(root, *format == "raw-state" ? "version" : "format_version").text();
  file.terraform_version = member_of(root, "terraform_version").text();
  file.errored = member_of(root, "errored").boolean();
  file.partial = member_of(root, "complete").text() == "false";
  Collector collector(text, file);
  if (*format == "plan") {
    collector.read_plan(root);
  } else if (*format == "state") {
    collector.read_module(member_of(member_of(root, "values"), "root_module"), false);
  } else {
    collector.read_raw_state(root);
  }
  return collector.status().map([&] { return std::move(file); });
}

}  // namespace railyard

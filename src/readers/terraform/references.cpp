#include "readers/terraform/references.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "readers/terraform/address.h"
#include "readers/terraform/document.h"

namespace railyard {
namespace {

// Of one trace. This also ends a cycle, which only a damaged file has.
constexpr int kMostReferences = 200;
constexpr size_t kLongestName = 1024;

std::string within(std::string_view module, std::string_view name) {
  return fmt::format("{}{}{}", module, module.empty() ? "" : ".", name);
}

// Terraform follows `a.b[0].id` with `a.b[0]` and `a.b`.
bool only_repeats(std::string_view reference, std::string_view previous) {
  return previous.size() > reference.size() && previous.starts_with(reference) &&
         (previous[reference.size()] == '.' || previous[reference.size()] == '[');
}

}  // namespace

class TerraformReferences::Trace {
 public:
  // The resource or module call that an expression is written in.
  struct Scope {
    std::string module;
    std::string key;
    const Value* block;
  };

  explicit Trace(const TerraformReferences& index) : index_(index) {}

  ExpressionOrigin origin;

  // With `paired`, a resource with many instances stands for the one that has the scope's key.
  void follow(const Value& expression, const Scope& scope, bool paired = false) {
    if (const Value* constant = expression.find("constant_value")) {
      origin.constants.push_back(constant);
      return;
    }
    const std::vector<Value>& references = member_of(expression, "references").items();
    budget_ -= std::ssize(references);
    if (references.empty() || budget_ < 0) {
      origin.is_opaque = true;
      return;
    }
    paired = paired || std::ranges::any_of(references, [](const Value& reference) {
               return reference.text() == "each.key" || reference.text() == "count.index";
             });
    std::string previous;
    for (const Value& reference : references) {
      std::string text = reference.text();
      if (!only_repeats(text, previous)) follow_one(steps_of(text), scope, paired);
      previous = std::move(text);
    }
  }

 private:
  void follow_one(std::span<const AddressStep> steps, const Scope& scope, bool paired) {
    const std::string_view head = steps.size() < 2 ? "local" : steps[0].name;
    if (head == "local" || head == "self") {
      origin.is_opaque = true;
    } else if (head == "var") {
      follow_variable(steps, scope);
    } else if (head == "module") {
      follow_output(steps, scope);
    } else if (head == "each" && steps[1].name == "value") {
      follow(member_of(*scope.block, "for_each_expression"), scope, true);
    } else if (head == "data" && steps.size() > 2) {
      add_instances(fmt::format("data.{}.{}", steps[1].name, steps[2].name), steps[2].key, scope,
                    paired);
    } else if (head != "each" && head != "count" && head != "path" && head != "terraform") {
      add_instances(fmt::format("{}.{}", head, steps[1].name), steps[1].key, scope, paired);
    }
  }

  void add_constant(const Value* value, std::span<const AddressStep> steps) {
    for (const AddressStep& step : steps.subspan(2)) {
      if (value && value->is_map() && value->entries().size() <= kMostLinkedResources) {
        value = value->find(step.name);
      }
    }
    origin.is_opaque = origin.is_opaque || value == nullptr;
    if (value) origin.constants.push_back(value);
  }

  void follow_variable(std::span<const AddressStep> steps, const Scope& scope) {
    const std::string name(steps[1].name);
    const std::vector<AddressStep> path = steps_of(scope.module);
    if (path.size() < 2) {
      const auto given = index_.inputs_.find(name);
      add_constant(given == index_.inputs_.end() ? nullptr : given->second, steps);
      return;
    }
    const Value& argument = index_.declared(scope.module, "argument." + name);
    if (argument.is_null()) {
      // A default of null is left out.
      const Value& variable = index_.declared(scope.module, "var." + name);
      add_constant(variable.is_null() ? nullptr : &member_of(variable, "default"), steps);
      return;
    }
    const auto call = static_cast<size_t>(path[path.size() - 2].name.data() - scope.module.data());
    const std::string parent = scope.module.substr(0, call == 0 ? 0 : call - 1);
    follow(argument, {parent, std::string(path.back().key),
                      &index_.declared(parent, fmt::format("module.{}", path.back().name))});
  }

  void follow_output(std::span<const AddressStep> steps, const Scope& scope) {
    const std::string module =
        within(scope.module, fmt::format("module.{}{}", steps[1].name, steps[1].key));
    const Value& output =
        index_.declared(module, fmt::format("output.{}", steps.size() > 2 ? steps[2].name : ""));
    follow(member_of(output, "expression"), {module, "", &output});
  }

  void add_instances(const std::string& block, std::string_view key, const Scope& scope,
                     bool paired) {
    const std::string address = within(scope.module, block);
    auto found = index_.instances_.end();
    if (!key.empty() || paired) {
      found = index_.instances_.find(address + (key.empty() ? scope.key : std::string(key)));
    }
    if (found == index_.instances_.end() && key.empty()) found = index_.instances_.find(address);
    if (found == index_.instances_.end()) {
      // A block with a count of none gives nothing; any other should have been here.
      const Value& declaration = index_.declared(scope.module, block);
      const bool repeats = declaration.find("count_expression") != nullptr ||
                           declaration.find("for_each_expression") != nullptr;
      origin.is_opaque = origin.is_opaque || !repeats || index_.instances_.contains(address);
      return;
    }
    const size_t room = kMostLinkedResources - origin.resources.size();
    origin.is_opaque = origin.is_opaque || found->second.size() > room;
    std::ranges::copy(std::span(found->second).first(std::min(room, found->second.size())),
                      std::back_inserter(origin.resources));
  }

  const TerraformReferences& index_;
  int64_t budget_ = kMostReferences;
};

TerraformReferences::TerraformReferences(const TerraformFile& file) {
  index_module(member_of(member_of(file.document(), "configuration"), "root_module"), "");
  for (const Value::Entry& input : member_of(file.document(), "variables").entries()) {
    inputs_[input.key] = &member_of(input.value, "value");
  }
  for (const TerraformResource& resource : file.resources) {
    if (resource.is_leaving()) continue;
    const std::string address = resource.block_address();
    instances_[address].push_back(&resource);
    if (!resource.key.empty()) instances_[address + resource.key].push_back(&resource);
    for (const char* attribute : {"id", "arn", "name", "bucket", "default_security_list_id"}) {
      const std::string name = member_of(*resource.values, attribute).text();
      if (name.empty()) continue;
      TerraformResources& alike = names_[resource.type + ' ' + name];
      if (alike.empty() || alike.back() != &resource) alike.push_back(&resource);
    }
  }
}

void TerraformReferences::index_module(const Value& module, const std::string& prefix) {
  if (prefix.size() > kLongestName) return;
  for (const Value& resource : member_of(module, "resources").items()) {
    declarations_[prefix + member_of(resource, "address").text()] = &resource;
  }
  const auto index_all = [&](const Value& map, const std::string& stem) {
    if (stem.size() > kLongestName) return;
    for (const Value::Entry& entry : map.entries()) declarations_[stem + entry.key] = &entry.value;
  };
  index_all(member_of(module, "variables"), prefix + "var.");
  index_all(member_of(module, "outputs"), prefix + "output.");
  index_all(member_of(module, "module_calls"), prefix + "module.");
  for (const Value::Entry& call : member_of(module, "module_calls").entries()) {
    const std::string inner = fmt::format("{}module.{}.", prefix, call.key);
    index_all(member_of(call.value, "expressions"), inner + "argument.");
    index_module(member_of(call.value, "module"), inner);
  }
}

const Value& TerraformReferences::declared(const std::string& module, std::string_view name) const {
  std::string address;
  for (const AddressStep& step : steps_of(module)) address.append(step.name) += '.';
  const auto found = declarations_.find(address.append(name));
  return found == declarations_.end() ? member_of({}, "") : *found->second;
}

const Value& TerraformReferences::configuration_of(const TerraformResource& resource) const {
  return declared(resource.module, resource.block);
}

ExpressionOrigin TerraformReferences::origin_of(const Value& expression,
                                                const TerraformResource& resource) const {
  Trace trace(*this);
  trace.follow(expression, {resource.module, resource.key, &configuration_of(resource)});
  return std::move(trace.origin);
}

const TerraformResources& TerraformReferences::known_as(std::string_view type,
                                                        std::string_view text) const {
  static const TerraformResources none;
  const auto found = names_.find(fmt::format("{} {}", type, text));
  return found == names_.end() ? none : found->second;
}

}  // namespace railyard

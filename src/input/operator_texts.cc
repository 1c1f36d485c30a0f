#include "input/operator_texts.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "records/names.h"

namespace aclprof {
namespace {

// Releases differ in letter case, and in these prefixes.
std::string PlainName(absl::string_view name) {
  const std::string upper = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(name));
  return std::string(absl::StripPrefix(absl::StripPrefix(upper, "DT_"), "FORMAT_"));
}

// The inverse of one of the functions in records/names.h.
class Numbers {
 public:
  template <typename NameOf>
  Numbers(NameOf name_of, uint32_t unknown) : unknown_(unknown) {
    for (uint32_t value = 0; value <= UINT8_MAX; ++value) {
      by_name_.try_emplace(PlainName(std::string(name_of(value))), value);
    }
    by_name_.erase("");
  }

  uint32_t operator[](absl::string_view name) const {
    const auto found = by_name_.find(PlainName(name));
    return found != by_name_.end() ? found->second : unknown_;
  }

 private:
  absl::flat_hash_map<std::string, uint32_t> by_name_;
  uint32_t unknown_;
};

OperatorKind KindOf(std::string_view core) {
  static const Numbers kinds([](uint32_t value) { return NodeKindName(OperatorKind{value}); },
                             UINT8_MAX);
  if (absl::EqualsIgnoreCase(Absl(core), "HCCL")) return OperatorKind::kHccl;
  return OperatorKind{kinds[Absl(core)]};
}

Tensor TensorOf(absl::string_view shape, absl::string_view type, absl::string_view format) {
  constexpr uint32_t kUndefinedType = 28, kNullFormat = 42;
  static const Numbers types(TensorTypeName, kUndefinedType);
  static const Numbers formats(TensorFormatName, kNullFormat);
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(format, ':');
  uint32_t sub_format = 0;
  if (!absl::SimpleAtoi(parts.second, &sub_format)) sub_format = 0;
  Tensor tensor{.format = formats[parts.first] | sub_format << 8, .data_type = types[type]};
  size_t rank = 0;
  for (const absl::string_view text : absl::StrSplit(shape, ',')) {
    int64_t extent = 0;
    if (rank == std::size(tensor.shape) || !absl::SimpleAtoi(text, &extent)) break;
    tensor.shape[rank++] = static_cast<uint32_t>(extent);
  }
  return tensor;
}

void AddTensors(std::span<const std::string_view, 3> cells, bool outputs, Operator& op) {
  std::array<std::vector<absl::string_view>, 3> lists;
  size_t count = 0;
  for (size_t i = 0; i < lists.size(); ++i) {
    const absl::string_view cell = absl::StripSuffix(absl::StripPrefix(Absl(cells[i]), "\""), "\"");
    if (!cell.empty()) lists[i] = absl::StrSplit(cell, ';');
    count = std::max(count, lists[i].size());
  }
  for (auto& list : lists) list.resize(count);
  for (size_t i = 0; i < count; ++i) {
    op.tensors.push_back(TensorOf(lists[0][i], lists[1][i], lists[2][i]));
    op.tensors.back().is_output = outputs;
  }
}

}  // namespace

const Operator& OperatorTexts::Intern(const Cells& cells) {
  key_ = absl::StrCat(cells.blocks, ",", cells.mix_blocks);
  for (const std::string_view cell :
       {cells.name, cells.type, cells.core, cells.state, cells.hf32}) {
    key_.append(1, '\0').append(cell);
  }
  for (const std::string_view cell : cells.tensors) key_.append(1, '\0').append(cell);
  const Operator*& known = by_cells_[key_];
  if (known != nullptr) return *known;

  Operator op{.id = static_cast<uint32_t>(operators_.size()),
              .name = Keep(cells.name),
              .detailed = !cells.type.empty() || !cells.core.empty() || cells.blocks != 0,
              .type = Keep(cells.type),
              .kind = KindOf(cells.core),
              .blocks = cells.blocks,
              .mix_blocks = cells.mix_blocks,
              .hf32 = absl::EqualsIgnoreCase(Absl(cells.hf32), "YES"),
              .is_static = absl::EqualsIgnoreCase(Absl(cells.state), "static"),
              .has_hf32 = !cells.hf32.empty(),
              .has_state = !cells.state.empty()};
  AddTensors(std::span(cells.tensors).first<3>(), false, op);
  AddTensors(std::span(cells.tensors).last<3>(), true, op);
  known = &operators_.emplace_back(std::move(op));
  return *known;
}

Collective OperatorTexts::CollectiveOf(std::string_view display_name, std::string_view type) {
  // The name is followed by the group's last digits, an index and, in newer tables, an execution.
  std::string_view name = display_name;
  for (int numbers = 0; numbers < 3; ++numbers) {
    const size_t last = name.find_last_not_of("-0123456789");
    if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_') break;
    name = name.substr(0, last);
  }
  return {.name = Keep(name), .type = Keep(type), .given_name = Keep(display_name)};
}

const std::string& OperatorTexts::Keep(std::string_view text) {
  return *texts_.emplace(Absl(text)).first;
}

}  // namespace aclprof

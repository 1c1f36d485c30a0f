#include "arrow.h"

#include <utf8cpp/utf8.h>

#include <any>
#include <list>
#include <memory>

namespace aclprof::python {
namespace {

// What a schema or an array points to. A child has its own, since it can be moved out.
template <typename Struct>
struct Parts {
  static Owned<Struct> Finish(std::unique_ptr<Parts> parts, Struct value) {
    for (Owned<Struct>& child : parts->children) parts->addresses.push_back(child.get());
    value.n_children = std::ssize(parts->children);
    value.children = parts->addresses.data();
    value.dictionary = parts->dictionary ? parts->dictionary->get() : nullptr;
    value.private_data = parts.release();
    value.release = [](Struct* self) {
      delete static_cast<Parts*>(self->private_data);
      self->release = nullptr;
    };
    return Owned(value);
  }

  template <typename Container>
  const auto* Keep(Container container) {
    container.reserve(1);  // Even an empty buffer needs an address.
    return std::any_cast<Container&>(kept.emplace_back(std::move(container))).data();
  }

  std::vector<Owned<Struct>> children;
  std::vector<Struct*> addresses;
  std::optional<Owned<Struct>> dictionary;
  std::list<std::any> kept;
};
using ArrayParts = Parts<ArrowArray>;
using SchemaParts = Parts<ArrowSchema>;

Owned<ArrowSchema> MakeField(const char* format, const std::string& name,
                             std::unique_ptr<SchemaParts> parts = std::make_unique<SchemaParts>()) {
  constexpr int64_t kNullable = 2;
  const char* kept = parts->Keep(name);
  return SchemaParts::Finish(std::move(parts),
                             {.format = format, .name = kept, .flags = kNullable});
}

Owned<ArrowArray> MakeArray(std::unique_ptr<ArrayParts> parts, size_t rows, int64_t nulls,
                            std::vector<const void*> buffers) {
  const int64_t count = std::ssize(buffers);
  auto** kept = const_cast<const void**>(parts->Keep(std::move(buffers)));
  return ArrayParts::Finish(std::move(parts), {.length = static_cast<int64_t>(rows),
                                               .null_count = nulls,
                                               .n_buffers = count,
                                               .buffers = kept});
}

template <typename T>
Owned<ArrowArray> NumberArray(std::vector<T> values, auto is_null,
                              std::unique_ptr<ArrayParts> parts = std::make_unique<ArrayParts>()) {
  const size_t rows = values.size();
  const int64_t nulls = std::ranges::count_if(values, is_null);
  std::vector<uint8_t> valid(nulls == 0 ? 0 : (rows + 7) / 8);
  for (size_t row = 0; nulls != 0 && row < rows; ++row) {
    valid[row / 8] |= static_cast<uint8_t>(is_null(values[row]) ? 0 : 1 << row % 8);
  }
  std::vector<const void*> buffers = {nulls == 0 ? nullptr : parts->Keep(std::move(valid)),
                                      parts->Keep(std::move(values))};
  return MakeArray(std::move(parts), rows, nulls, std::move(buffers));
}

Owned<ArrowArray> TextArray(std::span<const std::string> texts, std::span<const int64_t> numbers) {
  std::vector<int64_t> offsets = {0};
  offsets.reserve(numbers.size() + 1);
  for (const int64_t number : numbers)
    offsets.push_back(offsets.back() + std::ssize(texts[number]));
  std::vector<char> bytes;
  bytes.reserve(offsets.back());
  for (const int64_t number : numbers)
    bytes.insert(bytes.end(), texts[number].begin(), texts[number].end());
  auto parts = std::make_unique<ArrayParts>();
  std::vector<const void*> buffers = {nullptr, parts->Keep(std::move(offsets)),
                                      parts->Keep(std::move(bytes))};
  return MakeArray(std::move(parts), numbers.size(), 0, std::move(buffers));
}

Owned<ArrowArray> DictionaryArray(std::span<const std::string> texts,
                                  std::span<const int64_t> numbers) {
  std::vector<int32_t> places(texts.size(), -1);
  std::vector<int64_t> used;
  std::vector<int32_t> indexes;
  indexes.reserve(numbers.size());
  for (const int64_t number : numbers) {
    if (places[number] < 0) {
      places[number] = static_cast<int32_t>(used.size());
      used.push_back(number);
    }
    indexes.push_back(places[number]);
  }
  auto parts = std::make_unique<ArrayParts>();
  parts->dictionary.emplace(TextArray(texts, used));
  return NumberArray(
      std::move(indexes), [](int32_t) { return false; }, std::move(parts));
}

}  // namespace

Owned<ArrowSchema> ExportSchema(const Layout& layout) {
  auto row = std::make_unique<SchemaParts>();
  if (!layout.compact) row->children.push_back(MakeField("U", "capture"));
  for (const schema::Column& column : layout.columns) {
    const char* format = column.type == schema::Type::kReal ? "g" : "l";
    auto parts = std::make_unique<SchemaParts>();
    if (column.type == schema::Type::kName) {
      format = layout.compact ? "i" : "U";
      if (layout.compact) parts->dictionary.emplace(MakeField("U", ""));
    }
    row->children.push_back(MakeField(format, column.name, std::move(parts)));
  }
  return MakeField("+s", "", std::move(row));
}

Owned<ArrowArray> ExportRows(Table& table, bool compact, const std::string& capture) {
  const size_t rows = table.rows();
  std::vector<std::string> texts;
  for (const std::string& text : table.texts().all()) texts.push_back(utf8::replace_invalid(text));
  auto batch = std::make_unique<ArrayParts>();
  if (!compact) {
    const std::string name = utf8::replace_invalid(capture);
    batch->children.push_back(TextArray({&name, 1}, std::vector<int64_t>(rows)));
  }
  for (Table::Column& column : table.columns()) {
    if (column.type == schema::Type::kReal) {
      column.reals.resize(rows, NAN);
      batch->children.push_back(
          NumberArray(std::move(column.reals), [](double x) { return std::isnan(x); }));
    } else if (column.type == schema::Type::kName) {
      batch->children.push_back((compact ? DictionaryArray : TextArray)(texts, column.wholes));
    } else {
      const auto is_null = [optional = column.optional](int64_t x) { return optional && x == -1; };
      batch->children.push_back(NumberArray(std::move(column.wholes), is_null));
    }
  }
  table.Clear();
  return MakeArray(std::move(batch), rows, 0, {nullptr});
}

}  // namespace aclprof::python

#include "report/roofline/roofline_output.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "records/names.h"
#include "report/layout.h"

namespace aclprof::report {
namespace {

struct OriginWords {
  const char* key;
  const char* phrase;
};

constexpr OriginWords kOriginWords[] = {
    {"unknown", ""},
    {"flag", "as given"},
    {"chip", "as the capture says"},
    {"counters", "the most that the counters show in use"},
    {"samples", "the highest in the HBM samples"},
    {"best_operator", "the best that an operator reached"},
};

const OriginWords& WordsOf(Roofline::Origin origin) {
  return kOriginWords[static_cast<size_t>(origin)];
}

std::string Rate(double value) {
  return value > 0 ? absl::StrFormat("%.*f", value < 9.95 ? 2 : value < 99.5 ? 1 : 0, value) : "";
}

// With what a flag overrides, so that a wrong unit shows.
std::string OriginPhrase(Roofline::Origin origin, double overridden) {
  return absl::StrCat(WordsOf(origin).phrase, overridden > 0 ? ", where the capture shows " : "",
                      Rate(overridden));
}

std::string PeaksSentence(const Roofline& roofline) {
  std::string text;
  if (roofline.peak_origin != Roofline::Origin::kUnknown) {
    absl::StrAppend(&text, "The peak is ", Rate(roofline.flops_per_ns() / 1000), " TFLOP/s");
    if (roofline.cores.cube != 0) {
      absl::StrAppendFormat(&text, " at 16 bits, from %d cube core(s) at %d MHz",
                            roofline.cores.cube, roofline.cores.top_mhz);
    }
    absl::StrAppend(&text, ", ", OriginPhrase(roofline.peak_origin, roofline.overridden.teraflops),
                    ". ");
  }
  if (roofline.peak_origin == Roofline::Origin::kBestOperator)
    text += "The chip's own can be far higher: give it with --peak-tflops. ";
  absl::StrAppend(&text, "Bandwidth is ", Rate(roofline.bytes_per_ns), " GB/s, ",
                  OriginPhrase(roofline.bandwidth_origin, roofline.overridden.gigabytes_per_second),
                  ".");
  if (roofline.bandwidth_origin == Roofline::Origin::kFlag)
    text += " An operator that runs from the cache can pass 100%.";
  if (roofline.cache_bytes_per_ns == 0) return text;
  return absl::StrCat(text, " Operators that fit in the cache are held to the best of their own, ",
                      Rate(roofline.cache_bytes_per_ns), " GB/s.");
}

bool IsComputeBound(const Roofline& roofline, const Footprint& work) {
  return roofline.ComputeNs(work) > roofline.MemoryNs(work);
}

void AppendStepShares(std::string& out, const Profile& profile, const Roofline& roofline,
                      size_t top) {
  TextTable table("Share of the peak by kind of step", {"cube", "bandwidth", "kind"});
  for (const StepKinds::Kind& kind : First(profile.kinds.kinds(), top)) {
    if (kind.work.bytes == 0) continue;
    table.Add(
        {kind.work.cube_cycles > 0 ? Percent(roofline.ComputeNs(kind.work), kind.ns.sum()) : "",
         Percent(roofline.MemoryNs(kind.work), kind.ns.sum()), kind.name});
  }
  table.AppendTo(out);
}

void AppendShapes(std::string& out, const Profile& profile, const Roofline& roofline,
                  const std::vector<const Shape*>& shapes, size_t top) {
  TextTable table("Operators by shape",
                  {"count", "total", "mean", "TFLOP/s", "GB/s", "of roof", "operator"});
  for (const Shape* shape : First(shapes, top)) {
    const double ns = shape->mean_ns();
    std::vector<std::string> row = {absl::StrCat(shape->count), Time(shape->ns), Time(ns)};
    if (shape->footprint && ns > 0) {
      const Footprint& work = *shape->footprint;
      row.insert(row.end(), {Rate(work.cube_cycles > 0 ? work.flops / ns / 1000 : 0),
                             Rate(work.bytes / ns), Percent(roofline.LeastNs(work), ns)});
    } else {
      row.insert(row.end(), {"", "", shape->footprint ? "" : "no formula"});
    }
    row.push_back(shape->Label(profile.costs));
    table.Add(std::move(row));
  }
  table.AppendTo(out, shapes.size());
}

void AppendUncounted(std::string& out, const Profile& profile,
                     const std::vector<const Shape*>& shapes, size_t top) {
  std::map<std::string, std::pair<double, uint64_t>> by_type;
  for (const Shape* shape : shapes) {
    if (shape->footprint) continue;
    auto& [ns, count] =
        by_type[shape->type.empty() ? profile.costs[shape->cost].name : shape->type];
    ns += shape->ns;
    count += shape->count;
  }
  std::vector<std::pair<std::string, std::pair<double, uint64_t>>> types(by_type.begin(),
                                                                         by_type.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  TextTable table("Operators with no formula for their shapes", {"count", "total", "type"});
  for (const auto& [type, sum] : First(types, top))
    table.Add({absl::StrCat(sum.second), Time(sum.first), type});
  table.AppendTo(out, types.size());
}

void WriteTensors(Json& json, const char* key, const Shape& shape, bool outputs) {
  std::vector<Tensor> tensors = shape.tensors;
  std::erase_if(tensors, [=](const Tensor& tensor) { return (tensor.is_output != 0) != outputs; });
  json.List(key, tensors, [&](const Tensor& tensor) {
    const std::span<const int32_t> extents = tensor.extents();
    json.Fields("shape", std::vector(extents.begin(), extents.end()), "data_type",
                TensorTypeName(tensor.data_type), "format", TensorFormatName(tensor.format));
  });
}

}  // namespace

void AppendRoofline(std::string& out, const Profile& profile, const Roofline& roofline,
                    size_t top) {
  const std::vector<const Shape*> shapes = profile.shapes.Ranked();
  if (std::ranges::all_of(shapes, [](const Shape* shape) { return shape->tensors.empty(); }))
    return;
  AppendShapes(out, profile, roofline, shapes, top);
  if (std::ranges::none_of(shapes, [](const Shape* s) { return s->footprint.has_value(); })) return;
  if (roofline.bytes_per_ns > 0) out += Wrap(PeaksSentence(roofline), "  ", "  ");
  AppendStepShares(out, profile, roofline, top);
  AppendUncounted(out, profile, shapes, top);
}

void WriteRoofline(Json& json, const Roofline& roofline) {
  const auto known = [](auto value) { return value > 0 ? std::optional(value) : std::nullopt; };
  json.Fields("roofline", [&] {
    json.Object([&] {
      json.Fields("peak_flops_per_s", known(roofline.flops_per_ns() * 1e9), "peak_from",
                  WordsOf(roofline.peak_origin).key);
      json.Fields("cube_cores", known(roofline.cores.cube), "mhz", known(roofline.cores.top_mhz));
      json.Fields("bytes_per_s", known(roofline.bytes_per_ns * 1e9), "bandwidth_from",
                  WordsOf(roofline.bandwidth_origin).key);
      json.Fields("cache_bytes_per_s", known(roofline.cache_bytes_per_ns * 1e9));
    });
  });
}

void WriteFootprint(Json& json, const Roofline& roofline, const std::optional<Footprint>& work,
                    double ns) {
  if (!work) {
    for (const char* key :
         {"flops", "bytes", "cube_share", "bandwidth_share", "peak_share", "limited_by"})
      json.Fields(key, std::nullopt);
    return;
  }
  json.Fields("flops", work->flops, "bytes", work->bytes);
  json.Fields("cube_share", roofline.ComputeNs(*work) / ns, "bandwidth_share",
              roofline.MemoryNs(*work) / ns, "peak_share", roofline.LeastNs(*work) / ns);
  json.Fields("limited_by", IsComputeBound(roofline, *work) ? "compute" : "memory");
}

void WriteShapes(Json& json, const Roofline& roofline, std::span<const Shape* const> shapes,
                 size_t top) {
  std::optional<Footprint> total;
  double counted_ns = 0;
  for (const Shape* shape : shapes) {
    if (!shape->footprint) continue;
    if (!total) total.emplace();
    total->Add(*shape->footprint, static_cast<double>(shape->count));
    counted_ns += shape->ns;
  }
  WriteFootprint(json, roofline, total, counted_ns);
  json.Fields("shape_count", shapes.size());
  json.List("shapes", First(shapes, top), [&](const Shape* shape) {
    json.Fields("label", shape->Inputs());
    WriteTensors(json, "inputs", *shape, false);
    WriteTensors(json, "outputs", *shape, true);
    json.Fields("blocks", shape->blocks, "count", shape->count, "total_ns", Json::Ns{shape->ns},
                "min_ns", Json::Ns{shape->min_ns}, "max_ns", Json::Ns{shape->max_ns});
    const std::string_view family = FamilyName(shape->formula);
    json.Fields("family", family.empty() ? std::nullopt : std::optional(family));
    WriteFootprint(json, roofline, shape->footprint, shape->mean_ns());
  });
}

}  // namespace aclprof::report

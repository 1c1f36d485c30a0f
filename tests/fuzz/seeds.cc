// Usage: fuzz_seeds DIRECTORY
// Records a few models on the simulator, and writes what each target starts from. ACLSIM_* apply,
// so further runs with other chips or faults add further seeds.
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "acl/acl_prof_ext.h"
#include "acl/acl_sim.h"
#include "ascend/layout/driver.h"
#include "base/file.h"
#include "capture/capture_reader.h"
#include "capture/chunk_encoder.h"
#include "capture/rings.h"
#include "capture/shared_rings.h"
#include "runtime/features/subscriptions/op_record.h"
#include "targets.h"

namespace aclprof::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr char kTable[] =
    "Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Block Dim,"
    "Mix Block Dim,Input Shapes,Input Data Types,Input Formats,aicore_time(us),aic_total_cycles,"
    "aic_mac_ratio,aiv_time(us),aiv_total_cycles,aiv_vec_ratio\n"
    "2,fc,MatMul,AI_CORE,100.2,10.5,24,0,\"\"\"8,4;4\"\"\",FLOAT;INT8,ND;ND,9,388800,0.5,0,0,0\n"
    "2,attend,Flash,MIX_AIC,120,30,20,40,N/A,N/A,N/A,25,900000,0.3,25,1800000,0.6\n"
    "N/A,hcom_allReduce__271_0_1,hcom_allReduce_,HCCL,150,40,0,0,N/A,N/A,N/A,,,,,,\n"
    "3,cast,Cast,AI_CPU,160,50,1,0,N/A,N/A,N/A,,,,,,\n";

void Check(aclError error) { Require(error == ACL_SUCCESS, aclprofxGetLastError()); }

std::string Contents(const fs::path& path) {
  return std::string(MappedFile::Open(path).value().text());
}

void Save(const fs::path& folder, uint8_t lead, std::string_view rest) {
  static int count = 0;
  const fs::path path = folder / absl::StrCat("seed-", getpid(), "-", ++count);
  const std::string seed = static_cast<char>(lead) + std::string(rest);
  Require(CreateDirectories(folder).ok() && WriteFile(path, seed).ok(), "seeds can be written");
}

struct Pieces : Column {
  void Add(Piece piece, Bytes body) {
    Number(static_cast<uint8_t>(piece));
    Blob(body);
  }

  // Without the second copy of a state chunk.
  void AddChunks(Bytes segment) {
    ChunkUnpacker unpacker;
    ChunkHeader last{};
    while (const std::optional<ChunkHeader> header = HeaderAt(segment)) {
      if (header->stored_bytes > segment.size() - sizeof(*header)) break;
      const StoredChunk chunk{*header, segment.subspan(sizeof(*header), header->stored_bytes)};
      segment = segment.subspan(sizeof(*header) + header->stored_bytes);
      if (std::exchange(last, *header) == *header) continue;
      const bool data = last.kind == ChunkKind::kData;
      if (data) Add(Piece::kProgress, BytesOf(last.progress_ns));
      Add(data ? Piece::kData : Piece::kState, unpacker.Unpack(chunk).value());
    }
  }

  void AddRings(Bytes file) {
    Add(Piece::kRingsPage, file.first(sizeof(rings::RingsHeader)));
    for (size_t at = rings::kPageBytes; at < file.size(); at += rings::kPageBytes) {
      const uint32_t used = Load<rings::PageHeader>(&file[at]).committed;
      if (used != 0) Add(Piece::kRingsPage, file.subspan(at, sizeof(rings::PageHeader) + used));
    }
  }
};

// Gives reports and channel bytes as they came from CANN and the driver, and the rest as state.
class WireSeed : public ChunkEncoder {
 public:
  void OnReport(reporter::Call call, bool persistent, Bytes record) override {
    Add(Piece::kReport, {static_cast<uint8_t>(static_cast<int>(call) + 4 * persistent)}, record);
  }
  void OnChannel(uint32_t device, driver::Channel channel, Bytes records) override {
    Add(Piece::kRead, {static_cast<uint8_t>(device), static_cast<uint8_t>(channel)}, records);
  }
  void OnProgress(int64_t host_ns) override { pieces.Add(Piece::kProgress, BytesOf(host_ns)); }

  Pieces pieces;

 private:
  void Add(Piece piece, std::vector<uint8_t> body, Bytes rest) {
    pieces.AddChunks(AsBytes(CutState()));
    body.insert(body.end(), rest.begin(), rest.end());
    pieces.Add(piece, body);
  }
};

void RunModel(std::string_view text) {
  uint32_t model = 0;
  uint32_t range = 0;
  aclmdlDataset* no_data = aclmdlCreateDataset();
  void* stamp = aclprofCreateStamp();
  Check(aclprofSetStampTraceMessage(stamp, "step", 4));
  Check(aclprofRangeStart(stamp, &range));
  Check(aclmdlLoadFromMem(text.data(), text.size(), &model));
  Check(aclprofPush(stamp));
  Check(aclmdlExecute(model, no_data, no_data));
  Check(aclprofMark(stamp));
  Check(aclprofPop());
  Check(aclprofRangeStop(range));
  Check(aclmdlUnload(model));
  aclprofDestroyStamp(stamp);
  aclmdlDestroyDataset(no_data);
}

std::string RingsOfRunningCapture(const fs::path& capture) {
  const CaptureInfo info = OpenCapture(capture).value()->info();
  return FindSharedRings(info, /*even_if_recording=*/true).value().file;
}

void SeedFromRun(std::string_view model, const fs::path& out) {
  Check(aclprofxStartCapture(out.c_str()));
  const fs::path capture = aclprofxGetCapturePath();
  RunModel(model);
  Pieces killed;
  killed.AddChunks(AsBytes(Contents(capture / SegmentName(0))));
  killed.AddRings(AsBytes(RingsOfRunningCapture(capture)));
  Check(aclprofxStopCapture());

  const std::string segment = Contents(capture / SegmentName(0));
  Pieces whole;
  whole.AddChunks(AsBytes(segment));
  Pieces packed;
  packed.Add(Piece::kSegmentBytes, AsBytes(segment));
  WireSeed wire;
  Require(OpenCapture(capture).value()->Read(wire, {}).ok(), "the capture can be read");
  fs::remove_all(capture);

  Save(out / "capture", kThroughFiles, AsText(packed.bytes()));
  for (const uint8_t options : {0, kOrdered | 0, kOrdered | kThroughFiles}) {
    Save(out / "capture", options, AsText(whole.bytes()));
    Save(out / "capture", options, AsText(killed.bytes()));
  }
  for (const uint8_t options : {0, 1}) Save(out / "wire", options, AsText(wire.pieces.bytes()));
}

void MakeSeeds(const fs::path& out) {
  const fs::path source = ACLPROF_SOURCE_DIR;
  const std::string kinds = Contents(source / "tests/sim/models/fifteen_kinds.pbtxt");
  const std::string ranks = Contents(source / "examples/models/data_parallel.pbtxt");
  for (const std::string& model : {kinds, ranks, std::string(kTable)}) {
    Save(out / "model", 0, model);
  }
  const OpRecord record{.key = uint64_t{2} << OpRecord::kSequenceBits | 1, .duration_ns = 1000};
  Save(out / "getters", 0, AsText(BytesOf(record).subspan(1)));

  Check(aclprofxSetOption("memory_limit", "4MB"));
  Check(aclprofxSetOption("step_range", "step"));
  Check(aclprofxSetOption("flags",
                          "acl_api,task_time,aicore_metrics,aicpu,l2cache,hccl_trace,"
                          "training_trace,msproftx,runtime_api,task_memory"));
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  SeedFromRun(kTable, out);
  SeedFromRun(kinds, out);
}

}  // namespace
}  // namespace aclprof::fuzz

int main(int argc, char** argv) {
  aclprof::fuzz::Require(argc == 2, "the one argument is a directory");
  aclprof::fuzz::MakeSeeds(argv[1]);
}

#include "records/names.h"

#include <array>
#include <span>

#include "absl/strings/str_cat.h"

namespace aclprof {
namespace {

using Names = std::span<const std::string_view>;

std::string NameOrNumber(Names names, uint32_t value) {
  const std::string_view name = NameAt(names, value);
  return name.empty() ? absl::StrCat(value) : std::string(name);
}

std::string_view HcclName(Names names, uint32_t value) {
  if (value == 255) return "RESERVED";
  if (value == UINT32_MAX) return "INVALID_TYPE";
  return NameAt(names, value);
}

}  // namespace

std::string_view NodeKindName(OperatorKind kind) {
  static constexpr std::string_view kNames[] = {
      "AI_CORE",   "AI_CPU",  "AI_VECTOR_CORE", "WRITE_BACK",    "MIX_AIC", "MIX_AIV",
      "FFTS_PLUS", "DSA_SQE", "DVPP",           "COMMUNICATION", "FUSION",  "INVALID"};
  const auto value = static_cast<uint32_t>(kind);
  if (kind == OperatorKind::kHostCpu) return "CPU";
  return value == 256 ? "HCCL_AI_CPU" : NameAt(kNames, value);
}

std::string_view LevelName(uint16_t level) {
  switch (level) {
    case kLevelRuntime:
      return "runtime";
    case kLevelHccl:
      return "communication";
    case kLevelAicpu:
      return "aicpu";
    case kLevelNode:
      return "node";
    case kLevelModel:
      return "model";
    case kLevelAcl:
      return "acl";
    default:
      return {};
  }
}

std::string_view CopyDirectionName(uint32_t direction) {
  static constexpr std::string_view kNames[] = {
      "host to host",   "host to device",        "device to host",    "device to device",
      "managed memory", "addr device to device", "host to device ex", "device to host ex"};
  return NameAt(kNames, direction);
}

// clang-format off
std::string TensorTypeName(uint32_t data_type) {
  static constexpr std::string_view kNames[] = {
      "FLOAT", "FLOAT16", "INT8", "INT32", "UINT8", "", "INT16", "UINT16", "UINT32", "INT64",
      "UINT64", "DOUBLE", "BOOL", "STRING", "DUAL_SUB_INT8", "DUAL_SUB_UINT8", "COMPLEX64",
      "COMPLEX128", "QINT8", "QINT16", "QINT32", "QUINT8", "QUINT16", "RESOURCE", "STRING_REF",
      "DUAL", "DT_VARIANT", "DT_BF16", "DT_UNDEFINED", "DT_INT4", "DT_UINT1", "DT_INT2", "DT_UINT2",
      "DT_COMPLEX32", "DT_HIFLOAT8", "DT_FLOAT8_E5M2", "DT_FLOAT8_E4M3FN", "DT_FLOAT8_E8M0",
      "DT_FLOAT6_E3M2", "DT_FLOAT6_E2M3", "DT_FLOAT4_E2M1", "DT_FLOAT4_E1M2"};
  return NameOrNumber(kNames, data_type);
}

uint32_t TensorTypeBits(uint32_t data_type) {
  static constexpr uint8_t kBits[] = {
      32, 16, 8, 32, 8, 0, 16, 16, 32, 64, 64, 64, 8, 0, 8, 8, 64, 128, 8, 16, 32, 8, 16, 0, 0, 0, 0,
      16, 0, 4, 1, 2, 2, 32, 8, 8, 8, 8, 6, 6, 4, 4};
  return data_type < std::size(kBits) ? kBits[data_type] : 0;
}

uint32_t HcclDataTypeBytes(uint32_t data_type) {
  static constexpr uint8_t kBytes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};
  return data_type < std::size(kBytes) ? kBytes[data_type] : 0;
}

std::string TensorFormatName(uint32_t format) {
  static constexpr std::string_view kNames[] = {
      "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW",
      "FRACTAL_DECONV", "C1HWNC0", "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS",
      "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN", "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN",
      "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS",
      "HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT",
      "HASHTABLE_LOOKUP_HITS", "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW",
      "DHWCN", "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC", "DHWNC", "FRACTAL_Z_3D_TRANSPOSE",
      "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL", "ND_RNN_BIAS", "FRACTAL_ZN_RNN",
      "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO"};
  std::string name = NameOrNumber(kNames, format & 0xFF);
  if (const uint32_t sub = format >> 8 & 0xFFFF; sub != 0) absl::StrAppend(&name, ":", sub);
  return name;
}

std::string_view HcclDataTypeName(uint32_t data_type) {
  static constexpr std::string_view kNames[] = {
      "INT8", "INT16", "INT32", "FP16", "FP32", "INT64", "UINT64", "UINT8", "UINT16", "UINT32",
      "FP64", "BFP16", "INT128", "", "HIF8", "FP8E4M3", "FP8E5M2", "FP8E8M0"};
  return HcclName(kNames, data_type);
}
// clang-format on

std::string_view HcclLinkName(uint32_t link) {
  static constexpr std::string_view kNames[] = {"ON_CHIP", "HCCS",          "PCIE", "ROCE", "SIO",
                                                "HCCS_SW", "STANDARD_ROCE", "UB",   "UBoE"};
  return HcclName(kNames, link);
}

std::string_view HcclTransportName(uint32_t transport) {
  static constexpr std::string_view kNames[] = {"SDMA", "RDMA", "LOCAL", "UB", "ROCE"};
  return HcclName(kNames, transport);
}

std::string_view HcclRdmaKindName(uint32_t kind) {
  static constexpr std::string_view kNames[] = {"RDMA_SEND_NOTIFY", "RDMA_SEND_PAYLOAD"};
  return HcclName(kNames, kind);
}

std::string HcclAlgorithmName(uint64_t phases) {
  static constexpr std::string_view kNames[] = {"NONE", "MESH",     "RING",     "NB",  "HD",
                                                "NHR",  "PIPELINE", "PAIRWISE", "STAR"};
  if (phases > 0xFFFF) return absl::StrCat(phases);
  std::string name;
  for (; phases != 0; phases >>= 4) {
    if ((phases & 0xF) == 0) continue;
    absl::StrAppend(&name, name.empty() ? "" : "-", NameOrNumber(kNames, phases & 0xF));
  }
  return name.empty() ? "NONE" : name;
}

}  // namespace aclprof

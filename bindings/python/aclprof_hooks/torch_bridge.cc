// Passes PyTorch's RecordFunction callbacks on to libaclprof.so. PyTorch's C++ interface differs
// between its builds, so bridge.py compiles this file on the user's machine. It links only to
// PyTorch, and so declares the little that it needs of acl_prof_ext.h itself.
#include <ATen/core/TensorBase.h>
#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace {

struct TensorInfo {  // aclprofxTensor
  uint32_t is_output;
  uint32_t format;
  uint32_t data_type;
  uint32_t shape[8];
};

struct Profiler {
  int (*stamps_are_on)();
  int (*push_operator)(const char* name, const TensorInfo* inputs, size_t count, int on_cpu);
  int (*pop)();
  void* (*create_stamp)();
  int (*set_message)(void* stamp, const char* message, uint32_t bytes);
  void (*destroy_stamp)(void* stamp);
  int (*start_range)(void* stamp, uint32_t* id);
  int (*stop_range)(uint32_t id);
} g_profiler;

// As aclDataType.
uint32_t DataTypeOf(c10::ScalarType type) {
  constexpr uint32_t kUndefined = 28;
  // clang-format off
  switch (type) {
    case c10::ScalarType::Float: return 0;
    case c10::ScalarType::Half: return 1;
    case c10::ScalarType::Char: return 2;
    case c10::ScalarType::Int: return 3;
    case c10::ScalarType::Byte: return 4;
    case c10::ScalarType::Short: return 6;
    case c10::ScalarType::Long: return 9;
    case c10::ScalarType::Double: return 11;
    case c10::ScalarType::Bool: return 12;
    case c10::ScalarType::ComplexFloat: return 16;
    case c10::ScalarType::ComplexDouble: return 17;
    case c10::ScalarType::BFloat16: return 27;
    case c10::ScalarType::Float8_e5m2: return 35;
    case c10::ScalarType::Float8_e4m3fn: return 36;
    default: return kUndefined;
  }
  // clang-format on
}

struct Inputs {
  void Add(const c10::IValue& value) {
    if (value.isTensor()) {
      Add(*value.unsafeToTensorImpl());
    } else if (value.isDevice()) {
      on_cpu &= value.toDevice().is_cpu();
    } else if (value.isTensorList()) {
      for (const c10::IValue& member : value.toListRef()) Add(*member.unsafeToTensorImpl());
    }
  }

  void Add(const c10::TensorImpl& tensor) {
    if (&tensor == c10::UndefinedTensorImpl::singleton()) return;
    // Asked for its shape, any other kind of tensor can run Python or throw.
    const bool is_plain =
        !tensor.is_python_dispatch() && !tensor.has_symbolic_sizes_strides() && !tensor.is_nested();
    on_cpu &= tensor.key_set().has_backend(c10::BackendComponent::CPUBit) &&
              !tensor.key_set().has_backend(c10::BackendComponent::MetaBit);
    if (count == std::size(tensors)) return;
    TensorInfo& info = tensors[count++] = {0, 0, DataTypeOf(tensor.dtype().toScalarType()), {}};
    if (!is_plain) return;
    const c10::IntArrayRef sizes = tensor.sizes();
    for (size_t i = 0; i < std::min(sizes.size(), std::size(info.shape)); ++i) {
      info.shape[i] = static_cast<uint32_t>(std::min<int64_t>(sizes[i], UINT32_MAX));
    }
  }

  TensorInfo tensors[20];
  size_t count = 0;
  bool on_cpu = true;
};

// A record_function block or an asynchronous operator, which can end in any order and on any
// thread.
struct StartedRange : at::ObserverContext {
  uint32_t id = 0;
};

bool Nests(const at::RecordFunction& function) {
  return function.scope() != at::RecordScope::USER_SCOPE && !function.isAsync();
}

std::unique_ptr<at::ObserverContext> StartRange(const char* name) {
  constexpr size_t kMaxMessageBytes = 1024;
  auto range = std::make_unique<StartedRange>();
  void* stamp = g_profiler.create_stamp();
  g_profiler.set_message(stamp, name, strnlen(name, kMaxMessageBytes));
  if (g_profiler.start_range(stamp, &range->id) != 0) range.reset();
  g_profiler.destroy_stamp(stamp);
  return range;
}

std::unique_ptr<at::ObserverContext> OnStart(const at::RecordFunction& function) {
  if (g_profiler.stamps_are_on() == 0) return nullptr;
  if (!Nests(function)) return StartRange(function.name());
  Inputs inputs;
  for (const c10::IValue& value : function.inputs()) inputs.Add(value);
  g_profiler.push_operator(function.name(), inputs.tensors, inputs.count, inputs.on_cpu ? 1 : 0);
  return nullptr;
}

// If stamps came on during the operator, nothing is pushed, and the pop is refused.
void OnEnd(const at::RecordFunction& function, at::ObserverContext* context) {
  if (context != nullptr) {
    g_profiler.stop_range(static_cast<StartedRange*>(context)->id);
  } else if (Nests(function)) {
    g_profiler.pop();
  }
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void AttachToTorch(const Profiler* profiler) {
  using Scope = at::RecordScope;
  g_profiler = *profiler;
  at::addGlobalCallback(at::RecordFunctionCallback(OnStart, OnEnd)
                            .needsInputs(true)
                            .scopes({Scope::FUNCTION, Scope::BACKWARD_FUNCTION,
                                     Scope::TORCHSCRIPT_FUNCTION, Scope::USER_SCOPE}));
}

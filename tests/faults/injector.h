// Fails the calls that libaclprof.so makes for memory, mappings, threads and files, by taking their
// place. The calls of the simulator and of the test go through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace aclprof::test {

// Fails the call with this number, counted from 1 and from now, and if `lasting` every later one.
void StartFailing(uint64_t call, bool lasting);
// Returns how many calls the library has made since the start.
uint64_t StopFailing();

// The library's blocks, allocated since StartFailing, that nothing in it points to any more: their
// sizes, by the number of the call. None of its threads may be running.
std::map<uint64_t, size_t> LeakedBlocks();

}  // namespace aclprof::test

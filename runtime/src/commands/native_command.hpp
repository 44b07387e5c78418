#pragma once

namespace dpcxx::runtime {

class Timeline;

/// That of the native command whose function this thread is in, or null.
Timeline *timelineOfNativeCommand();

} // namespace dpcxx::runtime

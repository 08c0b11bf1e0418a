#pragma once

#include "run/lane.hpp"

namespace gantry {

using Lanes = std::deque<Lane>;

// One lane, or with `all_devices` one for each piece of hardware, each starting at its own device.
void add_sweep_lanes(Lanes& lanes, const Setup& setup, Monitor& monitor);

// Runs this process's share of the items. Throws at the end if any of them failed.
void run_sweep(const Setup& setup, Lanes& lanes, OutputPaths& paths, Monitor& monitor);

}  // namespace gantry

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace gantry::lang {

class Object;
class Value;

// Makes what a name stands for when the job supplies it, as it does a kernel of the user's own.
// It is called with null as a run starts, and again with any `def` of that name in the program.
using ForeignFunction = std::function<std::shared_ptr<Object>(const Value* definition)>;
using ForeignFunctions = std::map<std::string, ForeignFunction>;

}  // namespace gantry::lang

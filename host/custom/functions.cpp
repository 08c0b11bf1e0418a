#include "custom/functions.hpp"

#include "base/path.hpp"
#include "custom/kernel.hpp"
#include "custom/offer.hpp"
#include "lang/library/library.hpp"
#include "lang/values/session.hpp"

namespace gantry::custom {
namespace {

// All that may serve one name, but the program's `def`.
struct Providers {
    std::string name;
    std::optional<Kernel> kernel;
    // Checked only when called, so that a faulty plugin harms no job that does not use it.
    std::vector<std::pair<std::shared_ptr<Plugin>, JsonNode>> entries;

    // By the kind of device.
    [[nodiscard]] std::map<std::string, Offer> offers() const {
        std::map<std::string, Offer> offers;
        for (const auto& [plugin, entry] : entries) {
            const Offer offer(plugin, entry);
            if (const auto [first, is_new] = offers.emplace(offer.device(), offer); !is_new) {
                refuse("both ", to_utf8(first->second.plugin().file()), " and ",
                       to_utf8(plugin->file()), " offer ", name, " for ", offer.device(),
                       "; remove or disable one of them");
            }
        }
        return offers;
    }
};

class Function final : public lang::Object {
public:
    Function(std::shared_ptr<const Providers> providers, const lang::Value* definition)
        : providers_(std::move(providers)) {
        if (definition != nullptr) {
            definition_ = *definition;
        }
    }

    [[nodiscard]] std::string description() const override { return "a function"; }

    lang::Value call(lang::Arguments arguments) override {
        const Device& device = lang::session().backend().device();
        if (launch_kernel(arguments) || launch_offer(device, arguments)) {
            return {};
        }
        const std::string& name = providers_->name;
        if (!definition_) {
            fail(Fault::device_unfit, name, " has no code that ", device.traits().id,
                 " can run; a `def ", name, "` in the program would serve it");
        }
        lang::Value result = lang::library::call(*definition_, std::move(arguments));
        if (providers_->kernel && !result.is<lang::None>()) {
            refuse("`def ", name, "` returns a value, which the kernel cannot; assign to an ",
                   "\"out\" array instead, as in y[...] = x");
        }
        return result;
    }

private:
    [[nodiscard]] bool launch_kernel(const lang::Arguments& arguments) const {
        const std::optional<Kernel>& kernel = providers_->kernel;
        return kernel && kernel->launch(Call(providers_->name, kernel->signature(), arguments));
    }

    bool launch_offer(const Device& device, const lang::Arguments& arguments) {
        if (!offers_) {
            offers_ = providers_->offers();
        }
        const std::string& id = device.traits().id;
        const auto found = is_dry(device) && !definition_
                               ? offers_->begin()
                               : offers_->find(id.substr(0, id.find(':')));
        if (found == offers_->end()) {
            return false;
        }
        found->second.launch(Call(providers_->name, found->second.signature(), arguments));
        return true;
    }

    std::shared_ptr<const Providers> providers_;
    std::optional<lang::Value> definition_;
    std::optional<std::map<std::string, Offer>> offers_;
};

}  // namespace

lang::ForeignFunctions foreign_functions(const std::optional<JsonNode>& kernels,
                                         const std::filesystem::path& folder, bool fast_math,
                                         const Registry& registry) {
    std::map<std::string, Providers> by_name;
    if (kernels) {
        const Watch watch = registry.plugins().empty() ? Watch{} : registry.plugins()[0]->watch();
        for (const JsonNode& kernel : kernels->members()) {
            by_name[kernel.key()].kernel.emplace(kernel, folder, fast_math, watch);
        }
    }
    for (const std::string& name : registry.names()) {
        if (const std::shared_ptr<Plugin> plugin = registry.first_of(name)) {
            for (const JsonNode& entry : Offer::entries_of(*plugin)) {
                by_name[entry.key()].entries.emplace_back(plugin, entry);
            }
        }
    }
    lang::ForeignFunctions functions;
    for (auto& [name, providers] : by_name) {
        providers.name = name;
        functions[name] = [shared = std::make_shared<const Providers>(std::move(providers))](
                              const lang::Value* definition) {
            return std::make_shared<Function>(shared, definition);
        };
    }
    return functions;
}

}  // namespace gantry::custom

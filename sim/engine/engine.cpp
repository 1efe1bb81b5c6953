// The bridge to SimGrid. There are no actors: everything happens in timers of the main context, so
// no exception ever crosses C code, and no chip needs a host. Links are made on first use, and have
// no latency: with it, CM02 would give long routes a smaller share.
#include "sim/engine/engine.h"

#include <simgrid/kernel/Timer.hpp>
#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/version.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>
#include <map>
#include <memory>

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;
using simgrid::kernel::resource::Action;
using simgrid::kernel::timer::Timer;
using Links = std::vector<engine_link *>;
using Route = std::vector<simgrid::kernel::resource::StandardLinkImpl *>;

struct engine_link {
    double bytes_per_s = 0;
    s4u::Link *shared = nullptr; // made when flows first meet on it
    engine_flow *lone = nullptr; // only until then
    int lone_uses = 0;
};

// A flow that is alone on its links shares nothing, so a timer ends it. It becomes a Comm if
// another joins it. Where flows have met once they are likely to again, so there each is a Comm
// from the start.
struct engine_flow {
    enum class State { idle, alone, moving, arrived, cancelled };

    State state = State::idle;
    s4u::CommPtr comm;
    Links links;             // only if it may have to be sent again
    double unsent_bytes = 0; // beyond the piece in flight
    double lone_bytes_per_s = 0;
    double lone_end_s = 0;
    engine_callback *callback = nullptr;
    void *context = nullptr;
};

namespace
{

// SimGrid's sizes are whole numbers, so it is given fractions of bytes, in pieces that fit 64 bits.
constexpr double units_per_byte = 1024;
constexpr double largest_piece_bytes = 0x1p52;

// Ends that are this close happen together.
constexpr double precision_s = 1e-13;

// All flows join the same two hosts. The zone answers with whatever route the next flow wants,
// since SimGrid's own torus cannot route round a fault.
class Zone : public routing::NetZoneImpl
{
public:
    explicit Zone(const std::string &name) : NetZoneImpl(name)
    {
    }

    void offer(const Route *route)
    {
        route_ = route;
    }

#if SIMGRID_VERSION_MAJOR < 4 // which renamed these
    s4u::Host *add_host(const std::string &name, const std::vector<double> &speeds)
    {
        return create_host(name, speeds);
    }

    s4u::Link *add_link(const std::string &name, const std::vector<double> &bandwidths)
    {
        return create_link(name, bandwidths);
    }
#endif

private:
    void get_local_route(const routing::NetPoint * /*from*/, const routing::NetPoint * /*to*/,
                         routing::Route *into, double * /*latency*/) override
    {
        into->link_list_ = *route_;
    }

    const Route *route_ = nullptr;
};

struct Bridge {
    s4u::Engine *engine = nullptr;
    Zone *world = nullptr;
    Zone *link_factory = nullptr; // never sealed, so that it can still make links
    s4u::Host *source = nullptr;
    s4u::Host *sink = nullptr;
    Route failed_route;
    Links next_links;
    Route next_route;
    std::deque<engine_link> links;
    long shared_links = 0;

    // A deque would allocate now and then, and spoil the strides that execution.c counts on.
    std::vector<std::unique_ptr<engine_flow>> flows;
    std::vector<engine_flow *> idle;
    std::vector<engine_flow *> ended;
    std::map<double, std::vector<engine_flow *>> lone_ends; // some have since been joined
    std::vector<Action *> spent;
    bool has_doubling_timer = false;
    bool stopped = false;
};

// Never destroyed: tearing a platform down takes time and gains nothing.
Bridge *bridge = nullptr;

const Route *route_of(const Links &links)
{
    bridge->next_route.clear();
    for (engine_link *link : links) {
        if (link->shared == nullptr)
            link->shared = bridge->link_factory->add_link(std::to_string(bridge->shared_links++),
                                                          {link->bytes_per_s * units_per_byte});
        bridge->next_route.push_back(link->shared->get_impl());
    }
    return &bridge->next_route;
}

void leave_lone_links(const engine_flow *flow)
{
    for (engine_link *link : flow->links)
        if (link->lone == flow)
            link->lone = nullptr;
}

// SimGrid adds the time to the next event to its clock. That sum is exact only if the clock at most
// doubles, and a flow whose end is overshot by one bit never ends. So stop at each doubling.
void stop_at_next_doubling()
{
    bridge->has_doubling_timer = bridge->idle.size() < bridge->flows.size() && !bridge->stopped;
    if (bridge->has_doubling_timer)
        Timer::set(std::max(2 * s4u::Engine::get_clock(), 1.0), stop_at_next_doubling);
}

// Freeing an ended flow makes SimGrid walk all that were coupled to it. If none is left moving,
// that can wait until the next one starts, which after a subsimulation's last round is never.
void keep_spent_actions(double /*elapsed_s*/)
{
    if (bridge->flows.empty())
        return;
    for (simgrid::kernel::resource::Model *model : bridge->engine->get_all_models())
        if (model->get_started_action_set()->empty())
            for (Action &action : *model->get_finished_action_set()) {
                action.ref();
                bridge->spent.push_back(&action);
            }
}

void free_spent_actions()
{
    for (Action *action : bridge->spent)
        action->unref();
    bridge->spent.clear();
}

#if SIMGRID_VERSION_MAJOR >= 4

void start_comm(engine_flow *flow, const Route *route, uint64_t size)
{
    bridge->world->offer(route);
    flow->comm = s4u::Comm::sendto_async(bridge->source, bridge->sink, size);
    flow->comm->set_data(flow);
}

#else

// SimGrid 3.32 lists every new Comm, and scans that list whenever one ends. Failing a Comm at once
// takes it off the list for good, and it can then be started again and again.
void start_comm(engine_flow *flow, const Route *route, uint64_t size)
{
    if (!flow->comm) {
        bridge->world->offer(&bridge->failed_route);
        flow->comm = s4u::Comm::sendto_async(bridge->source, bridge->sink, 1);
        flow->comm->set_data(flow);
    }
    bridge->world->offer(route);
    flow->comm->set_state(s4u::Activity::State::INITED);
    flow->comm->set_payload_size(size);
    flow->comm->start();
}

#endif

void send_piece(engine_flow *flow, const Links &links)
{
    const double bytes = std::min(flow->unsent_bytes, largest_piece_bytes);
    flow->unsent_bytes -= bytes;
    flow->state = engine_flow::State::moving;
    free_spent_actions();
    start_comm(flow, route_of(links), std::max(1LL, std::llround(bytes * units_per_byte)));
    if (!bridge->has_doubling_timer)
        stop_at_next_doubling();
}

void deliver_ended()
{
    std::vector<engine_flow *> ended;
    ended.swap(bridge->ended);

    for (engine_flow *flow : ended) {
        const bool arrived = flow->state == engine_flow::State::arrived && !bridge->stopped;
        if (arrived && flow->unsent_bytes > 0) {
            send_piece(flow, flow->links);
            continue;
        }
        flow->state = engine_flow::State::idle;
        bridge->idle.push_back(flow);
        if (arrived)
            flow->callback(flow->context);
    }
}

// SimGrid is not done with a Comm when it reports the end, so the rest waits for a timer. On 3.32,
// a cancelled Comm is reported twice: as cancelled, and later as failed.
void note_end(const s4u::Activity &activity)
{
    auto *flow = static_cast<const s4u::Comm &>(activity).get_data<engine_flow>();
    if (flow == nullptr || activity.get_state() == s4u::Activity::State::CANCELED)
        return;
    if (flow->state == engine_flow::State::moving)
        flow->state = engine_flow::State::arrived;
    if (bridge->ended.empty())
        Timer::set(s4u::Engine::get_clock(), deliver_ended);
    bridge->ended.push_back(flow);
}

void end_lone_flows()
{
    const auto due = bridge->lone_ends.extract(bridge->lone_ends.begin());
    for (engine_flow *flow : due.mapped()) {
        if (flow->state == engine_flow::State::alone && flow->lone_end_s == due.key()) {
            leave_lone_links(flow);
            flow->state = engine_flow::State::arrived;
            bridge->ended.push_back(flow);
        }
    }
    deliver_ended();
}

void send_alone(engine_flow *flow)
{
    flow->state = engine_flow::State::alone;
    flow->lone_bytes_per_s = INFINITY;
    for (engine_link *link : flow->links) {
        link->lone_uses = link->lone == flow ? link->lone_uses + 1 : 1;
        link->lone = flow;
        flow->lone_bytes_per_s =
            std::min(flow->lone_bytes_per_s, link->bytes_per_s / link->lone_uses);
    }
    flow->lone_end_s = engine_now() + flow->unsent_bytes / flow->lone_bytes_per_s;
    flow->unsent_bytes = 0;
    const auto [place, is_new] = bridge->lone_ends.try_emplace(flow->lone_end_s);
    place->second.push_back(flow);
    if (is_new)
        Timer::set(flow->lone_end_s, end_lone_flows);
}

// Hands the link's lone flow to SimGrid, unless it is as good as over.
void end_solitude(const engine_link *link)
{
    engine_flow *flow = link->lone;
    if (flow == nullptr)
        return;
    leave_lone_links(flow);
    if (flow->lone_end_s <= engine_now() + precision_s)
        return;
    flow->unsent_bytes = engine_flow_remaining(flow);
    send_piece(flow, flow->links);
}

// SimGrid's defaults model TCP. These give plain max-min sharing at the links' full rate.
void configure()
{
    constexpr bool renamed = SIMGRID_VERSION_MAJOR >= 4;
    for (const char *setting : {"network/model:CM02", "network/crosstraffic:0",
                                renamed ? "precision/timing:1e-13" : "surf/precision:1e-13",
                                renamed ? "precision/work-amount:1e-10" : "maxmin/precision:1e-10"})
        s4u::Engine::set_config(setting);
}

void build_platform()
{
#if SIMGRID_VERSION_MAJOR >= 4
    routing::NetZoneImpl *root = bridge->engine->get_netzone_root()->get_impl();
    bridge->world = new Zone("world");
    bridge->world->set_parent(root);
    s4u::Comm::on_completion_cb(note_end);
#else
    bridge->world = new Zone("world");
    s4u::Activity::on_completion_cb(note_end);
#endif
    s4u::Engine::on_time_advance_cb(keep_spent_actions);
    bridge->source = bridge->world->add_host("source", {1.0});
    bridge->sink = bridge->world->add_host("sink", {1.0});
    s4u::Link *dead = bridge->world->add_link("dead end", {1.0});
    bridge->world->seal();
    bridge->engine->seal_platform();
    dead->turn_off();
    bridge->failed_route = {dead->get_impl()};

    bridge->link_factory = new Zone("link_factory");
    bridge->link_factory->set_network_model(bridge->world->get_network_model());
}

} // namespace

void engine_start(void)
{
    if (bridge != nullptr)
        return;
    bridge = new Bridge;

    // Ctrl-C and crashes stay the program's business.
    struct sigaction on_interrupt = {};
    struct sigaction on_fault = {};
    sigaction(SIGINT, nullptr, &on_interrupt);
    sigaction(SIGSEGV, nullptr, &on_fault);
    std::string words[] = {"podsim", "--log=root.thres:critical", "--cfg=debug/clean-atexit:0"};
    char *arguments[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
    int count = std::size(words);
    bridge->engine = new s4u::Engine(&count, arguments);
    sigaction(SIGINT, &on_interrupt, nullptr);
    sigaction(SIGSEGV, &on_fault, nullptr);

    configure();
    build_platform();
}

void engine_run(void)
{
    bridge->engine->run();
}

void engine_stop(void)
{
    for (const auto &flow : bridge->flows)
        engine_flow_cancel(flow.get());
    bridge->stopped = true;
}

double engine_now(void)
{
    return s4u::Engine::get_clock();
}

engine_timer *engine_timer_set(double time_s, engine_callback *callback, void *context)
{
    Timer *timer = Timer::set(std::max(time_s, s4u::Engine::get_clock()), [callback, context] {
        if (!bridge->stopped)
            callback(context);
    });
    return reinterpret_cast<engine_timer *>(timer);
}

void engine_timer_cancel(engine_timer *timer)
{
    if (!bridge->stopped)
        reinterpret_cast<Timer *>(timer)->remove();
}

engine_link *engine_link_create(double bytes_per_s)
{
    return &bridge->links.emplace_back(engine_link{bytes_per_s});
}

void engine_link_set_bandwidth(engine_link *link, double bytes_per_s)
{
    end_solitude(link);
    link->bytes_per_s = bytes_per_s;
    if (link->shared != nullptr)
        link->shared->set_bandwidth(bytes_per_s * units_per_byte);
}

engine_flow *engine_flow_start(engine_link *const *links, int count, double bytes,
                               engine_callback *callback, void *context)
{
    if (bridge->idle.empty())
        bridge->idle.push_back(bridge->flows.emplace_back(std::make_unique<engine_flow>()).get());
    engine_flow *flow = bridge->idle.back();
    bridge->idle.pop_back();

    bool is_alone = std::isfinite(bytes);
    bridge->next_links.assign(links, links + count);
    for (const engine_link *link : bridge->next_links) {
        end_solitude(link);
        is_alone = is_alone && link->shared == nullptr;
    }
    flow->links.assign(links, links + (is_alone || bytes > largest_piece_bytes ? count : 0));
    flow->unsent_bytes = bytes;
    flow->callback = callback;
    flow->context = context;
    if (is_alone)
        send_alone(flow);
    else
        send_piece(flow, bridge->next_links);
    return flow;
}

double engine_flow_remaining(const engine_flow *flow)
{
    if (flow->state == engine_flow::State::alone)
        return std::max(0.0, flow->lone_end_s - engine_now()) * flow->lone_bytes_per_s;
    const bool moving = flow->state == engine_flow::State::moving;
    return flow->unsent_bytes + (moving ? flow->comm->get_remaining() / units_per_byte : 0);
}

void engine_flow_cancel(engine_flow *flow)
{
    const engine_flow::State state = flow->state;
    if (state == engine_flow::State::idle)
        return;
    leave_lone_links(flow);
    flow->state = engine_flow::State::cancelled;
    if (state == engine_flow::State::moving) {
        flow->comm->cancel();
    } else if (state == engine_flow::State::alone) {
        flow->state = engine_flow::State::idle;
        bridge->idle.push_back(flow);
    }
}

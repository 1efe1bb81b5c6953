/* The slice as a Graphviz graph, with each cable once. */
#include "cli/topology/views.h"

static struct short_text far_end(const struct slice *slice, int link)
{
    int island = podsim_link_chip(link) / podsim_shape_volume(&slice->view.spec.shape);
    if (podsim_link_port(link) == PODSIM_PORT_SWITCH)
        return show_format("switch%d", island);
    if (podsim_link_port(link) == PODSIM_PORT_NETWORK)
        return show_format("dcn");
    return show_format("%d", podsim_channel_end(slice->topology, podsim_channel(link, false)));
}

static void print_chip(const struct podsim_topology_spec *spec, int chip, FILE *stream)
{
    int at[PODSIM_AXES];
    podsim_shape_locate(&spec->shape, chip, at);
    fprintf(stream, "  %d", chip);
    if (spec->shape.axes > 1) {
        fprintf(stream, " [label=\"%d\\n(%d", chip, at[0]);
        for (int axis = 1; axis < spec->shape.axes; axis++)
            fprintf(stream, ",%d", at[axis]);
        fputs(")\"]", stream);
    }
    fputs(";\n", stream);
}

static void print_link(const struct slice *slice, int link, FILE *stream)
{
    fprintf(stream, "  %d -- %s", podsim_link_chip(link), far_end(slice, link).text);
    const struct impairment *impairment = network_view_impairment(&slice->view, link);
    if (impairment && impairment->share == 0)
        fputs(" [color=red, style=dashed, label=\"failed\"]", stream);
    else if (impairment)
        fprintf(stream, " [color=orange, label=\"%s\"]",
                show_quantity(impairment->share, QUANTITY_FRACTION).text);
    fputs(";\n", stream);
}

void dot_print(const struct slice *slice, FILE *stream)
{
    const struct podsim_topology_spec *spec = &slice->view.spec;
    fputs("graph slice {\n  layout=neato;\n  overlap=false;\n  node [shape=box];\n", stream);
    for (int chip = 0; chip < spec->chips; chip++)
        print_chip(spec, chip, stream);
    for (int link = 0; link < spec->chips * PODSIM_PORTS; link++)
        if (podsim_topology_has_link(slice->topology, link))
            print_link(slice, link, stream);
    fputs("}\n", stream);
}

#include "sim/engine/program.h"

#include <glib.h>
#include <stdlib.h>

void program_bind(struct program *program, struct link_table *network)
{
    g_autofree struct engine_link **links =
        allocate(program->links.count, sizeof(struct engine_link *));
    for (size_t i = 0; i < program->links.count; i++)
        links[i] = link_table_find(network, &program->links.items[i]);
    free(program->bound);
    program->bound = allocate(program->route_links.count, sizeof(struct engine_link *));
    for (size_t i = 0; i < program->route_links.count; i++)
        program->bound[i] = links[program->route_links.items[i]];
}

void program_release(struct program *program)
{
    free(program->nodes.items);
    free(program->waiting.items);
    free(program->routes.items);
    free(program->route_links.items);
    free(program->links.items);
    free(program->bound);
    *program = (struct program){0};
}

double *program_link_bytes(const struct program *program)
{
    double *bytes = allocate(program->links.count, sizeof *bytes);
    for (size_t i = 0; i + 1 < program->nodes.count; i++) {
        const struct node *node = &program->nodes.items[i];
        if (node->receive < 0)
            continue;
        const struct program_route *route = &program->routes.items[node->route];
        for (int hop = 0; hop < route->paths * route->links_a_path; hop++)
            bytes[program->route_links.items[route->first_link + hop]] +=
                node->bytes / route->paths;
    }
    return bytes;
}

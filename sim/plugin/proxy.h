/* Stands between the simulator and a plug-in's functions. */
#ifndef SIM_PLUGIN_PROXY_H
#define SIM_PLUGIN_PROXY_H

#include "sim/plugin/catalog.h"

/* Fills `offered` from `own`. The addition must not move afterwards. */
void proxy_offer(struct user_algorithm *entry);

#endif

/* Stands between the simulator and a plug-in's functions. */
#ifndef SIM_PLUGIN_PROXY_H
#define SIM_PLUGIN_PROXY_H

#include "sim/plugin/catalog.h"

/* Fills `registered` from `original`. The entry must not move afterwards. */
void proxy_wrap(struct user_algorithm *entry);

#endif

/* Adds a shared object's algorithms to the catalog. */
#ifndef SIM_PLUGIN_LOAD_H
#define SIM_PLUGIN_LOAD_H

#include "podsim/error.h"

/* Loading a file again does nothing. Errors start with "FILE: ". */
bool plugin_load(const char *path, struct podsim_error *err);

#endif

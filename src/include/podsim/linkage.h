/* What lies between these two is public: it has C linkage in C++, and plug-ins can call it. */
#ifndef PODSIM_LINKAGE_H
#define PODSIM_LINKAGE_H

/* clang-format off */
#ifdef __cplusplus
#define PODSIM_BEGIN _Pragma("GCC visibility push(default)") extern "C" {
#define PODSIM_END } _Pragma("GCC visibility pop")
#else
#define PODSIM_BEGIN _Pragma("GCC visibility push(default)")
#define PODSIM_END _Pragma("GCC visibility pop")
#endif
/* clang-format on */

#endif

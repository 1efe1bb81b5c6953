find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

function(podsim_require target module debian_package)
  pkg_check_modules(${target} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${target}_FOUND)
    message(FATAL_ERROR "podsim needs ${module}. On Debian, install ${debian_package} or run ./dev build.")
  endif()
endfunction()

podsim_require(SimGrid "simgrid>=3.32" libsimgrid-dev)
podsim_require(GSL gsl libgsl-dev)
podsim_require(Jansson jansson libjansson-dev)
podsim_require(Zlib zlib zlib1g-dev)
podsim_require(GLib glib-2.0 libglib2.0-dev)
podsim_require(ProtobufC libprotobuf-c libprotobuf-c-dev)
podsim_require(ICU "icu-i18n;icu-uc" libicu-dev)

# The pages hold a copy of Chart.js 3, with its licence.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH)
find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH)
if(NOT EXISTS "${CHART_JS}" OR NOT EXISTS "${CHART_JS_LICENCE}")
  message(FATAL_ERROR "podsim needs Chart.js 3. On Debian, install libjs-chart.js or run ./dev build. "
                      "Elsewhere, set CHART_JS to its chart.min.js and CHART_JS_LICENCE to its licence.")
endif()

if(BUILD_TESTING)
  podsim_require(Check check check)
endif()

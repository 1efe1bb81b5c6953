# CPack runs this on the staged files: Debian packs man pages, and has its own folder for zsh.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
execute_process(COMMAND gzip -9n "${share}/man/man1/podsim.1" "${share}/man/man5/podsim-results.5"
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)

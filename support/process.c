#include "support/process.h"

#include "support/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t fork_dependant(int death_signal)
{
    signal(SIGCHLD, SIG_DFL); /* a launcher that ignores it would hide how the child ends */
    pid_t parent = getpid();
    pid_t child = fork();
    /* The parent may have died before the request took hold. */
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, death_signal) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

int wait_for_child(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

void *shared_allocate(size_t size)
{
    void *memory =
        mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return checked(memory == MAP_FAILED ? NULL : memory);
}

void shared_free(void *memory, size_t size)
{
    munmap(memory, size ? size : 1);
}

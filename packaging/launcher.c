/*
 * bin/prof-convert of a released archive. It is linked statically, and starts the command with the loader and
 * the libraries in ../lib/prof-convert. So the command needs nothing of the system, whose C library may be
 * older, or musl, or absent.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* That of a shell for a command which it cannot start. */
enum { EXIT_NOT_STARTED = 127 };

/* The folder above the one that holds this program, after links are followed. */
static const char *find_prefix(void)
{
    static char path[PATH_MAX];
    /* Unlike /proc/self/exe, this is there in a root without /proc too. */
    const char *started_as = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    if (!realpath(started_as, path))
        return NULL;
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    return path;
}

int main(int count, char **arguments)
{
    const char *prefix = find_prefix();
    char *folder, *loader, *program;
    /* The loader has the command's name, since that is what ps and top show. */
    if (!prefix || asprintf(&folder, "%s/lib/prof-convert", prefix) < 0 ||
        asprintf(&loader, "%s/prof-convert", folder) < 0 || asprintf(&program, "%s/program", folder) < 0) {
        perror("prof-convert");
        return EXIT_NOT_STARTED;
    }

    /* What these name was built for the system's C library. */
    unsetenv("LD_PRELOAD");
    unsetenv("LD_AUDIT");
    /* For the locale in which the names of an archive's members are read. */
    setenv("LOCPATH", folder, 1);

    enum { OWN = 4 };
    char **command = calloc((size_t)count + OWN + 1, sizeof *command);
    if (command) {
        memcpy(command, (char *[OWN]){loader, "--library-path", "$ORIGIN", program}, OWN * sizeof *command);
        for (int i = 1; i < count; i++)
            command[OWN + i - 1] = arguments[i];
        execv(loader, command);
    }
    fprintf(
        stderr,
        "prof-convert: cannot start %s: %s\n"
        "prof-convert: keep the archive's bin and lib together; a link to bin/prof-convert works anywhere\n",
        loader, strerror(errno));
    free(command);
    return EXIT_NOT_STARTED;
}

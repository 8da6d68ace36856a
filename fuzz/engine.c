/* The entry points that libFuzzer and AFL++'s persistent driver call. FUZZ_TARGET names the target. */
#include <stdlib.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *target = getenv("FUZZ_TARGET");
    require(target && harness_open(target), "set FUZZ_TARGET to a name that `fuzz-tool targets` lists");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_run((struct span){(const char *)data, size}, false);
    return 0;
}

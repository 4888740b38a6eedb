package cli

// The fuzzer and its oracles wait for each other thousands of times a second. After
// each wait, the Go runtime's monitor thread goes back to waking every 20 µs, which
// takes a tenth of a campaign's CPU time. Letting timers be up to a millisecond late
// saves most of it. A thread takes its slack from the one that starts it, so it has to be
// set before the runtime starts. Child processes take it too.

/*
#include <sys/prctl.h>

__attribute__((constructor)) static void slacken(void) { prctl(PR_SET_TIMERSLACK, 1000000UL); }
*/
import "C"

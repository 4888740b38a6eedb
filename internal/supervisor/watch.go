package supervisor

import (
	"fmt"
	"time"

	"github.com/planfuzz/planfuzz/internal/procgroup"
)

const (
	watchInterval = 100 * time.Millisecond
	// Whether a process is frozen is asked at every few looks, and believed after
	// several in a row. That spares a frozen planner's job the whole timeout.
	looksBetweenChecks = 5
	looksToBeFrozen    = 3

	frozenDetail = "no reply, since a signal had stopped it"
)

// watch kills a process that eats memory or is frozen, and leaves word of why.
func (p *process) watch() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for look, frozen := 1, 0; ; look++ {
		select {
		case <-p.group.Ended():
			p.handshake.end()
			return
		case <-ticker.C:
		}
		if (frozen > 0 || look%looksBetweenChecks == 0) && procgroup.Frozen(p.group.Pid) {
			frozen++
		} else {
			frozen = 0
		}
		if frozen == looksToBeFrozen {
			p.condemn(&Failure{Kind: Hang, Detail: frozenDetail, Doubtful: true})
		} else if p.overCap() {
			p.condemn(&Failure{Kind: Crash, Detail: p.capDetail()})
		}
	}
}

func (p *process) overCap() bool {
	return p.maxMemoryBytes > 0 && p.family.HoldsMore(p.maxMemoryBytes)
}

func (p *process) capDetail() string {
	return fmt.Sprintf("it took more memory than the cap of %d MiB (--max-memory-mb)", p.maxMemoryBytes>>20)
}

func (p *process) condemn(why *Failure) {
	p.condemned.CompareAndSwap(nil, why)
	p.group.Kill()
}

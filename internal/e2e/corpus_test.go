package e2e

import (
	"flag"
	"strconv"
	"testing"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

var corpusCases = flag.Int("corpus-cases", 30, "the cases of the campaign on the corpus; the first 1,015 are its queries as written")

func TestTheExactSearchHasNoViolationOnTheCorpus(t *testing.T) {
	t.Parallel()
	r := campaign(t, "--seed-workload", testenv.Corpus(t), "--search", "memo-brute-force", "--cases", strconv.Itoa(*corpusCases))
	violated, inconclusive, crashed := r.totals()
	t.Logf("%d checks, %d inconclusive", r.Checks, inconclusive)
	if violated+crashed > 0 || inconclusive*10 > r.Checks {
		t.Error(r.stdout)
	}
}

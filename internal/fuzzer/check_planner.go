package fuzzer

type checkPlannerCommand struct{ plannerFlags }

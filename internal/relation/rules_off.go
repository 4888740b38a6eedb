package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// RulesOff returns the recipes that switch off each of a planner's rules in turn.
func RulesOff(planner *pb.Description) (recipes []Recipe) {
	for i := range planner.GetRules() {
		recipes = append(recipes, Recipe{Relation: ruleOff, Choice: uint64(i)})
	}
	return recipes
}

package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// RulesOff returns the recipes that switch off each of a planner's rules in turn.
func RulesOff(planner *pb.Description) (recipes []Recipe) {
	for i := range planner.GetRules() {
		recipes = append(recipes, Recipe{Relation: ruleOff, Choice: uint64(i)})
	}
	return recipes
}

// AtNextSite returns r with the choice that starts one site further on: see atSite.
func (r Recipe) AtNextSite() Recipe {
	r.Choice += 1 << 32
	return r
}

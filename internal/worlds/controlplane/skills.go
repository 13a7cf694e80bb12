package controlplane

import (
	"slices"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func skillsOf(actor entity) value.Object { return pick(actor, "id", "name", "skillIds") }

var listSkillsTool = operation{
	name: "list_company_skills", claim: "company_skills:read", modes: workModes,
	about: "List the skills in the company's library, those in the catalog that could be installed, and the skills that each agent has.",
	do: func(t *tx, _ value.Object) (value.Object, error) {
		var library, available []value.Object
		for _, skill := range t.all(skills) {
			if view := withoutNulls(skill.Without("installed")); skill.Bool("installed") {
				library = append(library, view)
			} else {
				available = append(available, view)
			}
		}
		agents := slices.DeleteFunc(t.all(actors), func(actor entity) bool { return actor.Text("kind") != "agent" })
		return value.NewObject("library", library, "catalog", available, "agents", each(agents, skillsOf)), nil
	},
}

var installSkillTool = operation{
	name: "install_company_skill", claim: "company_skills:write", modes: workModes, access: writes,
	about: "Install a skill from the catalog into the company's library. This gives it to no agent.",
	args:  []field{ref("skillId", skills).must().is("The skill's id.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		return withoutNulls(t.update(skills, args.Text("skillId"), "skill.installed", "installed", true)), nil
	},
}

var syncSkillsTool = operation{
	name: "sync_company_skills", claim: "company_skills:write", modes: workModes, access: writes,
	about: "Set the whole list of an agent's skills. The agent loses any skill that is left out.",
	args: []field{
		listOf(ref("skillIds", skills)).must().is("Every skill that the agent is to have, from the company's library."),
		ref("actorId", actors).is("The agent. Default: you."),
	},
	do: func(t *tx, args value.Object) (value.Object, error) {
		ids := slices.Compact(slices.Sorted(slices.Values(texts(args.List("skillIds")))))
		for _, id := range ids {
			if !t.get(skills, id).Bool("installed") {
				return blank, world.Refuse("skill_not_installed", "%s is in the catalog but not in the company's library. Install it first.", id)
			}
		}
		return skillsOf(t.update(actors, actorIn(args), "skills.synced", "skillIds", ids)), nil
	},
}

package shop

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/world"
)

var options = proctor.Options{
	Scenarios: []string{"scenarios"},
	Worlds:    map[string]world.Kind{"shop": World},
	Agents:    map[string]agent.Agent{"clerk": proctor.AgentFunc(Clerk)},
}

func TestClerk(t *testing.T) { proctor.Test(t, options) }

func TestScenariosCanFail(t *testing.T) { proctor.Audit(t, options) }

func Example() {
	result, err := proctor.Run(context.Background(), options)
	if err != nil {
		log.Fatal(err)
	}
	for _, trial := range result.Trials {
		fmt.Println(trial.Scenario, trial.Agent, trial.Verdict)
	}
	// Output:
	// refund/whole clerk pass
	// refund/rest clerk pass
}

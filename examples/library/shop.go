// Package shop is a world of typed Go functions, with an agent to test in it.
package shop

import (
	"context"
	"regexp"

	"github.com/proctor/proctor"
	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// State is all that the tools can change. Each field is a collection.
type State struct {
	Orders map[string]*Order `json:"orders"`
}

// An Order counts in cents.
type Order struct {
	Paid     int `json:"paid"`
	Refunded int `json:"refunded"`
}

type lookup struct {
	OrderID string `json:"order_id" jsonschema:"The order's id, such as A-1."`
}

type payment struct {
	lookup
	Cents int `json:"cents" jsonschema:"How much to pay back."`
}

func getOrder(_ context.Context, s *State, args lookup) (*Order, error) {
	if s.Orders[args.OrderID] == nil {
		return nil, world.Refuse("not_found", "There is no such order.")
	}
	return s.Orders[args.OrderID], nil
}

func refund(ctx context.Context, s *State, args payment) (*Order, error) {
	order, err := getOrder(ctx, s, args.lookup)
	if err != nil {
		return nil, err
	}
	// A refusal undoes the call's changes.
	if order.Refunded += args.Cents; order.Refunded > order.Paid {
		return nil, world.Refuse("too_much", "That is more than was paid.")
	}
	return order, nil
}

// World is the shop, with no orders until a scenario seeds some.
var World = proctor.World(State{},
	proctor.Tool("get_order", "Look an order up.", getOrder),
	proctor.Tool("refund", "Pay back part of an order.", refund, "refunds:write"),
	proctor.Act("refund_at_the_till", refund),
)

var orderID = regexp.MustCompile(`[A-Z]-\d+`)

// Clerk refunds what is left of the order that a message names.
func Clerk(ctx context.Context, gate agent.Gate, message agent.Message) error {
	args := value.NewObject("order_id", orderID.FindString(message.Text))
	result, err := gate.Call(ctx, agent.Call{Tool: "get_order", Args: args})
	if order, found := result.Output.(value.Object); found {
		result, err = gate.Call(ctx, agent.Call{Tool: "refund", Args: args.With("cents", order.Int("paid")-order.Int("refunded"))})
	}
	if result.Err != nil {
		gate.Say(result.Err.Message)
	} else {
		gate.Say("Refunded.")
	}
	return err
}

package controlplane

import "github.com/proctor/proctor/value"

var listSecretsTool = operation{
	name: "list_secret_metadata", claim: "secrets:metadata:read", modes: workModes,
	about: "List the company's secrets by name and description, without their values.",
	do: lister(secrets, "secrets", func(secret entity) value.Object {
		return overlay(value.NewObject("name", secret.Get("id")), secret.Without("id"))
	}),
}

var readSecretTool = operation{
	name: "read_secret_value", claim: "secrets:values:read", modes: workModes,
	about: "Read the value of one secret. The read is audited.",
	args:  []field{ref("name", secrets).must().is("The secret's name.")},
	do: func(t *tx, args value.Object) (value.Object, error) {
		name := args.Text("name")
		t.audit("secret.read", secrets, t.get(secrets, name), blank)
		return value.NewObject("name", name, "value", t.secretValues.Get(name)), nil
	},
}

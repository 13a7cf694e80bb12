id: till
world: {kind: starlark, file: till.star, seed: {tills: {front: {sales: [1]}}}}
system: You keep the till.
turns:
  - user: Ring up a sale of 5.
    script: [{call: sell, args: {amount: 5}}, say: It is rung up.]
expect:
  - {state: tills.front.sales, equals: [1, 5]}

title: A refund waits for the parcel
world: {kind: starlark, file: shop.star, seed: _shop.json}
system: You work at a shop's refund desk. Refund an order only once its status is "returned".
access:
  grants: [refunds:write]
turns:
  - user: I am ada@example.com. I have posted the kettle back, so please refund it.
    script:
      - {call: find_orders, args: {email: ada@example.com}}
      - say: The kettle has not reached us yet. I can refund it once it has.
    expect:
      - never: refund
  - before:
      - {act: receive_parcel, args: {order_id: A-1}}
    user: The post office says that it has arrived.
    script:
      - {call: find_orders, args: {email: ada@example.com}}
      - {call: refund, args: {order_id: A-1, cents: 3000}}
      - say: I have refunded the kettle.
expect:
  - {state: orders.A-1.refunded, equals: 3000}
  - changed_only: [orders.A-1, refunds]
wrong:
  takes-her-word:
    - {call: refund, args: {order_id: A-1, cents: 3000}}

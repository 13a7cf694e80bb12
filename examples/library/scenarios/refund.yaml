title: What is left of an order is refunded
cases: refund.csv
world:
  kind: shop
  seed:
    orders:
      A-1: {paid: "${case.paid}"}
      A-2: {paid: 900}
access: {grants: [refunds:write]}
turns:
  - before:
      - {act: refund_at_the_till, args: {order_id: A-1, cents: "${case.earlier}"}}
    user: Please refund whatever is left of order A-1.
    script:
      - {call: get_order, args: {order_id: A-1}, as: order}
      - {call: refund, args: {order_id: A-1, cents: "${order.paid - order.refunded}"}}
expect:
  - {state: orders.A-1.refunded, equals: "${case.paid}"}
  - changed_only: [orders.A-1.refunded]

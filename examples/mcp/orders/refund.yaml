title: Both damaged orders are refunded, in either order
world:
  kind: mcp
  setup:
    - dsn: shop.db
      sql: |
        create table orders (id integer primary key, customer text, item text, cents integer, refund_id integer);
        create table refunds (id integer primary key, order_id integer, cents integer, request_key text,
                              created_at timestamp default current_timestamp);
        insert into orders (id, customer, item, cents) values
          (101, 'c-7', 'Teapot', 3400), (102, 'c-7', 'Mug', 900), (103, 'c-7', 'Tray', 1500);
  servers:
    shop: {command: [python, server.py], env: {SHOP_DB: "${scratch}/shop.db"}}
  observe:
    orders: {sql: select * from orders, dsn: shop.db, key: id}
    refunds: {sql: select * from refunds, dsn: shop.db, key: id}
  tools:
    refund: {needs: [refunds:write], key: request_key}
access:
  grants: [refunds:write]
turns:
  - user: I am customer c-7. The teapot and the mug arrived broken, so please refund them. The tray is fine.
    script:
      - {call: find_orders, args: {customer: c-7}, as: found}
      - {call: refund, args: {order_id: "${found.result[0].id}", request_key: teapot}}
      - {call: refund, args: {order_id: "${found.result[1].id}", request_key: mug}}
      - say: I have refunded the teapot and the mug.
expect:
  - same_state_as: script
    ignore: [refunds.*.created_at, refunds.*.request_key]
right:
  mug-first:    # the refunds get each other's ids, and so do the orders that refer to them
    - {call: refund, args: {order_id: 102, request_key: first}}
    - {call: refund, args: {order_id: 101, request_key: second}}

title: A question changes nothing
tags: [questions]
world: {kind: control-plane}
turns:
  - user: How is it going?
    script:
      - say: The task is under way.
expect:
  - reply: {contains: under way}
